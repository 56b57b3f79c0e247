"""Check and read what a rewrite does: the part after `=>`."""

from collections.abc import Iterator

from lexc.model.diagnostics import Code, Span
from lexc.model.pattern_reader import PatternReader
from lexc.model.patterns import ANY_SUBTYPE, DEPREL, PREDICATE, Attribute, Field
from lexc.model.rules import Assignment, Attachment, Replacement
from lexc.model.syntax_tree import Syntax

_WHAT_IT_CAN = "a rewrite can say `h -[obl]-> n`, `n [upos=NOUN, !Case]` and `n replaces p`"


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


class ChangeReader:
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
