"""Plots that stand inside a page."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from typing import Any

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure

# This stands for the page's own colour of text, which depends on the reader's theme.
_INK = "#010203"
_IN_INK = ("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color")


@contextmanager
def figure_for_page(width: float, height: float) -> Iterator[Figure]:
    """Start a plot whose text the browser sets, so that any script shows and `$` is no formula."""
    settings: Any = {
        "svg.fonttype": "none",
        "text.parse_math": False,
        "svg.hashsalt": "lexc",
        "font.size": 9,
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), "none"),
        **dict.fromkeys(_IN_INK, _INK),
    }
    with rc_context(settings), warnings.catch_warnings(action="ignore"):
        yield Figure(figsize=(width, height), layout="constrained")


def as_svg(figure: Figure) -> Markup:
    text = StringIO()
    metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.savefig(text, format="svg", metadata=metadata)
    svg = text.getvalue()[text.getvalue().index("<svg") :]
    return Markup(svg.replace(f": {_INK}", ": currentColor"))
