"""The survey of what hangs under a corpus's verbs."""

from dataclasses import dataclass

import polars as pl

from lexc.authoring.query import each_shard
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import Tokens
from lexc.corpus.corpus import Corpus
from lexc.match.label_schemes import UD, UD_LABELS, bundled_rules, check_labels
from lexc.match.queries import count_matches, find_matches, merged_counts, ud_questions
from lexc.match.solver import Solver
from lexc.model.compiler import compile_pack
from lexc.model.packs import bundled_pack
from lexc.model.patterns import META

_FOR_INIT = "init: "


@dataclass(frozen=True)
class Survey:
    """Each table has `key`, `count`, `after` (how many follow the verb), `example`, `sent_id`.

    `metadata` has a key and one of its values under `key`, and a `count` of sentences.
    """

    verbs: int
    tables: dict[str, pl.DataFrame]
    metadata: pl.DataFrame


def take_survey(corpus: Corpus, *, for_init: bool = False) -> Survey:
    questions = {
        name.removeprefix(_FOR_INIT): question
        for name, question in ud_questions("survey.tsv").items()
        if name != "unclaimed" and (for_init or not name.startswith(_FOR_INIT))
    }
    pack = bundled_pack(UD) if for_init else UD_LABELS
    rules, ud = compile_pack(pack, list(questions.values())).or_raise(), bundled_rules(UD)

    def work(solver: Solver, place: ShardPlace) -> list[pl.DataFrame]:
        check_labels(ud, ud.declared, solver.tokens, place.path)
        return [count_matches(q, find_matches(q, solver), solver) for q in rules.queries]

    counts = map(merged_counts, zip(*each_shard(rules, corpus, work), strict=True))
    tables = dict(zip(questions, counts, strict=True))
    metadata = pl.DataFrame() if for_init else _metadata_counts(corpus)
    return Survey(int(tables.pop("verbs")["count"].sum()), tables, metadata)


def _metadata_counts(corpus: Corpus) -> pl.DataFrame:
    keys = [META + key for key in corpus.metadata().keys if key != "sent_id"]

    def work(tokens: Tokens, _: ShardPlace) -> pl.DataFrame:
        values = tokens.sentences.select(keys).unpivot().drop_nulls()
        return values.group_by(pl.all()).agg(count=pl.len().cast(pl.Int64))

    return (
        pl.concat(corpus.shards(also=keys).map(work))
        .group_by("variable", "value")
        .sum()
        .sort(pl.col("variable").cast(pl.Enum(keys)), -pl.col("count"), "value")
        # One file with one document is not worth saying.
        .filter(
            ~pl.col("variable").is_in(["meta.file", "meta.doc"]) | (pl.len().over("variable") > 1)
        )
        .select(key=pl.concat_list("variable", "value"), count="count", after=pl.lit(0, pl.Int64))
    )
