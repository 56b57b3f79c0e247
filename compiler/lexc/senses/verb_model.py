"""Extend a verb's senses from its exemplars to any clause, by analogy.

An exemplar is a sentence that an editor or a rule has given a sense, or a dictionary's example.
A clause is scored by its likeness to them, and then by its likeness to the verb's other clauses,
so that those which are alike end up together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from scipy.special import softmax

from lexc.arrays import Floats
from lexc.encoder.exemplars import shares_for
from lexc.model.frames import Frame
from lexc.model.patterns import align
from lexc.senses.inventory import DICTIONARY, EDITOR, NO_SENSE, RULE, SENTENCES, Sense
from lexc.senses.likeness import Scales
from lexc.senses.roles import fitted_roles

# How far an exemplar of each source, and a clause with no sense yet, may be off.
NOISE = {EDITOR: 0.1, RULE: 0.5, DICTIONARY: 0.4}
_NOISE_OF_CLAUSES = 2.0
# What likeness to exemplars, and to other clauses, is worth in log-odds.
_OF_EXEMPLARS = 12.0
_OF_CLAUSES = 6.0
_ROUNDS = 3
# Clauses that agree with each other are no further witnesses, so the odds overstate.
_SOBERING = 0.3
# A dictionary's order of senses counts as much as so many answers.
_ANSWERS_LIKE_AN_ORDER = 2
# In log-odds: a sense whose further words are near the verb, or are its particles; one that states
# the clause's very frame; and one that lacks what it needs.
_WORDS_NEAR = -0.5
_PARTICLES = 4.0
_VERY_FRAME = 2.0
_EXCLUDED = -1000.0
# For each slot that a sense lists no role for.
_ROLE_TOO_FEW = -1.2
# A clause stays without a sense if exemplars explain less than this of it, or if two senses tie.
# Vectors make any two clauses less alike.
_LEAST_EXPLAINED = 0.45
_LEAST_WITH_VECTORS = 0.28
_LEAST_LEAD = 0.002
# Only what an editor or a rule says is certain, even if the verb has one sense.
_SUREST_GUESS = 0.999
_KEPT_OF_EXEMPLARS = ("sense", "source", "cited", "cues", "vector")


@dataclass(frozen=True)
class VerbModel:
    """`weights` and `prior` score a clause's features for each of the senses with these `names`.

    `exemplars` have a `sense`, a `source`, and how they are `cited`. A last column of `weights`
    tells how much of a clause they explain.
    """

    names: list[str]
    scales: Scales
    weights: Floats
    prior: Floats
    exemplars: pl.DataFrame

    @classmethod
    def fit(
        cls,
        senses: dict[str, Sense],
        priors: dict[str, float],
        exemplars: pl.DataFrame,
        clauses: pl.DataFrame,
    ) -> Self:
        """`clauses` are a sample of the verb's. `priors` are of the dictionary's senses."""
        names = sorted({*priors, *exemplars["sense"]})
        examples = exemplars.filter(source=DICTIONARY)
        scales = Scales.of(clauses, examples if len(examples) else None)
        known = scales.features(exemplars)
        labels = exemplars["sense"].to_numpy()[:, None] == np.array(names, object)
        noise = exemplars["source"].replace_strict(NOISE, return_dtype=pl.Float64).to_numpy()
        of_exemplars = known.summed(shares_for(known.likeness(known), labels, noise))
        answers = len(exemplars.filter(source=EDITOR))
        prior = np.array([priors.get(name, 0) for name in names])
        prior = prior * _ANSWERS_LIKE_AN_ORDER / (_ANSWERS_LIKE_AN_ORDER + answers)
        kept = exemplars.select(name for name in _KEPT_OF_EXEMPLARS if name in exemplars)
        blank = cls(names, scales, of_exemplars, prior, kept)
        sample = scales.features(clauses)
        likeness = sample.likeness(sample)
        smoothing = shares_for(likeness, np.eye(len(clauses)), _NOISE_OF_CLAUSES)
        alone = _OF_EXEMPLARS * sample.scores(of_exemplars) + blank._offsets(senses, clauses)
        shares = np.zeros_like(alone)
        for _ in range(_ROUNDS):
            shares = smoothing @ softmax(alone + _OF_CLAUSES * likeness @ shares, axis=1)
        weights = _OF_EXEMPLARS * of_exemplars + _OF_CLAUSES * sample.summed(shares)
        weights = np.column_stack([weights, of_exemplars.sum(1)]).astype(np.float16)
        return cls(names, scales, weights.astype(np.float32), prior, kept)

    def judge(self, senses: dict[str, Sense], clauses: pl.DataFrame) -> pl.DataFrame:
        """Return each clause's `sense` or null, its `probability`, `decided_by` and `reason`."""
        features = self.scales.features(clauses)
        scores = features.scores(self.weights)
        odds = scores[:, :-1] + self._offsets(senses, clauses)
        chances = softmax(odds * _SOBERING, axis=1)
        best = chances.argmax(1)
        rival, chance = np.sort(np.column_stack([0 * best, chances]))[:, -2:].T
        names = pl.Series(self.names)[best]
        is_listed = np.isin(self.names, [n for n, sense in senses.items() if sense.is_listed])
        fits = (odds.max(1) > _EXCLUDED / 2) & (chance - rival >= _LEAST_LEAD)
        least = _LEAST_WITH_VECTORS if len(self.scales.centre) else _LEAST_EXPLAINED
        fits &= is_listed[best] | (scores[:, -1] >= least)
        fits &= (names != NO_SENSE).to_numpy()
        likeness = features.likeness(self.scales.features(self.exemplars))
        is_own = names.to_numpy()[:, None] == self.exemplars["sense"].to_numpy()
        # The last place is for a sense that has no exemplar.
        nearness = np.column_stack([np.where(is_own, likeness, -2), np.full(len(best), -1.5)])
        sources = self.exemplars.select("source", "cited")
        nearest = pl.concat([sources, sources.clear(1)])[nearness.argmax(1)]
        is_taught = pl.col("source").is_in([EDITOR, RULE])
        judged: pl.DataFrame = nearest.select(
            sense=names,
            probability=pl.Series(chance).round(3).clip(upper_bound=_SUREST_GUESS),
            decided_by=pl.when(is_taught).then(pl.lit(SENTENCES)).otherwise(pl.lit(DICTIONARY)),
            reason=("like " + pl.col("cited")).fill_null("the dictionary has it for such a clause"),
        )
        return judged.select(pl.when(pl.Series(fits)).then(pl.all()))

    def _offsets(self, senses: dict[str, Sense], clauses: pl.DataFrame) -> Floats:
        """Return what speaks for each sense in each clause, beside likeness."""
        offsets = np.tile(self.prior, (len(clauses), 1))
        taught = set(self.exemplars["sense"])
        slots = (
            clauses["slots"].list.len().cast(pl.Int32) - clauses["particles"].list.len()
        ).to_numpy()
        has_roles = any(sense.role_names for sense in senses.values())
        for column, name in enumerate(self.names):
            sense = senses.get(name)
            if sense and sense.further_words != [()]:
                offsets[:, column] += _by_words(sense.further_words, clauses)
            if sense and sense.is_listed and has_roles:
                offsets[:, column] += _ROLE_TOO_FEW * (slots - len(sense.role_names)).clip(0)
            if sense and sense.frames:
                offsets[:, column] += _by_frames(sense, clauses["shape"], name in taught)
        return offsets

    def as_row(self) -> dict[str, Any]:
        """Return the model as cells of a table."""
        numbers = {"weights": self.weights, "prior": self.prior} | {
            name: getattr(self.scales, name) for name in ("counts", "centre", "spread")
        }
        return {
            **{name: pl.Series(array.ravel(), dtype=pl.Float32) for name, array in numbers.items()},
            "names": pl.Series(self.names),
            "cues": self.scales.cues,
            "size": self.scales.size,
        }

    @classmethod
    def of_row(cls, row: pl.DataFrame, exemplars: pl.DataFrame) -> Self:
        cells = {name: row[name][0] for name in row.columns}
        counts, centre, spread, weights, prior = (
            cells[name].to_numpy() for name in ("counts", "centre", "spread", "weights", "prior")
        )
        names = cells["names"].to_list()
        scales = Scales(cells["cues"], counts, cells["size"], centre, spread)
        return cls(names, scales, weights.reshape(-1, len(names) + 1), prior, exemplars)


def _by_words(forms: Sequence[tuple[str, ...]], clauses: pl.DataFrame) -> Floats:
    def worth(words: tuple[str, ...]) -> pl.Expr:
        if not words:
            return pl.lit(0.0)
        are_near = pl.all_horizontal(pl.col("near").list.contains(word) for word in words)
        is_particle = pl.col("particles").list.contains(words[0])
        present = pl.when(is_particle).then(_PARTICLES).otherwise(_WORDS_NEAR)
        return pl.when(are_near).then(present).otherwise(_EXCLUDED)

    return clauses.select(pl.max_horizontal(map(worth, forms))).to_series().to_numpy()


def _by_frames(sense: Sense, shapes: pl.Series, has_exemplars: bool) -> Floats:
    """A sense that is known only by its frames is for no other."""

    def worth(frame: Frame) -> float:
        if any(align(pattern, frame) for pattern in sense.frames):
            return _VERY_FRAME
        if any(fitted_roles(pattern, frame) for pattern in sense.frames):
            return 0.0
        return -_VERY_FRAME if has_exemplars else _EXCLUDED

    known = {shape: worth(Frame.from_key(shape)) for shape in shapes.unique()}
    return shapes.replace_strict(known, return_dtype=pl.Float64).to_numpy()
