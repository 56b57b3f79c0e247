"""Parquet, with all fields of the entries in their own types."""

from io import BytesIO

from lexc.dictionary.edition import Listing

TITLE = "Parquet"
ENDING = "parquet"
IS_TEXT = False


def write_entries(listing: Listing) -> bytes:
    buffer = BytesIO()
    listing.entries.write_parquet(buffer)
    return buffer.getvalue()
