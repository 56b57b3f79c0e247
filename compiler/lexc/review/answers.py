"""Keep the history of a lexicon's table of answers in the log.

The table says what holds. The log tells who said it, and which of two rows that git has both
kept is the later word.
"""

from collections import defaultdict
from pathlib import Path

from lexc.review.log import Edit, Log, reviewer_name, stamp_now, unreplaced
from lexc.valency.answers import ANSWER_WORDS, Pair, add_answers, written_answers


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
