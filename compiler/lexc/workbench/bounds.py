"""Which files belong to the project, whatever links and `..` lead to."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lexc.authoring.own_packs import named_paths
from lexc.errors import LexcError
from lexc.model.diagnostics import Source
from lexc.model.packs import Pack
from lexc.model.syntax_tree import Syntax

OUTSIDE_HINT = "move it into the project's folder, or start `lexc serve` in a folder that has both"


@dataclass(frozen=True)
class Bounds:
    """`places` are real folders and files. What is hidden in a folder is not the project's."""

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

    def widened(self, *places: Path) -> "Bounds":
        return Bounds((*self.places, *(place.resolve() for place in places)))

    def require(self, path: Path, name: str) -> Path:
        if path not in self:
            raise LexcError(f"`{name}` is outside the project", OUTSIDE_HINT)
        return path

    def paths_out(self, file: Path, text: str) -> Iterator[Syntax]:
        """Yield each path in a rule file's text that would have something else read."""
        for written in named_paths(Source(str(file), text)):
            target = file.parent / written.text
            if not all(own in self for own in Pack(target).files or [target]):
                yield written
