"""The token table: one shard of a corpus, as dictionary-coded columns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from lexc.arrays import NO_ROW, Digests, Mask, Rows, marked, ranges, scramble
from lexc.conllu.chunks import STANDARD_COLUMNS
from lexc.model.patterns import META

MAX_SENTENCE_WORDS = 10_000
# What follows each word in running text: a space or nothing.
SPACING = "spacing"
# Where words are written as one, as `à le` is `au`: that on the first word, "" on the others.
FUSED = "fused"
NO_SPACE = "SpaceAfter=No"
ANNOTATION = ("form", "lemma", "upos", "xpos", "feats", "deprel", "deps", "misc")
ALL_COLUMNS = frozenset({*ANNOTATION, SPACING})
_PLACES = scramble(np.arange(MAX_SENTENCE_WORDS + 1, dtype=np.uint64))
_SENTENCE_COLUMNS = ("opens_document", "line", "length", "sent_id", "words_digest", "digest")


@dataclass(frozen=True)
class Column:
    """A text per word, as a position in `values`. Null is no value; values may repeat."""

    codes: Rows
    values: pl.Series

    @classmethod
    def empty(cls, size: int) -> Self:
        return cls(np.zeros(size, dtype=np.intp), pl.Series([None], dtype=pl.String))

    def take(self, rows: Rows) -> "Column":
        return Column(self.codes.take(rows), self.values)

    def compacted(self) -> "Column":
        is_used = marked(self.codes, len(self.values))
        return Column((is_used.cumsum() - 1).take(self.codes), self.values[is_used.nonzero()[0]])

    def texts(self, rows: Rows) -> pl.Series:
        return self.values[self.codes.take(rows)]

    def where(self, value_passes: pl.Series) -> Mask:
        """Spread a test of `values` over the words."""
        passes: Mask = value_passes.fill_null(False).to_numpy().take(self.codes)
        return passes

    def has_any(self) -> bool:
        present = self.values.is_not_null().to_numpy()
        return bool(present.take(self.codes[:100]).any() or present.take(self.codes).any())

    def digests(self, factor: int = 1) -> Digests:
        values = self.values.fill_null("").cast(pl.Binary).to_list()
        digests = np.fromiter(map(xxh3_64_intdigest, values), np.uint64, len(values))
        return (digests * np.uint64(factor)).take(self.codes)


@dataclass(frozen=True)
class Tokens:
    """Words in corpus order. `head` is the row of a word's head, and `line` its line in the file.

    `sentences` has `line`, `length` and `sent_id`, the digest of each sentence's words
    (`words_digest`), and that of its words with all their annotation (`digest`). A reader adds
    the number of each one's `file`, any metadata, and its `document`: a line in the file, or null
    if that began in an earlier shard.
    """

    sentences: pl.DataFrame
    head: Rows
    line: Rows
    columns: Mapping[str, Column]

    def __len__(self) -> int:
        return len(self.head)

    @classmethod
    def assemble(
        cls, sentences: pl.DataFrame, head: Rows, line: Rows, columns: Mapping[str, Column]
    ) -> Self:
        """Make a table of sentences that have no digests yet."""
        bare = cls(sentences, head, line, columns)
        words = bare.column("form").digests() + _PLACES.take(bare.word_id, mode="clip")
        annotated = words + bare.head_id.astype(np.uint64)
        for power, name in enumerate(ANNOTATION[1:], 1):
            annotated += bare.column(name).digests(pow(0x9E3779B97F4A7C15, power, 1 << 64))
        digests = {
            name: np.add.reduceat(scramble(per_word), bare.starts) if len(bare) else per_word
            for name, per_word in (("words_digest", words), ("digest", annotated))
        }
        return cls(sentences.with_columns(**digests), head, line, columns)

    def with_new_digests(self) -> Self:
        return self.assemble(self.sentences, self.head, self.line, self.columns)

    def column(self, name: str) -> Column:
        if name.startswith(META) and name in self.sentences:
            return Column(self.sentence, self.sentences[name])
        return self.columns.get(name) or Column.empty(len(self))

    @cached_property
    def lengths(self) -> Rows:
        return self.sentences["length"].to_numpy().astype(np.intp)

    @cached_property
    def starts(self) -> Rows:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def sentence(self) -> Rows:
        """Each word's sentence."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def word_id(self) -> Rows:
        return np.arange(1, len(self) + 1) - self.starts.repeat(self.lengths)

    @property
    def head_id(self) -> Rows:
        return np.where(self.head == NO_ROW, 0, self.word_id[self.head])

    def between(self, first: int, end: int) -> "Tokens":
        """Return the sentences from `first` up to `end`."""
        return self.among(np.arange(first, end))

    def among(self, sentences: Rows) -> "Tokens":
        """Return just these sentences, which are given in order, and each once."""
        if len(sentences) == len(self.sentences):
            return self
        _, rows = ranges(self.starts[sentences], self.lengths[sentences])
        shift = rows - np.arange(len(rows))
        head = np.where(self.head[rows] == NO_ROW, NO_ROW, self.head[rows] - shift)
        columns = {name: column.take(rows).compacted() for name, column in self.columns.items()}
        return Tokens(self.sentences[sentences], head, self.line[rows], columns)

    def only(self, sentence: int) -> "Tokens":
        return self.between(sentence, sentence + 1)

    def words_of(self, sentences: Rows) -> pl.DataFrame:
        """Return these sentences' words as plain columns; `sentence` counts those requested."""
        owner, rows = ranges(self.starts[sentences], self.lengths[sentences])
        numbers = {"sentence": owner, "id": self.word_id[rows], "head": self.head_id[rows]}
        texts = {name: self.column(name).texts(rows) for name in (*ANNOTATION, SPACING, FUSED)}
        return pl.DataFrame({**numbers, **texts})

    def forms_of(self, sentences: Rows) -> pl.Series:
        """Return a list of the forms of each of these sentences."""
        owner, rows = ranges(self.starts[sentences], self.lengths[sentences])
        table = pl.DataFrame({"owner": owner, "form": self.column("form").texts(rows)})
        return table.group_by("owner", maintain_order=True).agg("form")["form"]

    def to_bytes(self) -> memoryview:
        """Write an Arrow file of one row, with a list for each array."""
        parts = {f"sentence.{name}": self.sentences[name] for name in _SENTENCE_COLUMNS}
        # Counted from the word's own row, these need fewer bytes.
        head = np.where(self.head == NO_ROW, 0, self.head - np.arange(len(self)))
        parts |= {"head": _narrowed(head), "line": _narrowed(np.diff(self.line, prepend=0))}
        for name, column in self.columns.items():
            parts |= {f"codes.{name}": _narrowed(column.codes), f"values.{name}": column.values}
        buffer = BytesIO()
        pl.DataFrame({name: part.implode() for name, part in parts.items()}).write_ipc(buffer)
        return buffer.getbuffer()

    @classmethod
    def read(cls, path: Path, columns: Collection[str]) -> Self:
        stored = pl.read_ipc_schema(path)
        columns = {*columns, FUSED} if SPACING in columns else columns
        names = [name for name in columns if f"codes.{name}" in stored]
        wanted = ["head", "line", *(f"sentence.{name}" for name in _SENTENCE_COLUMNS)]
        wanted += [f"{part}.{name}" for name in names for part in ("codes", "values")]
        with path.open("rb") as file:
            parts = {part.name: part.item() for part in pl.read_ipc(file, columns=wanted)}

        def rows(name: str) -> Rows:
            return np.asarray(parts[name].to_numpy(), dtype=np.intp)

        head = rows("head")
        return cls(
            pl.DataFrame({name: parts[f"sentence.{name}"] for name in _SENTENCE_COLUMNS}),
            np.where(head == 0, NO_ROW, head + np.arange(len(head))),
            rows("line").cumsum(),
            {name: Column(rows(f"codes.{name}"), parts[f"values.{name}"]) for name in names},
        )


def as_written(words: pl.DataFrame, form: pl.Expr, apart: pl.Expr) -> pl.Expr:
    """Each word's part of the running text. A fused token is spelled out if a word is `apart`."""
    spelled_out = form + pl.col(SPACING)
    if words[FUSED].null_count() == len(words):
        return spelled_out
    continues = pl.col(FUSED).eq_missing("")
    space = pl.when(continues.shift(-1)).then(pl.lit("")).otherwise(SPACING)
    fused = pl.when(~apart.any().over((~continues).cum_sum())).then(pl.col(FUSED) + space)
    return fused.fill_null(spelled_out)


def _narrowed(numbers: Rows) -> pl.Series:
    least, most = int(numbers.min(initial=0)), int(numbers.max(initial=0))
    return pl.Series(numbers.astype(np.min_scalar_type(min(least, -most - 1) if least else most)))


def words_in_cycles(head: Rows, longest_sentence: int) -> Rows:
    """Return the words that are their own ancestors, in order."""
    ancestor = np.append(head, NO_ROW)
    for _ in range(longest_sentence.bit_length()):
        ancestor = ancestor[ancestor]
        if ancestor.max() == NO_ROW:
            break
    return np.unique(ancestor[ancestor != NO_ROW])


@dataclass(frozen=True)
class Fault:
    line: int
    cause: str
    hint: str = ""


@dataclass(frozen=True)
class ShardFacts:
    """What reading finds out about a file's part of a shard, beside its tokens."""

    sentences: int
    words: int
    words_without_lemma: int
    filled_columns: tuple[str, ...]
    faults: tuple[Fault, ...]
    # Every word has a tag, a head and a relation, so any rules would read the same sentences.
    is_complete: bool


def word_lines(words: pl.DataFrame, *groups: str) -> pl.DataFrame:
    """Return each `sentence`'s `text` comment and `lines`. A column that is missing is empty."""
    fields = (
        pl.col(name).cast(pl.String).str.replace_all(r"[\t\r\n]", " ").replace("", None)
        if name in words
        else pl.lit(None, pl.String)
        for name in STANDARD_COLUMNS
    )
    line = pl.concat_str((field.fill_null("_") for field in fields), separator="\t")
    if words[FUSED].null_count() < len(words):
        last = pl.col("id", SPACING).last().over(pl.col(FUSED).ne_missing("").cum_sum())
        words = words.with_columns(last.name.prefix("last_"))
        misc = pl.col(f"last_{SPACING}").replace({"": NO_SPACE, " ": "_"})
        token = pl.format("{}-{}\t{}" + "\t_" * 7 + "\t{}\n", "id", "last_id", FUSED, misc)
        line = pl.when(pl.col(FUSED) != "").then(token + line).otherwise(line)
    text = pl.col("written").str.join().str.replace_all(r"\s+", " ")
    return (
        words.with_columns(line=line, written=as_written(words, pl.col("form"), pl.col("id") < 0))
        .group_by(*groups, "sentence", maintain_order=True)
        .agg(text="# text = " + text.str.strip_chars(), lines=pl.col("line").str.join("\n"))
    )
