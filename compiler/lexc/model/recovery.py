"""Divide text that does not parse into statements, so that one mistake hides no other."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from itertools import pairwise

from lexc.model.diagnostics import Source, Span
from lexc.model.mistakes import QUOTED_OR_COMMENT

_OPENING = re.compile(r"([^\S\n]*)([^\W\d][\w-]*)(?:([^\S\n]+[\w\"])|[^\S\n]*$)", re.M)
_LANDMARK = re.compile(QUOTED_OR_COMMENT + r"|[{};\n]")


def statement_spans(
    source: Source, openers: Collection[str], keywords: Collection[str]
) -> list[Span]:
    """`openers` are the keywords that start a statement.

    Outside braces, one of them starts a statement, and so does an unknown word at the margin.
    At the margin, one of them also ends a statement whose braces are still open.
    """
    text = source.text
    lines = filter(None, map(_OPENING.match, text.split("\n")))
    margin = next((len(line[1]) for line in lines if line[2] in openers and line[3]), 0)
    cuts, depth = [0], 0
    for mark in _LANDMARK.finditer(text):
        depth = max(0, depth + (mark[0] == "{") - (mark[0] == "}"))
        if mark[0] in (";", "\n") and (opening := _OPENING.match(text, mark.end())):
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
    text = re.sub(QUOTED_OR_COMMENT, lambda found: found[0] * (found[0][0] != "#"), statement)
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
