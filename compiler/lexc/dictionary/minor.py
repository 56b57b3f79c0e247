"""Tell the uses that deserve a numbered pattern from those that are only also attested."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from math import sqrt

from lexc.dictionary.slot_kinds import DUMMY, OBJECT
from lexc.dictionary.uses import Use
from lexc.model.frames import Frame
from lexc.valency.entries import MINOR

_LEAST_CLAUSES = 2
# So many of a word's clauses may show any one frame by a slip of the trees or of the rules.
_SLIPS = 0.004
_OBJECT_SLIPS = 0.025
# A parser does worse with some verbs than its rates say.
_WORSE = 1.5
# How many standard deviations a use must stand above what slips and mistakes would give it.
_MARGIN = 1.6
# An idiom has few frames, and no rates tell which of them are mistakes.
_LEAST_OF_AN_IDIOM = 3
_SHARE_OF_AN_IDIOM = 0.1
_LEAST_CERTAINTY = 0.5


def minor_uses(uses: Sequence[Use]) -> set[Use]:
    """Return the thin or doubtful ones of a headword's uses, which come commonest first."""
    total = sum(use.count for use in uses)
    sizes = Counter[tuple[str, ...]]()
    for use in uses:
        sizes[use.words] += use.count
    lacking = _frames_without_obligatory_slots(uses)
    minor = set()
    for use in uses:
        verdict = use.verdict
        if verdict and verdict.place:
            is_minor = verdict.place == MINOR
        elif verdict and (verdict.decision or verdict.edits.keys() - {"ban", "misparsed"}):
            is_minor = False
        elif use.frame in lacking and not use.idiom:
            is_minor = True
        else:
            is_minor = _is_doubtful(use, sizes[use.words], total, _mistakes(use, uses))
        if is_minor:
            minor.add(use)
    return minor


def _mistakes(use: Use, uses: Sequence[Use]) -> float:
    """Where no parser's rates are known, the usual slip is an object too many or too few."""
    if use.mistakes:
        return _WORSE * use.mistakes
    rest = _without_objects(use)
    commoner = takewhile(lambda other: other.count > use.count, uses)
    return _OBJECT_SLIPS * sum(other.count for other in commoner if _without_objects(other) == rest)


def _without_objects(use: Use) -> tuple[str, ...]:
    return (*use.words, *(place.text for place in use.places if place.kind != OBJECT))


def _is_doubtful(use: Use, of_subentry: int, of_headword: int, mistakes: float) -> bool:
    if use.count < _LEAST_CLAUSES or use.certainty < _LEAST_CERTAINTY:
        return True
    if use.idiom and use.count < max(_LEAST_OF_AN_IDIOM, _SHARE_OF_AN_IDIOM * of_subentry):
        return True
    # A slip seldom makes a particle or a fixed word, so most come from within the sub-entry.
    has_dummy = any(place.kind == DUMMY for place in use.places)
    among = of_headword if has_dummy else sqrt(of_subentry * of_headword)
    noise = _SLIPS * among + mistakes
    return use.count * use.certainty < 1 + noise + _MARGIN * sqrt(noise)


def _frames_without_obligatory_slots(uses: Sequence[Use]) -> set[str]:
    frames = set()
    for use in uses:
        for at in obligatory_positions(use):
            frames.add(" ".join(use.texts[:at] + use.texts[at + 1 :]))
    return frames


def obligatory_positions(use: Use) -> list[int]:
    """Of two slots that print alike, a mark means the last."""
    wanted = use.verdict.obligatory if use.verdict else None
    texts = Counter(map(str, Frame.parse(wanted))) if wanted else Counter[str]()
    places = {text: [at for at, own in enumerate(use.texts) if own == text] for text in texts}
    return [at for text, count in texts.items() for at in places[text][-count:]]
