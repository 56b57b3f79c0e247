"""What a version records about itself and its rules."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel

from lexc.acquire.entries import Decision, Summary
from lexc.acquire.tally import Tally
from lexc.corpus.reader import CorpusFile
from lexc.model.rules import RuleSet

FORMAT = 1


class CorpusRecord(BaseModel):
    path: str
    digest: str
    sentences: int
    words: int
    skipped: int

    @classmethod
    def of(cls, file: CorpusFile, path: str) -> Self:
        counts = {"sentences": file.sentences, "words": file.words, "skipped": len(file.skipped())}
        return cls(path=path, digest=file.digest, **counts)


class Manifest(BaseModel):
    format: int = FORMAT
    lexc: str
    created: datetime
    message: str | None
    pack: str
    language: str | None
    rules_sha256: str
    corpora: list[CorpusRecord]
    parser: str | None
    conversion_sha256: str | None
    filter: str
    decisions: list[Decision]
    vector: list[str]
    shards: int
    summary: Summary
    entries_sha256: str

    def same_lexicon(self, other: "Manifest") -> bool:
        """Whether the same inputs gave the same entries. Names and order of files aside."""

        def essence(manifest: Manifest) -> tuple[object, ...]:
            corpora = sorted(corpus.digest for corpus in manifest.corpora)
            rules = manifest.rules_sha256, manifest.conversion_sha256
            return rules, corpora, manifest.filter, manifest.entries_sha256

        return essence(self) == essence(other)


class RuleRecord(BaseModel):
    """`hits` counts the clauses, or for rules about slots the slots, that the rule acted on."""

    kind: str
    name: str
    file: str
    line: int
    text: str
    hits: int | None

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}"


def rule_records(rules: RuleSet, tally: Tally) -> list[RuleRecord]:
    hits = {(kind, name): count for kind, name, count in tally.hits.iter_rows()}
    return [
        RuleRecord(
            kind=rule.kind,
            name=rule.name,
            file=rule.span.source.name,
            line=rule.span.line,
            text=rule.span.text,
            hits=None
            if rule.kind in ("frame", "alternation")
            else hits.get((rule.kind, rule.name), 0),
        )
        for rule in rules.rules
    ]
