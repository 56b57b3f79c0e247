"""From a file to chunks of whole sentences."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BufferedIOBase
from pathlib import Path
from types import ModuleType
from typing import BinaryIO, Self, cast

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from lexc.errors import LexcError, listed
from lexc.system.corpus_files import refuse_other_format
from lexc.system.native import Kernels

CHUNK_BYTES = 16 << 20
# The least and the most that a chunk has, as a multiple of that. A file's first chunks are small,
# which keeps all cores busy on a small file, and gives the workbench a quick sample. Later ones are
# large, as part of a shard's cost is fixed.
_SMALL, _LARGE = (0.5, 1.25), (1, 2)
_SMALL_CHUNKS = 4
# Kernels read many bytes at a time, and so may read past the end of a text.
PADDING = 64
STANDARD_COLUMNS = (
    *("id", "form", "lemma", "upos", "xpos"),
    *("feats", "head", "deprel", "deps", "misc"),
)
_COLUMNS_COMMENT = r"#\s*global\.columns\s*=(.*)"
# No corpus has lines so short that a chunk holds more, and each line takes memory.
_MAX_CHUNK_LINES = 5_000_000
# This much of a file's start shows its format and its columns.
_START_BYTES = 1 << 20


def _kernels() -> ModuleType:
    from lexc.conllu import kernels

    return kernels


KERNELS = Kernels(Path(__file__).with_name("kernels.py"), _kernels)


@dataclass(frozen=True)
class Text:
    """The first `size` bytes of an array that has at least `PADDING` more."""

    padded: NDArray[np.uint8]
    size: int

    @classmethod
    def of(cls, content: bytes) -> Self:
        return cls(np.frombuffer(content + bytes(PADDING), np.uint8), len(content))

    @property
    def view(self) -> memoryview:
        return self.padded.data[: self.size]

    def __len__(self) -> int:
        return self.size

    def __bytes__(self) -> bytes:
        return bytes(self.view)

    def __reduce__(self) -> tuple[type[Self], tuple[NDArray[np.uint8], int]]:
        return type(self), (self.padded[: self.size + PADDING], self.size)

    @cached_property
    def line_count(self) -> int:
        return self.count("\n")

    def count(self, sign: str) -> int:
        return KERNELS.run("count_byte", self.padded, self.size, ord(sign))


@dataclass(frozen=True)
class Chunk:
    text: Text
    first_line: int
    # How far into the file, as stored, the chunk ends.
    end: int

    def read(self) -> bytes:
        return bytes(self.text)


def read_chunks(path: Path) -> Iterator[Chunk]:
    """Cut a file where its content says, so that an edit of one chunk leaves the others."""
    KERNELS.load()
    with _opened(path) as (file, stored):
        start = file.read(min(_START_BYTES, CHUNK_BYTES))
        if start:
            refuse_other_format(start, path)
        rest = np.frombuffer(start, np.uint8)
        line = 1
        number = 0
        while len(rest):
            least, most = (int(n * CHUNK_BYTES) for n in (_SMALL, _LARGE)[number >= _SMALL_CHUNKS])
            text = _filled(rest, file, most)
            cut = _boundary(text, least) if len(text) >= most else len(text)
            while not cut and len(text) >= most:
                if most > 2 * CHUNK_BYTES and most > _START_BYTES:
                    raise LexcError(
                        f"{path}:{line}: no blank line in the next {CHUNK_BYTES >> 20} MB",
                        "CoNLL-U has a blank line after each sentence",
                    )
                most *= 2
                text = _filled(text.padded[: len(text)], file, most)
                cut = _boundary(text, 0) if len(text) >= most else len(text)
            chunk = Chunk(Text(text.padded, cut), line, stored.tell())
            lines = chunk.text.line_count
            if lines > _MAX_CHUNK_LINES:
                raise LexcError(
                    f"{path}:{line}: millions of lines from here on are empty, or nearly so"
                )
            yield chunk
            rest = text.padded[cut : len(text)]
            if not len(rest):
                rest = np.frombuffer(file.read(1), np.uint8)
            line += lines
            number += 1


def _filled(start: NDArray[np.uint8], file: BufferedIOBase, size: int) -> Text:
    """Return some bytes with as many more of a file as make up a size."""
    more = file.read(1)
    if not more:
        return Text.of(start.tobytes())
    length = len(start) + 1
    padded = np.empty(max(size, length) + PADDING, np.uint8)
    padded[: len(start)] = start
    padded[len(start)] = more[0]
    while length < size:
        count = file.readinto(padded.data[length:size])
        if not count:
            break
        length += count
    return Text(padded, length)


def _boundary(text: Text, least: int) -> int:
    """Return where to cut after a blank line, past `least` bytes if possible; or else 0."""
    late = KERNELS.run("best_boundary", text.padded, least, len(text))
    return late or KERNELS.run("best_boundary", text.padded, 0, len(text))


def declared_columns(first: Chunk, path: Path, required: Collection[str]) -> tuple[str, ...]:
    """Return a file's columns, which CoNLL-U Plus lists in a comment before the first word."""
    data = bytes(first.text.view[:_START_BYTES])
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


def read_blocks(path: Path) -> Iterator[bytes]:
    """Yield a file's bytes, decompressed."""
    with _opened(path) as (file, _):
        while block := file.read(CHUNK_BYTES):
            yield block


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BufferedIOBase, BinaryIO]]:
    """Yield a file's content, and the file as it is stored."""
    try:
        with path.open("rb") as stored, xopen(stored, "rb", threads=0) as file:
            yield cast(BufferedIOBase, file), stored
    except LexcError:
        raise
    # Each of xopen's decompressors, which differ by platform, has an error class of its own.
    except Exception as error:
        # With an errno, the system has failed, and not the data.
        if isinstance(error, OSError) and error.errno:
            raise
        raise LexcError(
            f"{path}: the compressed data is damaged or ends early",
            "copy or download the file again",
        ) from None
