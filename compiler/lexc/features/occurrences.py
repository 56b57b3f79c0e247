"""The tokens that features are counted on: a verb's own, or those of its translations."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

from lexc.bilingual.dictionaries import TranslationTable
from lexc.bilingual.pairs import open_bilingual
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import Tokens
from lexc.corpus.corpus import Corpus
from lexc.errors import LexcError, did_you_mean, listed
from lexc.features.measures import Measures, derived_rows
from lexc.match.findings import Finder
from lexc.match.rewrites import rewrite
from lexc.match.slots import find_predicates
from lexc.match.solver import Solver
from lexc.match.values import Values
from lexc.model.compiler import compile_pack
from lexc.model.packs import Pack
from lexc.model.patterns import Lookup
from lexc.model.query_reader import Question
from lexc.model.rules import Table
from lexc.system.numbers import read_numbers
from lexc.system.tables import Row, read_table
from lexc.valency.analysis import Analysis
from lexc.word_forms import folded

Result = TypeVar("Result")
WINDOW = 30
# Rarer links of a verb in a bilingual lexicon are too often wrong.
_MIN_TRANSLATION_SHARE = 0.05


class Occurrences:
    """A pack and a corpus, opened for counting features. The corpus need not be parsed."""

    def __init__(self, pack: Pack, corpus: Corpus, among: str | None = None) -> None:
        questions = [Question(f"{among}(v)" if among.isidentifier() else among)] if among else []
        self.rules = compile_pack(pack, questions).or_raise()
        self.warn = corpus.warn
        self.encoding = corpus.encoding
        read = self.rules.feature_columns | {"deprel"}
        self.analysis = Analysis(self.rules, corpus, further=read, needs_trees=False)

    def each_shard(self, work: Callable[[Solver, ShardPlace], Result]) -> Iterator[Result]:
        rules = self.rules

        def run(tokens: Tokens, place: ShardPlace) -> Result:
            rewritten = rewrite(rules, tokens, place.path)
            return work(Solver(Values(rewritten), rules.patterns), place)

        return self.analysis.shards.map(run)

    @cached_property
    def predicates(self) -> tuple[pl.DataFrame, pl.Series]:
        """Each predicate's `shard`, `word`, `lemma` and `sentence`; and each sentence's name."""

        rules = self.rules

        def work(solver: Solver, place: ShardPlace) -> tuple[pl.DataFrame, pl.Series]:
            found = find_predicates(Finder(rules, solver))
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
        means = (rule.measure for rule in self.rules.features if rule.measure.kind == "mean")
        averaged = {term.table for mean in means for term in mean.value if isinstance(term, Lookup)}
        for name, table in self.rules.tables.items():
            if table.pattern and name not in files:
                counts = self.each_shard(lambda s, _, t=table: Measures(s, {}).rows(t))  # type: ignore[misc]
                rows = derived_rows(table, list(counts)).rows()
            else:
                stated = _stated_rows(name, table, files.get(name), self.encoding)
                has_numbers = name in averaged and (name in files or table.is_from_file)
                rows = _cells(stated, table.columns[-1] if has_numbers else None)
            found[name] = pl.DataFrame(rows, dict.fromkeys(table.columns, pl.String), orient="row")
        return found


def _stated_rows(name: str, table: Table, file: str | Path | None, encoding: str) -> list[Row]:
    if file:
        path = Path(file).expanduser()
        return read_table(path, table.columns, value=table.columns[-1], encoding=encoding)
    places = (f"table `{name}`, at `{' '.join(row[:-1])}`" for row in table.rows)
    cells = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    return list(map(Row, places, cells))


def _cells(rows: list[Row], numeric: str | None) -> list[tuple[str, ...]]:
    """The `numeric` column is the last. Its numbers are spelled plainly, or their rows left out."""
    cells = [tuple(row.cells.values()) for row in rows]
    numbers = read_numbers(rows, [numeric]).get(numeric) if numeric else None
    if not numbers:
        return cells
    pairs = zip(cells, numbers, strict=True)
    return [(*row[:-1], f"{number:.15g}") for row, number in pairs if number is not None]


def translation_pairs(source: str | Path, counting: Occurrences) -> pl.DataFrame:
    """Read each `verb` with a `lemma` that translates it, from a table or a bilingual lexicon."""
    path = Path(source).expanduser()
    lemmas = folded(counting.predicates[0]["lemma"].unique())
    if path.is_file():
        return _from_table(path, lemmas, counting.encoding)
    version = open_bilingual(source)
    kept = version.entries.filter(pl.col("decision").ne_missing("reject"))
    pairs = kept.group_by(a="source_lemma", b="target_lemma").agg(pl.sum("count")).sort("a", "b")
    source_side, other = sorted(
        "ab", key=lambda side: folded(pairs[side]).is_in(lemmas.implode()).sum()
    )
    pairs = pairs.filter(
        pl.col("count") >= _MIN_TRANSLATION_SHARE * pl.col("count").sum().over(source_side)
    )
    found = pl.DataFrame({"verb": pairs[source_side], "lemma": folded(pairs[other])})
    if not found["lemma"].is_in(lemmas.implode()).any():
        raise LexcError(f"{version}: no translation is a verb of the corpus")
    return found.unique(maintain_order=True)


def _from_table(path: Path, lemmas: pl.Series, encoding: str) -> pl.DataFrame:
    """Rows with no translation in the corpus are left out, and with them any title and header."""
    table = TranslationTable(path, encoding)
    hits = {n: table.known(n, lemmas).sum() for n in range(len(table.columns))}
    letters = [column["text"].str.contains(r"\p{L}") for column in table.columns]
    best = max(reversed(hits), key=hits.__getitem__, default=0)
    others = [n for n in hits if n != best and 2 * letters[n].sum() > len(letters[n])]
    if not hits.get(best) or not others:
        raise LexcError(f"{path}: no translation is a verb of the corpus")
    # Two languages may share some words, so the verbs' own column need not be without hits.
    verb_column = min(others, key=lambda n: hits[n] > hits[best] / 3)
    verbs, found = table.pairs(
        [verb_column], table.of_language(best, lemmas, apart_from=verb_column)
    )
    pairs = pl.DataFrame({"verb": verbs.str.to_lowercase(), "lemma": folded(found)})
    return pairs.filter(pl.col("lemma").is_in(lemmas.implode())).unique(maintain_order=True)


def pooled_tokens(
    counting: Occurrences, pairs: pl.DataFrame, other_side: Occurrences | None, window: int
) -> pl.DataFrame:
    """Return the `shard`, `word` and `verb` of every token that counts for a verb."""
    found, names = counting.predicates
    numbered = found.with_columns(folded(found["lemma"])).with_row_index("token")
    tokens = numbered.join(pairs, on="lemma")
    if other_side is None:
        return tokens
    sources, other_names = other_side.predicates
    pair = sources["sentence"]
    are_named = names.is_unique().all() and not names.has_nulls()
    if are_named and names.sort().equals(other_names.sort()):
        pair = other_names.replace_strict(names, range(len(names))).gather(pair).cast(pl.Int64)
    elif len(names) != len(other_names):
        sizes = f"{len(other_names):,} and {len(names):,}"
        counting.warn(f"the sides have {sizes} sentences, paired by order")
    sources = pl.DataFrame({"verb": sources["lemma"], "pair": pair}).unique()
    return aligned_tokens(tokens.rename({"sentence": "pair"}), sources, window)


def aligned_tokens(tokens: pl.DataFrame, sources: pl.DataFrame, window: int) -> pl.DataFrame:
    """Choose at most one `verb` for each `token`, by its sentence `pair`.

    `tokens` has a row for each verb that a token could translate, and `sources` one for each verb
    in a source sentence. Only a verb with no translation in its own pair looks into the window.
    """
    key = ["verb", "pair"]
    unmatched = sources.join(tokens, on=key, how="anti").with_columns(near="pair").sort("pair")
    nearby = tokens.sort("pair").join_asof(
        unmatched,
        on="pair",
        by="verb",
        strategy="nearest",
        tolerance=window,
        check_sortedness=False,
    )
    in_pair = tokens.join(sources, on=key, how="semi").with_columns(near="pair")
    # Two verbs of one sentence that share a translation take its tokens in turn.
    turn = pl.col("token").rank("dense").over(key) != pl.col("verb").rank("dense").over("token")
    return (
        pl.concat([in_pair, nearby.drop_nulls("near")])
        .sort((pl.col("pair") - pl.col("near")).abs(), turn, "verb")
        .unique("token", keep="first")
        .drop("near")
    )
