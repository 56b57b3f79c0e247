"""Apply marked sheets. Where reviewers differ, neither wins."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from lexc.errors import LexcError
from lexc.lexicon.version import Version
from lexc.match.entry_key import EntryKey
from lexc.review.clause_index import index_of
from lexc.review.ledger import Ledger
from lexc.review.log import Edit, Log, Origin, digest_of, open_log, unreplaced
from lexc.review.placement import Placed, Topic
from lexc.review.queue import review_queue
from lexc.review.recipe_verdicts import read_recipe_into
from lexc.review.sheet import (
    COLUMNS,
    EXAMPLES,
    UNDO,
    as_sheet,
    fingerprint,
    has_other_tabs,
    state,
)
from lexc.review.verdicts import Conflict, Standing, Verdicts
from lexc.review.votes import SheetReader, Vote, refuse
from lexc.system.outputs import check_outside_versions
from lexc.system.tables import read_grid
from lexc.system.text import replace_file
from lexc.valency.entries import Decision

_QUOTED_UNDO = {f"{left}{UNDO}{right}" for left, right in ('""', "''", "“”", "‘’")}


@dataclass(frozen=True)
class Agreement:
    """Of two reviewers, on the entries that `both` judged. Cohen's `kappa` may be undefined."""

    reviewers: tuple[str, str]
    both: int
    agreed: int
    kappa: float | None

    @classmethod
    def of(cls, reviewers: tuple[str, str], pairs: Sequence[tuple[object, object]]) -> "Agreement":
        first, second = (Counter(side) for side in zip(*pairs, strict=True))
        agreed = sum(one == other for one, other in pairs)
        size = len(pairs)
        chance = sum(first[value] * second[value] for value in first) / size**2
        kappa = (agreed / size - chance) / (1 - chance) if chance < 1 else None
        return cls(reviewers, size, agreed, kappa)


@dataclass
class Outcome:
    """`recorded` counts the cells that changed something, by column.

    `replaced` has each verdict that took the place of its opposite, as it was before. `outdated`
    counts the cells that were applied before, and have been overruled since. `unprinted` has the
    rejected entries that were given a gloss or pin.
    """

    recorded: Counter[str] = field(default_factory=Counter)
    replaced: list[Decision] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    agreements: list[Agreement] = field(default_factory=list)
    outdated: int = 0
    unprinted: list[EntryKey] = field(default_factory=list)


@dataclass(frozen=True)
class _Author:
    """Whose a vote is. One who is known only by a file's name is told apart by its `folder`."""

    name: str
    folder: str | None = None
    long_name: str | None = None

    @property
    def signature(self) -> str:
        return self.long_name or self.name

    def wrote(self, edit: Edit) -> bool:
        folder = edit.origin and edit.origin.folder
        return self.is_namesake(edit) and (None in (folder, self.folder) or folder == self.folder)

    def is_namesake(self, edit: Edit) -> bool:
        return edit.by == self.name or (edit.by or "").endswith(f"/{self.name}")


class _Cast(NamedTuple):
    """A vote, who gave it, and the edit that it became."""

    vote: Vote
    name: str
    edit: Edit


def apply_sheets(
    latest: Version, sheets: Sequence[Path], reviewer: str | None, encoding: str | None
) -> Outcome:
    """Record all the marks of some sheets, or if a cell is bad, none."""
    if reviewer and sheets[1:]:
        raise LexcError("several sheets cannot have one reviewer", "name each file for its own")
    with open_log(latest.lexicon) as log:
        return _Application(log, latest).run(sheets, reviewer, encoding)


class _Application:
    """Turns votes into edits. Those of sheets that are applied together do not see each other."""

    def __init__(self, log: Log, latest: Version) -> None:
        read_recipe_into(log)
        self._log = log
        self._latest = latest
        self._ledger = cache(partial(Ledger, log))
        self.has_news = False

    def run(self, sheets: Sequence[Path], reviewer: str | None, encoding: str | None) -> Outcome:
        reader = SheetReader(self._latest, encoding)
        by_sheet = {path: reader.votes(path, reviewer) for path in sheets}
        refuse(reader.problems)
        before = self._ledger(self._latest).verdicts
        votes = [vote for some in by_sheet.values() for vote in some]
        ledgers = [self._ledger(version) for version in {vote.version for vote in votes}]
        known = set(self._log.edits)
        cast: list[_Cast] = []
        for path, some in by_sheet.items():
            of_file = self._author_of(path, sheets, some)
            for vote in some:
                author = _Author(vote.reviewer) if vote.reviewer else of_file
                edit = self._cast(vote, author, known)
                cast.append(_Cast(vote, author.signature, edit))
        refuse(self._accept_merges([cell for cell in cast if cell.edit.id not in known]))
        for ledger in ledgers:
            ledger.close()
        return _outcome(cast, before, Verdicts(self._log, index_of(self._latest)))

    def _author_of(self, path: Path, sheets: Sequence[Path], votes: list[Vote]) -> _Author:
        """Two files of one name are two reviewers, and then their folders are named too."""
        folder = path.resolve().parent
        place = folder
        with suppress(ValueError):
            place = Path(os.path.relpath(folder, self._latest.lexicon.resolve()))
        author = _Author(path.stem, digest_of(place.as_posix()))
        unseen = (
            placed.edit
            for vote in votes
            for placed in self._standing(vote).edits
            if not self._was_shown(vote, placed)
        )
        has_twin = any(other.stem == path.stem and other != path for other in sheets)
        if has_twin or any(author.is_namesake(edit) and not author.wrote(edit) for edit in unseen):
            return _Author(author.name, author.folder, f"{folder.name}/{path.stem}")
        return author

    def _standing(self, vote: Vote) -> Standing:
        return self._ledger(vote.version).verdicts[vote.topic]

    def _was_shown(self, vote: Vote, placed: Placed) -> bool:
        if placed.value and vote.saw == fingerprint(placed.value):
            return True
        if vote.example:
            return not placed.value
        verdict = self._ledger(vote.version).verdicts.verdict(vote.topic.key)
        return vote.saw == state(verdict, vote.column)

    def _cast(self, vote: Vote, author: _Author, known: set[str]) -> Edit:
        """Return the edit that a cell gives, or gave when the sheet was last applied."""
        place = digest_of(vote.stamp, *vote.topic)
        origin = Origin(kind="sheet", place=place, text=digest_of(vote.value), folder=author.folder)
        from_cell = [edit for edit in self._log.read_from(place) if edit.id in known]
        by_author = list(filter(author.wrote, from_cell))
        for edit in unreplaced(by_author or filter(author.is_namesake, from_cell)):
            if edit.origin and edit.origin.text == origin.text:
                return edit
        standing = self._standing(vote)
        value = self._meaning(vote, standing)
        # A copy of a sheet under another name must not bring back what was withdrawn either.
        repeated = {edit.id for edit in from_cell if edit.value == value and edit not in by_author}
        seen = []
        disputed = []
        for placed in standing.edits:
            is_own = placed.applies and author.wrote(self._log.original(placed.edit))
            if not placed.value and value and repeated & self._log.ancestors(placed.edit):
                disputed.append(placed.edit.id)
            elif is_own or self._was_shown(vote, placed):
                seen.append(placed)
            elif placed.value and placed.value != value:
                disputed.append(placed.edit.id)
        self.has_news = True
        return self._ledger(vote.version).put(
            vote.topic,
            value,
            seen,
            also_replaces=[edit.id for edit in unreplaced(by_author)],
            by=author.signature,
            example=vote.example,
            new=value == "accept" and any(placed.edit.new for placed in standing.holding),
            disputes=tuple(disputed),
            origin=origin,
        )

    def _meaning(self, vote: Vote, standing: Standing) -> str | None:
        """Where there is no text to withdraw, *undo* is itself the gloss or note."""
        is_text = vote.topic.part in ("gloss", "note")
        if is_text and vote.value.casefold() in _QUOTED_UNDO:
            return vote.value[1:-1]
        if vote.value.casefold() != UNDO:
            return vote.value
        had_text = vote.saw != fingerprint(None) if vote.saw else bool(standing.edits)
        return vote.value if is_text and not had_text else None

    def _accept_merges(self, cast: Iterable[_Cast]) -> list[LexcError]:
        merges = [cell for cell in cast if cell.vote.column == "merge"]
        values = defaultdict(set)
        for vote, _, edit in merges:
            values[vote.topic].add(edit.value)
        problems = []
        for vote, name, edit in merges:
            if edit.value and len(values[vote.topic]) == 1 and not edit.disputes:
                try:
                    for key in (edit.key, edit.key._replace(frame=edit.value)):
                        self._ledger(vote.version).accept_for_merge(key, by=name)
                except LexcError as error:
                    problems.append(LexcError(f"{vote.row.cell('merge')}: {error.message}"))
        return problems


def _outcome(cast: list[_Cast], before: Verdicts, after: Verdicts) -> Outcome:
    outcome = Outcome()
    places = {placed.edit.id: placed for placed in after.placed() if not placed.is_held}
    columns: dict[Topic, str] = {}
    judged: dict[Topic, dict[str, str]] = defaultdict(dict)
    for vote, name, edit in cast:
        placed = places.get(edit.id)
        topic = placed.topic if placed else vote.topic
        if placed:
            columns[topic] = vote.column
        elif after[topic].value != edit.value:
            outcome.outdated += 1
        if vote.column == "verdict" and edit.value:
            # Whoever judged the entry unseen by this reviewer is a second opinion too.
            for earlier in before[topic].holding:
                if vote.saw != fingerprint(earlier.value):
                    judged[topic].setdefault(earlier.edit.by or "the recipe", str(earlier.value))
            judged[topic][name] = edit.value
    for topic, column in columns.items():
        old = before[topic]
        new = after[topic]
        if new.conflict:
            outcome.conflicts.append(new.conflict)
        elif (old.value, old.doubts) != (new.value, new.doubts):
            outcome.recorded[column] += 1
            if column == "verdict" and old.value and new.value not in (None, old.value):
                outcome.replaced.append(before.verdict(topic.key))
            if column in ("gloss", "pin") and after.verdict(topic.key).is_unprinted:
                outcome.unprinted.append(topic.key)
    outcome.agreements = _agreements(judged.values())
    return outcome


def _agreements(entries: Iterable[dict[str, str]]) -> list[Agreement]:
    """`entries` has each one's verdicts by their reviewers."""
    pairs: dict[tuple[str, str], list[tuple[object, object]]] = defaultdict(list)
    for verdicts in entries:
        for one, other in combinations(sorted(verdicts), 2):
            pairs[one, other].append((verdicts[one], verdicts[other]))
    return [Agreement.of(names, pairs[names]) for names in sorted(pairs)]


def write_sheet(
    version: Version,
    path: Path,
    lemmas: Iterable[str],
    limit: int | None,
    reviewer: str | None,
    *,
    undecided: bool,
) -> int:
    """Write the entries to review as a sheet, and return their number."""
    suffix = path.suffix.lower()
    if suffix not in (".xlsx", ".csv"):
        raise LexcError(f"cannot write {path}", "name a file that ends in .xlsx or .csv")
    check_outside_versions(path)
    if path.is_file() and path.stat().st_size and not _is_spent(path, version):
        raise LexcError(
            f"{path} would be lost: it holds something that has not been applied",
            "name another output, or remove that file first",
        )
    queue = review_queue(version, list(lemmas), limit, EXAMPLES, undecided=undecided)
    replace_file(path, as_sheet(queue, version, Log(version.lexicon).digest(), suffix, reviewer))
    return len(queue)


def _is_spent(path: Path, version: Version) -> bool:
    """Whether the log has all that was written on the sheet."""
    with suppress(LexcError):
        header = tuple(filter(None, next(iter(read_grid(path).values()), [])))
        if header == COLUMNS and not has_other_tabs(path):
            trial = _Application(Log(version.lexicon), version)
            outcome = trial.run([path], None, None)
            return not (trial.has_news and (outcome.recorded or outcome.conflicts))
    return False
