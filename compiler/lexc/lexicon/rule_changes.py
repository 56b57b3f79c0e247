"""Which rules differ between two versions, and which of them moved each clause."""

from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff

import polars as pl

from lexc.lexicon.manifest import RuleRecord
from lexc.lexicon.pairing import SIDES
from lexc.lexicon.version import Version

_DEFINITIONS = ("set", "pattern")
_INVENTORY = ("frame", "alternation")
# These say something about a clause, but leave its frame alone.
_HARMLESS = ("label", "resolve")


@dataclass(frozen=True)
class RuleChange:
    """`status` is `added`, `removed`, `edited` or `moved`. `diff` includes what the rule uses."""

    kind: str
    name: str
    status: str
    place: str
    diff: list[str]

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}"

    @property
    def is_of_inventory(self) -> bool:
        return self.kind in _INVENTORY


def changed_rules(before: Version, after: Version) -> list[RuleChange]:
    """A comment, a new layout or a new description is no change."""
    old, new = ([r for r in v.rules if r.kind not in _DEFINITIONS] for v in (before, after))
    was, now = ([rule.digest for rule in rules] for rules in (old, new))
    gone: dict[str, RuleRecord] = {}
    come: list[RuleRecord] = []
    for tag, i, j, k, m in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if tag != "equal":
            gone |= {rule.title: rule for rule in old[i:j]}
            come += new[k:m]
    texts = [_Texts(before), _Texts(after)]

    def change(earlier: RuleRecord | None, later: RuleRecord | None, status: str) -> RuleChange:
        rule = later or earlier
        assert rule
        diff = _text_diff(texts[0].of(earlier), texts[1].of(later), rule.title)
        return RuleChange(rule.kind, rule.name, status, f"{rule.file}:{rule.line}", diff)

    changes = []
    for rule in come:
        if earlier := gone.pop(rule.title, None):
            changes.append(
                change(earlier, rule, "moved" if earlier.digest == rule.digest else "edited")
            )
        else:
            changes.append(change(None, rule, "added"))
    return changes + [change(rule, None, "removed") for rule in gone.values()]


class _Texts:
    def __init__(self, version: Version) -> None:
        self._definitions: dict[str, list[str]] = {}
        for record in version.rules:
            if record.kind in _DEFINITIONS:
                self._definitions.setdefault(record.title, []).extend(record.text.split("\n"))

    def of(self, rule: RuleRecord | None) -> dict[str, list[str]]:
        """The lines of a rule, and of each definition that it uses."""
        if rule is None:
            return {}
        return {rule.title: rule.text.split("\n")} | {u: self._definitions[u] for u in rule.uses}


def _text_diff(old: dict[str, list[str]], new: dict[str, list[str]], title: str) -> list[str]:
    lines: list[str] = []
    for part in dict.fromkeys([title, *(used for used in new if used in old)]):
        hunks = list(unified_diff(old.get(part, []), new.get(part, []), n=2, lineterm=""))[2:]
        if hunks and part != title:
            lines.append(f"  # in {part}")
        lines += ["  …" if h.startswith("@@") else f"{h[0]} {h[1:]}" for h in hunks[1:]]
    return lines


def blame(
    moves: pl.DataFrame, versions: tuple[Version, Version], changes: list[RuleChange]
) -> pl.DataFrame:
    """Return the `move`s that changed rules acted on, each with their titles as `rules`.

    A rule that acted on other words than before is blamed ahead of one that only acted again.
    """
    titles = [change.title for change in changes if change.kind not in _HARMLESS]
    schema = {"move": pl.UInt32, "title": pl.String, "word": pl.Int32, "side": pl.String}
    touches = [pl.DataFrame(schema=schema)]
    for side, version in zip(SIDES, versions, strict=True):
        own = moves.select("move", shard=f"shard_{side}", clause=f"clause_{side}").drop_nulls()
        for (shard,), wanted in own.group_by("shard") if titles else ():
            found = version.clause_table(shard).only(wanted["clause"]).touches()
            found = found.with_columns(title=pl.format("{} {}", "kind", "name"), side=pl.lit(side))
            found = found.filter(pl.col("title").is_in(titles))
            touches.append(found.join(wanted, on="clause").select(*schema))
    differs = pl.col("differs")
    return (
        pl.concat(touches)
        .group_by("move", "title", "word")
        .agg(differs=pl.col("side").n_unique() == 1)
        .group_by("move")
        .agg(rules=pl.col("title").filter(differs == differs.max()).unique().sort())
    )
