"""Feature tables and verb lists on disk."""

import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import arff
import polars as pl

from lexc.errors import LexcError, listed
from lexc.model.feature_reader import CLASS, FREQUENCY, VERB
from lexc.system.numbers import is_missing, read_numbers
from lexc.system.outputs import write_output
from lexc.system.sheets import as_csv, as_typed
from lexc.system.tables import MissingHeaderError, Row, read_list, read_table
from lexc.system.text import read_table_text

SUFFIXES = (".csv", ".tsv", ".parquet", ".arff")
_SYNONYMS = {"lemma": VERB, "verbs": VERB}

# The library would leave `?` and braces bare, which ARFF reads as a missing value or a sparse row.
arff._RE_QUOTE_CHARS = re.compile(r"[^\w.-]")


def check_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise LexcError(
            f"cannot tell a format from `{path}`", f"end it in one of {listed(SUFFIXES)}"
        )


def write_features(table: pl.DataFrame, path: Path, inputs: Sequence[Path] = ()) -> None:
    check_name(path)
    if (suffix := path.suffix.lower()) == ".parquet":
        table.write_parquet(buffer := BytesIO())
        content = buffer.getvalue()
    elif suffix == ".arff":
        content = _as_arff(table).encode()
    else:
        content = as_csv(table, "\t" if suffix == ".tsv" else ",").encode()
    write_output(path, "features", content, inputs)


def _as_arff(table: pl.DataFrame) -> str:
    """Weka takes the last attribute for the class. Verbs are nominal, which all readers know."""
    table = table.select(pl.exclude(CLASS), pl.col(f"^{CLASS}$"))
    attributes = [
        (c.name, c.drop_nulls().unique(maintain_order=True).to_list() or "STRING")
        if c.dtype == pl.String
        else (c.name, "NUMERIC")
        for c in table
    ]
    return str(arff.dumps({"relation": "verbs", "attributes": attributes, "data": table.rows()}))


def _arff_rows(path: Path, encoding: str | None) -> list[Row]:
    # Weka allows a tab after a keyword, and fractions in an `integer`; the library does not.
    text = re.sub(r"(?m)^[ \t]*(@\w+)[ \t]+", r"\1 ", read_table_text(path, encoding))
    text = re.sub(r"(?im)^(@attribute .*\s)integer[ \t]*$", r"\1real", text)
    try:
        table = arff.loads(text)
    except (arff.ArffException, ValueError, IndexError) as error:
        # The library's own messages fail on a line with a percent sign.
        line = f":{error.line}" if isinstance(error, arff.ArffException) else ""
        raise LexcError(
            f"{path}{line}: this is not ARFF that lexc reads",
            "it needs `@relation`, numeric, nominal or string attributes, `@data`, "
            "and in each row a declared value for each attribute",
        ) from None
    known = (VERB, CLASS, FREQUENCY)
    names = [name.lower() if name.lower() in known else name for name, _ in table["attributes"]]
    if VERB not in names or not table["data"]:
        raise LexcError(f"{path}: the table needs rows, and an attribute `{VERB}`")
    cells = (["?" if cell is None else str(cell) for cell in row] for row in table["data"])
    return [
        Row(f"{path}, row {number}", dict(zip(names, row, strict=True)))
        for number, row in enumerate(cells, start=1)
    ]


def _names(rows: Sequence[Row]) -> pl.DataFrame:
    """Return the verbs, which must differ, and any classes."""
    seen: dict[str, str] = {}
    for row in rows:
        if (first := seen.setdefault(row.cells[VERB], row.place)) != row.place:
            raise LexcError(f"{row.place}: `{row.cells[VERB]}` is also at {first}")
    columns = {VERB: pl.Series(list(seen))}
    if CLASS in rows[0].cells:
        labels = [None if is_missing(row.cells[CLASS]) else row.cells[CLASS] for row in rows]
        spelling = {label.casefold(): label for label in reversed(labels) if label}
        columns[CLASS] = pl.Series([x and spelling[x.casefold()] for x in labels], dtype=pl.String)
    return pl.DataFrame(columns).with_columns(as_typed(pl.all()))


def read_verbs(path: Path, encoding: str | None = None) -> pl.DataFrame:
    """Read a table with `verb` and perhaps `class`, or a verb on each line."""
    try:
        rows = read_table(path, [VERB], [CLASS], _SYNONYMS, encoding=encoding)
    except MissingHeaderError:
        if not (verbs := read_list(path, encoding=encoding)):
            raise
        rows = [Row(str(path), {VERB: verb}) for verb in verbs]
    return _names(list({tuple(row.cells.values()): row for row in rows}.values()))


def read_features(
    path: Path, *, with_frequency: bool, encoding: str | None = None
) -> tuple[pl.DataFrame, list[str]]:
    """Return `verb`, any `class` and the numbers; and the columns of text, which are left out."""
    if path.suffix.lower() == ".parquet":
        try:
            stored = pl.read_parquet(path, glob=False).select(
                pl.all().cast(pl.String).fill_null("")
            )
        except pl.exceptions.PolarsError:
            raise LexcError(f"{path} is not a flat table in Parquet") from None
        if VERB not in stored or stored.is_empty():
            raise LexcError(f"{path}: the table needs rows, and a column `{VERB}`")
        rows = [
            Row(f"{path}, row {n}", cells) for n, cells in enumerate(stored.to_dicts(), start=1)
        ]
    elif path.suffix.lower() == ".arff":
        rows = _arff_rows(path, encoding)
    else:
        rows = read_table(
            path, [VERB], [CLASS, FREQUENCY], _SYNONYMS, others=True, encoding=encoding
        )
    left_out = {VERB, CLASS, *(() if with_frequency else [FREQUENCY])}
    names = [name for name in rows[0].cells if name not in left_out]
    numbers = read_numbers(rows, names)
    columns = (pl.Series(name, values, pl.Float64) for name, values in numbers.items())
    return _names(rows).with_columns(columns), [name for name in names if name not in numbers]
