"""Word a syntax error for its author, and divide text into statements so that it hides no other."""

from __future__ import annotations

import re
from collections.abc import Collection
from difflib import get_close_matches
from itertools import pairwise
from typing import TYPE_CHECKING

from lexc.errors import did_you_mean, listed
from lexc.model.source import Code, Findings, Source, Span

if TYPE_CHECKING:
    from lark import Lark, UnexpectedInput
    from lark.lexer import TerminalDef

_WORD_ENDS = r"(?![\w.]|-\w)"
_KEYWORD = re.compile(rf"(?:^|\*)([a-z]+)(?:{re.escape(_WORD_ENDS)}|\\b)$")
_DESCRIPTIONS = {
    "NAME": "a name",
    "MARKED": "a name",
    "ATTRIBUTE": "an attribute such as `upos`",
    "FIELD": "a node's attribute such as `p.lemma`",
    "META": "a test of metadata such as `meta.genre = news`",
    "BOUND": "a comparison such as `<=`",
    "SET": "a set such as `@goal`",
    "VALUE": "a value",
    "MARKER": "a marker",
    "STRING": "text in double quotes",
    "REGEX": "a regular expression such as `/.*ing/`",
    "INTEGER": "a whole number",
    "POSITION": "a place such as `1` or `-1`",
    "ASSIGN": "`=`",
    "EQUALS": "`=`, `!=`",
    "LIKE": "`~`",
    "COMPARE": "a comparison such as `<=`",
    "REPEAT": "`?`, `*`",
    "GAP": "`...`",
    "_GIVES": "`=>`",
    "_END": "the end of the line",
}
_LOOKALIKES = dict(
    zip(
        "“”„「」『』，、；｜：（）｛｝［］【】＝–—−→",
        [*'""""""",,;|:(){}[][]=---', "->"],
        strict=True,
    )
)
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
QUOTED_OR_COMMENT = r'"(?:[^"\\\n]|\\.)*"|[~,]\s*/(?:[^/\\\n]|\\.)+/|#[^\n]*'
_OPENING = re.compile(r"([^\S\n]*)([^\W\d][\w-]*)(?:([^\S\n]+[\w\"])|[^\S\n]*$)", re.M)
_LANDMARK = re.compile(QUOTED_OR_COMMENT + r"|[{};\n]")
# What the text at the mistake starts with, what was expected there, and the advice.
_ADVICE = [
    (r"=", "VALUE", "one `=` tests a value: `[upos=VERB]`"),
    (r"\]", "__]->", "an edge is written `v -[obj]-> arg`"),
    (r"[-<]|\[?\w+\]->", "__-[", "an edge is written `v -[obj]-> arg`, from the head"),
    (r",", "__]->", "`|` parts the relations of an edge: `-[nsubj|obj]->`"),
    (r"-[\[>]?", "__[", "an edge is written `v -[obj]-> arg`, from the head"),
    (r"[\w\"]", "__,", "put commas between items, and double quotes round a value with spaces"),
    (r"[\w\[]", "__-[", "a new line or `;` parts two clauses"),
    (r",", "__-[", "a new line or `;` parts two clauses"),
    (r"\w", "REGEX", "write it between slashes: `form ~ /.*ing/`"),
    (r"\"", "REGEX", "write it between slashes: `form ~ /.*ing/`"),
    (r"[,;(){}|#=!<>~@^]", "VALUE", "a value that is punctuation needs double quotes"),
    (r"//|/\*|%", "", "a comment starts with `#`"),
    (r"\n", "__{", "the `{` belongs on the rule's first line"),
]


def whole_words_only(terminal: TerminalDef) -> None:
    """Keep `labels {...}` from being read as a label called `s`."""
    from lark.lexer import PatternRE, PatternStr

    if isinstance(terminal.pattern, PatternStr) and terminal.pattern.value.isalpha():
        terminal.pattern = PatternRE(terminal.pattern.value + _WORD_ENDS)
        terminal.priority = 3


def keyword_of(terminal: TerminalDef) -> str | None:
    """Return the keyword that a terminal is. Its name does not tell: `SET` is `@goal`."""
    found = _KEYWORD.search(terminal.pattern.value)
    return found[1] if found else None


def explain(
    error: UnexpectedInput, part: Span, lark: Lark, keywords: list[str], findings: Findings
) -> None:
    """Add one diagnostic for a syntax error in `part`."""
    from lark import UnexpectedToken

    text = part.text
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    offset = len(text) if at_end else min(error.pos_in_stream or 0, len(text))
    offset += len(text[offset:]) - len(text[offset:].lstrip(" \t"))
    rest = text[offset:] or "\n"
    found = re.split(r"(?<=.)(?:\s|(?<=\W)|(?=\W))", rest[:80], maxsplit=1, flags=re.S)[0]

    def span(start: int, length: int) -> Span:
        return Span(part.source, part.start + start, part.start + start + length)

    here = span(offset, len(found))
    expected = {_spelling(name, lark) for name in error.interactive_parser.accepts()}  # type: ignore[no-untyped-call]
    advice = [
        hint
        for start, wanted, hint in _ADVICE
        if re.match(start, rest) and (not wanted or wanted in expected)
    ][:1]
    opener = _innermost_opener(text[:offset])
    if found in _LOOKALIKES:
        message = f"`{found}` is not the rule language's `{_LOOKALIKES[found]}`"
        hint = f"type `{_LOOKALIKES[found]}`; as a value, `{found}` needs double quotes"
        findings.add(Code.WRONG_PUNCTUATION, here, message, hint)
    elif found == '"' and not re.match(QUOTED_OR_COMMENT, rest):
        findings.add(Code.UNCLOSED, here, "this quote is never closed", 'end the text with `"`')
    elif opener is not None and _is_left_open(text[opener], rest):
        message = f"this `{text[opener]}` is never closed"
        findings.add(Code.UNCLOSED, span(opener, 1), message, f"add the `{_CLOSERS[text[opener]]}`")
    elif "__predicate" in expected and found[0].isalpha():
        hints = did_you_mean(found, keywords) or [f"statements start with {listed(keywords)}"]
        findings.add(Code.UNKNOWN_STATEMENT, here, f"no statement starts with `{found}`", *hints)
    else:
        what = "end of line" if found == "\n" else f"`{found}`"
        fitting = ["a statement"] if "__predicate" in expected else _describe(expected)
        hints = [*advice, f"expected {', '.join(fitting)}"]
        findings.add(Code.UNEXPECTED_TEXT, here, f"unexpected {what}", *hints)


def _spelling(terminal: str, lark: Lark) -> str:
    """Name a class of words as the grammar does, and a fixed one by `__` and its text."""
    if terminal in _DESCRIPTIONS or terminal == "$END":
        return terminal
    definition = lark.get_terminal(terminal)
    sign = definition.pattern.value if definition.pattern.type == "str" else terminal.lower()
    return "__" + (keyword_of(definition) or sign)


def _describe(expected: set[str]) -> list[str]:
    return sorted({_DESCRIPTIONS.get(name, f"`{name[2:]}`") for name in expected - {"$END"}})


def _innermost_opener(text: str) -> int | None:
    open_at: list[int] = []
    for found in re.finditer(QUOTED_OR_COMMENT + r"|[{}\[\]()]", text):
        if found[0] in _CLOSERS:
            open_at.append(found.start())
        elif found[0] in _CLOSERS.values() and open_at:
            open_at.pop()
    return open_at[-1] if open_at else None


def _is_left_open(bracket: str, rest: str) -> bool:
    """Whether the text ends, or an outer bracket closes, where this one should have closed."""
    if not rest.strip():
        return True
    return bracket != "{" and rest[0] in "}\n"


def statement_spans(
    source: Source, openers: Collection[str], keywords: Collection[str]
) -> list[Span]:
    """Divide text into statements without parsing it. `openers` are the keywords that start one.

    Outside braces, one of them starts a statement, and so does an unknown word at the margin.
    At the margin, one of them also ends a statement whose braces are still open.
    """
    text = source.text
    lines = filter(None, map(_OPENING.match, text.split("\n")))
    margin = next((len(line[1]) for line in lines if line[2] in openers and line[3]), 0)
    cuts = [0]
    depth = 0
    for mark in _LANDMARK.finditer(text):
        depth = max(0, depth + (mark[0] == "{") - (mark[0] == "}"))
        opening = _OPENING.match(text, mark.end()) if mark[0] in (";", "\n") else None
        if opening:
            indent, word, goes_on = opening.groups()
            at_margin = mark[0] == "\n" and len(indent) <= margin
            if word in openers:
                starts = not depth or (at_margin and bool(goes_on))
            else:
                starts = not depth and at_margin and word not in keywords
            if starts:
                cuts.append(mark.end())
                depth = 0
    return [Span(source, start, end) for start, end in pairwise([*cuts, len(text)]) if start < end]


def words_of(statement: str, openers: Collection[str]) -> set[str]:
    """Return all that a broken statement might have defined, and the keyword that it means."""
    text = re.sub(
        QUOTED_OR_COMMENT, lambda found: "" if found[0][0] == "#" else found[0], statement
    )
    names = re.findall(r"[\w-]+", text)
    values = re.findall(r'[^\s,;{}\[\]()|"=]+', text)
    return {
        *names,
        *values,
        *(value.partition(":")[0] + ":*" for value in values),
        *re.findall(r"[\w:-]+\[[a-z0-9]+\]", text),
        *re.findall(r'"([^"\n]*)"', text),
        *(get_close_matches(names[0].lower(), openers, n=1) if names else ()),
    }
