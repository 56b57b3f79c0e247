"""What to show of the name or the rule at a place."""

import re
from dataclasses import dataclass
from pathlib import Path

from lexc.editor.buffers import Extent
from lexc.editor.mentions import Mention, defined_in, definitions
from lexc.editor.project import OpenPack
from lexc.model.name_notes import name_note
from lexc.model.names import Names, Sets
from lexc.model.parser import literal
from lexc.model.source import Findings, Syntax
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

    def paragraphs(self) -> list[str]:
        hits = "1 hit" if self.hits == 1 else f"{self.hits:,} hits"
        when = ", before this rule was changed" if self.has_changed else ""
        sentence = "".join(_phrase(text, slot) for text, slot in self.example).strip()
        return [f"{hits} in {self.lexicon.name}@v{self.version}{when}", sentence, self.entry]


@dataclass(frozen=True)
class Hover:
    """What an editor shows of a name or a rule. `code` is rule text, and `note` is prose."""

    extent: Extent
    title: str
    code: str = ""
    note: str = ""
    usage: Usage | None = None

    def as_markdown(self) -> str:
        parts = [f"**{_escaped(self.title)}**", _escaped(self.note)]
        if self.code:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", self.code))])
            parts.append(f"{fence}lexc-rules\n{self.code}\n{fence}")
        if self.usage:
            parts += map(_escaped, self.usage.paragraphs())
        return "\n\n".join(filter(None, parts))

    def as_plain_text(self) -> str:
        usage = self.usage.paragraphs() if self.usage else []
        return "\n\n".join(filter(None, [self.title, self.note, self.code, *usage]))


def of_name(pack: OpenPack, mention: Mention, extent: Extent) -> Hover | None:
    found = definitions(pack, mention)
    title = f"{mention.kind} {mention.name}"
    names = Names(pack.loaded, Findings())
    if mention.kind == "set" and found:
        members = _members(Sets(names), found[0].statement[0])
        title += ": 1 member" if len(members) == 1 else f": {len(members):,} members"
        return Hover(extent, title, _in_braces(members), _note(pack, found[0]))
    if mention.kind == "attribute" and not any(m.statement.kind == "attribute" for m in found):
        values = Vocabulary(names, Sets(names)).labels.get(mention.name)
        return Hover(extent, title, _in_braces(sorted(map(literal, values)))) if values else None
    if mention.kind == "value" or not found:
        return None
    lines = "\n".join(dict.fromkeys(m.statement.span.text for m in found)).split("\n")
    code = "\n".join(_at_most(lines, _MAX_LINES, "# ..."))
    return Hover(extent, title, code, _note(pack, found[0]))


def _members(sets: Sets, name: Syntax) -> list[str]:
    rows = dict.fromkeys(tuple(value.text for value in row) for row in sets.named(name))
    cells = (", ".join(map(literal, row)) for row in rows)
    return [f"({text})" if row[1:] else text for row, text in zip(rows, cells, strict=True)]


def _at_most(texts: list[str], limit: int, rest: str) -> list[str]:
    return texts if len(texts) <= limit else [*texts[:limit], rest]


def _in_braces(members: list[str]) -> str:
    lines = [""]
    for member in _at_most(members, _MAX_MEMBERS, "..."):
        if lines[-1] and len(lines[-1] + member) > 72:
            lines.append("")
        lines[-1] += f"{member}, "
    return "{" + "\n ".join(line.rstrip() for line in lines).removesuffix(",") + "}"


def _note(pack: OpenPack, first: Mention) -> str:
    """Say what a name is for. That holds too where a pack has replaced it or added to it."""
    note = name_note(other.statement for other in defined_in(pack) if other.is_about(first))
    if note is None:
        return first.statement.span.comment_above
    return f"{note.purpose} To change it: {note.example}" if note.example else note.purpose


def _phrase(text: str, slot: str | None) -> str:
    words = text.rstrip()
    return f"[{slot} {words}]{text[len(words) :]}" if slot else text


def _escaped(text: str) -> str:
    """Neovim shows the backslashes, so only what could be markup gets one."""
    inline = r"[\\`*<>~$|]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:]|&(?=#?\w+;)|^[#+=-]"
    text = re.sub(inline, r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text)
