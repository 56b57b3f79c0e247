"""Ask the linguist about verbs and markers, and keep the history of the answers in the log.

The table of answers says what holds. The log tells who said it, and which of two rows that git
has both kept is the later word.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from lexc.errors import ConflictError, LexcError
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.headwords import marker_table
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.sentences import corpus_words
from lexc.lexicon.version import ARGUMENT_MODEL, MARKERS, Version
from lexc.match.entry_key import LEMMA_FRAME
from lexc.match.frame_columns import CATEGORY
from lexc.model.frames import VERB, VERB_POSITION
from lexc.review.log import Edit, Log, open_log, reviewer_name, stamp_now, unreplaced
from lexc.valency.answers import (
    ANSWER_SCHEMA,
    ANSWER_WORDS,
    Pair,
    add_answers,
    read_answers,
    spelled_as,
    written_answers,
)
from lexc.valency.argument_model import Odds, read_model
from lexc.valency.evidence import EVIDENCE, PAIR, PAIR_KEY, Evidence
from lexc.valency.pairs import described_pairs, judged_pairs


def read_answers_into(log: Log, table: Path, encoding: str | None) -> None:
    """Add what has changed in the table, and mend the rows that a merge has brought back."""
    logged_answers = [edit for edit in log.edits.values() if edit.part == "answer"]
    # Answers are numbered as they are logged, so after a merge some share a number.
    number = len(logged_answers)
    is_merged = all(edit.number != number for edit in logged_answers)
    history: dict[Pair, list[Edit]] = defaultdict(list)
    for edit in logged_answers:
        history[Pair(edit.category or "", edit.lemma, edit.marker or "")].append(edit)
    rows: dict[Pair, set[str | None]] = defaultdict(set)
    for written in written_answers(table, encoding) if table.exists() else ():
        rows[written.pair].add(ANSWER_WORDS[written.answer] or None)
    mended = []
    for pair in sorted({*history, *rows}):
        live = unreplaced(history[pair])
        logged = {edit.value for edit in live} or {None}
        in_table = rows[pair] or {None}
        ever_said = {edit.value for edit in history[pair]}
        is_revived = len(in_table) > 1 and in_table <= {None, *ever_said}
        if is_merged and is_revived and len(logged) == 1:
            mended.append({**pair._asdict(), "answer": logged.pop() or ""})
            continue
        answers = in_table - {None} or in_table
        if len(answers) == 1 and answers != logged:
            number += 1
            log.add(_edit(pair, answers.pop(), live, number))
    if mended:
        add_answers(table, mended, encoding, replaces=True)


def _edit(pair: Pair, answer: str | None, earlier: list[Edit], number: int) -> Edit:
    return Edit(
        lemma=pair.verb,
        marker=pair.marker,
        category=pair.category,
        part="answer",
        value=answer,
        by=reviewer_name(None),
        replaces=tuple(edit.id for edit in earlier),
        number=number,
        **stamp_now(),
    )


SENTENCES_EACH = 3
# Sentences are fetched for so many pairs at once, as each answer changes which comes next.
_PAIRS_AT_ONCE = 200
_IDEAL_LENGTH = 10


class Teacher:
    """It starts from a version's evidence, and from the lexicon's answers as they are now."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._pairs = marker_table(version).select(PAIR_KEY)
        evidence = version.table(EVIDENCE)
        assert evidence is not None
        version.check(ARGUMENT_MODEL)
        model = read_model(version.folder / ARGUMENT_MODEL)
        counts = Evidence.from_table(evidence)
        self._odds = [
            Odds(counts.of_category(category), model) for category in version.manifest.categories
        ]
        recipe = Recipe(version.lexicon)
        self.path = recipe.answers_path
        self._encoding = recipe.settings().reading.get("encoding")
        self._asked: set[tuple[str, ...]] = set()
        self._sentences: dict[tuple[str, ...], list[dict[str, Any]]] = {}

    def answers(self) -> pl.DataFrame:
        with suppress(LexcError):
            return self._in_table()
        # A merge may have left two rows, of which the log knows the later.
        with self._writing():
            return self._in_table()

    def _in_table(self) -> pl.DataFrame:
        if not self.path.exists():
            return pl.DataFrame(schema=ANSWER_SCHEMA)
        return read_answers(self.path, self._encoding)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Wait for other writers, and log the table as it is before and after."""
        with open_log(self._version.lexicon) as log:
            read_answers_into(log, self.path, self._encoding)
            yield
            read_answers_into(log, self.path, self._encoding)

    def has_new_answers(self) -> bool:
        """Whether any that counts was given, changed or withdrawn since the version."""
        pairs = self._version.table(MARKERS)
        assert pairs is not None
        now = spelled_as(self._pairs, self.answers()).join(self._pairs, PAIR_KEY, "semi")
        return {*now.rows()} != {*pairs.select(now.columns).drop_nulls("answer").rows()}

    def doubtful(self) -> pl.DataFrame:
        """The pairs with the most candidates that may be decided wrongly come first."""
        answers = self.answers()
        pairs = pl.concat(
            judged_pairs(odds, spelled_as(odds.pairs, answers)) for odds in self._odds
        )
        chance = pl.col("probability")
        doubt = pl.col("open") * chance * (1 - chance)
        asked = pl.DataFrame(list(self._asked), self._pairs.schema, orient="row")
        pairs = pairs.filter(doubt > 0, pl.col("by_treebank").is_null())
        pairs = pairs.join(
            self._pairs.join(asked, on=PAIR_KEY, how="anti"), on=PAIR_KEY, how="semi"
        )
        return described_pairs(pairs.sort(doubt, *PAIR_KEY, descending=[True, False, False, False]))

    def questions(self, number: int) -> list[dict[str, Any]]:
        """Return the next pairs, each with its `sentences`. None is asked twice."""
        doubtful = self.doubtful().drop("decided_by")
        wanted = doubtful.head(number).select(PAIR_KEY).rows()
        if not self._sentences.keys() >= {*wanted}:
            self._fetch(doubtful.head(max(number, _PAIRS_AT_ONCE)).select(PAIR_KEY))
        self._asked.update(wanted)
        rows = zip(doubtful.head(number).to_dicts(), wanted, strict=True)
        return [row | {"sentences": self._sentences[pair]} for row, pair in rows]

    def record(self, answers: Iterable[tuple[Mapping[str, Any], bool | None]]) -> None:
        """Save questions with their answers. One with None is left for the table's reader."""
        rows = [_row(question, answer) for question, answer in answers]
        answered = [row for row in rows if row["answer"]]
        with self._writing():
            add_answers(self.path, rows, self._encoding)
            add_answers(self.path, answered, self._encoding, replaces=True)

    def change(self, question: Mapping[str, Any], seen: bool | None, answer: bool | None) -> None:
        """Replace an answer, unless it is no longer the one that was `seen`. None is no answer."""
        with self._writing():
            rows = spelled_as(self._pairs, self._in_table()).filter(
                **{n: question[n] for n in PAIR_KEY}
            )
            now = next(iter(rows["answer"]), None)
            if now not in (seen, answer):
                pair = " ".join(question[name] for name in PAIR).strip()
                state = (
                    f"been called an {ANSWER_WORDS[now]}" if now is not None else "lost its answer"
                )
                raise ConflictError(f"`{pair}` has meanwhile {state}")
            add_answers(self.path, [_row(question, answer)], self._encoding, replaces=True)

    def _fetch(self, pairs: pl.DataFrame) -> None:
        """Short sentences come first, each with another noun."""
        stored = self._version.clauses
        parts = list[pl.DataFrame]()
        for shard in range(stored.shards):
            sentences = stored.read(shard, "sentences", ["digest", "length"])
            clauses = stored.read(shard, "clauses", ["clause", "sentence", "id", *LEMMA_FRAME])
            clauses = clauses.with_columns(CATEGORY, shard=shard)
            slots = stored.scan(shard, "slots").drop_nulls("probability")
            slots = slots.select("clause", "filler", pl.col("marker").fill_null(""), word="id")
            found = slots.collect().join(clauses.rename({"lemma": "verb"}), on="clause")
            found = found.join(pairs, on=PAIR_KEY, how="semi")
            parts = [_best(pl.concat([*parts, found.hstack(sentences[found["sentence"]])]))]
        chosen = parts[0].with_columns(slots=pl.concat_list(pl.struct(type="marker", id="word")))
        words = corpus_words(self._version, chosen)
        shown = with_phrases(chosen, words)
        bracketed = pl.element().struct.field
        is_marked = bracketed("type").ne_missing(VERB_POSITION) & bracketed("type").is_not_null()
        phrase = bracketed("text").str.replace(r"(?s)^(.*?)( ?)$", "[$1]$2")
        text = pl.col("phrases").list.eval(
            pl.when(is_marked).then(phrase).otherwise(bracketed("text"))
        )
        shown = shown.select(*PAIR_KEY, "phrases", text=text.list.join("").str.strip_chars_end())
        self._sentences |= {pair: [] for pair in pairs.rows()} | shown.rows_by_key(
            PAIR_KEY, named=True
        )


def _row(question: Mapping[str, Any], answer: bool | None) -> dict[str, str]:
    return {
        **{name: question[name] for name in PAIR},
        "category": question.get("category", VERB),
        "answer": ANSWER_WORDS[answer],
        "example": " | ".join(sentence["text"] for sentence in question.get("sentences", ())),
    }


def _best(found: pl.DataFrame) -> pl.DataFrame:
    awkward = (pl.col("length").cast(pl.Int64) - _IDEAL_LENGTH).abs()
    ordered = found.sort(awkward, "digest", "word").unique(
        [*PAIR_KEY, "digest"], keep="first", maintain_order=True
    )
    again = ~pl.col("filler").is_first_distinct().over(PAIR_KEY)
    ordered = ordered.sort(again, maintain_order=True)
    return ordered.filter(pl.int_range(pl.len()).over(PAIR_KEY) < SENTENCES_EACH)
