"""The numbers in users' tables, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Sequence

from lexc.errors import LexcError
from lexc.tables import Row

_MISSING = {"", "?", "-", "–", "na", "n/a", "#n/a", "nan", "null", "none"}
_NUMBER = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?%?", re.I)
_GROUPED = r"[+-]?[1-9]\d{{0,2}}({0}\d{{3}})+"


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def without_zero_decimals(cell: str) -> str:
    """A spreadsheet may save 7 as `7,00`. Three zeros could be thousands, and stay."""
    return re.sub(r"(?<=\d)[.,]00?$", "", cell)


def read_numbers(rows: Sequence[Row], names: Sequence[str]) -> dict[str, list[float | None]]:
    """Return the columns that hold numbers. A column with no number at all is text."""
    cells = {
        name: [None if is_missing(r.cells[name]) else _plain(r.cells[name]) for r in rows]
        for name in names
    }
    cells = {
        n: c for n, c in cells.items() if not any(c) or any(_NUMBER.fullmatch(x or "") for x in c)
    }
    marks = {_decimal_mark(cell) for column in cells.values() for cell in column if cell} - {None}
    return {
        name: [
            None
            if cell is None
            else _number(cell, marks, f"{row.place}: `{name}` has `{row.cells[name]}`")
            for row, cell in zip(rows, column, strict=True)
        ]
        for name, column in cells.items()
    }


def _plain(cell: str) -> str:
    return re.sub(r"(?<=\d)[ '’](?=\d{3}|%)", "", cell).replace("−", "-")


def _decimal_mark(cell: str) -> str | None:
    """The mark that this cell shows to be the decimal one, if it does."""
    marks = re.findall("[.,]", cell)
    if not (marks and _NUMBER.fullmatch(cell)) or re.fullmatch(_GROUPED.format("[.,]"), cell):
        return str(marks[-1]) if len(set(marks)) > 1 and _NUMBER.fullmatch(cell) else None
    return str(marks[-1])


def _number(cell: str, marks: set[str | None], where: str) -> float:
    """`marks` are the decimal marks that the table shows."""
    mark = _decimal_mark(cell) or (next(iter(marks)) if len(marks) == 1 else None)
    if mark is None and re.fullmatch(_GROUPED.format("[.,]"), cell):
        raise LexcError(
            f"{where}, which may be a fraction or over a thousand",
            "write numbers without thousands separators, and one with other than three decimals",
        )
    whole, _, fraction = cell.removesuffix("%").partition(mark or ".")
    if re.fullmatch(_GROUPED.format("[.,]"), whole):
        whole = re.sub("[.,]", "", whole)
    try:
        value = (
            float(f"{whole}.{fraction}" if fraction else whole)
            if _NUMBER.fullmatch(cell)
            else math.nan
        )
    except ValueError:
        value = math.nan
    if not abs(value) < 1e30:
        raise LexcError(f"{where}, which is no number", "leave a missing value empty")
    return value / 100 if cell.endswith("%") else value
