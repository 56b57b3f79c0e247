"""`lexc build`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Unpack

import typer

from lexc import api
from lexc.cli.console import counted, say
from lexc.cli.diff import group_line, headline, idle_rules
from lexc.cli.errors import USER_MISTAKE, report_error
from lexc.cli.options import (
    Categories,
    Message,
    OptionalCorpora,
    OptionalRules,
    Report,
    reads_corpus,
)
from lexc.cli.watch import keep_building
from lexc.errors import LexcError
from lexc.system.numbers import percent
from lexc.system.shell import shell_command

_CAUSES = 4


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
    message: Message = None,
    report: Report = True,
    watch: Annotated[
        bool, typer.Option("--watch", help="Then test, try and compare the rules on every save.")
    ] = False,
    **reading: Unpack[api.Reading],
) -> None:
    """Build the next version of a lexicon.

    The lexicon's recipe remembers the rules, corpora and settings. With no RULES, this builds
    again from the recipe at -o, or from every recipe under lexicons/.
    """

    settings: dict[str, Any] = {"filter": filter, "constructions": constructions}
    settings |= {"categories": categories, "by": by}

    def run(lexicon: Path | None) -> "api.Build":
        with api.Workers(reading.get("workers"), reading.get("scheduler")) as pool:
            pool.start_early(corpora or ())
            given: dict[str, Any] = {"message": message, "report": report, "pool": pool, **reading}
            built = api.build(rules, corpora or (), lexicon, **settings, **given)
        print_summary(built)
        return built

    if not (rules or output) and (api.remembered(reading) or {*settings.values()} != {None}):
        raise LexcError("these options would change every recipe", "name one lexicon with `-o`")
    lexicons = [output] if rules or output else api.recipe_folders()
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


def print_summary(built: "api.Build") -> None:
    summary = built.summary
    name = f"{built.lexicon}@v{built.version}"
    verbs = counted(summary.verbs, "verb pair" if built.is_bilingual else "verb")
    others = {"noun": summary.nouns, "adjective": summary.adjectives}
    headwords = [counted(count, category) for category, count in others.items() if count]
    headwords = [verbs] * bool(summary.verbs or not headwords) + headwords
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
    if repaired := summary.repaired:
        say(f"  repaired {counted(repaired, 'clause')} ({percent(repaired / summary.found, 1)})")
    if built.comparison:
        groups = built.comparison.groups
        say(f"  since v{built.comparison.found.before.number} {headline(built.comparison)}")
        for group in groups[:_CAUSES]:
            say(f"           {group_line(group)}")
        if groups[_CAUSES:]:
            command = shell_command("lexc", "diff", built.lexicon)
            say(f"           and {len(groups) - _CAUSES:,} more: {command}")
        if idle := idle_rules(built.comparison, _CAUSES):
            say(f"           gave no clause another frame: {idle}")
    if moved := [f"{old} → {new}" for old, new in built.moved_verdicts]:
        _print_verdicts(
            "verdicts", f"{len(moved):,} followed their clauses to another entry", moved
        )
    if doubted := [f"{v.decision or 'edit'} {v.key}: {v.review}" for v in built.verdicts_to_review]:
        advice = "to confirm with `lexc accept` or `reject`, or to withdraw with `--undo`"
        _print_verdicts(
            "review", f"{counted(len(doubted), 'verdict')} {advice}", doubted, len(doubted)
        )
    if built.report:
        say(f"  report   {built.report}")


def _print_verdicts(title: str, summary: str, lines: list[str], most: int = 10) -> None:
    say(f"  {title:9}{summary}")
    for line in lines[:most] + [f"and {len(lines) - most:,} more"] * bool(lines[most:]):
        say(f"           {line}")
