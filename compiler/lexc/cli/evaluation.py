"""`lexc eval`, `lexc attest` and `lexc induce`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Unpack

import typer

from lexc import api
from lexc.cli.console import (
    counted,
    inert,
    note,
    say,
    say_rest,
    say_table,
    write_data,
    write_records,
)
from lexc.cli.options import Corpora, Encoding, JsonFormat, Lexicon, Rules, as_flags, reads_corpus
from lexc.cli.verdicts import say_recorded
from lexc.corpus.options import Reading
from lexc.errors import LexcError
from lexc.system.corpus_files import is_conllu
from lexc.system.numbers import percent

_PROBLEMS = 3
_ERRORS = {"wrong": "accepted, not in the gold", "missed": "in the gold only"}
_MEASURES = {
    "precision": "precision",
    "absolute_recall": "absolute recall",
    "relative_recall": "relative recall",
    "absolute_f": "absolute F",
    "relative_f": "relative F",
    "coverage": "coverage",
    "distance": "distance",
}


@reads_corpus("Matching")
def induce(
    rules: Rules,
    corpora: Corpora,
    coverage: Annotated[
        float, typer.Option(min=0, max=1, help="The share of clauses to cover.")
    ] = 0.98,
    frames: Annotated[
        int | None, typer.Option(min=1, help="Propose this many frames, whatever they cover.")
    ] = None,
    **reading: Unpack[Reading],
) -> None:
    """Propose a basic frame set, as definitions to edit."""
    found = api.induce(rules, corpora, coverage=coverage, frames=frames, **reading)
    lines = [
        f"# {counted(len(found.frames), 'frame')} cover {percent(found.coverage, 1)} of "
        f"{counted(found.clauses, 'clause')}; constraints reject {found.rejected:,}.",
        f"# Each has at least {percent(found.threshold, 2)} of the clauses. "
        "Comments give commonest verbs.",
        "",
    ]
    definitions = [f"frame {frame.replace(' ', '_')} = {frame}" for frame in found.frames["frame"]]
    width = max(map(len, definitions), default=0)
    for definition, row in zip(definitions, found.frames.to_dict("records"), strict=True):
        lines.append(f"{definition:{width}}  # {row['count']:,}: {', '.join(row['examples'])}")
    write_data(inert("\n".join(lines)) + "\n")


@reads_corpus("Matching")
def eval(
    subject: Annotated[
        str, typer.Argument(metavar="LEXICON", help="Or RULES, if GOLD is a corpus.")
    ],
    gold: Annotated[
        str,
        typer.Argument(
            metavar="GOLD",
            help="A table of `verb` and `frame`, VerbNet, a lexicon, or a corpus with arguments.",
        ),
    ],
    min_count: Annotated[int, typer.Option(min=1, help="Score verbs seen this often.")] = 1,
    ignore_markers: Annotated[
        bool, typer.Option("--ignore-markers", help="Count PP(to) and PP(at) as PP.")
    ] = False,
    filters: Annotated[
        bool, typer.Option("--filters", help="Compare the filters and their thresholds.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw that comparison, as .svg, .png or .pdf.")
    ] = None,
    misses: Annotated[int, typer.Option(min=0, help="How many errors of each kind to list.")] = 10,
    format: JsonFormat = "text",
    **reading: Unpack[Reading],
) -> None:
    """Score a lexicon, or each rule, against a gold standard."""
    result: dict[str, Any]
    scoring: dict[str, Any] = {
        "min_count": min_count,
        "ignore_markers": ignore_markers,
        "encoding": reading.get("encoding"),
    }
    flags = as_flags({**reading, "encoding": None})
    if is_conllu(Path(gold)):
        if filters or plot or ignore_markers or min_count > 1:
            raise LexcError("those options are for a gold lexicon, and this is a gold corpus")
        result = {"rules": api.evaluate_rules.polars(subject, gold, **reading).to_dicts()}
    elif flags:
        raise LexcError(f"`{flags[0]}` is for a gold corpus, and this is a gold lexicon")
    elif filters or plot:
        table = api.compare_filters.polars(subject, gold, plot=plot, **scoring)
        result = {"filters": table.to_dicts()}
    else:
        found = api.evaluate(subject, gold, **scoring)
        worst = found.misses.groupby("error").head(misses)
        result = asdict(found.scores) | {"misses": worst.to_dict("records")}
        result |= {error: int((found.misses["error"] == error).sum()) for error in _ERRORS}
    if format == "json":
        write_records(result)
    elif "rules" in result:
        _print_rules(result["rules"])
    elif "filters" in result:
        _print_filters(result["filters"])
    else:
        _print_scores(result)


def attest(
    lexicon: Lexicon,
    dictionary: Annotated[
        str,
        typer.Argument(
            metavar="DICTIONARY",
            help="A table with `verb`, VerbNet, PropBank's frame files, DMLex, or a lexicon.",
        ),
    ],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="The .xlsx, .csv or .tsv table to write.")
    ] = None,
    correspondences: Annotated[
        Path | None, typer.Option(help="A table from the dictionary's notation to lexc's.")
    ] = None,
    examples: Annotated[int, typer.Option(min=0, max=10, help="Sentences for each row.")] = 2,
    accept: Annotated[
        bool, typer.Option("--accept", help="Take the rows into the lexicon as entries.")
    ] = False,
    reviewer: Annotated[str | None, typer.Option(help="With --accept: whose they are.")] = None,
    encoding: Encoding = None,
) -> None:
    """Give a dictionary's rows counts and examples."""
    from lexc.evaluation.attestation import STATUSES, missing_beside

    found = api.attest(
        lexicon,
        dictionary,
        output,
        correspondences=correspondences,
        examples=examples,
        accept=accept,
        reviewer=reviewer,
        encoding=encoding,
    )
    say((counted(sum(found.statuses.values()), "row"), "bold"))
    for status in STATUSES:
        say(f"  {status:24}{found.statuses.get(status, 0):>7,}")
    for problem, rows in list(found.problems.items())[:_PROBLEMS]:
        say((f"    {rows:,}: {problem}", "dim"))
    frames, verbs = counted(found.lacking_frames, "frame"), counted(found.lacking_verbs, "verb")
    say(f"The dictionary lacks {frames} of its verbs, and {verbs} of the corpus.")
    if output:
        say(f"Wrote {output} and {missing_beside(output)}")
    elif not accept:
        note("`-o TABLE` writes the rows, with their counts and examples.")
    if accept:
        say_recorded(lexicon, f" {counted(found.accepted, 'entry', 'entries')} as accepted")


def _print_rules(rules: list[dict[str, Any]]) -> None:
    rows = []
    for rule in rules:
        scores = f"{rule['words']:,}", f"{rule['precision']:.3f}"
        rows.append((f"{rule['kind']} {rule['rule']}", *scores, rule["first_mistake"] or ""))
    say_table(("rule", "words", "precision", "first mistake"), rows, "<>><")


def _print_filters(scores: list[dict[str, Any]]) -> None:
    shown = [name for name in _MEASURES if scores[0][name] is not None]
    rows = [
        (row["filter"], f"{row['accepted']:,}", *(f"{row[name]:.3f}" for name in shown))
        for row in scores
    ]
    say(f"{counted(scores[0]['verbs'], 'verb')}, {counted(scores[0]['gold'], 'gold frame')}\n")
    header = ("filter", "entries", *(_MEASURES[name] for name in shown))
    say_table(header, rows, "<" + ">" * (len(header) - 1))


def _print_scores(scores: dict[str, Any]) -> None:
    entries = counted(scores["accepted"], "accepted entry", "accepted entries")
    say((f"{counted(scores['verbs'], 'verb')}: {entries}, {scores['gold']:,} in the gold", "bold"))
    for name, label in _MEASURES.items():
        if scores[name] is not None:
            say(f"  {label:16} {scores[name]:.3f}")
    for error, title in _ERRORS.items():
        rows = [
            (m["lemma"], m["frame"], f"{m['count']:,} of {m['verb_count']:,}", m["reason"])
            for m in scores["misses"]
            if m["error"] == error
        ]
        if rows:
            say()
            say_table((title, "frame", "clauses", "why"), rows, "<<><")
        say_rest(scores[error], len(rows), "--misses")
