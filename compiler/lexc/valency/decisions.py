"""Decide each candidate, and say why.

The order of authority is: the linguist's answer, a rule, the treebank's marks, the evidence.
Strong evidence can outweigh a treebank that merely leaves a phrase unmarked.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl
from xxhash import xxh3_128_hexdigest

from lexc.arrays import Floats, distinct_digests
from lexc.dataframes import row_hash
from lexc.errors import LexcError, Warn, listed
from lexc.match.candidates import CUE_PREFIX, without_evidence
from lexc.model.descriptions import Prior
from lexc.model.rule_set import RuleSet
from lexc.model.rules import CueRule
from lexc.valency.answers import ANSWER_SCHEMA, read_answers, spelled_as
from lexc.valency.argument_model import (
    BUNDLED_MODEL,
    PARTICIPANT,
    ArgumentModel,
    Odds,
    prior_table,
    read_model,
    sigmoid,
)
from lexc.valency.evidence import (
    PAIR,
    PAIR_KEY,
    READING_KEY,
    SHAPES,
    Evidence,
    read_evidence,
)
from lexc.valency.pairs import in_percent, judged_pairs, pair_reason

if TYPE_CHECKING:
    # It loads the rule compiler, for which `lexc show` should not wait.
    from lexc.corpus.corpus import Corpus

ANSWERED = "answered: "
# Fewer candidates than this show nothing about any verb.
ENOUGH_CANDIDATES = 20
# A phrase that is less likely than this is no argument, even of a verb that needs one.
_LEAST_IF_NEEDED = 0.2
# In log-odds.
_WORTH_SAYING = 0.25
_PAIR_KEY = row_hash(PAIR).alias("key")
_READING_KEY = row_hash(READING_KEY).alias("key")
_ANSWER, _OPEN = pl.col("answer"), pl.col("settled").is_null()
_PROBABILITY = pl.col("probability")
_IS_ARGUMENT = pl.coalesce(pl.col("bar") < _PROBABILITY, "settled")


class Decider:
    """Decides the candidates of one category. It holds little, as it is sent to other processes.

    `marking_files` are the numbers of the files in which the treebank marks any argument.
    """

    def __init__(
        self, odds: Odds, pairs: pl.DataFrame, cues: Sequence[CueRule], marking_files: list[int]
    ) -> None:
        self._pairs = (
            pairs.with_columns(_PAIR_KEY)
            .drop(*PAIR_KEY, "count", "open", "unsettled", "by_rule", "probability")
            .sort("key")
        )
        self._nouns = odds.nouns.select("ratio", key=pl.col("noun").hash()).sort("key")
        self._readings = odds.readings.select(_READING_KEY, "excess")
        self._own_weight = odds.own_weight
        self._is_enough = odds.seen.sum() >= ENOUGH_CANDIDATES
        self._marking_files = marking_files if pairs["by_treebank"].is_not_null().any() else []
        self._terms = {name: odds.terms[name] for name in odds.candidate_terms}
        self._centres = np.array([odds.centres[name] for name in self._terms])
        described = {
            CUE_PREFIX + rule.cue: rule.name.partition(": ")[2] or rule.cue for rule in cues
        }
        high = [described.get(name, term.high) for name, term in self._terms.items()]
        self._words = pl.Series(
            [*high, *(term.low for term in self._terms.values()), None], dtype=pl.String
        )

    def candidate_values(self, candidates: pl.DataFrame) -> pl.DataFrame:
        """The terms in which the candidates of one pair differ."""
        nouns = candidates["noun"].hash()
        first, place = distinct_digests(nouns.to_numpy())
        ratio = _rows_of(self._nouns, nouns[first])["ratio"][place].alias(PARTICIPANT)
        values = candidates.with_columns(ratio, **SHAPES)
        return values.select(pl.col(n) if n in values else pl.lit(0).alias(n) for n in self._terms)

    def excess_of(self, candidates: pl.DataFrame) -> Floats | float:
        """How far the encoder's score of each candidate's noun lies from that of its pair."""
        if self._readings.is_empty():
            return 0.0
        keys = candidates.select(_READING_KEY)
        found = keys.join(self._readings, "key", "left", maintain_order="left")
        return found["excess"].fill_null(0).to_numpy()

    def __call__(self, candidates: pl.DataFrame) -> pl.DataFrame:
        rows = candidates.select("file", "clause", "settled", "bar")
        rows = rows.hstack(self._pairs_of(candidates))
        weighed = self._weighed(candidates, rows) if self._is_enough else _by_pack(candidates, rows)
        is_known = _OPEN & pl.col("by_treebank").is_not_null()
        is_unmarked = is_known & pl.col("file").is_in(self._marking_files)
        is_overruled = _OPEN & pl.col("overruled").is_not_null()
        answered = pl.when(_ANSWER).then(pl.lit("an argument")).otherwise(pl.lit("an adjunct"))
        # The first that applies: its test, the probability and the reason.
        grounds = [
            (_ANSWER.is_not_null(), _ANSWER.cast(pl.Float64), ANSWERED + answered),
            (is_overruled, pl.col("overruled"), pl.col("counts")),
            (is_unmarked, pl.lit(0.0), pl.lit("the treebank marks its arguments, and not this")),
            (is_known, pl.col("by_treebank"), pl.col("as_marked")),
            (_OPEN, pl.lit(weighed["probability"]), pl.lit(weighed["reason"])),
        ]
        rows = rows.with_columns(
            probability=pl.coalesce(pl.when(test).then(chance) for test, chance, _ in grounds),
            reason=pl.coalesce(pl.when(test).then(words) for test, _, words in grounds),
        )
        if self._is_enough and rows["needed"].count():
            rows = _with_needed(rows, weighed["probability"])
        return rows.select(
            is_argument=_IS_ARGUMENT, probability=_PROBABILITY.round(3), reason="reason"
        )

    def _pairs_of(self, candidates: pl.DataFrame) -> pl.DataFrame:
        """Return what is known of each candidate's pair. Its counts are worded once for each."""
        keys = candidates.select(_PAIR_KEY).to_series()
        first, place = distinct_digests(keys.to_numpy())
        pairs = candidates.select(PAIR_KEY)[first].hstack(_rows_of(self._pairs, keys[first]))
        pairs = pairs.with_columns(counts=pair_reason())
        share = in_percent(pl.col("by_treebank"))
        as_marked = pl.format("{}; a treebank marks {}% of them", "counts", share)
        known = ("answer", "by_treebank", "overruled", "needed", "by_pack", "shared", "counts")
        return pairs.select(*known, as_marked=as_marked)[place]

    def _weighed(self, candidates: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
        """The reason has the counts, and the candidate's own strongest sign for the outcome."""
        distances = self.candidate_values(candidates).cast(pl.Float64).to_numpy() - self._centres
        parts = distances * [term.weight for term in self._terms.values()]
        by_encoder = self._own_weight * self.excess_of(candidates)
        probability = sigmoid(rows["shared"].to_numpy() + parts.sum(1) + by_encoder)
        towards = np.where(probability > rows["bar"].to_numpy(), 1, -1)[:, None]
        words = np.arange(len(self._terms)) + len(self._terms) * (distances < 0)
        force = parts * towards * self._words.is_not_null().to_numpy()[words]
        strongest = np.take_along_axis(words, force.argmax(1)[:, None], 1).ravel()
        sign = self._words[np.where(force.max(1) > _WORTH_SAYING, strongest, -1)]
        reason = pl.concat_str("counts", pl.lit(sign), separator="; ", ignore_nulls=True)
        return rows.select(probability=probability, reason=reason)


def _by_pack(candidates: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """In a corpus that is too small to show anything, only priors speak."""
    prior = rows["by_pack"]
    return without_evidence(candidates).select(
        probability=pl.coalesce(prior, "probability"),
        reason=pl.when(prior.is_null()).then("reason").otherwise(rows["counts"]),
    )


def _with_needed(rows: pl.DataFrame, weighed: pl.Series) -> pl.DataFrame:
    """Where a verb needs an oblique and a clause has none, take its likeliest candidate."""
    may_be_needed = _OPEN & pl.col("needed").is_not_null() & (pl.col("weighed") > _LEAST_IF_NEEDED)
    chance = pl.when(may_be_needed).then("weighed")
    is_likeliest = chance.rank("ordinal", descending=True).over("clause").eq_missing(1)
    is_taken = is_likeliest & ~_IS_ARGUMENT.any().over("clause")
    reason = pl.col("counts") + "; it is seldom without some oblique, and has no other here"
    return rows.with_columns(weighed=weighed).with_columns(
        probability=pl.when(is_taken).then("needed").otherwise(_PROBABILITY),
        reason=pl.when(is_taken).then(reason).otherwise("reason"),
    )


class Deciders(dict[str, Decider]):
    """One for each category."""

    def __call__(self, candidates: pl.DataFrame) -> pl.DataFrame:
        if len(self) == 1:
            return next(iter(self.values()))(candidates)
        groups = candidates.with_row_index().group_by("category")
        parts = (self[category](part).with_columns(part["index"]) for (category,), part in groups)
        return pl.concat(parts).sort("index").drop("index")


def _rows_of(table: pl.DataFrame, keys: pl.Series) -> pl.DataFrame:
    """A join would hash the whole corpus's table again for each shard."""
    return table[table["key"].to_numpy().searchsorted(keys.to_numpy())].drop("key")


@dataclass(frozen=True)
class Weighed:
    """What was made of all the `evidence`. `pairs` are only those of the corpus itself."""

    evidence: Evidence
    model: ArgumentModel
    pairs: pl.DataFrame
    decider: Deciders
    digest: str


@dataclass(frozen=True)
class Knowledge:
    """All that decides a corpus's candidates, beside its own evidence."""

    model: ArgumentModel
    answers: pl.DataFrame
    given: list[Evidence]
    warn: Warn

    @classmethod
    def of(cls, corpus: "Corpus", rules: RuleSet) -> Self:
        """Read the files that the corpus's options name."""
        reading = corpus.reading
        named = reading.get("answers"), reading.get("evidence"), reading.get("argument_model")
        if any(named) and not rules.has_candidates:
            corpus.warn(
                f"`{rules.name}` has no `candidate` rule, so answers and evidence do nothing"
            )
        answers, evidence, model = (n and corpus.root / Path(n).expanduser() for n in named)
        return cls(
            read_model(model or BUNDLED_MODEL),
            read_answers(answers, reading.get("encoding"))
            if answers
            else pl.DataFrame(schema=ANSWER_SCHEMA),
            [read_evidence(evidence, reading.get("encoding"))] if evidence else [],
            corpus.warn,
        )

    def weigh(self, of_corpus: Evidence, rules: RuleSet, marking_files: list[int]) -> Weighed:
        for given in self.given:
            lacking = {*of_corpus.pairs.columns} - {*given.pairs.columns}
            if lacking:
                names = listed(sorted(name.removeprefix(CUE_PREFIX) for name in lacking))
                raise LexcError(
                    f"the saved evidence has no counts for {names}",
                    "save it again with these rules",
                )
            if (
                len(of_corpus.verbs)
                and not of_corpus.verbs["verb"].is_in(given.verbs["verb"].implode()).any()
            ):
                self.warn("the saved evidence has none of this corpus's verbs")
        evidence = Evidence.total([of_corpus, *self.given]) if self.given else of_corpus
        answers = self.answers.filter(pl.col("category").is_in(rules.categories))
        answers = spelled_as(evidence.pairs, answers).sort(PAIR_KEY)
        idle = answers.join(evidence.pairs, PAIR_KEY, how="anti", maintain_order="left")
        if len(idle):
            named = listed((" ".join(pair).strip() for pair in idle.select(PAIR).rows()), 8)
            self.warn(f"the corpus has no candidate for the answers on {named}")
        model = self.model.model_copy(update={"priors": _of_use(rules.priors, evidence)})
        odds = {c: Odds(evidence.of_category(c), model) for c in rules.categories}
        judged = {category: judged_pairs(odds[category], answers) for category in odds}
        tables = (evidence.pairs, evidence.verbs, evidence.nouns, evidence.readings, answers)
        sums = [table.select(sorted(table.columns)).hash_rows().sum() for table in tables]
        facts = f"{sums} {model.model_dump_json()}"
        decider = Deciders(
            {c: Decider(odds[c], judged[c], rules.cues, marking_files) for c in odds}
        )
        digest = xxh3_128_hexdigest(facts.encode())
        seen = pl.concat(judged.values()).join(
            of_corpus.pairs, PAIR_KEY, how="semi", maintain_order="left"
        )
        pairs = seen.drop("shared", "by_pack", "overruled", "needed")
        return Weighed(evidence, model, pairs, decider, digest)


def _of_use(priors: tuple[Prior, ...], evidence: Evidence) -> tuple[Prior, ...]:
    found = prior_table(priors).join(evidence.pairs, PAIR_KEY, "semi", maintain_order="left")
    return tuple(found.drop("category").rows())
