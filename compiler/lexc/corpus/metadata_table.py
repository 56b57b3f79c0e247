"""The user's table of metadata, with a row for each file or document."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from lexc.conllu.comments import DOCUMENT, as_key
from lexc.errors import LexcError, Warn, did_you_mean, listed
from lexc.files.corpus_files import plain_name
from lexc.files.numbers import without_zero_decimals
from lexc.files.tables import MissingHeaderError, Row, read_table
from lexc.model.patterns import META

_SYNONYMS = {
    **dict.fromkeys(("filename", "file name", "file_name", "meta.file"), "file"),
    **dict.fromkeys(("document", "doc_id", "doc id", "newdoc id", "meta.doc"), DOCUMENT),
}


def given_metadata(
    path: Path, documents: pl.DataFrame, names: Sequence[str], warn: Warn, encoding: str | None
) -> pl.DataFrame:
    """Return a column for each key, beside `documents`. A row for a document beats its file's."""
    rows = _read(path, encoding)
    titles = [title for title in rows[0].cells if title not in ("file", DOCUMENT)]
    if not titles:
        raise LexcError(f"{path}: the table has no column of metadata", "add one, such as `genre`")
    spellings = [_spellings(name) for name in names]
    named: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, (file, document) in enumerate(documents.select("file", DOCUMENT).rows()):
        for name in ("", *spellings[file]):
            named[name, ""].append(number)
            named[name, document].append(number)
    columns: dict[str, list[str | None]] = {title: [None] * len(documents) for title in titles}
    seen: dict[tuple[str, tuple[str, str]], Row] = {}
    strays = []
    for row in sorted(rows, key=lambda row: bool(row.cells.get(DOCUMENT))):
        key = _plain(row.cells.get("file", "")), row.cells.get(DOCUMENT, "")
        if key not in named:
            strays.append(row.cells.get(DOCUMENT) or row.cells["file"])
        for title in (title for title in titles if row.cells[title]):
            if (earlier := seen.setdefault((title, key), row)).cells[title] != row.cells[title]:
                message = f"{row.place}: `{title}` has another value at {earlier.place}"
                raise LexcError(message, "remove one of the two rows")
            for number in named.get(key, ()):
                columns[title][number] = without_zero_decimals(row.cells[title])
    if len(strays) == len(rows):
        known = documents[DOCUMENT] if DOCUMENT in rows[0].cells else [Path(n).name for n in names]
        hints = did_you_mean(strays[0], known) or [f"it has {listed(known, 5)}"]
        raise LexcError(f"{path}: no row names a file or document of the corpus", *hints)
    if strays:
        warn(f"{path}: the corpus has no {listed(strays, 5)}")
    keys = pl.select(as_key(pl.lit(pl.Series(titles)).str.strip_prefix(META))).to_series()
    return pl.DataFrame(dict(zip(keys, columns.values(), strict=True))).cast(pl.String)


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
    own = (path.name, plain_name(path).name, plain_name(path).stem)
    return {
        _plain(str(Path(folder, one))) for folder in (*folders, str(path.parent)) for one in own
    }
