"""The clauses that changed their sense between two versions, and why."""

import polars as pl

from lexc.diff.causes import RuleChange
from lexc.lexicon.snapshot import Snapshot
from lexc.lexicon.version import SENSES
from lexc.senses.clauses import PLACE, all_listed
from lexc.senses.inventory import DICTIONARY, EDITOR, RULE, SENTENCES

SENSE_SOURCES = {
    EDITOR: "sentences that an editor gave a sense",
    SENTENCES: "likeness to the sentences that have a sense",
    DICTIONARY: "likeness to the dictionary's examples",
    RULE: "other kinds or slots, which a sense's rule tests",
}
_CLAUSE = ["lemma", "key", "repeat"]
_SCHEMA = {
    **dict.fromkeys(PLACE, pl.Int32),
    **dict.fromkeys(("sense", "decided_by", "reason"), pl.String),
}


def _senses_in(snapshot: Snapshot) -> pl.DataFrame:
    table = snapshot.table(SENSES) if snapshot.manifest.senses_sha256 else None
    senses = pl.DataFrame(schema=_SCHEMA) if table is None else table.select(list(_SCHEMA))
    clauses = all_listed(snapshot.clauses).drop("sense", "sense_rule")
    numbered = clauses.with_columns(repeat=pl.int_range(pl.len()).over("lemma", "key"))
    return numbered.join(senses, PLACE, "left", maintain_order="left")


def sense_moves(before: Snapshot, after: Snapshot, rules: list[RuleChange]) -> pl.DataFrame:
    """Return each clause of both versions whose sense differs, as `before` and `after`.

    Its `cause` is the title of a rule that differs, or else one of `SENSE_SOURCES`.
    """
    if not (before.manifest.senses_sha256 or after.manifest.senses_sha256):
        return pl.DataFrame()
    old = _senses_in(before).drop(PLACE)
    both = _senses_in(after).join(old, _CLAUSE, suffix="_before", maintain_order="left")
    changed = [rule.title for rule in rules]
    causes = [pl.when(pl.col(n).is_in(changed)).then(n) for n in ("reason", "reason_before")]
    was_assigned = pl.when(pl.col("decided_by_before") == EDITOR).then("decided_by_before")
    return both.filter(pl.col("sense").ne_missing(pl.col("sense_before"))).select(
        *PLACE,
        "lemma",
        before="sense_before",
        after="sense",
        cause=pl.coalesce(*causes, was_assigned, "decided_by", "decided_by_before"),
    )
