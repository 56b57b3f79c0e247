"""Reach every sentence behind an entry, while the corpus is there."""

from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from lexc.api.inputs import Reading, open_corpus
from lexc.api.lexicons import EXAMPLE_COLUMNS, known_frame, known_verb
from lexc.api.matching import to_pandas
from lexc.corpus.reader import CorpusReader
from lexc.errors import LexcError
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.sampling import fetch_words
from lexc.lexicon.version import Version, open_version
from lexc.match.clause_table import FRAME

if TYPE_CHECKING:
    import pandas as pd


def all_sentences(lexicon: str | Path, verb: str, frame: str | None) -> pl.DataFrame:
    version = open_version(lexicon)
    if version.manifest.bilingual:
        raise LexcError(f"{version} is bilingual", "`lexc align` lists every pair of clauses")
    verb = known_verb(version, verb)
    wanted = (pl.col("lemma") == verb) & pl.col("rejected_by").is_null()
    if frame is not None:
        wanted &= known_frame(version, verb, frame) == FRAME
    clauses = pl.concat(
        table.only(table.clauses.filter(wanted)["clause"])
        .nested(version.manifest.file_names)
        .with_columns(shard=pl.lit(shard))
        for shard, table in enumerate(version.clause_tables())
    )
    words = fetch_words(clauses, None, _same_corpus(version))
    return with_phrases(clauses, words.sort("digest", "id"))


def _same_corpus(version: Version) -> CorpusReader:
    reading = Reading(**Recipe(version.folder).settings().reading(), root=version.lexicon)
    records = version.manifest.corpora
    kept = "`lexc show` has the sentences that the version keeps"
    try:
        reader = open_corpus(
            [file.path for file in records], frozenset({"upos", "head", "deprel"}), reading
        )
        deque(reader.map(lambda *_: None), maxlen=0)
    except LexcError as error:
        raise LexcError(error.message, kept) from None
    for file, record in zip(reader.files, records, strict=True):
        if (file.digest, file.sentences) != (record.digest, record.sentences):
            raise LexcError(f"{file.path} has changed since {version} was built", kept)
    return reader


def sentences(lexicon: str | Path, verb: str, frame: str | None = None) -> "pd.DataFrame":
    """Return every clause of a verb, or of one of its frames, with its text, in corpus order."""
    return to_pandas(all_sentences(lexicon, verb, frame).select(EXAMPLE_COLUMNS))
