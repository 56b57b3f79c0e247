"""What can move a clause: a rule that differs, or a candidate that was decided otherwise."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff
from functools import partial
from itertools import compress

import numpy as np
import polars as pl

from lexc.arrays import Rows, marked, run_starts, scramble
from lexc.dataframes import collected
from lexc.diff.moves import ALONE, SAME, SIDES
from lexc.lexicon.manifest import RuleRecord
from lexc.lexicon.snapshot import Snapshot
from lexc.lexicon.version import ARGUMENT_MODEL
from lexc.model.packs import bundled_pack
from lexc.model.rules import STAGES, Stage
from lexc.valency.decisions import ANSWERED
from lexc.valency.evidence import EVIDENCE

ORDER = "order"
_WORD_BITS = 16
# A string, a regular expression, a comment, a word or a sign.
_TOKEN = re.compile(r""""(?:[^"\\\n]|\\.)*"|[~,]\s*/(?:[^/\\\n]|\\.)+/|#.*|\w+|[^\s;]""")
# `weighed` is for a candidate that no answer settles, in either version.
DECIDED = pl.Enum(["weighed", "answers"])


@dataclass(frozen=True)
class RuleChange:
    """A rule, or a definition such as a set. `status` is `added`, `removed`, `edited` or `moved`.

    `edits` has the titles of what was edited to change it: its own, or definitions that it uses.
    """

    kind: str
    name: str
    status: str
    place: str
    diff: list[str]
    edits: list[str]

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}"

    @property
    def is_edit(self) -> bool:
        return self.title in self.edits

    @property
    def is_of_inventory(self) -> bool:
        return STAGES.get(self.kind) == Stage.INVENTORY

    def __str__(self) -> str:
        what = f"`order` of {self.name}s" if self.kind == ORDER else f"{self.kind} `{self.name}`"
        return f"{what} ({self.place}) {self.status}"


def changed_rules(before: Snapshot, after: Snapshot) -> list[RuleChange]:
    """Return the rules that differ. A comment, a new layout or a new description is no change."""
    old, new = ([rule for rule in version.rules if rule.digest] for version in (before, after))
    was, now = ([rule.digest for rule in rules] for rules in (old, new))
    gone: dict[str, RuleRecord] = {}
    come: list[RuleRecord] = []
    for tag, i, j, k, m in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if tag != "equal":
            gone |= {rule.title: rule for rule in old[i:j]}
            come += new[k:m]
    pairs = [(gone.pop(rule.title, None), rule) for rule in come]
    definitions = _changed_definitions(before, after)
    unedited = {(r.file, r.text) for r in old} & {(r.file, r.text) for r in new}
    rules = [
        _rule_change(earlier, later, definitions, unedited)
        for earlier, later in (*pairs, *((rule, None) for rule in gone.values()))
    ]
    used = {title for rule in rules for title in rule.edits}
    return [
        change for change in definitions if change.title in used or change.kind == ORDER
    ] + rules


def _rule_change(
    earlier: RuleRecord | None,
    later: RuleRecord | None,
    definitions: list[RuleChange],
    unedited: set[tuple[str, str]],
) -> RuleChange:
    rule = later or earlier
    assert rule
    status = "added" if later else "removed"
    edits = [rule.title]
    if earlier and later and earlier.digest == later.digest:
        status = "moved"
    elif earlier and later:
        status = "edited"
        uses = {*earlier.uses, *later.uses, _renaming(rule)}
        indirect = [other.title for other in definitions if other.title in uses]
        is_same = _meaning(earlier.text) == _meaning(later.text)
        edits = indirect if is_same and indirect else edits + indirect
    elif (rule.file, rule.text) in unedited:
        # A `rename` gives a rule another title, so that one seems to go and one to come.
        edits = [other.title for other in definitions if other.title == _renaming(rule)] or edits
    texts = ([other.text] if other else [] for other in (earlier, later))
    diff = _text_diff(*texts) if rule.title in edits else []
    return RuleChange(rule.kind, rule.name, status, f"{rule.file}:{rule.line}", diff, edits)


def _renaming(rule: RuleRecord) -> str | None:
    """The title of the `rename` that would apply to a slot rule."""
    slot = re.match(r"slot\s+([\w-]+)", rule.text)
    side = re.match(r"(?:[^/:]+/)?", rule.name)
    return f"rename {side[0]}{slot[1]}" if slot and side else None


def _changed_definitions(before: Snapshot, after: Snapshot) -> list[RuleChange]:
    """A definition may be several statements, of which only those that differ are shown."""
    sides: list[dict[str, list[RuleRecord]]] = [{}, {}]
    for side, version in zip(sides, (before, after), strict=True):
        for record in version.rules:
            if not record.digest:
                side.setdefault(record.title, []).append(record)
    knows_order = before.records_order and after.records_order
    changes = []
    for title in sides[1] | sides[0]:
        old, new = (side.get(title, []) for side in sides)
        if [statement.text for statement in old] == [statement.text for statement in new]:
            continue
        gone = _not_in(old, new)
        come = _not_in(new, old)
        if (gone or come) and (knows_order or not title.startswith(ORDER)):
            # When one's own definition goes, a bundled one may take its place.
            statement = min(
                come + gone, key=lambda record: bundled_pack(record.file).path.is_file()
            )
            status = "edited" if old and new else "added" if new else "removed"
            diff = _text_diff(*([record.text for record in part] for part in (gone, come)))
            place = f"{statement.file}:{statement.line}"
            changes.append(RuleChange(statement.kind, statement.name, status, place, diff, [title]))
    return changes


def _not_in(records: list[RuleRecord], others: list[RuleRecord]) -> list[RuleRecord]:
    known = {_meaning(other.text) for other in others}
    return [record for record in records if _meaning(record.text) not in known]


def _meaning(text: str) -> tuple[str, ...]:
    """A statement without its comments and layout. A table's rows follow it as comments."""
    lines = text.split("\n")
    last = max((n for n, line in enumerate(lines) if not line.startswith("# ")), default=-1)
    tokens = _TOKEN.findall("\n".join(lines[: last + 1]))
    return *(token for token in tokens if token[0] != "#"), *lines[last + 1 :]


def _text_diff(old: Sequence[str], new: Sequence[str]) -> list[str]:
    was, now = ([line for text in texts for line in text.split("\n")] for texts in (old, new))
    hunks = list(unified_diff(was, now, n=2, lineterm=""))[3:]
    return ["  …" if line.startswith("@@") else f"{line[0]} {line[1:]}" for line in hunks]


class Blame:
    """Finds the changed rules that acted on each move, as a hash that `titles` spells out."""

    def __init__(self, versions: tuple[Snapshot, Snapshot], changes: list[RuleChange]) -> None:
        self._versions = versions
        rules = sorted(
            {
                (c.title, c.kind, c.name)
                for c in changes
                if STAGES.get(c.kind, Stage.NOTE) != Stage.NOTE
            }
        )
        schema = dict.fromkeys(("title", "kind", "name"), pl.String)
        self._rules = pl.DataFrame(rules, schema, orient="row").with_row_index("rule")
        self.titles: dict[int, list[str]] = {}

    def __call__(self, moves: pl.DataFrame) -> pl.Series:
        """A rule that took other words than before is blamed ahead of one that acted again."""
        touches = np.concatenate([np.empty(0, np.int64), *self._touches(moves)])
        keys, sides = np.unique(touches, return_counts=True)
        pairs = keys >> _WORD_BITS
        differs = sides == 1
        move = pairs // max(1, len(self._rules))
        pairs = pairs[differs | ~marked(move[differs], len(moves))[move]]
        move, rule = np.divmod(pairs[run_starts(pairs)], max(1, len(self._rules)))
        hashes = np.zeros(len(moves), dtype=np.uint64)
        np.add.at(hashes, move, scramble(rule.astype(np.uint64) + np.uint64(1)))
        for value, first in zip(*np.unique(hashes, return_index=True), strict=True):
            if value and int(value) not in self.titles:
                blamed = rule[slice(*move.searchsorted([first, first + 1]))]
                self.titles[int(value)] = self._rules["title"][blamed].to_list()
        return pl.Series("blamed", hashes)

    def _touches(self, moves: pl.DataFrame) -> Iterator[Rows]:
        """Yield each side's distinct moves, rules and words, packed into one number."""
        paired = moves.with_row_index("move").filter(pl.col("kind") != ALONE, len(self._rules) > 0)
        rules = self._rules.drop("title").lazy()
        kinds = set(self._rules["kind"])
        pair = pl.col("move").cast(pl.Int64) * len(self._rules) + pl.col("rule")
        packed = pair * (1 << _WORD_BITS) + pl.col("word").fill_null(0)
        for side, version in zip(SIDES, self._versions, strict=True):
            if not self._rules["title"].is_in([rule.title for rule in version.rules]).any():
                continue
            places = paired.select(
                "move", shard=f"shard_{side}", clause=f"clause_{side}"
            ).drop_nulls()
            queries = (
                version.clauses.touches(shard, wanted["clause"], kinds)
                .cast({"kind": pl.String})
                .join(rules, on=["kind", "name"])
                .join(wanted.lazy(), on="clause")
                .select(packed.unique())
                for (shard,), wanted in places.group_by("shard")
            )
            yield from (found.to_series().to_numpy() for found in collected(queries))


def redecided(versions: Sequence[Snapshot], moves: pl.DataFrame) -> pl.Series:
    """Return for each move `weighed`, `answers` or null. A rule that is `blamed` comes first."""
    same = moves.with_row_index("row").filter(kind=SAME, blamed=0)
    if same.is_empty() or not all(version.manifest.evidence_sha256 for version in versions):
        return pl.Series("decided", dtype=DECIDED).extend_constant(None, len(moves))
    old, new = map(partial(_words, same), versions, SIDES)
    is_answered = pl.any_horizontal(pl.col("^reason.*$").str.starts_with(ANSWERED)).fill_null(False)
    # A stored probability is rounded, and may have crossed the bar without showing it.
    knows_otherwise = versions[0].manifest.evidence_sha256 != versions[1].manifest.evidence_sha256
    is_reweighed = (pl.col("probability") != pl.col("probability_right")) | knows_otherwise
    flipped = old.join(new, on=["row", "id"]).filter(
        pl.col("is_argument") != pl.col("is_argument_right"), is_answered | is_reweighed
    )
    causes = flipped.group_by("row").agg(decided=is_answered.any().cast(pl.UInt32))
    found = pl.DataFrame({"row": range(len(moves))}, {"row": pl.UInt32})
    found = found.join(causes, on="row", how="left", maintain_order="left")
    return DECIDED.categories.gather(found["decided"]).cast(DECIDED).alias("decided")


def why_reweighed(before: Snapshot, after: Snapshot, *, has_same_clauses: bool) -> str:
    """Name the source of the moves that no answer settles. An answer also teaches other verbs."""
    if not (_has_more_answers(before, after) or _has_more_answers(after, before)):
        return "evidence"
    files = (EVIDENCE, ARGUMENT_MODEL)
    has_same_evidence = all(before.digest_of(name) == after.digest_of(name) for name in files)
    return "lessons" if has_same_clauses and has_same_evidence else "evidence and lessons"


def _has_more_answers(version: Snapshot, other: Snapshot) -> bool:
    """Whether it has an answer on a sentence of both that the other lacks.

    The clauses are asked, as a version that is only tried has no table of markers.
    """
    answered = _answered(version)
    if answered.is_empty():
        return False
    more = answered.join(_answered(other), ["digest", "id", "reason"], "anti")
    digests = pl.concat(other.clauses.read_each("sentences", "digest"))["digest"]
    return bool(more["digest"].is_in(digests.implode()).any())


def _answered(version: Snapshot) -> pl.DataFrame:
    stored = version.clauses
    is_answered = pl.col("reason").cast(pl.String).str.starts_with(ANSWERED)
    having = (found.item() for found in stored.read_each("slots", is_answered.any()))
    shards = list(compress(range(stored.shards), having))
    queries = (
        stored.scan(shard, "slots")
        .select("clause", "id", pl.col("reason").cast(pl.String))
        .filter(is_answered)
        .join(stored.scan(shard, "clauses").select("clause", "sentence"), on="clause")
        .join(stored.scan(shard, "sentences").with_row_index("sentence"), on="sentence")
        .select("digest", "id", "reason")
        for shard in shards or [0]
    )
    return pl.concat(collected(queries))


def _words(moves: pl.DataFrame, version: Snapshot, side: str) -> pl.DataFrame:
    places = moves.select("row", shard=f"shard_{side}", clause=f"clause_{side}").drop_nulls()
    is_argument = pl.col("position").is_not_null() | pl.col("dropped_by").is_not_null()
    queries = (
        version.clauses.scan(shard, "slots")
        .filter(pl.col("clause").is_in(wanted["clause"].implode()))
        .join(wanted.lazy(), on="clause")
        .select("row", "id", "probability", "reason", is_argument=is_argument)
        for (shard,), wanted in (
            places.partition_by("shard", as_dict=True) or {(0,): places}
        ).items()
    )
    return pl.concat(collected(queries))
