"""What a lexicon keeps of each shard's clauses. Tallies merge, in any grouping."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from lexc.arrays import digest_order, near_the_least, run_starts, scramble
from lexc.dataframes import AS_TEXT, row_hash, summed
from lexc.match.clause_table import ClauseTable
from lexc.match.entry_key import OUTCOME, OUTCOME_HASH
from lexc.model.rules import STAGES

EXAMPLES_EACH = 5
RULE = ("kind", "name")
# Certainties are summed as whole numbers, so that the order of merging cannot change a sum.
CERTAIN = 1_000_000
_READABLE_LENGTHS = (4, 25)
_ROWS_BEFORE_MERGING = 300_000
TABLES = ("counts", "labels", "hits", "entry_examples", "rule_examples")


@dataclass(frozen=True)
class Tally:
    """Counts by `OUTCOME`, by entry and label, and by `RULE`; and examples of entries and rules.

    `counts` also has the sum of the clauses' `certainty`, to which a sure clause adds `CERTAIN`.
    An example is a `shard` and `clause`. The lowest `priority` wins, which depends only on the
    sentence's words, so an entry keeps its examples from version to version.
    """

    counts: pl.DataFrame
    labels: pl.DataFrame
    hits: pl.DataFrame
    entry_examples: pl.DataFrame
    rule_examples: pl.DataFrame
    repaired: int

    @classmethod
    def of(cls, table: ClauseTable, shard: int) -> Self:
        clauses = table.clauses.select(
            "clause", OUTCOME_HASH, priority=priorities(table.sentences, table.clauses)
        )
        outcomes = table.clauses.select(*OUTCOME, count=pl.lit(1, pl.Int64))
        labelled = outcomes[table.labels["clause"]].with_columns(table.labels["label"])
        hits, rule_examples = _by_rule(table.touches().drop("word"), clauses["priority"])
        repaired = table.slots["clause"].filter(table.slots["dropped_by"].is_not_null())
        certainty = (table.clauses["certainty"].cast(pl.Float64) * CERTAIN).round()
        return cls(
            counts=_summed([outcomes.with_columns(certainty)]),
            labels=_summed([labelled]),
            hits=hits,
            entry_examples=clauses,
            rule_examples=rule_examples,
            repaired=repaired.n_unique(),
        ).in_shard(shard)

    def in_shard(self, number: int) -> Self:
        shard = pl.lit(number, pl.Int32).alias("shard")
        return replace(
            self,
            entry_examples=self.entry_examples.with_columns(shard),
            rule_examples=self.rule_examples.with_columns(shard),
        )

    @classmethod
    def total(cls, tallies: Iterable[Self]) -> Self:
        waiting: list[Self] = []
        for tally in tallies:
            waiting.append(tally)
            rows = sum(len(part.entry_examples) for part in waiting[1:])
            if rows > max(_ROWS_BEFORE_MERGING, len(waiting[0].entry_examples) // 2):
                waiting = [cls._merged(waiting)]
        last = cls._merged(waiting)
        return replace(last, **{name: getattr(last, name).with_columns(AS_TEXT) for name in TABLES})

    @classmethod
    def _merged(cls, parts: Sequence[Self]) -> Self:
        return cls(
            counts=_summed(part.counts for part in parts),
            labels=_summed(part.labels for part in parts),
            hits=_summed(part.hits for part in parts),
            entry_examples=first_examples((part.entry_examples for part in parts), ("entry",)),
            rule_examples=first_examples((part.rule_examples for part in parts), RULE),
            repaired=sum(part.repaired for part in parts),
        )


def priorities(sentences: pl.DataFrame, clauses: pl.DataFrame) -> pl.Series:
    sentences = sentences.select("words_digest", "length")[clauses["sentence"]]
    chance = scramble(
        sentences["words_digest"].to_numpy() + clauses["id"].to_numpy().astype(np.uint64)
    )
    awkward = ~sentences["length"].is_between(*_READABLE_LENGTHS).to_numpy()
    return pl.Series((awkward.astype(np.uint64) << np.uint64(63)) | (chance >> np.uint64(1)))


def _by_rule(touches: pl.DataFrame, of_clauses: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Count the times that each rule acted, and keep those that may become its examples."""
    names = touches["name"]
    names = names if isinstance(names.dtype, pl.Enum) else names.rank("dense")
    kind, name = (
        column.to_physical().to_numpy().astype(np.intp) for column in (touches["kind"], names)
    )
    rule = name * len(STAGES) + kind
    counts, priority = np.bincount(rule), of_clauses.to_numpy().take(touches["clause"].to_numpy())
    any_row = np.empty(len(counts), np.intp)
    any_row[rule] = np.arange(len(rule))
    hits = touches.select(RULE)[any_row[counts > 0]].with_columns(count=counts[counts > 0])
    rows = near_the_least(rule, priority, EXAMPLES_EACH)
    return hits, touches[rows].with_columns(priority=priority[rows])


def _summed(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    table = pl.concat(tables)
    return summed(table, [name for name in table.columns if name not in ("count", "certainty")])


def first_examples(tables: Iterable[pl.DataFrame], group: tuple[str, ...]) -> pl.DataFrame:
    """A sentence that repeats in the corpus is one example, where it first stands."""
    table = pl.concat(tables)
    groups = table.select(row_hash(group)).to_series().to_numpy()
    priority = table["priority"].to_numpy()
    order = digest_order(priority)
    order = order.take(digest_order(groups.take(order)))
    order = order[run_starts(groups.take(order), priority.take(order))]
    groups = groups.take(order)
    is_best = np.ones(len(order), dtype=bool)
    is_best[EXAMPLES_EACH:] = groups[EXAMPLES_EACH:] != groups[:-EXAMPLES_EACH]
    return table[order[is_best]]
