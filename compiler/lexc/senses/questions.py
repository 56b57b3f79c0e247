"""Choose the sentences whose senses would tell most, and propose groups of like sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from lexc.arrays import Floats
from lexc.encoder.exemplars import most_telling
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.good_examples import citation
from lexc.lexicon.version import SENSES, Version
from lexc.senses.clauses import PLACE, ClauseReader, all_listed, sample_of
from lexc.senses.extension import as_declared
from lexc.senses.inventory import EDITOR, inventory_of
from lexc.senses.likeness import Scales
from lexc.senses.verb_model import NOISE

# A clause is worth asking about this much even if lexc is sure of it.
_WHEN_SURE = 0.3
_MOST_GROUPS = 10
_CLAUSES_OF_A_GROUP = 3
_SHOWN = 3
_SENTENCE = ("lemma", "sent_id", "id", "frame", "text", "phrases")


@dataclass(frozen=True)
class ProposedGroup:
    """Sentences that are alike. It is no sense until an editor names it.

    `count` is of all the verb's clauses, as far as a sample tells.
    """

    lemma: str
    group: int
    count: int
    frames: list[str]
    fillers: list[str]
    sentences: list[dict[str, Any]]
    # Those of the `sentences`, by which they are assigned.
    citations: list[str]


def _samples(
    version: Version, lemmas: Sequence[str], reader: ClauseReader
) -> Iterator[tuple[pl.DataFrame, Floats]]:
    """Yield some clauses of each verb, with how alike each two are."""
    listed = all_listed(version.clauses).filter(pl.col("lemma").is_in(lemmas))
    declared = as_declared(listed, inventory_of(version).edits).drop("probability", "reason")
    declared = declared.with_columns(of_verb=pl.len().over("lemma"))
    sample = sample_of(declared, pl.col("decided_by").eq_missing(EDITOR))
    found = dict(reader.by_verb(sample))
    for clauses in (found[lemma] for lemma in lemmas if lemma in found):
        features = Scales.of(clauses).features(clauses)
        yield clauses, features.likeness(features)


def _quoted(clauses: pl.DataFrame, reader: ClauseReader) -> pl.DataFrame:
    return with_phrases(clauses, reader.words(clauses).sort("digest", "id"))


def questions(
    version: Version, lemmas: Sequence[str], count: int, reader: ClauseReader
) -> list[dict[str, Any]]:
    """Return up to `count` sentences of each verb, each with any sense that is its `guess`."""
    judged = version.table(SENSES)
    chosen = []
    for sample, likeness in _samples(version, lemmas, reader):
        clauses = sample.with_columns(guess=pl.lit(None, pl.String), probability=0.0)
        if judged is not None:
            clauses = clauses.update(judged.select(*PLACE, "probability", guess="sense"), PLACE)
        is_known = clauses["sense"].is_not_null().to_numpy()
        wanted = ~is_known * (1 + _WHEN_SURE - clauses["probability"].to_numpy())
        rows = most_telling(likeness, np.flatnonzero(is_known), wanted, count, NOISE[EDITOR])
        chosen.append(clauses[rows].drop("vector", "context", strict=False))
    asked = [table for table in chosen if len(table)]
    return _quoted(pl.concat(asked), reader).select(*_SENTENCE, "guess").to_dicts() if asked else []


def proposed_groups(
    version: Version, lemmas: Sequence[str], reader: ClauseReader
) -> Iterator[ProposedGroup]:
    """Part each verb's clauses into groups, the largest first."""
    for clauses, likeness in _samples(version, lemmas, reader):
        numbers = _group_numbers(likeness)
        for place, (number, size) in enumerate(Counter(numbers.tolist()).most_common(), 1):
            rows = np.flatnonzero(numbers == number)
            members = clauses[rows]
            within = likeness[np.ix_(rows, rows)]
            central = most_telling(within, rows[:0], np.ones(size), _SHOWN, NOISE[EDITOR])
            slots = members.select("slots").explode("slots").unnest("slots")
            slots = slots.filter(
                pl.col("position") > 0, pl.col("filler").ne_missing(pl.col("marker"))
            )
            yield ProposedGroup(
                lemma=clauses["lemma"][0],
                group=place,
                count=round(size * clauses["of_verb"][0] / len(clauses)),
                frames=_commonest(members["frame"], _SHOWN),
                fillers=_commonest(slots["filler"], 2 * _SHOWN),
                sentences=_quoted(members[central], reader).select(_SENTENCE).to_dicts(),
                citations=[citation(*row) for row in members[central]["sent_id", "key"].rows()],
            )


def _group_numbers(likeness: Floats) -> np.ndarray:
    from scipy.cluster.hierarchy import fcluster, linkage

    groups = min(_MOST_GROUPS, round(np.sqrt(len(likeness) / _CLAUSES_OF_A_GROUP * 2)))
    if groups < 2:
        return np.zeros(len(likeness), int)
    distances = np.sqrt((2 - 2 * likeness).clip(0))[np.triu_indices(len(likeness), 1)]
    return np.asarray(fcluster(linkage(distances, "ward"), groups, "maxclust"))


def _commonest(values: pl.Series, most: int) -> list[str]:
    return [value for value, _ in Counter(values.drop_nulls().sort()).most_common(most)]
