"""Find the parallel predicates of a sentence-aligned corpus."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from lexc.acquire.bilingual.dictionaries import read_dictionary
from lexc.acquire.bilingual.evidence import Evidence, Layout
from lexc.acquire.bilingual.likeness import SIDES
from lexc.acquire.bilingual.linking import link_clauses
from lexc.acquire.bilingual.sides import PairBy, Side, pair_sentences, plain_words
from lexc.api.checking import compiled
from lexc.api.inputs import Corpora, Reading, open_corpus
from lexc.api.matching import to_pandas, warn_about
from lexc.corpus.reader import CorpusReader, ShardPlace
from lexc.corpus.tokens import Tokens
from lexc.errors import LexcError
from lexc.match.clause_table import FRAME, ClauseTable
from lexc.match.matcher import Matcher
from lexc.model.correspondences import find_correspondences
from lexc.model.packs import find_pack
from lexc.model.rules import RuleSet

if TYPE_CHECKING:
    import pandas as pd


def _open_side(
    rules: str | Path, corpora: Corpora, reading: Reading
) -> tuple[RuleSet, CorpusReader]:
    rule_set = compiled(find_pack(rules, reading.root))
    columns = rule_set.columns | {"form", "head"}
    return rule_set, open_corpus(corpora, columns, reading, rule_set.language)


def _read_side(rules: RuleSet, reader: CorpusReader, reading: Reading) -> Side:
    matcher = Matcher(rules)

    def work(tokens: Tokens, place: ShardPlace) -> tuple[ClauseTable, pl.DataFrame]:
        table, solver = matcher.run(tokens, place)
        return table, plain_words(solver.tokens)

    side = Side.of(reader.map(work, reading.on_progress), reader.names)
    warn_about(reader)
    return side


@dataclass(frozen=True)
class Parallel:
    """Each sequence has the source's and then the target's, or is empty."""

    rules: Sequence[str | Path]
    corpora: Sequence[Corpora]
    dictionary: str | Path
    correspondences: str | Path | None = None
    pair_by: PairBy | None = None
    parsers: Sequence[str | None] = ()
    schemes: Sequence[str | None] = ()

    def readings(self, shared: Reading) -> list[Reading]:
        for option, given in (("--parser", self.parsers), ("--scheme", self.schemes)):
            if len(given) not in (0, 2):
                raise LexcError(f"give `{option}` twice: for the first side, and for the second")
        neither = (None, None)
        return [
            replace(shared, parser=parser, scheme=scheme, one_per_line=bool(parser))
            for parser, scheme in zip(self.parsers or neither, self.schemes or neither, strict=True)
        ]


class Alignment:
    def __init__(self, inputs: Parallel, reading: Reading) -> None:
        self.reading, self.pair_by = reading, inputs.pair_by
        self.dictionary = reading.root / Path(inputs.dictionary).expanduser()
        if not self.dictionary.is_file():
            raise LexcError(f"there is no dictionary at {os.path.normpath(self.dictionary)}")
        self.opened = list(map(_open_side, inputs.rules, inputs.corpora, inputs.readings(reading)))
        packs = [rules for rules, _ in self.opened]
        self.stated = find_correspondences(inputs.correspondences, packs, reading.root)

    @cached_property
    def sides(self) -> list[Side]:
        return [_read_side(rules, reader, self.reading) for rules, reader in self.opened]

    @cached_property
    def partners(self) -> np.ndarray:
        return pair_sentences(self.sides[0], self.sides[1], self.pair_by)

    def evidence(self) -> Evidence:
        pair_of = np.arange(len(self.partners)), np.argsort(self.partners)
        layouts = list(map(Layout, self.sides, pair_of))
        known = [
            pl.concat([side.words["lemma"], side.clauses["lemma"]]).unique() for side in layouts
        ]
        return Evidence(layouts, read_dictionary(self.dictionary, known), self.stated.rules)

    @cached_property
    def links(self) -> pl.DataFrame:
        return link_clauses(self.evidence())

    def records(self) -> pl.DataFrame:
        def clauses(side: Side, name: str) -> pl.Series:
            found = side.table.clauses[self.links[f"{name}_clause"]]
            sentences = side.table.sentences[found["sentence"]]
            file = pl.Series(side.files).gather(sentences["file"])
            sent_id = sentences.select(
                pl.col("sent_id").fill_null(pl.format("{}:{}", file, "line"))
            )
            return found.select(*sent_id, "id", "lemma", FRAME).to_struct(name)

        return self.links.select(*map(clauses, self.sides, SIDES), "score", in_dictionary="listed")


def align(
    rules_a: str | Path,
    corpus_a: Corpora,
    rules_b: str | Path,
    corpus_b: Corpora,
    dictionary: str | Path,
    *,
    correspondences: str | Path | None = None,
    pair_by: PairBy | None = None,
    parsers: Sequence[str] = (),
    schemes: Sequence[str] = (),
    **reading: Any,
) -> "pd.DataFrame":
    """Return a row for each pair of parallel predicates."""
    inputs = Parallel(
        (rules_a, rules_b),
        (corpus_a, corpus_b),
        dictionary,
        correspondences,
        pair_by,
        parsers,
        schemes,
    )
    found = Alignment(inputs, Reading(**reading)).records()
    return to_pandas(found.unnest(*SIDES, separator="."))
