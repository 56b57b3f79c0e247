"""Check and read the rules over trees, and the named patterns that they call."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import Any

from lexc.errors import listed
from lexc.model.frame_reader import FrameReader
from lexc.model.frames import VERB
from lexc.model.pattern_reader import Definitions, PatternReader, PatternUse, first_node
from lexc.model.patterns import (
    ANY_SUBTYPE,
    DEPREL,
    DERIVED,
    FILLER,
    LEMMA,
    OF_KINDS,
    PREDICATE,
    WORD,
    Attribute,
    Derivation,
    DerivedAttribute,
    Field,
    Named,
    NamedPattern,
)
from lexc.model.rules import (
    AdjunctRule,
    Assignment,
    Attachment,
    ConstructionRule,
    CueRule,
    DependentRule,
    FixedRule,
    FreeRule,
    LabelRule,
    LiteralRule,
    PredicateRule,
    Replacement,
    ResolveRule,
    RewriteRule,
    SenseRule,
    SlotRule,
    TypeRule,
)
from lexc.model.source import Code, Span, Syntax
from lexc.model.text_reader import TextReader

_WHAT_IT_CAN = "a rewrite can say `h -[obl]-> n`, `n [upos=NOUN, !Case]` and `n replaces p`"
_MAX_CALL_DEPTH = 16
_FOR_ANY_CATEGORY = ("rewrite", "cue")
_NEVER_UNDER_NOT = (
    "a pattern cannot use itself under `not`, `without` or `maybe`, "
    "nor in `first` before the last `else`"
)
_NAME_THE_FILLER = f"call the word that this rule picks out `{FILLER}`: `v -[obj]-> {FILLER}`"


class ChangeReader:
    """Reads what a rewrite does: the part after `=>`."""

    def __init__(self, pattern: PatternReader, changes: Syntax) -> None:
        self._definitions = pattern.definitions
        self._pattern = pattern
        self.replacements: list[Replacement] = []
        self.attachments: list[Attachment] = []
        self.assignments: list[Assignment] = []
        for change in changes:
            if change.kind == "replaces":
                new, old = map(self._node, change)
                self._require_two(new, old, change.span)
                self.replacements.append(Replacement(new=new, old=old))
            else:
                self._chain(change)

    def _refuse(self, span: Span, message: str, hint: str = _WHAT_IT_CAN) -> None:
        self._definitions.names.findings.add(Code.BAD_REWRITE, span, message, hint)

    def _require_two(self, one: str, other: str, span: Span) -> None:
        if one == other != "_":
            self._refuse(span, f"both sides are `{one}`", "rename one of them")

    def _node(self, syntax: Syntax) -> str:
        name = syntax if syntax.kind == "NAME" else syntax.find("NAME")
        if name is None or name.text == "_":
            self._refuse(syntax.span, "this word has no name", "name it in the pattern")
            return "_"
        self._pattern.require_node(name.text, name.span, "a rewrite changes the pattern's nodes")
        return name.text

    def _chain(self, chain: Syntax) -> None:
        nodes = list(chain)[::2]
        links = list(chain)[1::2]
        names = list(map(self._node, nodes))
        if not links and not list(nodes[0].find("tests") or ()):
            self._refuse(chain.span, "this changes nothing")
        for name, node in zip(names, nodes, strict=True):
            for test in node.find("tests") or ():
                self._assign(name, test)
        for link, head, dependent in zip(links, names, names[1:], strict=False):
            self._require_two(head, dependent, link.span)
            if link.kind != "child" or link.find("other"):
                self._refuse(link.span, "a rewrite cannot make this link")
            if any(earlier.dependent == dependent != "_" for earlier in self.attachments):
                self._refuse(link.span, f"`{dependent}` gets two heads", "remove one edge")
            choice = link.find("choice")
            relation = self._one_value(DEPREL, choice) if choice else None
            self.attachments.append(Attachment(head=head, dependent=dependent, relation=relation))

    def _assign(self, node: str, test: Syntax) -> None:
        written = test[-1] if test.kind == "present" else test[0]
        attribute = self._definitions.vocabulary.attribute(written.text, written.span)
        value: str | Field | None = None
        if test.kind == "equal" and test[1].text == "=":
            value = self._one_value(attribute, test[-1])
        elif test.kind == "same" and test[1].text == "=":
            value = self._pattern.field(test[-1])
            self._pattern.require_node(value.node, test[-1].span, "copy from a node of the pattern")
        elif not test.find("absent"):
            self._refuse(test.span, "this is a test, not a change")
        elif attribute.key is None:
            self._refuse(test.span, f"every word keeps its `{written.text}`", "give it a value")
        if attribute.column == "form":
            self._refuse(written.span, "a rewrite keeps the words as they are", "set `lemma`")
        if attribute.definition:
            message = f"rules work out `{written.text}`"
            self._refuse(written.span, message, "add an `attribute` rule")
        target = Field(node=node, attribute=attribute)
        self.assignments.append(Assignment(target=target, value=value))

    def _one_value(self, attribute: Attribute, choice: Syntax) -> str:
        values = self._definitions.sets.values(choice)
        self._definitions.vocabulary.checked(attribute, values)
        if len(values) != 1 or (attribute == DEPREL and values[0].text.endswith(ANY_SUBTYPE)):
            self._refuse(choice.span, "a change needs exactly one value", "write a rule for each")
        return values[0].text if values else ""


class TreeRuleReader:
    """Reads each kind of rule. `claims` finds the `slots` that later kinds may ask about."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._names = definitions.names
        self._findings = definitions.names.findings
        self.slots = set(map(definitions.slot, self._names.loaded.left_out_slots))
        self._titles: set[tuple[str, str]] = set()
        self._described: dict[tuple[str, ...], Span] = {}

    def rewrites(self) -> tuple[RewriteRule, ...]:
        rules = []
        for syntax in self._statements("rewrite"):
            parts, reader = self._read(syntax, (first_node(syntax),), filled_slots=None)
            changes = ChangeReader(reader, syntax[-1])
            rules.append(
                RewriteRule(
                    **parts,
                    repeats=bool(syntax.find("repeat")),
                    replacements=tuple(changes.replacements),
                    attachments=tuple(changes.attachments),
                    assignments=tuple(changes.assignments),
                )
            )
        return tuple(rules)

    def predicates(self) -> tuple[PredicateRule, ...]:
        rules = []
        for syntax in self._statements("predicate"):
            parts, _ = self._read(syntax, (PREDICATE,), filled_slots=None)
            parts["text"] = parts["text"] or (Field(node=PREDICATE, attribute=LEMMA),)
            if parts["categories"][1:] and not self._findings.error_count:
                message = "a predicate has one category"
                hint = "put this rule under a line such as `category noun`"
                self._findings.add(Code.MISPLACED, syntax[0].span, message, hint)
            rules.append(PredicateRule(**parts))
        # Then a verb is found whichever other categories are asked for.
        return tuple(sorted(rules, key=lambda rule: rule.categories != (VERB,)))

    def claims(self) -> tuple[SlotRule | AdjunctRule, ...]:
        return tuple(map(self._claim, self._statements("slot", "adjunct")))

    def types(self) -> tuple[TypeRule, ...]:
        return tuple(
            TypeRule(**self._read(syntax, (PREDICATE, FILLER), self.slots)[0], type=syntax[0].text)
            for syntax in self._statements("type")
        )

    def resolutions(self) -> tuple[ResolveRule, ...]:
        rules = []
        for syntax in self._statements("resolve"):
            parts, reader = self._read(syntax, (PREDICATE, FILLER), self.slots)
            target = syntax[-1]
            node = None if target.text == "_" else target.text
            if node:
                reader.require_node(node, target.span, "`=>` names the node that fills the slot")
            rules.append(ResolveRule(**parts, target=node))
        return tuple(rules)

    def labels(self) -> tuple[LabelRule, ...]:
        return tuple(
            LabelRule(**self._read(syntax, (PREDICATE,), self.slots)[0], label=syntax[0].text)
            for syntax in self._statements("label")
        )

    def senses(self, frames: FrameReader) -> tuple[SenseRule, ...]:
        rules = []
        for syntax in self._statements("sense"):
            verb, sense, gloss, block, roles = syntax.children
            assert verb and sense and block
            rules.append(
                SenseRule(
                    name=self._numbered("sense", f"{verb.text} {sense.text}"),
                    span=syntax.span,
                    pattern=self._definitions.read(block, (PREDICATE,), self.slots).pattern,
                    verb=verb.text,
                    sense=sense.text,
                    gloss=gloss.text if gloss else None,
                    roles=frames.roles(roles) if roles else (),
                )
            )
        return tuple(rules)

    def cues(self) -> tuple[CueRule, ...]:
        """A pack's own cue replaces an imported one."""
        defined = self._names.defined("cue")
        return tuple(
            CueRule(**self._read(statement.syntax, (PREDICATE, FILLER), self.slots)[0], cue=name)
            for name, statement in defined.items()
        )

    def construction_rules(self) -> tuple[ConstructionRule, ...]:
        rules: list[ConstructionRule] = []
        for syntax in self._statements("dependent", "fixed", "free", "literal"):
            if syntax.kind in ("dependent", "fixed"):
                parts, reader = self._read(syntax, (PREDICATE,), self.slots)
                reader.require_node(FILLER, syntax[0].span, _NAME_THE_FILLER)
                if syntax.kind == "fixed":
                    rules.append(FixedRule(**parts))
                else:
                    rules.append(DependentRule(**parts, type=syntax[0].text))
            else:
                kind = FreeRule if syntax.kind == "free" else LiteralRule
                rules.append(kind(**self._read(syntax, (PREDICATE, FILLER), self.slots)[0]))
        return tuple(rules)

    def patterns(self, defined: dict[str, Syntax]) -> dict[str, Named]:
        """Check every named pattern and derived attribute, and return those that rules reach."""
        patterns: dict[str, Named] = {}
        calls = {}
        for name, syntax in defined.items():
            patterns[name], calls[name] = self._named_pattern(name, syntax)
        attributes = self._statements("attribute")
        for name in dict.fromkeys(syntax[0].text for syntax in attributes):
            rules = [syntax for syntax in attributes if syntax[0].text == name]
            patterns[DERIVED + name], calls[DERIVED + name] = self._derived_attribute(rules)
        self._check_calls(calls)
        reached = {use.name for reader in self._definitions.readers for use in reader.uses}
        reached |= {str(attribute.definition) for attribute in OF_KINDS} & patterns.keys()
        while further := {use.name for name in reached for use in calls[name]} - reached:
            reached |= further
        return {name: patterns[name] for name in sorted(reached)}

    def _statements(self, *kinds: str) -> list[Syntax]:
        return [statement.syntax for statement in self._names.loaded.of_kind(*kinds)]

    def _read(
        self, syntax: Syntax, given: tuple[str, ...], filled_slots: set[str] | None
    ) -> tuple[dict[str, Any], PatternReader]:
        """Return the parts that all tree rules have."""
        reader = self._definitions.read(syntax.find("block"), given, filled_slots)
        text = TextReader(reader).text(syntax.find("text"))
        name = self._rule_name(syntax)
        parts = {"name": name, "span": syntax.span, "pattern": reader.pattern, "text": text}
        if syntax.kind not in _FOR_ANY_CATEGORY:
            parts["categories"] = self._names.statement(syntax).categories
        return parts, reader

    def _rule_name(self, syntax: Syntax) -> str:
        """Return `name: description`; rules that share a name are numbered."""
        description = syntax.find("STRING")
        name = syntax[0].text
        if syntax.kind == "slot":
            name = self._definitions.slot(name)
        if description and description is not syntax[0]:
            name = f"{name}: {description.text}"
        if description:
            # By the name as written, since `rename` may give two slots one name.
            title = (syntax.span.source.name, syntax.kind, syntax[0].text, description.text)
            if earlier := self._described.get(title):
                self._names.defined_twice(f"{syntax.kind} `{name}`", description.span, earlier)
            self._described.setdefault(title, description.span)
        return self._numbered(syntax.kind, name)

    def _numbered(self, kind: str, written: str) -> str:
        name = written
        number = 1
        while (kind, name) in self._titles:
            number += 1
            name = f"{written} ({number})"
        self._titles.add((kind, name))
        return name

    def _claim(self, syntax: Syntax) -> SlotRule | AdjunctRule:
        parts, reader = self._read(syntax, (PREDICATE,), self.slots)
        unexpressed = syntax.find("unexpressed")
        if not unexpressed:
            reader.require_node(FILLER, syntax[0].span, _NAME_THE_FILLER)
        elif FILLER in reader.scope.certain:
            message = f"an unexpressed slot has no `{FILLER}`"
            hint = "remove `unexpressed`, or give the node another name"
            self._findings.add(Code.MISPLACED, unexpressed.span, message, hint)
        if syntax.kind == "adjunct":
            return AdjunctRule(**parts)
        slot_type = syntax.children[2]
        name, usual_type = self._definitions.renamed.get(syntax[0].text, (syntax[0].text, None))
        self.slots.add(name)
        candidate = syntax.find("candidate")
        return SlotRule(
            **parts,
            slot=name,
            type=slot_type.text if slot_type else None,
            usual_type=None if slot_type else usual_type,
            unexpressed=bool(unexpressed),
            candidate=candidate is not None,
            over=self._bar(candidate) if candidate else None,
        )

    def _bar(self, candidate: Syntax) -> float | None:
        if not self._statements("cue") and not self._names.loaded.may_hide("cue"):
            message = "a candidate is decided by cues"
            hint = "add `import ud/grammar/cues`"
            self._findings.add(Code.MISPLACED, candidate.span, message, hint)
        for written in candidate:
            if re.fullmatch(r"0?\.[0-9]*[1-9][0-9]*", written.text):
                return float(written.text)
            message = "a probability lies between 0 and 1"
            self._findings.add(Code.MISPLACED, written.span, message, "write as in `over 0.7`")
        return None

    def _derived_attribute(self, rules: list[Syntax]) -> tuple[DerivedAttribute, list[PatternUse]]:
        derivations = []
        uses = []
        for name, *_, block, text in rules:
            reader = PatternReader(self._definitions, block, (WORD,))
            value = TextReader(reader).text(text)
            derivations.append(Derivation(pattern=reader.pattern, text=value))
            uses += reader.uses
            for use in (use for use in reader.uses if use.name == DERIVED + name.text):
                message = f"attribute `{name.text}` is worked out from itself"
                self._findings.add(Code.CIRCULAR, use.span, message, "give each step its own name")
        return DerivedAttribute(derivations=tuple(derivations)), uses

    def _named_pattern(self, name: str, syntax: Syntax) -> tuple[NamedPattern, list[PatternUse]]:
        _, written, block = syntax
        parameters = tuple(parameter.text for parameter in written)
        reader = PatternReader(self._definitions, block, parameters[:1])
        for node in written:
            first = written[parameters.index(node.text)]
            if first is not node:
                self._names.defined_twice(f"`{node.text}`", node.span, first.span)
            reader.require_node(node.text, node.span, "every match must bind every parameter")
        of_itself = [use for use in reader.uses if use.name == name]
        for use in of_itself:
            if use.negative:
                message = f"`{name}` would match only where it does not match"
                self._findings.add(Code.CIRCULAR, use.span, message, _NEVER_UNDER_NOT)
        named = NamedPattern(
            parameters=parameters, pattern=reader.pattern, recursive=bool(of_itself)
        )
        return named, reader.uses

    def _check_calls(self, calls: dict[str, list[PatternUse]]) -> None:
        others = {name: [u for u in uses if u.name != name] for name, uses in calls.items()}
        depth: dict[str, int] = {}
        try:
            graph = {name: [use.name for use in uses] for name, uses in others.items()}
            for name in TopologicalSorter(graph).static_order():
                depth[name] = 1 + max((depth[use.name] for use in others[name]), default=0)
                if depth[name] == _MAX_CALL_DEPTH + 1:
                    message = f"patterns call each other more than {_MAX_CALL_DEPTH} deep"
                    self._findings.add(Code.TOO_DEEP, others[name][0].span, message)
        except CycleError as error:
            cycle = error.args[1]
            use = next(use for use in others[cycle[1]] if use.name == cycle[0])
            message = f"patterns {listed(sorted(set(cycle)))} use each other"
            hint = "a pattern may use itself, so make them one, with `either`"
            self._findings.add(Code.CIRCULAR, use.span, message, hint)
