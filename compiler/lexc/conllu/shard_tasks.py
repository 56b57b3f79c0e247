"""One shard's work. A task holds no open resource, so any executor can run it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import polars as pl

from lexc.conllu.chunks import Chunk, count_line_ends
from lexc.conllu.token_cache import StoredShard, Stretch, store_shard
from lexc.conllu.tokens import ShardFacts, Tokens
from lexc.errors import LexcError

Result = TypeVar("Result")
# A stored shard, with the first of its sentences and their end; None is all.
StoredRange = tuple[Path, int, int | None]


@dataclass(frozen=True)
class ShardPlace:
    """`number` counts the shards of the whole corpus, and `file` its files.

    Small files share a shard: `file` and `path` are then the first, and `further` follow it.
    """

    number: int
    file: int
    path: Path
    further: tuple[Path, ...] = ()
    # The same in every run that reads the same sentences in the same way.
    identity: str = ""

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
    """A chunk of one file, or several whole files; and where to cache it."""

    chunks: Sequence[Chunk]
    names: tuple[str, ...]
    store_at: Path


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
    source: Sequence[Stretch] | Unread
    settings: ShardSettings

    def __call__(self) -> tuple[list[ShardFacts], StoredShard | None, Result]:
        try:
            return self._run()
        except LexcError:
            # Only a file on its own gives a message with the right name.
            for task in self._each_file() if self.place.further else ():
                task()
            raise

    def _each_file(self) -> list["Task[Result]"]:
        source = self.source
        parts: list[Sequence[Stretch] | Unread] = (
            [replace(source, chunks=[chunk]) for chunk in source.chunks]
            if isinstance(source, Unread)
            else [[stretch] for stretch in source]
        )
        return [
            replace(self, place=self.place.of_file(file), source=part)
            for file, part in enumerate(parts, self.place.file)
        ]

    def _run(self) -> tuple[list[ShardFacts], StoredShard | None, Result]:
        if isinstance(self.source, Unread):
            tokens, facts = self._read(self.source)
            stored = store_shard(self.source.store_at, tokens, facts)
        else:
            tokens = load(range_of(self.source), self.settings.columns)
            stored = None
            facts = [stretch.facts for stretch in self.source]
        for of_file in (
            of_file for of_file in facts if of_file.faults and not self.settings.skip_invalid
        ):
            fault = of_file.faults[0]
            hints = [fault.hint] if fault.hint else []
            if of_file.sentences:
                hints.append("`--skip-invalid` leaves such sentences out, and lists them")
            raise LexcError(f"{self.place.path}:{fault.line}: {fault.cause}", *hints)
        tokens = self.settings.placed(
            tokens, self.place.file, [of_file.sentences for of_file in facts]
        )
        return facts, stored, self.work(tokens, self.place)

    def _read(self, source: Unread) -> tuple[Tokens, list[ShardFacts]]:
        # Only a cold cache needs Arrow, which is slow to import.
        from lexc.conllu.reader import read_chunk

        chunk, *others = source.chunks
        if others:
            chunk = Chunk(b"\n\n".join(file.read() for file in source.chunks), 1, 0)
        tokens, facts = read_chunk(chunk, self.place.path, source.names, self.settings.required)
        tokens, by_file = _apart(tokens, facts, source.chunks) if others else (tokens, [facts])
        if conversion := self.settings.conversion:
            tokens = conversion.apply(tokens, self.place.path)
        return tokens, by_file


def range_of(stretches: Sequence[Stretch]) -> StoredRange:
    """The stretches follow one another in one stored shard."""
    first, last = stretches[0], stretches[-1]
    return first.path, first.start, last.end


def load(span: StoredRange, columns: frozenset[str]) -> Tokens:
    path, start, end = span
    try:
        tokens = Tokens.read(path, columns)
    except (FileNotFoundError, pl.exceptions.PolarsError):
        raise LexcError(
            "the cache changed while it was being read", "run the command again"
        ) from None
    return tokens if end is None else tokens.between(start, end)


def load_sentences(span: StoredRange) -> pl.DataFrame:
    path, start, end = span
    names = {f"sentence.{name}": name for name in ("words_digest", "length", "sent_id")}
    with path.open("rb") as file:
        stored = pl.read_ipc(file, columns=list(names)).rename(names)
    return pl.DataFrame({part.name: part.item() for part in stored})[start:end]


def _apart(
    tokens: Tokens, facts: ShardFacts, chunks: Sequence[Chunk]
) -> tuple[Tokens, list[ShardFacts]]:
    """Count lines within each of the files that were read as one, and share out the facts."""
    before = np.array([0, *accumulate(count_line_ends(chunk.read()) + 2 for chunk in chunks)])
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
