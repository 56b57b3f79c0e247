"""Run a function over every shard of a corpus, in parallel and in flat memory."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from lexc.corpus import files as corpus_files
from lexc.corpus.cache import StoredShard, Stretch, TokenCache, shard_path
from lexc.corpus.facts import ShardFacts
from lexc.corpus.files import STANDARD_COLUMNS, Chunk, declared_columns, plain_name, read_chunks
from lexc.corpus.housekeeping import prune
from lexc.corpus.pools import Shipped, cluster, cores, threads
from lexc.corpus.stamps import Stamps, stamp
from lexc.corpus.tasks import (
    Conversion,
    Result,
    Settings,
    ShardPlace,
    Span,
    Task,
    Unread,
    load,
    span_of,
)
from lexc.corpus.tokens import SPACING, Tokens
from lexc.errors import LexcError

__all__ = ["Conversion", "CorpusFile", "CorpusReader", "OnProgress", "ShardPlace"]

# Called with the fraction of the corpus that is done.
OnProgress = Callable[[float], None]

_REQUIRED_IF_READ = frozenset({"upos", "head", "deprel"})
# In a corpus of this many files, the small ones share shards.
MANY_FILES = 16
_SMALL_FILES_IN_A_CHUNK = 8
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
class _Entry:
    """A cache entry in the making."""

    draft: Path
    folder: Path
    digests: list[str]
    shards: list[StoredShard] = field(default_factory=list)


@dataclass(frozen=True)
class _Step:
    """A shard, from the `file` of this number on; or with no `source`, the end of an `entry`."""

    file: int
    source: list[Stretch] | Unread | None
    bytes_done: float
    entry: _Entry | None = None
    place_in_entry: int = 0


class CorpusReader:
    """`columns` are those that the work reads. `names` stand for the paths in messages."""

    def __init__(
        self,
        paths: Sequence[Path],
        columns: frozenset[str],
        *,
        names: Sequence[str] = (),
        conversion: Conversion | None = None,
        needs_trees: bool = True,
        skip_invalid: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.paths = paths
        self.names = list(names or map(str, paths))
        self.conversion = conversion
        required = (columns | (conversion.reads if conversion else set())) & _REQUIRED_IF_READ
        if not needs_trees:
            required -= {"head", "deprel"}
        self._settings = Settings(columns | {"lemma"}, required, conversion, skip_invalid)
        self._workers, self._scheduler = workers, scheduler
        self.files: list[CorpusFile] = []
        self.shards: list[Span] = []

    def map(
        self,
        work: Callable[[Tokens, ShardPlace], Result],
        on_progress: OnProgress | None = None,
        recall: Callable[[ShardPlace], Result | None] | None = None,
    ) -> Iterator[Result]:
        """Yield each shard's result, in corpus order. `recall` may know one without the work."""
        self.files, self.shards = [], []
        cache = TokenCache(
            self._settings.required, self.conversion.digest if self.conversion else ""
        )
        total = max(1, sum(path.stat().st_size for path in self.paths))
        pending: deque[tuple[int, float, _Entry | None, Future[Any] | None]] = deque()

        def collect(leave: int) -> Iterator[Result]:
            while len(pending) > leave:
                first, done, entry, future = pending.popleft()
                if future:
                    facts, stored, result = future.result()
                    for number, own in enumerate(facts, first):
                        self.files[number].facts.append(own)
                    if entry:
                        entry.shards.append(stored)
                    if on_progress:
                        on_progress(done / total)
                    yield result
                elif entry:
                    self._check_not_empty(self.files[first : first + len(entry.digests)])
                    cache.publish(entry.draft, entry.digests, entry.shards)

        size = total * (1 if plain_name(self.paths[0]).name == self.paths[0].name else _COMPRESSION)
        has_grown, executor, width, work = False, None, 0, Shipped(work)
        with ExitStack() as drafts, ExitStack() as running:
            for step in self._steps(cache, drafts):
                future = None
                if step.source is not None:
                    place = self._place(step, step.source)
                    if not (future := recall and self._recalled(step.source, place, recall)):
                        if executor is None:
                            pool = (
                                cluster(self._scheduler)
                                if self._scheduler
                                else cores(self._workers, size)
                            )
                            executor, width = running.enter_context(pool)
                        future = executor.submit(Task(work, place, step.source, self._settings))
                        has_grown |= bool(step.entry or recall)
                pending.append((step.file, step.bytes_done, step.entry, future))
                yield from collect(leave=width + 1)
            yield from collect(leave=0)
        if has_grown:
            prune()

    def _place(self, step: _Step, source: list[Stretch] | Unread) -> ShardPlace:
        """Also note where the shard can be found again."""
        if isinstance(source, Unread):
            assert step.entry
            path, start, end = shard_path(step.entry.folder, step.place_in_entry), 0, None
        else:
            path, start, end = span_of(source)
        count = len(source.chunks if isinstance(source, Unread) else source)
        first, *further = (own.path for own in self.files[step.file : step.file + count])
        self.shards.append((path, start, end))
        identity = f"{path.parent.name}/{path.name} {start} {count}"
        return ShardPlace(len(self.shards) - 1, step.file, first, tuple(further), identity)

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
        with threads(self._workers) as (pool, _):
            yield from pool.map(lambda n: work(load(self.shards[n], names), n), numbers)

    def warnings(self) -> list[str]:
        """What the files lack, beside what would have stopped the reading."""
        lacking: dict[str, list[Path]] = {}
        written = self.conversion.writes if self.conversion else frozenset()
        wanted = self._settings.columns - written - _REQUIRED_IF_READ - {"form", "lemma", SPACING}
        for file in self.files:
            for name in sorted(wanted.difference(*(own.filled_columns for own in file.facts))):
                problem = f"the rules read {name.upper()}, but no word has any"
                lacking.setdefault(problem, []).append(file.path)
            without_lemma = sum(facts.words_without_lemma for facts in file.facts)
            if without_lemma > file.words / 100 and "lemma" not in written:
                problem = "lemmas are missing, so lower-cased forms stand in for them"
                lacking.setdefault(problem, []).append(file.path)
        return [
            f"{first}{f' and {len(others)} more' if others else ''}: {problem}"
            for problem, (first, *others) in lacking.items()
        ]

    def _steps(self, cache: TokenCache, cleanup: ExitStack) -> Iterator[_Step]:
        """Neighbours make one shard if they are cached side by side, or are small and unread."""
        stamps, are_many = Stamps(), len(self.paths) >= MANY_FILES
        run: list[Stretch] = []
        small: list[Chunk] = []
        done = small_bytes = 0

        def new_entry(first: int, count: int) -> _Entry:
            digests = [file.digest for file in self.files[first : first + count]]
            entry = _Entry(cache.start_draft(), cache.folder(digests), digests)
            cleanup.callback(shutil.rmtree, entry.draft, ignore_errors=True)
            return entry

        def flush(end: int) -> Iterator[_Step]:
            nonlocal run, small, small_bytes
            if run:
                yield _Step(end - len(run), run, done)
            if small:
                entry = new_entry(first := end - len(small), len(small))
                yield _Step(
                    first, Unread(small, STANDARD_COLUMNS, shard_path(entry.draft, 0)), done, entry
                )
                yield _Step(first, None, done, entry)
            run, small, small_bytes = [], [], 0

        for number, path in enumerate(self.paths):
            mark = stamp(path)
            size = int(mark.partition(" ")[0])
            self.files.append(CorpusFile(Path(self.names[number]), stamps.digest(path, mark)))
            digest, last = self.files[-1].digest, run[-1] if run else None
            if cached := cache.find_among_many(digest, last) if are_many else cache.find(digest):
                if not (run and _follows(run[-1], cached[0]) and len(cached) == 1):
                    yield from flush(number)
                for place, stretch in enumerate(cached[:-1], 1):
                    yield _Step(number, [stretch], done + size * place / len(cached))
                run.append(cached[-1])
            else:
                chunks = self._chunks(path, mark)
                start = list(islice(chunks, 1))
                if (
                    are_many
                    and start
                    and _is_small(*start[0])
                    and not (start := start + list(islice(chunks, 1)))[1:]
                ):
                    if run or small_bytes > corpus_files.CHUNK_BYTES:
                        yield from flush(number)
                    small.append(start[0][0])
                    small_bytes += len(start[0][0].data)
                else:
                    yield from flush(number)
                    entry = new_entry(number, 1)
                    for place, (chunk, names) in enumerate(chain(start, chunks)):
                        source = Unread([chunk], names, shard_path(entry.draft, place))
                        yield _Step(number, source, done + chunk.end, entry, place)
                    yield _Step(number, None, done + size, entry)
            done += size
        yield from flush(len(self.paths))
        stamps.save()

    def _chunks(self, path: Path, mark: str) -> Iterator[tuple[Chunk, tuple[str, ...]]]:
        names = None
        for chunk in read_chunks(path):
            names = names or declared_columns(chunk, path, self._settings.required)
            yield chunk, names
        if stamp(path) != mark:
            raise LexcError(f"{path} changed while it was being read", "run the command again")

    @staticmethod
    def _check_not_empty(files: Sequence[CorpusFile]) -> None:
        for file in (file for file in files if not file.sentences):
            raise LexcError(f"{file.path}: the file has no valid sentence", *file.skipped()[:1])


def _follows(earlier: Stretch, later: Stretch) -> bool:
    return earlier.path == later.path and earlier.end == later.start


def _is_small(chunk: Chunk, names: tuple[str, ...]) -> bool:
    limit = corpus_files.CHUNK_BYTES // _SMALL_FILES_IN_A_CHUNK
    return names == STANDARD_COLUMNS and len(chunk.data) < limit
