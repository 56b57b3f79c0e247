"""What users' templates can show. The bundled pages have the same from their data files."""

from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from lexc.lexicon.examples import with_phrases
from lexc.lexicon.headwords import ranked_examples
from lexc.lexicon.version import Version
from lexc.match.entry_key import PRINTED_ENTRY
from lexc.report.examples import WORD_COLUMNS, example_data
from lexc.report.frames import takers
from lexc.report.headwords import Headwords, headword_rows
from lexc.report.rules import counted_rules, rule_clauses
from lexc.report.sentences import example_html, sentence_html

Record = dict[str, Any]
_VERBS_AT_ONCE = 5000


def listed_values(version: Version) -> dict[str, Callable[[], object]]:
    """These are long, so they are made only for a template that names them."""
    accepted = pl.col("accepted")
    return {
        "verbs": lambda: headword_rows(version.entries).to_dicts(),
        "frames": lambda: _frames(takers(version).filter(accepted)),
        "unclassified": lambda: _frames(takers(version).filter(~accepted, ~pl.col("classified"))),
        "rules": lambda: counted_rules(version),
        "examples": lambda: _rule_examples(version),
    }


def _frames(verbs: pl.DataFrame) -> list[Record]:
    """A frame has a `family` only if all its verbs agree."""
    family = pl.when(pl.n_unique("family") == 1).then(pl.first("family"))
    return (
        verbs.group_by("frame")
        .agg(pl.sum("count"), family=family, verbs=pl.struct("lemma", "count", "own"))
        .sort("count", "frame", descending=[True, False])
        .to_dicts()
    )


def _with_html(version: Version, clauses: pl.DataFrame) -> pl.DataFrame:
    words = version.words(clauses["digest"], WORD_COLUMNS)
    data = example_data(clauses, words).to_struct("data")
    return with_phrases(clauses, words).with_columns(data).with_columns(html=example_html())


def _rule_examples(version: Version) -> dict[str, list[Record]]:
    shown = _with_html(version, rule_clauses(version)).explode("of_rules")
    example = pl.struct("html", *PRINTED_ENTRY, "rejected_by")
    return dict(shown.group_by("of_rules").agg(example).iter_rows())


def verb_values(version: Version) -> Iterator[Record]:
    """Yield the values of each verb's own page, a batch in memory at a time."""
    lemmas = version.entries["lemma"].unique(maintain_order=True)
    pages = Headwords(version)
    for start in range(0, len(lemmas), _VERBS_AT_ONCE):
        batch = lemmas.slice(start, _VERBS_AT_ONCE)
        test = pl.col("lemma").is_in(batch.implode())
        tables = pages.tables(test)
        tables["entries"] = _entries(version, test, tables["fillers"])
        if "constructions" in tables:
            html = sentence_html(pl.element().struct.field("phrases"))
            own = tables["constructions"].with_columns(pl.col("examples").list.eval(html))
            tables["constructions"] = own
        by_lemma = {
            name: tables[name].rows_by_key("lemma", named=True) if name in tables else {}
            for name in ("entries", "alternations", "constructions", "markers", "links")
        }
        for lemma in batch:
            yield {"lemma": lemma} | {n: own.get(lemma, []) for n, own in by_lemma.items()}


def _entries(version: Version, test: pl.Expr, fillers: pl.DataFrame) -> pl.DataFrame:
    clauses, _ = ranked_examples(version, test)
    examples = _with_html(version, clauses).group_by(PRINTED_ENTRY).agg(examples="html")
    slots = (
        fillers.sort("position").group_by(PRINTED_ENTRY).agg(fillers=pl.struct("position", "words"))
    )
    return (
        version.entries.filter(test)
        .join(examples, PRINTED_ENTRY, "left", nulls_equal=True, maintain_order="left")
        .join(slots, PRINTED_ENTRY, "left", nulls_equal=True, maintain_order="left")
        .with_columns(pl.col("examples", "fillers").fill_null([]))
    )
