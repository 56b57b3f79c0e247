"""A rule's hits and an example, from the latest version of a lexicon that was built with it."""

import re
from pathlib import Path

import polars as pl

from lexc.editor.hover import Usage
from lexc.editor.project import OpenPack, Project, RecipeUse, file_of
from lexc.errors import LexcError
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.manifest import RuleRecord
from lexc.lexicon.version import Version, open_version, version_numbers
from lexc.model.parser import parse
from lexc.model.source import Findings, Source, Syntax


def usage_of(project: Project, pack: OpenPack, rule: Syntax) -> Usage | str:
    """Return what the rule did, or why that is not known. The pack's own lexicons come first."""
    file = file_of(rule.span.source)
    built = [use for use in project.uses_near(file) if version_numbers(use.lexicon)]
    uses = [use for use in built if file in project.pack_at(use.pack).sources]
    versions = []
    reasons = []
    for use in uses:
        try:
            version = open_version(use.lexicon)
            rank = use.pack != pack.pack.path, -version.manifest.created.timestamp()
            versions.append((rank, version, use))
        except (LexcError, OSError) as error:
            reasons.append(str(error).partition("\n")[0])
    for _, version, use in sorted(versions, key=lambda found: found[0]):
        try:
            record = _record(version, use, rule, file)
            if record:
                has_changed = _has_changed(project.pack_at(use.pack), rule, record)
                counted = version.lexicon, version.number, record.hits or 0, has_changed
                return Usage(*counted, *_example(version, record))
            reasons.append(f"{version.lexicon.name}@v{version.number} was built without this rule")
        except (LexcError, OSError) as error:
            reasons.append(str(error).partition("\n")[0])
    return next(iter(reasons), "no lexicon has been built with these rules yet")


def _record(version: Version, use: RecipeUse, rule: Syntax, file: Path) -> RuleRecord | None:
    """Lines move and rules without a description are renumbered, so the text identifies it."""
    records = [r for r in version.rules if r.kind == rule.kind and r.hits is not None]
    if version.manifest.bilingual:
        sides = list(dict.fromkeys(r.name.partition("/")[0] for r in version.rules))
        records = [r for r in records if r.name.partition("/")[0] == sides[use.side]]
    records.sort(key=lambda record: -_shared_ending(record.file, file))
    same = [record for record in records if _plain(record.text) == _plain(rule.span.text)]
    if same:
        return same[0]
    present = {
        _plain(statement.span.text) for statement in parse(rule.span.source, Findings()).statements
    }
    edited = [
        record
        for record in records
        if _shared_ending(record.file, file)
        and _plain(record.text) not in present
        and _heads(record.text) == _heads(rule.span.text)
    ]
    return min(edited, key=lambda record: abs(record.line - rule.span.line), default=None)


def _shared_ending(stored: str, file: Path) -> int:
    pairs = zip(reversed(stored.split("/")), reversed(file.parts), strict=False)
    return next((n for n, (one, other) in enumerate(pairs) if one != other), stored.count("/") + 1)


def _plain(text: str) -> str:
    return re.sub(r"\s+", " ", text)


def _heads(text: str) -> list[set[str]]:
    statements = parse(Source("", text), Findings()).statements
    return [
        {w.text for w in syntax.children[:2] if w and w.kind.isupper()} for syntax in statements
    ]


def _has_changed(pack: OpenPack, rule: Syntax, record: RuleRecord) -> bool:
    """The digest also notices a change in the sets and patterns that it uses."""
    rules = pack.compiled.rules and pack.compiled.rules.whole
    if rules:
        place = file_of(rule.span.source), rule.span.start
        for compiled in rules.matching_rules:
            if (file_of(compiled.span.source), compiled.span.start) == place:
                return rules.digest_of(compiled) != record.digest
    return _plain(record.text) != _plain(rule.span.text)


def _example(
    version: Version, record: RuleRecord
) -> tuple[tuple[tuple[str, str | None], ...], str]:
    best = version.examples(pl.col("of_rules").list.contains(record.title)).head(1)
    if best.is_empty():
        return (), ""
    found = with_phrases(best, version.words(best["digest"])).row(0, named=True)
    phrases = tuple((phrase["text"], phrase["type"]) for phrase in found["phrases"])
    return phrases, f"{found['lemma']}: {found['frame']}"
