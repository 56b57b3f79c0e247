"""What a version records about itself and its rules, and the digests that seal its files."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel
from xxhash import xxh3_128_hexdigest

from lexc.conllu.shard_plan import CorpusFile
from lexc.errors import LexcError
from lexc.model.frames import VERB
from lexc.model.rule_set import NAMED, Definition, RuleSet
from lexc.model.rules import Rule, Stage
from lexc.system.outputs import MANIFEST, SPACE_MANIFEST
from lexc.system.text import file_digest, write_file
from lexc.valency.entries import Decision, Summary
from lexc.valency.tally import Tally

FORMAT = 3


def without_folders(name: str) -> str:
    """What is passed on should not tell where a corpus, a pack or a `spacy:` model is kept."""
    if name.lower().startswith("stanza:"):
        return name
    return re.sub(r"(?is)^(spacy:)?.*/(?=.)", r"\1", name)


Name = Annotated[str, AfterValidator(without_folders)]


class CorpusRecord(BaseModel):
    path: Name
    digest: str
    sentences: int
    words: int
    skipped: int

    @classmethod
    def of(cls, file: CorpusFile) -> Self:
        counts = {"sentences": file.sentences, "words": file.words, "skipped": len(file.skipped())}
        return cls(path=file.path.name, digest=file.digest, **counts)


class Amendments(BaseModel):
    """Edits that change clauses: new `spellings` of lemmas, and the keys of `misparsed` ones."""

    spellings: dict[str, str] = {}
    misparsed: list[str] = []


def final_names(names: Mapping[str, str]) -> dict[str, str]:
    """Follow each name through its changes. Two logs that were merged can make a ring."""
    final = {}
    for name in names:
        passed = [name]
        while passed[-1] in names and passed[-1] not in passed[:-1]:
            passed.append(names[passed[-1]])
        ring = passed[passed.index(passed[-1]) :]
        final[name] = min(ring)
    return final


class Inputs(BaseModel):
    """What a lexicon is computed from, beside the verdicts on its entries."""

    pack: str
    language: str | None
    bilingual: bool = False
    rules_sha256: str
    corpora: list[CorpusRecord]
    parser: Name | None
    conversion_sha256: str | None
    filter: str
    vector: list[str]
    shards: int
    evidence_sha256: str | None = None
    categories: list[str] = [VERB]
    where: str | None = None
    by: str | None = None
    documents: int | None = None
    metadata_sha256: str | None = None
    amendments: Amendments = Amendments()
    embeddings: Name | None = None
    # Of all that declares senses, if anything does.
    senses_sha256: str | None = None

    @property
    def words(self) -> int:
        return sum(corpus.words for corpus in self.corpora)

    @property
    def file_names(self) -> list[str]:
        return [file.path + " (parsed)" * bool(self.parser) for file in self.corpora]


class Manifest(Inputs):
    """A stored version's inputs, with what came of them."""

    format: int = FORMAT
    lexc: str
    created: datetime
    message: str | None
    decisions: list[Decision]
    summary: Summary
    entries_sha256: str
    constructions_sha256: str | None
    edits_sha256: str | None = None
    files: dict[str, str] = {}

    @property
    def marks(self) -> list[tuple[str, tuple[str, ...], tuple[str, ...]]]:
        """The verdicts' pins and bans, with their lemmas. They take part in choosing examples."""
        return [(v.lemma, v.pin, v.ban) for v in self.decisions if v.pin or v.ban]

    def same_lexicon(self, other: "Manifest") -> bool:
        """Whether the same inputs gave the same entries. Names and order of files aside."""

        def essence(manifest: Manifest) -> tuple[object, ...]:
            digests = (value for name, value in manifest if name.endswith("_sha256"))
            corpora = sorted(corpus.digest for corpus in manifest.corpora)
            settings = manifest.filter, manifest.by, manifest.amendments, manifest.embeddings
            return *settings, corpora, *digests

        return essence(self) == essence(other)


def edits_digest(verdicts: Sequence[Decision]) -> str | None:
    """Of the merges, glosses and other `edits`: they change a version, and not its entries."""
    edits = sorted(json.dumps([v.key.parts, v.edits]) for v in verdicts if v.edits)
    return hashlib.sha256("".join(edits).encode()).hexdigest() if edits else None


class RuleRecord(BaseModel):
    """`hits` counts the clauses, or for rules about slots the slots, that the rule acted on.

    Definitions have records too, with no `digest`; `uses` has the titles of the named ones.
    """

    kind: str
    name: str
    file: str
    line: int
    text: str
    hits: int | None = None
    digest: str | None = None
    uses: list[str] = []

    @classmethod
    def of(cls, part: Rule | Definition, prefix: str = "", **rest: Any) -> Self:
        place = {"file": part.span.source.name, "line": part.span.line}
        return cls.model_validate({"kind": part.kind, "name": prefix + part.name, **place, **rest})

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}"


def rule_records(rules: RuleSet, tally: Tally | None, prefix: str = "") -> list[RuleRecord]:
    hits = {(kind, name): count for kind, name, count in tally.hits.iter_rows()} if tally else {}
    written = [
        (found, _names_in(found.span.text)) for found in rules.definitions if found.kind in NAMED
    ]

    def uses(text: str) -> list[str]:
        names = _names_in(text)
        while more := {n for found, used in written if found.name in names for n in used} - names:
            names |= more
        return list(
            dict.fromkeys(f"{d.kind} {prefix}{d.name}" for d, _ in written if d.name in names)
        )

    return [
        RuleRecord.of(
            rule,
            prefix,
            text=rule.span.text,
            hits=hits.get((rule.kind, prefix + rule.name), 0)
            if rule.stage <= Stage.FRAME
            else None,
            digest=rules.digest_of(rule),
            uses=uses(rule.span.text),
        )
        for rule in rules.rules
    ] + [
        RuleRecord.of(found, prefix, text=found.text)
        for found in rules.definitions
        if found.kind != "order" or found.name in rules.categories
    ]


@lru_cache(maxsize=2048)
def _names_in(text: str) -> frozenset[str]:
    """The words that stand where a set, pattern, attribute or table can be named."""
    after = r"(?:@|\bin\s+|\w\.|(?<![-=])\[!?|\blookup\(\s*)([\w-]+)"
    places = after + r"|([\w-]+)\(|, !?([\w-]+)(?=[\]=!~])"
    return frozenset("".join(found) for found in re.findall(places, text))


_BINARY = (".parquet", ".npz", ".gz")


def file_digests(folder: Path, part: str = "") -> dict[str, str]:
    """Of a file or folder in a version, or of all. Hidden files are the system's, not lexc's."""
    found = (folder / part).rglob("[!.]*") if (folder / part).is_dir() else [folder / part]
    files = {file.relative_to(folder).as_posix(): file for file in sorted(found) if file.is_file()}
    return {n: _digest(file) for n, file in files.items() if n not in (MANIFEST, SPACE_MANIFEST)}


def _digest(file: Path) -> str:
    if file.suffix in _BINARY:
        return file_digest(file)
    # Git may have changed the line ends.
    return xxh3_128_hexdigest(file.read_bytes().replace(b"\r\n", b"\n"))


def check_files(folder: Path, listed: dict[str, str], part: str) -> None:
    """Raise `ValueError` if a file of this part is missing or changed, or would be misread."""
    wanted = {name: digest for name, digest in listed.items() if name.split("/")[0] == part}
    found = file_digests(folder, part)
    if {n: d for n, d in found.items() if n in wanted or n.endswith(_BINARY)} != wanted:
        raise ValueError


def write_manifest(path: Path, manifest: BaseModel) -> None:
    """Call this last, so that it lists all the files beside it."""
    content = manifest.model_dump(mode="json") | {"files": file_digests(path.parent)}
    text = json.dumps(content | {"seal": _seal(content)}, ensure_ascii=False, indent=1)
    write_file(path, text.encode())


def read_manifest(path: Path, name: object, known_format: int) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(path.read_bytes())
    if content["format"] > known_format:
        raise LexcError(
            f"{name} has format {content['format']}, and this lexc reads up to {known_format}",
            "upgrade lexc",
        )
    if content["format"] > 1 and content.pop("seal") != _seal(content):
        raise ValueError
    return content


def _seal(content: dict[str, Any]) -> str:
    return xxh3_128_hexdigest(json.dumps(content, sort_keys=True).encode())
