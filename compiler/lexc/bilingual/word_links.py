"""Which words of a sentence pair translate each other, by an encoder that knows both languages."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from scipy.special import softmax

from lexc.arrays import Rows, marked, ranges
from lexc.bilingual.sides import Side
from lexc.encoder.embeddings import Encoder, Vectors

WORDS = ["source_word", "target_word"]
# A word whose cosine is lower by this has a third of the chance.
_TEMPERATURE = 0.05
_LEAST_WEIGHT = 0.05
_PAIRS_AT_ONCE = 2000


def encoder_links(sides: Sequence[Side], partners: Rows, encoder: Encoder) -> pl.DataFrame:
    """Return the `weight` and `cosine` of words that are each other's best match, or nearly.

    Any two predicates of a `pair` have a row too. Words are rows of the sides' `words`.
    """
    orders = np.arange(len(partners)), partners
    readers = [
        _unit_vectors(side, order, encoder) for side, order in zip(sides, orders, strict=True)
    ]
    is_predicate = [marked(side.verb_rows, len(side.words)) for side in sides]
    parts = []
    for pair, ((start, ours), (other_start, theirs)) in enumerate(zip(*readers, strict=True)):
        cosines = ours @ theirs.T
        weights = np.sqrt(softmax(cosines / _TEMPERATURE, 0) * softmax(cosines / _TEMPERATURE, 1))
        are_predicates = np.outer(
            is_predicate[0][start : start + len(ours)],
            is_predicate[1][other_start : other_start + len(theirs)],
        )
        kept = rows, columns = np.nonzero((weights >= _LEAST_WEIGHT) | are_predicates)
        places = np.full(len(rows), pair), start + rows, other_start + columns
        parts.append((*places, weights[kept].astype(float), cosines[kept].astype(float)))
    table = map(np.concatenate, zip(*parts, strict=True))
    return pl.DataFrame(dict(zip(("pair", *WORDS, "weight", "cosine"), table, strict=True)))


def _unit_vectors(side: Side, order: Rows, encoder: Encoder) -> Iterator[tuple[int, Vectors]]:
    """Yield each sentence's first row and its vectors, less the language's mean."""
    lengths = side.lengths
    starts = np.cumsum(lengths) - lengths
    forms = side.words.group_by("sentence", maintain_order=True).agg("form")["form"]
    mean = None
    for first in range(0, len(order), _PAIRS_AT_ONCE):
        batch = order[first : first + _PAIRS_AT_ONCE]
        sentence, rows = ranges(starts[batch], lengths[batch])
        words = list(map(tuple, forms.gather(batch).to_list()))
        ids = rows - starts[batch][sentence] + 1
        tokens = list(zip(map(words.__getitem__, sentence), ids, strict=True))
        vectors, _ = encoder.embed(tokens)
        mean = vectors.mean(0) if mean is None else mean
        vectors -= mean
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
        yield from zip(
            starts[batch], np.split(vectors, np.cumsum(lengths[batch])[:-1]), strict=True
        )
