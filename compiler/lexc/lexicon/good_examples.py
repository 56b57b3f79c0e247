"""How well a sentence would serve a dictionary as the example of its entry."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from lexc.arrays import distinct_digests, run_starts
from lexc.model.packs import bundled_pack
from lexc.valency.entries import KEY_DIGITS, Decision


@cache
def signs() -> list[dict[str, str]]:
    """Return the rows of the table that tells a pronoun, a name and so on by its tags."""
    # Telling how a user's table is parted would take longer than `lexc show` does.
    _, *lines = (bundled_pack("ud").path / "dictionary.tsv").read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t"))


def has_sign(words: pl.DataFrame, sign: str) -> pl.Series:
    """A column that is not there passes no test."""
    found = pl.repeat(False, len(words), eager=True)
    for column, pattern in _patterns_of(sign).items():
        if column in words:
            found |= _matching(words[column], pattern).fill_null(False)
    return found.alias(sign)


@cache
def _patterns_of(sign: str) -> dict[str, str]:
    values = defaultdict(list)
    for row in signs():
        if row["sign"] == sign:
            values[row["column"]].append(row["values"])
    return {column: f"^(?:{'|'.join(own)})$" for column, own in values.items()}


def _matching(texts: pl.Series, pattern: str) -> pl.Series:
    if len(texts) < _FEW_TEXTS:
        return texts.str.contains(pattern)
    values = texts.unique()
    return texts.is_in(values.filter(values.str.contains(pattern)).implode())


JUDGED_COLUMNS = frozenset({"form", "lemma", "upos", "feats", "deprel"})
# It depends only on the sentence's words and the verb's place, so it outlives a rebuild.
CLAUSE_KEY = pl.col("priority") % 16**KEY_DIGITS
# Points against an example whose sense is a guess. Even a good guess is as bad as a missing filler.
_SURENESS = pl.col("probability").fill_null(1)
SENSE_DOUBT = (4 * (_SURENESS < 1) + 16 * (1 - _SURENESS)).alias("doubt")
# In words. The tally and the shortlist have already narrowed the choice by length.
_BEST_LENGTHS = (6, 12)
_COMMON_WORDS = 1200
# A list of common words that is shorter was made from too few sentences.
FEW_WORDS = 200
# From so many on, a test is worked out once for each value.
_FEW_TEXTS = 5000
_ENDS = r"\p{Sentence_Terminal}"
_ODD = r"[\d_@/\\*&%#\p{S}\p{Ps}\p{Pe}]|\.\.|--|[!?]{2}|\p{Lu}{4}"
_QUOTE = r"^[\"“”„«»「」『』]"


def common_words(words: pl.DataFrame) -> pl.DataFrame:
    """The `lemma`s that the most of these sentences have."""
    counts = words.group_by("lemma").agg(count=pl.col("digest").n_unique()).drop_nulls()
    counts = counts.filter(pl.col("count") > 1).sort("count", "lemma", descending=[True, False])
    return counts.head(_COMMON_WORDS).select("lemma")


def flaws(examples: pl.DataFrame, words: pl.DataFrame, common: pl.DataFrame) -> pl.Series:
    """Return points against each example. `words` are sorted by `digest` and `id`."""
    if examples.is_empty():
        return pl.Series("flaws", [], pl.Float64)
    starts = np.flatnonzero(run_starts(words["digest"].to_numpy()))
    sentence = words["digest"].to_numpy()[starts].searchsorted(examples["digest"].to_numpy())
    of_sentences = _sentence_flaws(words, starts, common)[sentence]
    verbs = words[starts[sentence] + examples["id"].to_numpy() - 1]
    of_clauses = 2.5 * (verbs["head"] != 0).to_numpy()
    doubt = 1 - examples["certainty"].fill_null(1).to_numpy() if "certainty" in examples else 0
    of_slots = _slot_flaws(examples, words, starts[sentence])
    return pl.Series("flaws", of_sentences + of_clauses + 4 * doubt + of_slots).round(3)


def _sentence_flaws(words: pl.DataFrame, starts: np.ndarray, common: pl.DataFrame) -> np.ndarray:
    # Each test is worked out once for the words that are alike.
    judged = words.select(name for name in sorted(JUDGED_COLUMNS) if name in words)
    rows, kind = distinct_digests(judged.hash_rows().to_numpy())
    kinds = judged[rows]

    def form_has(pattern: str) -> pl.Series:
        return kinds["form"].str.contains(pattern)

    def of_words(marks: pl.Series) -> np.ndarray:
        return np.take(marks.fill_null(False).to_numpy(), kind)

    def count(marks: pl.Series) -> np.ndarray:
        return np.add.reduceat(of_words(marks), starts, dtype=np.intp)

    lengths = np.diff(starts, append=len(words))
    last = starts + lengths - 1
    is_quote, is_end = (of_words(form_has(pattern)) for pattern in (_QUOTE, _ENDS))
    is_ended = is_end[last] | (is_quote[last] & is_end[np.maximum(starts, last - 1)])
    is_begun = ~words["form"][starts].str.contains(r"^[\p{Ll}\P{L}]").fill_null(True).to_numpy()
    is_begun |= is_quote[starts]
    quotes = count(form_has(_QUOTE))
    is_rare = ~kinds["lemma"].is_in(common["lemma"].implode()) & ~has_sign(kinds, "punctuation")
    shortest, longest = _BEST_LENGTHS
    return np.asarray(
        1.0 * np.maximum(0, shortest - lengths)
        + 0.5 * np.maximum(0, lengths - longest)
        + 4 * (~is_ended).astype(int)
        + 2 * (~is_begun).astype(int)
        + 0.5 * (quotes > 0)
        + 2 * (quotes % 2)
        + 1.5 * np.minimum(3, count(has_sign(kinds, "noise") | form_has(_ODD)))
        + 0.4 * count(has_sign(kinds, "name"))
        + 0.5 * count(is_rare)
        + 0.7 * np.clip(count(has_sign(kinds, "verb")) - 1, 0, 3)
        + 1.5 * (count(has_sign(kinds, "passive")) > 0)
    )


def _slot_flaws(examples: pl.DataFrame, words: pl.DataFrame, starts: np.ndarray) -> np.ndarray:
    """A pronoun is a natural subject, unless the frame has nothing else to show."""
    slots = examples.select("slots", verb="id").with_row_index().explode("slots").unnest("slots")
    slots = slots.drop_nulls("type").sort("index", "position")
    example = slots["index"].to_numpy()
    heads = words[starts[example] + slots["id"].fill_null(1).to_numpy() - 1]
    is_aside = has_sign(heads, "subject").to_numpy() & (np.bincount(example)[example] > 1)
    points = np.select(
        [
            slots["id"].is_null().to_numpy(),
            (heads["head"] != slots["verb"]).to_numpy(),
            # A stranded one shows no filler.
            (has_sign(heads, "adposition") & ~has_sign(heads, "particle")).to_numpy(),
            has_sign(heads, "pronoun").to_numpy(),
        ],
        [5, 4.5, 4.5, np.where(is_aside, 0.3, 4)],
    )
    is_fronted = (pl.col("id").diff() < 0) & (pl.col("index").diff() == 0)
    points += 2 * slots.select(is_fronted.fill_null(False)).to_series().to_numpy()
    return np.bincount(example, points, len(examples))


def clause_key_text(number: int) -> str:
    """Spell a clause's key, or the key within its priority."""
    return f"{number % 16**KEY_DIGITS:0{KEY_DIGITS}x}"


def citation(sent_id: str, priority: int) -> str:
    """How a verdict names an example: for people, and then for lexc."""
    return f"{sent_id} #{clause_key_text(priority)}"


def is_cited(verdicts: Sequence[Decision], field: str) -> pl.Expr:
    """Whether a clause is among the verdicts' `pin`s or `ban`s, whatever its entry is by now."""
    cited = [(v.lemma, *Decision.cited(one)) for v in verdicts for one in getattr(v, field)]
    keys = pl.Series([int(key, 16) for *_, key in cited if key], dtype=pl.UInt64)
    found: pl.Expr = CLAUSE_KEY.is_in(keys.implode())
    typed = [f"{lemma}\n{sent_id}" for lemma, sent_id, key in cited if not key]
    if typed:
        found |= pl.format("{}\n{}", "lemma", "sent_id").is_in(typed).fill_null(False)
    return found
