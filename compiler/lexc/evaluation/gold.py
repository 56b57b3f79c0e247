"""Read a gold standard: a table of verbs and frames, VerbNet, a lexicon, or gold arguments."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from lexc.conllu.blocks import line_chunks
from lexc.errors import LexcError, Warn, listed
from lexc.lexicon.version import open_version
from lexc.match.frame_columns import SHAPE
from lexc.model.frames import VERB_POSITION, VERB_SLOT, Frame
from lexc.senses.dictionaries import SYNONYMS
from lexc.senses.xml_dictionaries import is_xml, verbnet_frames, xml_documents
from lexc.system.numbers import without_zero_decimals
from lexc.system.tables import TABLE_SUFFIXES, Row, read_table
from lexc.valency.analysis import Analysis

_SCHEMA = {"lemma": pl.String, "shape": pl.String, "count": pl.Float64}
_MARK = 8
_NUMBERED_ROLE = r"^(C-)?A(RG)?[0-9]"
_CLAUSE = ["file", "line", "id"]


@dataclass(frozen=True)
class Gold:
    """A gold lexicon. `frames` has `lemma`, `shape` and `count`, which is null if it has none.

    A `coarse` source says nothing reliable of markers or of the order of slots.
    """

    frames: pl.DataFrame
    coarse: bool = False


def read_gold(source: str | Path, encoding: str | None = None) -> Gold:
    path = Path(source).expanduser()
    if path.suffix.lower() in TABLE_SUFFIXES:
        rows = read_table(path, ["verb", "frame"], ["count"], SYNONYMS, encoding=encoding)
        return Gold(pl.DataFrame(list(map(_table_row, rows)), _SCHEMA, orient="row"))
    if is_xml(path):
        found = (use for document in xml_documents(path) for use in verbnet_frames(document))
        uses = [(use.verb, use.frame.key, None) for use in found]
        return Gold(pl.DataFrame(uses, _SCHEMA, orient="row"), coarse=True)
    if path.is_file():
        raise LexcError(
            f"{path} is no gold standard that lexc reads",
            "give a table with the columns `verb` and `frame`, VerbNet, or a lexicon",
        )
    seen = open_version(source).verb_entries.filter(pl.col("count") > 0)
    return Gold(seen.select("lemma", SHAPE, pl.col("count").cast(pl.Float64)))


def _table_row(row: Row) -> tuple[str, str, float | None]:
    frame = Frame.parse(row.cells["frame"])
    if VERB_SLOT not in frame:
        raise LexcError(
            f"{row.place}: the frame `{row.cells['frame']}` has no `{VERB_POSITION}`",
            "write frames as lexc prints them: `NP V NP PP(to)`",
        )
    count = without_zero_decimals(row.cells["count"]) if "count" in row.cells else None
    # `1,204` and `1.204` are a thousand apart, depending on who saved the table.
    if count is not None and not re.fullmatch(r"[0-9]{1,15}", count):
        raise LexcError(
            f"{row.place}: the count `{count}` is not a whole number",
            "write plain digits in every row, or leave the column out",
        )
    return row.cells["verb"], frame.key, None if count is None else float(count)


def gold_for(
    entries: pl.DataFrame, source: str | Path, warn: Warn, encoding: str | None = None
) -> Gold:
    """Read a gold standard, and spell its verbs as these entries do."""
    gold = read_gold(source, encoding)
    ours, theirs = (
        {slot.type for key in table["shape"].unique() for slot in Frame.from_key(key)}
        for table in (entries.select(SHAPE), gold.frames)
    )
    strangers = sorted(t for t in theirs if t.lower() not in map(str.lower, ours))
    if strangers:
        warn(f"{source} has slot types that the lexicon never has: {listed(strangers)}")
    return replace(gold, frames=gold.frames.with_columns(lemma=spelled_as(entries)))


def spelled_as(entries: pl.DataFrame) -> pl.Expr:
    """The `lemma` as these entries spell it. A spreadsheet may have given it a capital."""
    lemma = pl.col("lemma")
    known = entries["lemma"].unique().implode()
    lower = lemma.str.to_lowercase()
    return pl.when(~lemma.is_in(known) & lower.is_in(known)).then(lower).otherwise(lemma)


def gold_arguments(path: Path) -> pl.DataFrame:
    """Return the `line` of each sentence, the `id` of a predicate, its `roleset` and `word`.

    The layout is Universal PropBank's. A predicate's roleset is in column 11, or in column 10 after
    a `Y` in column 9. Each later column has the roles of one predicate.
    """
    found = pl.concat(map(_arguments_in, line_chunks(path)))
    if found.is_empty():
        raise LexcError(
            f"{path} has no gold arguments",
            "lexc reads a roleset in column 11, or in column 10 after a `Y` in column 9, "
            "then a column of roles for each predicate",
        )
    return found


def _arguments_in(lines: pl.DataFrame) -> pl.DataFrame:
    fields = pl.col("fields")
    words = lines.select("line", fields=pl.col("text").str.split("\t"))
    words = words.with_columns(word=fields.list.first().cast(pl.Int32, strict=False)).drop_nulls()
    is_marked = (words["fields"].list.get(_MARK, null_on_oob=True) == "Y").any()
    roleset = _MARK + (1 if is_marked else 2)
    predicates = (
        words.select("line", id="word", roleset=fields.list.get(roleset, null_on_oob=True))
        .filter(~pl.col("roleset").is_in(["_", ""]))
        .with_columns(column=roleset + 1 + pl.int_range(pl.len()).over("line"))
    )
    role = fields.list.get("column", null_on_oob=True)
    return (
        predicates.join(words, on="line")
        .filter(role.str.contains(_NUMBERED_ROLE))
        .select("line", "id", "roleset", "word")
    )


def rule_precision(analysis: Analysis) -> pl.DataFrame:
    """Score each rule. A slot is right if it is a numbered argument, and an adjunct if not."""
    clauses = pl.concat(analysis.records())
    shards = analysis.shards
    gold = pl.concat(
        gold_arguments(path).with_columns(file=pl.lit(name))
        for path, name in zip(shards.paths, shards.names, strict=True)
    )
    scored = clauses.with_columns(pl.col("line").cast(pl.Int64)).join(gold, on=_CLAUSE, how="semi")

    def taken(column: str, kind: str) -> pl.DataFrame:
        found = scored.select(*_CLAUSE, "sent_id", "lemma", column).explode(column)
        part = pl.col(column).struct.field
        return found.select(
            pl.col(*_CLAUSE, "sent_id", "lemma"),
            part("rule", "filler"),
            kind=pl.lit(kind),
            word=part("id"),
        ).drop_nulls("word")

    right = pl.col("roleset").is_not_null() == (pl.col("kind") == "slot")
    mistake = pl.format("{} + {} ({})", "lemma", "filler", "sent_id").filter(~right).first()
    return (
        pl.concat([taken("slots", "slot"), taken("adjuncts", "adjunct")])
        .join(gold, on=[*_CLAUSE, "word"], how="left", maintain_order="left")
        .group_by("kind", "rule")
        .agg(words=pl.len(), right=right.sum(), precision=right.mean(), first_mistake=mistake)
        .sort(pl.col("words") - pl.col("right"), "words", "rule", descending=[True, True, False])
    )
