"""Fit the reader by which an encoder tells arguments from adjuncts. See benchmarks/arguments.py."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.linalg import eigh, solve
from sklearn.linear_model import LogisticRegression

from lexc.encoder.readers import Reader
from lexc.valency.evidence import PAIR, SCORE

# In units of the mean variance of a dimension, and of the number of languages.
RIDGE = 1.5
LIKENESSES = 24


@dataclass
class Examples:
    """A language's vectors less their `mean`, their weights, and sums that every fit needs."""

    vectors: np.ndarray
    mean: np.ndarray
    truth: np.ndarray
    weight: np.ndarray
    gram: np.ndarray
    pull: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, sample: pl.DataFrame) -> "Examples":
        mean = vectors.mean(0)
        is_scored = sample["is_gold"].is_not_null().to_numpy()
        scored = sample.filter(is_scored)
        centred = (vectors - mean)[is_scored]
        truth = scored["is_gold"].to_numpy()
        # A pair that is read eight times is not eight facts.
        weight = scored.select(pl.len().over(PAIR) ** -0.5).to_series().to_numpy()
        weight = (weight / weight.sum()).astype(np.float32)
        weighted = centred * weight[:, None]
        pull = weighted.T @ (truth - weight @ truth)
        return cls(centred, mean, truth, weight, weighted.T @ centred, pull)


def direction(languages: Sequence[Examples]) -> np.ndarray:
    """Ridge regression, in which each language counts the same."""
    gram = np.mean([own.gram for own in languages], 0)
    pull = np.mean([own.pull for own in languages], 0)
    return solve(gram + RIDGE * np.diag(gram.diagonal()), pull.astype(gram.dtype), assume_a="pos")


def fit_reader(languages: Sequence[Examples], probe: np.ndarray) -> Reader:
    """The first score is log-odds, calibrated on each language as one that was not seen.

    The others are the directions in which candidates differ most, for answers to carry along.
    """
    unseen = [own.vectors @ direction([o for o in languages if o is not own]) for own in languages]
    curve = LogisticRegression(C=1e6).fit(
        np.concatenate(unseen)[:, None],
        np.concatenate([own.truth for own in languages]),
        np.concatenate([own.weight for own in languages]),
    )
    gram = np.mean([own.gram for own in languages], 0)
    spread = np.sqrt(gram.diagonal())
    largest = (len(gram) - LIKENESSES, len(gram) - 1)
    variances, axes = eigh(gram / np.outer(spread, spread), subset_by_index=largest)
    likenesses = axes / spread[:, None] / np.sqrt(variances)
    weights = np.column_stack([direction(languages) * curve.coef_[0, 0], likenesses])
    return Reader(
        probe=probe,
        classes=np.array([SCORE, *(f"likeness_{n}" for n in range(1, LIKENESSES + 1))]),
        mean=np.mean([own.mean for own in languages], 0),
        weights=weights.astype(np.float32),
        bias=np.array([curve.intercept_[0], *[0] * LIKENESSES], np.float32),
    )
