"""Whether two slots of a word exclude each other and fill one function."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import polars as pl

from lexc.dictionary.uses import CLAUSE, INFINITIVE, OBJECT, OBLIQUE, SUBJECT, Place, Use, Uses
from lexc.match.entry_key import HEADWORD
from lexc.match.frame_columns import slots_of

_CLAUSAL = {CLAUSE, INFINITIVE}
# Two slots exclude each other if at most this share of the rarer one's clauses have both.
_TOGETHER = 0.1
# Two markers are alike if the sets of words that take them have this cosine.
_LIKE_MARKERS = 0.25
_SHARED_FILLERS = 0.25
_Name = tuple[str, str]


def _name(place: Place) -> _Name:
    return place.function, place.text


class _Meetings:
    """How many clauses have each slot, and each two."""

    def __init__(self, uses: Iterable[Use]) -> None:
        self.single, self.both = Counter[_Name](), Counter[tuple[_Name, _Name]]()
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
        kind, beside = pl.col("kind"), pl.col("is_beside")
        places = uses.places.select("entry", "text", "kind")
        owners = uses.entries.select("category", word=pl.struct(HEADWORD).hash())[places["entry"]]
        obliques = (
            places.hstack(owners)
            .with_columns(is_beside=(kind == CLAUSE).any().over("entry"))
            .with_columns(has_clause=beside.any().over("word"))
            .filter(kind == OBLIQUE)
        )
        # An addressee stands beside a clause. A topic stands in its place.
        by_text = obliques.filter("has_clause").group_by("text")
        counts = by_text.agg(beside=beside.sum(), apart=(~beside).sum()).filter(pl.col("apart") > 0)
        self.topics = set(counts.filter(pl.col("beside") <= _TOGETHER * pl.col("apart"))["text"])
        takers = obliques.group_by("category", "text").agg(pl.col("word").unique())
        self._takers = {(category, text): set(own) for category, text, own in takers.rows()}
        self.texts = list({text for _, text in self._takers})
        self._alike: dict[tuple[str, str, str], bool] = {}

    def have_like_takers(self, category: str, one: str, other: str) -> bool:
        if (key := (category, one, other)) not in self._alike:
            first, second = (self._takers[category, text] for text in (one, other))
            least = _LIKE_MARKERS**2 * len(first) * len(second)
            self._alike[key] = len(first & second) ** 2 >= least
        return self._alike[key]


class Rivalry:
    def __init__(
        self,
        words: Mapping[tuple[str, str], Sequence[Use]],
        fillers: pl.DataFrame,
        obliques: Obliques,
    ) -> None:
        self._words, self._obliques = words, obliques
        self._meetings: dict[tuple[str, str], _Meetings] = {}
        nouns = fillers.filter(~pl.col("is_vague")).with_columns(
            text=slots_of().list.get("position")
        )
        nouns = (
            nouns.filter(pl.col("text").is_in(obliques.texts))
            .group_by("lemma", "text")
            .agg("filler")
        )
        self._fillers = {(lemma, text): set(own) for lemma, text, own in nouns.rows()}

    def allows(self, word: tuple[str, str], one: Place, other: Place) -> bool:
        if word not in self._meetings:
            self._meetings[word] = _Meetings(self._words[word])
        return self._have_one_function(word, one, other) and self._meetings[word].exclude(
            one, other
        )

    def _have_one_function(self, word: tuple[str, str], one: Place, other: Place) -> bool:
        kinds = {one.kind, other.kind}
        if kinds == {SUBJECT} or kinds <= _CLAUSAL:
            return True
        if kinds == {OBJECT, CLAUSE}:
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
