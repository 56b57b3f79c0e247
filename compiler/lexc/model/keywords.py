"""Tell the grammar's keywords from its other words."""

import re

from lark.lexer import PatternRE, PatternStr, TerminalDef

_WORD_ENDS = r"(?![\w.]|-\w)"
_KEYWORD = re.compile(rf"(?:^|\*)([a-z]+)(?:{re.escape(_WORD_ENDS)}|\\b)$")


def whole_words_only(terminal: TerminalDef) -> None:
    """Keep `labels {...}` from being read as a label called `s`."""
    if isinstance(terminal.pattern, PatternStr) and terminal.pattern.value.isalpha():
        terminal.pattern = PatternRE(terminal.pattern.value + _WORD_ENDS)
        terminal.priority = 3


def keyword_of(terminal: TerminalDef) -> str | None:
    """Its name does not tell: `SET` is `@goal`, so Lark numbers the keyword `set`."""
    found = _KEYWORD.search(terminal.pattern.value)
    return found[1] if found else None
