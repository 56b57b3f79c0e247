"""The questions of `lexc teach`."""

from typing import Any

from pydantic import BaseModel

from lexc.workbench.clause_pages import ClausePage
from lexc.workbench.desk import Desk
from lexc.workbench.rules import Place
from lexc.workbench.search import PageSize


class AskedPair(BaseModel):
    category: str
    verb: str
    marker: str


def question(desk: Desk, skipped: list[AskedPair]) -> dict[str, Any]:
    """Return the most useful question that was not skipped, and all answers so far."""
    teacher = desk.teacher()
    doubtful = teacher.doubtful()
    rows = doubtful.head(len(skipped) + 1).to_dicts()
    found = next((row for row in rows if AskedPair(**row) not in skipped), None)
    return {"question": found, "open": len(doubtful), "answers": teacher.answers().to_dicts()}


def sentences(desk: Desk, pair: AskedPair, start: Place, size: PageSize) -> ClausePage:
    return desk.clause_pages().of_marker(pair.model_dump(), start, size)


def answer(
    desk: Desk, pair: AskedPair, seen: bool | None, answer: bool | None, examples: list[str]
) -> None:
    asked = pair.model_dump() | {"sentences": [{"text": text} for text in examples]}
    desk.teacher().change(asked, seen, answer)


CALLS = (question, sentences, answer)
