"""Tests and texts over a shard's words. Each is worked out once per distinct value."""

import re
from functools import lru_cache

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Mask, Rows, first_of_each
from lexc.corpus.tokens import Column, Tokens
from lexc.match.bindings import Bindings
from lexc.model.patterns import (
    ANY_SUBTYPE,
    DEPREL,
    Attribute,
    Comparison,
    Condition,
    Field,
    Join,
    Text,
    text_fields,
)


@lru_cache(maxsize=4096)
def _series(values: frozenset[str]) -> pl.Series:
    return pl.Series(list(values), dtype=pl.String).implode()


@lru_cache(maxsize=256)
def _table(rows: frozenset[tuple[str, ...]], width: int) -> pl.DataFrame:
    return pl.DataFrame(list(rows), {str(n): pl.String for n in range(width)}, orient="row")


def _has_several_values(attribute: Attribute) -> bool:
    """A feature such as `Case=Acc,Dat` passes a test that either value passes."""
    return attribute.column == "feats"


def passing(condition: Condition, values: pl.Series) -> Mask:
    """Test each value."""
    owner = None
    count = len(values)
    if _has_several_values(condition.attribute):
        parts = values.fill_null(",").str.split(",")
        owner = np.repeat(np.arange(count), parts.list.len().to_numpy())
        values = parts.explode().replace("", None)
    if condition.values is not None:
        passes = values.is_in(_series(condition.values))
        if condition.attribute == DEPREL:
            families = values.str.split(":").list.first() + ANY_SUBTYPE
            passes |= families.is_in(_series(condition.values))
    elif condition.regex is not None:
        passes = values.str.contains(f"^(?:{condition.regex})$")
    else:
        passes = values.is_not_null()
    mask: Mask = passes.fill_null(False).to_numpy()
    if owner is not None:
        mask = np.bincount(owner[mask], minlength=count) > 0
    return ~mask if condition.negated else mask


class Values:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._columns: dict[Attribute, Column] = {}
        self._tests: dict[Condition, tuple[Mask, Rows]] = {}

    def column(self, attribute: Attribute) -> Column:
        if attribute not in self._columns:
            column = self._tokens.column(attribute.column)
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
        found = self._tests.get(condition)
        if found is None:
            column = self.column(condition.attribute)
            found = self._tests[condition] = passing(condition, column.values), column.codes
        passes, codes = found
        return passes[codes if words is None else codes[words]]

    def compare(self, comparison: Comparison, bindings: Bindings) -> Mask:
        fields = {str(position): field for position, field in enumerate(comparison.fields)}
        table = pl.DataFrame({name: self._texts(f, bindings) for name, f in fields.items()})
        table = table.with_row_index()
        for name, field in fields.items():
            if _has_several_values(field.attribute):
                table = table.with_columns(pl.col(name).str.split(",")).explode(name)
        if comparison.rows is None:
            table = table.filter(pl.col("0") == pl.col("1"))
        else:
            table = table.join(_table(comparison.rows, len(fields)), on=list(fields), how="semi")
        passes = np.full(len(bindings), comparison.negated)
        passes[table["index"].to_numpy()] = not comparison.negated
        return passes

    def spell(self, text: Text, matches: Bindings, *group: Rows) -> tuple[Rows, pl.Series]:
        """Choose one match in each group, and return its row and its text; null if empty.

        The leftmost words win, and a word wins over an optional node that bound none.
        """
        nodes = dict.fromkeys(field.node for field in text_fields(text))
        unbound_last = len(self._tokens) + 1
        chosen = first_of_each(*group, by=tuple(matches.words(n) % unbound_last for n in nodes))
        spelled = pl.Series([""], dtype=pl.String).new_from_index(0, len(chosen))
        for part in text:
            if isinstance(part, Join):
                spelled += self._joined(part.joined, matches, group)
            elif isinstance(part, Field):
                spelled += self._texts(part, matches.take(chosen)).fill_null("")
            else:
                spelled += part
        spelled = spelled.str.strip_chars(" ")
        return chosen, spelled.set(spelled == "", None)

    def _texts(self, field: Field, bindings: Bindings) -> pl.Series:
        words = bindings.words(field.node)
        texts = self.column(field.attribute).texts(words)
        absent = words == NO_ROW
        return texts.set(pl.Series(absent), None) if absent.any() else texts

    def _joined(self, field: Field, matches: Bindings, group: tuple[Rows, ...]) -> pl.Series:
        rows = first_of_each(*group, matches.words(field.node))
        keys = {str(position): key[rows] for position, key in enumerate(group)}
        table = pl.DataFrame({**keys, "text": self._texts(field, matches.take(rows))})
        return table.group_by(*keys, maintain_order=True).agg(pl.col("text").str.join(" "))["text"]
