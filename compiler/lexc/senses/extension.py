"""Give every clause its sense. The editor decides first, then a rule, and then likeness."""

import marshal
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from lexc.dataframes import as_parquet
from lexc.errors import Warn
from lexc.lexicon.good_examples import signs
from lexc.lexicon.parted_clauses import with_fillers
from lexc.lexicon.snapshot import Snapshot
from lexc.lexicon.version import SENSES
from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import ENTRY
from lexc.senses.clauses import PLACE, ClauseReader, all_listed, batches, sample_of
from lexc.senses.dictionaries import Listed, SenseDictionary, read_dictionary
from lexc.senses.examples import Openers, examples_of, priors_of, senses_by_headword
from lexc.senses.inventory import (
    DICTIONARY,
    EDITOR,
    INVENTORY,
    NO_SENSE,
    RULE,
    Declarations,
    Sense,
    SenseEdits,
    SenseInventory,
    VerbEdits,
    joined,
    read_inventory,
)
from lexc.senses.likeness import with_vectors
from lexc.senses.verb_model import VerbModel
from lexc.system.cache import code_digest
from lexc.system.cached_results import keep, recall, source_of

MODELS = "sense_models.parquet"
EXEMPLARS = "sense_exemplars.parquet"
SENSE_FILES = (INVENTORY, SENSES, MODELS, EXEMPLARS)
JUDGED = {
    "sense": pl.String,
    "probability": pl.Float64,
    "decided_by": pl.String,
    "reason": pl.String,
}
_OF_A_RULE = 10
_CLAUSES_SHOWING_SLOTS = 12_000
_WORDS_CITED = 6


@dataclass(frozen=True)
class Senses:
    """A lexicon's senses, and a model for each verb whose clauses are judged by likeness."""

    inventory: SenseInventory
    models: Mapping[str, VerbModel]

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        """Read those that a lexicon has."""
        return cls.of_files({name: snapshot.content_of(name) for name in SENSE_FILES})

    @classmethod
    def of_files(cls, files: Mapping[str, bytes | None]) -> Self:
        models = {}
        rows = files.get(MODELS)
        if rows:
            exemplars = pl.read_parquet(files[EXEMPLARS] or b"")
            by_lemma = exemplars.partition_by("lemma", as_dict=True, include_key=False)
            for (lemma,), row in pl.read_parquet(rows).group_by("lemma"):
                own = by_lemma.get((lemma,), exemplars.clear().drop("lemma"))
                models[lemma] = VerbModel.of_row(row, own)
        return cls(read_inventory(files.get(INVENTORY)), models)

    def files(self, stored: StoredClauses, judged: pl.DataFrame) -> dict[str, bytes]:
        """Return the files of a version. `judged` has the clauses that have a sense."""
        by_shard = (judged.filter(shard=shard).drop("shard") for shard in range(stored.shards))
        table = pl.concat(
            with_fillers(stored, shard, part.select("clause", *JUDGED).sort("clause"))
            for shard, part in enumerate(by_shard)
        )
        files = {
            INVENTORY: self.inventory.model_dump_json(exclude_defaults=True).encode(),
            SENSES: as_parquet(table.select(*ENTRY, pl.exclude(ENTRY))),
        }
        if self.models:
            lemmas = sorted(self.models)
            rows = [{"lemma": lemma} | self.models[lemma].as_row() for lemma in lemmas]
            exemplars = (self.models[v].exemplars.with_columns(lemma=pl.lit(v)) for v in lemmas)
            files[MODELS] = as_parquet(pl.DataFrame({n: [r[n] for r in rows] for n in rows[0]}))
            files[EXEMPLARS] = as_parquet(pl.concat(exemplars, how="diagonal"))
        return files

    def judge(self, listed: pl.DataFrame, reader: ClauseReader) -> pl.DataFrame:
        """Return those of some listed clauses that have a sense, with the columns of `JUDGED`."""
        declared = as_declared(listed, self.inventory.edits)
        is_open = pl.col("sense").is_null()
        parts = [declared.filter(~is_open).select(*PLACE, *JUDGED)]
        waiting = declared.filter(is_open).drop(*JUDGED)
        senses = self.inventory.senses
        sole = {s.lemma: s.name for s in senses if s.is_listed and s.lemma not in self.models}
        parts.append(
            waiting.select(
                *PLACE,
                sense=pl.col("lemma").replace_strict(sole, default=None, return_dtype=pl.String),
                probability=1.0,
                decided_by=pl.lit(DICTIONARY),
                reason=pl.lit("the dictionary has no other"),
            )
        )
        modelled = waiting.filter(pl.col("lemma").is_in(list(self.models)))
        for of_shards in batches(modelled, "shard"):
            for lemma, clauses in reader.by_verb(of_shards):
                judged = self.models[lemma].judge(self.inventory.by_lemma.get(lemma, {}), clauses)
                parts.append(clauses.select(PLACE).hstack(judged))
        return pl.concat(parts).filter(pl.col("sense") != NO_SENSE)


def as_declared(listed: pl.DataFrame, edits: SenseEdits) -> pl.DataFrame:
    """Give listed clauses the columns of `JUDGED`. Only a rule or an editor fills them."""
    rows = [
        (lemma, int(key, 16), sense)
        for lemma, of_verb in edits.items()
        for key, sense in of_verb.assigned.items()
    ]
    schema = {"lemma": pl.String, "key": pl.UInt64, "assigned": pl.String}
    assigned = pl.DataFrame(rows, schema, orient="row")
    renamed = {f"{v}\n{old}": new for v, own in edits.items() for old, new in own.names.items()}
    name = pl.coalesce("assigned", "sense")
    is_assigned = pl.col("assigned").is_not_null()
    is_by_rule = pl.col("sense").is_not_null()
    both = listed.join(assigned, ["lemma", "key"], "left", maintain_order="left")
    return both.with_columns(
        sense=pl.format("{}\n{}", "lemma", name).replace_strict(renamed, default=name),
        probability=pl.when(is_assigned | is_by_rule).then(1.0),
        decided_by=pl.when(is_assigned).then(pl.lit(EDITOR)).when(is_by_rule).then(pl.lit(RULE)),
        reason=pl.when(is_assigned)
        .then(pl.lit("assigned"))
        .otherwise("sense " + pl.col("sense_rule")),
    ).drop("assigned", "sense_rule")


def sense_files(
    stored: StoredClauses, declared: Declarations, reader: ClauseReader, warn: Warn
) -> dict[str, bytes]:
    """Work out a version's files of senses.

    If the cache has some that differ only in their edits, the other verbs' senses are kept.
    """
    content = stored.digest(range(stored.shards), ("sentences", "clauses", "slots", "labels"))
    code = code_digest("senses/extension.py"), signs()
    encoder = reader.encoder and reader.encoder.identity
    unedited = replace(declared, edits={}).digest(), declared.encoding
    source = source_of(code, content, unedited, reader.kinds, reader.file_names, encoder)
    known = recall(source) if content else None
    earlier: dict[str, bytes] = marshal.loads(known) if known else {}
    if earlier and read_inventory(earlier[INVENTORY]).edits == declared.edits:
        return earlier
    extension = Extension(stored, declared_dictionary(declared, warn), reader)
    if declared.dictionary and not extension.of_dictionary:
        warn(f"{declared.dictionary} has none of this corpus's verbs")
    files = extension.files(declared, earlier)
    if content:
        keep(source, marshal.dumps(files))
    return files


def declared_dictionary(declared: Declarations, warn: Warn) -> SenseDictionary:
    if not declared.dictionary:
        return SenseDictionary([])
    return read_dictionary(declared.dictionary, warn, declared.encoding)


class Extension:
    """Joins what is declared of each verb, fits the models, and judges the clauses by them."""

    def __init__(
        self, stored: StoredClauses, dictionary: SenseDictionary, reader: ClauseReader
    ) -> None:
        self._stored = stored
        self._listed = all_listed(stored)
        self._light_uses = dictionary.light_uses
        self._reader = reader
        self.of_dictionary = senses_by_headword(dictionary, set(self._listed["lemma"].unique()))
        self._openers = None
        if self.of_dictionary:
            distinct = self._listed.unique("key", keep="first").sort("key")
            self._openers = Openers(*reader.with_words(distinct.head(_CLAUSES_SHOWING_SLOTS)))

    def files(self, declared: Declarations, earlier: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return a version's files of senses. Any `earlier` ones differ only in their edits."""
        inventory = self._inventory(declared)
        known = Senses.of_files(earlier)
        before = known.inventory
        same = [v for v in before.by_lemma if before.edits.get(v) == declared.edits.get(v)]
        kept = {lemma: known.models[lemma] for lemma in same if lemma in known.models}
        senses = Senses(inventory, kept | self._models(inventory, same))
        is_same = pl.col("lemma").is_in(same)
        judged = [senses.judge(self._listed.filter(~is_same), self._reader)]
        if earlier:
            judged.append(pl.read_parquet(earlier[SENSES]).filter(is_same).select(*PLACE, *JUDGED))
        return senses.files(self._stored, pl.concat(judged))

    def files_of_verb(self, lemma: str, declared: Declarations) -> dict[str, bytes]:
        """Return files that have one verb's senses, just as those of the whole version would."""
        alone = copy(self)
        alone._listed = self._listed.filter(lemma=lemma)
        alone.of_dictionary = {v: own for v, own in self.of_dictionary.items() if v == lemma}
        of_rules = [sense for sense in declared.of_rules if sense.lemma == lemma]
        edits = {verb: own for verb, own in declared.edits.items() if verb == lemma}
        return alone.files(Declarations(of_rules, edits), {})

    def _inventory(self, declared: Declarations) -> SenseInventory:
        by_lemma: dict[str, list[Sense]] = {lemma: [] for lemma in declared.edits}
        for sense in declared.of_rules:
            by_lemma.setdefault(sense.lemma, []).append(sense)
        for lemma, listed in self.of_dictionary.items():
            assert self._openers
            by_lemma.setdefault(lemma, []).extend(map(self._openers.shown, listed))
        senses = [
            sense
            for lemma in sorted(by_lemma)
            for sense in joined(lemma, declared.edits.get(lemma, VerbEdits()), by_lemma[lemma])
        ]
        return SenseInventory(
            senses=senses,
            of_rules=list(declared.of_rules),
            edits=declared.edits,
            idle_types=self._openers.idle_types if self._openers else [],
        )

    def _models(self, inventory: SenseInventory, left_out: Collection[str]) -> dict[str, VerbModel]:
        """A rule alone is not extended: it says nothing of the clauses that it does not match."""
        edits = inventory.edits
        wanted = {lemma for lemma in edits if edits[lemma].assigned}
        wanted |= {lemma for lemma, listed in self.of_dictionary.items() if not _is_sole(listed)}
        clauses = self._listed.filter(pl.col("lemma").is_in(list(wanted.difference(left_out))))
        clauses = as_declared(clauses, edits).sort("key", maintain_order=True)
        is_among_first = pl.int_range(pl.len()).over("lemma", "sense", "decided_by") < _OF_A_RULE
        is_exemplar = (pl.col("decided_by") == EDITOR) | (
            pl.col("sense").is_not_null() & is_among_first
        )
        marked = clauses.with_columns(is_exemplar=is_exemplar.fill_null(False))
        sample = sample_of(marked, pl.col("is_exemplar")).drop("probability", "reason")
        models = {}
        for lemma, own in self._reader.by_verb(sample):
            names = edits.get(lemma, VerbEdits()).names
            listed = self.of_dictionary.get(lemma, [])
            priors = {names.get(name, name): odds for name, odds in priors_of(listed).items()}
            exemplars = self._exemplars(own, listed).with_columns(pl.col("sense").replace(names))
            if priors or len(exemplars):
                senses = inventory.by_lemma.get(lemma, {})
                models[lemma] = VerbModel.fit(senses, priors, exemplars, own)
        return models

    def _exemplars(self, clauses: pl.DataFrame, listed: Sequence[Listed]) -> pl.DataFrame:
        start = (pl.col("id") - 1 - _WORDS_CITED).clip(0)
        words = pl.col("forms").list.slice(start, 2 * _WORDS_CITED + 1).list.join(" ")
        cited = pl.format("‘{}’ ({})", words, "sent_id")
        vectors = ["vector"] if "vector" in clauses else []
        columns = ["sense", "source", "cited", "cues", *vectors]
        taught = clauses.filter("is_exemplar").with_columns(source="decided_by", cited=cited)
        if not (listed and self._openers):
            return taught.select(columns)
        forms = clauses.select(pl.col("forms").list.get(pl.col("id") - 1).str.to_lowercase())
        examples = examples_of(listed, self._light_uses, set(forms.to_series()), self._openers)
        shown = [with_vectors(examples, self._reader.encoder)] if len(examples) else []
        return pl.concat(table.select(columns) for table in (taught, *shown))


def _is_sole(listed: Sequence[Listed]) -> bool:
    """Whether a dictionary has one sense for all of a verb's clauses."""
    sense = listed[0].sense
    return len(listed) == 1 and sense.further_words == [()] and not sense.frames
