"""A version's entries, with what each of their slots is for."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import polars as pl

from lexc.lexicon.good_examples import JUDGED_COLUMNS, has_sign, signs
from lexc.lexicon.version import EXAMPLE_ORDER, EXAMPLES, Version
from lexc.match.entry_key import ENTRY, OUTCOME, PRINTED_ENTRY, EntryKey, keys_of
from lexc.match.frame_columns import SHAPE, slots_of
from lexc.model.frames import HEADS, Slot
from lexc.system.cache import code_digest
from lexc.system.cached_results import cached_tables, source_of

HEAD = "head"
OBLIQUE = "oblique"
# A word is of the first kind whose sign it has, and a slot of the kind of most of its words.
PARTICLE, DUMMY, SUBJECT, CLAUSE, INFINITIVE, PREDICATIVE, OBJECT = _KINDS = (
    *("particle", "dummy", "subject", "clause"),
    *("infinitive", "predicative", "object"),
)
# So many words of each type of slot tell its kind.
_SAMPLE = 400
_PLACE = [*ENTRY, "position"]
# A large lexicon has millions of places, so they are kept as numbers and codes.
_PLACE_KEY = pl.struct(*ENTRY, pl.col("position").cast(pl.Int32)).hash().alias("place")
_AS_CODES = pl.col(pl.String).cast(pl.Categorical)
_AS_WORDS = pl.col(pl.Categorical).cast(pl.String)
_ENTRIES_AT_ONCE = 50_000
# A fixed expression has its word in this share of at least so many clauses.
_FIXED_SHARE = 0.7
_FIXED_COUNT = 5
_COUNT = pl.col("count")


class Place(NamedTuple):
    """A slot of an entry. `function` is its name in the rules; `word` is set if it never varies."""

    text: str
    function: str
    kind: str
    role: str | None = None
    word: str | None = None


@dataclass(eq=False, slots=True)
class Use:
    """An accepted entry, with the `texts` of its places and the `words` that never vary."""

    key: EntryKey
    places: tuple[Place, ...]
    count: int
    gloss: str | None = None
    merge: str | None = None
    frame: str = field(init=False)
    texts: tuple[str, ...] = field(init=False)
    words: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.frame = self.key.frame
        self.texts = tuple([place.text for place in self.places])
        self.words = tuple([place.word for place in self.places if place.word])


def _commonest(table: pl.DataFrame, key: list[str], value: str) -> pl.DataFrame:
    counts = table.group_by(*key, value).len().sort("len", value, descending=[True, False])
    return counts.unique(key, keep="first").drop("len")


class _Usage(NamedTuple):
    """What a version's examples show of its slots, whatever the verdicts.

    `functions` has the `slot` of each `place`, and `usual` that of a `type` at a `position`.
    `kinds` has the `kind` of a `slot` and `type`, and `forms` a type's commonest `form`. `vague`
    has each `lemma` that is mostly a pronoun, a name or a number.
    """

    functions: pl.DataFrame
    usual: pl.DataFrame
    kinds: pl.DataFrame
    forms: pl.DataFrame
    vague: pl.DataFrame


def _usage_in(version: Version) -> _Usage:
    columns = [*OUTCOME, "digest", "slots", *EXAMPLE_ORDER]
    slots = pl.concat(map(_slots_of, version.example_batches(*columns)))
    enough = pl.int_range(pl.len()).over("slot", "type") < _SAMPLE
    sample = slots.drop_nulls("id").sort(*EXAMPLE_ORDER, "position").filter(enough)
    sample = sample.select("digest", "id", "slot", "type").with_columns(_AS_WORDS)
    words = version.words(sample["digest"], list(JUDGED_COLUMNS))
    heads = sample.join(words.cast({"id": sample["id"].dtype}), ["digest", "id"])
    kinds = (pl.when(has_sign(heads, kind)).then(pl.lit(kind)) for kind in _KINDS)
    heads = heads.with_columns(
        pl.col("form").str.to_lowercase(), kind=pl.coalesce(*kinds, pl.lit(OBLIQUE))
    )
    vague_signs = [has_sign(words, sign) for sign in ("pronoun", "name", "noise")]
    tagged = words.select("lemma", is_vague=pl.any_horizontal(vague_signs)).group_by("lemma").mean()
    usual = _commonest(slots, ["type", "position"], "slot").rename({"slot": "usual"})
    return _Usage(
        functions=_commonest(slots, ["place"], "slot"),
        usual=usual.with_columns(_AS_WORDS),
        kinds=_commonest(heads, ["slot", "type"], "kind"),
        forms=_commonest(heads, ["type"], "form"),
        vague=tagged.filter(pl.col("is_vague") > 0.5).select("lemma"),
    )


class Uses:
    """Tells what each slot is for, from the whole version, whichever words are asked for.

    `places` has the `text` and `kind` of each slot of each `entry`, which is a row of `entries`.
    """

    def __init__(self, version: Version) -> None:
        self._version = version
        version.check(EXAMPLES)
        code = code_digest("dictionary/uses.py"), signs()
        source = source_of("usage", code, version.digest_without_verdicts)
        self._usage = _Usage(*cached_tables(source, lambda: _usage_in(version)))
        accepted = version.entries.select(
            *PRINTED_ENTRY, "category", SHAPE, "count", "slots", "roles"
        ).filter(version.entries["accepted"])
        self.entries = accepted.with_row_index("entry")
        self.places = pl.concat(
            self._places(self.entries.slice(start, _ENTRIES_AT_ONCE))
            for start in range(0, max(1, len(accepted)), _ENTRIES_AT_ONCE)
        )

    def marked(self, fillers: pl.DataFrame) -> pl.DataFrame:
        """A pronoun, a name or a number `is_vague`: it tells little."""
        vague = self._usage.vague["lemma"]
        return fillers.with_columns(is_vague=pl.col("filler").is_in(vague.implode()))

    def by_headword(self, test: pl.Expr, fillers: pl.DataFrame) -> dict[tuple[str, str], list[Use]]:
        """List the entries of the lemmas that pass the test, given their `marked` fillers."""
        entries = self.entries.filter(test)
        said = {verdict.key: verdict for verdict in self._version.manifest.decisions}
        places = map(Place._make, self._with_words(entries, fillers).rows())
        found: dict[tuple[str, str], list[Use]] = defaultdict(list)
        rows = entries.select("category", "count", pl.col("slots").list.len()).rows()
        for key, (category, count, size) in zip(keys_of(entries), rows, strict=True):
            slots = tuple(islice(places, size))
            verdict = said.get(key)
            edits = (verdict.gloss, verdict.merge) if verdict else ()
            found[key.lemma, category].append(Use(key, slots, count, *edits))
        return found

    def _places(self, entries: pl.DataFrame) -> pl.DataFrame:
        usage = self._usage
        position = pl.int_ranges(pl.col("slots").list.len(), dtype=pl.Int32)
        places = (
            entries.with_columns(text="slots", position=position)
            .drop("slots", "frame", "count")
            .explode("text", "position")
            .with_columns(role=pl.col("roles").list.get("position", null_on_oob=True))
        )
        slots = {text: Slot.parse(text) for text in places["text"].unique()}
        text = pl.col("text")
        places = places.with_columns(
            text.replace_strict(
                {t: getattr(s, part) for t, s in slots.items()}, return_dtype=pl.String
            ).alias(part)
            for part in ("type", "marker")
        )
        is_head = text == pl.col("category").replace_strict(HEADS, return_dtype=pl.String)
        # An entry that has no example takes the function that its type usually has there.
        function = pl.when(is_head).then(text).otherwise(pl.coalesce("slot", "usual", "type"))
        kind = pl.when(is_head).then(pl.lit(HEAD)).otherwise(pl.col("kind").fill_null(OBLIQUE))
        places = (
            places.with_columns(_PLACE_KEY)
            .join(usage.functions, "place", "left", maintain_order="left")
            .with_columns(_AS_WORDS)
            .join(usage.usual, ["type", "position"], "left", maintain_order="left")
            .with_columns(slot=function)
            .join(usage.kinds, ["slot", "type"], "left", maintain_order="left")
            .join(usage.forms, "type", "left", maintain_order="left")
            .with_columns(kind=kind)
        )
        kept = ("entry", "place", "text", "slot", "kind", "role", "marker", "form")
        return places.select(kept).with_columns(_AS_CODES)

    def _with_words(self, entries: pl.DataFrame, fillers: pl.DataFrame) -> pl.DataFrame:
        places = self.places.filter(pl.col("entry").is_in(entries["entry"].implode()))
        places = places.with_columns(_AS_WORDS).join(
            self._fixed_words(entries, fillers), "place", "left", maintain_order="left"
        )
        kind = pl.col("kind")
        word = (
            pl.when(kind == PARTICLE)
            .then(pl.coalesce("marker", "filler", "text"))
            .when(kind == DUMMY)
            .then(pl.coalesce("marker", "form", "text"))
            .when(kind.is_in([OBJECT, PREDICATIVE]))
            .then("filler")
        )
        return places.select("text", "slot", "kind", "role", word)

    def _fixed_words(self, entries: pl.DataFrame, fillers: pl.DataFrame) -> pl.DataFrame:
        """A word that owns a slot in one frame, while in the verb's others that slot is free."""
        is_longer = slots_of().list.len() > 3
        counts = fillers.join(entries.select(*ENTRY, total="count"), ENTRY, nulls_equal=True)
        counts = counts.with_columns(text=slots_of().list.get("position"))
        slot = ["lemma", "text", "position"]
        others = _COUNT.sum().over(slot) - _COUNT.sum().over(_PLACE)
        elsewhere = _COUNT.sum().over(*slot, "filler") - _COUNT
        return counts.filter(
            _COUNT >= _FIXED_COUNT,
            _FIXED_SHARE * pl.col("total") <= _COUNT,
            ~pl.col("is_vague"),
            is_longer,
            elsewhere < others / 2,
        ).select(_PLACE_KEY, "filler")


def _slots_of(examples: pl.DataFrame) -> pl.DataFrame:
    allowed = examples.filter(pl.col("rejected_by").is_null())
    slots = allowed.explode("slots").unnest("slots").drop_nulls("position")
    kept = ("position", "slot", "type", "digest", "id", *EXAMPLE_ORDER)
    return slots.select(_PLACE_KEY, *kept).with_columns(_AS_CODES)
