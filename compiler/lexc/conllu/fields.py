"""Cut text at its tabs and line ends, and number the distinct fields, in one pass."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lexc.arrays import Rows
from lexc.conllu.chunks import KERNELS, PADDING, Text
from lexc.conllu.tokens import Column

_LINE_FEED = ord("\n")
Int32s = NDArray[np.int32]


class Fields:
    """The lines of a text that ends in a line feed, with their columns in groups.

    A group is of neighbours that vary together. It is hashed as one, and only then cut apart.
    Row 0 is a blank line that is not in the text, so that one precedes every sentence.
    A text that `is_list` has a group's distinct values, and no comments.
    """

    def __init__(self, text: Text, group_sizes: Sequence[int], *, is_list: bool = False) -> None:
        self._text = text
        self._group_sizes = group_sizes
        self._is_list = is_list
        rows = text.line_count + 1
        self._ends = np.full(rows, -1, np.int32)
        self.widths = np.ones(rows, np.int32)
        # A corpus has a new value in every few lines, and a list of values in nearly each.
        table_bits = max(8, rows.bit_length() + (2 if is_list else 0))
        while not self._cut(table_bits):
            table_bits += 2
        self._starts = np.roll(self._ends + 1, 1)
        self._starts[0] = self._ends[0] = 0
        self.first_bytes = text.padded.take(self._starts)
        self.first_bytes[0] = _LINE_FEED

    def _cut(self, table_bits: int) -> bool:
        """Return whether a table of this size had room for all the distinct values."""
        rows = len(self.widths)
        groups = len(self._group_sizes)
        self._codes = np.zeros((groups, rows), np.int32)
        values = np.empty((1 << (table_bits - 1), 4), np.int32)
        count = KERNELS.run(
            "cut_lines",
            *(self._text.padded, len(self._text), rows),
            *(np.cumsum(self._group_sizes, dtype=np.int32), groups, int(not self._is_list)),
            np.empty(sum(self._group_sizes), np.int32),
            *(self._ends[1:], self.widths[1:], self._codes.reshape(-1)[1:]),
            *(np.zeros(1 << table_bits, np.uint64), table_bits),
            *(values, np.zeros(groups, np.int32)),
        )
        self._values = values[:count]
        return count >= 0

    def lines(self, rows: Rows) -> pl.Series:
        """Return whole lines, without their line feeds."""
        return _series(self._joined(self._starts.take(rows), self._ends.take(rows)))

    def openings(self, rows: Rows) -> NDArray[np.uint8]:
        """Return eight bytes from the start of each of these lines, however short it is."""
        return sliding_window_view(self._text.padded, 8)[self._starts.take(rows)]

    def columns(self) -> Iterator[Column]:
        """Yield each column, with a code for every row. An empty or missing field is null."""
        for group, size in enumerate(self._group_sizes):
            starts, ends, *_ = self._values[self._values[:, 2] == group].T.copy()
            codes = self._codes[group].astype(np.intp)
            if size == 1:
                yield Column(codes, self._distinct(starts, ends))
                continue
            # Row 0 stands for no value there too.
            parts = Fields(self._joined(starts, ends), [1] * size, is_list=True)
            yield from (part.take(codes) for part in parts.columns())

    def _distinct(self, starts: Int32s, ends: Int32s) -> pl.Series:
        """Return a null and these spans, without the carriage returns that end a line."""
        joined = self._joined(np.insert(starts, 0, 0), np.insert(ends, 0, 0))
        values = _series(joined)
        if joined.count("\r"):
            values = values.str.strip_chars_end("\r")
        return values.set(values == "", None)

    def _joined(self, starts: Int32s, ends: Int32s) -> Text:
        joined = np.empty(int((ends - starts).sum()) + len(starts) + PADDING, np.uint8)
        size = KERNELS.run("join_spans", self._text.padded, starts, ends, len(starts), joined)
        return Text(joined, size)


def _series(lines: Text) -> pl.Series:
    whole = pl.Series([bytes(lines)]).cast(pl.String)
    return whole.str.split("\n").explode()[:-1]
