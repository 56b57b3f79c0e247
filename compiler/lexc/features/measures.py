"""Work out feature rules: for a shard as sums that merge, and from those a row for each verb."""

from collections.abc import Iterator, Mapping, Sequence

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
from lexc.model.text_reader import FREQUENCY, VERB

# A feature is `top` over `bottom`. An overlap has its two patterns' counts there, by `outcome`.
SUM_SCHEMA: SchemaDict = {
    "feature": pl.String,
    "verb": pl.String,
    "outcome": pl.String,
    "top": pl.Float64,
    "bottom": pl.Float64,
}
FRAMES = "frame"
# A distribution keeps its commonest outcomes, and adds up the rest.
MAX_OUTCOMES = 100
_REST = "(other)"
# A reading that is rarer than this for its key is more likely a slip of the tagger.
MIN_READING_SHARE = 0.1


class Measures:
    """Runs feature rules, and the patterns of tables, over one shard."""

    def __init__(self, solver: Solver, tables: Tables) -> None:
        self._solver = solver
        self._tables = tables

    def sums(self, rule: FeatureRule, tokens: pl.DataFrame) -> pl.DataFrame:
        """Sum a feature over `tokens`, each a `word` with the `verb` that it counts for."""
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
        kind = rule.measure.kind
        matches = self._matches(rule.pattern, _start(tokens))
        if kind in ("share", "count"):
            counts = np.bincount(matches.origin, minlength=len(tokens))
            return [tokens.select("verb", top=counts if kind == "count" else counts > 0, bottom=1)]
        verbs = tokens["verb"].gather(matches.origin)
        found = self._values(rule.measure.value, matches, verbs)
        verb = pl.lit(verbs).gather(pl.col("match"))
        found = found.drop_nulls().select(verb=verb, outcome="value")
        if kind == "distribution":
            outcomes = rule.measure.outcomes
            found = found if outcomes is None else found.filter(pl.col("outcome").is_in(outcomes))
            return [found.with_columns(top=1)]
        number = pl.col("outcome").str.replace(",", ".").cast(pl.Float64, strict=False)
        wrong = found.filter(~number.is_finite().fill_null(False))
        if len(wrong):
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


def feature_table(
    sums: Mapping[str, pl.DataFrame], rules: Sequence[FeatureRule], verbs: pl.DataFrame | None
) -> pl.DataFrame:
    """Make a row for each of `verbs`, with any `class`; by default for all, commonest first."""

    def of(name: str) -> pl.DataFrame:
        return sums.get(name, pl.DataFrame(schema=SUM_SCHEMA))

    counts = of(FREQUENCY).select(VERB, pl.col("top").cast(pl.Int64).alias(FREQUENCY))
    if verbs is None:
        table = counts.sort(FREQUENCY, VERB, descending=[True, False])
    else:
        table = verbs.join(counts, on=VERB, how="left", maintain_order="left")
    columns = [column for rule in rules for column in _columns(rule, of(rule.name))]
    for part in [*columns, *_shares(FRAMES, of(FRAMES), None)]:
        table = table.join(part, on=VERB, how="left", maintain_order="left")
    return table.with_columns(pl.col(FREQUENCY).fill_null(0), pl.col(pl.Float64).round(6))


def _columns(rule: FeatureRule, sums: pl.DataFrame) -> Iterator[pl.DataFrame]:
    top = pl.col("top")
    bottom = pl.col("bottom")
    if rule.measure.kind == "distribution":
        yield from _shares(rule.name, sums, rule.measure.outcomes)
    elif rule.measure.kind == "overlap":
        shared = pl.max_horizontal(top, bottom).filter(top > 0, bottom > 0).sum()
        yield sums.group_by(VERB).agg((shared / (top + bottom).sum()).alias(rule.name))
    else:
        yield sums.select(VERB, (top / bottom).alias(rule.name))


def _shares(name: str, sums: pl.DataFrame, fixed: frozenset[str] | None) -> Iterator[pl.DataFrame]:
    top = pl.col("top")
    outcome = pl.col("outcome")
    seen = sums.group_by(outcome).agg(top.sum()).sort(top, outcome, descending=[True, False])
    outcomes = sorted(seen["outcome"][:MAX_OUTCOMES] if fixed is None else fixed)
    tests = {f"{name}:{value}": outcome == value for value in outcomes}
    if len(seen) > len(outcomes):
        tests[f"{name}:{_REST}"] = ~outcome.is_in(outcomes)
    yield sums.group_by(VERB).agg(
        (top.filter(test).sum() / top.sum()).alias(column) for column, test in tests.items()
    )


def derived_rows(table: Table, counts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Merge the shards' counts of a table's rows, and keep each key's common readings."""
    count = pl.col("count")
    merged = pl.concat(counts).group_by(pl.exclude("count")).agg(count.sum())
    kept = merged.filter(count >= MIN_READING_SHARE * count.sum().over(merged.columns[:-2]))
    return pl.DataFrame(dict(zip(table.columns, kept.drop("count"), strict=True))).sort(pl.all())
