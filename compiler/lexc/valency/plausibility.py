"""The filter `plausible`: judge a frame's shape first, and its markers second.

Here a frame without its markers is `basic`. Verbs, frames and basic shapes are numbered, since a
large lexicon has millions of entries. A `weight` is a count of clauses, each by its certainty.
"""

import polars as pl

from lexc.match.frame_columns import key_of, printed, slots_of, without_markers
from lexc.model.filter_settings import PlausibleFilter
from lexc.valency.like_verbs import LikeVerbs
from lexc.valency.statistics import binomial_tail

_ALPHA = 0.05
# In a corpus of fewer clauses, the slots' probabilities are too rough to reject an entry by.
_CLAUSES_FOR_DOUBT = 300
# Stray frames pile up with a corpus's clauses, so `min_share` grows to its full value at this many.
_LARGE_CORPUS = 300_000
# A frame with this much of its shape's weight is one of the shape's main forms.
_MAIN_SHARE = 0.1
# Weights are whole numbers, so that no sum depends on the order of the entries.
_CLAUSE = 1000
_WEIGHT, _SURE = pl.col("weight"), pl.col("is_sure")
_SHARE = _WEIGHT / (pl.col("verb_count") * _CLAUSE)
_LIKELY_CLAUSES = (_WEIGHT + _CLAUSE - 1) // _CLAUSE


def judged(settings: PlausibleFilter, entries: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """Return whether each entry is accepted, and why."""
    lemmas = entries["lemma"].unique().sort()
    keys = entries.select(pl.col("shape").unique().sort())
    # An entry from before there were candidates has no certainty, and no doubt.
    certainty = (pl.col("certainty").fill_null(1) * _CLAUSE).round().cast(pl.Int64)
    frames = entries.select(
        "verb_count",
        count=pl.col("count") * pl.col("classified"),
        weight=pl.col("count") * pl.col("classified") * certainty,
        verb=pl.col("lemma").cast(pl.Enum(lemmas)).to_physical().cast(pl.UInt32),
        frame=pl.col("shape").cast(pl.Enum(keys["shape"])).to_physical().cast(pl.UInt32),
    )
    basics = keys.select(basic=without_markers().rank("dense") - 1)["basic"]
    frames = _with_sureness(frames.with_columns(basics.gather(frames["frame"])), settings)
    shapes = frames.group_by("verb", "basic").agg(pl.sum("count", "weight"), pl.first("verb_count"))
    shapes = _with_sureness(shapes.filter(pl.col("count") > 0), settings)

    like = LikeVerbs(shapes, frames.filter(~_SURE)["verb"])
    shapes = _with_witnesses(shapes, "basic", like, settings)
    frames = _with_witnesses(frames, "frame", like, settings).join(
        shapes.select(
            "verb", "basic", pl.exclude("verb", "basic", "verb_count").name.prefix("basic_")
        ),
        on=["verb", "basic"],
        how="left",
        maintain_order="left",
    )
    frames = frames.with_columns(_odd_markers(frames, keys, settings.error))
    frames = frames.with_columns(_fuller_frames(frames, keys, settings.ellipsis))
    return _verdicts(frames, lemmas, settings)


def _with_sureness(table: pl.DataFrame, settings: PlausibleFilter) -> pl.DataFrame:
    """A frame or shape `is_sure` if errors are unlikely to give it so many clauses."""
    counts = table.select("verb_count", likely=_LIKELY_CLAUSES)
    tests = counts.unique()
    p = binomial_tail(tests["likely"], tests["verb_count"], settings.error)
    tests = tests.with_columns(is_sure=p <= _ALPHA)
    tested = counts.join(tests, on=counts.columns, how="left", maintain_order="left")
    return table.with_columns(tested["is_sure"])


def _with_witnesses(
    table: pl.DataFrame, key: str, like: LikeVerbs, settings: PlausibleFilter
) -> pl.DataFrame:
    """Give what is not sure a `witness`: the nearest like verb that has it often enough."""
    rows = (~table["is_sure"]).arg_true()
    held = table.filter(settings.support <= _SHARE, _WEIGHT > 0)
    found = like.witnesses(table.select("verb", key)[rows], held, key)
    return table.with_columns(witness=found.clear(len(table)).scatter(rows, found))


def _odd_markers(frames: pl.DataFrame, keys: pl.DataFrame, error: float) -> pl.Series:
    """Each frame's first marked slot that its verb has, in all frames, less often than errors."""
    marked = (
        keys.select(slot=slots_of())
        .with_row_index("frame")
        .explode("slot")
        .filter(pl.col("slot").str.contains("(", literal=True))
        .unique()
    )
    marked = marked.with_columns(pl.col("slot").cast(pl.Enum(marked["slot"].unique().sort())))
    slots = frames.select("verb", "frame", "weight", "verb_count").with_row_index()
    odd = (
        slots.join(marked, on="frame")
        .with_columns(_WEIGHT.sum().over("verb", "slot"))
        .filter(error > _SHARE)
        .group_by("index")
        .agg(pl.min("slot"))
    )
    return slots.select("index").join(odd, on="index", how="left", maintain_order="left")["slot"]


def _fuller_frames(frames: pl.DataFrame, keys: pl.DataFrame, ellipsis: float) -> pl.Series:
    """Each frame's `fuller` one: the commonest with one slot more, if that far outweighs it."""
    if not ellipsis:
        return pl.Series("fuller", dtype=pl.String).clear(len(frames))
    slots, place = slots_of(), pl.col("place")
    numbered = keys.with_row_index("frame")
    reductions = (
        numbered.with_columns(place=pl.int_ranges(slots.list.len()))
        .explode("place")
        .select(
            fuller_frame="frame",
            fuller=printed(),
            shape=key_of(slots.list.head(place).list.concat(slots.list.slice(place + 1))),
        )
        .join(numbered, on="shape")
    )
    fullest = (
        frames.select("verb", fuller_frame="frame", fuller_weight="weight")
        .join(reductions, on="fuller_frame")
        .sort("fuller_weight", "fuller_frame")
        .unique(["verb", "frame"], keep="last")
    )
    found = frames.join(fullest, on=["verb", "frame"], how="left", maintain_order="left")
    is_outweighed = ellipsis * pl.col("fuller_weight") > _WEIGHT
    return found.select(pl.when(is_outweighed).then("fuller")).to_series()


def _verdicts(
    frames: pl.DataFrame, lemmas: pl.Series, settings: PlausibleFilter
) -> tuple[pl.Series, pl.Series]:
    def lemma(column: str) -> pl.Expr:
        return pl.lit(lemmas).gather(pl.col(column))

    clauses = int(frames["count"].sum())
    floor = settings.min_share * min(1, clauses / _LARGE_CORPUS)
    can_doubt = clauses >= _CLAUSES_FOR_DOUBT
    is_doubtful = (round(settings.min_certainty * _CLAUSE) > _WEIGHT) & can_doubt
    is_lone = (pl.col("count") == 1) & (settings.once * pl.col("verb_count") > 1)
    is_main = _MAIN_SHARE * pl.col("basic_weight") <= _WEIGHT
    has_sound_markers = is_main | pl.col("slot").is_null()
    is_sure_shape = pl.col("basic_is_sure")
    # The first that applies: its test, whether it accepts, and the reason.
    cases: list[tuple[pl.Expr, bool, str | pl.Expr]] = [
        (pl.col("count") == 0, False, "never seen"),
        (is_doubtful, False, "a slot of it may well be an adjunct"),
        (is_lone, False, "seen only once, and the verb is not rare"),
        (
            pl.col("fuller").is_not_null(),
            False,
            pl.format("it may be the far commoner {} with a slot left out", "fuller"),
        ),
        (_SURE & (_LIKELY_CLAUSES == 1), True, "the verb is too rare to expect more"),
        (_SURE, True, "too frequent to be an accident"),
        (floor > _SHARE, False, "too rare for so common a verb"),
        (
            ~is_sure_shape & pl.col("basic_witness").is_null(),
            False,
            "its shape could be an accident, and no like verb supports it",
        ),
        (
            has_sound_markers & is_sure_shape,
            True,
            pl.format(
                "the verb has this shape in {} clauses, counting other markers", "basic_count"
            ),
        ),
        (
            has_sound_markers,
            True,
            pl.format("a like verb, {}, has this shape", lemma("basic_witness")),
        ),
        (
            pl.col("witness").is_not_null(),
            True,
            pl.format("a like verb, {}, has this frame", lemma("witness")),
        ),
        (
            pl.lit(True),
            False,
            pl.format("{} is rare with this verb, and no like verb supports it", "slot"),
        ),
    ]
    numbers = (pl.when(test).then(number) for number, (test, _, _) in enumerate(cases))
    frames = frames.with_columns(case=pl.coalesce(numbers)).with_row_index()
    # Each reason is worded only for the entries that get it.
    reasons = pl.concat(
        frames.lazy()
        .filter(case=number)
        .select("index", reason=pl.lit(why) if isinstance(why, str) else why)
        .collect()
        for number, (_, _, why) in enumerate(cases)
    )
    accepts = pl.Series([accepts for _, accepts, _ in cases])
    return accepts.gather(frames["case"]), reasons.sort("index")["reason"]
