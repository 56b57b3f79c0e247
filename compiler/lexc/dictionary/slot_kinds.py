"""What a version's examples show of its slots: their functions, their kinds and their words."""

from typing import NamedTuple

import polars as pl

from lexc.lexicon.good_examples import JUDGED_COLUMNS, has_sign, signs
from lexc.lexicon.version import EXAMPLE_ORDER, EXAMPLES, Version
from lexc.match.entry_key import ENTRY, OUTCOME
from lexc.model.frames import HEADS, Slot
from lexc.system.cache import code_digest
from lexc.system.cached_results import cached_tables, source_of

HEAD = "head"
OBLIQUE = "oblique"
# A word is of the first kind whose sign it has, and a slot of the kind of most of its words.
PARTICLE, REFLEXIVE, DUMMY, SUBJECT, CLAUSE, INFINITIVE, PREDICATIVE, OBJECT, RECIPIENT = _KINDS = (
    *("particle", "reflexive", "dummy", "subject", "clause"),
    *("infinitive", "predicative", "object", "recipient"),
)
# So many words of each type of slot tell its kind.
_SAMPLE = 400
# A large lexicon has millions of places, so they are kept as numbers and codes.
_PLACE_KEY = pl.struct(*ENTRY, pl.col("position").cast(pl.Int32)).hash().alias("place")
_AS_CODES = pl.col(pl.String).cast(pl.Categorical)
_AS_WORDS = pl.col(pl.Categorical).cast(pl.String)


class SlotUsage(NamedTuple):
    """What the examples show, whatever the verdicts.

    `functions` has the `slot` of each `place` and any `dummy` there, and `usual` has that of a
    `type` at a `position`. `kinds` has the `kind` of a `slot` and `type`, their commonest `form`,
    and whether that `precedes` the verb. `lemmas` says of each whether it `is_vague` or
    `is_person`, and `finite` has the `form` in which a `lemma` is cited after a dummy subject.
    """

    functions: pl.DataFrame
    usual: pl.DataFrame
    kinds: pl.DataFrame
    lemmas: pl.DataFrame
    finite: pl.DataFrame


def usage_of(edited: Version) -> SlotUsage:
    version = edited.as_built
    version.check(EXAMPLES)
    code = code_digest("dictionary/slot_kinds.py"), signs()
    source = source_of("usage", code, version.digest_without_verdicts)
    return SlotUsage(*cached_tables(source, lambda: _usage_in(version)))


def _commonest(table: pl.DataFrame, key: list[str], value: str) -> pl.DataFrame:
    counts = table.group_by(*key, value).len().sort("len", value, descending=[True, False])
    return counts.unique(key, keep="first").drop("len")


def _usage_in(version: Version) -> SlotUsage:
    columns = [*OUTCOME, "digest", "id", "slots", *EXAMPLE_ORDER]
    slots = pl.concat(map(_slots_of, version.example_batches(*columns)))
    enough = pl.int_range(pl.len()).over("slot", "type") < _SAMPLE
    sample = slots.drop_nulls("id").sort(*EXAMPLE_ORDER, "position").filter(enough)
    sample = sample.select("digest", "id", "verb", "slot", "type", "marker").with_columns(_AS_WORDS)
    words = version.words(sample["digest"], list(JUDGED_COLUMNS))
    heads = sample.join(words.cast({"id": sample["id"].dtype}), ["digest", "id"])
    kind = (pl.when(has_sign(heads, kind)).then(pl.lit(kind)) for kind in _KINDS)
    heads = heads.with_columns(
        pl.col("form").str.to_lowercase(),
        kind=pl.coalesce(*kind, pl.lit(OBLIQUE)),
        precedes=pl.col("id") < pl.col("verb"),
    )
    kinds = _commonest(heads, ["slot", "type"], "kind")
    # Where a slot has a marker, that is its word.
    unmarked = heads.filter(pl.col("marker").is_null())
    for table, value in ((unmarked, "form"), (heads, "precedes")):
        kinds = kinds.join(_commonest(table, ["slot", "type"], value), ["slot", "type"], "left")
    usual = _commonest(slots, ["type", "position"], "slot").rename({"slot": "usual"})
    return SlotUsage(
        functions=_commonest(slots, ["place"], "slot").join(
            _dummies(version, slots, kinds), "place", "left"
        ),
        usual=usual.with_columns(_AS_WORDS),
        kinds=kinds,
        lemmas=_lemma_signs(words),
        finite=_finite_forms(words),
    )


def _dummies(version: Version, slots: pl.DataFrame, kinds: pl.DataFrame) -> pl.DataFrame:
    """A language may have two, as *it* and *there*, and each entry has its own."""
    names = kinds.filter(kind=DUMMY)["slot"].implode()
    found = slots.filter(pl.col("slot").cast(pl.String).is_in(names)).drop_nulls("id")
    found = found.with_columns(_AS_WORDS).join(kinds.filter(kind=DUMMY), ["slot", "type"], "semi")
    words = version.words(found["digest"], ["form"]).cast({"id": found["id"].dtype})
    forms = found.join(words, ["digest", "id"]).with_columns(
        dummy=pl.col("form").str.to_lowercase()
    )
    return _commonest(forms, ["place"], "dummy")


def _slots_of(examples: pl.DataFrame) -> pl.DataFrame:
    allowed = examples.filter(pl.col("rejected_by").is_null()).rename({"id": "verb"})
    slots = allowed.explode("slots").unnest("slots").drop_nulls("position")
    kept = ("position", "slot", "type", "marker", "digest", "id", "verb", *EXAMPLE_ORDER)
    return slots.select(_PLACE_KEY, *kept).with_columns(_AS_CODES)


def _lemma_signs(words: pl.DataFrame) -> pl.DataFrame:
    """A pronoun, a name, a number or a function word is vague: it tells little about a slot."""
    vague = [has_sign(words, sign) for sign in ("pronoun", "name", "noise", "function")]
    tagged = words.select(
        "lemma", is_vague=pl.any_horizontal(vague), is_person=has_sign(words, "person")
    )
    shares = tagged.group_by("lemma").mean()
    return shares.select("lemma", pl.col("is_vague", "is_person") >= 0.5)


def _finite_forms(words: pl.DataFrame) -> pl.DataFrame:
    is_cited = has_sign(words, "verb") & has_sign(words, "present") & ~has_sign(words, "uncited")
    forms = words.filter(is_cited).select("lemma", pl.col("form").str.to_lowercase())
    return _commonest(forms.drop_nulls(), ["lemma"], "form")


def places_of(entries: pl.DataFrame, usage: SlotUsage) -> pl.DataFrame:
    """Return each slot of each entry, in order: its `text`, `function`, `kind` and `role`, any
    `word` that it always is, and whether that `precedes` the verb. The entries need a `shape`.
    """
    position = pl.int_ranges(pl.col("slots").list.len(), dtype=pl.Int32)
    places = (
        entries.select(*ENTRY, "category", "roles", text="slots", position=position)
        .explode("text", "position")
        .with_columns(role=pl.col("roles").list.get("position", null_on_oob=True))
    )
    slots = {text: Slot.parse(text) for text in places["text"].unique()}
    text = pl.col("text")
    places = places.with_columns(
        text.replace_strict(
            {written: getattr(slot, part) for written, slot in slots.items()},
            return_dtype=pl.String,
        ).alias(part)
        for part in ("type", "marker")
    )
    is_head = text == pl.col("category").replace_strict(HEADS, return_dtype=pl.String)
    # An entry that has no example takes the function that its type usually has there.
    function = pl.when(is_head).then(text).otherwise(pl.coalesce("slot", "usual", "type"))
    # A slot that is never a word of the sentence has only its type to go by.
    by_type = pl.when(has_sign(places, DUMMY)).then(pl.lit(DUMMY)).otherwise("kind")
    kind = pl.when(is_head).then(pl.lit(HEAD)).otherwise(by_type.fill_null(OBLIQUE))
    word = (
        pl.when(pl.col("kind") == PARTICLE)
        .then(pl.coalesce("marker", "form", "text"))
        .when(pl.col("kind").is_in([REFLEXIVE, DUMMY]))
        .then(pl.coalesce("marker", "dummy", "form", text.str.to_lowercase()))
    )
    return (
        places.with_columns(_PLACE_KEY)
        .join(usage.functions, "place", "left", maintain_order="left")
        .with_columns(_AS_WORDS)
        .join(usage.usual, ["type", "position"], "left", maintain_order="left")
        .with_columns(slot=function)
        .join(usage.kinds, ["slot", "type"], "left", maintain_order="left")
        .with_columns(kind=kind)
        .select("text", "slot", "kind", "role", word, pl.col("precedes").fill_null(True))
    )
