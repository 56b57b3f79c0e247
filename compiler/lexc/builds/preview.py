"""What a build with some rules would change, without building."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import polars as pl

from lexc.builds.trials import HeldClauses, HeldVersion, Trial
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import ALL_COLUMNS, Tokens
from lexc.corpus.corpus import Corpus
from lexc.diff.changes import Diff, compare_clauses, with_entries
from lexc.diff.groups import Group, group_changes, verdict_groups
from lexc.errors import LexcError
from lexc.lexicon.manifest import FORMAT, CorpusRecord
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.samples import fetch_words, words_as_seen
from lexc.lexicon.version import Version
from lexc.match.clause_table import StoredClauses
from lexc.model.rule_set import RuleSet
from lexc.review.builds import follow_verdicts
from lexc.system.workers import stop_if_cancelled
from lexc.valency.analysis import Analysis
from lexc.valency.decisions import Weighed
from lexc.valency.entries import make_entries
from lexc.valency.evidence import EVIDENCE, Evidence
from lexc.valency.held_corpus import HeldCorpus
from lexc.valency.tally import Tally

# A corpus up to this size is held whole. Of a larger one, a sample of the other size comes first.
WORDS_HELD, WORDS_SAMPLED = 500_000, 100_000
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

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._lock = corpus, Lock()
        self._held: dict[int | None, HeldCorpus] = {}
        self._baseline: _Baseline | None = None

    def effects(self, rules: RuleSet, latest: Version, recipe: Recipe) -> Iterator[Effect]:
        """Yield the clauses that move, of any sample first; and last, the entries too."""
        if latest.manifest.bilingual:
            raise LexcError("a bilingual lexicon has no preview", "build it, and see the changes")
        with self._lock:
            if not (self._baseline and self._baseline.latest is latest):
                self._baseline = _Baseline(latest)
            baseline = self._baseline
        if baseline.sample:
            yield from self._of_sample(rules, baseline)
            yield from self._of_large(rules, latest, recipe)
            return
        with self._lock:
            stop_if_cancelled()
            outcome = (held := self._holder(None)).run(rules)
            clauses, facts = HeldClauses.of(outcome.tables), _facts(held.reader, outcome.weighed)
        trial = _trial(latest, rules, recipe, clauses, partial(_held_words, held, rules), facts)
        yield (effect := _moves(baseline.held, trial))
        tally = Tally.total(Tally.of(own, n) for n, own in enumerate(outcome.tables))
        yield _with_entries(effect, trial, tally, rules, recipe)

    def _holder(self, shards: int | None) -> HeldCorpus:
        if shards not in self._held:
            self._held = {shards: HeldCorpus(self._corpus, ALL_COLUMNS, shards)}
        return self._held[shards]

    def _of_sample(self, rules: RuleSet, baseline: "_Baseline") -> Iterator[Effect]:
        """It yields nothing if the corpus now starts with other sentences."""
        before, latest = baseline.held, baseline.latest
        with self._lock:
            stop_if_cancelled()
            held = self._holder(before.clauses.shards)
            clauses = HeldClauses.of(held.run(rules, baseline.evidence).tables)
        old, new = ([own.sentences["digest"] for own in side] for side in (before.clauses, clauses))
        if len(old) == len(new) and all(map(pl.Series.equals, old, new)):
            trial = Trial(
                latest, latest.manifest, rules, clauses, partial(_held_words, held, rules)
            )
            yield replace(_moves(before, trial), sample=baseline.sample)

    def _of_large(self, rules: RuleSet, latest: Version, recipe: Recipe) -> Iterator[Effect]:
        """This runs as a build does, so the build that follows finds its work in the cache."""
        with TemporaryDirectory(prefix="lexc-") as folder:
            analysis = Analysis(rules, self._corpus)
            tally = analysis.tally(Path(folder))
            clauses = StoredClauses(Path(folder), len(analysis.shards.stored))
            fetch, facts = (
                partial(fetch_words, analysis=analysis),
                _facts(analysis.shards, analysis.weighed),
            )
            trial = _trial(latest, rules, recipe, clauses, fetch, facts)
            yield _with_entries(_moves(latest, trial), trial, tally, rules, recipe)


class _Baseline:
    """What is kept of the latest version. `sample` counts the words of a large one's start."""

    def __init__(self, latest: Version) -> None:
        stored, shards = latest.clauses, None
        self.latest, self.sample = latest, 0
        if latest.manifest.words > WORDS_HELD:
            sizes = (
                stored.read(n, "sentences", ["length"]).sum().item() for n in range(stored.shards)
            )
            for shards, self.sample in enumerate(accumulate(sizes), 1):  # noqa: B007
                if self.sample >= WORDS_SAMPLED:
                    break
        self.held = HeldVersion(latest, shards)

    @cached_property
    def evidence(self) -> Evidence | None:
        table = self.latest.table(EVIDENCE)
        return None if table is None else Evidence.from_table(table)


def _held_words(held: HeldCorpus, rules: RuleSet, clauses: pl.DataFrame) -> pl.DataFrame:
    wanted = clauses.select("shard", "sentence", "digest").unique("digest").sort("sentence")
    parts = wanted.partition_by("shard", as_dict=True).items()

    def words(tokens: Tokens, own: pl.DataFrame) -> pl.DataFrame:
        is_rewritten = (tokens.sentences["digest"][own["sentence"]] != own["digest"]).any()
        return words_as_seen(rules if is_rewritten else None, tokens, own)

    return pl.concat((words(held.shards[n][0], own) for (n,), own in parts), how="diagonal")


def _facts(shards: Shards, weighed: Weighed | None) -> dict[str, Any]:
    """The parts of a manifest by which a diff tells causes apart."""
    return {
        "corpora": list(map(CorpusRecord.of, shards.files)),
        "conversion_sha256": shards.conversion and shards.conversion.digest,
        "evidence_sha256": weighed and weighed.digest,
    }


def _trial(
    latest: Version,
    rules: RuleSet,
    recipe: Recipe,
    clauses: StoredClauses,
    fetch: Callable[[pl.DataFrame], pl.DataFrame],
    facts: dict[str, Any],
) -> Trial:
    own = {"filter": str(recipe.filter() or rules.filter), "categories": rules.categories}
    manifest = latest.manifest.model_copy(update={**facts, **own, "format": FORMAT})
    return Trial(latest, manifest, rules, clauses, fetch)


def _moves(before: Version, trial: Trial) -> Effect:
    stop_if_cancelled()
    diff = compare_clauses(before, trial)
    stop_if_cancelled()
    return Effect(diff, group_changes(diff))


def _with_entries(
    effect: Effect, trial: Trial, tally: Tally, rules: RuleSet, recipe: Recipe
) -> Effect:
    """Verdicts follow their clauses, as they will in the build."""
    stop_if_cancelled()
    verdicts = follow_verdicts(recipe.folder, trial.clauses).decisions
    trial.entries, trial.pairs = make_entries(
        tally, rules, recipe.filter() or rules.filter, verdicts
    )
    stop_if_cancelled()
    diff = with_entries(effect.diff)
    return Effect(diff, [*effect.groups, *verdict_groups(diff)], changes=diff.shown_changes)
