"""The packs among the saved and unsaved files, and which of them a file is checked in."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from lexc.editor.folders import RecipeUse, is_rule_name, recipes_near, uses_in
from lexc.errors import LexcError
from lexc.model.compiler import Compiled, compile_loaded
from lexc.model.diagnostics import Code, Findings, Source
from lexc.model.packs import Loaded, Pack, bundled_pack, load, table_file
from lexc.model.parser import literal
from lexc.system.cache import stamp

# How far above a file its pack or its `lexicons` folder may be.
_MAX_LEVELS = 4
# The latest compilation of each pack, with all that it was made from.
Compilations = dict[Path, tuple[object, Compiled]]


def file_of(source: Source) -> Path:
    """A bundled file is named from the packs' folder, and any other by its full path."""
    return bundled_pack(source.name).path.resolve()


class OpenPack:
    """`failure` says why a file of it cannot be read at all."""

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
            loaded, findings = replace(self.loaded, sources=[*self.loaded.sources]), Findings()
            findings.found += self._findings.found
            known = inputs, compile_loaded(self.pack, loaded, findings)
            self._compilations[self.pack.path] = known
        return known[1]

    def _table_stamps(self) -> Iterator[str]:
        for statement in self.loaded.statements:
            if name := table_file(statement.syntax):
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
        for recipe in dict.fromkeys([*self._recipes, *recipes_near(file.parents[:_MAX_LEVELS])]):
            if recipe not in self._uses:
                self._uses[recipe] = list(uses_in(recipe))
            found += self._uses[recipe]
        return found

    def pack_of(self, file: Path) -> OpenPack:
        """Return the pack that gives the file's names their meaning."""
        if not is_rule_name(file):
            return self.pack_at(file)
        named = {use.pack for use in self.uses_near(file)}
        if file not in named and file.parent not in named and (outer := self._outer_pack(file)):
            return outer
        own = self._own_pack(file)
        if own.is_whole or own.failure:
            return own
        importers = (pack for pack in self.packs_with(file) if pack.is_whole)
        if importer := next(importers, None):
            return importer
        above = self.pack_at(file.parent.parent)
        return self._as_if_imported(file, above) if above.is_whole else own

    def packs_with(self, file: Path) -> Iterator[OpenPack]:
        """Yield each pack of the project that has or imports the file."""
        is_bundled = file.is_relative_to(bundled_pack("").path.resolve())
        # Only a path in quotes can reach a user's file, and reading is cheaper than parsing.
        others = (f for f in self._rule_files if is_bundled or self._may_import_paths(f))
        packs = dict.fromkeys(map(self._own_pack, (file, *others)))
        return (pack for pack in packs if file in pack.sources)

    def _may_import_paths(self, file: Path) -> bool:
        try:
            text = self._texts.get(file) or file.read_text("utf-8", errors="replace")
        except OSError:
            return False
        return 'import"' in "".join(text.split())

    def _own_pack(self, file: Path) -> OpenPack:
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
            packs = list(dict.fromkeys(map(self._own_pack, Pack(folder, texts=self._texts).files)))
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
