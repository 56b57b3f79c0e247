"""The formats that a lexicon is exported in. Each module of this package is one, by its name.

A module has a `TITLE` for the workbench, the `ENDING` of its files, and says whether it `IS_TEXT`.
It defines `write_entries(listing)`, `write_articles(edition)` or both, which return the bytes.
All modules may be loaded to read their endings, so a slow library is imported where it is used.
"""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType

from lexc.errors import LexcError, listed

NAMES = [module.name for module in iter_modules(__path__)]


def load(name: str) -> ModuleType:
    """Return the module of a format."""
    if name not in NAMES:
        raise LexcError(f"unknown format `{name}`", f"the formats are {listed(NAMES)}")
    return import_module(f"{__name__}.{name}")


def holding(content: str) -> list[str]:
    """Name the formats that hold `entries`, or those that hold `articles`."""
    return [name for name in NAMES if hasattr(load(name), f"write_{content}")]


def format_of(path: Path, format: str | None) -> str:
    """Choose the format of a file by its ending, which must not contradict a given `format`."""
    ending = path.suffix.lower()[1:]
    by_ending = {load(name).ENDING: name for name in NAMES}
    named = by_ending.get(ending, ending if ending in NAMES else None)
    # People call JSON Lines `.json` too.
    if named and format not in (None, named) and (ending, format) != ("json", "jsonl"):
        raise LexcError(f"{path} is no name for {format}", "leave out `--format`, or rename it")
    chosen = format or named
    if not chosen:
        endings = listed(f".{known}" for known in by_ending)
        raise LexcError(f"cannot tell a format from `{path}`", f"name a file ending in {endings}")
    return chosen
