"""The files that someone is editing, and the answers to their editor's questions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from lexc.editor.buffers import Buffer, Cursor, Extent
from lexc.editor.completion import Suggestion, suggest
from lexc.editor.hover import Hover, of_name
from lexc.editor.mentions import Mention, mention_at, references_to, targets_of
from lexc.editor.project import (
    Compilations,
    OpenPack,
    Project,
    file_of,
    files_in,
    is_rule_name,
)
from lexc.errors import LexcError
from lexc.model.compiler import Compiled
from lexc.model.parser import parse
from lexc.model.rules import STAGES, Stage
from lexc.model.source import Code, Diagnostic, Findings, Span, Syntax
from lexc.system.outputs import RECIPE_FILE
from lexc.system.text import read_text

_buffer_of = lru_cache(maxsize=64)(Buffer)


@dataclass(frozen=True)
class Problem:
    """A diagnostic, placed in the text as it was typed. An unreadable file has no `code`."""

    extent: Extent
    severity: str
    code: str | None
    message: str
    hints: tuple[str, ...] = ()
    other_place: Extent | None = None


class Editor:
    """Holds unsaved texts. `folders` are searched for recipes, and for packs that import those."""

    def __init__(self, folders: Iterable[str | Path] = ()) -> None:
        self._open: dict[Path, Buffer] = {}
        self._compilations: Compilations = {}
        self.set_folders(folders)

    def set_folders(self, folders: Iterable[str | Path]) -> None:
        self._folders = list(map(_full, folders))
        self.refresh()

    def refresh(self) -> None:
        """Look for new packs and recipes. Changes to those already known are always seen."""
        files = list(files_in(self._folders))
        self._rule_files = [file for file in files if is_rule_name(file)]
        self._recipes = [file for file in files if file.name == RECIPE_FILE]

    def edit(self, file: str | Path, text: str) -> None:
        """Let the text stand for the file, which need not exist."""
        self._open[_full(file)] = Buffer(text)

    def close(self, file: str | Path) -> None:
        self._open.pop(_full(file), None)

    def hold_only(self, texts: Mapping[Path, str]) -> None:
        """Let these texts, and no others, stand for their files."""
        self._open = {_full(file): _buffer_of(text) for file, text in texts.items()}

    def compiled(self, pack: Path) -> Compiled:
        """Return a pack as it is typed. It is not compiled again after `problems`."""
        found = self._project().pack_at(_full(pack))
        if found.failure:
            raise found.failure
        return found.compiled

    def line(self, file: str | Path, number: int) -> str:
        """Return the line that a cursor's column counts in."""
        return "".join(self._buffer(_full(file)).lines[number : number + 1])

    def problems(self) -> dict[Path, list[Problem]]:
        """Return those of each open file, and of any other file of their packs that has some."""
        project = self._project()
        found: dict[Path, list[Problem]] = {file: [] for file in self._open}
        packs = {file: project.pack_of(file) for file in self._open}
        for file, pack in packs.items():
            failure = pack.failure
            if failure:
                found[file].append(
                    Problem(Extent(file), "error", None, failure.message, failure.hints)
                )
        for pack in dict.fromkeys(packs.values()):
            for diagnostic in pack.compiled.diagnostics:
                problem = self._problem(diagnostic)
                if diagnostic.code == Code.NO_PREDICATE:
                    # It has no place of its own, so it goes where it will be seen.
                    file = next(file for file in packs if packs[file] is pack)
                    problem = replace(problem, extent=Extent(file))
                found.setdefault(problem.extent.file, []).append(problem)
        return {file: list(dict.fromkeys(problems)) for file, problems in found.items()}

    def completions(self, file: str | Path, cursor: Cursor) -> tuple[Extent, list[Suggestion]]:
        """Return the part of a word that is typed, and all that can stand in its place."""
        file = _full(file)
        buffer = self._buffer(file)
        offset = buffer.offset(cursor)
        start, found = suggest(self._project().pack_of(file), buffer.text[:offset])
        return Extent(file, buffer.cursor(start), buffer.cursor(offset)), found

    def definitions(self, file: str | Path, cursor: Cursor) -> list[Extent]:
        pack, mention, _ = self._at(self._project(), _full(file), cursor)
        targets = targets_of(pack, mention) if mention else []
        return [
            Extent(place) if isinstance(place, Path) else self._extent(place) for place in targets
        ]

    def references(
        self, file: str | Path, cursor: Cursor, *, with_definitions: bool = True
    ) -> list[Extent]:
        self.refresh()
        project = self._project()
        pack, mention, _ = self._at(project, _full(file), cursor)
        found = references_to(project, pack, mention) if mention else []
        return [self._extent(use.span) for use in found if with_definitions or not use.defines]

    def hover(self, file: str | Path, cursor: Cursor) -> Hover | None:
        """Describe the name at the cursor, or else the rule that it is in."""
        self.refresh()
        project = self._project()
        pack, mention, rule = self._at(project, _full(file), cursor)
        is_counted = rule is not None and STAGES.get(rule.kind, Stage.OTHER) <= Stage.FRAME
        is_head = mention is not None and mention.defines and is_counted
        if mention and not is_head:
            found = of_name(pack, mention, self._extent(mention.span))
            if found:
                return found
        if rule is None or not is_counted:
            return None
        # Only this needs the dataframe libraries.
        from lexc.editor.usage import usage_of

        words = [word for word in rule.children[:2] if word and word.kind.isupper()]
        title = f"{rule.kind} {': '.join(word.text for word in words)}"
        extent = self._extent(rule.span)
        usage = usage_of(project, pack, rule)
        if isinstance(usage, str):
            return Hover(extent, title, note=usage)
        return Hover(extent, title, usage=usage)

    def _project(self) -> Project:
        texts = {file: buffer.text for file, buffer in self._open.items()}
        return Project(texts, self._rule_files, self._recipes, self._compilations)

    def _at(
        self, project: Project, file: Path, cursor: Cursor
    ) -> tuple[OpenPack, Mention | None, Syntax | None]:
        pack = project.pack_of(file)
        source = pack.sources.get(file)
        if source is None:
            return pack, None, None
        offset = self._buffer(file).offset(cursor)
        statements = parse(source, Findings()).statements
        around = next((s for s in statements if s.span.start <= offset < s.span.end), None)
        return pack, mention_at(source, offset), around

    def _buffer(self, file: Path) -> Buffer:
        try:
            return self._open.get(file) or _buffer_of(read_text(file, normalize=False))
        except LexcError:
            return Buffer("")

    def _extent(self, span: Span) -> Extent:
        file = file_of(span.source)
        buffer = self._buffer(file)
        return Extent(file, buffer.cursor(span.start), buffer.cursor(span.end))

    def _problem(self, found: Diagnostic) -> Problem:
        other = self._extent(found.other_place) if found.other_place else None
        place = self._extent(found.span)
        return Problem(place, found.severity, found.code.value, found.message, found.hints, other)


def _full(path: str | Path) -> Path:
    return Path(path).expanduser().resolve()
