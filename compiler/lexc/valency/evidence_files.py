"""Evidence saved as a table, for use on another corpus."""

from contextlib import suppress
from pathlib import Path

import polars as pl

from lexc.dataframes import as_parquet
from lexc.errors import LexcError
from lexc.system.corpus_files import plain_name
from lexc.system.outputs import write_output
from lexc.system.sheets import as_csv, as_typed
from lexc.system.shell import shell_command
from lexc.system.tables import read_table
from lexc.valency.evidence import SHAPES, Evidence

EVIDENCE = "evidence.parquet"
_TEXTS = ("kind", "category", "verb", "marker", "noun")
_SEPARATORS = {".tsv": "\t", ".csv": ","}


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
