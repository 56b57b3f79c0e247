"""What a pack defines under each name, such as its sets, and the complaint at an unknown one."""

import itertools
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from operator import attrgetter

from lexc.errors import LexcError, did_you_mean, listed
from lexc.model.packs import Loaded, Statement, piece_defining
from lexc.model.patterns import Symbol
from lexc.model.source import Code, Findings, Source, Span, Syntax
from lexc.system.tables import TABLE_SUFFIXES, read_table
from lexc.system.text import EncodingError, read_table_text

MAX_ROWS = 1_000_000
_MAX_CHAIN = 50
_TEXT = attrgetter("text")


class Names:
    def __init__(self, loaded: Loaded, findings: Findings) -> None:
        self.loaded = loaded
        self.findings = findings
        self._statements = {id(statement.syntax): statement for statement in loaded.statements}

    def statement(self, syntax: Syntax) -> Statement:
        return self._statements[id(syntax)]

    def defined(self, kind: str) -> dict[str, Statement]:
        return self.definitions(self.loaded.of_kind(kind))

    def definitions(self, statements: list[Statement]) -> dict[str, Statement]:
        """Index statements by name. A pack's own definition replaces an imported one."""
        found: dict[str, Statement] = {}
        for statement in statements:
            name = statement.syntax[0]
            earlier = found.setdefault(name.text, statement)
            if earlier is not statement and earlier.pack == statement.pack:
                what = f"{statement.syntax.kind.removesuffix('_statement')} `{name.text}`"
                self.defined_twice(what, name.span, earlier.syntax[0].span)
        return found

    def single(self, kind: str, category: str | None = None) -> Syntax | None:
        """Return the statement of a kind that a pack has only one of, or one for each category."""
        statements = [s for s in self.loaded.of_kind(kind) if category in (None, *s.categories)]
        for later in statements[1:]:
            if later.pack == statements[0].pack:
                self.defined_twice(f"`{kind}`", later.syntax.span, statements[0].syntax.span)
        return statements[0].syntax if statements else None

    def defined_twice(self, what: str, here: Span, there: Span) -> None:
        message = f"{what} is defined twice"
        self.findings.add(
            Code.DEFINED_TWICE, here, message, "rename or remove one", other_place=there
        )

    def require(
        self, code: Code, what: str, name: str, span: Span, known: Collection[str], *advice: str
    ) -> bool:
        """Report `name` unless it is known, or an error already reported may have hidden it."""
        if name in known:
            return True
        if not self.loaded.may_hide(name):
            choices = [f"there are {listed(sorted(known), 40)}"] if 0 < len(known) <= 40 else []
            hints = did_you_mean(name, known) or choices
            piece = piece_defining(what, name)
            if piece:
                hints = [f"`import {piece}` brings it"]
            self.findings.add(code, span, f"unknown {what} `{name}`", *hints, *advice)
        return False


@dataclass(frozen=True)
class Value:
    """A value keeps its place, so that a wrong one is reported where it was written."""

    text: str
    span: Span


ValueRow = tuple[Value, ...]


class Sets:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._findings = names.findings
        statements = names.loaded.of_kind("set")
        self.defined = names.definitions([s for s in statements if s.syntax[1].text == "="])
        self.additions = [s for s in statements if s.syntax[1].text == "+="]
        self._rows: dict[str, list[ValueRow]] = {}
        self._open: list[str] = []
        self.table_rows: dict[Span, list[list[str]]] = {}
        self.used: set[str] = set()

    def check_all(self) -> None:
        """Find the mistakes in sets that no rule uses, too."""
        used = set(self.used)
        for statement in (*self.defined.values(), *self.additions):
            self.named(statement.syntax[0])
        self.used = used

    def values(self, syntax: Syntax) -> list[Value]:
        return [row[0] for row in self.rows(syntax, width=1)]

    def symbol(self, syntax: Syntax) -> Symbol:
        """Read a slot type with any markers, as in `PP(to|@goal)`."""
        name, *markers = (part for part in syntax if part.kind != "other_marker")
        values = frozenset(value.text for marker in markers for value in self.values(marker))
        negated = bool(syntax.find("other_marker"))
        return Symbol(type=name.text, markers=values if markers else None, negated=negated)

    def rows(self, syntax: Syntax, width: int) -> list[ValueRow]:
        rows = self._evaluate(syntax)
        if wrong := next((row for row in rows if len(row) != width), None):
            needed = f"{width} values" if width > 1 else f"{width} value"
            message = f"each member here needs {needed}, but one has {len(wrong)}"
            hint = "a set of pairs is tested with `(v.lemma, p.lemma) in pairs`"
            self._findings.add(
                Code.WRONG_WIDTH, syntax.span, message, hint, other_place=wrong[0].span
            )
            return []
        return rows

    def _evaluate(self, syntax: Syntax) -> list[ValueRow]:
        match syntax.kind:
            case "NAME" | "SET":
                return self.named(syntax)
            case "members" | "choice":
                by_text = {
                    tuple(map(_TEXT, row)): row
                    for member in syntax
                    for row in self._evaluate(member)
                }
                return list(by_text.values())
            case "row":
                cells = [self.values(cell) for cell in syntax]
                if math.prod(map(len, cells)) > MAX_ROWS:
                    message = f"this makes more than {MAX_ROWS:,} rows"
                    self._findings.add(Code.WRONG_WIDTH, syntax.span, message)
                    return []
                return list(itertools.product(*cells))
        return [(self._value(syntax),)]

    def _value(self, syntax: Syntax) -> Value:
        text = syntax.text
        if syntax.kind != "STRING" and len(text) > 2 and text[0] in "'‘" and text[-1] in "'’":
            message = "single quotes do not quote a value"
            hint = f'write `{text[1:-1]}`, or `"{text}"` if they are part of it'
            self._findings.add(Code.WRONG_PUNCTUATION, syntax.span, message, hint)
            text = text[1:-1]
        return Value(text, syntax.span)

    def named(self, reference: Syntax) -> list[ValueRow]:
        name = reference.text
        if not self._names.require(Code.UNKNOWN_SET, "set", name, reference.span, self.defined):
            return []
        self.used.add(name)
        if name in self._open or len(self._open) > _MAX_CHAIN:
            message = f"set `{name}` is defined through itself, or through too many others"
            hint = f"to extend a set, write `set {name} += {{...}}`"
            self._findings.add(Code.CIRCULAR, reference.span, message, hint)
            return []
        if name not in self._rows:
            self._open.append(name)
            additions = [s for s in self.additions if s.syntax[0].text == name]
            statements = [self.defined[name], *additions]
            self._rows[name] = [row for statement in statements for row in self.body(statement)]
            self._open.pop()
        return self._rows[name]

    def body(self, statement: Statement) -> list[ValueRow]:
        body = statement.syntax[-1]
        if body.kind != "table":
            return self._evaluate(body)
        file, *columns = body
        return self._from_file(statement, file, [column.text for column in columns])

    def table(self, syntax: Syntax, body: Syntax, columns: Sequence[str]) -> list[ValueRow]:
        """Return the rows of a `table` statement, which are members or a file's."""
        if body.kind != "STRING":
            return self.rows(body, len(columns))
        value = columns[-1] if columns else None
        return self._from_file(self._names.statement(syntax), body, columns, value)

    def _from_file(
        self, statement: Statement, file: Syntax, columns: Sequence[str], value: str | None = None
    ) -> list[ValueRow]:
        path = statement.file.parent / file.text
        try:
            if path.suffix.lower() not in TABLE_SUFFIXES:
                raise LexcError(f"{path} is not a table", "save it as .csv, .tsv or .xlsx")
            rows = read_table(path, columns, value=value)
        except LexcError as error:
            usual = "mend the table" if path.exists() else "a path starts from this file's folder"
            hints = error.hints or (usual,)
            if isinstance(error, EncodingError):
                # Rules mean the same to every command, so `--encoding` does not reach their tables.
                hints = ("save it as CSV UTF-8 or .xlsx",)
            self._findings.add(Code.BAD_TABLE, file.span, error.message, *hints)
            return []
        label = statement.pack.label(path)
        if path.suffix.lower() == ".xlsx":
            source = Source(label, "", path.read_bytes())
        else:
            source = Source(label, read_table_text(path))
        self._names.loaded.sources.append(source)
        self.table_rows[statement.syntax.span] = [list(row.cells.values()) for row in rows]
        return [tuple(Value(cell, file.span) for cell in row.cells.values()) for row in rows]
