"""The words that fill each slot of each entry, counted once for all who show them, and kinds."""

import os
from contextlib import suppress
from functools import cached_property

import polars as pl
from pydantic import BaseModel
from xxhash import xxh3_128_hexdigest

from lexc.dataframes import AS_TEXT, summed
from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import ENTRY, OUTCOME
from lexc.system.cache import cache_path, code_digest
from lexc.system.text import replacing

_PLACE = (*ENTRY, "position")
_OF_SLOTS = ("position", "slot", "type", "marker", "filler")
_COLUMNS = (*ENTRY, *_OF_SLOTS)
_SHARDS_AT_ONCE = 16
PERSON = "person"
_COUNT = pl.col("count")


class Kinds(BaseModel):
    """`stated` has the kind that rules give most words of a lemma, and `guessed` has the others.

    `centre` is the mean of an encoder's vectors for the language's nouns.
    """

    stated: dict[str, str] = {}
    guessed: dict[str, str] = {}
    centre: list[float] = []

    @property
    def of_lemmas(self) -> dict[str, str]:
        return self.guessed | self.stated


class Fillers:
    """The table of some clauses' fillers. That of stored clauses is kept in the cache."""

    def __init__(self, clauses: StoredClauses) -> None:
        self._clauses = clauses

    def counts(self, test: pl.Expr) -> pl.DataFrame:
        """Return the `count` of each `filler` of the entries that pass a test, and that `anywhere`.

        A row is for an entry's `position`, with the `slot`, `type` and `marker` there.
        """
        wanted = summed(pl.concat(self._parts).filter(test).collect(), _COLUMNS)
        return wanted.join(self._anywhere, on="filler")

    @cached_property
    def _anywhere(self) -> pl.DataFrame:
        sums = (
            part.group_by("filler").agg(anywhere=_COUNT.sum()).collect() for part in self._parts
        )
        return pl.concat(sums).group_by("filler").sum()

    @cached_property
    def _parts(self) -> list[pl.LazyFrame]:
        """A large corpus's fillers do not fit in memory, so a few shards' are counted at once."""
        shards = range(self._clauses.shards)
        return [self._part(shards[first:][:_SHARDS_AT_ONCE]) for first in shards[::_SHARDS_AT_ONCE]]

    def _part(self, shards: range) -> pl.LazyFrame:
        content = self._clauses.digest(shards, ("clauses", "slots"))
        if content is None:
            return self._counted(shards).lazy()
        name = xxh3_128_hexdigest(f"{code_digest('valency/fillers.py')} {content}".encode())
        file = cache_path("fillers", name, ".parquet")
        with suppress(OSError, pl.exceptions.PolarsError):
            pl.read_parquet_schema(file)
            os.utime(file)
            return pl.scan_parquet(file, glob=False)
        counts = self._counted(shards)
        # A cache that cannot be written only costs memory.
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file) as draft:
                counts.write_parquet(draft, compression="lz4")
            if self._clauses.shards > _SHARDS_AT_ONCE:
                return pl.scan_parquet(file, glob=False)
        return counts.lazy()

    def _counted(self, shards: range) -> pl.DataFrame:
        filled = pl.concat(self._filled(shard) for shard in shards)
        return summed(filled.with_columns(count=True), _COLUMNS)

    def _filled(self, shard: int) -> pl.DataFrame:
        """A clause's number is its row, which spares a join."""
        clauses = self._clauses.read(shard, "clauses", OUTCOME)
        slots = self._clauses.read(shard, "slots", ["clause", *_OF_SLOTS])
        both = clauses[slots["clause"]].hstack(slots)
        is_filled = pl.col("position").is_not_null() & pl.col("filler").is_not_null()
        return both.filter(is_filled, pl.col("rejected_by").is_null()).select(_COLUMNS)


def filled_slots(clauses: StoredClauses, shard: int) -> pl.LazyFrame:
    """Return a row for each slot that has a filler, with its clause. `word` is the filler's id."""
    allowed = clauses.scan(shard, "clauses").filter(pl.col("rejected_by").is_null())
    slots = clauses.scan(shard, "slots").drop_nulls(["position", "filler"])
    return slots.rename({"id": "word"}).join(allowed, on="clause").with_columns(AS_TEXT)


def by_position(counts: pl.DataFrame) -> pl.DataFrame:
    """Sum `Fillers.counts` for each position of a frame, whichever rule filled it."""
    return counts.group_by(*_PLACE, "filler").agg(_COUNT.sum(), pl.first("anywhere"))


def log_dice(together: pl.Expr, of_slot: pl.Expr, of_filler: pl.Expr) -> pl.Expr:
    """Rychlý's score: 14 if the two occur only together, and 1 less for each halving."""
    return 14 + (2 * together / (of_slot + of_filler)).log(2)
