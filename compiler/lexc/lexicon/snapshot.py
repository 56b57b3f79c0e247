"""A lexicon at one moment, whether it is stored as a version or was only just computed."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from lexc.lexicon.manifest import Inputs, RuleRecord
from lexc.match.clause_table import StoredClauses
from lexc.model.filter_settings import Filter
from lexc.model.packs import Pack
from lexc.model.source import Source
from lexc.valency.entries import Decision, Summary
from lexc.valency.fillers import Fillers
from lexc.valency.tally import Tally


class Snapshot(ABC):
    """All that a diff needs of either side. Each part is read, or worked out, when it is asked for.

    `number` is that of the version which it is, or would be.
    """

    lexicon: Path
    number: int
    # Whether its `rules` have the `order` of slots.
    records_order = True

    @cached_property
    @abstractmethod
    def manifest(self) -> Inputs: ...

    @cached_property
    @abstractmethod
    def rules(self) -> list[RuleRecord]: ...

    @cached_property
    @abstractmethod
    def clauses(self) -> StoredClauses: ...

    @cached_property
    @abstractmethod
    def entries(self) -> pl.DataFrame: ...

    @cached_property
    @abstractmethod
    def pairs(self) -> pl.DataFrame:
        """The frames of each verb that would alternate if both were accepted."""

    @cached_property
    @abstractmethod
    def constructions(self) -> pl.DataFrame | None: ...

    @cached_property
    @abstractmethod
    def summary(self) -> Summary: ...

    @abstractmethod
    def words_at_hand(self, clauses: pl.DataFrame) -> pl.DataFrame:
        """Return the words of those of these clauses' sentences that can be had, in order."""

    @abstractmethod
    def digest_of(self, file: str) -> str | None:
        """Return the digest of one of the files that only some versions have."""

    @abstractmethod
    def content_of(self, file: str) -> bytes | None:
        """Return one of the files that only some versions have."""

    def table(self, file: str) -> pl.DataFrame | None:
        """Return one of the tables that only some versions have."""
        content = self.content_of(file)
        return None if content is None else pl.read_parquet(content)

    @cached_property
    def fillers(self) -> Fillers:
        return Fillers(self.clauses)

    def check(self, *parts: str) -> None:  # noqa: B027
        """Raise `DamagedError` if it has files, and they are not as they were written."""

    def __str__(self) -> str:
        return f"{self.lexicon}@v{self.number}"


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

    @cached_property
    def idioms(self) -> pl.DataFrame | None:
        """A row for each clause that is in an idiom."""
        return None

    @cached_property
    def sense_files(self) -> dict[str, bytes]:
        """The files of senses and kinds, which are among the further ones."""
        return {}

    @cached_property
    def verbs_without_clause(self) -> dict[str, int]:
        """In parsed text, how many verbs each rule keeps from heading a clause."""
        return {}

    def constructions(self) -> pl.DataFrame | None:
        return None

    def further_files(self, entries: pl.DataFrame) -> dict[str, bytes]:
        """Return the files that only some versions have."""
        return {}
