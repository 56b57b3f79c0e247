"""Check and read `feature` and `table` statements."""

from lexc.model.change_reader import first_node
from lexc.model.diagnostics import Code
from lexc.model.pattern_reader import Definitions, PatternReader
from lexc.model.patterns import FILLER, PREDICATE, Lookup, Pattern, SourceVerb, nested_terms
from lexc.model.rules import FeatureRule, Measure, Table
from lexc.model.syntax_tree import Syntax
from lexc.model.text_reader import TextReader

# The columns that every feature table starts with.
VERB, CLASS, FREQUENCY = "verb", "class", "freq"


class FeatureReader:
    """Reads the tables at once, since keys and markers use them too."""

    def __init__(self, definitions: Definitions, readers: list[PatternReader]) -> None:
        self._definitions = definitions
        self._names = definitions.names
        self._readers = readers
        self.tables: dict[str, Table] = {}
        for name, syntax in self._defined("table_statement").items():
            self.tables[name] = self._table(syntax)

    def features(self, slots: set[str]) -> tuple[FeatureRule, ...]:
        return tuple(self._feature(syntax, slots) for syntax in self._defined("feature").values())

    def _defined(self, kind: str) -> dict[str, Syntax]:
        statements = self._names.definitions(self._names.loaded.of_kind(kind))
        return {name: statement.syntax for name, statement in statements.items()}

    def _pattern(
        self, block: Syntax | None, first: str = PREDICATE, slots: set[str] | None = None
    ) -> tuple[Pattern, PatternReader]:
        reader = PatternReader(self._definitions, (first,), slots)
        pattern = reader.read(block) if block else Pattern()
        self._readers.append(reader)
        return pattern, reader

    def _table(self, syntax: Syntax) -> Table:
        name, written, *body = syntax
        columns = tuple(column.text for column in written)
        if len(columns) < 2 or len(set(columns)) < len(columns):
            message = "a table needs two columns or more, with different names"
            self._names.findings.add(
                Code.WRONG_WIDTH, written.span, message, "the last is looked up"
            )
        if not body:
            return Table(columns=columns)
        if body[0].kind != "block":
            rows = self._definitions.sets.table(syntax, body[0], columns)
            cells = tuple(tuple(value.text for value in row) for row in rows)
            return Table(columns=columns, rows=cells, is_from_file=body[0].kind == "STRING")
        pattern, reader = self._pattern(body[0], first_node(syntax))
        terms = tuple(map(self._texts(reader).term, body[1:]))
        if len(terms) != len(columns) or any(
            isinstance(t, Lookup | SourceVerb) for t in nested_terms(terms)
        ):
            message = f"`{name.text}` needs {len(columns)} values, and no `lookup` or `source`"
            self._names.findings.add(
                Code.WRONG_WIDTH, body[1].span, message, "give one for each column"
            )
        return Table(columns=columns, pattern=pattern, terms=terms)

    def _feature(self, syntax: Syntax, slots: set[str]) -> FeatureRule:
        name, body = syntax[0], syntax[1]
        if name.text.lower() in (VERB, CLASS, FREQUENCY, "frame"):
            message = f"`{name.text}` is the name of a column that lexc writes"
            self._names.findings.add(Code.DEFINED_TWICE, name.span, message, "rename the feature")
        blocks = [part for part in body if part.kind == "block"]
        read = [self._pattern(block, slots=slots) for block in blocks or [None]]  # type: ignore[list-item]
        for (_, reader), block in zip(read, blocks if body.kind == "overlap" else (), strict=False):
            reader.require_node(FILLER, block.span, f"call the word to compare `{FILLER}`")
        among, outcomes = syntax.find("block"), body.find("outcomes")
        values = outcomes and self._definitions.sets.values(outcomes[0])
        measure = Measure.model_validate(
            {
                "kind": body.kind.removesuffix("_of"),
                "value": self._texts(read[0][1]).text(body.find("text")),
                "other": read[1][0] if read[1:] else None,
                "outcomes": None if values is None else {value.text for value in values},
                "among": among and self._pattern(among, slots=slots)[0],
            }
        )
        return FeatureRule(name=name.text, span=syntax.span, pattern=read[0][0], measure=measure)

    def _texts(self, reader: PatternReader) -> TextReader:
        return TextReader(self._definitions, self.tables, reader, in_feature=True)
