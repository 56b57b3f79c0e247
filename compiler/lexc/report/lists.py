"""The data of the pages that list the frames, the rules and the constructions."""

from collections.abc import Iterator

import polars as pl

from lexc.lexicon.manifest import RuleRecord
from lexc.lexicon.version import Version
from lexc.match.entry_key import PRINTED_ENTRY
from lexc.model.frames import VERB_POSITION
from lexc.report.data_files import DataFile, data_file, in_parts
from lexc.report.examples import stored_examples
from lexc.report.pages import slug
from lexc.studies.attraction import with_g2
from lexc.word_forms import han_variants

_VERBS_IN_A_PART = 5000
_COUNT = pl.col("count")
_ACCEPTED = pl.col("accepted")


def takers(version: Version) -> pl.DataFrame:
    """A row for each `frame` and verb. A frame of a bilingual lexicon sums several `own` ones."""
    entries = version.entries.select(
        *(*PRINTED_ENTRY, "category", "count", "verb_count", "accepted", "classified", "family"),
        own="frame",
    ).sort(-_COUNT, "lemma")
    if version.frames_by == "frame":
        return entries
    key = [*PRINTED_ENTRY, "accepted"]
    entries = entries.with_columns(frame="family", family=pl.lit(None, pl.String))
    summed = entries.with_columns(_COUNT.sum().over(key)).unique(key, keep="first")
    return summed.sort(-_COUNT, "lemma")


def frame_rows(verbs: pl.DataFrame) -> pl.DataFrame:
    """Sum up each frame: its `families`, and the `verbs` and `count` of its accepted entries."""
    families = (
        verbs.filter(_ACCEPTED, pl.col("family").is_not_null())
        .group_by("frame", "family")
        .len("verbs")
        .sort("verbs", "family", descending=[True, False])
        .group_by("frame")
        .agg(families=pl.struct("family", "verbs"))
    )
    return (
        verbs.group_by("frame")
        .agg(
            pl.first("category"),
            pl.any("classified"),
            _COUNT.filter(_ACCEPTED).sum(),
            verbs=_ACCEPTED.sum(),
            commonest=pl.col("lemma").filter(_ACCEPTED).head(3),
            other_count=_COUNT.filter(~_ACCEPTED).sum(),
            other_verbs=(~_ACCEPTED).sum(),
        )
        .join(families, on="frame", how="left")
        .sort("count", "other_count", "frame", descending=[True, True, False])
    )


def _with_attraction(verbs: pl.DataFrame) -> pl.DataFrame:
    """The same figures as `lexc attraction` gives."""
    counts = verbs.with_columns(
        observed="count", total="verb_count", clauses=_COUNT.sum().over("category")
    )
    scores = with_g2(counts, "frame").select(pl.col("expected", "g2").round(2).fill_nan(None))
    return verbs.hstack(scores)


def frame_files(version: Version, verbs: pl.DataFrame, rows: pl.DataFrame) -> Iterator[DataFile]:
    anchors = pl.Series("anchor", list(map(slug, rows["frame"])), pl.String)
    variants = han_variants(verbs["lemma"])
    yield data_file("frames", frames=rows.with_columns(anchors), variants=variants)
    scored = verbs if version.manifest.bilingual else _with_attraction(verbs)
    sizes = verbs.group_by("frame").len()
    yield from in_parts(
        "takers", sizes, _VERBS_IN_A_PART, lambda test: {"verbs": scored.filter(test)}
    )


def counted_rules(version: Version) -> list[RuleRecord]:
    """Return the rules. If no predicate of a side has hits, they were not counted, so None."""
    predicates = [rule for rule in version.rules if rule.kind == "predicate"]
    counted = {rule.name.partition("/")[0] for rule in predicates if rule.hits}
    if not (version.manifest.bilingual and counted):
        return version.rules
    return [
        rule.model_copy(update={"hits": None})
        if rule.kind == "predicate" and rule.name.partition("/")[0] not in counted
        else rule
        for rule in version.rules
    ]


def rule_clauses(version: Version) -> pl.DataFrame:
    return version.examples(pl.col("of_rules").list.len() > 0)


def rule_file(version: Version) -> DataFile:
    return data_file(
        "rules",
        rules=[rule.model_dump(exclude={"digest"}) for rule in counted_rules(version)],
        examples=stored_examples(version, rule_clauses(version), "of_rules"),
    )


def with_fixed_words(version: Version) -> pl.DataFrame | None:
    """The constructions that fix a word, the likeliest idioms first."""
    if version.constructions is None:
        return None
    return version.constructions.filter(pl.col("fixed") > 0).rename({"verb": "lemma"})


def construction_file(constructions: pl.DataFrame) -> DataFile:
    """List the constructions, with the `forms` of their verb and fixed words for the search."""
    numbered = constructions.with_row_index()
    fixed = pl.col("slots").list.eval(pl.element().struct.field("filler")).list.drop_nulls()
    phrases = pl.col("examples").list.eval(pl.element().struct.field("phrases").explode())
    starts = fixed.list.eval(pl.element().str.to_lowercase().str.head(1))
    # A phrase does not say which of its words is the head, but an inflection keeps the start.
    forms = (
        numbered.select("index", starts=starts, phrase=phrases)
        .explode("phrase")
        .unnest("phrase")
        .drop_nulls("type")
        .with_columns(pl.col("text").str.to_lowercase().str.extract_all(r"\w+"))
        .explode("text")
        .filter((pl.col("type") == VERB_POSITION) | pl.col("text").str.head(1).is_in("starts"))
        .group_by("index")
        .agg(forms=pl.col("text").unique().sort().str.join(" "))
    )
    rows = numbered.join(forms, "index", "left", maintain_order="left").drop("index", "examples")
    variants = han_variants(rows["construction"])
    return data_file("constructions", constructions=rows, variants=variants)
