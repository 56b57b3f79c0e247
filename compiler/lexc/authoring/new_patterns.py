"""Write a pattern from the words that someone picks in a tree, or from a row of its counts."""

import re
from collections.abc import Iterator, Mapping
from itertools import count, pairwise
from typing import Self

from pydantic import BaseModel, model_validator

from lexc.errors import LexcError
from lexc.model.change_reader import node_names
from lexc.model.diagnostics import Findings, RuleError, Source
from lexc.model.parser import is_attribute, is_name, literal, parse_piece
from lexc.model.pattern_reader import QUERY_SOURCE
from lexc.model.patterns import FILLER, META, PREDICATE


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
    """`picks` has the attributes to test of each word, or None for the usual ones.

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
    names: dict[int, str] = {}
    for word in depths:
        usual = [PREDICATE, FILLER][len(names) :][:1] or [_name_from(tree.deprel[word - 1])]
        names[word] = next(n for n in _numbered(usual[0]) if n not in names.values())
    tests = {word: _tested(tree, word, picks, depths[word]) for word in depths}

    def node(word: int) -> str:
        own = [_test(name, tree.attributes[word - 1][name]) for name in tests[word]]
        return names[word] + (f" [{', '.join(own)}]" if own else "")

    chains, last = [node(top)], top
    for word in list(depths)[1:]:
        head, relation = tree.head[word - 1], tree.deprel[word - 1]
        if head != last:
            chains.append(names[head])
        chains[-1] += f" {f'-[{literal(relation)}]' if relation else ''}-> {node(word)}"
        last = word
    if in_order and len(names) > 1:
        chains.append(" << ".join(names[word] for word in sorted(names)))
    return WrittenPattern(pattern="\n".join(chains), nodes=names, tests=tests)


def _tested(
    tree: WordTree, word: int, picks: Mapping[int, list[str] | None], depth: int
) -> list[str]:
    """A word below a dependent is usually picked as its marker, and so for its lemma."""
    usual = ["upos"] if depth == 0 else ["lemma"] if depth > 1 and word in picks else []
    wanted = usual if (own := picks.get(word)) is None else own
    return [name for name in wanted if name in tree.attributes[word - 1] and is_attribute(name)]


def _name_from(relation: str | None) -> str:
    name = (relation or "").partition(":")[0]
    return name if is_name(name) else "n"


def _numbered(name: str) -> Iterator[str]:
    return (f"{name}{n if n > 1 else ''}" for n in count(1))


def _test(attribute: str, value: str | None) -> str:
    if value is None:
        return f"!{attribute}"
    # A word with `Case=Acc,Dat` passes a test for either.
    values = value.split(",") if attribute[0].isupper() else [value]
    return ", ".join(f"{attribute}={literal(own)}" for own in values)


def without_braces(pattern: str) -> str:
    found = re.fullmatch(r"(?s)\s*\{(.*)\}\s*", pattern)
    return (found[1] if found else pattern).strip()


def narrowed_pattern(pattern: str, values: Mapping[str, str | None]) -> str:
    """Add that each field, such as `v.lemma` or `order(s, v)`, has its value; None is none.

    No pattern can test a distance, or a node that some matches lack. Those are left out, so the
    result has all the matches with these values, and perhaps others.
    """
    findings = Findings()
    parsed = parse_piece(Source(QUERY_SOURCE, pattern), "query", findings)
    if parsed is None:
        raise RuleError(findings.found)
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
