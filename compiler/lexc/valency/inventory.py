"""A language's frames: classify them, pair those that alternate, and propose a basic set."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from lexc.dataframes import PandasFrame, to_pandas
from lexc.match.entry_key import LEMMA_FRAME
from lexc.match.frame_columns import FRAME, category_of, without_markers
from lexc.model.frames import Frame, Slot
from lexc.model.rule_set import RuleSet
from lexc.model.rules import FrameRule
from lexc.system.cache import code_digest
from lexc.system.cached_results import keep_tables, recall_tables, source_of

_NO_MEMBERS = pl.DataFrame(
    schema={"shape": pl.String, "family": pl.String, "roles": pl.List(pl.String), "rest": pl.String}
)


class Inventory:
    """The frame definitions that cover the frames of some words, given as `LEMMA_FRAME`."""

    def __init__(self, rules: RuleSet, entries: pl.DataFrame) -> None:
        self._rules = rules
        self._entries = entries.select(LEMMA_FRAME).unique(maintain_order=True)
        self._types = {frame.name: _types_of(frame) for frame in rules.frames}
        self._known: dict[tuple[str, tuple[int, ...]], list[str | None] | None] = {}
        self._likeness: dict[tuple[str, Slot], int] = {}
        members = self._classified(entries["shape"].unique()).with_row_index()
        open_to = (
            (pl.col("family") != frame.name)
            | (pl.col("lemma").is_in(list(frame.verbs.markers or ())) != frame.verbs.negated)
            for frame in rules.frames
            if frame.verbs is not None
        )
        self._members = self._entries.join(members, on="shape").filter(pl.lit(True), *open_to)

    def families(self) -> pl.DataFrame:
        """Return each entry with its first `family` and `roles`, and `classified`."""
        first = self._members.sort("index").unique(LEMMA_FRAME, keep="first")
        defined = [category for frame in self._rules.frames for category in frame.categories]
        is_open = ~category_of().is_in(defined) if defined else True
        return self._entries.join(
            first.drop("index", "rest"), on=LEMMA_FRAME, how="left"
        ).with_columns(classified=pl.col("family").is_not_null() | is_open)

    def alternating_pairs(self) -> pl.DataFrame:
        """Pair each verb's `shape` with each `other` of its own that it alternates with.

        Slots with no role take no part in an alternation, so both frames must have the same.
        """
        alternations = pl.DataFrame(
            [(alternation.name, *alternation.frames) for alternation in self._rules.alternations],
            dict.fromkeys(("alternation", "family", "other_family"), pl.String),
            orient="row",
        )
        others = self._members.select(
            "lemma", "rest", other="shape", other_family="family", other_roles="roles"
        )
        return (
            self._members.join(alternations, on="family")
            .join(others, on=["lemma", "rest", "other_family"])
            .filter(pl.col("shape") != pl.col("other"))
            .select("lemma", "alternation", "shape", "other", "roles", "other_roles")
        )

    def _classified(self, shapes: pl.Series) -> pl.DataFrame:
        """Return the families of some shapes. Only those that are not in the cache are tested."""
        definitions = [
            (self._rules.digest_of(rule), rule.categories) for rule in self._rules.frames
        ]
        source = source_of(code_digest("valency/inventory.py"), definitions)
        met, members = recall_tables(source) or (_NO_MEMBERS.select("shape"), _NO_MEMBERS)
        new = shapes.filter(~shapes.is_in(met["shape"].implode()))
        if len(new):
            rows = [
                (shape, family, [slot.role for slot in frame], _roleless(frame))
                for shape in new
                for family, frame in self._classify(Frame.from_key(shape))
            ]
            members = members.vstack(pl.DataFrame(rows, members.schema, orient="row"))
            keep_tables(source, [met.vstack(new.to_frame()), members])
        members = members.filter(pl.col("shape").is_in(shapes.implode()))
        return members.sort("shape", maintain_order=True)

    def _classify(self, frame: Frame) -> Iterator[tuple[str, Frame]]:
        """Yield each family that the frame is of, with the roles that this gives its slots."""
        types = {slot.type for slot in frame}
        category = frame.category
        for rule in (rule for rule in self._rules.frames if category in rule.categories):
            allowed = self._types[rule.name]
            may_fit = allowed is None or types <= allowed
            roles = self._roles(rule, frame) if may_fit else None
            if roles:
                pairs = zip(frame, roles, strict=True)
                yield rule.name, Frame(Slot(slot.type, slot.marker, role) for slot, role in pairs)

    def _roles(self, rule: FrameRule, frame: Frame) -> list[str | None] | None:
        """Frames whose slots the same items accept, such as `PP(in)` and `PP(on)`, fit alike."""
        for slot in frame:
            if (rule.name, slot) not in self._likeness:
                accepted = (item.accepts(slot) << n for n, item in enumerate(rule.sequence))
                self._likeness[rule.name, slot] = sum(accepted)
        key = rule.name, tuple(self._likeness[rule.name, slot] for slot in frame)
        if key not in self._known:
            self._known[key] = rule.roles(frame) if all(key[1]) else None
        return self._known[key]


def _roleless(frame: Frame) -> str:
    return Frame(sorted((slot for slot in frame if slot.role is None), key=str)).key


def _types_of(frame: FrameRule) -> set[str] | None:
    """The slot types that a family allows, as a quick first test; None if it allows any."""
    if not all(item.symbols for item in frame.sequence):
        return None
    return {symbol.type for item in frame.sequence for symbol in item.symbols}


@dataclass(frozen=True)
class FrameSet:
    """A basic set of `frames`, each with `count`, `verbs`, `coverage` so far and `examples`."""

    frames: PandasFrame
    clauses: int
    rejected: int

    @property
    def coverage(self) -> float:
        return int(self.frames["count"].sum()) / (self.clauses or 1)

    @property
    def threshold(self) -> float:
        """The share of all clauses that the rarest frame has."""
        return float(min(self.frames["count"], default=0)) / (self.clauses or 1)


def induce_frames(counts: pl.DataFrame, coverage: float, most: int | None) -> FrameSet:
    """Lower a threshold on frames' shares until they cover enough clauses, or there are `most`.

    `counts` has `lemma`, `shape`, `rejected_by` and `count`. Rejected clauses stay uncovered.
    """
    count = pl.col("count")
    total = int(counts["count"].sum())
    allowed = counts.filter(pl.col("rejected_by").is_null())
    ranked = (
        allowed.group_by("lemma", shape=without_markers(pl.col("shape")))
        .agg(count.sum())
        .sort("count", "lemma", descending=[True, False])
        .group_by(FRAME)
        .agg(count.sum(), verbs=pl.len(), examples=pl.col("lemma").head(3))
        .sort("count", "verbs", "frame", descending=[True, True, False])
        .with_columns(coverage=count.cum_sum() / total)
    )
    needed = ranked.filter(count.cum_sum() - count < coverage * total)
    return FrameSet(
        to_pandas(ranked.head(most) if most else needed), total, total - int(allowed["count"].sum())
    )
