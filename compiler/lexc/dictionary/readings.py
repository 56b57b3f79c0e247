"""Put a pattern into words, as the pack says: the title of its sub-entry, and its reading."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from lexc.dictionary.articles import Choice, PatternSlot
from lexc.dictionary.patterns import Merged
from lexc.dictionary.slot_kinds import DUMMY, HEAD, OBLIQUE, SUBJECT
from lexc.dictionary.uses import Place, Use
from lexc.model.descriptions import MARKER_JOINT, Description, Wording
from lexc.model.frames import VERB_POSITION, Slot

_WORD = "{}"
_OTHER_SLOTS = "..."
# A slot is read as a person above the first share, and as a person or thing above the second.
_PERSONS = 0.65
_SOME_PERSONS = 0.25


class Phrasing:
    """`finite` has the form that each lemma takes after a dummy subject."""

    def __init__(self, wording: Wording, finite: Mapping[str, str]) -> None:
        self._descriptions = wording.descriptions
        self._finite = finite
        self._describing = cache(self._find_descriptions)
        self._has_readings = any(found.thing for found in wording.descriptions)
        of_verb = self._reading_of(VERB_POSITION, VERB_POSITION)
        order = of_verb.thing if of_verb and of_verb.thing else _WORD
        self._order = order if _OTHER_SLOTS in order else f"{order} {_OTHER_SLOTS}"

    def _find_descriptions(self, text: str, function: str) -> list[Description]:
        slot = Slot.parse(text)
        return [found for found in self._descriptions if found.is_of(slot, function)]

    def _reading_of(self, text: str, function: str) -> Description | None:
        return next((d for d in self._describing(text, function) if d.thing is not None), None)

    def meaning(self, text: str, function: str) -> str | None:
        """Return what the key of a dictionary says of a slot."""
        return next((d.meaning for d in self._describing(text, function) if d.meaning), None)

    def title(self, use: Use, governed: str | None) -> str | None:
        """Cite the headword with its fixed words, and any `governed` preposition."""
        if not use.words:
            return None
        dummy = _dummy_subject(use)
        words = list(use.words)
        if dummy:
            words.remove(dummy)
        if governed and self._order.endswith(_OTHER_SLOTS):
            words.append(governed)
        return self._around(use.key.lemma, dummy, words)

    def reading(self, merged: Merged, persons: Mapping[tuple[int, str], float]) -> str | None:
        """Read a pattern for learners. `persons` has their share of each column's choices."""
        if not self._has_readings:
            return None
        use = merged.first
        dummy = _dummy_subject(use)
        parts = []
        for at, column in enumerate(merged.columns):
            first = column.choices[0]
            if first.kind == HEAD or (dummy and first.word == dummy):
                continue
            choices = (self._slot(p, persons.get((at, p.text), 0)) for p in column.choices)
            text = " | ".join(dict.fromkeys(filter(None, choices)))
            parts.append(f"({text})" if text and column.optional else text)
        if use.idiom and use.idiom.position is None:
            parts.append(use.idiom.phrase)
        governs = outside_slot(use)
        if governs:
            slot = self._slot(Place(governs, "", ""), 0)
            parts.insert(len(parts) if self._order.endswith(_OTHER_SLOTS) else 0, slot)
        return self._around(use.key.lemma, dummy, parts)

    def _slot(self, place: Place, persons: float) -> str:
        if place.word:
            return place.word
        found = self._reading_of(place.text, place.function)
        if found is None:
            return "" if place.kind == SUBJECT else place.text
        thing = found.thing or ""
        person = found.person or thing
        text = person if persons >= _PERSONS else thing
        if _SOME_PERSONS <= persons < _PERSONS and person != thing:
            text = f"{person}/{thing.removeprefix(_WORD).lstrip()}"
        return text.replace(_WORD, marker_word(place.text)).strip()

    def _around(self, lemma: str, dummy: str | None, others: Sequence[str]) -> str:
        finite = self._finite_form(lemma) if dummy else None
        rest = " ".join(others)
        if finite:
            return " ".join(f"{dummy} {finite} {rest}".split())
        before, _, after = (p.replace(_WORD, lemma) for p in self._order.partition(_OTHER_SLOTS))
        text = f"{before} {rest} {after} ({dummy})" if dummy else f"{before} {rest} {after}"
        return " ".join(text.split())

    def _finite_form(self, lemma: str) -> str | None:
        """Inflect the verb within a headword, as in *y avoir* and *s'agir*."""
        parts = re.split(r"([\s'’])", lemma)
        verbs = [at for at, part in enumerate(parts) if part in self._finite]
        if not verbs:
            return None
        parts[verbs[0]] = self._finite[parts[verbs[0]]]
        return "".join(parts)


def with_kinds(lemma: str, slots: Sequence[PatternSlot]) -> str | None:
    """Spell a pattern with the usual kinds of its slots, if any has them."""

    def spelled(choice: Choice) -> str:
        if choice.grammar == HEAD:
            return lemma
        if choice.kinds:
            return f"{marker_word(choice.text)} [{' | '.join(choice.kinds)}]".lstrip()
        if choice.grammar == OBLIQUE and marker_word(choice.text) and not choice.word:
            return f"{marker_word(choice.text)} …"
        return choice.word or choice.text

    if not any(choice.kinds for slot in slots for choice in slot.choices):
        return None
    parts = [(" | ".join(map(spelled, slot.choices)), slot.optional) for slot in slots]
    return " ".join(f"({text})" if optional else text for text, optional in parts)


def marker_word(text: str) -> str:
    return (Slot.parse(text).marker or "").partition(MARKER_JOINT)[0]


def _dummy_subject(use: Use) -> str | None:
    return next((p.word for p in use.places if p.kind == DUMMY and p.precedes), None)


def outside_slot(use: Use) -> str | None:
    """Return the slot that an idiom governs, if the trees have kept it out of the frame."""
    governs = use.idiom.governs if use.idiom else None
    is_inside = governs and any(marker_word(text) == marker_word(governs) for text in use.texts)
    return None if is_inside else governs
