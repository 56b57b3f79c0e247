"""Check and compile rules. This loads no dataframe library."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from lexc.errors import LexcWarning
from lexc.model.compiler import compile_pack, compiled
from lexc.model.packs import (
    Pack,
    bundled_pack,
    bundled_packs,
    bundled_pairs,
    bundled_schemes,
    find_pack,
)
from lexc.model.rule_set import RuleSet
from lexc.model.source import Diagnostic

# A bundled pack's name, a path, the texts of rule files by their names, or what `compile` gave.
Rules = str | Path | Mapping[str, str] | RuleSet
# `verb`, `noun` and `adjective`, in a list or parted by commas.
Categories = str | Sequence[str] | None


def warn(doubt: object) -> None:
    warnings.warn(doubt if isinstance(doubt, LexcWarning) else LexcWarning(doubt), stacklevel=2)


def pack_of(rules: Rules, unsaved: Mapping[str, str] | None = None) -> Pack:
    if isinstance(rules, str | Path):
        return find_pack(rules).with_unsaved(unsaved or {})
    return rules.pack if isinstance(rules, RuleSet) else Pack.of_texts(rules)


def packs() -> dict[str, dict[str, str]]:
    """Return what each bundled pack is, under `packs`, `schemes` and `correspondences`."""
    kinds = {"packs": bundled_packs, "schemes": bundled_schemes, "correspondences": bundled_pairs}
    return {
        kind: {n: bundled_pack(n).description for n in names()} for kind, names in kinds.items()
    }


def check(rules: Rules, *, unsaved: Mapping[str, str] | None = None) -> list[Diagnostic]:
    """Return every error and warning in a pack. `unsaved` texts stand for the files so named."""
    return compile_pack(pack_of(rules, unsaved)).diagnostics


def compile(
    rules: Rules, *, unsaved: Mapping[str, str] | None = None, categories: Categories = None
) -> RuleSet:
    """Return rules that any function takes, or raise their errors. By default they find verbs."""
    found = rules if isinstance(rules, RuleSet) else compiled(pack_of(rules, unsaved), warn)
    return found.chosen(category_names(categories))


def category_names(categories: Categories) -> list[str]:
    written = categories if isinstance(categories, str) else " ".join(categories or ())
    return written.replace(",", " ").lower().split()
