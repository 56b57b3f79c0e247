"""What a corpus shows of its candidates, as counts that merge over shards and over corpora.

It can be saved as a table, for use on another corpus.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from lexc.arrays import marked
from lexc.dataframes import as_parquet, summed
from lexc.errors import LexcError
from lexc.match.candidates import CUE_PREFIX, Undecided
from lexc.system.outputs import write_output
from lexc.system.sheets import as_csv, as_typed
from lexc.system.shell import shell_command
from lexc.system.tables import read_table
from lexc.system.text import plain_name

PAIR = ["verb", "marker"]
# A noun or an adjective is a `verb` of another category. Each category is weighed by itself.
PAIR_KEY = ["category", *PAIR]
# The cue by which a treebank itself calls a word an argument.
MARKED = CUE_PREFIX + "marked"
# Small whole numbers that describe a candidate's place in the tree, and are weighed as cues are.
SHAPES = {
    "gap": pl.sum_horizontal(pl.col("gap") >= step for step in (1, 3, 7)),
    "size": pl.sum_horizontal(pl.col("size") >= step for step in (2, 4, 8)),
    "others": pl.col("others").clip(upper_bound=3),
    "repeated": pl.col("repeated"),
}
READING_KEY = [*PAIR_KEY, "noun"]
# A reading's log-odds of an argument. Its other scores only say which readings are alike.
SCORE = "score"
_KEYS = {
    "pairs": PAIR_KEY,
    "verbs": ["category", "verb"],
    "nouns": ["category", "noun"],
    "readings": READING_KEY,
}
_NO_READINGS = pl.DataFrame(schema=dict.fromkeys(READING_KEY, pl.String) | {"count": pl.UInt32})
# A score is kept in hundredths above the lowest that it may be.
_SCORE_LIMIT, _SCORE_STEPS = 10, 100
_ROWS_BEFORE_MERGING = 200_000
_CUES = pl.col(f"^{CUE_PREFIX}.*$")
EVIDENCE = "evidence.parquet"
_TEXTS = ("kind", "category", "verb", "marker", "noun")
_SEPARATORS = {".tsv": "\t", ".csv": ","}


@dataclass(frozen=True)
class Evidence:
    """The counts of verbs, of nouns and of markers with verbs, and an encoder's `readings`.

    docs/formats.md has the columns.
    """

    pairs: pl.DataFrame
    verbs: pl.DataFrame
    nouns: pl.DataFrame
    readings: pl.DataFrame

    @classmethod
    def of(cls, undecided: Undecided) -> Self:
        candidates = undecided.candidates
        slots = undecided.table.slots
        is_annotated = pl.col(MARKED).any().over("file") if MARKED in candidates else pl.lit(False)
        pairs = candidates.select(
            *PAIR_KEY,
            _CUES,
            **SHAPES,
            having="is_first",
            open=pl.col("settled").is_null() & ~is_annotated,
            unmarked=pl.col("settled").is_null() & is_annotated,
            annotated=is_annotated,
            by_rule=pl.col("settled").eq_missing(True),
        )
        is_candidate = marked(candidates["row"].to_numpy(), len(slots))
        category = undecided.verbs["category"].gather(slots["clause"])
        uses = {"noun": slots["filler"], "oblique": is_candidate, "core": ~is_candidate}
        is_filled = slots["position"].is_not_null() & slots["filler"].is_not_null()
        nouns = pl.DataFrame({"category": category, **uses}).filter(is_filled)
        return cls(
            _summed([pairs.with_columns(count=True)], _KEYS["pairs"]),
            _summed([undecided.verbs.with_columns(count=True)], _KEYS["verbs"]),
            _summed([nouns], _KEYS["nouns"]),
            _NO_READINGS,
        )

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        """Sum the parts, and sort them so that no sum of fractions depends on the shards' order."""

        def merged(some: list[Self]) -> Self:
            return cls(*(_summed([getattr(e, n) for e in some], keys) for n, keys in _KEYS.items()))

        waiting: list[Self] = []
        for part in parts:
            waiting.append(part)
            rows = sum(len(evidence.pairs) for evidence in waiting[1:])
            if rows > max(_ROWS_BEFORE_MERGING, len(waiting[0].pairs) // 2):
                waiting = [merged(waiting)]
        last = merged(waiting)
        return cls(*(getattr(last, name).sort(keys) for name, keys in _KEYS.items()))

    def filled_from(self, other: Self) -> Self:
        """Add the other's counts of the pairs, verbs and nouns that this has none of."""
        lacking = (
            getattr(other, name).join(getattr(self, name), keys, "anti")
            for name, keys in _KEYS.items()
        )
        return self.total([self, type(self)(*lacking)])

    def mean_readings(self, keys: list[str]) -> pl.DataFrame:
        """Return the mean scores of the readings, and their `count`."""
        sums = summed(self.readings.drop({*READING_KEY} - {*keys}), keys)
        steps = pl.exclude(*keys, "count") / pl.col("count")
        return sums.with_columns(steps / _SCORE_STEPS - _SCORE_LIMIT)

    def of_category(self, category: str) -> Self:
        return type(self)(*(getattr(self, name).filter(category=category) for name in _KEYS))

    def as_table(self) -> pl.DataFrame:
        parts = (getattr(self, n).select(pl.lit(n[:-1]).alias("kind"), pl.all()) for n in _KEYS)
        table: pl.DataFrame = pl.concat(parts, how="diagonal")
        first = ["kind", *PAIR_KEY, "noun", "count"]
        return table.select(*first, pl.exclude(first))

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> Self:
        def part(name: str, keys: list[str]) -> pl.DataFrame:
            rows = table.filter(kind=name[:-1])
            if name == "readings" and rows.is_empty():
                return _NO_READINGS
            counts = (column for column in rows if column.dtype.is_integer())
            return rows.select(
                *keys, *(column for column in counts if column.count() or rows.is_empty())
            )

        return cls(*(part(name, keys) for name, keys in _KEYS.items()))


def as_whole_numbers(scores: pl.DataFrame) -> pl.DataFrame:
    """Make each row of an encoder's scores a reading that can be summed with others."""
    steps = (pl.all().clip(-_SCORE_LIMIT, _SCORE_LIMIT) + _SCORE_LIMIT) * _SCORE_STEPS
    return scores.select(steps.round().cast(pl.UInt32), count=pl.lit(1, pl.UInt32))


def _summed(tables: Sequence[pl.DataFrame], keys: list[str]) -> pl.DataFrame:
    sums = summed(pl.concat(tables, how="diagonal"), keys)
    return sums.with_columns(pl.exclude(keys).cast(pl.UInt32))


def write_evidence(table: pl.DataFrame, path: Path) -> None:
    suffix = plain_name(path).suffix.lower()
    if suffix not in (".parquet", *_SEPARATORS):
        raise LexcError(f"cannot tell a format from `{path}`", "end it in .tsv, .csv or .parquet")
    is_text = suffix in _SEPARATORS
    content = as_csv(table, _SEPARATORS[suffix]).encode() if is_text else as_parquet(table)
    write_output(path, "evidence", content)


def read_evidence(path: Path, encoding: str | None = None) -> Evidence:
    if path.is_dir():
        command = shell_command("lexc", "evidence", path, "-o", "FILE")
        raise LexcError(f"{path} is a folder", f"save its evidence: {command}")
    with suppress(pl.exceptions.PolarsError):
        is_parquet = path.suffix == ".parquet"
        table = pl.read_parquet(path, glob=False) if is_parquet else _typed(path, encoding)
        found = Evidence.from_table(table.with_columns(pl.col("marker").fill_null("")))
        if {"count", "having", "open", *SHAPES} <= {
            *found.pairs.columns
        } and "count" in found.verbs:
            return found
    raise LexcError(
        f"{path} is not a table of evidence as lexc wrote it",
        "make one with `lexc evidence LEXICON -o FILE`",
    )


def _typed(path: Path, encoding: str | None) -> pl.DataFrame:
    rows = read_table(path, _TEXTS[:1], _TEXTS[1:], others=True, encoding=encoding)
    table = pl.DataFrame([row.cells for row in rows]).with_columns(pl.all().replace("", None))
    counts = pl.exclude(_TEXTS).str.replace(r"[.,]00?$", "").cast(pl.UInt32)
    return table.with_columns(as_typed(pl.col(_TEXTS)), counts)
