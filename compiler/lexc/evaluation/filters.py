"""Score every filter, at several thresholds."""

from collections.abc import Iterator
from dataclasses import asdict

import polars as pl

from lexc.evaluation.scores import Evaluation
from lexc.lexicon.version import Version
from lexc.model.filter_settings import (
    BinomialFilter,
    DiathesisFilter,
    Filter,
    FrequencyFilter,
    HandDownFilter,
    LikelihoodFilter,
    NoFilter,
    PlausibleFilter,
)
from lexc.valency.filters import refiltered


def filter_scores(version: Version, evaluation: Evaluation) -> pl.DataFrame:
    return pl.DataFrame(
        _described(settings)
        | asdict(evaluation.scores(refiltered(version.verb_entries, version.pairs, settings)))
        for settings in _filters()
    )


def _filters() -> Iterator[Filter]:
    yield NoFilter()
    yield from (PlausibleFilter(support=share) for share in (0.003, 0.01, 0.03, 0.1, 1))
    for min_count in (1, 2):
        for share in (0.002, 0.005, 0.01, 0.02, 0.05, 0.1):
            yield FrequencyFilter(min_share=share, min_count=min_count)
    yield from (BinomialFilter(error=rate) for rate in (0.0005, 0.001, 0.003, 0.005, 0.01, 0.02))
    yield from (LikelihoodFilter(alpha=alpha) for alpha in (0.5, 0.2, 0.05, 0.01))
    yield from (DiathesisFilter(high=high) for high in (0.01, 0.02, 0.05, 0.1, 0.2))
    yield from (HandDownFilter(min_count=count) for count in (2, 3, 5, 10))


def _described(settings: Filter) -> dict[str, str]:
    """A filter's first setting is its threshold, and the others make the family."""
    first, *others = [f"{key}={value:g}" for key, value in settings if key != "name"] or [""]
    varied, _, threshold = first.partition("=")
    family = f"{settings.name}({', '.join([f'{varied}=…', *others])})" if first else settings.name
    return {"filter": str(settings), "family": family, "threshold": threshold}
