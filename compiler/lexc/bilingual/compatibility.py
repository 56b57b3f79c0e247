"""How well two frames correspond, by a file of `correspond` rules."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment

from lexc.model.frames import Frame, Slot
from lexc.model.patterns import NO_SLOT
from lexc.model.rules import Correspondence

_NONE = Slot(NO_SLOT)


def compatibility(rules: Sequence[Correspondence], shapes: pl.DataFrame) -> pl.Series:
    """Return, for each row of two shapes, the share of slots that the rules account for.

    Without rules, a slot corresponds to one of the same type.
    """

    @cache
    def corresponds(left: Slot, right: Slot) -> bool:
        if not rules:
            return left.type == right.type
        return any(rule.left.accepts(left) and rule.right.accepts(right) for rule in rules)

    def share(*frames: str) -> float:
        left, right = (Frame.from_key(key).arguments for key in frames)
        if not (size := len(left) + len(right)):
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
