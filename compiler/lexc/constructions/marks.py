"""Precision and agreement from n-best lists that people have marked."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from lexc.arrays import SchemaDict
from lexc.errors import LexcError
from lexc.system.numbers import without_zero_decimals
from lexc.system.sheets import as_csv
from lexc.system.tables import read_table

_MARKS = dict.fromkeys(("1", "y", "yes", "true"), True) | dict.fromkeys(
    ("0", "n", "no", "false"), False
)
_CUTS = (10, 25, 50, 100, 150, 200, 500, 1000)


def list_to_mark(best: pl.DataFrame) -> str:
    example = pl.col("examples").list.first().struct.field("text").alias("example")
    mark = pl.lit(None).alias("mark")
    return as_csv(best.select("rank", "type", "construction", mark, "count", example))


def read_marks(path: Path, encoding: str | None = None) -> pl.DataFrame:
    """Return the marked rows, with `rank`, `type`, `construction` and `right`."""
    rows = []
    for row in read_table(path, ["rank", "type", "construction"], ["mark"], encoding=encoding):
        mark, rank = (
            without_zero_decimals(row.cells.get(name, "").casefold()) for name in ("mark", "rank")
        )
        if not rank.isdecimal() or len(rank) > 9:
            raise LexcError(f"{row.place}: the rank `{rank}` is not a whole number")
        if mark and mark not in _MARKS:
            raise LexcError(
                f"{row.place}: `{mark}` is no mark", "write 1 for right and 0 for wrong"
            )
        rows.append((int(rank), row.cells["type"], row.cells["construction"], _MARKS.get(mark)))
    schema = {"rank": pl.Int64, "type": pl.String, "construction": pl.String, "right": pl.Boolean}
    table = pl.DataFrame(rows, schema, orient="row")
    if table["right"].is_null().all():
        raise LexcError(f"{path}: no row has a `mark`", "write 1 for right and 0 for wrong")
    twice = table.filter(pl.col("construction").is_duplicated())
    if len(twice):
        raise LexcError(f"{path}: `{twice['construction'][0]}` is listed twice")
    return table


def judge_lists(paths: Sequence[Path], encoding: str | None = None) -> pl.DataFrame:
    """Return each judge's `precision` and `kappa` for each `type` and `n`.

    A list counts from its top down to the first row that a judge left unmarked.
    """
    table, *others = (read_marks(path, encoding) for path in paths)
    judges = ["right"]
    for path, other in zip(paths[1:], others, strict=True):
        if set(other["construction"]) != set(table["construction"]):
            raise LexcError(f"{path} and {paths[0]} are not the same list")
        judges.append("second")
        table = table.join(other.select("construction", second="right"), on="construction")
    table = table.sort("rank")
    lists = [*table.partition_by("type", as_dict=True).items(), (("all",), table)]
    rows = [row for (name,), marks in lists for row in _precisions(str(name), marks.select(judges))]
    schema: SchemaDict = {
        "type": pl.String,
        "n": pl.Int64,
        "precision": pl.List(pl.Float64),
        "kappa": pl.Float64,
    }
    return pl.DataFrame(rows, schema, orient="row")


def _precisions(name: str, marks: pl.DataFrame) -> Iterator[tuple[Any, ...]]:
    marks = marks.filter(~pl.any_horizontal(pl.all().is_null()).cum_max())
    for n in [*(cut for cut in _CUTS if cut < len(marks)), len(marks)] if len(marks) else ():
        best = marks.head(n)
        yield name, n, list(best.mean().row(0)), _kappa(best) if best.width == 2 else None


def _kappa(marks: pl.DataFrame) -> float | None:
    """Cohen's κ, which has no value if both judges always give one mark."""
    first, second = marks.mean().row(0)
    chance = first * second + (1 - first) * (1 - second)
    agreed = (marks[:, 0] == marks[:, 1]).sum() / len(marks)
    return None if chance == 1 else float((agreed - chance) / (1 - chance))
