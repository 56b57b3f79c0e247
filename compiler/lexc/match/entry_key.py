"""What names an entry: in Python, in tables and on pages. Nothing else spells it out.

A field after the frame may be null, so a join on the key says `nulls_equal=True`.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import polars as pl

from lexc.dataframes import row_hash
from lexc.errors import LexcError

# No lemma or printed frame has one.
_ID_SEPARATOR = "\t"


class EntryKey(NamedTuple):
    """The name of an entry. The frame shows the category too."""

    lemma: str
    frame: str

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> Self:
        """Take the key from a table's row, or from the fields of a verdict or an edit."""
        return cls(**{name: record[name] for name in cls._fields if name in record})

    @classmethod
    def from_id(cls, entry_id: str) -> Self:
        """Read the id that a page sends back."""
        try:
            return cls(*entry_id.split(_ID_SEPARATOR))
        except TypeError:
            raise LexcError(f"`{entry_id}` is not the id of an entry", "reload the page") from None

    @property
    def parts(self) -> list[str]:
        """The fields that are not null. Digests are of these, so a new field changes none."""
        return [part for part in self if part is not None]

    @property
    def id(self) -> str:
        """The text by which a page knows the entry. A page never looks into it."""
        return _ID_SEPARATOR.join(self.parts)

    def test(self) -> pl.Expr:
        """Whether a row of a table with the printed `frame` is of this entry."""
        fields = self._asdict().items()
        return pl.all_horizontal(pl.col(name).eq_missing(value) for name, value in fields)

    def __str__(self) -> str:
        return " ".join(self.parts)


# The key's columns in tables that hold the printed `frame`, and in those that hold `shape`.
PRINTED_ENTRY: tuple[str, ...] = EntryKey._fields
ENTRY = tuple("shape" if name == "frame" else name for name in PRINTED_ENTRY)
# Where a clause ends up: in an entry, unless a constraint rejects it.
OUTCOME = (*ENTRY, "rejected_by")
# A frame of a word, in whatever sense: all that a frame definition or a gold lexicon speaks of.
LEMMA_FRAME = ("lemma", "shape")
PRINTED_LEMMA_FRAME = ("lemma", "frame")
# The noun *talk* and the verb are two headwords.
HEADWORD = ("lemma", "category")

# A number in place of `ENTRY` or `OUTCOME`, for tables with a row for each clause. No version
# stores it.
ENTRY_HASH = row_hash(ENTRY).alias("entry")
OUTCOME_HASH = row_hash(OUTCOME).alias("entry")
# `EntryKey.id`, from `PRINTED_ENTRY`.
ENTRY_ID = pl.concat_str(PRINTED_ENTRY, separator=_ID_SEPARATOR, ignore_nulls=True).alias("entry")


def keys_of(table: pl.DataFrame) -> list[EntryKey]:
    """Return the key of each row of a table that has the printed `frame`."""
    return [EntryKey(*row) for row in table.select(PRINTED_ENTRY).iter_rows()]
