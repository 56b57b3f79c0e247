"""Example sentences, cut into the phrases that fill a clause's slots."""

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Rows, ranges, run_starts
from lexc.conllu.tokens import FUSED, SPACING, as_written
from lexc.model.frames import VERB_POSITION

# A phrase of this type parts a sentence from its translation.
JOINT = "↔"
_OUTSIDE = -2


def with_phrases(examples: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Add `text`, and `phrases`: runs of `text`, each with the slot `type` that it fills or null.

    `words` holds the examples' sentences, sorted by `digest` and `id`.
    """
    stored = words["digest"].to_numpy()
    wanted = examples["digest"].to_numpy()
    first = stored.searchsorted(wanted)
    lengths = stored.searchsorted(wanted, "right") - first
    example, rows = ranges(first, lengths)
    starts = np.cumsum(lengths) - lengths
    laid_out = words.select("head", "form", SPACING, FUSED)[rows]
    head_id = laid_out["head"].to_numpy()

    slots = examples.select("slots").with_row_index().explode("slots").unnest("slots")
    slots = slots.drop_nulls("id")
    slot_words = starts[slots["index"].to_numpy()] + slots["id"].to_numpy() - 1
    verbs = starts + examples["id"].to_numpy() - 1
    head = np.where(head_id > 0, starts[example] + head_id - 1, NO_ROW)
    owner = np.full(len(rows), NO_ROW)
    owner[slot_words] = np.arange(len(slots))
    # The phrase of an antecedent holds the verb's own clause and more, so only its head is marked.
    above = np.append(verbs, slot_words[(slots["type"] == VERB_POSITION).to_numpy()])
    while len(above):
        owner[above] = _OUTSIDE
        above = head[above][head[above] != NO_ROW]
    owner = _inherited(owner, head)
    owner = _without_edge_punctuation(owner, laid_out["form"], example)
    owner[slot_words], owner[verbs] = np.arange(len(slots)), len(slots)

    types = pl.concat([slots["type"], pl.Series([VERB_POSITION, None], dtype=pl.String)])
    owner = np.where(owner < 0, len(slots) + 1, owner)
    parts_token = (pl.col("run").diff() > 0) & pl.col(FUSED).eq_missing("")
    runs = (
        laid_out.with_columns(
            example=example, run=np.cumsum(run_starts(example, owner)), type=types.gather(owner)
        )
        .with_columns(text=as_written(laid_out, pl.col("form"), parts_token))
        .group_by("run", maintain_order=True)
        .agg(pl.first("example", "type"), pl.col("text").str.join())
        .group_by("example", maintain_order=True)
        .agg(pl.col("text").str.join().str.strip_chars_end(" "), phrases=pl.struct("text", "type"))
    )
    return examples.with_columns(runs["text"], runs["phrases"])


def _inherited(owner: Rows, head: Rows) -> Rows:
    """Give each word the owner of its nearest ancestor that has one."""
    owner = np.append(owner, _OUTSIDE)
    head = np.append(head, NO_ROW)
    while len(unknown := np.flatnonzero(owner == NO_ROW)):
        owner[unknown] = owner[head[unknown]]
        head[unknown] = head[head[unknown]]
    return owner[:-1]


def _without_edge_punctuation(owner: Rows, forms: pl.Series, example: Rows) -> Rows:
    table = pl.DataFrame({"run": np.cumsum(run_starts(example, owner)), "form": forms})
    letters = pl.col("form").str.contains(r"[\w\p{S}]")
    inside = (letters.cum_max() & letters.cum_max(reverse=True)).over("run")
    return np.where(table.select(inside).to_series().to_numpy(), owner, _OUTSIDE)
