"""The user's table of metadata, with a row for each file or document."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from lexc.conllu.comments import DOCUMENT, as_key, folded_keys
from lexc.errors import LexcError, Warn, did_you_mean, listed
from lexc.system.numbers import MIDNIGHT, respelled_column, without_zero_decimals
from lexc.system.tables import MissingHeaderError, Row, read_table
from lexc.system.text import plain_name

_OF_FILE = ("filename", "file name", "file_name", "file-name", "meta.file")
_OF_DOCUMENT = ("document", "doc_id", "doc id", "docid", "document id", "document_id", "newdoc id")
_SYNONYMS = dict.fromkeys(_OF_FILE, "file") | dict.fromkeys((*_OF_DOCUMENT, "meta.doc"), DOCUMENT)
_PREFIX = r"(?i)^meta(?:\.|::)"
_OF_DATES = re.compile(r"(?:^|_)date")


@dataclass(frozen=True)
class GivenMetadata:
    """`values` has a column for each folded key, and a row for each document.

    `doubts` has a message and a fix for each key that cannot be compared with a date or number.
    """

    values: pl.DataFrame
    doubts: dict[str, str]


def given_metadata(
    path: Path, documents: pl.DataFrame, names: Sequence[str], warn: Warn, encoding: str | None
) -> GivenMetadata:
    """Read what the table says of `documents`. A row for a document beats its file's."""
    rows = _read(path, encoding)
    titles = _keys_by_title(path, rows[0])
    if not titles:
        raise LexcError(f"{path}: the table has no column of metadata", "add one, such as `genre`")
    spellings = [_spellings(name) for name in names]
    named: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, (file, document) in enumerate(documents.select("file", DOCUMENT).rows()):
        for name in ("", *spellings[file]):
            named[name, ""].append(number)
            named[name, document].append(number)
    respelled = {
        title: respelled_column(
            {row.cells[title] for row in rows}, is_of_dates=bool(_OF_DATES.search(key))
        )
        for title, key in titles.items()
    }
    columns: dict[str, list[str | None]] = {key: [None] * len(documents) for key in titles.values()}
    doubts: dict[str, str] = {}
    seen: dict[tuple[str, tuple[str, str]], Row] = {}
    strays = []
    for row in sorted(rows, key=lambda row: bool(row.cells.get(DOCUMENT))):
        key = _plain(row.cells.get("file", "")), row.cells.get(DOCUMENT, "")
        if key not in named:
            # A spreadsheet takes a name such as 7 or 2020-03-01 for a number or a date.
            key = _as_named(key[0]), _as_named(key[1])
        if key not in named:
            strays.append(row.cells.get(DOCUMENT) or row.cells["file"])
        for title, column in respelled.items():
            cell = row.cells[title]
            value = column.values[cell]
            if not value:
                continue
            earlier = seen.setdefault((title, key), row)
            if column.values[earlier.cells[title]] != value:
                message = f"{row.place}: `{title}` has another value at {earlier.place}"
                raise LexcError(message, "remove one of the two rows")
            for number in named.get(key, ()):
                columns[titles[title]][number] = value
            if cell in column.doubts and key in named:
                doubt = column.doubts[cell]
                message = f"{row.place}: `{title}` has `{cell}`, which {doubt.cause}"
                doubts.setdefault(titles[title], f"{message}\n{doubt.fix}")
    if len(strays) == len(rows):
        known = documents[DOCUMENT] if DOCUMENT in rows[0].cells else [Path(n).name for n in names]
        hints = did_you_mean(strays[0], known) or [f"it has {listed(known, 5)}"]
        raise LexcError(f"{path}: no row names a file or document of the corpus", *hints)
    if strays:
        warn(f"{path}: the corpus has no {listed(strays, 5)}")
    return GivenMetadata(pl.DataFrame(columns).cast(pl.String), doubts)


def _keys_by_title(path: Path, row: Row) -> dict[str, str]:
    """A title with no letter or digit, such as `#`, names no key."""
    names = [name for name in row.cells if name not in ("file", DOCUMENT)]
    titles = pl.Series(names, dtype=pl.String)
    keys = folded_keys(pl.select(as_key(pl.lit(titles).str.replace(_PREFIX, ""))).to_series())
    first_titles: dict[str, str] = {}
    for title, key in zip(titles, keys, strict=True):
        if key and first_titles.setdefault(key, title) != title:
            raise LexcError(
                f"{path}: the columns `{first_titles[key]}` and `{title}` are both `meta.{key}`",
                "rename one of them",
            )
    return {title: key for key, title in first_titles.items()}


def _as_named(cell: str) -> str:
    return without_zero_decimals(cell.removesuffix(MIDNIGHT))


def _read(path: Path, encoding: str | None) -> list[Row]:
    for required, optional in (("file", DOCUMENT), (DOCUMENT, "file")):
        try:
            return read_table(
                path, [required], [optional], _SYNONYMS, others=True, encoding=encoding
            )
        except MissingHeaderError:
            continue
    raise LexcError(
        f"{path}: no header row names `file` or `{DOCUMENT}`",
        "start the table with a row such as `file,genre,year`",
    )


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./").casefold()


def _spellings(name: str) -> set[str]:
    """A file may be named with any of its folders, and without its endings."""
    path = Path(name).resolve() if ".." in name else Path(name).absolute()
    folders = ["/".join(path.parts[start:-1]) for start in range(1, len(path.parts))]
    bare_names = (path.name, plain_name(path).name, plain_name(path).stem)
    return {
        _plain(str(Path(folder, one)))
        for folder in (*folders, str(path.parent))
        for one in bare_names
    }
