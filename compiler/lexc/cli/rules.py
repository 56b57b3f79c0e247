"""The commands for writing rules."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import typer

from lexc import api
from lexc.cli.console import (
    FOUND_FAILURES,
    USER_MISTAKE,
    complain,
    counted,
    say,
    say_table,
    write_json,
    write_records,
    write_text,
)
from lexc.cli.options import (
    OF_CANDIDATES,
    Categories,
    Corpora,
    JsonFormat,
    LinesFormat,
    Rules,
    reads_corpus,
)
from lexc.corpus.options import Reading
from lexc.errors import LexcError

if TYPE_CHECKING:
    import polars as pl

    from lexc.authoring.audit import Audit
    from lexc.authoring.remarks import Remark
    from lexc.authoring.test_run import Tested


def packs() -> None:
    """List the bundled packs, schemes and correspondences."""
    for number, (kind, described) in enumerate(api.packs().items()):
        say("\n" if number else "", (kind.capitalize(), "bold"))
        for name, description in described.items():
            say((f"  {name:12}", "cyan"), description)


def lsp(
    # Some editors add it of themselves.
    _: Annotated[bool, typer.Option("--stdio", hidden=True)] = True,
) -> None:
    """Be the language server that a text editor starts."""
    from lexc.editor.language_server import serve

    serve()


@reads_corpus("Matching")
def check(
    rules: Rules,
    corpora: Annotated[
        list[str] | None, typer.Argument(metavar="[CORPUS...]", help="To see what the rules miss.")
    ] = None,
    categories: Categories = None,
    mistakes: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write how often --parser mistakes a treebank's frames."),
    ] = None,
    format: JsonFormat = "text",
    **reading: Unpack[Reading],
) -> None:
    """Report every error in a pack.

    With a corpus, it also reports idle rules, markers and lists, and unclaimed words.
    """
    if mistakes:
        rates = api.mistakes.polars(rules, corpora or (), mistakes, **reading)
        say(f"Wrote {mistakes}: {counted(len(rates), 'kind')} of mistake")
        return
    diagnostics = api.check(rules)
    errors = sum(found.severity == "error" for found in diagnostics)
    record: Any = [found.record() for found in diagnostics]
    if format == "text":
        for diagnostic in diagnostics:
            complain(f"{diagnostic}\n")
        say(f"{rules}: {counted(errors, 'error')}, {counted(len(diagnostics) - errors, 'warning')}")
    if corpora and not errors:
        audit = api.audit(rules, corpora, categories=categories, **reading)
        record = {"diagnostics": record, **asdict(audit)}
        if format == "text":
            _print_audit(audit)
    if format == "json":
        write_records(record)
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
    if audit.idle_markers:
        say()
        rows = [(r["marker"], f"{r['count']:,}", r["example"]) for r in audit.idle_markers]
        say_table(("Never an argument", "phrases", "example"), rows, "<><")
    if audit.idle_lists:
        say("\n", ("Lists whose words hardly occur", "bold"))
    for found in audit.idle_lists:
        counts = "  {list}: {occurring:,} of {words:,}".format(**found)
        say(counts, (f"  ({found['place']})", "dim"))


@reads_corpus("Matching")
def match(
    rules: Rules,
    corpora: Corpora,
    categories: Categories = None,
    format: LinesFormat = "text",
    **reading: Unpack[Reading],
) -> None:
    """Write every clause with its frame, slots and labels."""
    for batch in api.match_batches(rules, corpora, categories=categories, **reading):
        if format == "jsonl":
            write_json(batch.write_ndjson())
        else:
            write_text(_described(batch))


def _described(nested: "pl.DataFrame") -> str:
    """A line for each clause. If it has candidates, a last field says what became of them."""
    import polars as pl

    slot = pl.element().struct.field
    details = pl.concat_list(
        pl.col("slots").list.eval(pl.format("{}={}", slot("type"), slot("filler").fill_null("_"))),
        pl.col("labels").list.eval("+" + pl.element()),
        "rejected: " + pl.col("rejected_by"),
    )
    chance = slot("probability").round(2)
    decisions = pl.concat_list(
        pl.col(column).list.eval(pl.format(line, slot("filler"), chance, slot("reason")))
        for column, line in (("slots", "{}: argument {} ({})"), ("adjuncts", "{}: adjunct {} ({})"))
    )
    fields = (pl.format("{}:{}", "sent_id", "id"), "lemma", "frame", details.list.join(" "))
    why = decisions.list.join(" | ").replace("", None)
    line = pl.concat_str(*fields, why, separator="\t", ignore_nulls=True) + "\n"
    return str(nested.select(line.str.join()).item())


@reads_corpus("Searching")
def explain(
    rules: Rules,
    corpora: Corpora,
    sentence: Annotated[str, typer.Option(metavar="ID", help="A sent_id, or file:line.")],
    rule: Annotated[str | None, typer.Option(help="Show every miss of this rule.")] = None,
    categories: Categories = None,
    **reading: Unpack[Reading],
) -> None:
    """Show what each rule made of a sentence, or nearly did."""
    found = api.explain(rules, corpora, sentence, rule, categories=categories, **reading)
    say(found.tree)
    if found.rewrites:
        say(f"\nRewritten by: {', '.join(found.rewrites)}")
    clauses = {clause["id"]: clause for clause in found.clauses}
    for verb in sorted({*clauses, *(remark.verb for remark in found.remarks)}):
        clause = clauses.get(verb)
        title = clause["notation"] if clause else f"{found.forms[verb - 1]} is no predicate"
        say(f"\n{verb:>3}  ", (title, "bold"))
        remarks = [remark for remark in found.remarks if remark.verb == verb]
        for remark in sorted(remarks, key=lambda remark: remark.outcome != "bound"):
            _print_remark(remark, found.forms)
        if clause:
            _print_decisions(clause, found.forms)
    if not clauses:
        say("\nThe rules find no predicate.")


def _print_decisions(clause: dict[str, Any], forms: list[str]) -> None:
    for slot in clause["slots"]:
        for kind in ("type", "resolve"):
            name = slot[f"{kind}_rule"]
            if name:
                say(f"     ✓ {kind} {name}: {forms[slot['id'] - 1]}")
    for adjunct in clause["adjuncts"]:
        if adjunct["dropped_by"]:
            dropped = " ".join(filter(None, (adjunct["type"], adjunct["filler"])))
            say(f"     ✓ repair {adjunct['dropped_by']}: drops {dropped}")
    for word in (*clause["slots"], *clause["adjuncts"]):
        if word["reason"]:
            kind = "argument" if "position" in word or word["dropped_by"] else "adjunct"
            verdict = f"{forms[word['id'] - 1]} is an {kind}"
            say("     → ", (verdict, "cyan"), f" ({word['probability']:.2f}): {word['reason']}")


def _print_remark(remark: "Remark", forms: list[str]) -> None:
    place = (f"  ({remark.place})", "dim")
    if remark.outcome == "bound":
        say("     ", ("✓ ", "green"), f"{remark.rule}: {remark.detail}", place)
    else:
        word = f" for {forms[remark.word - 1]}" if remark.word else ""
        say("     ", ("✗ ", "red"), f"{remark.rule}{word}: {remark.detail}", place)


@reads_corpus("Searching", without=OF_CANDIDATES)
def test(
    rules: Rules,
    name: Annotated[
        str, typer.Option("-k", "--name", help="Only tests with this in sent_id.")
    ] = "",
    untested: Annotated[
        bool, typer.Option("--untested", help="List the rules that lack a test or a near miss.")
    ] = False,
    add: Annotated[
        list[str] | None, typer.Option(metavar="CORPUS", help="Make a test of --sentence in it.")
    ] = None,
    sentence: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A sent_id. It may be repeated.")
    ] = None,
    **reading: Unpack[Reading],
) -> None:
    """Run a pack's test sentences, or add one from a corpus."""
    if add and sentence:
        for named in sentence:
            path, expected = api.add_test(rules, add, named, **reading)
            say(f"Added {named} to {path}. It expects what the rules give now; edit what is wrong:")
            say(indent("\n".join(expected), "  "))
    elif add or sentence:
        raise LexcError("`--add CORPUS` and `--sentence ID` go together")
    elif not print_tests(rules, api.run_tests(rules, name), untested=untested):
        raise typer.Exit(FOUND_FAILURES)


def print_tests(rules: str, tested: "Tested", *, untested: bool) -> bool:
    """Print the failures and a summary, and return whether all went well."""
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
    return not any(outcome.failed for outcome in tested.outcomes)
