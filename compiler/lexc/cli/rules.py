"""The commands for writing rules."""

import json
import sys
from contextlib import nullcontext

import typer

from lexc import api
from lexc.cli.console import complain, counted, inert, progress, say, write_json
from lexc.cli.errors import USER_MISTAKE
from lexc.cli.options import (
    Corpora,
    JsonFormat,
    LinesFormat,
    ParserName,
    Rules,
    Scheme,
    SkipInvalid,
    TextOrJson,
    TextOrLines,
    Workers,
)


def check(rules: Rules, format: JsonFormat = TextOrJson.TEXT) -> None:
    """Report every error in a pack of rules."""
    diagnostics = api.check(rules)
    errors = sum(found.severity == "error" for found in diagnostics)
    if format is TextOrJson.JSON:
        write_json(json.dumps([found.record() for found in diagnostics], ensure_ascii=False) + "\n")
    else:
        for diagnostic in diagnostics:
            complain(f"{diagnostic}\n")
        say(f"{rules}: {counted(errors, 'error')}, {counted(len(diagnostics) - errors, 'warning')}")
    if errors:
        raise typer.Exit(USER_MISTAKE)


def match(
    rules: Rules,
    corpora: Corpora,
    format: LinesFormat = TextOrLines.TEXT,
    scheme: Scheme = None,
    parser: ParserName = None,
    skip_invalid: SkipInvalid = False,
    workers: Workers = None,
) -> None:
    """Write every clause with its frame, slots and labels."""
    from lexc.api.inputs import Reading
    from lexc.api.matching import clause_batches
    from lexc.match.clause_table import describe_clauses

    # A bar would break up the lines on the same terminal.
    with nullcontext() if sys.stdout.isatty() else progress("Matching") as on_progress:
        reading = Reading(
            scheme, parser, skip_invalid=skip_invalid, workers=workers, on_progress=on_progress
        )
        for batch in clause_batches(rules, corpora, reading):
            if format is TextOrLines.JSONL:
                write_json(batch.write_ndjson())
            else:
                sys.stdout.write(inert(describe_clauses(batch)))
