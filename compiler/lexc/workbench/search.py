"""Try a pattern, write one from a tree, and make a rule of one."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from lexc.authoring import new_rules
from lexc.authoring.new_rules import (
    RuleChoices,
    WordTree,
    WrittenPattern,
    narrowed_pattern,
    pattern_of_words,
    rule_of_pattern,
)
from lexc.authoring.query_pages import ResultPage
from lexc.workbench.calls import Download
from lexc.workbench.desk import Desk
from lexc.workbench.rules import Place
from lexc.workbench.typed_rules import Unsaved

PageSize = Annotated[int, Field(ge=1, le=1000)]
# The fields of a row of counts, with their values.
Row = dict[str, str | None]


def lines(
    desk: Desk,
    unsaved: Unsaved,
    pattern: str,
    start: Place,
    size: PageSize,
    only: Row | None = None,
) -> Iterator[ResultPage]:
    return desk.concordance(unsaved, pattern, "", only).lines(start, size)


def counts(
    desk: Desk,
    unsaved: Unsaved,
    pattern: str,
    by: str,
    start: Place,
    size: PageSize,
    only: Row | None = None,
) -> Iterator[ResultPage]:
    return desk.concordance(unsaved, pattern, by, only).counts(start, size)


def table(
    desk: Desk,
    unsaved: Unsaved,
    pattern: str,
    format: Literal["csv", "tsv", "jsonl"],
    by: str = "",
    only: Row | None = None,
) -> Download:
    found = desk.concordance(unsaved, pattern, by, only)
    return Download(f"{'counts' if by else 'matches'}.{format}", found.as_table(format))


def attributes(desk: Desk) -> dict[str, list[str]]:
    return desk.attributes()


def completions(desk: Desk, before: str) -> dict[str, Any]:
    typed, found = desk.typed.pattern_completions(before)
    return {"typed": typed, "suggestions": found}


def from_words(
    tree: WordTree, picks: list[tuple[int, list[str] | None]], in_order: bool
) -> WrittenPattern:
    return pattern_of_words(tree, dict(picks), in_order=in_order)


def rule_choices(desk: Desk, unsaved: Unsaved, pattern: str) -> RuleChoices:
    return new_rules.rule_choices(pattern, desk.typed.rules(unsaved))


def rule_place(desk: Desk, unsaved: Unsaved, kind: str) -> dict[str, Any]:
    extent = desk.typed.place_for(unsaved, kind)
    return {"file": desk.files.name_of(extent.file), "line": extent.start.line}


_OF_MATCHES = (lines, counts, table, attributes)
_OF_PATTERNS = (completions, from_words, narrowed_pattern)
_OF_RULES = (rule_choices, rule_of_pattern, rule_place)
CALLS = _OF_MATCHES + _OF_PATTERNS + _OF_RULES
