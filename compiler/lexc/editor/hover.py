"""What to show of the name or the rule at a place."""

from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from lexc.editor.buffers import Extent
from lexc.editor.mentions import Mention, definitions
from lexc.editor.project import OpenPack
from lexc.model.diagnostics import Findings, Span
from lexc.model.names import Names, Sets
from lexc.model.parser import literal
from lexc.model.syntax_tree import Syntax
from lexc.model.vocabulary import Vocabulary

_MAX_MEMBERS = 200
_MAX_LINES = 40


@dataclass(frozen=True)
class Usage:
    """What a rule did in a version. `example` has runs of text, each with any slot type."""

    lexicon: Path
    version: int
    hits: int
    has_changed: bool
    example: tuple[tuple[str, str | None], ...] = ()
    entry: str = ""


@dataclass(frozen=True)
class Hover:
    """`code` is rule text, and `note` is prose."""

    extent: Extent
    title: str
    code: str = ""
    note: str = ""
    usage: Usage | None = None


def of_name(pack: OpenPack, mention: Mention, extent: Extent) -> Hover | None:
    found = definitions(pack, mention)
    title = f"{mention.kind} {mention.name}"
    names = Names(pack.loaded, Findings())
    if mention.kind == "set" and found:
        members = _members(Sets(names), found[0].statement[0])
        title += f": {len(members):,} member{'s' * (len(members) != 1)}"
        return Hover(extent, title, _in_braces(members), _comment_above(found[0].statement.span))
    if mention.kind == "attribute" and not any(m.statement.kind == "attribute" for m in found):
        values = Vocabulary(names, Sets(names)).labels.get(mention.name)
        return Hover(extent, title, _in_braces(sorted(map(literal, values)))) if values else None
    if mention.kind == "value" or not found:
        return None
    lines = "\n".join(dict.fromkeys(m.statement.span.text for m in found)).split("\n")
    code = "\n".join(lines[:_MAX_LINES] + ["# ..."] * (len(lines) > _MAX_LINES))
    return Hover(extent, title, code, _comment_above(found[0].statement.span))


def _members(sets: Sets, name: Syntax) -> list[str]:
    rows = dict.fromkeys(tuple(value.text for value in row) for row in sets.named(name))
    cells = (", ".join(map(literal, row)) for row in rows)
    return [f"({text})" if row[1:] else text for row, text in zip(rows, cells, strict=True)]


def _in_braces(members: list[str]) -> str:
    shown = members[:_MAX_MEMBERS] + ["..."] * (len(members) > _MAX_MEMBERS)
    lines = [""]
    for member in shown:
        if lines[-1] and len(lines[-1] + member) > 72:
            lines.append("")
        lines[-1] += f"{member}, "
    return "{" + "\n ".join(line.rstrip() for line in lines).removesuffix(",") + "}"


def _comment_above(statement: Span) -> str:
    above = statement.source.text[: statement.start].split("\n")[-2::-1]
    comment = list(takewhile(lambda line: line.startswith("#"), above))
    return " ".join(line.lstrip("# ") for line in reversed(comment))
