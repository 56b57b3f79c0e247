"""The article of each headword: its patterns, with their counts, fillers and examples."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import polars as pl

from lexc.dictionary.patterns import (
    Grounds,
    Merged,
    Obliques,
    Rivalry,
    Texts,
    choice_counts,
    merge_entries,
)
from lexc.dictionary.uses import CLAUSE, HEAD, INFINITIVE, Use, Uses
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.good_examples import citation
from lexc.lexicon.headwords import known_verb, ranked_examples
from lexc.lexicon.version import Version
from lexc.match.entry_key import PRINTED_ENTRY, PRINTED_LEMMA_FRAME, EntryKey
from lexc.match.frame_columns import FRAME
from lexc.model.frames import Frame
from lexc.system.numbers import percent
from lexc.valency.fillers import by_position, log_dice

_FILLERS = 5
# A typical word recurs, and has this share of its slot.
_TYPICAL = 0.015
# An example that shows another frame is preferred to one with this many points fewer against it.
_VARIETY = 4
_COUNT = pl.col("count")
_QUOTED = ("text", "phrases", "frame", "sent_id", "file", "priority", "pinned")


@dataclass(frozen=True)
class Choice:
    """One way to fill a slot, such as `PP(about)`. `fillers` has typical words and their counts."""

    text: str
    function: str
    role: str | None
    count: int
    fillers: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class PatternSlot:
    """A slot of a pattern, with its `share` of the clauses. The headword's place `is_head`."""

    choices: list[Choice]
    optional: bool
    share: float
    is_head: bool

    @property
    def percent(self) -> str:
        return percent(self.share)

    def __str__(self) -> str:
        text = " | ".join(choice.text for choice in self.choices)
        text = f"{{{text}}}" if self.choices[1:] else text
        return f"({text})" if self.optional else text


@dataclass(frozen=True)
class Quotation:
    """An example. `phrases` are runs of `text`, each with the slot `type` that it fills or None."""

    text: str
    phrases: list[dict[str, Any]]
    frame: str
    sent_id: str
    file: str
    citation: str
    pinned: bool


@dataclass(frozen=True)
class ArticlePattern:
    """A numbered pattern. `frames` has the count of each entry that it covers, commonest first.

    `subentry` is the headword with its particle or fixed words. `also` lists the frames that the
    lexicographer merged in, and that the slots do not spell.
    """

    slots: list[PatternSlot]
    frames: dict[str, int]
    subentry: str | None
    gloss: str | None
    also: list[str]
    examples: list[Quotation] = field(default_factory=list)

    @property
    def count(self) -> int:
        return sum(self.frames.values())

    @property
    def fillers(self) -> list[tuple[str, list[str]]]:
        """The typical words of each slot that has any. Slots that look alike go by function."""
        choices = [choice for slot in self.slots for choice in slot.choices]
        texts = Counter(choice.text for choice in choices)
        return [
            (choice.function if texts[choice.text] > 1 else choice.text, list(choice.fillers))
            for choice in choices
            if choice.fillers
        ]

    @property
    def listed_fillers(self) -> str:
        return "; ".join(f"{name} {', '.join(words)}" for name, words in self.fillers)

    @property
    def listed_frames(self) -> str:
        return "; ".join(f"{frame} {count}" for frame, count in self.frames.items())

    @property
    def listed_shares(self) -> str:
        return "; ".join(f"{slot} {slot.percent}" for slot in self.slots if slot.optional)

    def __str__(self) -> str:
        return " ".join(map(str, self.slots))


@dataclass(frozen=True)
class Article:
    """A headword's `patterns`: its own and then each sub-entry's, the commonest first."""

    lemma: str
    category: str
    patterns: list[ArticlePattern]

    @property
    def count(self) -> int:
        return sum(pattern.count for pattern in self.patterns)

    @property
    def sections(self) -> dict[str | None, list[ArticlePattern]]:
        """The patterns by sub-entry; None is for the plain headword."""
        found: dict[str | None, list[ArticlePattern]] = {}
        for pattern in self.patterns:
            found.setdefault(pattern.subentry, []).append(pattern)
        return found

    def records(self) -> Iterator[dict[str, Any]]:
        for pattern in self.patterns:
            first = {"lemma": self.lemma, "category": self.category, "pattern": str(pattern)}
            frames = {"frames": list(pattern.frames), "frame_counts": list(pattern.frames.values())}
            yield first | {"count": pattern.count} | asdict(pattern) | frames


def articles(version: Version, lemma: str | None = None, examples: int = 3) -> list[Article]:
    """Return every headword's article, or one lemma's, with so many examples for each pattern."""
    test = pl.lit(True)
    if lemma is not None:
        test = pl.col("lemma").is_in(version.headwords_with(lemma) or [known_verb(version, lemma)])
    found = ArticleSource(version).articles(test, by_position(version.fillers.counts(test)))
    if examples:
        _add_examples(found, version, test, examples)
    return found


class ArticleSource:
    """What the whole version shows of its slots. Articles can then be made a few at a time."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._uses = Uses(version)
        self._obliques = Obliques(self._uses)

    def from_other_words(self) -> list[pl.DataFrame]:
        """Return all that other words' verdicts can change of a `lemma`'s article, as its rows.

        A report makes an article again only if these differ, or the word's own entries do.
        """
        return self._obliques.by_lemma()

    def articles(self, test: pl.Expr, fillers: pl.DataFrame) -> list[Article]:
        """Of the lemmas that pass the test, without examples.

        `fillers` are theirs `by_position`.
        """
        version = self._version
        fillers = self._uses.marked(fillers)
        words = self._uses.by_headword(test, fillers)
        alternatives = Rivalry(words, fillers, self._obliques)
        seen: dict[str, dict[Texts, int]] = defaultdict(dict)
        rejected: dict[str, set[Texts]] = defaultdict(set)
        others = version.entries.filter(~pl.col("accepted"), test)
        for name, slots, count in others.select("lemma", "slots", "count").rows():
            seen[name][tuple(slots)] = count
        for verdict in version.manifest.decisions:
            if verdict.decision == "reject":
                rejected[verdict.lemma].add(tuple(map(str, Frame.parse(verdict.frame))))

        found: list[Article] = []
        places: list[_Filled] = []
        for word, entries in words.items():
            name = word[0]
            grounds = Grounds(seen[name], rejected[name], partial(alternatives.allows, word))
            # A pair of frames is not a frame: nothing says which slots of its halves go together.
            is_pair = version.manifest.bilingual
            merged = list(map(Merged.of, entries)) if is_pair else merge_entries(entries, grounds)
            patterns = [_pattern(name, one, is_pair) for one in merged]
            for one, pattern in zip(merged, patterns, strict=True):
                # A word that is seen once is not typical.
                places += _filled_places(one, pattern) if pattern.count > 1 else ()
            found.append(Article(*word, _in_order(patterns)))
        _add_fillers(places, fillers)
        return found


def _pattern(lemma: str, merged: Merged, is_pair: bool) -> ArticlePattern:
    counts = choice_counts(merged)
    total = sum(use.count for use in merged.uses)
    slots = []
    for at, column in enumerate(merged.columns):
        choices = [Choice(p.text, p.function, p.role, counts[at, p.text]) for p in column.choices]
        choices.sort(key=lambda choice: -choice.count)
        share = _rounded(1 - counts[at, None] / total) if total else 1.0
        slots.append(PatternSlot(choices, column.optional, share, column.choices[0].kind == HEAD))
    uses = sorted([*merged.uses, *merged.attached], key=lambda use: -use.count)
    return ArticlePattern(
        slots,
        {use.frame: use.count for use in uses},
        None if is_pair else _subentry(lemma, merged.uses[0]),
        "; ".join(dict.fromkeys(use.gloss for use in uses if use.gloss)) or None,
        [use.frame for use in merged.attached],
    )


def _rounded(share: float) -> float:
    """Keep three decimals, unless they would print as another percentage."""
    short = round(share, 3)
    return short if short == share or percent(short) == percent(share) else share


def _subentry(lemma: str, use: Use) -> str | None:
    words = [lemma if place.kind == HEAD else place.word for place in use.places]
    title = " ".join(filter(None, words))
    return title if any(place.word for place in use.places) else None


def _in_order(patterns: list[ArticlePattern]) -> list[ArticlePattern]:
    totals: dict[str | None, int] = defaultdict(int)
    for pattern in patterns:
        totals[pattern.subentry] += pattern.count
    return sorted(
        patterns, key=lambda p: (bool(p.subentry), -totals[p.subentry], p.subentry or "", -p.count)
    )


_Filled = tuple[EntryKey, int, Choice]


def _filled_places(merged: Merged, pattern: ArticlePattern) -> Iterator[_Filled]:
    """A clause has no typical word, and a fixed word is in the title."""
    for use in merged.uses:
        columns = merged.layouts[use.texts]
        for position, (at, place) in enumerate(zip(columns, use.places, strict=True)):
            if place.kind not in (HEAD, CLAUSE, INFINITIVE) and not place.word:
                choice = next(
                    other for other in pattern.slots[at].choices if other.text == place.text
                )
                if choice.function == place.function:
                    yield use.key, position, choice


def _add_fillers(places: Sequence[_Filled], fillers: pl.DataFrame) -> None:
    """logDice discounts the words that fill any slot."""
    numbers: dict[int, int] = {}
    table = pl.DataFrame(
        [
            (*key, position, numbers.setdefault(id(choice), row), choice.count)
            for row, (key, position, choice) in enumerate(places)
        ],
        dict.fromkeys(PRINTED_ENTRY, pl.String)
        | {"position": pl.Int32}
        | dict.fromkeys(("choice", "clauses"), pl.Int64),
        orient="row",
    )
    score = log_dice(_COUNT, _COUNT.sum().over("choice"), pl.col("anywhere"))
    best = (
        fillers.filter(~pl.col("is_vague"))
        .with_columns(FRAME)
        .join(table, [*PRINTED_ENTRY, "position"], nulls_equal=True)
        .group_by("choice", "filler")
        .agg(_COUNT.sum(), pl.first("anywhere", "clauses"))
        .with_columns(score=score)
        .filter(_COUNT > 1, _TYPICAL * pl.col("clauses") <= _COUNT)
        .sort("score", "filler", descending=[True, False])
        .filter(pl.int_range(pl.len()).over("choice") < _FILLERS)
    )
    for row, filler, count in best.select("choice", "filler", "count").rows():
        places[row][-1].fillers[filler] = count


def quoted_rows(
    found: Sequence[Article], ranked: pl.DataFrame, most: int
) -> list[tuple[ArticlePattern, int]]:
    """Choose each pattern's examples, as rows of `ranked_examples`.

    They are all that are pinned, and then the best, with a lead for frames that are not yet shown.
    """
    patterns = [(article.lemma, pattern) for article in found for pattern in article.patterns]
    # A frame that is rare in its pattern should not be the first that a reader sees.
    frames = pl.DataFrame(
        [
            (lemma, frame, number, _VARIETY * (1 - count / max(1, *pattern.frames.values())))
            for number, (lemma, pattern) in enumerate(patterns)
            for frame, count in pattern.frames.items()
        ],
        {"lemma": pl.String, "frame": pl.String, "number": pl.Int64, "rarity": pl.Float64},
        orient="row",
    )
    shown = pl.int_range(pl.len()).over(PRINTED_LEMMA_FRAME)
    points = pl.col("flaws") + pl.col("rarity") + _VARIETY * pl.col("shown")
    chosen = (
        ranked.select(*PRINTED_LEMMA_FRAME, "flaws", "pinned", "digest", shown=shown)
        .with_row_index("row")
        .join(frames, PRINTED_LEMMA_FRAME)
        .sort("number", pl.when("pinned").then(-1).otherwise(points), "row")
        .unique(["number", "digest"], keep="first", maintain_order=True)
        .filter((pl.int_range(pl.len()).over("number") < most) | pl.col("pinned"))
    )
    return [(patterns[number][1], row) for number, row in chosen.select("number", "row").rows()]


def _add_examples(found: Sequence[Article], version: Version, test: pl.Expr, most: int) -> None:
    ranked, words = ranked_examples(version, test)
    chosen = quoted_rows(found, ranked, most)
    if not chosen:
        return
    quoted = with_phrases(ranked[[row for _, row in chosen]], words)
    for (pattern, _), row in zip(chosen, quoted.select(_QUOTED).to_dicts(), strict=True):
        cited = citation(row["sent_id"], row.pop("priority"))
        pattern.examples.append(Quotation(**row, citation=cited))
