"""A parser's mistakes: how often it takes one frame for another, and what that gives each verb."""

from collections.abc import Sequence

import polars as pl

from lexc.match.entry_key import ENTRY
from lexc.match.frame_columns import key_of, printed, slots_of
from lexc.model.descriptions import Mistake
from lexc.model.frames import Frame

ANY_MARKER = "(*)"
# A slot keeps its marker in a table of rates if this share of the treebank's clauses has it.
_COMMON = 0.01
_LEAST_CLAUSES = 15
_LEAST_MISTAKES = 2
# A corpus shows a rate if so many verbs have the frame as their main one. The verbs beyond this
# quantile may really have the other frame too.
_LEAST_VERBS = 20
_USUAL_VERBS = 0.65
_MOST_RAISED = 2
# Sums are of whole numbers, so that their order cannot change them.
_PRECISE = 1000
_COUNT = pl.col("count")


def _starred(slot: pl.Expr) -> pl.Expr:
    return slot.str.replace(r"(?s)\(.*", ANY_MARKER)


def _outline(shape: str, common: Sequence[str]) -> pl.Expr:
    """A frame's key, with a star for each marker that is not in a `common` slot."""
    slot = pl.element()
    outlined = pl.when(slot.is_in(common)).then(slot).otherwise(_starred(slot))
    return key_of(slots_of(pl.col(shape)).list.eval(outlined))


def measured_rates(shapes: pl.DataFrame) -> pl.DataFrame:
    """Return a pack's table of `mistakes`, from each clause's `gold` and `parsed` frame."""
    pairs = shapes.group_by("gold", "parsed").len("count")
    slots = pairs.select(slots_of(pl.col("gold")).list.unique(), "count").explode("gold")
    totals = slots.group_by("gold").agg(_COUNT.sum())
    common = totals.filter(_COMMON * len(shapes) <= _COUNT)["gold"].to_list()
    return (
        pairs.with_columns(
            frame=printed(_outline("gold", common)),
            mistaken_for=printed(_outline("parsed", common)),
        )
        .with_columns(clauses=_COUNT.sum().over("frame"))
        .filter(pl.col("gold") != pl.col("parsed"), pl.col("clauses") >= _LEAST_CLAUSES)
        .group_by("frame", "mistaken_for", "clauses")
        .agg(_COUNT.sum())
        .filter(_COUNT >= _LEAST_MISTAKES)
        .sort(-pl.col("clauses").cast(int), "frame", -_COUNT.cast(int), "mistaken_for")
        .select("frame", "mistaken_for", rate=(_COUNT / pl.col("clauses")).round(4), count="count")
    )


def with_mistakes(entries: pl.DataFrame, mistakes: Sequence[Mistake]) -> pl.DataFrame:
    """Add how many `mistakes` the verb's commoner frames would give each entry, and `mistaken` the
    frame that gives the most. Without rates, both are null.
    """
    if not mistakes:
        unknown = {"mistakes": pl.lit(None, pl.Float64), "mistaken": pl.lit(None, pl.String)}
        return entries.with_columns(**unknown)
    rows = [(Frame.parse(m.frame).key, Frame.parse(m.mistaken_for).key, m.rate) for m in mistakes]
    rates = pl.DataFrame(rows, ["source", "target", "rate"], orient="row")
    common = pl.concat(rates["source", "target"].get_columns()).to_frame("shape")
    common_slots = common.select(slots_of().explode().unique()).to_series().to_list()
    seen = entries.select(*ENTRY, "count", target=_outline("shape", common_slots))
    sources = seen.select("lemma", source="target", origin="shape", origin_count="count")
    pairs = sources.join(_raised(rates, seen), "source").join(seen, ["lemma", "target"])
    pairs = pairs.filter(pl.col("origin_count") > _COUNT)
    expected = pl.col("origin_count") * pl.col("rate") * _marker_chance(seen, common_slots)
    totals = (
        pairs.with_columns(expected=expected)
        .sort("expected", "origin")
        .group_by(ENTRY)
        .agg(mistakes=pl.sum("expected").round(2), shape_of_most=pl.last("origin"))
        .with_columns(mistaken=printed(pl.col("shape_of_most")))
        .select(*ENTRY, "mistakes", "mistaken")
    )
    found = entries.join(totals, ENTRY, "left", nulls_equal=True, maintain_order="left")
    return found.with_columns(pl.col("mistakes").fill_null(0))


def _raised(rates: pl.DataFrame, seen: pl.DataFrame) -> pl.DataFrame:
    """Raise each rate to what the corpus shows, as a parser does worse on other kinds of text.

    Most verbs lack any frame but the commonest few, so what the usual verb has of one is mistaken.
    """
    counts = seen.group_by("lemma", "target").agg(_COUNT.sum())
    mains = counts.sort("count", "target").unique("lemma", keep="last")
    mains = mains.filter(_COUNT >= _LEAST_CLAUSES).select("lemma", source="target", main="count")
    ratio = _COUNT.fill_null(0) / pl.col("main")
    capped = pl.min_horizontal(ratio, ratio.quantile(_USUAL_VERBS).over("source", "target"))
    mains = mains.filter(pl.len().over("source") >= _LEAST_VERBS)
    shown = (
        mains.join(rates.join(mains.select(target="source"), "target", "anti"), "source")
        .join(counts, ["lemma", "target"], "left")
        .with_columns(mistaken=(capped * pl.col("main") * _PRECISE).round().cast(pl.Int64))
        .group_by("source", "target")
        .agg(shown=pl.sum("mistaken") / pl.sum("main") / _PRECISE)
    )
    rate = pl.max_horizontal("rate", "shown").clip(upper_bound=_MOST_RAISED * pl.col("rate"))
    raised = rates.join(shown, ["source", "target"], "left")
    return raised.select("source", "target", rate=rate)


def _marker_chance(seen: pl.DataFrame, common: Sequence[str]) -> pl.Expr:
    """A rate is for any rare marker. One that the `origin` lacks gets its share of them all."""
    slot = pl.col("slot")
    rare = (
        seen.select("count", slot=slots_of())
        .explode("slot")
        .filter(slot.str.contains("(", literal=True), ~slot.is_in(common))
        .group_by("slot")
        .agg(_COUNT.sum())
        .with_columns(chance=_COUNT / _COUNT.sum().over(_starred(slot)))
    )
    chance = pl.element().replace_strict(rare["slot"], rare["chance"], default=1.0)
    gained = slots_of().list.set_difference(slots_of(pl.col("origin")))
    return gained.list.eval(chance.log()).list.sum().exp()
