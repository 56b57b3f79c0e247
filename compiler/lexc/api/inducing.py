"""Propose a frame inventory."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexc.acquire.induction import induce_frames
from lexc.acquire.tally import Tally
from lexc.api.inputs import Corpora, Reading, open_inputs
from lexc.api.matching import reduce_clauses, to_pandas

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Inventory:
    """`threshold` is the rarest frame's share of the clauses."""

    frames: "pd.DataFrame"
    clauses: int
    rejected: int
    coverage: float
    threshold: float


def induce(
    rules: str | Path,
    corpora: Corpora,
    *,
    coverage: float = 0.98,
    frames: int | None = None,
    **reading: Any,
) -> Inventory:
    """Return the fewest frames that cover this share of the clauses, or the best `frames`."""
    options = Reading(**reading)
    rule_set, reader = open_inputs(rules, corpora, options)
    tallies = reduce_clauses(
        rule_set, reader, lambda t, at: Tally.of(t, at.number), options.on_progress
    )
    found = induce_frames(Tally.total(tallies).counts, coverage, frames)
    return Inventory(
        to_pandas(found.frames), found.clauses, found.rejected, found.coverage, found.threshold
    )
