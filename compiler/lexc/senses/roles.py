"""The role of each slot of a frame, in one sense."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from lexc.arrays import Floats
from lexc.model.frames import Frame
from lexc.model.patterns import roles_in
from lexc.senses.inventory import FramePattern, Sense

Roles = list[str | None]
# An example's vote falls by this factor, from a frame that is the same to one that shares nothing.
_UNLIKE = np.exp(-2)
# The object of *give it* says little about the first object of *give her a book*.
_OTHER_COMPANY = 0.3
_OTHER_SLOT = 0.3
# Without examples, roles go in order: this is the vote for that, and how it falls with each step.
_IN_ORDER = 0.1
_OUT_OF_ORDER = np.exp(-1.5)
_BEFORE_THE_VERB = 6
_WITH_A_MARKER = 0.2
_LEAST_VOTE = 0.005


class _Place(NamedTuple):
    """A slot, whether it `follows` the verb, and how many there before it print alike."""

    follows: bool
    text: str
    rank: int


def fitted_roles(pattern: FramePattern, frame: Frame) -> Roles | None:
    """Return the roles that a pattern gives, or None. It passes over slots it does not name."""
    named = [at for at, slot in enumerate(frame) if any(item.accepts(slot) for item in pattern)]
    roles = roles_in(pattern, [frame[at] for at in named])
    if roles is None:
        return None
    by_place = dict(zip(named, roles, strict=True))
    return [by_place.get(at) for at in range(len(frame))]


def roles_in_sense(
    sense: Sense, frame: Frame, idle_types: Collection[str], of_entry: Roles | None = None
) -> Roles:
    """Return a role or None for each slot. Slots of the `idle_types` never get one by guess.

    What an editor has said `of_entry`, in whatever sense, comes after what is stated of this one.
    """
    whole = (roles_in(pattern, frame) for pattern in sense.roles)
    partly = (fitted_roles(pattern, frame) for pattern in sense.roles)
    stated = next(filter(None, (*whole, of_entry, *partly)), None)
    return stated or _voted(sense, frame, idle_types)


def _places(frame: Frame, idle_types: Collection[str] = ()) -> dict[int, _Place]:
    head = frame.index(frame.head)
    seen = Counter[tuple[bool, str]]()
    places = {}
    for at, slot in enumerate(frame):
        if at != head and slot.type not in idle_types:
            side = at > head, str(slot)
            places[at] = _Place(*side, seen[side] if at > head else 0)
            seen[side] += 1
    return places


def _voted(sense: Sense, frame: Frame, idle_types: Collection[str]) -> Roles:
    """Give the slots the listed roles, each once, as the dictionary's examples have them."""
    from scipy.optimize import linear_sum_assignment

    roles: Roles = [None] * len(frame)
    names = list(sense.role_names)
    places = _places(frame, idle_types)
    if not (names and places):
        return roles
    votes = _for_the_order([frame[at].marker is not None for at in places], places.values(), names)
    for example in map(Frame.parse_with_roles, sense.shown_frames):
        votes += _of_example(example, list(places.values()), names)
    for row, column in zip(*linear_sum_assignment(np.log(votes), maximize=True), strict=True):
        if votes[row, column] >= _LEAST_VOTE:
            roles[list(places)[row]] = names[column]
    return roles


def _for_the_order(marked: list[bool], places: Collection[_Place], names: Sequence[str]) -> Floats:
    """The subject comes first, then the bare slots, and then those with a marker."""
    follows = np.array([place.follows for place in places])
    turns = np.lexsort((np.array(marked), follows)).argsort()
    votes = _IN_ORDER * _OUT_OF_ORDER ** np.abs(turns[:, None] - np.arange(len(names)))
    votes[~follows] *= _BEFORE_THE_VERB
    votes[marked] *= _WITH_A_MARKER
    return np.asarray(votes)


def _of_example(example: Frame, places: Sequence[_Place], names: Sequence[str]) -> Floats:
    shown = _places(example)
    theirs = set(shown.values())
    shared = len(theirs.intersection(places)) / len(theirs.union(places))
    votes = np.zeros((len(places), len(names)))
    for at, other in shown.items():
        role = example[at].role
        if role not in names:
            continue
        for row, place in enumerate(places):
            if place == other:
                is_like = _company(place, places) == _company(place, theirs)
                votes[row, names.index(role)] += 1 if is_like else _OTHER_COMPANY
            elif place.follows and other.follows and other not in places and place not in theirs:
                votes[row, names.index(role)] += _OTHER_SLOT
    return np.asarray(votes * _UNLIKE ** (1 - shared))


def _company(place: _Place, places: Collection[_Place]) -> list[str]:
    """The slots after the verb that a slot without a marker stands with."""
    if "(" in place.text:
        return []
    return sorted(other.text for other in places if other.follows and "(" not in other.text)
