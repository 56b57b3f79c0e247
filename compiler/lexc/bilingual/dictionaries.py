"""Read a bilingual dictionary: CC-CEDICT, or a table of translations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import permutations
from pathlib import Path

import polars as pl

from lexc.errors import LexcError
from lexc.system.tables import read_cells, read_table
from lexc.system.text import read_table_text
from lexc.word_forms import folded

_PART = r"[^\s;/,；，、](?:[^;/,；，、]*[^\s;/,；，、])?"
_MAX_COLUMNS = 1000
# Of the share of known words in a language's best column, another of its columns has this much.
_LIKE_ENOUGH = 1 / 3
_CEDICT_LINE = r"^(\S+)\s+(\S+)\s+\[.*?\]\s*/(.*)/\s*$"
# Both languages have a column among so many first ones of a table.
_MAIN_COLUMNS = 4


class TranslationTable:
    """A table of translations, as a `row` and `text` for each part of a cell, header included."""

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
        least = _LIKE_ENOUGH * int(known.sum()) / len(known)
        found = [best]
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


@dataclass(frozen=True)
class Dictionary:
    """`glosses` has a `headword`, a `word` of its translations, and if that is `direct`: the main
    word of a table's cell or of a verb's gloss. `glossed` is the side of the headwords, 0 or 1.
    """

    glosses: pl.DataFrame
    glossed: int

    def translations(self) -> pl.DataFrame:
        """Return the direct pairs as `source` and `target`."""
        names = ("target", "source") if self.glossed else ("source", "target")
        pairs = self.glosses.filter("direct").select("headword", "word")
        return pairs.rename(dict(zip(pairs.columns, names, strict=True)))


def read_dictionary(
    path: Path, vocabularies: Sequence[pl.Series], encoding: str | None = None
) -> Dictionary:
    """Read a dictionary. The two sides' folded words show which language or column is which."""
    text = "" if path.suffix.lower() == ".xlsx" else read_table_text(path, encoding)
    lines = pl.Series(text.split("\n"))
    entries = lines.str.extract_groups(_CEDICT_LINE).struct.unnest().drop_nulls()
    if len(entries):
        glosses = _cedict(entries)
        found, side = _fit(glosses, vocabularies)
    else:
        found, side, glosses = _from_table(TranslationTable(path, encoding), vocabularies)
    if not found:
        raise LexcError(
            f"{path}: no entry joins a word of one corpus to a word of the other",
            "give CC-CEDICT, or a table with a word and its translation in each row",
        )
    return Dictionary(glosses, side)


def _fit(glosses: pl.DataFrame, vocabularies: Sequence[pl.Series]) -> tuple[int, int]:
    """Return how many glosses join the two sides, and the side of the headwords."""
    known = [vocabulary.implode() for vocabulary in vocabularies]
    headword = glosses["headword"]
    word = glosses["word"]
    return max(
        (int((headword.is_in(known[n]) & word.is_in(known[1 - n])).sum()), n) for n in (0, 1)
    )


@cache
def _start_of(kind: str) -> str:
    """Return the pattern that a gloss starts with if it is a `note`, or a `verb`."""
    rows = read_table(Path(str(files("lexc.rules"))) / "en-zh" / "cedict.tsv", ["start", "marks"])
    return "|".join(f"^{row.cells['start']}" for row in rows if row.cells["marks"] == kind)


def _cedict(entries: pl.DataFrame) -> pl.DataFrame:
    first, second, definitions = entries
    scripts = pl.DataFrame({"headword": pl.concat([first, second])})
    gloss = pl.col("gloss")
    senses = (
        scripts.with_columns(gloss=pl.concat([definitions, definitions]).str.split("/"))
        .explode("gloss")
        .with_columns(gloss.str.replace_all(r"\(.*?\)", "").str.split(";"))
        .explode("gloss")
        .with_columns(gloss.str.strip_chars())
        .filter(~gloss.str.contains(_start_of("note")))
    )
    return _words(
        senses.with_columns(
            gloss.str.replace(_start_of("verb"), ""), direct=gloss.str.contains(_start_of("verb"))
        )
    )


def _from_table(
    table: TranslationTable, vocabularies: Sequence[pl.Series]
) -> tuple[int, int, pl.DataFrame]:
    """Any column may gloss any other. Return the best `_fit`, and its glosses."""

    def words(headwords: list[int], glosses: list[int]) -> pl.DataFrame:
        gloss = pl.col("translation").str.replace(_start_of("verb"), "")
        return _words(
            table.pairs(headwords, glosses).select(headword="text", gloss=gloss, direct=True)
        )

    columns = permutations(range(min(len(table.columns), _MAIN_COLUMNS)), 2)
    fits = [
        (*_fit(words([glossed], [other]), vocabularies), glossed, other)
        for other, glossed in columns
    ]
    if not fits:
        return 0, 0, pl.DataFrame()
    found, side, glossed, other = max(fits, key=lambda fit: fit[0])
    headwords = table.of_language(glossed, vocabularies[side], apart_from=other)
    glosses = table.of_language(other, vocabularies[1 - side], apart_from=glossed)
    return found, side, words(headwords, [n for n in glosses if n not in headwords])


def _words(senses: pl.DataFrame) -> pl.DataFrame:
    senses = senses.with_columns(folded(senses["headword"]), folded(senses["gloss"]))
    words = pl.col("gloss").str.extract_all(r"[\w'-]+")
    return (
        senses.unique()
        .with_columns(word=words, first=words.list.first(), size=words.list.len())
        .explode("word")
        .drop_nulls("word")
        .group_by("headword", "word")
        .agg(
            direct=(pl.col("direct") & (pl.col("word") == pl.col("first"))).any(),
            weight=1 / pl.min("size"),
        )
        .sort("headword", "word")
    )
