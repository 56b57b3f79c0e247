"""Warn where a pack replaces an imported name without saying so, or says so in vain."""

from collections import defaultdict

from lexc.model.packs import Loaded, Statement
from lexc.model.source import Code, Findings

_KEYWORD = "replace"
_REPLACEABLE = (
    "set",
    "pattern",
    "table_statement",
    "link_statement",
    "feature",
    "frame",
    "alternation",
    "repair",
    "constraint",
)


def check_replacements(loaded: Loaded, findings: Findings) -> None:
    """A bundled file is checked only with its own pack, as the user cannot mend it."""
    namesakes: dict[tuple[str, str, int], list[Statement]] = defaultdict(list)
    for statement in loaded.of_kind(*_REPLACEABLE):
        if statement.syntax.is_addition:
            _check(statement, [], loaded, findings)
        else:
            namesakes[_name_of(statement)].append(statement)
    for statement, *others in namesakes.values():
        if not statement.pack.bundled or statement.pack == loaded.statements[0].pack:
            _check(statement, others, loaded, findings)


def _name_of(statement: Statement) -> tuple[str, str, int]:
    """Patterns with different numbers of nodes stand side by side."""
    syntax = statement.syntax
    nodes = len(syntax[1].children) if syntax.kind == "pattern" else 0
    return syntax.kind, syntax[0].text, nodes


def _check(
    statement: Statement, namesakes: list[Statement], loaded: Loaded, findings: Findings
) -> None:
    syntax = statement.syntax
    name = syntax[0]
    kind = syntax.kind.removesuffix("_statement")
    is_said = syntax.span.text.startswith(_KEYWORD)
    imported = [other for other in namesakes if other.pack != statement.pack]
    silenced = [other for other in imported if other not in loaded.left_out]
    if silenced and not is_said:
        hints = [f"if that is meant, write `{_KEYWORD} {kind}`; otherwise choose another name"]
        if statement.is_definition:
            hints.append("to add to it, write `+=`")
        message = f"this replaces the imported {kind} `{name.text}`, which other rules may use"
        other_place = silenced[0].syntax[0].span
        findings.add(Code.REPLACEMENT, name.span, message, *hints, other_place=other_place)
    elif is_said and not imported and not loaded.may_hide(name.text):
        message = f"this replaces no imported {kind}"
        findings.add(Code.REPLACEMENT, name.span, message, f"mend the name, or remove `{_KEYWORD}`")
