"""Write words as CoNLL-U."""

import numpy as np
import polars as pl

from lexc.corpus.files import STANDARD_COLUMNS
from lexc.corpus.tokens import FUSED, Tokens, as_written


def word_lines(words: pl.DataFrame, *groups: str) -> pl.DataFrame:
    """Return the `lines` and `text` of each `sentence`. A column that is missing is empty."""
    fields = (
        pl.col(name).cast(pl.String).str.replace_all(r"[\t\r\n]", " ").replace("", None)
        if name in words
        else pl.lit(None, pl.String)
        for name in STANDARD_COLUMNS
    )
    line = pl.concat_str((field.fill_null("_") for field in fields), separator="\t")
    words = words if FUSED in words else words.with_columns(pl.lit(None, pl.String).alias(FUSED))
    if words[FUSED].null_count() < len(words):
        last = pl.col("id").last().over(pl.col(FUSED).ne_missing("").cum_sum())
        token = pl.format("{}-{}\t{}" + "\t_" * 8 + "\n", "id", last, FUSED)
        line = pl.when(pl.col(FUSED) != "").then(token + line).otherwise(line)
    text = pl.col("written").str.join().str.replace_all(r"\s+", " ")
    return (
        words.with_columns(line=line, written=as_written(words, pl.col("form"), pl.col("id") < 0))
        .group_by(*groups, "sentence", maintain_order=True)
        .agg(lines=pl.col("line").str.join("\n"), text=text.str.strip_chars())
    )


def as_conllu(tokens: Tokens) -> str:
    sentences = word_lines(tokens.words_of(np.arange(len(tokens.sentences))))
    name = ("# sent_id = " + pl.lit(tokens.sentences["sent_id"]) + "\n").fill_null("")
    block = pl.format("{}# text = {}\n{}\n\n", name, "text", "lines")
    return str(sentences.select(block.str.join()).item())
