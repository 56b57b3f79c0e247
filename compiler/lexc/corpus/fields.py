"""Cut a chunk at its tabs and line ends, without copying it."""

from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from lexc.arrays import Rows
from lexc.corpus.tokens import Column

_TAB, _LINE_FEED = b"\t\n"


class Fields:
    """`data` ends in a line feed. Raises `UnicodeDecodeError` unless it is UTF-8."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        try:
            self._texts(np.array([len(data)])).validate(full=True)
        except pa.ArrowInvalid:
            data.decode()
            raise
        octets = np.frombuffer(data, np.uint8)
        ends = np.flatnonzero(octets <= _LINE_FEED)
        delimiters = octets[ends]
        if delimiters.min() < _TAB:
            ends, delimiters = ends[delimiters >= _TAB], delimiters[delimiters >= _TAB]
        last = np.flatnonzero(delimiters == _LINE_FEED)
        self.widths: Rows = np.diff(last, prepend=-1)
        self._first = last + 1 - self.widths
        self._fields, self._lines = self._texts(ends + 1), self._texts(ends[last] + 1)
        self.first_bytes = octets[np.append(0, ends[last[:-1]] + 1)]

    def lines(self, rows: Rows) -> pl.Series:
        return _series(self._lines.take(_indices(rows)))

    def first_fields(self, rows: Rows) -> pl.Series:
        """Each keeps the tab or line feed that ends it."""
        return _series(self._fields.take(_indices(self._first[rows])))

    def column(self, position: int, rows: Rows) -> Column:
        """Encode one field of these lines. All other lines, and empty fields, have null."""
        rows = rows[self.widths[rows] > position]
        coded = self._fields.take(_indices(self._first[rows] + position)).dictionary_encode()
        values = _series(coded.dictionary).str.strip_chars_end("\t\r\n")
        codes = np.full(len(self.widths), len(values))
        codes[rows] = np.frombuffer(coded.indices.buffers()[1], np.int32, len(rows))
        return Column(codes, values.replace("", None).extend_constant(None, 1))

    def _texts(self, ends: Rows) -> Any:
        offsets = np.zeros(len(ends) + 1, dtype=np.int32)
        offsets[1:] = ends
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(self._data)]
        return pa.Array.from_buffers(pa.string(), len(ends), buffers)


def _indices(rows: NDArray[np.intp]) -> Any:
    # `pa.array` would import pandas, which takes as long as reading a treebank.
    return pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows.astype(np.int64))])


def _series(texts: Any) -> pl.Series:
    return pl.Series(values=texts)
