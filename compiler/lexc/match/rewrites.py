"""Run a pack's rewrites over a shard's trees."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from lexc.arrays import NO_ROW, Rows, marked
from lexc.conllu.tokens import Column, Tokens, words_in_cycles
from lexc.errors import LexcError
from lexc.match.bindings import Bindings
from lexc.match.findings import Finder, Found, ShardFindings
from lexc.match.label_schemes import check_labels
from lexc.match.solver import Solver
from lexc.match.values import Values
from lexc.model.patterns import DEPREL, Attribute, Field, is_anonymous
from lexc.model.rule_set import RuleSet
from lexc.model.rules import RewriteRule

MAX_PASSES = 200
_USUAL_DEPTH = 40


def rewrite(rules: RuleSet, tokens: Tokens, path: Path) -> Tokens:
    """Return a shard's trees as the pack's rules see them."""
    return after_rewrites(rules, tokens, path)[0].solver.tokens


def after_rewrites(
    rules: RuleSet, tokens: Tokens, path: Path, findings: ShardFindings | None = None
) -> tuple[Finder, pl.DataFrame]:
    """Run the rewrites in order. Also return each `sentence` and `rule` that changed it."""
    check_labels(rules, rules.input, tokens, path)
    find = Finder(rules, Solver(Values(tokens), rules.patterns), findings)
    sentences = [np.empty(0, dtype=np.intp)]
    for rule in rules.rewrites:
        touched = np.zeros(len(tokens.sentences), dtype=bool)
        for passes in range(1, MAX_PASSES + 1):
            find, changed = _apply(rule, find, path)
            touched[tokens.sentence[changed]] = True
            if not (rule.repeats and len(changed)):
                break
            if passes == MAX_PASSES:
                problem = f"still changes the sentence after {MAX_PASSES} passes"
                hint = "make its pattern fail once the change is made"
                raise _broken(rule, tokens, changed[0], path, problem, hint)
        sentences.append(np.flatnonzero(touched))
    check_labels(rules, rules.declared, find.solver.tokens, path)
    numbers = np.repeat(np.arange(-1, len(rules.rewrites)), list(map(len, sentences)))
    changes = {"sentence": np.concatenate(sentences).astype(np.int32), "rule": numbers}
    return find, pl.DataFrame(changes)


def _apply(rule: RewriteRule, find: Finder, path: Path) -> tuple[Finder, Rows]:
    """Apply every match at once. Return a finder for the new words, and those that differ."""
    solver = find.solver
    before = solver.tokens

    def search() -> Found:
        found = solver.solve(rule.pattern, Bindings.of({}))
        return Found(_without_conflicts(found, rule.changed_nodes, len(before)))

    matches = find.recall(rule, Bindings.of({}), search).matches
    if not len(matches):
        return find, matches.origin
    edit = _Edit(before)
    for replacement in rule.replacements:
        edit.replace(matches.nodes[replacement.new], matches.nodes[replacement.old])
    for attachment in rule.attachments:
        dependents = matches.nodes[attachment.dependent]
        edit.head[dependents] = matches.nodes[attachment.head]
        if attachment.relation:
            edit.assign(DEPREL, dependents, attachment.relation)
    for change in rule.assignments:
        value = change.value
        texts = solver.values.texts(value, matches) if isinstance(value, Field) else value
        edit.assign(change.target.attribute, matches.nodes[change.target.node], texts)
    moved = np.flatnonzero(edit.head != before.head)
    cyclic = _new_cycles(edit.head, moved, before)
    if len(cyclic):
        word = f"word {before.word_id[cyclic[0]]} (`{before.column('form').texts(cyclic)[0]}`)"
        hint = "to turn an edge round, write `n replaces h` beside `n -> h`"
        raise _broken(rule, before, cyclic[0], path, f"would make {word} its own ancestor", hint)
    after = Tokens(before.sentences, edit.head, before.line, edit.columns)
    later = Solver(solver.values.after(after), find.rules.patterns)
    trees = find.trees + find.rules.digest_of(rule) if find.findings else ""
    return replace(find, solver=later, trees=trees), np.concatenate([moved, *edit.changed])


def _new_cycles(head: Rows, moved: Rows, tokens: Tokens) -> Rows:
    """Return the words in cycles. One must have moved, and mostly all those soon reach the root."""
    for _ in range(_USUAL_DEPTH):
        above = head.take(moved)
        moved = above[above != NO_ROW]
        if not len(moved):
            return np.empty(0, dtype=np.intp)
    return words_in_cycles(head, int(tokens.lengths.max()))


def _without_conflicts(matches: Bindings, changed: tuple[str, ...], size: int) -> Bindings:
    """Of matches that would change the same word, keep the leftmost."""
    if not len(matches):
        return matches
    names = [*changed, *(n for n in sorted(matches.nodes) if not is_anonymous(n))]
    waiting = np.lexsort([matches.nodes[name] for name in reversed(names)])
    kept = []
    while len(waiting):
        words = np.stack([matches.nodes[name][waiting] for name in changed], axis=1)
        rank = np.arange(len(waiting))
        first = np.full(size, len(waiting))
        np.minimum.at(first, words.ravel(), rank.repeat(len(changed)))
        wins = (first[words] == rank[:, None]).all(axis=1)
        kept.append(waiting[wins])
        waiting = waiting[~marked(words[wins].ravel(), size)[words].any(axis=1)]
    return matches.take(np.concatenate(kept))


class _Edit:
    def __init__(self, before: Tokens) -> None:
        self._before = before
        self.head = before.head.copy()
        self.columns = dict(before.columns)
        self.changed: list[Rows] = []

    def replace(self, new: Rows, old: Rows) -> None:
        # The last place stands for `NO_ROW`.
        heir = np.append(np.arange(len(self.head)), NO_ROW)
        heir[old] = new
        self.head[new] = self.head[old]
        self.head = heir[self.head]
        self.head[old] = new
        self.assign(DEPREL, new, self._before.column(DEPREL.column).texts(old))

    def assign(self, attribute: Attribute, words: Rows, value: pl.Series | str | None) -> None:
        column = self.columns.get(attribute.column) or Column.empty(len(self.head))
        given = pl.lit(value, pl.String)
        table = pl.DataFrame({"old": column.texts(words)}).with_columns(new=given)
        if attribute.key is not None:
            table = table.with_columns(new=_with_item(attribute.key))
        self.changed.append(words[table["old"].ne_missing(table["new"]).to_numpy()])
        distinct = table["new"].drop_nulls().unique()
        places = table["new"].cast(pl.Enum(distinct)).to_physical().cast(pl.Int64)
        codes = column.codes.copy()
        codes[words] = len(column.values) + places.fill_null(len(distinct)).to_numpy()
        values = pl.concat([column.values, distinct.extend_constant(None, 1)])
        self.columns[attribute.column] = Column(codes, values)


def _with_item(key: str) -> pl.Expr:
    """Put `new` under this key in the `old` list of `key=value` items."""
    item = pl.element()
    others = pl.col("old").str.split("|").fill_null([])
    others = others.list.filter(item.str.split("=").list.first() != key)
    items = pl.concat_list(others, f"{key}=" + pl.col("new")).list.drop_nulls()
    return items.list.eval(item.sort_by(item.str.to_lowercase())).list.join("|").replace("", None)


def _broken(
    rule: RewriteRule, tokens: Tokens, word: int, path: Path, problem: str, hint: str
) -> LexcError:
    sentence = tokens.sentences.row(int(tokens.sentence[word]), named=True)
    name = f" (sentence {sentence['sent_id']})" if sentence["sent_id"] else ""
    return LexcError(
        f"{path}:{sentence['line']}{name}: rewrite `{rule.name}` at {rule.span} {problem}", hint
    )


def rewrites_digest(rules: RuleSet) -> int:
    """A rewritten tree is another tree, and is known by its sentence's digest XOR this."""
    return xxh3_64_intdigest("".join(map(rules.digest_of, rules.rewrites)).encode())
