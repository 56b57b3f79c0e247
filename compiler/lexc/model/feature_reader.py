"""Check and read `feature` and `table` statements."""

from lexc.model.change_reader import first_node
from lexc.model.diagnostics import Code
from lexc.model.pattern_reader import Definitions
from lexc.model.patterns import FILLER, PREDICATE, Lookup, SourceVerb, nested_terms
from lexc.model.rules import FeatureRule, Measure, Table
from lexc.model.syntax_tree import Syntax
from lexc.model.text_reader import TextReader

# The columns that every feature table starts with.
VERB, CLASS, FREQUENCY = "verb", "class", "freq"


def read_table_statement(syntax: Syntax, definitions: Definitions) -> Table:
    """Read a table, whose rows are written out, in a file, or the matches of a pattern."""
    findings = definitions.names.findings
    name, written, *body = syntax
    columns = tuple(column.text for column in written)
    if len(columns) < 2 or len(set(columns)) < len(columns):
        message = "a table needs two columns or more, with different names"
        findings.add(Code.WRONG_WIDTH, written.span, message, "the last is looked up")
    if not body:
        return Table(columns=columns)
    if body[0].kind != "block":
        rows = definitions.sets.table(syntax, body[0], columns)
        cells = tuple(tuple(value.text for value in row) for row in rows)
        return Table(columns=columns, rows=cells, is_from_file=body[0].kind == "STRING")
    reader = definitions.read(body[0], (first_node(syntax),))
    terms = tuple(map(TextReader(reader, in_feature=True).term, body[1:]))
    needs_more = any(isinstance(term, Lookup | SourceVerb) for term in nested_terms(terms))
    if len(terms) != len(columns) or needs_more:
        message = f"`{name.text}` needs {len(columns)} values, and no `lookup` or `source`"
        findings.add(Code.WRONG_WIDTH, body[1].span, message, "give one for each column")
    return Table(columns=columns, pattern=reader.pattern, terms=terms)


def read_feature(syntax: Syntax, definitions: Definitions, slots: set[str]) -> FeatureRule:
    """Read a feature, whose patterns may ask whether these `slots` are filled."""
    name, body, *_ = syntax
    if name.text.lower() in (VERB, CLASS, FREQUENCY, "frame"):
        message = f"`{name.text}` is the name of a column that lexc writes"
        definitions.names.findings.add(Code.DEFINED_TWICE, name.span, message, "rename the feature")
    blocks = [part for part in body if part.kind == "block"]
    readers = [definitions.read(block, (PREDICATE,), slots) for block in blocks]
    if body.kind == "overlap":
        for reader, block in zip(readers, blocks, strict=True):
            reader.require_node(FILLER, block.span, f"call the word to compare `{FILLER}`")
    main = readers[0] if readers else definitions.read(None, (PREDICATE,), slots)
    among = syntax.find("block")
    outcomes = body.find("outcomes")
    settings = {
        "kind": body.kind.removesuffix("_of"),
        "outcomes": outcomes and {value.text for value in definitions.sets.values(outcomes[0])},
        "value": TextReader(main, in_feature=True).text(body.find("text")),
        "other": readers[1].pattern if readers[1:] else None,
        "among": among and definitions.read(among, (PREDICATE,), slots).pattern,
    }
    measure = Measure.model_validate(settings)
    return FeatureRule(name=name.text, span=syntax.span, pattern=main.pattern, measure=measure)
