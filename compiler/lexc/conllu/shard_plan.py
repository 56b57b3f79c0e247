"""Divide a corpus's files into shards: those that the cache has, and those still to be read."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from lexc.conllu import chunks as corpus_files
from lexc.conllu.chunks import STANDARD_COLUMNS, Chunk, declared_columns, read_chunks
from lexc.conllu.facts import ShardFacts
from lexc.conllu.shard_tasks import Unread
from lexc.conllu.token_cache import StoredShard, Stretch, TokenCache, shard_path
from lexc.errors import LexcError
from lexc.system.stamps import Stamps, stamp

# In a corpus of this many files, the small ones share shards.
MANY_FILES = 16
_SMALL_FILES_IN_A_CHUNK = 8
# A chunk, and the names of its columns.
_NamedChunk = tuple[Chunk, tuple[str, ...]]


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
        self._cache, self._required, self._drafts = cache, required, drafts
        self._cached_run: list[Stretch] = []
        self._small: list[Chunk] = []
        self._small_bytes = self._bytes_done = 0

    def steps(self, paths: Sequence[Path], names: Sequence[str]) -> Iterator[Step]:
        stamps, are_many = Stamps(), len(paths) >= MANY_FILES
        for number, (path, name) in enumerate(zip(paths, names, strict=True)):
            mark = stamp(path)
            size, digest = int(mark.partition(" ")[0]), stamps.digest(path, mark)
            self.files.append(CorpusFile(Path(name), digest))
            last = self._cached_run[-1] if self._cached_run else None
            cached = (
                self._cache.find_among_many(digest, last) if are_many else self._cache.find(digest)
            )
            if cached:
                yield from self._from_cache(number, cached, size)
            else:
                yield from self._from_file(
                    number, self._chunks(path, mark), size, may_share=are_many
                )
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
        self, file: int, chunks: Iterator[_NamedChunk], size: int, *, may_share: bool
    ) -> Iterator[Step]:
        start = list(islice(chunks, 1))
        if may_share and start and _is_small(*start[0]):
            start += islice(chunks, 1)
            if len(start) == 1:
                if self._cached_run or self._small_bytes > corpus_files.CHUNK_BYTES:
                    yield from self._flush(file)
                self._small.append(start[0][0])
                self._small_bytes += len(start[0][0].content)
                return
        yield from self._flush(file)
        entry = self._new_entry(file, 1)
        for place, (chunk, names) in enumerate(chain(start, chunks)):
            source = Unread([chunk], names, shard_path(entry.draft, place))
            yield Step(file, source, self._bytes_done + chunk.end, entry, place)
        yield Step(file, None, self._bytes_done + size, entry)

    def _flush(self, end: int) -> Iterator[Step]:
        """Yield the shard that the files up to `end` share."""
        run, small, done = self._cached_run, self._small, self._bytes_done
        self._cached_run, self._small, self._small_bytes = [], [], 0
        if run:
            yield Step(end - len(run), run, done)
        if small:
            entry = self._new_entry(first := end - len(small), len(small))
            source = Unread(small, STANDARD_COLUMNS, shard_path(entry.draft, 0))
            yield Step(first, source, done, entry)
            yield Step(first, None, done, entry)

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
    limit = corpus_files.CHUNK_BYTES // _SMALL_FILES_IN_A_CHUNK
    return names == STANDARD_COLUMNS and len(chunk.content) < limit
