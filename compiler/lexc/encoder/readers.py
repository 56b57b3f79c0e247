"""Linear readers of an encoder's vectors, which come with lexc for some well-known encoders."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from lexc.arrays import Floats
from lexc.encoder.embeddings import Encoder, Vectors
from lexc.encoder.exemplars import unit

FOLDER = Path(__file__).with_name("fitted")
# An encoder is known by what it makes of this, so a copy under another name is known too.
_PROBE = (("1", "+", "2", "=", "3", "."), 3)
_THE_SAME = 0.9999
# The fitted mean counts as so many vectors beside a corpus's own.
_WEIGHT_OF_THE_FITTED_MEAN = 10
# Longer sentences cost the encoder more, and tell no more.
_SHORT = 30


@dataclass(frozen=True)
class Reader:
    """Gives a score for each of some `classes`. `mean` is that of the vectors it was fitted to."""

    probe: Vectors
    classes: np.ndarray
    mean: Vectors
    weights: Vectors
    bias: Vectors

    def centre_of(self, total: Floats | float, count: int) -> Floats:
        """Return where a language's vectors lie, given the sum of some."""
        weight = _WEIGHT_OF_THE_FITTED_MEAN
        return np.asarray((total + weight * self.mean) / (count + weight))

    def scores(self, vectors: Vectors | Floats, centre: Vectors | Floats) -> Floats:
        return np.asarray((vectors - centre) @ self.weights + self.bias)

    def offset_of(self, scores: Floats) -> Floats:
        """Return what `centre_of` would take off scores that were measured from the fitted mean."""
        excess = (scores - self.bias).sum(0)
        return np.asarray(excess / (len(scores) + _WEIGHT_OF_THE_FITTED_MEAN))

    def save(self, task: str, encoder_name: str) -> None:
        np.savez_compressed(FOLDER / f"{task}-{encoder_name}.npz", **vars(self))


def in_reading_order(tokens: pl.DataFrame, *ids: str) -> pl.DataFrame:
    """Every sample prefers the same sentences, so that the encoder has few to read."""
    return tokens.sort(pl.col("length") > _SHORT, "words_digest", *ids)


def probe_of(encoder: Encoder) -> Vectors:
    return unit(encoder.embed([_PROBE])[0])


def reader_for(encoder: Encoder, task: str) -> Reader | None:
    """Return the reader that was fitted to this encoder for a task, if there is one."""
    probe = probe_of(encoder)
    for path in sorted(FOLDER.glob(f"{task}-*.npz")):
        with np.load(path) as arrays:
            reader = Reader(**arrays)
        if reader.probe.shape == probe.shape and np.vdot(reader.probe, probe) > _THE_SAME:
            return reader
    return None
