"""Try each save of a lexicon's rules against the save before it."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from lexc.authoring.test_run import test_files
from lexc.builds.build import Build, how_to_run
from lexc.builds.compute import compute_recipe
from lexc.corpus.options import Reading
from lexc.diff.changes import compare
from lexc.diff.comparison import Comparison
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.snapshot import Snapshot
from lexc.lexicon.version import stored_version
from lexc.model.packs import Pack, find_pack, load, named_tables
from lexc.model.source import Findings
from lexc.system.tables import TABLE_SUFFIXES

_WATCHED = (".rules", ".conllu", ".toml", *TABLE_SUFFIXES)


def _is_input(path: Path) -> bool:
    return path.suffix.lower() in _WATCHED and not path.name.startswith((".", "~"))


def saves(places: set[Path]) -> Iterator[object]:
    """Yield at each change to one of these files or links, or to an input in these folders."""
    import watchfiles

    folders = {place for place in places if place.is_dir() and not place.is_symlink()}

    def matters(_: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        is_named = path in places and path not in folders
        return is_named or (path.parent in folders and _is_input(path))

    # An editor saves by replacing a file, which only its folder shows.
    watched = folders | {place.parent for place in places - folders if place.parent.is_dir()}
    return watchfiles.watch(*watched, watch_filter=matters, recursive=False, step=150)


def _way_to(path: Path) -> set[Path]:
    """Return the real place of a path, and of each link that leads there."""
    places = {Path(os.path.realpath(path))}
    waiting = [path.absolute()]
    while waiting:
        step = waiting.pop()
        for link in filter(Path.is_symlink, (step, *step.parents)):
            place = link.parent.resolve() / link.name
            if place not in places:
                places.add(place)
                waiting.append(place.parent / link.readlink())
    return places


def _pack_of(lexicon: Path) -> Pack:
    return find_pack(Recipe(lexicon).settings().rules, lexicon)


def _places(pack: Pack, lexicon: Path) -> set[Path]:
    """Where a save can change the rules, their tables and tests, or the recipe."""
    statements = load(pack, Findings()).statements
    files = [*pack.files, *(statement.file for statement in statements)]
    folders = {lexicon, *(file.parent for file in files)}
    links = (path for folder in folders for path in folder.glob("*") if path.is_symlink())
    paths = {*folders, *named_tables(statements), *filter(_is_input, links)}
    return {place for path in paths for place in _way_to(path)}


def wait_for_save(rules: str | None, lexicon: Path) -> None:
    next(saves(_places(find_pack(rules) if rules else _pack_of(lexicon), lexicon)))


class Watch:
    """Iterating waits for each save."""

    def __init__(self, built: Build, running: Reading) -> None:
        self._lexicon = built.lexicon
        self._running = how_to_run(running)
        self._last: Snapshot = stored_version(built.lexicon, built.version)
        # These hold the clauses of the last two tries.
        self._folders: list[TemporaryDirectory[str]] = []
        self._places = _places(_pack_of(built.lexicon), built.lexicon)

    def __iter__(self) -> Iterator[object]:
        watched: set[Path] = set()
        while watched != self._places:
            watched = set(self._places)
            for save in saves(watched):
                yield save
                if watched != self._places:
                    break

    def tested_pack(self) -> Pack | None:
        """Return the pack if it has tests. What it imports now is watched from here on."""
        pack = _pack_of(self._lexicon)
        self._places |= _places(pack, self._lexicon)
        return pack if test_files(pack) else None

    def changes(self) -> Comparison:
        """Compute the lexicon as it is saved now, and compare it with the last try."""
        folder = TemporaryDirectory(prefix="lexc-")
        try:
            snapshot = compute_recipe(Recipe(self._lexicon), self._running, Path(folder.name))
            comparison = Comparison(compare(self._last, snapshot))
        except BaseException:
            folder.cleanup()
            raise
        self._folders.append(folder)
        self._last = snapshot
        while len(self._folders) > 2:
            self._folders.pop(0).cleanup()
        return comparison

    def close(self) -> None:
        for folder in self._folders:
            folder.cleanup()
