"""`lexc build --watch`."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import watchfiles

from lexc import api
from lexc.api.building import Build, try_build
from lexc.api.testing import test_files
from lexc.cli.console import say
from lexc.cli.diffing import print_diff
from lexc.cli.errors import report_error
from lexc.cli.testing import print_tests
from lexc.errors import LexcError
from lexc.lexicon.diff import compare
from lexc.lexicon.diff_groups import group_changes
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.version import Version
from lexc.model.packs import Pack, find_pack, load
from lexc.syntax.diagnostics import Findings, RuleError

_WATCHED = (".rules", ".conllu", ".toml", ".csv", ".tsv", ".txt")
_DIFF_ROWS = 5


def keep_building(
    build: Callable[[], Build], rules: str | None, lexicon: Path | None, workers: int | None
) -> None:
    """Make one real version, and then try each save in a scratch folder."""
    with suppress(KeyboardInterrupt):
        while True:
            try:
                built = build()
                break
            except RuleError as error:
                report_error(error)
                pack = find_pack(rules) if rules else _pack_of(lexicon or Path())
                next(saves(_folders(pack)))
        _follow(Version(built.lexicon, built.version), workers)


def saves(folders: set[Path]) -> Iterator[object]:
    def is_input(_: watchfiles.Change, path: str) -> bool:
        return Path(path).suffix.lower() in _WATCHED and not Path(path).name.startswith(".")

    return watchfiles.watch(*folders, watch_filter=is_input, recursive=False, step=150)


def _pack_of(lexicon: Path) -> Pack:
    return find_pack(Recipe(lexicon).settings().rules, lexicon)


def _folders(pack: Pack) -> set[Path]:
    return {statement.file.parent for statement in load(pack, Findings()).statements} | {
        file.parent for file in pack.files
    }


def _follow(kept: Version, workers: int | None) -> None:
    lexicon, last = kept.lexicon, kept
    folders = {lexicon, *_folders(_pack_of(lexicon))}
    say(("\nWatching the rules, tests and recipe. Ctrl-C stops.", "dim"))
    with tempfile.TemporaryDirectory() as scratch, suppress(KeyboardInterrupt):
        while True:
            watched = set(folders)
            for _ in saves(watched):
                say((f"\n── {datetime.now():%H:%M:%S}", "dim"))
                try:
                    folders |= _folders(_pack_of(lexicon))
                    last = _try(lexicon, Path(scratch), last, workers)
                except (LexcError, OSError) as error:
                    report_error(error)
                if folders != watched:
                    break
            else:
                break
    say(f"\nThe lexicon is still {kept}. To keep your edits: lexc build -o {lexicon}")


def _try(lexicon: Path, scratch: Path, last: Version, workers: int | None) -> Version:
    pack = _pack_of(lexicon)
    if test_files(pack):
        print_tests(pack.name, api.run_tests(pack.path), untested=False)
    version = try_build(lexicon, scratch, workers)
    found = compare(last, version)
    print_diff(found, group_changes(found), _DIFF_ROWS)
    if last.lexicon == scratch and last.number != version.number:
        shutil.rmtree(last.folder)
    return version
