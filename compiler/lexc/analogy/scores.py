"""Score structures for a token: by prototypes, or by a model that also reads the clause."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax, softmax

from lexc.arrays import Floats
from lexc.encoder.embeddings import Vectors
from lexc.encoder.exemplars import cosine_scores, mean_vectors, unit, vectors_of

AnalogyMethod = Literal["combined", "cosine"]
BY_RULES = "rules"
# The length of an embedding, where each cue has 1.
_EMBEDDING_WEIGHT = 5
_PENALTY = 1 / 3
_ITERATIONS = 150
_EXEMPLARS_EACH = 1000
# A person's label counts for this many of the rules'.
_PERSON_WEIGHT = 5
_MAX_SOURCE_DIRECTIONS = 4
_MAX_CUES = 20_000
_WITHOUT_CUES = 0.3


def source_directions(exemplars: pl.DataFrame) -> Vectors:
    """The directions in which the sources' whole sentences differ: genre, not structure."""
    sources, means = mean_vectors(exemplars, ["source"], "context")
    weights = np.sqrt(sources["count"].to_numpy()[:, None].clip(max=50), dtype=np.float32)
    directions = np.linalg.svd((means - means.mean(0)) * weights, full_matrices=False).Vh
    return np.asarray(directions[: min(len(sources) - 1, _MAX_SOURCE_DIRECTIONS)])


@dataclass(frozen=True)
class Combined:
    """Logistic regression on cues, and on the embedding less the sources' `directions`."""

    centre: Vectors
    directions: Vectors
    cues: np.ndarray
    weights: Vectors

    @classmethod
    def fit(cls, exemplars: pl.DataFrame, directions: Vectors | None = None) -> Self:
        order = pl.col("origin") == BY_RULES, "words_digest", "id"
        kept = exemplars.with_columns(of_label=pl.len().over("label")).sort(order)
        kept = kept.filter(pl.int_range(pl.len()).over("label") < _EXEMPLARS_EACH)
        by_person = (pl.col("origin") != BY_RULES).cast(pl.Float32)
        weight = 1 + (_PERSON_WEIGHT - 1) * by_person * (1 - by_person.min())
        worth = kept.select(weight * pl.col("of_label") / pl.len().over("label")).to_numpy()
        cues = kept["cues"].explode().drop_nulls().value_counts()
        cues = cues.sort("count", "cues", descending=True)
        centre = vectors_of(kept).mean(0)
        directions = source_directions(exemplars) if directions is None else directions
        blank = cls(centre, directions, np.array(cues["cues"][:_MAX_CUES].to_list(), str), centre)
        classes = kept["label"].rank("dense").to_numpy() - 1
        weights = _regress(*blank._inputs(kept), classes, worth.astype(np.float32))
        return cls(centre, directions, blank.cues, weights)

    def _inputs(self, tokens: pl.DataFrame) -> tuple[Vectors, csr_array]:
        vectors = vectors_of(tokens) - self.centre
        vectors = unit(vectors - vectors @ self.directions.T @ self.directions) * _EMBEDDING_WEIGHT
        known = pl.Series("cues", self.cues.tolist(), pl.String).to_frame().with_row_index("cue")
        found = tokens.select("cues").with_row_index().explode("cues").join(known, on="cues")
        places = found["index"].to_numpy(), found["cue"].to_numpy()
        cues = csr_array((np.ones(len(found), np.float32), places), (len(tokens), len(known)))
        return np.column_stack([vectors, np.ones(len(tokens), np.float32)]), cues

    def scores(self, tokens: pl.DataFrame) -> Floats:
        dense, cues = self._inputs(tokens)
        of_vectors, of_cues = np.split(self.weights, [dense.shape[1]])
        return np.asarray(softmax(dense @ of_vectors + cues @ of_cues, axis=1))


def _regress(dense: Vectors, cues: csr_array, classes: np.ndarray, worth: Vectors) -> Vectors:
    """Each exemplar is learnt with its cues and without, so that a wrong or missing parse does less
    harm. scikit-learn would need the embeddings in the sparse matrix, which is ten times slower.
    """
    shape = (dense.shape[1] + cues.shape[1], classes.max() + 1)
    rows = np.arange(len(classes))

    def loss(flat: Floats) -> tuple[float, Floats]:
        of_vectors, of_cues = np.split(flat.reshape(shape).astype(np.float32), [dense.shape[1]])
        alone = dense @ of_vectors
        total = _PENALTY * flat @ flat / 2
        slopes = []
        for logits, share in ((alone + cues @ of_cues, 1 - _WITHOUT_CUES), (alone, _WITHOUT_CUES)):
            logs = log_softmax(logits, axis=1)
            total -= share * float(logs[rows, classes] @ worth[:, 0])
            slope = np.exp(logs)
            slope[rows, classes] -= 1
            slopes.append(slope * worth * np.float32(share))
        gradient = np.vstack([dense.T @ (slopes[0] + slopes[1]), cues.T @ slopes[0]])
        return float(total), gradient.ravel() + _PENALTY * flat

    options = {"maxiter": _ITERATIONS, "maxcor": 6}
    found = minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options=options)  # type: ignore[call-overload]
    return np.asarray(found.x.reshape(shape), np.float32)


def cross_validated(exemplars: pl.DataFrame, *, by_verb: bool, folds: int = 5) -> pl.DataFrame:
    """Add each `AnalogyMethod`'s guess from the other sentences. A large space gets one fold."""
    parts = []
    for fold in range(folds if len(exemplars) < 5000 else 1):
        is_held = pl.col("words_digest") % folds == fold
        held = exemplars.filter(is_held)
        rest = exemplars.filter(~is_held)
        if len(held) and len(rest):
            labels = rest["label"].unique().sort()
            combined = Combined.fit(rest).scores(held).argmax(1)
            cosine = cosine_scores(rest, held, by_verb=by_verb).argmax(1)
            parts.append(held.with_columns(combined=labels[combined], cosine=labels[cosine]))
    if not parts:
        return exemplars.clear().with_columns(combined="label", cosine="label")
    return pl.concat(parts)
