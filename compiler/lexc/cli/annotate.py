"""`lexc annotate`: read a corpus with a lexicon, or with a space of prototypes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

import typer

from lexc import api
from lexc.cli.console import cited, counted, note, say, write_text, write_to
from lexc.cli.options import OF_CANDIDATES, Corpora, Output, reads_corpus
from lexc.corpus.options import Reading
from lexc.errors import LexcError
from lexc.system.corpus_files import is_conllu
from lexc.system.outputs import check_sheet_to_mark
from lexc.system.text import without_line_ends

if TYPE_CHECKING:
    import polars as pl

    from lexc.corpus.corpus import Corpus


@reads_corpus("Annotating", without=OF_CANDIDATES)
def annotate(
    space: Annotated[
        str, typer.Argument(metavar="LEXICON", help="Or a space. With @v2 for a version.")
    ],
    corpora: Corpora,
    method: Annotated[
        Literal["combined", "cosine"], typer.Option(help="With the clause's cues, or the paper's.")
    ] = "combined",
    top: Annotated[int, typer.Option(min=1, help="Candidates for each verb.")] = 3,
    format: Annotated[
        Literal["text", "jsonl", "conllu"] | None, typer.Option(help="By default, that of -o.")
    ] = None,
    output: Output = None,
    unknown: Annotated[
        bool, typer.Option("--unknown", help="Only the clauses that the lexicon does not license.")
    ] = False,
    review: Annotated[Path | None, typer.Option(help="Write a .csv to correct instead.")] = None,
    column: Annotated[
        int | None, typer.Option(min=1, max=999, help="Score against these labels instead.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="With --column: an .html report.")] = None,
    **reading: Unpack[Reading],
) -> None:
    """Read a corpus as a lexicon or a prototype space does.

    With a lexicon, each clause gets its frame and sense, and each slot its role and kind.
    --method, --top, --review, --column and --report are for a space.
    """
    from lexc.analogy.annotation import Annotation
    from lexc.analogy.spaces import names_a_space, open_space

    check_sheet_to_mark(review, "annotate")
    if report and not (column and report.suffix.lower() == ".html"):
        raise LexcError("`--report` needs `--column`, and a name that ends in .html")
    format = format or ("text" if not output else "conllu" if is_conllu(output) else "jsonl")
    is_space = names_a_space(space) and not unknown
    if is_space and reading.get("parser") and (review or column or format == "conllu"):
        raise LexcError("that needs a parsed corpus", "make one with `lexc parse`")
    corpus = api.open_corpus(corpora, **reading)
    if not is_space:
        if review or column:
            raise LexcError("`--review` and `--column` are for a prototype space")
        if format == "text" and output:
            raise LexcError("text is for the terminal", "use `--format jsonl` or `conllu`")
        (_list_unknown if unknown else _with_lexicon)(space, corpus, format, output)
        return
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


def _with_lexicon(lexicon: str, corpus: "Corpus", format: str, output: Path | None) -> None:
    from lexc.api.rules import warn
    from lexc.evaluation.annotation import Annotator
    from lexc.review.waiting_verdicts import open_edited

    annotator = Annotator(open_edited(lexicon, warn), corpus)
    if format == "conllu":
        write_to(output, "annotate", "".join(annotator.conllu()), corpus.files)
    elif format == "jsonl":
        lines = "".join(batch.write_ndjson() for batch in annotator.batches())
        write_to(output, "annotate", without_line_ends(lines), corpus.files)
    else:
        for batch in annotator.batches():
            write_text(_described(batch))


def _list_unknown(lexicon: str, corpus: "Corpus", format: str, output: Path | None) -> None:
    if format == "conllu":
        raise LexcError("`--unknown` lists clauses, not a corpus", "use `--format jsonl` or `text`")
    found = api.annotate.polars(lexicon, corpus, unknown=True)
    if format == "jsonl":
        write_to(output, "annotate", without_line_ends(found.write_ndjson()), corpus.files)
        return
    for clause in found.iter_rows(named=True):
        say(*cited(clause["phrases"], clause["sent_id"]))
        say(f"  {clause['lemma']}  ", (clause["frame"], "cyan"), f"  {clause['problem']}")
        if clause["nearest"]:
            clauses = f"{clause['nearest_count']:,} of {counted(clause['verb_count'], 'clause')}"
            say(("  nearest: ", "dim"), (clause["nearest"], "cyan"), (f"  {clauses}", "dim"))
    too_rare = found["surprise"].null_count()
    unlicensed = counted(len(found) - too_rare, "clause")
    note(f"{unlicensed} not licensed, and {too_rare:,} of verbs that are too rare to judge")


def _described(records: "pl.DataFrame") -> str:
    """A line for each clause."""
    import polars as pl

    slot = pl.element().struct.field
    filler = pl.concat_str(
        slot("filler").fill_null("_"), pl.format("[{}]", slot("kind")), ignore_nulls=True
    )
    slots = pl.col("slots").list.eval(
        pl.format("{}={}", slot("role").fill_null(slot("type")), filler)
    )
    place = pl.format("{}:{}", "sent_id", "id")
    fields = (place, "lemma", "frame", pl.col("sense").fill_null("_"), slots.list.join(" "))
    return str(records.select((pl.concat_str(fields, separator="\t") + "\n").str.join()).item())


def _print_candidates(table: "pl.DataFrame") -> None:
    for row in table.iter_rows(named=True):
        say(row["text"], (f"  ({row['sent_id']})", "dim"), highlight=r"\[.*?\]")
        for found in row["candidates"]:
            roles = "".join(f"  {r['role']}={r['filler']}" for r in found["roles"] if r["filler"])
            like = (f"  like: {found['exemplars'][0]['text']}", "dim")
            say(f"  {found['score']:5.2f}  ", (found["label"], "cyan"), roles, like)
