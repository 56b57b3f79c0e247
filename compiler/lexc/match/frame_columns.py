"""Frames as a column of a table. It is called `shape`, and holds each frame's key."""

import polars as pl

from lexc.model.frames import HEADS, KEY_SEPARATOR, VERB

_SHAPE = pl.col("shape")


def printed(keys: pl.Expr = _SHAPE) -> pl.Expr:
    return keys.str.replace_all(KEY_SEPARATOR, " ", literal=True)


def slots_of(keys: pl.Expr = _SHAPE) -> pl.Expr:
    """Each frame as a list of printed slots."""
    return keys.str.split(KEY_SEPARATOR)


def key_of(slots: pl.Expr) -> pl.Expr:
    return slots.list.join(KEY_SEPARATOR)


def without_markers(keys: pl.Expr = _SHAPE) -> pl.Expr:
    return keys.str.replace_all(rf"\([^{KEY_SEPARATOR}]*", "")


def category_of(keys: pl.Expr = _SHAPE) -> pl.Expr:
    def has(head: str) -> pl.Expr:
        return keys.str.contains(f"(?:^|{KEY_SEPARATOR}){head}(?:{KEY_SEPARATOR}|$)")

    found = (pl.when(has(head)).then(pl.lit(category)) for category, head in HEADS.items())
    return pl.coalesce(*found, pl.lit(VERB))


FRAME = printed().alias("frame")
CATEGORY = category_of().alias("category")
# Verbs sort first.
BY_CATEGORY = pl.col("category").cast(pl.Enum(list(HEADS)))
# Entries store their frames as lists of slots.
SHAPE = key_of(pl.col("slots")).alias("shape")
