"""Find verb-centred constructions, and score lists of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Unpack

import polars as pl

from lexc.api.inputs import Tabular, analysis_of
from lexc.api.rules import Rules
from lexc.constructions.heirs import SassMethod
from lexc.constructions.lists import best_of as best_of
from lexc.constructions.lists import from_corpus, from_file
from lexc.constructions.marks import judge_lists
from lexc.constructions.marks import list_to_mark as list_to_mark
from lexc.corpus.corpus import Corpora
from lexc.corpus.options import Reading
from lexc.errors import LexcError


@Tabular
def constructions(
    rules: Rules | None = None,
    corpora: Corpora = (),
    *,
    skeletons: str | Path | None = None,
    threshold: int = 5,
    ranking: Literal["association", "paper"] = "association",
    seed: int = 0,
    **reading: Unpack[Reading],
) -> pl.DataFrame:
    """Return the constructions of a corpus or a file of skeletons, best first."""
    method = SassMethod(threshold, ranking, seed)
    if rules is not None and skeletons is None:
        return from_corpus(analysis_of(rules, corpora, reading), method)
    if skeletons is not None and rules is None:
        return from_file(Path(skeletons).expanduser(), reading.get("encoding") or "utf-8", method)
    raise LexcError("name either rules and a corpus, or `--skeletons FILE`")


@Tabular
def judge(marked: Sequence[str | Path], *, encoding: str | None = None) -> pl.DataFrame:
    """Return the precision of one or two marked copies of a list, by type and n."""
    if not 1 <= len(marked) <= 2:
        raise LexcError("name one marked list, or two people's copies of one")
    return judge_lists([Path(path).expanduser() for path in marked], encoding)
