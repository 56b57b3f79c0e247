"""The pack's files, the editor's questions, the effect of an edit, and a sentence's explanation."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from lexc.authoring.explanation import SentencePlace
from lexc.editor.buffers import Cursor, Extent
from lexc.errors import LexcError
from lexc.workbench.calls import failure_of
from lexc.workbench.desk import Desk
from lexc.workbench.typed_rules import Unsaved
from lexc.workbench.unsaved_texts import UnsavedText, merge

Place = Annotated[int, Field(ge=0)]


def read(desk: Desk, file: str) -> str | None:
    return desk.files.read(file)


def save(desk: Desk, file: str, text: str, base: str | None) -> None:
    desk.files.save(file, text, base)


def new_name(desk: Desk, title: str) -> str:
    return desk.files.new_name(title)


def unsaved_texts(desk: Desk) -> list[UnsavedText]:
    return desk.unsaved.all()


def keep(
    desk: Desk, file: str, text: str, base: str | None, replaces: str | None, tab: str = ""
) -> str:
    return desk.unsaved.keep(file, text, base, replaces, tab)


def drop(desk: Desk, key: str, tab: str = "") -> None:
    desk.unsaved.drop(key, tab)


def leave(desk: Desk, tab: str) -> None:
    desk.unsaved.leave(tab)


def own_pack(desk: Desk, as_copy: bool) -> str:
    return desk.make_own_pack(as_copy=as_copy)


def trial(desk: Desk, unsaved: Unsaved) -> Iterator[dict[str, Any]]:
    """Yield the problems; and if none is an error, the effect as it grows, and the tests."""
    found = desk.typed.problems(unsaved)
    yield {"problems": [asdict(problem) | _placed(desk, problem.extent) for problem in found]}
    if any(problem.severity == "error" for problem in found):
        return
    has_tests = False
    try:
        for effect in desk.preview(unsaved):
            yield {"effect": effect.for_page()}
            # The whole of a large corpus takes long, so the tests do not wait for it.
            if effect.sample and not has_tests:
                has_tests = True
                yield _tests(desk, unsaved)
    except LexcError as error:
        yield {"no_effect": failure_of(error)}
    if not has_tests:
        yield _tests(desk, unsaved)


def _tests(desk: Desk, unsaved: Unsaved) -> dict[str, Any]:
    try:
        return {"tests": desk.test_outcomes(unsaved)}
    except LexcError as error:
        return {"no_tests": failure_of(error)}


def completions(
    desk: Desk, unsaved: Unsaved, file: str, line: Place, column: Place
) -> dict[str, Any]:
    with desk.typed.holding(unsaved) as editor:
        typed, found = editor.completions(desk.files.named(file).path, Cursor(line, column))
    return {"typed": typed.end.column - typed.start.column, "suggestions": found}


def hover(
    desk: Desk, unsaved: Unsaved, file: str, line: Place, column: Place
) -> dict[str, Any] | None:
    with desk.typed.holding(unsaved) as editor:
        found = editor.hover(desk.files.named(file).path, Cursor(line, column))
    return asdict(found) | _placed(desk, found.extent) if found else None


def definitions(
    desk: Desk, unsaved: Unsaved, file: str, line: Place, column: Place
) -> list[dict[str, Any]]:
    with desk.typed.holding(unsaved) as editor:
        found = editor.definitions(desk.files.named(file).path, Cursor(line, column))
    return [_placed(desk, extent) for extent in found]


def place_of(desk: Desk, unsaved: Unsaved, title: str) -> dict[str, Any]:
    return _placed(desk, desk.typed.place_of(unsaved, title))


def explain(desk: Desk, unsaved: Unsaved, sentence: SentencePlace) -> dict[str, Any]:
    return desk.explanation(unsaved, sentence)


def add_test(desk: Desk, unsaved: Unsaved, sentence: SentencePlace) -> dict[str, Any]:
    path, expected = desk.add_test(unsaved, sentence)
    return {"file": desk.files.name_of(path), "expected": expected}


def _placed(desk: Desk, extent: Extent) -> dict[str, Any]:
    return {"file": desk.files.name_of(extent.file), "start": extent.start, "end": extent.end}


CALLS = (
    *(read, save, new_name, merge, unsaved_texts, keep, drop, leave, own_pack),
    *(trial, completions, hover, definitions, place_of, explain, add_test),
)
