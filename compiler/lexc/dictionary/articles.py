"""The article of a headword: its patterns, with their counts, fillers and examples."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import product
from typing import Any

from lexc.dictionary.uses import Use
from lexc.system.numbers import percent

_COMMON_PATTERN = 10


@dataclass(frozen=True)
class Choice:
    """One way to fill a slot, such as `PP(about)`. `fillers` has typical words and their counts.

    `function` is the slot's name in the rules, `grammar` its kind in any language, and `word` is
    set if it never varies. `kinds` are those that its fillers usually have.
    """

    text: str
    function: str
    grammar: str
    role: str | None
    word: str | None
    count: int
    fillers: dict[str, int] = field(default_factory=dict)
    kinds: list[str] = field(default_factory=list)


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
    # Whether it shows an alternative or optional slot that no earlier example does.
    is_needed: bool


@dataclass(frozen=True)
class ArticlePattern:
    """A pattern. `frames` has the clauses that it takes from each entry, commonest first.

    `subentry` is the headword with its particle or fixed words. `also` lists the frames that the
    slots do not spell. A `minor` pattern has no number, and is only listed as also attested.
    `with_kinds` spells it with its slots' usual kinds, as in `[person] run [group]`.
    """

    slots: list[PatternSlot]
    frames: dict[str, int]
    subentry: str | None
    gloss: str | None
    also: list[str]
    minor: bool
    reading: str | None
    mostly_passive: bool
    sense: str | None = None
    sense_gloss: str | None = None
    with_kinds: str | None = None
    examples: list[Quotation] = field(default_factory=list)

    @property
    def count(self) -> int:
        return sum(self.frames.values())

    @property
    def printed_examples(self) -> list[Quotation]:
        """The printed dictionary has room for one or two, beside those that it must show."""
        room = 2 if self.count >= _COMMON_PATTERN else 1
        examples = enumerate(self.examples)
        return [one for place, one in examples if one.pinned or one.is_needed or place < room]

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
    def listed_roles(self) -> str:
        choices = (choice for slot in self.slots for choice in slot.choices)
        return "; ".join(f"{choice.text} {choice.role}" for choice in choices if choice.role)

    @property
    def listed_frames(self) -> str:
        return "; ".join(f"{frame} {count}" for frame, count in self.frames.items())

    @property
    def listed_shares(self) -> str:
        return "; ".join(f"{slot} {slot.percent}" for slot in self.slots if slot.optional)

    @property
    def remarks(self) -> list[str]:
        holding = {"also attested": self.minor, "mostly passive": self.mostly_passive}
        return [remark for remark, holds in holding.items() if holds]

    def spelled(self) -> list[str]:
        """Return the frames that the slots stand for."""
        options = [[c.text for c in slot.choices] + [""] * slot.optional for slot in self.slots]
        return [" ".join(filter(None, texts)) for texts in product(*options)]

    def __str__(self) -> str:
        return " ".join(map(str, self.slots))


@dataclass(frozen=True)
class ArticleSense:
    """A sense with its numbered `patterns`. Its `count` is of the minor ones too."""

    name: str
    gloss: str | None
    count: int
    patterns: list[ArticlePattern]


@dataclass(frozen=True)
class Article:
    """A headword's `patterns`: each sense's, its others, each sub-entry's, and the minor ones.

    `see_also` has the longer headwords that this one is a part of.
    """

    lemma: str
    category: str
    patterns: list[ArticlePattern]
    see_also: list[str]

    @property
    def count(self) -> int:
        return sum(pattern.count for pattern in self.patterns)

    @property
    def sections(self) -> dict[str | None, list[ArticlePattern]]:
        """The numbered patterns that have no sense, by sub-entry; None is the plain headword."""
        found: dict[str | None, list[ArticlePattern]] = {}
        for pattern in self.patterns:
            if not (pattern.minor or pattern.sense):
                found.setdefault(pattern.subentry, []).append(pattern)
        return found

    @property
    def senses(self) -> list[ArticleSense]:
        """Those that have a numbered pattern, the commonest first."""
        found = []
        for name in dict.fromkeys(p.sense for p in self.patterns if p.sense and not p.minor):
            own = [pattern for pattern in self.patterns if pattern.sense == name]
            numbered = [pattern for pattern in own if not pattern.minor]
            count = sum(pattern.count for pattern in own)
            found.append(ArticleSense(name, own[0].sense_gloss, count, numbered))
        return found

    @property
    def numbered(self) -> list[ArticlePattern]:
        return [pattern for pattern in self.patterns if not pattern.minor]

    @property
    def also_attested(self) -> list[ArticlePattern]:
        return [pattern for pattern in self.patterns if pattern.minor]

    def records(self) -> Iterator[dict[str, Any]]:
        for pattern in self.patterns:
            first = {"lemma": self.lemma, "category": self.category, "pattern": str(pattern)}
            frames = {"frames": list(pattern.frames), "frame_counts": list(pattern.frames.values())}
            yield first | {"count": pattern.count} | asdict(pattern) | frames


# Each pattern of some articles, with the uses that it has.
Sources = list[tuple[ArticlePattern, list[Use]]]
