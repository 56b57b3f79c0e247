"""Run a pack's feature rules over a corpus."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from lexc.conllu.shard_tasks import ShardPlace
from lexc.errors import LexcError, listed
from lexc.features.feature_files import read_verbs
from lexc.features.measures import FRAMES, SUM_SCHEMA, Measures, feature_table, summed
from lexc.features.occurrences import WINDOW, Occurrences, pooled_tokens, translation_pairs
from lexc.match.bindings import Bindings
from lexc.match.clause_table import ClauseTable
from lexc.match.frame_columns import FRAME
from lexc.match.solver import Solver
from lexc.model.text_reader import FREQUENCY, VERB
from lexc.word_forms import folded, simplified

_ROWS_BEFORE_MERGING = 100_000


@dataclass(frozen=True)
class Request:
    """The arguments of `features`, which docs/features.md describes."""

    verbs: str | Path | None = None
    frames: bool = False
    tables: Mapping[str, str | Path] = field(default_factory=dict)
    translations: str | Path | None = None
    aligned_with: Occurrences | None = None
    window: int = WINDOW

    @property
    def files(self) -> list[Path]:
        given = (self.verbs, self.translations, *self.tables.values())
        return [Path(name).expanduser() for name in given if name]


def _indexed(table: pl.DataFrame) -> pl.DataFrame:
    *keys, value = table
    columns = {f"key_{number}": folded(key) for number, key in enumerate(keys)}
    return pl.DataFrame({**columns, "value": value}).unique()


def count_features(counting: Occurrences, request: Request) -> pl.DataFrame:
    """Return a row for each verb, with its frequency and a column for each feature."""
    rules = counting.rules
    with_frames = request.frames
    if not (rules.features or request.frames):
        raise LexcError(f"`{rules.name}` has no `feature` rule", "add one, or ask for `--frames`")
    if request.aligned_with and not request.translations:
        raise LexcError("`--aligned-with` needs `--translations`")
    verbs = None
    if request.verbs:
        verbs = read_verbs(Path(request.verbs).expanduser(), counting.encoding)
    tables = {name: _indexed(table) for name, table in counting.tables(request.tables).items()}
    pooled = None
    if request.translations:
        pairs = translation_pairs(request.translations, counting)
        pooled = pooled_tokens(counting, pairs, request.aligned_with, request.window)
        pooled = pooled.select("shard", "word", VERB)
        verbs = pairs.select(VERB).unique(maintain_order=True) if verbs is None else verbs
    # A spreadsheet may have given the verbs capitals, and a pack may simplify their script.
    spellings = pl.Series(dtype=pl.String) if verbs is None else verbs[VERB].sort()
    plain = simplified(spellings).str.to_lowercase()
    as_listed = dict(zip(plain, spellings, strict=True))
    for verb in spellings:
        as_listed.pop(verb, None)
    with_edges = {rule.name for rule in rules.features if rules.needs_edges(rule)}

    def work(table: ClauseTable, solver: Solver, place: ShardPlace) -> tuple[pl.DataFrame, int]:
        tokens = solver.tokens
        sentence = table.clauses["sentence"].to_numpy()
        deprel = tokens.column("deprel")
        is_parsed = ~np.logical_or.reduceat(deprel.where(deprel.values.is_null()), tokens.starts)
        words = table.verb_rows(tokens.starts)
        found = table.clauses.select(FRAME, verb="lemma", word=words, parsed=is_parsed[sentence])
        for query in rules.queries:
            start = Bindings.of({query.nodes[0]: words})
            found = found.filter(solver.matched(query.pattern, start))
        if pooled is not None:
            found = found.drop(VERB).join(pooled.filter(shard=place.number), on="word")
        if verbs is not None:
            found = found.with_columns(pl.col(VERB).replace(as_listed))
            found = found.join(verbs, on=VERB, how="semi")
        parsed = found.filter("parsed")
        measuring = Measures(solver, tables)
        parts = [pl.DataFrame(schema=SUM_SCHEMA)]
        for rule in rules.features:
            parts.append(measuring.sums(rule, parsed if rule.name in with_edges else found))
        parts.append(found.select(VERB, feature=pl.lit(FREQUENCY), top=1.0))
        if with_frames:
            parts.append(parsed.select(VERB, feature=pl.lit(FRAMES), outcome="frame", top=1.0))
        return summed(pl.concat(parts, how="diagonal")), int((~is_parsed).sum())

    sums: dict[str, list[pl.DataFrame]] = defaultdict(list)
    unparsed = 0
    for part, count in counting.analysis.map(work):
        unparsed += count
        for (name,), of_feature in part.partition_by("feature", as_dict=True).items():
            waiting = sums[name]
            waiting.append(of_feature)
            if sum(map(len, waiting[1:])) > max(_ROWS_BEFORE_MERGING, len(waiting[0]) // 2):
                sums[name] = [summed(pl.concat(waiting))]
    lacking = sorted(with_edges) + ([FRAMES] if with_frames else [])
    if unparsed and lacking:
        names = listed(lacking, 8)
        counting.warn(f"{unparsed:,} sentences are not parsed, and give nothing to {names}")
    totals = {name: summed(pl.concat(sums.pop(name))) for name in list(sums)}
    table = feature_table(totals, rules.features, verbs)
    unseen = table.filter(pl.col(FREQUENCY) == 0)[VERB].to_list()
    if request.verbs and unseen:
        counting.warn(f"{request.verbs}: nothing was counted for {listed(unseen, 8)}")
    return table
