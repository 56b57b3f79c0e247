"""Which clauses moved because a candidate was decided otherwise."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from lexc.dataframes import collected
from lexc.lexicon.moves import SAME, SIDES
from lexc.lexicon.version import ARGUMENT_MODEL, Version
from lexc.valency.decisions import ANSWERED
from lexc.valency.evidence_files import EVIDENCE

# `weighed` is for a candidate that no answer settles, in either version.
DECIDED = pl.Enum(["weighed", "answers"])


def redecided(versions: Sequence[Version], moves: pl.DataFrame) -> pl.Series:
    """Return for each move `weighed`, `answers` or null."""
    if not all(version.manifest.evidence_sha256 for version in versions):
        return pl.Series("decided", dtype=DECIDED).extend_constant(None, len(moves))
    same = moves.with_row_index("row").filter(kind=SAME)
    old, new = map(partial(_words, same), versions, SIDES)
    is_answered = pl.any_horizontal(pl.col("^reason.*$").str.starts_with(ANSWERED)).fill_null(False)
    # A stored probability is rounded, and may have crossed the bar without showing it.
    knows_otherwise = versions[0].manifest.evidence_sha256 != versions[1].manifest.evidence_sha256
    is_reweighed = (pl.col("probability") != pl.col("probability_right")) | knows_otherwise
    flipped = old.join(new, on=["row", "id"]).filter(
        pl.col("is_argument") != pl.col("is_argument_right"), is_answered | is_reweighed
    )
    causes = flipped.group_by("row").agg(decided=is_answered.any().cast(pl.UInt32))
    found = pl.DataFrame({"row": range(len(moves))}, {"row": pl.UInt32})
    found = found.join(causes, on="row", how="left", maintain_order="left")
    return DECIDED.categories.gather(found["decided"]).cast(DECIDED).alias("decided")


def why_reweighed(before: Version, after: Version, *, has_same_clauses: bool) -> str:
    """Name the source of the moves that no answer settles. An answer also teaches other verbs."""
    if not (_has_more_answers(before, after) or _has_more_answers(after, before)):
        return "evidence"
    old, new = before.manifest.files, after.manifest.files
    has_same_evidence = all(old.get(name) == new.get(name) for name in (EVIDENCE, ARGUMENT_MODEL))
    return "lessons" if has_same_clauses and has_same_evidence else "evidence and lessons"


def _has_more_answers(version: Version, other: Version) -> bool:
    """Whether it has an answer on a sentence of both that the other lacks.

    The clauses are asked, as a version that is only tried has no table of markers.
    """
    more = _answered(version).join(_answered(other), ["digest", "id", "reason"], "anti")
    digests = pl.concat(other.clauses.read_each("sentences", "digest"))["digest"]
    return bool(more["digest"].is_in(digests.implode()).any())


def _answered(version: Version) -> pl.DataFrame:
    stored = version.clauses
    queries = (
        stored.scan(shard, "slots")
        .select("clause", "id", pl.col("reason").cast(pl.String))
        .filter(pl.col("reason").str.starts_with(ANSWERED))
        .join(stored.scan(shard, "clauses").select("clause", "sentence"), on="clause")
        .join(stored.scan(shard, "sentences").with_row_index("sentence"), on="sentence")
        .select("digest", "id", "reason")
        for shard in range(stored.shards)
    )
    return pl.concat(collected(queries))


def _words(moves: pl.DataFrame, version: Version, side: str) -> pl.DataFrame:
    own = moves.select("row", shard=f"shard_{side}", clause=f"clause_{side}").drop_nulls()
    is_argument = pl.col("position").is_not_null() | pl.col("dropped_by").is_not_null()
    queries = (
        version.clauses.scan(shard, "slots")
        .filter(pl.col("clause").is_in(wanted["clause"].implode()))
        .join(wanted.lazy(), on="clause")
        .select("row", "id", "probability", "reason", is_argument=is_argument)
        for (shard,), wanted in (own.partition_by("shard", as_dict=True) or {(0,): own}).items()
    )
    return pl.concat(collected(queries))
