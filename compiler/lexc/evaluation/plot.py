"""Draw how the filters compare."""

from pathlib import Path

import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lexc.errors import LexcError, listed
from lexc.system.outputs import guarded

_FORMATS = (".svg", ".png", ".pdf")


def plot_filters(scores: pl.DataFrame, path: Path) -> None:
    """Draw precision against recall: a line for each `family`, a point for each `threshold`."""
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
