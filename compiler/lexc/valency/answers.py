"""The linguist's answers: whether a verb's marker marks an argument or an adjunct."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from lexc.arrays import SchemaDict
from lexc.errors import LexcError, listed
from lexc.model.descriptions import NO_MARKER
from lexc.model.frames import HEADS, VERB
from lexc.system.numbers import without_zero_decimals
from lexc.system.sheets import INERT_START, put_rows
from lexc.system.tables import read_table
from lexc.system.text import replace_file
from lexc.valency.evidence import PAIR, PAIR_KEY

ANSWERS = "answers.csv"
ANSWER_SCHEMA: SchemaDict = {**dict.fromkeys(PAIR_KEY, pl.String), "answer": pl.Boolean}
_MEANINGS = {
    **dict.fromkeys(("argument", "arg", "yes", "y", "1", "true"), True),
    **dict.fromkeys(("adjunct", "adj", "no", "n", "0", "false"), False),
}
ANSWER_WORDS = {True: "argument", False: "adjunct", None: ""}
_COLUMNS = ("verb", "marker", "answer")


class Pair(NamedTuple):
    """What an answer is about."""

    category: str
    verb: str
    marker: str


class WrittenAnswer(NamedTuple):
    """A row of a table. One with no `answer` is a question that is still open."""

    pair: Pair
    answer: bool | None
    place: str


def written_answers(path: Path, encoding: str | None) -> Iterator[WrittenAnswer]:
    rows = read_table(
        path,
        _COLUMNS,
        ["category"],
        synonyms={"lemma": "verb"},
        may_be_empty=True,
        has_gaps=True,
        encoding=encoding,
    )
    for row in rows:
        verb, marker, written = (re.sub(INERT_START, r"\1", row.cells[name]) for name in _COLUMNS)
        category = row.cells.get("category", "").casefold() or VERB
        answer = _MEANINGS.get(without_zero_decimals(written.casefold()))
        if written and answer is None:
            raise LexcError(
                f"{row.place}: `{written}` is no answer", "write `argument` or `adjunct`"
            )
        if written and not (verb and marker):
            raise LexcError(
                f"{row.place}: the row has nothing under `{'marker' if verb else 'verb'}`"
            )
        if written and category not in HEADS:
            raise LexcError(f"{row.place}: `{category}` is no category", f"write {listed(HEADS)}")
        marker = "" if marker == NO_MARKER else re.sub(r" ?\+ ?", "+", marker)
        yield WrittenAnswer(Pair(category, verb, marker), answer, row.place)


def read_answers(path: Path, encoding: str | None = None) -> pl.DataFrame:
    """Return the answers that a table gives, which must not contradict each other."""
    found: dict[Pair, WrittenAnswer] = {}
    for row in written_answers(path, encoding):
        first = row if row.answer is None else found.setdefault(row.pair, row)
        if first.answer != row.answer:
            raise LexcError(
                f"{row.place}: `{row.pair.verb} {row.pair.marker}` has the other answer "
                f"at {first.place}",
                "remove one of the two rows",
            )
    rows = [(*pair, row.answer) for pair, row in found.items()]
    return pl.DataFrame(rows, ANSWER_SCHEMA, orient="row")


def spelled_as(pairs: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """A spreadsheet may have changed capitals. An answer that fits no pair stays as it is."""
    strays = answers.join(pairs, on=PAIR_KEY, how="anti")
    if strays.is_empty():
        return answers
    lower = pl.col(PAIR_KEY).str.to_lowercase().name.suffix("_lower")
    keys = [f"{name}_lower" for name in PAIR_KEY]
    spellings = pairs.select(*PAIR_KEY, lower).unique(keys, keep="first", maintain_order=True)
    found = strays.with_columns(lower).join(spellings, on=keys, how="left", suffix="_own")
    respelled = found.select(*(pl.coalesce(f"{n}_own", n).alias(n) for n in PAIR_KEY), "answer")
    kept = answers.join(strays, on=PAIR_KEY, how="anti")
    return pl.concat([kept, respelled]).unique(PAIR_KEY, keep="first", maintain_order=True)


def add_answers(
    path: Path, rows: Sequence[Mapping[str, str]], encoding: str | None, *, replaces: bool = False
) -> None:
    """Fill in the rows that ask the same, and append the others. All else stays as it is.

    So does an earlier answer, unless this `replaces` it.
    """
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, f"\ufeff{','.join(_COLUMNS)},example\n".encode())
    marked = [{**row, "marker": row["marker"] or NO_MARKER} for row in rows]
    put_rows(
        path, PAIR, marked, {"category": VERB}, ["answer"] if replaces else [], encoding=encoding
    )
