"""Run rules over a corpus."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from lexc.api.inputs import Corpora, Reading, open_inputs
from lexc.corpus.reader import CorpusReader, OnProgress, ShardPlace
from lexc.errors import LexcWarning
from lexc.match.clause_table import ClauseTable
from lexc.match.matcher import Matcher
from lexc.model.rules import RuleSet

if TYPE_CHECKING:
    import pandas as pd

Result = TypeVar("Result")

_CLAUSE_COLUMNS = (
    *("sent_id", "id", "lemma", "frame", "labels", "slots", "adjuncts"),
    *("predicate", "rewrites", "rejected_by", "file", "line"),
)


def warn_about(reader: CorpusReader) -> None:
    skipped = [fault for file in reader.files for fault in file.skipped()]
    messages = reader.warnings()
    if skipped:
        count = f"{len(skipped):,} invalid sentence{'s' * (len(skipped) > 1)}"
        messages.append("\n  ".join([f"skipped {count}:", *skipped]))
    for message in messages:
        warnings.warn(LexcWarning(message), stacklevel=2)


def reduce_clauses(
    rules: RuleSet,
    reader: CorpusReader,
    reduction: Callable[[ClauseTable, ShardPlace], Result],
    on_progress: OnProgress | None = None,
    recall: Callable[[ShardPlace], Result | None] | None = None,
) -> Iterator[Result]:
    """Match each shard, and yield what `reduction` makes of its clauses."""
    matcher = Matcher(rules)
    yield from reader.map(
        lambda tokens, place: reduction(matcher(tokens, place), place), on_progress, recall
    )
    warn_about(reader)


def clause_batches(rules: str | Path, corpora: Corpora, reading: Reading) -> Iterator[pl.DataFrame]:
    """Yield the clause table a shard at a time, in corpus order."""
    rule_set, reader = open_inputs(rules, corpora, reading)
    return reduce_clauses(
        rule_set,
        reader,
        lambda table, _: table.nested(reader.names).select(_CLAUSE_COLUMNS),
        reading.on_progress,
    )


def to_pandas(table: pl.DataFrame) -> "pd.DataFrame":
    """Lists stay Python lists, in which a missing word id is None and the others are integers."""
    nested = [name for name, kind in table.schema.items() if kind.is_nested()]
    frame = table.drop(nested).to_pandas()
    for name in nested:
        frame[name] = table[name].to_list()
    return frame[table.columns]


def match(rules: str | Path, corpora: Corpora, **reading: Any) -> "pd.DataFrame":
    """Return the clause table: a row for each predicate, with its frame, slots and labels."""
    return to_pandas(pl.concat(clause_batches(rules, corpora, Reading(**reading))))
