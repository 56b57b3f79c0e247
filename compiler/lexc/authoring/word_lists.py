"""A pack's lists of words, and their likeliest counterparts in a related language's corpus."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import polars as pl

from lexc.model.names import Names, Sets
from lexc.model.packs import SHARED_GRAMMAR, Pack, Statement, load
from lexc.model.source import Findings
from lexc.model.vocabulary import Vocabulary

Row = tuple[str, ...]
_CASE_ENDING = re.compile(r"\+[A-Z][a-z]+$")
# How alike two spellings must be to pass for one word.
_COGNATE = 0.8
# Shorter words look alike by chance, and one word says little of what a list is of.
_LEAST_LETTERS, _LEAST_OF_A_TAG = 5, 2
# An adposition takes a case that this share of its nouns have.
_USUAL_CASE = 0.05
_SUGGESTIONS, _LEAST_COUNT = 12, 3


@dataclass(frozen=True)
class RelatedList:
    """A set or a table as one statement writes it. `words` leaves out labels such as `Dat`."""

    statement: Statement
    rows: list[Row]
    words: list[str]

    @property
    def name(self) -> str:
        return self.statement.syntax[0].text

    @property
    def comment(self) -> str:
        return self.statement.syntax.span.comment_above

    @property
    def opening(self) -> str:
        """How a pack that imports this list starts its own."""
        syntax = self.statement.syntax
        if syntax.is_addition:
            return f"set {self.name} +="
        if syntax.kind == "set":
            return f"replace set {self.name} ="
        return f"replace table {self.name} {syntax[1].span.text} ="


def word_lists(pack: Pack) -> Iterator[RelatedList]:
    """Yield the lists that are in force, but for those of the shared grammar."""
    names = Names(load(pack, Findings()), Findings())
    sets = Sets(names)
    labels = set[str]().union(*Vocabulary(names, sets).labels.values())
    tables = names.defined("table_statement").values()
    in_force = {*sets.defined.values(), *sets.additions, *tables}
    for statement in names.loaded.statements:
        members = statement.syntax.find("members")
        is_shared = statement.syntax.span.source.name.startswith(SHARED_GRAMMAR)
        if statement not in in_force or is_shared or not members or members.find("SET"):
            continue
        rows = [tuple(value.text for value in row) for row in sets.body(statement)]
        keys = 1 if statement.syntax.kind != "set" else None
        cells = (_word_in(cell) for row in rows for cell in row[:keys])
        words = [word for word in dict.fromkeys(cells) if word not in labels]
        if words:
            yield RelatedList(statement, rows, words)


def _word_in(cell: str) -> str:
    """A marker may have a case after its word."""
    return _CASE_ENDING.sub("", cell)


@dataclass(frozen=True)
class Translation:
    """The rows that are the `same` in the corpus, and those that it has `respelled`.

    Each of these stands beside its original. `likely` are further words that are used alike.
    """

    source: RelatedList
    same: list[Row]
    respelled: list[tuple[Row, Row]]
    missing: list[str]
    likely: list[str]


class Translator:
    """Finds a word's counterpart by its spelling, and further words by the company they keep.

    `company` has a `count` for each `key`: a lemma, its tag, the case of the noun that it marks,
    and other facts about its use.
    """

    def __init__(self, company: pl.DataFrame, lists: Sequence[RelatedList]) -> None:
        key = pl.col("key").list
        facts = company.select("count", lemma=key.first(), upos=key.get(1), fact=key.slice(2))
        lemmas = facts.group_by("lemma").agg(
            pl.sum("count"), pl.col("upos").sort_by("count", "upos").last()
        )
        self._lemmas = lemmas.sort("count", "lemma", descending=[True, False])
        self._tags = dict(self._lemmas.select("lemma", "upos").rows())
        self._listed = {word for found in lists for word in found.words}
        cases = facts.group_by("lemma", case=pl.col("fact").list.first()).agg(pl.sum("count"))
        is_usual = pl.col("count") >= _USUAL_CASE * pl.sum("count").over("lemma")
        self._cases = set(cases.drop_nulls().filter(is_usual).select("lemma", "case").rows())
        self._any_case = set(cases["case"].drop_nulls())
        each_fact = facts.with_columns(place=pl.int_ranges(pl.col("fact").list.len()))
        each_fact = each_fact.explode("fact", "place").drop_nulls()
        counted = each_fact.group_by("lemma", "place", "fact").agg(pl.sum("count"))
        weight = pl.col("count").sqrt()
        self._profiles = counted.with_columns(
            weight=weight / (weight**2).sum().over("lemma").sqrt()
        )

    def _counterparts(self, words: list[str]) -> dict[str, str]:
        """Pair words with the corpus's. A look-alike needs the tag that most of the list has."""
        found = {word: word for word in words if word in self._tags}
        unlisted = [lemma for lemma in self._tags if lemma not in self._listed]
        for word in (word for word in words if word not in found and len(word) >= _LEAST_LETTERS):
            for close in get_close_matches(word, unlisted, 1, _COGNATE):
                if get_close_matches(close, sorted(self._listed), 1) == [word]:
                    found[word] = close
        tag = self._usual_tag(found.values())
        return {old: new for old, new in found.items() if old == new or self._tags[new] == tag}

    def _usual_tag(self, lemmas: Iterable[str]) -> str:
        tags = Counter(self._tags[lemma] for lemma in lemmas).most_common(1)
        return next((tag for tag, count in tags if count >= _LEAST_OF_A_TAG), "")

    def _has_its_case(self, row: Row) -> bool:
        """Czech and Croatian both have *u*, but with other cases, as another word."""
        word, *rest = [part for cell in row for part in cell.split("+")]
        return all((word, case) in self._cases for case in rest if case in self._any_case)

    def translate(self, source: RelatedList) -> Translation:
        found = self._counterparts(source.words)
        missing = [word for word in source.words if word not in found]
        same, respelled = [], []
        for row in source.rows:
            words = [_word_in(cell) for cell in row]
            if not set(words).isdisjoint(missing):
                continue
            cells = zip(row, words, strict=True)
            new = tuple(cell.replace(word, found.get(word, word), 1) for cell, word in cells)
            if not self._has_its_case(new):
                missing.append(" ".join(row))
            elif new == row:
                same.append(row)
            else:
                respelled.append((new, row))
        likely = self._used_like(list(found.values()))
        return Translation(source, same, respelled, missing, likely)

    def _used_like(self, words: list[str]) -> list[str]:
        """Rank the other lemmas by how near their use is to these words', and by their counts."""
        known = self._profiles.filter(pl.col("lemma").is_in(words))
        usual = known.group_by("place", "fact").agg(usual=pl.sum("weight"))
        nearness = self._profiles.join(usual, ["place", "fact"]).group_by("lemma")
        scores = nearness.agg(near=(pl.col("weight") * pl.col("usual")).sum().round(6))
        others = self._lemmas.join(scores, "lemma").filter(
            ~pl.col("lemma").is_in([*words, *self._listed]),
            pl.col("upos") == self._usual_tag(words),
            pl.col("count") >= _LEAST_COUNT,
        )
        # Nearness counts for far more than frequency.
        rank = pl.col("near") ** 8 * pl.col("count").log1p()
        best = others.sort(rank, "lemma", descending=[True, False]).head(_SUGGESTIONS)
        return [f"{lemma}({count})" for lemma, count in best.select("lemma", "count").rows()]
