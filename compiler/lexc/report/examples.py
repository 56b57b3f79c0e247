"""Example clauses as the plain data that the views of a sentence and a tree take."""

import polars as pl

from lexc.conllu.tokens import FUSED, SPACING
from lexc.lexicon.store import ORIGINAL
from lexc.lexicon.version import Version
from lexc.match.entry_key import ENTRY_ID, PRINTED_ENTRY

_OF_WORDS = ("form", "head", "deprel", "upos")
WORD_COLUMNS = (*_OF_WORDS, SPACING, FUSED, ORIGINAL)
_OF_CLAUSE = (
    *(*PRINTED_ENTRY, "id", "sent_id", "file", "line", "predicate", "rejected_by"),
    *("slots", "adjuncts", "labels", "label_rules", "rewrites"),
)


def example_data(clauses: pl.DataFrame, words: pl.DataFrame, *kept: str) -> pl.DataFrame:
    """Join nested clauses to their `words`, which are sorted by `digest` and `id`.

    An example has its clause's fields, and lists of each word's `form`, `head`, `deprel` and
    `upos`. Three more lists may be null: the ids of the words that no space follows (`unspaced`),
    the `id` and `text` of `fused` words, and the `original` annotation of rewritten ones.
    """
    return with_words(clauses.select("digest", ENTRY_ID, *_OF_CLAUSE, *kept), words)


def with_words(found: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Put the lists of each sentence's words in place of its `digest`."""
    parts = [
        words.group_by("digest").agg(_OF_WORDS),
        words.filter(pl.col(SPACING) == "").group_by("digest").agg(unspaced="id"),
        words.drop_nulls(FUSED).group_by("digest").agg(fused=pl.struct("id", text=FUSED)),
    ]
    if ORIGINAL in words:
        was = words.select("digest", "id", ORIGINAL).drop_nulls().unnest(ORIGINAL)
        head = pl.when(pl.col("step") == 0).then(0).otherwise(pl.col("id") + pl.col("step"))
        own = pl.struct("id", "deprel", "upos", head=head)
        parts.append(was.group_by("digest").agg(original=own))
    for part in parts:
        found = found.join(part, on="digest", how="left", maintain_order="left")
    return found.drop("digest")


def stored_examples(version: Version, clauses: pl.DataFrame, *kept: str) -> pl.DataFrame:
    return example_data(clauses, version.words(clauses["digest"], WORD_COLUMNS), *kept)
