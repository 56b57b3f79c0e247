"""`lexc compare`, `attraction` and `sketch`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.cells import cell_len

from lexc import api
from lexc.cli.console import Part, counted, marked, say, say_table, titled, write_table
from lexc.cli.options import Lexicon, TableFormat, comma_parted
from lexc.system.numbers import percent

if TYPE_CHECKING:
    import polars as pl

Limit = Annotated[int, typer.Option(min=1, help="Rows of text; tables are whole.")]
Category = Annotated[
    Literal["verb", "noun", "adjective"] | None, typer.Option(help="If the lexicon has several.")
]
# More frames than this would not fit beside each other.
_FRAMES_SHOWN = 5
# A count this far from what is expected is unlikely to be chance.
_STRIKING_RESIDUAL, _BY_ACCIDENT = 2, 2


def compare(
    lexicon: Lexicon,
    lemma: Annotated[str | None, typer.Argument(metavar="[LEMMA]")] = None,
    between: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Only these groups.")
    ] = None,
    category: Category = None,
    min_count: Annotated[int, typer.Option(min=2, help="The clauses that a verb needs.")] = 20,
    limit: Limit = 10,
    format: TableFormat = "text",
) -> None:
    """Rank the verbs that differ most between genres, or show one verb's frames in each.

    The lexicon must have been built with --by, as in `--by meta.genre`.
    """
    table = api.compare.polars(
        lexicon, lemma, between=comma_parted(between), category=category, min_count=min_count
    )
    if format != "text":
        write_table(table, format)
    elif lemma is None:
        print_ranking(table, limit)
    elif table.is_empty():
        say(f"`{lemma}` has no clause in these groups.")
    else:
        key = api.open_lexicon(lexicon).manifest.by or ""
        for number, own in enumerate(table.partition_by("category")):
            say("\n" * bool(number), (titled(own["lemma"][0], own["category"][0]), "bold"))
            _print_frames(own, key)


def _sentence(row: dict[str, Any], prefix: str = "") -> list[Part]:
    if not (phrases := row[f"{prefix}phrases"]):
        return []
    name = row[f"{prefix}sent_id"]
    return [*marked(phrases), (f"  ({name})" if name else "", "dim")]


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
            if sentence := _sentence(row, prefix):
                say((f"    {row[prefix + 'group']}, {row[prefix + 'frame']}: ", "dim"), *sentence)
    if len(real) > limit:
        say((f"\nand {len(real) - limit:,} more; --limit shows them", "dim"))


def _sign(cell: dict[str, Any]) -> str:
    if cell["residual"] > _STRIKING_RESIDUAL and cell["count"] > _BY_ACCIDENT:
        return "+"
    return "−" if cell["residual"] < -_STRIKING_RESIDUAL else " "


def _print_frames(cells: "pl.DataFrame", key: str) -> None:
    frames = cells["frame"].unique(maintain_order=True).to_list()
    shown, rows = frames[:_FRAMES_SHOWN], []
    for (group,), own in cells.group_by("group", maintain_order=True):
        shares = [percent(cell["share"]) + _sign(cell) for cell in own.head(len(shown)).to_dicts()]
        rest = [percent(own["count"][len(shown) :].sum() / own["total"][0])] * (frames != shown)
        rows.append((group, f"{own['total'][0]:,}", *shares, *rest))
    header = (key, "clauses", *shown, *["others"] * (frames != shown))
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
    """Show which verbs a frame attracts and repels: a collostructional analysis."""
    table = api.attraction.polars(lexicon, frame, other)
    if format != "text":
        write_table(table, format)
        return
    titles = (f"Attracted to {frame}", "Repelled")
    if other:
        titles = (f"Prefer {frame}", f"Prefer {other}")
    parts = table.filter(table["g2"] > 0), table.filter(table["g2"] < 0).reverse()
    category = table["category"][0]
    header = (
        category,
        "observed",
        "expected",
        "of",
        "G²",
        "log odds",
        "ΔP frame",
        f"ΔP {category}",
    )
    for number, (title, part) in enumerate(zip(titles, parts, strict=True)):
        cells = "{lemma}\t{observed:,}\t{expected:,.1f}\t{total:,}\t{g2:,.1f}\t{log_odds:.2f}"
        cells += "\t{delta_p_frame:.3f}\t{delta_p_verb:.3f}"
        rows = [cells.format(**row).split("\t") for row in part.head(limit).to_dicts()]
        say("\n" * number, (f"{title} ({len(part):,})", "bold"))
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
    category: Category = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Fillers of each slot: 5 as text, all in a table.")
    ] = None,
    format: TableFormat = "text",
) -> None:
    """Show the typical fillers of each slot of a word, with sentences."""
    most = limit or (5 if format == "text" else None)
    table = api.sketch.polars(lexicon, lemma, other, frame=frame, category=category, limit=most)
    if format != "text":
        write_table(table, format)
        return
    if table.is_empty():
        say("No word fills a slot.")
        return
    names = (titled(own, table["category"][0]) for own in (lemma, other) if own)
    say((" and ".join(names), "bold"), ("  count and logDice of each filler", "dim"))
    width = min(24, max(map(cell_len, table["filler"])))
    for (slot,), own in table.group_by("slot", maintain_order=True):
        say("\n", (slot, "bold cyan"), "" if other else f"  {own['slot_count'][0]:,}")
        side = None
        for row in own.to_dicts():
            if other and side != row["goes_with"]:
                say(("  with " + (side := row["goes_with"]), "dim"))
            prefixes = ("", "other_") if other else ("",)
            scores = "".join(_score(row[f"{p}count"], row[f"{p}log_dice"]) for p in prefixes)
            padding = " " * (width - cell_len(row["filler"]))
            say(f"  {row['filler']}{padding}{scores}  ", *_sentence(row))


def _score(count: int, log_dice: float | None) -> str:
    return f"{count:>7,} " + ("    " if log_dice is None else f"{log_dice:4.1f}")
