"""Numbers as people read and type them: percentages, decimal points and decimal commas."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

from lexc.errors import LexcError
from lexc.system.tables import Row

_MOST_DECIMALS = 9
_MISSING = {"", "?", "-", "–", "na", "n/a", "#n/a", "nan", "null", "none"}
_LOOKS_NUMERIC = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d{1,3})?", re.I)
# By its decimal mark, a number whose thousands may be parted by the other mark.
_STYLES = {
    mark: re.compile(
        rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other}]\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?", re.I
    )
    for mark, other in (".,", ",.")
}


def percent(share: float, decimals: int = 0) -> str:
    """Print a share, with more decimals if it would otherwise pass for none or for all."""
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100) and decimals < _MOST_DECIMALS:
        decimals += 1
    return f"{share:.{decimals}%}"


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def without_zero_decimals(cell: str) -> str:
    """A spreadsheet may save 7 as `7,00`. Three zeros could be thousands, and stay."""
    return re.sub(r"(?<=\d)[.,]00?$", "", cell)


def read_numbers(rows: Sequence[Row], names: Sequence[str]) -> dict[str, list[float | None]]:
    """Return the columns that hold numbers. A column with no number at all is text."""
    columns = {
        name: [None if is_missing(r.cells[name]) else _readings(r.cells[name]) for r in rows]
        for name in names
    }
    shown = {
        mark for own in columns.values() for cell in own if cell and len(cell) == 1 for mark in cell
    }

    def number(readings: dict[str, float], row: Row, name: str) -> float:
        values = {value for mark, value in readings.items() if mark in shown} or {
            *readings.values()
        }
        where = f"{row.place}: `{name}` has `{row.cells[name]}`"
        if len(values) > 1:
            raise LexcError(
                f"{where}, which may be a fraction or over a thousand",
                "write numbers without thousands separators, or with other than three decimals",
            )
        if not abs(value := max(values, default=math.nan)) < 1e30:
            raise LexcError(f"{where}, which is no number", "leave a missing value empty")
        return value

    return {
        name: [None if c is None else number(c, r, name) for c, r in zip(own, rows, strict=True)]
        for name, own in columns.items()
        if any(own) or {} not in own
    }


def _readings(cell: str) -> dict[str, float]:
    """As `number_readings`, with a percentage as a fraction."""
    found = number_readings(cell.removesuffix("%").rstrip())
    return {mark: float(number) / (100 if "%" in cell else 1) for mark, number in found.items()}


def number_readings(cell: str) -> dict[str, Decimal]:
    """Return a number's exact value with each decimal mark that it could be written with."""
    cell = re.sub(r"(?<=\d)[\s'’](?=\d{3})", "", cell).replace("−", "-")
    return {
        mark: Decimal(re.sub(f"[^\\deE{mark}+-]", "", cell).replace(",", "."))
        for mark, style in _STYLES.items()
        if _LOOKS_NUMERIC.fullmatch(cell) and style.fullmatch(cell)
    }
