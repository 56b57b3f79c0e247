"""How many clauses each sense has."""

from typing import NamedTuple

import polars as pl

from lexc.lexicon.snapshot import Snapshot
from lexc.lexicon.version import SENSES
from lexc.match.entry_key import PRINTED_ENTRY
from lexc.match.frame_columns import FRAME
from lexc.model.frames import VERB
from lexc.senses.inventory import EDITOR, inventory_of

_PART = pl.element().struct
# The column `senses` as one cell of text.
LISTED_SENSES = (
    pl.col("senses").list.eval(pl.format("{} {}", _PART["sense"], _PART["count"])).list.join(", ")
).replace("", None)
_COUNT = pl.col("count")


class SenseTotals(NamedTuple):
    """So many `verbs` have so many `senses`, which are `given` to some of their `clauses`."""

    verbs: int
    senses: int
    given: int
    clauses: int


def sense_totals(snapshot: Snapshot) -> SenseTotals:
    counts = sense_counts(snapshot, pl.lit(True)).filter(_COUNT > 0)
    given = counts.drop_nulls("sense")
    sums = (int(table["count"].sum()) for table in (given, counts))
    return SenseTotals(counts["lemma"].n_unique(), len(given), *sums)


def with_senses(entries: pl.DataFrame, snapshot: Snapshot) -> pl.DataFrame:
    """If the lexicon has senses, add each entry's `senses` with their counts, commonest first."""
    clauses = snapshot.table(SENSES)
    if clauses is None:
        return entries
    counts = clauses.with_columns(FRAME).group_by(*PRINTED_ENTRY, "sense").len("count")
    ordered = counts.cast({"count": pl.Int64}).sort(-_COUNT, "sense")
    lists = ordered.group_by(PRINTED_ENTRY).agg(senses=pl.struct("sense", "count"))
    both = entries.join(lists, PRINTED_ENTRY, "left", nulls_equal=True, maintain_order="left")
    return both.with_columns(pl.col("senses").fill_null([]))


def sense_counts(snapshot: Snapshot, test: pl.Expr) -> pl.DataFrame:
    """Return the senses of the lemmas that pass a test, with how each one's clauses were decided.

    A last row of each verb, whose `sense` is null, counts the clauses that have none.
    """
    glosses = inventory_of(snapshot).glosses().filter(test)
    clauses = snapshot.table(SENSES)
    if clauses is None:
        return glosses.with_columns(count=0, assigned=0, frames=pl.lit([], pl.List(pl.String)))
    by_frame = clauses.filter(test).group_by("lemma", "sense", FRAME)
    counts = by_frame.agg(count=pl.len(), assigned=(pl.col("decided_by") == EDITOR).sum())
    counts = counts.cast({"count": pl.Int64, "assigned": pl.Int64}).sort(-_COUNT, "frame")
    counts = counts.group_by("lemma", "sense").agg(pl.sum("count", "assigned"), frames="frame")
    found = glosses.join(counts, ["lemma", "sense"], "left")
    totals = snapshot.entries.filter(category=VERB).group_by("lemma").agg(total=_COUNT.sum())
    given = found.group_by("lemma").agg(_COUNT.sum()).join(totals, "lemma")
    rest = given.select("lemma", count=pl.col("total") - _COUNT).filter(_COUNT > 0)
    every = pl.concat([found, rest], how="diagonal")
    every = every.with_columns(
        pl.col("count", "assigned").fill_null(0), pl.col("frames").fill_null([])
    )
    return every.sort("lemma", pl.col("sense").is_null(), -_COUNT, "sense")
