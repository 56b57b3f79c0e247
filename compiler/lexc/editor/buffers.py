"""Places in a file as its editor has it. The compiler sees it in NFC, without a BOM or CRs."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from lexc.system.text import as_read


class Cursor(NamedTuple):
    """A place in a text. Both count from 0, and the column counts code points."""

    line: int
    column: int


@dataclass(frozen=True)
class Extent:
    """A stretch of a file. `end` is the first character after it."""

    file: Path
    start: Cursor = Cursor(0, 0)  # noqa: RUF009
    end: Cursor = Cursor(0, 0)  # noqa: RUF009


class Buffer:
    """A file's text as it was typed. Offsets are into `text`, which is what the compiler reads."""

    def __init__(self, written: str) -> None:
        # Half a surrogate pair can arrive from an editor, but is in no file.
        self.text = as_read(re.sub("[\ud800-\udfff]", "\ufffd", written))
        # `splitlines` would also break at characters that editors keep within a line.
        self.lines = re.split(r"\r\n|\r|\n", written)
        self._starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def offset(self, cursor: Cursor) -> int:
        if cursor.line >= len(self.lines):
            return len(self.text)
        return self._starts[cursor.line] + self._read_length(cursor.line, cursor.column)

    def cursor(self, offset: int) -> Cursor:
        offset = min(offset, len(self.text))
        line = bisect_right(self._starts, offset) - 1
        columns = range(len(self.lines[line]) + 1)
        # The last column that fits, so that a letter keeps its combining marks.
        after = bisect_right(
            columns, offset - self._starts[line], key=lambda end: self._read_length(line, end)
        )
        return Cursor(line, after - 1)

    def _read_length(self, line: int, column: int) -> int:
        before = self.lines[line][:column]
        return len(unicodedata.normalize("NFC", before if line else before.removeprefix("\ufeff")))
