"""What users' templates can show, beyond what the bundled ones need.

The bundled pages draw all this from their data files, so it is made only on demand. The lists are
`Deferred`, and the values of `verb.html` and `changes.html` go to a user's template of that name.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import polars as pl

from lexc.lexicon.examples import with_phrases
from lexc.lexicon.headwords import ranked_examples
from lexc.lexicon.version import Version
from lexc.match.entry_key import PRINTED_ENTRY
from lexc.report.changes import Changes
from lexc.report.examples import WORD_COLUMNS, example_data, example_html, sentence_html
from lexc.report.headwords import Headwords, headword_rows
from lexc.report.lists import counted_rules, rule_clauses, takers
from lexc.report.pages import Deferred

Record = dict[str, Any]
_VERBS_AT_ONCE = 5000


def listed_values(version: Version) -> dict[str, Deferred]:
    """Return the lists that the overview and the pages of verbs, frames and rules can show."""
    accepted = pl.col("accepted")
    unclassified = ~accepted & ~pl.col("classified")
    return {
        "verbs": Deferred(lambda: headword_rows(version.entries).to_dicts()),
        "frames": Deferred(lambda: _frames(takers(version).filter(accepted))),
        "unclassified": Deferred(lambda: _frames(takers(version).filter(unclassified))),
        "rules": Deferred(lambda: counted_rules(version)),
        "examples": Deferred(lambda: _rule_examples(version)),
    }


def change_values(changes: Changes, report_of: Version | None) -> Record:
    """Return the values of the page of changes. `linked` are the lemmas that have a page."""
    return {
        "groups": changes.groups,
        "constructions": changes.constructions.to_dicts(),
        "idle": changes.idle,
        "verbs": {
            "gained": changes.verbs.filter("gained").to_dicts(),
            "lost": changes.verbs.filter(gained=False).to_dicts(),
        },
        "changes": changes.entries.to_dicts(),
        "counts": Counter(changes.entries["status"].to_list()),
        "total": len(changes.entries),
        "significant": changes.entries["significant"].sum(),
        "linked": set(report_of.entries["lemma"]) if report_of else set(),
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
            examples = pl.col("examples").list.eval(html)
            tables["constructions"] = tables["constructions"].with_columns(examples)
        by_lemma = {
            name: tables[name].rows_by_key("lemma", named=True) if name in tables else {}
            for name in ("entries", "alternations", "constructions", "markers", "links")
        }
        for lemma in batch:
            yield {"lemma": lemma} | {n: rows.get(lemma, []) for n, rows in by_lemma.items()}


def _entries(version: Version, test: pl.Expr, fillers: pl.DataFrame) -> pl.DataFrame:
    clauses, _ = ranked_examples(version, test)
    examples = _with_html(version, clauses).group_by(PRINTED_ENTRY).agg(examples="html")
    slot = pl.struct("position", "words")
    slots = fillers.sort("position").group_by(PRINTED_ENTRY).agg(fillers=slot)
    return (
        version.entries.filter(test)
        .join(examples, PRINTED_ENTRY, "left", nulls_equal=True, maintain_order="left")
        .join(slots, PRINTED_ENTRY, "left", nulls_equal=True, maintain_order="left")
        .with_columns(pl.col("examples", "fillers").fill_null([]))
    )
