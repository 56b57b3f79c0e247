"""Reach every sentence behind an entry, while the corpus is there."""

import numpy as np
import polars as pl

from lexc.conllu.tokens import ALL_COLUMNS, Tokens
from lexc.errors import LexcError
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.headwords import known_frame, known_verb
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.version import Version
from lexc.match.frame_columns import FRAME
from lexc.system.outputs import RECIPE_FILE


def all_sentences(version: Version, verb: str, frame: str | None) -> pl.DataFrame:
    version.require_one_language("`lexc align` lists every pair of clauses")
    verb = known_verb(version, verb)
    wanted = (pl.col("lemma") == verb) & pl.col("rejected_by").is_null()
    if frame is not None:
        wanted &= known_frame(version, verb, frame) == FRAME
    clauses = pl.concat(
        table.only(table.clauses.filter(wanted)["clause"])
        .nested(version.manifest.file_names)
        .with_columns(digest=pl.lit(table.sentences["digest"]).gather("sentence"))
        for table in version.clauses
    )
    words = corpus_words(version, clauses["digest"].unique())
    return with_phrases(clauses, words.sort("digest", "id"))


def corpus_words(version: Version, digests: pl.Series) -> pl.DataFrame:
    """The recipe says where the corpus is now, and a sentence is known by its content."""
    corpus = Recipe(version.lexicon).corpus({})
    # An earlier version may have been of another subcorpus.
    corpus.reading["where"] = corpus.reading["metadata"] = None
    # Sentences are only looked up here, and not counted.
    corpus.may_repeat = True
    kept = "`lexc show` has the sentences that the version keeps"

    def fetch(tokens: Tokens, _: object) -> pl.DataFrame:
        own = tokens.sentences["digest"]
        rows = own.is_in(digests.implode()).arg_true()
        words = tokens.words_of(rows.to_numpy().astype(np.intp))
        return words.with_columns(own[rows].gather(words["sentence"]))

    try:
        shards = corpus.shards(also=ALL_COLUMNS, needs_trees=False)
        words = pl.concat(shards.map(fetch)).unique(["digest", "id"])
    except LexcError as error:
        moved = f"if the corpus has moved, mend `corpora` in {version.lexicon / RECIPE_FILE}"
        raise LexcError(error.message, moved, kept) from None
    if words["digest"].n_unique() < len(digests):
        raise LexcError(f"the corpus has changed since {version} was built", kept)
    return words
