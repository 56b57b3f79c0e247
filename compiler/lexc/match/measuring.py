"""Work out feature rules over a shard, as sums that merge."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from lexc.arrays import SchemaDict, first_of_each
from lexc.errors import LexcError
from lexc.match.bindings import Bindings
from lexc.match.slots import blaming
from lexc.match.solver import Solver
from lexc.model.features import Length, Letter, Lookup, Source, Table, Term
from lexc.model.patterns import FILLER, LEMMA, PREDICATE, Field, Pattern, is_anonymous
from lexc.model.rules import FeatureRule
from lexc.scripts import folded

# A feature is `top` over `bottom`. An overlap has its two patterns' counts there, by `outcome`.
SUM_SCHEMA: SchemaDict = {
    "feature": pl.String,
    "verb": pl.String,
    "outcome": pl.String,
    "top": pl.Float64,
    "bottom": pl.Float64,
}
Tables = Mapping[str, pl.DataFrame]


class Measuring:
    """A table has the folded `key_0`, `key_1` and so on, and a `value`."""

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
        found = found.select(verb=verbs.gather(found["match"]), outcome="value")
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
        cells = (self._single(term, matches, pl.Series()) for term in table.terms)
        found = pl.DataFrame(dict(zip(map(str, range(len(table.terms))), cells, strict=True)))
        return found.drop_nulls().group_by(pl.all()).len("count")

    def _values(self, terms: tuple[Term, ...], matches: Bindings, verbs: pl.Series) -> pl.DataFrame:
        """Return a `match` and `value` for each reading of the terms, written together."""
        cells = self._readings(terms, matches, verbs)
        return cells.select("match", value=pl.concat_str(pl.exclude("match")))

    def _readings(
        self, terms: tuple[Term, ...], matches: Bindings, verbs: pl.Series
    ) -> pl.DataFrame:
        found = pl.DataFrame({"match": np.arange(len(matches))})
        for number, term in enumerate(terms):
            if isinstance(term, Lookup):
                keys = self._readings(term.keys, matches, verbs)
                keys = keys.with_columns(map(folded, keys.drop("match")))
                own = keys.join(self._tables[term.table], on=keys.columns[1:]).select(
                    "match", "value"
                )
            else:
                own = self._single(term, matches, verbs).to_frame("value").with_row_index("match")
            own = own.drop_nulls().cast({"match": pl.Int64}).rename({"value": f"key_{number}"})
            found = found.join(own, on="match")
        return found

    def _single(self, term: Term, matches: Bindings, verbs: pl.Series) -> pl.Series:
        texts = self._solver.values.texts
        match term:
            case Field():
                return texts(term, matches)
            case Source():
                return verbs
            case Length():
                return texts(term.field, matches).str.len_chars().cast(pl.String)
            case Letter():
                whole = texts(term.field, matches)
                letters = whole.str.slice(term.position - (term.position > 0), 1)
                return letters.set(whole.str.len_chars() < abs(term.position), None)
        return pl.Series([term]).new_from_index(0, len(matches))


def _start(tokens: pl.DataFrame) -> Bindings:
    return Bindings.of({PREDICATE: tokens["word"].to_numpy().astype(np.intp)})


def summed(table: pl.DataFrame) -> pl.DataFrame:
    return table.group_by("feature", "verb", "outcome").agg(pl.sum("top", "bottom"))
