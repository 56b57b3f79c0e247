"""A rule file's text and syntax tree, and the diagnostics that point at places in them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import takewhile
from typing import Any

from rich.cells import cell_len

from lexc.errors import LexcError


class Code(StrEnum):
    """Every code has an entry in docs/errors.md and a bad input in tests/errors."""

    UNEXPECTED_TEXT = "E101"
    UNCLOSED = "E102"
    UNKNOWN_STATEMENT = "E103"
    WRONG_PUNCTUATION = "E104"
    TOO_DEEP = "E105"
    BAD_IMPORT = "E110"
    IMPORT_CYCLE = "E111"
    BAD_TABLE = "E112"
    UNKNOWN_ATTRIBUTE = "E201"
    UNKNOWN_RELATION = "E202"
    UNKNOWN_VALUE = "E203"
    UNKNOWN_SET = "E204"
    UNKNOWN_PATTERN = "E205"
    UNKNOWN_SLOT = "E206"
    UNKNOWN_NAME = "E207"
    DEFINED_TWICE = "E208"
    BAD_DECLARATION = "E209"
    BAD_FILTER = "E210"
    NO_PREDICATE = "E211"
    MISSING_NODE = "E301"
    OPTIONAL_NODE = "E302"
    LOOSE_NODE = "E303"
    WRONG_WIDTH = "E304"
    BAD_REGEX = "E305"
    CIRCULAR = "E306"
    MISPLACED = "E307"
    BAD_FRAME = "E308"
    BAD_REWRITE = "E309"
    UNUSED = "W401"
    CANNOT_MATCH = "W402"
    REPLACEMENT = "W403"


@dataclass(frozen=True)
class Source:
    """A rule file or a table. `name` is how messages refer to it."""

    name: str
    text: str
    workbook: bytes | None = None


@dataclass(frozen=True)
class Span:
    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> str:
        return f"{self.source.name}:{self.line}"

    @property
    def comment_lines(self) -> list[str]:
        """The lines of the comment that stands directly above."""
        above = self.source.text[: self.start].split("\n")[-2::-1]
        return list(takewhile(lambda line: line.startswith("#"), above))[::-1]

    @property
    def comment_above(self) -> str:
        lines = (line for line in self.comment_lines if not line.startswith("##"))
        return " ".join(line.lstrip("# ") for line in lines)

    def __str__(self) -> str:
        return f"{self.place}:{self.column}"

    def record(self) -> dict[str, Any]:
        """Lines and columns count from 1, and the end is the first character after the span."""
        end = Span(self.source, self.end, self.end)
        start = {"file": self.source.name, "line": self.line, "column": self.column}
        return start | {"end_line": end.line, "end_column": end.column}

    def underlined(self) -> str:
        """Return the span's first line, with carets that follow display width."""
        line = self.source.text.split("\n")[self.line - 1].replace("\t", " ")
        before = line[: self.column - 1]
        marked = line[len(before) : len(before) + self.end - self.start]
        number = str(self.line)
        carets = " " * cell_len(before) + "^" * max(1, cell_len(marked))
        return f"{number} | {line}\n{' ' * len(number)} | {carets}"


@dataclass(frozen=True)
class Diagnostic:
    code: Code
    span: Span
    message: str
    hints: tuple[str, ...] = ()
    other_place: Span | None = None

    @property
    def severity(self) -> str:
        return "warning" if self.code.startswith("W") else "error"

    def __str__(self) -> str:
        lines = [f"{self.span}: {self.severity}[{self.code}]: {self.message}"]
        lines.append(self.span.underlined())
        if self.other_place:
            lines += [f"{self.other_place}: the other is here", self.other_place.underlined()]
        return "\n".join(lines + [f"help: {hint}" for hint in self.hints])

    def record(self) -> dict[str, Any]:
        return {
            "code": self.code.value,
            "severity": self.severity,
            **self.span.record(),
            "message": self.message,
            "hints": list(self.hints),
            "other_place": self.other_place and self.other_place.record(),
        }


class Findings:
    """Collects diagnostics, so that one run reports every independent mistake."""

    def __init__(self) -> None:
        self.found: list[Diagnostic] = []

    def add(
        self, code: Code, span: Span, message: str, *hints: str, other_place: Span | None = None
    ) -> None:
        self.found.append(Diagnostic(code, span, message, hints, other_place))

    @property
    def error_count(self) -> int:
        return sum(found.severity == "error" for found in self.found)

    def in_file_order(self) -> list[Diagnostic]:
        unique = dict.fromkeys(self.found)
        return sorted(unique, key=lambda found: (found.span.source.name, found.span.start))


class RuleError(LexcError):
    """The rule files have errors."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("\n\n".join(map(str, self.diagnostics)))


@dataclass(frozen=True)
class Syntax:
    """A part of the syntax tree. `kind` is a rule of the grammar, or in upper case a word."""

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

    @property
    def is_addition(self) -> bool:
        """Whether this statement adds to a set or pattern."""
        return any(part.span.text == "+=" for part in self)
