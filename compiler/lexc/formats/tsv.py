"""Tab-separated values, for other programs."""

from lexc.dictionary.edition import Edition, Listing
from lexc.system.sheets import as_csv

TITLE = "TSV"
ENDING = "tsv"
IS_TEXT = True


def write_entries(listing: Listing) -> bytes:
    return as_csv(listing.table(), "\t").encode()


def write_articles(edition: Edition) -> bytes:
    return as_csv(edition.table(with_imprint=True), "\t").encode()
