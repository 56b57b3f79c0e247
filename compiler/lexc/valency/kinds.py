"""The kind of thing that each noun of a corpus names, such as `person` or `place`.

The pack's rules come first. For other nouns, an encoder guesses from a few of their sentences.
Without one, the corpus can still show a person by the company that it keeps.
"""

from dataclasses import dataclass
from functools import partial, reduce
from typing import Self

import numpy as np
import polars as pl

from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import Tokens
from lexc.corpus.corpus import Corpus
from lexc.dataframes import summed
from lexc.encoder.readers import Reader, in_reading_order, reader_for
from lexc.match.rewrites import after_rewrites
from lexc.model.patterns import GUESSED_AS, KIND, LEMMA, SURROUNDINGS
from lexc.model.rule_set import RuleSet
from lexc.system.cache import code_digest
from lexc.system.cached_results import keep, recall, source_of
from lexc.valency.fillers import PERSON, Kinds

TASK = "kinds"
_SENTENCES_OF_A_NOUN = 4
_NOUNS_AT_ONCE = 20_000
# Surroundings count as having so many more words, of which as many are persons as anywhere.
_SMOOTHING = 3
# A noun is a person if so many of its surroundings, and this share of them, have persons twice as
# often as any do.
_LEAST_FAVOURING = 4
_SHARE_FAVOURING = 0.2
_COUNTED = ["lemma", "kind", "guessed_as", "surroundings"]
_COUNT = pl.col("count")


@dataclass(frozen=True)
class _Nouns:
    """`counts` are by `_COUNTED`. `samples` has a few tokens of each noun that needs a guess."""

    counts: pl.DataFrame
    samples: pl.DataFrame

    @classmethod
    def of(cls, rules: RuleSet, has_encoder: bool, tokens: Tokens, place: ShardPlace) -> Self:
        find, _ = after_rewrites(rules, tokens, place.path)
        values = find.solver.values
        every = np.arange(len(tokens))
        columns = (values.column(name) for name in (LEMMA, KIND, GUESSED_AS, SURROUNDINGS))
        words = pl.DataFrame([column.texts(every) for column in columns], _COUNTED)
        words = words.with_row_index("word").filter(pl.any_horizontal(_is_set(*_COUNTED[1:])))
        counts = summed(words.select(*_COUNTED, count=True), _COUNTED)
        unknown = words.filter(pl.col("kind").is_null(), _is_set("guessed_as"), has_encoder)
        return cls(counts, _samples(tokens, unknown))

    def with_more(self, other: "_Nouns") -> "_Nouns":
        counts = summed(pl.concat([self.counts, other.counts]), _COUNTED)
        return _Nouns(counts, _first_few(pl.concat([self.samples, other.samples])))


def _is_set(*names: str) -> pl.Expr:
    return pl.col(names).is_not_null()


def _samples(tokens: Tokens, words: pl.DataFrame) -> pl.DataFrame:
    rows = words["word"].to_numpy()
    sentences = tokens.sentences.select("words_digest", "length")[tokens.sentence[rows]]
    chosen = _first_few(words.hstack(sentences).with_columns(id=tokens.word_id[rows]))
    sentence = tokens.sentence[chosen["word"].to_numpy()]
    forms = tokens.forms_of(sentence)
    return chosen.select("guessed_as", "words_digest", "length", "id", forms=forms)


def _first_few(samples: pl.DataFrame) -> pl.DataFrame:
    ordered = in_reading_order(samples, "id")
    distinct = ordered.unique(["words_digest", "id"], keep="first", maintain_order=True)
    return distinct.filter(pl.int_range(pl.len()).over("guessed_as") < _SENTENCES_OF_A_NOUN)


def find_kinds(rules: RuleSet, corpus: Corpus, known: Kinds | None = None) -> Kinds:
    """Work out the kinds of a corpus's nouns. What is `known` of a larger corpus stands."""
    known = known or Kinds()
    if not rules.has_kinds:
        return known
    reader = corpus.encoder and reader_for(corpus.encoder, TASK)
    if corpus.encoder and not reader:
        corpus.warn(f"lexc cannot read kinds from `{corpus.encoder.model}`, so it guesses without")
    shards = corpus.shards(language=rules.language, also={*rules.kind_columns, "form"})
    shards.count()
    source = source_of(
        code_digest("valency/kinds.py"),
        rules.kinds_digest(),
        [place.identity for place in shards.places],
        reader and reader.weights.tobytes(),
        known,
    )
    if stored := recall(source):
        return Kinds.model_validate_json(stored)
    nouns = reduce(_Nouns.with_more, shards.map(partial(_Nouns.of, rules, bool(reader))))
    if reader:
        guessed = _by_encoder(nouns.samples, corpus, reader, known)
    else:
        guessed = Kinds(guessed=_persons(nouns.counts))
    kinds = Kinds(
        stated=_stated(nouns.counts) | known.stated,
        guessed=guessed.guessed | known.guessed,
        centre=guessed.centre,
    )
    keep(source, kinds.model_dump_json().encode())
    return kinds


def _stated(counts: pl.DataFrame) -> dict[str, str]:
    sums = summed(counts.select("lemma", "kind", "count"), ["lemma", "kind"])
    usual = sums.filter(_COUNT.sum().over("lemma") < 2 * _COUNT).drop_nulls()
    return dict(usual.select("lemma", "kind").sort("lemma").rows())


def _by_encoder(samples: pl.DataFrame, corpus: Corpus, reader: Reader, known: Kinds) -> Kinds:
    """Read each noun's kind from the mean of its vectors."""
    assert corpus.encoder
    samples = samples.filter(~pl.col("guessed_as").is_in(list(known.guessed)))
    if samples.is_empty():
        return known
    nouns = samples["guessed_as"].unique().sort()
    sums = np.zeros((len(nouns), len(reader.mean)))
    numbered = samples.with_columns(noun=pl.col("guessed_as").rank("dense") - 1)
    for batch in numbered.iter_slices(_NOUNS_AT_ONCE):
        vectors = corpus.encoder.vectors(batch, corpus.reading.get("on_progress"))
        np.add.at(sums, batch["noun"].to_numpy(), vectors)
    centre = np.array(known.centre) if known.centre else reader.centre_of(sums.sum(0), len(samples))
    scores = reader.scores(sums / np.bincount(numbered["noun"])[:, None], centre)
    guessed = dict(zip(nouns, reader.classes[scores.argmax(1)].tolist(), strict=True))
    return Kinds(guessed=guessed, centre=centre.round(4).tolist())


def _persons(counts: pl.DataFrame) -> dict[str, str]:
    """Find the nouns that stand where the rules' persons do."""
    counts = counts.drop_nulls("surroundings")
    persons = _COUNT * pl.col("kind").eq_missing(PERSON)
    usual = persons.sum() / _COUNT.sum()
    there = persons.sum().over("surroundings") + _SMOOTHING * usual
    favour = there / (_COUNT.sum().over("surroundings") + _SMOOTHING) / usual
    favours = pl.col("favours")
    nouns = (
        counts.with_columns(favours=favour.fill_nan(0) > 2)
        .filter(pl.col("kind").is_null(), _is_set("guessed_as"))
        .group_by("guessed_as")
        .agg(is_person=(favours.sum() >= _LEAST_FAVOURING) & (favours.mean() >= _SHARE_FAVOURING))
        .filter("is_person")
    )
    return dict.fromkeys(nouns["guessed_as"].sort(), PERSON)
