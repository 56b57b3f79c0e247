"""The files of a lexicon's pack: read and save them, within the project and losing no work."""

import codecs
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from lexc.authoring.starter import named_paths
from lexc.authoring.test_run import test_files
from lexc.editor.project import is_rule_name
from lexc.errors import ConflictError, LexcError
from lexc.model.packs import Pack, bundled_pack, load, named_tables
from lexc.model.source import Findings, Source, Syntax
from lexc.system.outputs import check_outside_versions
from lexc.system.text import as_read, read_table_text, read_text, replace_file
from lexc.workbench.freshness import Fresh

OUTSIDE_HINT = "move it into the project's folder, or start `lexc serve` in a folder that has both"


@dataclass(frozen=True)
class Bounds:
    """The files of the project, wherever links and `..` lead. A hidden one is not among them."""

    places: tuple[Path, ...]

    def __contains__(self, path: Path) -> bool:
        try:
            real = path.resolve()
        except (OSError, ValueError, RuntimeError):
            return False
        return any(
            real.is_relative_to(place)
            and not any(part.startswith(".") for part in real.relative_to(place).parts)
            for place in self.places
        )

    def require(self, path: Path, name: str) -> Path:
        if path not in self:
            raise LexcError(f"`{name}` is outside the project", OUTSIDE_HINT)
        return path

    def paths_out(self, file: Path, text: str) -> Iterator[Syntax]:
        """Yield each path in a rule file's text that would have something else read."""
        for written in named_paths(Source(str(file), text)):
            target = file.parent / written.text
            if not all(path in self for path in Pack(target).files or [target]):
                yield written


BUNDLED = "bundled:"
_NEW_FILE = re.compile(r"\w[\w -]{0,80}\.rules")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Held from reading a file to replacing it.
SAVES = Lock()


@dataclass(frozen=True)
class PackFile:
    """`kind` is `rules`, `tests` or `table`. A `name` starts from the project's folder."""

    name: str
    path: Path
    kind: str
    is_own: bool


@dataclass(frozen=True, eq=False)
class _Listing:
    pack: Pack
    files: dict[str, PackFile]
    bounds: Bounds


def name_from(root: Path, path: Path) -> str:
    """Return the way from a folder to a path, or the whole path if it is on another drive."""
    real = path.resolve()
    return Path(os.path.relpath(real, root) if real.anchor == root.anchor else real).as_posix()


class PackFiles:
    """The files that the page may name: those listed, and new rule files in the pack's folder."""

    def __init__(self, root: Path, recipe: Path, find: Callable[[], Pack]) -> None:
        self._root = root
        self._recipe = recipe
        self._find = find
        self._listing = Fresh(self._listed)

    @property
    def pack(self) -> Pack:
        return self._listing().pack

    @property
    def bounds(self) -> Bounds:
        """The project's folder and the pack's, and whatever the saved rules already read."""
        return self._listing().bounds

    def stamps(self) -> object:
        """Return something that stays equal for as long as the saved pack stays the same."""
        return self._listing()

    def all(self) -> list[PackFile]:
        """Return the listed files, the pack's own first."""
        return list(self._listing().files.values())

    def named(self, name: str) -> PackFile:
        found = self._listing().files.get(name)
        if found:
            return found
        pack = self.pack
        last = name.rpartition("/")[2]
        if not pack.bundled and pack.path.is_dir() and _NEW_FILE.fullmatch(last):
            path = pack.path.resolve() / last
            if self.name_of(path) == name and not path.is_symlink():
                return PackFile(name, path, "rules", is_own=True)
        raise LexcError(f"the pack has no file `{name}`")

    def new_name(self, title: str) -> str:
        """Return the name that a new rule file would have."""
        last = title.strip().removesuffix(".rules") + ".rules"
        if self.pack.bundled or not self.pack.path.is_dir():
            raise LexcError("only a folder of your own rules can get another file")
        if not _NEW_FILE.fullmatch(last):
            raise LexcError(f"`{title}` is no name for a file", "use letters, digits and hyphens")
        return self.named(self.name_of(self.pack.path.resolve() / last)).name

    def name_of(self, path: Path) -> str:
        real = path.resolve()
        bundled = bundled_pack("").path.resolve()
        if real.is_relative_to(bundled) and not real.is_relative_to(self._own_place()):
            return BUNDLED + real.relative_to(bundled).as_posix()
        return name_from(self._root, real)

    def read(self, name: str) -> str | None:
        """Return a file's text, or None if there is no such file yet, or any more."""
        file = self.named(name)
        if not file.path.exists():
            return None
        if file.kind == "table" and file.path.read_bytes().startswith(_UTF16_MARKS):
            return read_table_text(file.path)
        return read_text(file.path, normalize=False)

    def save(self, name: str, text: str, base: str | None) -> None:
        """Write the text, if the file still has the `base` that it was edited from.

        The file keeps its line ends and byte order mark.
        """
        file = self.named(name)
        if not file.is_own:
            raise LexcError(f"{name} cannot be changed", "make a pack of your own first")
        self.check_paths(file, text)
        check_outside_versions(file.path)
        with SAVES:
            if self.read(name) not in (base, text):
                raise ConflictError(f"{name} has changed since you opened it")
            old = file.path.read_bytes() if file.path.exists() else b""
            has_mark = old.startswith((codecs.BOM_UTF8, *_UTF16_MARKS))
            mark = codecs.BOM_UTF8 if has_mark else b""
            written = text.replace("\n", "\r\n") if b"\r\n" in old else text
            replace_file(file.path, mark + written.encode())

    def check_paths(self, file: PackFile, text: str) -> None:
        if file.kind == "rules":
            for written in self.bounds.paths_out(file.path, as_read(text)):
                raise LexcError(f"`{written.text}` is outside the project", OUTSIDE_HINT)

    def _own_place(self) -> Path:
        """A recipe may name a folder among the bundled ones by its path."""
        pack = self._find()
        return Path(os.devnull) if pack.bundled else pack.path.resolve()

    def _listed(self) -> tuple[_Listing, set[Path]]:
        pack = self._find()
        statements = load(pack, Findings()).statements
        tables = named_tables(statements)
        used = [*pack.files, *(statement.file for statement in statements), *tables]
        folders = Bounds((self._root,) if pack.bundled else (self._root, pack.path.resolve()))
        files: dict[str, PackFile] = {}
        for path in dict.fromkeys([*used, *test_files(pack)]):
            name = self.name_of(path)
            is_text = path.suffix.lower() != ".xlsx"
            is_bundled = name.startswith(BUNDLED)
            is_beside_pack = not path.is_symlink() and path.parent == pack.path.parent
            if is_text and path.is_file() and (is_bundled or path in folders or is_beside_pack):
                kind = "rules" if is_rule_name(path) else "table" if path in used else "tests"
                files[name] = PackFile(name, path.resolve(), kind, is_own=not is_bundled)
        files = dict(sorted(files.items(), key=lambda item: not item[1].is_own))
        watched = {self._recipe, pack.path, *used, *(path.parent for path in used)}
        bounds = Bounds((*folders.places, *(path.resolve() for path in used if path.is_file())))
        return _Listing(pack, files, bounds), watched
