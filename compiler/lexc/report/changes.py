"""The data of the page of changes."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from lexc.lexicon.headwords import ranked_examples
from lexc.lexicon.version import Version
from lexc.match.entry_key import ENTRY_ID, PRINTED_ENTRY, PRINTED_LEMMA_FRAME
from lexc.report.data_files import DataFile, data_file, in_parts
from lexc.report.examples import WORD_COLUMNS, example_data
from lexc.word_forms import han_variants

_EXAMPLES_OF_A_SIDE = 2
_ENTRIES_IN_A_PART = 200
_SHOWN = (
    *(*PRINTED_ENTRY, "category", "before", "after", "verb_before", "verb_after"),
    *("status", "causes", "verdict_changed_by", "q", "significant"),
)


@dataclass(frozen=True)
class Changes:
    """A diff's parts. Only two corpora have a `ranking` of the verbs that differ most."""

    versions: tuple[Version, Version]
    names: list[str]
    ranking: pl.DataFrame | None
    groups: Sequence[Any]
    idle: Sequence[Any]
    entries: pl.DataFrame
    verbs: pl.DataFrame
    constructions: pl.DataFrame

    def files(self) -> Iterator[DataFile]:
        sides = [
            {"name": name, "words": side.manifest.words, "clauses": side.manifest.summary.found}
            for name, side in zip(self.names, self.versions, strict=True)
        ]
        yield data_file(
            "changes",
            sides=sides,
            ranking=self.ranking,
            groups=[group.for_page() for group in self.groups],
            idle=list(map(asdict, self.idle)),
            entries=self.entries.select(ENTRY_ID, *_SHOWN),
            verbs=self.verbs,
            constructions=self.constructions,
            variants=han_variants(self.entries["lemma"]),
        )
        sizes = self._illustrated().group_by("lemma").len()
        yield from in_parts("shifts", sizes, _ENTRIES_IN_A_PART, self._examples)

    def _illustrated(self) -> pl.DataFrame:
        """The entries that really shifted, and those by which the ranking tells verbs apart."""
        found = [self.entries.filter("significant").select(PRINTED_LEMMA_FRAME)]
        if self.ranking is not None:
            real = self.ranking.filter("significant")
            found += [real.select("lemma", frame=name) for name in ("frame", "other_frame")]
        return pl.concat(found).drop_nulls().unique()

    def _examples(self, test: pl.Expr) -> dict[str, pl.DataFrame]:
        wanted = self._illustrated().filter(test)
        found = {}
        of_verbs = pl.col("lemma").is_in(wanted["lemma"].implode())
        for side, version in zip(("before", "after"), self.versions, strict=True):
            clauses, words = ranked_examples(version, of_verbs, columns=WORD_COLUMNS)
            clauses = clauses.join(wanted, PRINTED_LEMMA_FRAME, "semi", maintain_order="left")
            first = clauses.filter(pl.int_range(pl.len()).over(PRINTED_ENTRY) < _EXAMPLES_OF_A_SIDE)
            found[side] = example_data(first, words)
        return found
