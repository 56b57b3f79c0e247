"""The key of a dictionary: what each of its labels means, with one of its own examples."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lexc.dictionary.articles import Article, Choice, Quotation
from lexc.dictionary.readings import Phrasing
from lexc.dictionary.slot_kinds import HEAD
from lexc.model.descriptions import Wording
from lexc.model.frames import Slot

# What a slot is called if the pack does not describe it.
_KINDS = {
    "particle": "a particle",
    "reflexive": "a reflexive pronoun",
    "dummy": "a word that stands for nothing",
    "subject": "the subject",
    "clause": "a clause",
    "infinitive": "a phrase with a verb",
    "predicative": "what the subject or object is said to be",
    "object": "a direct object",
    "recipient": "an indirect object",
    "oblique": "another complement",
}


class Label(NamedTuple):
    """A `type` of slot, with its `meaning` and an `example` that has it."""

    type: str
    meaning: str
    example: Quotation | None


def labels_in(articles: Sequence[Article], wording: Wording) -> list[Label]:
    """Explain the types of slot in these articles, the commonest first."""
    phrasing = Phrasing(wording, {})
    sizes = Counter[str]()
    kinds: dict[str, dict[str, None]] = {}
    shown: dict[str, tuple[tuple[bool, bool, int], Choice, Quotation | None]] = {}
    for article in articles:
        for pattern in article.patterns:
            types = {p["type"] for example in pattern.examples[:1] for p in example.phrases}
            for choice in (choice for slot in pattern.slots for choice in slot.choices):
                if choice.grammar == HEAD:
                    continue
                name = Slot.parse(choice.text).type
                sizes[name] += choice.count
                kinds.setdefault(name, {})[_KINDS[choice.grammar]] = None
                rank = name in types, not pattern.minor, choice.count
                if name not in shown or rank > shown[name][0]:
                    example = pattern.examples[0] if name in types else None
                    shown[name] = rank, choice, example
    labels = []
    for name, _ in sizes.most_common():
        _, choice, example = shown[name]
        meaning = phrasing.meaning(choice.text, choice.function) or ", or ".join(kinds[name])
        labels.append(Label(name, meaning, example))
    return labels
