"""What the functions that read a corpus or return a table have in common."""

from collections.abc import Callable, Sequence
from functools import update_wrapper
from pathlib import Path
from typing import Generic, ParamSpec

import polars as pl

from lexc.api.rules import Categories, Rules, compile, warn
from lexc.corpus.corpus import Corpora, Corpus
from lexc.corpus.options import Reading
from lexc.dataframes import PandasFrame, to_pandas
from lexc.valency.analysis import Analysis

Parameters = ParamSpec("Parameters")


class Tabular(Generic[Parameters]):
    """A function that returns a pandas frame, and as `.polars(...)` a Polars one."""

    def __init__(self, function: Callable[Parameters, pl.DataFrame]) -> None:
        self.polars = function
        update_wrapper(self, function)

    def __call__(self, *given: Parameters.args, **named: Parameters.kwargs) -> PandasFrame:
        return to_pandas(self.polars(*given, **named))


def paths_of(named: str | Path | Sequence[str | Path]) -> list[Path]:
    names = [named] if isinstance(named, str | Path) else named
    return [Path(name).expanduser() for name in names]


def checked(reading: Reading) -> Reading:
    for name in reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    return {"on_warning": warn, **reading}


def corpus_of(corpora: Corpora, reading: Reading, *, may_repeat: bool = False) -> Corpus:
    """Open a corpus. Options that are given beside one that is open overrule its own."""
    if isinstance(corpora, Corpus):
        if not (reading or may_repeat):
            return corpora
        has_workers = "workers" in reading or "scheduler" in reading
        pool: Reading = {} if has_workers else {"pool": corpora.workers}
        reading = {**corpora.reading, **pool, **reading}
    return Corpus(corpora, checked(reading), may_repeat=may_repeat)


def analysis_of(
    rules: Rules, corpora: Corpora, reading: Reading, categories: Categories = None
) -> Analysis:
    return Analysis(compile(rules, categories=categories), corpus_of(corpora, reading))
