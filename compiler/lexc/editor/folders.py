"""Find the rule files and recipes in the folders that an editor has open."""

import tomllib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lexc.errors import LexcError
from lexc.model.packs import find_pack
from lexc.system.outputs import RECIPE_FILE, is_version
from lexc.system.text import read_text

# Someone may open their whole home folder. The shallowest folders are searched first.
_MAX_FOLDERS = 2000
_NOT_THE_USERS = ("node_modules", "site-packages", "__pycache__")


@dataclass(frozen=True)
class RecipeUse:
    """A lexicon's recipe names a pack. `side` is 1 for the target of a bilingual one."""

    lexicon: Path
    pack: Path
    side: int


def is_rule_name(path: Path) -> bool:
    return path.suffix.lower() == ".rules" and not path.name.startswith(".")


def search(roots: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """Return the rule files and the recipes, but not the copies that versions keep."""
    rule_files, recipes = [], []
    waiting = deque(roots)
    for _ in range(_MAX_FOLDERS):
        if not waiting:
            break
        with suppress(OSError):
            inside = sorted(waiting.popleft().iterdir())
            is_lexicon = any(path.name == RECIPE_FILE for path in inside)
            for path in inside:
                if is_rule_name(path):
                    rule_files.append(path)
                elif path.name == RECIPE_FILE:
                    recipes.append(path)
                elif is_searched(path) and not (is_lexicon and is_version(path)):
                    waiting.append(path)
    return rule_files, recipes


def is_searched(path: Path) -> bool:
    is_hidden = path.name.startswith(".") or path.name in _NOT_THE_USERS
    return not is_hidden and path.is_dir() and not path.is_symlink()


def recipes_near(folders: Iterable[Path]) -> Iterator[Path]:
    """Those in their usual places, for an editor that has opened only a pack or a file."""
    for folder in folders:
        with suppress(OSError):
            yield from sorted(folder.glob(RECIPE_FILE))
            yield from sorted(folder.glob(f"lexicons/[!.]*/{RECIPE_FILE}"))


def uses_in(recipe: Path) -> Iterator[RecipeUse]:
    """A broken recipe names nothing. `Recipe` is not asked, as it loads the dataframe libraries."""
    with suppress(LexcError, OSError, ValueError):
        settings = tomllib.loads(read_text(recipe, normalize=False))
        for side, table in enumerate((settings, settings.get("target"))):
            if isinstance(table, dict) and isinstance(rules := table.get("rules"), str):
                yield RecipeUse(recipe.parent, find_pack(rules, recipe.parent).path.resolve(), side)
