"""Read a bilingual dictionary: CC-CEDICT, or a table of translations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import polars as pl

from lexc.errors import LexcError
from lexc.scripts import folded
from lexc.textfiles import read_cells, read_text

_CEDICT_LINE = r"^(\S+)\s+(\S+)\s+\[.*?\]\s*/(.*)/\s*$"
# CC-CEDICT's cross-references, measure words and notes.
_NO_TRANSLATION = r"^(CL:|see |surname |abbr\. |\w* ?variant of |used in |also |Taiwan pr)|\(.*?\)"
# The format's own mark of a verb.
_VERB_MARK = "^to "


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


def read_dictionary(path: Path, vocabularies: Sequence[pl.Series]) -> Dictionary:
    """The two sides' folded words show which language, or which column, is which."""
    lines = pl.Series(read_text(path).split("\n"))
    entries = lines.str.extract_groups(_CEDICT_LINE).struct.unnest().drop_nulls()
    options = [_cedict(entries)] if len(entries) else _table_readings(path)
    known = [vocabulary.implode() for vocabulary in vocabularies]

    def hits(glosses: pl.DataFrame, side: int) -> int:
        found = glosses["headword"].is_in(known[side]) & glosses["word"].is_in(known[1 - side])
        return int(found.sum())

    readings = [(hits(glosses, side), glosses, side) for glosses in options for side in (1, 0)]
    found, glosses, side = max(readings, key=lambda reading: reading[0])
    if not found:
        raise LexcError(
            f"{path}: no entry joins a word of one corpus to a word of the other",
            "give CC-CEDICT, or a table with a word and its translation in each row",
        )
    return Dictionary(glosses, side)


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
        .filter(~gloss.str.contains(_NO_TRANSLATION))
    )
    return _words(
        senses.with_columns(
            gloss.str.replace(_VERB_MARK, ""), direct=gloss.str.contains(_VERB_MARK)
        )
    )


def _table_readings(path: Path) -> list[pl.DataFrame]:
    """Any column may gloss any other. A header is one more row, which matches nothing."""
    rows = read_cells(path)
    columns = range(min(max(map(len, rows)), 4))
    schema = {"headword": pl.String, "gloss": pl.String}
    return [
        _words(
            pl.DataFrame(
                [
                    (headword, gloss)
                    for row in rows
                    if len(row) > max(own, other)
                    for headword in re.split(r"\s*[;/,；，、]\s*", row[own])
                    for gloss in re.split(r"\s*[;/,；，、]\s*", row[other])
                ],
                schema,
                orient="row",
            ).with_columns(pl.col("gloss").str.replace(_VERB_MARK, ""), direct=True)
        )
        for other, own in permutations(columns, 2)
    ]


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
