"""Unsaved texts: keep them so that they outlive a page and a server, and merge rival edits."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import SequenceMatcher, unified_diff
from itertools import pairwise
from pathlib import Path
from threading import RLock

from pydantic import BaseModel
from xxhash import xxh3_128_hexdigest

from lexc.errors import LexcError
from lexc.system.text import replace_file

_FOLDER = ".unsaved"
_KEY = re.compile("[0-9a-f]{32}")
# The open tabs that rely on each kept text. They outlast a desk, which may be opened anew.
_HOLDERS: dict[Path, set[str]] = {}
_TURNS = RLock()


class UnsavedText(BaseModel):
    """`base` is what the file had when the editing began. None is no file."""

    key: str
    file: str
    text: str
    base: str | None
    changed: datetime


class UnsavedTexts:
    """Each is named for its content, and stays for as long as any open tab has that text."""

    def __init__(self, lexicon: Path) -> None:
        self._folder = lexicon / _FOLDER

    def all(self) -> list[UnsavedText]:
        """Return the kept texts, the latest first."""
        found = []
        for path in () if self._folder.is_symlink() else self._folder.glob("*.json"):
            with suppress(OSError, ValueError):
                if not path.is_symlink():
                    found.append(UnsavedText.model_validate_json(path.read_bytes()))
        return sorted(found, key=lambda text: text.changed, reverse=True)

    def keep(
        self, file: str, text: str, base: str | None, replaces: str | None = None, tab: str = ""
    ) -> str:
        """Return the text's key. The one that it `replaces` goes once this one is safe."""
        key = xxh3_128_hexdigest(f"{file}\0{text}".encode())
        kept = UnsavedText(key=key, file=file, text=text, base=base, changed=datetime.now(UTC))
        path = self._path(key)
        with suppress(FileExistsError):
            self._folder.mkdir()
            (self._folder / ".gitignore").write_text("*\n")
        with _TURNS:
            replace_file(path, kept.model_dump_json().encode())
            if tab:
                _HOLDERS.setdefault(path, set()).add(tab)
        if replaces and replaces != key:
            self.drop(replaces, tab)
        return key

    def drop(self, key: str, tab: str = "") -> None:
        """Remove a text, unless another tab than this one still has it."""
        path = self._path(key)
        with _TURNS:
            others = _HOLDERS.pop(path, set()) - {tab}
            if others:
                _HOLDERS[path] = others
            else:
                path.unlink(missing_ok=True)

    def leave(self, tab: str) -> None:
        """Let the next tab take over the texts of one that has closed."""
        with _TURNS:
            for tabs in _HOLDERS.values():
                tabs.discard(tab)

    def _path(self, key: str) -> Path:
        if not _KEY.fullmatch(key):
            raise LexcError(f"`{key}` names no unsaved text")
        found = self._folder / f"{key}.json"
        for path in (self._folder, found):
            if path.is_symlink():
                raise LexcError(f"{path} is a link, and lexc would write through it", "remove it")
        return found


@dataclass(frozen=True)
class MergedText:
    """`text` has both edits, or is None where they clash. `theirs` is the other edit's diff."""

    text: str | None
    theirs: list[str]


def merge(base: str, mine: str, theirs: str) -> MergedText:
    """Join two people's edits of one text."""
    old = base.split("\n")
    of_theirs = _edits(old, theirs)
    edits = sorted(dict.fromkeys([*of_theirs, *_edits(old, mine)]), key=lambda edit: edit[:2])
    hunks = list(unified_diff(old, theirs.split("\n"), n=2, lineterm=""))[3:]
    diff = ["  …" if line.startswith("@@") else f"{line[0]} {line[1:]}" for line in hunks]
    # Two additions at one place overlap in no line, and theirs comes first.
    if any(later[0] < earlier[1] for earlier, later in pairwise(edits)):
        return MergedText(None, diff)
    for start, end, lines in reversed(edits):
        old[start:end] = lines
    return MergedText("\n".join(old), diff)


def _edits(old: list[str], text: str) -> list[tuple[int, int, tuple[str, ...]]]:
    """Return each stretch of the old lines that changed, with what stands there now."""
    new = text.split("\n")
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    edits = [(i, j, tuple(new[k:m])) for step, i, j, k, m in steps if step != "equal"]
    # Text that is typed after the last line end is added, though it fills the empty line there.
    last = len(old) - 1
    is_added = [(i, j) == (last, last + 1) and not old[last] for i, j, _ in edits]
    return [
        (i, i if added else j, lines) for (i, j, lines), added in zip(edits, is_added, strict=True)
    ]
