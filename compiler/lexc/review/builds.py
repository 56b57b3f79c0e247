"""The part that the log plays in a build."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lexc.lexicon.manifest import Amendments
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.version import DamagedError, latest_version
from lexc.match.clause_table import MISPARSED, StoredClauses
from lexc.match.entry_key import EntryKey
from lexc.review.answers import read_answers_into
from lexc.review.clause_index import ClauseIndex, index_of
from lexc.review.log import LOG, Log, open_log, set_merge_rules
from lexc.review.recipe_verdicts import read_recipe_into
from lexc.review.verdicts import Verdicts
from lexc.valency.entries import Decision


@dataclass(frozen=True)
class Followed:
    """The verdicts as they apply to the clauses of a version in the making.

    `moved` has the entries of the latest version whose verdicts are now on others.
    """

    decisions: list[Decision]
    to_review: list[Decision]
    moved: list[tuple[EntryKey, EntryKey]]


def amendments_of(lexicon: Path, clauses: StoredClauses) -> Amendments:
    """Return the edits that change the clauses themselves, which are as the rules left them."""
    log = Log(lexicon)
    if not any(edit.part == "spelling" or edit.value == MISPARSED for edit in log.live()):
        return Amendments()
    return amendments_in(Verdicts(log, ClauseIndex(clauses)))


def amendments_in(verdicts: Verdicts) -> Amendments:
    cited = (Decision.cited(example) for verdict in verdicts.all() for example in verdict.misparsed)
    keys = sorted({key for _, key in cited if key})
    return Amendments(spellings=verdicts.spellings(), misparsed=keys)


def follow_verdicts(lexicon: Path, clauses: StoredClauses) -> Followed:
    """Place the lexicon's verdicts among new clauses. Nothing is written."""
    log = Log(lexicon)
    index = ClauseIndex(clauses)
    read_recipe_into(log, index)
    verdicts = Verdicts(log, index)
    decisions = verdicts.all()
    latest = latest_version(lexicon) if decisions else None
    moved = verdicts.moved_since(None)
    with suppress(DamagedError):
        if latest:
            is_same = _contents(latest.manifest.decisions) == _contents(decisions)
            moved = [] if is_same else verdicts.moved_since(Verdicts(log, index_of(latest)))
    return Followed(decisions, verdicts.to_review(), moved)


def _contents(verdicts: Sequence[Decision]) -> dict[EntryKey, object]:
    return {verdict.key: verdict.content for verdict in verdicts}


def log_answers(recipe: Recipe) -> None:
    """Before a build, bring the log and the table of answers into agreement."""
    table = recipe.answers_path
    if table.exists() or (recipe.folder / LOG).exists():
        with open_log(recipe.folder) as log:
            read_answers_into(log, table, recipe.settings().reading.get("encoding"))


def log_recipe_verdicts(recipe: Recipe) -> None:
    """After a build, record which clauses the verdicts in the recipe were applied to."""
    set_merge_rules(recipe.folder)
    if recipe.verdicts() or (recipe.folder / LOG).exists():
        with open_log(recipe.folder) as log:
            read_recipe_into(log)
