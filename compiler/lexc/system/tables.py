"""The tables that users write, however their spreadsheet saved them."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize
from zipfile import ZipFile

from lexc.errors import LexcError, listed
from lexc.system.text import MAX_TEXT_BYTES, read_table_text

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_EXCEL_HINT = re.compile(r'\A"?sep=."?[\t,;]*$', re.M | re.I)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_ROWS_ABOVE_HEADER = 20
_LINES_SAMPLED = 100
_DELIMITERS = "\t,;"

# Each row's cells, by the line on which it starts.
Grid = dict[int, list[str]]
_Synonyms = Mapping[str, str]


class MissingHeaderError(LexcError):
    """No row of a table names the columns that are needed."""


@dataclass(frozen=True)
class TextTable:
    """A CSV or TSV file, with its cells as they are written."""

    delimiter: str
    rows: Grid


@dataclass(frozen=True)
class Row:
    place: str
    cells: dict[str, str]
    # As a spreadsheet shows it: the row's number, the place of each column, and the `header`'s row.
    number: int = 0
    columns: Mapping[str, int] = field(default_factory=dict)
    header: int = 0

    def cell(self, name: str) -> str:
        """Such as ``sheet.xlsx:7: cell C7 (`verdict`)``."""
        from openpyxl.utils import get_column_letter

        letter = get_column_letter(self.columns[name] + 1)
        return f"{self.place}: cell {letter}{self.number} (`{name}`)"


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    synonyms: Mapping[str, str] | None = None,
    *,
    others: bool = False,
    value: str | None = None,
    may_be_empty: bool = False,
    has_gaps: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
) -> list[Row]:
    """Read named columns of a table, and with `others` the rest too.

    The header is a row near the top that holds the required names, in any case. Titles above it
    are passed over. So is a row with nothing under `value`. With `has_gaps`, a required column
    may have empty cells. `encoding` is for text that is not Unicode.
    """
    grid = read_grid(path, sheet, encoding=encoding)
    header_line = _header_line(path, grid, required, optional, synonyms or {})
    header = _as_names(grid[header_line], synonyms or {})
    names = [name for name in (*required, *optional) if name.casefold() in header]
    if others:
        taken = {"", *map(str.casefold, names)}
        names += [grid[header_line][n] for n, name in enumerate(header) if name not in taken]
    if repeated := [name for name in names if header.count(name.casefold()) > 1]:
        raise LexcError(f"{path}:{header_line}: two columns are called {listed(repeated)}")
    columns = {name: header.index(name.casefold()) for name in names}
    is_workbook = path.suffix.lower() == ".xlsx"
    header_number = header_line if is_workbook else 1 + list(grid).index(header_line)
    rows = []
    for number, (line, cells) in enumerate(grid.items(), 1):
        if line <= header_line or not any(cells) or _as_names(cells, synonyms or {}) == header:
            continue
        if any(cells[len(header) :]):
            raise LexcError(
                f"{path}:{line}: the row has more cells than the header",
                "put double quotes round a cell that holds a comma, semicolon or tab",
            )
        by_name = {name: cells[n] if n < len(cells) else "" for name, n in columns.items()}
        row = Row(
            f"{path}:{line}", by_name, line if is_workbook else number, columns, header_number
        )
        if value and not row.cells[value]:
            continue
        if empty := [name for name in required if not (row.cells[name] or has_gaps)]:
            raise LexcError(f"{row.place}: the row has nothing under {listed(empty)}")
        _check_visible(row.cells.values(), row.place)
        rows.append(row)
    if not (rows or may_be_empty):
        raise LexcError(f"{path}: the table has a header and no rows")
    return rows


def _header_line(
    path: Path, grid: Grid, required: Sequence[str], optional: Sequence[str], synonyms: _Synonyms
) -> int:
    """Find the header. A title such as `Verbs` holds a name too, but the header has more."""
    wanted = set(map(str.casefold, required))
    fits = {}
    for line, cells in islice(grid.items(), _ROWS_ABOVE_HEADER + 1):
        names = set(_as_names(cells, synonyms))
        if wanted <= names:
            size = len(names.intersection(map(str.casefold, optional))) + sum(map(bool, cells))
            needs_no_synonym = wanted <= set(map(str.casefold, cells))
            fits[line] = size, needs_no_synonym
    if not fits:
        raise MissingHeaderError(
            f"{path}: no header row names {listed(required)}",
            "start the table with a row of column names, parted by tabs, commas or semicolons",
        )
    return max(fits, key=fits.__getitem__)


def _as_names(cells: list[str], synonyms: _Synonyms) -> list[str]:
    """Read a row as a header. A synonym stands for a name that the row does not have itself."""
    names = [cell.casefold() for cell in cells]
    standing_in = {name: same for name, same in synonyms.items() if same not in names}
    return [standing_in.get(name, name) for name in names]


def read_cells(path: Path, *, encoding: str | None = None) -> list[list[str]]:
    """Read the rows that have two cells or more, of a table that may lack a header."""
    grid = read_grid(path, encoding=encoding)
    found = {line: cells for line, cells in grid.items() if sum(map(bool, cells)) > 1}
    if not found:
        raise LexcError(
            f"{path}: no row has two cells", "part them with tabs, commas or semicolons"
        )
    for line, cells in found.items():
        _check_visible(cells, f"{path}:{line}")
    return list(found.values())


def read_list(path: Path, *, encoding: str | None = None) -> list[str] | None:
    """Read one column with no header, leaving out `#` comments. None if there are more."""
    rows = (list(filter(None, cells)) for cells in read_grid(path, encoding=encoding).values())
    kept = [row for row in rows if row and not row[0].startswith("#")]
    return None if any(row[1:] for row in kept) else [row[0] for row in kept]


def _check_visible(cells: Iterable[str], place: str) -> None:
    if _CONTROL.search("".join(cells)):
        raise LexcError(f"{place}: a cell holds an invisible control character")


def read_grid(path: Path, sheet: str | None = None, *, encoding: str | None = None) -> Grid:
    if path.suffix.lower() in (".ods", ".xls", ".numbers"):
        raise LexcError(f"{path}: lexc cannot read this kind of sheet", "save it as .xlsx or .csv")
    if path.suffix.lower() == ".xlsx":
        rows = _workbook_rows(path, sheet)
    else:
        rows = read_text_table(path, encoding).rows
    return {line: [" ".join(cell.split()) for cell in cells] for line, cells in rows.items()}


def rows_as_written(path: Path, encoding: str | None = None) -> list[list[str]]:
    """Return every row that a spreadsheet would show, with the spaces inside its cells."""
    if path.suffix.lower() != ".xlsx":
        return list(read_text_table(path, encoding).rows.values())
    grid = _workbook_rows(path, None)
    return [grid.get(number, []) for number in range(1, max(grid, default=0) + 1)]


def read_text_table(path: Path, encoding: str | None = None) -> TextTable:
    text = _EXCEL_HINT.sub("", read_table_text(path, encoding))
    delimiter = _delimiter_of(text)
    if delimiter == "\t" and '"' in text:
        text = _with_bare_quotes_escaped(text)
    # The library's own limit on a cell is 128 kB.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = {}
    line = 1
    try:
        for cells in reader:
            rows[line] = cells
            line = reader.line_num + 1
    except csv.Error:
        raise LexcError(
            f"{path}:{line}: a double quote opens a cell, and none closes it at its end",
            'put double quotes round the whole cell, and write each one inside it as ""',
        ) from None
    return TextTable(delimiter, rows)


def _delimiter_of(text: str) -> str:
    lines = text[: 1 << 16].replace("\0", "").split("\n")[:_LINES_SAMPLED]
    evident = _evident_delimiter([line for line in lines if line])
    if evident:
        return evident
    # Importing this takes a quarter of a short command's time.
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(lines), delimiters=_DELIMITERS)
    return (dialect and dialect.delimiter) or "\t"


def _evident_delimiter(lines: list[str]) -> str | None:
    """Return the header's only delimiter, if every row has as many. A title may stand above TSV."""
    if lines[2:] and "\t" not in lines[0] and "\t" in lines[1]:
        lines = lines[1:]
    in_header = [delimiter for delimiter in _DELIMITERS if lines and delimiter in lines[0]]
    if len(in_header) == 1 and len({line.count(in_header[0]) for line in lines}) == 1:
        return in_header[0]
    return None


def _with_bare_quotes_escaped(text: str) -> str:
    """Spreadsheets quote the cells of TSV and other programs do not, so a quote may be just text.

    It is text unless another quote ends the same cell.
    """
    lines = text.split("\n")
    tabs = max((line.count("\t") for line in lines if '"' not in line), default=0)
    quoted = r'"(?:[^"\t]|"")*+"'
    if any(line.count("\t") > tabs for line in lines):
        # Only a row that is too long can have a tab inside a cell.
        quoted += r'|"(?:[^"\n]|"")*+"'

    def escaped(cell: re.Match[str]) -> str:
        return cell["quoted"] or '"' + cell["bare"].replace('"', '""') + '"'

    cell = rf'(?<![^\t\n]) *(?:(?P<quoted>{quoted}) *(?![^\t\n])|(?P<bare>"[^\t\n]*))'
    return re.sub(cell, escaped, text)


def _workbook_rows(path: Path, name: str | None) -> Grid:
    """Of the sheet of that name, or else of the first."""
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_TEXT_BYTES:
                raise LexcError(f"{path}: the workbook holds more than {MAX_TEXT_BYTES >> 20} MB")
        with closing(load_workbook(path, read_only=True, data_only=True)) as workbook:
            named = (sheet for sheet in workbook.worksheets if sheet.title == name)
            sheet: Any = next(named, workbook.worksheets[0])
            sheet.reset_dimensions()
            return {n: list(map(_cell_text, row)) for n, row in enumerate(sheet.values, 1) if row}
    except LexcError:
        raise
    # The library passes on whatever its ZIP and XML readers raise.
    except Exception as error:
        problem = getattr(error, "strerror", None) or "the workbook is damaged, or has a password"
        raise LexcError(f"{path}: {problem}") from None


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        # With three decimals, the point could be taken for a thousands separator.
        return re.sub(r"^-?[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", f"{value:.15g}")
    text = "" if value is None else str(value)
    return normalize("NFC", text.lower() if isinstance(value, bool) else text)
