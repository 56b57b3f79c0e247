"""`lexc test`."""

from collections import Counter
from textwrap import indent
from typing import Annotated

import typer

from lexc import api
from lexc.cli.console import counted, say
from lexc.cli.errors import FOUND_FAILURES
from lexc.cli.options import Rules


def test(
    rules: Rules,
    name: Annotated[
        str, typer.Option("-k", "--name", help="Only tests with this in sent_id.")
    ] = "",
    untested: Annotated[
        bool, typer.Option("--untested", help="List the rules that lack a test or a near miss.")
    ] = False,
) -> None:
    """Run a pack's test sentences."""
    tested = api.run_tests(rules, name)
    for outcome in tested.outcomes:
        if outcome.failed:
            say((f"{outcome.status}: {outcome.name}", "bold red"), f"  ({outcome.place})")
            say((outcome.tree, "dim"))
            say(indent("\n".join(outcome.problems), "  "), "\n")
    statuses = Counter(outcome.status for outcome in tested.outcomes)
    summary = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    say((f"{rules}: {counted(len(tested.outcomes), 'test')}", "bold"), f": {summary}")
    for lack, titles in (("test", tested.without_test), ("near miss", tested.without_near_miss)):
        if titles and untested:
            say(f"No {lack}:\n", indent("\n".join(titles), "  "))
        elif titles:
            say((f"{counted(len(titles), 'rule')} with no {lack}; --untested lists them.", "dim"))
    if any(outcome.failed for outcome in tested.outcomes):
        raise typer.Exit(FOUND_FAILURES)
