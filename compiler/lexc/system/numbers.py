"""Give the numbers and dates that people type one spelling, so that they can be compared.

A date becomes `2021-12-23`, and a number `1234.5`. Nothing is guessed: a value that can be read in
two ways is settled by the other values of its column, or is left with a doubt.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import TypeVar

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
PLAIN_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
PLAIN_DATE = r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2})?"
MIDNIGHT = " 00:00:00"
_TIME = re.compile(r",?[ T](\d{1,2}:\d\d(?::\d\d)?)(?:\.0+)? ?([AP]M)?(?:Z|[+-]00:?00)?$", re.I)
_DATE_SIGNS = re.compile(r"(?:[-–/.,\s年月日년월일]|(?<=\d)(?:st|nd|rd|th)\b|\bof\b)+", re.I)
# By the order of day and month that each shows. The others show none.
_DATE_FORMS = {
    "day first": ["%d %m %Y"],
    "month first": ["%m %d %Y"],
    "": [
        "%Y %m %d",
        *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d"),
        *("%A %d %B %Y", "%A %B %d %Y", "%a %d %b %Y", "%a %b %d %Y"),
    ],
}
_MONTH_FORMS = ("%Y %m", "%m %Y", "%b %Y", "%B %Y")
_LEADING_NUMBER = re.compile(r"[+−-]?[.,]?\d(?:[.,]?\d|[\s'’]\d{3}(?!\d))*(?:e[+-]\d+)?", re.I)
_CURRENCY = re.compile(r"^(-?)[€$£¥] ?| ?[€$£¥]$")
# After a number, these make it the day of a date that could not be read.
_REST_OF_A_DATE = re.compile(
    r"\d{1,2}(?:[-/.] ?\d{1,2}[-/.] ?\d|/\d|-[^\W\d_]{3}$|\W*[^\W\d_]{2,}.*\d\d)"
)
# Full-width digits and signs, and the Arabic separators.
_NARROW = str.maketrans("０１２３４５６７８９．，－／：％٫٬", "0123456789.,-/:%.,")
_DATE_FIX = "write dates with the whole year first, as 2021-12-23"
_NUMBER_FIX = "write numbers without thousands separators, or with other than three decimals"
# Spreadsheets count days from here. The range is that of the years 1927 to 2064.
_DAY_ZERO = datetime(1899, 12, 30)
_DAY_NUMBERS = range(10_000, 60_000)
Meaning = TypeVar("Meaning")


def percent(share: float, decimals: int = 0) -> str:
    """Print a share, with more decimals if it would otherwise pass for none or for all."""
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100) and decimals < _MOST_DECIMALS:
        decimals += 1
    return f"{share:.{decimals}%}"


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def without_zero_decimals(cell: str) -> str:
    """Undo a spreadsheet's `7,00` for 7. Three zeros could be thousands, and stay."""
    return re.sub(r"(?<=\d)[.,]00?$", "", cell)


def _settled(readings: dict[str, dict[str, Meaning]]) -> dict[str, set[Meaning]]:
    """Return what each cell can mean, in the styles that the unambiguous cells are written in."""
    shown = {style for found in readings.values() if len(found) == 1 for style in found}
    return {
        cell: {found[style] for style in found.keys() & shown} or set(found.values())
        for cell, found in readings.items()
    }


def read_numbers(rows: Sequence[Row], names: Sequence[str]) -> dict[str, list[float | None]]:
    """Return the columns that hold numbers. A column with no number at all is text."""
    cells = {row.cells[name] for row in rows for name in names}
    meanings = _settled({cell: _as_floats(cell) for cell in cells if not is_missing(cell)})
    columns = {}
    for name in names:
        present = [meanings[row.cells[name]] for row in rows if row.cells[name] in meanings]
        if any(present) or not present:
            columns[name] = [_number(row, name, meanings.get(row.cells[name])) for row in rows]
    return columns


def _number(row: Row, name: str, meanings: set[float] | None) -> float | None:
    if meanings is None:
        return None
    where = f"{row.place}: `{name}` has `{row.cells[name]}`"
    if len(meanings) > 1:
        raise LexcError(f"{where}, which may be a fraction or over a thousand", _NUMBER_FIX)
    if not meanings or abs(max(meanings)) >= 1e30:
        raise LexcError(f"{where}, which is no number", "leave a missing value empty")
    return max(meanings)


def _as_floats(cell: str) -> dict[str, float]:
    """Return a number by each decimal mark that it could have, with a percentage as a fraction."""
    whole = 100 if "%" in cell else 1
    return {mark: float(number) / whole for mark, number in _decimals(cell).items()}


def _decimals(cell: str) -> dict[str, Decimal]:
    """Return a number's exact value with each decimal mark that it could be written with."""
    cell = cell.removesuffix("%").rstrip()
    cell = re.sub(r"(?<=\d)[\s'’](?=\d{3})", "", cell).replace("−", "-")
    return {
        mark: Decimal(re.sub(f"[^\\deE{mark}+-]", "", cell).replace(",", "."))
        for mark, style in _STYLES.items()
        if _LOOKS_NUMERIC.fullmatch(cell) and style.fullmatch(cell)
    }


@dataclass(frozen=True)
class Doubt:
    """Why a value cannot be compared with a date or a number."""

    cause: str
    fix: str


@dataclass(frozen=True)
class Respelled:
    """A column's `values` by how they were typed, and the `doubts` about some. None is missing."""

    values: dict[str, str | None]
    doubts: dict[str, Doubt]


def respelled_column(cells: Collection[str], *, is_of_dates: bool = False) -> Respelled:
    """Respell a column's dates, and its numbers if it holds nothing else."""
    present = [cell for cell in cells if not is_missing(cell)]
    readings = {
        cell: _date_readings(cell, is_of_dates) or _number_readings(cell) for cell in present
    }
    values: dict[str, str | None] = {cell: cell for cell in cells}
    doubts = {}
    for cell, possible in _settled(readings).items():
        if len(possible) == 1:
            values[cell] = possible.pop()
        elif possible:
            doubts[cell] = _between(possible)
    if is_of_dates:
        doubts |= _day_numbers(present)
    numbers = [cell for cell in present if not _date_readings(cell, is_of_dates)]
    is_typed = bool(present) and all(readings.values())
    if is_typed:
        values |= {cell: None for cell in cells if is_missing(cell)}
    # Among other texts `3,5` may be a list; and 1.1 beside 1.10 numbers a section.
    if not is_typed or _has_sections(numbers, values):
        values |= {cell: without_zero_decimals(cell) for cell in numbers}
    for cell in present:
        start = None if readings[cell] else comparable(cell)
        if isinstance(start, Doubt):
            doubts[cell] = start
    return Respelled(values, doubts)


def spellings(value: str) -> set[str]:
    """Return a value of a test as it is written, and as a table's column would have it."""
    if re.fullmatch(PLAIN_NUMBER, value):
        return {value}
    possible = set((_date_readings(value) or _number_readings(value)).values())
    return {value} | possible if len(possible) == 1 else {value}


def comparable(value: str) -> str | Doubt | None:
    """Return the date or the number that a value starts with; None if it has no digit."""
    value = value.translate(_NARROW)
    dates = set(_date_readings(value).values())
    if dates:
        return _between(dates) if len(dates) > 1 else dates.pop()
    if re.match(PLAIN_DATE, value) or re.fullmatch(PLAIN_NUMBER, value):
        return value
    if _REST_OF_A_DATE.match(value):
        return Doubt("is no date that lexc can read", _DATE_FIX)
    # After a year, the sign leaves a period open.
    if re.fullmatch(r"(?!\d{4}-)[\d.,]+-", value):
        return Doubt("may be a negative number", "put the minus sign first")
    start = _LEADING_NUMBER.match(_CURRENCY.sub(r"\1", value))
    numbers = set(_number_readings(start[0]).values()) if start else set()
    if numbers:
        return _between(numbers) if len(numbers) > 1 else numbers.pop()
    if re.search(r"\d", value):
        return Doubt("starts with no number or date", f"put the number first, or {_DATE_FIX}")
    return None


def _between(readings: set[str]) -> Doubt:
    first, second = sorted(readings)
    fix = _DATE_FIX if re.match(PLAIN_DATE, first) else _NUMBER_FIX
    return Doubt(f"may be {first} or {second}", fix)


def _has_sections(numbers: Collection[str], values: dict[str, str | None]) -> bool:
    dotted = [cell for cell in numbers if re.fullmatch(r"\d+\.\d*[1-9]\d*", cell)]
    return len({values[cell] for cell in dotted}) < len(set(dotted))


def _day_numbers(cells: Collection[str]) -> dict[str, Doubt]:
    """A date that has lost its format is saved as a count of days."""
    doubts = {}
    for cell in cells:
        if re.fullmatch(r"\d{5}(?:[.,]\d+)?", cell) and int(cell[:5]) in _DAY_NUMBERS:
            day = _DAY_ZERO + timedelta(int(cell[:5]))
            doubts[cell] = Doubt(f"may be a spreadsheet's number for {day:%Y-%m-%d}", _DATE_FIX)
    return doubts


def _number_readings(cell: str) -> dict[str, str]:
    """Return a number by each decimal mark that it could have. A code such as 007 is kept."""
    cell = _CURRENCY.sub(r"\1", cell.translate(_NARROW))
    if re.fullmatch(r"[+-]?[0-9]+(?:[eE][0-9]+)?", cell):
        return {".": cell, ",": cell}
    unit = "%" if cell.endswith("%") else ""
    return {mark: f"{number.normalize():f}{unit}" for mark, number in _decimals(cell).items()}


def _date_readings(cell: str, is_of_dates: bool = False) -> dict[str, str]:
    """Return a date by each order of day and month that it could have."""
    cell = cell.translate(_NARROW)
    if is_of_dates and re.fullmatch(r"\d{8}", cell):
        cell = f"{cell[:4]}-{cell[4:6]}-{cell[6:]}"
    time = _TIME.search(cell)
    written = cell[: time.start()] if time else cell
    if not re.search(r"\d{4}", written):
        return {}
    parts = _DATE_SIGNS.sub(" ", written).split()
    if len(parts) == 2:
        is_number = _decimals(written) and not (is_of_dates or written.startswith("0"))
        month = None if is_number else next(_parsed(parts, _MONTH_FORMS), None)
        return {"": month.isoformat()[:7]} if month else {}
    hour = _time_of_day(time) if time else ""
    return {
        order: day.date().isoformat() + hour
        for order, forms in _DATE_FORMS.items()
        for day in _parsed(parts, forms)
    }


def _time_of_day(time: re.Match[str]) -> str:
    """A spreadsheet gives every date the time of midnight, which says nothing."""
    hours, _, rest = time[1].partition(":")
    hour = int(hours)
    if time[2]:
        hour = hour % 12 + (12 if time[2].upper() == "PM" else 0)
    clock = f" {hour:02}:{rest[:2]}{rest[2:] or ':00'}"
    return "" if clock == MIDNIGHT else clock


def _parsed(parts: list[str], forms: Collection[str]) -> Iterator[datetime]:
    for form in forms:
        if len(form.split()) == len(parts):
            with suppress(ValueError):
                yield datetime.strptime(" ".join(parts), form)
