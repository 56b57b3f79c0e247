"""Find the idioms that an article gives sub-entries, and the clauses that are in them."""

import polars as pl

from lexc.constructions.lists import breadth_score, strengths
from lexc.dataframes import summed
from lexc.lexicon.parted_clauses import with_fillers
from lexc.match.clause_table import StoredClauses
from lexc.system.cache import code_digest
from lexc.system.cached_results import cached_tables, source_of

_LEAST_CLAUSES = 5
# An idiom has these shares of the clauses in which its verb has its noun, and in which any verb
# has its phrase.
_FIXEDNESS = 0.4
_EXCLUSIVENESS = 0.15
# Scores grow with a corpus's vocabulary, so the bar is a multiple of its broadest verb's breadth.
_LEAST_SCORE = 2.4
# This share of an idiom's clauses must have a preposition for it to be the idiom's own.
_GOVERNED = 0.25
_LEAST_GOVERNED = 4
_WORD = ["lemma", "name", "filler"]
_IDIOM = ["lemma", "phrase"]
_COUNT = pl.col("count")
_ALLOWED = pl.col("rejected_by").is_null()


def find_idioms(clauses: StoredClauses) -> pl.DataFrame:
    """Return a row for each clause of an idiom. docs/formats.md describes the columns."""
    content = clauses.digest(range(clauses.shards), ("sentences", "clauses", "slots", "labels"))
    if content is None:
        return _found(clauses)
    source = source_of(code_digest("constructions/idioms.py"), content)
    (found,) = cached_tables(source, lambda: [_found(clauses)])
    return found


def _found(clauses: StoredClauses) -> pl.DataFrame:
    shards = range(clauses.shards)
    counts = pl.concat(_word_counts(clauses, shard) for shard in shards)
    idioms = _chosen(summed(counts, [*_WORD, "phrase"]))
    found = pl.concat(_clauses_of(clauses, shard, idioms) for shard in shards)
    having = pl.len().over(*_IDIOM, "governs")
    is_its_own = (having >= _GOVERNED * pl.len().over(_IDIOM)) & (having >= _LEAST_GOVERNED)
    return found.with_columns(pl.when(is_its_own).then("governs"))


def _word_counts(clauses: StoredClauses, shard: int) -> pl.DataFrame:
    """Count each verb's words in the slots that can have a fixed phrase."""
    slots = clauses.read(shard, "slots", ["clause", "slot", "marker", "filler", "phrase"])
    verbs = clauses.read(shard, "clauses", ["lemma", "rejected_by"])
    slots = slots.drop_nulls(["slot", "filler"])
    filler = pl.concat_str("marker", "filler", separator=" ", ignore_nulls=True)
    words = slots.hstack(verbs[slots["clause"]]).filter(_ALLOWED)
    counts = words.select("lemma", "phrase", name="slot", filler=filler, count=True)
    return summed(counts, [*_WORD, "phrase"])


def _chosen(counts: pl.DataFrame) -> pl.DataFrame:
    """Return the `lemma`, `phrase` and `score` of the pairs that look like idioms.

    Any but its commonest phrase shows a word's `literal` meaning.
    """
    has_phrase = pl.col("phrase").is_not_null()
    words = (
        counts.filter(has_phrase.any().over("name"))
        .sort(has_phrase, "count", "phrase")
        .with_columns(
            verb="lemma",
            code=pl.struct("name", "filler").hash(),
            literal=~(has_phrase & pl.struct(_WORD).is_last_distinct()),
            anywhere=_COUNT.sum().over("phrase"),
        )
    )
    widest = words.group_by("lemma", "name").agg(pl.col("code").n_unique())["code"].to_numpy()
    bar = _LEAST_SCORE * breadth_score(pl.lit(widest.max(initial=1)))
    score = (pl.col("strength") * _COUNT.log(2)).round(3)
    return (
        words.filter(~pl.col("literal"), _COUNT >= _LEAST_CLAUSES)
        .filter(_EXCLUSIVENESS * pl.col("anywhere") <= _COUNT)
        .join(strengths(words, words), ["verb", "code"])
        .filter(_FIXEDNESS * pl.col("together") <= _COUNT, score > bar)
        .group_by(_IDIOM)
        .agg(score=score.max())
    )


def _clauses_of(clauses: StoredClauses, shard: int, idioms: pl.DataFrame) -> pl.DataFrame:
    """A clause is in one idiom at most: the likeliest."""
    columns = ["clause", "position", "phrase", "governs"]
    slots = clauses.read(shard, "slots", columns)
    fixed = slots.filter(pl.col("phrase").is_in(idioms["phrase"].implode()))
    verbs = clauses.read(shard, "clauses", ["lemma", "rejected_by"])
    found = (
        fixed.hstack(verbs[fixed["clause"]])
        .filter(_ALLOWED)
        .join(idioms, _IDIOM)
        .sort("clause", "score", "phrase", "position")
        .unique("clause", keep="last", maintain_order=True)
    )
    return with_fillers(clauses, shard, found.select("clause", "phrase", "position", "governs"))
