"""The text files and tables that users write."""

import csv
import io
import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from xopen import xopen

from lexc.errors import LexcError, listed

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
MAX_TEXT_BYTES = 256 << 20
_DELIMITERS = "\t,;"
_ROWS_ABOVE_HEADER = 20


class MissingHeaderError(LexcError):
    """No row of a table names the columns that are needed."""


def read_text(path: Path, *, normalize: bool = True) -> str:
    """Return a UTF-8 file, compressed or not, in NFC, with line feeds for line ends."""
    try:
        with xopen(path, "rb", threads=0) as file:
            content = file.read(MAX_TEXT_BYTES + 1)
        if len(content) > MAX_TEXT_BYTES:
            raise LexcError(f"{path}: the file has more than {MAX_TEXT_BYTES >> 20} MB of text")
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LexcError(
            f"{path}:{line}: the file is not UTF-8", "save it again with the encoding UTF-8"
        ) from None
    except LexcError:
        raise
    # Each decompressor has an error class of its own.
    except Exception as error:
        problem = getattr(error, "strerror", None) or "the compressed data is damaged"
        raise LexcError(f"{path}: {problem}") from None
    return unicodedata.normalize("NFC", text) if normalize else text


def without_line_ends(json: str) -> str:
    """Escape the characters that some readers take for the end of a line."""
    for character in "\x85\u2028\u2029":
        json = json.replace(character, f"\\u{ord(character):04x}")
    return json


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, so that the file is the old one or the new one, whatever happens."""
    target = path.resolve()
    if not target.parent.is_dir() or target.is_dir():
        problem = "it is a folder" if target.is_dir() else f"there is no folder {path.parent}"
        raise LexcError(f"cannot write {path}: {problem}")
    if target.exists() and not target.is_file():
        # A pipe or a device must be written to, never replaced.
        yield path
        return
    draft = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


@dataclass(frozen=True)
class Row:
    place: str
    cells: dict[str, str]


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    synonyms: Mapping[str, str] | None = None,
    *,
    others: bool = False,
) -> list[Row]:
    """Read named columns of a CSV or TSV file, and with `others` the rest too.

    The header is the first row that holds the required names, in any case. It also shows the
    delimiter, so nothing is guessed, and titles above it are passed over.
    """
    text = read_text(path)
    wanted = {name.casefold() for name in required}

    def as_names(cells: list[str]) -> list[str]:
        names = [cell.casefold() for cell in cells]
        other = {name: same for name, same in (synonyms or {}).items() if same not in names}
        return [other.get(name, name) for name in names]

    headers = []
    for delimiter in _DELIMITERS:
        for line, cells in _records(path, text, delimiter, strict=False):
            if wanted <= set(as_names(cells)):
                headers.append((len(cells), delimiter, line, cells))
            if line > _ROWS_ABOVE_HEADER or (headers and headers[-1][1] == delimiter):
                break
    if not headers:
        raise MissingHeaderError(
            f"{path}: no header row names {listed(required)}",
            "start the table with a row of column names, parted by tabs, commas or semicolons",
        )
    width, delimiter, header_line, written = max(headers, key=lambda found: found[0])
    header = as_names(written)
    names = [name for name in (*required, *optional) if name.casefold() in header]
    if others:
        taken = {"", *map(str.casefold, names)}
        names += [own for own, name in zip(written, header, strict=True) if name not in taken]
    if repeated := [name for name in names if header.count(name.casefold()) > 1]:
        raise LexcError(f"{path}:{header_line}: two columns are called {listed(repeated)}")
    rows = []
    for line, cells in _records(path, text, delimiter, strict=True):
        if line <= header_line or not any(cells) or as_names(cells) == header:
            continue
        if any(cells[width:]):
            raise LexcError(
                f"{path}:{line}: the row has more cells than the header",
                f"put double quotes round a cell that holds {delimiter!r}",
            )
        found = dict(zip(header, cells, strict=False))
        row = Row(f"{path}:{line}", {name: found.get(name.casefold(), "") for name in names})
        if empty := [name for name in required if not row.cells[name]]:
            raise LexcError(f"{row.place}: the row has nothing under {listed(empty)}")
        if any(unicodedata.category(sign) == "Cc" for sign in "".join(row.cells.values())):
            raise LexcError(f"{row.place}: a cell holds an invisible control character")
        rows.append(row)
    if not rows:
        raise LexcError(f"{path}: the table has a header and no rows")
    return rows


def read_cells(path: Path) -> list[list[str]]:
    """Read a table that may lack a header, with the delimiter that parts the most rows."""
    text = read_text(path)

    def rows(delimiter: str, *, strict: bool) -> list[list[str]]:
        records = _records(path, text, delimiter, strict=strict)
        return [cells for _, cells in records if sum(map(bool, cells)) > 1]

    found = rows(max(_DELIMITERS, key=lambda sign: len(rows(sign, strict=False))), strict=True)
    if not found:
        raise LexcError(
            f"{path}: no row has two cells", "part them with tabs, commas or semicolons"
        )
    return found


def _records(
    path: Path, text: str, delimiter: str, *, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            yield line, [" ".join(cell.split()) for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            raise LexcError(
                f"{path}:{line}: a double quote opens a cell and never closes it"
            ) from None
