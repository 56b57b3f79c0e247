"""Weigh the signs that two clauses translate each other, and link each to at most one."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Floats, Rows
from lexc.bilingual.correspondences import compatibility, learnt_types
from lexc.bilingual.dictionaries import Dictionary
from lexc.bilingual.likeness import verb_likeness, word_translations
from lexc.bilingual.pairs import SIDES
from lexc.bilingual.sides import Side
from lexc.bilingual.sign_weights import weights_for
from lexc.bilingual.word_links import WORDS
from lexc.errors import LexcError
from lexc.match.frame_columns import slots_of
from lexc.model.patterns import NO_SLOT
from lexc.model.rules import Correspondence
from lexc.word_forms import folded

CLAUSES = ["source_clause", "target_clause"]
MAX_CANDIDATES_IN_A_PAIR = 40_000
_PAIRS_AT_ONCE = 10_000
_WINDOW = 5
_KINDS = ("in_clause", "first_slot", "later_slot", "child", "head", "near")
ROUNDS = 3
MIN_SCORE = 0.5
_SWEEPS = 20
_OF_ENCODER = ("cosine", "matched", "light")
_SURE_WORDS = 0.4


class Layout:
    """A side's `words` and `clauses`, each with its sentence `pair`, as the evidence needs them."""

    def __init__(self, side: Side, pair_of: Rows) -> None:
        sentence = side.words["sentence"].to_numpy()
        self._head = side.words["head"].to_numpy()
        self._sentence = sentence
        self.words = pl.DataFrame(
            [folded(side.words["lemma"]), folded(side.words["form"])]
        ).with_columns(pair=pair_of[sentence], word=np.arange(len(sentence)))
        clauses = side.table.clauses
        starts = np.cumsum(side.lengths) - side.lengths
        of_clause = clauses["sentence"].to_numpy()
        self._verbs = side.verb_rows
        self._clause_at = np.full(len(sentence) + 1, NO_ROW)
        self._clause_at[self._verbs] = np.arange(len(clauses))
        self._owner = self._nearest_clauses()
        slots = side.table.slots.drop_nulls(["id", "position"])
        self.slots = slots.select(
            pl.col("clause").cast(pl.Int64),
            "type",
            word=starts[of_clause[slots["clause"]]] + slots["id"].to_numpy() - 1,
            first=pl.col("position") == 0,
        )
        size = np.bincount(self._owner[self._owner != NO_ROW], minlength=len(clauses))
        self.clauses = clauses.select(
            pl.col("clause").cast(pl.Int64),
            "shape",
            lemma=folded(clauses["lemma"]),
            word=self._verbs,
            pair=pair_of[of_clause],
            place=pl.Series((clauses["id"].to_numpy() - 0.5) / side.lengths[of_clause]),
            bare=pl.Series(size == 0),
            root=pl.Series(self._head[self._verbs] == NO_ROW),
        )

    def helpers(self) -> pl.DataFrame:
        """Return the `word`s just under a `clause`'s predicate that are none themselves."""
        above = self._clause_at[self._head]
        words = np.flatnonzero((above != NO_ROW) & (self._clause_at[:-1] == NO_ROW))
        return pl.DataFrame({"clause": above[words], "word": words})

    def _nearest_clauses(self) -> Rows:
        above = np.append(self._head, NO_ROW)
        while len(rest := np.flatnonzero((self._clause_at[above] == NO_ROW) & (above != NO_ROW))):
            above[rest] = above[above[rest]]
        return np.asarray(self._clause_at[above[:-1]])

    def neighbours(self, words: Rows) -> Iterator[pl.DataFrame]:
        """For each of `_KINDS`, yield the `clause`s that these words are such a `word` of."""

        def table(clause: Rows, word: Rows, weight: float = 1) -> pl.DataFrame:
            found = pl.DataFrame({"clause": clause, "word": word})
            return found.filter(clause != NO_ROW).with_columns(closeness=float(weight))

        yield table(self._owner[words], words)
        slots = self.slots.filter(pl.col("word").is_in(pl.Series(words).implode()))
        for first in (True, False):
            yield slots.filter(first=first).select("clause", "word", closeness=1.0)
        yield table(self._clause_at[self._head[words]], words)
        governed = np.flatnonzero(np.isin(self._head[self._verbs], words))
        yield table(governed, self._head[self._verbs[governed]])
        near = []
        for step in (*range(-_WINDOW, 0), *range(1, _WINDOW + 1)):
            other = (words + step).clip(0, len(self._sentence) - 1)
            inside = (self._sentence[other] == self._sentence[words]) & (other == words + step)
            near.append(table(self._clause_at[other[inside]], words[inside], abs(step) ** -0.5))
        yield pl.concat(near)


class Signs:
    """The signs that docs/bilingual.md lists, for `candidates`: any two clauses of a pair."""

    def __init__(
        self,
        layouts: Sequence[Layout],
        dictionary: Dictionary | None,
        encoded: pl.DataFrame | None,
        rules: Sequence[Correspondence],
    ) -> None:
        """`encoded` has the links that an encoder makes between words."""
        self._layouts = layouts
        self._encoded = encoded
        self._rules = rules
        self.weights = weights_for(has_dictionary=bool(dictionary), has_encoder=encoded is not None)
        self._translations = word_translations(dictionary, [side.words for side in layouts])
        source, target = (
            side.clauses.select("pair", pl.exclude("pair").name.prefix(f"{name}_"))
            for side, name in zip(layouts, SIDES, strict=True)
        )
        sizes = source.group_by("pair").len().join(target.group_by("pair").len(), on="pair")
        long = sizes.filter(pl.col("len") > MAX_CANDIDATES_IN_A_PAIR / pl.col("len_right"))
        if len(long):
            raise LexcError(
                f"sentence pair {long['pair'].min() + 1:,} has too many clauses to align",  # type: ignore[operator]
                "split it into sentences",
            )
        pairs = source.join(target, on="pair").sort(CLAUSES)
        pairs = pairs.rename({f"{name}_lemma": name for name in SIDES})
        self.candidates = (
            pairs.join(
                verb_likeness(dictionary, pairs.select(SIDES).unique()),
                on=SIDES,
                maintain_order="left",
            )
            .join(self._translations, on=SIDES, how="left", maintain_order="left")
            .with_columns(pl.col("weight").fill_null(0))
        )
        self.candidates = self.candidates.hstack(self._by_encoder())
        starts = range(0, int(pairs["pair"].max() or 0) + 1, _PAIRS_AT_ONCE)  # type: ignore[arg-type]
        self._batches = [pl.col("pair").is_between(n, n + _PAIRS_AT_ONCE - 1) for n in starts]
        self._word_links = list(map(self._links_in, self._batches))

    def _by_encoder(self) -> pl.DataFrame:
        """How alike the predicates are. One may be light, and its noun the other's match."""
        found = self.candidates.select(*CLAUSES, *WORDS)
        if self._encoded is None:
            return found.with_columns(**dict.fromkeys(_OF_ENCODER, 0.0)).select(_OF_ENCODER)
        links = self._encoded.select(*WORDS, "cosine", matched="weight")
        found = found.join(links, WORDS, "left", maintain_order="left")
        for side, name in enumerate(SIDES):
            helpers = self._layouts[side].helpers()
            helped = links.join(helpers, left_on=WORDS[side], right_on="word")
            key = [WORDS[1 - side], CLAUSES[side]]
            helped = helped.rename({"clause": CLAUSES[side]})
            best = helped.group_by(key).agg(pl.max("matched").alias(name))
            found = found.join(best, key, "left", maintain_order="left")
        return found.select("cosine", "matched", light=pl.max_horizontal(*SIDES, 0))

    def _links_in(self, batch: pl.Expr) -> pl.DataFrame:
        """Return the words that may translate each other, each sharing out a `weight` of 1."""
        source, target = (
            side.words.filter(batch).select(
                "pair", pl.col("lemma").alias(name), pl.col("word").alias(f"{name}_word")
            )
            for side, name in zip(self._layouts, SIDES, strict=True)
        )
        weight = pl.col("weight")
        links = source.join(self._translations, on="source").join(target, on=["pair", "target"])
        rivalry = pl.max_horizontal(1, *(weight.sum().over(word) for word in WORDS))
        links = links.select(*WORDS, weight=weight / rivalry)
        if self._encoded is not None:
            links = pl.concat([links, self._encoded.filter(batch).select(links.columns)])
            links = links.group_by(WORDS).agg(weight.max())
        return links

    def learnt(self, beliefs: Floats) -> pl.DataFrame:
        """Return the types of slot that correspond in the likely links, unless rules say it."""
        linked = self.candidates.filter((beliefs >= MIN_SCORE) & (not self._rules))
        lengths = (slots_of(pl.col(f"{name}_shape")).list.len() for name in SIDES)
        linked = linked.select(*CLAUSES, surplus=next(lengths).cast(int) - next(lengths))
        source, target = (
            linked.join(side.slots.select(**{clause: "clause", word: "word", name: "type"}), clause)
            for side, clause, word, name in zip(self._layouts, CLAUSES, WORDS, SIDES, strict=True)
        )
        words = pl.concat(self._word_links).filter(pl.col("weight") >= _SURE_WORDS)
        paired = source.join(words, WORDS[0]).join(target, [*CLAUSES, WORDS[1]])
        # Where the other frame has room for a slot, its words were merely not recognised.
        unpaired = [
            source.filter(pl.col("surplus") > 0).join(paired, [*CLAUSES, WORDS[0]], "anti"),
            target.filter(pl.col("surplus") < 0).join(paired, [*CLAUSES, WORDS[1]], "anti"),
        ]
        slots = pl.concat([paired, *unpaired], how="diagonal")
        return learnt_types(slots.select(pl.col(*SIDES).fill_null(NO_SLOT)))

    def table(self, beliefs: Floats) -> pl.DataFrame:
        """`beliefs` is how likely each candidate was thought so far, which informs the others."""
        known = self.candidates.with_columns(belief=beliefs)
        batches = zip(self._batches, self._word_links, strict=True)
        contexts = (self._context(known.filter(batch), links) for batch, links in batches)
        learnt = {*self.learnt(beliefs).select(SIDES).rows()}
        frames = compatibility(self._rules, learnt, known.select("source_shape", "target_shape"))
        known = known.with_columns(*pl.concat(contexts), frames=frames)

        def gap(name: str) -> pl.Expr:
            return (pl.col(f"source_{name}").cast(float) - pl.col(f"target_{name}")).abs()

        def elsewhere(*key: str) -> pl.Expr:
            return pl.col("belief").sum().over(key) - pl.col("belief").sum().over(*key, "pair")

        def seen(side: str) -> pl.Expr:
            clause = pl.col(f"{side}_clause")
            return clause.n_unique().over(side) - clause.n_unique().over(side, "pair")

        def usually_linked(side: str) -> pl.Expr:
            return (elsewhere(side) + 1) / (seen(side) + 2) - 0.5

        return known.select(
            *("kin", "synonym", "frames", *_KINDS, *_OF_ENCODER),
            base=pl.lit(1.0),
            mentioned="weight",
            unrelated=(pl.col("both_listed") & (pl.col("synonym") < 0.1)).cast(float),
            linked_elsewhere=(
                elsewhere(*SIDES).clip(0) / (pl.min_horizontal(map(seen, SIDES)) + 1)
            ).sqrt(),
            usually_linked=usually_linked("source") + usually_linked("target"),
            taken=pl.col("source_taken") + pl.col("target_taken"),
            place_gap=gap("place"),
            one_bare=gap("bare"),
            one_root=gap("root"),
            both_roots=(pl.col("source_root") & pl.col("target_root")).cast(float),
            rivals=pl.len().over("pair").log(),
        )

    def _context(self, candidates: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
        """How far the words around two clauses translate each other, for a batch of pairs."""
        weight = pl.col("weight")
        links = links.join(candidates, on=WORDS, how="anti")
        found = candidates.select(*CLAUSES, *WORDS)
        for name, word in zip(SIDES, WORDS, strict=True):
            taken = links.group_by(word).agg(weight.max().alias(f"{name}_taken"))
            found = found.join(taken, on=word, how="left", maintain_order="left")
        links = pl.concat([links, candidates.select(*WORDS, weight="belief").filter(weight > 0.05)])
        around = (
            side.neighbours(links[word].unique().to_numpy())
            for side, word in zip(self._layouts, WORDS, strict=True)
        )
        for kind, left, right in zip(_KINDS, *around, strict=True):
            support = (
                links.join(left.rename({"word": WORDS[0], "clause": CLAUSES[0]}), on=WORDS[0])
                .join(right.rename({"word": WORDS[1], "clause": CLAUSES[1]}), on=WORDS[1])
                .group_by(CLAUSES)
                .agg(
                    (weight * pl.col("closeness") * pl.col("closeness_right"))
                    .sum()
                    .log1p()
                    .alias(kind)
                )
            )
            found = found.join(support, on=CLAUSES, how="left", maintain_order="left")
        return found.drop(*CLAUSES, *WORDS).fill_null(0)


def marginals(log_odds: Floats, candidates: pl.DataFrame) -> Floats:
    """Return each link's probability when no clause may have two, by belief propagation."""
    source, target = (candidates[name].to_numpy() for name in CLAUSES)
    odds = np.exp(log_odds.clip(max=25))
    free = np.ones(len(log_odds))
    for _ in range(_SWEEPS):
        pull = odds * free
        claim = odds / (1 + (np.bincount(source, pull)[source] - pull))
        free = 1 / (1 + (np.bincount(target, claim)[target] - claim))
    pull = odds * free
    return np.asarray(pull / (1 + np.bincount(source, pull)[source]))


def beliefs(signs: Signs, weights: Mapping[str, float], rounds: int = ROUNDS) -> Floats:
    """Return each link's probability. Each round learns translations from the round before."""
    found: Floats = signs.candidates.select(
        pl.max_horizontal(pl.col("listed") / 2, "matched")
    ).to_numpy()[:, 0]
    for _ in range(rounds):
        log_odds = signs.table(found).select(*weights).to_numpy() @ list(weights.values())
        found = marginals(log_odds, signs.candidates)
    return found


def link_clauses(signs: Signs) -> pl.DataFrame:
    """Return `pair`, both clauses, the `score`, and whether the dictionary has them `listed`."""
    score = pl.Series(beliefs(signs, signs.weights)).round(3) if len(signs.candidates) else None
    return (
        signs.candidates.select(
            "pair", *CLAUSES, pl.col("listed") > 0, score=pl.lit(score, pl.Float64)
        )
        .filter(pl.col("score") >= MIN_SCORE)
        .sort("score", *CLAUSES, descending=[True, False, False])
        .filter(pl.col(name).is_first_distinct() for name in CLAUSES)
        .sort(CLAUSES)
    )
