"""Change the clauses that the rules have found, where the editor or the corpus knows better."""

from dataclasses import replace

import polars as pl

from lexc.lexicon.good_examples import CLAUSE_KEY
from lexc.lexicon.manifest import Amendments, final_names
from lexc.match.clause_table import MISPARSED, ClauseTable, StoredClauses
from lexc.model.rule_set import RuleSet
from lexc.valency.tally import priorities


def amend(clauses: StoredClauses, amendments: Amendments, rules: RuleSet) -> bool:
    """Change the tables in their place, and return whether any has changed."""
    spellings = final_names(amendments.spellings)
    twins = _idioms_that_are_headwords(clauses) if rules.has_idioms else pl.DataFrame()
    if not (spellings or amendments.misparsed or len(twins)):
        return False
    keys = pl.Series([int(key, 16) for key in amendments.misparsed], dtype=pl.UInt64)
    is_misparsed = pl.when(CLAUSE_KEY.is_in(keys.implode())).then(pl.lit(MISPARSED))
    for shard, found in enumerate(clauses):
        table = _under_headwords(found, twins) if len(twins) else found
        ranked = table.clauses.with_columns(priority=priorities(table.sentences, table.clauses))
        amended = ranked.with_columns(
            pl.col("lemma").replace(spellings), pl.col("rejected_by").fill_null(is_misparsed)
        ).drop("priority")
        if not amended.equals(found.clauses):
            clauses.put(shard, replace(table, clauses=amended))
    return True


def _idioms_that_are_headwords(clauses: StoredClauses) -> pl.DataFrame:
    """Return each `lemma` and `phrase` that together spell another `headword`.

    Some treebanks mark the noun of *tenir compte*, so that the rules put it into the key.
    """
    lemmas = pl.concat(clauses.read_each("clauses", pl.col("lemma").unique()))["lemma"].unique()
    parts = (
        lemmas.filter(lemmas.str.contains(" "))
        .to_frame("headword")
        .with_columns(words=pl.col("headword").str.split(" "))
        .with_columns(cut=pl.int_ranges(1, pl.col("words").list.len()))
        .explode("cut")
        .select(
            "headword",
            first=pl.col("words").list.head("cut").list.join(" "),
            rest=pl.col("words").list.slice("cut").list.join(" "),
        )
    )
    pairs = pl.concat(
        parts.select("headword", lemma=verb, phrase=phrase)
        for verb, phrase in (("first", "rest"), ("rest", "first"))
    ).filter(pl.col("lemma").is_in(lemmas.implode()))
    if pairs.is_empty():
        return pairs
    phrases = pl.concat(clauses.read_each("slots", pl.col("phrase").unique()))
    pairs = pairs.join(phrases, "phrase", "semi").sort("headword")
    return pairs.unique(["lemma", "phrase"], keep="first")


def _under_headwords(table: ClauseTable, twins: pl.DataFrame) -> ClauseTable:
    """Move the clauses of these idioms to their headwords, whose frames lack the fixed word."""
    slots = table.slots.select(
        "clause", "phrase", lemma=table.clauses["lemma"][table.slots["clause"]]
    )
    headwords = slots.join(twins, ["lemma", "phrase"], "left", maintain_order="left")["headword"]
    is_fixed = headwords.is_not_null()
    moved = slots["clause"].filter(is_fixed)
    lemmas = table.clauses["lemma"].clone().scatter(moved, headwords.drop_nulls())
    table = replace(
        table,
        clauses=table.clauses.with_columns(lemmas),
        slots=table.slots.with_columns(pl.when(~is_fixed).then("phrase")),
    )
    return table.without(is_fixed & table.slots["position"].is_not_null())
