"""`lexicon.toml`: what a lexicon is built from. Edits keep the author's comments."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from tomlkit.exceptions import TOMLKitError

from lexc.acquire.entries import Decision
from lexc.errors import LexcError, did_you_mean
from lexc.model.filter_reader import parse_filter
from lexc.model.filters import Filter
from lexc.model.frames import shape_of
from lexc.model.packs import RECIPE_FILE, Pack, bundled_packs, bundled_schemes
from lexc.textfiles import read_text, replace_file

_NEW_RECIPE = "# `lexc build -o FOLDER` builds the next version. Paths start from this folder.\n"


class Target(BaseModel):
    """The second side of a bilingual lexicon, and what joins it to the first."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    rules: str
    corpora: list[str] = Field(min_length=1)
    dictionary: str
    correspondences: str | None = None
    pair_by: Literal["sent_id", "order"] | None = None
    scheme: str | None = None
    parser: str | None = None


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    rules: str
    corpora: list[str] = Field(min_length=1)
    filter: str | None = None
    scheme: str | None = None
    parser: str | None = None
    one_per_line: bool = False
    encoding: str = "utf-8"
    skip_invalid: bool = False
    constructions: bool = False
    decisions: list[Decision] = []
    target: Target | None = None

    def reading(self) -> dict[str, Any]:
        """The settings that say how to read the corpora."""
        return self.model_dump(
            include={"scheme", "parser", "one_per_line", "encoding", "skip_invalid"}
        )


class Recipe:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / RECIPE_FILE
        # A corpus may be thousands of files in one folder.
        self._from_here = cache(self._relative_folder)
        # Paths are compared byte for byte, so the text is not normalised.
        self._saved = read_text(self.path, normalize=False) if self.path.exists() else None
        try:
            self._document = tomlkit.parse(_NEW_RECIPE if self._saved is None else self._saved)
        except TOMLKitError as error:
            raise LexcError(
                f"{self.path}: {error}",
                'each line is `name = "text"`; write paths with `/`, not `\\`',
            ) from None

    @property
    def text(self) -> str:
        return tomlkit.dumps(self._document)

    def settings(self) -> Settings:
        try:
            return Settings.model_validate(self._document.unwrap())
        except ValidationError as error:
            problems = sorted(error.errors(), key=lambda p: p["type"] != "extra_forbidden")
            name = next(str(part) for part in problems[0]["loc"][::-1] if isinstance(part, str))
            if problems[0]["type"] == "extra_forbidden":
                hints = did_you_mean(
                    name, [*Settings.model_fields, *Decision.model_fields, *Target.model_fields]
                )
                raise LexcError(f"{self.path}: unknown setting `{name}`", *hints) from None
            problem = (
                problems[0]["msg"]
                .replace("Input should", "should")
                .replace("Field required", "is missing")
            )
            raise LexcError(f"{self.path}: `{name}` {problem}") from None

    def filter(self) -> Filter | None:
        written = self.settings().filter
        return parse_filter(written, str(self.path)) if written else None

    @property
    def is_bilingual(self) -> bool:
        return "target" in self._document

    def set_sides(self, source: dict[str, Any], target: dict[str, Any]) -> None:
        """A setting that is None, or has its default, is removed."""
        table = self._document.setdefault("target", tomlkit.table())
        for place, model, settings in ((self._document, Settings, source), (table, Target, target)):
            for name, value in settings.items():
                if value in (None, model.model_fields[name].default):
                    place.pop(name, None)
                elif place.get(name) != value:
                    place[name] = value

    def update(self, **settings: Any) -> None:
        """Change the settings that are not None."""
        for name, value in settings.items():
            if value is not None and self._document.get(name) != value:
                many = isinstance(value, list) and len(value) > 1
                self._document[name] = tomlkit.array(value).multiline(True) if many else value

    @property
    def parser(self) -> str | None:
        return str(self._document["parser"]) if "parser" in self._document else None

    def set_corpora(self, corpora: Sequence[str | Path], has_trees: bool) -> None:
        """How the old corpora were read must not spoil new ones: a parser would discard trees."""
        paths = [self.relative(corpus) for corpus in corpora]
        if paths != self._document.get("corpora"):
            for name in ("parser", "one_per_line", "encoding") if has_trees else ():
                self._document.pop(name, None)
        self.update(corpora=paths)

    def decide(self, lemma: str, frame: str, decision: Decision | None) -> None:
        """Replace the decision on an entry; None withdraws it."""
        earlier = self.settings().decisions
        tables = self._document.setdefault("decisions", tomlkit.aot())
        for position, old in reversed(list(enumerate(earlier))):
            if (old.lemma, shape_of(old.frame)) == (lemma, shape_of(frame)):
                del tables[position]
        if decision:
            tables.append(decision.model_dump(exclude_none=True))

    def save(self) -> None:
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
        real, own = folder.resolve(), self.folder.resolve()
        return (real if real.anchor != own.anchor else Path(os.path.relpath(real, own))).as_posix()

    def name_of(self, pack: Pack) -> str:
        return pack.name if pack.bundled else self._marked_as_path(pack.path)

    def name_of_scheme(self, scheme: str) -> str:
        is_name = scheme in (*bundled_schemes(), *bundled_packs()) or not Path(scheme).exists()
        return scheme if is_name else self._marked_as_path(scheme)

    def name_of_parser(self, parser: str) -> str:
        library, _, model = parser.partition(":")
        is_folder = (Path(model).expanduser() / "meta.json").is_file()
        return f"{library}:{self._marked_as_path(model)}" if is_folder else parser

    def _marked_as_path(self, written: str | Path) -> str:
        path = self.relative(written)
        return path if "/" in path or path in (".", "..") else f"./{path}"
