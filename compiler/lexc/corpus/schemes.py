"""Convert a corpus from another label scheme as it is read."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from lexc.conllu.shard_tasks import Conversion
from lexc.conllu.tokens import Tokens
from lexc.errors import LexcError, Warn, did_you_mean, listed
from lexc.match.label_schemes import UD, bundled_rules, fitting_schemes, strangers
from lexc.match.rewrites import rewrite
from lexc.model.compiler import compiled
from lexc.model.packs import bundled_packs, bundled_schemes, find_pack
from lexc.model.patterns import META
from lexc.model.rule_set import RuleSet
from lexc.model.rules import Labels
from lexc.system.workers import Shipped


def find_conversion(scheme: str | None, root: Path, warn: Warn) -> Conversion | None:
    if scheme is None or scheme == UD:
        return None
    known = [*bundled_schemes(), UD]
    if scheme not in known and (scheme in bundled_packs() or not (root / scheme).exists()):
        raise LexcError(
            f"`{scheme}` is neither a label scheme nor a path",
            *did_you_mean(scheme, known),
            f"the schemes are {listed(known)}",
        )
    rules = compiled(find_pack(scheme, root), warn, needs_predicate=False)
    if not rules.rewrites:
        raise LexcError(f"`{rules.name}` has no `rewrite` rule, so it converts nothing")
    if any(name.startswith(META) for name in rules.columns):
        raise LexcError(
            f"`{rules.name}` tests metadata, and a scheme converts every sentence alike",
            "put those rewrites into the pack",
        )
    changed = frozenset(name for rule in rules.rewrites for name in rule.changed_columns)
    return Conversion(rules.digest(), rules.columns, changed, Shipped(partial(_converted, rules)))


def _converted(rules: RuleSet, tokens: Tokens, path: Path) -> Tokens:
    return rewrite(rules, tokens, path).with_new_digests()


def scheme_of_parser(name: str, language: str, relations: Iterable[str]) -> str:
    """Tell a parser's scheme from its relations, or refuse it."""
    found = Labels(tags=frozenset(), relations=frozenset(relations))
    fitting = fitting_schemes(found, language)
    # A few short sentences can fit UD by chance, so a scheme of their language comes first.
    for scheme in fitting if found.relations else ():
        rules = bundled_rules(scheme)
        if rules.language == language and found.relations <= rules.input.relations:
            return scheme
    if not (odd := strangers(found, bundled_rules(UD).declared)):
        return UD
    if fitting:
        return fitting[0]
    raise LexcError(
        f"{name} uses a label scheme that lexc does not know: it has {listed(odd, 6)}",
        f"use a parser that gives Universal Dependencies, such as `stanza:{language}`",
        "or write `rewrite` rules that convert its labels, and name them with `--scheme`",
    )
