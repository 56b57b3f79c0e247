"""Gather each named pattern from its statement and the branches that `+=` adds to it."""

from dataclasses import replace

from lexc.model.diagnostics import Code
from lexc.model.names import Names
from lexc.model.packs import Statement
from lexc.model.pattern_reader import overload
from lexc.model.syntax_tree import Syntax


class NamedPatterns:
    def __init__(self, names: Names) -> None:
        statements = names.loaded.of_kind("pattern")
        plain = [s for s in statements if not s.syntax.find("extends")]
        self.additions = [
            s for s in statements if s.syntax.find("extends") and not _is_replaced(s, statements)
        ]
        self.defined = names.definitions(plain)
        # A pattern with other parameters is no replacement: imported rules keep their own.
        for statement in plain:
            name, count = statement.syntax[0].text, len(_parameters(statement))
            if count != len(_parameters(self.defined[name])):
                self.defined.setdefault(overload(name, count), statement)
        self.whole = {name: statement.syntax for name, statement in self.defined.items()}
        for addition in self.additions:
            self._extend(names, addition)

    @property
    def parameter_counts(self) -> dict[str, int]:
        return {name: len(_parameters(statement)) for name, statement in self.defined.items()}

    def _extend(self, names: Names, addition: Statement) -> None:
        written, parameters = addition.syntax[0], _parameters(addition)
        name = overload(written.text, len(parameters))
        name = name if name in self.defined else written.text
        hint = "`+=` adds a branch to a pattern that exists"
        if not names.require(Code.UNKNOWN_PATTERN, "pattern", name, written.span, self.whole, hint):
            return
        base = self.whole[name]
        if parameters != _parameters(self.defined[name]):
            names.findings.add(
                Code.WRONG_WIDTH,
                addition.syntax[1].span,
                f"a branch of `{written.text}` needs the same nodes as the pattern",
                f"write `{written.text}{base[1].span.text}`",
                other_place=base[1].span,
            )
            return
        span = addition.syntax[-1].span
        either = Syntax("either", span, (*_branches(base[-1]), *_branches(addition.syntax[-1])))
        block = Syntax("block", span, (either,))
        self.whole[name] = replace(base, children=(*base.children[:-1], block))


def _is_replaced(addition: Statement, statements: list[Statement]) -> bool:
    """A pattern that replaces an imported one also replaces the branches that came with it."""
    signature = addition.syntax[0].text, len(_parameters(addition))
    definitions = [
        s
        for s in statements
        if s.is_definition and (s.syntax[0].text, len(_parameters(s))) == signature
    ]
    return (
        len(definitions) > 1
        and definitions[0].pack != addition.pack
        and statements.index(definitions[0]) < statements.index(addition)
    )


def _parameters(statement: Statement) -> list[str]:
    return [parameter.text for parameter in statement.syntax[1]]


def _branches(block: Syntax) -> list[Syntax]:
    return list(block[0]) if [clause.kind for clause in block] == ["either"] else [block]
