"""How two packs and a parallel corpus yield a version."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from lexc.bilingual.alignment import Alignment, Parallel, side_corpora
from lexc.bilingual.joint_clauses import alternating_pairs, joined_table, joined_words
from lexc.corpus.options import Reading, Remembered, remembered
from lexc.lexicon.draft import Contents, Draft, Verdicts
from lexc.lexicon.examples import JOINT
from lexc.lexicon.manifest import CorpusRecord, RuleRecord, rule_records
from lexc.lexicon.recipe import Recipe, Target
from lexc.lexicon.samples import fetch_words
from lexc.lexicon.snapshot import pack_of_recipe
from lexc.match.clause_table import StoredClauses
from lexc.match.frame_columns import SHAPE, printed, without_markers
from lexc.model.filter_settings import JointDiathesisFilter
from lexc.model.packs import find_pack
from lexc.system.text import file_digest
from lexc.valency.alternations import ALTERNATION_SCHEMA
from lexc.valency.entries import make_entries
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
        root / Path(target.dictionary).expanduser(),
        find_pack(target.correspondences, root) if target.correspondences else None,
        target.pair_by,
    )


def bilingual(
    recipe: Recipe, target: Target, draft: Draft, running: Reading, verdicts: Verdicts
) -> Contents:
    chosen = recipe.filter() or JointDiathesisFilter()
    alignment = Alignment(_inputs(recipe, target, running))
    packs, readers = alignment.packs, [own.shards for own in alignment.analyses]
    names = [pack.name for pack in packs] if packs[0].name != packs[1].name else ["a", "b"]
    prefixes = [f"{name}/" for name in names]
    table = joined_table(alignment.sides, prefixes, alignment.partners, alignment.links)
    table.write(draft.clauses, 0)
    tally = Tally.total([Tally.of(table, 0)])
    side = alignment.stated.alternating
    pairs = alternating_pairs(tally.counts["shape"], side, packs[side])
    unclassifying = packs[0].model_copy(update={"frames": (), "alternations": (), "vector": ()})
    entries, _ = make_entries(
        tally, unclassifying, chosen, verdicts(StoredClauses(draft.clauses, 1)), pairs
    )

    def fetch(clauses: pl.DataFrame) -> pl.DataFrame:
        wanted = clauses.unique("digest")
        rows = wanted["sentence"].to_numpy(), alignment.partners[wanted["sentence"]]
        source, target = (
            side.table.sentences[own].select("shard", sentence="row", digest="tree_digest")
            for side, own in zip(alignment.sides, rows, strict=True)
        )
        digests = wanted.select("digest", source=source["digest"], target=target["digest"])
        return joined_words(digests, *map(fetch_words, (source, target), alignment.analyses))

    records = [
        record
        for pack, prefix in zip(packs, prefixes, strict=True)
        for record in rule_records(pack, tally, prefix)
    ] + list(_alignment_records(alignment))
    conversions = (reader.conversion.digest for reader in readers if reader.conversion)
    digests = (*(pack.digest() for pack in packs), *(record.digest or "" for record in records))
    return Contents(
        tally,
        entries.with_columns(family=printed(without_markers(SHAPE))),
        pairs,
        lambda: pl.DataFrame(schema=ALTERNATION_SCHEMA),
        None,
        alignment.inputs.packs,
        tuple(dict.fromkeys((*packs[0].sources, *packs[1].sources, *alignment.stated.sources))),
        records,
        fetch,
        {
            "pack": f" {JOINT} ".join(pack.name for pack in packs),
            "language": None,
            "bilingual": True,
            "rules_sha256": hashlib.sha256("".join(digests).encode()).hexdigest(),
            "corpora": [CorpusRecord.of(file) for reader in readers for file in reader.files],
            "conversion_sha256": "".join(conversions) or None,
            "filter": str(chosen),
            "vector": [],
            "shards": 1,
        },
    )


def _alignment_records(alignment: Alignment) -> Iterator[RuleRecord]:
    """The dictionary counts as a rule: it changes what the same sentences give."""
    name, digest = alignment.inputs.dictionary.name, file_digest(alignment.inputs.dictionary)
    text = f"# {name}, with the digest {digest}"
    yield RuleRecord(kind="dictionary", name=name, file=name, line=1, text=text, digest=digest)
    for rule in alignment.stated.rules:
        digest = hashlib.sha256(rule.model_dump_json(exclude={"name"}).encode()).hexdigest()
        yield RuleRecord.of(rule, text=rule.span.text, digest=digest)
