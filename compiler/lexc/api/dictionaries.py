"""Review a lexicon's entries, merge them into articles, and export either."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import polars as pl

from lexc import formats
from lexc.api.inputs import Tabular, paths_of
from lexc.api.rules import warn
from lexc.dictionary import composition
from lexc.dictionary.articles import Article
from lexc.dictionary.edition import Edition, Listing
from lexc.errors import LexcError, listed
from lexc.lexicon.version import open_version
from lexc.match.clause_table import MISPARSED
from lexc.match.entry_key import EntryKey
from lexc.review import queue
from lexc.review.ledger import (
    EntryChanges,
    known_key,
    ledger_of,
    record_changes,
    record_spelling,
    record_verdict,
)
from lexc.review.outcome import Outcome, apply_sheets, write_sheet
from lexc.review.senses import record_of_sense
from lexc.review.waiting_verdicts import current_verdicts, open_edited, waiting_verdicts
from lexc.system.outputs import write_output
from lexc.valency.entries import Decision

if TYPE_CHECKING:
    from lexc.evaluation.attestation import Attestation

Names = str | Sequence[str]


def each(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def articles(
    lexicon: str | Path, lemma: Names | None = None, *, examples: int = 3
) -> list[Article]:
    """Return the article of every headword, or those of one lemma or several."""
    return composition.articles(open_edited(lexicon, warn), each(lemma or ()), examples)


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
    version = open_version(lexicon)
    return queue.review_queue(version, each(lemmas), limit, examples, undecided=undecided)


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
    version = open_version(lexicon)
    path = Path(output).expanduser()
    return write_sheet(version, path, each(lemmas), limit, reviewer, undecided=undecided)


def apply_review(
    lexicon: str | Path,
    sheets: str | Path | Sequence[str | Path],
    *,
    reviewer: str | None = None,
    encoding: str | None = None,
) -> Outcome:
    """Record the marks of sheets: all of them, or if a row is bad, none."""
    latest = open_version(open_version(lexicon).lexicon)
    return apply_sheets(latest, paths_of(sheets), reviewer, encoding)


def decide(
    lexicon: str | Path,
    verb: str,
    frame: str,
    decision: Literal["accept", "reject"] | None,
    note: str | None = None,
    *,
    new: bool = False,
    reviewer: str | None = None,
) -> None:
    """Record a verdict that overrules the filter; None withdraws it.

    With `new`, the entry may be one that the corpus lacks.
    """
    with ledger_of(open_version(lexicon), reviewer) as ledger:
        record_verdict(ledger, EntryKey(verb, frame), decision, note, new=new)


def edit(
    lexicon: str | Path,
    verb: str,
    frame: str | None = None,
    *,
    gloss: str | None = None,
    merge: str | None = None,
    split: bool | None = None,
    obligatory: str | None = None,
    place: int | str | None = None,
    spelling: str | None = None,
    roles: str | None = None,
    sense: str | None = None,
    pin: Names = (),
    ban: Names = (),
    misparsed: Names = (),
    unmark: Names = (),
    reviewer: str | None = None,
) -> None:
    """Record how an entry is to be printed, or with no `frame`, the headword's `spelling`.

    An empty text withdraws what was said. `pin`, `ban`, `misparsed` and `unmark` name the entry's
    sentences, each by its `sent_id` or its `citation`. With a `sense`, `gloss` and `spelling` are
    of that sense, and `roles` are of the entry in it.
    """
    named = {None: unmark, "pin": pin, "ban": ban, MISPARSED: misparsed}
    marks = {example: mark for mark, examples in named.items() for example in each(examples)}
    number = None if place is None else str(place)
    changes = EntryChanges(gloss, merge, split, obligatory, number, roles, marks)
    with ledger_of(open_version(lexicon), reviewer) as ledger:
        if sense is not None:
            record_of_sense(ledger, EntryKey(verb, frame or ""), sense, changes, spelling)
            return
        if spelling is not None:
            record_spelling(ledger, verb, spelling)
        if frame is None:
            if changes != EntryChanges() or spelling is None:
                raise LexcError(
                    "name the entry's frame", "only `--spelling` is of a whole headword"
                )
            return
        key = known_key(ledger, EntryKey(verb, frame))
        record_changes(ledger, key, changes)
    if (gloss or pin) and ledger.verdicts.verdict(key).decision == "reject":
        warn(f"`{key}` is rejected, so this is printed only once you accept it")


def verdicts(lexicon: str | Path, *, waiting: bool = False) -> list[Decision]:
    """Return the verdicts on a version's entries, or only those that it was not built with."""
    version = open_version(lexicon)
    current = current_verdicts(version)
    return list(waiting_verdicts(version, current).values()) if waiting else current


def attest(
    lexicon: str | Path,
    dictionary: str | Path,
    output: str | Path | None = None,
    *,
    correspondences: str | Path | None = None,
    examples: int = 2,
    accept: bool = False,
    reviewer: str | None = None,
    encoding: str | None = None,
) -> "Attestation":
    """Count a dictionary's rows in the lexicon's corpus. With `accept`, they become entries too."""
    from lexc.evaluation.attestation import Attestation

    table = Path(correspondences).expanduser() if correspondences else None
    found = Attestation(open_edited(lexicon, warn), dictionary, table, examples, warn, encoding)
    if output:
        found.write(Path(output).expanduser())
    if accept:
        with ledger_of(open_version(lexicon), reviewer) as ledger:
            found.take_in(ledger)
    return found


def export_bytes(
    lexicon: str | Path,
    format: str,
    *,
    all: bool = False,
    base: str | None = None,
    articles: bool = False,
    sentences: bool = True,
    lemmas: Names = (),
) -> bytes:
    """Return what `export` would write."""
    module = formats.load(format)
    version = open_edited(lexicon, warn)
    chosen = each(lemmas)
    if not articles and format in formats.holding("entries"):
        return bytes(module.write_entries(Listing.of(version, base, chosen, all=all)))
    fitting = formats.holding("articles")
    if format not in fitting:
        raise LexcError(f"articles cannot be `{format}`", f"their formats are {listed(fitting)}")
    edition = Edition.of(version, base, chosen, warn, sentences=sentences, all=all)
    return bytes(module.write_articles(edition))


def export(
    lexicon: str | Path,
    output: str | Path,
    format: str | None = None,
    *,
    all: bool = False,
    base: str | None = None,
    articles: bool = False,
    sentences: bool = True,
    lemmas: Names = (),
) -> None:
    """Write the entries or `articles` to a file, by default in the format that its name ends in.

    `dmlex` and `html` always hold articles. Without `sentences`, articles quote none.
    """
    path = Path(output).expanduser()
    format = formats.format_of(path, format)
    content = export_bytes(
        lexicon, format, all=all, base=base, articles=articles, sentences=sentences, lemmas=lemmas
    )
    write_output(path, "export", content)
