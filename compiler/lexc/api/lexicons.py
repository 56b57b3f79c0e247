"""Read a built lexicon, and record verdicts on its entries."""

from pathlib import Path
from typing import Literal

import polars as pl

from lexc import formats
from lexc.api.inputs import Tabular
from lexc.api.lookups import open_edited, open_lexicon
from lexc.api.rules import warn
from lexc.dataframes import PandasFrame, to_pandas
from lexc.dictionary.edition import Edition, Listing
from lexc.errors import LexcError, listed
from lexc.formats.jsonl import label_counts
from lexc.lexicon.headwords import (
    EXAMPLE_COLUMNS,
    entry_examples,
    frame_totals,
    selected_entries,
)
from lexc.lexicon.manifest import Manifest
from lexc.lexicon.sentences import all_sentences
from lexc.lexicon.version import open_version
from lexc.match.entry_key import PRINTED_ENTRY, EntryKey
from lexc.review.ledger import ledger_of, record_verdict
from lexc.system.outputs import write_output


def entries(lexicon: str | Path, *, all: bool = False) -> PandasFrame:
    """Return the accepted entries, or with `all` those filtered out too."""
    frame = to_pandas(selected_entries(open_lexicon(lexicon), include_filtered=all))
    frame["labels"] = frame["labels"].map(label_counts)
    return frame


def history(lexicon: str | Path) -> list[tuple[int, Manifest | None]]:
    """Return each version's number and manifest, latest first. A damaged one has None."""
    return list(open_version(lexicon).history())


@Tabular
def alternations(lexicon: str | Path) -> pl.DataFrame:
    """Return a row for each pair of accepted frames in which a verb shows an alternation."""
    return open_version(lexicon).alternations


@Tabular
def frames(lexicon: str | Path, *, all: bool = False) -> pl.DataFrame:
    """Return each frame, or each frame pair without its markers, over all verbs."""
    return frame_totals(open_lexicon(lexicon), include_filtered=all)


@Tabular
def examples(lexicon: str | Path, verb: str | None = None) -> pl.DataFrame:
    """Return the sentences that a version keeps for each entry, of one verb or of all."""
    found = entry_examples(open_lexicon(lexicon), verb)
    return found.select(EXAMPLE_COLUMNS).sort(PRINTED_ENTRY, maintain_order=True)


@Tabular
def sentences(lexicon: str | Path, verb: str, frame: str | None = None) -> pl.DataFrame:
    """Return every clause of a verb, or of one of its frames, with its text, in corpus order."""
    found = all_sentences(open_lexicon(lexicon), verb, frame)
    return found.select(*EXAMPLE_COLUMNS, "phrases")


def decide(
    lexicon: str | Path,
    verb: str,
    frame: str,
    decision: Literal["accept", "reject"] | None,
    note: str | None = None,
    *,
    new: bool = False,
    reviewer: str | None = None,
) -> None:
    """Record a verdict that overrules the filter; None withdraws it.

    With `new`, the entry may be one that the corpus lacks.
    """
    with ledger_of(open_version(lexicon), reviewer) as ledger:
        record_verdict(ledger, EntryKey(verb, frame), decision, note, new=new)


def export_bytes(
    lexicon: str | Path,
    format: str,
    *,
    all: bool = False,
    base: str | None = None,
    articles: bool = False,
    sentences: bool = True,
) -> bytes:
    """Return what `export` would write."""
    module = formats.load(format)
    if not articles and format in formats.holding("entries"):
        return bytes(module.write_entries(Listing.of(open_edited(lexicon, warn), base, all=all)))
    if all:
        raise LexcError("articles hold only accepted entries", "leave out `--all`")
    fitting = formats.holding("articles")
    if format not in fitting:
        raise LexcError(f"articles cannot be `{format}`", f"their formats are {listed(fitting)}")
    edition = Edition.of(open_edited(lexicon, warn), base, warn, sentences=sentences)
    return bytes(module.write_articles(edition))


def export(
    lexicon: str | Path,
    output: str | Path,
    format: str | None = None,
    *,
    all: bool = False,
    base: str | None = None,
    articles: bool = False,
    sentences: bool = True,
) -> None:
    """Write the entries or `articles` to a file, by default in the format that its name ends in.

    `dmlex` and `html` always hold articles. Without `sentences`, articles quote none.
    """
    path = Path(output).expanduser()
    format = formats.format_of(path, format)
    content = export_bytes(
        lexicon, format, all=all, base=base, articles=articles, sentences=sentences
    )
    write_output(path, "export", content)
