"""The trees of the bundled rule files, which take a third of a second to parse again."""

import json
import zlib
from contextlib import suppress
from functools import cache
from typing import Any

from xxhash import xxh3_128_hexdigest

from lexc.model.diagnostics import Findings, Source, Span
from lexc.model.parser import ParsedFile, grammar, parse
from lexc.model.syntax_tree import Syntax
from lexc.system.cache import cache_path
from lexc.system.identity import code_digest
from lexc.system.text import replace_file


def parse_once(source: Source, findings: Findings) -> ParsedFile:
    return _sound_file(source) or parse(source, findings)


@cache
def _sound_file(source: Source) -> ParsedFile | None:
    key = xxh3_128_hexdigest(f"{code_digest('model/*.py')} {grammar()} {source.text}".encode())
    path = cache_path("rules", key, ".json.z")
    with suppress(OSError, zlib.error):
        stored = json.loads(zlib.decompress(path.read_bytes()))
        return ParsedFile([_from_list(statement, source) for statement in stored])
    parsed = parse(source, mistakes := Findings())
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
