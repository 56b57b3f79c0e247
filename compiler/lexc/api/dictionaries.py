"""Articles, and the review of the entries that they are made of."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from lexc.api.inputs import Tabular
from lexc.api.lookups import open_edited, open_lexicon
from lexc.api.rules import warn
from lexc.dictionary import articles as merged
from lexc.dictionary.articles import Article
from lexc.dictionary.articles import ArticlePattern as ArticlePattern
from lexc.lexicon.version import open_version
from lexc.match.entry_key import EntryKey
from lexc.review import queue
from lexc.review.ledger import known_key, ledger_of, record_example, record_gloss, record_merge
from lexc.review.outcome import Outcome, apply_sheets, write_sheet
from lexc.review.waiting_verdicts import current_verdicts, waiting_verdicts
from lexc.valency.entries import Decision

Names = str | Sequence[str]


def _each(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def articles(lexicon: str | Path, lemma: str | None = None, *, examples: int = 3) -> list[Article]:
    """Return the article of every headword, or those of one lemma."""
    return merged.articles(open_edited(lexicon, warn), lemma, examples)


@Tabular
def review_queue(
    lexicon: str | Path,
    lemmas: Names = (),
    *,
    limit: int | None = None,
    examples: int = 3,
    undecided: bool = False,
) -> pl.DataFrame:
    """Return the entries in the order in which to review them, with what has been said of them.

    `waiting` marks a verdict that no build has applied. `undecided` leaves out settled entries.
    """
    version = open_lexicon(lexicon)
    return queue.review_queue(version, _each(lemmas), limit, examples, undecided=undecided)


def review_sheet(
    lexicon: str | Path,
    output: str | Path,
    lemmas: Names = (),
    *,
    limit: int | None = None,
    undecided: bool = False,
    reviewer: str | None = None,
) -> int:
    """Write the queue as an .xlsx or .csv sheet to mark, and return the number of its entries."""
    version, path = open_lexicon(lexicon), Path(output).expanduser()
    return write_sheet(version, path, _each(lemmas), limit, reviewer, undecided=undecided)


def apply_review(
    lexicon: str | Path,
    sheets: str | Path | Sequence[str | Path],
    *,
    reviewer: str | None = None,
    encoding: str | None = None,
) -> Outcome:
    """Record the marks of sheets: all of them, or if a row is bad, none."""
    named = [sheets] if isinstance(sheets, str | Path) else sheets
    latest = open_version(open_version(lexicon).lexicon)
    return apply_sheets(latest, [Path(sheet).expanduser() for sheet in named], reviewer, encoding)


def edit(
    lexicon: str | Path,
    verb: str,
    frame: str,
    *,
    gloss: str | None = None,
    merge: str | None = None,
    pin: Names = (),
    ban: Names = (),
    unmark: Names = (),
    reviewer: str | None = None,
) -> None:
    """Record an entry's gloss, or another frame to share its pattern; "" withdraws either.

    `pin`, `ban` and `unmark` name its sentences, each by its `sent_id` or its `citation`.
    """
    named = {None: unmark, "pin": pin, "ban": ban}
    marks = {example: mark for mark, examples in named.items() for example in _each(examples)}
    with ledger_of(open_version(lexicon), reviewer) as ledger:
        key = known_key(ledger, EntryKey(verb, frame))
        if gloss is not None:
            record_gloss(ledger, key, gloss)
        if merge is not None:
            record_merge(ledger, key, merge)
        for example, mark in marks.items():
            record_example(ledger, key, example, mark)
    if (gloss or pin) and ledger.verdicts.verdict(key).decision == "reject":
        warn(f"`{key}` is rejected, so this is printed only once you accept it")


def verdicts(lexicon: str | Path, *, waiting: bool = False) -> list[Decision]:
    """Return the verdicts on a version's entries, or only those that it was not built with."""
    version = open_version(lexicon)
    current = current_verdicts(version)
    return list(waiting_verdicts(version, current).values()) if waiting else current
