"""Compare two versions, or two lexicons."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexc.api.matching import to_pandas
from lexc.errors import LexcError
from lexc.lexicon.diff import Diff, compare
from lexc.lexicon.diff_groups import Group, group_changes
from lexc.lexicon.version import DamagedError, Version, open_version

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Comparison:
    found: Diff

    @property
    def changes(self) -> "pd.DataFrame":
        """A row for each entry whose count or acceptance changed, the largest shift first."""
        return to_pandas(self.found.changes)

    @cached_property
    def groups(self) -> list[Group]:
        return group_changes(self.found)

    def record(self) -> dict[str, Any]:
        return {
            "before": str(self.found.before),
            "after": str(self.found.after),
            "changes": self.found.changes.to_dicts(),
            "verbs": self.found.verbs.to_dicts(),
            "constructions": self.found.constructions.to_dicts(),
            "rules": list(map(asdict, self.found.rules)),
            "groups": list(map(asdict, self.groups)),
        }

    def html(self) -> str:
        """One page that needs no other file."""
        from lexc.report.site import diff_page

        return diff_page(self.found, self.groups)


def since_previous(version: Version) -> Comparison | None:
    """A damaged earlier version should not fail a build or a report."""
    with suppress(DamagedError):
        if version.previous:
            return Comparison(compare(version.previous, version))
    return None


def diff(before: str | Path, after: str | Path | None = None) -> Comparison:
    """With one version named, compare it with the one before it."""
    if after is not None:
        return Comparison(compare(open_version(before), open_version(after)))
    later = open_version(before)
    if later.previous is None:
        raise LexcError(f"{later} is the first version", "name a second lexicon to compare with")
    return Comparison(compare(later.previous, later))
