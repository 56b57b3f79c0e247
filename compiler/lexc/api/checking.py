"""Check and compile rules."""

import warnings
from pathlib import Path

from lexc.errors import LexcError, LexcWarning
from lexc.model.compiler import compile_pack
from lexc.model.packs import Pack, find_pack
from lexc.model.rules import RuleSet
from lexc.syntax.diagnostics import Diagnostic


def check(rules: str | Path) -> list[Diagnostic]:
    """Return every error and warning in a pack, in file order."""
    return compile_pack(find_pack(rules)).diagnostics


def compiled(pack: Pack, *, needs_predicate: bool = True) -> RuleSet:
    """Compile a pack, raising its errors and issuing its warnings."""
    outcome = compile_pack(pack)
    rules = outcome.or_raise()
    if needs_predicate and not rules.predicates:
        job, option = (
            ("pairs slots", "correspondences")
            if rules.correspondences
            else ("converts labels", "scheme")
        )
        raise LexcError(
            f"`{pack.name}` only {job}: no rule says which words are predicates",
            f"name it with `--{option}`, beside a pack of frames",
        )
    for diagnostic in outcome.diagnostics:
        warnings.warn(LexcWarning(diagnostic), stacklevel=2)
    return rules
