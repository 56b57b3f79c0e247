"""Unsaved texts, kept beside the lexicon so that they outlive a page and a server."""

import re
from contextlib import suppress
from datetime import UTC, datetime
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
        """The latest first."""
        found = []
        for path in () if self._folder.is_symlink() else self._folder.glob("*.json"):
            with suppress(OSError, ValueError):
                if not path.is_symlink():
                    found.append(UnsavedText.model_validate_json(path.read_bytes()))
        return sorted(found, key=lambda own: own.changed, reverse=True)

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
        for path in (self._folder, found := self._folder / f"{key}.json"):
            if path.is_symlink():
                raise LexcError(f"{path} is a link, and lexc would write through it", "remove it")
        return found
