"""`lexc parse`."""

from typing import Annotated

import typer

from lexc import api
from lexc.cli.console import counted, progress, say, write_data
from lexc.cli.options import Encoding, OnePerLine, Output, ParserName, Scheduler, Scheme, Workers


def parse(
    files: Annotated[
        list[str], typer.Argument(metavar="FILES...", help="Text, or CoNLL-U to parse again.")
    ],
    parser: ParserName = None,
    output: Output = None,
    one_per_line: OnePerLine = None,
    encoding: Encoding = None,
    scheme: Scheme = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Parse text into CoNLL-U with UD labels.

    Nothing is parsed twice, so after an interruption the same command goes on where it stopped.
    With --scheme and no parser, this only converts a corpus.
    """
    from lexc.api.inputs import Reading
    from lexc.api.parsing import parsed_text

    with progress("Parsing") as advance:
        reading = Reading(
            scheme,
            parser,
            bool(one_per_line),
            encoding or "utf-8",
            workers=workers,
            scheduler=scheduler,
            on_progress=advance,
        )
        if output:
            parsed = api.parse(files, output, **vars(reading))
        else:
            shards = parsed_text(files, reading)
    if output:
        size = f"{counted(parsed.sentences, 'sentence')}, {counted(parsed.words, 'word')}"
        say((f"Wrote {output}", "bold"), f": {size}")
    else:
        for text, _ in shards:
            write_data(text)
