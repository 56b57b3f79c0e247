"""Make well-formed sentences of what a parser gives."""

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, run_starts
from lexc.conllu.output import word_lines
from lexc.conllu.tokens import FUSED, NO_SPACE, SPACING
from lexc.corpus.parser import Mode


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
