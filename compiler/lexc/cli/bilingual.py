"""`lexc align`, `weight` and `rerank`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

import typer

from lexc import api
from lexc.cli.build import print_summary
from lexc.cli.console import counted, note, say_table, write_json, write_to
from lexc.cli.options import (
    CORPUS_HELP,
    RULES_HELP,
    Lexicon,
    LinesFormat,
    Message,
    Output,
    Report,
    reads_corpus,
)
from lexc.corpus.options import Reading
from lexc.errors import LexcError
from lexc.system.corpus_files import find_files


@reads_corpus(
    "Aligning",
    without=(
        "parser",
        "treebank",
        "scheme",
        "one_per_line",
        "answers",
        "evidence",
        "argument_model",
    ),
)
def align(
    rules_a: Annotated[str, typer.Argument(metavar="RULES_A", help=RULES_HELP)],
    corpus_a: Annotated[str, typer.Argument(metavar="CORPUS_A", help=CORPUS_HELP)],
    rules_b: Annotated[str, typer.Argument(metavar="RULES_B")],
    corpus_b: Annotated[str, typer.Argument(metavar="CORPUS_B")],
    dictionary: Annotated[
        Path | None, typer.Option(help="CC-CEDICT, or a table of translations.")
    ] = None,
    correspondences: Annotated[
        str | None, typer.Option(help="A file of `correspond` rules; en-zh is bundled.")
    ] = None,
    pair_by: Annotated[
        Literal["sent_id", "order"] | None, typer.Option(help="By default, the ids that both have.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="LEXICON", help="Build a bilingual lexicon."),
    ] = None,
    filter: Annotated[str | None, typer.Option(help="joint_frequency is the baseline.")] = None,
    format: LinesFormat = "text",
    parsers: Annotated[
        list[str] | None, typer.Option("--parser", help="For text; once for each side.")
    ] = None,
    schemes: Annotated[
        list[str] | None, typer.Option("--scheme", help="Once for each side.")
    ] = None,
    message: Message = None,
    report: Report = True,
    **reading: Unpack[Reading],
) -> None:
    """Find the parallel predicates of a parallel corpus."""
    if (filter or message) and not output:
        raise LexcError("`--filter` and `--message` are for a lexicon", "add `-o FOLDER`")
    if output and format == "jsonl":
        raise LexcError("`-o` builds a lexicon", "for records, leave it out and add `> FILE`")
    given: dict[str, Any] = {"parsers": parsers or (), "schemes": schemes or (), **reading}
    given |= {"correspondences": correspondences, "pair_by": pair_by}
    if output:
        sides = (rules_a, rules_b), (corpus_a, corpus_b)
        given |= {"filter": filter, "message": message, "report": report}
        print_summary(api.build_bilingual(*sides, dictionary, output, **given))
        return
    found = api.align.polars(rules_a, corpus_a, rules_b, corpus_b, dictionary, **given)
    if format == "jsonl":
        sides_apart = (
            found.select(f"^{side}\\..*$").rename(lambda n: n.partition(".")[2]).to_struct(side)
            for side in ("source", "target")
        )
        write_json(found.select(*sides_apart, "score", "in_dictionary").write_ndjson())
    else:
        shown = found.select("source.sent_id", r"^.*\.(lemma|frame)$", "score")
        rows = [(*texts, f"{score:.2f}") for *texts, score in shown.iter_rows()]
        say_table(("sentence", "source", "frame", "target", "frame", "score"), rows, "<<<<<>")


def weight(
    lexicon: Lexicon,
    lam: Annotated[
        float, typer.Option("--lambda", help="For a pair with an accepted frame pair.")
    ] = 0.67,
    lines: Annotated[
        Path | None, typer.Option(help="The text that was parsed, if it has blank lines.")
    ] = None,
    output: Output = None,
) -> None:
    """Weigh each sentence pair of a bilingual lexicon's corpus."""
    write_to(output, "weight", "".join(f"{value}\n" for value in api.weight(lexicon, lam, lines)))


@reads_corpus("Matching")
def rerank(
    lexicon: Lexicon,
    candidates: Annotated[
        list[str],
        typer.Argument(metavar="CANDIDATES...", help="An n-best list, or parsers' files."),
    ],
    score: Annotated[
        Literal["overlap", "probability"],
        typer.Option(help="Han's formula, or the lexicon's and the parser's probabilities."),
    ] = "overlap",
    rules: Annotated[str | None, typer.Option(help="By default, the lexicon's own.")] = None,
    output: Output = None,
    **reading: Unpack[Reading],
) -> None:
    """Choose each sentence's parse that best fits a lexicon."""
    chosen = api.rerank.polars(lexicon, candidates, score, rules, **reading)
    write_to(output, "rerank", chosen["conllu"].str.join().item(), find_files(candidates))
    note(f"{counted(len(chosen), 'sentence')}; {(chosen['rank'] > 1).sum():,} not the first choice")
