"""Classify verbs from feature tables, and say which features help."""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import stats
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from lexc.arrays import Floats
from lexc.errors import LexcError, Warn, listed
from lexc.features.classifier import CrossValidation, Folds, Learner, cross_validate
from lexc.features.feature_files import Dataset
from lexc.model.text_reader import CLASS, VERB

Record = dict[str, Any]


def corrected_error(by_fold: Floats, folds: int) -> float:
    """Nadeau and Bengio's standard error, which allows for training sets that overlap."""
    return float(np.sqrt((1 / len(by_fold) + 1 / (folds - 1)) * by_fold.var(ddof=1)))


def corrected_p(by_fold: Floats, reference: Floats, folds: int) -> float:
    """The corrected resampled t-test, on the same folds."""
    gains = by_fold - reference
    error = corrected_error(gains, folds)
    if not error:
        return float(not gains.any())
    return float(2 * stats.t.sf(abs(gains.mean()) / error, len(gains) - 1))


class Anova:
    """The thesis's tests. They take repeats for independent samples, so they overstate."""

    def __init__(self, by_repeat: Sequence[Floats]) -> None:
        self._table = np.array(by_repeat)
        self._groups, self._size = self._table.shape
        self._within = float(self._table.var(axis=1, ddof=1).mean()) if self._size > 1 else 0.0

    def overall(self) -> dict[str, float] | None:
        if self._within < 1e-15:
            return None
        found = stats.f_oneway(*self._table)
        return {"f": float(found.statistic), "p": float(found.pvalue)}

    def tukey_p(self, first: int, second: int) -> float | None:
        if self._within < 1e-15:
            return None
        gap = abs(self._table[first].mean() - self._table[second].mean())
        freedom = self._groups * (self._size - 1)
        statistic = gap / np.sqrt(self._within / self._size)
        return float(stats.studentized_range.sf(statistic, self._groups, freedom))


@dataclass
class Classification:
    """How well features tell classes apart. Any `groups` are tried alone, removed and added."""

    data: Dataset
    learner: Learner
    folds: Folds
    groups: dict[str, list[str]] | None
    warn: InitVar[Warn]

    def __post_init__(self, warn: Warn) -> None:
        has_values = pl.any_horizontal(pl.col(self.data.features).is_not_null())
        self.labelled = self.data.table.drop_nulls(CLASS).filter(has_values)
        empty = self.data.table.drop_nulls(CLASS).filter(~has_values)[VERB].to_list()
        if empty:
            warn(f"left out for lack of any value: {listed(empty)}")
        self.unlabelled = self.data.table.filter(pl.col(CLASS).is_null(), has_values)
        self.names, self.classes = np.unique(self.labelled[CLASS].to_list(), return_inverse=True)
        if len(self.names) < 2:
            raise LexcError("classifying needs verbs of two classes or more")
        if len(self.labelled) < max(self.folds.count or 0, 4):
            raise LexcError(
                f"{len(self.labelled)} labelled verbs are too few for these folds",
                "label more, or give fewer `--folds`",
            )
        self.values = self.labelled.select(self.data.features).to_numpy()
        self._splits = self.folds.of(len(self.labelled))
        self._fold_count = self.folds.count or len(self.labelled)

    def _outcomes(self, sets: Sequence[Sequence[str]]) -> list[CrossValidation]:
        columns = [np.flatnonzero(np.isin(self.data.features, names)) for names in sets]
        return list(cross_validate(self.learner, self.values, self.classes, self._splits, columns))

    @cached_property
    def record(self) -> Record:
        """The results, with the fields that docs/features.md describes."""
        (outcome,) = self._outcomes([self.data.features])
        truth = np.tile(self.classes, len(outcome.predicted))
        guesses = outcome.predicted.ravel()
        scores = precision_recall_fscore_support(truth, guesses, zero_division=0)[:3]
        counts = np.bincount(self.classes)
        columns = dict(zip(("verbs", "precision", "recall", "f"), (counts, *scores), strict=True))
        by_class = pl.DataFrame(columns).to_dicts()
        used = dict(zip(self.data.features, outcome.used.round(3).tolist(), strict=True))
        repeats = len(outcome.by_repeat)
        return {
            **self._accuracy(outcome),
            "model": self.learner.model,
            "folds": self._fold_count,
            "repeats": repeats,
            "verbs": len(self.classes),
            "chance": float(counts.max() / len(self.classes)),
            "features": self.data.features,
            "classes": dict(zip(self.names.tolist(), by_class, strict=True)),
            "confusion": (confusion_matrix(truth, guesses) / repeats).round(2).tolist(),
            "misclassified": self._misclassified(outcome),
            "chosen": used if self.learner.search else None,
            "predictions": self._predictions(),
            **self._ablation(),
        }

    def _accuracy(self, outcome: CrossValidation) -> Record:
        repeats = len(outcome.by_repeat)
        return {
            "accuracy": float(outcome.by_repeat.mean()),
            "error": float(outcome.by_repeat.std(ddof=1) / repeats**0.5) if repeats > 1 else None,
            "corrected_error": corrected_error(outcome.by_fold, self._fold_count),
        }

    def _misclassified(self, outcome: CrossValidation) -> list[Record]:
        found = []
        for verb, truth, guesses in zip(
            self.labelled[VERB], self.classes, outcome.predicted.T, strict=True
        ):
            share = float((guesses != truth).mean())
            if share >= 0.5:
                guess = np.bincount(guesses[guesses != truth]).argmax()
                names = {"class": str(self.names[truth]), "predicted": str(self.names[guess])}
                found.append({"verb": verb, **names, "share": share})
        return sorted(found, key=lambda row: -row["share"])

    def _predictions(self) -> list[Record]:
        if self.unlabelled.is_empty():
            return []
        values = self.unlabelled.select(self.data.features).to_numpy()
        fitted = self.learner.fit(self.values, self.classes)
        chances = fitted.predict_proba(values).max(1).round(3)
        columns = {CLASS: self.names[fitted.predict(values)].tolist(), "probability": chances}
        return self.unlabelled.select(VERB).hstack(pl.DataFrame(columns)).to_dicts()

    def _ablation(self) -> Record:
        if self.groups is None:
            return {"ablation": [], "anova": None}
        everything = tuple(self.data.features)
        base = tuple(self.data.base)
        trials: list[tuple[str, str, tuple[str, ...], tuple[str, ...]]] = []
        for name, members in self.groups.items():
            features = tuple(members)
            trials.append(("alone", name, features, ()))
            others = tuple(feature for feature in everything if feature not in features)
            trials.append(("removed", name, others, everything))
            if base != everything and not set(features) & set(base):
                trials.append(("added", name, (*base, *features), base))
        sets = list(dict.fromkeys(features for trial in trials for features in trial[2:]))
        outcomes = self._outcomes(sets)
        anova = Anova([outcome.by_repeat for outcome in outcomes])
        rows = []
        for trial, name, *compared in trials:
            tried, reference = map(sets.index, compared)
            by_fold = outcomes[tried].by_fold
            row = {"trial": trial, "group": name, **self._accuracy(outcomes[tried])}
            row["reference"] = float(outcomes[reference].by_repeat.mean())
            row["tukey_p"] = anova.tukey_p(tried, reference)
            row["corrected_p"] = corrected_p(by_fold, outcomes[reference].by_fold, self._fold_count)
            rows.append(row)
        return {"ablation": rows, "anova": anova.overall()}

    def html(self) -> str:
        """One page that needs no other file."""
        from lexc.features.report import classification_page

        model = self.learner.fit(self.values, self.classes)
        return classification_page(self.record, self.labelled, model)
