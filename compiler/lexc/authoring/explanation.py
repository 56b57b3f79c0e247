"""Explain one sentence of a corpus: as text for `lexc explain`, and as data for a page."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import BaseModel
from rich.cells import cell_len

from lexc.authoring.expectations import ClauseRecord, notation
from lexc.authoring.remarks import BOUND, Explainer, Remark
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import ALL_COLUMNS, Tokens
from lexc.corpus.corpus import Corpus
from lexc.errors import LexcError, did_you_mean
from lexc.lexicon.sentences import words_as_seen
from lexc.match.matcher import Matcher
from lexc.match.rewrites import after_rewrites, rewrite
from lexc.model.rule_set import RuleSet
from lexc.report.examples import example_data, with_words
from lexc.valency.analysis import Analysis

_DEEPEST_INDENT = 30
_PLAIN = ("lemma", "form", "upos", "xpos")


def draw_tree(words: pl.DataFrame) -> str:
    """Draw a tree as text: a line for each word in sentence order, indented by its depth."""
    rows = words.to_dicts()
    dependents = defaultdict(list)
    for word in rows:
        dependents[word["head"]].append(word["id"])
    depth: dict[int, int] = {}
    level = 0
    current = dependents[0]
    while current:
        depth |= dict.fromkeys(current, min(level, _DEEPEST_INDENT))
        current = [below for word in current for below in dependents[word]]
        level += 1
    forms = ["· " * depth[word["id"]] + word["form"] for word in rows]
    width = max(map(cell_len, forms))
    lines = []
    for word, form in zip(rows, forms, strict=True):
        edge = f"{word['deprel'] or '_'} of {word['head']}" if word["head"] else "root"
        tags = "  ".join(filter(None, (word["lemma"], word["upos"], word["xpos"], word["feats"])))
        lines.append(f"{word['id']:>3}  {form}{' ' * (width - cell_len(form))}  {edge:18}  {tags}")
    return "\n".join(lines)


@dataclass(frozen=True)
class Explanation:
    """`tree` is drawn after the rewrites; `forms` are its words."""

    tree: str
    forms: list[str]
    rewrites: list[str]
    clauses: list[ClauseRecord]
    remarks: list[Remark]


def find_sentence(analysis: Analysis, name: str) -> tuple[Tokens, ShardPlace]:
    """Find a sentence by its `sent_id`, or by `file:line` as lexc prints one with none."""

    def search(tokens: Tokens, place: ShardPlace) -> tuple[list[tuple[Tokens, ShardPlace]], Any]:
        file, _, line = name.rpartition(":")
        in_file = place.names(tokens, bare=True) == Path(file).name
        at_line = in_file & (tokens.sentences["line"].cast(pl.String) == line)
        hits = ((tokens.sentences["sent_id"] == name) | at_line).arg_true()
        found = [(tokens.only(n), place.of_file(tokens.sentences["file"][n])) for n in hits[:2]]
        return found, tokens.sentences["sent_id"].drop_nulls()[:1]

    shards = list(analysis.shards.map(search))
    found = [sentence for hits, _ in shards for sentence in hits]
    if not found:
        like = [f"its first is `{first}`" for first in shards[0][1]] or ["name one as `file:line`"]
        raise LexcError(f"the corpus has no sentence `{name}`", *like)
    if len(found) > 1:
        other = f"{found[1][1].path}:{found[1][0].sentences['line'][0]}"
        message = (
            f"several sentences are called `{name}`; this is the first, and the next is {other}"
        )
        analysis.corpus.warn(message)
    return found[0]


def clauses_of(matcher: Matcher, sentence: Tokens, names: list[str]) -> list[ClauseRecord]:
    table = matcher(sentence, ShardPlace(0, 0, Path(names[sentence.sentences["file"][0]])))
    return [clause | {"notation": notation(clause)} for clause in table.nested(names).to_dicts()]


def explain_sentence(
    rule_set: RuleSet, corpus: Corpus, sentence: str, rule: str | None
) -> Explanation:
    titles = [found.title for found in rule_set.tree_rules]
    if rule and not any(rule in title for title in titles):
        raise LexcError(f"no rule is called `{rule}`", *did_you_mean(rule, titles))
    analysis = Analysis(rule_set, corpus, also=ALL_COLUMNS)
    tokens, place = find_sentence(analysis, sentence)
    find, changes = after_rewrites(rule_set, tokens, place.path)
    explainer = Explainer(rule_set, find.solver.tokens)
    words = find.solver.tokens.words_of(np.array([0]))
    return Explanation(
        draw_tree(words),
        words["form"].to_list(),
        [rule_set.rewrites[number].name for number in changes["rule"]],
        clauses_of(analysis.matcher, tokens, analysis.shards.names),
        [r for r in explainer.remarks if (rule in r.rule if rule else explainer.is_telling(r))],
    )


class SentencePlace(BaseModel):
    """`file` is without its folder. A `sent_id` still finds the sentence once it has moved."""

    file: str
    line: int
    sent_id: str | None = None

    def __str__(self) -> str:
        return self.sent_id or f"{self.file}:{self.line}"


def sentence_at(shards: Shards, wanted: SentencePlace) -> tuple[Tokens, ShardPlace]:
    """Find the sentence of this name, and of several the one that is still in its place."""
    file = wanted.file.removesuffix(" (parsed)")
    name = pl.col("sent_id")

    def search(tokens: Tokens, place: ShardPlace) -> list[tuple[bool, Tokens, ShardPlace]]:
        is_here = (pl.col("line") == wanted.line) & (place.names(tokens, bare=True) == file)
        is_named = pl.when(name.is_null()).then(is_here).otherwise(name == str(wanted))
        found = tokens.sentences.select("file", is_here=is_here, is_named=is_named)
        found = found.with_row_index().filter("is_named").sort("is_here").tail(1)
        return [
            (here, tokens.only(n), place.of_file(number)) for n, number, here, _ in found.rows()
        ]

    moved = None
    for found in shards.map(search):
        for is_here, tokens, place in found:
            if is_here:
                return tokens, place
            moved = moved or (tokens, place)
    if moved is None:
        raise LexcError(f"the corpus no longer has the sentence `{wanted}`")
    return moved


def sentence_page(
    matcher: Matcher, tokens: Tokens, place: ShardPlace, names: list[str]
) -> dict[str, Any]:
    """Return the `sentence` with its words' `attributes`, its `clauses`, and the near `misses`."""
    rules = matcher.rules
    table = matcher(tokens, ShardPlace(0, 0, place.path))
    sentence = table.sentences.select(sentence=0, digest="tree_digest")
    words = words_as_seen(rules, tokens, sentence)
    clauses = table.nested(names)
    examples = example_data(clauses, words).to_dicts()
    explainer = Explainer(rules, rewrite(rules, tokens, place.path))
    misses = (r for r in explainer.remarks if r.outcome != BOUND and explainer.is_telling(r))
    attributes = list(map(_attributes, words.to_dicts()))
    return {
        "sentence": with_words(sentence, words).row(0, named=True) | {"attributes": attributes},
        "clauses": [
            example | {"notation": notation(clause)}
            for example, clause in zip(examples, clauses.to_dicts(), strict=True)
        ],
        "misses": list(map(asdict, dict.fromkeys(misses))),
    }


def _attributes(word: dict[str, Any]) -> dict[str, str]:
    features = (item.partition("=") for item in (word["feats"] or "").split("|"))
    found = {name: word[name] for name in _PLAIN} | {name: value for name, _, value in features}
    return {name: value for name, value in found.items() if value}
