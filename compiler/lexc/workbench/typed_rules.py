"""A pack as it is being typed: its problems, completions and rules, for any number of tabs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from lexc.authoring.new_rules import place_for_rule
from lexc.editor.buffers import Buffer, Cursor, Extent
from lexc.editor.completion import Suggestion
from lexc.editor.editor import Editor, Problem
from lexc.editor.project import file_of
from lexc.errors import LexcError
from lexc.model.compiler import compile_pack
from lexc.model.packs import load
from lexc.model.parser import literal
from lexc.model.rule_set import RuleSet
from lexc.model.source import Findings
from lexc.system.latest import Latest
from lexc.system.workers import stop_if_cancelled
from lexc.workbench.pack_files import OUTSIDE_HINT, PackFile, PackFiles

# The text of each file that differs from the saved one, by its name.
Unsaved = Mapping[str, str]


class TypedRules:
    """Every question brings its own unsaved texts. None of them has a path followed outside."""

    def __init__(
        self, lexicon: Path, files: PackFiles, categories: Callable[[], Sequence[str]]
    ) -> None:
        self._files = files
        self._editor = Editor([lexicon])
        self._lock = Lock()
        self._categories = categories
        self._rules = Latest[RuleSet]()

    def rules(self, unsaved: Unsaved) -> RuleSet:
        """Return those for the lexicon's categories, or raise the pack's errors."""
        pack = self._files.pack
        categories = self._categories()

        def make() -> RuleSet:
            if pack.bundled:
                return compile_pack(pack).or_raise().chosen(categories)
            with self.holding(unsaved) as editor:
                return editor.compiled(pack.path).or_raise().chosen(categories)

        return self._rules((self._files.stamps(), self._editable(unsaved), categories), make)

    def problems(self, unsaved: Unsaved) -> list[Problem]:
        if self._files.pack.bundled:
            return []
        outside = list(self._paths_out(unsaved))
        if outside:
            return outside
        # The editor looks only at the packs of open files.
        first = self._files.name_of(self._files.pack.files[0])
        shown = {first: self._files.read(first) or ""} if not self._editable(unsaved) else {}
        with self.holding({**unsaved, **shown}) as editor:
            return [problem for found in editor.problems().values() for problem in found]

    def pattern_completions(self, before: str) -> tuple[int, list[Suggestion]]:
        """Return how much of a word ends this start of a query, and all that can replace it."""
        pack = self._files.pack
        name = pack.name if pack.bundled else literal(pack.path.resolve().as_posix(), quoted=True)
        text = f"import {name}\nlabel any {{ {before}"
        stand_in = pack.path / "a query"
        lines = Buffer(text).lines
        with self._lock:
            self._editor.hold_only({stand_in: text})
            typed, found = self._editor.completions(
                stand_in, Cursor(len(lines) - 1, len(lines[-1]))
            )
        return typed.end.column - typed.start.column, found

    def place_of(self, unsaved: Unsaved, title: str) -> Extent:
        """Return where the rule with this title starts."""
        rules = self.rules(unsaved)
        for rule in (rules.whole or rules).rules:
            if rule.title == title:
                return _line_of(file_of(rule.span.source), rule.span.line - 1)
        raise LexcError(f"the pack no longer has `{title}`")

    def place_for(self, unsaved: Unsaved, kind: str) -> Extent:
        """Return the line at which a new rule of this kind should go."""
        pack = self._files.pack.with_unsaved(self._checked(unsaved))
        beside, line = place_for_rule(load(pack, Findings()), kind)
        return _line_of(beside.file if beside else self._files.pack.files[0], line)

    def _editable(self, unsaved: Unsaved) -> dict[PackFile, str]:
        files = {self._files.named(name): text for name, text in unsaved.items()}
        return {file: text for file, text in files.items() if file.is_own and file.kind == "rules"}

    def _checked(self, unsaved: Unsaved) -> dict[Path, str]:
        texts = self._editable(unsaved)
        for file, text in texts.items():
            self._files.check_paths(file, text)
        return {file.path: text for file, text in texts.items()}

    @contextmanager
    def holding(self, unsaved: Unsaved) -> Iterator[Editor]:
        """Lend the editor to one question, with these texts standing for their files."""
        texts = self._checked(unsaved)
        with self._lock:
            # While this waited for its turn, another key may have been pressed.
            stop_if_cancelled()
            self._editor.hold_only(texts)
            yield self._editor

    def _paths_out(self, unsaved: Unsaved) -> Iterator[Problem]:
        for file, text in self._editable(unsaved).items():
            buffer = Buffer(text)
            for written in self._files.bounds.paths_out(file.path, buffer.text):
                start = buffer.cursor(written.span.start)
                extent = Extent(file.path, start, buffer.cursor(written.span.end))
                message = f"`{written.text}` is outside the project"
                yield Problem(extent, "error", None, message, (OUTSIDE_HINT,))


def _line_of(file: Path, line: int) -> Extent:
    return Extent(file, Cursor(line, 0), Cursor(line, 0))
