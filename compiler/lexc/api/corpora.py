"""Open, parse, match and search a corpus, and try rules on it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

import polars as pl

from lexc.api.inputs import Tabular, analysis_of, corpus_of
from lexc.api.rules import Categories, Rules, category_names, compile, pack_of
from lexc.authoring.audit import Audit, audit_pack
from lexc.authoring.explanation import Explanation, explain_sentence
from lexc.authoring.query import Search
from lexc.authoring.starter import take_survey, write_starter
from lexc.authoring.test_run import Tested, append_test, run_cases
from lexc.corpus.corpus import Corpora, Corpus
from lexc.corpus.options import Reading
from lexc.corpus.treebank import Parsed, write_treebank
from lexc.errors import LexcError
from lexc.evaluation.parser_mistakes import measure_mistakes
from lexc.system.outputs import write_output
from lexc.system.sheets import as_csv
from lexc.valency.inventory import FrameSet, induce_frames


def open_corpus(corpora: Corpora, **reading: Unpack[Reading]) -> Corpus:
    """Return a corpus that any function takes. Within `with`, it keeps its worker processes."""
    return corpus_of(corpora, reading)


def parse(
    files: Corpora, output: str | Path, *, columns: str | None = None, **reading: Unpack[Reading]
) -> Parsed:
    """Write CoNLL-U to `output`, which appears whole or not at all.

    `columns`, such as `word=1,lemma=3`, converts a table of words instead of parsing.
    """
    return write_treebank(corpus_of(files, reading), Path(output).expanduser(), columns)


@Tabular
def match(
    rules: Rules, corpora: Corpora, *, categories: Categories = None, **reading: Unpack[Reading]
) -> pl.DataFrame:
    """Return the clause table: a row for each predicate, with its frame, slots and labels."""
    return pl.concat(match_batches(rules, corpora, categories=categories, **reading))


def match_batches(
    rules: Rules, corpora: Corpora, *, categories: Categories = None, **reading: Unpack[Reading]
) -> Iterator[pl.DataFrame]:
    """Yield the clause table in parts, so that a corpus of any size fits in memory."""
    return analysis_of(rules, corpora, reading, categories).records()


def induce(
    rules: Rules,
    corpora: Corpora,
    *,
    coverage: float = 0.98,
    frames: int | None = None,
    **reading: Unpack[Reading],
) -> FrameSet:
    """Return the fewest frames that cover this share of the clauses, or the best `frames`."""
    return induce_frames(analysis_of(rules, corpora, reading).tally().counts, coverage, frames)


@Tabular
def survey(corpora: Corpora, **reading: Unpack[Reading]) -> pl.DataFrame:
    """Return what hangs under the corpus's verbs, with a `section` for each kind of thing."""
    found = take_survey(corpus_of(corpora, reading))
    tables = (found.tables | {"metadata": found.metadata}).items()
    parts = (table.select(pl.lit(name).alias("section"), pl.all()) for name, table in tables)
    return pl.concat(parts, how="diagonal")


def init(
    language: str,
    corpora: Corpora,
    output: str | Path | None = None,
    *,
    from_scratch: bool = False,
    like: str | None = None,
    **reading: Unpack[Reading],
) -> list[Path]:
    """Write a pack that builds as it is, by default in a folder named for the language.

    It starts from the language's bundled pack, if there is one, unless it is `from_scratch`.
    `like` names the bundled pack of a related language to start from.
    """
    return write_starter(language, corpus_of(corpora, reading), output, from_scratch, like)


@Tabular
def query(
    pattern: str,
    corpora: Corpora,
    by: str | Sequence[str] = (),
    rules: Rules | None = None,
    *,
    categories: Categories = None,
    **reading: Unpack[Reading],
) -> pl.DataFrame:
    """Return a row for each match, or with `by`, such as `v.lemma`, for each value."""
    fields = [by] if isinstance(by, str) and by else by
    pack = pack_of(rules) if rules else None
    corpus = corpus_of(corpora, reading)
    found = Search.of(pattern, fields, corpus, pack, category_names(categories))
    return found.counts() if by else pl.concat(table for _, table in found.matches())


def explain(
    rules: Rules,
    corpora: Corpora,
    sentence: str,
    rule: str | None = None,
    *,
    categories: Categories = None,
    **reading: Unpack[Reading],
) -> Explanation:
    """Return what the rules made of a sentence; with `rule`, every miss of those so titled."""
    compiled = compile(rules, categories=categories)
    return explain_sentence(compiled, corpus_of(corpora, reading), sentence, rule)


def audit(
    rules: Rules, corpora: Corpora, *, categories: Categories = None, **reading: Unpack[Reading]
) -> Audit:
    """Return the rules that never fire or are shadowed, and the words that no rule claims."""
    return audit_pack(pack_of(rules), corpus_of(corpora, reading), category_names(categories))


@Tabular
def mistakes(
    rules: Rules, corpora: Corpora, output: str | Path | None = None, **reading: Unpack[Reading]
) -> pl.DataFrame:
    """Return how often a `parser` takes a treebank's frames for others, and write any `output`."""
    corpus = corpus_of(corpora, reading)
    rates = measure_mistakes(compile(rules), corpus)
    if output:
        path = Path(output).expanduser()
        if path.suffix.lower() != ".tsv":
            raise LexcError(f"{path} is no name for a table of mistakes", "end it in .tsv")
        write_output(path, "mistakes", as_csv(rates, "\t").encode(), corpus.files)
    return rates


def run_tests(rules: Rules, name: str = "") -> Tested:
    """Run the tests that have `name` in their `sent_id`."""
    return run_cases(compile(rules), name)


def add_test(
    rules: Rules, corpora: Corpora, sentence: str, **reading: Unpack[Reading]
) -> tuple[Path, list[str]]:
    """Append a corpus sentence to the pack's tests. Return the file, and what it expects."""
    return append_test(pack_of(rules), corpus_of(corpora, reading), sentence)
