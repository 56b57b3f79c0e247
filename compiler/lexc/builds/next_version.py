"""The lexicon as its next build will have it, kept open so that an edit shows at once."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from threading import RLock

import polars as pl

from lexc.builds.compute import ComputedSnapshot
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import ALL_COLUMNS
from lexc.corpus.corpus import Corpus
from lexc.dataframes import as_parquet
from lexc.dictionary.articles import Article
from lexc.dictionary.composition import articles
from lexc.dictionary.progress import ArticleChange, change_since, outline
from lexc.lexicon.headwords import with_flaws
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.sentences import fetch_words
from lexc.lexicon.shortlist import best_examples, examples_of_lemma
from lexc.lexicon.version import (
    COMMON_WORDS,
    IDIOMS,
    KINDS,
    LINKS,
    MARKERS,
    SENSES,
    WORDING,
    Version,
)
from lexc.match.clause_table import HeldClauses
from lexc.model.rule_set import RuleSet
from lexc.review.senses import sense_edits
from lexc.review.verdicts import Verdicts
from lexc.review.waiting_senses import with_senses_read
from lexc.review.waiting_verdicts import judged_entries, verdicts_on, with_verdicts
from lexc.senses.clauses import ClauseReader, reader_of
from lexc.senses.extension import EXEMPLARS, MODELS
from lexc.senses.inventory import INVENTORY, inventory_of
from lexc.system.latest import Latest
from lexc.valency.entries import Decision
from lexc.valency.fillers import Kinds
from lexc.valency.kinds import find_kinds

# What an article or a word's page reads, beside the entries and clauses.
_FURTHER_FILES = (IDIOMS, KINDS, LINKS, MARKERS, SENSES, WORDING, INVENTORY, MODELS, EXEMPLARS)
_CLAUSES_HELD = 200_000


def with_clauses_of(snapshot: ComputedSnapshot, latest: Version) -> Version:
    """Return the latest version with the clauses that other rules, answers or marks give."""
    version = Version(latest.lexicon, latest.number)
    version.as_built = latest
    inputs = dict(snapshot.manifest) | {"decisions": snapshot.verdicts.decisions}
    version.manifest = latest.manifest.model_copy(update=inputs)
    version.clauses = snapshot.clauses
    version.entries = snapshot.entries
    version.pairs = snapshot.pairs
    version.rules = snapshot.rules
    _, of_words = best_examples(snapshot.matches, (), None)
    files = {name: snapshot.content_of(name) for name in _FURTHER_FILES}
    version.edited_files = files | {COMMON_WORDS: as_parquet(of_words[COMMON_WORDS])}
    return version


class NextVersion:
    """Applies a log's edits to some clauses, doing again only what an edit has changed.

    `counted` has the clauses, and `rules` are those that found them, if they are at hand. It
    `is_behind` if some edits change the clauses, and the corpus is too large to count them again.
    """

    def __init__(
        self, counted: Version, corpus: Corpus, rules: RuleSet | None, *, is_behind: bool = False
    ) -> None:
        self.is_behind = is_behind
        self.counted = counted
        self.corpus = corpus
        self.rules = rules
        self._has_other_clauses = counted.as_built is not counted
        self._lock = RLock()
        self._verdicts = Latest[Verdicts]()
        self._version = Latest[Version]()
        self._entries = Latest[pl.DataFrame]()
        self._examples: dict[str, Latest[tuple[pl.DataFrame, pl.DataFrame]]] = {}
        self._outlines: dict[str, tuple[object, str]] = {}
        self._with_senses = copy(counted)
        is_small = counted.entries["count"].sum() <= _CLAUSES_HELD
        if is_small and not self._has_other_clauses:
            # The stored ones have their fillers in the cache.
            self._with_senses.fillers = counted.fillers
            self._with_senses.clauses = HeldClauses(counted.clauses)

    def verdicts(self, log_stamp: object) -> Verdicts:
        """`log_stamp` changes whenever the log or the recipe does."""
        return self._verdicts(log_stamp, lambda: verdicts_on(self.counted))

    def version(self, said: Verdicts) -> Version:
        with self._lock:
            return self._version(said, lambda: self._edited(said))

    def _edited(self, said: Verdicts) -> Version:
        edits = sense_edits(said, self.counted.manifest.amendments.spellings)
        if edits != inventory_of(self._with_senses).edits:
            self._with_senses = with_senses_read(
                self._with_senses, edits, self._kinds, self.reader, self.corpus.warn
            )
        verdicts = said.all()
        judging = _bearing_on_entries(verdicts)
        entries = self.counted.entries
        if judging != _bearing_on_entries(self.counted.manifest.decisions):
            entries = self._entries(judging, lambda: judged_entries(self.counted, verdicts))
        edited = with_verdicts(self._with_senses, verdicts, entries)
        edited.fillers = self.counted.fillers
        return edited

    @cached_property
    def _kinds(self) -> Kinds:
        stored = self.counted.content_of(KINDS)
        if stored or not self.rules:
            return Kinds.model_validate_json(stored or "{}")
        return find_kinds(self.rules, self.corpus)

    @cached_property
    def reader(self) -> ClauseReader:
        corpus = copy(self.corpus)
        corpus.encoder = Recipe(self.counted.lexicon).encoder_of(self.counted)
        clauses = self._with_senses.clauses
        reader = reader_of(clauses, self._shards(), corpus, self.counted.manifest, self._kinds)
        return replace(reader, held=[])

    def _shards(self) -> Shards:
        return self.corpus.shards(also=ALL_COLUMNS.union(self.rules.columns if self.rules else ()))

    def articles(self, said: Verdicts, lemmas: Sequence[str]) -> list[Article]:
        """Return the articles of some lemmas, which the version must have."""
        version = self.version(said)
        # The examples of a word that is being edited are kept at hand.
        is_one = len(lemmas) == 1
        anew = [lemma for lemma in lemmas if is_one or self._needs_other_examples(version, lemma)]
        kept = [lemma for lemma in lemmas if lemma not in anew]
        found = articles(version, kept) if kept else []
        for lemma in anew:
            edited = copy(version)
            choose = partial(self._chosen_examples, version, lemma)
            known = self._examples.setdefault(lemma, Latest())
            edited.edited_examples = known(_bearing_on_examples(version, lemma), choose)
            found += articles(edited, [lemma])
        return found

    def changes(self, said: Verdicts) -> dict[str, ArticleChange | None]:
        """Return the words that are done, each with any change in its article since."""
        version = self.version(said)
        signed = {lemma: text for lemma, text in said.outlines().items() if lemma in self.lemmas}
        states = {lemma: _bearing_on_article(version, lemma) for lemma in signed}
        with self._lock:
            stale = [v for v in signed if self._outlines.get(v, (None,))[0] != states[v]]
            composed = self.articles(said, stale)
            for lemma in stale:
                own = [article for article in composed if article.lemma == lemma]
                self._outlines[lemma] = states[lemma], outline(own)
            return {v: change_since(signed[v], self._outlines[v][1]) for v in signed}

    def progress(self, said: Verdicts) -> pl.DataFrame:
        """List each `lemma`, commonest first, with its `entries`, those `decided` and a `state`."""
        changes = self.changes(said)
        states = {key.lemma: "begun" for (key, *_), standing in said.standings() if standing.value}
        states |= {lemma: "changed" if change else "done" for lemma, change in changes.items()}
        entries = self.version(said).entries.group_by("lemma")
        words = entries.agg(pl.sum("count"), entries=pl.len(), decided=pl.col("decision").count())
        state = pl.col("lemma").replace_strict(states, default="new", return_dtype=pl.String)
        return words.with_columns(state=state).sort("count", "lemma", descending=[True, False])

    @cached_property
    def lemmas(self) -> set[str]:
        return set(self.counted.entries["lemma"])

    def _needs_other_examples(self, version: Version, lemma: str) -> bool:
        if self.rules is None:
            return False
        built = _bearing_on_examples(version.as_built, lemma)
        return self._has_other_clauses or _bearing_on_examples(version, lemma) != built

    def _chosen_examples(self, version: Version, lemma: str) -> tuple[pl.DataFrame, pl.DataFrame]:
        if not self._needs_other_examples(version, lemma):
            stored = version.examples(pl.col("lemma") == lemma)
            words_of_stored = version.words(stored["digest"])
            return with_flaws(version, stored, words_of_stored), words_of_stored
        words = partial(fetch_words, self._shards(), rules=self.rules)
        chosen = examples_of_lemma(version, lemma, partial(words, roughly=True))
        examples = pl.concat(
            version.clauses.table(shard, wanted["clause"])
            .nested(version.manifest.file_names)
            .join(wanted.with_columns(of_entry=True), "clause")
            for (shard,), wanted in chosen.group_by("shard")
        )
        found = words(examples).sort("digest", "id")
        return with_flaws(version, examples, found), found


def _bearing_on_entries(verdicts: Sequence[Decision]) -> list[object]:
    judging = (v for v in verdicts if v.decision or v.is_wanted or v.roles)
    return [(v.key, v.decision, v.new, v.is_wanted, v.roles) for v in judging]


def _bearing_on_examples(version: Version, lemma: str) -> object:
    own = [v for v in version.manifest.decisions if v.lemma == lemma and (v.pin or v.ban)]
    return [(v.pin, v.ban) for v in own], inventory_of(version).edits.get(lemma)


def _bearing_on_article(version: Version, lemma: str) -> object:
    verdicts = [(v.key, v.content) for v in version.manifest.decisions if v.lemma == lemma]
    return verdicts, inventory_of(version).edits.get(lemma)
