"""Run a function over every shard of a corpus, in parallel and in flat memory."""

import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from lexc.corpus.cache import CacheEntry, StoredShard, shard_path, store_shard
from lexc.corpus.conllu import read_chunk
from lexc.corpus.files import Chunk, file_digest, read_chunks
from lexc.corpus.lines import declared_columns
from lexc.corpus.tokens import SPACING, Tokens
from lexc.errors import LexcError

Result = TypeVar("Result")
# Called with the fraction of the corpus that is done.
OnProgress = Callable[[float], None]

_REQUIRED_IF_READ = frozenset({"upos", "head", "deprel"})
_MAX_DEFAULT_WORKERS = 8


@dataclass(frozen=True)
class ShardPlace:
    """`number` counts the shards of the whole corpus, and `file` its files."""

    number: int
    file: int
    path: Path


@dataclass(frozen=True)
class Conversion:
    """Changes each shard before it is cached. `digest` changes with what it does."""

    digest: str
    reads: frozenset[str]
    writes: frozenset[str]
    apply: Callable[[Tokens, Path], Tokens]


@dataclass
class CorpusFile:
    """`path` is the file that the user named: for parsed text, the text."""

    path: Path
    digest: str
    entry: CacheEntry
    shards: list[StoredShard] = field(default_factory=list)
    draft: Path | None = None

    @property
    def sentences(self) -> int:
        return sum(shard.facts.sentences for shard in self.shards)

    @property
    def words(self) -> int:
        return sum(shard.facts.words for shard in self.shards)

    def skipped(self) -> list[str]:
        faults = (fault for shard in self.shards for fault in shard.facts.faults)
        return [f"{self.path}:{fault.line}: {fault.cause}" for fault in faults]


@dataclass(frozen=True)
class _Task(Generic[Result]):
    """One shard's work. It holds no open resource, so any executor can run it."""

    work: Callable[[Tokens, ShardPlace], Result]
    place: ShardPlace
    stored_at: Path
    columns: frozenset[str]
    required: frozenset[str]
    conversion: Conversion | None
    skip_invalid: bool
    source: StoredShard | tuple[Chunk, tuple[str, ...]]

    def __call__(self) -> tuple[StoredShard, Result]:
        if isinstance(self.source, StoredShard):
            stored, tokens = self.source, Tokens.read(self.stored_at, self.columns)
        else:
            chunk, names = self.source
            tokens, facts = read_chunk(chunk, self.place.path, names, self.required)
            if self.conversion:
                tokens = self.conversion.apply(tokens, self.place.path)
            stored = store_shard(self.stored_at, tokens, facts)
        if stored.facts.faults and not self.skip_invalid:
            fault = stored.facts.faults[0]
            hints = [fault.hint] if fault.hint else []
            if stored.facts.sentences:
                hints.append("`--skip-invalid` leaves such sentences out, and lists them")
            raise LexcError(f"{self.place.path}:{fault.line}: {fault.cause}", *hints)
        return stored, self.work(tokens, self.place)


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
    ) -> None:
        self.paths = paths
        self._columns = columns | {"lemma"}
        self.names = list(names or map(str, paths))
        self.conversion = conversion
        self._required = (columns | (conversion.reads if conversion else set())) & _REQUIRED_IF_READ
        if not needs_trees:
            self._required -= {"head", "deprel"}
        self._skip_invalid = skip_invalid
        self._workers = workers or min(os.cpu_count() or 1, _MAX_DEFAULT_WORKERS)
        self.files: list[CorpusFile] = []

    def map(
        self, work: Callable[[Tokens, ShardPlace], Result], on_progress: OnProgress | None = None
    ) -> Iterator[Result]:
        """Yield each shard's result, in corpus order."""
        self.files = []
        pending: deque[tuple[CorpusFile, float, Future[tuple[StoredShard, Result]] | None]] = (
            deque()
        )

        def collect(leave: int) -> Iterator[Result]:
            while len(pending) > leave:
                file, done, future = pending.popleft()
                if future is None:
                    self._finish(file)
                    continue
                stored, result = future.result()
                file.shards.append(stored)
                if on_progress:
                    on_progress(done)
                yield result

        with ExitStack() as cleanup, ThreadPoolExecutor(self._workers) as pool:
            for file, done, task in self._tasks(work, cleanup):
                pending.append((file, done, pool.submit(task) if task else None))
                yield from collect(leave=self._workers + 1)
            yield from collect(leave=0)

    def revisit(
        self, numbers: Iterable[int], columns: Iterable[str], work: Callable[[Tokens, int], Result]
    ) -> Iterator[Result]:
        """After `map`, read some shards again, with other columns."""
        paths = [shard_path(f.entry.folder, n) for f in self.files for n in range(len(f.shards))]
        names = tuple(columns)
        with ThreadPoolExecutor(self._workers) as pool:
            yield from pool.map(lambda n: work(Tokens.read(paths[n], names), n), numbers)

    def warnings(self) -> list[str]:
        """What the files lack, beside what would have stopped the reading."""
        lacking: dict[str, list[Path]] = {}
        written = self.conversion.writes if self.conversion else frozenset()
        for file in self.files:
            filled = written | {
                name for shard in file.shards for name in shard.facts.filled_columns
            }
            for name in sorted(
                self._columns - filled - _REQUIRED_IF_READ - {"form", "lemma", SPACING}
            ):
                problem = f"the rules read {name.upper()}, but no word has any"
                lacking.setdefault(problem, []).append(file.path)
            without_lemma = sum(shard.facts.words_without_lemma for shard in file.shards)
            if without_lemma > file.words / 100 and "lemma" not in written:
                problem = "lemmas are missing, so lower-cased forms stand in for them"
                lacking.setdefault(problem, []).append(file.path)
        return [
            f"{first}{f' and {len(others)} more' if others else ''}: {problem}"
            for problem, (first, *others) in lacking.items()
        ]

    def _tasks(
        self, work: Callable[[Tokens, ShardPlace], Result], cleanup: ExitStack
    ) -> Iterator[tuple[CorpusFile, float, _Task[Result] | None]]:
        """Yield each shard's task with the fraction done by then; None ends a file."""
        total = max(1, sum(path.stat().st_size for path in self.paths))
        bytes_before = number = 0
        for index, path in enumerate(self.paths):
            file, sources = self._open(path, Path(self.names[index]), cleanup)
            for own_number, (source, end) in enumerate(sources):
                stored_at = shard_path(file.draft or file.entry.folder, own_number)
                place = ShardPlace(number, index, file.path)
                task = _Task(
                    work,
                    place,
                    stored_at,
                    self._columns,
                    self._required,
                    self.conversion,
                    self._skip_invalid,
                    source,
                )
                yield file, (bytes_before + end) / total, task
                number += 1
            bytes_before += path.stat().st_size
            yield file, bytes_before / total, None

    def _open(
        self, path: Path, name: Path, cleanup: ExitStack
    ) -> tuple[CorpusFile, Iterator[tuple[StoredShard | tuple[Chunk, tuple[str, ...]], float]]]:
        before = _signature(path)
        digest = file_digest(path)
        entry = CacheEntry(
            digest, self._required, self.conversion.digest if self.conversion else ""
        )
        file = CorpusFile(name, digest, entry)
        if cached := file.entry.shards():
            return file, ((s, before[0] * (n + 1) / len(cached)) for n, s in enumerate(cached))
        file.draft = file.entry.start_draft()
        cleanup.callback(shutil.rmtree, file.draft, ignore_errors=True)
        return file, self._chunks(path, before)

    def _chunks(
        self, path: Path, before: tuple[int, ...]
    ) -> Iterator[tuple[tuple[Chunk, tuple[str, ...]], float]]:
        names = None
        for chunk in read_chunks(path):
            names = names or declared_columns(chunk, path, self._required)
            yield (chunk, names), chunk.end
        if _signature(path) != before:
            raise LexcError(f"{path} changed while it was being read", "run the command again")

    def _finish(self, file: CorpusFile) -> None:
        if not file.sentences:
            raise LexcError(f"{file.path}: the file has no valid sentence", *file.skipped()[:1])
        if file.draft:
            file.entry.publish(file.draft, file.shards)
        self.files.append(file)


def _signature(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
