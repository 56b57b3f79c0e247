"""Score a lexicon or a pack against a gold standard."""

import warnings
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from lexc.acquire.entries import SHAPE
from lexc.api.inputs import Reading
from lexc.api.matching import clause_batches, to_pandas
from lexc.errors import LexcWarning, listed
from lexc.lexicon.evaluation import Evaluation, Scores, filters_to_compare, refiltered
from lexc.lexicon.gold import read_gold
from lexc.lexicon.gold_arguments import gold_arguments, rule_precision
from lexc.lexicon.version import open_version
from lexc.match.clause_table import without_markers
from lexc.model.filters import Filter
from lexc.model.frames import SLOT_SEPARATOR

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Evaluated:
    scores: Scores
    misses: "pd.DataFrame"


def _evaluation(
    entries: pl.DataFrame, source: str | Path, min_count: int, ignore_markers: bool
) -> Evaluation:
    gold = read_gold(source)
    # A spreadsheet may have given the verbs capitals.
    lemma, known = pl.col("lemma"), entries["lemma"].unique().implode()
    lower = lemma.str.to_lowercase()
    respelled = pl.when(~lemma.is_in(known) & lower.is_in(known)).then(lower).otherwise(lemma)
    gold = replace(gold, frames=gold.frames.with_columns(lemma=respelled))
    ours, theirs = (_slot_types(table) for table in (entries.select(SHAPE), gold.frames))
    if strangers := sorted(t for t in theirs if t.lower() not in map(str.lower, ours)):
        message = f"{source} has slot types that the lexicon never has: {listed(strangers)}"
        warnings.warn(LexcWarning(message), stacklevel=3)
    return Evaluation(gold, min_count=min_count, ignore_markers=ignore_markers)


def _slot_types(table: pl.DataFrame) -> set[str]:
    shapes = table.select(without_markers(pl.col("shape").unique())).to_series()
    return {slot for shape in shapes for slot in shape.split(SLOT_SEPARATOR)}


def evaluate(
    lexicon: str | Path, gold: str | Path, *, min_count: int = 1, ignore_markers: bool = False
) -> Evaluated:
    """Score the accepted entries, and list the errors, worst first."""
    entries = open_version(lexicon).entries
    evaluation = _evaluation(entries, gold, min_count, ignore_markers)
    return Evaluated(evaluation.scores(entries), to_pandas(evaluation.misses(entries)))


def compare_filters(
    lexicon: str | Path,
    gold: str | Path,
    *,
    min_count: int = 1,
    ignore_markers: bool = False,
    plot: str | Path | None = None,
) -> "pd.DataFrame":
    """Return the scores that each filter would give, at several thresholds."""
    version = open_version(lexicon)
    evaluation = _evaluation(version.entries, gold, min_count, ignore_markers)
    table = pl.DataFrame(
        _described(settings)
        | asdict(evaluation.scores(refiltered(version.entries, version.pairs, settings)))
        for settings in filters_to_compare()
    )
    if plot:
        from lexc.report.plots import plot_filters

        plot_filters(table, Path(plot))
    return to_pandas(table.drop("family", "threshold"))


def _described(settings: Filter) -> dict[str, str]:
    """A filter's first setting is its threshold, and the others make the family."""
    first, *others = [f"{key}={value:g}" for key, value in settings if key != "name"] or [""]
    varied, _, threshold = first.partition("=")
    family = f"{settings.name}({', '.join([f'{varied}=…', *others])})" if first else settings.name
    return {"filter": str(settings), "family": family, "threshold": threshold}


def evaluate_rules(
    rules: str | Path, corpus: str | Path, scheme: str | None = None
) -> "pd.DataFrame":
    """Return each slot and adjunct rule's precision on a corpus with gold arguments."""
    clauses = pl.concat(clause_batches(rules, corpus, Reading(scheme=scheme)))
    return to_pandas(rule_precision(clauses, gold_arguments(Path(corpus).expanduser())))
