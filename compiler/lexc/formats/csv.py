"""Comma-separated values, for a spreadsheet."""

from lexc.dictionary.edition import Edition, Listing
from lexc.system.sheets import as_csv

TITLE = "CSV"
ENDING = "csv"
IS_TEXT = True


def write_entries(listing: Listing) -> bytes:
    return as_csv(listing.table()).encode()


def write_articles(edition: Edition) -> bytes:
    return as_csv(edition.table(with_imprint=True)).encode()
