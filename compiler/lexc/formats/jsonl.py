"""JSON Lines: a record for each entry, or for each pattern of an article."""

import json
from collections.abc import Iterable
from typing import Any

from lexc.dictionary.edition import Edition, Listing
from lexc.system.text import without_line_ends

TITLE = "JSONL"
ENDING = "jsonl"
IS_TEXT = True


def write_entries(listing: Listing) -> bytes:
    entries = listing.entries.iter_rows(named=True)
    return _lines(entry | {"labels": label_counts(entry["labels"])} for entry in entries)


def write_articles(edition: Edition) -> bytes:
    records = (record for article in edition.articles for record in article.records())
    return _lines(record | edition.imprint for record in records)


def label_counts(labels: list[dict[str, Any]]) -> dict[str, int]:
    return {found["label"]: found["count"] for found in labels}


def _lines(records: Iterable[dict[str, Any]]) -> bytes:
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return without_line_ends(lines).encode()
