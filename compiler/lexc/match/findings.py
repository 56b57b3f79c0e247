"""What each rule has found in a shard, so that an edit is only matched where it has an effect."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from xxhash import xxh3_128

from lexc.arrays import Rows, first_of_each
from lexc.conllu.tokens import Column
from lexc.dataframes import unpacked
from lexc.errors import LexcError
from lexc.match.bindings import MAX_MATCHES, Bindings, TooManyMatchesError
from lexc.match.solver import Solver
from lexc.model.rule_set import RuleSet
from lexc.model.rules import TreeRule
from lexc.system.workers import stop_if_cancelled

# Enough for a few states of the rules, so that undoing an edit costs nothing either.
_STATES_KEPT = 2


@contextmanager
def blaming(rule: TreeRule) -> Iterator[None]:
    try:
        yield
    except TooManyMatchesError:
        raise LexcError(
            f"{rule.span}: {rule.title} has more than {MAX_MATCHES:,} partial matches in one shard",
            "tie its nodes together with edges, or test them more narrowly",
        ) from None


@dataclass(frozen=True)
class Found:
    """A rule's matches, and the text that it spells for each, if it has one."""

    matches: Bindings
    spelled: Column | None = None

    def __len__(self) -> int:
        return len(self.matches)

    def take(self, rows: Rows) -> "Found":
        return Found(self.matches.take(rows), self.spelled and self.spelled.take(rows))

    @property
    def texts(self) -> pl.Series:
        if self.spelled is None:
            return pl.Series(dtype=pl.String).extend_constant(None, len(self))
        return self.spelled.values[self.spelled.codes]


class ShardFindings:
    """What the rules found, each under a digest of all that it depends on, the latest last."""

    PARTS = ("index", "numbers", "texts")

    def __init__(self) -> None:
        self._found: dict[str, Found] = {}
        self._used: set[str] = set()
        self.has_news = False
        # The last solver that ran to the end, under the name of its trees. It is not stored.
        self.solvers: dict[str, Solver] = {}

    def get(self, key: str, find: Callable[[], Found]) -> Found:
        self.has_news |= key not in self._found
        self._found[key] = self._found.pop(key) if key in self._found else find()
        self._used.add(key)
        return self._found[key]

    def forget_old(self) -> None:
        """Call this once all the rules have run."""
        latest = list(self._found.items())[-_STATES_KEPT * len(self._used) :]
        self._found, self._used = dict(latest), set()

    def as_parts(self) -> dict[str, bytes | pl.DataFrame]:
        """Three parts are written much faster than a table for each rule."""
        numbers: list[Rows] = [np.empty(0, np.intp)]
        index, texts = [], [pl.Series(dtype=pl.String)]
        for key, found in self._found.items():
            matches, spelled = found.matches, found.spelled
            index.append([key, len(found), list(matches.nodes), spelled and len(spelled.values)])
            numbers += [matches.origin, *matches.nodes.values()]
            if spelled:
                numbers.append(spelled.codes)
                texts.append(spelled.values)
        return {
            "index": json.dumps(index).encode(),
            "numbers": np.concatenate(numbers, dtype=np.int32).tobytes(),
            "texts": pl.concat(texts, rechunk=True).to_frame("text"),
        }

    @classmethod
    def from_parts(cls, index: bytes, numbers: bytes, texts: bytes) -> Self:
        findings = cls()
        unread = np.frombuffer(numbers, np.int32).astype(np.intp)
        values = unpacked(texts)[:, 0]
        for key, count, nodes, value_count in json.loads(index):
            width = 1 + len(nodes) + (value_count is not None)
            origin, *rest = unread[: width * count].reshape(width, count)
            unread = unread[width * count :]
            spelled = None if value_count is None else Column(rest.pop(), values[:value_count])
            values = values[value_count:] if value_count else values
            matches = Bindings(origin, dict(zip(nodes, rest, strict=True)))
            findings._found[key] = Found(matches, spelled)
        return findings


@dataclass(frozen=True)
class Finder:
    """Runs single rules, unless `findings` has their results. `trees` names the rewrites so far."""

    rules: RuleSet
    solver: Solver
    findings: ShardFindings | None = None
    trees: str = ""

    def __call__(self, rule: TreeRule, given: Bindings, node: str | None = None) -> Found:
        """Return one match for each row that is `given` and each word of any `node`, in order."""

        def find() -> Found:
            matches = self.solver.solve(rule.pattern, given.restarted())
            words = {node: matches.words(node)} if node else {}
            group, spelled = (matches.origin, *words.values()), None
            if rule.text and len(matches):
                chosen, spelled = self.solver.values.spell_column(rule.text, matches, *group)
            else:
                chosen = first_of_each(*group)
            return Found(Bindings(matches.origin, words).take(chosen), spelled)

        found = self.recall(rule, given, find)
        origin = given.origin.take(found.matches.origin)
        return Found(Bindings(origin, found.matches.nodes), found.spelled)

    def recall(self, rule: TreeRule, given: Bindings, find: Callable[[], Found]) -> Found:
        """Return what `find` gave for the same rule, trees, given words and slots, or run it."""
        stop_if_cancelled()
        with blaming(rule):
            if self.findings is None:
                return find()
            inputs = [*given.nodes.values()]
            for slot in sorted(rule.seen_slots):
                inputs += self.solver.fillers(slot).columns
            return self.recall_named(self.rules.digest_of(rule), inputs, find)

    def recall_named(self, name: str, inputs: list[Rows], find: Callable[[], Found]) -> Found:
        """Return what `find` gave under this name for the same trees and inputs, or run it."""
        if self.findings is None:
            return find()
        digest = xxh3_128(f"{self.trees} {name} {list(map(len, inputs))}".encode())
        for words in inputs:
            digest.update(np.ascontiguousarray(words, np.intp).data)
        return self.findings.get(digest.hexdigest(), find)
