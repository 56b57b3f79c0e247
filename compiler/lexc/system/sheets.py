"""Tables written for a spreadsheet to open."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import polars as pl

from lexc.errors import LexcError
from lexc.system.tables import read_text_table
from lexc.system.text import replace_file

SHEET_ROWS = 1_048_575
_SHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA_START = r"^\s*[=+\-@＝＋－＠]"
INERT_CELLS = pl.col(pl.String).str.replace(_FORMULA_START, "'$0")
INERT_START = r"^'([=+\-@＝＋－＠])"


def as_typed(cells: pl.Expr) -> pl.Expr:
    """Remove the apostrophe that made a cell inert."""
    return cells.str.replace(INERT_START, "$1")


def as_csv(table: pl.DataFrame, separator: str = ",", *, header: bool = True) -> str:
    """Write a table with no live formula. CSV starts with the mark that makes Excel read UTF-8."""
    return table.with_columns(INERT_CELLS).write_csv(
        separator=separator,
        include_header=header,
        include_bom=header and separator == ",",
        float_scientific=False,
    )


def check_fits_sheet(table: pl.DataFrame) -> None:
    """Refuse a table of which a workbook would keep only a part."""
    hint = "write a .csv file, which has no such limit"
    if len(table) > SHEET_ROWS:
        raise LexcError(f"a sheet holds {SHEET_ROWS:,} rows", hint)
    if table.width > _SHEET_COLUMNS:
        raise LexcError(f"a sheet holds {_SHEET_COLUMNS:,} columns", hint)
    for column in table.select(pl.col(pl.String)):
        # Excel counts a character beyond the first 65,536 as two.
        lengths = column.str.len_chars() + column.str.count_matches(r"[\x{10000}-\x{10FFFF}]")
        for row in (lengths > _CELL_CHARACTERS).arg_true().head(1):
            raise LexcError(
                f"row {row + 2} has {lengths[row]:,} characters under `{column.name}`, "
                f"and a sheet's cell holds {_CELL_CHARACTERS:,}",
                hint,
            )


def as_workbook(
    sheets: Mapping[str, pl.DataFrame],
    widths: Mapping[str, int],
    to_fill: Mapping[str, Sequence[str]] | None = None,
) -> bytes:
    """Write sheets in which all text is text. Columns `to_fill` are tinted, and offer choices."""
    from xlsxwriter import Workbook

    for table in sheets.values():
        check_fits_sheet(table)
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as workbook:
        plain = {"valign": "top", "text_wrap": True}
        title = workbook.add_format({"bold": True, "bottom": 1})
        usual = workbook.add_format(plain)
        share = workbook.add_format(plain | {"num_format": "0.0%"})
        # In a cell formatted as text, `=x` or `1/2` stays as it is typed.
        tinted = workbook.add_format(plain | {"num_format": "@", "bg_color": "#FFF8DC"})
        for name, table in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, min(2, table.width - 1))
            sheet.autofilter(0, 0, len(table), table.width - 1)
            for place, column in enumerate(table):
                choices = (to_fill or {}).get(column.name)
                look = share if column.dtype.is_float() else usual
                if choices is not None:
                    look = tinted
                sheet.set_column(place, place, widths.get(column.name, 12), look)
                sheet.write_string(0, place, column.name, title)
                if choices:
                    rule = {"validate": "list", "source": list(choices)}
                    sheet.data_validation(1, place, max(1, len(table)), place, rule)
                write = sheet.write_number if column.dtype.is_numeric() else sheet.write_string
                for row, value in enumerate(column.to_list(), 1):
                    if value not in (None, ""):
                        write(row, place, value, look)
    return buffer.getvalue()


def as_file(table: pl.DataFrame, suffix: str, widths: Mapping[str, int]) -> bytes:
    """Write a table as the kind of file that a name ends in."""
    if suffix == ".xlsx":
        return as_workbook({"Sheet1": table}, widths)
    return as_csv(table, "," if suffix == ".csv" else "\t").encode()


def put_rows(
    path: Path,
    key: Sequence[str],
    rows: Sequence[Mapping[str, str]],
    usual: Mapping[str, str],
    replaced: Sequence[str] = (),
    *,
    encoding: str | None = None,
) -> None:
    """Fill the empty cells of the rows that have the same `key`, and append the other rows.

    The table keeps its own columns, separator and notes. `usual` has further columns of the key,
    with what an empty cell means; the table gets such a column when a row needs it. The cells
    of the columns that are `replaced` count as empty. It is saved as UTF-8, whatever it was.
    """
    if path.suffix.lower() == ".xlsx":
        raise LexcError(f"cannot add rows to the workbook {path}", "save it as .csv")
    table = read_text_table(path, encoding)
    grid = list(table.rows.values())

    def plain(cell: str) -> str:
        return re.sub(INERT_START, r"\1", " ".join(cell.split())).casefold()

    def key_of(row: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(plain(row.get(name, "")) or usual.get(name, "") for name in (*key, *usual))

    headers = (([plain(c).replace("lemma", "verb") for c in cells], cells) for cells in grid)
    header, titles = next(found for found in headers if {*key} <= {*found[0]})
    for name, value in usual.items():
        if name not in header and any(row[name] != value for row in rows):
            header.append(name)
            titles.append(name)
    for cells in grid:
        cells += [""] * (len(header) - len(cells)) if any(cells) else []
    known = defaultdict(list)
    for cells in filter(any, grid):
        known[key_of(dict(zip(header, cells, strict=False)))].append(cells)
    for row in rows:
        if key_of(row) not in known:
            grid.append([""] * len(header))
            known[key_of(row)].append(grid[-1])
        for cells, name in product(known[key_of(row)], row.keys() & {*header}):
            place = header.index(name)
            kept = "" if name in replaced else cells[place].strip()
            cells[place] = kept or re.sub(_FORMULA_START, r"'\g<0>", row[name])
    written = io.StringIO()
    csv.writer(written, delimiter=table.delimiter, lineterminator="\n").writerows(grid)
    replace_file(path, f"\ufeff{written.getvalue()}".encode())
