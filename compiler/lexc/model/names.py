"""What a pack defines under each name, and the complaint when it defines nothing."""

from collections.abc import Collection

from lexc.errors import did_you_mean, listed
from lexc.model.diagnostics import Code, Findings, Span
from lexc.model.packs import Loaded, Statement
from lexc.model.syntax_tree import Syntax


class Names:
    def __init__(self, loaded: Loaded, findings: Findings) -> None:
        self.loaded = loaded
        self.findings = findings
        self._statements = {id(statement.syntax): statement for statement in loaded.statements}

    def statement(self, syntax: Syntax) -> Statement:
        return self._statements[id(syntax)]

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
            self.findings.add(code, span, f"unknown {what} `{name}`", *hints, *advice)
        return False
