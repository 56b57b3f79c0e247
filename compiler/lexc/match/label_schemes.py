"""Refuse a corpus whose labels are not the pack's, and find the scheme that they belong to."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from lexc.conllu.tokens import Column, Tokens
from lexc.errors import LexcError, listed
from lexc.model.packs import Pack, bundled_pack, bundled_schemes
from lexc.model.rule_set import RuleSet
from lexc.model.rules import Labels

UD = "ud"
UD_LABELS = Pack(bundled_pack(UD).path / "scheme.rules", bundled=True)


@cache
def bundled_rules(name: str) -> RuleSet:
    from lexc.model.compiler import compile_pack

    return compile_pack(bundled_pack(name)).or_raise()


def _subtype(known: Labels) -> str:
    """A scheme that has one deep feature, as SUD's `mod@relcl`, may have any."""
    return "[:@].*" if any("@" in relation for relation in known.relations) else ":.*"


def _bases(relations: Iterable[str], known: Labels) -> set[str]:
    """Any subtype of a known relation will do, since treebanks add their own."""
    subtype = re.compile(_subtype(known))
    return {subtype.sub("", relation) for relation in relations}


def strangers(found: Labels, known: Labels) -> list[str]:
    """Return the relations and tags that a scheme does not have."""
    relations = _bases(found.relations, known) - _bases(known.relations, known)
    return [
        *sorted(relations if known.relations else ()),
        *sorted(found.tags - known.tags if known.tags else ()),
    ]


def fitting_schemes(found: Labels, language: str | None) -> list[str]:
    """Return the bundled conversions that take these labels, the closest first."""
    inputs = {name: bundled_rules(name).input for name in bundled_schemes()}
    fitting = [name for name in inputs if not strangers(found, inputs[name])]
    return sorted(
        fitting,
        key=lambda name: (
            len(found.relations - inputs[name].relations),
            bundled_rules(name).language != language,
        ),
    )


def _used(column: Column) -> frozenset[str]:
    return frozenset(column.compacted().values.drop_nulls())


def labels_of(tokens: Tokens) -> Labels:
    return Labels(tags=_used(tokens.column("upos")), relations=_used(tokens.column("deprel")))


def check_labels(rules: RuleSet, known: Labels, tokens: Tokens, path: Path) -> None:
    """Refuse a label that is not `known`: the pack's `input`, or its `declared` labels."""
    for name, what, allowed in (
        ("deprel", "relation", _bases(known.relations, known)),
        ("upos", "tag", known.tags),
    ):
        if not allowed or name not in rules.columns:
            continue
        column = tokens.column(name)
        labels = column.values
        if name == "deprel":
            labels = labels.str.replace(_subtype(known), "")
        is_odd = ~labels.is_in(list(allowed))
        odd = np.flatnonzero(column.where(is_odd) if is_odd.any() else [])
        if len(odd):
            first, *others = labels.gather(column.codes[odd]).unique(maintain_order=True)
            word = "input" if known is rules.input else "declare"
            raise LexcError(
                f"{path}:{tokens.line[odd[0]]}: pack `{rules.name}` has no {what} `{first}`"
                + (f", nor {listed(others, 8)}" if others else ""),
                *_advice(labels_of(tokens), rules.language, f"{word} {name} = {{{first}}}"),
            )


def _advice(found: Labels, language: str | None, statement: str) -> list[str]:
    if not strangers(found, bundled_rules(UD).declared):
        return [f"these are labels of UD v2, which need no conversion: `--scheme {UD}`"]
    declaring = f"if the label is meant, add `{statement}` to your rules"
    if fitting := fitting_schemes(found, language):
        also = f"; they also fit {listed(fitting[1:])}" if fitting[1:] else ""
        return [
            f"the labels are another scheme's: convert with `--scheme {fitting[0]}`{also}",
            declaring,
        ]
    return [
        f"`--scheme` converts {listed(bundled_schemes())}, or runs your own rewrites",
        declaring,
    ]
