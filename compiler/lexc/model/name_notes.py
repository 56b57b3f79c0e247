"""What the `##` comment above a set, pattern, attribute or table says of its name."""

from collections.abc import Iterable
from dataclasses import dataclass

from lexc.model.source import Syntax

_MARK = "## "


@dataclass(frozen=True)
class NameNote:
    """What a name is for, and a statement that changes it."""

    purpose: str
    example: str


def name_note(statements: Iterable[Syntax]) -> NameNote | None:
    """Read the first such comment of a name's statements. A second line is the example."""
    for statement in statements:
        marked = (line for line in statement.span.comment_lines if line.startswith(_MARK))
        lines = [line.removeprefix(_MARK) for line in marked]
        if lines:
            return NameNote(lines[0], "\n".join(lines[1:]))
    return None
