"""Merge a headword's entries into patterns with optional and alternative slots.

A pattern starts as the commonest entry that is left, and widens by one slot at a time. Its
*readings* are the frames that it stands for: one for each choice among its slots.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import polars as pl

from lexc.dictionary.uses import (
    CLAUSE,
    HEAD,
    INFINITIVE,
    OBJECT,
    OBLIQUE,
    PREDICATIVE,
    SUBJECT,
    Place,
    Use,
    Uses,
)
from lexc.match.entry_key import HEADWORD
from lexc.match.frame_columns import slots_of

Texts = tuple[str, ...]
# The column in which each slot of a frame stands.
Layout = tuple[int, ...]
# Of a pattern's readings, these shares may be no accepted entry, and may never have been seen.
_NOT_ACCEPTED = 1 / 3
_UNSEEN = 1 / 6
# The evidence is against a reading if chance would give it this many times its clauses, or of
# one that was never seen, this many clauses.
_TOO_FEW = 6
_MISSED = 2
# A slot that under this share of a pattern's clauses have, or lack, is another use of the word
# or a mistake. One clause alone must be a larger share.
_STRAY = 0.05
_STRAY_ALONE = 0.13
_MOST_READINGS = 64
_CLAUSAL = {CLAUSE, INFINITIVE}
# Two slots exclude each other if at most this share of the rarer one's clauses have both.
_TOGETHER = 0.1
# Two markers are alike if the sets of words that take them have this cosine.
_LIKE_MARKERS = 0.25
_SHARED_FILLERS = 0.25
_Name = tuple[str, str]


class _Column(NamedTuple):
    choices: tuple[Place, ...]
    optional: bool = False


Columns = tuple[_Column, ...]


@dataclass(frozen=True)
class Grounds:
    """A word's frames that were `seen` and not accepted, and that the lexicographer rejected."""

    seen: Mapping[Texts, int]
    rejected: Collection[Texts]
    are_alternatives: Callable[[Place, Place], bool]


@dataclass
class Merged:
    """A growing pattern. The lexicographer merged in the `attached`, which no reading spells."""

    columns: Columns
    uses: list[Use]
    layouts: dict[Texts, Layout]
    attached: list[Use] = field(default_factory=list)

    @classmethod
    def of(cls, use: Use) -> "Merged":
        columns = tuple(_Column((place,)) for place in use.places)
        return cls(columns, [use], {use.texts: tuple(range(len(columns)))})


def merge_entries(uses: Sequence[Use], grounds: Grounds) -> list[Merged]:
    """Put each of a headword's entries, which come commonest first, into exactly one pattern."""
    return [Merged.of(uses[0])] if len(uses) == 1 else _Merger(uses, grounds).patterns()


class _Merger:
    def __init__(self, uses: Sequence[Use], grounds: Grounds) -> None:
        self._grounds = grounds
        self._accepted = {use.texts: use for use in uses}
        self._left = dict(self._accepted)
        self._partners = _partners(uses)

    def patterns(self) -> list[Merged]:
        found = []
        # The lexicographer's merges have the first choice of entries.
        for seed in sorted(self._left.values(), key=lambda use: not self._partners[use.frame]):
            if self._left.pop(seed.texts, None):
                pattern = Merged.of(seed)
                for use in self._partners[seed.frame]:
                    if use.texts in self._left and not self._widen(pattern, use, is_asked=True):
                        pattern.attached.append(self._left.pop(use.texts))
                self._fill(pattern)
                found.append(pattern)
        return found

    def _fill(self, pattern: Merged) -> None:
        """Go round the entries until each has been tried on the pattern as it ends."""
        waiting = deque(use for use in self._left.values() if use.words == pattern.uses[0].words)
        known = {text for use in pattern.uses for text in use.texts}
        failures = 0
        while failures < len(waiting):
            use = waiting.popleft()
            if use.texts not in self._left:
                continue
            if len(set(use.texts) - known) < 2 and self._widen(pattern, use):
                known |= set(use.texts)
                failures = 0
            else:
                waiting.append(use)
                failures += 1

    def _widen(self, pattern: Merged, use: Use, *, is_asked: bool = False) -> bool:
        steps = sorted(self._steps(pattern, use, is_asked), key=lambda step: step[0])
        for _, columns in steps:
            layouts = _layouts(columns)
            if layouts is None:
                continue
            added = [texts for texts in layouts if texts not in pattern.layouts]
            joining = [self._accepted[texts] for texts in added if texts in self._accepted]
            wider = Merged(columns, [*pattern.uses, *joining], layouts, pattern.attached)
            if self._may_join(wider, joining) and self._fits_evidence(wider, is_asked):
                pattern.columns = columns
                pattern.uses = wider.uses
                pattern.layouts = layouts
                for joined in joining:
                    del self._left[joined.texts]
                return True
        return False

    def _steps(self, pattern: Merged, use: Use, is_asked: bool) -> Iterator[tuple[int, Columns]]:
        """Yield each one change that makes `use` a reading, after how many functions it mixes."""
        columns = pattern.columns
        new = use.texts

        def may_add(column: int, place: Place) -> bool:
            choices = columns[column].choices
            if HEAD in (place.kind, choices[0].kind):
                return False
            return is_asked or all(
                self._grounds.are_alternatives(choice, place) for choice in choices
            )

        def may_lack(place: Place, having: int, lacking: int) -> bool:
            # *Make it* and *make it clear* are two verbs, as are *take* and *take an hour to dry*.
            is_own_sense = place.kind == PREDICATIVE or (
                place.kind == INFINITIVE and 2 * having < lacking
            )
            least = _STRAY_ALONE if use.count == 1 else _STRAY
            is_stray = use.count < least * (having + lacking)
            return place.kind != HEAD and (is_asked or not (is_own_sense or is_stray or place.word))

        def with_choice(column: int, place: Place) -> Columns:
            wider = columns[column]._replace(choices=(*columns[column].choices, place))
            return (*columns[:column], wider, *columns[column + 1 :])

        total = sum(merged.count for merged in pattern.uses)
        for old, layout in pattern.layouts.items():
            for at, in_old, in_new in _single_changes(old, new):
                kept = zip(
                    layout[:at] + layout[at + in_old :],
                    use.places[:at] + use.places[at + in_new :],
                    strict=True,
                )
                pairs = [(columns[column].choices[0], place) for column, place in kept]
                if not is_asked and _changes_subject(pairs, columns, use):
                    continue
                mixed = sum(one.function != other.function for one, other in pairs)
                if in_old and in_new:
                    if may_add(layout[at], use.places[at]):
                        yield mixed, with_choice(layout[at], use.places[at])
                elif in_old:
                    column = layout[at]
                    if all(may_lack(place, total, use.count) for place in columns[column].choices):
                        optional = columns[column]._replace(optional=True)
                        yield mixed, (*columns[:column], optional, *columns[column + 1 :])
                elif may_lack(use.places[at], use.count, total):
                    place = use.places[at]
                    start = layout[at - 1] + 1 if at else 0
                    end = layout[at] if at < len(layout) else len(columns)
                    for column in range(start, end):
                        if may_add(column, place):
                            yield mixed, with_choice(column, place)
                    for column in range(start, end + 1):
                        yield mixed, (*columns[:column], _Column((place,), True), *columns[column:])

    def _may_join(self, wider: Merged, joining: Sequence[Use]) -> bool:
        """Entries with different glosses are different senses, unless they were merged."""
        first = wider.uses[0]
        asked = [first, *self._partners[first.frame]]
        glosses = {use.gloss for use in asked if use.gloss}
        unasked = [use for use in wider.uses if use not in asked]
        return (
            all(use.texts in self._left for use in joining)
            and not any(self._partners[use.frame] for use in unasked)
            and all(use.words == first.words for use in unasked)
            and len(glosses | {use.gloss for use in unasked if use.gloss}) <= max(1, len(glosses))
        )

    def _fits_evidence(self, wider: Merged, is_asked: bool) -> bool:
        gaps = [texts for texts in wider.layouts if texts not in self._accepted]
        if any(texts in self._grounds.rejected for texts in gaps):
            return False
        unseen = [texts for texts in gaps if texts not in self._grounds.seen]
        size = len(wider.layouts)
        if len(gaps) > _NOT_ACCEPTED * size or len(unseen) > _UNSEEN * size:
            return False
        counts = {use.texts: use.count for use in wider.uses}
        return is_asked or all(
            chance < max(_MISSED, _TOO_FEW * counts.get(texts, self._grounds.seen.get(texts, 0)))
            for texts, chance in _expected(wider)
        )


@lru_cache(maxsize=1 << 16)
def _single_changes(old: Texts, new: Texts) -> list[tuple[int, int, int]]:
    """List each place at which one change makes `new` of `old`, and the slots each has there."""
    if abs(len(old) - len(new)) > 1:
        return []
    in_old = int(len(old) >= len(new))
    in_new = int(len(new) >= len(old))
    return [
        (at, in_old, in_new)
        for at in range(max(len(old), len(new)))
        if old[:at] == new[:at] and old[at + in_old :] == new[at + in_new :]
    ]


def _partners(uses: Sequence[Use]) -> dict[str, list[Use]]:
    """For each frame, the others that a chain of the lexicographer's merges joins it to."""
    groups = {use.frame: {use.frame} for use in uses}
    for use in uses:
        if use.merge and use.merge in groups:
            joined = groups[use.frame] | groups[use.merge]
            groups |= dict.fromkeys(joined, joined)
    found: dict[str, list[Use]] = defaultdict(list)
    for use in uses:
        for frame in groups[use.frame] - {use.frame}:
            found[frame].append(use)
    return found


def _changes_subject(pairs: Sequence[tuple[Place, Place]], columns: Columns, use: Use) -> bool:
    """*The ice melted* is not *she melted the ice* without its object."""
    for earlier, place in pairs:
        if (earlier.kind == SUBJECT) != (place.kind == SUBJECT):
            return True
        if earlier.kind == SUBJECT and earlier.role and place.role and earlier.role != place.role:
            if any(column.choices[0].role == place.role for column in columns):
                return True
            if any(other.role == earlier.role for other in use.places):
                return True
    return False


def _layouts(columns: Columns) -> dict[Texts, Layout] | None:
    """None if there are too many readings to take in, or if one can be read in two ways."""
    return _readings(
        tuple((tuple(p.text for p in column.choices), column.optional) for column in columns)
    )


# Most words have the same few patterns.
@lru_cache(maxsize=1 << 12)
def _readings(columns: tuple[tuple[Texts, bool], ...]) -> dict[Texts, Layout] | None:
    options: list[list[tuple[tuple[str, int], ...]]] = []
    for at, (texts, optional) in enumerate(columns):
        options.append([((text, at),) for text in texts])
        if optional:
            options[-1].append(())
    size = prod(map(len, options))
    if size > _MOST_READINGS:
        return None
    readings = ([slot for chosen in one for slot in chosen] for one in product(*options))
    found = {tuple(text for text, _ in slots): tuple(at for _, at in slots) for slots in readings}
    return found if len(found) == size else None


def choice_counts(pattern: Merged) -> dict[tuple[int, str | None], int]:
    """The clauses with each choice in each column; None is for leaving it out."""
    counts: dict[tuple[int, str | None], int] = defaultdict(int)
    for use in pattern.uses:
        chosen = dict(zip(pattern.layouts[use.texts], use.texts, strict=True))
        for column in range(len(pattern.columns)):
            counts[column, chosen.get(column)] += use.count
    return counts


def _expected(pattern: Merged) -> Iterator[tuple[Texts, float]]:
    """The clauses that each reading would have if the columns were independent."""
    varying = [
        at for at, column in enumerate(pattern.columns) if column.optional or column.choices[1:]
    ]
    if varying[1:]:
        counts = choice_counts(pattern)
        total = max(1, sum(use.count for use in pattern.uses))
        for texts, layout in pattern.layouts.items():
            chosen = dict(zip(layout, texts, strict=True))
            yield texts, total * prod(counts[at, chosen.get(at)] / total for at in varying)


def _name(place: Place) -> _Name:
    return place.function, place.text


class _Meetings:
    """How many clauses have each slot, and each two."""

    def __init__(self, uses: Iterable[Use]) -> None:
        self.single = Counter[_Name]()
        self.both = Counter[tuple[_Name, _Name]]()
        for use in uses:
            names = sorted(set(map(_name, use.places)))
            for name in names:
                self.single[name] += use.count
            for pair in combinations(names, 2):
                self.both[pair] += use.count

    def exclude(self, one: Place, other: Place) -> bool:
        first, second = sorted((_name(one), _name(other)))
        return self.both[first, second] <= _TOGETHER * min(self.single[first], self.single[second])


class Obliques:
    """What the whole lexicon shows of each oblique slot, such as `PP(about)`."""

    def __init__(self, uses: Uses) -> None:
        kind = pl.col("kind")
        beside = pl.col("is_beside")
        places = uses.places.select("entry", "text", "kind")
        owners = uses.entries.select(HEADWORD)[places["entry"]]
        obliques = (
            places.hstack(owners)
            .with_columns(is_beside=(kind == CLAUSE).any().over("entry"))
            .with_columns(has_clause=beside.any().over(HEADWORD))
            .filter(kind == OBLIQUE)
            .with_columns(pl.col("text").cast(pl.String))
        )
        # An addressee stands beside a clause. A topic stands in its place.
        by_text = obliques.filter("has_clause").group_by("text")
        counts = by_text.agg(beside=beside.sum(), apart=(~beside).sum()).filter(pl.col("apart") > 0)
        self.topics = set(counts.filter(pl.col("beside") <= _TOGETHER * pl.col("apart"))["text"])
        self._takers = obliques.select(*HEADWORD, "text").unique()
        self.texts = self._takers["text"].unique().to_list()
        self._alike = _with_like_takers(self._takers)
        self._like_pairs = set(self._alike.select("category", "text", "other").unique().rows())

    def have_like_takers(self, category: str, one: str, other: str) -> bool:
        return (category, one, other) in self._like_pairs

    def by_lemma(self) -> list[pl.DataFrame]:
        """Return which of each lemma's obliques are topics, and which two of them are alike."""
        return [self._takers.filter(pl.col("text").is_in(self.topics)), self._alike]


def _with_like_takers(takers: pl.DataFrame) -> pl.DataFrame:
    """Pair each `text` of a headword with each `other` of its own that much the same words take."""
    takers = takers.with_columns(words=pl.len().over("category", "text").cast(pl.Int64))
    pairs = takers.join(takers.rename({"text": "other", "words": "other_words"}), HEADWORD)
    shared = pl.len().over("category", "text", "other").cast(pl.Int64)
    least = _LIKE_MARKERS**2 * pl.col("words") * pl.col("other_words")
    return pairs.filter(shared * shared >= least).select(*HEADWORD, "text", "other")


class Rivalry:
    """Tells whether two slots of a word exclude each other and fill one function."""

    def __init__(
        self,
        words: Mapping[tuple[str, str], Sequence[Use]],
        fillers: pl.DataFrame,
        obliques: Obliques,
    ) -> None:
        self._words = words
        self._obliques = obliques
        self._meetings: dict[tuple[str, str], _Meetings] = {}
        nouns = fillers.filter(~pl.col("is_vague"))
        nouns = nouns.with_columns(text=slots_of().list.get("position"))
        nouns = nouns.filter(pl.col("text").is_in(obliques.texts))
        by_slot = nouns.group_by("lemma", "text").agg("filler")
        self._fillers = {(lemma, text): set(found) for lemma, text, found in by_slot.rows()}

    def allows(self, word: tuple[str, str], one: Place, other: Place) -> bool:
        if word not in self._meetings:
            self._meetings[word] = _Meetings(self._words[word])
        meetings = self._meetings[word]
        return self._have_one_function(word, one, other) and meetings.exclude(one, other)

    def _have_one_function(self, word: tuple[str, str], one: Place, other: Place) -> bool:
        kinds = {one.kind, other.kind}
        if kinds == {SUBJECT} or kinds <= _CLAUSAL or kinds == {OBJECT, CLAUSE}:
            return True
        if kinds == {OBLIQUE, CLAUSE}:
            return (one if one.kind == OBLIQUE else other).text in self._obliques.topics
        if kinds == {OBJECT, INFINITIVE}:
            return self._are_balanced(word, one, other)
        if one.function != other.function or len(kinds) > 1:
            return False
        if kinds != {OBLIQUE}:
            return True
        if one.role and other.role:
            return one.role == other.role
        return self._are_alike(word, one.text, other.text)

    def _are_balanced(self, word: tuple[str, str], one: Place, other: Place) -> bool:
        """An infinitive that is rare beside an object is usually a purpose or an idiom."""
        counts = [self._meetings[word].single[_name(place)] for place in (one, other)]
        return 4 * min(counts) >= max(counts)

    def _are_alike(self, word: tuple[str, str], one: str, other: str) -> bool:
        """Prepositions often tell senses apart, so something must speak for two being one."""
        lemma, category = word
        first, second = (self._fillers.get((lemma, text), set()) for text in (one, other))
        shared = len(first & second)
        if shared and shared >= _SHARED_FILLERS * min(len(first), len(second)):
            return True
        return self._obliques.have_like_takers(category, one, other)
