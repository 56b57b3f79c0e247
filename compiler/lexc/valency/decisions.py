"""Decide each candidate, and say why.

The order of authority is: the linguist's answer, a rule, the treebank's marks, the evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl
from xxhash import xxh3_128_hexdigest

from lexc.arrays import distinct_digests
from lexc.dataframes import row_hash
from lexc.errors import LexcError, Warn, listed
from lexc.match.candidates import CUE_PREFIX, without_evidence
from lexc.model.frames import VERB
from lexc.model.rule_set import RuleSet
from lexc.model.rules import CueRule
from lexc.valency.answers import ANSWER_SCHEMA, read_answers, spelled_as
from lexc.valency.argument_model import (
    BUNDLED_MODEL,
    PARTICIPANT,
    ArgumentModel,
    Odds,
    lesson,
    read_model,
    sigmoid,
)
from lexc.valency.evidence import MARKED, PAIR, PAIR_KEY, SHAPES, Evidence, read_evidence

if TYPE_CHECKING:
    # It loads the rule compiler, for which `lexc show` should not wait.
    from lexc.corpus.corpus import Corpus

ANSWERED = "answered: "
# Fewer candidates than this show nothing about any verb.
ENOUGH_CANDIDATES = 20
# Outside their two favourite markers, treebanks that mark all arguments mark 7% or more of their
# obliques, and those that mark only datives almost none.
_THOROUGH_SHARE, _THOROUGH_COUNT = 0.03, 5
# In log-odds.
_WORTH_SAYING = 0.25
_PAIR_KEY = row_hash(PAIR).alias("key")
_ANSWER, _OPEN = pl.col("answer"), pl.col("settled").is_null()


def _marks_thoroughly(pairs: pl.DataFrame) -> bool:
    if MARKED not in pairs:
        return False
    markers = pairs.group_by("marker").agg(pl.sum(MARKED, "annotated"))
    rest = markers.sort(MARKED, "annotated", descending=True).slice(2)
    return bool(
        rest[MARKED].sum() >= max(_THOROUGH_SHARE * int(rest["annotated"].sum()), _THOROUGH_COUNT)
    )


def judged_pairs(odds: Odds, answers: pl.DataFrame) -> pl.DataFrame:
    """Return each pair with its counts, any `answer`, and the `probability` of a typical candidate.

    `shared` are the log-odds that all its candidates start from. Where a treebank marks all its
    arguments, `by_treebank` is the share that it marks.
    """
    is_thorough = _marks_thoroughly(odds.pairs)
    marks = pl.col(MARKED if is_thorough else "count")
    having = pl.col("having").cast(pl.Int64)
    clauses = pl.col("verb.count").cast(pl.Int64)
    pairs = odds.pairs.join(answers, on=PAIR_KEY, how="left", maintain_order="left").select(
        *(*PAIR_KEY, "count", "having", "by_rule", "answer"),
        clauses="verb.count",
        others=(having.sum().over("marker") - having) / (odds.all_clauses - clauses).clip(1),
        open=pl.col("open") + (0 if is_thorough else pl.col("unmarked")),
        by_treebank=pl.when(is_thorough & (pl.col("annotated") > 0)).then(
            marks / pl.col("annotated")
        ),
    )
    fixed = pl.coalesce(_ANSWER.cast(pl.Float64), "by_treebank")
    truth = pairs.select(fixed).to_series()
    # With nothing open, a lesson would be learned for no one.
    known = truth.is_not_null().to_numpy() & bool(pairs["open"].sum())
    taught = lesson(odds, known, truth.to_numpy()[known])
    typical = pl.Series(sigmoid(odds.typical + taught))
    return pairs.with_columns(probability=fixed.fill_null(typical), shared=odds.shared + taught)


def _in_percent(share: pl.Expr) -> pl.Expr:
    """A few are not rounded to none, nor most to all."""
    return (
        pl.when(share.is_between(0, 0.01, "none"))
        .then(pl.lit("under 1"))
        .when(share.is_between(0.99, 1, "none"))
        .then(pl.lit("over 99"))
        .otherwise((share * 100).round().cast(pl.Int32).cast(pl.String))
    )


def pair_reason() -> pl.Expr:
    """What the counts of `judged_pairs` say, in words."""
    unit = pl.when(category=VERB).then(pl.lit("clause")).otherwise(pl.lit("use"))
    return pl.format(
        "{} has {} in {} of {} {}; other {}s in {}%",
        "verb",
        pl.col("marker").replace("", "a bare phrase"),
        "having",
        "clauses",
        unit + pl.when(pl.col("clauses") == 1).then(pl.lit("")).otherwise(pl.lit("s")),
        "category",
        _in_percent(pl.col("others")),
    )


def described_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """Add to `judged_pairs` the `reason`, and what most of a pair's candidates are `decided_by`."""
    decided_by = (
        pl.when(_ANSWER.is_not_null())
        .then(pl.lit("answer"))
        .when(pl.col("by_treebank").is_not_null())
        .then(pl.lit("treebank"))
        .when(2 * pl.col("open") < pl.col("count"))
        .then(pl.lit("rules"))
        .otherwise(pl.lit("evidence"))
    )
    # A rule's verdicts count as certain.
    by_rules = (pl.col("by_rule") + pl.col("open") * pl.col("probability")) / pl.col("count")
    probability = pl.when(decided_by.is_in(["rules", "evidence"])).then(by_rules)
    return pairs.select(
        *(*PAIR, "count", "clauses"),
        probability=probability.otherwise("probability").round(3),
        decided_by=decided_by,
        reason=pair_reason(),
        category="category",
    )


class Decider:
    """Decides the candidates of one category. It holds little, as it is sent to other processes.

    `marking_files` are the numbers of the files in which the treebank marks any argument.
    """

    def __init__(
        self, odds: Odds, pairs: pl.DataFrame, cues: Sequence[CueRule], marking_files: list[int]
    ) -> None:
        self._pairs = (
            pairs.with_columns(_PAIR_KEY)
            .drop(*PAIR_KEY, "count", "open", "by_rule", "probability")
            .sort("key")
        )
        self._nouns = odds.nouns.select("ratio", key=pl.col("noun").hash()).sort("key")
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

    def __call__(self, candidates: pl.DataFrame) -> pl.DataFrame:
        rows = candidates.select("file", "settled", "bar").hstack(self._pairs_of(candidates))
        weighed = (
            self._weighed(candidates, rows) if self._is_enough else without_evidence(candidates)
        )
        is_unmarked = _OPEN & pl.col("file").is_in(self._marking_files)
        is_known = _OPEN & pl.col("by_treebank").is_not_null()
        answered = pl.when(_ANSWER).then(pl.lit("an argument")).otherwise(pl.lit("an adjunct"))
        # The first that applies: its test, the probability and the reason.
        grounds = [
            (_ANSWER.is_not_null(), _ANSWER.cast(pl.Float64), ANSWERED + answered),
            (is_unmarked, pl.lit(0.0), pl.lit("the treebank marks its arguments, and not this")),
            (is_known, pl.col("by_treebank"), pl.col("as_marked")),
            (_OPEN, pl.lit(weighed["probability"]), pl.lit(weighed["reason"])),
        ]
        probability = pl.coalesce(pl.when(test).then(chance) for test, chance, _ in grounds)
        return rows.select(
            is_argument=pl.coalesce(probability > pl.col("bar"), "settled"),
            probability=probability.round(3),
            reason=pl.coalesce(pl.when(test).then(words) for test, _, words in grounds),
        )

    def _pairs_of(self, candidates: pl.DataFrame) -> pl.DataFrame:
        """Return what is known of each candidate's pair. Its counts are worded once for each."""
        keys = candidates.select(_PAIR_KEY).to_series()
        first, place = distinct_digests(keys.to_numpy())
        pairs = candidates.select(PAIR_KEY)[first].hstack(_rows_of(self._pairs, keys[first]))
        pairs = pairs.with_columns(counts=pair_reason())
        share = _in_percent(pl.col("by_treebank"))
        as_marked = pl.format("{}; a treebank marks {}% of them", "counts", share)
        return pairs.select("answer", "by_treebank", "shared", "counts", as_marked=as_marked)[place]

    def _weighed(self, candidates: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
        """The reason has the counts, and the candidate's own strongest sign for the outcome."""
        distances = self.candidate_values(candidates).cast(pl.Float64).to_numpy() - self._centres
        parts = distances * [term.weight for term in self._terms.values()]
        probability = sigmoid(rows["shared"].to_numpy() + parts.sum(1))
        towards = np.where(probability > rows["bar"].to_numpy(), 1, -1)[:, None]
        words = np.arange(len(self._terms)) + len(self._terms) * (distances < 0)
        force = parts * towards * self._words.is_not_null().to_numpy()[words]
        strongest = np.take_along_axis(words, force.argmax(1)[:, None], 1).ravel()
        sign = self._words[np.where(force.max(1) > _WORTH_SAYING, strongest, -1)]
        reason = pl.concat_str("counts", pl.lit(sign), separator="; ", ignore_nulls=True)
        return rows.select(probability=probability, reason=reason)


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
            pairs = listed((" ".join(pair).strip() for pair in idle.select(PAIR).rows()), 8)
            self.warn(f"the corpus has no candidate for the answers on {pairs}")
        odds = {c: Odds(evidence.of_category(c), self.model) for c in rules.categories}
        judged = {category: judged_pairs(odds[category], answers) for category in odds}
        tables = (evidence.pairs, evidence.verbs, evidence.nouns, answers)
        sums = [table.select(sorted(table.columns)).hash_rows().sum() for table in tables]
        facts = f"{sums} {self.model.model_dump_json()}"
        decider = Deciders(
            {c: Decider(odds[c], judged[c], rules.cues, marking_files) for c in odds}
        )
        digest = xxh3_128_hexdigest(facts.encode())
        seen = pl.concat(judged.values()).join(
            of_corpus.pairs, PAIR_KEY, how="semi", maintain_order="left"
        )
        return Weighed(evidence, self.model, seen.drop("shared"), decider, digest)
