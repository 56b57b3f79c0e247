"""Compare words whatever their case or script."""

from functools import cache
from typing import Any

import polars as pl


@cache
def _converter() -> Any:
    from opencc import OpenCC

    # Unlike `t2s`, this one converts the aspect marker.
    return OpenCC("tw2s")


def folded(texts: pl.Series) -> pl.Series:
    """Return the texts in lower case, and Chinese ones in the simplified script."""
    han = texts.filter(texts.str.contains(r"\p{Han}")).unique()
    if len(han):
        lines = _converter().convert(han.str.replace_all("\n", " ").str.join("\n").item())
        texts = texts.replace(han, pl.Series(lines.split("\n")))
    return texts.str.to_lowercase()
