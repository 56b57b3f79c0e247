"""Score a lexicon or a pack against a gold standard."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import polars as pl

from lexc.api.inputs import Tabular, analysis_of
from lexc.api.rules import Rules, warn
from lexc.corpus.corpus import Corpora
from lexc.corpus.options import Reading
from lexc.dataframes import PandasFrame, to_pandas
from lexc.evaluation.gold import gold_for, rule_precision
from lexc.evaluation.scores import Evaluation, Scores, filter_scores, plot_filters
from lexc.lexicon.version import open_version


@dataclass(frozen=True)
class Evaluated:
    scores: Scores
    misses: PandasFrame


def evaluate(
    lexicon: str | Path,
    gold: str | Path,
    *,
    min_count: int = 1,
    ignore_markers: bool = False,
    encoding: str | None = None,
) -> Evaluated:
    """Score the accepted entries, and list the errors, worst first."""
    entries = open_version(lexicon).verb_entries
    evaluation = Evaluation(gold_for(entries, gold, warn, encoding), min_count, ignore_markers)
    return Evaluated(evaluation.scores(entries), to_pandas(evaluation.misses(entries)))


@Tabular
def compare_filters(
    lexicon: str | Path,
    gold: str | Path,
    *,
    min_count: int = 1,
    ignore_markers: bool = False,
    plot: str | Path | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Return the scores that each filter would give, at several thresholds."""
    version = open_version(lexicon)
    standard = gold_for(version.verb_entries, gold, warn, encoding)
    evaluation = Evaluation(standard, min_count, ignore_markers)
    table = filter_scores(version, evaluation)
    if plot:
        plot_filters(table, Path(plot))
    return table.drop("family", "threshold")


@Tabular
def evaluate_rules(rules: Rules, corpus: Corpora, **reading: Unpack[Reading]) -> pl.DataFrame:
    """Return each slot and adjunct rule's precision on a corpus with gold arguments."""
    return rule_precision(analysis_of(rules, corpus, reading))
