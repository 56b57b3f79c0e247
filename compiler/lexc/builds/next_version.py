"""The lexicon as its next build will have it, kept open so that an edit shows at once."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property, partial
from threading import RLock

import polars as pl

from lexc.builds.compute import ComputedSnapshot
from lexc.builds.edited_senses import EditedSenses
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import ALL_COLUMNS
from lexc.corpus.corpus import Corpus
from lexc.dataframes import as_parquet
from lexc.dictionary.articles import Article
from lexc.dictionary.composition import articles
from lexc.dictionary.progress import ArticleChange, change_since, outline
from lexc.lexicon.headwords import with_flaws
from lexc.lexicon.sentences import fetch_words
from lexc.lexicon.shortlist import common_words_of, examples_of_lemma
from lexc.lexicon.version import (
    COMMON_WORDS,
    IDIOMS,
    KINDS,
    LINKS,
    MARKERS,
    WORDING,
    Version,
)
from lexc.match.clause_table import HeldClauses
from lexc.model.rule_set import RuleSet
from lexc.review.senses import sense_edits, senses_of_rules
from lexc.review.verdicts import Verdicts
from lexc.review.waiting_verdicts import judged_entries, verdicts_on, with_verdicts
from lexc.senses.dictionaries import SenseDictionary
from lexc.senses.extension import SENSE_FILES
from lexc.senses.inventory import INVENTORY, SenseEdits, inventory_of
from lexc.system.latest import Latest
from lexc.valency.entries import Decision

# What an article or a word's page reads, beside the entries, the clauses and the senses.
_FURTHER_FILES = (IDIOMS, LINKS, MARKERS, WORDING)
_CLAUSES_HELD = 200_000


def with_clauses_of(snapshot: ComputedSnapshot, rules: RuleSet, latest: Version) -> Version:
    """Return the latest version with the clauses that other rules, answers or marks give.

    Its senses are left to `EditedSenses`, which works out those of one verb at a time.
    """
    snapshot.matches.sense_files = {}
    version = Version(latest.lexicon, latest.number)
    version.as_built = latest
    inputs = dict(snapshot.manifest) | {"decisions": snapshot.verdicts.decisions}
    version.manifest = latest.manifest.model_copy(update=inputs)
    version.clauses = snapshot.clauses
    version.entries = snapshot.entries
    version.pairs = snapshot.pairs
    version.rules = snapshot.rules
    files = {name: snapshot.content_of(name) for name in _FURTHER_FILES}
    files |= dict.fromkeys((*SENSE_FILES, KINDS))
    of_rules = senses_of_rules(rules.senses, snapshot.manifest.amendments)
    inventory = inventory_of(latest).model_copy(update={"of_rules": of_rules})
    files[INVENTORY] = inventory.model_dump_json(exclude_defaults=True).encode()
    files[COMMON_WORDS] = as_parquet(common_words_of(snapshot.matches))
    version.edited_files = files
    return version


class NextVersion:
    """Applies a log's edits to some clauses, doing again only what an edit has changed.

    `counted` has the clauses, and `rules` are those that found them, if they are at hand. It
    `is_behind` if some edits change the clauses, and the corpus is too large to count them again.
    """

    def __init__(
        self,
        counted: Version,
        corpus: Corpus,
        rules: RuleSet | None,
        dictionary: Callable[[], SenseDictionary],
        *,
        is_behind: bool = False,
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
        self._edits = Latest[SenseEdits]()
        self._word = Latest[Version]()
        self._examples: dict[str, Latest[tuple[pl.DataFrame, pl.DataFrame]]] = {}
        self._outlines: dict[str, tuple[object, str]] = {}
        self._held = copy(counted)
        is_small = counted.entries["count"].sum() <= _CLAUSES_HELD
        if is_small and not self._has_other_clauses:
            # The stored ones have their fillers in the cache.
            self._held.fillers = counted.fillers
            self._held.clauses = HeldClauses(counted.clauses)
        self.senses = EditedSenses(
            self._held,
            corpus,
            rules,
            self._shards,
            dictionary,
            as_built=not self._has_other_clauses,
        )

    def verdicts(self, log_stamp: object) -> Verdicts:
        """`log_stamp` changes whenever the log or the recipe does."""
        return self._verdicts(log_stamp, lambda: verdicts_on(self.counted))

    def version(self, said: Verdicts) -> Version:
        """Return the lexicon with all edits, but for those of senses."""
        with self._lock:
            return self._version(said, lambda: self._edited(said))

    def with_senses_of(self, said: Verdicts, lemma: str) -> Version:
        """Return the lexicon with all edits. It may lack the senses of other words than this."""

        def make() -> Version:
            edited = copy(self.version(said))
            files = self.senses.files_of_verb(lemma, self._sense_edits(said))
            edited.edited_files = {**edited.edited_files, **files}
            return edited

        with self._lock:
            return self._word((said, lemma), make)

    def _edited(self, said: Verdicts) -> Version:
        verdicts = said.all()
        judging = _bearing_on_entries(verdicts)
        entries = self.counted.entries
        if judging != _bearing_on_entries(self.counted.manifest.decisions):
            entries = self._entries(judging, lambda: judged_entries(self.counted, verdicts))
        edited = with_verdicts(self._held, verdicts, entries)
        edited.fillers = self.counted.fillers
        kinds = self.senses.file_of_kinds(self._sense_edits(said))
        edited.edited_files = {**edited.edited_files, **kinds}
        return edited

    def _sense_edits(self, said: Verdicts) -> SenseEdits:
        spellings = self.counted.manifest.amendments.spellings
        return self._edits(said, lambda: sense_edits(said, spellings))

    def _shards(self) -> Shards:
        return self.corpus.shards(also=ALL_COLUMNS.union(self.rules.columns if self.rules else ()))

    def articles(self, said: Verdicts, lemmas: Sequence[str]) -> list[Article]:
        """Return the articles of some lemmas, which the version must have."""
        # The examples of a word that is being edited are kept at hand.
        is_one = len(lemmas) == 1
        anew = [lemma for lemma in lemmas if is_one or not self._is_as_stored(said, lemma)]
        kept = [lemma for lemma in lemmas if lemma not in anew]
        found = articles(self.version(said), kept) if kept else []
        for lemma in anew:
            edited = copy(self.with_senses_of(said, lemma))
            is_stored = self.rules is None or self._is_as_stored(said, lemma)
            choose = partial(
                _stored_examples if is_stored else self._chosen_examples, edited, lemma
            )
            known = self._examples.setdefault(lemma, Latest())
            state = _marked_examples(edited, lemma), self._sense_edits(said).get(lemma)
            edited.edited_examples = known(state, choose)
            found += articles(edited, [lemma])
        return found

    def changes(self, said: Verdicts) -> dict[str, ArticleChange | None]:
        """Return the words that are done, each with any change in its article since."""
        version = self.version(said)
        edits = self._sense_edits(said)
        signed = {lemma: text for lemma, text in said.outlines().items() if lemma in self.lemmas}
        states = {lemma: (_verdicts_of(version, lemma), edits.get(lemma)) for lemma in signed}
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

    def _is_as_stored(self, said: Verdicts, lemma: str) -> bool:
        """Whether a word's senses and examples are those of the latest version."""
        marked = _marked_examples(self.version(said), lemma)
        has_same_marks = marked == _marked_examples(self.counted.as_built, lemma)
        return has_same_marks and self.senses.are_stored(lemma, self._sense_edits(said))

    def _chosen_examples(self, version: Version, lemma: str) -> tuple[pl.DataFrame, pl.DataFrame]:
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


def _stored_examples(version: Version, lemma: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    stored = version.examples(pl.col("lemma") == lemma)
    words = version.words(stored["digest"])
    return with_flaws(version, stored, words), words


def _bearing_on_entries(verdicts: Sequence[Decision]) -> list[object]:
    judging = (v for v in verdicts if v.decision or v.is_wanted or v.roles)
    return [(v.key, v.decision, v.new, v.is_wanted, v.roles) for v in judging]


def _marked_examples(version: Version, lemma: str) -> object:
    own = [v for v in version.manifest.decisions if v.lemma == lemma and (v.pin or v.ban)]
    return [(v.pin, v.ban) for v in own]


def _verdicts_of(version: Version, lemma: str) -> object:
    return [(v.key, v.content) for v in version.manifest.decisions if v.lemma == lemma]
