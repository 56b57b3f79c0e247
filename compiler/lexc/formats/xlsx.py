"""An Excel workbook, in which all text is text."""

from io import BytesIO

import polars as pl

from lexc.dictionary.edition import Edition, Listing
from lexc.system.sheets import as_workbook, check_fits_sheet

TITLE = "Excel"
ENDING = "xlsx"
IS_TEXT = False
_WIDTHS = {"lemma": 16, "subentry": 16, "pattern": 40, "gloss": 24, "optional": 24, "value": 100}


def write_entries(listing: Listing) -> bytes:
    """Write one of Excel's own tables, with columns as wide as their cells."""
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

    table = listing.table()
    check_fits_sheet(table)
    buffer = BytesIO()
    with Workbook(buffer) as workbook:
        sheet = workbook.add_worksheet("Entries")
        sheet.add_write_handler(str, Worksheet.write_string)
        table.write_excel(
            workbook,
            sheet,
            dtype_formats={pl.Float64: "0.0%"},
            column_formats={"dispersion": "0.00"},
            autofit=True,
            freeze_panes=(1, 2),
        )
    return buffer.getvalue()


def write_articles(edition: Edition) -> bytes:
    table = edition.table(with_imprint=False)
    facts = {"title": edition.title, "version": edition.version, **edition.imprint}
    about = pl.DataFrame({"about": list(facts), "value": list(facts.values())})
    widths = dict.fromkeys(table.columns[6:], 46) | _WIDTHS
    return as_workbook({"Patterns": table, "About": about}, widths)
