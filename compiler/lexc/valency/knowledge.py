"""All that decides a corpus's candidates: its own evidence, and what the user has given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl
from xxhash import xxh3_128_hexdigest

from lexc.corpus.corpus import Corpus
from lexc.errors import LexcError, Warn, listed
from lexc.match.candidates import CUE_PREFIX
from lexc.model.rule_set import RuleSet
from lexc.valency.answers import ANSWER_SCHEMA, read_answers, spelled_as
from lexc.valency.argument_model import BUNDLED_MODEL, ArgumentModel, read_model
from lexc.valency.decisions import Decider, Deciders, judged_pairs
from lexc.valency.evidence import PAIR, PAIR_KEY, Evidence
from lexc.valency.evidence_files import read_evidence
from lexc.valency.odds import Odds


@dataclass(frozen=True)
class Weighed:
    """`evidence` includes any that was given, and `pairs` are those of the corpus itself."""

    evidence: Evidence
    model: ArgumentModel
    pairs: pl.DataFrame
    decider: Deciders
    digest: str


@dataclass(frozen=True)
class Knowledge:
    model: ArgumentModel
    answers: pl.DataFrame
    given: list[Evidence]
    warn: Warn

    @classmethod
    def of(cls, corpus: Corpus, rules: RuleSet) -> Self:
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

    def weigh(self, own: Evidence, rules: RuleSet, marking_files: list[int]) -> Weighed:
        for given in self.given:
            if lacking := {*own.pairs.columns} - {*given.pairs.columns}:
                names = listed(sorted(name.removeprefix(CUE_PREFIX) for name in lacking))
                raise LexcError(
                    f"the saved evidence has no counts for {names}",
                    "save it again with these rules",
                )
            if len(own.verbs) and not own.verbs["verb"].is_in(given.verbs["verb"].implode()).any():
                self.warn("the saved evidence has none of this corpus's verbs")
        evidence = Evidence.total([own, *self.given]) if self.given else own
        answers = self.answers.filter(pl.col("category").is_in(rules.categories))
        answers = spelled_as(evidence.pairs, answers).sort(PAIR_KEY)
        if len(idle := answers.join(evidence.pairs, PAIR_KEY, how="anti", maintain_order="left")):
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
            own.pairs, PAIR_KEY, how="semi", maintain_order="left"
        )
        return Weighed(evidence, self.model, seen.drop("shared"), decider, digest)
