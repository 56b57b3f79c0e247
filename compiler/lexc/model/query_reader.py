"""Check and read what is typed on the command line: a query, or the test of `--where`."""

from collections.abc import Iterator
from typing import NamedTuple

from lexc.errors import did_you_mean
from lexc.model.parser import parse_piece
from lexc.model.pattern_reader import QUERY_SOURCE, Definitions, PatternReader, node_names
from lexc.model.patterns import PREDICATE, Field, is_anonymous
from lexc.model.rules import Position, Query
from lexc.model.source import Code, Source, Syntax

WHERE = "--where"
# The node that stands for the sentence in a test of metadata.
SENTENCE = "#sentence"
_POSITIONS = ("order", "distance")


class Question(NamedTuple):
    """A query as it was typed. One that is named `WHERE` tests sentences, not words."""

    pattern: str
    by: tuple[str, ...] = ()
    name: str = "query"
    only: tuple[tuple[str, str | None], ...] = ()


class QueryReader:
    """Reads queries, which may ask whether these `slots` are filled."""

    def __init__(self, definitions: Definitions, slots: set[str]) -> None:
        self._definitions = definitions
        self._findings = definitions.names.findings
        self._slots = slots

    def read(self, question: Question) -> Query | None:
        errors = self._findings.error_count
        is_where = question.name == WHERE
        source = Source(WHERE if is_where else QUERY_SOURCE, question.pattern)
        block = parse_piece(source, "query", self._findings)
        fields = [*question.by, *(field for field, _ in question.only)]
        by = [parse_piece(Source("--by", field), "counted_by", self._findings) for field in fields]
        if block is None or self._findings.error_count > errors:
            return None
        block = block.find("block") or block
        named = self._sentence(block) if is_where else self._named(block)
        if not named:
            return None
        reader = self._definitions.read(block, (named[0],), self._slots)
        every = dict.fromkeys([*named, *sorted(reader.scope.optional)])
        nodes = tuple(name for name in every if not is_anonymous(name))
        keys = tuple(self._key(parsed[0], reader, nodes) for parsed in by if parsed)
        text = tuple(key for key in keys if isinstance(key, Field))
        counted = len(question.by)
        values = [value for _, value in question.only]
        return Query(
            name=question.name,
            span=block.span,
            pattern=reader.pattern,
            text=text,
            nodes=nodes,
            by=keys[:counted],
            only=tuple(zip(keys[counted:], values, strict=True)),
        )

    def _named(self, block: Syntax) -> list[str]:
        named = list(node_names(block))
        # `filled` is about the predicate, whether or not the pattern mentions it.
        if any(_parts(block, "filled")):
            named.insert(0, PREDICATE)
        if not named:
            hint = "name the words to show, as in `v [upos=VERB] -[obj]-> o`"
            self._findings.add(Code.MISSING_NODE, block.span, "no word has a name", hint)
        return named

    def _sentence(self, block: Syntax) -> list[str]:
        for part in _parts(block, "node", "filled"):
            message = f"`{WHERE}` tests a sentence's metadata, not its words"
            hint = "write as in `meta.genre = news`"
            self._findings.add(Code.MISPLACED, part.span, message, hint)
            return []
        return [SENTENCE]

    def _key(
        self, syntax: Syntax, reader: PatternReader, nodes: tuple[str, ...]
    ) -> Field | Position:
        if syntax.kind == "FIELD":
            return reader.known_field(syntax)
        name, *written = syntax
        if name.text not in _POSITIONS:
            hints = did_you_mean(name.text, _POSITIONS) or [
                f"write as in `{nodes[0]}.lemma`, `meta.genre`, `order` or `distance`"
            ]
            message = f"cannot count by `{name.text}`"
            self._findings.add(Code.UNKNOWN_NAME, name.span, message, *hints)
        for node in written:
            self._definitions.names.require(Code.MISSING_NODE, "node", node.text, node.span, nodes)
        measured = tuple(node.text for node in written) or nodes
        if name.text in _POSITIONS and (
            len(measured) < 2 or (name.text == "distance" and measured[2:])
        ):
            message = f"`{name.text}` needs two nodes" + (
                " or more" if name.text == "order" else ""
            )
            hint = f"name them, as in `{name.text}(v, o)`"
            self._findings.add(Code.WRONG_WIDTH, syntax.span, message, hint)
        return Position(measure=name.text, nodes=measured)


def _parts(syntax: Syntax, *kinds: str) -> Iterator[Syntax]:
    for part in syntax:
        yield from [part] if part.kind in kinds else _parts(part, *kinds)
