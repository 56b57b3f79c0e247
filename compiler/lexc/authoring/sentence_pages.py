"""One sentence with all that the rules make of it, as data for a page."""

from dataclasses import asdict
from typing import Any

import polars as pl
from pydantic import BaseModel

from lexc.authoring.remarks import BOUND, Explainer
from lexc.authoring.rule_tests import notation
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import Tokens
from lexc.errors import LexcError
from lexc.lexicon.samples import words_as_seen
from lexc.match.matcher import Matcher
from lexc.match.rewrites import rewrite
from lexc.report.examples import example_data, with_words

_PLAIN = ("lemma", "form", "upos", "xpos")


class SentencePlace(BaseModel):
    """`file` is without its folder. A `sent_id` still finds the sentence once it has moved."""

    file: str
    line: int
    sent_id: str | None = None

    def __str__(self) -> str:
        return self.sent_id or f"{self.file}:{self.line}"


def sentence_at(shards: Shards, wanted: SentencePlace) -> tuple[Tokens, ShardPlace]:
    file = wanted.file.removesuffix(" (parsed)")
    name = pl.col("sent_id")

    def search(tokens: Tokens, place: ShardPlace) -> list[tuple[bool, Tokens, ShardPlace]]:
        is_here = (pl.col("line") == wanted.line) & (place.names(tokens, bare=True) == file)
        is_named = pl.when(name.is_null()).then(is_here).otherwise(name == str(wanted))
        found = tokens.sentences.select("file", is_here=is_here, is_named=is_named)
        found = found.with_row_index().filter("is_named").sort("is_here").tail(1)
        return [(here, tokens.only(n), place.of_file(own)) for n, own, here, _ in found.rows()]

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
    rules, place = matcher.rules, ShardPlace(0, 0, place.path)
    table = matcher(tokens, place)
    own = table.sentences.select(sentence=0, digest="tree_digest")
    words = words_as_seen(rules, tokens, own)
    clauses = table.nested(names)
    examples = example_data(clauses, words).to_dicts()
    explainer = Explainer(rules, rewrite(rules, tokens, place.path).tokens)
    misses = (r for r in explainer.remarks if r.outcome != BOUND and explainer.is_telling(r))
    attributes = list(map(_attributes, words.to_dicts()))
    return {
        "sentence": with_words(own, words).row(0, named=True) | {"attributes": attributes},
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
