"""Refuse a corpus whose labels are not those that the pack declares."""

from pathlib import Path

import numpy as np

from lexc.corpus.tokens import Tokens
from lexc.errors import LexcError, listed
from lexc.model.rules import RuleSet


def check_scheme(rules: RuleSet, columns: frozenset[str], tokens: Tokens, path: Path) -> None:
    """Any subtype of a declared relation will do, since treebanks add their own."""
    relations = {relation.partition(":")[0] for relation in rules.relations}
    for name, what, declared in (("deprel", "relation", relations), ("upos", "tag", rules.tags)):
        if name not in columns or not declared:
            continue
        column = tokens.column(name)
        labels = column.values.str.split(":").list.first() if name == "deprel" else column.values
        strangers = np.flatnonzero(column.where(~labels.is_in(list(declared))))
        if len(strangers):
            first, *others = labels.gather(column.codes[strangers]).unique(maintain_order=True)
            raise LexcError(
                f"{path}:{tokens.line[strangers[0]]}: pack `{rules.name}` has no {what} `{first}`"
                + (f", nor {listed(others, 8)}" if others else ""),
                "a corpus in another label scheme has to be converted to the pack's first",
                f"if the label is meant, add `declare {name} = {{{first}}}` to your rules",
            )
