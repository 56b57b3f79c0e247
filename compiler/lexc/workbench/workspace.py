"""The folder that the workbench was started in: its lexicons and its corpus files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from threading import Lock

from lexc.authoring.starter import free_pack_folder, write_starter
from lexc.builds.build import Build, build_recipe, changed_recipe, put_inputs
from lexc.corpus.corpus import Corpus
from lexc.corpus.options import Reading
from lexc.corpus.udpipe_parser import UDPIPE_SUFFIX
from lexc.editor.project import files_in
from lexc.errors import LexcError, listed
from lexc.lexicon.version import DEFAULT_FOLDER, check_not_a_space, lexicon_folder, split_version
from lexc.match.label_schemes import bundled_rules
from lexc.model.packs import Pack, bundled_pack, bundled_packs, bundled_schemes
from lexc.system.corpus_files import ANY_SUFFIXES, is_text
from lexc.system.outputs import RECIPE_FILE
from lexc.system.text import file_digest, plain_name, replacing
from lexc.workbench.desk import Desk
from lexc.workbench.pack_files import Bounds, name_from

_CORPORA = "corpora"
_PLAIN_NAME = re.compile(r"\w[\w .()+-]{0,120}")
_FILE_NAME = re.compile(r'(?![.\s])[^/\\:*?"<>|\x00-\x1f]{1,120}')
_TREEBANK_NAME = re.compile(r"_\w+-(ud-)?(train|dev|test)\b")
# Each holds a corpus's words in memory.
_DESKS_KEPT = 2


@dataclass(frozen=True)
class FoundCorpus:
    """A treebank, or a file of raw text. `language` is any code that its name starts with."""

    name: str
    size: int
    language: str | None
    is_text: bool


class Workspace:
    """The project. `lexicon` is the one to open first, which may lie anywhere."""

    def __init__(self, root: Path, lexicon: Path | None = None) -> None:
        self.root = root.resolve()
        self._bounds = Bounds((self.root,))
        self._desks: dict[str, Desk] = {}
        self._lock = Lock()
        self.first = None if lexicon is None else name_from(self.root, _with_recipe(lexicon))

    def lexicons(self) -> list[str]:
        names = {self.first} if self.first else set()
        for path in files_in([self.root]):
            if path.name == RECIPE_FILE and path in self._bounds:
                names.add(name_from(self.root, path.parent))
        return sorted(names)

    def desk(self, name: str) -> Desk:
        with self._lock:
            if name not in self._desks and name not in self.lexicons():
                raise LexcError(f"the project has no lexicon `{name}`")
            desk = self._desks.pop(name, None) or Desk(self.root, (self.root / name).resolve())
            self._desks = dict([*self._desks.items(), (name, desk)][-_DESKS_KEPT:])
            return desk

    def corpus_files(self) -> list[FoundCorpus]:
        found = []
        for path in sorted(filter(_is_corpus, files_in([self.root]))):
            if path.is_file() and not path.name.endswith("tests.conllu") and path in self._bounds:
                code = re.match(r"([a-z]{2,3})[_-]", path.name)
                name = path.relative_to(self.root).as_posix()
                size = path.stat().st_size
                found.append(FoundCorpus(name, size, code and code[1], is_text(path)))
        return found

    def parsers(self) -> list[str]:
        """Those that are installed, and the UDPipe models in the project."""
        installed = sorted(f"spacy:{model.name}" for model in entry_points(group="spacy_models"))
        files = (path for path in files_in([self.root]) if path.suffix == UDPIPE_SUFFIX)
        models = (name_from(self.root, path) for path in files if path in self._bounds)
        return [*installed, *(f"udpipe:{model}" for model in models)]

    def add_corpus(self, name: str, content: Iterable[bytes]) -> str:
        """Copy a file into the project, whole or not at all, and never over another."""
        if not _FILE_NAME.fullmatch(name):
            hint = 'rename it: a name starts with no dot, and has none of / \\ : * ? " < > |'
            raise LexcError(f"`{name}` cannot be the name of a file in the project", hint)
        if not _is_corpus(Path(name)):
            hint = f"its name must end in {listed(ANY_SUFFIXES)}, and it may be compressed"
            raise LexcError(f"`{name}` is not named like a treebank or a text", hint)
        path = self._bounds.require(self.root / _CORPORA / name, f"{_CORPORA}/{name}")
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            with draft.open("wb") as file:
                file.writelines(content)
            if path.exists() and file_digest(path) != file_digest(draft):
                raise LexcError(f"{_CORPORA} already has another {name}", "rename one of them")
        return f"{_CORPORA}/{name}"

    def start_lexicon(
        self, name: str, language: str, corpora: Sequence[str], reading: Reading
    ) -> tuple[str, Build]:
        """Build a new lexicon. A language with no bundled pack gets a starter pack."""
        if not _PLAIN_NAME.fullmatch(name):
            raise LexcError(f"`{name}` is no name for a lexicon", "use letters, digits and hyphens")
        folder = self._bounds.require(self.root / DEFAULT_FOLDER / name, name)
        if (folder / RECIPE_FILE).exists():
            raise LexcError(f"there is already a lexicon called `{name}`", "choose another name")
        known = {found.name: found for found in self.corpus_files()}
        for unknown in {*corpora} - known.keys():
            raise LexcError(f"the project has no corpus file `{unknown}`")
        _check_one_language([known[file] for file in corpora])
        scheme = reading.get("scheme")
        if scheme and scheme not in bundled_schemes():
            raise LexcError(f"there is no label scheme `{scheme}`")
        parser = reading.get("parser")
        if parser and parser not in self.parsers():
            raise LexcError(f"the parser `{parser}` is not installed")
        if parser:
            reading = reading | {"parser": parser.replace("udpipe:", f"udpipe:{self.root}/", 1)}
        corpus = Corpus([self.root / file for file in corpora], reading)
        if language in bundled_packs():
            corpus.read_for(bundled_rules(language).text)
        _check_parser(corpus)
        if language in bundled_packs():
            pack = bundled_pack(language)
        else:
            files = write_starter(language, corpus, free_pack_folder(self.root, name), False, None)
            pack = Pack(files[0].parent)
        with changed_recipe(folder, None, is_bilingual=False) as recipe:
            put_inputs(recipe, pack, corpus)
            return name_from(self.root, folder), build_recipe(recipe, "First build", True, reading)


def _is_corpus(path: Path) -> bool:
    return plain_name(path).suffix.lower() in ANY_SUFFIXES


def _check_one_language(files: Sequence[FoundCorpus]) -> None:
    """Only a pack's code, or one in a name like a treebank's, is sure to be a language."""
    coded = (f for f in files if f.language in bundled_packs() or _TREEBANK_NAME.search(f.name))
    by_language = {file.language: file.name for file in coded if file.language}
    if len(by_language) > 1:
        raise LexcError(
            f"by their names, {listed(by_language.values())} are of different languages",
            "a lexicon has one: untick the others, or if they are of one, rename them",
        )


def _check_parser(corpus: Corpus) -> None:
    texts = [file for file in corpus.files if is_text(file)]
    if texts and not corpus.is_text:
        raise LexcError(f"{texts[0].name} is raw text, beside a treebank", "choose one kind")
    if texts and not corpus.reading.get("parser"):
        raise LexcError("these rules name no parser for raw text", "choose one under Parser")


def _with_recipe(lexicon: Path) -> Path:
    folder, _ = split_version(lexicon_folder(lexicon.expanduser()))
    check_not_a_space(folder)
    if not (folder / RECIPE_FILE).is_file():
        nearby = DEFAULT_FOLDER / folder.name
        hints = [f"did you mean `{nearby}`?"] if (nearby / RECIPE_FILE).is_file() else []
        raise LexcError(f"{folder} is not a lexicon", *hints or ["`lexc serve` alone starts one"])
    return folder
