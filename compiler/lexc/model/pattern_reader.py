"""Check a pattern's syntax tree and turn it into clauses."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pydantic_core import SchemaError, SchemaValidator, core_schema

from lexc.errors import did_you_mean, listed
from lexc.model.names import Names, Sets, Value
from lexc.model.patterns import (
    DEPREL,
    META,
    PREDICATE,
    Alternatives,
    Attribute,
    Call,
    Condition,
    Exists,
    Field,
    FieldTest,
    Filled,
    Link,
    Node,
    Pattern,
    PatternClause,
    Plain,
    Precedes,
    is_anonymous,
)
from lexc.model.rules import Table
from lexc.model.source import Code, Findings, Span, Syntax
from lexc.model.vocabulary import Vocabulary

QUERY_SOURCE = "PATTERN"
_TESTS_OF_A_MATCH = ("negation", "with", "without")


@dataclass(frozen=True)
class Definitions:
    """Everything outside a pattern that it can name."""

    names: Names
    sets: Sets
    vocabulary: Vocabulary
    parameter_counts: dict[str, int]
    # Each renamed slot's new name, and any type that it has when no rule gives it one.
    renamed: dict[str, tuple[str, str | None]]
    tables: dict[str, Table] = field(default_factory=dict)
    # Those of the rules so far, which tell what named patterns are used.
    readers: list["PatternReader"] = field(default_factory=list)

    def read(
        self, block: Syntax | None, given: tuple[str, ...], filled_slots: set[str] | None = None
    ) -> "PatternReader":
        """Read a rule's pattern, which starts from the `given` nodes."""
        self.readers.append(PatternReader(self, block, given, filled_slots))
        return self.readers[-1]

    def slot(self, written: str) -> str:
        return self.renamed[written][0] if written in self.renamed else written


def overload(name: str, count: int) -> str:
    """The name of an imported pattern whose own name has gone to one with other parameters."""
    return f"{name}/{count}"


def node_names(syntax: Syntax) -> Iterator[str]:
    for part in syntax:
        if part.kind == "node" and (name := part.find("NAME")) and name.text != "_":
            yield name.text
        elif part.kind not in ("negation", "with", "without", "maybe"):
            yield from node_names(part)


def first_node(rewrite: Syntax) -> str:
    """Choose where a rewrite starts. It has no predicate, so that is a node that it changes."""
    named = list(node_names(next(part for part in rewrite if part.kind == "block")))
    changed = [name for name in node_names(rewrite[-1]) if name in named]
    return next(iter(changed + named), PREDICATE)


@dataclass
class Scope:
    """The nodes that every match binds so far, and those that only some do."""

    certain: set[str]
    optional: set[str] = field(default_factory=set)

    def copy(self) -> "Scope":
        return Scope(set(self.certain), set(self.optional))


@dataclass(frozen=True)
class PatternUse:
    """A call of a named pattern. `negative` if more matches of it can mean fewer of the caller."""

    name: str
    span: Span
    negative: bool


class PatternReader:
    """Reads a block as its `pattern`. `filled` may ask about `filled_slots`; None forbids it."""

    def __init__(
        self,
        definitions: Definitions,
        block: Syntax | None,
        given: tuple[str, ...],
        filled_slots: set[str] | None = None,
    ) -> None:
        self.definitions = definitions
        self._names = definitions.names
        self._findings = definitions.names.findings
        self._filled_slots = filled_slots
        self._given = given
        self._anonymous_count = 0
        self._first_mentions: dict[str, Span] = {}
        self._node_texts: dict[int, str] = {}
        self._ties: list[set[str]] = []
        self.scope = Scope(set(given))
        self.uses: list[PatternUse] = []
        self.pattern = self._read(block) if block else Pattern()

    def _read(self, block: Syntax) -> Pattern:
        pattern = self._block(list(block), self.scope, negative=False)
        self._check_ties()
        first = self._given[0]
        return Pattern(
            clauses=(Node(name=first), *pattern.clauses), written=(first, *pattern.written)
        )

    def require_node(self, name: str, span: Span, why: str) -> None:
        if name not in self.scope.certain:
            sometimes = name in self.scope.optional
            problem = "only some matches bind" if sometimes else "the pattern has no node"
            self._findings.add(Code.MISSING_NODE, span, f"{problem} `{name}`", why)

    def _block(self, clauses: list[Syntax], scope: Scope, negative: bool) -> Pattern:
        read: list[PatternClause] = []
        written: list[str] = []
        compared: list[tuple[str, Syntax]] = []
        for clause in sorted(clauses, key=lambda clause: clause.kind in _TESTS_OF_A_MATCH):
            if clause.kind in _TESTS_OF_A_MATCH:
                negated = clause.kind != "with"
                inner = list(clause if clause.kind == "negation" else clause[0])
                pattern = self._block(inner, scope.copy(), negative or negated)
                read.append(Exists(pattern=pattern, negated=negated))
            elif clause.kind in ("maybe", "either", "first"):
                self._settle(compared, scope)
                read.append(self._alternatives(clause, scope, negative))
            else:
                plain = self._plain(clause, scope, negative, compared)
                read += plain
                written += [self._node_texts.get(id(part), clause.span.text) for part in plain]
            written += [clause.span.text] * (len(read) - len(written))
        self._settle(compared, scope)
        self._check_contradictions(read, clauses)
        return Pattern(clauses=tuple(read), written=tuple(" ".join(w.split()) for w in written))

    def _settle(self, compared: list[tuple[str, Syntax]], scope: Scope) -> None:
        """A run of plain clauses has ended, so the nodes that it compares must exist by now."""
        for node, written in compared:
            if not self._is_optional(node, written.span, scope):
                self._require_known(node, written, scope.certain)
        compared.clear()

    def _alternatives(self, syntax: Syntax, scope: Scope, negative: bool) -> Alternatives:
        blocks = [list(block) for block in syntax] + ([[]] if syntax.kind == "maybe" else [])
        ordered = syntax.kind != "either"
        scopes = [scope.copy() for _ in blocks]
        branches = [
            self._block(block, inner, negative or (ordered and block is not blocks[-1]))
            for block, inner in zip(blocks, scopes, strict=True)
        ]
        scope.certain = set.intersection(*(inner.certain for inner in scopes))
        scope.optional = {n for inner in scopes for n in inner.certain | inner.optional}
        scope.optional -= scope.certain
        return Alternatives(branches=tuple(branches), ordered=ordered)

    def _plain(
        self, syntax: Syntax, scope: Scope, negative: bool, compared: list[tuple[str, Syntax]]
    ) -> list[Plain]:
        clauses: list[Plain] = []
        nodes = []
        for node in syntax:
            if node.kind == "node":
                nodes.append(self._node_name(node, scope))
                tests = list(self._tests(node, nodes[-1], compared))
                self._node_texts |= {id(test): node.span.text for test in tests}
                clauses += tests
        if syntax.kind == "chain":
            for link, left, right in zip(list(syntax)[1::2], nodes, nodes[1:], strict=False):
                clauses.append(self._link(link, left, right))
        elif syntax.kind == "call":
            clauses.append(self._call(syntax[0], tuple(nodes), negative))
        elif syntax.kind == "meta":
            clauses.append(Node(name=self._given[0], conditions=(self._of_metadata(syntax),)))
        elif syntax.kind == "filled":
            clauses.append(self._filled(syntax, tuple(nodes)))
        else:
            written = [part for part in syntax if part.kind == "FIELD"]
            fields = tuple(map(self.field, written))
            compared += [(f.node, part) for f, part in zip(fields, written, strict=True)]
            rows = self.definitions.sets.rows(syntax[-1], len(fields))
            for position, found in enumerate(fields):
                self.definitions.vocabulary.checked(found.attribute, (r[position] for r in rows))
            texts = frozenset(tuple(value.text for value in row) for row in rows)
            clauses.append(FieldTest(fields=fields, rows=texts, negated=bool(syntax.find("not"))))
        self._ties += [set(clause.nodes) for clause in clauses]
        return clauses

    def _node_name(self, node: Syntax, scope: Scope) -> str:
        written = node.find("NAME")
        if written and written.text != "_":
            name = written.text
            self._is_optional(name, written.span, scope)
        else:
            self._anonymous_count += 1
            name = f"#{self._anonymous_count}"
        self._first_mentions.setdefault(name, (written or node).span)
        scope.certain.add(name)
        return name

    def _is_optional(self, name: str, span: Span, scope: Scope) -> bool:
        if name in scope.optional:
            message = f"only some matches of the block above bind `{name}`"
            hint = "move this clause into that block, or give this node another name"
            self._findings.add(Code.OPTIONAL_NODE, span, message, hint)
            scope.optional.discard(name)
            scope.certain.add(name)
            return True
        return False

    def _tests(
        self, node: Syntax, name: str, compared: list[tuple[str, Syntax]]
    ) -> Iterator[Plain]:
        conditions = []
        for test in node.find("tests") or ():
            written = test[-1] if test.kind == "present" else test[0]
            attribute = self._attribute(written.text, written.span)
            negated = any(
                part.kind in ("not", "absent") or part.text in ("!=", "!~") for part in test
            )
            if test.kind == "same":
                other = self.field(test[-1])
                compared.append((other.node, test[-1]))
                tested = Field(node=name, attribute=attribute)
                yield FieldTest(fields=(tested, other), negated=negated)
            elif test.kind == "regex":
                regex = self.regex(test[-1])
                conditions.append(Condition(attribute=attribute, regex=regex, negated=negated))
            elif test.kind == "present":
                conditions.append(Condition(attribute=attribute, negated=negated))
            else:
                conditions.append(self._one_of(attribute, test[-1], negated))
        yield Node(name=name, conditions=tuple(conditions))

    def _of_metadata(self, syntax: Syntax) -> Condition:
        """Every word has its sentence's metadata, so this is a test of the first node."""
        attribute = Attribute(column=syntax[0].text)
        last = list(syntax)[-1]
        negated = any(part.kind == "not" or part.span.text in ("!=", "!~") for part in syntax)
        if bound := syntax.find("BOUND"):
            return Condition(attribute=attribute, bound=(bound.text, last.text))
        if last.kind == "REGEX":
            return Condition(attribute=attribute, regex=self.regex(last), negated=negated)
        is_bare = last.kind == "META"
        return Condition(attribute=attribute) if is_bare else self._one_of(attribute, last, negated)

    def _attribute(self, name: str, span: Span) -> Attribute:
        attribute = self.definitions.vocabulary.attribute(name, span)
        if attribute.definition:
            self.uses.append(PatternUse(attribute.definition, span, negative=True))
        return attribute

    def _one_of(self, attribute: Attribute, syntax: Syntax, negated: bool) -> Condition:
        values = self.definitions.sets.values(syntax)
        checked = self.definitions.vocabulary.checked(attribute, values)
        if attribute.lowered:
            checked = frozenset(value.lower() for value in checked)
        return Condition(attribute=attribute, values=checked, negated=negated)

    def regex(self, syntax: Syntax) -> str:
        return checked_regex(syntax, self._findings)

    def _link(self, syntax: Syntax, left: str, right: str) -> Link | Precedes:
        """Read the operator between two nodes, such as `-[obj]->`, `=>` or `<<`."""
        if left == right:
            message = f"both ends are `{left}`, so this never matches"
            self._findings.add(Code.CANNOT_MATCH, syntax.span, message, "rename one of them")
        if syntax.kind == "precedes":
            return Precedes(nodes=(left, right))
        label = None
        if choice := syntax.find("choice"):
            # The `^` of `-[^punct]->`.
            negated = bool(syntax.find("other"))
            if syntax.kind == "child":
                label = self._one_of(DEPREL, choice, negated)
            else:
                # Enhanced subtypes are lemmas and cases, which no pack can list.
                values = self.definitions.sets.values(choice)
                bases = [Value(v.text.partition(":")[0], v.span) for v in values]
                self.definitions.vocabulary.checked(DEPREL, bases)
                texts = frozenset(value.text for value in values)
                label = Condition(attribute=DEPREL, values=texts, negated=negated)
        return Link.model_validate({"kind": syntax.kind, "nodes": (left, right), "label": label})

    def _call(self, name: Syntax, nodes: tuple[str, ...], negative: bool) -> Call:
        counts = self.definitions.parameter_counts
        other = overload(name.text, len(nodes))
        if other in counts:
            self.uses.append(PatternUse(other, name.span, negative))
            return Call(pattern=other, nodes=nodes)
        known = self._names.require(Code.UNKNOWN_PATTERN, "pattern", name.text, name.span, counts)
        if known and counts[name.text] != len(nodes) and not self._names.loaded.may_hide(name.text):
            count = counts[name.text]
            message = (
                f"`{name.text}` takes {count} node{'s' if count > 1 else ''}, not {len(nodes)}"
            )
            hint = "give one node for each name in the brackets of its `pattern` line"
            self._findings.add(Code.WRONG_WIDTH, name.span, message, hint)
        if known:
            self.uses.append(PatternUse(name.text, name.span, negative))
        return Call(pattern=name.text, nodes=nodes)

    def _filled(self, call: Syntax, nodes: tuple[str, ...]) -> Filled:
        slot = self.definitions.slot(call[0].text)
        if self._filled_slots is None:
            message = "`filled` has no meaning here: no slot is filled yet"
            hint = "use it in a slot, adjunct, type, resolve or label rule"
            self._findings.add(Code.MISPLACED, call.span, message, hint)
        else:
            hint = "`filled` sees the slots that rules above this one fill"
            if call.span.source.name == QUERY_SOURCE:
                hint = "`filled` sees the slots of the pack that `--rules` names"
            self._names.require(
                Code.UNKNOWN_SLOT, "slot", slot, call[0].span, self._filled_slots, hint
            )
        return Filled(slot=slot, nodes=(PREDICATE, *nodes))

    def field(self, syntax: Syntax) -> Field:
        node, _, name = syntax.text.partition(".")
        if syntax.text.startswith(META) and node not in (*self._first_mentions, *self._given):
            return Field(node=self._given[0], attribute=Attribute(column=syntax.text))
        span = Span(syntax.span.source, syntax.span.start + len(node) + 1, syntax.span.end)
        return Field(node=node, attribute=self._attribute(name, span))

    def known_field(self, syntax: Syntax) -> Field:
        found = self.field(syntax)
        self._require_known(found.node, syntax, self.scope.certain | self.scope.optional)
        return found

    def _require_known(self, node: str, written: Syntax, known: set[str]) -> None:
        if node not in known:
            named = [name for name in known if not is_anonymous(name)]
            hints = did_you_mean(node, named) or [
                f"its nodes are {listed(sorted(named))}; a value with a dot needs double quotes"
            ]
            span = Span(written.span.source, written.span.start, written.span.start + len(node))
            self._findings.add(Code.MISSING_NODE, span, f"the pattern has no node `{node}`", *hints)

    def _check_ties(self) -> None:
        """A node with no path to a given one is nearly always a misspelling."""
        tied = set(self._given)
        while reached := {n for nodes in self._ties if nodes & tied for n in nodes} - tied:
            tied |= reached
        loose = [name for name in self._first_mentions if name not in tied]
        for name in loose[:1]:
            called = "this node" if is_anonymous(name) else f"`{name}`"
            self._findings.add(
                Code.LOOSE_NODE,
                self._first_mentions[name],
                f"nothing ties {called} to `{self._given[0]}`",
                *did_you_mean(name, (n for n in tied if not is_anonymous(n))),
                f"this rule starts from `{self._given[0]}`: join them with an edge or with `<<`",
            )

    def _check_contradictions(self, clauses: list[PatternClause], written: list[Syntax]) -> None:
        possible: dict[tuple[str, str], frozenset[str]] = {}
        for node in (clause for clause in clauses if isinstance(clause, Node)):
            for test in node.conditions:
                column = test.attribute.column
                if test.values and not test.negated and column in ("upos", "xpos", "lemma"):
                    key = (node.name, column)
                    possible[key] = possible.get(key, test.values) & test.values
        for (name, column), values in possible.items():
            if not values:
                message = f"no word has every `{column}` that this asks of one node"
                hint = f"`|` means or: `[{column}=A|B]`"
                span = self._first_mentions.get(name, written[0].span)
                self._findings.add(Code.CANNOT_MATCH, span, message, hint)


def checked_regex(syntax: Syntax, findings: Findings) -> str:
    # pydantic-core has the same regex engine as Polars, and loads in a fraction of the time.
    try:
        for regex in (syntax.text, f"^(?:{syntax.text})$"):
            SchemaValidator(core_schema.str_schema(pattern=regex))
    except SchemaError as error:
        cause = str(error).splitlines()[-1].strip().removeprefix("error: ")
        message = f"bad regular expression: {cause}"
        hint = r"`.*` is any text, and `\` makes the next sign an ordinary one"
        findings.add(Code.BAD_REGEX, syntax.span, message, hint)
    return syntax.text
