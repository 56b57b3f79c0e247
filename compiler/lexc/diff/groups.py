"""A diff's changes, grouped by cause, with sentences that show them."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from lexc.diff.causes import ORDER, RuleChange
from lexc.diff.changes import SOURCES, Diff
from lexc.diff.moves import SIDES
from lexc.diff.senses import SENSE_SOURCES
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.snapshot import Snapshot
from lexc.match.entry_key import keys_of
from lexc.match.frame_columns import FRAME
from lexc.model.frames import VERB, Frame
from lexc.report.examples import example_data

# A cause's main routes have more sentences than the rest, and more to choose them from.
_MAIN_ROUTES = 8
_EXAMPLES_EACH = 3
_COMMONEST = 5
_SENSE_CLAUSES_TRIED = 100
_REJECTED = " (rejected)"
_ROUTE = ["group", "frame_before", "frame_after"]
# The kinds of rule that can move a clause without acting on it.
_SUSPECTS = {
    "rules": (ORDER,),
    "alignment": ("dictionary", "correspond"),
    "evidence": ("cue",),
    "evidence and lessons": ("cue",),
}
_VERDICTS = {
    "inventory": ("rule", "the frame definitions"),
    "setting": ("filter", "the filter"),
    "decision": ("verdict", "the lexicographer's verdicts"),
    "threshold": ("filter", "only crossed a threshold, with the same count"),
}


@dataclass
class Route:
    """Clauses that went from one frame to another. None is no clause at all.

    `lemmas` are all its verbs, the commonest first. An example has the slots that `left` and
    `joined` the frame, and as `clause` all that its view needs. A route `of_senses` is between
    two of those instead, and None is no sense.
    """

    before: str | None
    after: str | None
    clauses: int
    verbs: int
    commonest: list[str]
    lemmas: list[str]
    examples: list[dict[str, Any]] = field(default_factory=list)
    of_senses: bool = False

    @property
    def category(self) -> str:
        return VERB if self.of_senses else Frame.parse(self.after or self.before or "").category

    @property
    def movement(self) -> str:
        if self.of_senses:
            old, new = (
                f"sense `{name}`" if name else "no sense" for name in (self.before, self.after)
            )
            return f"moved from {old} to {new}"
        if self.before is None or self.after is None:
            return f"new in `{self.after}`" if self.after else f"gone from `{self.before}`"
        if self.before == self.after:
            what = "constraint" if self.after.endswith(_REJECTED) else self.category
            return f"moved to another {what}, still in `{self.after}`"
        return f"moved from `{self.before}` to `{self.after}`"

    def for_page(self) -> dict[str, Any]:
        examples = [e["clause"] | {"left": e["left"], "joined": e["joined"]} for e in self.examples]
        return vars(self) | {
            "movement": self.movement,
            "category": self.category,
            "examples": examples,
        }


@dataclass
class Group:
    """Clauses that moved for one cause, or entries that were `gained` and `lost` for one.

    `rules` are what was edited. A set or a pattern acts `through` the rules that use it.
    """

    causes: list[str]
    title: str
    rules: list[RuleChange] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    clauses: int = 0
    verbs: int = 0
    routes: list[Route] = field(default_factory=list)
    gained: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    through: list[str] = field(default_factory=list)

    def record(self) -> dict[str, Any]:
        found = asdict(self)
        for example in (shown for route in found["routes"] for shown in route["examples"]):
            del example["clause"]
        return found

    def for_page(self) -> dict[str, Any]:
        """Plain data for the view `lexc.cause`."""
        routes = [route.for_page() for route in self.routes]
        return vars(self) | {"rules": list(map(asdict, self.rules)), "routes": routes}


def _edits_behind(diff: Diff, rules: Iterable[RuleChange]) -> list[RuleChange]:
    titles = {title for rule in rules for title in rule.edits}
    return sorted(
        (edit for edit in diff.rules if edit.title in titles), key=lambda edit: edit.title
    )


def _cause_numbers(diff: Diff) -> pl.Expr:
    """Rules that one edit changed are one cause."""
    rules = {change.title: change for change in diff.rules}
    causes: dict[frozenset[str], int] = {}
    numbers = {}
    for blamed, titles in diff.moves.clauses.unique("blamed").select("blamed", "rules").rows():
        edits = frozenset(edit for title in titles or () for edit in rules[title].edits)
        numbers[blamed] = causes.setdefault(edits, len(causes))
    known = pl.Series(list(numbers), dtype=pl.UInt64)
    return pl.col("blamed").replace_strict(known, list(numbers.values()), return_dtype=pl.Int64)


def _routed(diff: Diff) -> pl.DataFrame:
    """Name each move's `group`, `lemma` and frames."""
    rejected = FRAME + _REJECTED
    name = pl.when(pl.col("rejected_by").is_null()).then(FRAME).otherwise(rejected)
    entries = diff.moves.entries.select(
        "entry", pl.col("lemma").cast(pl.Categorical), frame=name.cast(pl.Categorical)
    )
    moves = diff.moves.clauses
    old, new = (
        moves.select(entry=f"entry_{side}").join(
            entries, on="entry", how="left", maintain_order="left"
        )
        for side in SIDES
    )
    key = pl.struct("source", _cause_numbers(diff), "by_rule", "by_corpus")
    return moves.with_columns(
        group=pl.col("move").first().over(key),
        lemma=new["lemma"].fill_null(old["lemma"]),
        frame_before=old["frame"],
        frame_after=new["frame"],
    )


def _routes(routed: pl.DataFrame) -> pl.DataFrame:
    return (
        routed.group_by(*_ROUTE, "lemma")
        .agg(len=pl.sum("count"))
        .with_columns(pl.col(pl.Categorical).cast(pl.String))
        .sort("len", "lemma", descending=[True, False])
        .group_by(_ROUTE)
        .agg(clauses=pl.sum("len"), verbs=pl.len(), lemmas="lemma")
        .sort("clauses", *_ROUTE, descending=[True, False, False, False])
        .with_columns(is_main=pl.int_range(pl.len()).over("group") < _MAIN_ROUTES)
        .with_row_index("route")
    )


def _analysed(version: Snapshot, wanted: pl.DataFrame, side: str) -> pl.DataFrame:
    """Add to some moves their clauses as one side has them, with their sentences' `length`."""
    wanted = wanted.with_columns(shard=f"shard_{side}", clause=f"clause_{side}").drop_nulls("shard")
    parts = []
    for (number,), moves in wanted.group_by("shard"):
        table = version.clauses.table(number, moves["clause"])
        nested = table.nested(version.manifest.file_names).join(moves, on="clause")
        parts.append(nested.with_columns(table.sentences["length"].gather(nested["sentence"])))
    return pl.concat(parts) if parts else pl.DataFrame()


def _candidates(diff: Diff, routed: pl.DataFrame, routes: pl.DataFrame, side: int) -> pl.DataFrame:
    """Return clauses of each `route` as one side has them, those of a readable length first."""
    places = pl.col("^(shard|clause)_.*$")
    first = routed.drop_nulls(f"shard_{SIDES[side]}").select(*_ROUTE, "move", places)
    chosen = (
        first.with_columns(pl.col(pl.Categorical).cast(pl.String))
        .join(routes.drop("lemmas"), on=_ROUTE, nulls_equal=True, maintain_order="left")
        .filter(pl.col("is_main") | (pl.int_range(pl.len()).over("route") < _EXAMPLES_EACH))
        .select("route", "move", "is_main", places)
    )
    found = _analysed((diff.before, diff.after)[side], chosen, SIDES[side])
    if found.is_empty():
        return found
    found = found.sort((pl.col("length") - 10).abs(), "move")
    return found.unique(["route", "digest"], keep="first", maintain_order=True)


def _best(candidates: pl.DataFrame) -> pl.DataFrame:
    most = pl.when("is_main").then(_EXAMPLES_EACH).otherwise(1)
    return candidates.filter(pl.int_range(pl.len()).over("route") < most)


class Routing:
    """A diff's `moves` with their groups and frames, and the `routes` that they took."""

    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self.moves = _routed(diff)
        self.routes = _routes(self.moves)

    @cached_property
    def later_clauses(self) -> pl.DataFrame:
        """The clauses that can show each route, as the later version has them."""
        return _candidates(self.diff, self.moves, self.routes, side=1)

    def wanted_examples(self) -> pl.DataFrame:
        """Return the clauses of the later version that best show the changes, to be stored."""
        return _best(self.later_clauses) if len(self.later_clauses) else self.later_clauses


def _examples(routing: Routing) -> list[dict[str, Any]]:
    """Only a stored sentence can be shown. The later version's analysis is preferred."""
    diff = routing.diff
    routes = routing.routes
    examples: list[dict[str, Any]] = []
    versions = diff.before, diff.after
    for side in (1, 0):
        found = routing.later_clauses if side else _candidates(diff, routing.moves, routes, side)
        if len(found):
            words = versions[side].words_at_hand(found)
            found = _best(found.join(words, on="digest", how="semi", maintain_order="left"))
            moves = found.select("move", "^(shard|clause)_.*$")
            other = _analysed(versions[1 - side], moves, SIDES[1 - side])
            other_slots = dict(other.select("move", "slots").rows()) if len(other) else {}
            shown = with_phrases(found, words).select(
                "route", "move", "lemma", "sent_id", "text", "phrases"
            )
            clauses = example_data(found, words).to_dicts()
            for example, clause in zip(shown.to_dicts(), clauses, strict=True):
                slots = [other_slots.get(example.pop("move"), clause["slots"])] * 2
                slots[side] = clause["slots"]
                differing = {"left": _only_in(*slots), "joined": _only_in(*reversed(slots))}
                examples.append(example | differing | {"clause": clause})
            routes = routes.join(found, on="route", how="anti")
    return examples


def _only_in(slots: list[dict[str, Any]], others: list[dict[str, Any]]) -> list[dict[str, Any]]:
    these, other = (
        [{name: slot[name] for name in ("id", "type", "marker", "filler")} for slot in side]
        for side in (slots, others)
    )
    places = [slot | {"filler": None} for slot in other]
    return [slot for slot in these if slot | {"filler": None} not in places]


def group_changes(routing: Routing) -> list[Group]:
    """Rules come first, then the corpus, then the filter; within each, the largest group."""
    diff = routing.diff
    totals = routing.moves.group_by("group").agg(
        pl.first("source", "by_rule", "by_corpus", "by_evidence", "by_answers"),
        rules=pl.col("rules").explode().drop_nulls().unique().sort(),
        clauses=pl.sum("count"),
        verbs=pl.n_unique("lemma"),
    )
    totals = totals.sort("by_corpus", "clauses", "group", descending=[False, True, False])
    groups = {row["group"]: _group(diff, row) for row in totals.to_dicts()}
    routes = []
    for _, group, before, after, clauses, verbs, lemmas, _ in routing.routes.iter_rows():
        routes.append(Route(before, after, clauses, verbs, lemmas[:_COMMONEST], lemmas))
        groups[group].routes.append(routes[-1])
    for example in _examples(routing):
        routes[example.pop("route")].examples.append(example)
    return [*groups.values(), *sense_groups(diff), *verdict_groups(diff)]


def _group(diff: Diff, totals: dict[str, Any]) -> Group:
    source = totals["source"]
    acting = [rule for rule in diff.rules if rule.title in totals["rules"]]
    acting = acting or [rule for rule in diff.rules if rule.kind in _SUSPECTS.get(source, ())]
    edits = _edits_behind(diff, acting)
    names = list(map(str, edits))
    if source != "rules" or not edits:
        names.append(SOURCES[source])
    causes = [cause for cause in ("rule", "evidence", "corpus") if totals[f"by_{cause}"]]
    return Group(
        causes=["answers"] if totals["by_answers"] else causes,
        title=" and ".join(names),
        rules=edits,
        details=_changed_subcorpus(diff, source) + _changed_files(diff, source),
        clauses=totals["clauses"],
        verbs=totals["verbs"],
        through=[rule.title for rule in acting if not rule.is_edit],
    )


def _changed_subcorpus(diff: Diff, source: str) -> list[str]:
    old, new = (version.manifest.where for version in (diff.before, diff.after))
    if source not in ("added", "removed") or (old or None) == (new or None):
        return []
    return [f"{old or 'the whole corpus'} → {new or 'the whole corpus'}"]


def _changed_files(diff: Diff, source: str) -> list[str]:
    if source not in ("added", "removed", "reannotated"):
        return []
    having, other = (diff.before, diff.after) if source == "removed" else (diff.after, diff.before)
    shared = {file.digest for file in other.manifest.corpora}
    files = zip(having.manifest.corpora, having.manifest.file_names, strict=True)
    return [name for file, name in files if file.digest not in shared]


def sense_groups(diff: Diff) -> list[Group]:
    """Group the clauses that changed their sense by the cause, the largest group first."""
    groups = []
    for (cause,), moves in diff.senses.group_by("cause") if len(diff.senses) else ():
        acting = [rule for rule in diff.rules if rule.title == cause]
        edits = _edits_behind(diff, acting)
        title = " and ".join(map(str, edits)) or SENSE_SOURCES[cause]
        group = Group(["rule" if edits else "sense"], title, edits, clauses=len(moves))
        group.verbs = moves["lemma"].n_unique()
        group.through = [rule.title for rule in acting if not rule.is_edit]
        routes = moves.group_by("lemma", "before", "after").agg(
            count=pl.len(), first=pl.struct("shard", "clause")
        )
        routes = routes.sort(-pl.col("count").cast(pl.Int64), "lemma", "before", "after")
        for number, (lemma, before, after, count, clauses) in enumerate(routes.iter_rows()):
            examples = _sense_examples(diff.after, clauses) if number < _MAIN_ROUTES else []
            group.routes.append(Route(before, after, count, 1, [lemma], [lemma], examples, True))
        groups.append(group)
    return sorted(groups, key=lambda group: (-group.clauses, group.title))


def _sense_examples(after: Snapshot, clauses: list[dict[str, int]]) -> list[dict[str, Any]]:
    wanted = pl.DataFrame(clauses[:_SENSE_CLAUSES_TRIED]).cast(pl.Int32)
    found = _analysed(after, wanted.rename(lambda name: f"{name}_after"), "after")
    words = after.words_at_hand(found)
    found = found.join(words, "digest", "semi").sort((pl.col("length") - 10).abs(), "digest", "id")
    found = found.head(_EXAMPLES_EACH)
    if found.is_empty():
        return []
    shown = with_phrases(found, words).select("lemma", "sent_id", "text", "phrases").to_dicts()
    pairs = zip(shown, example_data(found, words).to_dicts(), strict=True)
    return [example | {"left": [], "joined": [], "clause": clause} for example, clause in pairs]


def verdict_groups(diff: Diff) -> list[Group]:
    groups = []
    for key, (cause, title) in _VERDICTS.items() if len(diff.changes) else ():
        changes = diff.changes.filter(verdict_changed_by=key)
        if len(changes):
            group = Group([cause], title, verbs=changes["lemma"].n_unique())
            changes = changes.sort("after", descending=True, maintain_order=True)
            for entry, status in zip(keys_of(changes), changes["status"], strict=True):
                (group.gained if status == "gained" else group.lost).append(str(entry))
            if key == "inventory":
                group.rules = _edits_behind(diff, (r for r in diff.rules if r.is_of_inventory))
            elif key == "setting":
                group.details = [f"{diff.before.manifest.filter} → {diff.after.manifest.filter}"]
            groups.append(group)
    return groups
