"""Find a shard's predicates, fill their slots, and put those in the order of a frame."""

from collections.abc import Callable

import numpy as np
import polars as pl

from lexc.arrays import (
    NO_ROW,
    Rows,
    SchemaDict,
    distinct_digests,
    first_of_each,
    marked,
    ranges,
    run_starts,
    scramble,
    stable_order,
)
from lexc.dataframes import alike
from lexc.errors import LexcError
from lexc.match.bindings import Bindings
from lexc.match.findings import Finder, Found, blaming
from lexc.match.frame_columns import key_of
from lexc.model.frames import HEADS, VERB_POSITION
from lexc.model.patterns import FILLER, PREDICATE
from lexc.model.rule_set import RuleSet
from lexc.model.rules import SURFACE, AdjunctRule, SenseRule, SlotRule, TreeRule

NO_RULE = -1
_CANDIDATES: SchemaDict = {
    "row": pl.UInt32,
    "marker": pl.String,
    "rule": pl.Int64,
    "earlier": pl.Int64,
}
# Called before each rule takes its words, while `filled` sees what that rule will see.
Observer = Callable[[SlotRule | AdjunctRule, "Claims"], None]


def find_predicates(find: Finder) -> pl.DataFrame:
    """Return `word`, `lemma` and the number of the `rule` for each predicate, in corpus order."""
    rules = find.rules
    if not rules.predicates:
        raise LexcError(
            f"no rule of `{rules.name}` says which verbs are predicates",
            "choose the categories that it has with `--categories`",
        )
    parts = []
    for number, rule in enumerate(rules.predicates):
        found = find(rule, Bindings.of({}), PREDICATE)
        words = found.matches.words(PREDICATE)
        keys = found.texts.fill_null(find.solver.tokens.column("lemma").texts(words))
        columns = {"word": words, "lemma": keys, "rule": np.full(len(words), number, np.int32)}
        parts.append(pl.DataFrame(columns))
    table = pl.concat(parts)
    return table[first_of_each(table["word"].to_numpy())] if len(parts) > 1 else table


class Claims:
    """The words that slot and adjunct rules take, as parallel arrays.

    `clause` is a position in `predicates`, and in `category`, which counts the rule set's. `word`
    is the word that a rule matched, and `filler` the one that stands for it after `resolve`.
    Rules are positions in their lists.

    `candidates` has the `row` of each claim that a candidate `rule` matched, with that rule's
    `marker`, and any `earlier` rule that has settled it.
    """

    def __init__(self, find: Finder, found: pl.DataFrame, observer: Observer | None = None) -> None:
        rules = self._rules = find.rules
        self._find = find
        self.predicates: Rows = found["word"].to_numpy()
        self._lemmas = found["lemma"]
        self._every = Bindings.of({PREDICATE: self.predicates})
        of_rules = [rules.categories.index(rule.categories[0]) for rule in rules.predicates]
        self.category: Rows = np.array(of_rules).take(found["rule"].to_numpy())
        self.clause = self.word = self.rule = np.empty(0, dtype=np.intp)
        # One more than the words, so that `NO_ROW` is a place of its own.
        self._taken = np.zeros(len(find.solver.tokens) + 1, dtype=bool)
        self._markers: list[tuple[Rows, pl.Series]] = []
        self.candidates = pl.DataFrame(schema=_CANDIDATES)
        for number, rule in enumerate(rules.claims):
            if observer:
                with blaming(rule):
                    observer(rule, self)
            if isinstance(rule, SlotRule) and rule.candidate:
                self._propose(number, rule)
            else:
                self._claim(number, rule)
        self._hold_places()
        self.type_rule = self._assign_types()
        self.filler, self.resolve_rule = self._resolve()

    def clauses_for(self, rule: TreeRule) -> Bindings:
        """Bind the predicates of the rule's categories. Their origins are their clauses."""
        every = self._every
        rows = self._in_scope(rule, every.origin, every.origin)
        return every if len(rows) == len(every) else every.take(rows)

    def clauses_of_verb(self, rule: SenseRule) -> Bindings:
        """As `clauses_for`, but only those of a sense's own verb."""
        clauses = self.clauses_for(rule)
        return clauses.where((self._lemmas == rule.verb).to_numpy().take(clauses.origin))

    def _in_scope(self, rule: TreeRule, rows: Rows, clause: Rows) -> Rows:
        """Keep the rows whose clauses, as the array `clause` gives them, the rule is for."""
        if rule.categories == self._rules.categories:
            return rows
        is_for = np.array([category in rule.categories for category in self._rules.categories])
        return rows.compress(is_for[self.category[clause[rows]]])

    def markers(self) -> pl.Series:
        """Return each claim's marker. A slot rule's own wins over that of a type rule."""
        none = pl.Series([None], dtype=pl.String)
        source = np.zeros(len(self.word), dtype=np.intp)
        offset = 1
        for rows, _ in self._markers:
            unset = source[rows] == 0
            source[rows[unset]] = offset + np.flatnonzero(unset)
            offset += len(rows)
        return pl.concat([none, *(texts for _, texts in self._markers)]).gather(source)

    def table(self) -> pl.DataFrame:
        """The `clause`, `word` and `rule` of the claims so far."""
        return pl.DataFrame({"clause": self.clause, "word": self.word, "rule": self.rule})

    def _claim(self, number: int, rule: SlotRule | AdjunctRule) -> None:
        is_unexpressed = isinstance(rule, SlotRule) and rule.unexpressed
        found = self._find(rule, self.clauses_for(rule), None if is_unexpressed else FILLER)
        if len(found) and not is_unexpressed:
            found = found.take(np.flatnonzero(self.rows_of(found.matches) == NO_ROW))
        if not len(found):
            return
        clause = found.matches.origin
        word = found.matches.words(FILLER)
        if found.spelled:
            self._markers.append((len(self.word) + np.arange(len(word)), found.texts))
        self._add(number, clause, word)
        if isinstance(rule, SlotRule):
            self._find.solver.fill(rule.slot, self.predicates[clause], word)

    def _add(self, number: int, clause: Rows, word: Rows) -> None:
        self.clause = np.concatenate((self.clause, clause))
        self.word = np.concatenate((self.word, word))
        self.rule = np.concatenate((self.rule, np.full(len(word), number)))
        self._taken[word] = True

    def _propose(self, number: int, rule: SlotRule) -> None:
        """What an earlier rule made an adjunct, or gave this slot, is evidence about the rest."""
        found = self._find(rule, self.clauses_for(rule), FILLER)
        rows = self.rows_of(found.matches)
        settles = [not isinstance(r, SlotRule) or r.slot == rule.slot for r in self._rules.claims]
        # The last place stands for `NO_ROW`.
        is_open = np.append(np.array(settles).take(self.rule), True)
        is_open[self.candidates["row"].to_numpy()] = False
        kept = np.flatnonzero(is_open[rows])
        found = found.take(kept)
        rows = rows[kept]
        is_new = rows == NO_ROW
        proposed = {
            "row": np.where(is_new, len(self.word) + is_new.cumsum() - 1, rows),
            "marker": found.texts,
            "rule": np.full(len(rows), number),
            "earlier": pl.Series(np.append(self.rule, NO_RULE)[rows]).set(pl.Series(is_new), None),
        }
        self.candidates = pl.concat([self.candidates, pl.DataFrame(proposed, _CANDIDATES)])
        new = found.matches.where(is_new)
        self._add(number, new.origin, new.words(FILLER))

    def _hold_places(self) -> None:
        """An answer can overrule an adjunct rule, so its word needs a type and a place as well."""
        claims = enumerate(self._rules.claims)
        adjuncts = [number for number, rule in claims if isinstance(rule, AdjunctRule)]
        unsettled = self.candidates.filter(pl.col("earlier").is_in(adjuncts).fill_null(True))
        self.rule[unsettled["row"].to_numpy()] = unsettled["rule"].to_numpy()
        marked = unsettled.drop_nulls("marker")
        self._markers.append((marked["row"].to_numpy(), marked["marker"]))

    def rows_of(self, matches: Bindings) -> Rows:
        """Return the claim that has given each match's word to the same clause, or `NO_ROW`."""
        word = matches.words(FILLER)
        rows = np.full(len(word), NO_ROW)
        suspects = self._taken.take(word).nonzero()[0]
        if len(suspects):
            # A clause and a word make one number, which is looked up among those of the claims.
            size = len(self._taken)
            wanted = matches.origin[suspects] * size + word[suspects]
            rivals = marked(word[suspects], size).take(self.word).nonzero()[0]
            keys = self.clause[rivals] * size + self.word[rivals]
            order = keys.argsort(kind="stable")
            nearest = order.take(keys[order].searchsorted(wanted), mode="clip")
            rows[suspects] = np.where(keys[nearest] == wanted, rivals[nearest], NO_ROW)
        return rows

    def _expressed_slots(self, *, untyped_only: bool) -> Rows:
        """In the order of the text, which stays as it is when another rule takes a word."""
        eligible = [
            isinstance(rule, SlotRule) and not rule.unexpressed and not (untyped_only and rule.type)
            for rule in self._rules.claims
        ]
        rows = np.flatnonzero(np.array(eligible, dtype=bool)[self.rule])
        return rows[stable_order(self.clause[rows], self.word[rows])]

    def _find_for(self, rule: TreeRule, rows: Rows, node: str | None = None) -> Found:
        """The matches' origins are rows of the claims."""
        rows = self._in_scope(rule, rows, self.clause)
        given = {PREDICATE: self.predicates.take(self.clause.take(rows)), FILLER: self.word[rows]}
        return self._find(rule, Bindings(rows, given), node)

    def _assign_types(self) -> Rows:
        assigned = np.full(len(self.word), NO_RULE)
        if self._rules.types:
            open_rows = self._expressed_slots(untyped_only=True)
        for number, rule in enumerate(self._rules.types):
            found = self._find_for(rule, open_rows)
            if len(found):
                if found.spelled:
                    self._markers.append((found.matches.origin, found.texts))
                assigned[found.matches.origin] = number
                open_rows = open_rows[assigned[open_rows] == NO_RULE]
        return assigned

    def _resolve(self) -> tuple[Rows, Rows]:
        filler = self.word.copy()
        assigned = np.full(len(self.word), NO_RULE)
        if self._rules.resolutions:
            open_rows = self._expressed_slots(untyped_only=False)
        for number, rule in enumerate(self._rules.resolutions):
            target = rule.target or FILLER
            matches = self._find_for(rule, open_rows, target).matches
            if len(matches):
                leftmost = matches.where(run_starts(matches.origin))
                filler[leftmost.origin] = leftmost.words(target)
                assigned[leftmost.origin] = number
                open_rows = open_rows[assigned[open_rows] == NO_RULE]
        return filler, assigned


def arrange(rules: RuleSet, claims: Claims, slots: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """Return each claim's `position` in its frame, null for an adjunct, and each clause's frame."""
    orders = [rules.orders.get(category, rules.order) for category in rules.categories]
    slot_names = [rule.slot if isinstance(rule, SlotRule) else None for rule in rules.claims]
    # A row for each category, and a column for each rule, the predicate and `SURFACE`.
    ranks = np.array([_ranks(order, [*slot_names, VERB_POSITION, SURFACE]) for order in orders])
    claim_rank = ranks.take(claims.category.take(claims.clause) * ranks.shape[1] + claims.rule)
    rows = np.flatnonzero(claim_rank != NO_ROW)
    names, heads, spellings = _printed(slots, [HEADS[category] for category in rules.categories])

    count = len(claims.predicates)
    clause = np.append(claims.clause[rows], np.arange(count))
    rank = np.append(claim_rank[rows], ranks[:, -2].take(claims.category))
    name = np.append(names[rows], heads[claims.category])
    word = np.append(claims.word[rows], claims.predicates)
    # Slots that share a declared place go by name, so that word order does not split a frame.
    by_name = np.where(rank == ranks[:, -1].take(claims.category).take(clause), 0, name)
    order = stable_order((clause * max(map(len, orders)) + rank) * len(spellings) + by_name, word)

    lengths = np.bincount(clause, minlength=count)
    position = np.empty(len(order), dtype=np.intp)
    position[order] = np.arange(len(order)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    positions = np.full(len(claim_rank), NO_ROW, dtype=np.int32)
    positions[rows] = position[: len(rows)]
    shapes = _spelled(name[order], position[order], lengths, spellings)
    return pl.Series("position", positions).replace(NO_ROW, None), shapes


def _ranks(order: tuple[str, ...], names: list[str | None]) -> list[int]:
    rank_of = {name: rank for rank, name in enumerate(order)}
    return [rank_of.get(name, rank_of.get(SURFACE, NO_ROW)) if name else NO_ROW for name in names]


def _printed(slots: pl.DataFrame, heads: list[str]) -> tuple[Rows, Rows, pl.Series]:
    """Number the printed slots and `heads` in alphabetical order, and return their spellings."""
    types = slots["type"].dtype.categories.to_list()  # type: ignore[attr-defined]
    marked = slots["marker"].is_not_null().to_numpy().nonzero()[0]
    with_markers = slots.select("type", "marker")[marked]
    first, kind = alike(with_markers, with_markers.columns)
    printed = with_markers[first].select(pl.format("{}({})", "type", "marker")).to_series()
    texts = pl.concat([pl.Series([*heads, *types]), printed])
    spellings = texts.unique().sort()
    numbers = texts.cast(pl.Enum(spellings)).to_physical().to_numpy().astype(np.intp)
    of_slots = numbers[len(heads) :].take(slots["type"].to_physical().fill_null(0).to_numpy())
    of_slots[marked] = numbers[len(heads) + len(types) :].take(kind)
    return of_slots, numbers[: len(heads)], spellings


def _spelled(name: Rows, position: Rows, lengths: Rows, spellings: pl.Series) -> pl.Series:
    """Join each run of names; runs with the same 64-bit digest are spelled only once."""
    if not len(lengths):
        return spellings.clear()
    starts = np.cumsum(lengths) - lengths
    digests = np.add.reduceat(scramble(((name + 1) << 32 | position).astype(np.uint64)), starts)
    first, kind = distinct_digests(digests)
    owner, places = ranges(starts[first], lengths[first])
    table = pl.DataFrame({"owner": owner, "slot": spellings.gather(name[places])})
    frames = table.group_by("owner", maintain_order=True).agg("slot")
    return frames.select(key_of(pl.col("slot"))).to_series()[kind]
