"""Every clause of an entry, or of a verb with a marker, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from lexc.conllu.tokens import ALL_COLUMNS
from lexc.corpus.corpus import Corpus
from lexc.lexicon.good_examples import CLAUSE_KEY, citation
from lexc.lexicon.sentences import fetch_words
from lexc.lexicon.version import SENSES, Version
from lexc.match.clause_table import MISPARSED
from lexc.match.entry_key import EntryKey
from lexc.match.frame_columns import CATEGORY, FRAME
from lexc.model.rule_set import RuleSet
from lexc.report.examples import example_data
from lexc.senses.inventory import EDITOR
from lexc.system.workers import stop_if_cancelled
from lexc.valency.entries import Decision
from lexc.valency.tally import priorities

_IDEAL_LENGTH = 10
# What the page calls the columns of a judged clause.
_OF_A_SENSE = {"sense": "in_sense", "probability": "sense_probability", "decided_by": "sense_by"}


@dataclass(frozen=True)
class ClausePage:
    """An example of a marker has the id of the `word` that has it."""

    examples: list[dict[str, Any]]
    total: int


class ClausePages:
    """The sentences come from the corpus. Any `rules` rewrite them, if they do so as then."""

    def __init__(self, version: Version, corpus: Corpus, rules: RuleSet | None) -> None:
        version.require_one_language("`lexc align` lists every pair of clauses")
        self._version = version
        self._corpus = corpus
        then = [record.digest for record in version.rules if record.kind == "rewrite"]
        self._rules = rules if rules and [*map(rules.digest_of, rules.rewrites)] == then else None

    def of_entry(self, entry: EntryKey, start: int, size: int) -> ClausePage:
        """In corpus order."""
        found = self._clauses(entry.lemma, entry.test(), pl.col("rejected_by").is_null())
        return self._page(found.with_columns(word=None), start, size)

    def of_word(
        self,
        lemma: str,
        entry: EntryKey | None,
        sense: str | None,
        start: int,
        size: int,
        shown: Sequence[str] = (),
    ) -> ClausePage:
        """Return a word's clauses with their senses, or those of an entry or a sense.

        Misparsed ones are among them. In a sense, the assigned come first, then the doubtful.
        Before all stand any that are cited as `shown`, so that an edit does not shuffle a list.
        """
        is_listed = pl.col("rejected_by").fill_null(MISPARSED) == MISPARSED
        found = self._clauses(lemma, is_listed, entry.test() if entry else pl.lit(True))
        found = found.with_columns(word=None).sort("priority", "shard", "clause")
        senses = self._version.table(SENSES)
        if senses is None:
            return self._page(found, start, size)
        judged = senses.select("shard", "clause", *_OF_A_SENSE).rename(_OF_A_SENSE)
        found = found.cast(judged["shard", "clause"].schema)
        found = found.join(judged, ["shard", "clause"], "left", maintain_order="left")
        if sense is not None:
            found = found.filter(pl.col("in_sense").fill_null("") == sense)
            is_guessed = pl.col("sense_by").ne_missing(EDITOR)
            found = found.sort(is_guessed, "sense_probability", maintain_order=True)
            keys = [int(key, 16) for _, key in map(Decision.cited, shown) if key]
            places = {key: place for place, key in enumerate(keys)}
            place = CLAUSE_KEY.replace_strict(places, default=len(keys), return_dtype=pl.Int64)
            found = found.sort(place, maintain_order=True)
        return self._page(found, start, size, *_OF_A_SENSE.values())

    def of_marker(self, pair: dict[str, str], start: int, size: int) -> ClausePage:
        """Short sentences come first, each with another noun."""
        clauses = self._clauses(pair["verb"], CATEGORY.eq(pair["category"]))
        parts = [clauses.clear().with_columns(word=pl.lit(0, pl.Int32), filler=pl.lit(""))]
        for (shard,), of_shard in clauses.group_by("shard"):
            slots = self._version.clauses.scan(shard, "slots").drop_nulls("probability")
            slots = slots.filter(pl.col("marker").fill_null("") == pair["marker"])
            parts.append(
                of_shard.join(
                    slots.select("clause", word="id", filler="filler").collect(), "clause"
                )
            )
        awkward = (pl.col("length").cast(pl.Int64) - _IDEAL_LENGTH).abs()
        found = pl.concat(parts).sort(awkward, "shard", "clause", "word")
        found = found.sort(~pl.col("filler").is_first_distinct(), maintain_order=True)
        return self._page(found, start, size)

    def _clauses(self, lemma: str, *tests: pl.Expr) -> pl.DataFrame:
        stored = self._version.clauses
        parts = list[pl.DataFrame]()
        for shard in range(stored.shards):
            stop_if_cancelled()
            of_lemma = stored.scan(shard, "clauses").filter(lemma=lemma)
            clauses = of_lemma.with_columns(FRAME).filter(*tests).collect()
            if len(clauses) or not parts:
                sentences = stored.read(shard, "sentences", ["digest", "words_digest", "length"])
                facts = sentences[clauses["sentence"]].select("length", source="digest")
                priority = priorities(sentences, clauses)
                parts.append(clauses.select("clause", *facts, priority=priority, shard=shard))
        return pl.concat(parts)

    def _page(self, found: pl.DataFrame, start: int, size: int, *kept: str) -> ClausePage:
        wanted = found.slice(start, size).with_row_index("place")
        version = self._version
        if wanted.is_empty():
            return ClausePage([], len(found))
        clauses = pl.concat(
            version.clauses.table(shard, of_shard["clause"])
            .nested(version.manifest.file_names)
            .join(of_shard, "clause")
            for (shard,), of_shard in wanted.group_by("shard")
        ).sort("place")
        if not self._rules:
            clauses = clauses.with_columns(pl.col("rewrites").list.head(0), digest="source")
        columns = ALL_COLUMNS.union(self._rules.columns if self._rules else ())
        words = fetch_words(self._corpus.shards(also=columns), clauses, self._rules)
        examples = example_data(clauses, words.sort("digest", "id"), "word", "priority", *kept)
        return ClausePage(cited(examples), len(found))


def cited(examples: pl.DataFrame) -> list[dict[str, Any]]:
    """Give each example the `citation` by which it can be pinned or banned."""
    return [
        {"citation": citation(example["sent_id"], example.pop("priority")), **example}
        for example in examples.to_dicts()
    ]
