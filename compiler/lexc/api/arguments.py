"""See how arguments were told from adjuncts, and teach what the corpus does not show."""

from pathlib import Path

import polars as pl

from lexc.api.inputs import Tabular
from lexc.api.lookups import open_lexicon
from lexc.lexicon.headwords import marker_table
from lexc.lexicon.version import Version
from lexc.review.answers import Teacher
from lexc.valency.evidence import EVIDENCE, write_evidence


def _of_one_language(lexicon: str | Path) -> Version:
    version = open_lexicon(lexicon)
    version.require_one_language("arguments are decided in each language: name a lexicon of one")
    return version


@Tabular
def evidence(
    lexicon: str | Path, verb: str | None = None, output: str | Path | None = None
) -> pl.DataFrame:
    """Return what was decided of each verb and marker. `output` gets all the counts behind that."""
    version = _of_one_language(lexicon)
    table = marker_table(version, verb)
    if output and (counts := version.table(EVIDENCE)) is not None:
        write_evidence(counts, Path(output).expanduser())
    return table


def teacher(lexicon: str | Path) -> Teacher:
    """Return an object that gives `questions`, and can `record` their answers."""
    return Teacher(_of_one_language(lexicon))
