"""Repairs and constraints. They run once for each distinct frame, not once for each clause."""

from dataclasses import dataclass

from lexc.model.frames import Shape
from lexc.model.rules import RuleSet


@dataclass(frozen=True)
class Verdict:
    """`dropped` maps positions in the unrepaired frame to the repairs that dropped them."""

    shape: Shape
    dropped: dict[int, str]
    rejected_by: str | None


def judge(rules: RuleSet, shape: Shape) -> Verdict:
    kept = list(range(len(shape)))
    dropped: dict[int, str] = {}
    for repair in rules.repairs:
        while drops := repair.drops(tuple(shape[position] for position in kept)):
            dropped |= {kept[place]: repair.name for place in drops}
            kept = [position for position in kept if position not in dropped]
    repaired = tuple(shape[position] for position in kept)
    broken = (rule.name for rule in rules.constraints if not rule.allows(repaired))
    return Verdict(repaired, dropped, next(broken, None))
