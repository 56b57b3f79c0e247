"""The list of constructions, from a corpus or a file of skeletons."""

from pathlib import Path

import polars as pl

from lexc.conllu.shard_tasks import ShardPlace
from lexc.constructions.heirs import SassMethod
from lexc.constructions.scores import Skeletons, find_constructions
from lexc.constructions.skeleton_files import read_skeletons
from lexc.constructions.skeletons import skeleton_slots
from lexc.errors import LexcError
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.samples import fetch_words
from lexc.lexicon.version import CONSTRUCTION_SCHEMA
from lexc.match.clause_table import ClauseTable
from lexc.match.solver import Solver
from lexc.model.frames import VERB
from lexc.valency.analysis import Analysis
from lexc.valency.dispersion import DocumentSizes
from lexc.valency.tally import priorities

_EXAMPLES_EACH = 3


def from_corpus(analysis: Analysis, method: SassMethod) -> pl.DataFrame:
    if analysis.rules.categories != (VERB,):
        analysis = Analysis(analysis.rules.chosen([VERB]), analysis.corpus)
    rules = analysis.rules

    def work(
        table: ClauseTable, solver: Solver, place: ShardPlace
    ) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        sentences = table.sentences[table.clauses["sentence"]]
        clauses = table.clauses.select(
            *("clause", "sentence", "id"),
            verb="lemma",
            shard=pl.lit(place.number, pl.Int32),
            priority=priorities(table.sentences, table.clauses),
            digest=sentences["tree_digest"],
            sent_id=sentences["sent_id"],
        )
        slots = skeleton_slots(rules, table, solver).with_columns(
            shard=pl.lit(place.number, pl.Int32)
        )
        return clauses, slots, table.sentences.select("file", "document", "length")

    clause_parts, slot_parts, sentence_parts = zip(*analysis.map(work), strict=True)
    documents = DocumentSizes()
    placed = [
        own.with_columns(document=documents.add(sentences)[own["sentence"].to_numpy()])
        for own, sentences in zip(clause_parts, sentence_parts, strict=True)
    ]
    clauses = pl.concat(placed).with_columns(count=pl.lit(1, pl.Int64)).with_row_index("skeleton")
    place = ["shard", "clause"]
    slots = pl.concat(slot_parts).join(clauses.select(*place, "skeleton"), on=place).drop(place)
    found, numbers = find_constructions(
        Skeletons(clauses.select("verb", "count", "document"), slots, documents), method
    )

    chosen = (
        clauses.with_columns(numbers)
        .sort("priority", "skeleton")
        .unique(["number", "priority"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("number") < _EXAMPLES_EACH)
    )
    marks = (
        slots.join(chosen, on="skeleton", how="semi")
        .group_by("skeleton")
        .agg(slots=pl.struct("type", "id"))
    )
    chosen = chosen.join(marks, on="skeleton", how="left", maintain_order="left").with_columns(
        pl.col("slots").fill_null([])
    )
    shown = with_phrases(chosen, fetch_words(chosen, analysis).sort("digest", "id"))
    examples = shown.group_by("number").agg(examples=pl.struct("sent_id", "text", "phrases"))
    return found.join(examples, on="number", maintain_order="left").drop("number")


def from_file(path: Path, encoding: str, method: SassMethod) -> pl.DataFrame:
    found, _ = find_constructions(read_skeletons(path, encoding), method)
    return found.drop("number").with_columns(examples=pl.lit([], CONSTRUCTION_SCHEMA["examples"]))


def best_of(found: pl.DataFrame, kind: str | None, most: int | None) -> pl.DataFrame:
    """Return the first of each type, or of one, with their `rank`."""
    if kind:
        known = ", ".join(dict.fromkeys(found["type"]))
        found = found.filter(pl.col("type").str.replace_all(" ", "") == kind.replace(" ", ""))
        if found.is_empty():
            raise LexcError(f"no construction is of type `{kind}`", f"there are: {known}")
    place = pl.int_range(pl.len()).over("type")
    return found.with_row_index("rank", 1).filter(place < (most or len(found)))
