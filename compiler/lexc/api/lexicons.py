"""Build a lexicon, read and compare its versions, and score it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import polars as pl

from lexc.api.inputs import Tabular, analysis_of, corpus_of
from lexc.api.rules import Categories, Rules, category_names, pack_of, warn
from lexc.builds.build import Build, build_recipe, changed_recipe, put_inputs, report_with_changes
from lexc.corpus.corpus import Corpora
from lexc.corpus.options import Reading
from lexc.dataframes import PandasFrame, to_pandas
from lexc.diff.changes import compare
from lexc.diff.comparison import Comparison
from lexc.errors import LexcError
from lexc.evaluation.gold import gold_for, rule_precision
from lexc.evaluation.scores import Evaluation, Scores, filter_scores, plot_filters
from lexc.formats.jsonl import label_counts
from lexc.lexicon.headwords import (
    EXAMPLE_COLUMNS,
    entry_examples,
    frame_totals,
    known_verb,
    marker_table,
    selected_entries,
)
from lexc.lexicon.sentences import all_sentences
from lexc.lexicon.version import DEFAULT_FOLDER, Version, open_version
from lexc.match.entry_key import PRINTED_ENTRY
from lexc.review.answers import Teacher
from lexc.senses.counts import with_senses
from lexc.valency import plausibility
from lexc.valency.evidence import EVIDENCE, write_evidence


def build(
    rules: Rules | None = None,
    corpora: Corpora = (),
    output: str | Path | None = None,
    *,
    filter: str | None = None,
    constructions: bool | None = None,
    categories: Categories = None,
    by: str | None = None,
    dictionary: str | Path | None = None,
    message: str | None = None,
    report: bool = True,
    **reading: Unpack[Reading],
) -> Build:
    """Put what is given into the recipe at `output`, keep the rest, and build from it."""
    pack = None if rules is None else pack_of(rules)
    corpus = corpus_of(corpora, reading)
    folder = output or (pack and DEFAULT_FOLDER / pack.name)
    if not folder:
        raise LexcError("name the rules and a corpus, or the lexicon to build again")
    is_bilingual = False if pack or corpus.named else None
    with changed_recipe(Path(folder).expanduser(), filter, is_bilingual=is_bilingual) as recipe:
        put_inputs(recipe, pack, corpus)
        recipe.update(constructions=constructions, by=by, dictionary=dictionary)
        recipe.update(categories=category_names(categories) or None)
        return build_recipe(recipe, message, report, corpus.reading)


def entries(lexicon: str | Path, *, all: bool = False) -> PandasFrame:
    """Return the accepted entries, or with `all` those filtered out too."""
    version = open_version(lexicon)
    frame = to_pandas(with_senses(selected_entries(version, include_filtered=all), version))
    frame["labels"] = frame["labels"].map(label_counts)
    return frame


@Tabular
def alternations(lexicon: str | Path) -> pl.DataFrame:
    """Return a row for each pair of accepted frames in which a verb shows an alternation."""
    return open_version(lexicon).alternations


@Tabular
def frames(lexicon: str | Path, *, all: bool = False) -> pl.DataFrame:
    """Return each frame, or each frame pair without its markers, over all verbs."""
    return frame_totals(open_version(lexicon), include_filtered=all)


@Tabular
def examples(lexicon: str | Path, verb: str | None = None) -> pl.DataFrame:
    """Return the sentences that a version keeps for each entry, of one verb or of all."""
    found = entry_examples(open_version(lexicon), verb)
    return found.select(EXAMPLE_COLUMNS).sort(PRINTED_ENTRY, maintain_order=True)


def like_verbs(lexicon: str | Path, verb: str) -> list[str]:
    """Return the verbs whose frames are most like this one's, nearest first."""
    version = open_version(lexicon)
    return plausibility.like_verbs(version.verb_entries, known_verb(version, verb))


@Tabular
def sentences(lexicon: str | Path, verb: str, frame: str | None = None) -> pl.DataFrame:
    """Return every clause of a verb, or of one of its frames, with its text, in corpus order."""
    found = all_sentences(open_version(lexicon), verb, frame)
    return found.select(*EXAMPLE_COLUMNS, "phrases")


def diff(before: str | Path, after: str | Path | None = None) -> Comparison:
    """Compare two versions, or one with the one before it."""
    later = open_version(before if after is None else after)
    earlier = later.previous if after is None else open_version(before)
    if not earlier:
        raise LexcError(f"{later} is the first version", "name a second lexicon to compare with")
    return Comparison(compare(earlier, later))


def report(lexicon: str | Path, output: str | Path | None = None) -> Path:
    """Write a version's HTML report, and return its first page."""
    folder = Path(output).expanduser() if output else None
    return report_with_changes(open_version(lexicon), folder=folder)


def _of_one_language(lexicon: str | Path) -> Version:
    version = open_version(lexicon)
    version.require_one_language("arguments are decided in each language: name a lexicon of one")
    return version


@Tabular
def evidence(
    lexicon: str | Path, verb: str | None = None, output: str | Path | None = None
) -> pl.DataFrame:
    """Return what was decided of each verb and marker. `output` gets all the counts behind that."""
    version = _of_one_language(lexicon)
    table = marker_table(version, verb)
    counts = version.table(EVIDENCE) if output else None
    if output and counts is not None:
        write_evidence(counts, Path(output).expanduser())
    return table


def teacher(lexicon: str | Path) -> Teacher:
    """Return an object that gives `questions`, and can `record` their answers."""
    return Teacher(_of_one_language(lexicon))


@dataclass(frozen=True)
class Evaluated:
    scores: Scores
    misses: PandasFrame


def evaluate(
    lexicon: str | Path,
    gold: str | Path,
    *,
    min_count: int = 1,
    ignore_markers: bool = False,
    encoding: str | None = None,
) -> Evaluated:
    """Score the accepted entries, and list the errors, worst first."""
    entries = open_version(lexicon).verb_entries
    evaluation = Evaluation(gold_for(entries, gold, warn, encoding), min_count, ignore_markers)
    return Evaluated(evaluation.scores(entries), to_pandas(evaluation.misses(entries)))


@Tabular
def compare_filters(
    lexicon: str | Path,
    gold: str | Path,
    *,
    min_count: int = 1,
    ignore_markers: bool = False,
    plot: str | Path | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Return the scores that each filter would give, at several thresholds."""
    version = open_version(lexicon)
    standard = gold_for(version.verb_entries, gold, warn, encoding)
    evaluation = Evaluation(standard, min_count, ignore_markers)
    table = filter_scores(version, evaluation)
    if plot:
        plot_filters(table, Path(plot))
    return table.drop("family", "threshold")


@Tabular
def evaluate_rules(rules: Rules, corpus: Corpora, **reading: Unpack[Reading]) -> pl.DataFrame:
    """Return each slot and adjunct rule's precision on a corpus with gold arguments."""
    return rule_precision(analysis_of(rules, corpus, reading))
