"""`lexicon.toml`: what a lexicon is built from. Edits keep the author's comments."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, Comment, Trivia

from lexc.corpus.options import Reading, Remembered, remembered
from lexc.encoder.embeddings import Encoder
from lexc.errors import LexcError, did_you_mean
from lexc.lexicon.manifest import without_folders
from lexc.model.descriptions import TextRules
from lexc.model.filter_settings import Filter
from lexc.model.packs import Pack, bundled_packs, bundled_schemes
from lexc.system.corpus_files import is_conllu
from lexc.system.outputs import RECIPE_FILE
from lexc.system.shell import shell_command
from lexc.system.text import read_text, replace_file
from lexc.valency.answers import ANSWERS
from lexc.valency.entries import Decision

# `lexc show` reads a recipe, and should not wait for the rule compiler to be imported.
if TYPE_CHECKING:
    from lexc.corpus.corpus import Corpus
    from lexc.lexicon.version import Version

_NEW_RECIPE = "# `lexc build -o FOLDER` builds the next version. Paths start from this folder.\n"
_FILES = ("dictionary", "treebank", "metadata", "answers", "evidence", "argument_model")
# Verdicts that are not written a line each, as in the `[[decisions]]` of release 0.1.0.
_VERDICT_TABLES = ("decisions", "verdicts")
# A list with a line for each verdict. The editor of the settings would take seconds over thousands.
_VERDICT_LINES = re.compile(r"(?ms)^verdicts[ \t]*=[ \t]*\[([ \t]*(?:#[^\n]*)?\n.*?)^\][^\n]*")
_IN_THEIR_PLACE = "# (the verdicts stand here)"
_TOLD = ("parser", "scheme", "filter", "where", "evidence", "argument_model")
_TOLD_TOO = ("embeddings", "treebank", "dictionary")
_Model = TypeVar("_Model", bound=BaseModel)
_PATHS = ("rules", "scheme", "parser", "embeddings", "correspondences", *_FILES)


class Target(BaseModel):
    """The second side of a bilingual lexicon, and what joins it to the first."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    rules: str
    corpora: list[str] = Field(min_length=1)
    dictionary: str | None = None
    correspondences: str | None = None
    pair_by: Literal["sent_id", "order"] | None = None
    scheme: str | None = None
    parser: str | None = None


class RecipeSettings(BaseModel):
    """In the file, the options under `reading` stand beside the other settings."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    rules: str
    corpora: list[str] = Field(min_length=1)
    reading: Remembered
    filter: str | None = None
    constructions: bool = False
    categories: list[str] = []
    by: str | None = None
    dictionary: str | None = None
    title: str | None = None
    licence: str | None = None
    credit: str | None = None
    target: Target | None = None


class Recipe:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / RECIPE_FILE
        # A corpus may be thousands of files in one folder.
        self._from_here = cache(self._relative_folder)
        self._load()
        self._edits: list[Callable[[], None]] = []
        self._given: set[tuple[str | None, str]] = set()
        self.was_edited_meanwhile = False

    def _on_disk(self) -> str | None:
        # Paths are compared byte for byte, so the text is not normalised.
        return read_text(self.path, normalize=False) if self.path.exists() else None

    def _load(self) -> None:
        self._saved = self._on_disk()
        text = _NEW_RECIPE if self._saved is None else self._saved
        self._verdict_lists = list(_VERDICT_LINES.finditer(text))
        try:
            self._document = tomlkit.parse(_VERDICT_LINES.sub(_IN_THEIR_PLACE, text))
        except TOMLKitError as error:
            raise self._unreadable(text, error) from None

    def _unreadable(self, text: str, error: TOMLKitError) -> LexcError:
        mark = re.search(r"(?m)^<{7}", text)
        if mark:
            line = text.count("\n", 0, mark.start()) + 1
            return LexcError(
                f"{self.path}:{line}: two people have changed this, and git could not choose",
                "keep one of the two versions, and remove git's marks",
            )
        on_their_lines = _VERDICT_LINES.sub(lambda found: "\n" * found[0].count("\n"), text)
        return LexcError(
            f"{self.path}: {_problem_in(on_their_lines) or error}",
            'each line is `name = "text"`; write paths with `/`, not `\\`',
        )

    @property
    def text(self) -> str:
        text = tomlkit.dumps(self._document)
        for verdicts in self._verdict_lists:
            text = text.replace(_IN_THEIR_PLACE, verdicts[0], 1)
        return text

    def text_without_folders(self) -> str:
        """Only the live recipe needs a path. A version's manifest names the corpus files."""
        settings = self.settings().model_dump(exclude_defaults=True)
        settings = settings.pop("reading") | settings
        for side in (settings, settings.get("target", {})):
            side |= {name: without_folders(side[name]) for name in _PATHS if name in side}
            side.pop("corpora", None)
        return tomlkit.dumps(settings)

    def verdicts(self) -> list[Decision]:
        """Return the verdicts that are written in the recipe. lexc never changes them."""
        found = []
        for name in _VERDICT_TABLES:
            tables = self._document.get(name, [])
            if not isinstance(tables, list):
                raise LexcError(f"{self.path}: `{name}` should be a list")
            found += [_checked(Decision, table.unwrap(), str(self.path)) for table in tables]
        for verdicts in self._verdict_lists:
            first = verdicts.string.count("\n", 0, verdicts.start()) + 1
            for number, line in enumerate(verdicts[1].split("\n"), first):
                found += _verdicts_on(line, f"{self.path}:{number}")
        return found

    def settings(self) -> RecipeSettings:
        document = self._document
        written = {
            name: document.item(name).unwrap() for name in document if name not in _VERDICT_TABLES
        }
        reading = {name: written.pop(name) for name in remembered(written)}
        return _checked(RecipeSettings, {"reading": reading} | written, str(self.path))

    def imprint(self) -> list[str | None]:
        """The title, licence and credit, which a version's copy of the recipe has too."""
        texts = [self._document.get(name) for name in ("title", "licence", "credit")]
        if not all(isinstance(text, str | None) for text in texts):
            raise LexcError(f"{self.path}: the title, licence and credit should be text, in quotes")
        return [str(text).strip() or None if text else None for text in texts]

    def corpus(self, running: Reading) -> "Corpus":
        from lexc.corpus.corpus import Corpus

        settings = self.settings()
        answers: Reading = {"answers": ANSWERS} if (self.folder / ANSWERS).exists() else {}
        corpus = Corpus(settings.corpora, {**running, **answers, **settings.reading}, self.folder)
        if settings.reading.get("parser"):
            corpus.read_for(self._text_rules())
        return corpus

    def _text_rules(self) -> TextRules:
        """Rules that have errors say nothing. Whoever needs them reports that."""
        from lexc.lexicon.rule_copies import pack_of_recipe
        from lexc.model.compiler import compile_pack

        with suppress(LexcError):
            return compile_pack(pack_of_recipe(self.settings().rules, self.folder)).or_raise().text
        return TextRules()

    @property
    def parser(self) -> str | None:
        """The parser, named so that it is found from any folder."""
        name = self.settings().reading.get("parser")
        library, _, model = (name or "").partition(":")
        path = self.folder / model
        return f"{library}:{path.absolute()}" if model and path.exists() else name

    def choose_parser(self) -> None:
        """Give raw text the parser that the pack names. A build then tells which that is."""
        if not self.settings().reading.get("parser") and self.corpus({}).is_text:
            self.update(parser=self._text_rules().parser)
            self._given.discard((None, "parser"))

    @property
    def answers_path(self) -> Path:
        return self.folder / Path(self.settings().reading.get("answers") or ANSWERS).expanduser()

    def encoder_of(self, version: "Version") -> Encoder | None:
        """Return the encoder that a version was built with. Only the recipe knows where it is."""
        wanted = version.manifest.embeddings
        named = self.settings().reading.get("embeddings")
        if wanted and without_folders(named or "") != wanted:
            build = shell_command("lexc", "build", "-o", self.folder)
            raise LexcError(
                f"{version} has the encoder `{wanted}`, which its recipe no longer names",
                build,
            )
        return Encoder.named(wanted and named, self.folder)

    def dictionary(self) -> tuple[Path | None, str | None]:
        """Return any dictionary of senses, and the encoding of tables."""
        settings = self.settings()
        path = self.folder / Path(settings.dictionary).expanduser() if settings.dictionary else None
        return path, settings.reading.get("encoding")

    def not_given(self) -> dict[str, str]:
        """The settings that change the result, and that this command did not name."""
        written = self._document.unwrap()
        return {
            f"{table or ''} {name}".strip(): side[name]
            for table, side in ((None, written), ("target", written.get("target", {})))
            for name in (*_TOLD, *_TOLD_TOO * (table is None))
            if side.get(name) and (table, name) not in self._given
        }

    def filter(self) -> Filter | None:
        from lexc.model.frame_reader import parse_filter

        written = self.settings().filter
        return parse_filter(written, str(self.path)) if written else None

    @property
    def is_bilingual(self) -> bool:
        return "target" in self._document

    def set_side(self, settings: Mapping[str, Any], table: str | None = None) -> None:
        """A setting that is empty is removed."""
        for name, value in self._with_paths_from_here(settings).items():
            self._set(name, value or None, table)

    def update(self, **settings: Any) -> None:
        """Change the settings that are not None. An empty text removes one."""
        for name, value in self._with_paths_from_here(settings).items():
            if value is not None:
                self._set(name, None if value == "" else value)

    def _with_paths_from_here(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        naming: dict[str, Callable[[Any], Any]] = {
            "rules": self._name_of,
            "correspondences": self._name_of,
            "scheme": self._name_of_scheme,
            "parser": self._name_of_parser,
            "embeddings": self._name_of_encoder,
            **dict.fromkeys(_FILES, self.relative),
            "corpora": lambda corpora: list(map(self.relative, corpora)),
        }
        return {n: naming[n](v) if v and n in naming else v for n, v in settings.items()}

    def _set(self, name: str, value: Any, table: str | None = None) -> None:
        def place() -> Any:
            return self._document.setdefault(table, tomlkit.table()) if table else self._document

        def edit() -> None:
            # What its author has changed since the command started is the later word.
            if place().unwrap().get(name) == before != value:
                _put(place(), name, value)

        before = place().unwrap().get(name)
        self._given.add((table, name))
        self._edits.append(edit)
        edit()

    def set_corpora(self, corpora: Sequence[str | Path], *, with_parser: bool) -> None:
        """Naming a treebank means its own trees, which the parser of old texts would discard."""
        if not with_parser and (parser := self._document.get("parser")):
            from lexc.corpus.corpus import Corpus

            found = {is_conllu(file): file for file in Corpus(corpora, {"parser": parser}).files}
            if len(found) > 1:
                raise LexcError(
                    f"{found[False]} is text and {found[True]} is a treebank",
                    f"to parse them all, add `--parser {parser}`",
                    "to keep the treebank's own trees, "
                    "first make CoNLL-U of the text with `lexc parse`",
                )
            for name in ("parser", "one_per_line") if True in found else ():
                self._set(name, None)
        self.update(corpora=corpora)

    def save(self) -> None:
        """If the file was edited meanwhile, make the same changes to that text instead."""
        if self._on_disk() != self._saved:
            self.was_edited_meanwhile = True
            self._load()
            for edit in self._edits:
                edit()
        if self.text != self._saved:
            replace_file(self.path, self.text.encode())

    def relative(self, path: str | Path) -> str:
        """Express a path, or a glob, from the recipe's folder."""
        written = Path(path).expanduser()
        if written.name in ("", ".."):
            return self._from_here(written)
        # A linked corpus file keeps its own name.
        return f"{self._from_here(written.parent)}/{written.name}".removeprefix("./")

    def _relative_folder(self, folder: Path) -> str:
        """`..` leaves the recipe's folder where it really is."""
        real = folder.resolve()
        here = self.folder.resolve()
        return (
            real if real.anchor != here.anchor else Path(os.path.relpath(real, here))
        ).as_posix()

    def _name_of(self, pack: Pack) -> str:
        if pack.texts:
            raise LexcError("a recipe names files, and these rules are not saved")
        return pack.name if pack.bundled else self._marked_as_path(pack.path)

    def _name_of_scheme(self, scheme: str) -> str:
        is_name = scheme in (*bundled_schemes(), *bundled_packs()) or not Path(scheme).exists()
        return scheme if is_name else self._marked_as_path(scheme)

    def _name_of_parser(self, parser: str) -> str:
        library, _, model = parser.partition(":")
        is_path = library == "udpipe" or (Path(model).expanduser() / "meta.json").is_file()
        return f"{library}:{self._marked_as_path(model)}" if is_path and model else parser

    def _name_of_encoder(self, model: str) -> str:
        return self._marked_as_path(model) if Path(model).expanduser().is_dir() else model

    def _marked_as_path(self, written: str | Path) -> str:
        path = self.relative(written)
        return path if "/" in path or path in (".", "..") else f"./{path}"


def _verdicts_on(line: str, place: str) -> list[Decision]:
    try:
        tables = tomllib.loads(f"verdicts = [{line}\n]")["verdicts"]
    except tomllib.TOMLDecodeError:
        raise LexcError(
            f"{place}: this is not a verdict",
            'each has one line: `{ lemma = "give", frame = "NP V", decision = "reject" },`',
            "after a merge in git, keep the lines of both sides, and remove git's marks",
        ) from None
    return [_checked(Decision, table, place) for table in tables]


def _problem_in(text: str) -> str | None:
    try:
        tomlkit.parse(text)
    except TOMLKitError as error:
        return str(error)
    return None


def _checked(model: type[_Model], written: Any, place: str) -> _Model:
    try:
        return model.model_validate(written)
    except ValidationError as error:
        problem = min(error.errors(), key=lambda p: p["type"] != "extra_forbidden")
        name = next((part for part in problem["loc"][::-1] if isinstance(part, str)), "verdicts")
        if problem["type"] == "extra_forbidden":
            kinds = (RecipeSettings, Remembered, Decision, Target)
            known = [setting for kind in kinds for setting in kind.__annotations__]
            hints = did_you_mean(name, [*known, *_VERDICT_TABLES])
            raise LexcError(f"{place}: unknown setting `{name}`", *hints) from None
        told = (
            problem["msg"].replace("Input should", "should").replace("Field required", "is missing")
        )
        raise LexcError(f"{place}: `{name}` {told}") from None


def _comment_of(item: Any) -> str:
    # Blank lines have no place for a comment.
    with suppress(RuntimeError):
        return f"{item.trivia.comment.rstrip()}\n".lstrip()
    return ""


def _put(table: Any, name: str, value: Any) -> None:
    """None removes a setting. Comments stay, in a list too."""
    old = table.item(name) if name in table else None
    if value is None:
        if old is not None:
            del table[name]
            comment = _comment_of(old)
            if comment:
                table.add(Comment(Trivia(comment=comment, trail="")))
    elif isinstance(old, Array) and "#" in old.as_string():
        for gone in [member for member in old if member not in value]:
            old.remove(gone)
        old.extend([member for member in value if member not in old])
    else:
        many = isinstance(value, list) and len(value) > 1
        table[name] = tomlkit.array(value).multiline(True) if many else value
