"""Fetch the clauses and sentences that a tally chose as examples."""

from pathlib import Path

import numpy as np
import polars as pl

from lexc.acquire.tally import Tally
from lexc.corpus.reader import CorpusReader
from lexc.corpus.tokens import ANNOTATION, SPACING, Tokens
from lexc.match.clause_table import ClauseTable
from lexc.match.rewriting import rewrite
from lexc.model.rules import RuleSet


def collect_examples(
    tally: Tally, rules: RuleSet, reader: CorpusReader, clause_folder: Path, file_names: list[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the example clauses, best first, and the words of their sentences.

    `of_entry` marks an example of its entry, and `of_rules` lists the rules that it illustrates.
    """
    place = ["shard", "clause", "priority"]
    of_entries = tally.entry_examples.select(*place, of_entry=True)
    title = pl.format("{} {}", "kind", "name")
    of_rules = tally.rule_examples.group_by(place).agg(of_rules=title.sort())
    chosen = of_entries.join(of_rules, on=place, how="full", coalesce=True).with_columns(
        pl.col("of_entry").fill_null(False), pl.col("of_rules").fill_null([])
    )
    by_shard = chosen.partition_by("shard", as_dict=True) or {(0,): chosen}

    def fetch(tokens: Tokens, shard: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        wanted = by_shard[shard,]
        table = ClauseTable.read(clause_folder, shard).only(wanted["clause"])
        examples = table.nested(file_names).join(wanted, on="clause")
        if rules.rewrites:
            # An example shows the tree that the rules saw, which is stored under its own digest.
            tokens = rewrite(rules, tokens, Path()).tokens.with_new_digests()
            examples = examples.with_columns(
                tokens.sentences["digest"].gather(examples["sentence"])
            )
        sentences = examples.unique("digest").select("sentence", "digest").sort("sentence")
        words = tokens.words_of(sentences["sentence"].to_numpy().astype(np.intp))
        digests = sentences["digest"].gather(words["sentence"])
        return examples.drop("sentence"), words.with_columns(digests).drop("sentence")

    shards = sorted(shard for (shard,) in by_shard)
    examples, words = zip(
        *reader.revisit(shards, {*ANNOTATION, SPACING, *rules.columns}, fetch), strict=True
    )
    first_time = pl.struct("digest", "id").is_first_distinct()
    return pl.concat(examples).sort("priority", "shard", "clause"), pl.concat(words).filter(
        first_time
    )
