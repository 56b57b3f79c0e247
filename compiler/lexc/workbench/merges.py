"""Join two people's edits of one text."""

from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff
from itertools import pairwise


@dataclass(frozen=True)
class MergedText:
    """`text` has both edits, or is None where they clash. `theirs` is the other edit's diff."""

    text: str | None
    theirs: list[str]


def merged_text(base: str, mine: str, theirs: str) -> MergedText:
    old = base.split("\n")
    edits = sorted({*_edits(old, mine), *_edits(old, theirs)})
    hunks = list(unified_diff(old, theirs.split("\n"), n=2, lineterm=""))[3:]
    diff = ["  …" if line.startswith("@@") else f"{line[0]} {line[1:]}" for line in hunks]
    if any(later[0] < earlier[1] or later[:2] == earlier[:2] for earlier, later in pairwise(edits)):
        return MergedText(None, diff)
    for start, end, lines in reversed(edits):
        old[start:end] = lines
    return MergedText("\n".join(old), diff)


def _edits(old: list[str], text: str) -> list[tuple[int, int, tuple[str, ...]]]:
    """Return each stretch of the old lines that changed, with what stands there now."""
    new = text.split("\n")
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(i, j, tuple(new[k:m])) for step, i, j, k, m in steps if step != "equal"]
