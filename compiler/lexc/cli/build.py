"""`lexc build`, which may go on to watch the rules, and `lexc serve`."""

import sys
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import typer

from lexc import api
from lexc.cli.console import USER_MISTAKE, counted, note, report_error, say, write_data
from lexc.cli.diff import group_line, headline, idle_rules, print_diff
from lexc.cli.options import (
    Categories,
    Message,
    OptionalCorpora,
    OptionalRules,
    Report,
    reads_corpus,
)
from lexc.cli.rules import print_tests
from lexc.corpus.options import Reading, remembered
from lexc.errors import LexcError, listed
from lexc.model.source import RuleError
from lexc.system.numbers import percent
from lexc.system.shell import shell_command

if TYPE_CHECKING:
    from lexc.builds.build import Build
    from lexc.builds.watch import Watch


_CAUSES = 4
_MOVES = 10
_DOUBTFUL = 5
_WIDEST_RULE = 85
_DIFF_ROWS = 5


@reads_corpus("Building")
def build(
    rules: OptionalRules = None,
    corpora: OptionalCorpora = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="LEXICON", help="By default, lexicons/PACK."),
    ] = None,
    filter: Annotated[
        str | None, typer.Option(help='In place of the pack\'s, as "frequency(min_share=0.01)".')
    ] = None,
    constructions: Annotated[bool | None, typer.Option(help="Find multiword verbs too.")] = None,
    categories: Categories = None,
    by: Annotated[
        str | None, typer.Option(metavar="meta.KEY", help="Keep counts for each of its values.")
    ] = None,
    dictionary: Annotated[
        str | None, typer.Option(metavar="PATH", help="Take senses and roles from it.")
    ] = None,
    message: Message = None,
    report: Report = True,
    watch: Annotated[
        bool, typer.Option("--watch", help="Then test, try and compare the rules on every save.")
    ] = False,
    **reading: Unpack[Reading],
) -> None:
    """Build the next version of a lexicon.

    The lexicon's recipe remembers the rules, corpora and settings. With no RULES, this builds
    again from the recipe at -o, or from every recipe under lexicons/.
    """

    settings: dict[str, Any] = {"filter": filter, "constructions": constructions}
    settings |= {"categories": categories, "by": by, "dictionary": dictionary}

    def run(lexicon: Path | None) -> "Build":
        given: dict[str, Any] = {"message": message, "report": report, **reading}
        built = api.build(rules, corpora or (), lexicon, **settings, **given)
        print_summary(built)
        return built

    if not (rules or output) and (remembered(reading) or {*settings.values()} != {None}):
        raise LexcError("these options would change every recipe", "name one lexicon with `-o`")
    lexicons = [output]
    if not (rules or output):
        from lexc.builds.build import recipe_folders

        lexicons = list(recipe_folders())
    if watch:
        if len(lexicons) > 1:
            raise LexcError("`--watch` follows one lexicon", "name it with `-o`")
        keep_building(partial(run, lexicons[0]), rules, lexicons[0], reading)
        return
    failed = False
    for lexicon in lexicons:
        try:
            run(lexicon)
        except LexcError as error:
            report_error(error)
            failed = True
    if failed:
        raise typer.Exit(USER_MISTAKE)


def print_summary(built: "Build") -> None:
    summary = built.summary
    name = f"{built.lexicon}@v{built.version}"
    verbs = counted(summary.verbs, "verb pair" if built.is_bilingual else "verb")
    others = {"noun": summary.nouns, "adjective": summary.adjectives}
    headwords = [counted(count, category) for category, count in others.items() if count]
    if summary.verbs or not headwords:
        headwords.insert(0, verbs)
    contents = ", ".join([*headwords, counted(summary.entries, "entry", "entries")])
    say((f"Built {name}" if built.is_new else f"{name} is up to date", "bold"), f": {contents}")
    skipped = f"; {counted(built.skipped, 'invalid sentence')} skipped" if built.skipped else ""
    size = f"{counted(built.sentences, 'sentence')}, {counted(built.words, 'word')}"
    say(f"  corpus   {size}{skipped}")
    if built.rules:
        say(f"  rules    {built.rules}")
    if built.from_recipe:
        say(f"  recipe   {'; '.join(map(' '.join, built.from_recipe.items()))}")
    fates = ("kept", "filtered", "unclassified", "rejected")
    counts = ", ".join(f"{getattr(summary, fate):,} {fate}" for fate in fates)
    say(f"  clauses  {summary.found:,} found: {counts}")
    if summary.repaired:
        share = percent(summary.repaired / summary.found, 1)
        say(f"  repaired {counted(summary.repaired, 'clause')} ({share})")
    _print_losses(built)
    if built.senses:
        totals = built.senses
        size = f"{counted(totals.senses, 'sense')} of {counted(totals.verbs, 'verb')}"
        clauses = f"{totals.given:,} of their {counted(totals.clauses, 'clause')} have one"
        say(f"  senses   {size}: {clauses}")
    if built.comparison:
        groups = built.comparison.groups
        say(f"  since v{built.comparison.found.before.number} {headline(built.comparison)}")
        for group in groups[:_CAUSES]:
            say(f"           {group_line(group)}")
        if groups[_CAUSES:]:
            command = shell_command("lexc", "diff", built.lexicon)
            say(f"           and {len(groups) - _CAUSES:,} more: {command}")
        idle = idle_rules(built.comparison, _CAUSES)
        if idle:
            say(f"           gave no clause another frame: {idle}")
    moved = [f"{old} → {new}" for old, new in built.moved_verdicts]
    if moved:
        say(f"  verdicts {len(moved):,} followed their clauses to another entry")
    for line in moved[:_MOVES]:
        say(f"           {line}")
    if moved[_MOVES:]:
        say(f"           and {len(moved) - _MOVES:,} more")
    doubted = built.verdicts_to_review
    if doubted:
        advice = "to confirm with `lexc accept` or `reject`, or to withdraw with `--undo`"
        say(f"  review   {counted(len(doubted), 'verdict')} {advice}")
    for verdict in doubted:
        say(f"           {verdict.decision or 'edit'} {verdict.key}: {verdict.review}")
    if built.report:
        say(f"  report   {built.report}")


def _print_losses(built: "Build") -> None:
    """Say what became of the verbs of a parsed text that are in no accepted entry."""
    left_out = built.verbs_without_clause
    if left_out:
        say(f"  verbs    {sum(left_out.values()):,} head no clause, by these rules:")
    for condition, count in left_out.items():
        say(f"  {count:>7,}  {shorten(condition, _WIDEST_RULE, placeholder=' …')}")
    doubtful = built.doubtful_headwords
    if doubtful:
        headwords = counted(len(doubtful), "headword")
        say(f"  lemmas   {headwords} not accepted, as no known verb: {listed(doubtful, _DOUBTFUL)}")


def keep_building(
    build: Callable[[], "Build"], rules: str | None, lexicon: Path | None, reading: Reading
) -> None:
    """Make one real version, and then try each save."""
    from lexc.builds.watch import Watch, wait_for_save

    with suppress(KeyboardInterrupt):
        while True:
            try:
                built = build()
                break
            except RuleError as error:
                report_error(error)
                wait_for_save(rules, lexicon or Path())
        with closing(Watch(built, reading)) as watch, suppress(KeyboardInterrupt):
            _follow(watch)
        kept = f"{built.lexicon}@v{built.version}"
        command = shell_command("lexc", "build", "-o", built.lexicon)
        say(f"\nThe lexicon is still {kept}. To keep your edits: {command}")


def _follow(watch: "Watch") -> None:
    say(("\nWatching the rules, tests and recipe. Ctrl-C stops.", "dim"))
    for _ in watch:
        say((f"\n── {datetime.now():%H:%M:%S}", "dim"))
        try:
            pack = watch.tested_pack()
            if pack:
                print_tests(pack.name, api.run_tests(pack.path), untested=False)
            print_diff(watch.changes(), _DIFF_ROWS)
        except (LexcError, OSError) as error:
            report_error(error)


def serve(
    lexicon: Annotated[
        Path | None, typer.Argument(metavar="[LEXICON]", help="Without one, choose or start one.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="0 is any free one.", metavar="N")
    ] = None,
    opens: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the workbench in a browser.")
    ] = True,
) -> None:
    """Search, write rules, review and build in a browser."""
    from lexc.workbench import server

    def announce(address: str) -> None:
        write_data(f"{address}\n")
        sys.stdout.flush()
        note("The workbench is at this address, until you press Ctrl-C.")

    server.serve(lexicon, port, opens=opens, announce=announce)
