"""The files that a rule file names."""

from collections.abc import Iterator

from lexc.model.diagnostics import Findings, Source
from lexc.model.packs import table_file
from lexc.model.parser import parse
from lexc.model.syntax_tree import Syntax


def named_paths(source: Source) -> Iterator[Syntax]:
    """Yield the paths of what a rule file imports, and of its tables."""
    for statement in parse(source, Findings()).statements:
        if statement.kind == "import" and statement[0].kind == "STRING":
            yield statement[0]
        elif table := table_file(statement):
            yield table
