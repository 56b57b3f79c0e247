"""Join feature tables, and sort their columns into groups."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import polars as pl

from lexc.errors import LexcError, Warn, did_you_mean, listed
from lexc.features.feature_files import read_features
from lexc.model.feature_reader import CLASS, VERB


@dataclass(frozen=True)
class Dataset:
    """`table` has `verb`, `class` and the `features`, of which `base` come from the first file."""

    table: pl.DataFrame
    features: list[str]
    base: list[str]

    def matching(self, patterns: Sequence[str]) -> list[str]:
        """A pattern is a feature's name with any `*`, or the name of a distribution."""
        found = []
        for pattern in patterns:
            forms = (pattern.casefold(), f"{pattern.casefold()}:*")
            own = [f for f in self.features if any(fnmatchcase(f.casefold(), p) for p in forms)]
            if not own:
                raise LexcError(
                    f"no feature is called `{pattern}`", *did_you_mean(pattern, self.features)
                )
            found += own
        return [feature for feature in self.features if feature in found]

    def only(self, patterns: Sequence[str]) -> "Dataset":
        kept = self.matching(patterns)
        return Dataset(self.table, kept, [feature for feature in self.base if feature in kept])

    def groups(self, named: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        """A feature in no named group is one by itself, or with its distribution's columns."""
        groups = {name: self.matching(patterns) for name, patterns in named.items()}
        grouped = {feature for own in groups.values() for feature in own}
        for feature in self.features:
            if feature not in grouped:
                groups.setdefault(feature.partition(":")[0], []).append(feature)
        return groups


def join_tables(
    paths: Sequence[Path], warn: Warn, *, with_frequency: bool, encoding: str | None = None
) -> Dataset:
    """A column that several files have is called `file.column`."""
    if not paths:
        raise LexcError("no table is given")
    tables = []
    for path in paths:
        table, texts = read_features(path, with_frequency=with_frequency, encoding=encoding)
        tables.append(table)
        if texts:
            warn(f"{path}: left out as text: {listed(texts)}")
    uses = Counter(name for table in tables for name in table.columns)
    stems = [path.stem for path in paths]
    stems = stems if len(set(stems)) == len(stems) else list(map(str, range(1, len(paths) + 1)))
    joined = _classes(tables, paths)
    for table, stem in zip(tables, stems, strict=True):
        own = table.drop(CLASS, strict=False)
        own = own.rename({name: f"{stem}.{name}" for name in own.columns[1:] if uses[name] > 1})
        joined = joined.join(own, on=VERB, how="left", maintain_order="left")
    features = [column.name for column in joined[:, 2:] if column.null_count() < len(column)]
    if not features:
        raise LexcError("the tables have no feature with a value")
    first = joined.columns[2 : 2 + tables[0].drop(VERB, CLASS, strict=False).width]
    return Dataset(joined, features, [feature for feature in features if feature in first])


def _classes(tables: Sequence[pl.DataFrame], paths: Sequence[Path]) -> pl.DataFrame:
    if not any(CLASS in table for table in tables):
        raise LexcError(
            f"no table has a column `{CLASS}`", "add a table with the columns `verb` and `class`"
        )
    rows = pl.concat(
        (
            t.select(pl.col(f"^({VERB}|{CLASS})$"), file=pl.lit(str(p)))
            for t, p in zip(tables, paths, strict=True)
        ),
        how="diagonal",
    )
    label = pl.col(CLASS)
    labelled = rows.drop_nulls(CLASS).with_columns(label.first().over(label.str.to_lowercase()))
    if len(clash := labelled.filter(label != label.first().over(VERB))):
        verb, other, file = clash.select(VERB, CLASS, "file").row(0)
        raise LexcError(
            f"{file}: `{verb}` is `{other}` here, and of another class in an earlier table"
        )
    verbs = rows.select(VERB).unique().sort(VERB)
    return verbs.join(
        labelled.unique(VERB).select(VERB, CLASS), on=VERB, how="left", maintain_order="left"
    )
