"""From the sums of feature rules to a table with a row for each verb."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from lexc.features.measures import SUM_SCHEMA
from lexc.model.feature_reader import FREQUENCY, VERB
from lexc.model.rules import FeatureRule, Table

FRAMES = "frame"
# A distribution keeps its commonest outcomes, and adds up the rest.
MAX_OUTCOMES = 100
_REST = "(other)"
# A reading that is rarer than this for its key is more likely a slip of the tagger.
MIN_READING_SHARE = 0.1


def feature_table(
    sums: Mapping[str, pl.DataFrame], rules: Sequence[FeatureRule], verbs: pl.DataFrame | None
) -> pl.DataFrame:
    """`verbs` has the rows that are wanted, and any `class`; by default all, commonest first."""

    def of(name: str) -> pl.DataFrame:
        return sums.get(name, pl.DataFrame(schema=SUM_SCHEMA))

    counts = of(FREQUENCY).select(VERB, pl.col("top").cast(pl.Int64).alias(FREQUENCY))
    if verbs is None:
        table = counts.sort(FREQUENCY, VERB, descending=[True, False])
    else:
        table = verbs.join(counts, on=VERB, how="left", maintain_order="left")
    columns = [column for rule in rules for column in _columns(rule, of(rule.name))]
    for own in [*columns, *_shares(FRAMES, of(FRAMES), None)]:
        table = table.join(own, on=VERB, how="left", maintain_order="left")
    return table.with_columns(pl.col(FREQUENCY).fill_null(0), pl.col(pl.Float64).round(6))


def _columns(rule: FeatureRule, sums: pl.DataFrame) -> Iterator[pl.DataFrame]:
    top, bottom = pl.col("top"), pl.col("bottom")
    if rule.measure.kind == "distribution":
        yield from _shares(rule.name, sums, rule.measure.outcomes)
    elif rule.measure.kind == "overlap":
        shared = pl.max_horizontal(top, bottom).filter(top > 0, bottom > 0).sum()
        yield sums.group_by(VERB).agg((shared / (top + bottom).sum()).alias(rule.name))
    else:
        yield sums.select(VERB, (top / bottom).alias(rule.name))


def _shares(name: str, sums: pl.DataFrame, fixed: frozenset[str] | None) -> Iterator[pl.DataFrame]:
    top, outcome = pl.col("top"), pl.col("outcome")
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
