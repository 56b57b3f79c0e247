"""Build the next version of a lexicon."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from lexc import __version__
from lexc.acquire.alternations import find_alternations
from lexc.acquire.entries import Summary, make_entries, summarize
from lexc.acquire.fillers import count_fillers
from lexc.acquire.handing_down import Method
from lexc.acquire.tally import Tally
from lexc.api.checking import compiled
from lexc.api.constructing import from_corpus
from lexc.api.diffing import Comparison, since_previous
from lexc.api.inputs import Corpora, Reading, as_paths, corpus_files, open_corpus
from lexc.api.lexicons import write_report
from lexc.api.matching import reduce_clauses
from lexc.corpus.files import is_conllu
from lexc.corpus.reader import CorpusReader, OnProgress, ShardPlace
from lexc.errors import LexcError
from lexc.lexicon.diff_groups import wanted_examples
from lexc.lexicon.draft import Draft, locked, new_draft
from lexc.lexicon.manifest import CorpusRecord, Manifest, rule_records
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.sampling import collect_examples, fetch_words
from lexc.lexicon.store import Store
from lexc.lexicon.version import DEFAULT_FOLDER, Version, lexicon_folder, version_numbers
from lexc.match.clause_table import ClauseTable
from lexc.model.filter_reader import parse_filter
from lexc.model.packs import find_pack
from lexc.model.rules import RuleSet

_DOCUMENTS = "corpora"


@dataclass(frozen=True)
class Build:
    """`is_new` is False if the latest version already had these inputs and entries.

    `comparison` is with the version before, if this one is new.
    """

    lexicon: Path
    version: int
    is_new: bool
    sentences: int
    words: int
    skipped: int
    summary: Summary
    report: Path | None
    comparison: Comparison | None


def build(
    rules: str | Path | None = None,
    corpora: Corpora = (),
    output: str | Path | None = None,
    *,
    filter: str | None = None,
    constructions: bool | None = None,
    scheme: str | None = None,
    parser: str | None = None,
    one_per_line: bool | None = None,
    encoding: str | None = None,
    skip_invalid: bool | None = None,
    message: str | None = None,
    report: bool = True,
    workers: int | None = None,
    on_progress: OnProgress | None = None,
) -> Build:
    """Put what is given into the recipe at `output`, keep the rest, and build from it.

    The recipe changes only if the build succeeds.
    """
    pack = None if rules is None else find_pack(rules)
    if output is None and pack is None:
        raise LexcError("name the rules and a corpus, or the lexicon to build again")
    folder = (
        lexicon_folder(Path(output).expanduser())
        if output
        else DEFAULT_FOLDER / (pack.name if pack else "")
    )
    if filter is not None:
        parse_filter(filter, "--filter")
    with locked(folder):
        recipe = Recipe(folder)
        corpora = as_paths(corpora, keep_in=folder / _DOCUMENTS)
        if corpora:
            files = corpus_files(corpora, Reading(parser=parser or recipe.parser))
            recipe.set_corpora(corpora, any(map(is_conllu, files)))
        if not recipe.path.exists():
            _check_first_build(folder, has_inputs=bool(pack and corpora))
        recipe.update(
            rules=pack and recipe.name_of(pack),
            scheme=scheme and recipe.name_of_scheme(scheme),
            parser=parser and recipe.name_of_parser(parser),
            one_per_line=one_per_line,
            encoding=encoding,
            filter=filter,
            constructions=constructions,
            skip_invalid=skip_invalid,
        )
        with new_draft(folder) as draft:
            version, is_new, comparison = _build_version(
                recipe, draft, message, workers, on_progress
            )
        page = write_report(version, comparison=comparison) if report else None
    records = version.manifest.corpora
    return Build(
        lexicon=folder,
        version=version.number,
        is_new=is_new,
        sentences=sum(record.sentences for record in records),
        words=sum(record.words for record in records),
        skipped=sum(record.skipped for record in records),
        summary=version.manifest.summary,
        report=page,
        comparison=comparison,
    )


def try_build(lexicon: Path, scratch: Path, workers: int | None = None) -> Version:
    """Build from a lexicon's recipe into another folder."""
    with new_draft(scratch) as draft:
        return _build_version(Recipe(lexicon), draft, None, workers, None)[0]


def _check_first_build(folder: Path, *, has_inputs: bool) -> None:
    if not has_inputs:
        raise LexcError(f"{folder} has no recipe yet", "start one: lexc build RULES CORPUS...")
    if "@" in folder.name and version_numbers(
        folder.with_name(folder.name.rpartition("@")[0] or "_")
    ):
        raise LexcError(
            f"{folder} names a version, and a version never changes", "leave out the `@`"
        )


def _build_version(
    recipe: Recipe,
    draft: Draft,
    message: str | None,
    workers: int | None,
    on_progress: OnProgress | None,
) -> tuple[Version, bool, Comparison | None]:
    settings = recipe.settings()
    root = recipe.folder
    rules = compiled(find_pack(settings.rules, root))
    chosen = parse_filter(settings.filter, str(recipe.path)) if settings.filter else rules.filter
    reading = Reading(**settings.reading(), workers=workers, on_progress=on_progress, root=root)
    reader = open_corpus(settings.corpora, rules.columns, reading, rules.language)

    def keep(table: ClauseTable, place: ShardPlace) -> Tally:
        table.write(draft.clauses, place.number)
        return Tally.of(table, place.number)

    def fillers(shapes: list[str]) -> pl.DataFrame:
        return count_fillers((ClauseTable.read(draft.clauses, n) for n in range(shards)), shapes)

    tally = Tally.total(reduce_clauses(rules, reader, keep, on_progress))
    shards = sum(len(file.shards) for file in reader.files)
    entries, pairs = make_entries(tally, rules, chosen, settings.decisions)
    manifest = Manifest(
        lexc=__version__,
        created=datetime.now(UTC).replace(microsecond=0),
        message=message,
        pack=rules.name,
        language=rules.language,
        rules_sha256=rules.digest(),
        corpora=[CorpusRecord.of(file, recipe.relative(file.path)) for file in reader.files],
        parser=settings.parser,
        conversion_sha256=reader.conversion.digest if reader.conversion else None,
        filter=str(chosen),
        decisions=settings.decisions,
        vector=list(rules.vector),
        constructions_sha256=draft.write_constructions(
            from_corpus(rules, reader, Method(), on_progress)
        )
        if settings.constructions
        else None,
        shards=shards,
        summary=summarize(tally, entries),
        entries_sha256=draft.write_entries(
            entries, find_alternations(entries, pairs, fillers), pairs
        ),
    )
    if latest := _equal_latest(draft.lexicon, manifest):
        recipe.save()
        return latest, False, None
    examples = collect_examples(tally, draft.clauses, manifest.file_names)
    draft.write_examples(examples, fetch_words(examples, rules, reader))
    draft.write_inputs(recipe, rules.sources, rule_records(rules, tally))
    recipe.save()
    version = draft.publish(manifest)
    return version, True, _compared(version, rules, reader)


def _compared(version: Version, rules: RuleSet, reader: CorpusReader) -> Comparison | None:
    """While the corpus is at hand, store sentences that show what moved."""
    found = since_previous(version)
    if found and len(wanted := wanted_examples(found.found)):
        Store(version.lexicon).add(fetch_words(wanted, rules, reader))
    return found


def _equal_latest(lexicon: Path, manifest: Manifest) -> Version | None:
    """Return the latest version if it is this one, and sound."""
    if not (numbers := version_numbers(lexicon)):
        return None
    latest = Version(lexicon, numbers[-1])
    return latest if latest.is_sound() and latest.manifest.same_lexicon(manifest) else None
