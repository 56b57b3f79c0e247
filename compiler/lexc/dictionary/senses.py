"""Part a headword's uses by their senses."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from lexc.dictionary.uses import Use, counted_parts, idiom_in
from lexc.match.entry_key import EntryKey
from lexc.model.frames import Frame
from lexc.senses.inventory import SenseInventory
from lexc.senses.roles import roles_in_sense
from lexc.valency.entries import MINOR

_LEAST_CLAUSES = 2
# A sense's few clauses in an entry that is mostly another's are likely to be mistakes.
_STRAY = 0.1
# A pattern stands under a sense only if one of its clauses is likelier to have it than not.
_EVEN_ODDS = 0.5


class SenseParts:
    """`clauses` are those that `parts_of` gives."""

    def __init__(self, inventory: SenseInventory, clauses: pl.DataFrame | None) -> None:
        self._inventory = inventory
        self._parts: dict[str, list[dict[str, Any]]] = defaultdict(list)
        if clauses is not None:
            for part in counted_parts(clauses.drop_nulls("sense"), "sense"):
                if part["surest"] > _EVEN_ODDS:
                    self._parts[part["lemma"]].append(part)

    def parted(self, uses: list[Use], minor: set[Use]) -> tuple[list[Use], set[Use]]:
        """Return a headword's uses, now each in one sense or none, and the `minor` among them."""
        by_name = {(use.key, use.idiom): use for use in uses}
        found: dict[Use, dict[str, Use]] = defaultdict(dict)
        for part in self._parts.get(uses[0].key.lemma, ()):
            key = EntryKey.of(part)
            whole = by_name.get((key, idiom_in(part))) or by_name.get((key, None))
            if whole:
                if part["sense"] not in found[whole]:
                    found[whole][part["sense"]] = self._empty(whole, part["sense"])
                _add(found[whole][part["sense"]], part)
        if not found:
            return uses, minor
        wholes = {part: use for use in uses for part in _with_rest(use, list(found[use].values()))}
        parts = sorted(wholes, key=lambda use: -use.count)
        thin = _minor_parts(parts, wholes, minor)
        return [part for part in parts if wholes[part].accepted or part not in thin], thin

    def _empty(self, whole: Use, name: str) -> Use:
        sense = self._inventory.sense(whole.key.lemma, name)
        assert sense
        of_entry = whole.verdict.slot_roles if whole.verdict else None
        roles = roles_in_sense(
            sense, Frame.parse(whole.frame), self._inventory.idle_types, of_entry
        )
        pairs = zip(whole.places, roles, strict=True)
        places = tuple(place._replace(role=role) for place, role in pairs)
        return Use(whole.key, places, 0, whole.verdict, whole.idiom, sense=name)


def _add(use: Use, part: dict[str, Any]) -> None:
    use.count += part["count"]
    use.passives += part["passives"]
    use.assigned += part["assigned"]
    for position, words in part["fillers"].items():
        use.fillers[position].update(words)


def _with_rest(whole: Use, parts: list[Use]) -> list[Use]:
    """Add the clauses that have no sense. The entry's own gloss goes with the largest part."""
    fillers = defaultdict(Counter, {at: words.copy() for at, words in whole.fillers.items()})
    rest = replace(whole, fillers=fillers)
    for part in parts:
        rest.remove(part)
    parts = sorted([rest, *parts] if rest.count or not parts else parts, key=lambda use: -use.count)
    for part in parts[1:]:
        part.verdict = whole.verdict and whole.verdict.changed(gloss=None)
    return parts


def _minor_parts(parts: Sequence[Use], wholes: dict[Use, Use], minor: set[Use]) -> set[Use]:
    """A frame is judged on all its clauses, but a sense that an editor gave is always printed."""
    sizes = Counter[str | None]()
    for part in parts:
        sizes[part.sense] += part.count
    largest = {wholes[part]: part for part in reversed(parts)}
    found = set()
    for part in parts:
        whole = wholes[part]
        is_thin = part.count < max(_LEAST_CLAUSES, _STRAY * min(whole.count, sizes[part.sense]))
        is_stray = is_thin and not part.assigned and part is not largest[whole]
        if whole in minor or is_stray or not whole.accepted:
            found.add(part)
    printed = {part.sense for part in parts if part not in found}
    for part in sorted(parts, key=lambda part: not wholes[part].accepted):
        is_placed = part.verdict and part.verdict.place == MINOR
        if part.assigned and part.sense not in printed and not is_placed:
            found.remove(part)
            printed.add(part.sense)
    return found
