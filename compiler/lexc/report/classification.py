"""The report of a classification."""

from typing import Any

import numpy as np
import polars as pl

from lexc.apply.classifying import Fitted
from lexc.model.feature_reader import CLASS
from lexc.report.pages import Pages
from lexc.report.plots import ablation_svg, features_svg

_FEATURES_PLOTTED = 12


def classification_page(record: dict[str, Any], labelled: pl.DataFrame, tree: Fitted) -> str:
    names = record["features"]
    means = pl.col(names).mean().over(CLASS)
    telling = labelled.select((means.var() / pl.col(names).var()).fill_nan(0).fill_null(0)).row(0)
    shown = [names[n] for n in np.argsort(telling)[::-1][:_FEATURES_PLOTTED]]
    pages = Pages(None, [])
    return pages.render(
        "classification.html",
        **record,
        features_plot=features_svg(labelled, shown),
        ablation_plot=ablation_svg(record["ablation"]) if record["ablation"] else None,
        tree=_node(tree, 0, names, list(record["classes"])),
    )


def _node(tree: Fitted, number: int, features: list[str], classes: list[str]) -> dict[str, Any]:
    assert tree.estimator
    nodes = tree.estimator.tree_
    counts = (nodes.value[number, 0] * nodes.n_node_samples[number]).round().astype(int)
    if nodes.children_left[number] < 0:
        return {"label": classes[counts.argmax()], "right": counts.max(), "verbs": counts.sum()}
    name, limit = features[tree.columns[nodes.feature[number]]], nodes.threshold[number]
    tests = [f"{name} ≤ {limit:.3g}", f"{name} > {limit:.3g}"]
    if np.isinf(limit):
        tests = [f"{name} has a value", f"{name} is missing"]
    children = nodes.children_left[number], nodes.children_right[number]
    return {
        "branches": [
            (t, _node(tree, c, features, classes)) for t, c in zip(tests, children, strict=True)
        ]
    }
