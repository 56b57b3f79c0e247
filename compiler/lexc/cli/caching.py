"""`lexc cache`."""

from typing import Annotated

import typer

from lexc.cli.console import say, say_table
from lexc.corpus.housekeeping import PARTS, items, size_limit
from lexc.folders import cache_folder


def cache(
    clear: Annotated[
        bool, typer.Option("--clear", help="Remove it all; no lexicon needs it.")
    ] = False,
) -> None:
    """Show what the cache holds, or clear it."""
    for item in items() if clear else ():
        item.remove()
    found = items()
    total = sum(item.size for item in found)
    say((str(cache_folder()), "bold"), f": {total / 1e9:.2f} of {size_limit() / 1e9:g} GB")
    rows = [
        (holds, f"{len(sizes):,}", f"{sum(sizes) / 1e6:,.1f}")
        for part, holds in PARTS.items()
        if (sizes := [item.size for item in found if item.part == part])
    ]
    if rows:
        say_table(("holds", "items", "MB"), rows, "<>>")
