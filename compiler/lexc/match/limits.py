"""Compare metadata with a limit, as in `meta.year < 1900`."""

import re
from functools import lru_cache

import numpy as np
import polars as pl

from lexc.arrays import Mask
from lexc.errors import LexcError
from lexc.model.rules import COMPARISONS
from lexc.system.numbers import (
    MIDNIGHT,
    PLAIN_DATE,
    PLAIN_NUMBER,
    Doubt,
    comparable,
    spellings,
)

# A column of sentences with this prefix says why the user's table cannot be compared on a key.
DOUBT = "doubt."
_IS_PLAIN = f"^(?:{PLAIN_NUMBER}$|{PLAIN_DATE})"
_comparable = lru_cache(maxsize=1 << 16)(comparable)


@lru_cache(maxsize=256)
def with_table_spellings(values: frozenset[str]) -> frozenset[str]:
    """Add to a test's dates and numbers the spellings that a table's column gives them."""
    return frozenset(spelling for value in values for spelling in spellings(value))


def without_doubts(sentences: pl.DataFrame) -> pl.DataFrame:
    """Drop the doubts, which name the user's file and so have no place in a version."""
    return sentences.drop(name for name in sentences.columns if name.startswith(DOUBT))


def check_comparable(column: str, limit: str, sentences: pl.DataFrame) -> None:
    """Refuse to compare a date or a number with a column that the user's table left unclear."""
    if DOUBT + column in sentences and len(sentences) and _plain_limit(column, limit):
        raise LexcError(*sentences[DOUBT + column][0].split("\n"))


def within(column: str, values: pl.Series, comparison: str, written: str) -> Mask:
    """Compare values with a limit that is `written` as a number, a date or a text."""
    compare = COMPARISONS[comparison]
    limit = _plain_limit(column, written)
    if limit is None:
        return np.asarray(compare(values.str.head(len(written)), written).fill_null(False))
    starts = _starts(column, values)
    if re.fullmatch(PLAIN_NUMBER, limit):
        numbers = starts.str.extract(f"^{PLAIN_NUMBER}", 0).cast(pl.Float64)
        passes = compare(numbers, float(limit))
    else:
        # A year such as 850 would otherwise come after 1900 in the alphabet.
        padded = starts.str.replace(r"^(\d{3})$", "0$1").str.replace("T", " ")
        passes = compare(padded.str.head(len(limit)), limit)
    return np.asarray(passes.fill_null(False))


def _plain_limit(column: str, limit: str) -> str | None:
    """Return None for a limit that is only text."""
    if re.match(PLAIN_DATE, limit):
        return limit.replace("T", " ").removesuffix(MIDNIGHT)
    found = comparable(limit)
    if isinstance(found, Doubt) and re.fullmatch(r"[\d.,/ -]+", limit):
        raise LexcError(f"`{column}` is compared with `{limit}`, which {found.cause}", found.fix)
    return found if isinstance(found, str) and found in spellings(limit) else None


def _starts(column: str, values: pl.Series) -> pl.Series:
    """Return the date or number that each value starts with."""
    starts = {}
    for value in values.filter(~values.str.contains(_IS_PLAIN)).unique().sort():
        start = _comparable(value)
        if isinstance(start, Doubt):
            raise LexcError(f"`{column}` has `{value}`, which {start.cause}", start.fix)
        starts[value] = start
    return values.replace(starts) if starts else values
