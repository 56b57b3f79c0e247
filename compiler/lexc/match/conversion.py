"""Convert a corpus from another label scheme as it is read."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from lexc.corpus.pools import Shipped
from lexc.corpus.reader import Conversion
from lexc.corpus.tokens import Tokens
from lexc.errors import LexcError, listed
from lexc.match.rewriting import rewrite
from lexc.match.scheme import UD, bundled_rules, fitting_schemes, strangers
from lexc.model.rules import Labels, RuleSet


def conversion_of(rules: RuleSet) -> Conversion:
    if not rules.rewrites:
        raise LexcError(f"`{rules.name}` has no `rewrite` rule, so it converts nothing")
    changed = frozenset(name for rule in rules.rewrites for name in rule.changed_columns)
    return Conversion(rules.digest(), rules.columns, changed, Shipped(partial(_converted, rules)))


def _converted(rules: RuleSet, tokens: Tokens, path: Path) -> Tokens:
    return rewrite(rules, tokens, path).tokens.with_new_digests()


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
