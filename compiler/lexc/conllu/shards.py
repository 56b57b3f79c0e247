"""Divide a corpus into shards, and run a function over each, in parallel and in flat memory."""

import shutil
import time
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lexc.conllu import chunks
from lexc.conllu.blocks import cells_of, edited_lines
from lexc.conllu.chunks import STANDARD_COLUMNS, Chunk, declared_columns, read_chunks
from lexc.conllu.copies import check_distinct, fingerprints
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
from lexc.conllu.token_cache import StoredShard, Stretch, TokenCache, shard_path
from lexc.conllu.tokens import SPACING, ShardFacts, Tokens
from lexc.errors import LexcError, Warn
from lexc.model.patterns import META
from lexc.system.cache import Stamps, prune, stamp
from lexc.system.text import is_compressed
from lexc.system.workers import OnProgress, Shipped, Workers, stop_if_cancelled

# In a corpus of this many files, the small ones share shards.
MANY_FILES = 16
_SMALL_FILES_IN_A_CHUNK = 8
# A chunk, and the names of its columns.
_NamedChunk = tuple[Chunk, tuple[str, ...]]
_REQUIRED_IF_READ = frozenset({"upos", "head", "deprel"})
_COMPRESSION = 6


@dataclass
class CorpusFile:
    """`path` is the file that the user named: for parsed text, the text."""

    path: Path
    digest: str
    facts: list[ShardFacts] = field(default_factory=list)

    @property
    def sentences(self) -> int:
        return sum(facts.sentences for facts in self.facts)

    @property
    def words(self) -> int:
        return sum(facts.words for facts in self.facts)

    def skipped(self) -> list[str]:
        faults = (fault for facts in self.facts for fault in facts.faults)
        return [f"{self.path}:{fault.line}: {fault.cause}" for fault in faults]


@dataclass
class CacheEntry:
    """A cache entry in the making."""

    draft: Path
    folder: Path
    digests: list[str]
    shards: list[StoredShard] = field(default_factory=list)


@dataclass(frozen=True)
class Step:
    """A shard, from the `file` of this number on; or with no `source`, the end of an `entry`."""

    file: int
    source: list[Stretch] | Unread | None
    bytes_done: float
    entry: CacheEntry | None = None
    place_in_entry: int = 0


class ShardPlan:
    """Neighbours make one shard if they are cached side by side, or are small and unread.

    `files` grows as the steps are taken. `drafts` removes what is left of unfinished entries.
    """

    def __init__(self, cache: TokenCache, required: frozenset[str], drafts: ExitStack) -> None:
        self.files: list[CorpusFile] = []
        self._cache = cache
        self._required = required
        self._drafts = drafts
        self._cached_run: list[Stretch] = []
        self._small: list[Chunk] = []
        self._small_bytes = self._bytes_done = 0

    def steps(self, paths: Sequence[Path], names: Sequence[str]) -> Iterator[Step]:
        stamps = Stamps()
        are_many = len(paths) >= MANY_FILES
        for number, (path, name) in enumerate(zip(paths, names, strict=True)):
            mark = stamp(path)
            size = int(mark.partition(" ")[0])
            digest = stamps.digest(path, mark)
            self.files.append(CorpusFile(Path(name), digest))
            last = self._cached_run[-1] if self._cached_run else None
            cached = (
                self._cache.find_among_many(digest, last) if are_many else self._cache.find(digest)
            )
            if cached:
                yield from self._from_cache(number, cached, size)
            else:
                unread = self._chunks(path, mark)
                yield from self._from_file(number, unread, size, may_share=are_many)
            self._bytes_done += size
        yield from self._flush(len(paths))
        stamps.save()

    def _from_cache(self, file: int, cached: list[Stretch], size: int) -> Iterator[Step]:
        run = self._cached_run
        if not (run and _follows(run[-1], cached[0]) and len(cached) == 1):
            yield from self._flush(file)
        for place, stretch in enumerate(cached[:-1], 1):
            yield Step(file, [stretch], self._bytes_done + size * place / len(cached))
        self._cached_run.append(cached[-1])

    def _from_file(
        self, file: int, unread: Iterator[_NamedChunk], size: int, *, may_share: bool
    ) -> Iterator[Step]:
        start = list(islice(unread, 1))
        if may_share and start and _is_small(*start[0]):
            start += islice(unread, 1)
            if len(start) == 1:
                if self._cached_run or self._small_bytes > chunks.CHUNK_BYTES:
                    yield from self._flush(file)
                self._small.append(start[0][0])
                self._small_bytes += len(start[0][0].content)
                return
        yield from self._flush(file)
        entry = self._new_entry(file, 1)
        for place, (chunk, names) in enumerate(chain(start, unread)):
            source = Unread([chunk], names, shard_path(entry.draft, place))
            yield Step(file, source, self._bytes_done + chunk.end, entry, place)
        yield Step(file, None, self._bytes_done + size, entry)

    def _flush(self, end: int) -> Iterator[Step]:
        """Yield the shard that the files up to `end` share."""
        if self._cached_run:
            yield Step(end - len(self._cached_run), self._cached_run, self._bytes_done)
            self._cached_run = []
        if self._small:
            first = end - len(self._small)
            entry = self._new_entry(first, len(self._small))
            source = Unread(self._small, STANDARD_COLUMNS, shard_path(entry.draft, 0))
            yield Step(first, source, self._bytes_done, entry)
            yield Step(first, None, self._bytes_done, entry)
            self._small = []
            self._small_bytes = 0

    def _new_entry(self, first: int, count: int) -> CacheEntry:
        digests = [file.digest for file in self.files[first : first + count]]
        entry = CacheEntry(self._cache.start_draft(), self._cache.folder(digests), digests)
        self._drafts.callback(shutil.rmtree, entry.draft, ignore_errors=True)
        return entry

    def _chunks(self, path: Path, mark: str) -> Iterator[_NamedChunk]:
        names = None
        for chunk in read_chunks(path):
            names = names or declared_columns(chunk, path, self._required)
            yield chunk, names
        if stamp(path) != mark:
            raise LexcError(f"{path} changed while it was being read", "run the command again")


def _follows(earlier: Stretch, later: Stretch) -> bool:
    return earlier.path == later.path and earlier.end == later.start


def _is_small(chunk: Chunk, names: tuple[str, ...]) -> bool:
    limit = chunks.CHUNK_BYTES // _SMALL_FILES_IN_A_CHUNK
    return names == STANDARD_COLUMNS and len(chunk.content) < limit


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
        self.paths = paths
        self.names = list(names or map(str, paths))
        self.conversion = conversion
        self.selection = selection
        self._written = conversion.writes if conversion else frozenset()
        self._may_hold_copies = not may_repeat
        self._needed = {name for name in columns if not name.startswith(META)}
        loaded = frozenset({*columns, *also})
        required = (loaded | (conversion.reads if conversion else set())) & _REQUIRED_IF_READ
        if not needs_trees:
            required -= {"head", "deprel"}
        self._settings = ShardSettings(
            loaded | {"lemma"}, required, conversion, skip_invalid, selection
        )
        self._workers = workers or Workers()
        self._on_progress = on_progress
        self._warn = warn
        self.files: list[CorpusFile] = []
        self.stored: list[StoredRange] = []
        # The first file of each shard, and the sentences that each of its files has in it.
        self._shares: list[tuple[int, list[int]]] = []
        self._held: list[tuple[Tokens, ShardPlace]] = []
        self.is_whole = True

    def hold(self, most_words: int, sampled_words: int) -> None:
        """Keep the words in memory. If there are too many, be just a sample from their start."""
        held = []
        sizes = [0]
        for tokens, place in self.map(lambda *shard: shard):
            held.append((tokens, place))
            sizes.append(sizes[-1] + len(tokens))
            if sizes[-1] > most_words:
                self.is_whole = False
                held = held[: bisect_left(sizes, sampled_words)]
                break
        self._held = held

    def count(self) -> int:
        """Return the number of shards. Any that the cache lacks are read."""
        if not (self._held or self.stored):
            deque(self.map(lambda *_: True, lambda _: True), maxlen=0)
        return len(self._held or self.stored)

    def map(
        self,
        work: Callable[[Tokens, ShardPlace], Result],
        recall: Callable[[ShardPlace], Result | None] | None = None,
        on_progress: OnProgress | None = None,
    ) -> Iterator[Result]:
        """Yield each shard's result, in corpus order. `recall` may know one without the work."""
        for tokens, place in self._held:
            stop_if_cancelled()
            known = recall(place) if recall else None
            yield work(tokens, place) if known is None else known
        if self._held:
            return
        conversion = self.conversion.digest if self.conversion else ""
        cache = TokenCache(self._settings.required, conversion)
        advance = on_progress or self._on_progress
        began = time.time()
        total = max(1, sum(path.stat().st_size for path in self.paths))
        pending: deque[tuple[int, float, CacheEntry | None, Future[Any] | None]] = deque()

        def collect(leave: int) -> Iterator[Result]:
            while len(pending) > leave:
                first, done, entry, future = pending.popleft()
                if future:
                    facts, stored, result = future.result()
                    self._shares.append((first, [of_file.sentences for of_file in facts]))
                    for number, of_file in enumerate(facts, first):
                        self.files[number].facts.append(of_file)
                    if entry:
                        entry.shards.append(stored)
                    if advance:
                        advance(done / total)
                    yield result
                elif entry:
                    self._check_not_empty(self.files[first : first + len(entry.digests)])
                    cache.publish(entry.draft, entry.digests, entry.shards)

        size = total * _COMPRESSION if is_compressed(self.paths[0]) else total
        work = Shipped(work)
        has_grown = False
        # Workers are only started once there is a shard that is not recalled.
        executor = None
        width: Callable[[], int] | None = None
        with ExitStack() as drafts, ExitStack() as running:
            plan = ShardPlan(cache, self._settings.required, drafts)
            self.files = plan.files
            self.stored = []
            self._shares = []
            for step in plan.steps(self.paths, self.names):
                stop_if_cancelled()
                future = None
                if step.source is not None:
                    place = self._place(step, step.source)
                    future = recall and self._recalled(step.source, place, recall)
                    if not future:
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
        # The work is sent to other processes, and must not take `self` with it.
        written = self._written
        shards = self.map(lambda tokens, _: cells_of(tokens, written))
        return edited_lines(self.paths, shards, written)

    def _place(self, step: Step, source: list[Stretch] | Unread) -> ShardPlace:
        """Also note where the shard can be found again."""
        if isinstance(source, Unread):
            assert step.entry
            self.stored.append((shard_path(step.entry.folder, step.place_in_entry), 0, None))
        else:
            self.stored.append(range_of(source))
        path, start, _ = self.stored[-1]
        count = len(source.chunks if isinstance(source, Unread) else source)
        first, *further = (file.path for file in self.files[step.file : step.file + count])
        identity = f"{path.parent.name}/{path.name} {start} {count}"
        identity += f" {self.selection.digest}" if self.selection else ""
        return ShardPlace(len(self.stored) - 1, step.file, first, tuple(further), identity)

    def _recalled(
        self, source: list[Stretch] | Unread, place: ShardPlace, recall: Callable[[ShardPlace], Any]
    ) -> Future[Any] | None:
        if isinstance(source, Unread):
            return None
        facts = [stretch.facts for stretch in source]
        is_allowed = self._settings.skip_invalid or not any(of_file.faults for of_file in facts)
        result = recall(place) if is_allowed else None
        if result is None:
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
            if self._held:
                return work(self._held[number][0], number)
            tokens = load(self.stored[number], names)
            return work(self._settings.placed(tokens, *self._shares[number]), number)

        return self._workers.in_threads(again, numbers)

    def _warn_of_gaps(self) -> None:
        """What the files lack, beside what would have stopped the reading."""
        lacking: dict[str, list[Path]] = {}
        # An empty MISC is ordinary, and the shared grammar reads it for the few that have more.
        wanted = (
            self._needed - self._written - {*_REQUIRED_IF_READ, "form", "lemma", "misc", SPACING}
        )
        for file in self.files:
            for name in sorted(wanted.difference(*(part.filled_columns for part in file.facts))):
                problem = f"the rules read {name.upper()}, but no word has any"
                lacking.setdefault(problem, []).append(file.path)
            without_lemma = sum(facts.words_without_lemma for facts in file.facts)
            if without_lemma > file.words / 100 and self._needed and "lemma" not in self._written:
                problem = "lemmas are missing, so lower-cased forms stand in for them"
                lacking.setdefault(problem, []).append(file.path)
        for problem, (first, *others) in lacking.items():
            self._warn(f"{first}{f' and {len(others)} more' if others else ''}: {problem}")
        if skipped := [fault for file in self.files for fault in file.skipped()]:
            count = f"{len(skipped):,} invalid sentence{'s' if skipped[1:] else ''}"
            self._warn("\n  ".join([f"skipped {count}:", *skipped]))

    @staticmethod
    def _check_not_empty(files: Sequence[CorpusFile]) -> None:
        for file in (file for file in files if not file.sentences):
            raise LexcError(f"{file.path}: the file has no valid sentence", *file.skipped()[:1])
