"""A version's entries in the order in which they repay a lexicographer's time."""

from collections.abc import Collection

import polars as pl

from lexc.lexicon.examples import with_phrases
from lexc.lexicon.good_examples import citation, is_cited
from lexc.lexicon.headwords import known_verb, ranked_examples
from lexc.lexicon.version import Version
from lexc.match.entry_key import PRINTED_ENTRY, keys_of
from lexc.review.waiting_verdicts import current_verdicts, waiting_verdicts

_EVIDENCE = (
    *("category", "count", "verb_count", "share", "documents", "certainty", "attestation"),
    *("accepted", "reason"),
)
_SAID = ("decision", "note", "gloss", "merge", "reviewer", "date", "review", "unsettled")
# A frame with this share of its verb's clauses could well be a mistake of the trees.
_NOISE = 0.01
_DOUBT = (
    pl.when(~pl.col("accepted"))
    .then(1.0)
    .otherwise(
        pl.max_horizontal(
            1 - pl.col("certainty"),
            _NOISE / (_NOISE + pl.col("share_low")),
            0.5 / pl.col("count").clip(1),
        )
    )
)


def review_queue(
    version: Version,
    lemmas: Collection[str] = (),
    limit: int | None = None,
    examples: int = 3,
    *,
    undecided: bool = False,
) -> pl.DataFrame:
    """Verdicts in doubt come first and settled ones last; between them, doubt times frequency."""
    verdicts = current_verdicts(version)
    waiting = waiting_verdicts(version, verdicts)
    said = pl.DataFrame(
        [(*v.key, *(getattr(v, name) for name in _SAID)) for v in verdicts],
        dict.fromkeys([*PRINTED_ENTRY, *_SAID], pl.String)
        | {"date": pl.Date, "unsettled": pl.List(pl.String)},
        orient="row",
    )
    entries = version.entries
    if lemmas:
        known = [
            o for one in lemmas for o in version.headwords_with(one) or [known_verb(version, one)]
        ]
        entries = entries.filter(pl.col("lemma").is_in(known))
    is_settled = pl.col("decision").is_not_null() & pl.col("review").is_null()
    found = (
        entries.select(*PRINTED_ENTRY, *_EVIDENCE, doubt=_DOUBT.round(3))
        .join(said, PRINTED_ENTRY, "left", nulls_equal=True, maintain_order="left")
        .filter(~(is_settled & undecided))
        .sort(
            pl.col("review").is_null(),
            is_settled,
            -pl.col("doubt") * pl.col("count").log1p(),
            -pl.col("verb_count"),
            maintain_order=True,
        )
        .slice(0, limit)
    )
    is_waiting = [key in waiting for key in keys_of(found)]
    is_listed = pl.col("lemma").is_in(found["lemma"].unique().implode())
    ranked, words = ranked_examples(version, is_listed, ~is_cited(verdicts, "ban"))
    ranked = ranked.with_columns(pinned=is_cited(verdicts, "pin")).join(
        found, PRINTED_ENTRY, "semi", nulls_equal=True, maintain_order="left"
    )
    ranked = ranked.sort(~pl.col("pinned"), maintain_order=True)
    ranked = with_phrases(
        ranked.filter(pl.int_range(pl.len()).over(PRINTED_ENTRY) < examples), words
    )
    cited = pl.Series(list(map(citation, ranked["sent_id"], ranked["priority"])), dtype=pl.String)
    example = pl.struct("text", "phrases", "sent_id", "file", "citation", "pinned")
    lists = ranked.with_columns(citation=cited).group_by(PRINTED_ENTRY).agg(examples=example)
    return found.join(
        lists, PRINTED_ENTRY, "left", nulls_equal=True, maintain_order="left"
    ).with_columns(
        pl.col("examples", "unsettled").fill_null([]),
        waiting=pl.Series(is_waiting, dtype=pl.Boolean),
    )
