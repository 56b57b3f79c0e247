"""Fetch the sentences of clauses from the corpus."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from lexc.conllu.shards import Shards
from lexc.conllu.tokens import ALL_COLUMNS, Tokens
from lexc.errors import LexcError
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.good_examples import JUDGED_COLUMNS
from lexc.lexicon.headwords import known_frame, known_verb
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.store import ORIGINAL
from lexc.lexicon.version import Version
from lexc.match.frame_columns import FRAME
from lexc.match.rewrites import rewrite, rewrites_digest
from lexc.model.rule_set import RuleSet
from lexc.system.outputs import RECIPE_FILE

# Returns the words of some clauses' sentences, given their `shard`, `sentence` and `digest`.
WordSource = Callable[[pl.DataFrame], pl.DataFrame]
_KEPT = "`lexc show` has the sentences that the version keeps"


class ChangedCorpusError(LexcError):
    """The corpus lacks a sentence that a clause was found in."""


def fetch_words(
    shards: Shards, clauses: pl.DataFrame, rules: RuleSet | None = None, *, roughly: bool = False
) -> pl.DataFrame:
    """Return the words of each clause's sentence, under its `digest`.

    That is the digest of the tree as any `rules` rewrite it. A sentence is looked for first at the
    clause's `shard` and `sentence`, and then anywhere. `roughly` is quicker: it leaves out the
    rewrites, and the columns that no example is judged by.
    """
    wanted = clauses.select("digest", "shard", expected="sentence").unique("digest")
    sources = [wanted.with_columns(source="digest")]
    if rules and rules.rewrites:
        key = pl.lit(rewrites_digest(rules), pl.UInt64)
        sources.append(wanted.with_columns(source=pl.col("digest") ^ key))
    sought = pl.concat(sources)
    columns = JUDGED_COLUMNS if roughly else ALL_COLUMNS.union(rules.columns if rules else ())

    def fetch(tokens: Tokens, shard: int) -> pl.DataFrame:
        here = tokens.sentences.select(source="digest").with_row_index("sentence")
        found = here.join(sought.filter(shard=shard), "source")
        found = found.sort(pl.col("sentence") != pl.col("expected"), "sentence")
        found = found.unique("digest", keep="first").sort("sentence")
        is_rewritten = not roughly and (found["source"] != found["digest"]).any()
        words = words_as_seen(rules if is_rewritten else None, tokens, found)
        return words.select("digest", "id", "head", *JUDGED_COLUMNS) if roughly else words

    count = shards.count()
    likely = sorted({*wanted["shard"]} & {*range(count)}) or [0]
    words = pl.concat(shards.revisit(likely, columns, fetch), how="diagonal")
    for shard in range(count):
        missing = sought.filter(~pl.col("digest").is_in(words["digest"].implode()))
        if missing.is_empty():
            return words
        sought = missing.with_columns(shard=shard)
        words = pl.concat([words, *shards.revisit([shard], columns, fetch)], how="diagonal")
    if words["digest"].n_unique() < len(wanted):
        raise ChangedCorpusError("the corpus has changed since the last build", "build again")
    return words


def words_as_seen(rules: RuleSet | None, tokens: Tokens, wanted: pl.DataFrame) -> pl.DataFrame:
    """Return the words of each `sentence`, in order, after any rewrites and under its `digest`."""
    rows = wanted["sentence"].to_numpy().astype(np.intp)
    words = tokens.words_of(rows)
    if rules and rules.rewrites and len(rows):
        after = rewrite(rules, tokens.among(rows), Path())
        words = _with_original(after.words_of(np.arange(len(rows))), words)
    return words.with_columns(wanted["digest"].gather(words["sentence"])).drop("sentence")


def _with_original(words: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    differs = pl.any_horizontal(
        pl.col(name).ne_missing(words[name]) for name in ("head", "deprel", "upos")
    )
    step = pl.when(pl.col("head") > 0).then(pl.col("head") - pl.col("id")).otherwise(0)
    original = pl.when(differs).then(pl.struct("deprel", "upos", step=step)).alias(ORIGINAL)
    return words.hstack(before.select(original))


def corpus_words(version: Version, clauses: pl.DataFrame) -> pl.DataFrame:
    """Return some clauses' words as the corpus has them."""
    with corpus_shards(version) as shards:
        return fetch_words(shards, clauses).sort("digest", "id")


@contextmanager
def corpus_shards(version: Version) -> Iterator[Shards]:
    """Open a version's corpus to fetch words from it. The recipe says where that is now."""
    corpus = Recipe(version.lexicon).corpus({})
    # An earlier version may have been of another subcorpus.
    corpus.reading["where"] = corpus.reading["metadata"] = None
    try:
        shards = corpus.shards(also=ALL_COLUMNS, needs_trees=False)
        shards.count()
    except LexcError as error:
        moved = f"if the corpus has moved, mend `corpora` in {version.lexicon / RECIPE_FILE}"
        raise LexcError(error.message, moved, _KEPT) from None
    try:
        yield shards
    except ChangedCorpusError:
        raise LexcError(f"the corpus has changed since {version} was built", _KEPT) from None


def all_sentences(version: Version, verb: str, frame: str | None) -> pl.DataFrame:
    """Return every clause of a verb, or of one of its frames, with its text."""
    version.require_one_language("`lexc align` lists every pair of clauses")
    verb = known_verb(version, verb)
    wanted = (pl.col("lemma") == verb) & pl.col("rejected_by").is_null()
    if frame is not None:
        wanted &= known_frame(version, verb, frame) == FRAME
    clauses = pl.concat(
        table.only(table.clauses.filter(wanted)["clause"])
        .nested(version.manifest.file_names)
        .with_columns(digest=pl.lit(table.sentences["digest"]).gather("sentence"), shard=shard)
        for shard, table in enumerate(version.clauses)
    )
    return with_phrases(clauses, corpus_words(version, clauses))
