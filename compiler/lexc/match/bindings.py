"""Tables of partial matches, and the relations that extend them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lexc.arrays import NO_ROW, Mask, Rows, first_of_each, marked, ranges, run_starts
from lexc.system.workers import stop_if_cancelled

MAX_MATCHES = 20_000_000


class TooManyMatchesError(Exception):
    """A pattern's partial matches in one shard would not fit in memory."""


def bounded_ranges(starts: Rows, lengths: Rows) -> tuple[Rows, Rows]:
    stop_if_cancelled()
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
        """Put matches one below another. A node that a part lacks is `NO_ROW` in its rows."""
        if sum(map(len, parts)) > MAX_MATCHES:
            raise TooManyMatchesError
        names = dict.fromkeys(name for part in parts for name in part.nodes)
        nodes = {name: np.concatenate([part.words(name) for part in parts]) for name in names}
        return cls(np.concatenate([part.origin for part in parts]), nodes)

    def words(self, name: str) -> Rows:
        return self.nodes[name] if name in self.nodes else np.full(len(self), NO_ROW)

    def take(self, rows: Rows) -> "Bindings":
        return Bindings(
            self.origin.take(rows), {name: words.take(rows) for name, words in self.nodes.items()}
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
        self._present: dict[int, Mask] = {}
        self._indexes: dict[int, tuple[NDArray[np.int32], Rows, Rows]] = {}

    def __len__(self) -> int:
        return len(self.columns[0])

    def extended(self, columns: Iterable[Rows]) -> tuple["Relation", "Relation"]:
        """Return the relation with further tuples, each once, and those that are new."""
        both = list(map(np.concatenate, zip(self.columns, columns, strict=True)))
        rows = first_of_each(*both)
        whole = Relation((column.take(rows) for column in both), self._word_count)
        new_rows = rows[rows >= len(self)]
        new = Relation((column.take(new_rows) for column in both), self._word_count)
        return whole, new

    def holds(self, position: int, words: Rows) -> Mask:
        """Whether any tuple has each word at this position."""
        if position not in self._present:
            self._present[position] = marked(self.columns[position], self._word_count)
        return self._present[position].take(words)

    def look_up(self, position: int, words: Rows) -> tuple[Rows, Rows]:
        """Pair each word with the tuples that have it at this position; return both's rows."""
        hits = self.holds(position, words).nonzero()[0]
        if not len(hits):
            return hits, hits
        run_of, order, bounds = self._index(position)
        runs = run_of.take(words.take(hits))
        if len(bounds) > len(order):
            return hits, order.take(runs)
        starts = bounds.take(runs)
        owner, places = bounded_ranges(starts, bounds[1:].take(runs) - starts)
        return hits.take(owner), order.take(places)

    def _index(self, position: int) -> tuple[NDArray[np.int32], Rows, Rows]:
        """Sort the tuples into a run for each word. Other words' entries are never read."""
        if position not in self._indexes:
            column = self.columns[position]
            order = column.argsort(kind="stable")
            keys = column.take(order)
            starts = run_starts(keys).nonzero()[0]
            run_of = np.empty(self._word_count, dtype=np.int32)
            run_of[keys.take(starts)] = np.arange(len(starts), dtype=np.int32)
            self._indexes[position] = run_of, order, np.append(starts, len(keys))
        return self._indexes[position]
