"""Run a pack's rules over a corpus. All that needs clauses gets them here."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar
from zipfile import BadZipFile, ZipFile

import polars as pl
from xxhash import xxh3_128_hexdigest

from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import Tokens
from lexc.corpus.corpus import Corpus
from lexc.dataframes import as_parquet, packed, row_hash, unpacked
from lexc.encoder.readers import reader_for
from lexc.errors import LexcError
from lexc.match.candidates import Judge, Undecided, without_evidence
from lexc.match.clause_table import NOT_IN_DOUBT, ClauseTable
from lexc.match.findings import ShardFindings
from lexc.match.matcher import Matcher
from lexc.match.solver import Solver
from lexc.model.rule_set import RuleSet
from lexc.system.cache import cache_folder, cache_path, code_digest
from lexc.system.latest import Latest
from lexc.system.text import replacing, write_file
from lexc.valency.decisions import Knowledge, Weighed
from lexc.valency.evidence import MARKED, Evidence
from lexc.valency.fillers import Kinds
from lexc.valency.kinds import find_kinds
from lexc.valency.readings import TASK, merged_samples, read_sample, sample_of
from lexc.valency.tally import TABLES, Tally

# Smaller shards are matched as fast as they are recalled.
MIN_CLAUSES, MIN_WORDS = 2000, 20_000
_SIGNS_OF_DAMAGE = (OSError, BadZipFile, KeyError, EOFError, RuntimeError, ValueError)
# By the identity of each shard.
HeldFindings = dict[str, ShardFindings]
_DOUBTS = [column.meta.output_name() for column in NOT_IN_DOUBT]
_PARTS = [part.name for part in fields(ClauseTable)]


class _Archives:
    """A ZIP file for each shard, which has a checksum for each of its parts."""

    def __init__(self, key: str, folder: Path | None = None, *, has_lines: bool = True) -> None:
        self._has_lines = has_lines
        self._key = f"{code_digest('valency/analysis.py')} {pl.__version__} {key}"
        # A cluster's workers may have another LEXC_CACHE.
        self.folder = folder or cache_folder() / "matches"

    def _path(self, place: ShardPlace) -> Path:
        key = f"{self._key} {place.identity}"
        if self._has_lines:
            key += f" {place.file} {place.first_line}"
        return self.folder / cache_path("", xxh3_128_hexdigest(key.encode()), ".zip").name

    def write(self, place: ShardPlace, parts: Mapping[str, pl.DataFrame | bytes]) -> None:
        self.folder.mkdir(exist_ok=True)
        with replacing(self._path(place)) as draft, ZipFile(draft, "w") as archive:
            for name, part in parts.items():
                archive.writestr(name, part if isinstance(part, bytes) else packed(part))

    def read(
        self, place: ShardPlace, names: Iterable[str], check: bool = False
    ) -> list[bytes] | None:
        with suppress(*_SIGNS_OF_DAMAGE), ZipFile(self._path(place)) as archive:
            os.utime(self._path(place))
            return None if check and archive.testzip() else list(map(archive.read, names))
        return None


class CachingMatcher(Matcher):
    """For whole shards. It matches only the rules whose findings are not `held`, or cached."""

    def __init__(
        self, rules: RuleSet, judge: Judge = without_evidence, held: HeldFindings | None = None
    ) -> None:
        super().__init__(rules, judge)
        self._held = held
        self._archives = _Archives("findings", has_lines=False)

    def start(
        self, tokens: Tokens, place: ShardPlace, findings: ShardFindings | None = None
    ) -> tuple[Undecided, Solver]:
        if self._held is not None:
            findings = self._held[place.identity]
        if findings or not place.identity or len(tokens) < MIN_WORDS:
            return super().start(tokens, place, findings)
        parts = self._archives.read(place, ShardFindings.PARTS)
        findings = ShardFindings.from_parts(*parts) if parts else ShardFindings()
        started = super().start(tokens, place, findings)
        if findings.has_news:
            # A cache that cannot be written only costs time.
            with suppress(OSError):
                self._archives.write(place, findings.as_parts())
        return started


class ClauseCache:
    """Writes a version's clause tables into `folder`, from the matcher or from the cache.

    `decisions` names all that candidates were decided by. Few edits change the table of sentences,
    so that is cached apart, under a digest of its rows.
    """

    def __init__(self, rules: RuleSet, decisions: str, folder: Path) -> None:
        self._archives = _Archives(f"{rules.matching_digest()} decided by {decisions}")
        self._folder = folder

    def keep(self, table: ClauseTable, place: ShardPlace) -> Tally:
        tally = Tally.of(table, place.number)
        if len(table.clauses) < MIN_CLAUSES:
            table.write(self._folder, place.number)
            return tally
        rows = table.sentences.select(row_hash(table.sentences.columns)).to_series().to_numpy()
        digest = xxh3_128_hexdigest(str(table.sentences.schema).encode() + rows.tobytes()).encode()
        known = self._sentences(digest).read(place, ["sentences"])
        (sentences,) = known or [as_parquet(table.sentences)]
        parts = {name: as_parquet(getattr(table, name)) for name in _PARTS[1:]}
        self._store(place, [sentences, *parts.values()])
        counts = {f"tally.{name}": getattr(tally, name) for name in TABLES}
        facts = {"sentences": digest, "repaired": b"%d" % tally.repaired}
        with suppress(OSError):
            if not known:
                self._sentences(digest).write(place, {"sentences": sentences})
            self._archives.write(place, parts | counts | facts)
        return tally

    def recall(self, place: ShardPlace) -> Tally | None:
        names = ["repaired", *_PARTS, *(f"tally.{name}" for name in TABLES)]
        found = self._archives.read(place, names)
        if not found:
            return None
        repaired, digest, *rest = found
        sentences = self._sentences(digest).read(place, ["sentences"])
        if not sentences:
            return None
        self._store(place, sentences + rest[: -len(TABLES)])
        tables = dict(zip(TABLES, map(unpacked, rest[-len(TABLES) :]), strict=True))
        return Tally(**tables, repaired=int(repaired)).in_shard(place.number)

    def _sentences(self, digest: bytes) -> _Archives:
        return _Archives(f"sentences {digest.decode()}", self._archives.folder)

    def _store(self, place: ShardPlace, parts: list[bytes]) -> None:
        for path, content in zip(ClauseTable.paths(self._folder, place.number), parts, strict=True):
            write_file(path, content)


@dataclass(frozen=True)
class Counted:
    """A shard's evidence, and its files in which the treebank marks any argument."""

    place: ShardPlace
    evidence: Evidence
    marking_files: list[int]

    @classmethod
    def of(cls, undecided: Undecided, place: ShardPlace) -> Self:
        found = undecided.candidates
        files = found["file"].filter(found[MARKED]).unique().to_list() if MARKED in found else []
        return cls(place, Evidence.of(undecided), files)


class CandidateCache:
    """Holds each shard's undecided clauses until the whole corpus has been counted.

    With a `memory`, they stay there for as long as the rules match the same.
    """

    def __init__(self, rules: RuleSet, memory: "Memory | None") -> None:
        digest = rules.matching_digest()
        self._archives = _Archives(f"{digest} undecided")
        self._matcher = CachingMatcher(rules, held=memory.findings if memory else None)
        self._in_memory = memory.undecided(digest, dict) if memory else None

    def keep(self, tokens: Tokens, place: ShardPlace) -> Counted:
        undecided, _ = self._matcher.start(tokens, place)
        counted = Counted.of(undecided, place)
        if self._in_memory is not None:
            self._in_memory[place] = undecided, counted
            return counted
        counts = {f"evidence.{name}": table for name, table in vars(counted.evidence).items()}
        files = json.dumps(counted.marking_files).encode()
        rest = {"candidates": undecided.candidates, "verbs": undecided.verbs.clear()}
        parts = vars(undecided.table) | {"slots": undecided.table.slots.drop(_DOUBTS)}
        self._archives.write(place, parts | rest | counts | {"files": files})
        return counted

    def recall(self, place: ShardPlace) -> Counted | None:
        if self._in_memory is not None:
            _, counted = self._in_memory.get(place, (None, None))
            return counted
        names = ["files", *(f"evidence.{part.name}" for part in fields(Evidence))]
        found = self._archives.read(place, names, check=True)
        if not found:
            return None
        files, *counts = found
        return Counted(place, Evidence(*map(unpacked, counts)), json.loads(files))

    def undecided(self, place: ShardPlace) -> Undecided:
        if self._in_memory is not None:
            undecided, _ = self._in_memory[place]
            return undecided
        found = self._archives.read(place, ["candidates", "verbs", *_PARTS])
        if not found:
            raise LexcError("the cache changed while it was being read", "run the command again")
        candidates, verbs, *parts = map(unpacked, found)
        table = ClauseTable(*parts)
        table = replace(table, slots=table.slots.with_columns(NOT_IN_DOUBT))
        return Undecided(table, candidates, verbs)


Result = TypeVar("Result")
CLAUSE_COLUMNS = (
    *("sent_id", "id", "lemma", "category", "frame", "labels", "slots", "adjuncts"),
    *("predicate", "rewrites", "rejected_by", "file", "line"),
)


@dataclass
class Memory:
    """What each rule found in the shards of a held corpus. One thread may use it at a time.

    If the corpus is a sample, the `evidence` of the whole one decides its candidates.
    """

    findings: dict[str, ShardFindings] = field(default_factory=lambda: defaultdict(ShardFindings))
    undecided: Latest[dict[ShardPlace, tuple[Undecided, Counted]]] = field(default_factory=Latest)
    evidence: Evidence | None = None


class Analysis:
    """Other rules may read `further` columns, and `also` are some that are only shown.

    What the rules find is kept in the cache, or else in a `memory`. A corpus that is only a sample,
    or new text, is read with the `evidence` and the `kinds` of the whole one.
    """

    def __init__(
        self,
        rules: RuleSet,
        corpus: Corpus,
        also: Collection[str] = (),
        further: Collection[str] = (),
        needs_trees: bool = True,
        memory: Memory | None = None,
        evidence: Evidence | None = None,
        kinds: Kinds | None = None,
    ) -> None:
        corpus.read_for(rules.text)
        if kinds is None and rules.tests_kinds:
            kinds = find_kinds(rules, corpus)
        if kinds is not None and rules.has_kinds:
            rules = rules.with_guesses(kinds.guessed)
        self.rules = rules
        self.corpus = corpus
        self._memory = memory
        self._whole = memory.evidence if memory else evidence
        self._knowledge = Knowledge.of(corpus, rules)
        columns = {*rules.columns, *further}
        if corpus.encoder:
            also = {*also, "form", "lemma"}
        self.shards = corpus.shards(columns, rules.language, also=also, needs_trees=needs_trees)
        self.places: list[ShardPlace] = []
        self._marking_files: list[int] = []

    @cached_property
    def _candidates(self) -> CandidateCache:
        return CandidateCache(self.rules, self._memory)

    @cached_property
    def weighed(self) -> Weighed | None:
        """If the rules have candidates, the first to ask has the whole corpus counted."""
        if not self.rules.has_candidates:
            return None
        cache = self._candidates

        def counted() -> Iterator[Evidence]:
            for shard in self.shards.map(cache.keep, cache.recall):
                self.places.append(shard.place)
                self._marking_files.extend(shard.marking_files)
                yield shard.evidence

        evidence = Evidence.total(counted())
        knowledge = self._knowledge
        if self._whole:
            evidence = self._whole.filled_from(evidence)
            knowledge = replace(knowledge, given=[])
        elif self.corpus.encoder and len(evidence.nouns):
            evidence = self._with_readings(evidence)
        return knowledge.weigh(evidence, self.rules, self._marking_files)

    def sample(self) -> pl.DataFrame:
        """Choose the candidates that an encoder is to read, once the corpus has been counted."""
        cache = self._candidates
        samples = self.shards.map(lambda tokens, at: sample_of(cache.undecided(at), tokens))
        return merged_samples(samples)

    def _with_readings(self, evidence: Evidence) -> Evidence:
        encoder = self.corpus.encoder
        assert encoder
        reader = reader_for(encoder, TASK)
        if not reader:
            self.corpus.warn(f"lexc cannot read arguments from `{encoder.model}`, so counts decide")
            return evidence
        sample = self.sample()
        if sample.is_empty():
            return evidence
        return replace(evidence, readings=read_sample(sample, reader, self.corpus))

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.rules, self._judge)

    @property
    def _judge(self) -> Judge:
        return self.weighed.decider if self.weighed else without_evidence

    def map(self, work: Callable[[ClauseTable, Solver, ShardPlace], Result]) -> Iterator[Result]:
        """Yield what `work` makes of each shard's clauses and words. It may run elsewhere."""
        matcher = CachingMatcher(self.rules, self._judge)
        return self.shards.map(lambda tokens, at: work(*matcher.run(tokens, at), at))

    def map_tables(
        self,
        work: Callable[[ClauseTable, ShardPlace], Result],
        recall: Callable[[ShardPlace], Result | None] | None = None,
    ) -> Iterator[Result]:
        """Work that needs no words can start from the clauses that were counted."""
        held = self._memory.findings if self._memory else None
        matcher = CachingMatcher(self.rules, self._judge, held)
        if not self.weighed:
            yield from self.shards.map(lambda tokens, at: work(matcher(tokens, at), at), recall)
            return

        def finish(place: ShardPlace) -> Result:
            known = recall(place) if recall else None
            if known is not None:
                return known
            return work(matcher.finish(self._candidates.undecided(place)), place)

        yield from self.corpus.workers.in_threads(finish, self.places)

    def records(self) -> Iterator[pl.DataFrame]:
        """Yield a row for each clause, a shard at a time, in corpus order."""
        names = self.shards.names
        columns = [*CLAUSE_COLUMNS, "sense"] if self.rules.senses else CLAUSE_COLUMNS
        return self.map_tables(lambda table, _: table.nested(names).select(columns))

    def tally(self, folder: Path | None = None) -> Tally:
        """Also store the clause tables in any `folder`."""
        if folder is None:
            return Tally.total(self.map_tables(lambda table, place: Tally.of(table, place.number)))
        decisions = f"{self.weighed and self.weighed.digest} {self._marking_files}"
        cache = ClauseCache(self.rules, decisions, folder)
        return Tally.total(self.map_tables(cache.keep, cache.recall))
