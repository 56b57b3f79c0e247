"""Find where the clauses are that an edit was given on, whatever their entries are called now."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from lexc.lexicon.good_examples import CLAUSE_KEY, clause_key_text
from lexc.lexicon.version import Version
from lexc.match.clause_table import MISPARSED, StoredClauses
from lexc.match.entry_key import ENTRY, ENTRY_HASH, OUTCOME, PRINTED_ENTRY, EntryKey, keys_of
from lexc.match.frame_columns import FRAME
from lexc.review.log import Sample, SampledEntry, digest_of
from lexc.system.cache import code_digest
from lexc.system.cached_results import cached_tables, source_of
from lexc.valency.tally import priorities

# So many clauses stand for an entry: those with the least keys, so that two samples overlap.
_SAMPLED = 32


@dataclass(frozen=True)
class NamedClause:
    """A clause that was found by the name of its sentence."""

    key: str
    entry: EntryKey
    # The `sent_id`, or in a sentence without one, the file's number and the line.
    sent_id: str | None
    file: int
    line: int
    id: int


@dataclass(frozen=True)
class Flows:
    """How many clauses went from each entry of a sample, by its frame, to each entry of today.

    Clauses that the corpus no longer has are not counted.
    """

    out: dict[str, dict[EntryKey, float]]
    into: dict[EntryKey, dict[str, float]]


class ClauseIndex:
    """The entry of each clause of a version, or of one in the making. It reads them when asked."""

    def __init__(self, stored: StoredClauses) -> None:
        self._stored = stored
        self._flows: dict[str, Flows] = {}

    def _shard(self, shard: int, *of_sentences: str) -> pl.DataFrame:
        sentences = self._stored.read(shard, "sentences", ["words_digest", "length", *of_sentences])
        columns = ["sentence", "id", *OUTCOME]
        clauses = self._stored.read(shard, "clauses", columns)
        # A misparsed clause stays, so that its mark can be found and withdrawn.
        clauses = clauses.filter(pl.col("rejected_by").fill_null(MISPARSED) == MISPARSED)
        clauses = clauses.with_columns(priority=priorities(sentences, clauses))
        clauses = clauses.hstack(sentences[clauses["sentence"]])
        return clauses.select(*ENTRY, ENTRY_HASH, "id", *of_sentences, key=CLAUSE_KEY)

    @cached_property
    def _tables(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Each clause's `key` and `entry`; and each `entry`'s name and count."""
        content = self._stored.digest(range(self._stored.shards), ("sentences", "clauses"))
        if content is None:
            return self._read_tables()
        # The command that records a verdict needs them, and so does the build that follows.
        source = source_of(code_digest("review/clause_index.py"), content)
        clauses, entries = cached_tables(source, self._read_tables)
        return clauses, entries

    def _read_tables(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        clauses = []
        entries = []
        for shard in map(self._shard, range(self._stored.shards)):
            clauses.append(shard.select("key", "entry"))
            entries.append(shard.group_by("entry", *ENTRY).len("count"))
        totals = pl.concat(entries).group_by("entry", *ENTRY).agg(pl.sum("count"))
        return pl.concat(clauses), totals.with_columns(FRAME)

    @cached_property
    def counts(self) -> dict[EntryKey, int]:
        _, entries = self._tables
        return dict(zip(keys_of(entries), entries["count"], strict=True))

    @cached_property
    def corpus(self) -> str:
        """A digest of the corpus's words, in whatever order and however annotated."""
        shards = self._stored.read_each("sentences", "words_digest")
        sums = [shard.to_series().to_numpy().sum() for shard in shards]
        return digest_of(int(np.array(sums, np.uint64).sum()))

    def samples(self, lemmas: Collection[str], accepted: Container[EntryKey]) -> dict[str, Sample]:
        """Record each lemma's entries by their clauses, and which of them are `accepted`."""
        clauses, entries = self._tables
        entries = entries.filter(pl.col("lemma").is_in(list(lemmas)))
        clauses = clauses.filter(pl.col("entry").is_in(entries["entry"].implode()))
        least = clauses.group_by("entry").agg(pl.col("key").unique().sort().head(_SAMPLED))
        found = entries.join(least, "entry").sort("frame")
        sampled: dict[str, list[SampledEntry]] = {lemma: [] for lemma in lemmas}
        for key, (count, keys) in zip(keys_of(found), found["count", "key"].rows(), strict=True):
            texts = " ".join(map(clause_key_text, keys))
            entry = SampledEntry(
                frame=key.frame, count=count, accepted=key in accepted, clauses=texts
            )
            sampled[key.lemma].append(entry)
        return {lemma: self._sample(lemma, own) for lemma, own in sampled.items()}

    def _sample(self, lemma: str, entries: list[SampledEntry]) -> Sample:
        digest = digest_of(lemma, self.corpus, [entry.model_dump() for entry in entries])
        return Sample(id=digest, lemma=lemma, corpus=self.corpus, entries=entries)

    def locate(self, keys: Collection[str]) -> dict[str, list[EntryKey]]:
        """Return the entries that have these clauses. Equal sentences may be in several."""
        if not keys:
            return {}
        clauses, entries = self._tables
        wanted = pl.Series([int(key, 16) for key in keys], dtype=pl.UInt64)
        found = clauses.filter(pl.col("key").is_in(wanted.implode())).unique()
        found = found.join(entries, "entry").sort(PRINTED_ENTRY)
        located = defaultdict(list)
        for key, entry in zip(found["key"], keys_of(found), strict=True):
            located[clause_key_text(key)].append(entry)
        return dict(located)

    def named(self, names: Collection[str]) -> dict[str, list[NamedClause]]:
        """Return the clauses of the sentence that has each `sent_id`, or each `file:line`."""
        found: dict[str, list[NamedClause]] = {name: [] for name in names}
        lines = {name: name.rpartition(":")[2] for name in names}
        has_id = pl.col("sent_id").is_in(list(names))
        has_line = pl.col("sent_id").is_null() & pl.col("line").cast(str).is_in([*lines.values()])
        for shard in range(self._stored.shards) if names else ():
            clauses = self._shard(shard, "sent_id", "file", "line").filter(has_id | has_line)
            entries = keys_of(clauses.with_columns(FRAME))
            rows = clauses.select("key", "sent_id", "file", "line", "id").rows()
            for entry, (key, sent_id, file, line, word) in zip(entries, rows, strict=True):
                clause = NamedClause(clause_key_text(key), entry, sent_id, file, line, word)
                for name in [sent_id] if sent_id else [n for n in names if lines[n] == str(line)]:
                    found[name].append(clause)
        return found

    def flows(self, samples: Iterable[Sample]) -> dict[str, Flows]:
        """Return the flows of each sample by its id. One pass serves all that are new."""
        new = [sample for sample in samples if sample.id not in self._flows]
        keys = {key for sample in new for entry in sample.entries for key in entry.clauses.split()}
        located = self.locate(keys)
        for sample in new:
            self._flows[sample.id] = _flows_of(sample, located)
        return self._flows


def _flows_of(sample: Sample, located: dict[str, list[EntryKey]]) -> Flows:
    flows = Flows({}, {})
    for entry in sample.entries:
        keys = entry.clauses.split()
        old = EntryKey.of(vars(sample) | vars(entry))
        out: dict[EntryKey, float] = defaultdict(float)
        for key in keys:
            places = located.get(key, [])
            places = [old] if old in places else places
            for place in places:
                out[place] += entry.count / len(keys) / len(places)
        flows.out[entry.frame] = dict(out)
        for place, count in out.items():
            flows.into.setdefault(place, {})[entry.frame] = count
    return flows


_INDEXES: WeakKeyDictionary[Version, ClauseIndex] = WeakKeyDictionary()


def index_of(version: Version) -> ClauseIndex:
    """Return a version's index, which lasts for as long as the version is kept open."""
    if version not in _INDEXES:
        _INDEXES[version] = ClauseIndex(version.clauses)
    return _INDEXES[version]


def clauses_named(version: Version, names: Collection[str]) -> dict[str, list[NamedClause]]:
    """Return the clauses of the sentences that lexc prints with these names."""
    files = version.manifest.file_names
    return {
        name: [c for c in clauses if name == (c.sent_id or f"{files[c.file]}:{c.line}")]
        for name, clauses in index_of(version).named(names).items()
    }


def samples_of(version: Version, lemmas: Collection[str]) -> dict[str, Sample]:
    accepted = version.entries.filter("accepted", pl.col("lemma").is_in(list(lemmas)))
    return index_of(version).samples(lemmas, set(keys_of(accepted)))


def sample_of(version: Version, lemma: str) -> Sample:
    return samples_of(version, [lemma])[lemma]
