"""Measure a parser's mistakes: parse a treebank's words again, and compare the frames."""

import polars as pl

from lexc.corpus.corpus import Corpus
from lexc.errors import LexcError
from lexc.match.clause_table import ClauseTable
from lexc.model.rule_set import RuleSet
from lexc.system.corpus_files import is_conllu
from lexc.valency.analysis import Analysis
from lexc.valency.mistakes import measured_rates


def measure_mistakes(rules: RuleSet, parsed: Corpus) -> pl.DataFrame:
    """Return how often the corpus's parser gives each `frame` as another."""
    if not (parsed.reading.get("parser") and all(map(is_conllu, parsed.files))):
        raise LexcError(
            "mistakes are measured with a treebank and a parser",
            "name a treebank that the parser was not trained on, and add `--parser`",
        )
    gold = Corpus(parsed, {**parsed.reading, "parser": None}, parsed.root)
    sides = (_frames(rules, gold, "gold"), _frames(rules, parsed, "parsed"))
    return measured_rates(sides[0].join(sides[1], ["words_digest", "id"]))


def _frames(rules: RuleSet, corpus: Corpus, name: str) -> pl.DataFrame:
    def of_shard(table: ClauseTable, _: object) -> pl.DataFrame:
        digests = table.sentences["words_digest"][table.clauses["sentence"]]
        clauses = table.clauses.with_columns(digests).filter(pl.col("rejected_by").is_null())
        return clauses.select("words_digest", "id", pl.col("shape").alias(name))

    clauses = pl.concat(Analysis(rules, corpus).map_tables(of_shard))
    return clauses.unique(["words_digest", "id"], keep="first")
