"""How alike two words of the two languages are, by the dictionary and by the corpus."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from lexc.arrays import Floats
from lexc.bilingual.dictionaries import Dictionary
from lexc.bilingual.pairs import SIDES

# Stems and pieces are cut by length, which needs no knowledge of a language.
_STEM_LETTERS = 5
_PIECE = r"\p{Han}|[\w--\p{Han}]{1,4}"
_SENTENCES_TO_LEARN_FROM = 100_000
_LEARNED_COUNT, _LEARNED_DICE = 3, 0.25
_PAIRS_AT_ONCE = 20_000


def word_translations(dictionary: Dictionary | None, words: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Return the `weight`, up to 1, of each `source` and `target` lemma that may be translations.

    `words` has the `pair`, and the folded `lemma` and `form`, of each side's words.
    """
    spellings = [
        pl.concat(side.select("lemma", text=name) for name in ("lemma", "form")).unique()
        for side in words
    ]
    same = spellings[0].join(spellings[1], on="text")
    same = same.select(source="lemma", target="lemma_right", weight=1.0)
    together = _cooccurrence(
        [side.filter(pl.col("pair") < _SENTENCES_TO_LEARN_FROM) for side in words]
    )
    learned = together.filter(pl.col("count") >= _LEARNED_COUNT, pl.col("dice") >= _LEARNED_DICE)
    parts = [same, learned.rename({"dice": "weight"})]
    if dictionary:
        parts.append(_listed(dictionary, spellings))
    return (
        pl.concat(part.select(*SIDES, "weight") for part in parts)
        .group_by(SIDES)
        .agg(pl.max("weight"))
    )


def _listed(dictionary: Dictionary, spellings: Sequence[pl.DataFrame]) -> pl.DataFrame:
    glossed, other = SIDES[dictionary.glossed], SIDES[1 - dictionary.glossed]
    headwords = spellings[dictionary.glossed].rename({"lemma": glossed, "text": "headword"})
    stem = pl.col("text").str.head(_STEM_LETTERS).alias("stem")
    glosses = dictionary.glosses.join(headwords, on="headword").rename({"word": "text"})
    return (
        glosses.with_columns(stem)
        .join(spellings[1 - dictionary.glossed].with_columns(stem), on="stem")
        .select(
            glossed,
            pl.col("lemma").alias(other),
            weight=pl.col("weight").sqrt()
            * pl.when(pl.col("text") == pl.col("text_right")).then(1).otherwise(0.6),
        )
    )


def _cooccurrence(words: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Return the lemmas that share more than one `pair`, with `count` and `dice`.

    One shared pair is left out of the score: it is the one that is being judged.
    """
    size = 1 + max(int(side["pair"].max() or 0) for side in words)  # type: ignore[arg-type]
    lemmas, matrices = [], []
    for side in words:
        found = side.select("pair", "lemma").unique().filter(pl.len().over("lemma") > 1)
        lemmas.append(found["lemma"].unique().sort())
        places = found["pair"].to_numpy(), _codes(found["lemma"], lemmas[-1])
        matrices.append(csr_array((np.ones(len(found), np.int32), places), (size, len(lemmas[-1]))))
    shared = (matrices[0].T @ matrices[1]).tocoo()
    count, rows, columns = (part[shared.data > 1] for part in (shared.data, *shared.coords))
    dice = 2 * (count - 1) / (matrices[0].sum(0)[rows] + matrices[1].sum(0)[columns] - 1)
    return pl.DataFrame(
        {"source": lemmas[0][rows], "target": lemmas[1][columns], "count": count, "dice": dice}
    )


def verb_likeness(dictionary: Dictionary | None, pairs: pl.DataFrame) -> pl.DataFrame:
    """Add to each `source` and `target` lemma what the dictionary says of them.

    `listed` is a direct entry. `kin` compares the headword's pieces with those of the other
    word's translations, and `synonym` compares their glosses.
    """
    if dictionary is None:
        return pairs.with_columns(listed=0.0, kin=0.0, synonym=0.0, both_listed=False)
    glossed, other = SIDES[dictionary.glossed], SIDES[1 - dictionary.glossed]
    glosses = dictionary.glosses.filter(pl.col("direct") | (pl.col("weight") == 1))
    headwords = pl.concat([glosses["headword"], pairs[glossed]]).unique().sort()
    words = pl.concat([glosses["word"], pairs[other]]).unique().sort()
    glossing = _matrix(glosses["headword"], headwords, glosses["word"], words)
    cut = pl.DataFrame({"headword": headwords, "piece": headwords.str.extract_all(_PIECE)})
    cut = cut.explode("piece").drop_nulls().unique()
    pieces = _matrix(cut["headword"], headwords, cut["piece"], cut["piece"].unique().sort())
    rows, columns = _codes(pairs[glossed], headwords), _codes(pairs[other], words)
    translating = glossing.T.tocsr()
    # A word that the dictionary lacks borrows the glosses of the words that share its pieces.
    needed, row_among = np.unique(rows, return_inverse=True)
    borrowed = _unit(pieces[needed]) @ _unit(pieces.T @ glossing)
    meanings = _unit(glossing[needed]) + _unit(borrowed) / 2
    neighbours = translating @ _unit(glossing)
    listed = dictionary.translations().with_columns(listed=1.0)
    return (
        pairs.with_columns(
            kin=_cosines(pieces, rows, translating @ _unit(pieces), columns),
            synonym=_cosines(meanings, row_among, neighbours.sqrt(), columns),
        )
        .join(listed, on=SIDES, how="left", maintain_order="left")
        .with_columns(
            pl.col("listed").fill_null(0),
            pl.col("kin", "synonym").sqrt(),
            both_listed=pl.all_horizontal(pl.col(s).is_in(listed[s].implode()) for s in SIDES),
        )
    )


def _codes(texts: pl.Series, known: pl.Series) -> np.ndarray:
    return texts.cast(pl.Enum(known)).to_physical().to_numpy().astype(np.intp)


def _matrix(
    rows: pl.Series, row_names: pl.Series, columns: pl.Series, column_names: pl.Series
) -> csr_array:
    """A column weighs less the more rows have it."""
    places = _codes(rows, row_names), _codes(columns, column_names)
    rarity = np.log(1 + len(row_names) / np.bincount(places[1])[places[1]])
    return csr_array((rarity, places), (len(row_names), len(column_names)))


def _unit(matrix: csr_array) -> csr_array:
    lengths = np.sqrt(matrix.multiply(matrix).sum(1))
    return csr_array(diags_array(1 / np.maximum(lengths, 1e-12)) @ matrix)


def _cosines(left: csr_array, rows: np.ndarray, right: csr_array, columns: np.ndarray) -> Floats:
    left, right = _unit(left), _unit(right)
    parts = (slice(n, n + _PAIRS_AT_ONCE) for n in range(0, len(rows), _PAIRS_AT_ONCE))
    return np.concatenate([[], *(left[rows[p]].multiply(right[columns[p]]).sum(1) for p in parts)])
