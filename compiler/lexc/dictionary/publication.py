"""The formats in which articles are published."""

import json

import polars as pl

from lexc.dictionary.book import as_book
from lexc.dictionary.dmlex import as_dmlex
from lexc.dictionary.edition import Edition
from lexc.errors import LexcError, Warn, listed
from lexc.lexicon.exports import OF_ARTICLES, iri_base
from lexc.lexicon.version import Version
from lexc.system.sheets import as_csv, as_workbook
from lexc.system.text import without_line_ends

_FORMATS = (*OF_ARTICLES.values(), "ontolex", "xlsx", "csv", "tsv", "jsonl")
_TEXTS = ("lemma", "category", "subentry", "pattern", "gloss", "optional", "frames", "fillers")
_WIDTHS = {"lemma": 16, "subentry": 16, "pattern": 40, "gloss": 24, "optional": 24, "value": 100}


def published(
    version: Version, format: str, base: str | None, warn: Warn, *, sentences: bool
) -> bytes:
    if format not in _FORMATS:
        raise LexcError(f"articles cannot be `{format}`", f"their formats are {listed(_FORMATS)}")
    base = iri_base(version, base)
    edition = Edition.of(version, warn, sentences=sentences)
    match format:
        case "dmlex":
            return as_dmlex(edition)
        case "html":
            return as_book(edition)
        case "ontolex":
            from lexc.dictionary.linked_data import as_ontolex

            return as_ontolex(edition, base)
        case "xlsx":
            return _as_workbook(edition)
        case "jsonl":
            records = (own | edition.imprint for one in edition.articles for own in one.records())
            lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
            return without_line_ends(lines).encode()
    terms = (pl.lit(text, pl.String).alias(name) for name, text in edition.imprint.items())
    return as_csv(_table(edition).with_columns(terms), "," if format == "csv" else "\t").encode()


def _table(edition: Edition) -> pl.DataFrame:
    """A row for each pattern."""
    patterns = [(article, pattern) for article in edition.articles for pattern in article.patterns]
    most = max((len(pattern.examples) for _, pattern in patterns), default=0)
    quoted = [f"{part} {n}" for n in range(1, most + 1) for part in ("example", "source")]
    rows = []
    for article, own in patterns:
        texts = [t for one in own.examples for t in (one.text, f"{one.file}, {one.sent_id}")]
        cells = (article.lemma, article.category, own.subentry, str(own), own.gloss)
        lists = (own.listed_shares, own.listed_frames, own.listed_fillers)
        rows.append((own.count, *cells, *lists, *texts, *[None] * (len(quoted) - len(texts))))
    schema = {"count": pl.Int64} | dict.fromkeys([*_TEXTS, *quoted], pl.String)
    table = pl.DataFrame(rows, schema, orient="row").with_columns(
        pl.col(pl.String).replace("", None)
    )
    return table.select(*_TEXTS[:4], pl.exclude(_TEXTS[:4]))


def _as_workbook(edition: Edition) -> bytes:
    table = _table(edition)
    facts = {"title": edition.title, "version": edition.version, **edition.imprint}
    about = pl.DataFrame({"about": list(facts), "value": list(facts.values())})
    widths = dict.fromkeys(table.columns[6:], 46) | _WIDTHS
    return as_workbook({"Patterns": table, "About": about}, widths)
