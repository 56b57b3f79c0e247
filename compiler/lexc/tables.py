"""The tables that users write, however their spreadsheet saved them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lexc.errors import LexcError, listed
from lexc.textfiles import read_text

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_EXCEL_HINT = re.compile(r'\A"?sep=."?[\t,;]*$', re.M | re.I)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_DELIMITERS = "\t,;"
_ROWS_ABOVE_HEADER = 20


class MissingHeaderError(LexcError):
    """No row of a table names the columns that are needed."""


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
    value: str | None = None,
) -> list[Row]:
    """Read named columns of a CSV or TSV file, and with `others` the rest too.

    The header is a row near the top that holds the required names, in any case. It also shows the
    delimiter, and titles above it are passed over. So is a row with nothing under `value`.
    """
    text = _table_text(path)
    wanted = {name.casefold() for name in required}

    def as_names(cells: list[str]) -> list[str]:
        names = [cell.casefold() for cell in cells]
        other = {name: same for name, same in (synonyms or {}).items() if same not in names}
        return [other.get(name, name) for name in names]

    headers = []
    for delimiter in _DELIMITERS:
        top = list(islice(_records(path, text, delimiter, strict=False), _ROWS_ABOVE_HEADER + 1))
        parted = sum(len(cells) > 1 for _, cells in top)
        for line, cells in top:
            if wanted <= (found := set(as_names(cells))):
                # A title such as `Verbs` holds a name too, but the header has more.
                known = sum(name.casefold() in found for name in optional)
                is_exact = wanted <= set(map(str.casefold, cells))
                fit = (known, len(found - {""}), is_exact, parted, len(cells), -line)
                headers.append((fit, delimiter, line, cells))
    if not headers:
        raise MissingHeaderError(
            f"{path}: no header row names {listed(required)}",
            "start the table with a row of column names, parted by tabs, commas or semicolons",
        )
    _, delimiter, header_line, written = max(headers, key=lambda candidate: candidate[0])
    header, width = as_names(written), len(written)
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
        by_name = dict(zip(header, cells, strict=False))
        row = Row(f"{path}:{line}", {name: by_name.get(name.casefold(), "") for name in names})
        if value and not row.cells[value]:
            continue
        if empty := [name for name in required if not row.cells[name]]:
            raise LexcError(f"{row.place}: the row has nothing under {listed(empty)}")
        _check_visible(row.cells.values(), row.place)
        rows.append(row)
    if not rows:
        raise LexcError(f"{path}: the table has a header and no rows")
    return rows


def read_cells(path: Path) -> list[list[str]]:
    """Read a table that may lack a header, with the delimiter that parts the most rows."""
    text = _table_text(path)

    def rows(delimiter: str, *, strict: bool) -> dict[int, list[str]]:
        records = _records(path, text, delimiter, strict=strict)
        return {line: cells for line, cells in records if sum(map(bool, cells)) > 1}

    found = rows(max(_DELIMITERS, key=lambda sign: len(rows(sign, strict=False))), strict=True)
    if not found:
        raise LexcError(
            f"{path}: no row has two cells", "part them with tabs, commas or semicolons"
        )
    for line, cells in found.items():
        _check_visible(cells, f"{path}:{line}")
    return list(found.values())


def read_list(path: Path) -> list[str] | None:
    """Read one column with no header, leaving out `#` comments. None if there are more."""
    text = re.sub(r"(?m)^ *#.*", "", _table_text(path))

    def cell_count(delimiter: str) -> int:
        return sum(len(cells) for _, cells in _records(path, text, delimiter, strict=False))

    records = _records(path, text, max(_DELIMITERS, key=cell_count), strict=True)
    rows = [[cell for cell in cells if cell] for _, cells in records]
    return None if any(row[1:] for row in rows) else [row[0] for row in rows if row]


def _table_text(path: Path) -> str:
    return _EXCEL_HINT.sub("", read_text(path))


def _check_visible(cells: Iterable[str], place: str) -> None:
    if _CONTROL.search("".join(cells)):
        raise LexcError(f"{place}: a cell holds an invisible control character")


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
