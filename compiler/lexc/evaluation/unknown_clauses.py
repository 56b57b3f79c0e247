"""Find the clauses that a lexicon does not license, and the pattern that was likely meant."""

from collections import Counter
from collections.abc import Callable, Container

import polars as pl

from lexc.dictionary.slot_kinds import CLAUSE, INFINITIVE, usage_of
from lexc.evaluation.annotation import RECORD_COLUMNS, Annotator
from lexc.lexicon.version import Version
from lexc.match.entry_key import HEADWORD, LEMMA_FRAME
from lexc.match.frame_columns import SHAPE, key_of, printed
from lexc.model.frames import Frame, Slot
from lexc.valency.evidence import EVIDENCE, Evidence

TOO_RARE = "the verb is too rare to judge"
# With fewer clauses, a verb cannot be expected to have shown its frames.
_LEAST_CLAUSES = 5
# One clause may itself be a mistake. It licenses nothing beside a pattern that has so many.
_BESIDE_ONE_CLAUSE = 5
# An adjunct is taken for a slot with the wrong marker if that slot's pattern is this much commoner.
# It takes more if the verb has often had such an adjunct.
_BESIDE_AN_ADJUNCT, _BESIDE_A_USUAL_ADJUNCT = 3, 10
# How far apart two frames are, for each slot that differs. The kinds are clauses and phrases.
_OTHER_MARKER, _OTHER_TYPE, _OTHER_KIND, _MORE_OR_LESS = 0.5, 1.0, 1.75, 2.0
# A mistake is this many bits less likely for each unit of that distance.
_BITS = 4
_UNSEEN = 0.5
_COUNT, _NEAREST = pl.col("count"), pl.col("nearest_count")
_JUDGED = ("problem", "surprise", "count", "verb_count", "nearest", "nearest_count")


def unknown_clauses(annotator: Annotator) -> pl.DataFrame:
    """Return their records, most surprising first. Those of verbs that are too rare come last."""
    licences = _Licences(annotator.version)
    clauses = pl.concat(annotator.clauses()).filter(pl.col("rejected_by").is_null())
    clauses = clauses.with_row_index("order")
    own = licences.problems(clauses.select(*HEADWORD, "shape").unique())
    found = clauses.join(own, LEMMA_FRAME)
    others = clauses.join(own, LEMMA_FRAME, "anti")
    found = pl.concat([found, licences.with_wrong_adjunct(others)], how="diagonal")
    found = found.sort("surprise", "order", descending=[True, False], nulls_last=True)
    found = found.with_columns(pl.col("surprise").round(1), nearest=printed(pl.col("nearest")))
    if found.is_empty():
        return found.select(*RECORD_COLUMNS, *_JUDGED, text=None, phrases=None).clear()
    return annotator.with_text(found).select(*RECORD_COLUMNS, *_JUDGED, "text", "phrases")


class _Licences:
    """Judges frames by a version's entries."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._entries = _entries(version)
        kinds = usage_of(version).kinds
        self._clausal = {*kinds.filter(pl.col("kind").is_in([CLAUSE, INFINITIVE]))["type"]}

    def problems(self, frames: pl.DataFrame) -> pl.DataFrame:
        """Return those of some verbs' frames that have a `problem`."""
        verbs = self._entries.group_by(HEADWORD).agg(pl.max("verb_count"), pl.first("can_judge"))
        known = self._entries.select(*LEMMA_FRAME, "count", "accepted", "decision", "weight")
        frames = frames.join(known, LEMMA_FRAME, "left").join(verbs, HEADWORD, "left")
        frames = frames.with_columns(
            pl.col("count", "verb_count", "weight").fill_null(0),
            pl.col("accepted", "can_judge").fill_null(False),
        )
        frames = frames.filter(~pl.col("accepted") | (pl.col("weight") == 1))
        frames = frames.join(self._nearest(frames), LEMMA_FRAME, "left")
        is_rejected = pl.col("decision").eq_missing("reject")
        is_outweighed = (_surprise(_COUNT) > 0) & (_NEAREST >= _BESIDE_ONE_CLAUSE)
        problem = (
            pl.when(is_rejected)
            .then(pl.lit("the lexicographer has rejected this frame"))
            .when("accepted")
            .then(pl.when(is_outweighed).then(pl.lit("the verb has this frame only once")))
            .when(~pl.col("can_judge"))
            .then(pl.lit(TOO_RARE))
            .when(_COUNT == 0)
            .then(pl.lit("the verb never has this frame"))
            .otherwise(pl.lit("this frame is not accepted"))
        )
        seen = pl.when(is_rejected).then(0).otherwise(_COUNT)
        surprise = pl.when(is_rejected | pl.col("can_judge")).then(_surprise(seen))
        frames = frames.with_columns(problem=problem, surprise=surprise)
        return frames.drop_nulls("problem").select(*LEMMA_FRAME, *_JUDGED)

    def with_wrong_adjunct(self, clauses: pl.DataFrame) -> pl.DataFrame:
        """A phrase with the wrong marker may pass for an adjunct, and leave a licensed frame."""
        counts = self._version.table(EVIDENCE)
        if counts is None:
            return clauses.clear()
        usual = Evidence.from_table(counts).pairs.filter(pl.col("having") > 1)
        adjuncts = clauses.select("order", *HEADWORD, "shape", "adjuncts").explode("adjuncts")
        adjuncts = adjuncts.unnest("adjuncts").drop_nulls(["marker", "probability", "type"])
        usual = usual.select("category", "marker", lemma="verb", is_usual=True).unique()
        adjuncts = adjuncts.join(usual, [*HEADWORD, "marker"], "left")
        adjuncts = adjuncts.join(self._entries, [*HEADWORD, "shape"]).filter("can_judge")
        slot = pl.format("{}({})", "type", "marker")
        with_slot = key_of(pl.concat_list("shape", slot))
        adjuncts = adjuncts.with_columns(slot=slot, own="shape", shape=with_slot)
        is_usual = pl.col("is_usual").fill_null(False)
        times = pl.when(is_usual).then(_BESIDE_A_USUAL_ADJUNCT).otherwise(_BESIDE_AN_ADJUNCT)
        found = adjuncts.join(self._nearest(adjuncts), LEMMA_FRAME).filter(
            pl.col("distance") <= _OTHER_TYPE,
            pl.col("nearest_weight") >= times * pl.col("weight"),
        )
        found = found.with_columns(
            problem=pl.when(is_usual)
            .then(pl.format("the verb seldom lacks a slot, and {} stands in its place", "slot"))
            .otherwise(pl.format("the verb hardly ever has {}, even as an adjunct", "slot")),
            surprise=_surprise(_COUNT),
        )
        found = found.sort("surprise", "slot").unique("order", keep="last")
        return clauses.join(found.select("order", *_JUDGED), "order")

    def _nearest(self, frames: pl.DataFrame) -> pl.DataFrame:
        """Give each frame the accepted one of its verb that was most likely meant."""
        accepted = self._entries.filter("accepted").select(
            *HEADWORD, nearest="shape", nearest_count="count", nearest_weight="weight"
        )
        pairs = frames.select(*HEADWORD, "shape").unique().join(accepted, HEADWORD)
        pairs = pairs.filter(pl.col("shape") != pl.col("nearest"))
        distances = _distances(pairs.select("shape", "nearest").unique(), self._clausal)
        pairs = pairs.join(distances, ["shape", "nearest"])
        ranked = pairs.sort(-_surprise(pl.lit(0)), "nearest")
        return ranked.unique(LEMMA_FRAME, keep="first").drop("category")


def _entries(version: Version) -> pl.DataFrame:
    """What an editor has accepted has the `weight` that many clauses would give it."""
    is_vouched = pl.col("decision").eq_missing("accept")
    weight = pl.when(is_vouched).then(_COUNT.clip(lower_bound=_LEAST_CLAUSES)).otherwise(_COUNT)
    entries = version.entries.select(
        *HEADWORD, SHAPE, "count", "verb_count", "accepted", "decision", weight=weight
    )
    return entries.with_columns(can_judge=pl.sum("weight").over(HEADWORD) >= _LEAST_CLAUSES)


def _surprise(seen: pl.Expr) -> pl.Expr:
    """How much likelier, in bits, the nearest pattern was meant than this frame."""
    odds = (pl.col("nearest_weight").fill_null(0) + _UNSEEN) / (seen + _UNSEEN)
    return odds.log(2) - _BITS * (pl.col("distance").fill_null(_MORE_OR_LESS) - _OTHER_MARKER)


def _distances(pairs: pl.DataFrame, clausal: Container[str]) -> pl.DataFrame:
    """Add the `distance` between each `shape` and its `nearest`."""
    keys = pl.concat([pairs["shape"], pairs["nearest"]]).unique()
    frames = list(map(Frame.from_key, keys))
    names: dict[str, Callable[[Slot], object]] = {
        "slots": str,
        "types": lambda slot: slot.type,
        "kinds": lambda slot: slot.type in clausal,
    }
    bags = keys.to_frame("key").with_columns(
        pl.Series(level, [_numbered(frame, name) for frame in frames], pl.List(pl.String))
        for level, name in names.items()
    )
    joined = pairs.join(bags, left_on="shape", right_on="key")
    joined = joined.join(bags, left_on="nearest", right_on="key")

    def shared(column: str) -> pl.Expr:
        return pl.col(column).list.set_intersection(f"{column}_right").list.len()

    lengths = pl.col("slots").list.len(), pl.col("slots_right").list.len()
    shorter, longer = pl.min_horizontal(lengths), pl.max_horizontal(lengths)
    distance = (
        _OTHER_MARKER * (shared("types") - shared("slots"))
        + _OTHER_TYPE * (shared("kinds") - shared("types"))
        + _OTHER_KIND * (shorter - shared("kinds"))
        + _MORE_OR_LESS * (longer - shorter)
    )
    return joined.select("shape", "nearest", distance=distance.clip(lower_bound=_OTHER_MARKER))


def _numbered(frame: Frame, name: Callable[[Slot], object]) -> list[str]:
    """Make a set of the slots' names, in which only their side of the verb tells their order."""
    verb = frame.index(frame.head) if frame.head in frame else 0
    sided = Counter((name(slot), place < verb) for place, slot in enumerate(frame))
    return [f"{key} {number}" for key, count in sided.items() for number in range(count)]
