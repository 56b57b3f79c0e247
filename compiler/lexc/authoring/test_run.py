"""Run a pack's test sentences."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from lexc.authoring.expectations import Case, ClauseRecord, phrases_of, read_cases
from lexc.authoring.explanation import draw_tree
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import ALL_COLUMNS, Tokens
from lexc.corpus.metadata import Metadata, keys_among, selection_of
from lexc.errors import LexcError
from lexc.match.candidates import Undecided, without_evidence
from lexc.match.matcher import Matcher
from lexc.match.rewrites import rewrite
from lexc.model.frames import HEADS
from lexc.model.packs import Pack
from lexc.model.rule_set import RuleSet


@dataclass(frozen=True)
class CaseOutcome:
    """`status` is `passed`, `failed`, `known gap` or `gap closed`."""

    name: str
    place: str
    status: str
    problems: list[str]
    tree: str

    @property
    def failed(self) -> bool:
        return self.status in ("failed", "gap closed")


@dataclass(frozen=True)
class Tested:
    """The lists name the pack's own rules that lack a test sentence or a near miss."""

    outcomes: list[CaseOutcome]
    without_test: list[str]
    without_near_miss: list[str]


def main_test_file(pack: Pack) -> Path:
    return (
        pack.path / "tests.conllu" if pack.path.is_dir() else pack.path.with_suffix(".tests.conllu")
    )


def test_files(pack: Pack) -> list[Path]:
    others = sorted(pack.path.glob("[!.]*tests.conllu")) if pack.path.is_dir() else []
    return [path for path in (main_test_file(pack), *others) if path.exists()]


def run_cases(rule_set: RuleSet, name: str, files: Sequence[Path] = ()) -> Tested:
    """Any `files` stand for the pack's own."""
    pack, rule_set = rule_set.pack, rule_set.only(HEADS)
    titles, labels = [r.title for r in rule_set.rules], {r.label for r in rule_set.labels}
    outcomes, fired, missed = [], set[str](), set[str]()
    for path in files or test_files(pack):
        cases = [case for case in read_cases(path, titles, labels) if name in case.name]
        categories = {expected.category for case in cases for expected in case.expectations}
        clauses, trees = _match(rule_set.chosen(categories), path, cases) if cases else ({}, {})
        for case in cases:
            own = clauses.get(case.line, [])
            outcomes.append(_outcome(case, own, trees[case.line]))
            if outcomes[-1].status == "passed":
                fired.update(rule for _, c in case.pairs(own) if c for rule in c["rules"])
                missed.update(case.near_misses)
    if not outcomes:
        raise LexcError(
            f"`{pack.name}` has no test" + (f" with `{name}` in its name" if name else ""),
            f"put sentences with `# expect = VERB: FRAME` in {main_test_file(pack)}",
        )
    # Files in a pack's subfolders are its own too, once it imports them.
    inner = {pack.label(file) for file in pack.path.glob("*/*.rules")}
    # Its own files are read first. A bundled one may have the name of one of them.
    own_files = {
        s for n, s in enumerate(rule_set.sources) if n < len(pack.files) or s.name in inner
    }
    tested = [
        rule.title for rule in rule_set.matching_rules if rule.span.source in own_files and not name
    ]
    return Tested(
        outcomes, [t for t in tested if t not in fired], [t for t in tested if t not in missed]
    )


def _outcome(case: Case, clauses: list[ClauseRecord], words: pl.DataFrame) -> CaseOutcome:
    problems = case.problems(clauses)
    if case.known_gap is None:
        status = "failed" if problems else "passed"
    else:
        status = "known gap" if problems else "gap closed"
        problems = problems or ["this known gap now passes: remove its `known_gap` comment"]
    return CaseOutcome(
        case.name, f"{os.path.normpath(case.path)}:{case.line}", status, problems, draw_tree(words)
    )


def _as_stated(cases: list[Case], undecided: Undecided, candidates: pl.DataFrame) -> pl.DataFrame:
    """Decide the candidates as their tests' comments say, and the others without evidence."""
    table = undecided.table
    phrases = phrases_of(table)
    lines = table.sentences["line"][table.clauses["sentence"]]
    stated_at = {case.line: case.candidates for case in cases}
    verdicts = []
    for row, clause, settled in candidates.select("row", "clause", "settled").rows():
        verdict = settled
        for stated in stated_at.get(lines[clause], []):
            if stated.is_about(phrases[row]) and (settled is None or stated.is_answer):
                verdict = stated.is_argument
        verdicts.append(verdict)
    return without_evidence(candidates.with_columns(settled=pl.Series(verdicts, dtype=pl.Boolean)))


def _match(
    rules: RuleSet, path: Path, cases: list[Case]
) -> tuple[dict[int, list[ClauseRecord]], dict[int, pl.DataFrame]]:
    """Return the clauses and the words of each sentence, by its first line."""
    # Unlike a corpus, the tests may lack a key that the rules ask for.
    keys = keys_among(rules.columns)
    selection = (
        selection_of(Metadata([path], [str(path)], None, lambda _: None), keys) if keys else None
    )
    matcher, shards = Matcher(rules), Shards([path], rules.columns, selection=selection)
    clauses: dict[int, list[ClauseRecord]] = defaultdict(list)

    def work(tokens: Tokens, place: ShardPlace) -> pl.DataFrame:
        undecided, _ = matcher.start(tokens, place)
        table = Matcher(rules, partial(_as_stated, cases, undecided)).finish(undecided)
        acted = table.touches().group_by("clause").agg(rules=pl.format("{} {}", "kind", "name"))
        return table.nested([str(path)]).join(acted, on="clause", maintain_order="left")

    def words(tokens: Tokens, _: int) -> pl.DataFrame:
        found = rewrite(rules, tokens, path).tokens.words_of(np.arange(len(tokens.sentences)))
        return found.with_columns(tokens.sentences["line"].gather(found["sentence"]))

    for clause in pl.concat(shards.map(work)).to_dicts():
        clauses[clause["line"]].append(clause)
    trees = pl.concat(shards.revisit(range(len(shards.stored)), ALL_COLUMNS, words))
    return clauses, {
        line: tree for (line,), tree in trees.partition_by("line", as_dict=True).items()
    }
