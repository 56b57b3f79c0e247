"""Find a pack's files and follow its imports."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from itertools import takewhile
from pathlib import Path
from typing import Self

from lexc.errors import LexcError, choices_for, did_you_mean, listed
from lexc.model.frames import HEADS, VERB
from lexc.model.parser import parse, parse_once
from lexc.model.source import Code, Findings, Source, Syntax
from lexc.system.outputs import RECIPE_FILE
from lexc.system.shell import shell_command
from lexc.system.text import as_read, read_text

SHARED_GRAMMAR = "ud/grammar/"
_MAX_IMPORT_DEPTH = 50


@cache
def _bundled_folder() -> Path:
    return Path(str(files("lexc.rules")))


def _is_rule_file(path: Path) -> bool:
    return path.suffix.lower() == ".rules" and path.is_file()


def _rule_files(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(file for file in path.glob("[!.]*") if _is_rule_file(file))
    return [path] if path.is_file() else []


@cache
def _bundled() -> list[str]:
    return sorted(folder.name for folder in _bundled_folder().glob("*/") if _rule_files(folder))


@cache
def importable() -> dict[str, Path]:
    """The bundled packs and their files. A pack does not itself load those in its subfolders."""
    folder = _bundled_folder()
    files = {f.relative_to(folder).with_suffix("").as_posix(): f for f in folder.rglob("*.rules")}
    return {name: folder / name for name in _bundled()} | dict(sorted(files.items()))


def piece_defining(kind: str, name: str) -> str | None:
    """Name the piece of the shared grammar that a set, pattern or attribute comes from."""
    definition = re.compile(rf"(?m)^## .*\n(?:#.*\n)*{kind} {re.escape(name)}\b")
    pieces = (piece for piece in importable() if piece.startswith(SHARED_GRAMMAR))
    return next((p for p in pieces if definition.search(read_text(importable()[p]))), None)


def bundled_schemes() -> list[str]:
    """The conversions from other label schemes, which list their labels in one file."""
    return [name for name in _bundled() if (_bundled_folder() / name / "input.rules").exists()]


def bundled_pairs() -> list[str]:
    """The correspondences between two languages' slots."""
    return [n for n in _bundled() if (_bundled_folder() / n / "correspondences.rules").exists()]


def bundled_packs() -> list[str]:
    others = {*bundled_schemes(), *bundled_pairs()}
    return [name for name in _bundled() if name not in others]


@dataclass(frozen=True)
class Pack:
    """A folder of rule files, or a single one. `texts` stand for files, by their full paths."""

    path: Path
    bundled: bool = False
    texts: Mapping[Path, str] = field(default_factory=dict, compare=False, repr=False)
    in_memory: bool = False

    @classmethod
    def of_texts(cls, texts: Mapping[str, str]) -> Self:
        """Its files are these alone. Their imports and tables start from the current folder."""
        if not texts:
            raise LexcError("no rule text is given")
        return replace(cls(Path()).with_unsaved(texts), in_memory=True)

    def with_unsaved(self, texts: Mapping[str, str] | Mapping[Path, str]) -> Self:
        by_path = {Path(name).expanduser().resolve(): as_read(text) for name, text in texts.items()}
        return replace(self, texts=by_path)

    @property
    def name(self) -> str:
        return self.path.resolve().name if self.path.is_dir() else self.path.stem

    @property
    def files(self) -> list[Path]:
        if self.in_memory:
            return [Path(os.path.relpath(file)) for file in self.texts]
        full = self.path.resolve()
        unsaved = [self.path / file.name for file in self.texts if file.parent == full]
        return [self.path] if full in self.texts else sorted({*_rule_files(self.path), *unsaved})

    @property
    def description(self) -> str:
        """The first sentence of the comment that opens its main file."""
        main = min(self.files, key=lambda file: file.stem not in ("frames", "input"))
        opening = takewhile(lambda line: line.startswith("# "), read_text(main).splitlines())
        return " ".join(line[2:] for line in opening).partition(". ")[0].rstrip(".")

    def label(self, file: Path) -> str:
        """Name a bundled file without the place of installation."""
        if self.bundled and file.is_relative_to(_bundled_folder()):
            return file.relative_to(_bundled_folder()).as_posix()
        return os.path.normpath(file)


def bundled_pack(name: str) -> Pack:
    return Pack(_bundled_folder() / name, bundled=True)


def find_pack(rules: str | Path, root: Path = Path()) -> Pack:
    """Interpret RULES: a path, or if a string names no folder of rules, a bundled pack."""
    path = root / Path(rules).expanduser()
    if isinstance(rules, str) and rules in _bundled():
        is_own = path.is_dir() and _rule_files(path) and not path.samefile(bundled_pack(rules).path)
        return Pack(path) if is_own else bundled_pack(rules)
    if path.name == RECIPE_FILE or (not _rule_files(path) and (path / RECIPE_FILE).exists()):
        folder = path.parent if path.name == RECIPE_FILE else path
        raise LexcError(
            f"{folder} is a lexicon, not a pack of rules",
            f"to build it again: {shell_command('lexc', 'build', '-o', folder)}",
        )
    if path.is_file() and not _is_rule_file(path):
        raise LexcError(
            f"{path} is not a rule file: its name does not end in .rules",
            f"the rules come first: a path, or one of {listed(bundled_packs(), 40)}",
        )
    if not _rule_files(path):
        problem = "holds no .rules file" if path.is_dir() else "is neither a pack nor a path"
        raise LexcError(
            f"`{rules}` {problem}",
            *did_you_mean(str(rules), bundled_packs()),
            f"the bundled packs are {listed(bundled_packs(), 40)}",
        )
    return Pack(path)


@dataclass(frozen=True, eq=False)
class Statement:
    syntax: Syntax
    file: Path
    pack: Pack
    categories: tuple[str, ...] = (VERB,)

    @property
    def is_definition(self) -> bool:
        return self.syntax.kind in ("set", "pattern") and not self.syntax.is_addition

    def rule_names(self, renamed: Mapping[str, str]) -> set[str]:
        """What `except` may call it: its name, its description, or both with a colon."""
        words = [part.text for part in self.syntax.children[:2] if part and not part.children]
        names = {*words, ": ".join(words)}
        if self.syntax.kind == "slot" and (new := renamed.get(words[0])):
            names |= {new, ": ".join([new, *words[1:]])}
        return names


@dataclass
class Loaded:
    """The statements of a pack and of all it imports, its own first."""

    statements: list[Statement] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    unparsed_words: set[str] = field(default_factory=set)
    import_failed: bool = False
    # The rule files of each pack that was read, and their texts.
    files: dict[Pack, list[Path]] = field(default_factory=dict)
    texts: dict[Path, str] = field(default_factory=dict)
    # What `except` names.
    left_out: list[Statement] = field(default_factory=list)

    @property
    def left_out_slots(self) -> set[str]:
        """The rules that stay may ask whether these are filled."""
        return {s.syntax[0].text for s in self.left_out if s.syntax.kind == "slot"}

    def may_hide(self, word: str) -> bool:
        """Whether an error that is already reported may be why this is unknown."""
        return self.import_failed or word in self.unparsed_words

    def of_kind(self, *kinds: str) -> list[Statement]:
        return [statement for statement in self.statements if statement.syntax.kind in kinds]


def table_file(statement: Syntax) -> Syntax | None:
    table = statement if statement.kind == "table_statement" else statement.find("table")
    return table.find("STRING") if table else None


def named_tables(statements: Iterable[Statement]) -> Iterator[Path]:
    """Yield the files that these statements read tables from."""
    for statement in statements:
        name = table_file(statement.syntax)
        if name and "\0" not in name.text:
            yield statement.file.parent / name.text


def load(pack: Pack, findings: Findings) -> Loaded:
    loader = _Loader(findings, pack.texts)
    statements = loader.read(pack, importers=())
    left_out = [statement for statement in statements if statement in loader.left_out]
    loader.loaded.statements = [s for s in statements if s not in loader.left_out]
    # The rules that stay may need a set or pattern, so it only gives way to any other.
    loader.loaded.statements += [statement for statement in left_out if statement.is_definition]
    loader.loaded.left_out = left_out
    return loader.loaded


class _Loader:
    def __init__(self, findings: Findings, texts: Mapping[Path, str]) -> None:
        self.findings = findings
        self._texts = texts
        self.loaded = Loaded()
        self.left_out: set[Statement] = set()
        self._files: dict[Path, list[Statement]] = {}
        self._packs: dict[Path, list[Statement]] = {}

    def read(self, pack: Pack, importers: tuple[Path, ...]) -> list[Statement]:
        """Return a pack's own statements, and then those that it imports."""
        path = pack.path.resolve()
        if path not in self._packs:
            written = []
            self.loaded.files[pack] = pack.files
            for file in self.loaded.files[pack]:
                if file.resolve() not in self._files:
                    self._files[file.resolve()] = list(self._file(file, pack))
                written += self._files[file.resolve()]
            imports = [statement for statement in written if statement.syntax.kind == "import"]
            imported = [found for s in imports for found in self._import(s, (*importers, path))]
            # What is imported twice takes the later place, and so follows all that import it.
            latest = list(dict.fromkeys(reversed(imported)))
            self._packs[path] = list(dict.fromkeys([*written, *reversed(latest)]))
        return self._packs[path]

    def _file(self, file: Path, pack: Pack) -> Iterator[Statement]:
        text = self._texts.get(file.resolve())
        source = Source(pack.label(file), read_text(file) if text is None else text)
        parsed = (parse_once if text is None else parse)(source, self.findings)
        self.loaded.texts[file] = source.text
        self.loaded.sources.append(source)
        self.loaded.unparsed_words |= parsed.unparsed_words
        self.loaded.import_failed |= "import" in parsed.unparsed_words
        categories: tuple[str, ...] = (VERB,)
        for syntax in parsed.statements:
            if syntax.kind == "category":
                categories = self._categories(syntax)
            yield Statement(syntax, file, pack, categories)

    def _categories(self, syntax: Syntax) -> tuple[str, ...]:
        for word in (word for word in syntax if word.text not in HEADS):
            message = f"unknown category `{word.text}`"
            self.findings.add(Code.UNKNOWN_NAME, word.span, message, *choices_for(word.text, HEADS))
        named = {word.text for word in syntax}
        # After an error, every category's names are allowed, so that no other error follows.
        return tuple(
            category for category in HEADS if category in named or not named <= HEADS.keys()
        )

    def _import(self, statement: Statement, chain: tuple[Path, ...]) -> list[Statement]:
        target = statement.syntax[0]
        pack = self._imported_pack(statement)
        if pack and (pack.path.resolve() in chain or len(chain) > _MAX_IMPORT_DEPTH):
            message = f"importing `{target.text}` leads back here, or through too many imports"
            hint = "move what both need into a third file, and import that"
            self.findings.add(Code.IMPORT_CYCLE, target.span, message, hint)
            pack = None
        if pack is None:
            self.loaded.import_failed = True
            return []
        imported = self.read(pack, chain)
        if exceptions := statement.syntax.find("exceptions"):
            self._leave_out(exceptions, imported, target.text)
        return imported

    def _leave_out(self, exceptions: Syntax, imported: list[Statement], pack_name: str) -> None:
        """Note the statements that `except` names."""
        renames = (found.syntax for found in reversed(imported) if found.syntax.kind == "rename")
        renamed = {syntax[0].text: syntax[1].text for syntax in renames}
        names = {found: found.rule_names(renamed) for found in imported}
        for name in exceptions:
            named = [found for found in imported if name.text in names[found]]
            if not named and not self.loaded.may_hide(name.text):
                message = f"`{pack_name}` has no rule called `{name.text}`"
                hints = did_you_mean(name.text, set[str]().union(*names.values()))
                self.findings.add(Code.UNKNOWN_NAME, name.span, message, *hints)
            # A slot rule may share its name with an attribute or cue, which others still need.
            rules = [found for found in named if found.syntax.kind not in ("attribute", "cue")]
            self.left_out.update(rules or named)

    def _imported_pack(self, statement: Statement) -> Pack | None:
        target = statement.syntax[0]
        if target.kind == "STRING":
            path = statement.file.parent / target.text
            with suppress(ValueError):
                # The folder of an unsaved file need not exist, and `..` would not lead out of it.
                path = path if statement.file.parent.exists() else path.resolve()
                pack = Pack(path, statement.pack.bundled, self._texts)
                if pack.files and (not path.is_file() or path.suffix.lower() == ".rules"):
                    return pack
            message = f"no rule file or folder of them at `{target.text}`"
            hints = ["a path starts from the folder of the file that names it"]
        else:
            known = importable()
            if target.text in known:
                return Pack(known[target.text], bundled=True)
            message = f"no bundled pack is called `{target.text}`"
            hints = did_you_mean(target.text, known) or [
                f"the bundled packs are {listed(bundled_packs(), 40)}; a path needs double quotes"
            ]
        self.findings.add(Code.BAD_IMPORT, target.span, message, *hints)
        return None
