"""Which tokens of another language count for a verb."""

import warnings
from pathlib import Path

import polars as pl

from lexc.acquire.bilingual.translation_tables import TranslationTable
from lexc.acquire.pooling import aligned_tokens
from lexc.api.counting import Counting
from lexc.errors import LexcError, LexcWarning
from lexc.lexicon.version import open_version
from lexc.model.frames import JOINT
from lexc.scripts import folded

# Rarer links of a verb in a bilingual lexicon are too often wrong.
_MIN_TRANSLATION_SHARE = 0.05


def translation_pairs(source: str | Path, counting: Counting) -> pl.DataFrame:
    path = Path(source).expanduser()
    lemmas = folded(counting.occurrences[0]["lemma"].unique())
    if path.is_file():
        return _from_table(path, lemmas)
    version = open_version(source)
    version.check_bilingual()
    counts = version.entries.filter(pl.col("decision").ne_missing("reject")).group_by("lemma")
    halves = pl.col("lemma").str.split_exact(f" {JOINT} ", 1).struct.rename_fields(["a", "b"])
    pairs = counts.agg(pl.sum("count")).select(halves.struct.unnest(), "count").sort("a", "b")
    own, other = sorted("ab", key=lambda side: folded(pairs[side]).is_in(lemmas.implode()).sum())
    pairs = pairs.filter(
        pl.col("count") >= _MIN_TRANSLATION_SHARE * pl.col("count").sum().over(own)
    )
    found = pl.DataFrame({"verb": pairs[own], "lemma": folded(pairs[other])})
    if not found["lemma"].is_in(lemmas.implode()).any():
        raise LexcError(f"{version}: no translation is a verb of the corpus")
    return found.unique(maintain_order=True)


def _from_table(path: Path, lemmas: pl.Series) -> pl.DataFrame:
    """Rows with no translation in the corpus are left out, and with them any title and header."""
    table = TranslationTable(path)
    hits = {n: table.known(n, lemmas).sum() for n in range(len(table.columns))}
    has_words = [
        n
        for n in hits
        if 2 * table.columns[n]["text"].str.contains(r"\p{L}").sum() > len(table.columns[n])
    ]
    best = max(reversed(hits), key=hits.__getitem__, default=0)
    if not hits.get(best) or not (others := [n for n in has_words if n != best]):
        raise LexcError(f"{path}: no translation is a verb of the corpus")
    # Two languages may share some words, so the verbs' own column need not be without hits.
    own = min(others, key=lambda n: hits[n] > hits[best] / 3)
    verbs, found = table.pairs([own], table.of_language(best, lemmas, apart_from=own))
    pairs = pl.DataFrame({"verb": verbs.str.to_lowercase(), "lemma": folded(found)})
    return pairs.filter(pl.col("lemma").is_in(lemmas.implode())).unique(maintain_order=True)


def pooled_tokens(
    counting: Counting, pairs: pl.DataFrame, other_side: Counting | None, window: int
) -> pl.DataFrame:
    """Return the `shard`, `word` and `verb` of every token that counts for a verb."""
    found, names = counting.occurrences
    tokens = (
        found.with_columns(folded(found["lemma"])).with_row_index("token").join(pairs, on="lemma")
    )
    if other_side is None:
        return tokens
    sources, other_names = other_side.occurrences
    pair = sources["sentence"]
    if (
        names.is_unique().all()
        and not names.has_nulls()
        and names.sort().equals(other_names.sort())
    ):
        pair = other_names.replace_strict(names, range(len(names))).gather(pair).cast(pl.Int64)
    elif len(names) != len(other_names):
        message = (
            f"the sides have {len(other_names):,} and {len(names):,} sentences, paired by order"
        )
        warnings.warn(LexcWarning(message), stacklevel=3)
    sources = pl.DataFrame({"verb": sources["lemma"], "pair": pair}).unique()
    return aligned_tokens(tokens.rename({"sentence": "pair"}), sources, window)
