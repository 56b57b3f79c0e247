"""Count verb features."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

import polars as pl

from lexc.api.inputs import Tabular, corpus_of
from lexc.api.rules import Rules, pack_of
from lexc.corpus.corpus import Corpora
from lexc.corpus.options import Reading
from lexc.features.counts import Request, count_features
from lexc.features.feature_files import check_name, write_features
from lexc.features.occurrences import WINDOW, Occurrences


@Tabular
def features(
    rules: Rules,
    corpora: Corpora,
    output: str | Path | None = None,
    *,
    verbs: str | Path | None = None,
    among: str | None = None,
    frames: bool = False,
    tables: Mapping[str, str | Path] | None = None,
    print_table: str | None = None,
    translations: str | Path | None = None,
    aligned_with: tuple[Rules, Corpora] | None = None,
    window: int = WINDOW,
    **reading: Unpack[Reading],
) -> pl.DataFrame:
    """Return a row for each verb, or the table `print_table`; and write it to any `output`."""
    if output:
        check_name(Path(output))
    own = Occurrences(pack_of(rules), corpus_of(corpora, reading), among)
    other = aligned_with and Occurrences(
        pack_of(aligned_with[0]), corpus_of(aligned_with[1], reading)
    )
    request = Request(verbs, frames, tables or {}, translations, other, window)
    own.check_tables([print_table] if print_table else [])
    table = own.tables(request.tables)[print_table] if print_table else count_features(own, request)
    if output:
        write_features(table, Path(output).expanduser(), request.files)
    return table
