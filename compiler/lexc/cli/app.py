"""The `lexc` program: its commands, and how it ends."""

import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Annotated

import typer

from lexc import __version__
from lexc.cli import (
    analogy,
    arguments,
    bilingual,
    build,
    constructions,
    corpus,
    dictionaries,
    diff,
    evaluation,
    features,
    lexicons,
    rule_tests,
    rules,
    studies,
    workbench,
)
from lexc.cli.console import complain, say
from lexc.cli.errors import USER_MISTAKE, report_error
from lexc.errors import LexcError, LexcWarning

COMMANDS = (
    workbench.serve,
    *(build.build, lexicons.show, lexicons.frames, lexicons.sentences, diff.diff, diff.versions),
    *(lexicons.export, lexicons.report, lexicons.accept, lexicons.reject),
    *(dictionaries.articles, dictionaries.review, dictionaries.edit),
    *(studies.compare, studies.attraction, studies.sketch),
    *(arguments.teach, arguments.evidence, corpus.parse),
    *(corpus.survey, corpus.init, corpus.query, rules.explain, rules.check, rules.match),
    *(rule_tests.test, rules.packs, rules.lsp, evaluation.induce, evaluation.eval),
    *(constructions.constructions, constructions.judge),
    *(bilingual.align, bilingual.weight, bilingual.rerank, features.features, features.classify),
    *(analogy.prototypes, analogy.annotate, corpus.cache),
)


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


def _program(commands: Iterable[Callable[..., None]]) -> typer.Typer:
    app = typer.Typer(
        callback=_lexc,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in commands:
        app.command()(command)
    return app


app = _program(COMMANDS)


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
                named = [command for command in COMMANDS if [command.__name__] == sys.argv[1:2]]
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
