"""`lexc compare`, `attraction`, `sketch`, `constructions` and `judge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

import typer
from rich.cells import cell_len

from lexc import api
from lexc.cli.console import (
    Part,
    cited,
    counted,
    marked,
    say,
    say_table,
    titled,
    write_json,
    write_table,
    write_to,
)
from lexc.cli.options import (
    Encoding,
    Lexicon,
    Limit,
    LinesFormat,
    OptionalCorpora,
    OptionalRules,
    TableFormat,
    comma_parted,
    reads_corpus,
)
from lexc.corpus.options import Reading
from lexc.system.numbers import percent
from lexc.system.outputs import check_sheet_to_mark

if TYPE_CHECKING:
    import polars as pl

Category = Annotated[
    Literal["verb", "noun", "adjective"] | None, typer.Option(help="If the lexicon has several.")
]
# More frames than this would not fit beside each other.
_FRAMES_SHOWN = 5
# A count this far from what is expected is unlikely to be chance.
_STRIKING_RESIDUAL = 2
_BY_ACCIDENT = 2


def compare(
    lexicon: Lexicon,
    lemma: Annotated[str | None, typer.Argument(metavar="[LEMMA]")] = None,
    between: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Only these groups.")
    ] = None,
    category: Category = None,
    min_count: Annotated[int, typer.Option(min=2, help="The clauses that a verb needs.")] = 20,
    senses: Annotated[bool, typer.Option("--senses", help="Compare senses, not frames.")] = False,
    limit: Limit = 10,
    format: TableFormat = "text",
) -> None:
    """Rank the verbs that differ most between genres.

    With a LEMMA, it shows that verb's frames in each.
    The lexicon must have been built with --by, as in `--by meta.genre`.
    """
    table = api.compare.polars(
        lexicon,
        lemma,
        between=comma_parted(between),
        category=category,
        min_count=min_count,
        senses=senses,
    )
    if format != "text":
        write_table(table, format)
    elif lemma is None:
        print_ranking(table, limit)
    elif table.is_empty():
        say(f"`{lemma}` has no clause in these groups.")
    else:
        from lexc.lexicon.version import open_version

        key = open_version(lexicon).manifest.by or ""
        for number, cells in enumerate(table.partition_by("category")):
            say("\n" if number else "", (titled(cells["lemma"][0], cells["category"][0]), "bold"))
            _print_frames(cells, key)


def _sentence(row: dict[str, Any], prefix: str = "") -> list[Part]:
    phrases = row[f"{prefix}phrases"]
    return cited(phrases, row[f"{prefix}sent_id"]) if phrases else []


def print_ranking(table: "pl.DataFrame", limit: int) -> None:
    real = table.filter("significant")
    kind = table["category"][0] if table["category"].n_unique() == 1 else "word"
    say((f"{len(real):,} of {counted(len(table), kind)} differ beyond chance", "bold"))
    for row in real.head(limit).to_dicts():
        size = f"  effect {row['effect']:.2f}, {counted(row['count'], 'clause')}"
        say("\n", (titled(row["lemma"], row["category"]), "bold"), size)
        most = f"{percent(row['share'])} in {row['group']}"
        least = f"{percent(row['other_share'])} in {row['other_group']}"
        say("  ", (row["frame"], "cyan"), f" is {most}, {least}")
        for prefix in ("", "other_"):
            sentence = _sentence(row, prefix)
            if sentence:
                say((f"    {row[prefix + 'group']}, {row[prefix + 'frame']}: ", "dim"), *sentence)
    if len(real) > limit:
        say((f"\nand {len(real) - limit:,} more; --limit shows them", "dim"))


def _sign(cell: dict[str, Any]) -> str:
    if cell["residual"] > _STRIKING_RESIDUAL and cell["count"] > _BY_ACCIDENT:
        return "+"
    return "−" if cell["residual"] < -_STRIKING_RESIDUAL else " "


def _print_frames(cells: "pl.DataFrame", key: str) -> None:
    frames = cells["frame"].unique(maintain_order=True).to_list()
    shown = frames[:_FRAMES_SHOWN]
    others = ["others"] if frames != shown else []
    rows = []
    for (group,), part in cells.group_by("group", maintain_order=True):
        shares = [percent(cell["share"]) + _sign(cell) for cell in part.head(len(shown)).to_dicts()]
        if others:
            shares.append(percent(part["count"][len(shown) :].sum() / part["total"][0]))
        rows.append((group, f"{part['total'][0]:,}", *shares))
    header = (key, "clauses", *shown, *others)
    say_table(header, rows, "<" + ">" * (len(header) - 1))
    ranked = cells.sort("residual", descending=True).to_dicts()
    for number, row in enumerate([cell for cell in ranked if _sign(cell) == "+"][:_FRAMES_SHOWN]):
        if not number:
            say(("+ and − mark counts that are far from what the other groups suggest.\n", "dim"))
        say((row["frame"], "cyan"), f" in {row['group']}, {row['count']:,} of {row['total']:,}")
        say("    ", *_sentence(row))


def attraction(
    lexicon: Lexicon,
    frame: Annotated[str, typer.Argument(metavar="FRAME", help="A frame in quotes, or a family.")],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="To see which of two each verb prefers.")
    ] = None,
    limit: Limit = 15,
    format: TableFormat = "text",
) -> None:
    """Show which verbs a frame attracts and repels."""
    table = api.attraction.polars(lexicon, frame, other)
    if format != "text":
        write_table(table, format)
        return
    titles = (f"Attracted to {frame}", "Repelled")
    if other:
        titles = (f"Prefer {frame}", f"Prefer {other}")
    parts = table.filter(table["g2"] > 0), table.filter(table["g2"] < 0).reverse()
    category = table["category"][0]
    scores = ("G²", "log odds", "ΔP frame", f"ΔP {category}")
    header = (category, "observed", "expected", "of", *scores)
    for number, (title, part) in enumerate(zip(titles, parts, strict=True)):
        cells = "{lemma}\t{observed:,}\t{expected:,.1f}\t{total:,}\t{g2:,.1f}\t{log_odds:.2f}"
        cells += "\t{delta_p_frame:.3f}\t{delta_p_verb:.3f}"
        rows = [cells.format(**row).split("\t") for row in part.head(limit).to_dicts()]
        say("\n" if number else "", (f"{title} ({len(part):,})", "bold"))
        if rows:
            say_table(header, rows, "<>>>>>>>")
    if other:
        say((f"\nIn both lists, the counts and scores are those of {frame}.", "dim"))


def sketch(
    lexicon: Lexicon,
    lemma: Annotated[str, typer.Argument(metavar="LEMMA")],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="To see how two words differ.")
    ] = None,
    frame: Annotated[str | None, typer.Option(help="Only in this frame.")] = None,
    sense: Annotated[str | None, typer.Option(help="Only in this sense.")] = None,
    category: Category = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Fillers of each slot: 5 as text, all in a table.")
    ] = None,
    format: TableFormat = "text",
) -> None:
    """Show the typical fillers of each slot of a word."""
    most = limit or (5 if format == "text" else None)
    table = api.sketch.polars(
        lexicon, lemma, other, frame=frame, category=category, limit=most, sense=sense
    )
    if format != "text":
        write_table(table, format)
        return
    if table.is_empty():
        say("No word fills a slot.")
        return
    names = (titled(word, table["category"][0]) for word in (lemma, other) if word)
    say((" and ".join(names), "bold"), ("  count and logDice of each filler", "dim"))
    width = min(24, max(map(cell_len, table["filler"])))
    for (slot,), fillers in table.group_by("slot", maintain_order=True):
        say("\n", (slot, "bold cyan"), "" if other else f"  {fillers['slot_count'][0]:,}")
        side = None
        for row in fillers.to_dicts():
            if other and side != row["goes_with"]:
                side = row["goes_with"]
                say((f"  with {side}", "dim"))
            prefixes = ("", "other_") if other else ("",)
            scores = "".join(_score(row[f"{p}count"], row[f"{p}log_dice"]) for p in prefixes)
            padding = " " * (width - cell_len(row["filler"]))
            say(f"  {row['filler']}{padding}{scores}  ", *_sentence(row))


def _score(count: int, log_dice: float | None) -> str:
    return f"{count:>7,} " + ("    " if log_dice is None else f"{log_dice:4.1f}")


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
    **reading: Unpack[Reading],
) -> None:
    """Find valency and multiword verbs together."""
    from lexc.constructions.lists import best_of
    from lexc.constructions.marks import list_to_mark

    check_sheet_to_mark(to_mark, "constructions")
    method: dict[str, Any] = {"threshold": threshold, "ranking": ranking, "seed": seed, **reading}
    found = api.constructions.polars(rules, corpora or (), skeletons=skeletons, **method)
    most = best or (50 if to_mark else 10 if format == "text" else None)
    shown = best_of(found, type, most)
    frequent = shown.filter(shown["count"] >= threshold)
    if to_mark:
        write_to(to_mark, "constructions", list_to_mark(frequent))
        rows = counted(len(frequent), "row")
        say(f"Wrote {rows} to {to_mark}. Under `mark`, put 1 if right, 0 if wrong.")
    elif format == "jsonl":
        write_json(shown.drop("rank").write_ndjson())
    else:
        _print_lists(frequent, threshold)


def _print_lists(table: "pl.DataFrame", threshold: int) -> None:
    ordered = table.sort(table["fixed"] == 0, "fixed", "free", maintain_order=True)
    for number, ((kind,), of_type) in enumerate(ordered.group_by("type", maintain_order=True)):
        say("\n" if number else "", (kind, "bold"))
        for row in of_type.to_dicts():
            example = ["  ", *marked(row["examples"][0]["phrases"])] if row["examples"] else []
            say(f"{row['count']:>7,}  ", (row["construction"], "cyan"), *example)
    if table.is_empty():
        say(f"No construction reaches the threshold of {threshold:,}.")


def judge(
    lists: Annotated[
        list[Path], typer.Argument(metavar="LIST...", help="One or two marked copies of a list.")
    ],
    encoding: Encoding = None,
) -> None:
    """Score marked lists of constructions, and their agreement."""
    rows = []
    for kind, n, precisions, kappa in api.judge.polars(lists, encoding=encoding).rows():
        shares = [percent(precision, 1) for precision in precisions]
        rows.append((kind, f"{n:,}", *shares, "" if kappa is None else f"{kappa:.2f}"))
    header = ("type", "n", *(path.stem for path in lists), "κ" if lists[1:] else "")
    say_table(header, rows, "<" + ">" * (len(header) - 1))
