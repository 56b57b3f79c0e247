"""Judge each verb and marker as a whole, and say why."""

import polars as pl

from lexc.arrays import Floats
from lexc.model.frames import VERB
from lexc.valency.argument_model import Odds, lesson, sigmoid
from lexc.valency.evidence import MARKED, PAIR, PAIR_KEY

# Outside their two favourite markers, treebanks that mark all arguments mark 7% or more of their
# obliques, and those that mark only datives almost none.
_THOROUGH_SHARE, _THOROUGH_COUNT = 0.03, 5
# The log-odds that a treebank's silence costs a pair, and those that marking all of it would add.
_SILENCE, _MARKS = 2.5, 7.0
# The other signs may add or take off this much, so that they never outweigh silence alone.
_MOST_FROM_SIGNS = 1.0
# The counts add log-odds for how sure it is that a verb favours a marker, or for how much it does:
# whichever is less. So neither a few clauses nor a slight liking in very many will do.
_FOR_SURPRISE, _FOR_RATE = 0.3, 9.0
# A verb needs an oblique if it has one in this share of its clauses, and of so many imagined more.
_NEEDS, _CLAUSES_WITHOUT = 0.5, 5
# This passes the bars that packs set for places.
_NEEDED = 0.65
# A pair that is less likely than this cannot be what a verb needs.
_PLAUSIBLE = 0.17
_ANSWER = pl.col("answer")
_UNSETTLED = pl.col("open") + pl.col("unmarked")


def _marks_thoroughly(pairs: pl.DataFrame) -> bool:
    if MARKED not in pairs:
        return False
    markers = pairs.group_by("marker").agg(pl.sum(MARKED, "annotated"))
    rest = markers.sort(MARKED, "annotated", descending=True).slice(2)
    return bool(
        rest[MARKED].sum() >= max(_THOROUGH_SHARE * int(rest["annotated"].sum()), _THOROUGH_COUNT)
    )


def judged_pairs(odds: Odds, answers: pl.DataFrame) -> pl.DataFrame:
    """Return each pair with its counts, any `answer`, and the `probability` of a typical candidate.

    `shared` are the log-odds that all its candidates start from. Where a treebank marks all its
    arguments, `by_treebank` is the share that it marks. If the evidence outweighs that, all the
    pair's candidates have the probability `overruled` instead. `needed` is the probability of one
    in a clause with no other argument among its candidates, and `note` adds to the reason.
    """
    is_thorough = _marks_thoroughly(odds.pairs)
    marks = pl.col(MARKED if is_thorough else "count")
    having = pl.col("having").cast(pl.Int64)
    clauses = pl.col("verb.count").cast(pl.Int64)
    pairs = odds.pairs.join(answers, on=PAIR_KEY, how="left", maintain_order="left").select(
        *(*PAIR_KEY, "count", "having", "by_rule", "answer", "open", "unmarked"),
        *("by_pack", "by_encoder"),
        clauses="verb.count",
        others=(having.sum().over("marker") - having) / (odds.all_clauses - clauses).clip(1),
        # A clause is shared with its other candidates, of which some half are times and the like.
        part_of_clause=pl.col("count") / (pl.col("count") + pl.col("others") / 2),
        by_treebank=pl.when(is_thorough & (pl.col("annotated") > 0)).then(
            marks / pl.col("annotated")
        ),
    )
    fixed = pl.coalesce(_ANSWER.cast(pl.Float64), "by_treebank")
    truth = pairs.select(fixed).to_series()
    # With nothing open, a lesson would be learned for no one.
    known = truth.is_not_null().to_numpy() & bool(pairs["open"].sum())
    taught = lesson(odds, known, truth.to_numpy()[known])
    typical = pl.Series(sigmoid(odds.typical + taught))
    pairs = pairs.with_columns(
        typical=typical,
        overruled=_against_silence(odds.typical) if is_thorough else None,
        shared=odds.shared + taught,
    )
    overruled = pl.col("overruled").cast(pl.Float64)
    pairs = pairs.with_columns(overruled, probability=pl.coalesce(overruled, fixed, "typical"))
    is_silent = pl.col("by_treebank").is_not_null() & overruled.is_null()
    return pairs.with_columns(
        unsettled=_UNSETTLED,
        needed=_needed(),
        note=_note(pairs),
        open=pl.when(is_silent).then("open").otherwise(_UNSETTLED),
        by_treebank=pl.when(is_silent).then("by_treebank"),
    ).drop("unmarked", "typical", "part_of_clause", "by_encoder")


def _against_silence(odds: Floats) -> pl.Expr:
    """The probability of a pair that is an argument, although the treebank leaves some unmarked."""
    # What rules have called adjuncts, such as times, speaks for nothing.
    having = pl.min_horizontal("having", _UNSETTLED + pl.col("by_rule")).cast(pl.Float64)
    rate = having / (pl.col("clauses") + 1)
    usual = pl.col("others").clip(1e-3, 0.99)
    # The first phrase is left out, so that a verb that is seen once shows nothing.
    surprise = (having - 1) * (rate / usual).log()
    surprise += (pl.col("clauses") - having) * ((1 - rate) / (1 - usual)).log()
    by_counts = pl.min_horizontal(_FOR_SURPRISE * surprise, _FOR_RATE * (rate - usual)).clip(0)
    by_marks = _MARKS * pl.col("by_treebank") - _SILENCE
    total = by_marks + by_counts + pl.Series(odds.clip(-_MOST_FROM_SIGNS, _MOST_FROM_SIGNS))
    is_overruled = (total > 0) & (pl.col("unmarked") > 0) & _ANSWER.is_null()
    return pl.when(is_overruled).then(1 / (1 + (-total).exp()))


def _needed() -> pl.Expr:
    """*Put* has no one marker, but nearly all its clauses have some."""
    is_governed = pl.col("probability") > _NEEDED
    is_plausible = (pl.col("typical") > _PLAUSIBLE) & (pl.col("marker") != "") & _ANSWER.is_null()
    may_be_needed = is_plausible & ~is_governed & (pl.col("category") == VERB)
    unsettled = _UNSETTLED * pl.col("part_of_clause")
    complete = pl.col("by_rule") * pl.col("part_of_clause") + unsettled * is_governed
    rest = pl.col("clauses") - complete.sum().over("verb")
    share = (unsettled * may_be_needed).sum().over("verb") / (rest.clip(0) + _CLAUSES_WITHOUT)
    return pl.when(may_be_needed & (share >= _NEEDS)).then(_NEEDED)


def _note(pairs: pl.DataFrame) -> pl.Expr:
    marked = pl.when(pl.col("overruled").is_not_null()).then("by_treebank")
    sources = {
        "overruled": ("this outweighs the treebank, which marks {}%", marked),
        "by_pack": ("the pack expects {}%", pl.col("by_pack")),
        "by_encoder": ("the encoder gives {}%", pl.col("by_encoder")),
    }
    notes = [
        pl.format(words, in_percent(share))
        for column, (words, share) in sources.items()
        if pairs[column].count()
    ]
    if not notes:
        return pl.lit(None, pl.String)
    return pl.concat_str(notes, separator="; ", ignore_nulls=True).replace("", None)


def in_percent(share: pl.Expr) -> pl.Expr:
    """A few are not rounded to none, nor most to all."""
    return (
        pl.when(share.is_between(0, 0.01, "none"))
        .then(pl.lit("under 1"))
        .when(share.is_between(0.99, 1, "none"))
        .then(pl.lit("over 99"))
        .otherwise((share * 100).round().cast(pl.Int32).cast(pl.String))
    )


def pair_reason() -> pl.Expr:
    """What the counts of `judged_pairs` say, in words."""
    unit = pl.when(category=VERB).then(pl.lit("clause")).otherwise(pl.lit("use"))
    counts = pl.format(
        "{} has {} in {} of {} {}; other {}s in {}%",
        "verb",
        pl.col("marker").replace("", "a bare phrase"),
        "having",
        "clauses",
        unit + pl.when(pl.col("clauses") == 1).then(pl.lit("")).otherwise(pl.lit("s")),
        "category",
        in_percent(pl.col("others")),
    )
    # A version of an earlier format has no such column.
    return pl.concat_str(counts, pl.col("^note$"), separator="; ", ignore_nulls=True)


def described_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """Add to `judged_pairs` the `reason`, and what most of a pair's candidates are `decided_by`."""
    decided_by = (
        pl.when(_ANSWER.is_not_null())
        .then(pl.lit("answer"))
        .when(pl.col("by_treebank").is_not_null())
        .then(pl.lit("treebank"))
        .when(2 * pl.col("open") < pl.col("count"))
        .then(pl.lit("rules"))
        .otherwise(pl.lit("evidence"))
    )
    # A rule's verdicts count as certain.
    by_rules = (pl.col("by_rule") + pl.col("open") * pl.col("probability")) / pl.col("count")
    probability = pl.when(decided_by.is_in(["rules", "evidence"])).then(by_rules)
    return pairs.select(
        *(*PAIR, "count", "clauses"),
        probability=probability.otherwise("probability").round(3),
        decided_by=decided_by,
        reason=pair_reason(),
        category="category",
    )
