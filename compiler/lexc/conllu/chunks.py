"""From a file to chunks of whole sentences."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from xopen import xopen
from xxhash import xxh3_64, xxh3_64_intdigest

from lexc.errors import LexcError, listed
from lexc.system.corpus_files import refuse_other_format

CHUNK_BYTES = 16 << 20
# Small shards keep all cores busy on a small file, and give the workbench a quick sample.
_SINGLE_BLOCKS = 4
# This much stays in the processor's cache from one pass to the next.
PIECE_BYTES = 1 << 18
STANDARD_COLUMNS = (
    *("id", "form", "lemma", "upos", "xpos"),
    *("feats", "head", "deprel", "deps", "misc"),
)
_COLUMNS_COMMENT = r"#\s*global\.columns\s*=(.*)"
# No corpus has lines so short that a block holds more, and each line takes memory.
_MAX_BLOCK_LINES = 2_500_000
_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n")


@dataclass(frozen=True)
class Excerpt:
    """Bytes of a plain file. Another process reads them faster from there than from a pipe."""

    path: Path
    start: int
    size: int
    checksum: int

    def __len__(self) -> int:
        return self.size

    def __bytes__(self) -> bytes:
        with suppress(OSError), self.path.open("rb") as file:
            file.seek(self.start)
            if xxh3_64_intdigest(data := file.read(self.size)) == self.checksum:
                return data
        raise LexcError(
            f"{self.path} has changed, or a worker cannot read it", "run the command again"
        )


@dataclass(frozen=True)
class Chunk:
    content: bytes | Excerpt
    first_line: int
    # How far into the file, as stored, the chunk ends.
    end: int

    def read(self) -> bytes:
        return bytes(self.content)


def read_chunks(path: Path) -> Iterator[Chunk]:
    """Past a file's start, a chunk has two blocks, as part of a shard's cost is fixed."""
    whole: list[bytes | memoryview] = []
    rest, first_line, line, position, total = b"", 1, 1, 0, 0
    for number, (block, position) in enumerate(read_blocks(path)):
        if not number:
            refuse_other_format(block, path)
        cut, total = _last_boundary(block), total + len(block)
        if cut is None:
            rest += block
            if len(rest) > 2 * CHUNK_BYTES:
                raise LexcError(
                    f"{path}:{line}: no blank line in the next {CHUNK_BYTES >> 20} MB",
                    "CoNLL-U has a blank line after each sentence",
                )
            continue
        whole += (rest, memoryview(block)[:cut])
        rest, line = block[cut:], line + _count_lines(whole[-2:], path, line)
        if number < _SINGLE_BLOCKS or number % 2:
            is_plain = number and total == position
            content = _excerpt(whole, path, total - len(rest)) if is_plain else b"".join(whole)
            yield Chunk(content, first_line, position)
            whole, first_line = [], line
    if len(rest) > _MAX_BLOCK_LINES:
        _count_lines([rest], path, line)
    if whole or rest:
        yield Chunk(b"".join([*whole, rest]), first_line, position)


def _excerpt(parts: Sequence[bytes | memoryview], path: Path, end: int) -> Excerpt:
    checksum, size = xxh3_64(), sum(map(len, parts))
    for part in parts:
        checksum.update(part)
    return Excerpt(path.absolute(), end - size, size, checksum.intdigest())


def declared_columns(first: Chunk, path: Path, required: Collection[str]) -> tuple[str, ...]:
    """Return a file's columns, which CoNLL-U Plus lists in a comment before the first word."""
    data = first.read()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in data[:4096]:
        raise LexcError(
            f"{path}: the file is UTF-16 or not text, and CoNLL-U is UTF-8",
            "save it again with the encoding UTF-8",
        )
    comments = re.split(rb"(?m)^\d", data[:65536], maxsplit=1)[0]
    if b"\r" in comments and b"\n" not in data:
        raise LexcError(
            f"{path}:1: lines end in a carriage return alone",
            "save it again with Unix or Windows line ends",
        )
    declared = re.search(_COLUMNS_COMMENT, comments.decode(errors="replace"))
    if not declared:
        return STANDARD_COLUMNS
    names = tuple(declared[1].lower().split())
    line = declared.string.count("\n", 0, declared.start()) + 1
    if missing := [name.upper() for name in ("id", "form", *sorted(required)) if name not in names]:
        raise LexcError(
            f"{path}:{line}: `global.columns` lacks {listed(missing)}, which the rules need"
        )
    if len(set(names)) < len(names):
        raise LexcError(f"{path}:{line}: `global.columns` names a column twice")
    return names


def count_line_ends(data: bytes | memoryview) -> int:
    """Unlike `bytes.count`, this lets other threads run meanwhile."""
    octets = np.frombuffer(data, np.uint8)
    pieces = (octets[start : start + PIECE_BYTES] for start in range(0, len(data), PIECE_BYTES))
    return sum(int(np.count_nonzero(piece == ord("\n"))) for piece in pieces)


def _count_lines(parts: Sequence[bytes | memoryview], path: Path, line: int) -> int:
    count = sum(map(count_line_ends, parts))
    if count > _MAX_BLOCK_LINES:
        raise LexcError(f"{path}:{line}: millions of lines from here on are empty, or nearly so")
    return count


def read_blocks(path: Path) -> Iterator[tuple[bytes, int]]:
    """Yield a file's bytes, decompressed, each time with the position in the stored file."""
    try:
        with path.open("rb") as stored, xopen(stored, "rb", threads=0) as file:
            while block := file.read(CHUNK_BYTES):
                yield block, stored.tell()
    # Each of xopen's decompressors, which differ by platform, has an error class of its own.
    except Exception as error:
        # With an errno, the system has failed, and not the data.
        if isinstance(error, OSError) and error.errno:
            raise
        raise LexcError(
            f"{path}: the compressed data is damaged or ends early",
            "copy or download the file again",
        ) from None


def _last_boundary(block: bytes) -> int | None:
    # A short block is the file's last, and a small file should be one chunk.
    if len(block) < CHUNK_BYTES:
        return None
    for start in (max(0, len(block) - 65536), 0):
        if boundaries := list(_BLANK_LINE.finditer(block, start)):
            return boundaries[-1].end()
    return None
