"""The data of the list of frames, and of each frame's verbs."""

from collections.abc import Iterator

import polars as pl

from lexc.lexicon.version import Version
from lexc.match.entry_key import PRINTED_ENTRY
from lexc.report.data_files import DataFile, data_file, in_parts
from lexc.report.pages import slug
from lexc.studies.attraction import with_g2
from lexc.word_forms import han_variants

_VERBS_IN_A_PART = 5000
_COUNT, _ACCEPTED = pl.col("count"), pl.col("accepted")


def takers(version: Version) -> pl.DataFrame:
    """A row for each `frame` and verb. A frame of a bilingual lexicon sums several `own` ones."""
    entries = version.entries.select(
        *(*PRINTED_ENTRY, "category", "count", "verb_count", "accepted", "classified", "family"),
        own="frame",
    ).sort(-_COUNT, "lemma")
    if version.frames_by == "frame":
        return entries
    key = [*PRINTED_ENTRY, "accepted"]
    entries = entries.with_columns(frame="family", family=pl.lit(None, pl.String))
    summed = entries.with_columns(_COUNT.sum().over(key)).unique(key, keep="first")
    return summed.sort(-_COUNT, "lemma")


def frame_rows(verbs: pl.DataFrame) -> pl.DataFrame:
    """`verbs` and `count` are of accepted entries. One frame may be of several `families`."""
    families = (
        verbs.filter(_ACCEPTED, pl.col("family").is_not_null())
        .group_by("frame", "family")
        .len("verbs")
        .sort("verbs", "family", descending=[True, False])
        .group_by("frame")
        .agg(families=pl.struct("family", "verbs"))
    )
    return (
        verbs.group_by("frame")
        .agg(
            pl.first("category"),
            pl.any("classified"),
            _COUNT.filter(_ACCEPTED).sum(),
            verbs=_ACCEPTED.sum(),
            commonest=pl.col("lemma").filter(_ACCEPTED).head(3),
            other_count=_COUNT.filter(~_ACCEPTED).sum(),
            other_verbs=(~_ACCEPTED).sum(),
        )
        .join(families, on="frame", how="left")
        .sort("count", "other_count", "frame", descending=[True, True, False])
    )


def _with_attraction(verbs: pl.DataFrame) -> pl.DataFrame:
    """The same figures as `lexc attraction` gives."""
    counts = verbs.with_columns(
        observed="count", total="verb_count", clauses=_COUNT.sum().over("category")
    )
    scores = with_g2(counts, "frame").select(pl.col("expected", "g2").round(2).fill_nan(None))
    return verbs.hstack(scores)


def frame_files(version: Version, verbs: pl.DataFrame, rows: pl.DataFrame) -> Iterator[DataFile]:
    anchors = pl.Series("anchor", list(map(slug, rows["frame"])), pl.String)
    yield data_file(
        "frames", frames=rows.with_columns(anchors), variants=han_variants(verbs["lemma"])
    )
    scored = verbs if version.manifest.bilingual else _with_attraction(verbs)
    sizes = verbs.group_by("frame").len()
    yield from in_parts(
        "takers", sizes, _VERBS_IN_A_PART, lambda own: {"verbs": scored.filter(own)}
    )
