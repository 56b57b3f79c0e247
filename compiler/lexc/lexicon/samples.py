"""Fetch the clauses that a tally chose as examples."""

from collections.abc import Iterator

import polars as pl

from lexc.match.clause_table import StoredClauses
from lexc.valency.tally import Tally

_EXAMPLES_AT_ONCE = 30_000


def collect_examples(
    tally: Tally, stored: StoredClauses, file_names: list[str], groups: pl.DataFrame | None
) -> Iterator[pl.DataFrame]:
    """Yield the example clauses, a few shards' at a time.

    `of_entry` marks an example of its entry, and `of_rules` lists the rules that it illustrates.
    `of_group` marks one of its entry in one of the `groups`.
    """
    place = ["shard", "clause", "priority"]
    of_entries = tally.entry_examples.select(*place, of_entry=True)
    title = pl.format("{} {}", "kind", "name")
    of_rules = tally.rule_examples.group_by(place).agg(of_rules=title.sort())
    chosen = of_entries.join(of_rules, on=place, how="full", coalesce=True)
    if groups is not None:
        chosen = chosen.join(groups.select(*place, of_group="group"), place, "full", coalesce=True)
    chosen = chosen.with_columns(
        pl.col("of_entry").fill_null(False), pl.col("of_rules").fill_null([])
    )
    by_shard = chosen.sort("shard").partition_by("shard", as_dict=True) or {(0,): chosen}
    batch: list[pl.DataFrame] = []
    for (shard,), wanted in by_shard.items():
        if sum(map(len, batch)) > _EXAMPLES_AT_ONCE:
            yield pl.concat(batch)
            batch = []
        table = stored.table(shard, wanted["clause"])
        batch.append(table.nested(file_names).join(wanted, on="clause", maintain_order="left"))
    yield pl.concat(batch)
