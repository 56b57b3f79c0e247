"""The studies of a corpus: groups, attraction, sketches, constructions and features."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

import polars as pl

from lexc.api.inputs import Tabular, analysis_of, corpus_of, paths_of
from lexc.api.rules import Rules, pack_of, warn
from lexc.constructions.heirs import SassMethod
from lexc.constructions.lists import from_corpus, from_file
from lexc.constructions.marks import judge_lists
from lexc.corpus.corpus import Corpora
from lexc.corpus.options import Reading
from lexc.errors import LexcError
from lexc.features.counts import Request, count_features
from lexc.features.feature_files import check_name, join_tables, read_verbs, write_features
from lexc.features.lexicon_frames import frame_features
from lexc.features.occurrences import WINDOW, Occurrences
from lexc.lexicon.headwords import known_category, known_verb
from lexc.lexicon.version import open_version
from lexc.review.waiting_verdicts import open_edited
from lexc.studies import attraction as attractions
from lexc.studies.groups import MIN_CLAUSES, Groups
from lexc.studies.sketches import Sketch

if TYPE_CHECKING:
    from lexc.features.classification import Classification


@Tabular
def compare(
    lexicon: str | Path,
    lemma: str | None = None,
    *,
    between: Sequence[str] = (),
    category: str | None = None,
    min_count: int = MIN_CLAUSES,
    senses: bool = False,
) -> pl.DataFrame:
    """Return the verbs whose frames differ most between the groups, or one verb's frames in each.

    The lexicon was built `by` a key of the metadata. `between` names some of its values. With
    `senses`, those are compared instead, and stand under `frame`.
    """
    version = open_version(lexicon)
    groups = Groups.of_version(version, between)
    if senses:
        groups = groups.by_sense()
    if category or lemma is None:
        groups = groups.of_category(known_category(version, category))
    if lemma is None:
        return groups.ranking_with_examples(min_count)
    return groups.with_examples(groups.frames(known_verb(version, lemma)))


@Tabular
def attraction(lexicon: str | Path, frame: str, other: str | None = None) -> pl.DataFrame:
    """Return how strongly a frame or family attracts each verb, or does so more than an `other`."""
    return attractions.attraction(open_version(lexicon), frame, other)


@Tabular
def sketch(
    lexicon: str | Path,
    lemma: str,
    other: str | None = None,
    *,
    frame: str | None = None,
    category: str | None = None,
    limit: int | None = 10,
    sense: str | None = None,
) -> pl.DataFrame:
    """Return up to `limit` typical fillers of each slot; with an `other` lemma, how they differ."""
    lemmas = [lemma] if other is None else [lemma, other]
    found = Sketch(open_version(lexicon), lemmas, frame, category, sense)
    return found.fillers(limit, warn) if other is None else found.differences(limit, warn)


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
    return judge_lists(paths_of(marked), encoding)


@Tabular
def features(
    rules: Rules,
    corpora: "Corpora | None" = None,
    output: str | Path | None = None,
    *,
    verbs: str | Path | None = None,
    among: str | None = None,
    frames: bool = False,
    tables: Mapping[str, str | Path] | None = None,
    print_table: str | None = None,
    translations: str | Path | None = None,
    aligned_with: tuple[Rules, Corpora] | None = None,
    window: int = WINDOW,
    **reading: Unpack[Reading],
) -> pl.DataFrame:
    """Return a row for each verb, or the table `print_table`; and write it to any `output`.

    With `frames` and no corpus, `rules` is a lexicon, whose accepted entries are counted.
    """
    if output:
        check_name(Path(output))
    if not corpora:
        if not frames or among or tables or print_table or translations or aligned_with:
            raise LexcError("name a corpus", "a lexicon gives only `--frames`, for any `--verbs`")
        listed = read_verbs(Path(verbs).expanduser(), reading.get("encoding")) if verbs else None
        table = frame_features(open_edited(str(rules), warn), listed)
        if output:
            write_features(table, Path(output).expanduser(), Request(verbs).files)
        return table
    tokens = Occurrences(pack_of(rules), corpus_of(corpora, reading), among)
    other = aligned_with and Occurrences(
        pack_of(aligned_with[0]), corpus_of(aligned_with[1], reading)
    )
    request = Request(verbs, frames, tables or {}, translations, other, window)
    tokens.check_tables([print_table] if print_table else [])
    table = (
        tokens.tables(request.tables)[print_table]
        if print_table
        else count_features(tokens, request)
    )
    if output:
        write_features(table, Path(output).expanduser(), request.files)
    return table


def classify(
    tables: str | Path | Sequence[str | Path],
    *,
    model: Literal["tree", "logistic", "forest"] = "tree",
    folds: int | None = 8,
    repeats: int = 50,
    features: Sequence[str] = (),
    freq: bool = False,
    search: bool = False,
    ablation: bool = False,
    groups: Mapping[str, Sequence[str]] | None = None,
    seed: int = 0,
    encoding: str | None = None,
) -> "Classification":
    """Classify verbs by their features. `folds=None` is leave-one-out."""
    # These load scikit-learn, which no other study needs.
    from lexc.features.classification import Classification
    from lexc.features.classifier import Folds, Learner

    freq = freq or "freq" in features
    data = join_tables(paths_of(tables), warn, with_frequency=freq, encoding=encoding)
    data = data.only(features) if features else data
    tried = data.groups(groups or {}) if ablation or groups else None
    learner = Learner(model, search, seed)
    return Classification(data, learner, Folds(folds, repeats, seed), tried, warn)
