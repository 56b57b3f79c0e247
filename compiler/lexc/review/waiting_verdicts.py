"""The verdicts of today, set against those that a version was built with."""

from contextlib import suppress
from copy import copy
from pathlib import Path

import polars as pl

from lexc.errors import LexcError, Warn, listed
from lexc.lexicon.good_examples import CLAUSE_KEY, clause_key_text, is_cited
from lexc.lexicon.version import Version, open_version, split_version, version_numbers
from lexc.match.entry_key import EntryKey
from lexc.review.builds import amendments_in
from lexc.review.clause_index import index_of
from lexc.review.log import Log
from lexc.review.recipe_verdicts import read_recipe_into
from lexc.review.senses import sense_edits
from lexc.review.verdicts import Verdicts
from lexc.senses.inventory import inventory_of
from lexc.system.shell import shell_command
from lexc.valency.entries import Decision, judged_again


def current_verdicts(version: Version) -> list[Decision]:
    """Return all that the log and the recipe now say of a version's entries."""
    return verdicts_on(version).all()


def verdicts_on(version: Version) -> Verdicts:
    log = Log(version.lexicon)
    read_recipe_into(log)
    return Verdicts(log, index_of(version))


def waiting_verdicts(version: Version, verdicts: list[Decision]) -> dict[EntryKey, Decision]:
    """Return those that the version was not built with. One that was withdrawn is blank."""
    now = {verdict.key: verdict for verdict in verdicts}
    built = {verdict.key: verdict.content for verdict in version.manifest.decisions}
    every = (now.get(key) or Decision(**key._asdict()) for key in sorted({*built, *now}))
    return {v.key: v for v in every if v.content != built.get(v.key, {})}


def is_latest(version: Version) -> bool:
    return version.number == version_numbers(version.lexicon)[-1]


def _as_edited(version: Version, warn: Warn) -> Version:
    """Return a version with the verdicts that wait for a build, so that none goes unheeded."""
    said = verdicts_on(version)
    verdicts = said.all()
    build = shell_command("lexc", "build", "-o", version.lexicon)
    if amendments_in(said) != version.manifest.amendments:
        warn(f"only a build can respell a headword or take a clause out of the counts: {build}")
    version = _with_waiting_senses(version, said, warn)
    if not waiting_verdicts(version, verdicts):
        return version
    edited = with_verdicts(version, verdicts, judged_entries(version, verdicts))
    lacking = _pins_not_stored(version, verdicts)
    if lacking:
        warn(f"only a build can fetch the pinned {listed(lacking)}: {build}")
    return edited


def judged_entries(version: Version, verdicts: list[Decision]) -> pl.DataFrame:
    from lexc.model.frame_reader import parse_filter

    settings = parse_filter(version.manifest.filter)
    return judged_again(version.entries, version.pairs, settings, verdicts)


def with_verdicts(version: Version, verdicts: list[Decision], entries: pl.DataFrame) -> Version:
    """Return a copy that has these verdicts, and the `entries` as they leave them."""
    edited = copy(version)
    edited.entries = entries
    edited.manifest = version.manifest.model_copy(update={"decisions": verdicts})
    return edited


def _with_waiting_senses(version: Version, said: Verdicts, warn: Warn) -> Version:
    edits = sense_edits(said, version.manifest.amendments.spellings)
    if version.manifest.bilingual or edits == inventory_of(version).edits:
        return version
    # This needs the corpus and the rules, for which other commands should not wait.
    from lexc.review.waiting_senses import with_sense_edits

    return with_sense_edits(version, edits, warn)


def _pins_not_stored(version: Version, verdicts: list[Decision]) -> list[str]:
    stored = version.examples(pl.col("of_entry"), is_cited(verdicts, "pin"), columns=["priority"])
    keys = set(map(clause_key_text, stored.select(CLAUSE_KEY).to_series()))
    cited = [Decision.cited(example) for verdict in verdicts for example in verdict.pin]
    in_corpus = index_of(version).locate({key for _, key in cited if key})
    return [name for name, key in cited if key in in_corpus and key not in keys]


def open_edited(lexicon: str | Path, warn: Warn) -> Version:
    """Open a lexicon to publish it. Only a version that is named by its number stays as built."""
    version = open_version(lexicon)
    _, number = split_version(Path(lexicon).expanduser())
    if number is None:
        return _as_edited(version, warn)
    if verdicts_since(version):
        warn(f"{version} is given as it was built; {version.lexicon} has the later verdicts too")
    return version


def verdicts_since(version: Version) -> list[Decision]:
    """Return those that wait for a build, if this is the latest version."""
    # A version opens whatever has become of its recipe and its log.
    with suppress(LexcError):
        if is_latest(version):
            return list(waiting_verdicts(version, current_verdicts(version)).values())
    return []
