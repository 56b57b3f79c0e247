"""`lexc prototypes` and `lexc annotate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

import typer

from lexc import api
from lexc.cli.console import counted, note, say, write_to
from lexc.cli.options import (
    OF_CANDIDATES,
    Corpora,
    OptionalCorpora,
    OptionalRules,
    Output,
    Report,
    comma_parted,
    reads_corpus,
)
from lexc.corpus.options import Reading
from lexc.errors import LexcError
from lexc.system.corpus_files import is_conllu
from lexc.system.outputs import check_sheet_to_mark
from lexc.system.text import without_line_ends

if TYPE_CHECKING:
    import polars as pl


@reads_corpus("Embedding", without=OF_CANDIDATES)
def prototypes(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="SPACE", help="A folder.")],
    rules: OptionalRules = None,
    corpora: OptionalCorpora = None,
    labelled: Annotated[list[str] | None, typer.Option(help="CoNLL-U with labels.")] = None,
    column: Annotated[int | None, typer.Option(min=1, max=999, help="Theirs, from 1.")] = None,
    reviewed: Annotated[list[Path] | None, typer.Option(help="A corrected review table.")] = None,
    verb: Annotated[list[str] | None, typer.Option(help="Only this verb. Repeatable.")] = None,
    roots_only: Annotated[
        bool, typer.Option("--roots-only", help="Only a root verb with a subject.")
    ] = False,
    by_verb: Annotated[bool | None, typer.Option(help="A prototype for each verb, too.")] = None,
    model: Annotated[str | None, typer.Option(help="By default, bert-base-uncased.")] = None,
    layer: Annotated[int | None, typer.Option(min=0, help="From 0; by default, 7.")] = None,
    report: Report = True,
    **reading: Unpack[Reading],
) -> None:
    """Add exemplars of argument structures to a space."""
    made = api.prototypes(
        output,
        rules,
        corpora or (),
        labelled=labelled or (),
        column=column,
        reviewed=reviewed or (),
        verbs=comma_parted(verb),
        roots_only=roots_only,
        by_verb=by_verb,
        model=model,
        layer=layer,
        report=report,
        **reading,
    )
    manifest = made.space.manifest
    size = f"{counted(manifest.structures, 'structure')}, {counted(manifest.exemplars, 'exemplar')}"
    state = f"Built {made.space}" if made.is_new else f"{made.space} is up to date"
    say((state, "bold"), f": {size}")
    say(f"  model    {manifest.model}, layer {manifest.layer}; {made.embedded:,} newly embedded")
    if manifest.rules:
        say(f"  rules    {manifest.rules}")
    if made.f1:
        scores = "{combined:.3f} in cross-validation; {cosine:.3f} by cosine".format(**made.f1)
        say(f"  F1       {scores}")
    if made.report:
        say(f"  report   {made.report}")


@reads_corpus("Embedding", without=OF_CANDIDATES)
def annotate(
    space: Annotated[str, typer.Argument(metavar="SPACE", help="With @v2 for a version.")],
    corpora: Corpora,
    method: Annotated[
        Literal["combined", "cosine"], typer.Option(help="With the clause's cues, or the paper's.")
    ] = "combined",
    top: Annotated[int, typer.Option(min=1, help="Candidates for each verb.")] = 3,
    format: Annotated[
        Literal["text", "jsonl", "conllu"] | None, typer.Option(help="By default, that of -o.")
    ] = None,
    output: Output = None,
    review: Annotated[Path | None, typer.Option(help="Write a .csv to correct instead.")] = None,
    column: Annotated[
        int | None, typer.Option(min=1, max=999, help="Score against these labels instead.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="With --column: an .html report.")] = None,
    **reading: Unpack[Reading],
) -> None:
    """Rank a space's structures for every verb and copula."""
    from lexc.analogy.annotation import Annotation
    from lexc.analogy.spaces import open_space

    check_sheet_to_mark(review, "annotate")
    if report and not (column and report.suffix.lower() == ".html"):
        raise LexcError("`--report` needs `--column`, and a name that ends in .html")
    format = format or ("text" if not output else "conllu" if is_conllu(output) else "jsonl")
    if reading.get("parser") and (review or column or format == "conllu"):
        raise LexcError("that needs a parsed corpus", "make one with `lexc parse`")
    corpus = api.open_corpus(corpora, **reading)
    found = Annotation(open_space(space), corpus, method, max(top, 2) if review else top)
    if review:
        write_to(review, "annotate", found.sheet(review))
        rows = counted(len(found.table), "row")
        note(f"Wrote {rows} to {review}. Under `label`, correct or put `ok`.")
    if column:
        f1, labels, page = found.scored(column, with_page=bool(report))
        note(f"Weighted F1 {f1:.3f} on {counted(labels, 'label')}")
        if report:
            write_to(report, "annotate", page)
    if format == "conllu":
        write_to(output, "annotate", "".join(found.conllu()), found.reader.paths)
    elif format == "jsonl":
        write_to(output, "annotate", without_line_ends(found.records.write_ndjson()))
    elif output:
        raise LexcError("text is for the terminal", "use `--format jsonl` or `conllu`")
    elif not (review or column):
        _print_candidates(found.table)


def _print_candidates(table: "pl.DataFrame") -> None:
    for row in table.iter_rows(named=True):
        say(row["text"], (f"  ({row['sent_id']})", "dim"), highlight=r"\[.*?\]")
        for found in row["candidates"]:
            roles = "".join(f"  {r['role']}={r['filler']}" for r in found["roles"] if r["filler"])
            like = (f"  like: {found['exemplars'][0]['text']}", "dim")
            say(f"  {found['score']:5.2f}  ", (found["label"], "cyan"), roles, like)
