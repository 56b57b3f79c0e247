"""Compose articles from a version's entries."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from heapq import nsmallest

import polars as pl

from lexc.dictionary.articles import Article, ArticlePattern, Choice, PatternSlot, Sources
from lexc.dictionary.likeness import are_one_reading
from lexc.dictionary.minor import minor_uses
from lexc.dictionary.patterns import Merged, merge_uses
from lexc.dictionary.quotations import add_examples
from lexc.dictionary.readings import Phrasing, marker_word, outside_slot, with_kinds
from lexc.dictionary.senses import SenseParts
from lexc.dictionary.slot_kinds import CLAUSE, HEAD, INFINITIVE, usage_of
from lexc.dictionary.uses import Use, parts_of, uses_of
from lexc.lexicon.headwords import SEE_ALSO, among_headwords, links_of
from lexc.lexicon.version import KINDS, Version
from lexc.senses.inventory import inventory_of
from lexc.system.numbers import percent
from lexc.valency.fillers import PERSON, Kinds, by_position

_FILLERS = 5
# A typical word recurs, and has this share of its slot.
_TYPICAL = 0.015
# An idiom's title has the preposition that this share of its clauses have.
_IN_TITLE = 0.6
_LEAST_PASSIVES = 3
# Of the persons in a slot, pronouns and names show about so many.
_PERSONS_SHOWN = 0.4
# A slot shows kinds if this share of its words have one, and then those that this share have.
_WITH_A_KIND = 0.5
_USUAL_KIND = 0.2


def articles(version: Version, lemmas: Sequence[str] = (), examples: int = 3) -> list[Article]:
    """Return the articles of these lemmas or of all, with so many examples for each pattern."""
    test = among_headwords(version, lemmas)
    found, sources = Composer(version).articles(test, version.fillers.counts(test))
    if examples:
        add_examples(sources, version, test, examples)
    return found


class Composer:
    """What the whole version shows of its slots. Articles can then be made a few at a time."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._usage = usage_of(version)
        self._phrasing = Phrasing(version.wording, dict(self._usage.finite.rows()))
        self._vague = set(self._usage.lemmas.filter("is_vague")["lemma"])
        self._are_one_reading = partial(are_one_reading, vague=self._vague)
        self._persons = set(self._usage.lemmas.filter("is_person")["lemma"])
        self.links = links_of(version)
        longer = self.links.filter(link=SEE_ALSO).group_by("lemma").agg("other")
        self._see_also: dict[str, list[str]] = dict(longer.rows())
        self._anywhere: dict[str, int] = {}
        self._inventory = inventory_of(version)
        self._kinds: dict[str, str] = {}
        if stored := version.content_of(KINDS):
            self._kinds = Kinds.model_validate_json(stored).of_lemmas

    def articles(self, test: pl.Expr, fillers: pl.DataFrame) -> tuple[list[Article], Sources]:
        """Of the lemmas that pass the test, without examples. `fillers` are their counts."""
        self._anywhere = dict(fillers.select("filler", "anywhere").unique().rows())
        parts = parts_of(self._version, test)
        words = uses_of(self._version, self._usage, test, by_position(fillers), parts)
        senses = SenseParts(self._inventory, parts)
        found = []
        sources: Sources = []
        for (lemma, category), uses in words.items():
            minor = minor_uses([use for use in uses if use.accepted])
            patterns = self._by_sense(*senses.parted(uses, minor))
            sources += patterns
            see_also = self._see_also.get(lemma, [])
            found.append(Article(lemma, category, [pattern for pattern, _ in patterns], see_also))
        return found, sources

    def _by_sense(self, uses: list[Use], minor: set[Use]) -> Sources:
        """Return the patterns of each sense, the commonest first, and then those that have none."""
        senses: dict[str | None, list[Use]] = defaultdict(list)
        for use in uses:
            senses[use.sense].append(use)
        sizes = {name: sum(use.count for use in own) for name, own in senses.items()}
        found: Sources = []
        for name in sorted(senses, key=lambda name: (not name, -sizes[name], name)):
            found += _in_order(list(self._patterns(senses[name], minor)))
        listed = sorted((source for source in found if source[0].minor), key=lambda s: -s[0].count)
        return [source for source in found if not source[0].minor] + listed

    def _patterns(
        self, uses: list[Use], minor: set[Use]
    ) -> Iterator[tuple[ArticlePattern, list[Use]]]:
        # A pair of frames is not a frame: nothing says which slots of its halves go together.
        if self._version.manifest.bilingual:
            for use in uses:
                yield self._pattern(Merged.of(use), None, is_minor=use in minor), [use]
            return
        variants = _variants_of_idioms(uses, minor)
        attached = {use for others in variants.values() for use in others}
        numbered = [use for use in uses if use not in minor and use not in attached]
        patterns = merge_uses(numbered, self._are_one_reading) if numbered else []
        patterns += [Merged.of(use) for use in uses if use in minor and use not in attached]
        governed = _prepositions(uses)
        for merged in patterns:
            merged.attached += [other for use in merged.layouts for other in variants.get(use, ())]
            first = merged.first
            title = self._phrasing.title(first, governed.get(first.words))
            yield self._pattern(merged, title, is_minor=first in minor), merged.uses

    def _pattern(self, merged: Merged, title: str | None, *, is_minor: bool) -> ArticlePattern:
        counts = merged.choice_counts()
        total = sum(use.count for use in merged.layouts)
        words = _words_by_choice(merged)
        slots = []
        for at, column in enumerate(merged.columns):
            choices = []
            for place in column.choices:
                count = counts[at, place.text]
                typical = {} if is_minor else self._typical(words[at, place.text], count)
                kinds = self._usual_kinds(words[at, place.text])
                choices.append(Choice(*place[:5], count, typical, kinds))
            choices.sort(key=lambda choice: -choice.count)
            share = _rounded(1 - counts[at, None] / total) if total else 1.0
            slots.append(PatternSlot(choices, column.optional, share, choices[0].grammar == HEAD))
        uses = sorted(merged.uses, key=lambda use: -use.count)
        frames = Counter[str]()
        for use in uses:
            frames[use.frame] += use.count
        passives = sum(use.passives for use in uses)
        persons = {choice: self._share_of_persons(found) for choice, found in words.items()}
        sense = self._inventory.sense(merged.first.key.lemma, merged.first.sense)
        return ArticlePattern(
            slots=slots,
            frames=dict(frames),
            subentry=title,
            gloss="; ".join(dict.fromkeys(use.gloss for use in uses if use.gloss)) or None,
            also=sorted(frames.keys() - {use.frame for use in merged.layouts}),
            minor=is_minor,
            reading=self._phrasing.reading(merged, persons),
            mostly_passive=passives >= _LEAST_PASSIVES and 2 * passives > frames.total(),
            sense=sense.name if sense else None,
            sense_gloss=sense.gloss if sense else None,
            with_kinds=with_kinds(merged.first.key.lemma, slots),
        )

    def _typical(self, words: Counter[str], clauses: int) -> dict[str, int]:
        """Rank by Dice's coefficient, which discounts the words that fill any slot."""
        least = max(2, _TYPICAL * clauses)
        total = words.total()
        ranked = [
            (-count / (total + self._anywhere[word]), word)
            for word, count in words.items()
            if count >= least and word not in self._vague
        ]
        return {word: words[word] for _, word in nsmallest(_FILLERS, ranked)}

    def _kinds_among(self, words: Counter[str]) -> Counter[str]:
        """Count the kinds of a slot's words, if enough of them have one to speak for all."""
        kinds = Counter[str]()
        for word in words.keys() & self._kinds.keys():
            kinds[self._kinds[word]] += words[word]
        return kinds if kinds.total() >= max(2, _WITH_A_KIND * words.total()) else Counter()

    def _usual_kinds(self, words: Counter[str]) -> list[str]:
        kinds = self._kinds_among(words)
        ranked = sorted(kinds, key=lambda kind: (-kinds[kind], kind))
        return [kind for kind in ranked if kinds[kind] >= max(2, _USUAL_KIND * words.total())]

    def _share_of_persons(self, words: Counter[str]) -> float:
        kinds = self._kinds_among(words)
        if kinds:
            return kinds[PERSON] / kinds.total()
        shown = sum(count for word, count in words.items() if word in self._persons)
        return min(1, shown / _PERSONS_SHOWN / max(1, words.total()))


def _words_by_choice(merged: Merged) -> dict[tuple[int, str], Counter[str]]:
    """A clause has no typical word, and a fixed word is in the title."""
    words: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for use, layout in merged.layouts.items():
        for position, (at, place) in enumerate(zip(layout, use.places, strict=True)):
            if place.kind not in (HEAD, CLAUSE, INFINITIVE) and not place.word:
                words[at, place.text].update(use.fillers[position])
    return words


def _variants_of_idioms(uses: Sequence[Use], minor: set[Use]) -> dict[Use, list[Use]]:
    """Trees differ on whether an idiom's words are slots: *of* may hang under *care* or *take*.

    Return the others that differ only so from a use, which is the one that spells the most.
    """
    groups: dict[object, list[Use]] = defaultdict(list)
    for use in uses:
        if use.idiom and not use.verdict:
            free = [place.text for place in use.places if not place.word]
            groups[frozenset(use.words), *sorted(filter(None, [*free, outside_slot(use)]))].append(
                use
            )
    variants = {}
    for group in groups.values():
        fullest = max(group, key=lambda use: len(use.texts))
        if not minor.issuperset(group):
            minor.difference_update(group)
        variants[fullest] = [use for use in group if use is not fullest]
    return variants


def _prepositions(uses: Sequence[Use]) -> dict[tuple[str, ...], str]:
    """Return the preposition that an idiom nearly always has, by the idiom's words."""
    counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for use in uses:
        if use.idiom:
            counts[use.words][marker_word(use.idiom.governs or "")] += use.count
    return {
        words: marker
        for words, markers in counts.items()
        for marker, count in markers.items()
        if marker and count >= _IN_TITLE * markers.total()
    }


def _rounded(share: float) -> float:
    """Keep three decimals, unless they would print as another percentage."""
    short = round(share, 3)
    return short if short == share or percent(short) == percent(share) else share


def _in_order(patterns: Sources) -> Sources:
    """Put the commonest first, and then move each that the lexicographer has given a number."""
    sections: dict[str | None, Sources] = defaultdict(list)
    ranked = sorted(patterns, key=lambda source: -source[0].count)
    for source in ranked:
        if not source[0].minor:
            sections[source[0].subentry].append(source)
    for section in sections.values():
        places = [(_place(uses), (pattern, uses)) for pattern, uses in section]
        section[:] = [source for place, source in places if not place]
        for place, source in sorted(places, key=lambda placed: placed[0]):
            if place:
                section.insert(place - 1, source)
    totals = {title: sum(pattern.count for pattern, _ in own) for title, own in sections.items()}
    titles = sorted(sections, key=lambda title: (bool(title), -totals[title], title or ""))
    numbered = [source for title in titles for source in sections[title]]
    return numbered + [source for source in ranked if source[0].minor]


def _place(uses: Sequence[Use]) -> int:
    places = (use.verdict.place for use in uses if use.verdict and use.verdict.place)
    return min(map(int, places), default=0)
