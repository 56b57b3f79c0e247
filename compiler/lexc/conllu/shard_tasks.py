"""One shard's work. A task holds no open resource, so any executor can run it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import polars as pl

from lexc.conllu.chunks import Chunk, Text
from lexc.conllu.reader import read_chunk
from lexc.conllu.token_cache import Piece, StoredShard, TokenCache
from lexc.conllu.tokens import ShardFacts, Tokens
from lexc.errors import LexcError

Result = TypeVar("Result")


@dataclass(frozen=True)
class ShardPlace:
    """`number` counts the shards of the whole corpus, and `file` its files.

    Small files share a shard: `file` and `path` are then the first, and `further` follow it.
    """

    number: int
    file: int
    path: Path
    further: tuple[Path, ...] = ()
    # The same in every run that reads the same sentences in the same way, wherever they stand.
    identity: str = ""
    first_line: int = 1

    def names(self, tokens: Tokens, *, bare: bool = False) -> pl.Series:
        """Return each sentence's file, or with `bare` that without its folder."""
        names = [path.name if bare else str(path) for path in (self.path, *self.further)]
        return pl.Series("file", names)[tokens.sentences["file"] - self.file]

    def of_file(self, file: int) -> "ShardPlace":
        return ShardPlace(self.number, file, (self.path, *self.further)[file - self.file])


@dataclass(frozen=True)
class Conversion:
    """Changes each shard before it is cached. `digest` changes with what it does."""

    digest: str
    reads: frozenset[str]
    writes: frozenset[str]
    apply: Callable[[Tokens, Path], Tokens]


@dataclass(frozen=True)
class Selection:
    """Gives a shard's sentences their metadata, and keeps those that are wanted."""

    digest: str
    apply: Callable[[Tokens], Tokens]


@dataclass(frozen=True)
class Unread:
    """A chunk of one file, or several whole files."""

    chunks: Sequence[Chunk]
    names: tuple[str, ...]


@dataclass(frozen=True)
class ShardSettings:
    columns: frozenset[str]
    required: frozenset[str]
    conversion: Conversion | None
    skip_invalid: bool
    selection: Selection | None

    def placed(self, tokens: Tokens, first_file: int, sizes: Sequence[int]) -> Tokens:
        """Say of each sentence where it is from. `sizes` count the sentences of each file."""
        file = np.arange(first_file, first_file + len(sizes), dtype=np.int32).repeat(sizes)
        opens = tokens.sentences["opens_document"].to_numpy()
        latest = np.maximum.accumulate(np.where(opens, np.arange(len(opens)), 0))
        is_unknown = pl.Series(~opens[latest] | (file[latest] != file))
        document = tokens.sentences["line"][latest].set(is_unknown, None).alias("document")
        further = [pl.Series("file", file), document]
        tokens = replace(tokens, sentences=tokens.sentences.drop("opens_document").hstack(further))
        return self.selection.apply(tokens) if self.selection else tokens


@dataclass(frozen=True)
class Task(Generic[Result]):
    work: Callable[[Tokens, ShardPlace], Result]
    place: ShardPlace
    piece: Piece
    source: StoredShard | Unread
    settings: ShardSettings
    cache: TokenCache

    def __call__(self) -> tuple[StoredShard, Result]:
        stored = self.source
        if isinstance(stored, Unread):
            tokens, facts = self._read_naming_the_file(stored)
            stored = self.cache.store(self.piece, tokens, facts)
        else:
            tokens = stored.load(self.settings.columns)
        for file, facts_of_file in enumerate(stored.facts, self.place.file):
            self._check(facts_of_file, self.place.of_file(file).path)
        sizes = [facts_of_file.sentences for facts_of_file in stored.facts]
        tokens = self.settings.placed(tokens, self.place.file, sizes)
        return stored, self._work_naming_the_file(tokens)

    def _check(self, facts: ShardFacts, path: Path) -> None:
        if facts.faults and not self.settings.skip_invalid:
            fault = facts.faults[0]
            hints = [fault.hint] if fault.hint else []
            if facts.sentences:
                hints.append("`--skip-invalid` leaves such sentences out, and lists them")
            raise LexcError(f"{path}:{fault.line}: {fault.cause}", *hints)

    def _work_naming_the_file(self, tokens: Tokens) -> Result:
        """Only a file on its own gives a message with the right name."""
        try:
            return self.work(tokens, self.place)
        except LexcError:
            files = tokens.sentences["file"]
            for file in files.unique().sort() if self.place.further else ():
                rows = (files == file).arg_true().to_numpy().astype(np.intp)
                self.work(tokens.among(rows), self.place.of_file(file))
            raise

    def _read_naming_the_file(self, source: Unread) -> tuple[Tokens, list[ShardFacts]]:
        try:
            return self._read(source, self.place.path)
        except LexcError:
            for file, chunk in enumerate(
                source.chunks if self.place.further else (), self.place.file
            ):
                self._read(replace(source, chunks=[chunk]), self.place.of_file(file).path)
            raise

    def _read(self, source: Unread, path: Path) -> tuple[Tokens, list[ShardFacts]]:
        chunk, *others = source.chunks
        if others:
            chunk = Chunk(Text.of(b"\n\n".join(file.text.view for file in source.chunks)), 1, 0)
        tokens, facts = read_chunk(chunk, path, source.names, self.settings.required)
        tokens, by_file = _apart(tokens, facts, source.chunks) if others else (tokens, [facts])
        conversion = self.settings.conversion
        return conversion.apply(tokens, path) if conversion else tokens, by_file


def _apart(
    tokens: Tokens, facts: ShardFacts, chunks: Sequence[Chunk]
) -> tuple[Tokens, list[ShardFacts]]:
    """Count lines within each of the files that were read as one, and share out the facts."""
    before = np.array([0, *accumulate(chunk.text.line_count + 2 for chunk in chunks)])
    lines = tokens.sentences["line"].to_numpy()
    file = before.searchsorted(lines) - 1
    sentence_counts = np.bincount(file, minlength=len(chunks)).tolist()
    word_counts = np.bincount(file, tokens.lengths, len(chunks)).astype(int).tolist()
    fault_bounds = np.searchsorted([fault.line for fault in facts.faults], before, "right")
    shared = []
    for number, (first, end) in enumerate(pairwise(fault_bounds)):
        words = word_counts[number]
        faults = [replace(f, line=f.line - int(before[number])) for f in facts.faults[first:end]]
        lacking = facts.words_without_lemma * words // max(1, facts.words)
        sized = replace(facts, sentences=sentence_counts[number], words=words)
        shared.append(replace(sized, words_without_lemma=lacking, faults=tuple(faults)))
    sentences = tokens.sentences.with_columns(line=lines - before[file])
    word_lines = tokens.line - before[file][tokens.sentence]
    return replace(tokens, sentences=sentences, line=word_lines), shared
