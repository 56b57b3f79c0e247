"""The verb clauses of a corpus, as senses need them: listed by their keys, and described."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import polars as pl

from lexc.conllu.shards import Shards
from lexc.corpus.corpus import Corpus
from lexc.dataframes import AS_TEXT
from lexc.encoder.embeddings import Encoder
from lexc.lexicon.good_examples import CLAUSE_KEY
from lexc.lexicon.manifest import Inputs
from lexc.lexicon.sentences import WordSource, fetch_words
from lexc.match.clause_table import ClauseTable, StoredClauses
from lexc.match.frame_columns import CATEGORY
from lexc.model.frames import VERB
from lexc.senses.cues import described
from lexc.system.workers import OnProgress, stop_if_cancelled
from lexc.valency.fillers import Kinds
from lexc.valency.tally import priorities

PLACE = ["shard", "clause"]
# So many of a verb's clauses show what is usual for it.
_SAMPLED = 400
_CLAUSES_AT_ONCE = 30_000
_OF_RULES = ("sense", "sense_rule")


def listed_clauses(sentences: pl.DataFrame, clauses: pl.DataFrame, shard: int) -> pl.DataFrame:
    """List a shard's verb clauses, each with its `key`, and any `sense` that a rule gave it."""
    of_rules = (
        name if name in clauses else pl.lit(None, pl.String).alias(name) for name in _OF_RULES
    )
    ranked = clauses.with_columns(AS_TEXT, priority=priorities(sentences, clauses))
    allowed = ranked.filter(pl.col("rejected_by").is_null(), CATEGORY == VERB)
    place = pl.lit(shard, pl.Int32).alias("shard")
    return allowed.select(place, "clause", "lemma", *of_rules, key=CLAUSE_KEY)


def all_listed(stored: StoredClauses) -> pl.DataFrame:
    """As `listed_clauses`, for a whole corpus."""
    sentences = stored.read_each("sentences", "words_digest", "length")
    shards = zip(sentences, stored.read_each("clauses", pl.all()), strict=True)
    return pl.concat(listed_clauses(*parts, shard) for shard, parts in enumerate(shards))


def sample_of(listed: pl.DataFrame, kept: pl.Expr) -> pl.DataFrame:
    """Return some clauses of each verb, and all that are `kept`. Equal ones stand once."""
    distinct = listed.unique(["lemma", "key"], keep="first", maintain_order=True).sort(
        "lemma", "key"
    )
    return distinct.filter((pl.int_range(pl.len()).over("lemma") < _SAMPLED) | kept)


def batches(listed: pl.DataFrame, column: str) -> Iterator[pl.DataFrame]:
    """Yield as many clauses as are described at once. Those that share a column stay together."""
    ordered = listed.sort(column, maintain_order=True)
    batch = (pl.int_range(pl.len()) // _CLAUSES_AT_ONCE).first().over(column)
    for _, some in ordered.group_by(batch.alias("batch"), maintain_order=True):
        yield some


@dataclass(frozen=True)
class ClauseReader:
    """Describes clauses. `table` gives some of a shard's, and `kinds` are those of lemmas.

    With a list to be `held` in, each clause is described only once.
    """

    table: Callable[[int, pl.Series], ClauseTable]
    words: WordSource
    file_names: Sequence[str]
    kinds: Mapping[str, str]
    encoder: Encoder | None
    on_progress: OnProgress | None = None
    held: list[pl.DataFrame] | None = None

    def with_words(self, listed: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return some listed clauses with their cues, and the words of their sentences."""
        parts = []
        for (shard,), wanted in listed.group_by("shard", maintain_order=True):
            table = self.table(shard, wanted["clause"])
            nested = table.nested(self.file_names).drop(_OF_RULES, strict=False)
            # Cues are of the trees as the corpus has them.
            digests = table.sentences["digest"].gather(nested["sentence"])
            parts.append(nested.with_columns(digests, shard=pl.lit(shard, pl.Int32)))
        clauses = listed.join(pl.concat(parts).drop("lemma"), PLACE, maintain_order="left")
        words = self.words(clauses).sort("digest", "id")
        return described(clauses, words, self._kinds), words

    @cached_property
    def _kinds(self) -> pl.DataFrame:
        schema = dict.fromkeys(("filler", "kind"), pl.String)
        return pl.DataFrame(list(self.kinds.items()), schema, orient="row")

    def by_verb(self, listed: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
        """Yield each verb with its described clauses, which have vectors if there is an encoder."""
        from lexc.senses.likeness import with_vectors

        for some in batches(listed, "lemma"):
            clauses = with_vectors(self._described(some), self.encoder, self.on_progress)
            for (lemma,), own in clauses.group_by("lemma", maintain_order=True):
                stop_if_cancelled()
                yield lemma, own

    def _described(self, listed: pl.DataFrame) -> pl.DataFrame:
        if self.held is None:
            return self.with_words(listed)[0]
        new = listed.join(pl.concat(self.held), PLACE, "anti") if self.held else listed
        if len(new):
            found = self.with_words(new)[0]
            self.held.append(found.drop({*listed.columns} - {*PLACE}, strict=False))
        known = pl.concat(self.held).unique(PLACE)
        return listed.join(known, PLACE, maintain_order="left")


def reader_of(
    stored: StoredClauses, shards: Shards, corpus: Corpus, inputs: Inputs, kinds: Kinds
) -> ClauseReader:
    """Return the reader of a lexicon's clauses, which were found in these shards."""
    words = partial(fetch_words, shards)
    on_progress = corpus.reading.get("on_progress")
    return ClauseReader(
        stored.table, words, inputs.file_names, kinds.of_lemmas, corpus.encoder, on_progress
    )
