"""What some rules found in a corpus. A lexicon is computed from this and its edits."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import polars as pl

from lexc.lexicon.manifest import Inputs, RuleRecord
from lexc.match.clause_table import StoredClauses
from lexc.model.diagnostics import Source
from lexc.model.filter_settings import Filter
from lexc.model.packs import Pack
from lexc.valency.entries import Decision
from lexc.valency.tally import Tally


class Matches(ABC):
    """The clauses of one language, or the linked clauses of two.

    `filter` is the one that applies, and `sources` are the rule files of the `packs`.
    """

    clauses: StoredClauses
    filter: Filter
    packs: Sequence[Pack]
    sources: Sequence[Source]

    @cached_property
    @abstractmethod
    def inputs(self) -> Inputs: ...

    @cached_property
    @abstractmethod
    def tally(self) -> Tally: ...

    @abstractmethod
    def rule_records(self, tally: Tally | None) -> list[RuleRecord]: ...

    @abstractmethod
    def entries(self, verdicts: Sequence[Decision]) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return the entries, and the frames that alternate."""

    @abstractmethod
    def words(self, clauses: pl.DataFrame, *, roughly: bool = False) -> pl.DataFrame:
        """Return the words of some clauses' sentences; `roughly`, enough to judge an example by."""

    @cached_property
    def groups(self) -> pl.DataFrame | None:
        """Each entry's count and example in each group of the metadata."""
        return None

    def constructions(self) -> pl.DataFrame | None:
        return None

    def further_files(self, entries: pl.DataFrame) -> dict[str, bytes]:
        """Return the files that only some versions have."""
        return {}
