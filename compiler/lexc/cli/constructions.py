"""`lexc constructions` and `lexc judge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

import typer

from lexc import api
from lexc.cli.console import counted, marked, say, say_table, write_json, write_to
from lexc.cli.options import Encoding, LinesFormat, OptionalCorpora, OptionalRules, reads_corpus
from lexc.system.numbers import percent
from lexc.system.outputs import check_sheet_to_mark

if TYPE_CHECKING:
    import polars as pl


@reads_corpus("Matching")
def constructions(
    rules: OptionalRules = None,
    corpora: OptionalCorpora = None,
    skeletons: Annotated[
        Path | None, typer.Option(help="Clauses, one a line, as: take SUBJ OBJ:part in:game")
    ] = None,
    threshold: Annotated[int, typer.Option(min=1, help="The count that a frame needs.")] = 5,
    ranking: Annotated[
        Literal["association", "paper"], typer.Option(help="Idioms first, or by count.")
    ] = "association",
    seed: Annotated[int, typer.Option(help="For the random choices.")] = 0,
    type: Annotated[str | None, typer.Option(help='Only these, as "1 free + 1 fixed".')] = None,
    best: Annotated[
        int | None, typer.Option(min=1, help="How many of each type: 10 as text, 50 to mark.")
    ] = None,
    to_mark: Annotated[
        Path | None, typer.Option(help="Write the best as a .csv, for `lexc judge`.")
    ] = None,
    format: LinesFormat = "text",
    **reading: Unpack[api.Reading],
) -> None:
    """Find valency and multiword verbs together."""

    check_sheet_to_mark(to_mark, "constructions")
    method: dict[str, Any] = {"threshold": threshold, "ranking": ranking, "seed": seed, **reading}
    found = api.constructions.polars(rules, corpora or (), skeletons=skeletons, **method)
    most = best or (50 if to_mark else 10 if format == "text" else None)
    shown = api.best_of(found, type, most)
    frequent = shown.filter(shown["count"] >= threshold)
    if to_mark:
        write_to(to_mark, "constructions", api.list_to_mark(frequent))
        rows = counted(len(frequent), "row")
        say(f"Wrote {rows} to {to_mark}. Under `mark`, put 1 if right, 0 if wrong.")
    elif format == "jsonl":
        write_json(shown.drop("rank").write_ndjson())
    else:
        _print_lists(frequent, threshold)


def _print_lists(table: "pl.DataFrame", threshold: int) -> None:
    ordered = table.sort(table["fixed"] == 0, "fixed", "free", maintain_order=True)
    for number, ((kind,), own) in enumerate(ordered.group_by("type", maintain_order=True)):
        say("\n" * bool(number), (kind, "bold"))
        for row in own.to_dicts():
            example = [
                part for first in row["examples"][:1] for part in ("  ", *marked(first["phrases"]))
            ]
            say(f"{row['count']:>7,}  ", (row["construction"], "cyan"), *example)
    if table.is_empty():
        say(f"No construction reaches the threshold of {threshold:,}.")


def judge(
    lists: Annotated[
        list[Path], typer.Argument(metavar="LIST...", help="One or two marked copies of a list.")
    ],
    encoding: Encoding = None,
) -> None:
    """Give the precision of a marked list by type and n, and the judges' agreement."""
    rows = [
        (
            kind,
            f"{n:,}",
            *(percent(p, 1) for p in precisions),
            "" if kappa is None else f"{kappa:.2f}",
        )
        for kind, n, precisions, kappa in api.judge.polars(lists, encoding=encoding).rows()
    ]
    header = ("type", "n", *(path.stem for path in lists), "κ" if lists[1:] else "")
    say_table(header, rows, "<" + ">" * (len(header) - 1))
