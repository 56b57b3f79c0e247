"""Versions whose clauses are in memory: one that is stored, and one that is only tried."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import polars as pl

from lexc.dataframes import AS_TEXT
from lexc.lexicon.manifest import Manifest, RuleRecord, rule_records
from lexc.lexicon.snapshot import snapshot_names
from lexc.lexicon.version import Version
from lexc.match.clause_table import ClauseTable, StoredClauses
from lexc.model.rule_set import RuleSet


@dataclass(frozen=True)
class HeldClauses(StoredClauses):
    tables: Sequence[ClauseTable]

    @classmethod
    def of(cls, tables: Sequence[ClauseTable]) -> "HeldClauses":
        parts = [part.name for part in fields(ClauseTable)]
        texts = [
            ClauseTable(*(getattr(own, name).with_columns(AS_TEXT) for name in parts))
            for own in tables
        ]
        return cls(Path(), len(texts), texts)

    def table(self, shard: int, only: pl.Series | None = None) -> ClauseTable:
        return self.tables[shard] if only is None else self.tables[shard].only(only)

    def read(self, shard: int, part: str, columns: Sequence[str] = ()) -> pl.DataFrame:
        found: pl.DataFrame = getattr(self.tables[shard], part)
        return found[list(columns)] if columns else found

    def scan(self, shard: int, part: str) -> pl.LazyFrame:
        return self.read(shard, part).lazy()


class HeldVersion(Version):
    """It has only its first `shards`, if that is given."""

    def __init__(self, version: Version, shards: int | None = None) -> None:
        super().__init__(version.lexicon, version.number)
        stored = version.clauses
        self._held = HeldClauses.of([stored.table(n) for n in range(stored.shards)[:shards]])

    @property
    def clauses(self) -> StoredClauses:
        return self._held


class Trial(Version):
    """What the next version would be, as far as a diff looks at it. Nothing of it is stored.

    It has `entries` and `pairs` once they are set. `fetch` returns the words of some clauses.
    """

    def __init__(
        self,
        latest: Version,
        manifest: Manifest,
        rules: RuleSet,
        clauses: StoredClauses,
        fetch: Callable[[pl.DataFrame], pl.DataFrame],
    ) -> None:
        super().__init__(latest.lexicon, latest.number + 1)
        self.manifest, self._latest = manifest, latest
        self._rule_set, self._clauses, self._fetch = rules, clauses, fetch

    @property
    def clauses(self) -> StoredClauses:
        return self._clauses

    @cached_property
    def rules(self) -> list[RuleRecord]:
        rules = self._rule_set
        names = {s.name: name for s, name in snapshot_names([rules.pack], rules.sources).items()}
        records = rule_records(rules, None)
        return [own.model_copy(update={"file": names.get(own.file, own.file)}) for own in records]

    @cached_property
    def constructions(self) -> pl.DataFrame | None:
        """They are not looked for again."""
        return self._latest.constructions

    def words_at_hand(self, clauses: pl.DataFrame) -> pl.DataFrame:
        return self._fetch(clauses).sort("digest", "id")

    def check(self, *parts: str) -> None:
        """It has no files to be damaged."""
