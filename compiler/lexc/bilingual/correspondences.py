"""Which slots of two packs correspond, by rules or as links show; how well two frames do."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment

from lexc.bilingual.pairs import SIDES
from lexc.errors import LexcError
from lexc.model.compiler import compile_pack
from lexc.model.frames import Frame, Slot
from lexc.model.names import Names
from lexc.model.packs import Loaded, Pack, bundled_pack, bundled_pairs
from lexc.model.patterns import NO_SLOT
from lexc.model.rule_set import RuleSet
from lexc.model.rules import Correspondence
from lexc.model.source import Code, Findings, RuleError, Source

_NONE = Slot(NO_SLOT)
# Two types correspond if so many slots show it, which are this share of either type.
_LEAST_SLOTS, _LEAST_SHARE = 3, 0.15


@dataclass(frozen=True)
class Correspondences:
    """The `rules` from source to target. `alternating` is the side that the file names second."""

    rules: tuple[Correspondence, ...] = ()
    alternating: int = 1
    sources: tuple[Source, ...] = ()


def find_correspondences(named: Pack | None, packs: Sequence[RuleSet]) -> Correspondences:
    """Read and check the `named` rules, or else any bundled ones for the packs' languages."""
    languages = tuple(pack.language for pack in packs)
    if named is None:
        known = {f"{a}-{b}" for a, b in (languages, languages[::-1])} & set(bundled_pairs())
        stated = compile_pack(bundled_pack(known.pop())).or_raise() if known else None
    else:
        stated = compile_pack(named).or_raise()
        if not stated.correspondences:
            raise LexcError(f"`{named.name}` has no `correspond` rule")
    if stated is None:
        return Correspondences()
    rules = stated.correspondences
    is_reversed = languages[::-1] == stated.pair != languages
    if is_reversed:
        rules = tuple(r.model_copy(update={"left": r.right, "right": r.left}) for r in rules)
    findings = Findings()
    names = Names(Loaded(), findings)
    # A user's own pack of a bundled language may have other types, which is no mistake.
    for rule in rules if named else ():
        for item, pack in zip((rule.left, rule.right), packs, strict=True):
            what = f"slot type of `{pack.name}`"
            types = pack.slot_types | {NO_SLOT}
            for symbol in item.symbols:
                names.require(Code.UNKNOWN_SLOT, what, symbol.type, rule.span, types)
    if findings.error_count:
        raise RuleError(findings.in_file_order())
    return Correspondences(rules, int(not is_reversed), stated.sources)


def learnt_types(slots: pl.DataFrame) -> pl.DataFrame:
    """Return the `source` and `target` types that often stand for each other, with their `count`.

    `slots` has such a row for each slot of the linked clauses, in which one type may be `_`.
    """
    counts = slots.group_by(SIDES).len("count")

    def is_usual(side: str) -> pl.Expr:
        share = pl.col("count") / pl.sum("count").over(side)
        return (share >= _LEAST_SHARE) & (pl.col(side) != NO_SLOT)

    found = counts.filter(pl.col("count") >= _LEAST_SLOTS, pl.any_horizontal(map(is_usual, SIDES)))
    return found.sort("count", *SIDES, descending=[True, False, False])


def compatibility(
    rules: Sequence[Correspondence], learnt: Container[tuple[str, str]], shapes: pl.DataFrame
) -> pl.Series:
    """Return, for each row of two shapes, the share of slots that the rules account for.

    Without rules, a slot corresponds to one of the same type, or of a type that was `learnt`.
    """

    @cache
    def corresponds(left: Slot, right: Slot) -> bool:
        if not rules:
            return left.type == right.type or (left.type, right.type) in learnt
        return any(rule.left.accepts(left) and rule.right.accepts(right) for rule in rules)

    def share(*frames: str) -> float:
        left, right = (Frame.from_key(key).arguments for key in frames)
        size = len(left) + len(right)
        if not size:
            return 1.0
        gains = np.array(
            [
                [corresponds(a, b) * (2 - (a, b).count(_NONE)) for b in right + [_NONE] * len(left)]
                for a in left + [_NONE] * len(right)
            ]
        )
        return float(gains[linear_sum_assignment(gains, maximize=True)].sum() / size)

    distinct = shapes.unique()
    scored = distinct.with_columns(
        share=pl.Series([share(*row) for row in distinct.rows()], dtype=pl.Float64)
    )
    return shapes.join(scored, on=shapes.columns, maintain_order="left")["share"]
