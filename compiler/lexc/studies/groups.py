"""Compare genres, speakers or periods: how each verb's frames differ between them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from lexc.errors import LexcError, did_you_mean, listed
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.snapshot import Snapshot
from lexc.lexicon.version import GROUPS, SENSES, Version
from lexc.match.entry_key import HEADWORD, PRINTED_LEMMA_FRAME
from lexc.match.frame_columns import BY_CATEGORY, CATEGORY, FRAME
from lexc.system.shell import shell_command
from lexc.valency.dispersion import NO_VALUE
from lexc.valency.statistics import FALSE_DISCOVERY_RATE, adjusted_for_many

MIN_CLAUSES = 20
# With fewer clauses in a row or a column of a verb's table, one of them could pass for an effect.
_ENOUGH_TO_TEST = 5
_COUNT, _RESIDUAL = pl.col("count"), pl.col("residual")
_FIGURES = ["share", "observed", "total"]
_CELL = [*PRINTED_LEMMA_FRAME, "group"]


@dataclass(frozen=True)
class Groups:
    """`counts` has the `count` of each `lemma`, `category` and `frame` in each `group`.

    Each of the `sources` is a version, and what names the group that one of its examples shows.
    """

    counts: pl.DataFrame
    sources: Sequence[tuple[Version, pl.Expr]]

    @classmethod
    def of_version(cls, version: Version, between: Sequence[str] = ()) -> Self:
        version.require_one_language("compare a lexicon of one of its languages")
        counts = version.table(GROUPS)
        if counts is None:
            command = shell_command("lexc", "build", "-o", version.lexicon, "--by", "meta.genre")
            raise LexcError(
                f"{version} keeps no counts by metadata",
                f"name a key, as in: {command}",
            )
        known = counts["group"].unique().sort()
        between = [unicodedata.normalize("NFC", name) for name in between]
        for name in (name for name in between if name not in known):
            hints = did_you_mean(name, known) or [f"there are {listed(known, 30)}"]
            raise LexcError(f"no `{version.manifest.by}` of {version} is `{name}`", *hints)
        counts = counts.filter(pl.col("group").is_in(between) if between else True)
        named = counts.select("lemma", CATEGORY, FRAME, "group", "count")
        return cls(named, [(version, pl.col("of_group"))])

    def by_sense(self) -> Self:
        """Count the verbs that have senses by those. `frame` then holds the name of one."""
        ((version, _),) = self.sources
        clauses = version.table(SENSES)
        if clauses is None:
            raise LexcError(f"{version} has no senses", "`lexc senses` helps to declare them")
        by = str(version.manifest.by)
        parts = []
        for (shard,), own in clauses.group_by("shard"):
            sentences = version.clauses.read(shard, "clauses", ["sentence"])[own["clause"]]
            groups = version.clauses.read(shard, "sentences", [by])[sentences["sentence"]]
            parts.append(
                own.select("lemma", CATEGORY, frame="sense", group=groups[by].fill_null(NO_VALUE))
            )
        cell = [*HEADWORD, "group"]
        every = pl.concat(parts or [self.counts.clear().drop("count")])
        counts = every.group_by(*cell, "frame").agg(count=pl.len().cast(pl.Int64))
        counts = counts.join(self.counts, cell, "semi")
        taken = counts.select(*cell, -_COUNT)
        totals = self.counts.join(counts, HEADWORD, "semi").select(*cell, "count")
        rest = pl.concat([totals, taken]).group_by(cell).sum().filter(_COUNT > 0)
        rest = rest.with_columns(frame=pl.lit("(no sense)"))
        return replace(self, counts=pl.concat([counts, rest], how="diagonal"), sources=[])

    @classmethod
    def of_versions(cls, versions: dict[str, Snapshot]) -> Self:
        counts = (
            version.entries.filter(_COUNT > 0).select(
                *HEADWORD, "frame", pl.lit(name).alias("group"), "count"
            )
            for name, version in versions.items()
        )
        sources = [
            (version, pl.when("of_entry").then(pl.lit(name)))
            for name, version in versions.items()
            # Only a stored version has chosen its examples.
            if isinstance(version, Version)
        ]
        return cls(pl.concat(counts), sources)

    def of_category(self, category: str) -> Self:
        return replace(self, counts=self.counts.filter(category=category))

    def frames(self, lemma: str | None = None) -> pl.DataFrame:
        """Add each count's `share` of its verb's `total` in the group, and its `residual`."""
        counts = self.counts if lemma is None else self.counts.filter(lemma=lemma)
        cells = _with_residuals(counts).drop("all")
        order = (-_COUNT.sum().over(*HEADWORD, name) for name in ("frame", "group"))
        return cells.sort("lemma", BY_CATEGORY, next(order), "frame", next(order), "group")

    def ranking(self, min_count: int = MIN_CLAUSES) -> pl.DataFrame:
        """Return the verbs whose frames differ most: those beyond chance first, by `effect`.

        `frame` is much used in `group`, where `other_group` has `other_frame` instead. Its `share`
        in each is the clauses `observed` with it, over the verb's `total` there.
        """
        counts = self.counts.filter(_COUNT.sum().over(HEADWORD) >= min_count)
        # Rare frames are taken together, and so are small groups. If still too few, they go.
        for name in ("group", "frame"):
            is_enough = _COUNT.sum().over(*HEADWORD, name) >= _ENOUGH_TO_TEST
            pooled = pl.when(is_enough).then(name).otherwise(pl.lit(""))
            counts = counts.with_columns(pooled).filter(is_enough)
        cells = _with_residuals(counts.group_by(*HEADWORD, "frame", "group").agg(_COUNT.sum()))
        # Only the test leaves clauses out. Counts and shares are of all the verb's clauses.
        sizes = self.counts.group_by(HEADWORD).agg(_COUNT.sum())
        tests = _tested(cells).update(sizes, on=HEADWORD)
        shares = _with_residuals(self.counts).select(*_CELL, "total", "share", observed="count")
        named = cells.select(*HEADWORD, "frame", "group", "residual").join(shares, on=_CELL)
        named = named.sort(-_RESIDUAL.round(9), "frame", "group")
        named = named.filter(pl.col("group").n_unique().over(HEADWORD) > 1)
        most = named.unique(HEADWORD, keep="first").select(*HEADWORD, "frame", "group", *_FIGURES)
        # Where the large groups all agree, only a small one can show the difference.
        small = shares.join(named, on=_CELL, how="anti").sort(-pl.col("share"), "total", "group")
        rivals = pl.concat([small, named.select(small.columns)])
        usual = most.select(*HEADWORD, "frame", usual="share", own="group")
        least = (
            rivals.join(usual, on=PRINTED_LEMMA_FRAME, maintain_order="left")
            .filter(pl.col("group") != pl.col("own"))
            .sort(pl.col("share") < pl.col("usual"), maintain_order=True)
            .unique(HEADWORD, keep="last")
            .select(*HEADWORD, "group", pl.col(_FIGURES).name.prefix("other_"))
        )
        instead = (
            self.counts.join(least, on=[*HEADWORD, "group"])
            .join(most, on=PRINTED_LEMMA_FRAME, how="anti")
            .sort(-_COUNT, "frame")
            .unique(HEADWORD, keep="first")
            .select(*HEADWORD, other_frame="frame")
        )
        return (
            tests.join(most, on=HEADWORD)
            .join(least.rename({"group": "other_group"}), on=HEADWORD)
            .join(instead, on=HEADWORD, how="left")
            .sort(
                ~pl.col("significant"),
                -pl.col("effect").round(9),
                -pl.col("chi2").round(9),
                *HEADWORD,
            )
        )

    def with_examples(self, table: pl.DataFrame, prefix: str = "") -> pl.DataFrame:
        """Add an `example` for each `frame` and `group`. All these names start with `prefix`."""
        key = ["lemma", f"{prefix}frame", f"{prefix}group"]
        wanted, found = table.select(key).rename(dict(zip(key, _CELL, strict=True))), []
        for version, group in self.sources:
            is_wanted = pl.col("lemma").is_in(wanted["lemma"].implode())
            clauses = version.examples(is_wanted, pl.col("rejected_by").is_null()).with_columns(
                group=group
            )
            clauses = clauses.join(wanted, _CELL, "semi", maintain_order="left").unique(
                _CELL, keep="first"
            )
            shown = with_phrases(clauses, version.words(clauses["digest"]))
            found.append(shown.select(*_CELL, "sent_id", "phrases", example="text"))
        none = wanted.clear().with_columns(sent_id=None, phrases=None, example=None)
        examples = pl.concat(found or [none]).select(
            "lemma", pl.exclude("lemma").name.prefix(prefix)
        )
        return table.join(examples, on=key, how="left", maintain_order="left")

    def ranking_with_examples(
        self, min_count: int = MIN_CLAUSES, limit: int | None = None
    ) -> pl.DataFrame:
        return self.with_examples(self.with_examples(self.ranking(min_count)[:limit]), "other_")


def _with_residuals(counts: pl.DataFrame) -> pl.DataFrame:
    """Fill each verb's table of frames and groups with zeros, and add Pearson's residuals."""
    frames = counts.group_by(*HEADWORD, "frame").agg(of_frame=_COUNT.sum())
    groups = counts.group_by(*HEADWORD, "group").agg(total=_COUNT.sum())
    cells = frames.join(groups, on=HEADWORD).join(counts, [*HEADWORD, "frame", "group"], "left")
    cells = cells.with_columns(_COUNT.fill_null(0), all=_COUNT.sum().over(HEADWORD))
    expected = pl.col("of_frame") * pl.col("total") / pl.col("all")
    return cells.select(
        *(*HEADWORD, "frame", "group", "count", "total", "all"),
        share=_COUNT / pl.col("total"),
        residual=(_COUNT - expected) / expected.sqrt(),
    )


def _tested(cells: pl.DataFrame) -> pl.DataFrame:
    """The `effect` is Cramér's V with Bergsma's correction, without which rare verbs would lead."""
    from scipy.special import chdtrc

    tests = (
        cells.sort("frame", "group")
        .group_by(HEADWORD)
        .agg(
            _COUNT.sum(),
            chi2=(_RESIDUAL**2).sum(),
            rows=pl.n_unique("frame"),
            columns=pl.n_unique("group"),
        )
        .filter(pl.col("rows") > 1, pl.col("columns") > 1)
    )
    n, chi2, rows, columns = tests.drop(HEADWORD).cast(pl.Float64).to_numpy().T
    freedom = (rows - 1) * (columns - 1)
    smaller = np.minimum(*(size - 1 - (size - 1) ** 2 / (n - 1) for size in (rows, columns)))
    effect = np.sqrt((chi2 / n - freedom / (n - 1)).clip(0) / smaller.clip(1e-9))
    q = adjusted_for_many(chdtrc(freedom, chi2))
    return tests.drop("rows", "columns").with_columns(
        effect=effect, q=q, significant=q <= FALSE_DISCOVERY_RATE
    )
