"""Compare words whatever their case or script."""

from functools import cache
from typing import Any

import polars as pl

_HAN = range(0x4E00, 0xA000)


@cache
def _converter(name: str) -> Any:
    from opencc import OpenCC

    return OpenCC(name)


# A word of a headword or marker that has several, as *s'en aller* and *out of* do.
WORD = r"[^\s'’]+"


def _converted(texts: pl.Series, *conversions: str) -> pl.Series:
    han = texts.filter(texts.str.contains(r"\p{Han}")).unique()
    if not len(han):
        return texts
    lines = han.str.replace_all("\n", " ").str.join("\n").item()
    for name in conversions:
        lines = _converter(name).convert(lines)
    return texts.replace(han, pl.Series(lines.split("\n")))


def simplified(texts: pl.Series) -> pl.Series:
    """Return the texts with their Chinese characters in the simplified script."""
    return _converted(texts, "t2s")


def folded(texts: pl.Series) -> pl.Series:
    """Return the texts in lower case, and Chinese ones in one script, for comparison only."""
    # Taiwan's standard merges variant characters, such as the two of the aspect marker.
    return _converted(texts, "t2tw", "t2s").str.to_lowercase()


def han_variants(texts: pl.Series) -> dict[str, str]:
    """Map to its `folded` form each Chinese character that is a variant of one in these texts."""
    used = texts.str.extract_all(r"\p{Han}").explode().drop_nulls().unique()
    if not len(used):
        return {}
    every = pl.Series(list(map(chr, _HAN))).append(used).unique(maintain_order=True)
    plain = folded(every)
    is_wanted = (plain != every) & plain.is_in(folded(used).implode())
    return dict(sorted(zip(every.filter(is_wanted), plain.filter(is_wanted), strict=True)))
