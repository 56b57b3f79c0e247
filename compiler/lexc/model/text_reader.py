"""Check and read texts such as keys and markers, the tables that they look up, and features."""

import re

from lexc.model.pattern_reader import Definitions, PatternReader, first_node
from lexc.model.patterns import (
    CONCATENATION,
    FILLER,
    PREDICATE,
    Function,
    Join,
    Lookup,
    Regex,
    Removal,
    SourceVerb,
    Term,
    Text,
    nested_terms,
    text_fields,
)
from lexc.model.rules import FeatureRule, Measure, Table
from lexc.model.source import Code, Syntax

# What each function takes, and an example. `q` is text in quotes, `t` any other text, `r` a
# regular expression and `n` a number.
FUNCTIONS = {
    "after": ("t[tq]", "after(v.lower, v.lemma)"),
    "first": ("[tq]{2,}", "first(p.lemma, n.Case)"),
    "join": ("tq?", 'join(p.lemma, " ")'),
    "length": ("t", "length(v.form)"),
    "letter": ("tn", "letter(v.form, -1)"),
    "lower": ("t", "lower(v.lemma)"),
    "prefix": ("[tq]{2}", "prefix(v.lemma, p.lower)"),
    "remove": ("t[qr]", "remove(v.lemma, /[0-9]+$/)"),
    "replace": ("t[qr]q", 'replace(v.lemma, /_/, " ")'),
    "simplified": ("t", "simplified(v.lemma)"),
    "suffix": ("[tq]{2}", 'suffix(v.lemma, " " + r.lower)'),
}
_WITH_SETTINGS = ("letter", "remove", "replace")
# The columns that every feature table starts with.
VERB = "verb"
CLASS = "class"
FREQUENCY = "freq"


class TextReader:
    """Reads the texts about a pattern's nodes. Only a feature's may use the corpus's tables."""

    def __init__(self, pattern: PatternReader, *, in_feature: bool = False) -> None:
        self._names = pattern.definitions.names
        self._findings = self._names.findings
        self._tables = pattern.definitions.tables
        self._pattern = pattern
        self._in_feature = in_feature

    def text(self, syntax: Syntax | None) -> Text:
        return tuple(map(self.term, syntax or ()))

    def term(self, syntax: Syntax) -> Term:
        match syntax.kind:
            case "text":
                parts = self.text(syntax)
                return Function(name=CONCATENATION, texts=parts) if parts[1:] else parts[0]
            case "STRING":
                return syntax.text
            case "source":
                if not self._in_feature:
                    message = "`source` has a meaning only in a feature"
                    self._findings.add(Code.MISPLACED, syntax.span, message, "write `v.lemma`")
                return SourceVerb()
            case "own_language":
                language = self._names.single("language")
                return language[0].text if language else ""
            case "lookup":
                return self._lookup(syntax)
            case "function":
                return self._function(syntax)
        return self._pattern.known_field(syntax)

    def _lookup(self, syntax: Syntax) -> Term:
        name, *written = syntax
        keys = tuple(map(self.term, written))
        hint = f'a table is stated as `table {name.text} (a, b) = "file.csv"`'
        if not self._names.require(
            Code.UNKNOWN_NAME, "table", name.text, name.span, self._tables, hint
        ):
            return ""
        table = self._tables[name.text]
        width = len(table.columns) - 1
        if len(keys) != width:
            message = f"`{name.text}` is looked up by {width}, not {len(keys)}"
            hint = "give a value for each column but the last"
            self._findings.add(Code.WRONG_WIDTH, syntax.span, message, hint)
        if table.pattern and not self._in_feature:
            message = f"only a feature can use `{name.text}`, as its rows come from the corpus"
            hint = "save them with `lexc features --print-table`, and read that file"
            self._findings.add(Code.MISPLACED, name.span, message, hint)
        return Lookup(table=name.text, keys=keys, rows=None if self._in_feature else table.rows)

    def _function(self, syntax: Syntax) -> Term:
        name, first, *others = syntax
        if not self._names.require(
            Code.UNKNOWN_NAME, "function", name.text, name.span, [*FUNCTIONS, "lookup"]
        ):
            return ""
        takes, example = FUNCTIONS[name.text]
        if not re.fullmatch(takes, "".join(map(_letter_of, (first, *others)))):
            message = f"`{name.text}` takes something else in its brackets"
            self._findings.add(Code.WRONG_WIDTH, syntax.span, message, f"write as in `{example}`")
            return ""
        text = self.term(first)
        if name.text == "join":
            if self._in_feature or not text_fields((text,)):
                message = "`join` needs a node's attribute, and has no meaning in a feature"
                self._findings.add(Code.MISPLACED, name.span, message, "leave it out")
            return Join(field=text, separator=others[0][0].text if others else " ")
        if name.text not in _WITH_SETTINGS:
            return Function(name=name.text, texts=(text, *map(self.term, others)))
        settings = tuple(map(self._setting, others))
        if name.text == "remove" and isinstance(settings[0], str):
            return Removal(field=text, removed=settings[0])
        return Function(name=name.text, texts=(text,), settings=settings)

    def _setting(self, syntax: Syntax) -> str | int | Regex:
        if syntax.kind == "REGEX":
            return Regex(regex=self._pattern.regex(syntax))
        return int(syntax.text) if syntax.kind == "POSITION" else syntax[0].text


def _letter_of(argument: Syntax) -> str:
    if argument.kind == "text":
        return "q" if [part.kind for part in argument] == ["STRING"] else "t"
    return "r" if argument.kind == "REGEX" else "n"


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
