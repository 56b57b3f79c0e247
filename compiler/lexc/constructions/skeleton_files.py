"""Read clause skeletons in Sass's notation: `take SUBJ:nobody OBJ into:consideration`."""

from pathlib import Path

import polars as pl

from lexc.constructions.scores import Skeletons
from lexc.corpus.prose import decoded_blocks
from lexc.errors import LexcError


def read_skeletons(path: Path, encoding: str = "utf-8") -> Skeletons:
    """A line may start with a count and a tab. `#` starts a line of comment."""
    text = pl.col("text")
    count = text.str.extract(r"^([0-9]{1,12}) *\t").cast(pl.Int64)
    lines = (
        pl.Series("text", ["".join(decoded_blocks(path, encoding))])
        .str.split("\n")
        .explode()
        .to_frame()
        .with_row_index("line", 1)
        .with_columns(text.str.replace_all("\ufeff", "").str.normalize("NFC").str.strip_chars())
        .filter(text != "", ~text.str.starts_with("#"))
        .select(
            "line",
            count=count.fill_null(1),
            words=text.str.replace(r"^[0-9]{1,12} *\t", "").str.extract_all(r"\S+"),
        )
        .with_columns(verb=pl.col("words").list.first())
    )
    if lines.is_empty():
        raise LexcError(f"{path}: the file has no skeleton")
    _refuse(
        path,
        lines.filter(pl.col("verb").str.contains(r"^[-+]?[\d.,]+$")),
        "verb",
        "is neither a verb nor a whole count with a tab after it",
    )
    _refuse(
        path,
        lines.filter(pl.col("verb").str.contains(r"[:\p{Cc}]|^[\d\"]+[,;]")),
        "verb",
        "is no verb",
    )
    lines = lines.filter(pl.col("count") > 0)
    slots = (
        lines.with_row_index("skeleton")
        .select("skeleton", "line", word=pl.col("words").list.slice(1))
        .explode("word")
        .drop_nulls()
    )
    _refuse(
        path, slots.filter(pl.col("word").str.contains(r"^:|^[^:]*:$|\p{Cc}")), "word", "is no slot"
    )
    parts = (
        pl.col("word").str.splitn(":", 2).struct.rename_fields(["name", "filler"]).struct.unnest()
    )
    return Skeletons(lines.select("verb", "count"), slots.select("skeleton", parts, literal=False))


def _refuse(path: Path, wrong: pl.DataFrame, column: str, problem: str) -> None:
    if len(wrong):
        raise LexcError(
            f"{path}:{wrong['line'][0]}: `{wrong[column][0][:40]}` {problem}",
            "a line is `take SUBJ OBJ:part in`, with or without a count and a tab before it",
        )
