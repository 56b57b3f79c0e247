"""Linked clauses as one clause table, so that a bilingual lexicon is a lexicon like any other.

A sentence pair is one sentence: the source's words, a word for the joint, and the target's words.
A clause pair is the source's clause, with the joint and the target's frame as further slots.
"""

from collections.abc import Sequence

import polars as pl
from polars.selectors import starts_with

from lexc.arrays import Rows, scramble
from lexc.bilingual.pairs import joint_key, joint_lemma
from lexc.bilingual.sides import Side
from lexc.conllu.tokens import SPACING
from lexc.lexicon.examples import JOINT
from lexc.lexicon.version import key_halves
from lexc.match.clause_table import ClauseTable
from lexc.match.entry_key import LEMMA_FRAME
from lexc.match.frame_columns import slots_of, without_markers
from lexc.model.frames import VERB_POSITION
from lexc.model.patterns import META
from lexc.model.rule_set import RuleSet
from lexc.valency.inventory import Inventory

_RULE_NAMES = ("rule", "type_rule", "resolve_rule", "dropped_by", "predicate", "rejected_by")
_DIGESTS = ("words_digest", "digest", "tree_digest")


def joined_table(
    sides: Sequence[Side], prefixes: Sequence[str], partners: Rows, links: pl.DataFrame
) -> ClauseTable:
    """`prefixes` keep the two packs' rule names apart."""
    links = links.with_row_index("link").with_columns(pl.col("link").cast(pl.Int32))
    source, target = (
        _renumbered(side.table, prefix, links.select("link", clause=f"{name}_clause"))
        for side, prefix, name in zip(sides, prefixes, ("source", "target"), strict=True)
    )
    partner = target.sentences[partners]
    sentences = source.sentences.drop("shard", "row", starts_with(META)).with_columns(
        pl.Series(name, source.sentences[name].to_numpy() + scramble(partner[name].to_numpy()))
        for name in _DIGESTS
    )
    clauses = source.clauses.drop("sense", "sense_rule", strict=False).with_columns(
        lemma=joint_lemma(pl.col("lemma"), pl.lit(target.clauses["lemma"])),
        shape=joint_key(pl.col("shape"), pl.lit(target.clauses["shape"])),
        certainty=pl.col("certainty") * target.clauses["certainty"],
        rejected_by=pl.col("rejected_by").fill_null(target.clauses["rejected_by"]),
    )
    joint = source.clauses.select(
        "clause",
        id=(sentences["length"].gather(clauses["sentence"]) + 1).cast(pl.Int32),
        position=slots_of().list.len().cast(pl.Int32),
    )
    before = slots_of().list.eval(pl.element().index_of(VERB_POSITION))
    verbs = target.clauses.select(
        *("clause", "id"),
        type=pl.lit(VERB_POSITION),
        rule="predicate",
        position=before.list.first().cast(pl.Int32),
    )
    later = pl.concat([target.slots, verbs], how="diagonal")
    later = later.with_columns(
        pl.col("id") + joint["id"].gather(later["clause"]),
        pl.col("position") + joint["position"].gather(later["clause"]) + 1,
    )
    slots = pl.concat([source.slots, joint.with_columns(type=pl.lit(JOINT)), later], how="diagonal")
    labels = pl.concat(
        table.labels.with_columns(label=prefix + pl.col("label"))
        for table, prefix in zip((source, target), prefixes, strict=True)
    )
    return ClauseTable(
        sentences, clauses, slots, labels, pl.concat([source.rewrites, target.rewrites])
    )


def _renumbered(table: ClauseTable, prefix: str, links: pl.DataFrame) -> ClauseTable:
    def of_links(part: pl.DataFrame) -> pl.DataFrame:
        names = ((prefix + pl.col(name)).alias(name) for name in _RULE_NAMES if name in part)
        found = links.join(part, on="clause", maintain_order="left_right")
        return found.with_columns(*names, clause="link").select(part.columns)

    parts = (table.clauses, table.slots, table.labels, table.rewrites)
    return ClauseTable(table.sentences, *map(of_links, parts))


def joined_words(pairs: pl.DataFrame, source: pl.DataFrame, target: pl.DataFrame) -> pl.DataFrame:
    """`pairs` has the `digest` of each pair, and as `source` and `target` those of its sides."""
    first, second = (
        words.rename({"digest": name}).join(pairs.select("digest", name), on=name).drop(name)
        for name, words in (("source", source), ("target", target))
    )
    joint = first.group_by("digest").agg(id=pl.max("id") + 1)
    shift = second.select("digest").join(joint, on="digest", maintain_order="left")["id"]
    head = pl.when(pl.col("head") > 0).then(pl.col("head") + shift).otherwise(0)
    parts = (
        first.with_columns(
            pl.when(pl.col("id") < pl.max("id").over("digest"))
            .then(SPACING)
            .otherwise(pl.lit(" "))
            .alias(SPACING)
        ),
        joint.with_columns(
            pl.lit(" ").alias(SPACING), form=pl.lit(JOINT), head=pl.lit(0, pl.Int64)
        ),
        second.with_columns(pl.col("id") + shift, head=head),
    )
    return pl.concat(parts, how="diagonal").sort("digest", "id")


def alternating_pairs(shapes: pl.Series, side: int, rules: RuleSet) -> pl.DataFrame:
    """Pair the frame pairs that differ only by an alternation of one side, whatever their verbs."""
    halves = pl.DataFrame({"whole": shapes}).select(whole=without_markers(pl.col("whole"))).unique()
    half = key_halves(pl.col("whole"))
    halves = halves.with_columns(lemma=pl.lit(""), shape=half[side], kept=half[1 - side])
    return (
        Inventory(rules, halves)
        .alternating_pairs()
        .join(halves, on=LEMMA_FRAME)
        .join(halves.select("kept", other="shape", other_whole="whole"), on=["kept", "other"])
        .select("lemma", "alternation", shape="whole", other="other_whole")
        .sort(pl.all())
    )
