"""Colour rule text by the editors' TextMate grammar, in the report and in the manual."""

import json
from importlib.resources import files
from typing import Any, ClassVar

from markupsafe import Markup
from pygments import highlight
from pygments.lexer import RegexLexer
from pygments.token import STANDARD_TYPES, Token

# The classes are those of Pygments.
_KINDS = {
    "comment": "c",
    "string": "s",
    "keyword.control": "k",
    "keyword.operator": "o",
    "entity.name.tag": "nt",
    "entity.name.function": "nf",
    "variable": "nv",
}
_GRAMMAR = json.loads(files("lexc.grammar").joinpath("rules.tmLanguage.json").read_text("utf-8"))
RULE_SYNTAX = [
    {"match": rule["match"], "kind": kind}
    for rule in _GRAMMAR["patterns"]
    for scope, kind in _KINDS.items()
    if rule["name"].startswith(scope)
]


_TOKENS = {kind: token for token, kind in STANDARD_TYPES.items()}
_RULES = [(rule["match"], _TOKENS[rule["kind"]]) for rule in RULE_SYNTAX]


class RulesLexer(RegexLexer):
    name = "lexc rules"
    aliases: ClassVar[list[str]] = ["rules", "lexc-rules"]
    tokens: ClassVar[dict[str, Any]] = {"root": [*_RULES, (r"\w+|.|\n", Token.Text)]}


def highlighted(text: str) -> Markup:
    from pygments.formatters import HtmlFormatter

    lexer = RulesLexer(stripnl=False, ensurenl=False)
    return Markup(highlight(text, lexer, HtmlFormatter(nowrap=True)).removesuffix("\n"))
