"""Work out feature rules over a shard, as sums that merge."""

import numpy as np
import polars as pl

from lexc.arrays import SchemaDict, first_of_each
from lexc.errors import LexcError
from lexc.match.bindings import Bindings
from lexc.match.findings import blaming
from lexc.match.solver import Solver
from lexc.match.texts import Leaf, Tables, spelled
from lexc.model.patterns import FILLER, LEMMA, PREDICATE, Field, Pattern, Text, is_anonymous
from lexc.model.rules import FeatureRule, Table

# A feature is `top` over `bottom`. An overlap has its two patterns' counts there, by `outcome`.
SUM_SCHEMA: SchemaDict = {
    "feature": pl.String,
    "verb": pl.String,
    "outcome": pl.String,
    "top": pl.Float64,
    "bottom": pl.Float64,
}


class Measures:
    def __init__(self, solver: Solver, tables: Tables) -> None:
        self._solver = solver
        self._tables = tables

    def sums(self, rule: FeatureRule, tokens: pl.DataFrame) -> pl.DataFrame:
        """`tokens` has a `word` for each token to count, and the `verb` that it counts for."""
        measure = rule.measure
        with blaming(rule):
            if measure.among:
                tokens = tokens.filter(self._solver.matched(measure.among, _start(tokens)))
            if measure.kind == "overlap":
                parts = [
                    self._fillers(rule.pattern, tokens).with_columns(top=1),
                    self._fillers(measure.other or rule.pattern, tokens).with_columns(bottom=1),
                ]
            else:
                parts = self._parts(rule, tokens)
        typed = (part.cast({n: t for n, t in SUM_SCHEMA.items() if n in part}) for part in parts)
        table = pl.concat([pl.DataFrame(schema=SUM_SCHEMA), *typed], how="diagonal")
        return summed(table.with_columns(feature=pl.lit(rule.name)))

    def _parts(self, rule: FeatureRule, tokens: pl.DataFrame) -> list[pl.DataFrame]:
        kind, matches = rule.measure.kind, self._matches(rule.pattern, _start(tokens))
        if kind in ("share", "count"):
            counts = np.bincount(matches.origin, minlength=len(tokens))
            return [tokens.select("verb", top=counts if kind == "count" else counts > 0, bottom=1)]
        verbs = tokens["verb"].gather(matches.origin)
        found = self._values(rule.measure.value, matches, verbs)
        found = found.drop_nulls().select(
            verb=pl.lit(verbs).gather(pl.col("match")), outcome="value"
        )
        if kind == "distribution":
            outcomes = rule.measure.outcomes
            found = found if outcomes is None else found.filter(pl.col("outcome").is_in(outcomes))
            return [found.with_columns(top=1)]
        number = pl.col("outcome").str.replace(",", ".").cast(pl.Float64, strict=False)
        if len(wrong := found.filter(~number.is_finite().fill_null(False))):
            raise LexcError(
                f"{rule.span}: {rule.title} averages `{wrong['outcome'][0]}`, which is no number"
            )
        return [found.select("verb", top=number, bottom=1)]

    def _matches(self, pattern: Pattern, start: Bindings) -> Bindings:
        """Each way to bind the named nodes, once."""
        matches = self._solver.solve(pattern, start)
        named = (words for name, words in matches.nodes.items() if not is_anonymous(name))
        return matches.take(first_of_each(matches.origin, *named))

    def _fillers(self, pattern: Pattern, tokens: pl.DataFrame) -> pl.DataFrame:
        matches = self._solver.solve(pattern, _start(tokens))
        matches = matches.take(first_of_each(matches.origin, matches.words(FILLER)))
        lemmas = self._solver.values.texts(Field(node=FILLER, attribute=LEMMA), matches)
        return pl.DataFrame({"verb": tokens["verb"].gather(matches.origin), "outcome": lemmas})

    def rows(self, table: Table) -> pl.DataFrame:
        """Return the `count` of each row that a table's pattern gives."""
        assert table.pattern
        matches = self._matches(table.pattern, Bindings.of({}))
        cells = (self._values((term,), matches, pl.Series())["value"] for term in table.terms)
        found = pl.DataFrame(dict(zip(map(str, range(len(table.terms))), cells, strict=True)))
        return found.drop_nulls().group_by(pl.all()).len("count")

    def _values(self, text: Text, matches: Bindings, verbs: pl.Series) -> pl.DataFrame:
        """Return a `match` and `value` for each reading of the text."""

        def leaf(term: Leaf) -> pl.Series:
            return self._solver.values.texts(term, matches) if isinstance(term, Field) else verbs

        return spelled(text, len(matches), leaf, self._tables)


def _start(tokens: pl.DataFrame) -> Bindings:
    return Bindings.of({PREDICATE: tokens["word"].to_numpy().astype(np.intp)})


def summed(table: pl.DataFrame) -> pl.DataFrame:
    return table.group_by("feature", "verb", "outcome").agg(pl.sum("top", "bottom"))
