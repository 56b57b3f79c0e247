"""The report of a classification."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from markupsafe import Markup
from matplotlib.ticker import PercentFormatter
from sklearn.pipeline import Pipeline

from lexc.features.classifier import kept_columns
from lexc.model.text_reader import CLASS
from lexc.report.pages import Pages
from lexc.report.plots import as_svg, figure_for_page

_FEATURES_PLOTTED = 12


def classification_page(record: dict[str, Any], labelled: pl.DataFrame, model: Pipeline) -> str:
    """Render the report, with plots of the most telling features and the fitted model."""
    names = record["features"]
    classes = list(record["classes"])
    means = pl.col(names).mean().over(CLASS)
    telling = labelled.select((means.var() / pl.col(names).var()).fill_nan(0).fill_null(0)).row(0)
    shown = [names[n] for n in np.argsort(telling)[::-1][:_FEATURES_PLOTTED]]
    return Pages().render(
        "classification.html",
        **record,
        features_plot=features_svg(labelled, shown),
        ablation_plot=ablation_svg(record["ablation"]) if record["ablation"] else None,
        tree=_node(model, 0, names, classes) if hasattr(model[-1], "tree_") else None,
        weights=_weights(model, names, classes),
    )


def _weights(model: Pipeline, features: list[str], classes: list[str]) -> dict[str, Any] | None:
    """A logistic model's weights for each class, or a forest's importances; the largest first."""
    if hasattr(model[-1], "tree_"):
        return None
    if hasattr(model[-1], "coef_"):
        # Two classes share one row, which speaks for the second.
        table = model[-1].coef_.T
        columns = classes[-table.shape[1] :]
    else:
        table = model[-1].feature_importances_[:, None]
        columns = ["Importance"]
    rows = zip((features[n] for n in kept_columns(model)), table.tolist(), strict=True)
    return {"columns": columns, "rows": sorted(rows, key=lambda row: -max(map(abs, row[1])))}


def _node(tree: Pipeline, number: int, features: list[str], classes: list[str]) -> dict[str, Any]:
    nodes = tree[-1].tree_
    counts = (nodes.value[number, 0] * nodes.n_node_samples[number]).round().astype(int)
    if nodes.children_left[number] < 0:
        return {"label": classes[counts.argmax()], "right": counts.max(), "verbs": counts.sum()}
    name = features[kept_columns(tree)[nodes.feature[number]]]
    limit = nodes.threshold[number]
    tests = [f"{name} ≤ {limit:.3g}", f"{name} > {limit:.3g}"]
    if np.isinf(limit):
        tests = [f"{name} has a value", f"{name} is missing"]
    children = nodes.children_left[number], nodes.children_right[number]
    subtrees = (_node(tree, child, features, classes) for child in children)
    return {"branches": list(zip(tests, subtrees, strict=True))}


def features_svg(labelled: pl.DataFrame, features: Sequence[str]) -> Markup:
    classes = labelled.sort(CLASS).partition_by(CLASS)
    rows = -(-len(features) // 3)
    random = np.random.default_rng(0)
    with figure_for_page(9.5, rows * (0.7 + 0.3 * len(classes))) as figure:
        grid = figure.subplots(rows, 3, sharey=True, squeeze=False).ravel()
        for axes, name in zip(grid, features, strict=False):
            for place, of_class in enumerate(classes):
                heights = place + random.uniform(-0.2, 0.2, len(of_class))
                axes.plot(of_class[name].to_numpy(), heights, "o", markersize=3.5, alpha=0.7)
            axes.set_yticks(range(len(classes)), [of_class[CLASS][0] for of_class in classes])
            axes.set_title(name, fontsize=9)
        for axes in grid[len(features) :]:
            axes.set_visible(False)
        return as_svg(figure)


def ablation_svg(trials: list[dict[str, Any]]) -> Markup:
    table = pl.DataFrame(trials, infer_schema_length=None)
    names = table["group"].unique(maintain_order=True).to_list()
    parts = table.partition_by("trial")
    with figure_for_page(9.5, 0.9 + 0.22 * len(names)) as figure:
        grid = figure.subplots(1, len(parts), sharey=True, sharex=True, squeeze=False)[0]
        for axes, part in zip(grid, parts, strict=True):
            places = list(map(names.index, part["group"]))
            axes.errorbar(
                part["accuracy"], places, xerr=part["corrected_error"], fmt="o", markersize=4
            )
            axes.axvline(part["reference"][0], color="grey", linestyle=":")
            axes.set_title(part["trial"][0])
            axes.set_yticks(range(len(names)), names)
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        grid[0].invert_yaxis()
        return as_svg(figure)
