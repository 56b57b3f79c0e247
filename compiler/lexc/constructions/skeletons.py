"""The skeleton of each clause: its slots and further dependents, and which fillers can be fixed."""

from collections import Counter

import numpy as np
import polars as pl

from lexc.arrays import first_of_each
from lexc.dataframes import AS_TEXT
from lexc.match.bindings import Bindings
from lexc.match.clause_table import ClauseTable
from lexc.match.findings import blaming
from lexc.match.solver import Solver
from lexc.model.frames import VERB_POSITION
from lexc.model.patterns import FILLER, PREDICATE
from lexc.model.rule_set import RuleSet
from lexc.model.rules import DependentRule, FreeRule, SlotRule


def skeleton_slots(rules: RuleSet, table: ClauseTable, solver: Solver) -> pl.DataFrame:
    """Return `clause`, `name`, `type`, `id`, `filler` (null if free) and `literal` for each slot.

    Slots that a repair dropped count, since the method finds adjuncts for itself.
    """
    tokens = solver.tokens
    starts = tokens.starts[table.clauses["sentence"].to_numpy()]
    verbs = table.verb_rows(tokens.starts)
    slots = table.slots.with_columns(AS_TEXT).filter(pl.col("type") != VERB_POSITION)
    slots = slots.select("clause", "slot", "type", "marker", "id")
    for rule in rules.construction_rules:
        if isinstance(rule, DependentRule):
            with blaming(rule):
                matches = solver.solve(rule.pattern, Bindings.of({PREDICATE: verbs}))
            found = _dependents(rule, matches, solver)
            slots = pl.concat([slots, found.join(slots, on=["clause", "id"], how="anti")])

    clause, expressed = slots["clause"].to_numpy(), slots["id"].is_not_null().to_numpy()
    words = starts[clause] + slots["id"].fill_null(1).to_numpy() - 1
    free, literal = ~expressed, np.zeros(len(slots), dtype=bool)
    for rule in rules.construction_rules:
        if not isinstance(rule, DependentRule):
            rows = np.flatnonzero(~free)
            given = Bindings.of({PREDICATE: verbs[clause[rows]], FILLER: words[rows]})
            with blaming(rule):
                (free if isinstance(rule, FreeRule) else literal)[rows] |= solver.matched(
                    rule.pattern, given
                )
    filler = tokens.column("lemma").texts(words).set(pl.Series(free), None)
    return slots.select(
        "clause", "type", "id", name=_names(rules), filler=filler, literal=pl.Series(literal)
    )


def _dependents(rule: DependentRule, matches: Bindings, solver: Solver) -> pl.DataFrame:
    words = matches.words(FILLER)
    if rule.text:
        chosen, markers = solver.values.spell(rule.text, matches, matches.origin, words)
    else:
        chosen = first_of_each(matches.origin, words)
        markers = pl.Series([None] * len(chosen), dtype=pl.String)
    return pl.DataFrame({"clause": matches.origin[chosen].astype(np.int32)}).with_columns(
        slot=pl.lit(rule.type),
        type=pl.lit(rule.type),
        marker=markers,
        id=solver.tokens.word_id[words[chosen]].astype(np.int32),
    )


def _names(rules: RuleSet) -> pl.Expr:
    """A slot is called as a frame prints it; but a bare `NP` would not tell subject from object,
    so a slot of the type that most of its rules give it is called by its own name.
    """
    slots = [rule for rule in rules.claims if isinstance(rule, SlotRule)]
    totals = Counter(rule.slot for rule in slots)
    typed = Counter((rule.slot, rule.type) for rule in slots if rule.type)
    usual = {slot: kind for (slot, kind), count in typed.items() if 2 * count > totals[slot]}
    is_usual = pl.col("slot").replace(usual) == pl.col("type")
    bare = pl.when(is_usual).then("slot").otherwise("type")
    return pl.format("{}({})", "type", "marker").fill_null(bare)
