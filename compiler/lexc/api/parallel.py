"""Parallel corpora, bilingual lexicons, and what a lexicon can weigh or choose."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import polars as pl

from lexc.api.inputs import Tabular, checked, corpus_of
from lexc.api.rules import Rules, pack_of, warn
from lexc.bilingual import translations as translated
from lexc.bilingual.alignment import Alignment, Parallel, side_corpora
from lexc.bilingual.contents import put_sides
from lexc.bilingual.pairs import SIDES, open_bilingual
from lexc.bilingual.reranker import RerankMethod, reranked
from lexc.bilingual.sides import PairBy
from lexc.bilingual.weights import pair_weights
from lexc.builds.build import Build, build_recipe, changed_recipe
from lexc.corpus.corpus import Corpora
from lexc.corpus.options import Reading
from lexc.errors import LexcError
from lexc.lexicon.headwords import known_verb
from lexc.lexicon.version import open_version
from lexc.model.packs import find_pack
from lexc.review.waiting_verdicts import open_edited


def _parallel(
    rules: Sequence[Rules],
    corpora: Sequence[Corpora],
    dictionary: str | Path | None,
    correspondences: str | Path | None,
    pair_by: PairBy | None,
    parsers: Sequence[str],
    schemes: Sequence[str],
    reading: Reading,
) -> Parallel:
    if reading.get("parser") or reading.get("scheme"):
        raise LexcError("each side has its own parser and scheme", "give `parsers` or `schemes`")
    return Parallel(
        list(map(pack_of, rules)),
        side_corpora(corpora, parsers, schemes, checked(reading)),
        Path(dictionary).expanduser() if dictionary else None,
        find_pack(correspondences) if correspondences else None,
        pair_by,
    )


@Tabular
def align(
    rules_a: Rules,
    corpus_a: Corpora,
    rules_b: Rules,
    corpus_b: Corpora,
    dictionary: str | Path | None = None,
    *,
    correspondences: str | Path | None = None,
    pair_by: PairBy | None = None,
    parsers: Sequence[str] = (),
    schemes: Sequence[str] = (),
    **reading: Unpack[Reading],
) -> pl.DataFrame:
    """Return a row for each pair of parallel predicates. `embeddings` spare a dictionary."""
    sides = (rules_a, rules_b), (corpus_a, corpus_b)
    inputs = _parallel(*sides, dictionary, correspondences, pair_by, parsers, schemes, reading)
    return Alignment(inputs).records().unnest(*SIDES, separator=".")


def build_bilingual(
    rules: Sequence[Rules],
    corpora: Sequence[Corpora],
    dictionary: str | Path | None,
    output: str | Path,
    *,
    correspondences: str | Path | None = None,
    pair_by: PairBy | None = None,
    parsers: Sequence[str] = (),
    schemes: Sequence[str] = (),
    filter: str | None = None,
    message: str | None = None,
    report: bool = True,
    **reading: Unpack[Reading],
) -> Build:
    """Build a bilingual lexicon. `rules` and `corpora` have two members each."""
    inputs = _parallel(
        rules, corpora, dictionary, correspondences, pair_by, parsers, schemes, reading
    )
    with changed_recipe(Path(output).expanduser(), filter, is_bilingual=True) as recipe:
        put_sides(recipe, inputs, [side.kept_in(recipe.folder) for side in inputs.corpora])
        return build_recipe(recipe, message, report, checked(reading))


@Tabular
def translations(lexicon: str | Path, verb: str) -> pl.DataFrame:
    """Return a verb's translations by sense, from the bilingual lexicons in the same folder."""
    version = open_edited(lexicon, warn)
    return translated.translations(version, known_verb(version, verb))


def weight(lexicon: str | Path, lam: float = 0.67, lines: str | Path | None = None) -> list[float]:
    """Return a weight for each sentence pair, or for each line of the text that was parsed."""
    text = Path(lines).expanduser() if lines else None
    return pair_weights(open_bilingual(lexicon), lam, text).to_list()


@Tabular
def rerank(
    lexicon: str | Path,
    candidates: Corpora,
    method: RerankMethod = "overlap",
    rules: Rules | None = None,
    **reading: Unpack[Reading],
) -> pl.DataFrame:
    """Return the chosen parse of each sentence, with its `rank` in the parser's order."""
    corpus = corpus_of(candidates, reading, may_repeat=True)
    return reranked(
        open_version(lexicon), corpus, method, None if rules is None else pack_of(rules)
    )
