"""Compute a lexicon from its rules, corpus and edits. A build stores it, and a preview diffs it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import polars as pl
from xxhash import xxh3_128_hexdigest

from lexc.builds.amendments import amend
from lexc.constructions.heirs import SassMethod
from lexc.constructions.idioms import find_idioms
from lexc.constructions.lists import from_corpus
from lexc.corpus.corpus import Corpus
from lexc.corpus.options import Reading
from lexc.dataframes import as_parquet
from lexc.lexicon.headwords import linked_headwords
from lexc.lexicon.manifest import CorpusRecord, Inputs, RuleRecord, rule_records
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.rule_copies import as_copied, pack_of_recipe
from lexc.lexicon.sentences import fetch_words
from lexc.lexicon.snapshot import Matches, Snapshot
from lexc.lexicon.version import (
    ARGUMENT_MODEL,
    GROUPS,
    IDIOMS,
    KINDS,
    LINKS,
    MARKERS,
    WORDING,
    version_numbers,
)
from lexc.match.clause_table import HeldClauses, StoredClauses
from lexc.model.compiler import compiled
from lexc.model.patterns import META
from lexc.model.rule_set import RuleSet
from lexc.review.builds import Followed, amendments_of, follow_verdicts
from lexc.review.senses import declarations_of
from lexc.senses.clauses import reader_of
from lexc.valency.analysis import Analysis, Memory
from lexc.valency.dispersion import (
    DocumentSizes,
    check_group_count,
    column_of,
    entry_spread,
    group_counts,
)
from lexc.valency.entries import Decision, Summary, make_entries, summarize
from lexc.valency.evidence import EVIDENCE
from lexc.valency.kinds import find_kinds
from lexc.valency.left_out import count_left_out
from lexc.valency.tally import Tally


def compute(
    rules: RuleSet, corpus: Corpus, recipe: Recipe, keep_in: Path | Memory
) -> "ComputedSnapshot":
    """Run rules over a corpus, with the settings and the edits of a recipe's lexicon.

    The clauses are kept in a folder, or in memory beside what each rule found.
    """
    return ComputedSnapshot(_CorpusMatches(rules, corpus, recipe, keep_in), recipe.folder)


def compute_recipe(recipe: Recipe, running: Reading, folder: Path) -> "ComputedSnapshot":
    """Compute a lexicon from the rules and corpora that its recipe names."""
    settings = recipe.settings()
    if settings.target:
        from lexc.bilingual.contents import PairMatches

        matches = PairMatches(recipe, settings.target, running, folder)
        return ComputedSnapshot(matches, recipe.folder)
    corpus = recipe.corpus(running)
    rules = compiled(pack_of_recipe(settings.rules, recipe.folder), corpus.warn)
    snapshot = compute(rules.chosen(settings.categories), corpus, recipe, folder)
    # This is the last work on shards, and the rest needs the workers' memory.
    _ = snapshot.constructions, snapshot.matches.verbs_without_clause
    corpus.workers.dismiss()
    return snapshot


class ComputedSnapshot(Snapshot):
    """What the next version would be."""

    def __init__(self, matches: Matches, lexicon: Path) -> None:
        self.matches = matches
        self.lexicon = lexicon
        self.number = max(version_numbers(lexicon), default=0) + 1

    @cached_property
    def manifest(self) -> Inputs:
        return self.matches.inputs

    @cached_property
    def clauses(self) -> StoredClauses:
        return self.matches.clauses

    @cached_property
    def rules(self) -> list[RuleRecord]:
        return self.rule_records(None)

    def rule_records(self, tally: Tally | None) -> list[RuleRecord]:
        """With a tally, they have each rule's hits."""
        matches = self.matches
        return as_copied(matches.rule_records(tally), matches.packs, matches.sources)

    @cached_property
    def verdicts(self) -> Followed:
        return follow_verdicts(self.lexicon, self.clauses)

    @cached_property
    def _entries_and_pairs(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        return self.matches.entries(self.verdicts.decisions)

    @cached_property
    def entries(self) -> pl.DataFrame:
        return self._entries_and_pairs[0]

    @cached_property
    def pairs(self) -> pl.DataFrame:
        return self._entries_and_pairs[1]

    @cached_property
    def constructions(self) -> pl.DataFrame | None:
        return self.matches.constructions()

    @cached_property
    def summary(self) -> Summary:
        return summarize(self.matches.tally, self.entries)

    @cached_property
    def further_files(self) -> dict[str, bytes]:
        return self.matches.further_files(self.entries)

    def digest_of(self, file: str) -> str | None:
        content = self.further_files.get(file)
        return xxh3_128_hexdigest(content) if content else None

    def content_of(self, file: str) -> bytes | None:
        return self.matches.sense_files.get(file) or self.further_files.get(file)

    def words_at_hand(self, clauses: pl.DataFrame) -> pl.DataFrame:
        return self.matches.words(clauses).sort("digest", "id")


class _CorpusMatches(Matches):
    """What one pack found in its corpus."""

    def __init__(
        self, rules: RuleSet, corpus: Corpus, recipe: Recipe, keep_in: Path | Memory
    ) -> None:
        self._rules = rules
        self._settings = recipe.settings()
        self._where = self._settings.reading.get("where")
        self._by = self._settings.by and column_of(self._settings.by)
        self.filter = recipe.filter() or rules.filter
        self.packs = [rules.pack]
        self.sources = rules.sources
        shown = [self._by] if self._by else []
        tally = None
        if isinstance(keep_in, Memory):
            self._analysis = Analysis(rules, corpus, shown, memory=keep_in)
            self.clauses = HeldClauses(self._analysis.map_tables(lambda table, _: table))
        else:
            # A subcorpus may have few enough groups, which shows only as it is counted.
            if self._by and not self._where:
                groups = corpus.metadata().values(self._by.removeprefix(META))
                check_group_count(self._by, len(groups))
            self._analysis = Analysis(rules, corpus, shown)
            tally = self._analysis.tally(keep_in)
            self.clauses = StoredClauses(keep_in, len(self._analysis.shards.stored))
        self._amendments = amendments_of(recipe.folder, self.clauses)
        is_amended = amend(self.clauses, self._amendments, rules)
        self._declared = declarations_of(recipe, rules.senses, self.clauses, self._amendments)
        if tally and not is_amended:
            self.tally = tally

    @cached_property
    def tally(self) -> Tally:
        return Tally.total(Tally.of(table, shard) for shard, table in enumerate(self.clauses))

    @cached_property
    def idioms(self) -> pl.DataFrame | None:
        return find_idioms(self.clauses) if self._rules.has_idioms else None

    @cached_property
    def sense_files(self) -> dict[str, bytes]:
        corpus = self._analysis.corpus
        if not (self._declared or corpus.encoder or self._rules.tests_kinds):
            return {}
        kinds = find_kinds(self._rules, corpus)
        files = {KINDS: kinds.model_dump_json(exclude_defaults=True).encode()}
        if self._declared:
            from lexc.senses.extension import sense_files

            reader = reader_of(self.clauses, self._analysis.shards, corpus, self.inputs, kinds)
            files |= sense_files(self.clauses, self._declared, reader, corpus.warn)
        return files

    @cached_property
    def _documents(self) -> DocumentSizes:
        return DocumentSizes.of(self.clauses)

    @cached_property
    def inputs(self) -> Inputs:
        rules = self._rules
        shards = self._analysis.shards
        weighed = self._analysis.weighed
        files = list(map(CorpusRecord.of, shards.files))
        return Inputs(
            pack=rules.name,
            language=rules.language,
            rules_sha256=rules.digest(),
            corpora=self._within_subcorpus(files) if self._where else files,
            parser=self._settings.reading.get("parser"),
            conversion_sha256=shards.conversion.digest if shards.conversion else None,
            filter=str(self.filter),
            vector=list(rules.vector),
            shards=self.clauses.shards,
            categories=list(rules.categories),
            where=self._where,
            by=self._by,
            documents=len(self._documents),
            metadata_sha256=shards.selection.digest if shards.selection else None,
            evidence_sha256=weighed.digest if weighed else None,
            amendments=self._amendments,
            embeddings=self._settings.reading.get("embeddings"),
            senses_sha256=self._declared.digest(),
        )

    def _within_subcorpus(self, files: list[CorpusRecord]) -> list[CorpusRecord]:
        sentences = pl.concat(self.clauses.read_each("sentences", "file", "length"))
        found = sentences.group_by("file").agg(sentences=pl.len(), words=pl.sum("length"))
        sizes = found.rows_by_key("file", named=True, unique=True)
        none = {"sentences": 0, "words": 0}
        return [file.model_copy(update=sizes.get(n, none)) for n, file in enumerate(files)]

    def rule_records(self, tally: Tally | None) -> list[RuleRecord]:
        return rule_records(self._rules, tally)

    def entries(self, verdicts: Sequence[Decision]) -> tuple[pl.DataFrame, pl.DataFrame]:
        allowed = self.tally.counts.filter(pl.col("rejected_by").is_null())
        corpus = self._analysis.corpus
        spread = entry_spread(self.clauses, allowed, self._documents, corpus.workers)
        is_parsed = bool(self._rules.mistakes) and corpus.is_parsed
        return make_entries(
            self.tally, self._rules, self.filter, verdicts, spread=spread, is_parsed=is_parsed
        )

    def words(self, clauses: pl.DataFrame, *, roughly: bool = False) -> pl.DataFrame:
        return fetch_words(self._analysis.shards, clauses, self._rules, roughly=roughly)

    @cached_property
    def groups(self) -> pl.DataFrame | None:
        return group_counts(self.clauses, self._by) if self._by else None

    @cached_property
    def verbs_without_clause(self) -> dict[str, int]:
        return count_left_out(self._analysis) if self._analysis.corpus.is_parsed else {}

    def constructions(self) -> pl.DataFrame | None:
        return from_corpus(self._analysis, SassMethod()) if self._settings.constructions else None

    def further_files(self, entries: pl.DataFrame) -> dict[str, bytes]:
        files = dict(self.sense_files)
        if self.groups is not None:
            files[GROUPS] = as_parquet(self.groups.drop("shard", "clause", "priority"))
        weighed = self._analysis.weighed
        if weighed:
            model = weighed.model.model_dump_json(indent=1, exclude_none=True)
            files[EVIDENCE] = as_parquet(weighed.evidence.as_table())
            files[MARKERS] = as_parquet(weighed.pairs)
            files[ARGUMENT_MODEL] = model.encode()
        if self.idioms is not None:
            files[IDIOMS] = as_parquet(self.idioms)
        if self._rules.wording:
            files[WORDING] = self._rules.wording.model_dump_json(indent=1).encode()
        if self._rules.links:
            files[LINKS] = as_parquet(linked_headwords(self._rules.links, entries["lemma"]))
        return files
