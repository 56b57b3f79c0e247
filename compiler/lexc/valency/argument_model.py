"""Weigh the evidence: the log-odds that a verb's marker marks an argument.

They are a sum of terms, each a weight times the distance of a value from its mean in this corpus.
Measuring from the corpus's own means is what lets one model serve any language and any size.
benchmarks/arguments.py fits the weights, and the pairs that are known adjust them by a `lesson`.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from lexc.arrays import Floats, Mask, Rows
from lexc.errors import LexcError
from lexc.match.candidates import CUE_PREFIX
from lexc.model.descriptions import Prior
from lexc.model.frames import VERB
from lexc.system.text import read_text
from lexc.valency.evidence import MARKED, PAIR, PAIR_KEY, READING_KEY, SCORE, Evidence

BUNDLED_MODEL = Path(__file__).with_suffix(".json")
# The term that weighs a noun's uses as subject or object against those as an oblique.
PARTICIPANT = "participant"
# Each mean starts from this many imagined ordinary candidates, so that few real ones say little.
_PAIR_PRIOR, _MARKER_PRIOR, _CORPUS_PRIOR = 2, 5, 20
# Log ratios stop here, so that a huge corpus gives no value that the model has never seen.
_LOG_LIMIT = 3.0
_CASE_ENDING = r"\+[A-Z][A-Za-z,]*$"
# How far a corpus is expected to depart from the model: variances, in log-odds.
_BIAS_VARIANCE, _TERM_VARIANCE = 0.1, 0.03
_OFFSET_VARIANCES = {"marker": 1.5, "verb": 1.0}
# Answers teach in full only if at least this share of them is of the rarer kind.
_FAIR_MINORITY = 0.15
# Fewer answers than this teach only in part, or the first few would swing a whole marker.
_ENOUGH_ANSWERS = 20
_ROUNDS = 30


class ModelTerm(BaseModel):
    """A term's `weight`, and a `centre` that stands in for its mean in too small a corpus.

    `high` and `low` say in words that it is above or below that mean, where no cue describes it.
    """

    weight: FiniteFloat = 0
    centre: FiniteFloat = 0
    high: str | None = None
    low: str | None = None


class EncoderWeights(BaseModel):
    """Of the score of a candidate's `own` noun, and of the mean score of its `pair`.

    The encoder sees much that the other terms do, so their sum loses the share `overlap`.
    """

    own: FiniteFloat = 0
    pair: FiniteFloat = 0
    overlap: FiniteFloat = 0


class ArgumentModel(BaseModel):
    """The weights, fitted on `treebanks` of whose obliques a `share` are arguments.

    A lexicon keeps its model with those of its pack's `priors` that the corpus has a use for.
    """

    treebanks: list[str]
    bias: FiniteFloat
    share: float = Field(gt=0, lt=1)
    terms: dict[str, ModelTerm]
    encoder: EncoderWeights = EncoderWeights()
    priors: tuple[Prior, ...] = ()


def read_model(path: Path = BUNDLED_MODEL) -> ArgumentModel:
    try:
        return ArgumentModel.model_validate_json(read_text(path))
    except ValidationError:
        raise LexcError(
            f"{path} is not an argument model", "benchmarks/arguments.py writes one"
        ) from None


def prior_table(priors: Sequence[Prior]) -> pl.DataFrame:
    schema = dict.fromkeys(PAIR, pl.String) | {"by_pack": pl.Float64, "prior_count": pl.Float64}
    table = pl.DataFrame(list(priors), schema, orient="row")
    return table.unique(PAIR, keep="first", maintain_order=True).with_columns(category=pl.lit(VERB))


def sigmoid(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def group_codes(column: pl.Series) -> Rows:
    return column.rank("dense").to_numpy().astype(np.intp) - 1


class Odds:
    """The log-odds of each verb and marker of one category, as arrays beside `pairs`.

    `typical` is for a pair's usual candidate, and `shared` is the part of that which all its
    candidates get. The `candidate_terms` differ within a pair, and are added when one is decided.
    `seen` counts each pair's candidates. `centres` has each term's mean over the corpus, and
    `distances` says how far each pair's mean lies from that.
    """

    def __init__(self, evidence: Evidence, model: ArgumentModel) -> None:
        verbs = evidence.verbs.select("verb", pl.exclude("category", "verb").name.prefix("verb."))
        self.pairs = evidence.pairs.join(verbs, on="verb", maintain_order="left")
        self._verbs = verbs
        self._marker = group_codes(self.pairs["marker"])
        self.all_clauses = max(int(verbs["verb.count"].sum()), 1)
        self.seen = self._column("count")
        self._marker_seen = self._by_marker(self.seen)

        # A pack's own cues start with no weight, and answers can give them one.
        cues = (name for name in self.pairs.columns if name.startswith(CUE_PREFIX))
        self.terms = {name: ModelTerm() for name in cues if name != MARKED} | model.terms
        self.candidate_terms = [n for n in self.terms if n in evidence.pairs or n == PARTICIPANT]

        # Nouns of time, place and manner are seldom subjects or objects.
        ratio = ((pl.col("core") + 1) / pl.col("oblique")).log().clip(-_LOG_LIMIT, _LOG_LIMIT)
        self.nouns = evidence.nouns.filter(pl.col("oblique") > 0).with_columns(ratio=ratio)
        ratios, uses = (self.nouns[name].to_numpy() for name in ("ratio", "oblique"))
        self.centres = {PARTICIPANT: self._centre(PARTICIPANT, ratios, uses)}

        self.distances: dict[str, NDArray[np.float32]] = {}
        self.typical = np.zeros_like(self.seen)
        self.shared = np.zeros_like(self.seen)
        measures = self._measures()
        for name in (name for name in self.terms if name != PARTICIPANT):
            values = self._value(name, measures)
            self.centres[name] = self._centre(name, values, self.seen)
            self.distances[name] = (values - self.centres[name]).astype(np.float32)
            part = self.terms[name].weight * (values - self.centres[name])
            self.typical += part
            self.shared += 0 if name in self.candidate_terms else part
        self._add_readings(evidence, model.encoder)
        self._shift(self._bias(model))
        self._add_priors(model.priors)

    def _shift(self, odds: Floats | float) -> None:
        self.typical += odds
        self.shared += odds

    def _add_readings(self, evidence: Evidence, weights: EncoderWeights) -> None:
        """`readings` has how far each noun's score lies from its pair's, and so `own_weight`."""
        self.own_weight = weights.own
        self.readings = evidence.readings.select(*READING_KEY, excess=0.0)
        self.pairs = self.pairs.with_columns(by_encoder=pl.lit(None, pl.Float64))
        if evidence.readings.is_empty():
            return
        score = pl.col(SCORE)
        self.readings = evidence.mean_readings(READING_KEY).select(
            *READING_KEY, excess=score - score.mean().over(PAIR_KEY)
        )
        means = evidence.mean_readings(PAIR_KEY).drop("count")
        means = self.pairs.select(PAIR_KEY).join(means, PAIR_KEY, "left", maintain_order="left")
        is_read = means[SCORE].is_not_null().to_numpy()
        for column in means.drop(PAIR_KEY):
            values = column.fill_null(0).to_numpy()
            centre = np.average(values, weights=self.seen * is_read)
            self.distances[column.name] = ((values - centre) * is_read).astype(np.float32)
        lift = weights.pair * self.distances[SCORE] - weights.overlap * self.typical
        self._shift(lift * is_read)
        self.pairs = self.pairs.with_columns(by_encoder=1 / (1 + (-means[SCORE]).exp()))

    def _add_priors(self, priors: Sequence[Prior]) -> None:
        """A pair's probability becomes the mean of the pack's and the corpus's, by their counts."""
        self.pairs = self.pairs.join(prior_table(priors), PAIR_KEY, "left", maintain_order="left")
        if not priors:
            return
        weight = self.pairs["prior_count"].fill_null(0).to_numpy()
        prior = self.pairs["by_pack"].fill_null(0).to_numpy()
        own_weight = np.sqrt(self.seen)
        mean = (weight * prior + own_weight * sigmoid(self.typical)) / (weight + own_weight)
        self._shift(np.where(weight > 0, np.log(mean / (1 - mean)) - self.typical, 0))

    def _column(self, name: str) -> Floats:
        """A cue that the pack lacks never holds."""
        is_counted = name in self.pairs
        return (
            self.pairs[name].to_numpy().astype(float) if is_counted else np.zeros(len(self.pairs))
        )

    def _by_marker(self, values: Floats) -> Floats:
        return np.bincount(self._marker, values).astype(float)[self._marker]

    def _centre(self, name: str, values: Floats, weights: Floats) -> float:
        prior = _CORPUS_PRIOR * self.terms.get(name, ModelTerm()).centre
        return float(((values * weights).sum() + prior) / (weights.sum() + _CORPUS_PRIOR))

    def _measures(self) -> dict[str, Floats]:
        seen = self.seen
        clauses = self._column("verb.count")
        # Leaving out the candidate itself makes a verb that is seen once attract nothing.
        expected = (clauses - 1) * self._marker_seen / self.all_clauses
        objectless = clauses - self._column(f"verb.{CUE_PREFIX}object")
        letters = self.pairs["marker"].str.replace(_CASE_ENDING, "").str.len_chars().clip(0, 10)
        measures = {
            "attraction": np.log((seen - 0.5) / (expected + 0.5)).clip(-_LOG_LIMIT, _LOG_LIMIT),
            "rate": np.sqrt(seen / (clauses + _PAIR_PRIOR)).clip(max=1),
            "need": np.minimum(
                (seen - self._column(f"{CUE_PREFIX}object")) / (objectless + _PAIR_PRIOR), 1
            ),
            "share": np.log(seen / (self._marker_seen + _MARKER_PRIOR)).clip(min=-2 * _LOG_LIMIT),
            "length": np.log1p(letters.to_numpy()) * self._column(f"{CUE_PREFIX}adposition") / seen,
        }
        for name in (name for name in self.terms if name.startswith("verb.")):
            usual = float(self._verbs[name].sum()) / self.all_clauses if name in self._verbs else 0
            measures[name] = (self._column(name) + usual) / (clauses + 1)
        return measures

    def _value(self, name: str, measures: dict[str, Floats]) -> Floats:
        """`pair.gap` is how far a pair's gaps exceed the usual, and `marker.gap` its marker's."""
        level, _, base = name.rpartition(".")
        if name in measures or not level:
            return measures[name] if name in measures else self._column(name) / self.seen
        plain = self._value(base, measures)
        excess = self.seen * (plain - self._centre(base, plain, self.seen))
        if level == "pair":
            return excess / (self.seen + _PAIR_PRIOR)
        return self._by_marker(excess) / (self._marker_seen + _MARKER_PRIOR)

    def _bias(self, model: ArgumentModel) -> float:
        """That which gives a large corpus the usual share of arguments; if small, the model's.

        The odds spread out as a corpus grows, so under a fixed bias ever more of them would pass.
        """
        bias = model.bias
        stiffness = _CORPUS_PRIOR / 4
        for _ in range(_ROUNDS):
            pull = (self.seen * (model.share - sigmoid(self.typical + bias))).sum()
            pull -= stiffness * (bias - model.bias)
            bias += float(pull / (self.seen.sum() / 4 + stiffness))
        return bias


def lesson(odds: Odds, known: Mask, truth: Floats) -> Floats:
    """What to add to each pair's log-odds: a logistic fit to the `known` ones, near the model.

    It moves the bias and the weights, and gives each marker and each verb an offset.
    """
    if not known.any():
        return np.zeros(len(known))
    terms = [*odds.distances.values(), np.ones(len(known), np.float32)]
    # In these units every coefficient has a prior variance of one.
    spreads = [np.sqrt(np.average(term**2, weights=odds.seen)) + 1e-3 for term in terms[:-1]]
    scales = [_TERM_VARIANCE**0.5 / spread for spread in spreads] + [_BIAS_VARIANCE**0.5]
    design = np.column_stack([term[known] for term in terms]) * scales
    groups = {name: group_codes(odds.pairs[name]) for name in _OFFSET_VARIANCES}
    offsets = {name: np.zeros(codes.max() + 1) for name, codes in groups.items()}
    slopes = np.zeros(len(terms))
    fitted = odds.typical[known]
    # Each step takes the steepest curvature that the loss can have, 1/4, and so never overshoots.
    inverse = np.linalg.inv(design.T @ design / 4 + np.eye(len(terms)))
    for _ in range(_ROUNDS):
        step = inverse @ (design.T @ (truth - sigmoid(fitted)) - slopes)
        slopes += step
        fitted += design @ step
        for name, variance in _OFFSET_VARIANCES.items():
            codes = groups[name][known]
            offset = offsets[name]
            pull = np.bincount(codes, truth - sigmoid(fitted), len(offset)) - offset / variance
            step = pull / (np.bincount(codes, minlength=len(offset)) / 4 + 1 / variance)
            offset += step
            fitted += step[codes]
    found = offsets["marker"][groups["marker"]] + offsets["verb"][groups["verb"]]
    for term, slope in zip(terms, slopes * scales, strict=True):
        found += slope * term
    # A table of almost one kind of answer was picked for that, and says little of other pairs.
    found *= min(truth.mean(), 1 - truth.mean(), _FAIR_MINORITY) / _FAIR_MINORITY
    found *= min(1, len(truth) / _ENOUGH_ANSWERS)
    # The last bits depend on the machine's linear algebra.
    return np.asarray(found.round(6))
