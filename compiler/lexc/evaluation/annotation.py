"""Read new text as a lexicon does: with its rules, evidence, answers, senses and kinds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from lexc.conllu.shard_tasks import ShardPlace
from lexc.corpus.corpus import Corpus
from lexc.corpus.misc import WORD, with_items, words_of
from lexc.dataframes import AS_TEXT
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.manifest import final_names
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.rule_copies import pack_of_recipe
from lexc.lexicon.sentences import fetch_words
from lexc.lexicon.version import ARGUMENT_MODEL, KINDS, Version
from lexc.match.clause_table import ClauseTable
from lexc.match.entry_key import LEMMA_FRAME, EntryKey
from lexc.match.solver import Solver
from lexc.model.compiler import compiled
from lexc.model.frames import Frame
from lexc.model.patterns import KIND
from lexc.model.rule_set import RuleSet
from lexc.senses.clauses import ClauseReader, listed_clauses
from lexc.senses.extension import Senses
from lexc.senses.roles import roles_in_sense
from lexc.system.shell import shell_command
from lexc.valency.analysis import CLAUSE_COLUMNS, Analysis
from lexc.valency.evidence import EVIDENCE, Evidence
from lexc.valency.fillers import Kinds
from lexc.valency.inventory import Inventory
from lexc.valency.kinds import find_kinds

_OF_SENSES = {"sense": "sense", "probability": "sense_probability", "reason": "sense_reason"}
RECORD_COLUMNS = (*CLAUSE_COLUMNS, *_OF_SENSES.values())
_EARLIER_ITEMS = r"Frame=[^|]*(\|Sense=[^|]*)?|Role\d+=[^|]*"
_USE = ["lemma", "sense", "shape"]


class Annotator:
    """A lexicon at work on a corpus."""

    def __init__(self, version: Version, corpus: Corpus) -> None:
        version.require_one_language("annotate with a lexicon of one of its languages")
        self.version = version
        recipe = Recipe(version.lexicon)
        self._rules = _rules_of(version, recipe, corpus)
        self._senses = Senses.of(version)
        # Raw text is best parsed as the lexicon's own was.
        parser = recipe.parser or self._rules.text.parser
        corpus.read_for(self._rules.text.model_copy(update={"parser": parser}))
        self.corpus = corpus
        corpus.encoder = recipe.encoder_of(version)
        counts = version.table(EVIDENCE)
        if counts is not None:
            version.check(ARGUMENT_MODEL)
            corpus.reading["argument_model"] = str((version.folder / ARGUMENT_MODEL).absolute())
            if recipe.answers_path.exists():
                corpus.reading["answers"] = str(recipe.answers_path.absolute())
        known = Kinds.model_validate_json(version.content_of(KINDS) or "{}")
        self._kinds = find_kinds(self._rules, corpus, known)
        self.analysis = Analysis(
            self._rules,
            corpus,
            also=self._rules.kind_columns if self._rules.has_kinds else (),
            evidence=None if counts is None else Evidence.from_table(counts),
            kinds=self._kinds,
        )

    def batches(self) -> Iterator[pl.DataFrame]:
        """Yield the clause records of `match`, a shard at a time, with senses, roles and kinds."""
        return (clauses.select(RECORD_COLUMNS) for clauses in self.clauses())

    def conllu(self) -> Iterator[str]:
        """Yield the corpus as it is, with each clause's frame, sense and roles in MISC."""
        clauses = pl.concat(self.clauses()).filter(pl.col("rejected_by").is_null())
        clauses = clauses.with_columns(start="line")
        slot = pl.col("slots").struct.field
        roles = clauses.select(*WORD, "slots").explode("slots")
        items = [
            clauses.select(*WORD, key=pl.lit("Frame"), value="frame"),
            clauses.select(*WORD, key=pl.lit("Sense"), value="sense"),
            roles.select(
                "file", "start", id=slot("id"), key=pl.format("Role{}", "id"), value=slot("role")
            ),
        ]
        found = pl.concat(items, how="vertical_relaxed")
        return with_items(self.corpus, words_of(self.corpus), found, _EARLIER_ITEMS)

    def with_text(self, clauses: pl.DataFrame) -> pl.DataFrame:
        """Give some of the `clauses` their `text` and `phrases`."""
        words = fetch_words(self.analysis.shards, clauses, self.analysis.rules)
        return with_phrases(clauses, words.sort("digest", "id"))

    def clauses(self) -> Iterator[pl.DataFrame]:
        """Yield the records with all that is known of them, such as their `shard` and `shape`."""
        shards = self.analysis.shards
        spellings = final_names(self.version.manifest.amendments.spellings)
        for shard, found in enumerate(
            self.analysis.map(partial(_with_kinds, self._rules.has_kinds))
        ):
            clauses = found.clauses.with_columns(AS_TEXT, pl.col("lemma").replace(spellings))
            table = replace(found, clauses=clauses)
            reader = ClauseReader(
                lambda _, wanted, table=table: table.only(wanted),  # type: ignore[misc]
                partial(fetch_words, shards),
                shards.names,
                self._kinds.of_lemmas,
                self.corpus.encoder,
            )
            judged = self._senses.judge(listed_clauses(table.sentences, clauses, shard), reader)
            senses = judged.select("clause", *_OF_SENSES).rename(_OF_SENSES)
            clauses = clauses.drop("sense", strict=False)
            clauses = clauses.join(senses, "clause", "left", maintain_order="left")
            slots = table.slots.with_columns(self._roles(clauses, table.slots))
            nested = replace(table, clauses=clauses, slots=slots).nested(shards.names)
            yield nested.with_columns(shard=shard)

    def _roles(self, clauses: pl.DataFrame, slots: pl.DataFrame) -> pl.Series:
        """A slot's role comes from the sense, or else from the editor or the frame's family."""
        inventory = self._senses.inventory
        uses = clauses.select(_USE).unique()
        families = Inventory(self._rules, uses).families().select(*LEMMA_FRAME, "roles")
        said = {verdict.key: verdict.slot_roles for verdict in self.version.manifest.decisions}
        rows = []
        for lemma, name, shape, of_family in uses.join(families, LEMMA_FRAME).rows():
            frame = Frame.from_key(shape)
            sense = inventory.sense(lemma, name)
            of_entry = said.get(EntryKey(lemma, str(frame)))
            roles = of_entry or of_family
            if sense:
                roles = roles_in_sense(sense, frame, inventory.idle_types, of_entry)
            rows.append((lemma, name, shape, roles))
        schema = dict.fromkeys(_USE, pl.String) | {"roles": pl.List(pl.String)}
        table = pl.DataFrame(rows, schema, orient="row")
        of_clauses = clauses.join(table, _USE, "left", nulls_equal=True, maintain_order="left")
        placed = slots.select("position", roles=of_clauses["roles"].gather(slots["clause"]))
        return placed.select(
            role=pl.col("roles").list.get("position", null_on_oob=True)
        ).to_series()


def _rules_of(version: Version, recipe: Recipe, corpus: Corpus) -> RuleSet:
    pack = pack_of_recipe(recipe.settings().rules, recipe.folder)
    rules = compiled(pack, corpus.warn).chosen(version.manifest.categories)
    if rules.digest() != version.manifest.rules_sha256:
        build = shell_command("lexc", "build", "-o", version.lexicon)
        corpus.warn(
            f"the rules have changed since {version}, and are used as they are now: {build}"
        )
    return rules


def _with_kinds(has_kinds: bool, table: ClauseTable, solver: Solver, _: ShardPlace) -> ClauseTable:
    """Add the `kind` of each slot's filler."""
    slots = table.slots
    kinds = pl.Series("kind", dtype=pl.String).extend_constant(None, len(slots))
    if has_kinds:
        rows = np.flatnonzero(slots["filler"].is_not_null().to_numpy())
        sentences = table.clauses["sentence"].to_numpy()[slots["clause"].to_numpy()[rows]]
        words = solver.tokens.starts[sentences] + slots["id"][rows].to_numpy() - 1
        kinds.scatter(rows, solver.values.column(KIND, words).texts(words))
    return replace(table, slots=slots.with_columns(kinds))
