"""What the grammar allows next, where a statement breaks off."""

from dataclasses import dataclass

from lark import Token, UnexpectedInput

from lexc.model.keywords import keyword_of
from lexc.model.parser import lark_parser


@dataclass(frozen=True)
class Continuations:
    """`terminals` are named as in the grammar, and `before` has the statement's words so far."""

    before: tuple[Token, ...]
    terminals: frozenset[str]
    keywords: frozenset[str]


def continuations(text: str) -> Continuations | None:
    """Return None if the text already has a mistake."""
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
