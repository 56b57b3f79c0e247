"""Find the alternations that each verb shows.

Two alternations can join the same two frames: `NP V NP` and `NP V` are causative for *break*
and drop the object for *eat*. They differ in which slots share a role, so the fillers decide.
"""

import polars as pl

from lexc.arrays import SchemaDict
from lexc.match.entry_key import LEMMA_FRAME
from lexc.match.frame_columns import FRAME, SHAPE
from lexc.valency.fillers import Fillers, by_position

ALTERNATION_SCHEMA: SchemaDict = {
    "lemma": pl.String,
    "alternation": pl.String,
    "frame": pl.String,
    "other_frame": pl.String,
    "count": pl.Int64,
    "other_count": pl.Int64,
    "weight": pl.Float64,
}
# One clause in a frame is as often a slip of the writer or the parser.
MIN_COUNT = 2
# A rival is listed if it explains at least this much of the second frame's fillers.
MIN_WEIGHT = 0.45
# How many clauses' worth of trust a verb's fillers borrow from those of all verbs.
_SMOOTHING = 20
_FRAMES = [*LEMMA_FRAME, "other"]


def find_alternations(
    entries: pl.DataFrame, pairs: pl.DataFrame, all_fillers: Fillers
) -> pl.DataFrame:
    accepted = entries.filter("accepted", pl.col("count") >= MIN_COUNT).select(
        "lemma", SHAPE, "count"
    )
    shown = accepted.join(pairs, on=LEMMA_FRAME).join(
        accepted.rename({"shape": "other", "count": "other_count"}), on=["lemma", "other"]
    )
    has_rival = pl.len().over(_FRAMES) > 1
    found = [shown.filter(~has_rival).with_columns(weight=pl.lit(None, pl.Float64))]
    rivals = shown.filter(has_rival)
    if len(rivals):
        shapes = [*rivals["shape"].unique(), *rivals["other"].unique()]
        fillers = by_position(all_fillers.counts(pl.col("shape").is_in(shapes))).drop("anywhere")
        weighed = rivals.join(_weights(rivals, fillers), on=[*_FRAMES, "alternation"])
        found.append(weighed.filter(pl.col("weight") >= MIN_WEIGHT))
    return (
        pl.concat(found)
        .with_columns(FRAME)
        .with_columns(shape="other")
        .with_columns(FRAME.alias("other_frame"), pl.col("weight").round(3))
        .select(*ALTERNATION_SCHEMA)
        .sort("lemma", "alternation", "frame", "other_frame")
    )


def _weights(rivals: pl.DataFrame, fillers: pl.DataFrame) -> pl.DataFrame:
    """Share out each filler of the second frame among the rivals, by how well each predicts it."""
    key = [*_FRAMES, "alternation"]

    def slots(roles: str, position: str) -> pl.DataFrame:
        places = pl.int_ranges(pl.col(roles).list.len(), dtype=pl.Int32).alias(position)
        return rivals.select(*key, places, role=roles).explode(position, "role").drop_nulls()

    linked = slots("roles", "position").join(
        slots("other_roles", "other_position"), on=[*key, "role"]
    )
    observed = fillers.rename({"shape": "other", "position": "other_position", "count": "seen"})
    slot = ["shape", "position"]
    count = pl.col("count").sum()
    overall = fillers.group_by(*slot, "filler").agg(overall=count)
    background = (pl.col("overall") + 0.1) / pl.col("overall_total")
    likelihood = (pl.col("count") + _SMOOTHING * background) / (pl.col("total") + _SMOOTHING)
    return (
        linked.join(observed, on=["lemma", "other", "other_position"])
        .join(fillers, on=["lemma", *slot, "filler"], how="left")
        .join(fillers.group_by("lemma", *slot).agg(total=count), on=["lemma", *slot], how="left")
        .join(overall, on=[*slot, "filler"], how="left")
        .join(fillers.group_by(slot).agg(overall_total=count), on=slot)
        .with_columns(pl.col("count", "total", "overall").fill_null(0))
        .with_columns(part=likelihood / likelihood.sum().over(*_FRAMES, "other_position", "filler"))
        .group_by(key)
        .agg(weight=(pl.col("part") * pl.col("seen")).sum() / pl.col("seen").sum())
    )
