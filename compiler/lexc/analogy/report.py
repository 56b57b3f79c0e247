"""The report of a prototype space."""

from collections.abc import Sequence

import polars as pl
from markupsafe import Markup
from sklearn.manifold import TSNE
from sklearn.metrics import confusion_matrix, f1_score

from lexc.analogy.spaces import Space
from lexc.encoder.exemplars import unit, vectors_of
from lexc.report.pages import Pages
from lexc.report.plots import as_svg, figure_for_page

_STRUCTURES_SHOWN = 12
_POINTS_EACH = 100
_MISTAKES_SHOWN = 40
_OTHER = "(other)"


def weighted_f1(labels: pl.Series, guesses: pl.Series) -> float:
    found = f1_score(
        labels.to_list(), guesses.fill_null("").to_list(), average="weighted", zero_division=0
    )
    return float(found)


def analogy_page(space: Space, tried: pl.DataFrame, where: str, f1: dict[str, float]) -> str:
    """Render a space's report. `tried` has tokens with their `label`, `guess` and `text`."""
    exemplars = space.exemplars
    length = pl.col("text").str.len_chars()
    structures = (
        exemplars.with_columns(uses=pl.len().over("label", "lemma"))
        .sort("uses", "lemma", length < 20, length, descending=[True, False, False, False])
        .group_by("label")
        .agg(
            count=pl.len(),
            verbs=pl.col("lemma").unique(maintain_order=True).head(5),
            example=pl.first("text"),
        )
        .sort("count", "label", descending=[True, False])
    )
    shown = structures["label"][:_STRUCTURES_SHOWN].to_list()
    pairs = tried.select(
        pl.when(pl.col(n).is_in(shown)).then(n).otherwise(pl.lit(_OTHER)).alias(n)
        for n in ("label", "guess")
    )
    names = [*shown, _OTHER] if any(_OTHER in column for column in pairs) else shown
    has_matrix = len(pairs) > 0 and len(names) > 1
    mistakes = tried.filter(pl.col("label") != pl.col("guess")).select("text", "label", "guess")
    is_early = pl.int_range(pl.len()).over("label") < _POINTS_EACH
    points = exemplars.filter(pl.col("label").is_in(shown), is_early)
    return Pages().render(
        "analogy.html",
        name=f"{space.folder.resolve().name} v{space.number}",
        manifest=space.manifest,
        structures=structures.to_dicts(),
        where=where,
        f1=f1,
        names=names,
        confusion=confusion_matrix(*pairs, labels=names).tolist() if has_matrix else None,
        mistakes=mistakes.head(_MISTAKES_SHOWN).to_dicts(),
        plot=_map_svg(points, shown) if len(points) > 3 else None,
    )


def _map_svg(points: pl.DataFrame, names: Sequence[str]) -> Markup:
    projection = TSNE(perplexity=min(30, (len(points) - 1) / 3), random_state=0)
    places = projection.fit_transform(unit(vectors_of(points)))
    with figure_for_page(9.5, 5.5) as figure:
        axes = figure.subplots()
        dots = []
        for number, name in enumerate(names):
            x, y = places[(points["label"] == name).to_numpy()].T
            marker = "os"[number // 10]
            dots.append(axes.scatter(x, y, s=12, alpha=0.75, marker=marker, linewidths=0))
        axes.set_axis_off()
        figure.legend(dots, names, loc="outside right center", frameon=False, markerscale=2)
        return as_svg(figure)
