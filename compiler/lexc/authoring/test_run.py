"""Run a pack's test sentences, and add a corpus's sentence to them."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from lexc.authoring.expectations import (
    SENSE,
    Case,
    ClauseRecord,
    StatedCandidate,
    phrases_of,
    read_cases,
)
from lexc.authoring.explanation import clauses_of, draw_tree, find_sentence
from lexc.conllu.blocks import sentence_lines
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import ALL_COLUMNS, Tokens, word_lines
from lexc.corpus.corpus import Corpus
from lexc.corpus.metadata import Metadata, keys_among, selection_of
from lexc.errors import LexcError
from lexc.match.candidates import Undecided, without_evidence
from lexc.match.matcher import Matcher
from lexc.match.rewrites import rewrite
from lexc.model.compiler import compiled
from lexc.model.frames import HEADS
from lexc.model.packs import Pack
from lexc.model.patterns import META
from lexc.model.rule_set import RuleSet
from lexc.system.outputs import check_outside_versions
from lexc.system.text import read_text, replace_file
from lexc.valency.analysis import Analysis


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
    if pack.path.is_dir():
        return pack.path / "tests.conllu"
    return pack.path.with_suffix(".tests.conllu")


def test_files(pack: Pack) -> list[Path]:
    others = sorted(pack.path.glob("[!.]*tests.conllu")) if pack.path.is_dir() else []
    return [path for path in (main_test_file(pack), *others) if path.exists()]


def run_cases(rule_set: RuleSet, name: str, files: Sequence[Path] = ()) -> Tested:
    """Run the tests that have `name` in theirs, from the pack's files or else from `files`."""
    pack = rule_set.pack
    rule_set = rule_set.only(HEADS)
    titles = [rule.title for rule in rule_set.rules]
    labels = {rule.label for rule in rule_set.labels} | {SENSE for _ in rule_set.senses}
    outcomes = []
    fired: set[str] = set()
    missed: set[str] = set()
    for path in files or test_files(pack):
        cases = [case for case in read_cases(path, titles, labels) if name in case.name]
        if not cases:
            continue
        categories = {expected.category for case in cases for expected in case.expectations}
        clauses, trees = _match(rule_set.chosen(categories), path, cases)
        for case in cases:
            outcomes.append(_outcome(case, clauses[case.line], trees[case.line]))
            if outcomes[-1].status == "passed":
                for _, clause in case.pairs(clauses[case.line]):
                    fired.update(clause["rules"] if clause else ())
                missed.update(case.near_misses)
    if not outcomes:
        raise LexcError(
            f"`{pack.name}` has no test" + (f" with `{name}` in its name" if name else ""),
            f"put sentences with `# expect = VERB: FRAME` in {main_test_file(pack)}",
        )
    to_test = [] if name else _titles_in_pack(rule_set)
    without_test = [title for title in to_test if title not in fired]
    return Tested(outcomes, without_test, [title for title in to_test if title not in missed])


def _titles_in_pack(rule_set: RuleSet) -> list[str]:
    """Name the rules in the pack's own files, and in those of its subfolders that it imports."""
    pack = rule_set.pack
    inner = {pack.label(file) for file in pack.path.glob("*/*.rules")}
    # Its own files are read first. A bundled one may have the name of one of them.
    sources = set(rule_set.sources[: len(pack.files)])
    sources.update(source for source in rule_set.sources if source.name in inner)
    return [rule.title for rule in rule_set.matching_rules if rule.span.source in sources]


def _outcome(case: Case, clauses: list[ClauseRecord], words: pl.DataFrame) -> CaseOutcome:
    problems = case.problems(clauses)
    if case.known_gap is None:
        status = "failed" if problems else "passed"
    else:
        status = "known gap" if problems else "gap closed"
        problems = problems or ["this known gap now passes: remove its `known_gap` comment"]
    place = f"{os.path.normpath(case.path)}:{case.line}"
    return CaseOutcome(case.name, place, status, problems, draw_tree(words))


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
    selection = None
    if keys:
        selection = selection_of(Metadata([path], [str(path)], None, lambda _: None), keys)
    shards = Shards([path], rules.columns, selection=selection)
    matcher = Matcher(rules)
    clauses: dict[int, list[ClauseRecord]] = defaultdict(list)

    def work(tokens: Tokens, place: ShardPlace) -> pl.DataFrame:
        undecided, _ = matcher.start(tokens, place)
        table = Matcher(rules, partial(_as_stated, cases, undecided)).finish(undecided)
        acted = table.touches().group_by("clause").agg(rules=pl.format("{} {}", "kind", "name"))
        return table.nested([str(path)]).join(acted, on="clause", maintain_order="left")

    def words(tokens: Tokens, _: int) -> pl.DataFrame:
        found = rewrite(rules, tokens, path).words_of(np.arange(len(tokens.sentences)))
        return found.with_columns(tokens.sentences["line"].gather(found["sentence"]))

    for clause in pl.concat(shards.map(work)).to_dicts():
        clauses[clause["line"]].append(clause)
    trees = pl.concat(shards.revisit(range(len(shards.stored)), ALL_COLUMNS, words))
    return clauses, {line: tree for (line,), tree in trees.group_by("line")}


def as_test(analysis: Analysis, sentence: Tokens) -> tuple[str, list[str]]:
    """Return a sentence with comments that expect what `explain` shows, and those comments."""
    name, file = sentence.sentences.select("sent_id", "file").row(0)
    path = Path(analysis.shards.names[file])
    clauses = clauses_of(analysis.matcher, sentence, analysis.shards.names)
    expected = [f"# expect = {clause['notation']}" for clause in clauses]
    expected += map(str, _decided_by_corpus(analysis, sentence, path))
    lines = [
        *([f"# sent_id = {name}"] if name else []),
        word_lines(sentence.words_of(np.array([0])))["text"].item(),
        f"# source = {' '.join(path.name.split())}",
        *_metadata_read(analysis, sentence),
        *expected,
        sentence_lines(sentence, analysis.shards.paths[file]),
    ]
    return "\n".join(lines), expected


def _decided_by_corpus(
    analysis: Analysis, sentence: Tokens, path: Path
) -> Iterator[StatedCandidate]:
    """Yield the candidates that a test, which stands alone, would otherwise decide differently."""
    undecided, _ = analysis.matcher.start(sentence, ShardPlace(0, 0, path))
    candidates = undecided.candidates
    if analysis.weighed is None or candidates.is_empty():
        return
    phrases = phrases_of(undecided.table)
    verdicts = analysis.weighed.decider(candidates)["is_argument"]
    differs = verdicts.ne_missing(without_evidence(candidates)["is_argument"])
    decided = candidates.select("row", "settled", verdicts).filter(differs)
    for row, settled, in_corpus in decided.rows():
        phrase = phrases[row]
        stated = StatedCandidate(phrase.verb, phrase.word, in_corpus, is_answer=settled is not None)
        if sum(map(stated.is_about, phrases)) > 1:
            stated = replace(stated, verb=phrase.numbered_verb, word=phrase.numbered_word)
        yield stated


def _metadata_read(analysis: Analysis, sentence: Tokens) -> Iterator[str]:
    """Yield a comment for each key of the sentence's metadata that a rule tests."""
    for key in keys_among(analysis.rules.columns):
        value = sentence.column(META + key).texts(np.array([0])).item()
        if value is not None and key != "sent_id":
            yield f"# {key} = {' '.join(value.split())}"


def append_test(pack: Pack, corpus: Corpus, sentence: str) -> tuple[Path, list[str]]:
    check_own(pack)
    analysis = Analysis(compiled(pack, corpus.warn), corpus, also=ALL_COLUMNS)
    return append_sentence(analysis, find_sentence(analysis, sentence)[0], sentence)


def check_own(pack: Pack) -> None:
    if pack.bundled:
        raise LexcError(
            f"`{pack.name}` is a bundled pack",
            f"add tests to a pack of your own that has `import {pack.name}`",
        )


def append_sentence(analysis: Analysis, tokens: Tokens, sentence: str) -> tuple[Path, list[str]]:
    text, expected = as_test(analysis, tokens)
    path = main_test_file(analysis.rules.pack)
    check_outside_versions(path)
    earlier = read_text(path, normalize=False).rstrip("\n") + "\n\n" if path.exists() else ""
    if text[text.index("\n1\t") :] in earlier:
        raise LexcError(f"{path} already has this sentence")
    if not expected:
        raise LexcError(f"the rules find no predicate in `{sentence}`", "`lexc explain` says why")
    replace_file(path, (earlier + text).encode())
    return path, expected
