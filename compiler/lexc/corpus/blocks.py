"""A corpus file's sentences as they are written, to be copied out with all their comments."""

from pathlib import Path

import polars as pl

from lexc.corpus.files import read_chunks


def read_lines(path: Path) -> pl.DataFrame:
    """Return each line's `text`, its `number`, and the `line` at which its sentence starts."""
    chunks = (chunk.data.decode().removesuffix("\n") for chunk in read_chunks(path))
    texts = pl.concat(pl.Series([text]).str.split("\n").explode() for text in chunks)
    text = pl.col("text").str.strip_chars("\r\ufeff")
    is_blank = text.str.strip_chars() == ""
    number = pl.col("number").cast(pl.Int64)
    start = pl.when(is_blank).then(number + 1).forward_fill().fill_null(1)
    lines = pl.DataFrame({"text": texts}).with_row_index("number", 1)
    return lines.with_columns(text, number, line=start).filter(~is_blank)


def with_comment(block: pl.Expr, comment: pl.Expr) -> pl.Expr:
    """Put a comment after a sentence's own."""
    comments = r"\A(?:\s*#.*\n)*"
    return block.str.extract(comments, 0) + "# " + comment + "\n" + block.str.replace(comments, "")
