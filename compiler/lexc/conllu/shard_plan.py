"""Divide a corpus's files into shards: those that the cache has, and those still to be read.

The division depends on the files' content alone, and not on what is cached.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, islice
from pathlib import Path

from xxhash import xxh3_128

from lexc.conllu import chunks
from lexc.conllu.chunks import Chunk, declared_columns, read_chunks
from lexc.conllu.shard_tasks import Unread
from lexc.conllu.token_cache import Piece, StoredShard, TokenCache
from lexc.conllu.tokens import ShardFacts
from lexc.errors import LexcError
from lexc.system.cache import Stamps, is_settled, stamp
from lexc.system.text import plain_name

# In a corpus of this many files, the small ones share shards.
MANY_FILES = 16
_SMALL_FILES_IN_A_CHUNK = 8
_COMPRESSION = 6


@dataclass
class CorpusFile:
    """`path` is the file that the user named: for parsed text, the text."""

    path: Path
    digest: str = ""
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


@dataclass(frozen=True)
class Step:
    """A shard, from the `file` of this number on. Up to its end, this share is `done`."""

    file: int
    piece: Piece
    source: StoredShard | Unread
    done: float


class ShardPlan:
    """Iterating reads what the cache lacks, and gives the `files` their digests."""

    def __init__(
        self,
        paths: Sequence[Path],
        names: Sequence[str],
        cache: TokenCache,
        required: frozenset[str],
    ) -> None:
        self.files = [CorpusFile(Path(name)) for name in names]
        self._paths = paths
        self._cache = cache
        self._required = required
        self._stamps = Stamps()
        self._marks = list(map(stamp, paths))
        self._stored_sizes = [int(mark.partition(" ")[0]) for mark in self._marks]
        # About how many bytes of text each file has.
        self._sizes = [
            size if plain_name(path).name == path.name else size * _COMPRESSION
            for path, size in zip(paths, self._stored_sizes, strict=True)
        ]
        self._before = [0, *accumulate(self._sizes)]

    def __iter__(self) -> Iterator[Step]:
        for group in self._groups():
            yield from self._cached(group) or self._read(group)
        self._stamps.save()

    def _digest(self, file: int) -> str:
        if not self.files[file].digest:
            self.files[file].digest = self._stamps.digest(self._paths[file], self._marks[file])
        return self.files[file].digest

    def _is_small(self, size: int) -> bool:
        limit = chunks.CHUNK_BYTES // _SMALL_FILES_IN_A_CHUNK
        return len(self.files) >= MANY_FILES and size < limit

    def _groups(self) -> Iterator[range]:
        """Yield each large file alone, and small neighbours together."""
        first = 0
        while first < len(self.files):
            end = first + 1
            ends: list[int] = []
            while end < len(self.files) and all(
                map(self._is_small, self._sizes[end - 1 : end + 1])
            ):
                size = self._before[end] - self._before[first]
                if size >= 2 * chunks.CHUNK_BYTES:
                    # The files' content chooses the end, so that it stays when one is added.
                    end = min(ends or [end], key=lambda end: self._digest(end - 1))
                    break
                if size >= chunks.CHUNK_BYTES / 2:
                    ends.append(end)
                end += 1
            yield range(first, end)
            first = end

    def _is_digested_as_read(self, file: int) -> bool:
        """A large, plain file that may have changed is read only once."""
        size = self._stored_sizes[file]
        is_known = self._stamps.known(self._paths[file], self._marks[file])
        return not is_known and size == self._sizes[file] and size > chunks.CHUNK_BYTES

    def _cached(self, group: range) -> list[Step]:
        if self._is_digested_as_read(group[0]):
            return []
        pieces = self._cache.outline(list(map(self._digest, group)))
        steps = []
        file = group[0]
        for number, piece in enumerate(pieces, 1):
            stored = self._cache.find(piece)
            if stored is None:
                return []
            if number > 1 and piece.first_line == 1:
                file += pieces[number - 2].files
            steps.append(Step(file, piece, stored, self._done(group, number / len(pieces))))
        return steps

    def _done(self, group: range, share: float) -> float:
        start = self._before[group[0]]
        return (start + share * (self._before[group.stop] - start)) / max(1, self._before[-1])

    def _read(self, group: range) -> Iterator[Step]:
        pieces = []
        for file, whole, names in self._texts(group):
            digest = xxh3_128(" ".join(names).encode())
            for chunk in whole:
                digest.update(b"\n%d\n" % len(chunk.text))
                digest.update(chunk.text.view)
            piece = Piece(
                digest=digest.hexdigest(), first_line=whole[0].first_line, files=len(whole)
            )
            pieces.append(piece)
            share = whole[-1].end / max(1, self._stored_sizes[file + len(whole) - 1])
            done = self._done(range(file, file + len(whole)), share)
            yield Step(file, piece, self._cache.find(piece) or Unread(whole, names), done)
        self._cache.keep_outline(list(map(self._digest, group)), pieces)

    def _texts(self, group: range) -> Iterator[tuple[int, list[Chunk], tuple[str, ...]]]:
        """Yield each shard's first file, chunks and columns. Files of other columns share none."""
        shared: list[Chunk] = []
        shared_names: tuple[str, ...] = ()
        shared_size = 0
        for file in group:
            path = self._paths[file]
            later = self._chunks(file)
            start = list(islice(later, 2))
            if not start:
                raise LexcError(f"{self.files[file].path}: the file has no valid sentence")
            names = declared_columns(start[0], path, self._required)
            may_share = len(start) == 1 and self._is_small(len(start[0].text))
            is_full = shared_size > 3 * chunks.CHUNK_BYTES
            if shared and (is_full or not may_share or names != shared_names):
                yield file - len(shared), shared, shared_names
                shared = []
                shared_size = 0
            if may_share:
                shared.append(start[0])
                shared_names = names
                shared_size += len(start[0].text)
            else:
                yield from ((file, [chunk], names) for chunk in chain(_emptied(start), later))
        if shared:
            yield group.stop - len(shared), shared, shared_names

    def _chunks(self, file: int) -> Iterator[Chunk]:
        path = self._paths[file]
        mark = self._marks[file]
        digest = xxh3_128() if self._is_digested_as_read(file) else None
        was_settled = is_settled(mark)
        size = 0
        for chunk in read_chunks(path):
            if digest:
                digest.update(chunk.text.view)
            size += len(chunk.text)
            _check_unchanged(path, mark)
            yield chunk
        _check_unchanged(path, mark)
        if digest and size == self._stored_sizes[file]:
            self.files[file].digest = digest.hexdigest()
            if was_settled:
                self._stamps.remember(path, mark, digest.hexdigest())


def _check_unchanged(path: Path, mark: str) -> None:
    if stamp(path) != mark:
        raise LexcError(f"{path} changed while it was being read", "run the command again")


def _emptied(chunks: list[Chunk]) -> Iterator[Chunk]:
    """Yield a list's items, and let go of them."""
    while chunks:
        yield chunks.pop(0)
