"""What can be typed at a place. The grammar says which kinds of word, and the pack which names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from lexc.editor.mentions import defined_in
from lexc.editor.project import OpenPack
from lexc.model.filter_settings import FILTERS
from lexc.model.frames import HEADS, VERB
from lexc.model.mistakes import QUOTED_OR_COMMENT
from lexc.model.names import Names, Sets
from lexc.model.packs import importable
from lexc.model.parser import Continuations, continuations, literal, statements_in
from lexc.model.patterns import ANY_SUBTYPE, FILLER, META, PREDICATE, WORD
from lexc.model.source import Findings, Source
from lexc.model.text_reader import FUNCTIONS
from lexc.model.vocabulary import DECLARABLE, Vocabulary

_ANY_BLOCK = "label any {"
_WORD_BACKWARDS = re.compile(r'[^\s,;{}\[\]()|"#=!<>~^+]*')
_IN_A_LIST = ("VALUE", "STRING", "SET", "VBAR", "COMMA", "LBRACE", "CIRCUMFLEX", "_END")
_AFTER_AN_ATTRIBUTE = ("EQUALS", "IN", "NOT")
# What a bare name stands for, right after these words.
_NAME_AFTER: dict[tuple[str, ...], str] = {
    **dict.fromkeys([("slot",), ("rename",), ("filled", "(")], "slot"),
    **dict.fromkeys([("as",), ("type",)], "type"),
    **{(kind,): kind for kind in ("set", "pattern", "label")},
    ("lookup", "("): "table",
}
# And anywhere else in these statements, after their own name if they have one.
_NAME_IN = {"order": "slot", "vector": "label", "alternation": "frame", "link": "table"}


@dataclass(frozen=True)
class Suggestion:
    """A word that can be typed. `kind` is `keyword`, `set`, `pattern`, `relation` and so on."""

    text: str
    kind: str
    detail: str = ""


def suggest(pack: OpenPack, before: str) -> tuple[int, list[Suggestion]]:
    """Return where the word at the end of `before` starts, and all that could replace it."""
    line = before[before.rfind("\n") + 1 :]
    if any(found[0].startswith("#") for found in re.finditer(QUOTED_OR_COMMENT, line)):
        return len(before), []
    backwards = _WORD_BACKWARDS.match(line[::-1])
    word = backwards[0][::-1] if backwards else ""
    context = _context(before.removesuffix(word))
    if ":" in word and not (context and context.terminals & {"VALUE", "ATTRIBUTE", "FIELD"}):
        word = word.rpartition(":")[2]
        context = _context(before.removesuffix(word))
    if context is None:
        return len(before), []
    suggester = _Suggester(pack, context, _heads(before))
    if "." in word and "FIELD" in context.terminals:
        word = word.partition(".")[2]
        found = suggester.attributes()
    elif "." in word and "VALUE" not in context.terminals:
        found = iter(())
    elif word.startswith("@"):
        found = suggester.defined("set", "@") if "SET" in context.terminals else iter(())
    else:
        found = suggester.everything()
    by_text: dict[str, Suggestion] = {}
    for suggestion in found:
        by_text.setdefault(suggestion.text, suggestion)
    return len(before) - len(word), list(by_text.values())


def _context(before: str) -> Continuations | None:
    """After a mistake earlier in the statement, the current clause is read by itself."""
    statements = statements_in(Source("", before))
    statement = statements[-1].text if statements else ""
    line = statement[statement.rfind("\n") + 1 :]
    clause = re.split(r"[;{]", line)[-1]
    readings = [line, _ANY_BLOCK + line, _ANY_BLOCK + clause]
    if statement.count("{") > statement.count("}") and line[:1].isspace():
        readings.remove(line)
    return next(filter(None, map(continuations, (statement, *readings))), None)


def _heads(before: str) -> list[str]:
    """What stands for the predicate, by the last `category` line."""
    named = re.findall(r"(?m)^\s*category\b([\w, ]*)", before) or [VERB]
    return [head for category, head in HEADS.items() if category in named[-1]]


def _each(kind: str, texts: Iterable[str]) -> Iterator[Suggestion]:
    return (Suggestion(text, kind) for text in sorted(texts))


class _Suggester:
    def __init__(self, pack: OpenPack, context: Continuations, heads: list[str]) -> None:
        self._pack = pack
        self._heads = heads
        self._context = context
        self._allowed = context.terminals
        words = tuple(token.value.strip() for token in context.before)
        self._words = words[1:] if words[:1] == ("replace",) else words
        self._opener = self._words[0] if self._words else ""

    def everything(self) -> Iterator[Suggestion]:
        if "ATTRIBUTE" in self._allowed:
            yield from self.attributes()
        if "VALUE" in self._allowed:
            yield from self._values()
        if "NAME" in self._allowed:
            yield from self._names()
        elif "SET" in self._allowed:
            yield from self.defined("set", "@")
        if "FIELD" in self._allowed and "VALUE" not in self._allowed:
            yield from self._nodes()
        meta = [META] if "META" in self._allowed else []
        yield from _each("keyword", [*self._context.keywords, *meta])

    def attributes(self) -> Iterator[Suggestion]:
        return _each("attribute", self._labels)

    def defined(self, kind: str, sigil: str = "") -> Iterator[Suggestion]:
        for mention in defined_in(self._pack):
            if mention.kind == kind:
                nodes = mention.statement[1].span.text if kind == "pattern" else ""
                yield Suggestion(sigil + mention.name, kind, nodes)

    @cached_property
    def _labels(self) -> dict[str, set[str]]:
        names = Names(self._pack.loaded, Findings())
        return Vocabulary(names, Sets(names)).labels

    def _values(self) -> Iterator[Suggestion]:
        if self._opener == "import":
            yield from _each("pack", importable())
        attribute = self._tested_attribute()
        values = self._labels.get(attribute, set())
        if attribute == "deprel":
            subtyped = {v.partition(":")[0] + ANY_SUBTYPE for v in values if ":" in v}
            yield from _each("relation", map(literal, values | subtyped))
        else:
            kind = "tag" if attribute in ("upos", "xpos") else "value"
            yield from _each(kind, map(literal, values))

    def _tested_attribute(self) -> str:
        for token in reversed(self._context.before):
            if token.value in ("-[", "=[") and token.type != "VALUE":
                return "deprel"
            if token.type == "ATTRIBUTE":
                return str(token)
            if token.type not in (*_IN_A_LIST, *_AFTER_AN_ATTRIBUTE):
                break
        return ""

    def _names(self) -> Iterator[Suggestion]:
        after = _NAME_AFTER.get(self._words[-1:]) or _NAME_AFTER.get(self._words[-2:])
        if "SET" in self._allowed:
            yield from self.defined("set")
        elif "LSQB" in self._allowed:
            yield from self._nodes()
            yield from self.defined("pattern") if "FILLED" in self._allowed else ()
        elif "LOOKUP" in self._allowed:
            yield from (Suggestion(name, "function", use) for name, (_, use) in FUNCTIONS.items())
        elif "MARKED" in self._allowed:
            yield from self._slot_types()
        elif after:
            yield from self.defined(after)
        elif self._opener in ("order", "vector") or (self._opener in _NAME_IN and self._words[2:]):
            yield from self.defined(_NAME_IN[self._opener])
            if self._opener == "order":
                whole = () if self._words[1:] else ("surface", "declared")
                yield from _each("keyword", (*self._heads, *whole))
        else:
            yield from self._settings()

    def _settings(self) -> Iterator[Suggestion]:
        match self._words:
            case ("declare",):
                yield from _each("keyword", DECLARABLE)
            case ("category", *_):
                yield from _each("keyword", HEADS)
            case ("input",):
                yield from _each("keyword", ("deprel", "upos"))
            case ("filter",):
                yield from _each("filter", FILTERS)
            case ("filter", name, *_) if name in FILTERS:
                yield from _each("setting", set(FILTERS[name].model_fields) - {"name"})
            case ("import", *_):
                yield from self._imported_rules()

    def _imported_rules(self) -> Iterator[Suggestion]:
        for statement in self._pack.loaded.statements:
            if statement.pack != self._pack.pack and statement.syntax.find("block"):
                for word in filter(None, statement.syntax.children[:2]):
                    if word.kind in ("NAME", "STRING"):
                        yield Suggestion(word.span.text, "rule", statement.syntax.kind)

    def _slot_types(self) -> Iterator[Suggestion]:
        yield from _each("type", self._heads)
        yield from self.defined("type")
        for statement in self._pack.loaded.of_kind("slot"):
            if statement.syntax.children[2] is None:
                yield Suggestion(statement.syntax[0].text, "type")

    def _nodes(self) -> Iterator[Suggestion]:
        """Those that the rule is given, and the names in its block that are not calls."""
        tokens = self._context.before
        head = self._words.index("{") if "{" in self._words else len(tokens)
        named = {
            str(token)
            for n, token in enumerate(tokens)
            if token.type == "NAME"
            and (n > head or (self._opener == "pattern" and n > 1))
            and self._words[n + 1 : n + 2] != ("(",)
            and self._words[n - 1] != "in"
            and self._words[n - 2 : n] != ("filled", "(")
        }
        given = {"pattern": (), "rewrite": (), "attribute": (WORD,)}
        return _each("node", {*named, *given.get(self._opener, (PREDICATE, FILLER))} - {"_"})
