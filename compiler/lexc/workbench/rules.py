"""The pack's files, the editor's questions, and the effect of an edit."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from lexc import api
from lexc.errors import LexcError
from lexc.workbench.desk import Desk
from lexc.workbench.failures import failure_of
from lexc.workbench.merges import MergedText, merged_text
from lexc.workbench.unsaved_texts import UnsavedText

Unsaved = dict[str, str]
Place = Annotated[int, Field(ge=0)]


def read(desk: Desk, file: str) -> str | None:
    return desk.files.read(file)


def save(desk: Desk, file: str, text: str, base: str | None) -> None:
    desk.files.save(file, text, base)


def new_name(desk: Desk, title: str) -> str:
    return desk.files.new_name(title)


def merge(base: str, mine: str, theirs: str) -> MergedText:
    return merged_text(base, mine, theirs)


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
    yield {"problems": [asdict(own) | _placed(desk, own.extent) for own in found]}
    if any(own.severity == "error" for own in found):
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
    typed, found = desk.typed.completions(unsaved, file, api.Cursor(line, column))
    return {"typed": typed.end.column - typed.start.column, "suggestions": found}


def hover(
    desk: Desk, unsaved: Unsaved, file: str, line: Place, column: Place
) -> dict[str, Any] | None:
    found = desk.typed.hover(unsaved, file, api.Cursor(line, column))
    return asdict(found) | _placed(desk, found.extent) if found else None


def definitions(
    desk: Desk, unsaved: Unsaved, file: str, line: Place, column: Place
) -> list[dict[str, Any]]:
    found = desk.typed.definitions(unsaved, file, api.Cursor(line, column))
    return [_placed(desk, own) for own in found]


def place_of(desk: Desk, unsaved: Unsaved, title: str) -> dict[str, Any]:
    return _placed(desk, desk.typed.place_of(unsaved, title))


def _placed(desk: Desk, extent: api.Extent) -> dict[str, Any]:
    return {"file": desk.files.name_of(extent.file), "start": extent.start, "end": extent.end}


CALLS = (
    *(read, save, new_name, merge, unsaved_texts, keep, drop, leave, own_pack),
    *(trial, completions, hover, definitions, place_of),
)
