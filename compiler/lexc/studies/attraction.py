"""Collostructional analysis: which verbs a frame attracts, and which of two frames they prefer."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import polars as pl

from lexc.arrays import Floats
from lexc.errors import LexcError, did_you_mean
from lexc.lexicon.version import Version
from lexc.match.frame_columns import SHAPE, printed, without_markers
from lexc.model.frames import Frame
from lexc.system.shell import shell_command
from lexc.valency.statistics import likelihood_ratio, same_share_p

_COUNT = pl.col("count")


def attraction(version: Version, frame: str, other: str | None = None) -> pl.DataFrame:
    """Set a frame or family against an `other`, or against all other clauses of its category."""
    version.require_one_language("its entries are pairs, which no frame attracts")
    entries = version.entries.filter(_COUNT > 0)
    inside = _test_for(version, frame)
    outside = ~inside if other is None else _test_for(version, other)
    if other is not None and len(entries.filter(inside & outside)):
        raise LexcError(f"`{frame}` and `{other}` share clauses", "name two that do not")
    categories = entries.filter(inside if other is None else inside | outside)["category"].unique()
    if len(categories) > 1:
        raise LexcError("these frames are of several categories", "name frames of one")
    counts = (
        entries.filter(pl.col("category").is_in(categories.implode()), inside | outside)
        .group_by("lemma", "category")
        .agg(observed=_COUNT.filter(inside).sum(), total=_COUNT.sum())
    )
    found = _with_association(counts).sort("g2", "lemma", descending=[True, False])
    if other is None:
        return found
    side = pl.when(pl.col("g2") > 0).then(pl.lit(frame)).when(pl.col("g2") < 0).then(pl.lit(other))
    return found.with_columns(prefers=side)


def _cells(counts: pl.DataFrame, by: Sequence[str]) -> tuple[Floats, Floats, Floats, Floats]:
    """The verb in the frame and outside it, and other verbs in the frame and outside it."""
    in_frame = pl.sum("observed").over(by) if by else pl.sum("observed")
    clauses = pl.col("clauses") if by else pl.sum("total")
    margins = counts.select("observed", "total", of_frame=in_frame, clauses=clauses)
    a, of_verb, of_frame, n = margins.cast(pl.Float64).to_numpy().T
    return a, of_verb - a, of_frame - a, n - of_verb - of_frame + a


def with_g2(counts: pl.DataFrame, *by: str) -> pl.DataFrame:
    """Add G² for verbs `observed` in a frame, of their `total`. It is negative if one is repelled.

    A table of several frames is parted `by` some columns, and has the number of all `clauses`.
    """
    a, b, c, d = _cells(counts, by)
    expected = (a + b) * (a + c) / (a + b + c + d)
    g2 = np.sign(a - expected) * likelihood_ratio(a, a + b, c, c + d)[0]
    return counts.with_columns(expected=expected, g2=g2)


def _with_association(counts: pl.DataFrame) -> pl.DataFrame:
    """As `with_g2`, with the other measures."""
    a, b, c, d = _cells(counts, ())
    of_verb, of_frame = a + b, a + c
    # An empty cell would make the odds infinite, so Haldane adds a half to all four.
    half = 0.5 * (a * b * c * d == 0)
    return with_g2(counts).with_columns(
        p=same_share_p(np.column_stack([a, of_verb, c, c + d])),
        log_odds=np.log((a + half) * (d + half) / ((b + half) * (c + half))),
        delta_p_frame=a / of_verb - c / np.maximum(c + d, 1),
        delta_p_verb=a / of_frame - b / np.maximum(b + d, 1),
    )


def _test_for(version: Version, written: str) -> pl.Expr:
    """A frame as it is printed; or else a family, or a frame with its markers left out."""
    written = str(Frame.parse(unicodedata.normalize("NFC", written)))
    entries = version.entries.filter(_COUNT > 0)
    columns = [pl.col("frame"), pl.col("family"), printed(without_markers(SHAPE))]
    for column in columns:
        if entries.select((column == written).any()).item():
            return column.eq_missing(written)
    known = pl.concat([entries["family"], entries["frame"]]).drop_nulls().unique().sort()
    listing = shell_command("lexc", "frames", version.lexicon)
    hints = did_you_mean(written, known) or [f"`{listing}` lists the frames"]
    raise LexcError(f"{version} has no frame or family `{written}`", *hints)
