"""Write a pattern from the words picked in a tree, make a rule of it, and find its place."""

import re
import textwrap
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count, pairwise
from statistics import mode
from typing import Literal, Self

from pydantic import BaseModel, model_validator

from lexc.errors import LexcError
from lexc.model.frames import VERB
from lexc.model.packs import Loaded, Statement
from lexc.model.parser import is_attribute, is_name, literal, parse_or_raise
from lexc.model.pattern_reader import QUERY_SOURCE, node_names
from lexc.model.patterns import FILLER, META, PREDICATE
from lexc.model.rule_set import RuleSet
from lexc.model.rules import SlotRule
from lexc.model.source import Source, Syntax

_WIDTH = 100


class WordTree(BaseModel):
    """Each list has an item for each word. A `head` is an id, or 0; `attributes` have values."""

    head: list[int]
    deprel: list[str | None]
    attributes: list[dict[str, str]]

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        size = len(self.head)
        if {len(self.deprel), len(self.attributes)} != {size}:
            raise ValueError("the lists differ in length")
        if not all(0 <= head <= size for head in self.head):
            raise ValueError("a head is no word")
        return self

    def line_up(self, word: int) -> list[int]:
        """The word, and its ancestors up to the root."""
        line = []
        while word and word not in line:
            line.append(word)
            word = self.head[word - 1]
        return line


class WrittenPattern(BaseModel):
    """`nodes` has each word's name, and `tests` the attributes that the pattern asks of it."""

    pattern: str
    nodes: dict[int, str]
    tests: dict[int, list[str]]


def pattern_of_words(
    tree: WordTree, picks: Mapping[int, list[str] | None], *, in_order: bool = False
) -> WrittenPattern:
    """Write a pattern of `picks`: words, each with the attributes to test or None for the usual.

    The words that link the picked ones join them. The topmost is `v`, and the first of its
    dependents to be picked is `arg`, so that the pattern can be a rule's.
    """
    if not picks or not all(1 <= word <= len(tree.head) for word in picks):
        raise LexcError("pick words of the sentence")
    lines = [tree.line_up(word) for word in picks]
    top = next((word for word in lines[0] if all(word in line for line in lines)), None)
    if top is None:
        raise LexcError("these words are not in one tree")
    depths = {word: n for line in lines for n, word in enumerate(line[line.index(top) :: -1])}
    names = dict(zip(depths, (PREDICATE, FILLER), strict=False))
    for word in list(depths)[2:]:
        names[word] = _free_name(tree.deprel[word - 1], names.values())
    tests = {word: _tested(tree, word, picks, depths[word]) for word in depths}

    def node(word: int) -> str:
        written = [_test(name, tree.attributes[word - 1][name]) for name in tests[word]]
        return names[word] + (f" [{', '.join(written)}]" if written else "")

    chains = [node(top)]
    for last, word in pairwise(depths):
        head = tree.head[word - 1]
        relation = tree.deprel[word - 1]
        if head != last:
            chains.append(names[head])
        chains[-1] += f" {f'-[{literal(relation)}]' if relation else ''}-> {node(word)}"
    if in_order and len(names) > 1:
        chains.append(" << ".join(names[word] for word in sorted(names)))
    return WrittenPattern(pattern="\n".join(chains), nodes=names, tests=tests)


def _tested(
    tree: WordTree, word: int, picks: Mapping[int, list[str] | None], depth: int
) -> list[str]:
    """A word below a dependent is usually picked as its marker, and so for its lemma."""
    usual = ["upos"] if depth == 0 else ["lemma"] if depth > 1 and word in picks else []
    picked = picks.get(word)
    wanted = usual if picked is None else picked
    return [name for name in wanted if name in tree.attributes[word - 1] and is_attribute(name)]


def _free_name(relation: str | None, taken: Collection[str]) -> str:
    base = (relation or "").partition(":")[0]
    base = base if is_name(base) else "n"
    numbered = chain([base], (f"{base}{number}" for number in count(2)))
    return next(name for name in numbered if name not in taken)


def _test(attribute: str, value: str | None) -> str:
    if value is None:
        return f"!{attribute}"
    # A word with `Case=Acc,Dat` passes a test for either.
    values = value.split(",") if attribute[0].isupper() else [value]
    return ", ".join(f"{attribute}={literal(one)}" for one in values)


def without_braces(pattern: str) -> str:
    found = re.fullmatch(r"(?s)\s*\{(.*)\}\s*", pattern)
    return (found[1] if found else pattern).strip()


def narrowed_pattern(pattern: str, values: Mapping[str, str | None]) -> str:
    """Add that each field, such as `v.lemma` or `order(s, v)`, has its value; None is none.

    No pattern can test a distance, or a node that some matches lack. Those are left out, so the
    result has all the matches with these values, and perhaps others.
    """
    parsed = _parsed(pattern)
    braced = parsed.find("block")
    plain = [part for part in braced or parsed if part.kind in ("chain", "call", "filled")]
    certain = {name for part in plain for name in node_names(part)}
    clauses = [without_braces(braced.span.text if braced else pattern)]
    for field, value in values.items():
        node, dot, attribute = field.partition(".")
        if field.startswith(META):
            clauses.append(f"not {field}" if value is None else f"{field} = {literal(value)}")
        elif dot and node in certain and value != "":
            clauses.append(f"{node} [{_test(attribute, value)}]")
        elif not dot and field.startswith("order"):
            in_order = [name for name in (value or "").split() if name in certain]
            clauses += (f"{a} << {b}" for a, b in pairwise(in_order))
    return "\n".join(clauses)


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
    types: dict[str, list[str]] = {}
    for rule in rules.claims:
        if isinstance(rule, SlotRule):
            types.setdefault(rule.slot, []).append(rule.type or "")
    nodes = list(dict.fromkeys(node_names(_parsed(pattern))))
    commonest = {slot: mode(of_slot) for slot, of_slot in types.items()}
    return RuleChoices(nodes, commonest, sorted(rules.slot_types))


def rule_of_pattern(pattern: str, form: RuleForm) -> str:
    """Write a pattern as a rule, which calls its predicate `v` and its word `arg`."""
    wanted = {form.predicate: PREDICATE}
    if form.kind != "label":
        if form.filler in ("", form.predicate):
            raise LexcError("this rule needs two words: the predicate, and one that depends on it")
        wanted[form.filler] = FILLER
    # A node that is in the way takes a name that has become free.
    free = [name for name in wanted if name not in wanted.values()]
    in_the_way = [name for name in wanted.values() if name not in wanted]
    names = wanted | dict(zip(in_the_way, free, strict=True))
    body = _renamed(without_braces(pattern), "query", names)
    head = _head(form)
    marker = form.marker.strip() if form.kind in ("slot", "candidate") else ""
    tail = f" marker {_renamed(marker, 'counted_by', names)}" if marker else ""
    line = f"{head} {{ {body} }}{tail}"
    if "\n" not in body and "#" not in body and len(line) <= _WIDTH:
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
    head = " ".join([keyword, form.name, *quoted, *slot_type])
    return f"{head} candidate" if form.kind == "candidate" else head


def _parsed(text: str, start: str = "query") -> Syntax:
    return parse_or_raise(Source(QUERY_SOURCE, text), start)


def _renamed(text: str, start: str, names: Mapping[str, str]) -> str:
    for word in sorted(_node_words(_parsed(text, start)), key=lambda word: -word.span.start):
        name = word.text.partition(".")[0]
        place = word.span.start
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
    written = [s for s in loaded.statements if s.pack == loaded.statements[0].pack]
    written = [s for s in written if VERB in s.categories]
    rivals = ("label",) if kind == "label" else ("slot", "adjunct")
    if rival := next((s for s in written if s.syntax.kind in rivals), None):
        lines = rival.syntax.span.source.text.split("\n")
        line = rival.syntax.span.line - 1
        while line and lines[line - 1].startswith("#"):
            line -= 1
        return rival, line
    main = [s for s in written if s.file.stem == "frames"] or written
    if not main:
        return None, 0
    span = main[-1].syntax.span
    return main[-1], span.line + span.text.count("\n")
