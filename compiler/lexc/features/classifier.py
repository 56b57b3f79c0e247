"""Classify verbs by their features, under cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, LeaveOneOut, RepeatedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.parallel import Parallel, delayed

from lexc.arrays import Floats, Rows

ModelName = Literal["tree", "logistic", "forest"]
Split = tuple[Rows, Rows]
_INNER_FOLDS = 4
_SIZES = (1, 2, 3, 5, 8, 13, 21, 34)
# Starting other processes takes about as long as this many small trees.
_WORTH_SHARING = 4000
_COST = {"tree": 1, "logistic": 4, "forest": 60}


@dataclass(frozen=True)
class Learner:
    """Fits a model. With `search`, to the most telling features, cross-validating how many."""

    model: ModelName = "tree"
    search: bool = False
    seed: int = 0

    def fit(self, table: Floats, classes: Rows) -> Pipeline:
        size = self._best_size(table, classes) if self.search and table.shape[1] > 1 else None
        steps = self._preparation(size)
        return make_pipeline(*steps, self._estimator(classes)).fit(table, classes)

    def _preparation(self, size: int | None) -> list[Any]:
        """A missing value gets the training verbs' mean, except in a tree that has all features."""
        is_scaled = self.model == "logistic"
        return [
            *([SimpleImputer(keep_empty_features=True)] if size or is_scaled else []),
            *([SelectKBest(_between_classes, k=size)] if size else []),
            *([StandardScaler()] if is_scaled else []),
        ]

    def _best_size(self, table: Floats, classes: Rows) -> int:
        """Unlike a grid search, this ranks the features once for each fold, not for each size."""
        sizes = [*(size for size in _SIZES if size < table.shape[1]), table.shape[1]]
        right = np.zeros(len(sizes))
        inner = KFold(min(_INNER_FOLDS, len(table)), shuffle=True, random_state=self.seed)
        for train, test in inner.split(table):
            steps = make_pipeline(*self._preparation(sizes[-1])).fit(table[train], classes[train])
            ranked = steps.transform(table)[:, np.argsort(-steps[1].scores_, kind="stable")]
            for place, size in enumerate(sizes):
                model = self._estimator(classes[train]).fit(ranked[train, :size], classes[train])
                is_right = model.classes_ == classes[test, None]
                right[place] += model.predict_proba(ranked[test, :size])[is_right].sum()
        return sizes[right.argmax()]

    def _estimator(self, classes: Rows) -> Any:
        if self.model == "tree" or not np.ptp(classes):
            return DecisionTreeClassifier(criterion="entropy", random_state=self.seed)
        if self.model == "forest":
            return RandomForestClassifier(100, random_state=self.seed)
        return LogisticRegression(C=0.3, max_iter=1000)


def _between_classes(table: Floats, classes: Rows) -> Floats:
    """The share of each feature's variance. `f_classif` ranks alike, but warns of constants."""
    members = classes == np.unique(classes)[:, None]
    centred = table - table.mean(0)
    between = ((members @ centred) ** 2 / members.sum(1, keepdims=True)).sum(0)
    return np.asarray(between / np.maximum((centred**2).sum(0), 1e-20)).round(9)


def kept_columns(fitted: Pipeline) -> Rows:
    selection = fitted.named_steps.get("selectkbest")
    return selection.get_support(True) if selection else np.arange(fitted[-1].n_features_in_)


@dataclass(frozen=True)
class Folds:
    """Random folds, not stratified, as in Tsang's thesis. A `count` of None leaves one out."""

    count: int | None = 8
    repeats: int = 50
    seed: int = 0

    def of(self, size: int) -> list[Split]:
        if self.count is None:
            return list(LeaveOneOut().split(range(size)))
        folds = RepeatedKFold(n_splits=self.count, n_repeats=self.repeats, random_state=self.seed)
        return list(folds.split(range(size)))


@dataclass(frozen=True)
class CrossValidation:
    """The guesses of each repeat, their accuracy, and how often each feature was `used`."""

    predicted: NDArray[np.intp]
    by_repeat: Floats
    by_fold: Floats
    used: Floats


def cross_validate(
    learner: Learner, table: Floats, classes: Rows, splits: Sequence[Split], sets: Sequence[Rows]
) -> Iterator[CrossValidation]:
    """Yield the outcome with each set of columns, on the same folds."""
    per_repeat = len(splits) * len(classes) // sum(len(test) for _, test in splits)
    repeats = [splits[n : n + per_repeat] for n in range(0, len(splits), per_repeat)]
    cost = len(splits) * len(sets) * _COST[learner.model] * (25 if learner.search else 1)
    runs = Parallel(-1 if cost > _WORTH_SHARING else 1, return_as="generator")(
        delayed(_one_repeat)(learner, table[:, columns], classes, folds)
        for columns in sets
        for folds in repeats
    )
    for _ in sets:
        predicted, used = map(np.array, zip(*(next(runs) for _ in repeats), strict=True))
        right = predicted == classes
        by_fold = [
            row[test].mean()
            for row, repeat in zip(right, repeats, strict=True)
            for _, test in repeat
        ]
        yield CrossValidation(predicted, right.mean(1), np.array(by_fold), used.mean(0))
    next(runs, None)


def _one_repeat(
    learner: Learner, table: Floats, classes: Rows, folds: Sequence[Split]
) -> tuple[Rows, Floats]:
    predicted = np.full_like(classes, np.bincount(classes).argmax())
    used = np.zeros(table.shape[1])
    # With no feature, a fold's own commonest class would score far under chance.
    with sklearn.config_context(skip_parameter_validation=True):
        for train, test in folds if table.shape[1] else ():
            fitted = learner.fit(table[train], classes[train])
            predicted[test] = fitted.predict(table[test])
            used[kept_columns(fitted)] += 1 / len(folds)
    return predicted, used
