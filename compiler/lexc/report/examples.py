"""Example clauses as the data that the views take, and as HTML for users' templates."""

import polars as pl

from lexc.conllu.tokens import FUSED, SPACING
from lexc.lexicon.examples import JOINT
from lexc.lexicon.store import ORIGINAL
from lexc.lexicon.version import Version
from lexc.match.entry_key import ENTRY_ID, PRINTED_ENTRY
from lexc.model.frames import VERB_POSITION

_OF_WORDS = ("form", "head", "deprel", "upos")
WORD_COLUMNS = (*_OF_WORDS, SPACING, FUSED, ORIGINAL)
_OF_CLAUSE = (
    *(*PRINTED_ENTRY, "id", "sent_id", "file", "line", "predicate", "rejected_by"),
    *("slots", "adjuncts", "labels", "label_rules", "rewrites"),
)
_PHRASES = pl.col("phrases")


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
        annotation = pl.struct("id", "deprel", "upos", head=head)
        parts.append(was.group_by("digest").agg(original=annotation))
    for part in parts:
        found = found.join(part, on="digest", how="left", maintain_order="left")
    return found.drop("digest")


def stored_examples(version: Version, clauses: pl.DataFrame, *kept: str) -> pl.DataFrame:
    return example_data(clauses, version.words(clauses["digest"], WORD_COLUMNS), *kept)


def _escaped(text: pl.Expr) -> pl.Expr:
    """Safe as text, and in an attribute in single quotes."""
    return text.str.replace_many({"&": "&amp;", "<": "&lt;", "'": "&#39;"})


def sentence_html(phrases: pl.Expr = _PHRASES) -> pl.Expr:
    """Mark the verb and the slots of `phrases`."""
    slot_type, text = (pl.element().struct.field(name).cast(pl.String) for name in ("type", "text"))
    words = _escaped(text.str.strip_chars_end(" "))
    phrase = (
        pl.when(slot_type.is_null())
        .then(words)
        .when(slot_type == JOINT)
        .then(pl.lit("</span><span class=sentence dir=auto>"))
        .when(slot_type == VERB_POSITION)
        .then(pl.format("<b>{}</b>", words))
        .otherwise(pl.format("<mark data-type='{}'>{}</mark>", _escaped(slot_type), words))
    )
    space = pl.when(text.str.ends_with(" ")).then(pl.lit(" ")).otherwise(pl.lit(""))
    marked = phrases.list.eval(phrase + space).list.join("")
    sentence = pl.format("<span class=sentence dir=auto>{}</span>", marked)
    is_pair = phrases.list.eval(slot_type == JOINT).list.any()
    return (
        pl.when(is_pair).then(pl.format("<span class=pair>{}</span>", sentence)).otherwise(sentence)
    )


def example_html() -> pl.Expr:
    """Show a row's `phrases`, until the script draws its own view from the example's `data`."""
    data = _escaped(pl.col("data").struct.json_encode())
    return pl.format("<p data-example='{}'>{}</p>", data, sentence_html())
