"""The sheet that a reviewer marks."""

from contextlib import closing
from pathlib import Path
from typing import Any
from unicodedata import normalize

import polars as pl
from xxhash import xxh3_64_hexdigest

from lexc.lexicon.examples import JOINT
from lexc.lexicon.version import Version
from lexc.match.entry_key import PRINTED_ENTRY
from lexc.model.frames import VERB_POSITION
from lexc.review.log import Part
from lexc.senses.counts import LISTED_SENSES, with_senses
from lexc.system.sheets import as_csv, as_workbook
from lexc.valency.entries import Decision

EXAMPLES = 3
TAB, _GUIDE_TAB = "Review", "Guide"
UNDO = "undo"
PINNED = "(pinned) "
# The columns that come filled with what has been said, and the part of a verdict in each.
PARTS: dict[str, Part] = {"verdict": "decision", "note": "note", "gloss": "gloss", "merge": "merge"}
MARKS = ("pin", "ban")
SOURCES = [f"source {number}" for number in range(1, EXAMPLES + 1)]
SENTENCES = [f"example {number}" for number in range(1, EXAMPLES + 1)]
COLUMNS = (
    *("lemma", "frame", "verdict", "count", "share", "status", *SENTENCES, "note", "gloss"),
    *("merge", *MARKS, "documents", "certainty", "attestation", "reviewed", "reviewer"),
    *(*SOURCES, "stamp"),
)
_WIDTHS = {
    **{"lemma": 16, "frame": 30, "status": 34, "merge": 20, "attestation": 17, "reviewed": 20},
    **dict.fromkeys(("verdict", "count", "share", *MARKS), 9),
    **dict.fromkeys(SENTENCES, 46),
    **dict.fromkeys(("note", "gloss"), 24),
    **dict.fromkeys((*SOURCES, "stamp"), 44),
}
_GUIDE = {
    "verdict": f"accept or reject. An empty cell changes nothing, and {UNDO} withdraws a verdict.",
    "note": f"Why. It is kept with the entry. Here and in the next two, {UNDO} removes the text.",
    "gloss": f'The meaning, for the dictionary to print. To change one to {UNDO}, write "{UNDO}".',
    "merge": "Another frame of this word, if the two belong in one pattern.",
    "pin": "The numbers of the examples that the dictionary must show, such as 1 3.",
    "ban": "The numbers of the examples that it must never show.",
    "reviewer": "Your name. If it is empty, the file's name stands for you.",
    "source, stamp": "For lexc. You may sort, filter and delete whole rows, and add columns.",
}


def fingerprint(text: str | None) -> str:
    """Tells whether a cell is still as it was written, however a spreadsheet spaced it."""
    return xxh3_64_hexdigest(normalize("NFC", " ".join((text or "").split())).encode())[:6]


def is_in_doubt(verdict: Decision, part: str) -> bool:
    return bool(verdict.review) if part == "verdict" else part in verdict.unsettled


def state(verdict: Decision, part: str) -> str:
    """The fingerprint of what has been said. No cell has that of a part in doubt."""
    text = getattr(verdict, PARTS[part])
    return fingerprint(f"{text}? {verdict.review}" if is_in_doubt(verdict, part) else text)


def version_stamp(version: Version) -> str:
    """Another person's `v2` may be another lexicon, so this goes by content."""
    return f"v{version.manifest.entries_sha256[:10]}"


def bracketed(phrases: list[dict[str, Any]], *, verb: bool = False) -> str:
    """Spell a sentence with its slots in brackets, and if asked, with its `verb` in capitals."""
    parts = []
    for phrase in phrases:
        text = (
            phrase["text"].upper() if verb and phrase["type"] == VERB_POSITION else phrase["text"]
        )
        words = text.rstrip(" ")
        is_slot = phrase["type"] not in (None, JOINT, VERB_POSITION)
        parts.append(f"[{words}]{text[len(words) :]}" if is_slot else text)
    return "".join(parts).strip()


def _shown(example: dict[str, Any]) -> str:
    text = bracketed(example["phrases"])
    return PINNED + text if example["pinned"] else text


def _rows(
    queue: pl.DataFrame, version: Version, log_stamp: str, reviewer: str | None
) -> pl.DataFrame:
    rows = []
    for entry in queue.iter_rows(named=True):
        verdict = Decision.model_construct(**entry)
        status = entry["reason"]
        if "lexicographer" not in status:
            status = f"{'accepted' if entry['accepted'] else 'not accepted'}: {status}"
        examples = entry["examples"]
        stamps = [version_stamp(version), *(state(verdict, part) for part in PARTS), log_stamp]
        rows.append(
            entry
            | {p: None if is_in_doubt(verdict, p) else entry[name] for p, name in PARTS.items()}
            | dict(zip(SENTENCES, map(_shown, examples), strict=False))
            | dict(zip(SOURCES, (example["citation"] for example in examples), strict=False))
            | {
                "status": f"look again: {verdict.review}" if verdict.review else status,
                "reviewed": " ".join(map(str, filter(None, (verdict.reviewer, verdict.date)))),
                "reviewer": reviewer,
                "stamp": "_".join(stamps),
            }
        )
    table = pl.DataFrame(rows, {name: queue.schema.get(name, pl.String) for name in COLUMNS})
    senses = with_senses(queue.select(PRINTED_ENTRY), version)
    if "senses" in senses:
        table.insert_column(COLUMNS.index("status"), senses.select(LISTED_SENSES).to_series())
    # A cell is one line of visible text.
    texts = pl.col(pl.String).str.replace_all(r"\p{Cc}", " ").replace("", None)
    return table.with_columns(texts, pl.col("share").round(4))


def as_sheet(
    queue: pl.DataFrame, version: Version, log_stamp: str, suffix: str, reviewer: str | None
) -> bytes:
    """Return a queue as a file. `log_stamp` tells it from a sheet that was written earlier."""
    table = _rows(queue, version, log_stamp, reviewer)
    if suffix == ".csv":
        return as_csv(table).encode()
    guide = pl.DataFrame({"column": list(_GUIDE), "what to write": list(_GUIDE.values())})
    to_fill: dict[str, list[str]] = {name: [] for name in (*PARTS, *MARKS, "reviewer")}
    to_fill["verdict"] = ["accept", "reject", UNDO]
    widths = _WIDTHS | {"column": 16, "what to write": 100}
    return as_workbook({TAB: table, _GUIDE_TAB: guide}, widths, to_fill)


def has_other_tabs(path: Path) -> bool:
    from openpyxl import load_workbook

    if path.suffix.lower() != ".xlsx":
        return False
    with closing(load_workbook(path, read_only=True)) as workbook:
        return bool({*workbook.sheetnames} - {TAB, _GUIDE_TAB})
