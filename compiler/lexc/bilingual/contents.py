"""How two packs and a parallel corpus yield a version."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from lexc.bilingual.alignment import Alignment, Parallel, side_corpora
from lexc.bilingual.joint_clauses import alternating_pairs, joined_table, joined_words
from lexc.bilingual.translations import linked_clauses
from lexc.corpus.options import Reading, Remembered, remembered
from lexc.dataframes import as_parquet
from lexc.lexicon.examples import JOINT
from lexc.lexicon.manifest import CorpusRecord, Inputs, RuleRecord, rule_records
from lexc.lexicon.recipe import Recipe, Target
from lexc.lexicon.rule_copies import pack_of_recipe
from lexc.lexicon.sentences import fetch_words
from lexc.lexicon.snapshot import Matches
from lexc.lexicon.version import TRANSLATIONS
from lexc.match.clause_table import StoredClauses
from lexc.match.frame_columns import SHAPE, printed, without_markers
from lexc.model.filter_settings import JointDiathesisFilter
from lexc.model.packs import find_pack
from lexc.system.text import file_digest
from lexc.valency.entries import Decision, make_entries
from lexc.valency.tally import Tally


def put_sides(recipe: Recipe, inputs: Parallel, corpora: Sequence[Sequence[str | Path]]) -> None:
    """`corpora` has the paths of each side."""
    source, target = (corpus.reading for corpus in inputs.corpora)
    first = dict.fromkeys(Remembered.__annotations__) | remembered(source) | {"one_per_line": None}
    recipe.set_side({"rules": inputs.packs[0], "corpora": corpora[0], **first})
    second = {
        "rules": inputs.packs[1],
        "corpora": corpora[1],
        "parser": target.get("parser"),
        "scheme": target.get("scheme"),
        "dictionary": inputs.dictionary,
        "correspondences": inputs.correspondences,
        "pair_by": inputs.pair_by,
    }
    recipe.set_side(second, "target")


def _inputs(recipe: Recipe, target: Target, running: Reading) -> Parallel:
    settings, root = recipe.settings(), recipe.folder
    return Parallel(
        [pack_of_recipe(name, root) for name in (settings.rules, target.rules)],
        side_corpora(
            (settings.corpora, target.corpora),
            (settings.reading.get("parser"), target.parser),
            (settings.reading.get("scheme"), target.scheme),
            {**running, **settings.reading},
            root,
        ),
        root / Path(target.dictionary).expanduser() if target.dictionary else None,
        find_pack(target.correspondences, root) if target.correspondences else None,
        target.pair_by,
    )


class PairMatches(Matches):
    """The clauses that are linked across a parallel corpus, as one table of joined sentences."""

    def __init__(self, recipe: Recipe, target: Target, running: Reading, folder: Path) -> None:
        self.filter = recipe.filter() or JointDiathesisFilter()
        self._reading = recipe.settings().reading
        self._alignment = alignment = Alignment(_inputs(recipe, target, running))
        first, second = alignment.packs
        names = [first.name, second.name] if first.name != second.name else ["a", "b"]
        self._prefixes = [f"{name}/" for name in names]
        self._table = joined_table(
            alignment.sides, self._prefixes, alignment.partners, alignment.links
        )
        self._table.write(folder, 0)
        self.clauses = StoredClauses(folder, 1)
        self.packs = alignment.inputs.packs
        sources = (*first.sources, *second.sources, *alignment.stated.sources)
        self.sources = list(dict.fromkeys(sources))

    @cached_property
    def tally(self) -> Tally:
        return Tally.total([Tally.of(self._table, 0)])

    @cached_property
    def inputs(self) -> Inputs:
        packs = self._alignment.packs
        readers = [analysis.shards for analysis in self._alignment.analyses]
        conversions = (reader.conversion.digest for reader in readers if reader.conversion)
        digests = [pack.digest() for pack in packs]
        digests += [record.digest or "" for record in self.rule_records(None)]
        return Inputs(
            pack=f" {JOINT} ".join(pack.name for pack in packs),
            language=None,
            bilingual=True,
            rules_sha256=hashlib.sha256("".join(digests).encode()).hexdigest(),
            corpora=[CorpusRecord.of(file) for reader in readers for file in reader.files],
            parser=self._reading.get("parser"),
            conversion_sha256="".join(conversions) or None,
            filter=str(self.filter),
            vector=[],
            shards=1,
            embeddings=self._reading.get("embeddings"),
        )

    def rule_records(self, tally: Tally | None) -> list[RuleRecord]:
        sides = zip(self._alignment.packs, self._prefixes, strict=True)
        of_packs = [record for pack, name in sides for record in rule_records(pack, tally, name)]
        return [*of_packs, *_alignment_records(self._alignment)]

    def entries(self, verdicts: Sequence[Decision]) -> tuple[pl.DataFrame, pl.DataFrame]:
        packs = self._alignment.packs
        side = self._alignment.stated.alternating
        pairs = alternating_pairs(self.tally.counts["shape"], side, packs[side])
        unclassifying = packs[0].model_copy(update={"frames": (), "alternations": (), "vector": ()})
        entries, _ = make_entries(self.tally, unclassifying, self.filter, verdicts, pairs)
        return entries.with_columns(family=printed(without_markers(SHAPE))), pairs

    def words(self, clauses: pl.DataFrame, *, roughly: bool = False) -> pl.DataFrame:
        alignment = self._alignment
        wanted = clauses.unique("digest")
        rows = wanted["sentence"].to_numpy(), alignment.partners[wanted["sentence"]]
        source, target = (
            side.table.sentences[of_side].select("shard", sentence="row", digest="tree_digest")
            for side, of_side in zip(alignment.sides, rows, strict=True)
        )
        words = (
            fetch_words(analysis.shards, sentences, analysis.rules)
            for analysis, sentences in zip(alignment.analyses, (source, target), strict=True)
        )
        digests = wanted.select("digest", source=source["digest"], target=target["digest"])
        return joined_words(digests, *words)

    def further_files(self, entries: pl.DataFrame) -> dict[str, bytes]:
        return {TRANSLATIONS: as_parquet(linked_clauses(self._alignment))}


def _alignment_records(alignment: Alignment) -> Iterator[RuleRecord]:
    """The dictionary counts as a rule: it changes what the same sentences give."""
    if path := alignment.inputs.dictionary:
        name, digest = path.name, file_digest(path)
        text = f"# {name}, with the digest {digest}"
        yield RuleRecord(kind="dictionary", name=name, file=name, line=1, text=text, digest=digest)
    for rule in alignment.stated.rules:
        digest = hashlib.sha256(rule.model_dump_json(exclude={"name"}).encode()).hexdigest()
        yield RuleRecord.of(rule, text=rule.span.text, digest=digest)
