"""Classify verbs from feature tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lexc.api.rules import warn
from lexc.features.classification import Classification
from lexc.features.classifier import Folds, Learner, ModelName
from lexc.features.feature_files import join_tables


def classify(
    tables: str | Path | Sequence[str | Path],
    *,
    model: ModelName = "tree",
    folds: int | None = 8,
    repeats: int = 50,
    features: Sequence[str] = (),
    freq: bool = False,
    search: bool = False,
    ablation: bool = False,
    groups: Mapping[str, Sequence[str]] | None = None,
    seed: int = 0,
    encoding: str | None = None,
) -> Classification:
    """`folds=None` is leave-one-out. The result has a `record`, and `html()`."""
    paths = [tables] if isinstance(tables, str | Path) else tables
    freq = freq or "freq" in features
    files = [Path(path).expanduser() for path in paths]
    data = join_tables(files, warn, with_frequency=freq, encoding=encoding)
    data = data.only(features) if features else data
    tried = data.groups(groups or {}) if ablation or groups else None
    return Classification(
        data, Learner(model, search, seed), Folds(folds, repeats, seed), tried, warn
    )
