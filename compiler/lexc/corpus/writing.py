"""Write words as CoNLL-U."""

import numpy as np
import polars as pl

from lexc.corpus.lines import STANDARD_COLUMNS
from lexc.corpus.tokens import SPACING, Tokens


def word_lines(words: pl.DataFrame, *groups: str) -> pl.DataFrame:
    """Return the `lines` and `text` of each `sentence`. A column that is missing is empty."""
    fields = (
        pl.col(name).cast(pl.String).str.replace_all(r"[\t\r\n]", " ").replace("", None)
        if name in words
        else pl.lit(None, pl.String)
        for name in STANDARD_COLUMNS
    )
    line = pl.concat_str((field.fill_null("_") for field in fields), separator="\t")
    text = (pl.col("form") + pl.col(SPACING)).str.join().str.replace_all(r"\s+", " ")
    return (
        words.with_columns(line=line)
        .group_by(*groups, "sentence", maintain_order=True)
        .agg(lines=pl.col("line").str.join("\n"), text=text.str.strip_chars())
    )


def as_conllu(tokens: Tokens) -> str:
    sentences = word_lines(tokens.words_of(np.arange(len(tokens.sentences))))
    name = ("# sent_id = " + pl.lit(tokens.sentences["sent_id"]) + "\n").fill_null("")
    block = pl.format("{}# text = {}\n{}\n\n", name, "text", "lines")
    return str(sentences.select(block.str.join()).item())
