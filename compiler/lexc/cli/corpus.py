"""`lexc parse`, `survey`, `init`, `query` and `cache`."""

import os
from collections.abc import Iterable
from itertools import accumulate, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer
from rich.cells import cell_len

from lexc import api
from lexc.cli.console import complain, counted, say, say_table, write_data, write_table
from lexc.cli.options import (
    OF_CANDIDATES,
    Categories,
    Corpora,
    Output,
    TableFormat,
    as_flags,
    comma_parted,
    reads_corpus,
)
from lexc.corpus.options import Reading
from lexc.errors import LexcError, UnsettledWarning, listed
from lexc.system.cache import PARTS, cache_folder, items, size_limit
from lexc.system.corpus_files import is_conllu
from lexc.system.numbers import percent
from lexc.system.shell import shell_command

if TYPE_CHECKING:
    import polars as pl


_LEFT_WIDTH = 40
_FEW_VALUES = 25
_VALUES_WIDTH = 60


@reads_corpus("Surveying", without=OF_CANDIDATES)
def survey(
    corpora: Corpora,
    limit: Annotated[int, typer.Option(min=1, help="Rows in each table.")] = 20,
    **reading: Unpack[Reading],
) -> None:
    """Show what hangs under a corpus's verbs, and its metadata."""
    from lexc.authoring.starter import take_survey

    found = take_survey(api.open_corpus(corpora, **reading))
    say((counted(found.verbs, "verb token"), "bold"))
    for title, table in found.tables.items():
        rows = [
            (" ".join(filter(None, key)), f"{count:,}", percent(after / count), example)
            for key, count, after, example, _ in table.head(limit).rows()
        ]
        if rows:
            say()
            say_table((title, "count", "after V", "example"), rows, "<>><")
        if len(table) > limit:
            say((f"and {len(table) - limit:,} more", "dim"))
    if len(found.metadata):
        _print_metadata(found.metadata.select("key", "count").rows())


def _print_metadata(counts: list[tuple[list[str], int]]) -> None:
    rows = []
    for key, found in groupby(counts, lambda row: row[0][0]):
        values = [(value, count) for (_, value), count in found]
        shown = [f"{value[:40]}{'…' if value[40:] else ''} {count:,}" for value, count in values]
        sentences = sum(count for _, count in values)
        rows.append((key, f"{sentences:,}", f"{len(values):,}", _as_many_as_fit(shown)))
    say()
    say_table(("metadata", "sentences", "values", "commonest"), rows, "<>><")


def _as_many_as_fit(values: list[str]) -> str:
    """The few values of a key such as the genre are all worth seeing."""
    is_short = len(values) <= _FEW_VALUES
    fitting = sum(width <= _VALUES_WIDTH for width in accumulate(len(v) + 2 for v in values))
    count = len(values) if is_short else max(1, fitting)
    return ", ".join(values[:count]) + (", …" if values[count:] else "")


@reads_corpus("Surveying", without=OF_CANDIDATES)
def init(
    language: Annotated[str, typer.Argument(metavar="LANG", help="Its code, such as fr.")],
    corpora: Corpora,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FOLDER", help="By default, LANG.")
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the language's bundled pack.")
    ] = False,
    like: Annotated[
        str | None, typer.Option(metavar="PACK", help="Start from a related language's pack.")
    ] = None,
    **reading: Unpack[Reading],
) -> None:
    """Write a starter pack for a corpus's language."""
    corpus = api.open_corpus(corpora, **reading | {"on_warning": lambda _: None})
    files = api.init(language, corpus, output, from_scratch=from_scratch, like=like)
    for doubt in sorted(corpus.warnings, key=lambda doubt: not isinstance(doubt, UnsettledWarning)):
        if isinstance(doubt, UnsettledWarning):
            say(("To settle: ", "bold"), str(doubt))
        else:
            complain(f"warning: {doubt}")
    say(f"Wrote {', '.join(map(str, files))}")
    command = shell_command("lexc", "build", files[0].parent, *corpora, *as_flags(reading))
    say(f"Next: {command}")


@reads_corpus("Matching")
def query(
    pattern: Annotated[str, typer.Argument(metavar="PATTERN", help='In quotes: "v -[obj]-> o".')],
    corpora: Corpora,
    by: Annotated[
        list[str] | None, typer.Option(help="Count by v.lemma, meta.genre, order or distance.")
    ] = None,
    rules: Annotated[
        str | None, typer.Option(help="A pack whose sets, patterns and slots to use.")
    ] = None,
    categories: Categories = None,
    limit: Annotated[int, typer.Option(min=0, help="Lines of text; tables are whole.")] = 20,
    format: TableFormat = "text",
    **reading: Unpack[Reading],
) -> None:
    """Try a pattern: see its matches, or count them."""
    from lexc.api.rules import category_names, pack_of
    from lexc.authoring.query import Search

    if is_conllu(Path(pattern)) or os.path.isdir(pattern):  # noqa: PTH112
        example = shell_command("lexc", "query", "v -[obj]-> o", "CORPUS")
        raise LexcError("the pattern comes first", example)
    pack = pack_of(rules) if rules else None
    corpus = api.open_corpus(corpora, **reading)
    search = Search.of(pattern, comma_parted(by), corpus, pack, category_names(categories))
    if by:
        table = search.counts()
        total = len(table)
        if format == "text":
            _print_counts(table, limit)
        else:
            write_table(table, format)
    else:
        total = _show_matches(search.matches(limit if format == "text" else None), format, limit)
    absent = [] if total else search.absent_values()
    if absent:
        complain(f"help: no word of the corpus has {listed(absent)}")


def _show_matches(shards: Iterable[tuple[int, "pl.DataFrame"]], format: str, limit: int) -> int:
    total = 0
    for number, (count, table) in enumerate(shards):
        if format == "text":
            _print_lines(table.head(max(0, limit - total)))
        else:
            write_table(table, format, header=not number)
        total += count
    if format == "text":
        cut = f"; the first {limit} shown" if total > limit else ""
        say((counted(total, "match", "matches") + cut, "bold"))
    return total


def _print_counts(table: "pl.DataFrame", limit: int) -> None:
    rows = [
        (*(str(value or "_") for value in values), f"{count:,}", example)
        for *values, count, example, _ in table.head(limit).rows()
    ]
    say_table(table.columns[:-1], rows, "<" * (table.width - 3) + "><")
    matches = counted(int(table["count"].sum()), "match", "matches")
    say((f"{matches} in {counted(len(table), 'group')}", "bold"))


def _print_lines(table: "pl.DataFrame") -> None:
    for left, rest, name in table.select("left", "rest", "sent_id").rows():
        padding = " " * (_LEFT_WIDTH - cell_len(left))
        say(padding, left, rest, (f"  ({name})", "dim"), highlight=r"\[.*?\]")


@reads_corpus("Parsing", without=OF_CANDIDATES)
def parse(
    files: Annotated[
        list[str], typer.Argument(metavar="FILES...", help="Text, or CoNLL-U to parse again.")
    ],
    output: Output = None,
    columns: Annotated[
        str | None, typer.Option(help='Convert a vertical file instead, as "word=1,lemma=3".')
    ] = None,
    **reading: Unpack[Reading],
) -> None:
    """Parse text into CoNLL-U with UD labels.

    Nothing is parsed twice, so after an interruption the same command goes on where it stopped.
    With --scheme and no parser, this only converts a corpus.
    """
    if output:
        parsed = api.parse(files, output, columns=columns, **reading)
        size = f"{counted(parsed.sentences, 'sentence')}, {counted(parsed.words, 'word')}"
        say((f"Wrote {output}", "bold"), f": {size}")
    else:
        from lexc.corpus.treebank import treebank_text

        for text, _ in treebank_text(api.open_corpus(files, **reading), columns):
            write_data(text)


def cache(
    clear: Annotated[
        bool, typer.Option("--clear", help="Remove it all; no lexicon needs it.")
    ] = False,
) -> None:
    """Show what the cache holds, or clear it."""
    if clear:
        for item in items():
            item.remove()
    found = items()
    total = sum(item.size for item in found)
    say((str(cache_folder()), "bold"), f": {total / 1e9:.2f} of {size_limit() / 1e9:g} GB")
    rows = []
    for part, what in PARTS.items():
        sizes = [item.size for item in found if item.part == part]
        if sizes:
            rows.append((what, f"{len(sizes):,}", f"{sum(sizes) / 1e6:,.1f}"))
    if rows:
        say_table(("holds", "items", "MB"), rows, "<>>")
