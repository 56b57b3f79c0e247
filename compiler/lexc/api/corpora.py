"""Open, parse and match a corpus."""

from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

import polars as pl

from lexc.api.inputs import Tabular, analysis_of, corpus_of
from lexc.api.rules import Categories, Rules
from lexc.corpus.corpus import Corpora, Corpus
from lexc.corpus.options import Reading
from lexc.corpus.treebank import Parsed, treebank_text, write_treebank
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


def parse_batches(
    files: Corpora, *, columns: str | None = None, **reading: Unpack[Reading]
) -> Iterator[str]:
    """Yield the CoNLL-U that `parse` would write."""
    return (text for text, _ in treebank_text(corpus_of(files, reading), columns))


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
