"""The slots that rules leave to the evidence, each with its cues."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Mask, Rows, distinct_rows, marked
from lexc.dataframes import alike
from lexc.match.bindings import Bindings
from lexc.match.clause_table import ClauseTable
from lexc.match.findings import Finder, Found
from lexc.match.slots import Claims
from lexc.model.patterns import FILLER, PREDICATE
from lexc.model.rules import CueRule

CUE_PREFIX = "cue_"
# A candidate is an argument above this probability, unless its rule asks for more. Most obliques
# are adjuncts, so a half would miss many arguments; this gives the best F on the training data.
USUAL_BAR = 0.33
_DEEPEST_WORD = 4
_ONLY_OF_SLOTS = ("slot", "type", "marker", "type_rule", "resolve_rule")


@dataclass(frozen=True)
class Undecided:
    """A shard's clauses with every candidate in its frame, and no repair or constraint applied.

    `candidates` has each one's `row` in the slots, `file`, `clause`, `category`, `verb`, `marker`,
    `noun`, `gap`, `size`, cues, and the `bar` to pass. Where a rule has decided, `settled` is its
    verdict and `settled_by` its name. It counts the clause's `others`, and says whether one of them
    has the marker too (`repeated`), and whether this `is_first` with it.
    `verbs` has each clause's `category`, `verb` and cues.
    """

    table: ClauseTable
    candidates: pl.DataFrame
    verbs: pl.DataFrame


# Returns `is_argument`, `probability` and `reason` for each candidate.
Judge = Callable[[pl.DataFrame], pl.DataFrame]


def without_evidence(candidates: pl.DataFrame) -> pl.DataFrame:
    """Decide candidates where the corpus shows nothing: a marked one has an even chance."""
    is_open = pl.col("settled").is_null()
    chance = pl.when(is_open).then((pl.col("marker") != "") / 2)
    return candidates.select(
        is_argument=pl.col("settled").fill_null(chance > pl.col("bar")),
        probability=chance,
        reason=pl.when(is_open).then(pl.lit("the corpus is too small to tell")),
    )


def with_cues(find: Finder, table: ClauseTable, claims: Claims) -> Undecided:
    """Describe each candidate, and each clause, for the evidence to weigh."""
    rules = find.rules
    tokens = find.solver.tokens
    found = claims.candidates
    rows = found["row"].to_numpy()
    clause = claims.clause[rows]
    verbs = claims.predicates[clause]
    words = claims.word[rows]
    of_clause = {}
    of_candidate = {}
    for cue in rules.cues:
        name = CUE_PREFIX + cue.cue
        if cue.is_of_clause:
            of_clause[name] = _holds(find, cue, {PREDICATE: claims.predicates})
            of_candidate[name] = of_clause[name][clause]
        else:
            of_candidate[name] = _holds(find, cue, {PREDICATE: verbs, FILLER: words})
    category = pl.Series(rules.categories).gather(claims.category)
    slots = table.slots[rows]
    bars = [getattr(rule, "over", None) or USUAL_BAR for rule in rules.claims]
    gives_slot = [rule.kind == "slot" for rule in rules.claims]
    names = pl.Series([rule.name for rule in rules.claims], dtype=slots["rule"].dtype)
    candidates = {
        "row": rows,
        "file": table.sentences["file"][tokens.sentence[words]],
        "clause": slots["clause"],
        "category": category[clause],
        "verb": table.clauses["lemma"][clause],
        "marker": found["marker"].fill_null(slots["marker"]).fill_null(""),
        "noun": slots["filler"],
        "bar": pl.Series(bars, dtype=pl.Float64).gather(found["rule"]),
        "settled": pl.Series(gives_slot, dtype=pl.Boolean).gather(found["earlier"]),
        "settled_by": names.gather(found["earlier"]),
        **_extents(find, verbs, words),
        **of_candidate,
    }
    predicates = {"category": category, "verb": table.clauses["lemma"], **of_clause}
    return Undecided(table, _with_company(pl.DataFrame(candidates)), pl.DataFrame(predicates))


def _holds(find: Finder, cue: CueRule, nodes: dict[str, Rows]) -> Mask:
    given = Bindings.of(nodes)
    return marked(find(cue, given).matches.origin, len(given))


def _with_company(candidates: pl.DataFrame) -> pl.DataFrame:
    """Add what each candidate has to do with the others of its clause."""
    clause = candidates["clause"].to_numpy()
    first, place = alike(candidates, ["clause", "marker"])
    return candidates.with_columns(
        others=(np.bincount(clause) - 1).astype(np.int16).take(clause),
        repeated=(np.bincount(place) > 1).take(place),
        is_first=marked(first, len(clause)),
    )


def _extents(find: Finder, verbs: Rows, words: Rows) -> dict[str, Rows]:
    """Return the `size` of each word's phrase, and the `gap` between the phrase and its verb."""
    head = find.solver.tokens.head
    first_rows, phrase = distinct_rows(words)
    distinct = words.take(first_rows)
    phrases = find.recall_named("phrases", [distinct], lambda: _phrases(head, distinct))
    first, last, size = (phrases.matches.nodes[name][phrase] for name in ("first", "last", "size"))
    gap = np.where(words > verbs, first - verbs, verbs - last) - 1
    return {"size": size.astype(np.int16), "gap": gap.clip(0).astype(np.int16)}


def _phrases(head: Rows, distinct: Rows) -> Found:
    """Find the `first` and `last` word of each of these words' phrases, and its `size`."""
    # The last place stands for `NO_ROW`, which is its own head and in no phrase.
    heads = np.append(head, NO_ROW)
    phrase_of = np.full(len(heads), NO_ROW)
    phrase_of[distinct] = np.arange(len(distinct))
    is_wanted = phrase_of != NO_ROW
    size = np.ones(len(distinct), np.intp)
    first = distinct.copy()
    last = distinct.copy()
    above = head
    # Every word climbs a step at a time, and joins each phrase whose head it reaches.
    # Deeper words change nothing: the cues only tell short phrases from long ones.
    for depth in range(_DEEPEST_WORD):
        above = heads.take(above) if depth else above
        below = is_wanted.take(above).nonzero()[0]
        phrase = phrase_of.take(above.take(below))
        size += np.bincount(phrase, minlength=len(size))
        np.minimum.at(first, phrase, below)
        np.maximum.at(last, phrase, below)
    return Found(Bindings.of({"first": first, "last": last, "size": size}))


def decided(undecided: Undecided, judge: Judge) -> ClauseTable:
    """Take the candidates that are adjuncts out of their frames."""
    table, candidates = undecided.table, undecided.candidates
    if candidates.is_empty():
        return table
    verdicts = candidates.select("row", "clause", "settled", "settled_by").hstack(judge(candidates))
    place = np.full(len(table.slots), NO_ROW)
    place[candidates["row"].to_numpy()] = np.arange(len(verdicts))
    # A slot that is no candidate gets nulls.
    places = pl.Series(place).set(pl.Series(place == NO_ROW), None)
    of_slots = verdicts.select(pl.exclude("row", "clause").gather(places))
    is_adjunct = of_slots["is_argument"].eq_missing(False)
    by_rule = is_adjunct & of_slots["settled"].eq_missing(False)
    slots = table.slots.with_columns(
        *of_slots.select("probability", "reason"),
        *(pl.when(~by_rule).then(name).alias(name) for name in _ONLY_OF_SLOTS),
        rule=pl.when(by_rule).then(of_slots["settled_by"]).otherwise("rule"),
    )
    return replace(table, slots=slots).without(is_adjunct)


def with_certainty(table: ClauseTable) -> ClauseTable:
    """Give each clause the product of the probabilities of the slots that stay in its frame."""
    kept = table.slots.select("clause", "probability", "position").drop_nulls()
    certainty = np.ones(len(table.clauses))
    np.multiply.at(certainty, kept["clause"].to_numpy(), kept["probability"].to_numpy())
    return replace(
        table, clauses=table.clauses.with_columns(certainty=certainty.astype(np.float32))
    )
