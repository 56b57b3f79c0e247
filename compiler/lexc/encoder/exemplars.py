"""Compare tokens with labelled exemplars. Both are tables with a `vector` in each row."""

import numpy as np
import polars as pl

from lexc.arrays import Floats
from lexc.encoder.embeddings import Vectors


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))


def vectors_of(table: pl.DataFrame, name: str = "vector") -> Vectors:
    return np.asarray(table[name].to_numpy())


def mean_vectors(
    table: pl.DataFrame, keys: list[str], name: str = "vector"
) -> tuple[pl.DataFrame, Vectors]:
    """Return each group, sorted, with its `count`; and its mean."""
    groups = table.with_row_index().group_by(keys).agg("index", count=pl.len()).sort(keys)
    vectors = vectors_of(table, name)
    return groups.drop("index"), np.stack([vectors[rows].mean(0) for rows in groups["index"]])


def cosine_scores(exemplars: pl.DataFrame, tokens: pl.DataFrame, *, by_verb: bool) -> Floats:
    """Score each label by its mean exemplar; `by_verb`, by the nearest of its lemmas' means."""
    groups, prototypes = mean_vectors(exemplars, ["label", "lemma"] if by_verb else ["label"])
    likeness = unit(vectors_of(tokens)) @ unit(prototypes).T
    firsts = groups["label"].arg_unique().to_numpy()
    return np.asarray(np.maximum.reduceat(likeness, firsts, axis=1))


def nearest(exemplars: pl.DataFrame, vectors: Vectors, count: int) -> pl.DataFrame:
    """Return the `count` exemplars nearest each vector, with its `row` and their `cosine`."""
    likeness = unit(vectors) @ unit(vectors_of(exemplars)).T
    count = min(count, len(exemplars))
    near = np.argpartition(-likeness, range(count), axis=1)[:, :count]
    cosine = np.take_along_axis(likeness, near, 1).ravel().astype(float).round(4)
    rows = np.repeat(np.arange(len(vectors)), count)
    return exemplars.drop("vector")[near.ravel()].with_columns(row=rows, cosine=cosine)
