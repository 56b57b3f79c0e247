"""Make a rule test of a corpus's sentence."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from lexc.authoring.expectations import StatedCandidate, phrases_of
from lexc.authoring.explanation import clauses_of, find_sentence
from lexc.authoring.test_run import main_test_file
from lexc.conllu.blocks import sentence_lines
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import ALL_COLUMNS, Tokens, word_lines
from lexc.corpus.corpus import Corpus
from lexc.corpus.metadata import keys_among
from lexc.errors import LexcError
from lexc.match.candidates import without_evidence
from lexc.model.compiler import compiled
from lexc.model.packs import Pack
from lexc.model.patterns import META
from lexc.system.outputs import check_outside_versions
from lexc.system.text import read_text, replace_file
from lexc.valency.analysis import Analysis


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
