"""The comments of a corpus that say something of a sentence or of its document."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lexc.conllu import chunks
from lexc.conllu.lines import fields_of

DOCUMENT = "doc"
# A comment may follow a byte order mark or a blank.
_FIRST_BYTES = list(b"# \xef")
_COMMENT = r"^[\s\ufeff]*#\s*(?P<name>[^=]*?)\s*(?:=\s*(?P<value>.*?))?\s*$"
_OPENING = r"^newdoc(?:$|\s|_id$)"
_OF_DOCUMENT = r"^(?:meta::|newdoc\s+)"


def as_key(name: pl.Expr) -> pl.Expr:
    """Spell a comment's or a column's name so that a pattern can."""
    return name.str.replace_all(r"[^\w:-]+", "_").str.replace_all("-([0-9])", "_$1")


def folded_key(key: pl.Expr) -> pl.Expr:
    """Keys that differ only in capitals, or in the signs around them, are one key."""
    return key.str.to_lowercase().str.strip_chars("_:")


def folded_keys(keys: Iterable[str]) -> list[str]:
    return (
        pl.select(folded_key(pl.lit(pl.Series(list(keys), dtype=pl.String)))).to_series().to_list()
    )


def read_comments(paths: Sequence[Path]) -> Iterator[pl.DataFrame]:
    """Yield each comment's `key` and `value`, with the `file` and `line` of its sentence.

    It `opens` a document if it is `# newdoc`. It is `of_document` if it says so itself; and
    `leads` if it stands with `# newdoc`, ahead of what is plainly about the first sentence.
    """
    batch: list[tuple[NDArray[np.int32], NDArray[Any], pl.Series]] = []
    size = 0
    for file, path in enumerate(paths):
        for chunk in chunks.read_chunks(path):
            if chunk.first_line == 1:
                chunks.declared_columns(chunk, path, ())
            if size > chunks.CHUNK_BYTES:
                yield _parsed(batch)
                batch, size = [], 0
            fields = fields_of(chunk, path, [1])
            rows = np.flatnonzero(np.isin(fields.first_bytes, _FIRST_BYTES))
            lines = rows + chunk.first_line - 1
            batch.append((np.full(len(rows), file, np.int32), lines, fields.lines(rows)))
            size += len(chunk.text)
    none = np.zeros(0, np.int32)
    yield _parsed(batch or [(none, none, pl.Series(dtype=pl.String))])


def _parsed(batch: list[tuple[NDArray[np.int32], NDArray[Any], pl.Series]]) -> pl.DataFrame:
    files, lines, texts = zip(*batch, strict=True)
    table = pl.DataFrame({"file": np.concatenate(files), "line": np.concatenate(lines)})
    # Most of the bytes are in `# text`, of which only the place matters.
    text = pl.concat(texts).str.replace(r"(?s)^# text =.*", "# text")
    name, line, sentence = pl.col("name"), pl.col("line").cast(pl.Int64), ("file", "line")
    follows = ((line.diff() == 1) & (pl.col("file").diff() == 0)).fill_null(False)
    is_of_sentence = name.str.contains(r"^(?:sent_id|text$|newpar)")
    key = name.str.replace(r"^newdoc(?:[\s_]+id)?$", DOCUMENT).str.replace(_OF_DOCUMENT, "")
    return (
        table.hstack(text.str.normalize("NFC").str.extract_groups(_COMMENT).struct.unnest())
        .drop_nulls("name")
        .with_columns(
            pl.when(~follows).then(line).forward_fill(), opens=name.str.contains(_OPENING)
        )
        .with_columns(in_opening=pl.col("opens").any().over(sentence))
        .with_columns(leads=pl.col("in_opening") & ~is_of_sentence.cum_max().over(sentence))
        .filter(pl.col("opens") | (pl.col("value") != ""), ~name.is_in(["text", "sent_id", ""]))
        .filter(~name.str.starts_with("global."))
        .select(
            *(*sentence, "value", "opens", "in_opening", "leads"),
            key=as_key(key),
            of_document=pl.col("opens") | name.str.contains(_OF_DOCUMENT),
        )
    )
