"""Find the clauses that went to another entry between two versions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Digests, Rows, run_starts, scramble
from lexc.corpus.tokens import MAX_SENTENCE_WORDS
from lexc.lexicon.version import Version

SIDES = ("before", "after")
ENTRY = ["lemma", "shape", "rejected_by"]
# How a clause's sentence stands to the other version.
SAME, REANNOTATED, ALONE = range(3)


@dataclass(frozen=True)
class Moves:
    """`clauses` has a row for each clause whose entry differs, or that one side lacks.

    For each of `SIDES` it has `entry_SIDE`, a row of `entries`, and `shard_SIDE` and
    `clause_SIDE`; null where that side lacks the clause. `kind` is how its sentence stands.
    """

    clauses: pl.DataFrame
    entries: pl.DataFrame


def find_moves(before: Version, after: Version) -> Moves:
    old, new = (
        pl.concat(_tables(v, "sentences", "digest", "words_digest")) for v in (before, after)
    )
    partner = _partners(old["digest"].to_numpy(), new["digest"].to_numpy())
    kind = np.full(len(new) + len(old), ALONE, dtype=np.int8)
    kind[partner[partner != NO_ROW]] = SAME
    old_rest, new_rest = (
        np.flatnonzero(partner == NO_ROW),
        np.flatnonzero(kind[: len(new)] == ALONE),
    )
    twin = _partners(
        *(t["words_digest"].to_numpy()[r] for t, r in ((old, old_rest), (new, new_rest)))
    )
    partner[old_rest] = np.append(new_rest, NO_ROW)[twin]
    kind[new_rest[twin[twin != NO_ROW]]] = REANNOTATED
    partner = np.where(partner == NO_ROW, len(new) + np.arange(len(old)), partner)

    distinct = (part.unique() for v in (before, after) for part in _tables(v, "clauses", *ENTRY))
    entries = pl.concat(distinct).unique().sort(ENTRY).with_row_index("entry")
    left = _clauses(before, partner, entries, "before").sort("key")
    right = _clauses(after, np.arange(len(new)), entries, "after")
    stays, stayed = _unmoved(left, right)
    moved = left.filter(~stays).join(right.filter(~stayed), on="key", how="full", coalesce=True)
    moved = moved.sort("key")
    sentence = moved["key"].to_numpy() // (MAX_SENTENCE_WORDS + 1)
    return Moves(moved.drop("key").with_columns(kind=kind[sentence]), entries)


def _tables(version: Version, part: str, *columns: str) -> Iterator[pl.DataFrame]:
    return (version.clause_columns(part, n, columns) for n in range(version.manifest.shards))


def _partners(old: Digests, new: Digests) -> Rows:
    """Pair the nth sentence with a digest on one side with the nth on the other."""

    def numbered(digests: Digests) -> Digests:
        order = np.argsort(digests, kind="stable")
        place = np.arange(len(order))
        occurrence = np.empty(len(order), dtype=np.uint64)
        occurrence[order] = place - np.maximum.accumulate(place * run_starts(digests[order]))
        return digests + scramble(occurrence)

    if not len(new):
        return np.full(len(old), NO_ROW)
    wanted, keys = numbered(old), numbered(new)
    order = np.argsort(keys)
    found = order[keys[order].searchsorted(wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found, NO_ROW)


def _clauses(version: Version, place_of: Rows, entries: pl.DataFrame, side: str) -> pl.DataFrame:
    """A clause's `key` is its sentence's place among the pairs, and its word."""
    parts, offset = [], 0
    clause_tables = _tables(version, "clauses", "sentence", "id", "clause", *ENTRY)
    for shard, sentences in enumerate(_tables(version, "sentences", "length")):
        table = next(clause_tables).join(
            entries, on=ENTRY, how="left", nulls_equal=True, maintain_order="left"
        )
        place = place_of[offset + table["sentence"].to_numpy()]
        columns = pl.col("entry", "clause", "shard").name.suffix(f"_{side}")
        parts.append(
            table.with_columns(shard=pl.lit(shard, pl.Int32)).select(
                columns, key=pl.col("id") + pl.Series(place * (MAX_SENTENCE_WORDS + 1))
            )
        )
        offset += len(sentences)
    return pl.concat(parts)


def _unmoved(left: pl.DataFrame, right: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """Mark the clauses that have the same entry on both sides. Both are sorted by `key`."""
    stays, stayed = np.zeros(len(left), dtype=bool), np.zeros(len(right), dtype=bool)
    if len(right):
        wanted, keys = left["key"].to_numpy(), right["key"].to_numpy()
        found = keys.searchsorted(wanted).clip(max=len(keys) - 1)
        same_entry = right["entry_after"].to_numpy()[found] == left["entry_before"].to_numpy()
        stays = (keys[found] == wanted) & same_entry
        stayed[found[stays]] = True
    return pl.Series(stays), pl.Series(stayed)
