"""Tests and texts over a shard's words. Each is worked out once per distinct value."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial, reduce

import numpy as np
import polars as pl

from lexc.arrays import (
    NO_ROW,
    Digests,
    Mask,
    Rows,
    distinct_rows,
    first_of_each,
    marked,
    ranges,
    run_starts,
    scramble,
)
from lexc.conllu.tokens import Column, Tokens
from lexc.match.bindings import Bindings
from lexc.match.limits import check_comparable, with_table_spellings, within
from lexc.match.texts import leaves_of, spelled
from lexc.model.patterns import (
    ANY_SUBTYPE,
    DEPREL,
    META,
    Attribute,
    Condition,
    Field,
    FieldTest,
    Join,
    Term,
    Text,
    text_fields,
)

_UNKNOWN = -1
_FEW_SELECTIONS = 4


class DerivedColumn:
    """The values of an attribute that rules work out, each when it is first asked for."""

    def __init__(self, size: int) -> None:
        self._codes = np.full(size, _UNKNOWN)
        self._values = pl.Series(dtype=pl.String)

    def covering(self, words: Rows, derive: Callable[[Rows], Column]) -> Column:
        """Return a column that is right for these words. Its values only ever grow."""
        unknown = words[self._codes.take(words) == _UNKNOWN]
        if len(unknown):
            unknown = marked(unknown, len(self._codes)).nonzero()[0]
            found = derive(unknown)
            self._codes[unknown] = found.codes + len(self._values)
            self._values = pl.concat([self._values, found.values], rechunk=True)
        return Column(self._codes, self._values)


def _row_hashes(cells: Iterable[Digests]) -> Digests:
    return reduce(lambda before, cell: scramble(before) ^ cell, cells)


@lru_cache(maxsize=256)
def _table_hashes(rows: frozenset[tuple[str, ...]], width: int) -> Digests:
    table = pl.DataFrame(list(rows), {str(n): pl.String for n in range(width)}, orient="row")
    return np.sort(_row_hashes(column.hash().to_numpy() for column in table))


def _is_among(wanted: Digests, ordered: Digests) -> Mask:
    if not len(ordered):
        return np.zeros(len(wanted), dtype=bool)
    found: Mask = ordered.take(ordered.searchsorted(wanted), mode="clip") == wanted
    return found


def _has_several_values(attribute: Attribute) -> bool:
    """A feature such as `Case=Acc,Dat` passes a test that either value passes."""
    return attribute.column == "feats"


@lru_cache(maxsize=4096)
def _hashes(values: frozenset[str]) -> Digests:
    return pl.Series(list(values), dtype=pl.String).hash().to_numpy()


class ValueIndex:
    """A column's distinct values by their hashes. A shard meets hundreds of tests, and a binary
    search answers one faster than a column operation starts.
    """

    def __init__(self, attribute: Attribute, values: pl.Series) -> None:
        self._attribute = attribute
        self.count = len(values)
        self._owner = np.arange(len(values))
        if _has_several_values(attribute):
            parts = values.fill_null(",").str.split(",")
            self._owner = np.repeat(self._owner, parts.list.len().to_numpy())
            values = _null_if_empty(parts.explode())
        self._values = values

    @cached_property
    def _hashes(self) -> Digests:
        return self._values.hash().to_numpy()

    @cached_property
    def _sorted(self) -> tuple[Digests, Rows]:
        """The hashes that a test can ask for, and the position of each one's value."""
        hashes = self._hashes
        if self._attribute == DEPREL:
            families = self._values.str.replace("(?s)(:.*)?$", ANY_SUBTYPE)
            hashes = np.append(hashes, families.hash().to_numpy())
        order = np.argsort(hashes)
        return hashes[order], self._owner[order % max(1, len(self._values))]

    @cached_property
    def _is_present(self) -> Mask:
        return self._values.is_not_null().to_numpy()

    @cached_property
    def _runs(self) -> tuple[Rows, Rows]:
        lengths = np.bincount(self._owner[self._is_present], minlength=self.count)
        return lengths.cumsum() - lengths, lengths

    def readings(self, codes: Rows) -> tuple[Rows, Digests]:
        """Return a position in `codes` and a hash, for each value that each of them has."""
        if len(self._values) == self.count:
            rows = self._is_present.take(codes).nonzero()[0]
            return rows, self._hashes.take(codes.take(rows))
        starts, lengths = self._runs
        rows, places = ranges(starts.take(codes), lengths.take(codes))
        return rows, self._hashes[self._is_present].take(places)

    def passing(self, condition: Condition) -> Mask:
        passes = np.full(self.count, condition.negated)
        if condition.values is not None:
            is_metadata = self._attribute.column.startswith(META)
            values = with_table_spellings(condition.values) if is_metadata else condition.values
            wanted = _hashes(values)
            hashes, positions = self._sorted
            starts = hashes.searchsorted(wanted)
            hits = positions[ranges(starts, hashes.searchsorted(wanted, "right") - starts)[1]]
        elif condition.regex is not None:
            matches = self._values.str.contains(f"^(?:{condition.regex})$").fill_null(False)
            hits = self._owner[matches.to_numpy()]
        elif condition.bound is not None:
            hits = self._owner[within(self._attribute.column, self._values, *condition.bound)]
        else:
            hits = self._owner[self._is_present]
        passes[hits] = not condition.negated
        return passes


class Values:
    """Tests and spells the words of one shard, and keeps the results for the next rule."""

    # A solver supplies the values that a derived attribute has for some words.
    derive: Callable[[Attribute, Rows], Column]

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self._columns: dict[Attribute, Column] = {}
        self._derived: dict[Attribute, DerivedColumn] = {}
        self._indexes: dict[Attribute, ValueIndex] = {}
        self._value_counts: dict[str, Rows] = {}
        self._counts: dict[Condition, int] = {}
        self._selections: dict[Condition, Rows] = {}
        self._tests: dict[Condition, Mask] = {}

    def after(self, tokens: Tokens) -> "Values":
        """Start on rewritten tokens, keeping what is known of the columns that stayed."""
        kept = {n for n, column in tokens.columns.items() if self.tokens.columns.get(n) is column}
        later = Values(tokens)
        later._value_counts = {n: found for n, found in self._value_counts.items() if n in kept}
        later._columns = {a: found for a, found in self._columns.items() if a.column in kept}
        later._indexes = {a: found for a, found in self._indexes.items() if a.column in kept}
        later._tests = {c: found for c, found in self._tests.items() if c.attribute.column in kept}
        return later

    def column(self, attribute: Attribute, words: Rows | None = None) -> Column:
        """Return a column of all the shard's words, which need only be right for any `words`."""
        if attribute.definition:
            if attribute not in self._derived:
                self._derived[attribute] = DerivedColumn(len(self.tokens))
            wanted = np.arange(len(self.tokens)) if words is None else words
            return self._derived[attribute].covering(wanted, partial(self.derive, attribute))
        if attribute not in self._columns:
            column = self.tokens.column(attribute.column)
            values = column.values
            if attribute.key is not None:
                # An item with no `=` is present, and its value is empty.
                key = re.sub(r"[\[\]]", r"\\\g<0>", attribute.key)
                values = values.str.extract(rf"(?:^|\|){key}(=[^|]*|\||$)").str.slice(1)
            if attribute.lowered:
                values = values.str.to_lowercase()
            self._columns[attribute] = Column(column.codes, values)
        return self._columns[attribute]

    def test(self, condition: Condition, words: Rows | None = None) -> Mask:
        """Test some words, or all."""
        if words is not None and not len(words):
            return np.zeros(0, dtype=bool)
        if words is not None and condition.regex and condition not in self._tests:
            # A few words have far fewer values to match than the shard has.
            few = self.column(condition.attribute, words).take(words).compacted()
            return ValueIndex(condition.attribute, few.values).passing(condition).take(few.codes)
        passes, codes = self._passing(condition, words)
        return passes.take(codes if words is None else codes.take(words))

    def count(self, condition: Condition) -> int:
        """Return how many words pass a test of one of the corpus's own columns."""
        count = self._counts.get(condition)
        if count is None:
            frequencies = self._frequencies(condition.attribute.column)
            count = self._counts[condition] = int(frequencies @ self._passing(condition)[0])
        return count

    def _frequencies(self, name: str) -> Rows:
        if name not in self._value_counts:
            column = self.tokens.column(name)
            self._value_counts[name] = np.bincount(column.codes, minlength=len(column.values))
        return self._value_counts[name]

    def select(self, condition: Condition) -> Rows:
        """Return the words that pass a test, in order."""
        words = self._selections.get(condition)
        if words is None:
            passes, codes = self._passing(condition)
            are_many = len(self._selections) >= _FEW_SELECTIONS
            if are_many and condition.attribute == DEPREL and len(passes) < 1 << 15:
                # Dozens of edges ask for a few relations each, which repays sorting by them.
                order, ends = self._by_relation
                runs = [order[ends[code] : ends[code + 1]] for code in passes.nonzero()[0].tolist()]
                words = np.concatenate([order[:0], *runs])
                words.sort(kind="stable")
            else:
                words = passes.take(codes).nonzero()[0]
            self._selections[condition] = words
        return words

    @cached_property
    def _by_relation(self) -> tuple[Rows, list[int]]:
        column = self.column(DEPREL)
        counts = self._frequencies(DEPREL.column)
        return column.codes.astype(np.int16).argsort(kind="stable"), [0, *counts.cumsum().tolist()]

    def _passing(self, condition: Condition, words: Rows | None = None) -> tuple[Mask, Rows]:
        column = self.column(condition.attribute, words)
        passes = self._tests.get(condition)
        if passes is None or len(passes) < len(column.values):
            if condition.bound:
                _, limit = condition.bound
                check_comparable(condition.attribute.column, limit, self.tokens.sentences)
            passes = self._index(condition.attribute, column).passing(condition)
            self._tests[condition] = passes
        return passes, column.codes

    def _index(self, attribute: Attribute, column: Column) -> ValueIndex:
        index = self._indexes.get(attribute)
        if index is None or index.count < len(column.values):
            index = self._indexes[attribute] = ValueIndex(attribute, column.values)
        return index

    def compare(self, comparison: FieldTest, bindings: Bindings) -> Mask:
        """Test each match's fields together: against a set's rows, or for being the same."""
        rows = np.arange(len(bindings))
        cells: list[Digests] = []
        for field in comparison.fields:
            words = bindings.words(field.node).take(rows)
            bound = (words != NO_ROW).nonzero()[0]
            column = self.column(field.attribute, words[bound])
            index = self._index(field.attribute, column)
            # A match gets a row for each value that the field has, and so none if it has none.
            owners, hashes = index.readings(column.codes.take(words[bound]))
            rows = rows[bound[owners]]
            cells = [*(cell[bound[owners]] for cell in cells), hashes]
        if comparison.rows is None:
            hits = cells[0] == cells[1]
        else:
            hits = _is_among(_row_hashes(cells), _table_hashes(comparison.rows, len(cells)))
        passes = marked(rows[hits], len(bindings))
        return ~passes if comparison.negated else passes

    def spell(self, text: Text, matches: Bindings, *group: Rows) -> tuple[Rows, pl.Series]:
        """Choose one match in each group, and return its row and its text; null if empty.

        The leftmost words win, and a word wins over an optional node that bound none.
        """
        chosen, texts = self.spell_column(text, matches, *group)
        return chosen, texts.values[texts.codes]

    def spell_column(self, text: Text, matches: Bindings, *group: Rows) -> tuple[Rows, Column]:
        """As `spell`, with each distinct text worked out once."""
        nodes = dict.fromkeys(field.node for field in text_fields(text))
        unbound_last = len(self.tokens) + 1
        chosen = first_of_each(*group, by=tuple(matches.words(n) % unbound_last for n in nodes))
        best = matches.take(chosen)
        leaves: dict[Term, Column] = {
            leaf: self._joined(leaf, matches, group)
            if isinstance(leaf, Join)
            else self._field(leaf, best)
            for leaf in leaves_of(text)
        }
        constant = np.zeros(len(chosen), dtype=np.intp)
        if len(text) == 1 and isinstance(text[0], str):
            texts = pl.Series([text[0].strip(" ") or None], dtype=pl.String)
            return chosen, Column(constant, texts)
        if len(text) == 1 and text[0] in leaves:
            codes = leaves[text[0]].codes
            texts = leaves[text[0]].values
        else:
            rows, codes = distinct_rows(constant, *(leaf.codes for leaf in leaves.values()))
            texts = spelled(text, len(rows), lambda leaf: leaves[leaf].texts(rows))["value"]
        return chosen, Column(codes, _null_if_empty(texts.str.strip_chars(" ")))

    def texts(self, field: Field, bindings: Bindings) -> pl.Series:
        found = self._field(field, bindings)
        return found.values[found.codes]

    def _field(self, field: Field, bindings: Bindings) -> Column:
        """Return each match's value, among no others."""
        words = bindings.words(field.node)
        is_bound = words != NO_ROW
        column = self.column(field.attribute, words[is_bound])
        found = column.take(words[is_bound]).compacted()
        if is_bound.all():
            return found
        codes = np.full(len(words), len(found.values))
        codes[is_bound] = found.codes
        return Column(codes, found.values.extend_constant(None, 1))

    def _joined(self, join: Join, matches: Bindings, group: tuple[Rows, ...]) -> Column:
        nodes = dict.fromkeys(field.node for field in text_fields((join.field,)))
        rows = first_of_each(*group, *map(matches.words, nodes))
        if isinstance(join.field, Field):
            parts = self._field(join.field, matches.take(rows))
        else:
            parts = self.spell_column((join.field,), matches.take(rows), np.arange(len(rows)))[1]
        is_first = run_starts(*(key[rows] for key in group))
        owner = is_first.cumsum() - 1
        codes = parts.codes[is_first]
        values = parts.values
        # Most groups have one word, and so nothing to join.
        is_long = marked(owner[~is_first], len(codes))
        long = is_long[owner].nonzero()[0]
        if len(long):
            table = pl.DataFrame({"owner": owner[long], "text": parts.texts(long)})
            text = pl.col("text").str.join(join.separator)
            joined = table.group_by("owner", maintain_order=True).agg(text)
            codes[is_long] = len(values) + np.arange(len(joined))
            values = pl.concat([values, joined["text"]])
        return Column(codes, _null_if_empty(values))


def _null_if_empty(texts: pl.Series) -> pl.Series:
    is_empty = texts == ""
    return texts.set(is_empty, None) if is_empty.any() else texts
