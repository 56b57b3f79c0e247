"""How alike two clauses of one verb are, by their cues and by any embeddings."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from lexc.arrays import Floats
from lexc.encoder.embeddings import Encoder, Vectors
from lexc.encoder.exemplars import unit, vectors_of
from lexc.senses.cues import STRENGTHS
from lexc.system.workers import OnProgress

# With an encoder, the parts of a likeness: the cues, the verb's vector and its complements'.
_OF_CUES = 0.4
_OF_VECTORS = (0.38, 0.22)
# Taking away all of a verb's mean vector would hide which example is the more usual one.
_CENTRING = 0.7
_STRENGTH = pl.col("cues").str.split(" ").list.first().replace_strict(STRENGTHS)


def with_vectors(
    clauses: pl.DataFrame, encoder: Encoder | None, on_progress: OnProgress | None = None
) -> pl.DataFrame:
    """Add a `vector`, of the verb and then of its complements, and the sentence's `context`."""
    if encoder is None or clauses.is_empty():
        return clauses
    has_none = pl.col("complements").list.len() == 0
    ids = pl.when(has_none).then(pl.concat_list("id")).otherwise("complements")
    complements = clauses.select("forms", id=ids).with_row_index().explode("id")
    tokens = pl.concat([clauses.select("forms", "id"), complements.drop("index")])
    read = encoder.with_vectors(tokens, on_progress)
    verbs, others = np.split(vectors_of(read), [len(clauses)])
    owners = complements["index"].to_numpy()
    sums = np.add.reduceat(others, owners.searchsorted(np.arange(len(clauses))))
    both = np.hstack([verbs, sums / np.bincount(owners)[:, None]], dtype=np.float32)
    return clauses.with_columns(read["context"][: len(clauses)], vector=pl.Series(both))


@dataclass(frozen=True)
class Features:
    """A row for each clause. The product of two rows is their likeness, which is 1 at most."""

    cues: csr_array
    vectors: Vectors

    def __getitem__(self, rows: np.ndarray) -> "Features":
        return Features(self.cues[rows], self.vectors[rows])

    def likeness(self, others: "Features") -> Floats:
        return np.asarray((self.cues @ others.cues.T).toarray() + self.vectors @ others.vectors.T)

    def summed(self, shares: Floats) -> Floats:
        """Return the weights that score a clause by its likeness to these, in such shares."""
        return np.vstack([self.cues.T @ shares, self.vectors.T @ shares])

    def scores(self, weights: Floats) -> Floats:
        of_cues, of_vectors = np.split(weights, [self.cues.shape[1]])
        return np.asarray(self.cues @ of_cues + self.vectors @ of_vectors)


@dataclass(frozen=True)
class Scales:
    """What is usual for one verb: in how many of `size` clauses each cue stands, and where the
    vectors lie. A rare cue counts for more.
    """

    cues: pl.Series
    counts: np.ndarray
    size: int
    centre: Vectors
    spread: Vectors

    @classmethod
    def of(cls, clauses: pl.DataFrame, examples: pl.DataFrame | None = None) -> Self:
        """Measure some of a verb's clauses, and any examples from a dictionary."""
        tables = [clauses] if examples is None else [clauses, examples]
        cues = pl.concat(table["cues"] for table in tables).explode().value_counts().sort("cues")
        centre = spread = np.empty(0, np.float32)
        if "vector" in clauses:
            of_sentences = np.tile(vectors_of(clauses, "context").mean(0), 2)
            centre = _CENTRING * vectors_of(clauses).mean(0) + (1 - _CENTRING) * of_sentences
            spread = np.vstack([vectors_of(table) for table in tables]).std(0)
            # A few clauses say little of how widely each number varies.
            spread += np.median(spread) / len(clauses) + 1e-6
        return cls(cues["cues"], cues["count"].to_numpy(), sum(map(len, tables)), centre, spread)

    def features(self, clauses: pl.DataFrame) -> Features:
        found = clauses.select("cues").with_row_index().explode("cues").drop_nulls()
        rows = found["index"].to_numpy()
        columns = self.cues.search_sorted(found["cues"]).clip(0, len(self.cues) - 1)
        is_known = (self.cues[columns] == found["cues"]).to_numpy()
        counts = np.where(is_known, self.counts[columns.to_numpy()], 1)
        values = found.select(_STRENGTH).to_numpy()[:, 0] * np.sqrt(np.log1p(self.size / counts))
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        vectors = np.empty((len(clauses), 0), np.float32)
        if len(self.centre):
            values *= np.sqrt(_OF_CUES)
            halves = np.hsplit((vectors_of(clauses) - self.centre) / self.spread, 2)
            parts = zip(halves, _OF_VECTORS, strict=True)
            vectors = np.hstack([unit(half) * share**0.5 for half, share in parts])
        places = rows[is_known], columns.to_numpy()[is_known]
        return Features(
            csr_array((values[is_known], places), (len(clauses), len(self.cues))), vectors
        )
