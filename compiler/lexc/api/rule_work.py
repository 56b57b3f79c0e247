"""Write rules with a corpus at hand."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import polars as pl

from lexc.api.inputs import Tabular, corpus_of
from lexc.api.rules import Categories, Rules, category_names, compile, pack_of
from lexc.authoring.audit import Audit, audit_pack
from lexc.authoring.explanation import Explanation, explain_sentence
from lexc.authoring.new_tests import append_test
from lexc.authoring.query import Search
from lexc.authoring.remarks import Remark as Remark
from lexc.authoring.starter import Survey, take_survey, write_starter
from lexc.authoring.test_run import Tested, run_cases
from lexc.corpus.corpus import Corpora
from lexc.corpus.options import Reading


def survey_tables(corpora: Corpora, **reading: Unpack[Reading]) -> Survey:
    return take_survey(corpus_of(corpora, reading))


@Tabular
def survey(corpora: Corpora, **reading: Unpack[Reading]) -> pl.DataFrame:
    """Return what hangs under the corpus's verbs, with a `section` for each kind of thing."""
    found = survey_tables(corpora, **reading)
    tables = (found.tables | {"metadata": found.metadata}).items()
    parts = (table.select(pl.lit(name).alias("section"), pl.all()) for name, table in tables)
    return pl.concat(parts, how="diagonal")


def init(
    language: str,
    corpora: Corpora,
    output: str | Path | None = None,
    *,
    from_scratch: bool = False,
    **reading: Unpack[Reading],
) -> list[Path]:
    """Write a pack that builds as it is, by default in a folder named for the language.

    It starts from the language's bundled pack, if there is one, unless it is `from_scratch`.
    """
    return write_starter(language, corpus_of(corpora, reading), output, from_scratch)


def search(
    pattern: str,
    corpora: Corpora,
    by: str | Sequence[str] = (),
    rules: Rules | None = None,
    *,
    categories: Categories = None,
    **reading: Unpack[Reading],
) -> Search:
    """As `query`, for a caller that takes the matches in parts."""
    fields, pack = [by] if isinstance(by, str) and by else by, pack_of(rules) if rules else None
    return Search.of(pattern, fields, corpus_of(corpora, reading), pack, category_names(categories))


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
    found = search(pattern, corpora, by, rules, categories=categories, **reading)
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
    """With `rule`, give every miss of the rules that have it in their titles."""
    return explain_sentence(
        compile(rules, categories=categories), corpus_of(corpora, reading), sentence, rule
    )


def audit(
    rules: Rules, corpora: Corpora, *, categories: Categories = None, **reading: Unpack[Reading]
) -> Audit:
    """Return the rules that never fire or are shadowed, and the words that no rule claims."""
    return audit_pack(pack_of(rules), corpus_of(corpora, reading), category_names(categories))


def run_tests(rules: Rules, name: str = "") -> Tested:
    """Run the tests that have `name` in their `sent_id`."""
    return run_cases(compile(rules), name)


def add_test(
    rules: Rules, corpora: Corpora, sentence: str, **reading: Unpack[Reading]
) -> tuple[Path, list[str]]:
    """Append a corpus sentence to the pack's tests. Return the file, and what it expects."""
    return append_test(pack_of(rules), corpus_of(corpora, reading), sentence)
