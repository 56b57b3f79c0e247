"""Parse a rule file, carrying on after a syntax error at the next statement.

Lark is imported where it is used, as a command whose rules are in the cache does without it.
"""

from __future__ import annotations

import json
import logging
import os
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from xxhash import xxh3_128_hexdigest

from lexc import __version__
from lexc.model.mistakes import explain, keyword_of, statement_spans, whole_words_only, words_of
from lexc.model.source import Code, Findings, RuleError, Source, Span, Syntax
from lexc.system.cache import cache_folder, cache_path, code_digest
from lexc.system.text import replace_file

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

MAX_NESTING = 60


@dataclass
class ParsedFile:
    statements: list[Syntax] = field(default_factory=list)
    # Words of the statements that did not parse. Uses of them are no further mistakes.
    unparsed_words: set[str] = field(default_factory=set)


class _TooDeepError(Exception):
    def __init__(self, span: Span) -> None:
        self.span = span


@cache
def grammar() -> str:
    return files("lexc.grammar").joinpath("rules.lark").read_text(encoding="utf-8")


@cache
def lark_parser() -> Lark:
    from lark import Lark, logger

    # Building the parser's tables takes longer than checking a pack.
    tables = cache_folder() / f"grammar-{__version__}.lark"
    with suppress(OSError):
        tables.parent.mkdir(parents=True, exist_ok=True)
    # Lark makes damaged tables again, and would print a traceback about it.
    logger.setLevel(logging.CRITICAL)
    return Lark(
        grammar(),
        parser="lalr",
        start=["start", "query", "counted_by"],
        propagate_positions=True,
        edit_terminals=whole_words_only,
        cache=os.access(tables.parent, os.W_OK) and str(tables),
    )


@cache
def statement_keywords() -> list[str]:
    accepted = lark_parser().parse_interactive("", "start").accepts()  # type: ignore[no-untyped-call]
    terminals = map(lark_parser().get_terminal, accepted - {"$END"})
    return sorted(filter(None, map(keyword_of, terminals)))


@cache
def _keywords() -> set[str]:
    return set(filter(None, map(keyword_of, lark_parser().terminals)))


def parse(source: Source, findings: Findings) -> ParsedFile:
    parsed, mistakes = _parsed(source)
    findings.found += mistakes.found
    return parsed


@lru_cache(maxsize=512)
def _parsed(source: Source) -> tuple[ParsedFile, Findings]:
    """After an edit, only the statement that changed is parsed again."""
    parsed = ParsedFile()
    mistakes = Findings()
    for part in statements_in(source):
        if not _parse_part(part, parsed, mistakes):
            parsed.unparsed_words |= words_of(part.text, statement_keywords())
    # A sound statement was cut in two if a line within its braces looks like the start of one.
    if mistakes.found[1:]:
        whole = ParsedFile()
        if _parse_part(Span(source, 0, len(source.text)), whole, Findings()):
            return whole, Findings()
    return parsed, mistakes


@lru_cache(maxsize=2048)
def _tree(text: str, start: str) -> Tree[Token]:
    return lark_parser().parse(text + "\n", start)


def parse_piece(source: Source, start: str, findings: Findings) -> Syntax | None:
    """Parse text that is one rule of the grammar, not a whole file."""
    whole = Span(source, 0, len(source.text))
    parsed = ParsedFile()
    if not _parse_part(whole, parsed, findings, start):
        return None
    return Syntax("block", whole, tuple(parsed.statements))


def parse_or_raise(source: Source, start: str) -> Syntax:
    findings = Findings()
    parsed = parse_piece(source, start, findings)
    if parsed is None:
        raise RuleError(findings.found)
    return parsed


def _is_word(terminal: str, text: str) -> bool:
    return bool(re.fullmatch(lark_parser().get_terminal(terminal).pattern.to_regexp(), text))


def is_name(text: str) -> bool:
    return _is_word("NAME", text)


def is_attribute(text: str) -> bool:
    return _is_word("ATTRIBUTE", text)


def literal(text: str, quoted: bool = False) -> str:
    """Write any text as a value."""
    if not quoted and _is_word("VALUE", text) and not re.search("[.'‘]", text):
        return text
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def statements_in(source: Source) -> list[Span]:
    """Return where each statement is, whether or not it parses."""
    return statement_spans(source, statement_keywords(), _keywords())


def _parse_part(part: Span, parsed: ParsedFile, findings: Findings, start: str = "start") -> bool:
    from lark import UnexpectedInput

    try:
        parsed.statements += _convert(_tree(part.text, start), part, depth=0)
    except UnexpectedInput as error:
        explain(error, part, lark_parser(), statement_keywords(), findings)
    except _TooDeepError as error:
        hint = "move its inner blocks into named patterns"
        findings.add(Code.TOO_DEEP, error.span, "the rule is nested too deeply", hint)
    else:
        return True
    return False


def _convert(tree: Tree[Token] | Token, part: Span, depth: int) -> Syntax:
    def span(start: int | None, end: int | None) -> Span:
        return Span(part.source, part.start + (start or 0), part.start + (end or 0))

    if isinstance(tree, str):
        return Syntax(tree.type, span(tree.start_pos, tree.end_pos))
    place = part if tree.meta.empty else span(tree.meta.start_pos, tree.meta.end_pos)
    if depth > MAX_NESTING:
        raise _TooDeepError(place)
    children = [
        None if child is None else _convert(child, part, depth + 1) for child in tree.children
    ]
    return Syntax(str(tree.data), place, tuple(children))


@dataclass(frozen=True)
class Continuations:
    """`terminals` are named as in the grammar, and `before` has the statement's words so far."""

    before: tuple[Token, ...]
    terminals: frozenset[str]
    keywords: frozenset[str]


def continuations(text: str) -> Continuations | None:
    """Return what the grammar allows where a statement breaks off; None after a mistake."""
    from lark import UnexpectedInput

    lark = lark_parser()
    parser = lark.parse_interactive(text, "start")
    before: list[Token] = []
    continuing: set[str] = set()
    try:
        for token in parser.iter_parse():
            continuing = set()
            # `or`, `marker` and their like may also start the next line.
            if token.type == "_END" and ";" not in token:
                continuing = {name for name in parser.accepts() if _continues(name)}  # type: ignore[no-untyped-call]
            before.append(token)
        terminals = frozenset(parser.accepts() | continuing) - {"$END"}  # type: ignore[no-untyped-call]
    except UnexpectedInput as error:
        # After `either {...}`, nothing but `or` may start the next line.
        if not continuing or text[error.pos_in_stream :].strip():
            return None
        terminals = frozenset(continuing)
    keywords = filter(None, (keyword_of(lark.get_terminal(name)) for name in terminals))
    while before and before[0].type == "_END":
        del before[0]
    return Continuations(tuple(before), terminals, frozenset(keywords))


def _continues(terminal: str) -> bool:
    return terminal.startswith("_") and not terminal.startswith(("__", "_END"))


def parse_once(source: Source, findings: Findings) -> ParsedFile:
    """Parse a saved file, or fetch its tree from the cache, which saves a third of a second."""
    return _sound_file(source) or parse(source, findings)


@lru_cache(maxsize=512)
def _sound_file(source: Source) -> ParsedFile | None:
    key = f"{code_digest('model/parser.py')} {grammar()} {source.text}"
    path = cache_path("rules", xxh3_128_hexdigest(key.encode()), ".json.z")
    with suppress(OSError, zlib.error):
        stored = json.loads(zlib.decompress(path.read_bytes()))
        return ParsedFile([_from_list(statement, source) for statement in stored])
    parsed, mistakes = _parsed(source)
    if mistakes.found:
        return None
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, zlib.compress(json.dumps([*map(_as_list, parsed.statements)]).encode()))
    return parsed


def _as_list(syntax: Syntax) -> list[Any]:
    children = (child and _as_list(child) for child in syntax.children)
    return [syntax.kind, syntax.span.start, syntax.span.end, *children]


def _from_list(stored: list[Any], source: Source) -> Syntax:
    kind, start, end, *rest = stored
    children = [_from_list(child, source) if child else None for child in rest]
    return Syntax(kind, Span(source, start, end), tuple(children))
