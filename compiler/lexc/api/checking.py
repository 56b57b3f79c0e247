"""Check and compile rules."""

import warnings
from pathlib import Path

from lexc.errors import LexcWarning
from lexc.model.compiler import compile_pack
from lexc.model.packs import Pack, find_pack
from lexc.model.rules import RuleSet
from lexc.syntax.diagnostics import Diagnostic


def check(rules: str | Path) -> list[Diagnostic]:
    """Return every error and warning in a pack, in file order."""
    return compile_pack(find_pack(rules)).diagnostics


def compiled(pack: Pack) -> RuleSet:
    """Compile a pack, raising its errors and issuing its warnings."""
    outcome = compile_pack(pack)
    rules = outcome.or_raise()
    for diagnostic in outcome.diagnostics:
        warnings.warn(LexcWarning(diagnostic), stacklevel=2)
    return rules
