"""The syntax tree: the grammar's rules and words, each with its place in the file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lexc.model.diagnostics import Span


@dataclass(frozen=True)
class Syntax:
    """`kind` is a rule of the grammar, or in upper case one of its words."""

    kind: str
    span: Span
    children: tuple["Syntax | None", ...] = ()

    @cached_property
    def text(self) -> str:
        """What a word stands for, without its quotes or sigil."""
        written = self.span.text
        match self.kind:
            case "STRING":
                return re.sub(r'\\(["\\])', r"\1", written[1:-1])
            case "REGEX":
                return written[1:-1]
            case "SET":
                return written[1:]
            case "MARKED":
                return written[:-1]
            case "MARKER":
                return " ".join(written.split())
        return written

    def __getitem__(self, position: int) -> "Syntax":
        child = self.children[position]
        assert child is not None, "the grammar makes this part optional"
        return child

    def __iter__(self) -> Iterator["Syntax"]:
        return filter(None, self.children)

    def find(self, kind: str) -> "Syntax | None":
        return next((child for child in self if child.kind == kind), None)
