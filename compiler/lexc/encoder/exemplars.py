"""Compare tokens with labelled exemplars. Both are tables with a `vector` in each row."""

import numpy as np
import polars as pl

from lexc.arrays import Floats, Rows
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


def shares_for(likeness: Floats, labels: np.ndarray, noise: Floats | float) -> Floats:
    """Return how much each exemplar counts for each label, so that together they give their own.

    This is kernel ridge regression: exemplars that are alike share their say.
    """
    return np.linalg.solve(likeness + np.eye(len(likeness)) * noise, labels.astype(float))


def most_telling(likeness: Floats, known: Rows, wanted: Floats, count: int, noise: float) -> Rows:
    """Choose the tokens whose labels would say most about the others, given those that are `known`.

    `wanted` is how much is still to be learnt about each token. One with 0 is never chosen.
    """
    unexplained = likeness.copy()
    chosen = known.tolist()
    is_open = wanted > 0
    for turn in range(len(known) + count):
        if turn >= len(known):
            if not is_open.any():
                break
            gains = wanted @ unexplained**2 / (unexplained.diagonal() + noise)
            chosen.append(np.where(is_open, gains.round(9), -1).argmax())
        token = chosen[turn]
        is_open[token] = False
        told = unexplained[token]
        unexplained = unexplained - np.outer(told, told) / (told[token] + noise)
    return np.array(chosen[len(known) :], np.intp)
