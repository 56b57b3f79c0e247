"""Token tables on disk, each found by a digest of the text that it was read from."""

import os
import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import polars as pl
from pydantic import BaseModel, ValidationError
from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from lexc.conllu.tokens import ShardFacts, Tokens
from lexc.errors import LexcError
from lexc.system.cache import cache_folder, cache_path, code_digest, stamp
from lexc.system.text import file_digest, replace_file, write_file

_INDEX = "index.json"
_TOKENS = "00000.arrow"
_Record = TypeVar("_Record", bound=BaseModel)


class _Index(BaseModel):
    """`facts` has an item for each file that the shard holds."""

    checksum: str
    stamp: str
    facts: list[ShardFacts]


class Piece(BaseModel):
    """A shard's text, by its digest: a chunk of a file from `first_line`, or several `files`."""

    digest: str
    first_line: int = 1
    files: int = 1


class _Outline(BaseModel):
    pieces: list[Piece]


@dataclass(frozen=True)
class StoredShard:
    """A token table in the cache. There, its lines count from 1, wherever it stands in a file."""

    folder: Path
    first_line: int
    facts: list[ShardFacts]

    def load(self, columns: frozenset[str]) -> Tokens:
        try:
            tokens = Tokens.read(self.folder / _TOKENS, columns)
        except (FileNotFoundError, pl.exceptions.PolarsError):
            raise LexcError(
                "the cache changed while it was being read", "run the command again"
            ) from None
        return _moved(tokens, self.first_line - 1)

    def load_sentences(self) -> pl.DataFrame:
        """Return each sentence's `words_digest`, `length` and `sent_id`."""
        names = {f"sentence.{name}": name for name in ("words_digest", "length", "sent_id")}
        with (self.folder / _TOKENS).open("rb") as file:
            stored = pl.read_ipc(file, columns=list(names)).rename(names)
        return pl.DataFrame({part.name: part.item() for part in stored})


class TokenCache:
    """The stored shards. An entry appears whole or not at all; a damaged one is missing."""

    def __init__(self, required: frozenset[str], conversion: str) -> None:
        code = code_digest("conllu/*.py", *(["corpus/schemes.py"] if conversion else []))
        self._key = xxh3_64_hexdigest(f"{code} {conversion}".encode())
        self._required = "+".join(sorted(required))
        # A cluster's workers may have another LEXC_CACHE.
        self._root = cache_folder() / "tokens"

    def identity(self, piece: Piece) -> str:
        """Name the sentences that are read from a piece."""
        return f"{piece.digest}-{self._key}-{self._required}"

    def _path(self, name: str, suffix: str = "") -> Path:
        return self._root / cache_path("", name, suffix).name

    def _folder(self, piece: Piece, *, is_complete: bool) -> Path:
        """If no word lacks a column, rules that require other columns read the same sentences."""
        return self._path(f"{piece.digest}-{self._key}" if is_complete else self.identity(piece))

    def find(self, piece: Piece) -> StoredShard | None:
        for is_complete in (True, False):
            folder = self._folder(piece, is_complete=is_complete)
            index = _sound_index(folder)
            if index:
                facts = [_moved_faults(facts, piece.first_line - 1) for facts in index.facts]
                return StoredShard(folder, piece.first_line, facts)
        return None

    def store(self, piece: Piece, tokens: Tokens, facts: list[ShardFacts]) -> StoredShard:
        folder = self._folder(piece, is_complete=all(file.is_complete for file in facts))
        content = _moved(tokens, 1 - piece.first_line).to_bytes()
        draft = self._new_draft()
        try:
            write_file(draft / _TOKENS, content)
            index = _Index(
                checksum=xxh3_128_hexdigest(content),
                stamp=stamp(draft / _TOKENS),
                facts=[_moved_faults(file, 1 - piece.first_line) for file in facts],
            )
            write_file(draft / _INDEX, _sealed(index))
            _publish(draft, folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return StoredShard(folder, piece.first_line, facts)

    def _new_draft(self) -> Path:
        draft = self._path(f"draft-{secrets.token_hex(8)}")
        try:
            draft.mkdir(parents=True)
        except OSError as error:
            raise LexcError(
                f"cannot write the corpus cache in {self._root.parent}: {error.strerror}",
                "set LEXC_CACHE to a folder that you can write to",
            ) from None
        return draft

    def _outline_path(self, digests: Sequence[str]) -> Path:
        return self._path(xxh3_128_hexdigest(" ".join([self._key, *digests]).encode()), ".json")

    def outline(self, digests: Sequence[str]) -> list[Piece]:
        """Return the pieces that some files, by their digests, were last cut into."""
        outline = _unsealed(self._outline_path(digests), _Outline)
        return outline.pieces if outline else []

    def keep_outline(self, digests: Sequence[str], pieces: list[Piece]) -> None:
        with suppress(OSError):
            self._root.mkdir(parents=True, exist_ok=True)
            replace_file(self._outline_path(digests), _sealed(_Outline(pieces=pieces)))


def _publish(draft: Path, folder: Path) -> None:
    try:
        draft.rename(folder)
    except OSError:
        # Another build has cached the same text meanwhile, or left a damaged entry.
        if not _sound_index(folder):
            shutil.rmtree(folder)
            draft.rename(folder)


def _moved(tokens: Tokens, lines: int) -> Tokens:
    if not lines:
        return tokens
    sentences = tokens.sentences.with_columns(pl.col("line") + lines)
    return replace(tokens, sentences=sentences, line=tokens.line + lines)


def _moved_faults(facts: ShardFacts, lines: int) -> ShardFacts:
    return replace(facts, faults=tuple(replace(f, line=f.line + lines) for f in facts.faults))


def _sealed(record: BaseModel) -> bytes:
    content = record.model_dump_json().encode()
    return xxh3_64_hexdigest(content).encode() + b"\n" + content


def _unsealed(path: Path, model: type[_Record]) -> _Record | None:
    with suppress(OSError, ValidationError):
        checksum, _, content = path.read_bytes().partition(b"\n")
        if checksum == xxh3_64_hexdigest(content).encode():
            # The least recently used entries are the first to be pruned.
            with suppress(OSError):
                os.utime(path.parent if path.name == _INDEX else path)
            return model.model_validate_json(content)
    return None


def _sound_index(folder: Path) -> _Index | None:
    index = _unsealed(folder / _INDEX, _Index)
    with suppress(OSError):
        path = folder / _TOKENS
        if index and (stamp(path) == index.stamp or file_digest(path) == index.checksum):
            return index
    return None
