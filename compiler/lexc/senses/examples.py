"""Fit a dictionary to a corpus: its senses to the headwords, and its examples to the clauses.

An example has no tree. But the first words of its phrases tell their slots, as the corpus shows.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from math import log

import polars as pl

from lexc.model.frames import VERB_SLOT, Frame, Slot
from lexc.senses.cues import surface_cues
from lexc.senses.dictionaries import Example, Listed, Phrase, SenseDictionary
from lexc.senses.inventory import DICTIONARY, Sense

_LIGHT = ".LV"
_EXAMPLES_EACH = 40
# A sense is likelier if it has more examples, up to so many, and if it is listed earlier.
_EXAMPLES_COUNTED = 8
_OF_EXAMPLES = 0.8
_OF_RANK = 0.5
_LEAST_OPENINGS = 3
# A phrase's head is seldom later than its third word.
_HEAD = 2
_SOON = 4
_SCHEMA = {
    **dict.fromkeys(("sense", "source", "cited"), pl.String),
    "id": pl.Int32,
    "forms": pl.List(pl.String),
    "complements": pl.List(pl.Int32),
    "cues": pl.List(pl.String),
}


def senses_by_headword(
    dictionary: SenseDictionary, lemmas: Collection[str]
) -> dict[str, list[Listed]]:
    """*Give up* is a headword of its own in some packs, and in others is *give* with a word more."""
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
    """Guesses the slot of a phrase from its first words. `slots` are those of `slot_openers`."""

    def __init__(self, slots: pl.DataFrame) -> None:
        shares = slots.group_by("type").agg(pl.mean("is_idle"))
        self.idle_types: list[str] = shares.filter(pl.col("is_idle") > 0.5)["type"].sort().to_list()
        slots = slots.filter(~pl.col("type").is_in(self.idle_types))
        after = slots.filter("follows")
        self._usual = _commonest(slots, "follows") | _commonest(after, "first")
        # One word after a preposition seldom tells more than the preposition does.
        self._usual |= _commonest(after, "first", "second")

    def frame_of(self, example: Example) -> Frame:
        """Return the frame of an example that marks its verb, with the roles."""
        before = [phrase for phrase in example.phrases if phrase.first < (example.verb or 0)]
        slots = [self._slot(example, phrase, phrase not in before) for phrase in example.phrases]
        return Frame([*slots[: len(before)], VERB_SLOT, *slots[len(before) :]])

    def _slot(self, example: Example, phrase: Phrase, follows: bool) -> Slot:
        words = tuple(word.lower() for word in example.words[phrase.first - 1 :][:2])
        keys = [words, words[:1], (True,)] if follows else [(False,)]
        text = next(filter(None, map(self._usual.get, keys)), "?")
        return Slot.parse(text)._replace(role=phrase.role or None)

    def shown(self, listed: Listed) -> Sense:
        """Return a sense with the frames that its examples show."""
        marked = (example for example in listed.examples if example.verb and example.phrases)
        frames = [self.frame_of(example).with_roles for example in marked]
        return listed.sense.model_copy(update={"shown_frames": frames[:_EXAMPLES_EACH]})


def _commonest(slots: pl.DataFrame, *key: str) -> dict[tuple[object, ...], str]:
    counts = slots.group_by(*key, "text").len().filter(pl.col("len") >= _LEAST_OPENINGS)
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
    cues = pl.concat_list("cues", pl.lit(surface_cues(table)))
    return table.with_columns(cues=cues.list.unique().list.sort()) if rows else table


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
    frame = openers.frame_of(example)
    cues += [f"frame {frame}", f"types {Frame(Slot(slot.type) for slot in frame).key}"]
    cues += [f"type {slot.type} {slot.marker or ''}" for slot in frame.arguments]
    return cues + [f"dependent-lemma {words[head - 1]}" for head in heads]
