"""Explain one sentence of a corpus."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lexc.authoring.remarks import Explainer, Remark
from lexc.authoring.rule_tests import ClauseRecord, notation
from lexc.authoring.trees import draw_tree
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import ALL_COLUMNS, Tokens
from lexc.corpus.corpus import Corpus
from lexc.errors import LexcError, did_you_mean
from lexc.match.matcher import Matcher
from lexc.match.rewrites import rewrite
from lexc.model.rules import RuleSet
from lexc.valency.analysis import Analysis


@dataclass(frozen=True)
class Explanation:
    """`tree` is drawn after the rewrites; `forms` are its words."""

    tree: str
    forms: list[str]
    rewrites: list[str]
    clauses: list[ClauseRecord]
    remarks: list[Remark]


def find_sentence(analysis: Analysis, name: str) -> tuple[Tokens, ShardPlace]:
    """`name` is a `sent_id`, or `file:line` as lexc prints it for a sentence with none."""

    def search(tokens: Tokens, place: ShardPlace) -> tuple[list[tuple[Tokens, ShardPlace]], Any]:
        file, _, line = name.rpartition(":")
        at_line = (pl.col("line").cast(pl.String) == line) & (
            place.names(tokens, bare=True) == Path(file).name
        )
        hits = tokens.sentences.select(
            ((pl.col("sent_id") == name) | at_line).arg_true()
        ).to_series()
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
    return [own | {"notation": notation(own)} for own in table.nested(names).to_dicts()]


def explain_sentence(
    rule_set: RuleSet, corpus: Corpus, sentence: str, rule: str | None
) -> Explanation:
    titles = [found.title for found in rule_set.tree_rules]
    if rule and not any(rule in title for title in titles):
        raise LexcError(f"no rule is called `{rule}`", *did_you_mean(rule, titles))
    analysis = Analysis(rule_set, corpus, also=ALL_COLUMNS)
    tokens, place = find_sentence(analysis, sentence)
    seen, changes = rewrite(rule_set, tokens, place.path)
    explainer, words = Explainer(rule_set, seen), seen.words_of(np.array([0]))
    return Explanation(
        draw_tree(words),
        words["form"].to_list(),
        [rule_set.rewrites[number].name for number in changes["rule"]],
        clauses_of(analysis.matcher, tokens, analysis.shards.names),
        [r for r in explainer.remarks if (rule in r.rule if rule else explainer.is_telling(r))],
    )
