"""Open a version of format 1 as one of today's."""

import hashlib
from collections import Counter
from collections.abc import Callable
from functools import cached_property

import polars as pl

from lexc.lexicon.manifest import file_digests
from lexc.lexicon.version import CLAUSES, DamagedError, Version
from lexc.match.clause_table import NOT_IN_DOUBT, StoredClauses
from lexc.match.entry_key import LEMMA_FRAME, EntryKey, keys_of
from lexc.match.frame_columns import SHAPE
from lexc.model.frames import VERB
from lexc.system.cached_results import source_of
from lexc.valency.alternations import MIN_COUNT


class FirstFormatVersion(Version):
    """It had only verbs, no candidates, no `order` among its rules, and examples at random."""

    records_order = False
    ranks_examples = False

    @cached_property
    def entries(self) -> pl.DataFrame:
        return super().entries.with_columns(category=pl.lit(VERB))

    @cached_property
    def clauses(self) -> StoredClauses:
        self.check(CLAUSES)
        return _ClausesWithoutCandidates(self.folder / CLAUSES, self.manifest.shards)

    @property
    def unmarked_new_entries(self) -> set[EntryKey]:
        return set(keys_of(self.entries.filter(count=0)))

    @property
    def digest_without_verdicts(self) -> str:
        """Its manifest has too few digests to go by."""
        return source_of(self.manifest, file_digests(self.folder))

    def check(self, *parts: str) -> None:
        """It lists few digests, so its files are checked against each other."""
        for part in parts or _CHECKS:
            if part in _CHECKS and part not in self._checked:
                # A check reads the part that it checks.
                self._checked.add(part)
                try:
                    with self._damaged_if_failing(part):
                        _CHECKS[part](self)
                except DamagedError:
                    self._checked.remove(part)
                    # What it has read must not be taken for sound.
                    vars(self).pop(part.partition(".")[0], None)
                    raise


class _ClausesWithoutCandidates(StoredClauses):
    def scan(self, shard: int, part: str) -> pl.LazyFrame:
        table = super().scan(shard, part)
        return table.with_columns(NOT_IN_DOUBT) if part == "slots" else table


def _require(holds: object) -> None:
    if not holds:
        raise ValueError


def _counts(version: Version) -> set[tuple[str, str, int]]:
    return set(version.entries.filter(pl.col("count") > 0).select("lemma", SHAPE, "count").rows())


def _entries(version: Version) -> None:
    content = (version.folder / "entries.jsonl").read_bytes().replace(b"\r\n", b"\n")
    _require(hashlib.sha256(content).hexdigest() == version.manifest.entries_sha256)


def _constructions(version: Version) -> None:
    found = version.constructions
    if found is not None:
        digest = hashlib.sha256(
            found.drop("examples", "documents", "dispersion").write_ndjson().encode()
        ).hexdigest()
        _require(digest == version.manifest.constructions_sha256)


def _alternations(version: Version) -> None:
    """Of rivals for the same two frames, the fillers chose; all others must be there."""
    seen = version.entries.filter("accepted", pl.col("count") >= MIN_COUNT)
    frames = seen.select("lemma", "frame", "count", SHAPE)
    other = frames.select("lemma", other_frame="frame", other_count="count", other="shape")
    possible = version.pairs.join(frames, on=LEMMA_FRAME).join(other, on=["lemma", "other"])
    names = version.alternations.drop("weight").columns
    certain = possible.filter(pl.len().over(*LEMMA_FRAME, "other") == 1)
    stored = set(version.alternations.select(names).rows())
    _require(set(certain.select(names).rows()) <= stored <= set(possible.select(names).rows()))


def _pairs(version: Version) -> None:
    strangers = version.pairs.join(version.entries.with_columns(SHAPE), on=LEMMA_FRAME, how="anti")
    _require(version.manifest.bilingual or strangers.is_empty())


def _examples(version: Version) -> None:
    found = version.examples(
        pl.col("of_entry"), pl.col("rejected_by").is_null(), columns=LEMMA_FRAME
    )
    _require(set(found.rows()) == {(lemma, shape) for lemma, shape, _ in _counts(version)})


def _clauses(version: Version) -> None:
    counts = Counter[tuple[str, str]]()
    hits = Counter[tuple[str, str]]()
    for table in version.clauses:
        allowed = table.clauses.filter(pl.col("rejected_by").is_null())
        counts.update({(a, b): n for a, b, n in allowed.group_by(LEMMA_FRAME).len().rows()})
        hits.update(
            {(a, b): n for a, b, n in table.touches().group_by("kind", "name").len().rows()}
        )
    _require({(*key, count) for key, count in counts.items()} == _counts(version))
    _require(hits == {(rule.kind, rule.name): rule.hits for rule in version.rules if rule.hits})


def _rule_files(version: Version) -> None:
    records = [rule for rule in version.rules if rule.digest and rule.kind != "dictionary"]
    folder = version.folder / "rules"
    texts = {file: (folder / file).read_text("utf-8") for file in {rule.file for rule in records}}
    _require(all(rule.text in texts[rule.file] for rule in records))


_CHECKS: dict[str, Callable[[Version], None]] = {
    "entries.jsonl": _entries,
    "constructions.jsonl": _constructions,
    "pairs.parquet": _pairs,
    "alternations.jsonl": _alternations,
    "examples": _examples,
    "clauses": _clauses,
    "rules": _rule_files,
}
