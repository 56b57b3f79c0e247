"""Labels that people gave: a column of CoNLL-U, or a review table."""

import os
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from lexc.conllu.blocks import read_lines
from lexc.errors import LexcError, did_you_mean
from lexc.system.sheets import as_csv
from lexc.system.tables import read_table

_AGREEMENT = ("ok", "yes", "y", "1", "true", "✓")


def column_labels(paths: Iterable[Path], column: int) -> pl.DataFrame:
    """Return the `file`, `line` and `label` of each word that has one in a column, from 1."""
    found = pl.concat(_labels(path, column).with_columns(file=n) for n, path in enumerate(paths))
    if found.is_empty():
        raise LexcError(f"no word has a label in column {column}", "`--column` counts from 1")
    return found


def _labels(path: Path, column: int) -> pl.DataFrame:
    cells = pl.col("text").str.split("\t").list
    words = read_lines(path).filter(cells.first().str.contains(r"^\s*\d+\s*$"))
    label = cells.get(column - 1, null_on_oob=True).str.strip_chars().str.normalize("NFC")
    found = words.select(line="number", label=label).filter(~pl.col("label").is_in(["O", "_", ""]))
    # `I-` continues a label that an earlier word has.
    found = found.filter(~pl.col("label").str.starts_with("I-"))
    return found.with_columns(pl.col("label").str.strip_prefix("B-"))


def review_table(annotated: pl.DataFrame, files: list[str], path: Path) -> str:
    """Make a table to mark, which starts with the tokens whose best two candidates are closest."""
    best, second = (pl.col("candidates").list.get(n, null_on_oob=True).struct.field for n in (0, 1))
    margin = best("score") - second("score").fill_null(0)
    places = [os.path.relpath(Path(file).resolve(), path.resolve().parent) for file in files]
    sheet = annotated.sort(margin, maintain_order=True).select(
        sentence="text",
        label=pl.lit(None, pl.String),
        proposed=best("label"),
        otherwise=second("label"),
        margin=margin.round(3),
        sent_id="sent_id",
        file=pl.lit(pl.Series(places)).gather("file"),
        # The letter keeps a spreadsheet from reading this as a number.
        token=pl.format("w{}-{}", "words_digest", "id"),
    )
    return as_csv(sheet)


def reviewed_labels(path: Path, known: Iterable[str], encoding: str | None = None) -> pl.DataFrame:
    """Return the `file`, `words_digest`, `id` and `label` of the rows that a person has marked."""
    rows = read_table(path, ["token", "file", "proposed"], ["label"], encoding=encoding)
    labels = {_plain(label): label for label in (*known, *(row.cells["proposed"] for row in rows))}
    found = []
    for row in rows:
        cells = {name: cell.removeprefix("'") for name, cell in row.cells.items()}
        label = cells.get("label")
        if not label:
            continue
        if label.casefold() in _AGREEMENT:
            label = cells["proposed"]
        elif label.casefold().startswith("new "):
            label = label[4:]
        elif _plain(label) in labels:
            label = labels[_plain(label)]
        else:
            raise LexcError(
                f"{row.place}: the space has no label `{cells['label']}`",
                *did_you_mean(cells["label"], labels.values()),
                f"write `new {cells['label']}` to add it, or leave the cell empty",
            )
        digest, _, word = cells["token"][1:].partition("-")
        if not (digest.isdecimal() and word.isdecimal() and int(digest) < 2**64 and len(word) < 9):
            raise LexcError(f"{row.place}: the `token` is not as lexc wrote it")
        file = os.path.normpath(path.resolve().parent / cells["file"])
        found.append((file, int(digest), int(word), label))
    if not found:
        raise LexcError(f"{path}: no row has a `label`", "write the right one, or `ok` to agree")
    schema = {"path": pl.String, "words_digest": pl.UInt64, "id": pl.Int64, "label": pl.String}
    return pl.DataFrame(found, schema, orient="row")


def _plain(label: str) -> str:
    return "".join(label.casefold().split()).strip("<>'")
