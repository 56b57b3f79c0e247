"""Tables of partial matches, and the relations that extend them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lexc.arrays import NO_ROW, Mask, Rows, first_of_each, marked, ranges

MAX_MATCHES = 10_000_000


class TooManyMatchesError(Exception):
    """A pattern's partial matches in one shard would not fit in memory."""


def bounded_ranges(starts: Rows, lengths: Rows) -> tuple[Rows, Rows]:
    if lengths.sum() > MAX_MATCHES:
        raise TooManyMatchesError
    return ranges(starts, lengths)


@dataclass(frozen=True)
class Bindings:
    """A row per match, with a word for each node. `origin` is the row that it grew from."""

    origin: Rows
    nodes: Mapping[str, Rows]

    def __len__(self) -> int:
        return len(self.origin)

    @classmethod
    def of(cls, nodes: Mapping[str, Rows]) -> Self:
        """Start from these words. With no nodes, start from one match that binds nothing."""
        return cls(np.arange(len(next(iter(nodes.values()))) if nodes else 1), nodes)

    @classmethod
    def concatenate(cls, parts: Sequence["Bindings"]) -> Self:
        """A node that a part lacks is `NO_ROW` in its rows."""
        if sum(map(len, parts)) > MAX_MATCHES:
            raise TooManyMatchesError
        names = dict.fromkeys(name for part in parts for name in part.nodes)
        nodes = {name: np.concatenate([part.words(name) for part in parts]) for name in names}
        return cls(np.concatenate([part.origin for part in parts]), nodes)

    def words(self, name: str) -> Rows:
        return self.nodes[name] if name in self.nodes else np.full(len(self), NO_ROW)

    def take(self, rows: Rows) -> "Bindings":
        return Bindings(
            self.origin[rows], {name: words[rows] for name, words in self.nodes.items()}
        )

    def where(self, keep: Mask) -> "Bindings":
        rows = keep.nonzero()[0]
        return self if len(rows) == len(self) else self.take(rows)

    def with_node(self, name: str, words: Rows) -> "Bindings":
        return Bindings(self.origin, {**self.nodes, name: words})

    def restarted(self) -> "Bindings":
        """The same rows, each its own origin."""
        return Bindings(np.arange(len(self)), self.nodes)


class Relation:
    """Tuples of words, such as (head, dependent), which can be looked up by any position."""

    def __init__(self, columns: Iterable[Rows], word_count: int) -> None:
        self.columns = tuple(columns)
        self._word_count = word_count
        self._indexes: dict[int, tuple[Mask, Rows, Rows]] = {}

    def __len__(self) -> int:
        return len(self.columns[0])

    def distinct(self) -> "Relation":
        rows = first_of_each(*self.columns)
        return Relation((column[rows] for column in self.columns), self._word_count)

    def holds(self, position: int, words: Rows) -> Mask:
        """Whether any tuple has each word at this position."""
        return self._index(position)[0][words]

    def look_up(self, position: int, words: Rows) -> tuple[Rows, Rows]:
        """Pair each word with the tuples that have it at this position; return both's rows."""
        present, keys, order = self._index(position)
        hits = present[words].nonzero()[0]
        found = words[hits]
        starts = keys.searchsorted(found)
        owner, places = bounded_ranges(starts, keys.searchsorted(found, "right") - starts)
        return hits[owner], order[places]

    def _index(self, position: int) -> tuple[Mask, Rows, Rows]:
        if position not in self._indexes:
            column = self.columns[position]
            order = np.argsort(column, kind="stable")
            self._indexes[position] = marked(column, self._word_count), column[order], order
        return self._indexes[position]
