"""Where rules define and use each name, and the way from a name to those places."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from lexc.editor.project import OpenPack, Project, file_of
from lexc.model.packs import Pack, Statement, importable, table_file
from lexc.model.parser import parse
from lexc.model.source import Findings, Source, Span, Syntax

# What the first word of a statement defines.
_DEFINED = {
    **{kind: kind for kind in ("set", "pattern", "slot", "type", "label", "frame", "attribute")},
    "table_statement": "table",
}
# What the bare names in each part of the grammar refer to.
_NAMED = {
    **dict.fromkeys(("member", "combination", "outcomes", "meta"), "set"),
    **dict.fromkeys(("filled", "order"), "slot"),
    "call": "pattern",
    "vector": "label",
    "lookup": "table",
    "symbol": "type",
}
_VALUES = ("VALUE", "STRING")


@dataclass(frozen=True, eq=False)
class Mention:
    """A name where it stands. A declared label is a `value`, named as in `upos=VERB`."""

    kind: str
    name: str
    span: Span
    statement: Syntax
    defines: bool = False
    # Patterns of one name are different ones if they take different numbers of nodes.
    nodes: int | None = None

    def is_about(self, other: "Mention") -> bool:
        return (self.kind, self.name, self.nodes) == (other.kind, other.name, other.nodes)


@lru_cache(maxsize=256)
def mentions_in(source: Source) -> tuple[Mention, ...]:
    statements = parse(source, Findings()).statements
    return tuple(found for syntax in statements for found in _StatementReader(syntax).read())


def mention_at(source: Source, offset: int) -> Mention | None:
    touching = (m for m in mentions_in(source) if m.span.start <= offset <= m.span.end)
    return min(touching, key=lambda found: found.span.end == offset, default=None)


def defined_in(pack: OpenPack) -> list[Mention]:
    """Return the definitions that no `except` leaves out, the pack's own first."""
    rank = {statement.syntax.span: n for n, statement in enumerate(pack.loaded.statements)}
    found = (m for source in pack.loaded.sources for m in mentions_in(source) if m.defines)
    kept = [mention for mention in found if mention.statement.span in rank]
    return sorted(kept, key=lambda mention: rank[mention.statement.span])


def definitions(pack: OpenPack, wanted: Mention) -> list[Mention]:
    """Return those that are in force: one that replaces another hides it."""
    found = [mention for mention in defined_in(pack) if mention.is_about(wanted)]
    if wanted.kind == "type" and not found:
        # A slot that no rule gives a type has its name for one.
        return [m for m in defined_in(pack) if (m.kind, m.name) == ("slot", wanted.name)]
    if wanted.kind not in ("set", "pattern", "table", "frame"):
        return found
    plain = [mention for mention in found if not mention.statement.is_addition]
    additions = [mention for mention in found if mention not in plain]
    if wanted.kind == "pattern" and plain[1:]:
        packs = {statement.syntax.span: statement.pack for statement in pack.loaded.statements}
        additions = [
            mention
            for mention in additions
            if found.index(mention) < found.index(plain[0])
            or packs[mention.statement.span] == packs[plain[0].statement.span]
        ]
    return plain[:1] + additions


class _StatementReader:
    def __init__(self, statement: Syntax) -> None:
        self._statement = statement

    def read(self) -> Iterator[Mention]:
        syntax = self._statement
        if syntax.kind in _DEFINED:
            nodes = len(syntax[1].children) if syntax.kind == "pattern" else None
            yield self._mention(_DEFINED[syntax.kind], syntax[0], defines=True, nodes=nodes)
        file = table_file(syntax)
        if file:
            yield self._mention("file", file)
        match syntax.kind:
            case "import":
                yield self._mention("import", syntax[0])
                yield from (self._mention("rule", name) for name in syntax.find("exceptions") or ())
            case "slot" | "rename" if syntax.children[2]:
                yield self._mention("type", syntax[2], defines=True)
            case "alternation":
                yield from (self._mention("frame", side) for side in list(syntax)[1:])
            case "link_statement" if syntax[1].kind == "NAME":
                yield self._mention("table", syntax[1])
            case "declare" | "input":
                name = syntax.find("ATTRIBUTE")
                if name:
                    yield self._mention("attribute", name, defines=True)
                attribute = (name or syntax[0]).text
                yield from self._values(attribute, syntax.find("members"), defines=True)
        if syntax.kind == "rename":
            yield self._mention("slot", syntax[0])
            yield self._mention("slot", syntax[1], defines=True)
        yield from self._uses(syntax)

    def _uses(self, syntax: Syntax) -> Iterator[Mention]:
        if syntax.kind in ("equal", "member"):
            yield from self._values(syntax[0].text, syntax[-1])
        elif syntax.kind in ("child", "enhanced"):
            yield from self._values("deprel", syntax.find("choice"))
        for part in syntax:
            if part.kind in ("NAME", "MARKED") and syntax.kind in _NAMED:
                nodes = len(syntax.children) - 1 if syntax.kind == "call" else None
                yield self._mention(_NAMED[syntax.kind], part, nodes=nodes)
            elif part.kind == "SET":
                yield self._mention("set", part)
            elif part.kind == "ATTRIBUTE" and syntax.kind != "declare":
                yield self._mention("attribute", part)
            elif part.kind == "FIELD":
                name = part.text.partition(".")[2]
                span = Span(part.span.source, part.span.end - len(name), part.span.end)
                yield Mention("attribute", name, span, self._statement)
            else:
                yield from self._uses(part)

    def _values(
        self, attribute: str, values: Syntax | None, *, defines: bool = False
    ) -> Iterator[Mention]:
        for value in values or ():
            if value.kind in _VALUES:
                name = f"{attribute}={value.text.removesuffix(':*')}"
                yield Mention("value", name, value.span, self._statement, defines)

    def _mention(
        self, kind: str, word: Syntax, *, defines: bool = False, nodes: int | None = None
    ) -> Mention:
        # The `@` of a set and the bracket after a marked type are not part of the name.
        start = word.span.start + 1 if word.kind == "SET" else word.span.start
        end = word.span.end - 1 if word.kind == "MARKED" else word.span.end
        span = Span(word.span.source, start, end)
        return Mention(kind, word.text, span, self._statement, defines, nodes)


def targets_of(pack: OpenPack, mention: Mention) -> list[Span | Path]:
    """Return where a mention leads: to its definitions, or to the files that it names."""
    folder = file_of(mention.span.source).parent
    match mention.kind:
        case "file":
            return [file.resolve() for file in [folder / mention.name] if file.is_file()]
        case "import":
            return [file.resolve() for file in _imported_files(pack, mention, folder)]
        case "rule":
            return [statement.syntax[0].span for statement in _left_out(pack, mention)]
    return [found.span for found in definitions(pack, mention)]


def _imported_files(pack: OpenPack, mention: Mention, folder: Path) -> list[Path]:
    is_path = mention.statement[0].kind == "STRING"
    path = folder / mention.name if is_path else importable().get(mention.name)
    return Pack(path.resolve(), texts=pack.pack.texts).files if path else []


def _left_out(pack: OpenPack, mention: Mention) -> list[Statement]:
    return [found for found in pack.loaded.left_out if mention.name in found.rule_names({})]


def references_to(project: Project, pack: OpenPack, wanted: Mention) -> list[Mention]:
    """Return its mentions in this pack, and in every other where it means the same."""
    defining = definitions(pack, wanted)
    packs = [pack]
    for file in dict.fromkeys(file_of(found.span.source) for found in defining):
        packs += project.packs_with(file)
    found: dict[tuple[Path, int], Mention] = {}
    for other in dict.fromkeys(packs):
        if other is pack or _places(defining) & _places(definitions(other, wanted)):
            for file, source in other.sources.items():
                found |= {
                    (file, m.span.start): m for m in mentions_in(source) if m.is_about(wanted)
                }
    return [found[place] for place in sorted(found)]


def _places(mentions: list[Mention]) -> set[tuple[Path, int]]:
    return {(file_of(mention.span.source), mention.span.start) for mention in mentions}
