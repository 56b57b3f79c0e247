"""Weigh a parallel corpus's sentence pairs by whether they hold an accepted frame pair."""

from pathlib import Path

import numpy as np
import polars as pl

from lexc.corpus.prose import count_lines
from lexc.errors import LexcError
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.version import Version
from lexc.match.entry_key import ENTRY
from lexc.match.frame_columns import SHAPE


def pair_weights(version: Version, weight: float, text: Path | None) -> pl.Series:
    """Of a parsed `text`, each line has a weight: the low one if it has no sentence."""
    corpus = Recipe(version.lexicon).corpus({})
    if text is None and corpus.reading.get("parser") and len(version.manifest.corpora) == 2:
        text = corpus.files[0]
    lines = None if text is None else count_lines(text, corpus.encoding)
    if not 0 <= weight <= 1:
        raise LexcError(f"λ is {weight}, and must be from 0 to 1")
    table = version.clauses.table(0)
    accepted = version.entries.filter("accepted").with_columns(SHAPE)
    held = table.clauses.filter(pl.col("rejected_by").is_null()).join(
        accepted, ENTRY, "semi", nulls_equal=True
    )
    rows = np.arange(len(table.sentences))
    if lines is not None:
        numbers = table.sentences["sent_id"].cast(pl.Int64, strict=False)
        if not numbers.is_between(1, lines).fill_null(False).all() or numbers.is_duplicated().any():
            raise LexcError(
                f"the `sent_id`s of {version} are not the line numbers of that text",
                "parse each side as one file, with `--one-per-line`",
            )
        rows = numbers.to_numpy() - 1
    weights = np.full(len(rows) if lines is None else lines, round(1 - weight, 12))
    weights[rows[held["sentence"].to_numpy()]] = weight
    return pl.Series("weight", weights)
