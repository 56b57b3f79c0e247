"""Fit a dictionary to a corpus: its senses to the headwords, and its examples to the clauses.

An example has no tree. But the first words of its phrases tell their slots, as the corpus shows.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from math import log

import polars as pl

from lexc.arrays import SchemaDict
from lexc.lexicon.good_examples import has_sign
from lexc.model.frames import VERB_SLOT, Frame, Slot
from lexc.senses.cues import slot_openers, surface_cues
from lexc.senses.dictionaries import Example, Listed, RolePhrase, SenseDictionary
from lexc.senses.inventory import DICTIONARY, Sense

_LIGHT = ".LV"
_EXAMPLES_EACH = 40
# A sense is likelier if it has more examples, up to so many, and if it is listed earlier.
_EXAMPLES_COUNTED = 8
_OF_EXAMPLES = 0.6
_OF_RANK = 0.5
_LEAST_OPENINGS = 3
# What tells a phrase's slot, the surest first.
_OPENINGS = (("first", "second_tag"), ("first",), ("first_tag", "second_tag"))
# A phrase's head is seldom later than its third word.
_HEAD = 2
_SOON = 4
_SCHEMA: SchemaDict = {
    **dict.fromkeys(("sense", "source", "cited"), pl.String),
    "id": pl.Int32,
    "forms": pl.List(pl.String),
    "complements": pl.List(pl.Int32),
    "cues": pl.List(pl.String),
}


def senses_by_headword(
    dictionary: SenseDictionary, lemmas: Collection[str]
) -> dict[str, list[Listed]]:
    """*Give up* is a headword in some packs, and in others is *give* with a word more."""
    found: dict[str, list[Listed]] = defaultdict(list)
    for listed in dictionary.senses:
        further: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for form in listed.forms:
            for size in range(1, len(form) + 1):
                written = " ".join(form[:size])
                lemma = written if written in lemmas else written.lower()
                further[lemma].append(tuple(map(str.lower, form[size:])))
        for lemma in further.keys() & lemmas:
            words = [()] if () in further[lemma] else sorted(set(further[lemma]))
            sense = listed.sense.model_copy(update={"lemma": lemma, "further_words": words})
            found[lemma].append(replace(listed, sense=sense))
    return found


def priors_of(senses: Sequence[Listed]) -> dict[str, float]:
    """Return the log-odds of each of a verb's senses. Order counts only beside other evidence."""
    priors = {}
    rank = 0
    for listed in senses:
        is_plain = listed.sense.further_words == [()]
        rank += is_plain
        is_shown = listed.examples or listed.sense.role_names or listed.sense.name.endswith(_LIGHT)
        examples = _EXAMPLES_COUNTED if listed.sense.name.endswith(_LIGHT) else len(listed.examples)
        prior = _OF_EXAMPLES * log(1 + min(examples, _EXAMPLES_COUNTED))
        prior -= _OF_RANK * log(rank) if is_plain else 0
        priors[listed.sense.name] = prior if listed.is_ordered and is_shown else 0
    return priors


class Openers:
    """Guesses the slot of a phrase from its first words, as some described `clauses` show."""

    def __init__(self, clauses: pl.DataFrame, words: pl.DataFrame) -> None:
        slots = slot_openers(clauses, words)
        shares = slots.group_by("type").agg(pl.mean("is_idle"))
        self.idle_types: list[str] = shares.filter(pl.col("is_idle") > 0.5)["type"].sort().to_list()
        tagged = words.select(word=pl.col("form").str.to_lowercase(), text="upos")
        self._tags = _commonest(tagged, "word", least=1)
        unique = tagged.filter(pl.col("word").is_unique()).with_columns(any=True)
        self._tag_of_new_words = _commonest(unique, "any", least=1).get((True,))
        slots = slots.filter(~pl.col("type").is_in(self.idle_types))
        for word in ("first", "second"):
            tags = pl.Series(f"{word}_tag", list(map(self._tag, slots[word])), pl.String)
            slots = slots.with_columns(tags)
        self._usual = _commonest(slots, "follows")
        for key in _OPENINGS:
            self._usual |= _commonest(slots.filter("follows"), *key)
        voices = clauses.select("forms", "id", label=pl.col("labels")).with_row_index()
        labels = voices.select("index", "label").explode("label")
        is_passive = pl.col("index").is_in(
            labels["index"].filter(has_sign(labels, "passive")).implode()
        )
        forms = pl.col("forms").list
        contexts = voices.filter(pl.col("id") > 1).select(
            before=forms.get(pl.col("id") - 2).str.to_lowercase(),
            ending=forms.get(pl.col("id") - 1).str.to_lowercase().str.tail(1),
            text=is_passive.cast(pl.String),
        )
        self._passives = _commonest(contexts, "before", "ending", least=2)

    def _tag(self, word: str) -> str | None:
        return self._tags.get((word,), self._tag_of_new_words)

    def frame_of(self, example: Example) -> Frame:
        """Return the frame of an example that marks its verb, with the roles."""
        before = [phrase for phrase in example.phrases if phrase.first < (example.verb or 0)]
        slots = [self._slot(example, phrase, phrase not in before) for phrase in example.phrases]
        return Frame([*slots[: len(before)], VERB_SLOT, *slots[len(before) :]])

    def _slot(self, example: Example, phrase: RolePhrase, follows: bool) -> Slot:
        first, second, *_ = [*map(str.lower, example.words[phrase.first - 1 :][:2]), ""]
        known = {"first": first, "first_tag": self._tag(first), "second_tag": self._tag(second)}
        keys: list[tuple[object, ...]]
        keys = [tuple(known[name] for name in key) for key in _OPENINGS if follows]
        keys.append((follows,))
        text = next(filter(None, map(self._usual.get, keys)), "?")
        return Slot.parse(text)._replace(role=phrase.role or None)

    def is_passive(self, example: Example) -> bool:
        """Whether the corpus mostly has a passive after the same word, and with the same ending."""
        before, verb = ("", *map(str.lower, example.words))[(example.verb or 1) - 1 :][:2]
        return self._passives.get((before, verb[-1:])) == "true"

    def shown(self, listed: Listed) -> Sense:
        """Return a sense with the frames that its active examples show."""
        marked = (example for example in listed.examples if example.verb and example.phrases)
        frames = [self.frame_of(found).with_roles for found in marked if not self.is_passive(found)]
        return listed.sense.model_copy(update={"shown_frames": frames[:_EXAMPLES_EACH]})


def _commonest(
    table: pl.DataFrame, *key: str, least: int = _LEAST_OPENINGS
) -> dict[tuple[object, ...], str]:
    """Return the commonest `text` for each key, if that has it at `least` so often."""
    counts = table.group_by(*key, "text").len().filter(pl.col("len") >= least)
    return {tuple(row[:-2]): row[-2] for row in counts.sort("len", "text").rows()}


def examples_of(
    senses: Sequence[Listed],
    light_uses: Sequence[Example],
    forms: Collection[str],
    openers: Openers,
) -> pl.DataFrame:
    """Describe the examples of a verb's senses as clauses are. `forms` are the verb's own."""
    rows = []
    for listed in senses:
        examples = list(_with_verbs(listed, forms))
        if listed.sense.name.endswith(_LIGHT):
            examples += [use for use in light_uses if _verb_in(use) in forms]
        for example in examples[:_EXAMPLES_EACH]:
            cited = f"‘{' '.join(example.words)}’ in the dictionary"
            heads = _heads(example)
            cues = _cues(example, listed.sense, heads, openers)
            rows.append(
                (listed.sense.name, DICTIONARY, cited, example.verb, example.words, heads, cues)
            )
    table = pl.DataFrame(rows, _SCHEMA, orient="row")
    every = pl.concat_list("cues", pl.lit(surface_cues(table)))
    return table.with_columns(cues=every.list.unique().list.sort()) if rows else table


def _verb_in(example: Example) -> str:
    return example.words[(example.verb or 1) - 1].lower()


def _with_verbs(listed: Listed, forms: Collection[str]) -> Iterator[Example]:
    """Yield the examples whose verb is marked, or can be found: by a known form, or a like one."""
    lemma = listed.sense.lemma.lower()
    for example in listed.examples:
        words = [word.lower() for word in example.words]
        found = [word for word in words if word in forms or word == lemma]
        found += get_close_matches(lemma, [word for word in words if word[0] == lemma[0]], 1, 0.5)
        if example.verb or found:
            yield example._replace(verb=example.verb or words.index(found[0]) + 1)


def _heads(example: Example) -> list[int]:
    """Guess the ids of an example's complements."""
    verb = example.verb or 0
    if not example.phrases:
        later = range(verb + 1, min(verb + 1 + _HEAD, len(example.words)) + 1)
        return [word for word in later if example.words[word - 1].isalnum()][-1:]
    return [min(last, first + _HEAD) for first, last, _ in example.phrases if first > verb]


def _cues(example: Example, sense: Sense, heads: list[int], openers: Openers) -> list[str]:
    """Spell what can be guessed of the tree as `described` spells it."""
    words = [word.lower() for word in example.words]
    cues = [f"particle {' '.join(sense.further_words[0])}"]
    if not example.phrases:
        verb = example.verb or 0
        near = words[max(0, verb - 2) : verb - 1] + words[verb : verb + _SOON]
        return cues + [f"dependent-lemma {word}" for word in near if word.isalnum()]
    if openers.is_passive(example):
        return [*cues, "label passive"]
    frame = openers.frame_of(example)
    cues += [f"frame {frame}", f"types {Frame(Slot(slot.type) for slot in frame).key}"]
    cues += [f"type {slot.type} {slot.marker or ''}" for slot in frame.arguments]
    return cues + [f"dependent-lemma {words[head - 1]}" for head in heads]
