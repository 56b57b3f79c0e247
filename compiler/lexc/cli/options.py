"""The arguments and options that several commands share."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from lexc.cli.console import progress
from lexc.corpus.options import Reading, remembered

Command = Callable[..., None]
# These matter only where rules are run.
OF_CANDIDATES = ("answers", "evidence", "argument_model", "embeddings")
RULES_HELP = "A bundled pack's name, or the path of a rule file or of a folder of them."
CORPUS_HELP = "CoNLL-U files, globs or a folder."

Rules = Annotated[str, typer.Argument(metavar="RULES", help=RULES_HELP)]
Corpora = Annotated[list[str], typer.Argument(metavar="CORPUS...", help=CORPUS_HELP)]
Lexicon = Annotated[
    str, typer.Argument(metavar="LEXICON", help="A lexicon's folder, with @v2 for a version.")
]
Verb = Annotated[str, typer.Argument(metavar="VERB")]
Limit = Annotated[int, typer.Option(min=1, help="Rows of text; tables are whole.")]
LinesFormat = Annotated[Literal["text", "jsonl"], typer.Option(help="For people, or JSON Lines.")]
TableFormat = Annotated[
    Literal["text", "tsv", "csv", "jsonl"], typer.Option(help="For people, or a whole table.")
]
JsonFormat = Annotated[Literal["text", "json"], typer.Option(help="For people, or JSON.")]
Message = Annotated[
    str | None, typer.Option("-m", "--message", help="What is new in this version.")
]
Categories = Annotated[
    str | None, typer.Option(help="Any of verb,noun,adjective. By default, verb.")
]
Encoding = Annotated[
    str | None, typer.Option(help="Of tables that are neither UTF-8 nor UTF-16, as windows-1252.")
]
Report = Annotated[bool, typer.Option(help="Write the HTML report.")]
Output = Annotated[Path | None, typer.Option("-o", "--output", help="By default, standard output.")]
OptionalRules = Annotated[str | None, typer.Argument(metavar="[RULES]", help=RULES_HELP)]
OptionalCorpora = Annotated[
    list[str] | None, typer.Argument(metavar="[CORPUS...]", help=CORPUS_HELP)
]


Lemmas = Annotated[list[str] | None, typer.Option(help="Only these, parted by commas.")]


def comma_parted(written: list[str] | None) -> list[str]:
    """Return the values of an option that may be repeated, or list several."""
    outside_brackets = r",(?![^(]*\))"
    return [part.strip() for option in written or () for part in re.split(outside_brackets, option)]


def reads_corpus(title: str, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Offer the reading options. Those that are given, and a progress bar, become `**reading`."""
    shared = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[hint.__origin__, typer.Option(*option.flags, **option.settings)],
        )
        for name, hint in Reading.__annotations__.items()
        for option in getattr(hint, "__metadata__", ())
        if name not in without
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            for name in (option.name for option in shared if given[option.name] is None):
                del given[name]
            with progress(title) as advance:
                command(**given, on_progress=advance)

        *declared, _ = signature(command).parameters.values()
        run.__annotations__ = {option.name: option.annotation for option in (*declared, *shared)}
        run.__signature__ = Signature([*declared, *shared])  # type: ignore[attr-defined]
        return run

    return decorate


def as_flags(reading: Mapping[str, object]) -> list[str]:
    """Return the options that a later command needs to read the same corpus."""
    flags: list[str] = []
    for name, value in remembered(reading).items():
        flag = "--" + name.replace("_", "-")
        if value:
            flags += [flag] if value is True else [flag, value]
    return flags
