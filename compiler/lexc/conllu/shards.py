"""Run a function over every shard of a corpus, in parallel and in flat memory."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lexc.conllu.blocks import cells_of, edited_lines
from lexc.conllu.copies import check_distinct, fingerprints
from lexc.conllu.shard_plan import CacheEntry, CorpusFile, ShardPlan, Step
from lexc.conllu.shard_tasks import (
    Conversion,
    Result,
    Selection,
    ShardPlace,
    ShardSettings,
    StoredRange,
    Task,
    Unread,
    load,
    load_sentences,
    range_of,
)
from lexc.conllu.token_cache import Stretch, TokenCache, shard_path
from lexc.conllu.tokens import SPACING, Tokens
from lexc.errors import LexcError, Warn
from lexc.model.patterns import META
from lexc.system.cache import prune
from lexc.system.cancellation import stop_if_cancelled
from lexc.system.corpus_files import plain_name
from lexc.system.workers import OnProgress, Shipped, Workers

_REQUIRED_IF_READ = frozenset({"upos", "head", "deprel"})
_COMPRESSION = 6


class Shards:
    """Files, to be read for the `columns` that rules need, and `also` for some that are only shown.

    `names` stand for the paths in messages. Unless the text `may_repeat`, copies are looked for.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        columns: Collection[str] = (),
        *,
        also: Collection[str] = (),
        names: Sequence[str] = (),
        conversion: Conversion | None = None,
        selection: Selection | None = None,
        needs_trees: bool = True,
        may_repeat: bool = True,
        skip_invalid: bool = False,
        workers: Workers | None = None,
        on_progress: OnProgress | None = None,
        warn: Warn = lambda _: None,
    ) -> None:
        self.paths, self.names = paths, list(names or map(str, paths))
        self.conversion, self.selection = conversion, selection
        self._may_hold_copies = not may_repeat
        self._needed = {name for name in columns if not name.startswith(META)}
        loaded = frozenset({*columns, *also})
        required = (loaded | (conversion.reads if conversion else set())) & _REQUIRED_IF_READ
        if not needs_trees:
            required -= {"head", "deprel"}
        self._settings = ShardSettings(
            loaded | {"lemma"}, required, conversion, skip_invalid, selection
        )
        self._workers, self._on_progress, self._warn = workers or Workers(), on_progress, warn
        self.files: list[CorpusFile] = []
        self.stored: list[StoredRange] = []
        # The first file of each shard, and the sentences that each of its files has in it.
        self._shares: list[tuple[int, list[int]]] = []

    def map(
        self,
        work: Callable[[Tokens, ShardPlace], Result],
        recall: Callable[[ShardPlace], Result | None] | None = None,
        on_progress: OnProgress | None = None,
    ) -> Iterator[Result]:
        """Yield each shard's result, in corpus order. `recall` may know one without the work."""
        cache = TokenCache(
            self._settings.required, self.conversion.digest if self.conversion else ""
        )
        began = time.time()
        total = max(1, sum(path.stat().st_size for path in self.paths))
        pending: deque[tuple[int, float, CacheEntry | None, Future[Any] | None]] = deque()

        def collect(leave: int) -> Iterator[Result]:
            while len(pending) > leave:
                first, done, entry, future = pending.popleft()
                if future:
                    facts, stored, result = future.result()
                    self._shares.append((first, [own.sentences for own in facts]))
                    for number, own in enumerate(facts, first):
                        self.files[number].facts.append(own)
                    if entry:
                        entry.shards.append(stored)
                    if advance := on_progress or self._on_progress:
                        advance(done / total)
                    yield result
                elif entry:
                    self._check_not_empty(self.files[first : first + len(entry.digests)])
                    cache.publish(entry.draft, entry.digests, entry.shards)

        size = total * (1 if plain_name(self.paths[0]).name == self.paths[0].name else _COMPRESSION)
        has_grown, executor, work = False, None, Shipped(work)
        width: Callable[[], int] | None = None
        with ExitStack() as drafts, ExitStack() as running:
            plan = ShardPlan(cache, self._settings.required, drafts)
            self.files, self.stored, self._shares = plan.files, [], []
            for step in plan.steps(self.paths, self.names):
                stop_if_cancelled()
                future = None
                if step.source is not None:
                    place = self._place(step, step.source)
                    if not (future := recall and self._recalled(step.source, place, recall)):
                        if executor is None:
                            pool = self._workers.for_shards(size, work)
                            executor, width = running.enter_context(pool)
                        future = executor.submit(Task(work, place, step.source, self._settings))
                        has_grown |= bool(step.entry or recall)
                pending.append((step.file, step.bytes_done, step.entry, future))
                yield from collect(leave=width() + 1 if width else 1)
            yield from collect(leave=0)
        if self._may_hold_copies:
            check_distinct(pl.concat(self._fingerprints()), self.names, self._warn)
            self._may_hold_copies = False
        self._warn_of_gaps()
        if has_grown:
            prune(began)

    def _fingerprints(self) -> Iterator[pl.DataFrame]:
        """Only the sentences that count: a subcorpus may well choose one of two copies."""
        if self.selection:
            numbers = range(len(self.stored))
            yield from self.revisit(numbers, (), lambda tokens, _: fingerprints(tokens.sentences))
            return
        for stored, (first, sizes) in zip(self.stored, self._shares, strict=True):
            file = np.arange(first, first + len(sizes), dtype=np.int32).repeat(sizes)
            yield fingerprints(load_sentences(stored).with_columns(file=file))

    def lines(self) -> Iterator[pl.DataFrame]:
        """Yield the corpus's lines as they are written, but for what its conversion changes."""
        written = self.conversion.writes if self.conversion else frozenset()
        shards = self.map(lambda tokens, _: cells_of(tokens, written))
        return edited_lines(self.paths, shards, written)

    def _place(self, step: Step, source: list[Stretch] | Unread) -> ShardPlace:
        """Also note where the shard can be found again."""
        if isinstance(source, Unread):
            assert step.entry
            path, start, end = shard_path(step.entry.folder, step.place_in_entry), 0, None
        else:
            path, start, end = range_of(source)
        count = len(source.chunks if isinstance(source, Unread) else source)
        first, *further = (own.path for own in self.files[step.file : step.file + count])
        self.stored.append((path, start, end))
        identity = f"{path.parent.name}/{path.name} {start} {count}"
        identity += f" {self.selection.digest}" if self.selection else ""
        return ShardPlace(len(self.stored) - 1, step.file, first, tuple(further), identity)

    def _recalled(
        self, source: list[Stretch] | Unread, place: ShardPlace, recall: Callable[[ShardPlace], Any]
    ) -> Future[Any] | None:
        if isinstance(source, Unread):
            return None
        facts = [stretch.facts for stretch in source]
        is_allowed = self._settings.skip_invalid or not any(own.faults for own in facts)
        if not is_allowed or (result := recall(place)) is None:
            return None
        future: Future[Any] = Future()
        future.set_result((facts, None, result))
        return future

    def revisit(
        self, numbers: Iterable[int], columns: Iterable[str], work: Callable[[Tokens, int], Result]
    ) -> Iterator[Result]:
        """After `map`, read some shards again, with other columns."""
        names = frozenset(columns)

        def again(number: int) -> Result:
            tokens = load(self.stored[number], names)
            return work(self._settings.placed(tokens, *self._shares[number]), number)

        return self._workers.in_threads(again, numbers)

    def _warn_of_gaps(self) -> None:
        """What the files lack, beside what would have stopped the reading."""
        lacking: dict[str, list[Path]] = {}
        written = self.conversion.writes if self.conversion else frozenset()
        # An empty MISC is ordinary, and the shared grammar reads it for the few that have more.
        wanted = self._needed - written - _REQUIRED_IF_READ - {"form", "lemma", "misc", SPACING}
        for file in self.files:
            for name in sorted(wanted.difference(*(own.filled_columns for own in file.facts))):
                problem = f"the rules read {name.upper()}, but no word has any"
                lacking.setdefault(problem, []).append(file.path)
            without_lemma = sum(facts.words_without_lemma for facts in file.facts)
            if without_lemma > file.words / 100 and self._needed and "lemma" not in written:
                problem = "lemmas are missing, so lower-cased forms stand in for them"
                lacking.setdefault(problem, []).append(file.path)
        for problem, (first, *others) in lacking.items():
            self._warn(f"{first}{f' and {len(others)} more' if others else ''}: {problem}")
        if skipped := [fault for file in self.files for fault in file.skipped()]:
            count = f"{len(skipped):,} invalid sentence{'s' * (len(skipped) > 1)}"
            self._warn("\n  ".join([f"skipped {count}:", *skipped]))

    @staticmethod
    def _check_not_empty(files: Sequence[CorpusFile]) -> None:
        for file in (file for file in files if not file.sentences):
            raise LexcError(f"{file.path}: the file has no valid sentence", *file.skipped()[:1])
