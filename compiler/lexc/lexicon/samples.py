"""Fetch the clauses and sentences that a tally chose as examples."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from lexc.conllu.tokens import ALL_COLUMNS, Tokens
from lexc.lexicon.good_examples import JUDGED_COLUMNS
from lexc.lexicon.store import ORIGINAL
from lexc.match.clause_table import StoredClauses
from lexc.match.rewrites import rewrite
from lexc.model.rule_set import RuleSet
from lexc.valency.analysis import Analysis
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


def fetch_words(
    clauses: pl.DataFrame, analysis: Analysis, *, rewritten: bool = True
) -> pl.DataFrame:
    """Return the words of each clause's `sentence` in its `shard`, as the rules rewrite them."""
    rules = analysis.rules
    sentences = clauses.select("shard", "sentence", "digest").unique("digest").sort("sentence")
    by_shard = sentences.partition_by("shard", as_dict=True) or {(0,): sentences}

    def fetch(tokens: Tokens, shard: int) -> pl.DataFrame:
        return words_as_seen(rules if rewritten else None, tokens, by_shard[shard,])

    numbers = sorted(shard for (shard,) in by_shard)
    columns = ALL_COLUMNS | rules.columns if rewritten else JUDGED_COLUMNS
    kept = pl.all() if rewritten else pl.col("digest", "id", "head", *JUDGED_COLUMNS)
    return pl.concat(own.select(kept) for own in analysis.shards.revisit(numbers, columns, fetch))


def words_as_seen(rules: RuleSet | None, tokens: Tokens, wanted: pl.DataFrame) -> pl.DataFrame:
    """Return the words of each `sentence`, in order, after any rewrites and under its `digest`."""
    rows = wanted["sentence"].to_numpy().astype(np.intp)
    words = tokens.words_of(rows)
    if rules and rules.rewrites and len(rows):
        after = rewrite(rules, tokens.among(rows), Path()).tokens
        words = _with_original(after.words_of(np.arange(len(rows))), words)
    return words.with_columns(wanted["digest"].gather(words["sentence"])).drop("sentence")


def _with_original(words: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    differs = pl.any_horizontal(
        pl.col(name).ne_missing(words[name]) for name in ("head", "deprel", "upos")
    )
    step = pl.when(pl.col("head") > 0).then(pl.col("head") - pl.col("id")).otherwise(0)
    original = pl.when(differs).then(pl.struct("deprel", "upos", step=step)).alias(ORIGINAL)
    return words.hstack(before.select(original))
