"""How one pack and its corpus yield a version."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from lexc.constructions.heirs import SassMethod
from lexc.constructions.lists import from_corpus
from lexc.corpus.options import Reading
from lexc.dataframes import as_parquet
from lexc.lexicon.draft import Contents, Draft, Verdicts
from lexc.lexicon.headwords import linked_headwords
from lexc.lexicon.manifest import CorpusRecord, rule_records
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.samples import fetch_words
from lexc.lexicon.snapshot import pack_of_recipe
from lexc.lexicon.version import ARGUMENT_MODEL, GROUPS, LINKS, MARKERS
from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import ENTRY
from lexc.model.compiler import compiled
from lexc.model.patterns import META
from lexc.valency.alternations import find_alternations
from lexc.valency.analysis import Analysis
from lexc.valency.dispersion import check_group_count, column_of, entry_spread, group_counts
from lexc.valency.entries import make_entries
from lexc.valency.evidence import EVIDENCE
from lexc.valency.fillers import count_fillers


def monolingual(recipe: Recipe, draft: Draft, running: Reading, verdicts: Verdicts) -> Contents:
    settings, corpus = recipe.settings(), recipe.corpus(running)
    corpus.workers.start_early(corpus.root / path for path in corpus.named)
    rules = compiled(pack_of_recipe(settings.rules, recipe.folder), corpus.warn)
    rules = rules.chosen(settings.categories)
    by = settings.by and column_of(settings.by)
    # A subcorpus may have few enough, which shows only as it is counted.
    if by and not settings.reading.get("where"):
        check_group_count(by, len(corpus.metadata().values(by.removeprefix(META))))
    chosen, analysis = recipe.filter() or rules.filter, Analysis(rules, corpus, [by] if by else [])
    tally = analysis.tally(draft.clauses)
    constructions = from_corpus(analysis, SassMethod()) if settings.constructions else None
    corpus.workers.dismiss()
    stored = StoredClauses(draft.clauses, len(analysis.shards.stored))
    groups = group_counts(stored, by) if by else None
    spread, documents = entry_spread(stored, tally.counts.filter(pl.col("rejected_by").is_null()))
    entries, pairs = make_entries(tally, rules, chosen, verdicts(stored), spread=spread)
    conversion, selection = analysis.shards.conversion, analysis.shards.selection
    records = list(map(CorpusRecord.of, analysis.shards.files))
    where = settings.reading.get("where")
    return Contents(
        tally,
        entries,
        pairs,
        partial(find_alternations, entries, pairs, partial(count_fillers, stored)),
        constructions,
        [rules.pack],
        rules.sources,
        rule_records(rules, tally),
        lambda clauses: fetch_words(clauses, analysis),
        {
            "pack": rules.name,
            "language": rules.language,
            "rules_sha256": rules.digest(),
            "corpora": _as_chosen(records, stored) if where else records,
            "conversion_sha256": conversion and conversion.digest,
            "filter": str(chosen),
            "vector": list(rules.vector),
            "shards": stored.shards,
            "categories": rules.categories,
            "where": where,
            "by": by,
            "documents": len(documents),
            "metadata_sha256": selection and selection.digest,
            "evidence_sha256": analysis.weighed and analysis.weighed.digest,
        },
        dict(_further_files(analysis, entries, groups)),
        groups,
        lambda clauses: fetch_words(clauses, analysis, rewritten=False),
    )


def _as_chosen(records: list[CorpusRecord], stored: StoredClauses) -> list[CorpusRecord]:
    """Count only the sentences of the subcorpus."""
    sentences = pl.concat(
        stored.scan(n, "sentences").select("file", "length") for n in range(stored.shards)
    )
    found = sentences.group_by("file").agg(sentences=pl.len(), words=pl.sum("length")).collect()
    sizes = found.rows_by_key("file", named=True, unique=True)
    none = {"sentences": 0, "words": 0}
    return [own.model_copy(update=sizes.get(file, none)) for file, own in enumerate(records)]


def _further_files(
    analysis: Analysis, entries: pl.DataFrame, groups: pl.DataFrame | None
) -> Iterator[tuple[str, bytes]]:
    if groups is not None:
        yield GROUPS, as_parquet(groups.select(*ENTRY, "group", "count"))
    if weighed := analysis.weighed:
        yield EVIDENCE, as_parquet(weighed.evidence.as_table())
        yield MARKERS, as_parquet(weighed.pairs)
        yield ARGUMENT_MODEL, weighed.model.model_dump_json(indent=1, exclude_none=True).encode()
    if analysis.rules.links:
        yield LINKS, as_parquet(linked_headwords(analysis.rules.links, entries["lemma"]))
