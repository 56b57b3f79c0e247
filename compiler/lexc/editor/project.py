"""The rule files, recipes and packs in an editor's folders, and which pack a file belongs to."""

import tomllib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lexc.errors import LexcError
from lexc.model.compiler import Compiled, compile_loaded
from lexc.model.packs import Loaded, Pack, bundled_pack, find_pack, load, table_file
from lexc.model.parser import literal
from lexc.model.source import Code, Findings, Source
from lexc.system.cache import stamp
from lexc.system.outputs import RECIPE_FILE, is_version
from lexc.system.text import read_text

# Someone may open their whole home folder. The shallowest folders are searched first.
_MAX_FOLDERS = 2000
_NOT_THE_USERS = ("node_modules", "site-packages", "__pycache__")


@dataclass(frozen=True)
class RecipeUse:
    """A lexicon's recipe names a pack. `side` is 1 for the target of a bilingual one."""

    lexicon: Path
    pack: Path
    side: int


def is_rule_name(path: Path) -> bool:
    return path.suffix.lower() == ".rules" and not path.name.startswith(".")


def files_in(roots: Iterable[Path]) -> Iterator[Path]:
    """Yield what these folders hold at any depth, but not the copies that versions keep."""
    waiting = deque(roots)
    for _ in range(_MAX_FOLDERS):
        if not waiting:
            break
        with suppress(OSError):
            inside = sorted(waiting.popleft().iterdir())
            is_lexicon = any(path.name == RECIPE_FILE for path in inside)
            for path in inside:
                if not _is_searched(path):
                    yield path
                elif not (is_lexicon and is_version(path)):
                    waiting.append(path)


def _is_searched(path: Path) -> bool:
    is_hidden = path.name.startswith(".") or path.name in _NOT_THE_USERS
    return not is_hidden and path.is_dir() and not path.is_symlink()


def _recipes_near(folders: Iterable[Path]) -> Iterator[Path]:
    """Yield those in their usual places, for an editor that has opened only a pack or a file."""
    for folder in folders:
        with suppress(OSError):
            yield from sorted(folder.glob(RECIPE_FILE))
            yield from sorted(folder.glob(f"lexicons/[!.]*/{RECIPE_FILE}"))


def _uses_in(recipe: Path) -> Iterator[RecipeUse]:
    """Yield the packs that a recipe names. A broken one names none."""
    # `Recipe` would load the dataframe libraries.
    with suppress(LexcError, OSError, ValueError):
        settings = tomllib.loads(read_text(recipe, normalize=False))
        for side, table in enumerate((settings, settings.get("target"))):
            rules = table.get("rules") if isinstance(table, dict) else None
            if isinstance(rules, str):
                yield RecipeUse(recipe.parent, find_pack(rules, recipe.parent).path.resolve(), side)


# How far above a file its pack or its `lexicons` folder may be.
_MAX_LEVELS = 4
# The latest compilation of each pack, with all that it was made from.
Compilations = dict[Path, tuple[object, Compiled]]


def file_of(source: Source) -> Path:
    """Return its full path. A bundled file is named from the packs' folder."""
    return bundled_pack(source.name).path.resolve()


class OpenPack:
    """A pack as it is typed. `failure` says why a file of it cannot be read at all."""

    def __init__(self, pack: Pack, compilations: Compilations) -> None:
        self.pack = pack
        self._compilations = compilations
        self._findings = Findings()
        self.failure: LexcError | None = None
        try:
            self.loaded = load(pack, self._findings)
        except (LexcError, OSError) as error:
            self.loaded = Loaded()
            self.failure = error if isinstance(error, LexcError) else LexcError(str(error))
        self.sources = {file_of(source): source for source in self.loaded.sources}

    @property
    def is_whole(self) -> bool:
        return bool(self.loaded.of_kind("predicate", "input", "correspond"))

    @cached_property
    def compiled(self) -> Compiled:
        if not self.sources:
            return Compiled(None, [])
        inputs = self.loaded.sources, self._findings.found, list(self._table_stamps())
        known = self._compilations.get(self.pack.path)
        if known is None or known[0] != inputs:
            loaded = replace(self.loaded, sources=[*self.loaded.sources])
            findings = Findings()
            findings.found += self._findings.found
            known = inputs, compile_loaded(self.pack, loaded, findings)
            self._compilations[self.pack.path] = known
        return known[1]

    def _table_stamps(self) -> Iterator[str]:
        for statement in self.loaded.statements:
            name = table_file(statement.syntax)
            if name:
                with suppress(OSError, ValueError):
                    yield stamp(statement.file.parent / name.text)


class Project:
    """The files at one moment. Each question gets a new one, so nothing in it goes stale."""

    def __init__(
        self,
        texts: Mapping[Path, str],
        rule_files: Sequence[Path],
        recipes: Sequence[Path],
        compilations: Compilations,
    ) -> None:
        self._texts = {file: text for file, text in texts.items() if is_rule_name(file)}
        self._loose_texts = {file: text for file, text in texts.items() if not is_rule_name(file)}
        self._rule_files = list(dict.fromkeys([*rule_files, *self._texts]))
        self._recipes = recipes
        self._compilations = compilations
        self._packs: dict[Path, OpenPack] = {}
        self._uses: dict[Path, list[RecipeUse]] = {}

    def pack_at(self, path: Path) -> OpenPack:
        if path not in self._packs:
            texts = self._texts | {f: text for f, text in self._loose_texts.items() if f == path}
            self._packs[path] = OpenPack(Pack(path, texts=texts), self._compilations)
        return self._packs[path]

    def uses_near(self, file: Path) -> list[RecipeUse]:
        found = []
        for recipe in dict.fromkeys([*self._recipes, *_recipes_near(file.parents[:_MAX_LEVELS])]):
            if recipe not in self._uses:
                self._uses[recipe] = list(_uses_in(recipe))
            found += self._uses[recipe]
        return found

    def pack_of(self, file: Path) -> OpenPack:
        """Return the pack that gives the file's names their meaning."""
        if not is_rule_name(file):
            return self.pack_at(file)
        named = {use.pack for use in self.uses_near(file)}
        outer = None if named & {file, file.parent} else self._outer_pack(file)
        if outer:
            return outer
        nearest = self._nearest_pack(file)
        if nearest.is_whole or nearest.failure:
            return nearest
        for importer in self.packs_with(file):
            if importer.is_whole:
                return importer
        above = self.pack_at(file.parent.parent)
        return self._as_if_imported(file, above) if above.is_whole else nearest

    def packs_with(self, file: Path) -> Iterator[OpenPack]:
        """Yield each pack of the project that has or imports the file."""
        is_bundled = file.is_relative_to(bundled_pack("").path.resolve())
        # Only a path in quotes can reach a user's file, and reading is cheaper than parsing.
        others = (f for f in self._rule_files if is_bundled or self._may_import_paths(f))
        packs = dict.fromkeys(map(self._nearest_pack, (file, *others)))
        return (pack for pack in packs if file in pack.sources)

    def _may_import_paths(self, file: Path) -> bool:
        try:
            text = self._texts.get(file) or file.read_text("utf-8", errors="replace")
        except OSError:
            return False
        return 'import"' in "".join(text.split())

    def _nearest_pack(self, file: Path) -> OpenPack:
        """The file's folder, unless something shows that the file stands alone."""
        named = {use.pack for use in self.uses_near(file)}
        if file.parent in named and is_rule_name(file):
            return self.pack_at(file.parent)
        alone = (
            not is_rule_name(file)
            or file in named
            or file.with_suffix(".tests.conllu").exists()
            or self._holds_rivals(file.parent)
        )
        return self.pack_at(file if alone else file.parent)

    def _holds_rivals(self, folder: Path) -> bool:
        """Whether two files define the same thing, and each would be a whole pack by itself."""
        pack = self.pack_at(folder)
        if (folder / "tests.conllu").exists() or len(pack.pack.files) < 2:
            return False
        starters = {s.file for s in pack.loaded.of_kind("import", "predicate")}
        if sum(file.parent == folder for file in starters) < 2:
            return False
        clashes = (
            {file_of(found.span.source), file_of(found.other_place.source)}
            for found in pack.compiled.diagnostics
            if found.code == Code.DEFINED_TWICE and found.other_place
        )
        return any(
            len(files) == 2 and all(f.parent == folder and self.pack_at(f).is_whole for f in files)
            for files in clashes
        )

    def _outer_pack(self, file: Path) -> OpenPack | None:
        """Return the pack in a folder above that imports the file, or its neighbours."""
        for folder in file.parents[1:_MAX_LEVELS]:
            packs = list(
                dict.fromkeys(map(self._nearest_pack, Pack(folder, texts=self._texts).files))
            )
            for pack in packs:
                if file in pack.sources:
                    return pack
            for pack in packs:
                if any(other.parent == file.parent for other in pack.sources):
                    return self._as_if_imported(file, pack)
        return None

    def _as_if_imported(self, file: Path, outer: OpenPack) -> OpenPack:
        """A piece that nothing imports yet may use what its pack defines."""
        stand_in = file / "with its pack"
        paths = (literal(path.as_posix(), quoted=True) for path in (file, outer.pack.path))
        self._loose_texts[stand_in] = "".join(f"import {path}\n" for path in paths)
        return self.pack_at(stand_in)
