"""Describe clauses by what may tell their senses apart: frame, fillers and the words around."""

import polars as pl

from lexc.lexicon.good_examples import has_sign
from lexc.match.frame_columns import slots_of, without_markers
from lexc.model.frames import VERB_POSITION

# How much each family of cues says about a sense. A cue starts with the name of its family.
STRENGTHS = {
    **{"frame": 0.8, "types": 1.3, "label": 0.7, "slot": 0.8, "type": 1.3, "particle": 2.5},
    **{"filler": 1.2, "kind": 1.2, "tag": 1.1, "ending": 1.0},
    **{"subject": 0.5, "subject-kind": 0.6, "subject-tag": 0.4},
    **{"relation": 0.4, "dependent": 0.5, "dependent-lemma": 0.8, "function": 0.9},
    **{"form": 0.6, "previous": 0.5, "next": 0.7, "second": 0.8, "soon": 0.4, "word": 0.25},
}
_ENDING_LETTERS = 3
_SOON = 5
_PLACES = {"previous": -1, "form": 0, "next": 1, "second": 2}
_ROW = "row"
_SLOT = pl.element().struct.field
_SLOTS = pl.col("slots").list
# What the rules say of a clause, from a table that `ClauseTable.nested` has made.
FRAME_CUES = (
    "frame " + pl.col("frame"),
    "types " + without_markers(pl.col("shape")),
    pl.col("labels").list.eval("label " + pl.element()),
    _SLOTS.eval("slot " + _SLOT("slot")),
    _SLOTS.eval(pl.format("slot {} {}", _SLOT("slot"), _SLOT("type"))),
    _SLOTS.eval(pl.format("type {} {}", _SLOT("type"), _SLOT("marker").fill_null(""))),
)


def described(clauses: pl.DataFrame, words: pl.DataFrame, kinds: pl.DataFrame) -> pl.DataFrame:
    """Add to nested clauses their `cues`, and all else that their senses are judged by.

    That is their sentence's `forms`, the ids of their `complements`, the words that are `near` the
    verb, and its `particles`. `kinds` has the `kind` of each `filler`.
    """
    clauses = clauses.with_row_index(_ROW)
    words = words.cast({"id": pl.Int32, "head": pl.Int32}).sort("digest", "id")
    forms = words.group_by("digest").agg(forms="form")
    clauses = clauses.join(forms, "digest", "left", maintain_order="left")
    words = words.with_columns(lower=pl.col("form").str.to_lowercase())
    verbs = clauses.select(_ROW, "digest", verb="id")
    slots = _slots(clauses, words)
    dependents = verbs.join(words, left_on=["digest", "verb"], right_on=["digest", "head"])
    dependents = dependents.filter(~has_sign(dependents, "punctuation"))
    particles = _listed(slots.filter("is_particle"), particles="lower")
    cues = pl.concat([*_of_slots(slots, kinds), *_of_tree(verbs, dependents, words)])
    lists = [
        _listed(cues.drop_nulls(), further="cue"),
        _listed(slots.filter(~pl.col("is_subject")), complements="id"),
        _listed(dependents, near="lower"),
        particles,
    ]
    for table in lists:
        clauses = clauses.join(table, _ROW, "left", maintain_order="left")
    clauses = clauses.with_columns(
        pl.col("further", "complements", "near", "particles").fill_null([])
    )
    particle = "particle " + pl.col("particles").list.sort().list.join(" ")
    following = pl.col("forms").list.slice("id", 2).list.eval(pl.element().str.to_lowercase())
    every = pl.concat_list(*FRAME_CUES, particle, "further", pl.lit(surface_cues(clauses)))
    return clauses.with_columns(
        cues=every.list.drop_nulls().list.unique().list.sort(),
        near=pl.concat_list("near", following),
    ).drop(_ROW, "further")


def surface_cues(tokens: pl.DataFrame) -> pl.Series:
    """Return the cues that need no tree, for tokens that have an `id` and their `forms`."""
    forms = pl.col("forms").list.eval(pl.element().str.to_lowercase())
    lowered = tokens.select(pl.col("id").cast(pl.Int64), forms)
    words = pl.col("forms").list

    def at(name: str, step: int) -> pl.Expr:
        place = pl.col("id") - 1 + step
        word = pl.when(place >= 0).then(words.get(place, null_on_oob=True))
        return f"{name} " + word.fill_null("")

    cues = pl.concat_list(
        *(at(name, step) for name, step in _PLACES.items()),
        words.slice("id", _SOON).list.eval("soon " + pl.element()),
        words.eval("word " + pl.element()),
    )
    return lowered.select(cues).to_series()


def _listed(table: pl.DataFrame, **column: str) -> pl.DataFrame:
    return table.group_by(_ROW).agg(**column)


def _slots(clauses: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Return each slot that is a word of the sentence, with that word."""
    slots = clauses.select(_ROW, "digest", "slots").explode("slots").unnest("slots")
    slots = slots.drop_nulls("slot").join(words, ["digest", "id"], maintain_order="left")
    return slots.with_columns(
        is_subject=has_sign(slots, "subject") | (slots["position"] == 0),
        is_particle=has_sign(slots, "particle") | pl.col("marker").eq_missing(pl.col("lower")),
    )


def _cues(table: pl.DataFrame, family: str, *parts: str | pl.Expr) -> pl.DataFrame:
    return table.select(_ROW, cue=pl.concat_str(pl.lit(family), *parts, separator=" "))


def _of_slots(slots: pl.DataFrame, kinds: pl.DataFrame) -> list[pl.DataFrame]:
    filled = slots.drop("kind", strict=False).join(kinds, "filler", "left", maintain_order="left")
    filled = filled.with_columns(pl.col("filler").str.to_lowercase())
    subjects = filled.filter("is_subject")
    others = filled.filter(~pl.col("is_subject"))
    nouns = others.filter(has_sign(others, "noun"))
    return [
        _cues(subjects, "subject", "filler"),
        _cues(subjects, "subject-kind", "kind"),
        _cues(subjects, "subject-tag", "upos"),
        _cues(others, "filler", "slot", "filler"),
        _cues(others, "kind", "slot", "kind"),
        _cues(others, "tag", "slot", "upos"),
        _cues(nouns, "ending", "slot", pl.col("filler").str.tail(_ENDING_LETTERS)),
    ]


def _of_tree(
    verbs: pl.DataFrame, dependents: pl.DataFrame, words: pl.DataFrame
) -> list[pl.DataFrame]:
    themselves = verbs.join(words, left_on=["digest", "verb"], right_on=["digest", "id"])
    small = words.filter(has_sign(words, "introducer"))
    below = dependents.select(_ROW, "digest", head="id").join(small, ["digest", "head"])
    return [
        _cues(themselves, "relation", "deprel"),
        _cues(dependents, "dependent", "deprel"),
        _cues(dependents, "dependent-lemma", pl.col("lemma").str.to_lowercase()),
        _cues(below, "function", pl.col("lemma").str.to_lowercase()),
    ]


def slot_openers(clauses: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Return the `text` of each slot of some described clauses, with its `first` two words.

    It also says whether the slot `follows` the verb in its frame, and whether its `type` `is_idle`.
    """
    words = words.cast({"id": pl.Int32, "head": pl.Int32})
    words = words.with_columns(lower=pl.col("form").str.to_lowercase())
    numbered = clauses.with_row_index(_ROW)
    slots = _slots(numbered, words)
    inner = words.filter(~has_sign(words, "punctuation"))
    starts = inner.group_by("digest", "head").agg(start=pl.min("id")).rename({"head": "id"})
    slots = slots.join(starts, ["digest", "id"], "left", maintain_order="left")
    slots = slots.hstack(numbered.select("forms", "shape")[slots[_ROW]])
    start = pl.min_horizontal("id", "start")
    forms = pl.col("forms").list
    verb_position = slots_of().list.eval(pl.element() == VERB_POSITION).list.arg_max()
    return slots.select(
        "type",
        text=pl.format("{}({})", "type", "marker").fill_null(pl.col("type")),
        first=forms.get(start - 1).str.to_lowercase(),
        second=forms.get(start, null_on_oob=True).str.to_lowercase(),
        follows=pl.col("position") > verb_position,
        is_idle=pl.col("is_particle") | has_sign(slots, "dummy"),
    )
