"""The phrases that may be fixed in an idiom, as the pack's `fixed` rules cite them."""

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Rows, first_of_each, marked
from lexc.match.bindings import Bindings
from lexc.match.findings import Finder
from lexc.match.slots import Claims
from lexc.model.patterns import FILLER, PREDICATE
from lexc.model.rules import DependentRule, FixedRule, FreeRule, LiteralRule


def fixed_phrases(find: Finder, claims: Claims) -> pl.DataFrame:
    """Return each claim's `phrase`, and the slot that it `governs`; both are mostly null.

    The rules are not given the claims, so what they find outlasts an edit of the slots.
    """
    found = _without_ordinary(find, claims, _cited(find, claims))
    found = found.with_columns(_governed(find, claims, found))
    rows = claims.rows_of(Bindings(_numbers(found, "clause"), {FILLER: _numbers(found, "word")}))
    source = np.full(len(claims.word), len(found))
    source[rows[rows != NO_ROW]] = np.flatnonzero(rows != NO_ROW)
    texts = found.select("phrase", "governs")
    return pl.concat([texts, texts.clear(1)])[source]


def _numbers(table: pl.DataFrame, name: str) -> Rows:
    return table[name].to_numpy().astype(np.intp)


def _cited(find: Finder, claims: Claims) -> pl.DataFrame:
    """Return the `clause`, `word` and `phrase` that the first rule to match a word gives."""
    parts = []
    for rule in find.rules.construction_rules:
        if isinstance(rule, FixedRule):
            found = find(rule, claims.clauses_for(rule), FILLER)
            columns = {"clause": found.matches.origin, "word": found.matches.words(FILLER)}
            parts.append(pl.DataFrame(columns).with_columns(phrase=found.texts))
    cited = pl.concat(parts).drop_nulls("phrase")
    return cited[first_of_each(_numbers(cited, "clause"), _numbers(cited, "word"))]


def _without_ordinary(find: Finder, claims: Claims, cited: pl.DataFrame) -> pl.DataFrame:
    """Leave out the words that a `free` or `literal` rule matches."""
    for rule in find.rules.construction_rules:
        if isinstance(rule, FreeRule | LiteralRule):
            verbs = claims.predicates.take(_numbers(cited, "clause"))
            given = Bindings.of({PREDICATE: verbs, FILLER: _numbers(cited, "word")})
            cited = cited.filter(~marked(find(rule, given).matches.origin, len(cited)))
    return cited


def _governed(find: Finder, claims: Claims, cited: pl.DataFrame) -> pl.Series:
    """Return the first phrase with a marker after each word, such as `PP(of)` in *take care of*."""
    clauses = np.unique(_numbers(cited, "clause"))
    given = Bindings(clauses, {PREDICATE: claims.predicates.take(clauses)})
    parts = [cited.select("clause", other="word", governs="phrase").clear()]
    for rule in find.rules.construction_rules:
        if isinstance(rule, DependentRule):
            found = find(rule, given, FILLER)
            columns = {"clause": found.matches.origin, "other": found.matches.words(FILLER)}
            printed = pl.format("{}({})", pl.lit(rule.type), pl.lit(found.texts))
            parts.append(pl.DataFrame(columns).with_columns(governs=printed))
    dependents = pl.concat(parts).drop_nulls().sort("other", maintain_order=True)
    nearest = (
        cited.with_row_index()
        .join(dependents, "clause", maintain_order="right")
        .filter(pl.col("other") > pl.col("word"))
        .unique("index", keep="first")
    )
    return dependents["governs"].clear(len(cited)).scatter(nearest["index"], nearest["governs"])
