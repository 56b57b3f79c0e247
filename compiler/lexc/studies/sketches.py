"""Word sketches: the typical fillers of each slot of a word, over all its frames or in one."""

from collections.abc import Sequence

import polars as pl

from lexc.errors import LexcError, Warn, choices_for, listed
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.headwords import known_frame, known_verb
from lexc.lexicon.sentences import corpus_words
from lexc.lexicon.store import Store
from lexc.lexicon.version import SENSES, Version
from lexc.match.entry_key import HEADWORD
from lexc.match.frame_columns import CATEGORY, FRAME
from lexc.model.frames import Frame
from lexc.senses.inventory import inventory_of
from lexc.valency.fillers import filled_slots, log_dice

_IDEAL_LENGTH = 10
_COUNT = pl.col("count")
_PRINTED = pl.format("{}({})", "type", "marker").fill_null(pl.col("type"))
# `object NP`, `oblique PP(on)`, or where the type is the slot's own name, `obl(na+Acc)`.
SLOT = (
    pl.when(pl.col("slot") == pl.col("type"))
    .then(_PRINTED)
    .otherwise(pl.col("slot") + " " + _PRINTED)
).alias("slot")
_KEY = [*HEADWORD, "slot", "filler"]


def by_log_dice(counts: pl.DataFrame, owner: Sequence[str], slot: str) -> pl.DataFrame:
    """Rank the fillers of each `slot` of each `owner`, given their `count` there and `anywhere`."""
    return (
        counts.with_columns(slot_count=_COUNT.sum().over(*owner, slot))
        .with_columns(log_dice=log_dice(_COUNT, pl.col("slot_count"), pl.col("anywhere")))
        # logDice favours a word seen once in a rare slot, so those come last.
        .sort(*owner, -pl.col("slot_count"), slot, _COUNT == 1, -pl.col("log_dice"), "filler")
        .drop("anywhere")
    )


class Sketch:
    """Of one word, or of two that are set side by side."""

    def __init__(
        self,
        version: Version,
        lemmas: Sequence[str],
        frame: str | None,
        category: str | None,
        sense: str | None = None,
    ) -> None:
        version.require_one_language("sketch a lexicon of one of its languages")
        self._version = version
        self._lemmas = [known_verb(version, lemma) for lemma in lemmas]
        self._tests = [pl.col("lemma").is_in(self._lemmas)]
        if frame is not None:
            frames = {known_frame(version, lemma, frame) for lemma in self._lemmas}
            self._tests.append(FRAME.is_in(frames))
            category = Frame.parse(frames.pop()).category
        self._tests.append(CATEGORY.eq(self._category(category)))
        self._in_sense = None if sense is None else self._clauses_in(sense)

    def _clauses_in(self, sense: str) -> pl.DataFrame:
        if self._lemmas[1:]:
            raise LexcError("a sense is of one word", "leave out the other, or `--sense`")
        (lemma,) = self._lemmas
        known = inventory_of(self._version).by_lemma.get(lemma, {})
        clauses = self._version.table(SENSES)
        if clauses is None or sense not in known:
            hints = choices_for(sense, known) if known else []
            raise LexcError(f"`{lemma}` has no sense `{sense}` in {self._version}", *hints)
        return clauses.filter(lemma=lemma, sense=sense)

    def _filled(self, shard: int) -> pl.LazyFrame:
        filled = filled_slots(self._version.clauses, shard).filter(*self._tests)
        if self._in_sense is not None:
            filled = filled.join(self._in_sense.filter(shard=shard).lazy(), "clause", "semi")
        return filled.with_columns(SLOT, CATEGORY, shard=shard)

    def _scored(self) -> pl.DataFrame:
        """Return the `count` and `log_dice` of each `filler` of each `slot`, best first."""
        counts = self._version.fillers.counts(pl.all_horizontal(self._tests))
        counts = (
            counts.with_columns(SLOT, CATEGORY)
            .group_by(_KEY)
            .agg(_COUNT.sum(), pl.first("anywhere"))
        )
        if self._in_sense is not None:
            filled = pl.concat(map(self._filled, range(self._version.clauses.shards)))
            in_sense = filled.group_by(_KEY).agg(count=pl.len().cast(pl.Int64)).collect()
            counts = in_sense.join(counts.drop("count"), _KEY)
        return by_log_dice(counts, HEADWORD, "slot")

    def _category(self, named: str | None) -> str:
        """By default, the first that all the words have: a verb before a noun."""
        entries = self._version.entries
        of_lemmas = [entries.filter(lemma=lemma)["category"].to_list() for lemma in self._lemmas]
        for category in [named] if named else of_lemmas[0]:
            if all(category in categories for categories in of_lemmas):
                return category
        kinds = (
            f"`{lemma}` is {listed(dict.fromkeys(c))}"
            for lemma, c in zip(self._lemmas, of_lemmas, strict=True)
        )
        raise LexcError(f"{self._version} has no such {named or 'pair of words'}", *kinds)

    def fillers(self, limit: int | None, warn: Warn) -> pl.DataFrame:
        found = self._scored()
        return self._with_examples(_first(found, limit, "slot"), warn)

    def differences(self, limit: int | None, warn: Warn) -> pl.DataFrame:
        """In each slot, the best fillers that go with one word, with both, and with the other.

        A filler goes with one word if the other lacks it, or has it at under a quarter the Dice.
        """
        found, (first, second) = self._scored(), self._lemmas
        one, other = (
            found.filter(lemma=lemma).select("category", "slot", "filler", "count", "log_dice")
            for lemma in self._lemmas
        )
        renamed = other.rename({"count": "other_count", "log_dice": "other_log_dice"})
        both = one.join(renamed, on=["category", "slot", "filler"], how="full", coalesce=True)
        scores = pl.col("log_dice", "other_log_dice")
        lead = pl.col("log_dice").fill_null(-99) - pl.col("other_log_dice").fill_null(-99)
        side = pl.when(lead > 2).then(0).when(lead < -2).then(2).otherwise(1)
        total = pl.sum_horizontal("count", "other_count")
        both = (
            both.with_columns(pl.col("count", "other_count").fill_null(0), side=side)
            .with_columns(lemma=pl.when(lead >= 0).then(pl.lit(first)).otherwise(pl.lit(second)))
            .sort(
                -total.sum().over("slot"),
                "slot",
                "side",
                total == 1,
                -pl.max_horizontal(scores),
                "filler",
            )
        )
        shown = self._with_examples(_first(both, limit, "slot", "side"), warn)
        goes_with = pl.lit(pl.Series([first, "both", second])).gather("side")
        return shown.with_columns(goes_with=goes_with).drop("side", "lemma")

    def _with_examples(self, table: pl.DataFrame, warn: Warn) -> pl.DataFrame:
        """A sentence of a readable length, from the corpus; failing that, any that is stored."""
        version, stored = self._version, self._version.clauses
        columns = ["digest", "tree_digest", "length", "sent_id"]
        parts = []
        for shard in range(stored.shards):
            hits = self._filled(shard).join(table.lazy(), _KEY, "semi").collect()
            parts.append(hits.hstack(stored.read(shard, "sentences", columns)[hits["sentence"]]))
        awkward = (pl.col("length").cast(pl.Int64) - _IDEAL_LENGTH).abs()
        found = pl.concat(parts).sort(awkward, "digest", "id", "word")
        try:
            chosen = found.unique(_KEY, keep="first")
            words = corpus_words(version, chosen)
        except LexcError as error:
            warn(f"only some fillers have a sentence, as {error.message}")
            found = found.with_columns(digest="tree_digest")
            words = Store(version.lexicon).words(found["digest"])
            chosen = found.join(words, "digest", "semi", maintain_order="left").unique(
                _KEY, keep="first"
            )
        chosen = chosen.with_columns(slots=pl.concat_list(pl.struct("type", id="word")))
        shown = with_phrases(chosen, words).select(*_KEY, "sent_id", "phrases", example="text")
        return table.join(shown, on=_KEY, how="left", maintain_order="left")


def _first(table: pl.DataFrame, limit: int | None, *group: str) -> pl.DataFrame:
    return table if limit is None else table.filter(pl.int_range(pl.len()).over(group) < limit)
