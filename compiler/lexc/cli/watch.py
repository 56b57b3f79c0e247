"""`lexc build --watch`."""

from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from lexc import api
from lexc.cli.console import say
from lexc.cli.diff import print_diff
from lexc.cli.errors import report_error
from lexc.cli.rule_tests import print_tests
from lexc.errors import LexcError
from lexc.system.shell import shell_command

_DIFF_ROWS = 5


def keep_building(
    build: Callable[[], "api.Build"], rules: str | None, lexicon: Path | None, reading: api.Reading
) -> None:
    """Make one real version, and then try each save."""
    with suppress(KeyboardInterrupt):
        while True:
            try:
                built = build()
                break
            except api.RuleError as error:
                report_error(error)
                api.wait_for_save(rules, lexicon or Path())
        with closing(api.Watch(built, reading)) as watch, suppress(KeyboardInterrupt):
            _follow(watch)
        kept = f"{built.lexicon}@v{built.version}"
        command = shell_command("lexc", "build", "-o", built.lexicon)
        say(f"\nThe lexicon is still {kept}. To keep your edits: {command}")


def _follow(watch: "api.Watch") -> None:
    say(("\nWatching the rules, tests and recipe. Ctrl-C stops.", "dim"))
    for _ in watch:
        say((f"\n── {datetime.now():%H:%M:%S}", "dim"))
        try:
            if pack := watch.tested_pack():
                print_tests(pack.name, api.run_tests(pack.path), untested=False)
            print_diff(watch.changes(), _DIFF_ROWS)
        except (LexcError, OSError) as error:
            report_error(error)
