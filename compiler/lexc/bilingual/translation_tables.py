"""A table of words and their translations, whose columns are told by the words in them."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from lexc.errors import LexcError
from lexc.system.tables import read_cells
from lexc.word_forms import folded

_PART = r"[^\s;/,；，、](?:[^;/,；，、]*[^\s;/,；，、])?"
_MAX_COLUMNS = 1000
# Of the share of known words in a language's best column, another of its columns has this much.
_LIKE_ENOUGH = 1 / 3


class TranslationTable:
    """Each column has a `row` and a `text` for each part of a cell. A header is one more row."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        rows = pl.Series("text", read_cells(path, encoding=encoding), pl.List(pl.String))
        width = max(rows.list.len())
        if width > _MAX_COLUMNS:
            raise LexcError(
                f"{path}: a row has {width:,} cells, and lexc reads up to {_MAX_COLUMNS:,}",
                "put a word's translations into one cell, parted by slashes",
            )
        cells = rows.to_frame().with_row_index("row")
        columns = (
            cells.with_columns(
                pl.col("text").list.get(number, null_on_oob=True).str.extract_all(_PART)
            )
            .explode("text")
            .drop_nulls()
            for number in range(width)
        )
        self.columns = [column for column in columns if len(column)]

    def known(self, column: int, vocabulary: pl.Series) -> pl.Series:
        """Whether each of a column's different words is in the folded `vocabulary`."""
        return folded(self.columns[column]["text"].unique()).is_in(vocabulary.implode())

    def of_language(
        self, best: int, vocabulary: pl.Series, apart_from: int | None = None
    ) -> list[int]:
        """Return the columns that are like the `best` one of a language."""
        known = self.known(best, vocabulary)
        least, found = _LIKE_ENOUGH * int(known.sum()) / len(known), [best]
        for number in sorted(set(range(len(self.columns))) - {best, apart_from}):
            known = self.known(number, vocabulary)
            # A column of a few labels, such as `verb`, holds no translations.
            is_varied = 2 * len(known) > len(self.columns[number])
            if is_varied and known.sum() > least * len(known):
                found.append(number)
        return found

    def pairs(self, first: Sequence[int], second: Sequence[int]) -> pl.DataFrame:
        """Return each `text` in some columns with each `translation` in others, row by row."""
        left, right = (pl.concat(self.columns[n] for n in side) for side in (first, second))
        joined = left.join(right.rename({"text": "translation"}), on="row", maintain_order="left")
        return joined.sort("row", maintain_order=True).drop("row")
