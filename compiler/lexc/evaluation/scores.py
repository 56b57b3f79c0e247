"""Score a lexicon, or every filter, against a gold one. docs/evaluation.md has the measures."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from lexc.errors import LexcError, listed
from lexc.evaluation.gold import Gold
from lexc.lexicon.version import Version
from lexc.match.entry_key import LEMMA_FRAME
from lexc.match.frame_columns import FRAME, SHAPE, key_of, slots_of, without_markers
from lexc.model.filter_settings import (
    BinomialFilter,
    DiathesisFilter,
    Filter,
    FrequencyFilter,
    HandDownFilter,
    LikelihoodFilter,
    NoFilter,
    PlausibleFilter,
)
from lexc.system.outputs import guarded
from lexc.valency.filters import refiltered

_FORMATS = (".svg", ".png", ".pdf")


@dataclass(frozen=True)
class Scores:
    """How near a lexicon is to the gold. Only gold counts give a `coverage` and `distance`."""

    verbs: int
    accepted: int
    gold: int
    precision: float
    absolute_recall: float
    relative_recall: float
    absolute_f: float
    relative_f: float
    coverage: float | None
    distance: float | None


class Evaluation:
    """Compares the verbs that the gold lexicon has and the corpus has `min_count` times."""

    def __init__(self, gold: Gold, min_count: int, ignore_markers: bool) -> None:
        self._min_count = min_count
        self._shape = pl.col("shape")
        if ignore_markers or gold.coarse:
            self._shape = without_markers(self._shape)
        self._sorted = gold.coarse
        self._has_counts = not gold.frames["count"].has_nulls()
        self._gold = (
            self._comparable(gold.frames)
            .group_by("lemma", "key")
            .agg(gold_shape=pl.col("shape").min(), gold_count=pl.sum("count"), in_gold=pl.lit(True))
        )

    def _comparable(self, frames: pl.DataFrame) -> pl.DataFrame:
        slots = slots_of(pl.col("shape").str.to_lowercase())
        key = key_of(slots.list.sort() if self._sorted else slots)
        return frames.with_columns(shape=self._shape).with_columns(key=key)

    def side_by_side(self, entries: pl.DataFrame) -> pl.DataFrame:
        """Return a row for each frame that either side gives a verb."""
        ours = entries.filter(pl.col("verb_count") >= self._min_count).join(
            self._gold, on="lemma", how="semi"
        )
        if ours.is_empty():
            often = f" {self._min_count:,} times or more" if self._min_count > 1 else ""
            raise LexcError(f"the corpus has none of the gold standard's verbs{often}")
        verbs = ours.select("lemma", "verb_count").unique()
        merged = (
            self._comparable(ours.with_columns(SHAPE).sort("count", "frame", descending=True))
            .group_by("lemma", "key")
            .agg(
                pl.first("shape", "reason"),
                pl.sum("count"),
                pl.col("accepted").any(),
                kept=pl.col("count").filter("accepted").sum(),
            )
        )
        return (
            merged.join(self._gold, on=["lemma", "key"], how="full", coalesce=True)
            .join(verbs, on="lemma")
            .with_columns(
                pl.col("shape").fill_null(pl.col("gold_shape")),
                pl.col("accepted", "in_gold").fill_null(False),
                pl.col("count", "kept", "gold_count").fill_null(0),
                pl.col("reason").fill_null("never seen"),
            )
        )

    def scores(self, entries: pl.DataFrame) -> Scores:
        table = self.side_by_side(entries)
        accepted = pl.col("accepted")
        in_gold = pl.col("in_gold")
        right, found, gold, seen = table.select(
            right=(accepted & in_gold).sum(),
            found=accepted.sum(),
            gold=in_gold.sum(),
            seen=(in_gold & (accepted | (pl.col("count") > 0))).sum(),
        ).row(0)
        covered = _ratio(table.filter(accepted)["gold_count"].sum(), table["gold_count"].sum())
        return Scores(
            verbs=table["lemma"].n_unique(),
            accepted=found,
            gold=gold,
            precision=_ratio(right, found),
            absolute_recall=_ratio(right, gold),
            relative_recall=_ratio(right, seen),
            absolute_f=_ratio(2 * right, found + gold),
            relative_f=_ratio(2 * right, found + seen),
            coverage=covered if self._has_counts else None,
            distance=_distance(table) if self._has_counts else None,
        )

    def misses(self, entries: pl.DataFrame) -> pl.DataFrame:
        """Return the `wrong` and `missed` entries, those with the most evidence first."""
        accepted = pl.col("accepted")
        evidence = pl.when(accepted).then("count").otherwise("gold_count")
        seen = pl.col("count") > 0
        in_any_order = slots_of(pl.col("key")).list.sort()
        twin = FRAME.filter(seen).first().over("lemma", in_any_order)
        reordered = pl.when(~seen).then("never seen in this order; the lexicon has " + twin)
        return (
            self.side_by_side(entries)
            .with_columns(reason=reordered.fill_null(pl.col("reason")))
            .filter(accepted != pl.col("in_gold"))
            .sort(
                evidence, "count", "verb_count", *LEMMA_FRAME, descending=[True] * 3 + [False] * 2
            )
            .select(
                pl.when(accepted).then(pl.lit("wrong")).otherwise(pl.lit("missed")).alias("error"),
                *("lemma", FRAME, "count", "verb_count", "reason"),
            )
        )


def _ratio(part: object, whole: object) -> float:
    return float(part) / float(whole) if whole else 0.0  # type: ignore[arg-type]


def _distance(table: pl.DataFrame) -> float:
    """The mean Jensen-Shannon divergence in bits; 1 for a verb that one side leaves empty."""
    p, q = (pl.col(name) / pl.col(name).sum() for name in ("kept", "gold_count"))

    def towards_mean(share: pl.Expr) -> pl.Expr:
        return pl.when(share == 0).then(0).otherwise(share * (2 * share / (p + q)).log(2))

    by_verb = table.group_by("lemma").agg(d=(towards_mean(p) + towards_mean(q)).sum() / 2)
    return float(by_verb.select(pl.col("d").fill_nan(1).mean()).item())


def filter_scores(version: Version, evaluation: Evaluation) -> pl.DataFrame:
    return pl.DataFrame(
        _described(settings)
        | asdict(evaluation.scores(refiltered(version.verb_entries, version.pairs, settings)))
        for settings in _filters()
    )


def _filters() -> Iterator[Filter]:
    yield NoFilter()
    yield from (PlausibleFilter(support=share) for share in (0.003, 0.01, 0.03, 0.1, 1))
    for min_count in (1, 2):
        for share in (0.002, 0.005, 0.01, 0.02, 0.05, 0.1):
            yield FrequencyFilter(min_share=share, min_count=min_count)
    yield from (BinomialFilter(error=rate) for rate in (0.0005, 0.001, 0.003, 0.005, 0.01, 0.02))
    yield from (LikelihoodFilter(alpha=alpha) for alpha in (0.5, 0.2, 0.05, 0.01))
    yield from (DiathesisFilter(high=high) for high in (0.01, 0.02, 0.05, 0.1, 0.2))
    yield from (HandDownFilter(min_count=count) for count in (2, 3, 5, 10))


def _described(settings: Filter) -> dict[str, str]:
    """A filter's first setting is its threshold, and the others make the family."""
    first, *others = [f"{key}={value:g}" for key, value in settings if key != "name"] or [""]
    varied, _, threshold = first.partition("=")
    family = f"{settings.name}({', '.join([f'{varied}=…', *others])})" if first else settings.name
    return {"filter": str(settings), "family": family, "threshold": threshold}


def plot_filters(scores: pl.DataFrame, path: Path) -> None:
    """Draw precision against recall: a line for each `family`, a point for each `threshold`."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    if path.suffix.lower() not in _FORMATS:
        raise LexcError(f"cannot draw {path}", f"end its name in one of {listed(_FORMATS)}")
    figure = Figure(figsize=(8, 5.5), layout="constrained")
    axes = figure.subplots()
    for (family,), points in scores.group_by("family", maintain_order=True):
        (line,) = axes.plot(points["absolute_recall"], points["precision"], "o-", label=family)
        for x, y, threshold in points.select("absolute_recall", "precision", "threshold").rows():
            axes.annotate(
                threshold,
                (x, y),
                xytext=(4, 4),
                textcoords="offset points",
                fontsize=7,
                color=line.get_color(),
            )
    axes.set(xlabel="absolute recall", ylabel="type precision", title="Filters and thresholds")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend()
    with guarded(path, "eval") as draft:
        figure.savefig(draft, dpi=150)
