"""The `lexc` program: its commands, and how it ends."""

import io
import os
import sys
import warnings
from collections.abc import Iterable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from lexc import __version__
from lexc.cli import (
    annotate,
    bilingual,
    build,
    corpus,
    diff,
    evaluation,
    lexicons,
    rules,
    senses,
    studies,
    verb_classes,
    verdicts,
)
from lexc.cli.console import USER_MISTAKE, complain, report_error, say
from lexc.cli.options import Command
from lexc.errors import LexcError, LexcWarning

# As `--help` lists them. The first line of each docstring must fit beside its name.
GROUPS: dict[str, list[Command]] = {
    "Build a lexicon": [build.serve, build.build, diff.diff, diff.versions],
    "Read it": [lexicons.show, lexicons.articles, lexicons.frames, lexicons.sentences],
    "Correct its arguments": [verdicts.evidence, verdicts.teach],
    "Review its entries": [verdicts.accept, verdicts.reject, verdicts.edit, verdicts.review],
    "Declare senses, and read new text": [senses.senses, annotate.annotate],
    "Check a dictionary against it": [evaluation.attest],
    "Publish it": [lexicons.export, lexicons.report],
    "Prepare and search a corpus": [corpus.parse, corpus.survey, corpus.query, corpus.cache],
    "Start a pack": [rules.packs, corpus.init, evaluation.induce, rules.lsp],
    "Try its rules": [rules.check, rules.test, rules.explain, rules.match, evaluation.eval],
    "Study a corpus": [studies.compare, studies.attraction, studies.sketch],
    "Find multiword verbs": [studies.constructions, studies.judge],
    "Pair languages, and choose parses": [bilingual.align, bilingual.weight, bilingual.rerank],
    "Classify verbs by their features": [verb_classes.features, verb_classes.classify],
    "Label verbs by analogy": [verb_classes.prototypes],
}
COMMANDS = {command.__name__: command for group in GROUPS.values() for command in group}


class _Grouped(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for title, group in GROUPS.items():
            rows = []
            for command in group:
                summary = str(command.__doc__).partition("\n")[0]
                rows.append((command.__name__.ljust(width), summary))
            with formatter.section(title):
                formatter.write_dl(rows)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"lexc {__version__}")
        raise typer.Exit


def _lexc(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Compile rule files and parsed corpora into verb lexicons."""


def _program(commands: Iterable[Command]) -> typer.Typer:
    app = typer.Typer(
        cls=_Grouped,
        callback=_lexc,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in commands:
        app.command()(command)
    return app


app = _program(COMMANDS.values())


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    if isinstance(message, LexcWarning):
        is_located = not isinstance(message.args[0], str)
        complain(str(message) if is_located else f"warning: {message}")


def _prepare_streams() -> None:
    """Windows gives a pipe or a file a code page, which has few of the world's letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def main() -> None:
    _prepare_streams()
    with warnings.catch_warnings():
        warnings.simplefilter("always", LexcWarning)
        warnings.showwarning = _show_warning
        try:
            try:
                # Preparing every command takes a tenth of a short one's time.
                named = [COMMANDS[word] for word in sys.argv[1:2] if word in COMMANDS]
                (_program(named) if named else app)(prog_name="lexc")
            except SystemExit as ending:
                # Typer and Rich end a closed pipe with 1, which here means a failed test.
                if not isinstance(ending.__context__, BrokenPipeError):
                    raise
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            # Python would try to flush again on the way out, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (LexcError, OSError, MemoryError) as error:
            report_error(error)
            sys.exit(USER_MISTAKE)
