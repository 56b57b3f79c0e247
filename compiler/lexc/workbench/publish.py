"""What the dictionary says of itself, which words it has, and the edits behind it."""

from typing import Any

import polars as pl
from pydantic import BaseModel, ConfigDict

from lexc import formats
from lexc.api.dictionaries import export_bytes
from lexc.errors import LexcError
from lexc.formats.html import articles_as_printed, direction_of
from lexc.match.entry_key import keys_of
from lexc.review import history
from lexc.review.log import Log
from lexc.workbench.calls import Download
from lexc.workbench.desk import Desk
from lexc.workbench.rules import Place
from lexc.workbench.search import PageSize

_PREVIEWED = 8


class Imprint(BaseModel):
    """An empty text removes a part."""

    model_config = ConfigDict(extra="forbid")

    title: str | None = None
    licence: str | None = None
    credit: str | None = None


class ChosenWords(BaseModel):
    """The headwords to publish: perhaps only those that are done, common enough, or named."""

    only_done: bool = False
    least: int = 0
    named: list[str] = []


def imprint(desk: Desk, imprint: Imprint) -> None:
    desk.set_imprint(imprint.model_dump(exclude_none=True))


def _lemmas(desk: Desk, chosen: ChosenWords) -> list[str]:
    """Return them the commonest first."""
    upcoming, said = desk.next_version()
    for unknown in (lemma for lemma in chosen.named if lemma not in upcoming.lemmas):
        raise LexcError(f"the lexicon has no headword `{unknown}`")
    words = upcoming.progress(said).filter(pl.col("count") >= chosen.least)
    words = words.filter(state="done") if chosen.only_done else words
    words = words.filter(pl.col("lemma").is_in(chosen.named)) if chosen.named else words
    return words["lemma"].to_list()


def preview(desk: Desk, chosen: ChosenWords) -> dict[str, Any]:
    lemmas = _lemmas(desk, chosen)
    upcoming, said = desk.next_version()
    articles = sorted(upcoming.articles(said, lemmas[:_PREVIEWED]), key=lambda one: one.lemma)
    html = articles_as_printed(upcoming.version(said), articles)
    changes = upcoming.changes(said) if chosen.only_done else {}
    return {
        "words": len(lemmas),
        "article": html,
        "direction": direction_of(articles),
        "changed": sorted(lemma for lemma, change in changes.items() if change),
    }


def downloads(desk: Desk) -> dict[str, str]:
    """Return the title of each format that holds articles. The one for readers comes first."""
    names = sorted(formats.holding("articles"), key=lambda name: name != "html")
    return {name: formats.load(name).TITLE for name in names}


def export(desk: Desk, chosen: ChosenWords, format: str) -> Download:
    lemmas = [] if chosen == ChosenWords() else _lemmas(desk, chosen)
    if chosen != ChosenWords() and not lemmas:
        raise LexcError("no headword is chosen")
    content = export_bytes(desk.lexicon, format, articles=True, lemmas=lemmas)
    return Download(f"{desk.lexicon.name}.{formats.load(format).ENDING}", iter([content]))


def edits(desk: Desk, lemma: str, start: Place, size: PageSize) -> dict[str, Any]:
    found = history.history(Log(desk.lexicon), lemma)
    return {"examples": found[start : start + size], "total": len(found)}


def unsettled(desk: Desk) -> list[history.Unsettled]:
    return list(history.unsettled(desk.said(), set(keys_of(desk.latest.entries))))


CALLS = (imprint, preview, downloads, export, edits, unsettled)
