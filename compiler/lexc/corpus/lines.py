"""A chunk of CoNLL-U as a table of lines, each known as a word, a comment or a blank."""

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from lexc.arrays import Mask, Rows, marked
from lexc.corpus.files import Chunk
from lexc.errors import LexcError, listed

STANDARD_COLUMNS = (
    *("id", "form", "lemma", "upos", "xpos"),
    *("feats", "head", "deprel", "deps", "misc"),
)
_COLUMNS_COMMENT = r"#\s*global\.columns\s*=(.*)"
_AROUND = " \t\r\u00a0\ufeff"


def declared_columns(first: Chunk, path: Path, required: Collection[str]) -> tuple[str, ...]:
    """Return a file's columns, which CoNLL-U Plus lists in a comment before the first word."""
    if first.data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in first.data[:4096]:
        raise LexcError(
            f"{path}: the file is UTF-16 or not text, and CoNLL-U is UTF-8",
            "save it again with the encoding UTF-8",
        )
    comments = re.split(rb"(?m)^\d", first.data[:65536], maxsplit=1)[0]
    if b"\r" in comments and b"\n" not in first.data:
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


class Lines:
    """Row 0 is a blank line that is not in the file: Polars takes its width from the first row."""

    def __init__(self, chunk: Chunk, path: Path, names: tuple[str, ...]) -> None:
        self.path = path
        self.names = names
        self._chunk = chunk
        self.cells = self._split()
        word_id = self.cells["id"].cast(pl.UInt32, strict=False)
        self.is_word: Mask = word_id.is_not_null().to_numpy(writable=True)
        self.word_id: Rows = word_id.fill_null(0).to_numpy().astype(np.intp)
        self._classify_others()

    def __len__(self) -> int:
        return self.cells.height

    def number(self, rows: Rows) -> Rows:
        """Return the rows' line numbers in the file."""
        return rows + (self._chunk.first_line - 1)

    def raw(self, row: int) -> bytes:
        return self._raw_lines[row - 1]

    def widths(self, rows: Rows) -> Rows:
        """Count fields, since Polars reads an empty last field like a missing one."""
        if not len(rows):
            return rows
        lines = pl.Series(self._raw_lines, dtype=pl.Binary).gather(rows - 1).cast(pl.String)
        return lines.str.count_matches("\t", literal=True).to_numpy().astype(np.intp) + 1

    @cached_property
    def _raw_lines(self) -> list[bytes]:
        return self._chunk.data.split(b"\n")

    def _split(self) -> pl.DataFrame:
        try:
            return pl.read_csv(
                b"\t" * (len(self.names) - 1) + b"\n" + self._chunk.data,
                separator="\t",
                has_header=False,
                quote_char=None,
                schema=dict.fromkeys(self.names, pl.String),
                truncate_ragged_lines=True,
            )
        except pl.exceptions.ComputeError:
            try:
                self._chunk.data.decode()
            except UnicodeDecodeError as error:
                line = self._chunk.first_line + error.object.count(b"\n", 0, error.start)
                raise LexcError(
                    f"{self.path}:{line}: byte 0x{error.object[error.start]:02X} is not UTF-8",
                    "save the file again with the encoding UTF-8",
                ) from None
            raise

    def _classify_others(self) -> None:
        rows = np.flatnonzero(~self.is_word)
        start = pl.col(self.names[0]).str.strip_chars(_AROUND).fill_null("")
        word_id = pl.col("id").str.strip_chars(_AROUND)
        others = self.cells[rows]
        kinds = others.select(
            start=start,
            word_id=word_id.cast(pl.UInt32, strict=False),
            comment=start.str.starts_with("#"),
            token_range=word_id.str.contains(r"^\d{1,9}-\d{1,9}$"),
            empty_node=word_id.str.contains(r"^\d+\.[1-9]\d*$"),
        )

        def where(test: pl.Series) -> Rows:
            return rows[test.fill_null(False).to_numpy()]

        # A byte order mark or a space before the number.
        self.is_word[where(kinds["word_id"].is_not_null())] = True
        self.word_id[where(kinds["word_id"].is_not_null())] = (
            kinds["word_id"].drop_nulls().to_numpy()
        )
        maybe_blank = where(kinds["start"] == "")
        text = pl.concat_str(pl.all(), ignore_nulls=True).str.strip_chars(_AROUND)
        blank = maybe_blank[self.cells[maybe_blank].select(text == "").to_series().to_numpy()]
        self.comments = where(kinds["comment"] & kinds["word_id"].is_null())
        self.ranges = where(kinds["token_range"])
        known = np.concatenate((blank, self.comments, self.ranges, where(kinds["empty_node"])))
        self.strays = np.flatnonzero(~(marked(known, len(self)) | self.is_word))
        self.block_starts = blank + 1
        self.block: Rows = np.cumsum(marked(blank, len(self))) - 1
        self._comment_texts = kinds["start"].filter(kinds["comment"] & kinds["word_id"].is_null())
        self._check_columns_stay()

    def comment_values(self, pattern: str) -> tuple[Rows, pl.Series]:
        """Return the comments that match, and the group of each."""
        values = self._comment_texts.str.extract("^" + pattern).str.strip_chars()
        return self.comments[values.is_not_null().to_numpy()], values.drop_nulls()

    def _check_columns_stay(self) -> None:
        for row, names in zip(*self.comment_values(_COLUMNS_COMMENT), strict=True):
            # A list that a spreadsheet parted with tabs reaches us as an empty one.
            if names and tuple(names.lower().split()) != self.names[: len(names.split())]:
                raise LexcError(
                    f"{self.path}:{self.number(row)}: `global.columns` changes inside the file",
                    "keep files with different columns apart",
                )
