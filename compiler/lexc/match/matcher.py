"""Run a rule set over a shard, giving its clause table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Mask, Rows
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import Tokens
from lexc.match.candidates import (
    Judge,
    Undecided,
    decided,
    with_certainty,
    with_cues,
    without_evidence,
)
from lexc.match.clause_table import NOT_IN_DOUBT, ClauseTable
from lexc.match.findings import Finder, ShardFindings
from lexc.match.limits import without_doubts
from lexc.match.phrases import fixed_phrases
from lexc.match.rewrites import after_rewrites, rewrites_digest
from lexc.match.slots import NO_RULE, Claims, arrange, find_predicates
from lexc.match.solver import Solver
from lexc.model.frames import Frame
from lexc.model.rule_set import RuleSet
from lexc.model.rules import Rule, SlotRule
from lexc.system.workers import stop_if_cancelled

_MAX_REMEMBERED_FRAMES = 100_000
# The repair that dropped each position of a frame, and any constraint that the rest breaks.
_Outcome = tuple[dict[int, str], str | None]


class Repairs:
    """Applies repairs and constraints, once for each distinct frame."""

    def __init__(self, rules: RuleSet, names: pl.Enum) -> None:
        self._rules = rules
        self._names = names
        self._known: dict[str, _Outcome] = {}

    def __call__(self, table: ClauseTable) -> ClauseTable:
        if not (self._rules.repairs or self._rules.constraints):
            nothing = pl.lit(None, self._names)
            clauses = table.clauses.with_columns(rejected_by=nothing)
            return replace(
                table, clauses=clauses, slots=table.slots.with_columns(dropped_by=nothing)
            )
        shapes = table.clauses["shape"]
        outcomes = {key: self._known.get(key) or self._try(key) for key in shapes.unique()}
        drops = pl.DataFrame(
            [(key, *drop) for key, (dropped, _) in outcomes.items() for drop in dropped.items()],
            {"shape": pl.String, "position": pl.Int32, "dropped_by": self._names},
            orient="row",
        )
        slots = table.slots.with_columns(shapes.gather(table.slots["clause"]))
        slots = slots.join(drops, on=["shape", "position"], how="left", maintain_order="left")
        broken = {key: constraint for key, (_, constraint) in outcomes.items()}
        rejected_by = pl.col("shape").replace_strict(broken, return_dtype=self._names)
        clauses = table.clauses.with_columns(rejected_by=rejected_by)
        table = replace(table, clauses=clauses, slots=slots.drop("shape"))
        return table.without(slots["dropped_by"].is_not_null())

    def _try(self, key: str) -> _Outcome:
        frame = Frame.from_key(key)
        kept = list(range(len(frame)))
        dropped: dict[int, str] = {}
        for repair in (r for r in self._rules.repairs if frame.category in r.categories):
            while drops := repair.drops(Frame(frame[position] for position in kept)):
                dropped |= {kept[place]: repair.name for place in drops}
                kept = [position for position in kept if position not in dropped]
        rest = Frame(frame[position] for position in kept)
        constraints = (r for r in self._rules.constraints if frame.category in r.categories)
        broken = (rule.name for rule in constraints if not rule.allows(rest))
        outcome = dropped, next(broken, None)
        if len(self._known) < _MAX_REMEMBERED_FRAMES:
            self._known[key] = outcome
        return outcome


class Matcher:
    """Runs a rule set over shards. One matcher serves any number of threads."""

    def __init__(self, rules: RuleSet, judge: Judge = without_evidence) -> None:
        self.rules = rules
        self._judge = judge
        self._rewrites_digest = np.uint64(rewrites_digest(rules))
        self._names = pl.Enum(sorted(_names_in(rules)))
        self._repairs = Repairs(rules, self._names)

    def __call__(self, tokens: Tokens, place: ShardPlace) -> ClauseTable:
        return self.run(tokens, place)[0]

    def run(self, tokens: Tokens, place: ShardPlace) -> tuple[ClauseTable, Solver]:
        """Return a shard's clauses, and a solver for further rules on the same words and slots."""
        undecided, solver = self.start(tokens, place)
        return self.finish(undecided), solver

    def finish(self, undecided: Undecided) -> ClauseTable:
        stop_if_cancelled()
        return with_certainty(self._repairs(decided(undecided, self._judge)))

    def start(
        self, tokens: Tokens, place: ShardPlace, findings: ShardFindings | None = None
    ) -> tuple[Undecided, Solver]:
        """Do all that needs the words, and nothing that needs the rest of the corpus.

        What any `findings` of this shard have is not matched again, and the rest is added to them.
        """
        find, rewritten = after_rewrites(self.rules, tokens, place.path, findings)
        if findings and find.trees in findings.solvers:
            find.solver.inherit(findings.solvers[find.trees])
        tokens = find.solver.tokens
        predicates = find_predicates(find)
        words = predicates["word"].to_numpy()
        claims = Claims(find, predicates)
        slots = self._slots(claims, tokens)
        positions, shapes = arrange(self.rules, claims, slots)
        if self.rules.has_idioms:
            slots = slots.hstack(fixed_phrases(find, claims))
        slots = slots.with_columns(positions, *NOT_IN_DOUBT)
        clauses = pl.DataFrame(
            {
                "clause": np.arange(len(words), dtype=np.int32),
                "sentence": tokens.sentence[words].astype(np.int32),
                "id": tokens.word_id[words].astype(np.int32),
                "lemma": predicates["lemma"],
                "predicate": self._named(self.rules.predicates, predicates["rule"].to_numpy()),
                "shape": shapes,
            }
        )
        if self.rules.senses:
            clauses = clauses.hstack(self._senses(find, claims))
        digests = tokens.sentences["digest"].to_numpy(writable=True)
        digests[rewritten["sentence"].to_numpy()] ^= self._rewrites_digest
        sentences = without_doubts(tokens.sentences).hstack([pl.Series("tree_digest", digests)])
        rewrites = clauses.join(rewritten, on="sentence").sort("clause", "rule")
        names = self._named(self.rules.rewrites, rewrites["rule"].to_numpy())
        rewrites = rewrites.select("clause", rule=names)
        table = ClauseTable(sentences, clauses, slots, self._labels(find, claims), rewrites)
        undecided = Undecided(table, pl.DataFrame(), pl.DataFrame())
        if self.rules.has_candidates:
            undecided = with_cues(find, table, claims)
        if findings:
            findings.forget_old()
            findings.solvers = {find.trees: find.solver}
        return undecided, find.solver

    def _slots(self, claims: Claims, tokens: Tokens) -> pl.DataFrame:
        rules = self.rules
        names = [rule.slot if isinstance(rule, SlotRule) else None for rule in rules.claims]
        types = [r.default_type if isinstance(r, SlotRule) else None for r in rules.claims]
        # A type comes from the slot's own rule, or from a type rule, which are listed after those.
        typed_by = np.where(claims.type_rule == NO_RULE, claims.rule, len(types) + claims.type_rule)
        unexpressed = pl.Series(claims.filler == NO_ROW)
        emptying = [number for number, rule in enumerate(rules.resolutions) if not rule.target]
        unfilled = unexpressed | pl.Series(np.isin(claims.resolve_rule, emptying))
        columns = {
            "clause": claims.clause.astype(np.int32),
            "slot": self._pick(names, claims.rule),
            "type": self._pick([*types, *(rule.type for rule in rules.types)], typed_by),
            "marker": claims.markers(),
            "id": pl.Series(tokens.word_id[claims.filler], dtype=pl.Int32).set(unexpressed, None),
            "filler": tokens.column("lemma").texts(claims.filler).set(unfilled, None),
            "rule": self._named(rules.claims, claims.rule),
            "type_rule": self._named(rules.types, claims.type_rule),
            "resolve_rule": self._named(rules.resolutions, claims.resolve_rule),
        }
        return pl.DataFrame(columns)

    def _labels(self, find: Finder, claims: Claims) -> pl.DataFrame:
        """A clause has a label once, from the first rule that gives it; a value follows `=`."""
        rules = self.rules.labels
        having: dict[str, Mask] = {}
        clauses = [np.empty(0, dtype=np.intp)]
        values = [pl.Series(dtype=pl.String)]
        for rule in rules:
            has = having.setdefault(rule.label, np.zeros(len(claims.predicates), dtype=bool))
            found = find(rule, claims.clauses_for(rule))
            is_new = ~has[found.matches.origin]
            if found.spelled:
                is_new &= found.spelled.where(found.spelled.values.is_not_null())
            found = found.take(np.flatnonzero(is_new))
            clauses.append(found.matches.origin)
            values.append(found.texts)
            has[clauses[-1]] = True
        source = np.repeat(np.arange(NO_RULE, len(rules)), list(map(len, clauses)))
        labels = self._pick([rule.label for rule in rules], source)
        if any(rule.text for rule in rules):
            parts = pl.lit(labels.cast(pl.String)), pl.lit(pl.concat(values))
            labels = pl.select(pl.concat_str(parts, separator="=", ignore_nulls=True)).to_series()
        clause = np.concatenate(clauses).astype(np.int32)
        return pl.DataFrame({"clause": clause, "label": labels, "rule": self._named(rules, source)})

    def _senses(self, find: Finder, claims: Claims) -> pl.DataFrame:
        """A clause has the sense of the first rule that matches it."""
        rules = self.rules.senses
        source = np.full(len(claims.predicates), NO_RULE)
        for number, rule in enumerate(rules):
            clauses = claims.clauses_of_verb(rule)
            if len(clauses):
                found = find(rule, clauses).matches.origin
                source[found[source[found] == NO_RULE]] = number
        senses = self._pick([rule.sense for rule in rules], source)
        return pl.DataFrame({"sense": senses, "sense_rule": self._named(rules, source)})

    def _named(self, rules: Sequence[Rule], positions: Rows) -> pl.Series:
        return self._pick([rule.name for rule in rules], positions)

    def _pick(self, names: Sequence[str | None], positions: Rows) -> pl.Series:
        """`NO_RULE` picks null."""
        places = (positions - NO_RULE).astype(np.uint32)
        return pl.Series([None, *names], dtype=self._names)[places]


def _names_in(rules: RuleSet) -> set[str]:
    """Every name that a clause table can hold."""
    slots = [rule for rule in rules.claims if isinstance(rule, SlotRule)]
    return {
        *(rule.name for rule in rules.matching_rules),
        *(name for rule in slots for name in (rule.slot, rule.default_type)),
        *(rule.type for rule in rules.types),
        *(rule.label for rule in rules.labels),
        *(rule.sense for rule in rules.senses),
    }
