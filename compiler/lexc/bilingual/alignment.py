"""Find the parallel predicates of a sentence-aligned corpus."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from lexc.bilingual.correspondences import find_correspondences
from lexc.bilingual.dictionaries import read_dictionary
from lexc.bilingual.links import Layout, Signs, link_clauses
from lexc.bilingual.pairs import SIDES
from lexc.bilingual.sides import PairBy, Side, pair_sentences, pairing_columns, plain_words
from lexc.bilingual.word_links import encoder_links
from lexc.corpus.corpus import Corpora, Corpus
from lexc.corpus.options import Reading
from lexc.errors import LexcError
from lexc.match.frame_columns import FRAME
from lexc.model.compiler import compiled
from lexc.model.packs import Pack
from lexc.valency.analysis import Analysis


@dataclass(frozen=True)
class Parallel:
    """Each sequence has the source's and then the target's."""

    packs: Sequence[Pack]
    corpora: Sequence[Corpus]
    dictionary: Path | None
    correspondences: Pack | None = None
    pair_by: PairBy | None = None


def side_corpora(
    corpora: Sequence[Corpora],
    parsers: Sequence[str | None],
    schemes: Sequence[str | None],
    shared: Reading,
    root: Path = Path(),
) -> list[Corpus]:
    for option, given in (("--parser", parsers), ("--scheme", schemes)):
        if len(given) not in (0, 2):
            raise LexcError(f"give `{option}` twice: for the first side, and for the second")
    sides = zip(corpora, parsers or (None, None), schemes or (None, None), strict=True)
    return [
        Corpus(files, {**shared, "parser": parser, "scheme": scheme, "one_per_line": True}, root)
        for files, parser, scheme in sides
    ]


class Alignment:
    def __init__(self, inputs: Parallel) -> None:
        self.inputs, self._warn = inputs, inputs.corpora[0].warn
        self._encoder = inputs.corpora[0].encoder
        if not (inputs.dictionary or self._encoder):
            raise LexcError(
                "nothing says which words translate each other",
                "add `--embeddings FacebookAI/xlm-roberta-base`, or a `--dictionary`",
            )
        if inputs.dictionary and not inputs.dictionary.is_file():
            raise LexcError(f"there is no dictionary at {os.path.normpath(inputs.dictionary)}")
        self.packs = [compiled(pack, self._warn) for pack in inputs.packs]
        self.stated = find_correspondences(inputs.correspondences, self.packs)
        self.analyses = [
            Analysis(rules, corpus, also={"form", "head", *pairing_columns(corpus)})
            for rules, corpus in zip(self.packs, inputs.corpora, strict=True)
        ]

    @cached_property
    def sides(self) -> list[Side]:
        return [
            Side.of(analysis.map(lambda t, s, _: (t, plain_words(s.tokens))), analysis.shards.names)
            for analysis in self.analyses
        ]

    @cached_property
    def partners(self) -> np.ndarray:
        return pair_sentences(self.sides, self.inputs.pair_by, self._warn)

    @cached_property
    def signs(self) -> Signs:
        pair_of = np.arange(len(self.partners)), np.argsort(self.partners)
        layouts = list(map(Layout, self.sides, pair_of))
        known = [
            pl.concat([side.words["lemma"], side.clauses["lemma"]]).unique() for side in layouts
        ]
        encoding = self.inputs.corpora[0].encoding
        path, encoder = self.inputs.dictionary, self._encoder
        dictionary = read_dictionary(path, known, encoding) if path else None
        encoded = encoder_links(self.sides, self.partners, encoder) if encoder else None
        return Signs(layouts, dictionary, encoded, self.stated.rules)

    @cached_property
    def links(self) -> pl.DataFrame:
        return link_clauses(self.signs)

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
