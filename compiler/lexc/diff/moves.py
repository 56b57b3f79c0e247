"""Find the clauses that went to another entry between two versions."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Digests, Mask, Rows, digest_order, ranges, run_starts, scramble
from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import OUTCOME, OUTCOME_HASH

SIDES = ("before", "after")
# How a clause's sentence stands to the other version.
SAME, REANNOTATED, ALONE = range(3)
_SENTENCES_AT_ONCE = 200_000
_SHARDS_BEFORE_MERGING = 16


class _Clauses:
    """A version's clauses, as a few small numbers each. An `entry` is known by its hash."""

    def __init__(self, stored: StoredClauses, sizes: list[int]) -> None:
        """`sizes` count the sentences of each shard."""
        counts, ids, entries, distinct = [], [], [], []
        tables = stored.read_each("clauses", "sentence", "id", *OUTCOME, OUTCOME_HASH)
        for table, size in zip(tables, sizes, strict=True):
            counts.append(np.bincount(table["sentence"], minlength=size).astype(np.int16))
            ids.append(table["id"].to_numpy().astype(np.int16))
            entries.append(table["entry"].to_numpy())
            distinct.append(table.select("entry", *OUTCOME))
            if len(distinct) > _SHARDS_BEFORE_MERGING:
                distinct = [_each_once(distinct)]
        self.entries = _each_once(distinct)
        self._shard_starts = np.cumsum([0, *map(len, ids)])
        self._counts, self._ids, self._entry = map(np.concatenate, (counts, ids, entries))
        self._starts = self._counts.cumsum() - self._counts

    def digests(self, sentences: Rows) -> Digests:
        """Return a number for each of these sentences that stands for its clauses and entries."""
        owner, rows = ranges(self._starts[sentences], self._counts[sentences])
        of_clauses = scramble(self._entry.take(rows) + self._ids.take(rows).astype(np.uint64))
        digests = np.zeros(len(sentences), np.uint64)
        np.add.at(digests, owner, of_clauses)
        return digests

    def of(self, sentences: Rows, side: str) -> pl.DataFrame:
        """Return these sentences' clauses; `pair` is a position among them."""
        pairs = np.flatnonzero(sentences != NO_ROW)
        owner, rows = ranges(self._starts[sentences[pairs]], self._counts[sentences[pairs]])
        shard = self._shard_starts.searchsorted(rows, "right") - 1
        own = {
            "entry": self._entry[rows],
            "shard": shard.astype(np.int32),
            "clause": (rows - self._shard_starts[shard]).astype(np.int32),
        }
        named = {f"{name}_{side}": column for name, column in own.items()}
        return pl.DataFrame({"pair": pairs[owner], "id": self._ids[rows], **named})


def _each_once(entries: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(entries).filter(pl.col("entry").is_first_distinct())


class Pairing:
    """`entries` has the `entry` of each `OUTCOME` of either version."""

    def __init__(self, before: StoredClauses, after: StoredClauses) -> None:
        old, new = (_by_shard(stored, "digest") for stored in (before, after))
        digests = np.concatenate(old), np.concatenate(new)
        self._old_of, self._kind, self._removed = _paired_sentences((before, after), *digests)
        self._sides = _Clauses(before, list(map(len, old))), _Clauses(after, list(map(len, new)))
        self.entries = _each_once([side.entries for side in self._sides])

    def moves(self) -> Iterator[pl.DataFrame]:
        """Yield, in batches, each clause whose entry differs or that one side lacks.

        For each of `SIDES` it has `entry_SIDE`, `shard_SIDE` and `clause_SIDE`, which are null
        where that side lacks it. `kind` is how its sentence stands.
        """
        for start in range(0, len(self._old_of), _SENTENCES_AT_ONCE):
            new = np.arange(start, min(len(self._old_of), start + _SENTENCES_AT_ONCE))
            new = new[self._may_differ(self._old_of[new], new)]
            yield self._moved(self._old_of[new], new, self._kind[new])
        for start in range(0, len(self._removed), _SENTENCES_AT_ONCE):
            old = self._removed[start : start + _SENTENCES_AT_ONCE]
            yield self._moved(old, np.full(len(old), NO_ROW), np.full(len(old), ALONE, np.int8))

    def _may_differ(self, old: Rows, new: Rows) -> Mask:
        """Most edits move few clauses, so only their sentences are looked into."""
        before, after = self._sides
        differs: Mask = old == NO_ROW
        paired = np.flatnonzero(~differs)
        differs[paired] = before.digests(old[paired]) != after.digests(new[paired])
        return differs

    def _moved(self, old: Rows, new: Rows, kind: np.ndarray) -> pl.DataFrame:
        left, right = map(_Clauses.of, self._sides, (old, new), SIDES)
        both = left.join(right, on=["pair", "id"], how="full", coalesce=True)
        moved = both.filter(pl.col("entry_before").ne_missing(pl.col("entry_after"))).sort(
            "pair", "id"
        )
        return moved.with_columns(kind=kind[moved["pair"].to_numpy()]).drop("pair", "id")


def _by_shard(stored: StoredClauses, name: str) -> list[Digests]:
    return [table[name].to_numpy() for table in stored.read_each("sentences", name)]


def _paired_sentences(
    sides: Sequence[StoredClauses], old: Digests, new: Digests
) -> tuple[Rows, np.ndarray, Rows]:
    """Return each later sentence's earlier one and `kind`; and the earlier ones that are left."""
    if np.array_equal(old, new):
        return np.arange(len(new)), np.full(len(new), SAME, np.int8), np.empty(0, np.intp)
    old_of, is_left = _partners(new, old), np.ones(len(old), dtype=bool)
    kind = np.where(old_of == NO_ROW, np.int8(ALONE), np.int8(SAME))
    is_left[old_of[kind == SAME]] = False
    old_rest, new_rest = np.flatnonzero(is_left), np.flatnonzero(kind == ALONE)
    if len(old_rest) and len(new_rest):
        old, new = (np.concatenate(_by_shard(stored, "words_digest")) for stored in sides)
        twin = _partners(new[new_rest], old[old_rest])
        found, twin = new_rest[twin != NO_ROW], old_rest[twin[twin != NO_ROW]]
        old_of[found], kind[found], is_left[twin] = twin, REANNOTATED, False
    return old_of, kind, np.flatnonzero(is_left)


def _partners(old: Digests, new: Digests) -> Rows:
    """Pair the nth sentence with a digest on one side with the nth on the other."""

    def numbered(digests: Digests) -> Digests:
        order = digest_order(digests)
        place = np.arange(len(order))
        occurrence = np.empty(len(order), dtype=np.uint64)
        occurrence[order] = place - np.maximum.accumulate(place * run_starts(digests[order]))
        return digests + scramble(occurrence)

    if not len(new):
        return np.full(len(old), NO_ROW)
    wanted, keys = numbered(old), numbered(new)
    order = digest_order(keys)
    found = order[keys[order].searchsorted(wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found, NO_ROW)
