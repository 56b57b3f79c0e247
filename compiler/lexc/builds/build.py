"""Build the next version of a lexicon."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import cast

import polars as pl

from lexc import __version__
from lexc.builds.compute import ComputedSnapshot, compute_recipe
from lexc.builds.examples import write_examples
from lexc.corpus.corpus import Corpus
from lexc.corpus.options import Reading, remembered
from lexc.diff.comparison import Comparison, since_previous
from lexc.errors import LexcError
from lexc.lexicon.draft import Draft, draft_folder, locked, share_clauses
from lexc.lexicon.manifest import Manifest, edits_digest
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.store import Store
from lexc.lexicon.version import (
    DEFAULT_FOLDER,
    DamagedError,
    Version,
    check_not_a_space,
    latest_version,
    lexicon_folder,
    version_numbers,
)
from lexc.match.entry_key import EntryKey
from lexc.model.frame_reader import parse_filter
from lexc.model.packs import Pack, bundled_packs, find_pack
from lexc.report.changes import Changes
from lexc.review.builds import log_answers, log_recipe_verdicts
from lexc.senses.counts import SenseTotals, sense_totals
from lexc.system.outputs import RECIPE_FILE
from lexc.system.process import release_memory
from lexc.system.shell import shell_command
from lexc.system.workers import Workers
from lexc.valency.entries import Decision, Summary, doubtful_headwords

Compare = Callable[[], Comparison | None]


@dataclass(frozen=True)
class Build:
    """`is_new` is False if the latest version already had these inputs and entries.

    `comparison` is with the version before, if this one is new. `from_recipe` has the parser,
    scheme and filter that were not given, but remembered. `rules` says which pack was used, if a
    bundled one has its name. Of parsed text, it lists the headwords that may be no words, the
    commonest first, and counts the verbs that head no clause by the rule that says so.
    """

    lexicon: Path
    version: int
    is_new: bool
    is_bilingual: bool
    sentences: int
    words: int
    skipped: int
    summary: Summary
    report: Path | None
    comparison: Comparison | None
    from_recipe: dict[str, str]
    rules: str | None
    moved_verdicts: list[tuple[EntryKey, EntryKey]]
    verdicts_to_review: list[Decision]
    senses: SenseTotals | None
    doubtful_headwords: list[str]
    verbs_without_clause: dict[str, int]


@contextmanager
def changed_recipe(
    output: Path, filter: str | None, *, is_bilingual: bool | None
) -> Iterator[Recipe]:
    """Hold a lexicon while its recipe gets new inputs, or with `is_bilingual` None, gets none."""
    folder = lexicon_folder(output)
    if filter is not None:
        parse_filter(filter, "--filter")
    with locked(folder):
        recipe = Recipe(folder)
        if not recipe.path.exists():
            _check_first_build(folder)
        elif recipe.is_bilingual and is_bilingual is False:
            raise LexcError(f"{folder} is a bilingual lexicon", "change it with `lexc align`")
        elif is_bilingual and not recipe.is_bilingual:
            raise LexcError(f"{folder} is a lexicon of one language", "name another with `-o`")
        recipe.update(filter=filter)
        yield recipe


def put_inputs(recipe: Recipe, pack: Pack | None, corpus: Corpus) -> None:
    if not (recipe.path.exists() or (pack and corpus.named)):
        raise LexcError(
            f"{recipe.folder} has no recipe yet", "start one: lexc build RULES CORPUS..."
        )
    recipe.update(rules=pack)
    if corpus.named:
        has_parser = bool(corpus.reading.get("parser"))
        recipe.set_corpora(corpus.kept_in(recipe.folder), with_parser=has_parser)
    recipe.update(**remembered(corpus.reading))
    if corpus.named:
        recipe.choose_parser()


def recipe_folders() -> list[Path]:
    recipes = sorted(DEFAULT_FOLDER.glob(f"[!.]*/{RECIPE_FILE}"))
    if not recipes:
        raise LexcError(
            f"there is no recipe under {DEFAULT_FOLDER}/", "start one: lexc build RULES CORPUS..."
        )
    return [recipe.parent for recipe in recipes]


def build_recipe(recipe: Recipe, message: str | None, report: bool, running: Reading) -> Build:
    """The recipe is saved only if the build succeeds."""
    # A mistake in the verdicts should not wait for the end of a long build.
    recipe.verdicts()
    log_answers(recipe)
    workers = Workers(running.get("workers"))
    with draft_folder(recipe.folder) as folder:
        draft = Draft(recipe.folder, folder)
        snapshot = compute_recipe(recipe, how_to_run(running), draft.clauses)
        manifest = _manifest(snapshot, draft, message)
        version = _equal_latest(recipe.folder, manifest)
        is_new = version is None
        if version is None:
            _write_version(snapshot, draft, manifest, recipe, workers)
        recipe.save()
        if version is None:
            version = draft.publish(manifest)
            version.keep_entries(snapshot.entries)
    log_recipe_verdicts(recipe)
    release_memory()
    if recipe.was_edited_meanwhile and (warn := running.get("on_warning")):
        again = f"{recipe.path} was edited during the build; build again to apply that edit"
        warn(again)
    # Most of a report needs no comparison, so the two are made side by side.
    with workers.threads() as beside:
        comparing = beside.submit(_compared, version, snapshot) if is_new else None
        try:
            page = _report(version, comparing.result if comparing else None) if report else None
        finally:
            comparison = comparing.result() if comparing else None
    records = version.manifest.corpora
    return Build(
        lexicon=recipe.folder,
        version=version.number,
        is_new=is_new,
        is_bilingual=version.manifest.bilingual,
        sentences=sum(record.sentences for record in records),
        words=sum(record.words for record in records),
        skipped=sum(record.skipped for record in records),
        summary=version.manifest.summary,
        report=page,
        comparison=comparison,
        rules=_which_pack(recipe),
        from_recipe=recipe.not_given(),
        moved_verdicts=snapshot.verdicts.moved,
        verdicts_to_review=snapshot.verdicts.to_review,
        senses=sense_totals(version) if version.manifest.senses_sha256 else None,
        doubtful_headwords=doubtful_headwords(snapshot.entries),
        verbs_without_clause=snapshot.matches.verbs_without_clause,
    )


def _which_pack(recipe: Recipe) -> str | None:
    pack = find_pack(recipe.settings().rules, recipe.folder)
    if recipe.is_bilingual or pack.name not in bundled_packs():
        return None
    yours = f"your {os.path.normpath(pack.path)}, not the bundled `{pack.name}`"
    return f"the bundled `{pack.name}`" if pack.bundled else yours


def _report(version: Version, compare: Compare | None) -> Path:
    from lexc.report.site import current_report

    try:
        return current_report(version) or report_with_changes(version, compare)
    except (OSError, LexcError) as error:
        cause, *hints = (
            error.args if isinstance(error, LexcError) else [f"{error.filename}: {error.strerror}"]
        )
        raise LexcError(
            f"{version} is built and stored, but its report could not be written: {cause}",
            *hints,
            f"once that is mended: {shell_command('lexc', 'report', version.lexicon)}",
        ) from None


def report_with_changes(
    version: Version, compare: Compare | None = None, folder: Path | None = None
) -> Path:
    """Write a version's report. `compare` gives its comparison, if that is under way already."""
    from lexc.report.site import write_report

    def find_changes() -> Changes | None:
        comparison = compare() if compare else since_previous(version)
        return comparison.for_page() if comparison else None

    return write_report(version, find_changes, folder)


def how_to_run(options: Reading) -> Reading:
    """Leave out the options that the recipe remembers, so that its own apply."""
    kept = {name: value for name, value in options.items() if name not in remembered(options)}
    return cast(Reading, kept)


def _check_first_build(folder: Path) -> None:
    check_not_a_space(folder)
    if "@" in folder.name and version_numbers(
        folder.with_name(folder.name.rpartition("@")[0] or "_")
    ):
        raise LexcError(
            f"{folder} names a version, and a version never changes", "leave out the `@`"
        )


def _manifest(snapshot: ComputedSnapshot, draft: Draft, message: str | None) -> Manifest:
    """Write the entries and constructions, whose digests tell whether anything has changed."""
    decisions = snapshot.verdicts.decisions
    return Manifest(
        **dict(snapshot.manifest),
        lexc=__version__,
        created=datetime.now(UTC).replace(microsecond=0),
        message=message,
        decisions=decisions,
        edits_sha256=edits_digest(decisions),
        summary=snapshot.summary,
        entries_sha256=draft.write_entries(snapshot.entries),
        constructions_sha256=draft.write_constructions(snapshot.constructions),
    )


def _equal_latest(lexicon: Path, manifest: Manifest) -> Version | None:
    """Return the latest version if it is this one, and sound."""
    latest = latest_version(lexicon)
    with suppress(DamagedError):
        if latest and latest.manifest.same_lexicon(manifest) and latest.is_sound():
            return latest
    return None


def _write_version(
    snapshot: ComputedSnapshot, draft: Draft, manifest: Manifest, recipe: Recipe, workers: Workers
) -> None:
    matches = snapshot.matches
    draft.write_files(snapshot.further_files)
    with workers.threads() as beside:
        alternations = beside.submit(draft.write_alternations, snapshot)
        write_examples(matches, draft, manifest, workers)
        alternations.result()
    draft.write_inputs(recipe, matches, snapshot.rule_records(matches.tally))
    share_clauses(draft.clauses, draft.lexicon, workers)


def _compared(version: Version, snapshot: ComputedSnapshot) -> Comparison | None:
    """Compare with the version before, and store sentences that show what moved."""
    comparison = since_previous(version)
    wanted = comparison.routing.wanted_examples() if comparison else pl.DataFrame()
    if len(wanted):
        store = Store(version.lexicon)
        store.add(snapshot.matches.words(store.lacking(wanted)))
    return comparison
