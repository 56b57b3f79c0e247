"""A pack and a corpus, opened for counting features."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import Tokens
from lexc.corpus.corpus import Corpus
from lexc.errors import LexcError, did_you_mean, listed
from lexc.features.measures import Measures
from lexc.features.table import derived_rows
from lexc.match.findings import Finder
from lexc.match.rewrites import rewrite
from lexc.match.slots import find_predicates
from lexc.match.solver import Solver
from lexc.match.values import Values
from lexc.model.compiler import compile_pack
from lexc.model.packs import Pack
from lexc.model.patterns import Lookup
from lexc.model.query_reader import Question
from lexc.model.rules import Table
from lexc.system.numbers import read_numbers
from lexc.system.tables import Row, read_table
from lexc.valency.analysis import Analysis

Result = TypeVar("Result")


class Occurrences:
    """The corpus need not be parsed."""

    def __init__(self, pack: Pack, corpus: Corpus, among: str | None = None) -> None:
        questions = [Question(f"{among}(v)" if among.isidentifier() else among)] if among else []
        self.rules, self.warn = compile_pack(pack, questions).or_raise(), corpus.warn
        self.encoding = corpus.encoding
        read = self.rules.feature_columns | {"deprel"}
        self.analysis = Analysis(self.rules, corpus, further=read, needs_trees=False)

    def each_shard(self, work: Callable[[Solver, ShardPlace], Result]) -> Iterator[Result]:
        rules = self.rules

        def run(tokens: Tokens, place: ShardPlace) -> Result:
            rewritten = rewrite(rules, tokens, place.path).tokens
            return work(Solver(Values(rewritten), rules.patterns), place)

        return self.analysis.shards.map(run)

    @cached_property
    def predicates(self) -> tuple[pl.DataFrame, pl.Series]:
        """Each predicate's `shard`, `word`, `lemma` and `sentence`; and each sentence's name."""

        rules = self.rules

        def work(solver: Solver, place: ShardPlace) -> tuple[pl.DataFrame, pl.Series]:
            found = find_predicates(Finder(rules, solver))
            sentence = solver.tokens.sentence[found["word"]]
            found = found.select("word", "lemma", shard=place.number, sentence=sentence)
            return found, solver.tokens.sentences["sent_id"]

        parts, names = zip(*self.each_shard(work), strict=True)
        before = np.cumsum([0, *map(len, names)])
        found = pl.concat(parts)
        return found.with_columns(pl.col("sentence") + before[found["shard"]]), pl.concat(names)

    def check_tables(self, names: Iterable[str]) -> None:
        stated = self.rules.tables
        for name in set(names) - stated.keys():
            hints = did_you_mean(name, stated) or [f"they have {listed(stated) or 'none'}"]
            raise LexcError(f"the rules have no table `{name}`", *hints)

    def tables(self, files: Mapping[str, str | Path]) -> dict[str, pl.DataFrame]:
        """Each table from its file if one is given, and otherwise as the rules say."""
        self.check_tables(files)
        found = {}
        means = (rule.measure for rule in self.rules.features if rule.measure.kind == "mean")
        averaged = {term.table for mean in means for term in mean.value if isinstance(term, Lookup)}
        for name, table in self.rules.tables.items():
            if table.pattern and name not in files:
                counts = self.each_shard(lambda s, _, t=table: Measures(s, {}).rows(t))  # type: ignore[misc]
                rows = derived_rows(table, list(counts)).rows()
            else:
                stated = _stated_rows(name, table, files.get(name), self.encoding)
                has_numbers = name in averaged and (name in files or table.is_from_file)
                rows = _cells(stated, table.columns[-1] if has_numbers else None)
            found[name] = pl.DataFrame(rows, dict.fromkeys(table.columns, pl.String), orient="row")
        return found


def _stated_rows(name: str, table: Table, file: str | Path | None, encoding: str) -> list[Row]:
    if file:
        path = Path(file).expanduser()
        return read_table(path, table.columns, value=table.columns[-1], encoding=encoding)
    return [
        Row(
            f"table `{name}`, at `{' '.join(row[:-1])}`", dict(zip(table.columns, row, strict=True))
        )
        for row in table.rows
    ]


def _cells(rows: list[Row], numeric: str | None) -> list[tuple[str, ...]]:
    """The `numeric` column is the last. Its numbers are spelled plainly, or their rows left out."""
    cells = [tuple(row.cells.values()) for row in rows]
    if not (numeric and (numbers := read_numbers(rows, [numeric]).get(numeric))):
        return cells
    pairs = zip(cells, numbers, strict=True)
    return [(*own[:-1], f"{number:.15g}") for own, number in pairs if number is not None]
