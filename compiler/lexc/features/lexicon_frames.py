"""The shares of a verb's frames in a lexicon, as its editors have left it."""

import polars as pl

from lexc.features.measures import FRAMES, feature_table
from lexc.lexicon.version import Version
from lexc.match.entry_key import PRINTED_LEMMA_FRAME
from lexc.model.text_reader import FREQUENCY, VERB


def frame_features(version: Version, verbs: pl.DataFrame | None) -> pl.DataFrame:
    """Only accepted entries count, and one that was merged counts under the other's frame."""
    merged = {v.key: v.merge for v in version.manifest.decisions if v.merge}
    rows = [(*key, frame) for key, frame in merged.items()]
    merges = pl.DataFrame(
        rows, dict.fromkeys((*PRINTED_LEMMA_FRAME, "into"), pl.String), orient="row"
    )
    entries = version.verb_entries.filter("accepted", pl.col("count") > 0)
    entries = entries.join(merges, PRINTED_LEMMA_FRAME, "left")
    counts = entries.select(
        pl.col("lemma").alias(VERB),
        outcome=pl.coalesce("into", "frame"),
        top=pl.col("count").cast(pl.Float64),
    )
    sums = {FRAMES: counts, FREQUENCY: counts.group_by(VERB).agg(pl.sum("top"))}
    return feature_table(sums, (), verbs)
