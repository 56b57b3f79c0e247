"""The sheet on which an editor gives sentences their senses."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from lexc.errors import LexcError
from lexc.review.senses import SHEET_TAB
from lexc.review.sheet import UNDO, bracketed
from lexc.senses.inventory import NO_SENSE
from lexc.system.outputs import write_output
from lexc.system.sheets import as_csv, as_workbook

_COLUMNS = ("lemma", "group", "sense", "sentence", "frame", "guess", "gloss", "sent_id", "id")
_WIDTHS = {"sense": 18, "sentence": 80, "frame": 24, "group": 30, "gloss": 30, "what to write": 100}
_GUIDE = {
    "sense": f"Its name. A new one declares a sense. {NO_SENSE} says that the sentence has none of "
    f"the verb's senses, and {UNDO} withdraws an answer. An empty cell changes nothing.",
    "group": "Sentences that are alike. Give two groups one name to join them.",
    "guess": "The sense that lexc gives the sentence now.",
    "gloss": "The meaning of the sense in this row, for the dictionary to print. Once is enough.",
    "sent_id, id": "For lexc. You may sort, filter and delete whole rows, and add columns.",
}


def write_sense_sheet(path: Path, sentences: Sequence[dict[str, Any]]) -> None:
    """Write questions, or the sentences of groups, as an .xlsx or .csv sheet to fill in."""
    suffix = path.suffix.lower()
    if suffix not in (".xlsx", ".csv", ".tsv"):
        raise LexcError(f"cannot write {path}", "name an .xlsx, .csv or .tsv file")
    rows = [row | {"sentence": bracketed(row["phrases"], verb=True)} for row in sentences]
    table = pl.DataFrame(rows, dict.fromkeys(_COLUMNS, pl.String) | {"id": pl.Int64})
    table = table.drop(name for name in ("group", "guess") if not table[name].count())
    table = table.with_columns(pl.col(pl.String).str.replace_all(r"\p{Cc}", " "))
    if suffix == ".xlsx":
        guide = pl.DataFrame({"column": list(_GUIDE), "what to write": list(_GUIDE.values())})
        content = as_workbook(
            {SHEET_TAB: table, "Guide": guide}, _WIDTHS, {"sense": [], "gloss": []}
        )
    else:
        content = as_csv(table, "," if suffix == ".csv" else "\t").encode()
    write_output(path, "senses", content)
