"""`lexc diff` and `lexc versions`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from lexc import api
from lexc.cli.console import (
    FOUND_FAILURES,
    cited,
    counted,
    say,
    say_rest,
    say_table,
    some,
    titled,
    write_to,
)
from lexc.cli.options import Lexicon
from lexc.cli.studies import print_ranking
from lexc.errors import LexcError
from lexc.system.text import without_line_ends

if TYPE_CHECKING:
    import polars as pl

    from lexc.diff.comparison import Comparison
    from lexc.diff.groups import Group

_ROUTES_WITH_SENTENCES = 3
_DIFF_LINES = 24


def diff(
    before: Lexicon,
    after: Annotated[
        str | None, typer.Argument(metavar="[LEXICON]", help="By default, the last two versions.")
    ] = None,
    format: Annotated[
        Literal["text", "json", "html"] | None,
        typer.Option(help="By default, that of -o, or text."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="A .json or .html file to write.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="Rows in each part of the text.")] = 10,
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit with 1 if any entry changed.")
    ] = False,
) -> None:
    """Say what changed between two versions, and why."""
    chosen = format or (output.suffix.lower()[1:] if output else "text")
    if output and chosen not in ("json", "html"):
        raise LexcError(f"{output} is neither JSON nor HTML", "end its name in .json or .html")
    comparison = api.diff(before, after)
    if chosen == "text":
        sign = "compared with" if comparison.is_of_two_corpora else "→"
        say((f"{comparison.found.before} {sign} {comparison.found.after}", "bold"))
        print_diff(comparison, limit)
    elif chosen == "json":
        text = json.dumps(comparison.record(), ensure_ascii=False) + "\n"
        write_to(output, "diff", without_line_ends(text))
    else:
        write_to(output, "diff", comparison.html())
    found = comparison.found
    if exit_code and any(map(len, (found.changes, found.constructions, found.senses))):
        raise typer.Exit(FOUND_FAILURES)


def headline(comparison: "Comparison") -> str:
    found = comparison.found
    if comparison.is_of_two_corpora:
        real = counted(int(found.changes["significant"].sum()), "entry", "entries")
        return (
            f"two corpora, in which {real} of the same {comparison.kind}s have clearly other shares"
        )
    senses = f"; {counted(len(found.senses), 'clause')} changed sense" if len(found.senses) else ""
    if found.changes.is_empty():
        return f"no entry changed{senses}"
    statuses = dict(found.changes["status"].value_counts().rows())
    parts = [f"{statuses.get(status, 0):,} {status}" for status in ("gained", "lost", "shifted")]
    verbs = int(found.verbs["gained"].sum())
    return (
        f"entries {', '.join(parts)}; "
        f"{found.changes['significant'].sum():,} of {len(found.changes):,} changes significant; "
        f"{comparison.kind}s {verbs:,} gained, {len(found.verbs) - verbs:,} lost{senses}"
    )


def group_line(group: "Group") -> str:
    if group.clauses:
        categories = {route.category for route in group.routes}
        headwords = counted(group.verbs, categories.pop() if len(categories) == 1 else "word")
        return f"{group.title}: {counted(group.clauses, 'clause')} of {headwords}"
    gained = counted(len(group.gained), "entry", "entries")
    return f"{group.title}: {gained} gained, {len(group.lost):,} lost"


def idle_rules(comparison: "Comparison", limit: int) -> str:
    return some([f"{rule.title} ({rule.status})" for rule in comparison.idle_rules], limit)


def print_diff(comparison: "Comparison", limit: int) -> None:
    found = comparison.found
    groups = comparison.groups
    say(headline(comparison))
    if comparison.is_of_two_corpora:
        _print_two_corpora(comparison, limit)
        return
    moved = [group for group in groups if group.clauses]
    for group in moved[:limit] + groups[len(moved) :]:
        _print_group(group, limit)
    if moved[limit:]:
        say((f"\nAnd {counted(len(moved) - limit, 'smaller cause')}; --limit shows more.", "dim"))
    idle = idle_rules(comparison, limit)
    if idle:
        say("\n", ("Changed, but gave no clause another frame: ", "bold"), idle)
    for title, gained in (("gained", True), ("lost", False)):
        _print_headwords(
            f"{comparison.kind.capitalize()}s {title}: ", found.verbs.filter(gained=gained), limit
        )
    if len(found.constructions):
        say("\n", (f"Constructions with another count ({len(found.constructions):,})", "bold"))
        rows = [(c, f"{b:,}", f"{a:,}") for c, b, a in found.constructions.head(limit).rows()]
        say_table(("construction", "before", "after"), rows, "<>>")
        say_rest(len(found.constructions), limit)
    real = found.shown_changes.filter("significant")
    rest = found.shown_changes.filter(significant=False)
    _print_entries("Real shifts", real.to_dicts(), limit, comparison.kind)
    for status in ("gained", "lost"):
        title = f"Entries {status}, with no significant shift"
        _print_entries(title, rest.filter(status=status).to_dicts(), limit, comparison.kind)
    noise = len(rest.filter(status="shifted"))
    if noise:
        counts = counted(noise, "other count")
        say((f"\n{counts} changed within noise; --format json has all.", "dim"))


def _print_two_corpora(comparison: "Comparison", limit: int) -> None:
    found = comparison.found
    names = comparison.names
    for name, version in zip(names, (found.before, found.after), strict=True):
        words = counted(version.manifest.words, "word")
        say(f"  {name}: {words}, {counted(version.summary.found, 'clause')}")
    if found.rules:
        differing = some([rule.title for rule in found.rules if rule.is_edit], limit)
        say(f"The rules differ too, and may be the cause of what follows: {differing}")
    say()
    print_ranking(comparison.sides.ranking_with_examples(), limit)
    rows = list(map(_entry_cells, found.changes.filter("significant").head(limit).to_dicts()))
    if rows:
        say("\n", ("Entries with other shares", "bold"))
        say_table((comparison.kind, "frame", *names), rows, "<<>>")
        say_rest(int(found.changes["significant"].sum()), limit)
    for name, gained in zip(names, (False, True), strict=True):
        _print_headwords(f"Only {name} has entries for: ", found.verbs.filter(gained=gained), limit)


def _print_headwords(title: str, headwords: "pl.DataFrame", limit: int) -> None:
    names = list(map(titled, headwords["lemma"], headwords["category"]))
    if names:
        say("\n", (title, "bold"), some(names, limit))


def _print_group(group: "Group", limit: int) -> None:
    say("\n", (f"[{'+'.join(group.causes)}] ", "bold cyan"), (group_line(group), "bold"))
    if group.details:
        say("  " + some(group.details, limit))
    lines = [line for rule in group.rules for line in rule.diff]
    most = max(_DIFF_LINES, limit)
    for line in lines[:most]:
        say(("  " + line, {"+": "green", "-": "red"}.get(line[0], "dim")))
    if lines[most:]:
        say((f"  and {counted(len(lines) - most, 'more line')}; --limit shows more", "dim"))
    if group.through:
        say((f"  through {some(group.through, limit)}", "dim"))
    for number, route in enumerate(group.routes[:limit]):
        size = f"{counted(route.clauses, 'clause')} of {counted(route.verbs, route.category)}"
        verbs = some(route.lemmas, max(len(route.commonest), limit // 2))
        say(f"  {size} {route.movement}", (f"  ({verbs})", "dim"))
        for example in route.examples[:2] if number < _ROUTES_WITH_SENTENCES else ():
            say("      ", *cited(example["phrases"], _remark(example)))
    rest = group.routes[limit:]
    if rest:
        clauses = counted(sum(route.clauses for route in rest), "clause")
        say((f"  and {clauses} by {counted(len(rest), 'other route')}; --limit shows more", "dim"))
    for word, entries in (("gained", group.gained), ("lost", group.lost)):
        if entries:
            say(f"  {word}: {some(entries, limit)}")


def _remark(example: dict[str, Any]) -> str:
    still = {slot["id"] for slot in example["joined"]}
    left = [
        slot["filler"] for slot in example["left"] if slot["filler"] and slot["id"] not in still
    ]
    return str(example["sent_id"]) + (f"; left the frame: {', '.join(left)}" if left else "")


def _entry_cells(change: dict[str, Any]) -> list[str]:
    counts = [f"{change[side]:,} of {change[f'verb_{side}']:,}" for side in ("before", "after")]
    return [change["lemma"], change["frame"], *counts]


def _print_entries(title: str, changes: list[dict[str, Any]], limit: int, kind: str) -> None:
    if not changes:
        return
    say("\n", (f"{title} ({len(changes):,})", "bold"))
    rows = []
    for change in changes[:limit]:
        cause = ", ".join(change["causes"])
        if change["verdict_changed_by"] == "threshold":
            cause = "only crossed a threshold"
        rows.append((*_entry_cells(change), change["status"], cause))
    say_table((kind, "frame", "before", "after", "", "cause"), rows, "<<>><<")
    say_rest(len(changes), limit)


def versions(lexicon: Lexicon) -> None:
    """List a lexicon's versions."""
    from lexc.lexicon.version import open_version

    rows = [
        (
            f"v{number}",
            f"{manifest.created:%Y-%m-%d %H:%M}",
            *(f"{n:,}" for n in (manifest.words, manifest.summary.verbs, manifest.summary.entries)),
            " ".join((manifest.message or "").split()),
        )
        if manifest
        else (f"v{number}", "", "", "", "", "(damaged)")
        for number, manifest in open_version(lexicon).history()
    ]
    say_table(("version", "built (UTC)", "words", "verbs", "entries", "message"), rows, "<<>>><")
