"""What changed between two versions, and why. docs/diff.md defines the causes."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from lexc.arrays import SchemaDict
from lexc.diff.causes import ORDER, Blame, RuleChange, changed_rules, redecided, why_reweighed
from lexc.diff.moves import ALONE, REANNOTATED, SAME, SIDES, Pairing
from lexc.diff.senses import sense_moves
from lexc.lexicon.manifest import Inputs
from lexc.lexicon.snapshot import Snapshot
from lexc.lexicon.version import CONSTRUCTION_SCHEMA
from lexc.match.entry_key import ENTRY, HEADWORD, OUTCOME, PRINTED_ENTRY
from lexc.match.frame_columns import CATEGORY, FRAME, SHAPE, slots_of
from lexc.model.frame_reader import parse_filter
from lexc.valency.entries import WANTED
from lexc.valency.filters import refiltered
from lexc.valency.statistics import (
    FALSE_DISCOVERY_RATE,
    adjusted_for_many,
    likelihood_ratio,
    same_share_p,
)

SOURCES = {
    "rules": "the order of slots or of rules",
    "alignment": "other links between the same sentences",
    "evidence": "other evidence on arguments and adjuncts",
    "answers": "answers on arguments and adjuncts",
    "lessons": "what answers taught about other verbs and markers",
    "evidence and lessons": "other evidence on arguments and adjuncts, and what answers taught",
    "metadata": "other metadata of the same sentences",
    "edits": "respelt headwords and misparsed clauses",
    "release": "another release of lexc",
    "conversion": "the conversion of labels",
    "reannotated": "sentences with other trees or tags",
    "added": "sentences added",
    "removed": "sentences removed",
}
_BY_CAUSE = ("by_rule", "by_corpus", "by_evidence", "by_answers", "by_edits")
_CLAUSES_KEPT = 40


@dataclass(frozen=True)
class Moves:
    """The clauses that went from one of the `entries` to another.

    `clauses` has the rows of `Pairing.moves`, numbered by `move`, for the first that moved each
    way. Further ones have no shard, and are only a `count`.
    """

    clauses: pl.DataFrame
    entries: pl.DataFrame


@dataclass(frozen=True)
class Diff:
    """All that differs between two versions.

    `changes` has a row for each entry whose count or acceptance differs, largest shift first.
    `moves` has the clauses that moved, each with its causes, the `rules` to blame, and its
    `source`, which is one of `SOURCES`. `senses` has those that changed their sense.
    """

    before: Snapshot
    after: Snapshot
    changes: pl.DataFrame
    verbs: pl.DataFrame
    moves: Moves
    rules: list[RuleChange]
    constructions: pl.DataFrame
    senses: pl.DataFrame

    @property
    def shown_changes(self) -> pl.DataFrame:
        """The changes for a reader, to whom their own `answers` are not `evidence`."""
        causes, by_answers = pl.col("causes"), pl.col("by_answers")
        has_other_evidence = causes.list.contains("evidence") & (
            by_answers != pl.col("by_evidence")
        )
        shown = pl.concat_list(
            causes.list.filter(pl.element() != "evidence"),
            pl.when(has_other_evidence).then(pl.lit("evidence")),
            pl.when(by_answers != 0).then(pl.lit("answers")),
        )
        return self.changes.with_columns(causes=shown.list.drop_nulls())


def compare(before: Snapshot, after: Snapshot) -> Diff:
    return with_entries(compare_clauses(before, after))


def compare_clauses(before: Snapshot, after: Snapshot) -> Diff:
    """Find the clauses that moved, and why. This needs no entries, and says nothing of them."""
    before.check()
    after.check()
    rules = changed_rules(before, after)
    moves = _find_moves(before, after, rules)
    if any(rule.kind == ORDER for rule in rules):
        moves = _without_blame_for_order(moves)
    moves, nothing = _explained(moves, before, after, rules), pl.DataFrame()
    return Diff(before, after, nothing, nothing, moves, rules, nothing, nothing)


def with_entries(diff: Diff) -> Diff:
    """Add what became of the entries, headwords and constructions."""
    before = diff.before
    after = diff.after
    both = _side_by_side(before, after)
    verbs = (
        both.group_by(HEADWORD)
        .agg(pl.sum("before", "after"), pl.any("accepted_before", "accepted_after"))
        .filter(pl.col("accepted_before") != pl.col("accepted_after"))
        .sort(pl.max_horizontal(SIDES), *HEADWORD, descending=[True, False, False])
        .select("lemma", *SIDES, gained="accepted_after", category="category")
    )
    changes = _changes(both, diff.moves, before, after)
    constructions = _constructions(before, after)
    senses = sense_moves(before, after, diff.rules)
    return replace(diff, changes=changes, verbs=verbs, constructions=constructions, senses=senses)


def _constructions(before: Snapshot, after: Snapshot) -> pl.DataFrame:
    """Return each `construction` with a fixed slot whose count differs; 0 is not on the list."""
    empty = pl.DataFrame(schema=CONSTRUCTION_SCHEMA)
    old, new = (
        (empty if version.constructions is None else version.constructions)
        .filter(pl.col("fixed") > 0)
        .select("construction", pl.col("count").alias(side))
        for version, side in zip((before, after), SIDES, strict=True)
    )
    both = old.join(new, on="construction", how="full", coalesce=True).fill_null(0)
    change = (pl.col("after") - pl.col("before")).abs()
    return both.filter(change > 0).sort(change, "construction", descending=[True, False])


def _find_moves(before: Snapshot, after: Snapshot, rules: list[RuleChange]) -> Moves:
    pairing, blame = Pairing(before.clauses, after.clauses), Blame((before, after), rules)
    frames = pairing.entries.select("entry", frame=pl.struct("shape", "rejected_by").hash())
    flow = ["kind", "blamed", "decided", *(f"entry_{side}" for side in SIDES)]
    kept, rest, seen = [], [], 0
    routes = pl.DataFrame(schema={"route": pl.UInt64, "earlier": pl.UInt32})
    for batch in pairing.moves():
        batch = batch.with_columns(blame(batch), count=pl.lit(1, pl.Int64))
        batch = batch.with_columns(redecided((before, after), batch)).with_row_index("move", seen)
        seen += len(batch)
        for side in SIDES:
            of_side = frames.select(pl.all().name.suffix(f"_{side}"))
            batch = batch.join(of_side, on=f"entry_{side}", how="left", maintain_order="left")
        batch = batch.with_columns(
            route=pl.struct("kind", "blamed", "decided", "^frame_.*$").hash()
        )
        batch = batch.join(routes, on="route", how="left", maintain_order="left")
        is_early = (
            pl.int_range(pl.len()).over("route") + pl.col("earlier").fill_null(0) < _CLAUSES_KEPT
        )
        kept.append(batch.filter(is_early).drop("^frame_.*$", "route", "earlier"))
        rest.append(batch.filter(~is_early).select(*flow, "move", "count"))
        rest = [pl.concat(rest).group_by(flow).agg(pl.min("move"), pl.sum("count"))]
        routes = pl.concat([routes, batch.group_by("route").len("earlier")]).group_by("route").sum()
    entries = pairing.entries
    del pairing
    schema: SchemaDict = {"blamed": pl.UInt64, "rules": pl.List(pl.String)}
    titles = pl.DataFrame(list(blame.titles.items()), schema, orient="row")
    clauses = pl.concat(kept + rest, how="diagonal").join(titles, on="blamed", how="left")
    return Moves(clauses.sort("move"), entries)


def _without_blame_for_order(moves: Moves) -> Moves:
    """A clause that only has its slots in another order was moved by no rule."""
    slots = slots_of().list.sort().list.join(" ")
    entries = moves.entries.with_columns(slots).select("entry", slots=pl.struct(OUTCOME).hash())
    old, new = (
        pl.col(f"entry_{side}").replace_strict(entries["entry"], entries["slots"], default=None)
        for side in SIDES
    )
    keeps_blame = old.ne_missing(new) | (pl.col("kind") != SAME)
    clauses = moves.clauses.with_columns(
        rules=pl.when(keeps_blame).then("rules"),
        blamed=pl.when(keeps_blame).then("blamed").otherwise(0),
    )
    return Moves(clauses, moves.entries)


def _explained(moves: Moves, before: Snapshot, after: Snapshot, rules: list[RuleChange]) -> Moves:
    kind = pl.col("kind")
    old, new = before.manifest, after.manifest
    converted_otherwise = old.conversion_sha256 != new.conversion_sha256
    same_files = {file.digest for file in old.corpora} == {file.digest for file in new.corpora}
    # Any rule, entry of the dictionary or sentence can tip the balance between two links.
    by_evidence = pl.col("rules").is_null() & pl.col("decided").is_not_null()
    realigned = (kind == SAME) & pl.col("rules").is_null() & new.bilingual
    reweighed = "evidence"
    if (moves.clauses["decided"] == "weighed").any():
        is_same_corpus = same_files and old.where == new.where and not converted_otherwise
        reweighed = why_reweighed(before, after, has_same_clauses=is_same_corpus and not rules)
    source = (
        pl.when(by_evidence)
        .then(pl.col("decided").cast(pl.String).replace("weighed", reweighed))
        .when(realigned)
        .then(pl.lit("alignment"))
        .when((kind == SAME) & pl.col("rules").is_null())
        .then(pl.lit(_source_without_blame(old, new, rules, same_files=same_files)))
        .when(kind == SAME)
        .then(pl.lit("rules"))
        .when(kind == REANNOTATED)
        .then(pl.lit("conversion" if converted_otherwise else "reannotated"))
        .when(pl.col("entry_before").is_null())
        .then(pl.lit("added"))
        .otherwise(pl.lit("removed"))
    )
    in_doubt = pl.col("rules").is_not_null() | (source == "conversion")
    by_metadata = source == "metadata"
    by_edits = source == "edits"
    clauses = moves.clauses.with_columns(
        source=source.cast(pl.Enum(list(SOURCES))),
        by_evidence=by_evidence,
        by_edits=by_edits,
        by_answers=source.is_in(["answers", "lessons"]),
        by_rule=pl.when(realigned)
        .then(bool(rules) or same_files)
        .otherwise(((kind == SAME) & ~by_evidence & ~by_metadata & ~by_edits) | in_doubt),
        by_corpus=(kind == ALONE)
        | by_metadata
        | (((kind == REANNOTATED) | realigned) & (not same_files)),
    )
    return Moves(clauses.drop("kind", "decided"), moves.entries)


def _source_without_blame(
    old: Inputs, new: Inputs, rules: list[RuleChange], *, same_files: bool
) -> str:
    """Name what moved a clause with the same tree, on which no changed rule acted."""
    if old.amendments != new.amendments:
        return "edits"
    if any(rule.kind == ORDER for rule in rules):
        return "rules"
    reads_metadata = old.metadata_sha256 or new.metadata_sha256
    if reads_metadata and (
        old.metadata_sha256 != new.metadata_sha256 or not same_files or not rules
    ):
        return "metadata"
    return "release" if old.rules_sha256 == new.rules_sha256 and not rules else "rules"


def _side_by_side(before: Snapshot, after: Snapshot) -> pl.DataFrame:
    def side(version: Snapshot, name: str) -> pl.DataFrame:
        outcome = pl.col("accepted", "classified", "decision", "reason").name.suffix(f"_{name}")
        entries = version.entries.with_columns(SHAPE)
        return entries.select(*ENTRY, pl.col("count").alias(name), outcome)

    both = side(before, "before").join(
        side(after, "after"), ENTRY, "full", nulls_equal=True, coalesce=True
    )
    both = both.with_columns(
        pl.col(SIDES).fill_null(0),
        pl.col("accepted_before", "accepted_after").fill_null(False),
        CATEGORY,
    ).with_columns(pl.col(SIDES).sum().over(HEADWORD).name.prefix("verb_"))
    counts = both.select("before", "verb_before", "after", "verb_after").to_numpy().T
    statistic, p = likelihood_ratio(*counts)[0], same_share_p(counts.T)
    comparable = (counts[1] > 0) & (counts[3] > 0)
    q = np.ones(len(both))
    q[comparable] = adjusted_for_many(p[comparable])
    return both.with_columns(statistic=statistic.round(6), q=q)


def _net_moves(moves: Moves) -> pl.DataFrame:
    """Return each entry's gain by cause, and the rules that moved clauses into or out of it."""
    flows = pl.concat(
        moves.clauses.group_by(pl.col(f"entry_{side}").alias("entry"), *_BY_CAUSE, "blamed").agg(
            pl.first("rules"), gain=pl.sum("count") * sign
        )
        for side, sign in zip(SIDES, (-1, 1), strict=True)
    )
    rule, corpus, gain = pl.col("by_rule"), pl.col("by_corpus"), pl.col("gain")
    return (
        flows.join(moves.entries.filter(pl.col("rejected_by").is_null()), on="entry")
        .group_by(ENTRY)
        .agg(
            by_rule=gain.filter(rule & ~corpus).sum(),
            by_corpus=gain.filter(~rule & corpus).sum(),
            by_evidence=gain.filter("by_evidence").sum(),
            by_answers=gain.filter("by_answers").sum(),
            by_edits=gain.filter("by_edits").sum(),
            by_both=gain.filter(rule & corpus).sum(),
            rules=pl.col("rules").explode().drop_nulls().unique().sort(),
        )
    )


def _verdicts(version: Snapshot, filter_of: Snapshot, name: str) -> pl.DataFrame:
    """What one version's filter would make of the other's counts."""
    entries = refiltered(version.entries, version.pairs, parse_filter(filter_of.manifest.filter))
    return entries.select(*ENTRY, pl.col("accepted").alias(name))


def _changes(both: pl.DataFrame, moves: Moves, before: Snapshot, after: Snapshot) -> pl.DataFrame:
    def differs(column: str) -> pl.Expr:
        return (pl.col(f"{column}_before") != pl.col(f"{column}_after")).fill_null(False)

    flipped, recounted = differs("accepted"), pl.col("before") != pl.col("after")
    changed = both.filter(flipped | recounted).join(
        _net_moves(moves), ENTRY, "left", nulls_equal=True
    )
    new_filter = pl.lit(False)
    if before.manifest.filter != after.manifest.filter:
        changed = changed.join(_verdicts(after, before, "if_old"), ENTRY, "left", nulls_equal=True)
        changed = changed.join(_verdicts(before, after, "if_new"), ENTRY, "left", nulls_equal=True)
        new_filter = (pl.col("if_old") != pl.col("accepted_after")) | (
            (pl.col("if_new") != pl.col("accepted_before")) & (pl.col("after") > 0)
        )
    # A verdict that came or went with the entry's clauses is not why it was gained or lost.
    is_wanted = (pl.col("reason_before") == WANTED) | (pl.col("reason_after") == WANTED)
    is_decided_anew = pl.col("decision_before").ne_missing(pl.col("decision_after"))
    has_verdict_changed = (is_decided_anew | (is_wanted & ~recounted)) & (
        (pl.col("before") > 0) == (pl.col("after") > 0)
    )
    # Why an entry's verdict changed, if not for its own count.
    verdict = (
        pl.when(~flipped)
        .then(None)
        .when(has_verdict_changed)
        .then(pl.lit("decision"))
        .when(differs("classified"))
        .then(pl.lit("inventory"))
        .when(new_filter)
        .then(pl.lit("setting"))
        .when(~recounted)
        .then(pl.lit("threshold"))
    )
    gained = {name: pl.col(f"by_{name}") != 0 for name in ("rule", "corpus", "both", "evidence")}
    causes = {
        "rule": (recounted & (gained["rule"] | gained["both"])) | (verdict == "inventory"),
        "corpus": recounted & (gained["corpus"] | gained["both"]),
        "evidence": recounted & gained["evidence"],
        "filter": verdict.is_in(["setting", "threshold"]),
        "verdict": (verdict == "decision") | (pl.col("by_edits") != 0),
    }
    status = pl.when(~flipped).then(pl.lit("shifted")).when("accepted_after").then(pl.lit("gained"))
    return (
        changed.with_columns(FRAME, pl.col("^by_.*$").fill_null(0), pl.col("rules").fill_null([]))
        .sort(
            pl.col("q").round_sig_figs(6),
            "statistic",
            (pl.col("after") - pl.col("before")).abs(),
            *ENTRY,
            descending=[False, True, True, *(False for _ in ENTRY)],
        )
        .select(
            *PRINTED_ENTRY,
            *SIDES,
            pl.concat_list(pl.when(test).then(pl.lit(name)) for name, test in causes.items())
            .list.drop_nulls()
            .alias("causes"),
            status.otherwise(pl.lit("lost")).alias("status"),
            verdict.alias("verdict_changed_by"),
            pl.col("accepted_before", "accepted_after", "verb_before", "verb_after"),
            pl.col("by_rule", "by_corpus", "by_both", "by_evidence", "by_answers", "rules"),
            reason=pl.col("reason_after").fill_null("no longer seen"),
            q=pl.col("q").round_sig_figs(3),
            significant=pl.col("q") <= FALSE_DISCOVERY_RATE,
            category="category",
        )
    )
