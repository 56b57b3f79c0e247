"""What lexc needs of a parser. Its library is imported only where it runs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, run_starts
from lexc.conllu.tokens import FUSED, NO_SPACE, SPACING, word_lines


class Mode(StrEnum):
    """What a passage is. `WORDS` has a tab after each word, and a space first if one follows it."""

    PROSE = "prose"
    SENTENCE = "sentence"
    WORDS = "words"


@dataclass(frozen=True)
class Parser(ABC):
    """`identity` changes with the model. `relations` are those it can give, if it tells."""

    model: str
    language: str
    identity: str
    relations: frozenset[str]

    @abstractmethod
    def parse(self, passages: Sequence[str], mode: Mode) -> list[list[str]]:
        """Return each passage's sentences, as CoNLL-U with no `sent_id`."""

    def claims_gpu(self) -> bool:
        """Whether this process will parse on a GPU, and so needs no others."""
        return False


def words_and_spaces(passage: str) -> tuple[list[str], list[bool]]:
    parts = passage.split("\t")[:-1]
    return [p[:-1] if p.endswith(" ") else p for p in parts], [p.endswith(" ") for p in parts]


def sentences_by_passage(words: pl.DataFrame, passages: int, mode: Mode) -> list[list[str]]:
    """`words` has CoNLL-U's text columns, `passage`, `sentence`, `spaced`, and `head` as a row.

    It may have `FUSED`. Whitespace is no word, unless the words were given. A second root
    hangs under the first.
    """
    words = words if FUSED in words else words.with_columns(pl.lit(None, pl.String).alias(FUSED))
    head = words["head"].to_numpy().copy()
    blank = (words["form"].str.strip_chars() == "").to_numpy() & (mode is not Mode.WORDS)
    while len(under_blank := np.flatnonzero((head != NO_ROW) & blank[head])):
        head[under_blank] = head[head[under_blank]]
    ends_passage = np.roll(run_starts(words["passage"].to_numpy()), -1)
    spaced = words["spaced"].to_numpy() | np.roll(blank, -1)
    spaced |= ends_passage & (mode is not Mode.WORDS)

    numbered = words.with_columns(is_root=head == NO_ROW, kept=~blank, spaced=spaced)
    numbered = numbered.with_columns(id=pl.col("kept").cum_sum().over("sentence"))
    root = pl.col("id").filter("is_root").first().over("sentence")
    when_main = pl.when(pl.col("id") == root)
    table = (
        numbered.with_columns(head=numbered["id"].gather(head))
        .filter("kept")
        .with_columns(
            head=when_main.then(0).when("is_root").then(root).otherwise("head"),
            deprel=when_main.then(pl.lit("root"))
            .when("is_root")
            .then(pl.lit("dep"))
            .otherwise("deprel"),
            misc=pl.when(~pl.col("spaced") & pl.col(FUSED).is_null()).then(pl.lit(NO_SPACE)),
            upos=pl.col("upos").replace("SPACE", "X"),
            **{SPACING: pl.when("spaced").then(pl.lit(" ")).otherwise(pl.lit(""))},
        )
    )
    block = pl.col("text") + "\n" + pl.col("lines")
    found = dict(word_lines(table, "passage").group_by("passage").agg(block).iter_rows())
    return [found.get(number, []) for number in range(passages)]
