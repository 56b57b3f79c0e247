"""A lexicon at one moment, whether it is stored as a version or was only just computed."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path

import polars as pl

from lexc.lexicon.manifest import Inputs, RuleRecord
from lexc.match.clause_table import StoredClauses
from lexc.valency.entries import Summary
from lexc.valency.fillers import Fillers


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

    @cached_property
    def fillers(self) -> Fillers:
        return Fillers(self.clauses)

    def check(self, *parts: str) -> None:  # noqa: B027
        """Raise `DamagedError` if it has files, and they are not as they were written."""

    def __str__(self) -> str:
        return f"{self.lexicon}@v{self.number}"
