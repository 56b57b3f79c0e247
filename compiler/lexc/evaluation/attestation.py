"""Attest a dictionary: count its rows in a lexicon's corpus, and list the frames that it lacks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from lexc.conllu.tokens import FUSED, SPACING
from lexc.dataframes import PandasFrame, to_pandas
from lexc.errors import LexcError, Warn, listed
from lexc.evaluation.dictionary_rows import DictionaryRows, Notation, fits, markers_of, read_rows
from lexc.evaluation.gold import spelled_as
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.headwords import ranked_examples
from lexc.lexicon.slot_types import slot_types
from lexc.lexicon.version import SENSES, Version
from lexc.match.entry_key import LEMMA_FRAME, EntryKey
from lexc.match.frame_columns import FRAME, SHAPE
from lexc.model.frames import VERB, Frame
from lexc.review.ledger import Ledger
from lexc.review.placement import Topic
from lexc.review.sheet import bracketed
from lexc.senses.counts import with_senses
from lexc.senses.inventory import inventory_of
from lexc.system.outputs import write_output
from lexc.system.sheets import as_file
from lexc.system.tables import TABLE_SUFFIXES

ATTESTED, NOT_ATTESTED, NO_VERB, NOT_READ = STATUSES = (
    *("attested", "not attested", "verb not in the corpus", "not read"),
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LACKS, _THE_VERB = "the dictionary lacks", "the verb"
_Entry = dict[str, Any]


@dataclass(frozen=True)
class _Finding:
    """A row with its `frames` as lexc writes them, and the `entries` that have one of those.

    It has a `sense` if the lexicon knows that, and a `problem` if it could not be read.
    """

    lemma: str | None
    sense: str | None = None
    frames: Sequence[Frame] = ()
    entries: list[_Entry] = field(default_factory=list)
    verb_count: int = 0
    problem: str | None = None

    @property
    def counts(self) -> dict[str, int]:
        """By frame, commonest first."""
        counts = Counter[str]()
        for entry in self.entries:
            of_senses = {part["sense"]: part["count"] for part in entry.get("senses", ())}
            counts[entry["frame"]] = of_senses.get(self.sense, 0) if self.sense else entry["count"]
        return dict((+counts).most_common())

    @property
    def status(self) -> str:
        if self.problem:
            return NOT_READ
        return ATTESTED if self.counts else NOT_ATTESTED if self.verb_count else NO_VERB


class Attestation:
    """`table` is the dictionary with counts and examples, and `missing` has the entries it lacks.

    `statuses` and `problems` count its rows. So many entries were `accepted`.
    """

    def __init__(
        self,
        version: Version,
        dictionary: str | Path,
        correspondences: Path | None,
        examples: int,
        warn: Warn,
        encoding: str | None,
    ) -> None:
        version.require_one_language("attest with a lexicon of one of its languages")
        self._version = version
        self._inputs = [Path(dictionary).expanduser(), *filter(None, [correspondences])]
        self._source: DictionaryRows = read_rows(dictionary, warn, encoding)
        self._notation = Notation(slot_types(version), correspondences, encoding)
        self._senses = {*inventory_of(version).glosses().select("lemma", "sense").rows()}
        entries = with_senses(version.entries, version).with_columns(SHAPE)
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        rows = self._source.rows.with_columns(lemma="verb")
        rows = rows.with_columns(lemma=spelled_as(entries))
        wanted = entries.filter(pl.col("lemma").is_in(rows["lemma"].implode()))
        columns = pl.col("^(lemma|category|frame|shape|count|senses|accepted)$")
        for entry in wanted.select(columns).iter_rows(named=True):
            self._entries[entry["lemma"]].append(entry)
        self._findings = [self._find(*row) for row in rows.select("lemma", "sense", "frame").rows()]
        self._examples = _Examples(version, examples)
        self._widths = dict.fromkeys(self._examples.names, 60) | {"frame": 26, "frames": 30}
        self._added = self._counted()
        self.statuses = Counter(finding.status for finding in self._findings)
        problems = Counter(finding.problem for finding in self._findings if finding.problem)
        self.problems = dict(problems.most_common())
        self._missing = self._lacking(entries)
        of_others = self._missing.filter(pl.col(_LACKS) == _THE_VERB)
        self.lacking_frames = len(self._missing) - len(of_others)
        self.lacking_verbs = of_others["verb"].n_unique()
        self.accepted = 0

    @property
    def table(self) -> PandasFrame:
        return to_pandas(self._rows())

    @property
    def missing(self) -> PandasFrame:
        return to_pandas(self._missing)

    def _rows(self) -> pl.DataFrame:
        own = self._source.table
        return own.beside(self._added) if own else self._source.rows.hstack(self._added)

    def _find(self, lemma: str | None, sense: str | None, cell: str | None) -> _Finding:
        if lemma is None:
            return _Finding(lemma, problem="the row has no verb")
        frames = self._notation.frames(cell) if cell else []
        if isinstance(frames, LexcError):
            return _Finding(lemma, problem=frames.message)
        is_known = (lemma, sense) in self._senses
        if lemma not in self._entries:
            # A particle or a noun after the verb is a slot of the frame, or is known to the sense.
            verb = lemma.partition(" ")[0]
            is_known = (verb, sense) in self._senses
            lemma = verb if verb in self._entries and (is_known or self._source.coarse) else lemma
        category = frames[0].category if frames else VERB
        entries = [e for e in self._entries.get(lemma, ()) if e["category"] == category]
        total = sum(entry["count"] for entry in entries)
        if total and sense and not (frames or is_known):
            problem = "the lexicon has no such sense: build it with `--dictionary`"
            return _Finding(lemma, verb_count=total, problem=problem)
        if frames:
            coarse = self._source.coarse
            entries = [e for e in entries if any(fits(f, e["shape"], coarse) for f in frames)]
        return _Finding(lemma, sense if is_known else None, frames, entries, total)

    def _counted(self) -> pl.DataFrame:
        rows = []
        for finding in self._findings:
            counts = finding.counts
            rows.append(
                (
                    None if finding.problem else sum(counts.values()),
                    finding.verb_count if finding.verb_count or not finding.problem else None,
                    ": ".join(filter(None, (finding.status, finding.problem))),
                    "; ".join(f"{frame} ({count})" for frame, count in counts.items()) or None,
                    *self._examples.cells(finding.lemma, list(counts), finding.sense),
                )
            )
        schema = {
            "count": pl.Int64,
            "verb count": pl.Int64,
            "status": pl.String,
            "frames": pl.String,
        }
        return pl.DataFrame(rows, schema | self._examples.schema, orient="row")

    def _lacking(self, entries: pl.DataFrame) -> pl.DataFrame:
        """A verb that has a row without a frame lacks none. One that is `listed` comes first."""
        covered = {(f.lemma, entry["frame"]) for f in self._findings for entry in f.entries}
        whole = {f.lemma for f in self._findings if f.verb_count and not f.frames}
        lemmas = pl.Series([finding.lemma for finding in self._findings], dtype=pl.String)
        found = entries.filter("accepted", pl.col("count") > 0).select(
            pl.col("lemma").alias("verb"),
            "frame",
            "count",
            pl.col("verb_count").alias("verb count"),
            listed=pl.col("lemma").is_in(lemmas.implode()),
        )
        pairs = found.select("verb", "frame").rows()
        is_lacking = [pair not in covered and pair[0] not in whole for pair in pairs]
        found = found.filter(pl.Series(is_lacking, dtype=pl.Boolean))
        found = found.sort(~pl.col("listed"), -pl.col("count"), "verb", "frame")
        cells = [
            self._examples.cells(v, [f], None) for v, f in found.select("verb", "frame").rows()
        ]
        lacks = pl.when("listed").then(pl.lit("this frame")).otherwise(pl.lit(_THE_VERB))
        found = found.with_columns(lacks.alias(_LACKS)).drop("listed")
        return found.hstack(pl.DataFrame(cells, self._examples.schema, orient="row"))

    def write(self, output: Path) -> None:
        """Write the table, and beside it the missing entries."""
        suffix = output.suffix.lower()
        if suffix not in TABLE_SUFFIXES:
            raise LexcError(f"cannot write {output}", f"end its name in {listed(TABLE_SUFFIXES)}")
        own = self._source.table
        if own:
            content = own.file_with(self._added, suffix, self._widths)
        else:
            content = as_file(self._rows(), suffix, self._widths)
        write_output(output, "attest", content, self._inputs)
        beside = missing_beside(output)
        write_output(beside, "attest", as_file(self._missing, suffix, self._widths), self._inputs)

    def take_in(self, ledger: Ledger) -> None:
        """Accept an entry for each row, unless it has a verdict."""
        glosses = self._source.rows.select(pl.when(pl.col("sense").is_null()).then("gloss"))
        taken: dict[EntryKey, tuple[bool, str | None]] = {}
        for finding, gloss in zip(self._findings, glosses.to_series(), strict=True):
            for key, is_new in self._keys(finding):
                taken.setdefault(key, (is_new, gloss))
        undecided = [key for key in taken if not ledger.verdicts[Topic(key, "decision")].edits]
        ledger.prepare_for({key.lemma for key in undecided})
        for key in undecided:
            is_new, gloss = taken[key]
            ledger.say(Topic(key, "decision"), "accept", new=is_new)
            if gloss and not ledger.verdicts[Topic(key, "gloss")].edits:
                ledger.say(Topic(key, "gloss"), gloss)
        self.accepted = len(undecided)

    def _keys(self, finding: _Finding) -> Iterator[tuple[EntryKey, bool]]:
        """A frame stands for the commonest entry that has it, or else for a new one."""
        for frame in finding.frames:
            fitting = [e for e in finding.entries if fits(frame, e["shape"], self._source.coarse)]
            commonest = max(fitting, key=lambda entry: entry["count"], default=None)
            if commonest:
                yield EntryKey.of(commonest), not commonest["count"]
            elif finding.lemma:
                slots = (s._replace(marker=next(iter(markers_of(s)), None)) for s in frame)
                yield EntryKey(finding.lemma, str(Frame(slots))), True


def missing_beside(output: Path) -> Path:
    return output.with_stem(f"{output.stem}-missing")


class _Examples:
    """The best sentences of each entry, as the cells of a table."""

    def __init__(self, version: Version, size: int) -> None:
        self._size = size
        self.names = [f"example {number}" for number in range(1, size + 1)]
        sources = [name.replace("example", "source") for name in self.names]
        self.schema = dict.fromkeys([*self.names, *sources], pl.String)
        self._best: dict[tuple[str, str, str | None], list[tuple[str, str]]] = defaultdict(list)
        found, words = ranked_examples(version, columns=["form", SPACING, FUSED])
        senses = version.table(SENSES)
        if senses is None:
            found = found.with_columns(sense=pl.lit(None, pl.String))
        else:
            senses = senses.select("shard", "clause", "sense").cast(found["shard", "clause"].schema)
            found = found.drop("sense", strict=False)
            found = found.join(senses, ["shard", "clause"], "left", maintain_order="left")
        found = found.filter(pl.int_range(pl.len()).over(*LEMMA_FRAME, "sense") < size)
        if found.is_empty():
            return
        found = with_phrases(found, words).select("lemma", FRAME, "sense", "phrases", "sent_id")
        for lemma, frame, sense, phrases, source in found.rows():
            example = _CONTROL.sub(" ", bracketed(phrases)), source
            for wanted in {None, sense}:
                self._best[lemma, frame, wanted].append(example)

    def cells(self, lemma: str | None, frames: list[str], sense: str | None) -> list[str | None]:
        found = [e for frame in frames for e in self._best.get((lemma or "", frame, sense), ())]
        padded = [*found, *[(None, None)] * self._size][: self._size]
        return [text for text, _ in padded] + [source for _, source in padded]
