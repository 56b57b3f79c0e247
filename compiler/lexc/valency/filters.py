"""Decide which of a verb's frames to accept, and say why.

Each filter takes entries with `lemma`, `shape`, `count`, `verb_count`, `share`, `certainty`,
`classified` and `decision`, and adds `accepted` and `reason`.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from lexc.arrays import Floats, SchemaDict
from lexc.match.entry_key import LEMMA_FRAME
from lexc.match.frame_columns import SHAPE, printed, without_markers
from lexc.model.filter_settings import (
    BinomialFilter,
    DiathesisFilter,
    Filter,
    FrequencyFilter,
    HandDownFilter,
    JointDiathesisFilter,
    JointFrequencyFilter,
    LikelihoodFilter,
    NoFilter,
    PlausibleFilter,
)
from lexc.model.frames import Frame
from lexc.valency.plausibility import judged
from lexc.valency.statistics import binomial_tail, likelihood_ratio

_SCHEMA: SchemaDict = {"lemma": pl.String, "shape": pl.String, "total": pl.Int64, "heir": pl.String}
_SHARE, _COUNT = pl.col("share"), pl.col("count")
# A verdict is the first case whose test holds: the test, whether it accepts, and the reason.
Ruling = tuple[pl.Expr, bool, str | pl.Expr]
_OTHERWISE = pl.lit(True)


def apply_filter(settings: Filter, entries: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Judge each category's entries. `pairs` has the `shape` and `other` that may alternate."""
    categories = entries.partition_by("category") or [entries]
    return pl.concat(_filtered(settings, part, pairs) for part in categories)


def heeds_decisions(settings: Filter) -> bool:
    """Whether the lexicographer's decision on one entry can change how another is judged."""
    return isinstance(settings, DiathesisFilter)


def overruled(entries: pl.DataFrame) -> pl.DataFrame:
    """Apply the decisions to entries that a filter has judged before."""
    is_open = pl.col("decision").is_null()
    decided = _decide(entries, [])
    return entries.with_columns(
        pl.when(is_open).then(name).otherwise(decided[name]) for name in ("accepted", "reason")
    )


def _filtered(settings: Filter, entries: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    match settings:
        case NoFilter():
            return _decide(entries, [(_OTHERWISE, True, "no filter")])
        case PlausibleFilter():
            return _plausible(settings, entries)
        case FrequencyFilter():
            return _frequency(settings, entries)
        case BinomialFilter():
            return _binomial(settings, entries)
        case LikelihoodFilter():
            return _likelihood(settings, entries)
        case DiathesisFilter():
            return _diathesis(settings, entries, pairs)
        case HandDownFilter():
            return _hand_down(settings, entries)
        case JointDiathesisFilter():
            return _joint(DiathesisFilter(high=settings.high, low=settings.low), entries, pairs)
        case JointFrequencyFilter():
            return _joint(FrequencyFilter(min_share=settings.min_share), entries, pairs)


def _decide(entries: pl.DataFrame, cases: list[Ruling]) -> pl.DataFrame:
    decision = pl.col("decision")
    every: list[Ruling] = [
        (decision == "accept", True, "accepted by the lexicographer"),
        (decision == "reject", False, "rejected by the lexicographer"),
        (~pl.col("classified"), False, "unclassified: no frame definition covers it"),
        *cases,
    ]
    return entries.with_columns(
        accepted=pl.coalesce(pl.when(test).then(accepts) for test, accepts, _ in every),
        reason=pl.coalesce(
            pl.when(test).then(pl.lit(why) if isinstance(why, str) else why)
            for test, _, why in every
        ),
    )


def _percent(share: float) -> str:
    return f"{share * 100:g}%"


def _too_rare(min_count: int) -> Ruling:
    return min_count > _COUNT, False, f"seen fewer than {min_count} times"


def _plausible(settings: PlausibleFilter, entries: pl.DataFrame) -> pl.DataFrame:
    accepted, reason = map(pl.lit, judged(settings, entries))
    return _decide(entries, [(accepted, True, reason), (_OTHERWISE, False, reason)])


def _frequency(settings: FrequencyFilter, entries: pl.DataFrame) -> pl.DataFrame:
    threshold = _percent(settings.min_share)
    cases: list[Ruling] = [
        (settings.min_share > _SHARE, False, f"share under {threshold}"),
        _too_rare(settings.min_count),
        (_OTHERWISE, True, f"share at least {threshold}"),
    ]
    return _decide(entries, cases)


def _by_test(p_values: Floats, alpha: float, if_passed: str, if_not: str) -> list[Ruling]:
    p = pl.lit(pl.Series(p_values))
    shown = (
        pl.when(p < 0.001)
        .then(pl.lit(" (p < 0.001)"))
        .otherwise(pl.format(" (p = {})", p.round(3)))
    )
    return [(p <= alpha, True, if_passed + shown), (_OTHERWISE, False, if_not + shown)]


def _binomial(settings: BinomialFilter, entries: pl.DataFrame) -> pl.DataFrame:
    """Could errors alone, each clause showing the frame by mistake at this rate, give the count?"""
    p = binomial_tail(entries["count"], entries["verb_count"], settings.error)
    noise = f"an error rate of {_percent(settings.error)}"
    reasons = f"too frequent for {noise}", f"{noise} could explain it"
    return _decide(entries, _by_test(p, settings.alpha, *reasons))


def _likelihood(settings: LikelihoodFilter, entries: pl.DataFrame) -> pl.DataFrame:
    """Does the verb take the frame more often than the other verbs do?"""
    count, total, other_count, other_total = (
        entries.select(
            "count",
            "verb_count",
            other_count=_COUNT.sum().over("shape") - _COUNT,
            other_total=_COUNT.sum() - pl.col("verb_count"),
        )
        .to_numpy()
        .T.astype(float)
    )
    above = count * other_total > other_count * total
    two_sided = likelihood_ratio(count, total, other_count, other_total)[1]
    p = np.where(above, two_sided / 2, 1 - two_sided / 2)
    more = "more frequent than with other verbs"
    return _decide(entries, _by_test(p, settings.alpha, more, f"not clearly {more}"))


def _diathesis(
    settings: DiathesisFilter, entries: pl.DataFrame, pairs: pl.DataFrame
) -> pl.DataFrame:
    """Han's two thresholds: a frame over the low one needs an accepted frame to alternate with."""
    high = _percent(settings.high)
    low = _percent(settings.low)
    support = pl.col("support")
    cases: list[Ruling] = [
        _too_rare(settings.min_count),
        (settings.high < _SHARE, True, f"share over {high}"),
        (settings.low >= _SHARE, False, f"share not over {low}"),
        (support.is_not_null(), True, f"share over {low}, and alternates with " + support),
        (_OTHERWISE, False, f"share not over {high}, and alternates with no accepted frame"),
    ]
    links = pairs.select("lemma", "alternation", "shape", "other")
    links = pl.concat([links, links.select("lemma", "alternation", shape="other", other="shape")])
    entries = _decide(entries.with_columns(support=pl.lit(None, pl.String)), cases)
    while True:
        accepted = entries.filter("accepted").select("lemma", other="shape")
        named = pl.format("{} ({})", printed(pl.col("other")), "alternation")
        supported = (
            accepted.join(links, on=["lemma", "other"]).group_by(LEMMA_FRAME).agg(new=named.min())
        )
        entries = entries.join(supported, on=LEMMA_FRAME, how="left", maintain_order="left")
        entries = _decide(entries.with_columns(support.fill_null(pl.col("new"))).drop("new"), cases)
        if entries["accepted"].sum() == len(accepted):
            return entries.drop("support")


def _hand_down(settings: HandDownFilter, entries: pl.DataFrame) -> pl.DataFrame:
    """A rare frame is taken for a shorter one with adjuncts."""
    stripped = _handed_down(entries.filter("classified"), settings.min_count, settings.min_share)
    heir = pl.col("heir")
    total = pl.col("total")
    cases: list[Ruling] = [
        (heir.is_not_null(), False, "too rare, so taken for " + heir + " with adjuncts"),
        (total > _COUNT, True, pl.format("{} clauses, with those of rarer frames", total)),
        (_OTHERWISE, True, "frequent enough, or no shorter frame could explain it"),
    ]
    joined = entries.join(stripped, on=LEMMA_FRAME, how="left", maintain_order="left")
    return _decide(joined, cases).drop("heir", "total")


def _handed_down(entries: pl.DataFrame, min_count: int, min_share: float) -> pl.DataFrame:
    """Return each entry's `total` with what it inherited, and its `heir` if it handed that on."""
    verbs = entries.group_by("lemma").agg("shape", "count", pl.first("verb_count"))
    rows = (
        (lemma, *outcome)
        for lemma, shapes, counts, total in verbs.iter_rows()
        for outcome in _strip(shapes, counts, max(min_count, min_share * total))
    )
    return pl.DataFrame(list(rows), _SCHEMA, orient="row")


def _is_within(part: Frame, whole: Frame) -> bool:
    rest = iter(whole)
    return len(part) < len(whole) and all(slot in rest for slot in part)


def _strip(
    shapes: list[str], counts: list[int], threshold: float
) -> Iterator[tuple[str, int, str | None]]:
    seen = dict(zip(map(Frame.from_key, shapes), counts, strict=True))
    totals = dict(seen)
    # Of equally near frames the commonest inherits, so that the outcome needs no seed.
    ranked = sorted(seen, key=lambda shape: (-len(shape), -seen[shape], shape.key))
    for shape in ranked:
        heirs = (part for part in ranked if _is_within(part, shape))
        heir = next(heirs, None) if totals[shape] < threshold else None
        if heir:
            totals[heir] += totals[shape]
        yield shape.key, totals[shape], str(heir) if heir else None


def _joint(settings: Filter, entries: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Judge each frame over all verbs together and without its markers, as Han does frame pairs."""
    entries = entries.with_columns(basic=without_markers(pl.col("shape")))
    overall = (
        entries.group_by(shape="basic")
        .agg(_COUNT.sum())
        .with_columns(
            lemma=pl.lit(""),
            share=_COUNT / _COUNT.sum(),
            classified=True,
            decision=pl.lit(None, pl.String),
        )
    )
    verdicts = _filtered(settings, overall, pairs).select(
        basic="shape", passed="accepted", why="over all verbs, " + pl.col("reason")
    )
    joined = entries.join(verdicts, on="basic", maintain_order="left")
    cases: list[Ruling] = [
        (pl.col("passed"), True, pl.col("why")),
        (_OTHERWISE, False, pl.col("why")),
    ]
    return _decide(joined, cases).drop("basic", "passed", "why")


def refiltered(entries: pl.DataFrame, pairs: pl.DataFrame, settings: Filter) -> pl.DataFrame:
    """Return the entries as another filter judges them, without the lexicographer's decisions."""
    undecided = entries.with_columns(SHAPE, decision=pl.lit(None, pl.String))
    return apply_filter(settings, undecided.filter(pl.col("count") > 0), pairs)
