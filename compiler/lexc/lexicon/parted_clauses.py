"""The clauses that an article takes apart from the rest of their entry: by idiom and by sense."""

import polars as pl

from lexc.lexicon.good_examples import has_sign
from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import ENTRY
from lexc.valency.tally import priorities

# What a clause has from its idiom, and from its sense. Each may be null.
_OF_PARTS = {
    **{"phrase": pl.String, "position": pl.Int32, "governs": pl.String},
    **{"sense": pl.String, "probability": pl.Float64, "decided_by": pl.String},
}
_OF_ANY = [*ENTRY, "shard", "clause", "priority", "passive", "fillers"]


def with_fillers(clauses: StoredClauses, shard: int, found: pl.DataFrame) -> pl.DataFrame:
    """Add to some of a shard's clauses their entry, `priority` and `fillers`, and if `passive`."""
    is_found = pl.col("clause").is_in(found["clause"].implode())
    slots = clauses.scan(shard, "slots").filter(is_found).drop_nulls(["position", "filler"])
    fillers = slots.group_by("clause").agg(fillers=pl.struct("position", "filler")).collect()
    labels = clauses.scan(shard, "labels").filter(is_found).select("clause", "label").collect()
    passives = labels["clause"].filter(has_sign(labels, "passive"))
    sentences = clauses.read(shard, "sentences", ["words_digest", "length"])
    verbs = clauses.read(shard, "clauses", [*ENTRY, "sentence", "id"])[found["clause"]]
    return found.join(fillers, "clause", "left", maintain_order="left").with_columns(
        *verbs.select(ENTRY),
        shard=pl.lit(shard, pl.Int32),
        priority=priorities(sentences, verbs),
        passive=pl.col("clause").is_in(passives.implode()),
    )


def parted_clauses(idioms: pl.DataFrame | None, senses: pl.DataFrame | None) -> pl.DataFrame | None:
    """Return one row for each clause that is in either table, with the columns of both."""
    tables = [table for table in (idioms, senses) if table is not None]
    if not tables:
        return None
    every = pl.concat(table.select(_OF_ANY) for table in tables)
    found = every.unique(["shard", "clause"], keep="first", maintain_order=True)
    for table in tables:
        own = table.select("shard", "clause", *(name for name in _OF_PARTS if name in table))
        found = found.join(own, ["shard", "clause"], "left", maintain_order="left")
    lacking = (pl.lit(None, kind).alias(n) for n, kind in _OF_PARTS.items() if n not in found)
    return found.with_columns(lacking)
