"""A query's matches and counts, a page at a time, and as soon as there are any."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW
from lexc.authoring.query import Labels, Result, Search, declarations_for
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import ALL_COLUMNS, Tokens
from lexc.corpus.held_corpus import HeldCorpus
from lexc.match.bindings import Bindings
from lexc.match.label_schemes import UD_LABELS
from lexc.match.queries import find_matches
from lexc.match.solver import Solver
from lexc.match.values import Values
from lexc.model.compiler import compile_pack
from lexc.model.parser import parse_or_raise
from lexc.model.pattern_reader import QUERY_SOURCE
from lexc.model.query_reader import Question
from lexc.model.rule_set import RuleSet
from lexc.model.source import Source
from lexc.report.examples import with_words
from lexc.system.sheets import as_csv

_SECONDS_BETWEEN_PAGES = 0.25
# A shard's number of matches, and a function that gives the lines of some of them.
_ShardLines = tuple[int, Callable[[slice], list[Any]]]


@dataclass(frozen=True)
class ResultPage:
    """`total` counts the matches so far. Of counts, there are so many `groups`.

    `rows` is None if they are those of the page before. If nothing matches, `absent` has the tests
    that no word passes.
    """

    rows: list[dict[str, Any]] | None
    total: int
    is_whole: bool
    nodes: Sequence[str]
    groups: int | None = None
    absent: list[str] = field(default_factory=list)


class HeldSearch(Search):
    """A search of the trees as `rules` rewrite them. Their pack is compiled only if needed."""

    def __init__(
        self,
        question: Question,
        rules: RuleSet,
        corpus: HeldCorpus,
        labels: Callable[[], Labels],
    ) -> None:
        parse_or_raise(Source(QUERY_SOURCE, question.pattern), "query")
        plain = compile_pack(UD_LABELS, [question])
        with_query = plain.rules
        if with_query is None:
            declared = declarations_for(plain.diagnostics, labels)
            with_query = compile_pack(rules.pack, [question], declared).or_raise()
            with_query = with_query.chosen(rules.categories)
        super().__init__(with_query, question.by, corpus)
        self._rewriter = rules
        self._held = corpus

    def each_shard(
        self,
        work: Callable[[Solver, ShardPlace], Result],
        recall: Callable[[ShardPlace], Result | None] | None = None,
    ) -> Iterator[Result]:
        if self.query.needs_slots:
            return super().each_shard(work)

        def run(tokens: Tokens, place: ShardPlace) -> Result:
            trees = self._held.rewritten(self._rewriter, tokens, place)
            return work(Solver(Values(trees), self._rules.patterns), place)

        columns = {*ALL_COLUMNS, *self._rules.columns, *self._rewriter.columns, "head"}
        return self._held.shards(also=columns).map(run, recall)


class Concordance:
    """The pages of a search. It keeps its counts, so the corpus must stay as it is."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._query = search.query
        self._sizes: dict[int, int] = {}
        self._counts: pl.DataFrame | None = None

    def lines(self, start: int, size: int) -> Iterator[ResultPage]:
        """Yield the page as it fills, and then as the total grows."""

        def work(solver: Solver, place: ShardPlace) -> _ShardLines:
            matches = find_matches(self._query, solver)
            self._sizes[place.number] = len(matches)
            return len(matches), lambda part: _lines(matches, part, solver, place)

        def recall(place: ShardPlace) -> _ShardLines | None:
            """A shard that was counted before is not searched again, unless the page shows it."""
            if any(number not in self._sizes for number in range(place.number + 1)):
                return None
            first = sum(self._sizes[number] for number in range(place.number))
            count = self._sizes[place.number]
            is_shown = max(first, start) < min(first + count, start + size)
            return None if is_shown else (count, lambda _: [])

        rows: list[dict[str, Any]] = []
        total = 0
        # How many rows the last page had; -1 before the first.
        sent = -1
        pace = _Pace()
        for count, lines in self._search.each_shard(work, recall):
            rows += lines(slice(max(0, start - total), max(0, start + size - total)))
            total += count
            news = list(rows) if len(rows) > sent else None
            if (len(rows) == size > sent) or (rows and sent < 0) or pace.is_due():
                yield ResultPage(news, total, False, self._query.nodes)
                sent = len(rows)
        absent = [] if total else self._search.absent_values()
        news = rows if len(rows) > sent else None
        yield ResultPage(news, total, True, self._query.nodes, absent=absent)

    def counts(self, start: int, size: int) -> Iterator[ResultPage]:
        def page(table: pl.DataFrame, *, is_whole: bool) -> ResultPage:
            rows = table.slice(start, size).to_dicts()
            total = int(table["count"].sum())
            absent = self._search.absent_values() if is_whole and not total else []
            return ResultPage(rows, total, is_whole, self._query.nodes, len(table), absent)

        if self._counts is None:
            shards = []
            pace = _Pace()
            for counted in self._search.shard_counts():
                shards.append(counted)
                if pace.is_due():
                    yield page(self._search.merged(shards), is_whole=False)
            self._counts = self._search.merged(shards)
        yield page(self._counts, is_whole=True)

    def as_table(self, format: str) -> Iterator[bytes]:
        """Yield all matches or counts, as `lexc query --format` writes them."""
        search = self._search
        tables = [search.counts()] if self._query.by else (found for _, found in search.matches())
        for number, table in enumerate(tables):
            if format == "jsonl":
                yield table.write_ndjson().encode()
            else:
                yield as_csv(table, "\t" if format == "tsv" else ",", header=not number).encode()


class _Pace:
    def __init__(self) -> None:
        self._last = time.monotonic()

    def is_due(self) -> bool:
        is_due = time.monotonic() - self._last > _SECONDS_BETWEEN_PAGES
        if is_due:
            self._last = time.monotonic()
        return is_due


def _lines(matches: Bindings, part: slice, solver: Solver, place: ShardPlace) -> list[Any]:
    """Each is an example with no slots, and with the id of each of its `nodes`."""
    tokens = solver.tokens
    shown = matches.take(np.arange(len(matches))[part])
    if not len(shown):
        return []
    sentences = tokens.sentence[next(iter(shown.nodes.values()))]
    ids = {name: np.where(w == NO_ROW, 0, tokens.word_id[w]) for name, w in shown.nodes.items()}
    found = tokens.sentences[sentences].select(
        "sent_id",
        "line",
        file=place.names(tokens, bare=True)[sentences],
        nodes=pl.DataFrame(ids).to_struct(),
        digest=np.arange(len(shown)),
    )
    return with_words(found, tokens.words_of(sentences).rename({"sentence": "digest"})).to_dicts()
