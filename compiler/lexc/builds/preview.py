"""What a build with some rules would change, without building."""

from collections.abc import Iterator
from copy import copy
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import polars as pl

from lexc.builds.compute import ComputedSnapshot, compute
from lexc.corpus.held_corpus import HeldCorpus
from lexc.diff.changes import Diff, compare_clauses, with_entries
from lexc.diff.groups import Group, Routing, group_changes, sense_groups, verdict_groups
from lexc.errors import LexcError
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.snapshot import Snapshot
from lexc.lexicon.version import Version
from lexc.match.clause_table import HeldClauses
from lexc.model.rule_set import RuleSet
from lexc.system.workers import stop_if_cancelled
from lexc.valency.analysis import Memory
from lexc.valency.evidence import EVIDENCE, Evidence

_ENTRIES_SHOWN = 300


@dataclass(frozen=True)
class Effect:
    """`changes` has the entries that differ, or is None until they are known.

    `sample` is the number of words that were tried, if those are not all.
    """

    diff: Diff
    groups: list[Group]
    sample: int | None = None
    changes: pl.DataFrame | None = None

    def for_page(self) -> dict[str, Any]:
        blamed = {rule.title for group in self.groups for rule in group.rules}
        found = {
            "since": self.diff.before.number,
            "words": self.diff.before.manifest.words,
            "sample": self.sample,
            "clauses": sum(group.clauses for group in self.groups),
            "groups": [group.for_page() for group in self.groups],
            "idle": [asdict(r) for r in self.diff.rules if r.is_edit and r.title not in blamed],
        }
        if self.changes is None:
            return found
        statuses = dict(self.changes["status"].value_counts().rows())
        first = self.changes.sort(pl.col("status") == "shifted", maintain_order=True)
        return found | {"statuses": statuses, "entries": first.head(_ENTRIES_SHOWN).to_dicts()}


class Preview:
    """Tries rules on a corpus, against its lexicon's latest version. Threads take turns."""

    def __init__(self, corpus: HeldCorpus) -> None:
        self._corpus = corpus
        self._lock = Lock()
        self._memory = Memory()
        self._held = lru_cache(maxsize=1)(_held)
        self._evidence = lru_cache(maxsize=1)(_evidence_of)

    def snapshot(self, rules: RuleSet, recipe: Recipe) -> ComputedSnapshot | None:
        """Return what a build would make, unless the corpus is too large to hold."""
        if self._corpus.sample(rules):
            return None
        with self._lock:
            self._memory.evidence = None
            return compute(rules, self._corpus, recipe, self._memory)

    def effects(self, rules: RuleSet, latest: Version, recipe: Recipe) -> Iterator[Effect]:
        """Yield the clauses that move, of any sample first; and last, the entries too."""
        if latest.manifest.bilingual:
            raise LexcError("a bilingual lexicon has no preview", "build it, and see the changes")
        sample = self._corpus.sample(rules)
        with self._lock:
            stop_if_cancelled()
            self._memory.evidence = self._evidence(latest) if sample else None
            after = compute(rules, sample or self._corpus, recipe, self._memory)
            before = self._held(latest, after.clauses.shards if sample else None)
        if sample is None:
            effect = _moves(before, after)
            yield effect
            yield _with_entries(effect, after, latest)
            return
        digests = [_digests(side) for side in (before, after)]
        if digests[0].equals(digests[1]):
            words = pl.concat(after.clauses.read_each("sentences", "length")).sum().item()
            yield replace(_moves(before, after), sample=words)
        # This runs as a build does, so the build that follows finds its work in the cache.
        with TemporaryDirectory(prefix="lexc-") as folder:
            after = compute(rules, self._corpus, recipe, Path(folder))
            yield _with_entries(_moves(latest, after), after, latest)


def _held(version: Version, shards: int | None) -> Version:
    """Return a version with its clauses in memory: those of its first shards, or all."""
    held = copy(version)
    held.clauses = HeldClauses(islice(version.clauses, shards))
    return held


def _evidence_of(version: Version) -> Evidence | None:
    table = version.table(EVIDENCE)
    return None if table is None else Evidence.from_table(table)


def _digests(snapshot: Snapshot) -> pl.DataFrame:
    return pl.concat(snapshot.clauses.read_each("sentences", "digest"))


def _moves(before: Version, after: ComputedSnapshot) -> Effect:
    stop_if_cancelled()
    diff = compare_clauses(before, after)
    stop_if_cancelled()
    return Effect(diff, group_changes(Routing(diff)))


def _with_entries(effect: Effect, after: ComputedSnapshot, latest: Version) -> Effect:
    stop_if_cancelled()
    # Looking for constructions again would take too long.
    after.constructions = latest.constructions
    diff = with_entries(effect.diff)
    return Effect(
        diff,
        [*effect.groups, *sense_groups(diff), *verdict_groups(diff)],
        changes=diff.shown_changes,
    )
