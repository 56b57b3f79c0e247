"""The skeleton of a clause: its slots and further dependents, and which fillers can be fixed.

They come from a corpus, or from a file in Sass's notation: `take SUBJ:nobody OBJ into:account`.
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from lexc.arrays import first_of_each
from lexc.corpus.prose import decoded_blocks
from lexc.dataframes import AS_TEXT
from lexc.errors import LexcError
from lexc.lexicon.good_examples import has_sign
from lexc.match.bindings import Bindings
from lexc.match.clause_table import ClauseTable
from lexc.match.findings import blaming
from lexc.match.solver import Solver
from lexc.model.frames import VERB_POSITION
from lexc.model.patterns import FILLER, PREDICATE
from lexc.model.rule_set import RuleSet
from lexc.model.rules import DependentRule, FreeRule, LiteralRule, SlotRule
from lexc.valency.dispersion import DocumentSizes


@dataclass(frozen=True)
class Skeletons:
    """The input of Sass's method. `clauses` has the `verb` and `count` of each skeleton.

    `slots` refers to its rows by `skeleton`, with `name`, `filler` (null if free) and `literal`.
    From a corpus, each skeleton has a `document` among the `documents`.
    """

    clauses: pl.DataFrame
    slots: pl.DataFrame
    documents: DocumentSizes | None = None


def skeleton_slots(rules: RuleSet, table: ClauseTable, solver: Solver) -> pl.DataFrame:
    """Return `clause`, `name`, `type`, `id`, `filler` (null if free) and `literal` for each slot.

    `subject` marks the subjects. Slots that a repair dropped count, since the method finds
    adjuncts for itself.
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

    clause = slots["clause"].to_numpy()
    expressed = slots["id"].is_not_null().to_numpy()
    words = starts[clause] + slots["id"].fill_null(1).to_numpy() - 1
    free = ~expressed
    literal = np.zeros(len(slots), dtype=bool)
    for rule in rules.construction_rules:
        if isinstance(rule, FreeRule | LiteralRule):
            rows = np.flatnonzero(~free)
            given = Bindings.of({PREDICATE: verbs[clause[rows]], FILLER: words[rows]})
            with blaming(rule):
                (free if isinstance(rule, FreeRule) else literal)[rows] |= solver.matched(
                    rule.pattern, given
                )
    filler = tokens.column("lemma").texts(words).set(pl.Series(free), None)
    relations = tokens.column("deprel").texts(words).set(pl.Series(~expressed), None)
    return slots.select(
        *("clause", "type", "id"),
        has_sign(relations.to_frame("deprel"), "subject"),
        name=_names(rules),
        filler=filler,
        literal=pl.Series(literal),
    )


def with_subjects(slots: pl.DataFrame, clauses: pl.DataFrame) -> pl.DataFrame:
    """Give a clause that leaves its subject unsaid the one that its verb usually has."""
    verbs = clauses.select("skeleton", "verb")
    subjects = slots.filter("subject").join(verbs, "skeleton").group_by("verb", "name").len()
    usual = subjects.sort("len", "name").unique("verb", keep="last").select("verb", "name")
    added = (
        verbs.join(usual, "verb")
        .join(slots.filter("subject"), "skeleton", "anti")
        .join(slots, ["skeleton", "name"], "anti")
    )
    return pl.concat([slots, added.select("skeleton", "name", literal=False)], how="diagonal")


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


def read_skeletons(path: Path, encoding: str = "utf-8") -> Skeletons:
    """Read one from each line, after any count and a tab. `#` starts a line of comment."""
    text = pl.col("text")
    count = text.str.extract(r"^([0-9]{1,12}) *\t").cast(pl.Int64)
    lines = (
        pl.Series("text", ["".join(decoded_blocks(path, encoding))])
        .str.split("\n")
        .explode()
        .to_frame()
        .with_row_index("line", 1)
        .with_columns(text.str.replace_all("\ufeff", "").str.normalize("NFC").str.strip_chars())
        .filter(text != "", ~text.str.starts_with("#"))
        .select(
            "line",
            count=count.fill_null(1),
            words=text.str.replace(r"^[0-9]{1,12} *\t", "").str.extract_all(r"\S+"),
        )
        .with_columns(verb=pl.col("words").list.first())
    )
    if lines.is_empty():
        raise LexcError(f"{path}: the file has no skeleton")
    _refuse(
        path,
        lines.filter(pl.col("verb").str.contains(r"^[-+]?[\d.,]+$")),
        "verb",
        "is neither a verb nor a whole count with a tab after it",
    )
    _refuse(
        path,
        lines.filter(pl.col("verb").str.contains(r"[:\p{Cc}]|^[\d\"]+[,;]")),
        "verb",
        "is no verb",
    )
    lines = lines.filter(pl.col("count") > 0)
    slots = (
        lines.with_row_index("skeleton")
        .select("skeleton", "line", word=pl.col("words").list.slice(1))
        .explode("word")
        .drop_nulls()
    )
    _refuse(
        path, slots.filter(pl.col("word").str.contains(r"^:|^[^:]*:$|\p{Cc}")), "word", "is no slot"
    )
    parts = (
        pl.col("word").str.splitn(":", 2).struct.rename_fields(["name", "filler"]).struct.unnest()
    )
    return Skeletons(lines.select("verb", "count"), slots.select("skeleton", parts, literal=False))


def _refuse(path: Path, wrong: pl.DataFrame, column: str, problem: str) -> None:
    if len(wrong):
        raise LexcError(
            f"{path}:{wrong['line'][0]}: `{wrong[column][0][:40]}` {problem}",
            "a line is `take SUBJ OBJ:part in`, with or without a count and a tab before it",
        )
