"""Label verbs by analogy: gather exemplars, and annotate a corpus by them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import polars as pl

from lexc.analogy.annotation import Annotation
from lexc.analogy.prototypes import Exemplars, Prototypes, add_exemplars
from lexc.analogy.scores import AnalogyMethod
from lexc.analogy.spaces import names_a_space, open_space
from lexc.api.inputs import Tabular, corpus_of
from lexc.api.rules import Rules, pack_of, warn
from lexc.corpus.corpus import Corpora
from lexc.corpus.options import Reading
from lexc.evaluation.annotation import Annotator
from lexc.evaluation.unknown_clauses import unknown_clauses
from lexc.review.waiting_verdicts import open_edited


def prototypes(
    output: str | Path,
    rules: Rules | None = None,
    corpora: Corpora = (),
    *,
    labelled: Corpora = (),
    column: int | None = None,
    reviewed: Sequence[str | Path] = (),
    verbs: Sequence[str] = (),
    roots_only: bool = False,
    by_verb: bool | None = None,
    model: str | None = None,
    layer: int | None = None,
    report: bool = True,
    **reading: Unpack[Reading],
) -> Prototypes:
    """Add exemplars to the space at `output`. docs/analogy.md describes the arguments."""
    corpus = corpus_of(corpora, reading, may_repeat=True)
    with_labels = corpus_of(labelled, reading, may_repeat=True)
    given = Exemplars(corpus, with_labels, column, reviewed, verbs, roots_only)
    pack = pack_of(rules) if rules else None
    chosen = {"rules": pack, "model": model, "layer": layer, "by_verb": by_verb}
    return add_exemplars(Path(output).expanduser(), given, chosen, report)


@Tabular
def annotate(
    space: str | Path,
    corpora: Corpora,
    method: AnalogyMethod = "combined",
    top: int = 3,
    *,
    unknown: bool = False,
    **reading: Unpack[Reading],
) -> pl.DataFrame:
    """Return a lexicon's record of each clause; or for a space, each verb's best `candidates`.

    With `unknown`, only the clauses that the lexicon does not license, most surprising first.
    """
    corpus = corpus_of(corpora, reading)
    if names_a_space(space) and not unknown:
        return Annotation(open_space(space), corpus, method, top).records
    annotator = Annotator(open_edited(space, warn), corpus)
    return unknown_clauses(annotator) if unknown else pl.concat(annotator.batches())


def annotated_conllu(lexicon: str | Path, corpora: Corpora, **reading: Unpack[Reading]) -> str:
    """Return the corpus as it is, with each clause's frame, sense and roles in MISC."""
    annotator = Annotator(open_edited(lexicon, warn), corpus_of(corpora, reading))
    return "".join(annotator.conllu())
