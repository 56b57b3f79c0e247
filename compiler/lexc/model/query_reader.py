"""Check and read what is typed on the command line: a query, or the test of `--where`."""

from collections.abc import Iterator
from typing import NamedTuple

from lexc.errors import did_you_mean
from lexc.model.change_reader import node_names
from lexc.model.diagnostics import Code, Source
from lexc.model.parser import parse_piece
from lexc.model.pattern_reader import QUERY_SOURCE, Definitions, PatternReader
from lexc.model.patterns import PREDICATE, Field, is_anonymous
from lexc.model.rules import Position, Query
from lexc.model.syntax_tree import Syntax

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
    """The reader of each pattern joins `readers`."""

    def __init__(
        self, definitions: Definitions, slots: set[str], readers: list[PatternReader]
    ) -> None:
        self._definitions, self._slots, self._readers = definitions, slots, readers
        self._findings = definitions.names.findings

    def read(self, question: Question) -> Query | None:
        errors, is_where = self._findings.error_count, question.name == WHERE
        source = Source(WHERE if is_where else QUERY_SOURCE, question.pattern)
        block = parse_piece(source, "query", self._findings)
        fields = [*question.by, *(field for field, _ in question.only)]
        by = [parse_piece(Source("--by", field), "counted_by", self._findings) for field in fields]
        if block is None or self._findings.error_count > errors:
            return None
        block = block.find("block") or block
        if not (named := self._sentence(block) if is_where else self._named(block)):
            return None
        reader = PatternReader(self._definitions, (named[0],), self._slots)
        pattern = reader.read(block)
        self._readers.append(reader)
        every = dict.fromkeys([*named, *sorted(reader.scope.optional)])
        nodes = tuple(name for name in every if not is_anonymous(name))
        keys = tuple(self._key(own[0], reader, nodes) for own in by if own)
        text = tuple(key for key in keys if isinstance(key, Field))
        counted = len(question.by)
        values = [value for _, value in question.only]
        return Query(
            name=question.name,
            span=block.span,
            pattern=pattern,
            text=text,
            nodes=nodes,
            by=keys[:counted],
            only=tuple(zip(keys[counted:], values, strict=True)),
        )

    def _named(self, block: Syntax) -> list[str]:
        # `filled` is about the predicate, whether or not the pattern mentions it.
        named = [PREDICATE] * bool([*_parts(block, "filled")]) + list(node_names(block))
        if not named:
            hint = "name the words to show, as in `v [upos=VERB] -[obj]-> o`"
            self._findings.add(Code.MISSING_NODE, block.span, "no word has a name", hint)
        return named

    def _sentence(self, block: Syntax) -> list[str]:
        for part in _parts(block, "node", "filled"):
            message = f"`{WHERE}` tests a sentence's metadata, not its words"
            self._findings.add(
                Code.MISPLACED, part.span, message, "write as in `meta.genre = news`"
            )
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
        own = tuple(node.text for node in written) or nodes
        if name.text in _POSITIONS and (len(own) < 2 or (name.text == "distance" and own[2:])):
            message = f"`{name.text}` needs two nodes" + " or more" * (name.text == "order")
            hint = f"name them, as in `{name.text}(v, o)`"
            self._findings.add(Code.WRONG_WIDTH, syntax.span, message, hint)
        return Position(measure=name.text, nodes=own)


def _parts(syntax: Syntax, *kinds: str) -> Iterator[Syntax]:
    for part in syntax:
        yield from [part] if part.kind in kinds else _parts(part, *kinds)
