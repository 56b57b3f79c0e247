"""Compare two versions, or two lexicons."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from lexc.dataframes import PandasFrame, to_pandas
from lexc.diff.causes import RuleChange
from lexc.diff.changes import Diff, compare
from lexc.diff.groups import Group, Routing, group_changes
from lexc.lexicon.version import DamagedError, Version
from lexc.report.changes import Changes
from lexc.studies.groups import Groups

_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Comparison:
    found: Diff

    @property
    def changes(self) -> PandasFrame:
        """A row for each entry whose count or acceptance changed, the largest shift first."""
        return to_pandas(self.found.changes)

    @cached_property
    def routing(self) -> Routing:
        return Routing(self.found)

    @cached_property
    def groups(self) -> list[Group]:
        return [] if self.is_of_two_corpora else group_changes(self.routing)

    @cached_property
    def is_of_two_corpora(self) -> bool:
        """With hardly a sentence in common, nothing was added or removed: the texts differ."""
        moves, versions = self.found.moves.clauses, (self.found.before, self.found.after)
        return all(
            0 < _NEARLY_ALL * side.summary.found <= moves.filter(source=gone)["count"].sum()
            for side, gone in zip(versions, ("removed", "added"), strict=True)
        )

    @property
    def kind(self) -> str:
        """What to call the headwords: `verb`, another category, or `word` if there are several."""
        first, *others = {
            *self.found.before.manifest.categories,
            *self.found.after.manifest.categories,
        }
        return "word" if others else first

    @property
    def names(self) -> list[str]:
        """The shortest that tell the two sides apart."""
        versions = self.found.before, self.found.after
        choices = [[f"{v.lexicon.resolve().name} v{v.number}" for v in versions]]
        if self.is_of_two_corpora:
            choices = [
                [v.lexicon.resolve().name for v in versions],
                [v.manifest.where or ", ".join(v.manifest.file_names[:2]) for v in versions],
                *choices,
            ]
        choices.append(
            [
                f"{v.lexicon.resolve().parent.name}/{choice}"
                for v, choice in zip(versions, choices[-1], strict=True)
            ]
        )
        return next((choice for choice in choices if choice[0] != choice[1]), ["first", "second"])

    @cached_property
    def sides(self) -> Groups:
        versions = self.found.before, self.found.after
        return Groups.of_versions(dict(zip(self.names, versions, strict=True)))

    @property
    def _versions(self) -> tuple[Version, Version]:
        """A page quotes stored sentences, so only a comparison of stored versions has one."""
        before, after = self.found.before, self.found.after
        assert isinstance(before, Version)
        assert isinstance(after, Version)
        return before, after

    @property
    def idle_rules(self) -> list[RuleChange]:
        """The edits that gave no clause another frame."""
        blamed = {rule.title for group in self.groups for rule in group.rules}
        return [rule for rule in self.found.rules if rule.is_edit and rule.title not in blamed]

    def record(self) -> dict[str, Any]:
        return {
            "before": str(self.found.before),
            "after": str(self.found.after),
            "changes": self.found.changes.to_dicts(),
            "verbs": self.found.verbs.to_dicts(),
            "constructions": self.found.constructions.to_dicts(),
            "rules": list(map(asdict, self.found.rules)),
            "groups": [group.record() for group in self.groups],
            "two_corpora": self.is_of_two_corpora,
        }

    def html(self) -> str:
        """One page that needs no other file."""
        from lexc.report.site import changes_alone

        return changes_alone(self._versions[1], self.for_page())

    def for_page(self) -> Changes:
        found = self.found
        return Changes(
            versions=self._versions,
            names=self.names,
            ranking=self.sides.ranking() if self.is_of_two_corpora else None,
            groups=self.groups,
            idle=self.idle_rules,
            entries=found.shown_changes,
            verbs=found.verbs,
            constructions=found.constructions,
        )


def since_previous(version: Version) -> Comparison | None:
    """A damaged earlier version should not fail a build or a report."""
    with suppress(DamagedError):
        if version.previous:
            return Comparison(compare(version.previous, version))
    return None
