"""Explain a sentence, and make a test of it."""

from typing import Any

from lexc.authoring.explanation import SentencePlace
from lexc.workbench.desk import Desk
from lexc.workbench.rules import Unsaved


def explain(desk: Desk, unsaved: Unsaved, sentence: SentencePlace) -> dict[str, Any]:
    return desk.explanation(unsaved, sentence)


def add_test(desk: Desk, unsaved: Unsaved, sentence: SentencePlace) -> dict[str, Any]:
    path, expected = desk.add_test(unsaved, sentence)
    return {"file": desk.files.name_of(path), "expected": expected}


CALLS = (explain, add_test)
