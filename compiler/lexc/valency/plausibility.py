"""The filter `plausible`: judge a frame's shape first, and its markers second.

Here a frame without its markers is `basic`. Verbs, frames and basic shapes are numbered, since a
large lexicon has millions of entries. A `weight` is a count of clauses, each by its certainty.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lexc.arrays import Rows
from lexc.match.frame_columns import SHAPE, key_of, printed, slots_of, without_markers
from lexc.model.filter_settings import PlausibleFilter
from lexc.valency.statistics import binomial_tail

LIKE_VERBS = 20
# A verb with fewer clauses shows too little to be compared with.
_MIN_CLAUSES = 10
# Rarer verbs and shapes would cost time and change next to nothing.
_MAX_MODELS, _MAX_SHAPES = 1000, 100
# Profiles hold whole numbers up to this, so their products are exact on any machine.
_PROFILE_LENGTH = 1000
_VERBS_AT_ONCE = 2000
_ALPHA = 0.05
# In a corpus of fewer clauses, the slots' probabilities are too rough to reject an entry by.
_CLAUSES_FOR_DOUBT = 300
# Stray frames pile up with a corpus's clauses, so `min_share` grows to its full value at this many.
_LARGE_CORPUS = 300_000
# A frame with this much of its shape's weight is one of the shape's main forms.
_MAIN_SHARE = 0.1
# A frame is rejected if mistakes would give it this share of its clauses.
_MISTAKEN_SHARE = 0.5
# Weights are whole numbers, so that no sum depends on the order of the entries.
_CLAUSE = 1000
_WEIGHT, _SURE = pl.col("weight"), pl.col("is_sure")
_SHARE = _WEIGHT / (pl.col("verb_count") * _CLAUSE)
_LIKELY_CLAUSES = (_WEIGHT + _CLAUSE - 1) // _CLAUSE


class LikeVerbs:
    """Compares verbs by the shares of their shapes, with the Bhattacharyya coefficient.

    `shapes` has each `verb`, `basic` shape, `count` and `verb_count`. Verbs and shapes are numbers
    from 0, and the lower of two verbs wins a tie. Only the `wanted` verbs can be asked about.
    """

    def __init__(self, shapes: pl.DataFrame, wanted: pl.Series) -> None:
        self._models = (
            shapes.filter(pl.col("verb_count") >= _MIN_CLAUSES)
            .select("verb", "verb_count")
            .unique()
            .sort("verb_count", "verb", descending=[True, False])["verb"]
            .head(_MAX_MODELS)
            .sort()
            .to_numpy()
        )
        self._wanted = wanted.unique().sort().to_numpy()
        size = min(LIKE_VERBS, len(self._models))
        self._nearest = np.zeros((size, len(self._wanted)), np.int16)
        if self._nearest.size:
            self._compare(shapes)

    def _compare(self, shapes: pl.DataFrame) -> None:
        commonest = (
            shapes.group_by("basic")
            .agg(pl.sum("count"))
            .sort("count", "basic", descending=[True, False])
            .head(_MAX_SHAPES)
            .select("basic", column=pl.int_range(pl.len()))
        )
        height = (pl.col("count") / pl.col("verb_count")).sqrt() * _PROFILE_LENGTH
        cells = shapes.join(commonest, on="basic").select("verb", "column", height=height.round())

        def profiles(verbs: Rows) -> NDArray[np.float32]:
            of_verbs = cells.filter(pl.col("verb").is_in(pl.Series(verbs).implode()))
            table = np.zeros((len(verbs), len(commonest)), np.float32)
            table[verbs.searchsorted(of_verbs["verb"]), of_verbs["column"]] = of_verbs["height"]
            return table

        models = profiles(self._models)
        wanted = profiles(self._wanted)
        places = np.arange(len(models), dtype=np.int32)
        size = len(self._nearest)
        for start in range(0, len(wanted), _VERBS_AT_ONCE):
            some = slice(start, start + _VERBS_AT_ONCE)
            # One number holds the likeness and the model, so that no two are equal.
            order = places - (wanted[some] @ models.T).astype(np.int32) * len(models)
            # A verb comes last among its own like verbs, and is never its own witness.
            np.copyto(order, places + len(models), where=self._wanted[some, None] == self._models)
            first = np.partition(order, size - 1)[:, :size]
            self._nearest[:, some] = np.sort(first).T % len(models)

    def of(self, verb: int) -> list[int]:
        """Return a verb's like verbs, nearest first."""
        nearest = self._models[self._nearest[:, self._wanted.searchsorted(verb)]]
        return [other for other in nearest.tolist() if other != verb]

    def witnesses(self, asked: pl.DataFrame, held: pl.DataFrame, key: str) -> pl.Series:
        """For each `verb` and `key` that is `asked`, the nearest like verb that `held` gives it."""
        held = held.filter(pl.col("verb").is_in(pl.Series(self._models).implode()))
        keys = held[key].unique().sort()
        # The last column is for what no model has.
        holds = np.zeros((len(self._models), len(keys) + 1), bool)
        holds[self._models.searchsorted(held["verb"]), keys.search_sorted(held[key])] = True
        column = np.where(
            asked[key].is_in(keys.implode()), keys.search_sorted(asked[key]), len(keys)
        )
        verbs = asked["verb"].to_numpy()
        row = self._wanted.searchsorted(verbs)
        found = np.full(len(asked), len(self._models))
        for nearest in self._nearest[::-1]:
            model = nearest[row]
            np.copyto(found, model, where=holds[model, column] & (self._models[model] != verbs))
        return pl.Series(self._models).extend_constant(None, 1).gather(found)


def like_verbs(entries: pl.DataFrame, lemma: str) -> list[str]:
    """Return the words of a category's `entries` whose shapes are most like those of this one."""
    lemmas = entries["lemma"].unique().sort()
    if lemma not in lemmas:
        return []
    shapes = entries.filter("classified", pl.col("count") > 0).group_by(
        verb=pl.col("lemma").cast(pl.Enum(lemmas)).to_physical().cast(pl.UInt32),
        basic=without_markers(SHAPE).rank("dense"),
    )
    counts = shapes.agg(pl.sum("count"), pl.first("verb_count"))
    wanted = counts["verb"].filter(counts["verb"] == lemmas.index_of(lemma))
    if wanted.is_empty():
        return []
    return lemmas.gather(LikeVerbs(counts, wanted).of(wanted[0])).to_list()


def judged(settings: PlausibleFilter, entries: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """Return whether each entry is accepted, and why."""
    lemmas = entries["lemma"].unique().sort()
    keys = entries.select(pl.col("shape").unique().sort())
    # An entry from before there were candidates has no certainty, and no doubt.
    certainty = (pl.col("certainty").fill_null(1) * _CLAUSE).round().cast(pl.Int64)
    frames = entries.select(
        *("verb_count", "mistakes", "mistaken"),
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
    slots = slots_of()
    place = pl.col("place")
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
    mistakes = pl.col("mistakes").round(1).cast(pl.String).str.strip_suffix(".0"), "mistaken"
    # The first that applies: its test, whether it accepts, and the reason.
    cases: list[tuple[pl.Expr, bool, str | pl.Expr]] = [
        (pl.col("count") == 0, False, "never seen"),
        (is_doubtful, False, "a slot of it may well be an adjunct"),
        (
            pl.col("mistakes") >= _MISTAKEN_SHARE * pl.col("count"),
            False,
            pl.format("the parser would give it {} clauses by mistake, most from {}", *mistakes),
        ),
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
