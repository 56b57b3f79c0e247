"""A word's translations, sense by sense, from the bilingual lexicons that stand beside its own."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import polars as pl
from polars.selectors import ends_with

from lexc.bilingual.pairs import SIDES, joint_key, joint_lemma
from lexc.errors import LexcError
from lexc.lexicon.good_examples import CLAUSE_KEY
from lexc.lexicon.headwords import entry_examples
from lexc.lexicon.version import SENSES, TRANSLATIONS, Version, latest_version
from lexc.match.entry_key import LEMMA_FRAME
from lexc.match.frame_columns import FRAME, SHAPE, printed
from lexc.review.sheet import bracketed
from lexc.system.outputs import RECIPE_FILE
from lexc.valency.tally import priorities

if TYPE_CHECKING:
    from lexc.bilingual.alignment import Alignment

# A clause of another corpus has the sense that this share of its frame's clauses have.
_ONE_SENSE = 0.9
_PAIR = ["lexicon", "sense", "frame", "language", "translation", "translation_frame"]


def linked_clauses(alignment: "Alignment") -> pl.DataFrame:
    """Return each link's `clause`, and each side's `language`, `lemma`, `shape` and `key`."""
    columns = []
    for name, side, pack in zip(SIDES, alignment.sides, alignment.packs, strict=True):
        clauses = side.table.clauses[alignment.links[f"{name}_clause"]]
        clauses = clauses.with_columns(priority=priorities(side.table.sentences, clauses))
        language = pl.lit(pack.language or pack.name)
        own = clauses.select(*LEMMA_FRAME, "rejected_by", language=language, key=CLAUSE_KEY)
        columns.append(own.select(pl.all().name.prefix(f"{name}_")))
    links = columns[0].hstack(columns[1]).with_row_index("clause")
    rejections = ends_with("_rejected_by")
    return links.filter(pl.all_horizontal(rejections.is_null())).drop(rejections)


def translations(version: Version, lemma: str) -> pl.DataFrame:
    """Return a row for each sense, frame and translation, with a `count` and any `example`."""
    language = version.manifest.language or version.manifest.pack
    parts = [part for other in _beside(version) for part in _links_of(other, language, lemma)]
    if not parts:
        return pl.DataFrame(schema=[*_PAIR, "count", "example"])
    links = _with_senses(pl.concat(parts), version, lemma).with_columns(FRAME)
    found = links.group_by(_PAIR).agg(count=pl.len(), example=pl.col("example").drop_nulls().min())
    of_sense, of_word = (pl.sum("count").over(k) for k in (["sense"], ["sense", "translation"]))
    order = of_sense, "sense", of_word, "translation", "count", "frame", "translation_frame"
    return found.sort(order, descending=[True, False] * 3 + [False], nulls_last=True)


def _beside(version: Version) -> Iterator[Version]:
    for recipe in sorted(version.lexicon.resolve().parent.glob(f"*/{RECIPE_FILE}")):
        # What is wrong with another lexicon is no matter for this one's page.
        with suppress(LexcError):
            other = latest_version(recipe.parent)
            if other and other.digest_of(TRANSLATIONS):
                other.check(TRANSLATIONS)
                yield other


def _links_of(bilingual: Version, language: str, lemma: str) -> Iterator[pl.DataFrame]:
    """Pairs that an editor has rejected are left out."""
    links = bilingual.table(TRANSLATIONS)
    assert links is not None
    for own, other in (SIDES, SIDES[::-1]):
        found = links.filter(**{f"{own}_language": language, f"{own}_lemma": lemma})
        if found.is_empty():
            continue
        found = found.with_columns(
            lemma=joint_lemma(pl.col("source_lemma"), pl.col("target_lemma")),
            shape=joint_key(pl.col("source_shape"), pl.col("target_shape")),
        )
        rejected = bilingual.entries.filter(decision="reject").select("lemma", SHAPE)
        examples = entry_examples(bilingual, lemma)
        texts = dict(
            zip(examples["clause"], map(bracketed, examples["phrases"].to_list()), strict=True)
        )
        yield found.join(rejected, LEMMA_FRAME, "anti").select(
            lexicon=pl.lit(bilingual.lexicon.name),
            shape=f"{own}_shape",
            key=f"{own}_key",
            language=f"{other}_language",
            translation=f"{other}_lemma",
            translation_frame=printed(pl.col(f"{other}_shape")),
            example=pl.col("clause").replace_strict(texts, default=None, return_dtype=pl.String),
        )


def _with_senses(links: pl.DataFrame, version: Version, lemma: str) -> pl.DataFrame:
    senses = version.table(SENSES)
    if senses is None:
        return links.with_columns(sense=pl.lit(None, pl.String))
    senses = senses.filter(lemma=lemma)
    totals = version.entries.filter(lemma=lemma).select(SHAPE, "count")
    counts = senses.group_by("shape", usual="sense").len().join(totals, "shape")
    usual = counts.filter(pl.col("len") >= _ONE_SENSE * pl.col("count")).select("shape", "usual")
    keys = senses.select("sense", key=CLAUSE_KEY).unique("key")
    links = links.join(keys, "key", "left").join(usual, "shape", "left")
    return links.with_columns(sense=pl.coalesce("sense", "usual"))
