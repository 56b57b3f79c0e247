"""Declare a verb's senses by its sentences."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from lexc.api.dictionaries import Names, each
from lexc.api.inputs import Tabular
from lexc.api.rules import warn
from lexc.errors import LexcError
from lexc.lexicon.headwords import among_headwords, known_verb
from lexc.lexicon.version import Version, open_version
from lexc.review.ledger import ledger_of
from lexc.review.senses import Answer, Assigned, read_sheet, record_answers
from lexc.review.waiting_senses import clause_reader, kinds_of
from lexc.review.waiting_verdicts import open_edited
from lexc.senses.counts import sense_counts
from lexc.senses.inventory import inventory_of
from lexc.senses.questions import proposed_groups, questions


def _opened(lexicon: str | Path, lemmas: Names) -> tuple[Version, list[str]]:
    """By default, the verbs are those that have senses."""
    version = open_edited(lexicon, warn)
    version.require_one_language("senses are declared in a lexicon of one language")
    verbs = [known_verb(version, lemma) for lemma in each(lemmas)]
    verbs = list(dict.fromkeys(verbs or inventory_of(version).by_lemma))
    if not verbs:
        raise LexcError(f"{version} has no senses yet", "name a verb to start with")
    return version, verbs


@Tabular
def senses(lexicon: str | Path, lemmas: Names = ()) -> pl.DataFrame:
    """Return each sense with its gloss and count. A null `sense` counts the clauses without one."""
    version = open_edited(lexicon, warn)
    return sense_counts(version, among_headwords(version, each(lemmas)))


def sense_questions(
    lexicon: str | Path, lemmas: Names = (), number: int = 10
) -> list[dict[str, Any]]:
    """Return, for each lemma, the `number` of sentences whose senses would help most."""
    version, verbs = _opened(lexicon, lemmas)
    with clause_reader(version, kinds_of(version, warn)) as reader:
        return questions(version, verbs, number, reader)


def sense_groups(lexicon: str | Path, lemmas: Names) -> list[dict[str, Any]]:
    """Return groups of like sentences of each lemma, for an editor to name."""
    version, verbs = _opened(lexicon, lemmas)
    with clause_reader(version, kinds_of(version, warn)) as reader:
        return list(map(asdict, proposed_groups(version, verbs, reader)))


def assign_senses(
    lexicon: str | Path,
    answers: str | Path | Sequence[dict[str, Any]],
    *,
    reviewer: str | None = None,
    encoding: str | None = None,
) -> Assigned:
    """Record the `sense` of each `sent_id` and `id`, from a table's file or from records."""
    if isinstance(answers, str | Path):
        given = read_sheet(Path(answers).expanduser(), encoding)
    else:
        given = list(map(Answer.of, answers))
    latest = open_version(open_version(lexicon).lexicon)
    latest.require_one_language("senses are declared in a lexicon of one language")
    with ledger_of(latest, reviewer) as ledger:
        return record_answers(ledger, given)
