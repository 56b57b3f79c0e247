"""The clause table: a row for each predicate, with its slots, labels and sentence."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Digests, Rows, marked, run_starts, scramble
from lexc.dataframes import AS_TEXT, as_parquet, collected
from lexc.match.frame_columns import CATEGORY, FRAME, key_of, slots_of
from lexc.model.rules import STAGES
from lexc.system.text import file_digest, write_file

_REMOVED = "removed"
# What a clause is `rejected_by` if the lexicographer has taken it out of the counts.
MISPARSED = "misparsed"
NOT_IN_DOUBT = (
    pl.lit(None, pl.Float64).alias("probability"),
    pl.lit(None, pl.String).alias("reason"),
)
_KINDS = pl.Enum(list(STAGES))
# Each table and column that names rules, and their kinds.
_NAMING_RULES = {
    ("rewrites", "rule"): ["rewrite"],
    ("clauses", "predicate"): ["predicate"],
    ("slots", "rule"): ["slot", "adjunct", "predicate"],
    ("slots", "type_rule"): ["type"],
    ("slots", "resolve_rule"): ["resolve"],
    ("labels", "rule"): ["label"],
    ("clauses", "sense_rule"): ["sense"],
    ("slots", "dropped_by"): ["repair"],
    ("clauses", "rejected_by"): ["constraint"],
}


def patch_between(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Return all the new rows of each clause that differs, or one that says it was `removed`."""
    size = 1 + max(int(table["clause"].to_numpy().max(initial=0)) for table in (old, new))
    before, after = (_clause_digests(table, size) for table in (old, new))
    differs = before != after
    kept = new.filter(differs[new["clause"].to_numpy()]).with_columns(**{_REMOVED: False})
    gone = pl.DataFrame({"clause": np.flatnonzero(differs & (after == 0)), _REMOVED: True})
    return pl.concat([kept, gone.cast({"clause": new["clause"].dtype})], how="diagonal")


def patched(old: pl.LazyFrame, patch: pl.LazyFrame) -> pl.LazyFrame:
    """Apply a patch. The rows come by `clause`, and those of one clause in their own order."""
    kept = old.join(patch, on="clause", how="anti", maintain_order="left")
    new = patch.filter(~pl.col(_REMOVED)).drop(_REMOVED)
    return pl.concat([kept, new]).sort("clause", maintain_order=True)


def _clause_digests(table: pl.DataFrame, size: int) -> Digests:
    """A clause without rows has 0."""
    order = table["clause"].to_numpy().argsort(kind="stable")
    clause = table["clause"].to_numpy()[order]
    place = np.arange(len(order))
    rank = place - np.maximum.accumulate(place * run_starts(clause))
    digests = np.zeros(size, np.uint64)
    rows = table.hash_rows().to_numpy()[order]
    np.add.at(digests, clause, scramble(rows + rank.astype(np.uint64)))
    return digests


@dataclass(frozen=True)
class ClauseTable:
    """One shard's clauses. docs/formats.md describes the columns.

    `clauses.sentence` is a row of `sentences`; the other tables refer to `clauses.clause`.
    A slot with no `position` is no part of the frame. Fresh from the matcher, the names of
    rules, slots, types and labels share one `Enum`.
    """

    sentences: pl.DataFrame
    clauses: pl.DataFrame
    slots: pl.DataFrame
    labels: pl.DataFrame
    rewrites: pl.DataFrame

    def verb_rows(self, starts: Rows) -> Rows:
        """Return each clause's verb as a row of the words, given where each sentence `starts`."""
        return np.asarray(
            starts[self.clauses["sentence"].to_numpy()] + self.clauses["id"].to_numpy() - 1
        )

    @classmethod
    def paths(cls, folder: Path, shard: int) -> list[Path]:
        return [folder / f"{part.name}-{shard:05}.parquet" for part in fields(cls)]

    def write(self, folder: Path, shard: int) -> None:
        for part, path in zip(vars(self).values(), self.paths(folder, shard), strict=True):
            write_file(path, as_parquet(part))

    def only(self, clauses: pl.Series) -> "ClauseTable":
        wanted = pl.col("clause").is_in(clauses.implode())
        parts = (
            part.filter(wanted) for part in (self.clauses, self.slots, self.labels, self.rewrites)
        )
        return ClauseTable(self.sentences, *parts)

    def without(self, is_gone: pl.Series) -> "ClauseTable":
        """Take the marked slots out of their frames."""
        gone = is_gone.to_numpy()
        if not gone.any():
            return self
        clause = self.slots["clause"].to_numpy()
        touched = marked(clause[gone], len(self.clauses)).nonzero()[0]
        frames = self.clauses.select("clause", "shape")[touched].select("clause", slot=slots_of())
        # With these frames laid end to end, each slot has a place after its frame's `start`.
        lengths = frames["slot"].list.len().to_numpy().astype(np.intp)
        starts = np.full(len(self.clauses), NO_ROW)
        starts[touched] = lengths.cumsum() - lengths
        start = starts[clause]
        place = start + self.slots["position"].fill_null(0).to_numpy()
        lost = marked(place[gone], int(lengths.sum()))
        rest = frames.explode("slot").filter(~lost).group_by("clause", maintain_order=True)
        keys = rest.agg("slot").select(key_of(pl.col("slot"))).to_series()
        clauses = self.clauses.with_columns(self.clauses["shape"].clone().scatter(touched, keys))
        # A slot moves up by one for each that its frame has lost before it.
        lost_before = lost.cumsum() - lost
        rows = np.flatnonzero(start != NO_ROW)
        shift = np.zeros(len(self.slots), np.int32)
        shift[rows] = lost_before[place[rows]] - lost_before[start[rows]]
        position = pl.when(~is_gone).then(pl.col("position") - shift)
        return replace(self, clauses=clauses, slots=self.slots.with_columns(position=position))

    def touches(self) -> pl.DataFrame:
        """Return `clause`, `kind` and `name` each time that a rule acted, and any slot's `word`."""
        return pl.concat(
            _touches(vars(self)[part].lazy(), part, name)
            for part, name in _NAMING_RULES
            if name == "predicate" or (name in vars(self)[part] and vars(self)[part][name].count())
        ).collect()

    def nested(self, files: Sequence[str]) -> pl.DataFrame:
        """Return one row per clause, with lists of its `slots`, `adjuncts` and `labels`."""
        in_frame = pl.col("position").is_not_null()
        slot = pl.struct(
            *("type", "id", "marker", "filler", "rule", "slot", "position"),
            *("type_rule", "resolve_rule", "probability", "reason"),
            *(name for name in ("role", "kind") if name in self.slots),
        )
        adjunct = pl.struct(
            "id", "filler", "rule", "type", "dropped_by", "marker", "probability", "reason"
        )
        slots = self.slots.with_columns(AS_TEXT).sort("position", "id").group_by("clause")
        lists = slots.agg(slots=slot.filter(in_frame), adjuncts=adjunct.filter(~in_frame))
        labels = (
            self.labels.with_columns(AS_TEXT)
            .group_by("clause")
            .agg(labels="label", label_rules="rule")
        )
        rewrites = self.rewrites.with_columns(AS_TEXT).group_by("clause").agg(rewrites="rule")
        sentences = self.sentences[self.clauses["sentence"]]
        file = pl.Series("file", files, dtype=pl.String).gather(sentences["file"])
        return (
            self.clauses.with_columns(
                AS_TEXT, file, *sentences.select("line", "sent_id", digest="tree_digest")
            )
            .join(lists, on="clause", how="left", maintain_order="left")
            .join(labels, on="clause", how="left", maintain_order="left")
            .join(rewrites, on="clause", how="left", maintain_order="left")
            .with_columns(
                FRAME,
                CATEGORY,
                pl.col("sent_id").fill_null(pl.format("{}:{}", "file", "line")),
                pl.col("slots", "adjuncts", "labels", "label_rules", "rewrites").fill_null([]),
            )
        )


class StoredClauses:
    """The clause tables of a corpus's shards, in a folder."""

    def __init__(self, folder: Path, shards: int) -> None:
        self.folder = folder
        self.shards = shards

    def __iter__(self) -> Iterator[ClauseTable]:
        return map(self.table, range(self.shards))

    def table(self, shard: int, only: pl.Series | None = None) -> ClauseTable:
        """With `only`, it has just these clauses, but all the sentences."""
        sentences, *parts = (self.scan(shard, part.name) for part in fields(ClauseTable))
        if only is not None:
            parts = [part.filter(pl.col("clause").is_in(only.implode())) for part in parts]
        return ClauseTable(*pl.collect_all([sentences, *parts]))

    def read(self, shard: int, part: str, columns: Sequence[str] = ()) -> pl.DataFrame:
        return self.scan(shard, part).select(columns or pl.all()).collect()

    def read_each(self, part: str, *columns: str | pl.Expr) -> Iterator[pl.DataFrame]:
        """Yield these columns of every shard."""
        return collected(self.scan(shard, part).select(columns) for shard in range(self.shards))

    def touches(self, shard: int, clauses: pl.Series, kinds: Collection[str]) -> pl.LazyFrame:
        """As a table's `touches`, for some clauses and at least these `kinds`."""
        wanted = pl.col("clause").is_in(clauses.implode())
        places = [place for place, named in _NAMING_RULES.items() if set(named) & set(kinds)]
        return pl.concat(
            _touches(self.scan(shard, part).filter(wanted), part, name)
            for part, name in places or [("clauses", "predicate")]
        )

    def scan(self, shard: int, part: str) -> pl.LazyFrame:
        file = self._file(shard, part)
        table = pl.scan_parquet(file, glob=False).with_columns(AS_TEXT)
        if patch_of(file).exists():
            return patched(table, pl.scan_parquet(patch_of(file), glob=False))
        return table

    def put(self, shard: int, table: ClauseTable) -> None:
        """Replace a shard's table, in a version that is still being written."""
        table.write(self.folder, shard)

    def digest(self, shards: Iterable[int], parts: Sequence[str]) -> str | None:
        """Return a digest of these parts of some shards, if they are on disk."""
        bases = [self._file(shard, part) for shard in shards for part in parts]
        files = (file for base in bases for file in (base, patch_of(base)) if file.exists())
        return " ".join(map(file_digest, files))

    def _file(self, shard: int, part: str) -> Path:
        return self.folder / f"{part}-{shard:05}.parquet"


class HeldClauses(StoredClauses):
    """Clause tables that stay in memory, so that a preview can diff them at each keystroke."""

    def __init__(self, tables: Iterable[ClauseTable]) -> None:
        self._tables = [
            ClauseTable(*(part.with_columns(AS_TEXT) for part in vars(table).values()))
            for table in tables
        ]
        self.shards = len(self._tables)

    def table(self, shard: int, only: pl.Series | None = None) -> ClauseTable:
        return self._tables[shard] if only is None else self._tables[shard].only(only)

    def read(self, shard: int, part: str, columns: Sequence[str] = ()) -> pl.DataFrame:
        found: pl.DataFrame = getattr(self._tables[shard], part)
        return found[list(columns)] if columns else found

    def scan(self, shard: int, part: str) -> pl.LazyFrame:
        return self.read(shard, part).lazy()

    def put(self, shard: int, table: ClauseTable) -> None:
        self._tables[shard] = table

    def digest(self, shards: Iterable[int], parts: Sequence[str]) -> None:
        return None


def _touches(table: pl.LazyFrame, part: str, name: str) -> pl.LazyFrame:
    first, *others = (pl.lit(kind, _KINDS) for kind in _NAMING_RULES[part, name])
    kind = first
    if others:
        # A place in the frame that is no slot is the second predicate of a pair of clauses.
        adjunct, predicate = others
        other = pl.when(pl.col("position").is_null()).then(adjunct).otherwise(predicate)
        kind = pl.when(pl.col("slot").is_not_null()).then(first).otherwise(other)
    word = pl.col("id") if part == "slots" else pl.lit(None, pl.Int32)
    return table.select("clause", kind=kind, name=name, word=word).drop_nulls("name")


def patch_of(file: Path) -> Path:
    return file.with_suffix(".patch.parquet")
