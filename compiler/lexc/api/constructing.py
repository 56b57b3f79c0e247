"""Find verb-centred constructions, and score lists of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from lexc.acquire.constructions import CONSTRUCTION_SCHEMA, Skeletons, find_constructions
from lexc.acquire.handing_down import Method
from lexc.acquire.judging import judge_lists
from lexc.acquire.skeleton_files import read_skeletons
from lexc.acquire.tally import priorities
from lexc.api.inputs import Corpora, Reading, open_inputs
from lexc.api.matching import to_pandas, warn_about
from lexc.corpus.reader import CorpusReader, OnProgress, ShardPlace
from lexc.corpus.tokens import Tokens
from lexc.errors import LexcError
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.sampling import fetch_words
from lexc.match.matcher import Matcher
from lexc.match.skeletons import skeleton_slots
from lexc.model.rules import RuleSet

if TYPE_CHECKING:
    import pandas as pd

_EXAMPLES_EACH = 3


def from_corpus(
    rules: RuleSet, reader: CorpusReader, method: Method, on_progress: OnProgress | None = None
) -> pl.DataFrame:
    matcher = Matcher(rules)

    def work(tokens: Tokens, place: ShardPlace) -> tuple[pl.DataFrame, pl.DataFrame]:
        table, solver = matcher.run(tokens, place)
        sentences = table.sentences[table.clauses["sentence"]]
        clauses = table.clauses.select(
            *("clause", "sentence", "id"),
            verb="lemma",
            shard=pl.lit(place.number, pl.Int32),
            priority=priorities(table),
            digest=sentences["tree_digest"],
            sent_id=sentences["sent_id"],
        )
        return clauses, skeleton_slots(rules, table, solver).with_columns(
            shard=pl.lit(place.number, pl.Int32)
        )

    clause_parts, slot_parts = zip(*reader.map(work, on_progress), strict=True)
    clauses = (
        pl.concat(clause_parts).with_columns(count=pl.lit(1, pl.Int64)).with_row_index("skeleton")
    )
    place = ["shard", "clause"]
    slots = pl.concat(slot_parts).join(clauses.select(*place, "skeleton"), on=place).drop(place)
    found, numbers = find_constructions(Skeletons(clauses.select("verb", "count"), slots), method)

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
    shown = with_phrases(chosen, fetch_words(chosen, rules, reader).sort("digest", "id"))
    examples = shown.group_by("number").agg(examples=pl.struct("sent_id", "text", "phrases"))
    return found.join(examples, on="number", maintain_order="left").drop("number")


def find(
    rules: str | Path | None,
    corpora: Corpora,
    skeletons: str | Path | None,
    method: Method,
    reading: Reading,
) -> pl.DataFrame:
    if skeletons is not None and rules is None:
        found, _ = find_constructions(
            read_skeletons(Path(skeletons).expanduser(), reading.encoding), method
        )
        return found.drop("number").with_columns(
            examples=pl.lit([], CONSTRUCTION_SCHEMA["examples"])
        )
    if skeletons is not None or rules is None:
        raise LexcError("name either rules and a corpus, or `--skeletons FILE`")
    rule_set, reader = open_inputs(rules, corpora, reading)
    found = from_corpus(rule_set, reader, method, reading.on_progress)
    warn_about(reader)
    return found


def constructions(
    rules: str | Path | None = None,
    corpora: Corpora = (),
    *,
    skeletons: str | Path | None = None,
    threshold: int = 5,
    ranking: Literal["association", "paper"] = "association",
    seed: int = 0,
    **reading: Any,
) -> "pd.DataFrame":
    """Return the constructions of a corpus or a file of skeletons, best first."""
    return to_pandas(
        find(rules, corpora, skeletons, Method(threshold, ranking, seed), Reading(**reading))
    )


def judge(marked: Sequence[str | Path]) -> "pd.DataFrame":
    """Return the precision of one or two marked copies of a list, by type and n."""
    if not 1 <= len(marked) <= 2:
        raise LexcError("name one marked list, or two people's copies of one")
    return to_pandas(judge_lists([Path(path).expanduser() for path in marked]))
