"""Classify verbs by their features, under cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, LeaveOneOut, RepeatedKFold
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
    """With `search`, it keeps the most telling features, and cross-validates how many."""

    model: ModelName = "tree"
    search: bool = False
    seed: int = 0

    def fit(self, table: Floats, classes: Rows) -> "Fitted":
        if not (self.search and table.shape[1] > 1):
            return Fitted(self, table, classes, np.arange(table.shape[1]))
        sizes = [*(size for size in _SIZES if size < table.shape[1]), table.shape[1]]
        right = np.zeros(len(sizes))
        inner = KFold(min(_INNER_FOLDS, len(table)), shuffle=True, random_state=self.seed)
        for train, test in inner.split(table):
            ranked = _ranked(table[train], classes[train])
            for place, size in enumerate(sizes):
                fitted = Fitted(self, table[train], classes[train], ranked[:size])
                right[place] += fitted.probabilities(table[test], classes[test]).sum()
        return Fitted(self, table, classes, _ranked(table, classes)[: sizes[right.argmax()]])

    def estimator(self) -> Any:
        if self.model == "tree":
            return DecisionTreeClassifier(criterion="entropy", random_state=self.seed)
        if self.model == "forest":
            return RandomForestClassifier(100, random_state=self.seed)
        return LogisticRegression(C=0.3, max_iter=1000)


def _ranked(table: Floats, classes: Rows) -> Rows:
    """Order the features by the share of their variance that lies between the classes."""
    scaled = _Scale(table)(table)
    members = classes == np.unique(classes)[:, None]
    between = ((members @ scaled) ** 2 / members.sum(1, keepdims=True)).sum(0)
    return np.argsort(-between.round(9), kind="stable")


class _Scale:
    """Standardises by the training verbs. A missing value gets their mean."""

    def __init__(self, table: Floats) -> None:
        known = np.ma.masked_invalid(table)
        self._mean, spread = known.mean(0).filled(0), known.std(0).filled(0)
        self._spread = np.where(spread > 1e-12, spread, np.inf)

    def __call__(self, table: Floats) -> Floats:
        return np.asarray(np.nan_to_num((table - self._mean) / self._spread))


class Fitted:
    def __init__(self, learner: Learner, table: Floats, classes: Rows, columns: Rows) -> None:
        self.columns = columns
        self._scale = _Scale(table[:, columns]) if learner.model == "logistic" else np.asarray
        self.classes = np.unique(classes)
        self.estimator = None
        if len(self.classes) > 1:
            self.estimator = learner.estimator().fit(self._scale(table[:, columns]), classes)
        self._prior = np.bincount(classes)[self.classes] / len(classes)

    def _table(self, table: Floats) -> Floats:
        if self.estimator is None:
            return np.tile(self._prior, (len(table), 1))
        return np.asarray(self.estimator.predict_proba(self._scale(table[:, self.columns])))

    def predict(self, table: Floats) -> Rows:
        return np.asarray(self.classes[self._table(table).argmax(1)])

    def probabilities(self, table: Floats, classes: Rows) -> Floats:
        return np.asarray((self._table(table) * (self.classes == classes[:, None])).sum(1))


@dataclass(frozen=True)
class Folds:
    """`count` None is leave-one-out. Folds are random and not stratified, as in Tsang's thesis."""

    count: int | None = 8
    repeats: int = 50
    seed: int = 0

    def of(self, size: int) -> list[Split]:
        if self.count is None:
            return list(LeaveOneOut().split(range(size)))
        folds = RepeatedKFold(n_splits=self.count, n_repeats=self.repeats, random_state=self.seed)
        return list(folds.split(range(size)))


@dataclass(frozen=True)
class Outcome:
    """`predicted` has a row for each repeat; `used` is how often each feature was kept."""

    predicted: NDArray[np.intp]
    by_repeat: Floats
    by_fold: Floats
    used: Floats


def cross_validate(
    learner: Learner, table: Floats, classes: Rows, splits: Sequence[Split], sets: Sequence[Rows]
) -> Iterator[Outcome]:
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
            row[test].mean() for row, own in zip(right, repeats, strict=True) for _, test in own
        ]
        yield Outcome(predicted, right.mean(1), np.array(by_fold), used.mean(0))
    next(runs, None)


def _one_repeat(
    learner: Learner, table: Floats, classes: Rows, folds: Sequence[Split]
) -> tuple[Rows, Floats]:
    predicted, used = np.full_like(classes, np.bincount(classes).argmax()), np.zeros(table.shape[1])
    # With no feature, a fold's own commonest class would score far under chance.
    with sklearn.config_context(skip_parameter_validation=True):
        for train, test in folds if table.shape[1] else ():
            fitted = learner.fit(table[train], classes[train])
            predicted[test] = fitted.predict(table[test])
            used[fitted.columns] += 1 / len(folds)
    return predicted, used
