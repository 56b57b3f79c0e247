"""A lexicon's entries in other programs' formats."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl

from lexc.errors import LexcError, listed
from lexc.lexicon.headwords import selected_entries
from lexc.lexicon.version import Version
from lexc.model.frames import HEADS, Slot
from lexc.system.sheets import as_csv, check_fits_sheet
from lexc.system.text import without_line_ends
from lexc.valency.entries import ENTRY_SCHEMA


@dataclass(frozen=True)
class Exported:
    """`base` starts the IRIs of linked data, and `corpus` names the files counted."""

    entries: pl.DataFrame
    language: str | None
    base: str
    corpus: list[str]


def label_counts(labels: list[dict[str, Any]]) -> dict[str, int]:
    return {found["label"]: found["count"] for found in labels}


def _jsonl(lexicon: Exported) -> bytes:
    records = (
        e | {"labels": label_counts(e["labels"])} for e in lexicon.entries.iter_rows(named=True)
    )
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return without_line_ends(lines).encode()


def _flat(entries: pl.DataFrame) -> pl.DataFrame:
    label = pl.element().struct
    counted = pl.format("{} {}", label.field("label"), label.field("count"))
    return entries.drop("slots").with_columns(
        pl.col("roles").list.join(" "),
        pl.col("labels").list.eval(counted).list.join(", ").replace("", None),
    )


def _parquet(lexicon: Exported) -> bytes:
    buffer = BytesIO()
    lexicon.entries.write_parquet(buffer)
    return buffer.getvalue()


def _xlsx(lexicon: Exported) -> bytes:
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

    table = _flat(lexicon.entries)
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


def _ontolex(lexicon: Exported) -> bytes:
    from rdflib import RDFS

    from lexc.lexicon.ontolex import SYNSEM, Lemon

    lemon = Lemon(lexicon.base, lexicon.language, lexicon.corpus)
    for entry in lexicon.entries.iter_rows(named=True):
        path = entry["category"], entry["lemma"], entry["frame"]
        frame = lemon.node(SYNSEM.SyntacticFrame, *path, label=entry["frame"])
        lemon.add(lemon.headword(*path[:2]), SYNSEM.synBehavior, frame)
        lemon.add(lemon.frequency(frame, path, entry["count"]), RDFS.comment, entry["attestation"])
        verdict = "accepted" if entry["accepted"] else "not accepted"
        lemon.add(frame, RDFS.comment, f"{verdict}: {entry['reason']}")
        for place, slot in enumerate(map(Slot.parse, entry["slots"])):
            if slot.type != HEADS[entry["category"]]:
                role = entry["roles"] and entry["roles"][place]
                label = f"{slot.type}:{role}" if role else slot.type
                argument = lemon.node(SYNSEM.SyntacticArgument, *path, str(place + 1), label=label)
                lemon.add(frame, SYNSEM.synArg, argument)
                if slot.marker:
                    lemon.add(argument, SYNSEM.marker, lemon.word("marker", slot.marker))
    return lemon.turtle()


WRITERS: dict[str, Callable[[Exported], bytes]] = {
    "jsonl": _jsonl,
    "tsv": lambda lexicon: as_csv(_flat(lexicon.entries), "\t").encode(),
    "csv": lambda lexicon: as_csv(_flat(lexicon.entries)).encode(),
    "xlsx": _xlsx,
    "parquet": _parquet,
    "ontolex": _ontolex,
}


# The formats that hold only articles, by their endings.
OF_ARTICLES = {"json": "dmlex", "html": "html"}
_ENDINGS = {name.replace("ontolex", "ttl"): name for name in WRITERS} | OF_ARTICLES


def iri_base(version: Version, base: str | None) -> str:
    if base and not re.fullmatch(r"[a-zA-Z][\w+.-]*:[^\s<>\"{}|\\^`]*[/#:]", base):
        raise LexcError(f"`{base}` cannot start an IRI", "write as in `https://example.org/verbs/`")
    return base or f"urn:lexc:{quote(version.lexicon.resolve().name, safe='')}:"


def language_tag(version: Version) -> str | None:
    language = version.manifest.language
    return language if re.fullmatch("[a-zA-Z]+(-[a-zA-Z0-9]+)*", language or "") else None


def exported(version: Version, format: str, *, all: bool, base: str | None) -> bytes:
    if format not in WRITERS:
        raise LexcError(
            f"unknown format `{format}`", f"the formats are {listed(_ENDINGS.values())}"
        )
    entries = selected_entries(version, include_filtered=all).select(*ENTRY_SCHEMA)
    files = version.manifest.file_names
    return WRITERS[format](Exported(entries, language_tag(version), iri_base(version, base), files))


def format_of(path: Path, format: str | None) -> str:
    ending = path.suffix.lower()[1:]
    named = _ENDINGS.get(ending, ending if ending in WRITERS else None)
    # People call JSON Lines `.json` too.
    if named and format not in (None, named) and (ending, format) != ("json", "jsonl"):
        raise LexcError(f"{path} is no name for {format}", "leave out `--format`, or rename it")
    if not (chosen := format or named):
        endings = listed(f".{name}" for name in _ENDINGS)
        raise LexcError(f"cannot tell a format from `{path}`", f"name a file ending in {endings}")
    return chosen
