"""What an encoder makes of a sample of each verb and marker's candidates.

A reading is kept as whole numbers in the evidence, so that it merges and is saved as counts are.
"""

from collections.abc import Iterable
from functools import reduce

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Floats, Rows, marked
from lexc.conllu.tokens import Tokens
from lexc.corpus.corpus import Corpus
from lexc.encoder.embeddings import Encoder, Vectors
from lexc.encoder.readers import Reader, in_reading_order
from lexc.match.candidates import Undecided
from lexc.valency.evidence import PAIR_KEY, READING_KEY, as_whole_numbers

TASK = "arguments"
# The encoder reads these three words of a candidate.
WORDS = ("verb_id", "marker_id", "id")
_NOUNS_OF_A_PAIR = 8
_CANDIDATES_AT_ONCE = 10_000


def sample_of(undecided: Undecided, tokens: Tokens) -> pl.DataFrame:
    """Choose a few of a shard's candidates for each pair, with the `forms` of their sentences."""
    table = undecided.table
    candidates = undecided.candidates
    clauses = table.clauses[candidates["clause"]]
    sentences = tokens.sentences.select("words_digest", "length")[clauses["sentence"]]
    found = candidates.select(
        *READING_KEY,
        *sentences,
        sentence=clauses["sentence"],
        verb_id=clauses["id"],
        id=table.slots["id"][candidates["row"]],
    )
    chosen = _first_few(found.drop_nulls("noun"))
    sentence = chosen["sentence"].to_numpy()
    nouns = tokens.starts[sentence] + chosen["id"].to_numpy() - 1
    markers = _marker_words(tokens, nouns, chosen["marker"])
    return chosen.with_columns(marker_id=tokens.word_id[markers], forms=tokens.forms_of(sentence))


def _first_few(sample: pl.DataFrame) -> pl.DataFrame:
    ordered = in_reading_order(sample, "verb_id", "id")
    distinct = ordered.unique(READING_KEY, keep="first", maintain_order=True)
    return distinct.filter(pl.int_range(pl.len()).over(PAIR_KEY) < _NOUNS_OF_A_PAIR)


def _marker_words(tokens: Tokens, nouns: Rows, markers: pl.Series) -> Rows:
    """Find the dependent that spells the start of each noun's marker, or else the noun itself."""
    below = np.flatnonzero(marked(nouns, len(tokens))[tokens.head] & (tokens.head != NO_ROW))
    dependents = pl.DataFrame(
        {"word": below, "noun": tokens.head[below], "lemma": tokens.column("lemma").texts(below)}
    )
    wanted = pl.DataFrame({"noun": nouns, "marker": markers}).with_row_index()
    first_word = pl.col("marker").str.extract(r"^([^+_ ]+)").str.to_lowercase()
    spelled = wanted.join(dependents, "noun").filter(
        first_word == pl.col("lemma").str.to_lowercase()
    )
    first = spelled.group_by("index").agg(pl.min("word"))
    words = nouns.copy()
    words[first["index"].to_numpy()] = first["word"].to_numpy()
    return words


def merged_samples(samples: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return reduce(lambda first, second: _first_few(pl.concat([first, second])), samples)


def vectors_of(sample: pl.DataFrame, encoder: Encoder, corpus: Corpus) -> Vectors:
    """Join the vectors of each candidate's three words."""
    tokens = pl.concat(sample.select("forms", id=pl.col(word).cast(pl.Int64)) for word in WORDS)
    vectors = encoder.vectors(tokens, corpus.reading.get("on_progress"))
    return np.hstack(np.split(vectors, len(WORDS)))


def read_sample(sample: pl.DataFrame, reader: Reader, corpus: Corpus) -> pl.DataFrame:
    """Return the rows of `Evidence.readings`."""
    assert corpus.encoder
    scores = list[Floats]()
    for batch in sample.iter_slices(_CANDIDATES_AT_ONCE):
        scores.append(reader.scores(vectors_of(batch, corpus.encoder, corpus), reader.mean))
    return readings_of(sample, np.vstack(scores), reader)


def readings_of(sample: pl.DataFrame, scores: Floats, reader: Reader) -> pl.DataFrame:
    """Each language's vectors lie somewhere else, so its scores are measured from their mean."""
    centred = scores - reader.offset_of(scores)
    table = pl.DataFrame(centred, reader.classes.tolist())
    return sample.select(READING_KEY).hstack(as_whole_numbers(table))
