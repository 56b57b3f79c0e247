"""The commands for writing rules."""

import json
import sys
from contextlib import nullcontext
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lexc import api
from lexc.cli.console import complain, counted, inert, progress, say, say_table, write_json
from lexc.cli.errors import USER_MISTAKE
from lexc.cli.options import (
    Corpora,
    JsonFormat,
    LinesFormat,
    ParserName,
    Rules,
    Scheduler,
    Scheme,
    SkipInvalid,
    TextOrJson,
    TextOrLines,
    Workers,
)

if TYPE_CHECKING:
    from lexc.api.auditing import Audit


def check(
    rules: Rules,
    corpora: Annotated[
        list[str] | None, typer.Argument(metavar="[CORPUS...]", help="To see what the rules miss.")
    ] = None,
    format: JsonFormat = TextOrJson.TEXT,
    scheme: Scheme = None,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Report every error in a pack; with a corpus, also idle rules and unclaimed words."""
    diagnostics = api.check(rules)
    errors = sum(found.severity == "error" for found in diagnostics)
    record: Any = [found.record() for found in diagnostics]
    if format is TextOrJson.TEXT:
        for diagnostic in diagnostics:
            complain(f"{diagnostic}\n")
        say(f"{rules}: {counted(errors, 'error')}, {counted(len(diagnostics) - errors, 'warning')}")
    if corpora and not errors:
        with progress("Matching") as advance:
            audit = api.audit(
                rules, corpora, scheme=scheme, skip_invalid=skip_invalid, on_progress=advance
            )
        record = {"diagnostics": record, **asdict(audit)}
        if format is TextOrJson.TEXT:
            _print_audit(audit)
    if format is TextOrJson.JSON:
        write_json(json.dumps(record, ensure_ascii=False) + "\n")
    if errors:
        raise typer.Exit(USER_MISTAKE)


def _print_audit(audit: "Audit") -> None:
    if audit.never_fired:
        say("\n", ("Never fired", "bold"))
    for rule in audit.never_fired:
        say(f"  {rule['rule']}", (f"  ({rule['place']})", "dim"))
    if audit.shadowed:
        say("\n", ("Shadowed by an earlier rule", "bold"))
    for rule in audit.shadowed:
        lost = "  `{rule}` loses {lost:,} of its {matches:,} words".format(**rule)
        say(lost, (f"  ({rule['place']})", "dim"))
        for taker, count in list(rule["by"].items())[:3]:
            say(f"    {count:,} to `{taker}`")
    if audit.unclaimed:
        say()
        rows = [(r["dependent"], f"{r['count']:,}", r["example"]) for r in audit.unclaimed]
        say_table(("Claimed by no rule", "words", "example"), rows, "<><")


def match(
    rules: Rules,
    corpora: Corpora,
    format: LinesFormat = TextOrLines.TEXT,
    scheme: Scheme = None,
    parser: ParserName = None,
    skip_invalid: SkipInvalid = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Write every clause with its frame, slots and labels."""
    from lexc.api.inputs import Reading
    from lexc.api.matching import clause_batches
    from lexc.match.clause_table import describe_clauses

    # A bar would break up the lines on the same terminal.
    with nullcontext() if sys.stdout.isatty() else progress("Matching") as on_progress:
        reading = Reading(
            scheme,
            parser,
            skip_invalid=skip_invalid,
            workers=workers,
            scheduler=scheduler,
            on_progress=on_progress,
        )
        for batch in clause_batches(rules, corpora, reading):
            if format is TextOrLines.JSONL:
                write_json(batch.write_ndjson())
            else:
                sys.stdout.write(inert(describe_clauses(batch)))
