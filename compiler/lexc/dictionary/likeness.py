"""Whether two uses of a word, which differ in one slot, show one reading of it.

Senses cannot be seen in frames, so two uses stay apart unless something speaks for their being one.
"""

from collections import Counter
from collections.abc import Container, Sequence

from lexc.dictionary.slot_kinds import CLAUSE, HEAD, INFINITIVE, OBJECT, OBLIQUE, RECIPIENT
from lexc.dictionary.uses import Place, Use

# A slot that under this share of two uses' clauses have, or lack, makes another use of the word.
_STRAY = 0.1
# A slot keeps its fillers if each use's words are found in the other this often, beside how often
# they recur in their own.
_KEPT = 0.7
_LEAST_KEPT = 0.3
# The words of some slots, in the one use and in the other.
Filled = list[tuple[Counter[str], Counter[str]]]


def are_one_reading(
    one: Use, other: Use, shared: Sequence[tuple[int, int]], vague: Container[str]
) -> bool:
    """`shared` has the positions of the slots that both have. `vague` words fill any slot."""
    pairs = [(one.places[first], other.places[second]) for first, second in shared]
    if any((old.kind, old.role) != (new.kind, new.role) for old, new in pairs):
        return False
    free = [(at, to) for at, to in shared if _has_words(one.places[at])]
    filled = [(one.fillers[at], other.fillers[to]) for at, to in free]
    if not _are_alike(filled):
        return False
    (use, at), *rivals = [
        (use, at)
        for side, use in enumerate((one, other))
        for at in range(len(use.places))
        if all(at != positions[side] for positions in shared)
    ]
    place = use.places[at]
    for rival, to in rivals:
        fillers = [(use.fillers[at], rival.fillers[to])]
        is_alike = place.kind == CLAUSE or _are_alike(_nouns(fillers, vague))
        return is_alike and _are_alternatives(place, rival.places[to])
    if min(one.count, other.count) < _STRAY * (one.count + other.count) or place.word:
        return False
    kinds = {kept.kind for kept, _ in pairs if not kept.word}
    if kinds & {CLAUSE, INFINITIVE}:
        return place.kind in (OBLIQUE, RECIPIENT)
    # A lone preposition can make another verb, as in *count on*.
    is_optional = place.kind in (OBJECT, RECIPIENT) or (place.kind == OBLIQUE and OBJECT in kinds)
    return is_optional and _are_alike(_nouns(filled, vague))


def _are_alternatives(one: Place, other: Place) -> bool:
    """Two clauses are, and two prepositions that the pack's frames give one role."""
    if (one.kind, one.function, one.role) != (other.kind, other.function, other.role):
        return False
    return one.kind == CLAUSE or (one.kind == OBLIQUE and one.role is not None)


def _has_words(place: Place) -> bool:
    return place.kind not in (HEAD, CLAUSE, INFINITIVE) and not place.word


def _nouns(filled: Filled, vague: Container[str]) -> Filled:
    def kept(words: Counter[str]) -> Counter[str]:
        return Counter({word: count for word, count in words.items() if word not in vague})

    return [(kept(old), kept(new)) for old, new in filled]


def _are_alike(filled: Filled) -> bool:
    """*The ice melted* is not *she melted the ice* without its object. Some slot must show that."""
    shown = [(old, new) for old, new in filled if old and new]
    return bool(shown) and all(_is_within(a, b) and _is_within(b, a) for a, b in shown)


def _is_within(words: Counter[str], others: Counter[str]) -> bool:
    """Whether as many of the `words` are among the `others` as more of their own would be."""
    found = sum(count for word, count in words.items() if word in others)
    recurring = sum(count for count in others.values() if count > 1)
    return found / words.total() >= max(_LEAST_KEPT, _KEPT * recurring / others.total())
