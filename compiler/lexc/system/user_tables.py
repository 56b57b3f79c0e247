"""Give users their own table back, with more columns."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from lexc.system.sheets import INERT_CELLS, as_file, check_fits_sheet
from lexc.system.tables import Row, read_text_table, rows_as_written

# This goes before the name of a new column, if the table has that name already.
_OURS = "lexc "


class UserTable:
    """A table as it is written, of which `read_table` has given these `rows`."""

    def __init__(self, path: Path, rows: Sequence[Row], encoding: str | None) -> None:
        self._path = path
        self._encoding = encoding
        self._header = rows[0].header
        self._numbers = [row.number for row in rows]
        written = rows_as_written(path, encoding)
        self._width = max(map(len, written))
        self._grid = [cells + [""] * (self._width - len(cells)) for cells in written]

    def beside(self, added: pl.DataFrame) -> pl.DataFrame:
        """Return the rows with the `added` columns. Titles and empty rows are left out."""
        names = _distinct([*self._grid[self._header - 1], *added.columns])
        own = [self._grid[number - 1] for number in self._numbers]
        table = pl.DataFrame(own, dict.fromkeys(names[: self._width], pl.String), orient="row")
        return table.hstack(
            added.rename(dict(zip(added.columns, names[self._width :], strict=True)))
        )

    def file_with(self, added: pl.DataFrame, suffix: str, widths: dict[str, int]) -> bytes:
        """A file of the same kind keeps its titles and empty rows too, and a workbook its looks."""
        if (suffix == ".xlsx") != (self._path.suffix.lower() == ".xlsx"):
            return as_file(self.beside(added), suffix, widths)
        names = self.beside(added).columns[self._width :]
        if suffix == ".xlsx":
            check_fits_sheet(added)
            return self._workbook_with(self._by_number(names, added))
        return self._text_with(self._by_number(names, added.with_columns(INERT_CELLS)), suffix)

    def _by_number(self, names: list[str], added: pl.DataFrame) -> dict[int, Sequence[Any]]:
        return {self._header: names, **dict(zip(self._numbers, added.rows(), strict=True))}

    def _text_with(self, added: dict[int, Sequence[Any]], suffix: str) -> bytes:
        delimiter = "," if suffix == ".csv" else "\t"
        if suffix == self._path.suffix.lower():
            delimiter = read_text_table(self._path, self._encoding).delimiter
        blank = [None] * len(added[self._header])
        written = io.StringIO()
        writer = csv.writer(written, delimiter=delimiter, lineterminator="\n")
        for number, cells in enumerate(self._grid, 1):
            writer.writerow([*cells, *added.get(number, blank)])
        return written.getvalue().encode("utf-8-sig" if suffix == ".csv" else "utf-8")

    def _workbook_with(self, added: dict[int, Sequence[Any]]) -> bytes:
        from openpyxl import load_workbook
        from openpyxl.cell.cell import TYPE_STRING

        workbook = load_workbook(self._path, rich_text=True)
        sheet = workbook.worksheets[0]
        for number, values in added.items():
            for place, value in enumerate(values, self._width + 1):
                cell = sheet.cell(number, place, value)
                if isinstance(value, str):
                    cell.data_type = TYPE_STRING
        written = io.BytesIO()
        workbook.save(written)
        return written.getvalue()


def _distinct(titles: Sequence[str]) -> list[str]:
    names: list[str] = []
    for number, title in enumerate(titles, 1):
        name = title or f"column {number}"
        while name.strip().casefold() in (earlier.strip().casefold() for earlier in names):
            name = _OURS + name
        names.append(name)
    return names
