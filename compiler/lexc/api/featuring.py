"""Run a pack's feature rules over a corpus."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl

from lexc.acquire.features import FRAMES, derived_rows, feature_table
from lexc.acquire.pooling import WINDOW, aligned_tokens, oriented
from lexc.api.inputs import Corpora, Reading, open_corpus
from lexc.api.matching import to_pandas, warn_about
from lexc.apply.feature_files import read_verbs, write_features
from lexc.corpus.reader import ShardPlace
from lexc.corpus.tokens import Tokens
from lexc.errors import LexcError, LexcWarning, did_you_mean, listed
from lexc.lexicon.version import open_version
from lexc.match.bindings import Bindings
from lexc.match.clause_table import FRAME
from lexc.match.matcher import Matcher
from lexc.match.measuring import SUM_SCHEMA, Measuring, summed
from lexc.match.rewriting import rewrite
from lexc.match.slots import find_predicates
from lexc.match.solver import Solver
from lexc.match.values import Values
from lexc.model.compiler import compile_pack
from lexc.model.feature_reader import FREQUENCY, VERB
from lexc.model.frames import JOINT
from lexc.model.packs import find_pack
from lexc.model.tree_rule_reader import Question
from lexc.scripts import folded
from lexc.textfiles import read_cells, read_table

if TYPE_CHECKING:
    import pandas as pd

Result = TypeVar("Result")
# Rarer links of a verb in a bilingual lexicon are too often wrong.
_MIN_TRANSLATION_SHARE = 0.05
_ROWS_BEFORE_MERGING = 100_000


@dataclass(frozen=True)
class Request:
    """The arguments of `features`, which docs/features.md describes."""

    verbs: str | Path | None = None
    among: str | None = None
    frames: bool = False
    tables: Mapping[str, str | Path] = field(default_factory=dict)
    translations: str | Path | None = None
    aligned_with: tuple[str | Path, Corpora] | None = None
    window: int = WINDOW


class Counting:
    """A pack and a corpus, which need not be parsed."""

    def __init__(
        self, rules: str | Path, corpora: Corpora, reading: Reading, among: str | None = None
    ) -> None:
        questions = [Question(f"{among}(v)" if among.isidentifier() else among)] if among else []
        self.rules = compile_pack(find_pack(rules), questions).or_raise()
        self._reading = reading
        columns = self.rules.columns | self.rules.feature_columns | {"deprel"}
        self.reader = open_corpus(corpora, columns, reading, self.rules.language, needs_trees=False)

    def each_shard(self, work: Callable[[Solver, ShardPlace], Result]) -> Iterator[Result]:
        def run(tokens: Tokens, place: ShardPlace) -> Result:
            rewritten = rewrite(self.rules, tokens, place.path).tokens
            return work(Solver(Values(rewritten), self.rules.patterns), place)

        return self.reader.map(run, self._reading.on_progress)

    @cached_property
    def occurrences(self) -> tuple[pl.DataFrame, pl.Series]:
        """Each predicate's `shard`, `word`, `lemma` and `sentence`; and each sentence's name."""

        def work(solver: Solver, place: ShardPlace) -> tuple[pl.DataFrame, pl.Series]:
            found = find_predicates(self.rules, solver)
            sentence = solver.tokens.sentence[found["word"]]
            found = found.select("word", "lemma", shard=place.number, sentence=sentence)
            return found, solver.tokens.sentences["sent_id"]

        parts, names = zip(*self.each_shard(work), strict=True)
        before = np.cumsum([0, *map(len, names)])
        found = pl.concat(parts)
        return found.with_columns(pl.col("sentence") + before[found["shard"]]), pl.concat(names)

    def check_tables(self, names: Iterable[str]) -> None:
        stated = self.rules.tables
        for name in set(names) - stated.keys():
            hints = did_you_mean(name, stated) or [f"they have {listed(stated) or 'none'}"]
            raise LexcError(f"the rules have no table `{name}`", *hints)

    def tables(self, files: Mapping[str, str | Path]) -> dict[str, pl.DataFrame]:
        """Each table from its file if one is given, and otherwise as the rules say."""
        self.check_tables(files)
        found = {}
        for name, table in self.rules.tables.items():
            rows: Any = table.rows
            if name in files:
                rows = read_table(Path(files[name]).expanduser(), table.columns)
                rows = [tuple(row.cells.values()) for row in rows]
            elif table.pattern:
                counts = self.each_shard(lambda s, _, t=table: Measuring(s, {}).rows(t))  # type: ignore[misc]
                rows = derived_rows(table, list(counts)).rows()
            found[name] = pl.DataFrame(rows, dict.fromkeys(table.columns, pl.String), orient="row")
        return found


def _indexed(table: pl.DataFrame) -> pl.DataFrame:
    *keys, value = table
    columns = {f"key_{number}": folded(key) for number, key in enumerate(keys)}
    return pl.DataFrame({**columns, "value": value}).unique()


def _translations(source: str | Path, counting: Counting) -> pl.DataFrame:
    path = Path(source).expanduser()
    lemmas = counting.occurrences[0]["lemma"].unique()
    if path.is_file():
        rows = [[cell for cell in row if cell][:2] for row in read_cells(path)]
        table = pl.DataFrame(rows, ["verb", "lemma"], orient="row")
        table = table.with_columns(
            pl.all().str.extract_all(r"[^\s,;，、；](?:[^,;，、；]*[^\s,;，、；])?")
        )
        return oriented(table.explode("verb").explode("lemma").drop_nulls(), lemmas, str(path))
    version = open_version(source)
    if not version.manifest.bilingual:
        raise LexcError(f"{version} is not bilingual", "build one with `lexc align ... -o FOLDER`")
    counts = version.entries.filter(pl.col("decision").ne_missing("reject")).group_by("lemma")
    halves = pl.col("lemma").str.split_exact(f" {JOINT} ", 1).struct.rename_fields(["a", "b"])
    pairs = counts.agg(pl.sum("count")).select(halves.struct.unnest(), "count").sort("a", "b")
    own = min("ab", key=lambda side: folded(pairs[side]).is_in(folded(lemmas).implode()).sum())
    common = pl.col("count") >= _MIN_TRANSLATION_SHARE * pl.col("count").sum().over(own)
    return oriented(pairs.filter(common), lemmas, str(version))


def _pooled(
    counting: Counting, pairs: pl.DataFrame, request: Request, reading: Reading
) -> pl.DataFrame:
    """Return the `shard`, `word` and `verb` of every token that counts for a verb."""
    found, names = counting.occurrences
    tokens = (
        found.with_columns(folded(found["lemma"])).with_row_index("token").join(pairs, on="lemma")
    )
    if request.aligned_with is None:
        return tokens
    sources, other_names = Counting(*request.aligned_with, reading).occurrences
    pair = sources["sentence"]
    if (
        names.is_unique().all()
        and not names.has_nulls()
        and names.sort().equals(other_names.sort())
    ):
        pair = other_names.replace_strict(names, range(len(names))).gather(pair).cast(pl.Int64)
    elif len(names) != len(other_names):
        message = (
            f"the sides have {len(other_names):,} and {len(names):,} sentences, paired by order"
        )
        warnings.warn(LexcWarning(message), stacklevel=3)
    sources = pl.DataFrame({"verb": sources["lemma"], "pair": pair}).unique()
    return aligned_tokens(tokens.rename({"sentence": "pair"}), sources, request.window)


def count_features(counting: Counting, request: Request, reading: Reading) -> pl.DataFrame:
    rules, matcher = counting.rules, Matcher(counting.rules)
    if not (rules.features or request.frames):
        raise LexcError(f"`{rules.name}` has no `feature` rule", "add one, or ask for `--frames`")
    if request.aligned_with and not request.translations:
        raise LexcError("`--aligned-with` needs `--translations`")
    verbs = read_verbs(Path(request.verbs).expanduser()) if request.verbs else None
    tables = {name: _indexed(table) for name, table in counting.tables(request.tables).items()}
    pooled = None
    if request.translations:
        pairs = _translations(request.translations, counting)
        pooled = _pooled(counting, pairs, request, reading).select("shard", "word", VERB)
        verbs = pairs.select(VERB).unique(maintain_order=True) if verbs is None else verbs
    with_edges = {rule.name for rule in rules.features if rules.needs_edges(rule)}

    def work(tokens: Tokens, place: ShardPlace) -> tuple[pl.DataFrame, int]:
        table, solver = matcher.run(tokens, place)
        sentence = table.clauses["sentence"].to_numpy()
        deprel = tokens.column("deprel")
        is_parsed = ~np.logical_or.reduceat(deprel.where(deprel.values.is_null()), tokens.starts)
        words = tokens.starts[sentence] + table.clauses["id"].to_numpy() - 1
        found = table.clauses.select(FRAME, verb="lemma", word=words, parsed=is_parsed[sentence])
        for query in rules.queries:
            found = found.filter(
                solver.matched(query.pattern, Bindings.of({query.nodes[0]: words}))
            )
        if pooled is not None:
            found = found.drop(VERB).join(pooled.filter(shard=place.number), on="word")
        if verbs is not None:
            found = found.join(verbs, on=VERB, how="semi")
        parsed, measuring = found.filter("parsed"), Measuring(solver, tables)
        parts = [
            measuring.sums(r, parsed if r.name in with_edges else found) for r in rules.features
        ]
        parts += [
            pl.DataFrame(schema=SUM_SCHEMA),
            found.select(VERB, feature=pl.lit(FREQUENCY), top=1.0),
        ]
        if request.frames:
            parts.append(parsed.select(VERB, feature=pl.lit(FRAMES), outcome="frame", top=1.0))
        return summed(pl.concat(parts, how="diagonal")), int((~is_parsed).sum())

    sums: dict[str, list[pl.DataFrame]] = defaultdict(list)
    unparsed = 0
    for part, count in counting.reader.map(work, reading.on_progress):
        unparsed += count
        for (name,), own in part.partition_by("feature", as_dict=True).items():
            (waiting := sums[name]).append(own)
            if sum(map(len, waiting[1:])) > max(_ROWS_BEFORE_MERGING, len(waiting[0]) // 2):
                sums[name] = [summed(pl.concat(waiting))]
    warn_about(counting.reader)
    if unparsed and (lacking := sorted(with_edges) + [FRAMES] * request.frames):
        message = f"{unparsed:,} sentences are not parsed, and give nothing to {listed(lacking, 8)}"
        warnings.warn(LexcWarning(message), stacklevel=3)
    return feature_table(
        {name: summed(pl.concat(sums.pop(name))) for name in list(sums)}, rules.features, verbs
    )


def features(
    rules: str | Path, corpora: Corpora, output: str | Path | None = None, **options: Any
) -> "pd.DataFrame":
    """Return a row for each verb, and write it to any `output`."""
    request = Request(**{n: options.pop(n) for n in Request.__annotations__ if n in options})
    reading = Reading(**options)
    table = count_features(Counting(rules, corpora, reading, request.among), request, reading)
    if output:
        write_features(table, Path(output).expanduser())
    return to_pandas(table)
