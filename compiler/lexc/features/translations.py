"""Which tokens of another language count for a verb."""

from pathlib import Path

import polars as pl

from lexc.bilingual.dictionaries import TranslationTable
from lexc.bilingual.pairs import open_bilingual
from lexc.errors import LexcError
from lexc.features.occurrences import Occurrences
from lexc.word_forms import folded

WINDOW = 30
# Rarer links of a verb in a bilingual lexicon are too often wrong.
_MIN_TRANSLATION_SHARE = 0.05


def translation_pairs(source: str | Path, counting: Occurrences) -> pl.DataFrame:
    path = Path(source).expanduser()
    lemmas = folded(counting.predicates[0]["lemma"].unique())
    if path.is_file():
        return _from_table(path, lemmas, counting.encoding)
    version = open_bilingual(source)
    kept = version.entries.filter(pl.col("decision").ne_missing("reject"))
    pairs = kept.group_by(a="source_lemma", b="target_lemma").agg(pl.sum("count")).sort("a", "b")
    own, other = sorted("ab", key=lambda side: folded(pairs[side]).is_in(lemmas.implode()).sum())
    pairs = pairs.filter(
        pl.col("count") >= _MIN_TRANSLATION_SHARE * pl.col("count").sum().over(own)
    )
    found = pl.DataFrame({"verb": pairs[own], "lemma": folded(pairs[other])})
    if not found["lemma"].is_in(lemmas.implode()).any():
        raise LexcError(f"{version}: no translation is a verb of the corpus")
    return found.unique(maintain_order=True)


def _from_table(path: Path, lemmas: pl.Series, encoding: str) -> pl.DataFrame:
    """Rows with no translation in the corpus are left out, and with them any title and header."""
    table = TranslationTable(path, encoding)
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
    counting: Occurrences, pairs: pl.DataFrame, other_side: Occurrences | None, window: int
) -> pl.DataFrame:
    """Return the `shard`, `word` and `verb` of every token that counts for a verb."""
    found, names = counting.predicates
    tokens = (
        found.with_columns(folded(found["lemma"])).with_row_index("token").join(pairs, on="lemma")
    )
    if other_side is None:
        return tokens
    sources, other_names = other_side.predicates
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
        counting.warn(message)
    sources = pl.DataFrame({"verb": sources["lemma"], "pair": pair}).unique()
    return aligned_tokens(tokens.rename({"sentence": "pair"}), sources, window)


def aligned_tokens(tokens: pl.DataFrame, sources: pl.DataFrame, window: int) -> pl.DataFrame:
    """Choose at most one `verb` for each `token`, by its sentence `pair`.

    `tokens` has a row for each verb that a token could translate, and `sources` one for each verb
    in a source sentence. Only a verb with no translation in its own pair looks into the window.
    """
    key = ["verb", "pair"]
    unmatched = sources.join(tokens, on=key, how="anti").with_columns(near="pair").sort("pair")
    nearby = tokens.sort("pair").join_asof(
        unmatched,
        on="pair",
        by="verb",
        strategy="nearest",
        tolerance=window,
        check_sortedness=False,
    )
    own = tokens.join(sources, on=key, how="semi").with_columns(near="pair")
    # Two verbs of one sentence that share a translation take its tokens in turn.
    turn = pl.col("token").rank("dense").over(key) != pl.col("verb").rank("dense").over("token")
    return (
        pl.concat([own, nearby.drop_nulls("near")])
        .sort((pl.col("pair") - pl.col("near")).abs(), turn, "verb")
        .unique("token", keep="first")
        .drop("near")
    )
