"""Write and read feature tables and verb lists, and join tables into what is classified."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from io import BytesIO
from pathlib import Path

import arff
import polars as pl

from lexc.errors import LexcError, Warn, did_you_mean, listed
from lexc.model.text_reader import CLASS, FREQUENCY, VERB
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
        hint = f"end it in one of {listed(SUFFIXES)}"
        raise LexcError(f"cannot tell a format from `{path}`", hint)


def write_features(table: pl.DataFrame, path: Path, inputs: Sequence[Path] = ()) -> None:
    check_name(path)
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        buffer = BytesIO()
        table.write_parquet(buffer)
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
    return _numbered_rows(path, (dict(zip(names, row, strict=True)) for row in cells))


def _numbered_rows(path: Path, rows: Iterable[dict[str, str]]) -> list[Row]:
    return [Row(f"{path}, row {number}", cells) for number, cells in enumerate(rows, start=1)]


def _names(rows: Sequence[Row]) -> pl.DataFrame:
    """Return the verbs, which must differ, and any classes."""
    seen: dict[str, str] = {}
    for row in rows:
        first = seen.setdefault(row.cells[VERB], row.place)
        if first != row.place:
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
        verbs = read_list(path, encoding=encoding)
        if not verbs:
            raise
        rows = [Row(str(path), {VERB: verb}) for verb in verbs]
    return _names(list({tuple(row.cells.values()): row for row in rows}.values()))


def read_features(
    path: Path, *, with_frequency: bool, encoding: str | None = None
) -> tuple[pl.DataFrame, list[str]]:
    """Return `verb`, any `class` and the numbers; and the columns of text, which are left out."""
    if path.suffix.lower() == ".parquet":
        try:
            stored = pl.read_parquet(path, glob=False).cast(pl.String).fill_null("")
        except pl.exceptions.PolarsError:
            raise LexcError(f"{path} is not a flat table in Parquet") from None
        if VERB not in stored or stored.is_empty():
            raise LexcError(f"{path}: the table needs rows, and a column `{VERB}`")
        rows = _numbered_rows(path, stored.to_dicts())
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


@dataclass(frozen=True)
class Dataset:
    """The verbs to classify, with `class` and the `features`; `base` are the first file's."""

    table: pl.DataFrame
    features: list[str]
    base: list[str]

    def matching(self, patterns: Sequence[str]) -> list[str]:
        """Select features by their names, with any `*`, or by the name of a distribution."""
        found = []
        for pattern in patterns:
            forms = (pattern.casefold(), f"{pattern.casefold()}:*")
            matched = [f for f in self.features if any(fnmatchcase(f.casefold(), p) for p in forms)]
            if not matched:
                raise LexcError(
                    f"no feature is called `{pattern}`", *did_you_mean(pattern, self.features)
                )
            found += matched
        return [feature for feature in self.features if feature in found]

    def only(self, patterns: Sequence[str]) -> "Dataset":
        kept = self.matching(patterns)
        return Dataset(self.table, kept, [feature for feature in self.base if feature in kept])

    def groups(self, named: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        """Group the features. One that is not `named` stands alone, or with its distribution."""
        groups = {name: self.matching(patterns) for name, patterns in named.items()}
        grouped = {feature for members in groups.values() for feature in members}
        for feature in self.features:
            if feature not in grouped:
                groups.setdefault(feature.partition(":")[0], []).append(feature)
        return groups


def join_tables(
    paths: Sequence[Path], warn: Warn, *, with_frequency: bool, encoding: str | None = None
) -> Dataset:
    """Join feature tables by verb. A column that several files have is called `file.column`."""
    if not paths:
        raise LexcError("no table is given")
    tables = []
    for path in paths:
        table, texts = read_features(path, with_frequency=with_frequency, encoding=encoding)
        tables.append(table)
        if texts:
            warn(f"{path}: left out as text: {listed(texts)}")
    uses = Counter(name for table in tables for name in table.columns)
    stems = [path.stem for path in paths]
    stems = stems if len(set(stems)) == len(stems) else list(map(str, range(1, len(paths) + 1)))
    joined = _classes(tables, paths)
    for table, stem in zip(tables, stems, strict=True):
        values = table.drop(CLASS, strict=False)
        values = values.rename(
            {name: f"{stem}.{name}" for name in values.columns[1:] if uses[name] > 1}
        )
        joined = joined.join(values, on=VERB, how="left", maintain_order="left")
    features = [column.name for column in joined[:, 2:] if column.null_count() < len(column)]
    if not features:
        raise LexcError("the tables have no feature with a value")
    first = joined.columns[2 : 2 + tables[0].drop(VERB, CLASS, strict=False).width]
    return Dataset(joined, features, [feature for feature in features if feature in first])


def _classes(tables: Sequence[pl.DataFrame], paths: Sequence[Path]) -> pl.DataFrame:
    if not any(CLASS in table for table in tables):
        raise LexcError(
            f"no table has a column `{CLASS}`", "add a table with the columns `verb` and `class`"
        )
    named = pl.col(f"^({VERB}|{CLASS})$")
    parts = (t.select(named, file=pl.lit(str(p))) for t, p in zip(tables, paths, strict=True))
    rows = pl.concat(parts, how="diagonal")
    label = pl.col(CLASS)
    labelled = rows.drop_nulls(CLASS).with_columns(label.first().over(label.str.to_lowercase()))
    clash = labelled.filter(label != label.first().over(VERB))
    if len(clash):
        verb, other, file = clash.select(VERB, CLASS, "file").row(0)
        raise LexcError(
            f"{file}: `{verb}` is `{other}` here, and of another class in an earlier table"
        )
    verbs = rows.select(VERB).unique().sort(VERB)
    classes = labelled.unique(VERB).select(VERB, CLASS)
    return verbs.join(classes, on=VERB, how="left", maintain_order="left")
