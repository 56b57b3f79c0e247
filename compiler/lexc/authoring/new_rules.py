"""Make a rule of a pattern, and find its place in a pack."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from lexc.authoring.new_patterns import without_braces
from lexc.errors import LexcError
from lexc.model.change_reader import node_names
from lexc.model.diagnostics import Findings, RuleError, Source
from lexc.model.frames import VERB
from lexc.model.packs import Loaded, Statement
from lexc.model.parser import is_name, literal, parse_piece
from lexc.model.pattern_reader import QUERY_SOURCE
from lexc.model.patterns import FILLER, PREDICATE
from lexc.model.rules import RuleSet, SlotRule
from lexc.model.syntax_tree import Syntax

_WIDTH = 100


class RuleForm(BaseModel):
    """`predicate` and `filler` are nodes of the pattern, and `marker` is a text about its nodes."""

    kind: Literal["slot", "candidate", "adjunct", "label"]
    predicate: str
    filler: str = ""
    name: str = ""
    description: str = ""
    type: str = ""
    marker: str = ""


@dataclass(frozen=True)
class RuleChoices:
    """The pattern's nodes, and the pack's slots, each with its commonest type."""

    nodes: list[str]
    slots: dict[str, str]
    types: list[str]


def rule_choices(pattern: str, rules: RuleSet) -> RuleChoices:
    slots = [rule for rule in rules.claims if isinstance(rule, SlotRule)]
    types = {
        rule.slot: [own.type or "" for own in slots if own.slot == rule.slot] for rule in slots
    }
    return RuleChoices(
        list(dict.fromkeys(node_names(_parsed(pattern, "query")))),
        {slot: max(own, key=own.count) for slot, own in types.items()},
        sorted(rules.slot_types),
    )


def rule_of_pattern(pattern: str, form: RuleForm) -> str:
    """Its nodes are renamed, as a rule calls its predicate `v` and its word `arg`."""
    wanted = {form.predicate: PREDICATE}
    if form.kind != "label":
        if form.filler in ("", form.predicate):
            raise LexcError("this rule needs two words: the predicate, and one that depends on it")
        wanted[form.filler] = FILLER
    # A node that is in the way takes a name that has become free.
    free = [name for name in wanted if name not in wanted.values()]
    in_the_way = [name for name in wanted.values() if name not in wanted]
    names = wanted | dict(zip(in_the_way, free, strict=True))
    body, head = _renamed(without_braces(pattern), "query", names), _head(form)
    marker = form.marker.strip() if form.kind in ("slot", "candidate") else ""
    tail = f" marker {_renamed(marker, 'counted_by', names)}" if marker else ""
    if "\n" not in body and "#" not in body and len(line := f"{head} {{ {body} }}{tail}") <= _WIDTH:
        return line
    return f"{head} {{\n{textwrap.indent(body, '  ')}\n}}{tail}"


def _head(form: RuleForm) -> str:
    description = " ".join(form.description.split())
    quoted = [literal(description, quoted=True)] if description else []
    if form.kind == "adjunct":
        if not description:
            raise LexcError("say in a few words what kind of adjunct this is")
        return f"adjunct {quoted[0]}"
    slot_type = [] if form.kind == "label" or not form.type else ["as", form.type]
    for name in (form.name, *slot_type[1:]):
        if not is_name(name):
            what = f"`{name}` is no name" if name else "the rule needs a name"
            raise LexcError(what, "use letters, digits and hyphens")
    keyword = "label" if form.kind == "label" else "slot"
    return " ".join(
        [keyword, form.name, *quoted, *slot_type, *["candidate"] * (form.kind == "candidate")]
    )


def _parsed(text: str, start: str) -> Syntax:
    if (found := parse_piece(Source(QUERY_SOURCE, text), start, findings := Findings())) is None:
        raise RuleError(findings.found)
    return found


def _renamed(text: str, start: str, names: Mapping[str, str]) -> str:
    for word in sorted(_node_words(_parsed(text, start)), key=lambda word: -word.span.start):
        name, place = word.text.partition(".")[0], word.span.start
        text = text[:place] + names.get(name, name) + text[place + len(name) :]
    return text


def _node_words(syntax: Syntax) -> Iterator[Syntax]:
    for part in syntax:
        if part.kind == "FIELD" or (part.kind == "NAME" and syntax.kind == "node"):
            yield part
        yield from _node_words(part)


def place_for_rule(loaded: Loaded, kind: str) -> tuple[Statement | None, int]:
    """Return the statement of the pack's own that a new rule follows or precedes, and its line.

    The first rule to match a word takes it, so a new one goes ahead of its kind, and of any
    comment on them. Lines count from 0.
    """
    own = [s for s in loaded.statements if s.pack == loaded.statements[0].pack]
    own = [s for s in own if VERB in s.categories]
    rivals = ("label",) if kind == "label" else ("slot", "adjunct")
    if rival := next((s for s in own if s.syntax.kind in rivals), None):
        span = rival.syntax.span
        lines, line = span.source.text.split("\n"), span.line - 1
        while line and lines[line - 1].startswith("#"):
            line -= 1
        return rival, line
    main = [s for s in own if s.file.stem == "frames"] or own
    if not main:
        return None, 0
    span = main[-1].syntax.span
    return main[-1], span.line + span.text.count("\n")
