"""The list of headwords, and a word's page. Both show the lexicon as its next build will."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Literal

import polars as pl

from lexc.bilingual.translations import translations
from lexc.builds.next_version import NextVersion
from lexc.dictionary.progress import change_since, outline
from lexc.errors import LexcError
from lexc.formats.html import articles_as_printed, direction_of
from lexc.match.entry_key import ENTRY_ID, EntryKey
from lexc.review.verdicts import Verdicts, done_topic
from lexc.senses.counts import sense_counts, with_senses
from lexc.senses.questions import proposed_groups
from lexc.valency.plausibility import like_verbs
from lexc.workbench.clause_pages import ClausePage, ClausePages
from lexc.workbench.desk import Desk
from lexc.workbench.review import SHOWN
from lexc.workbench.rules import Place
from lexc.workbench.search import PageSize

State = Literal["new", "begun", "done", "changed"]
_QUESTIONS = 4
_LIKE_VERBS = 10


def headwords(desk: Desk, find: str, states: list[State], size: int) -> dict[str, Any]:
    """Return the commonest of the headwords that are found, and how many are in each state."""
    upcoming, said = desk.next_version()
    words = upcoming.progress(said)
    found = words.filter(pl.col("state").is_in(states))
    if find.strip():
        ranks = desk.finder(upcoming.counted).ranks(find)
        found = found.join(ranks, "lemma", maintain_order="left").sort("rank", maintain_order=True)
    totals = dict(words["state"].value_counts().rows())
    return {"words": found.head(size).to_dicts(), "found": len(found), "totals": totals}


def word(desk: Desk, lemma: str) -> dict[str, Any]:
    """Return the `article` as it will be printed, and all that stands beside it."""
    upcoming, said = desk.next_version()
    if lemma not in upcoming.lemmas:
        spelling = said.spellings().get(lemma)
        if spelling:
            return {"respelt": spelling}
        raise LexcError(f"the lexicon has no headword `{lemma}`")
    # A page asks again when it hears that the log has changed, even by its own edit.
    return desk.open_word((upcoming, said, lemma), lambda: _word_page(upcoming, said, lemma))


def _word_page(upcoming: NextVersion, said: Verdicts, lemma: str) -> dict[str, Any]:
    version = upcoming.with_senses_of(said, lemma)
    articles = upcoming.articles(said, [lemma])
    entries = with_senses(version.entries.filter(lemma=lemma), version)
    further = ["senses"] if "senses" in entries else []
    senses = sense_counts(version, pl.col("lemma") == lemma)
    printed = [p.sense for article in articles for p in article.patterns if p.sense]
    places = {sense: printed.index(sense) for sense in printed}
    place = pl.col("sense").replace_strict(places, default=len(printed), return_dtype=pl.Int64)
    senses = senses.sort(place, maintain_order=True)
    signed = said[done_topic(lemma)].value
    return {
        "entry": EntryKey(lemma, "").id,
        "article": articles_as_printed(version, articles),
        "direction": direction_of(articles),
        "entries": entries.select(ENTRY_ID, *SHOWN, "slots", "roles", *further).to_dicts(),
        "patterns": [
            {"frames": list(pattern.frames), "is_minor": pattern.minor}
            for article in articles
            for pattern in article.patterns
        ],
        "senses": senses.with_columns(is_printed=pl.col("sense").is_in(printed)).to_dicts(),
        "roles": {
            f"{topic.key.id} {topic.sense}": standing.value
            for topic, standing in said.standings()
            if topic.key.lemma == lemma and topic.part == "roles" and topic.sense
        },
        "is_done": bool(signed),
        "change": signed and change_since(signed, outline(articles)),
        "waits_for_a_build": upcoming.is_behind,
    }


def sentences(
    desk: Desk,
    lemma: str,
    entry: str | None,
    sense: str | None,
    start: Place,
    size: PageSize,
    shown: Sequence[str] = (),
) -> ClausePage:
    """An empty `sense` asks for those that have none. Those that are `shown` keep their order."""
    upcoming, said = desk.next_version()
    pages = ClausePages(upcoming.with_senses_of(said, lemma), upcoming.corpus, upcoming.rules)
    return pages.of_word(
        lemma, EntryKey.from_id(entry) if entry else None, sense, start, size, shown
    )


def groups(desk: Desk, lemma: str) -> list[dict[str, Any]]:
    upcoming, said = desk.next_version()
    version = upcoming.with_senses_of(said, lemma)
    return list(map(asdict, proposed_groups(version, [lemma], upcoming.senses.reader)))


def questions(desk: Desk, lemma: str) -> dict[str, Any]:
    """Return the verb's most doubtful markers, and those that have an answer."""
    if not desk.latest.manifest.evidence_sha256:
        return {"open": [], "answers": []}
    teacher = desk.teacher()
    doubtful = teacher.doubtful().filter(verb=lemma).head(_QUESTIONS)
    return {"open": doubtful.to_dicts(), "answers": teacher.answers().filter(verb=lemma).to_dicts()}


def related(desk: Desk, lemma: str) -> dict[str, Any]:
    """Return the word's translations, and the verbs that are like it."""
    upcoming, said = desk.next_version()
    version = upcoming.with_senses_of(said, lemma)
    return {
        "translations": translations(version, lemma).to_dicts(),
        "like": like_verbs(version.verb_entries, lemma)[:_LIKE_VERBS],
    }


CALLS = (headwords, word, sentences, groups, questions, related)
