"""A chunk of CoNLL-U as a table of lines, each known as a word, a comment or a blank."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lexc.arrays import NO_ROW, Mask, Rows, marked
from lexc.conllu.chunks import KERNELS, STANDARD_COLUMNS, Chunk, Text
from lexc.conllu.fields import Fields
from lexc.errors import LexcError

_GROUPS = dict.fromkeys(STANDARD_COLUMNS[1:6], "word") | dict.fromkeys(
    STANDARD_COLUMNS[6:9], "edge"
)
_AROUND = " \t\r\n\u00a0\ufeff"
RowOrRows = TypeVar("RowOrRows", int, Rows)


def fields_of(chunk: Chunk, path: Path, group_sizes: Sequence[int]) -> Fields:
    """Cut a chunk into its fields, unless it is not UTF-8."""
    text = chunk.text
    if bytes(text.view[-1:]) != b"\n":
        text = Text.of(bytes(text) + b"\n")
    found = np.empty(len(text) + 1, np.uint8)
    length = KERNELS.run("beyond_ascii", text.padded, len(text), found)
    try:
        if not _is_utf8(found.data[:length]):
            bytes(text).decode()
    except UnicodeDecodeError as error:
        line = chunk.first_line + error.object.count(b"\n", 0, error.start)
        raise LexcError(
            f"{path}:{line}: byte 0x{error.object[error.start]:02X} is not UTF-8",
            "save the file again with the encoding UTF-8",
        ) from None
    return Fields(text, group_sizes)


def _is_utf8(content: memoryview) -> bool:
    with suppress(UnicodeDecodeError):
        str(content, "utf-8")
        return True
    return False


class Lines:
    """The rows are those of `Fields`."""

    def __init__(self, chunk: Chunk, path: Path, names: tuple[str, ...]) -> None:
        self.path = path
        self.names = names
        self._first_line = chunk.first_line
        groups = [len(list(run)) for _, run in groupby(names, lambda n: _GROUPS.get(n, n))]
        self._fields = fields_of(chunk, path, groups)
        self.widths = self._fields.widths
        plain_comment = (self._fields.first_bytes == ord("#")) & (self.widths == 1)
        self.columns = dict(zip(names, self._fields.columns(), strict=True))
        self._classify(plain_comment)
        self._check_columns_stay()

    def __len__(self) -> int:
        return len(self.widths)

    def number(self, rows: RowOrRows) -> RowOrRows:
        """Return the rows' line numbers in the file."""
        return rows + (self._first_line - 1)

    def text(self, row: int) -> str:
        return str(self._fields.lines(np.array([row])).item()).strip("\r\n\ufeff")

    def numbers(self, name: str) -> Rows:
        """Return each line's whole number in a column, or `NO_ROW`."""
        column = self.columns[name]
        values = column.values.str.strip_chars(_AROUND).cast(pl.UInt32, strict=False)
        numbers: Rows = values.cast(pl.Int64).fill_null(NO_ROW).to_numpy().take(column.codes)
        return numbers

    def _classify(self, plain_comment: Mask) -> None:
        self.word_id = self.numbers("id")
        self.is_word: Mask = self.word_id != NO_ROW
        ids, first = self.columns["id"], self.columns[self.names[0]]
        written = ids.values.str.strip_chars(_AROUND)
        start = first.values.str.strip_chars(_AROUND).fill_null("")
        is_range = ids.where(written.str.contains(r"^[0-9]{1,9}-[0-9]{1,9}$"))
        is_empty_node = ids.where(written.str.contains(r"^[0-9]+\.[1-9][0-9]*$"))
        is_comment = plain_comment | (first.where(start.str.starts_with("#")) & ~self.is_word)
        maybe_blank = np.flatnonzero(first.where(start == "") & ~plain_comment)
        rest = self._fields.lines(maybe_blank).str.strip_chars(_AROUND)
        blank = maybe_blank[(rest == "").to_numpy()]
        is_blank = marked(blank, len(self))
        self.comments, self.ranges = np.flatnonzero(is_comment), np.flatnonzero(is_range)
        known = self.is_word | is_comment | is_blank | is_range | is_empty_node
        self.strays = np.flatnonzero(~known)
        self.block_starts = blank + 1
        self.block: Rows = np.cumsum(is_blank) - 1

    def comment_values(self, key: str, separator: str = "=") -> tuple[Rows, pl.Series]:
        """Return the comments that give this key a value, and the values."""
        rows, values = self.comments_on(key, rf"\s*{separator}")
        given = (values != "").fill_null(False)
        return rows[given.to_numpy()], values.filter(given)

    def comments_on(self, key: str, ending: str) -> tuple[Rows, pl.Series]:
        """Return the comments that start with this key and a regex, and the rest of each."""
        start = rf"^[{_AROUND}]*#\s*{re.escape(key)}{ending}"
        is_plain, openings = self._openings
        expected = f"# {key}".encode()[:8]
        rows = self.comments[~is_plain | np.strings.startswith(openings, expected)]
        texts = self._fields.lines(rows)
        mentions = texts.str.contains(start)
        values = texts.filter(mentions).str.replace(start, "").str.replace(r"(?s)\t.*", "")
        return rows[mentions.to_numpy()], values.str.strip_chars()

    @cached_property
    def _openings(self) -> tuple[Mask, NDArray[np.bytes_]]:
        """Whether each comment has its key right after `# `, and its first bytes.

        These tell most comments apart, and leave few for a regex.
        """
        first = self._fields.openings(self.comments)
        has_key = (first[:, 2] >= ord("a")) & (first[:, 2] <= ord("z"))
        is_plain = (first[:, 0] == ord("#")) & (first[:, 1] == ord(" ")) & has_key
        return is_plain, first.view("S8")[:, 0]

    def _check_columns_stay(self) -> None:
        for row, names in zip(*self.comment_values("global.columns"), strict=True):
            # Of a list that a spreadsheet parted with tabs, only the start reaches us.
            if tuple(names.lower().split()) != self.names[: len(names.split())]:
                raise LexcError(
                    f"{self.path}:{self.number(row)}: `global.columns` changes inside the file",
                    "keep files with different columns apart",
                )
