"""The data of each headword's page, and of the list in which headwords are searched."""

import json
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from lexc.dictionary.articles import Article, Sources
from lexc.dictionary.composition import Composer
from lexc.dictionary.quotations import chosen_examples
from lexc.dictionary.uses import parts_of
from lexc.lexicon.good_examples import is_cited
from lexc.lexicon.headwords import ranked_examples
from lexc.lexicon.version import GROUPS, MARKERS, Version
from lexc.lexicon.word_index import forms_of, search_words
from lexc.match.entry_key import ENTRY, ENTRY_ID, HEADWORD, PRINTED_ENTRY
from lexc.match.frame_columns import BY_CATEGORY, CATEGORY, FRAME, SHAPE
from lexc.report.data_files import DataFile, DataFolder, PartSources, data_file, in_parts
from lexc.report.examples import WORD_COLUMNS, example_data, stored_examples
from lexc.report.lists import with_fixed_words
from lexc.studies.groups import Groups
from lexc.studies.sketches import SLOT, by_log_dice
from lexc.system.cached_results import cached_tables, source_of
from lexc.valency.pairs import described_pairs
from lexc.valency.tally import EXAMPLES_EACH
from lexc.word_forms import han_variants

_EXAMPLES_IN_A_PART = 500
_EXAMPLES_OF_A_PATTERN = 2
_FILLERS_OF_AN_ENTRY = 6
_FILLERS_OF_A_SKETCH = 10
_COUNT = pl.col("count")
_ACCEPTED = pl.col("accepted")
_SHOWN_OF_ENTRIES = pl.exclude("verb_count", "certainty", "^(source|target)_.*$")


class Headwords:
    """Makes the tables behind the headwords' pages, a range of lemmas at a time."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._composer = Composer(version)
        self._markers, self._groups = map(version.table, (MARKERS, GROUPS))
        self._constructions = with_fixed_words(version)

    def judged(self) -> list[pl.DataFrame]:
        """Return all that verdicts can change of a lemma's tables, as rows with that `lemma`."""
        version = self._version
        verdicts = [(v.lemma, v.model_dump_json()) for v in version.manifest.decisions]
        said = pl.DataFrame(verdicts, dict.fromkeys(("lemma", "verdict"), pl.String), orient="row")
        return [said, version.entries, version.alternations, self._composer.links]

    def tables(self, test: pl.Expr) -> dict[str, pl.DataFrame]:
        """Return each table's rows for the lemmas that pass the test."""
        counts = self._version.fillers.counts(test)
        # Articles are made in Python, and the rest by Polars, so the two can run side by side.
        with ThreadPoolExecutor(1) as pool:
            making = pool.submit(self._composer.articles, test, counts)
            ranked, words = ranked_examples(self._version, test, columns=WORD_COLUMNS)
            examples = example_data(ranked, words)
            found = self._counted(test, counts)
            articles, sources = making.result()
        examples = examples.with_columns(_quoted(sources, ranked, parts_of(self._version, test)))
        return found | {"articles": _article_table(articles), "examples": examples}

    def _counted(self, test: pl.Expr, counts: pl.DataFrame) -> dict[str, pl.DataFrame]:
        version = self._version
        entries = version.entries.filter(test)
        found = {
            "entries": entries.select(ENTRY_ID, _SHOWN_OF_ENTRIES),
            "alternations": version.alternations.filter(test),
            "links": self._composer.links.filter(test),
            **self._typical_words(entries, counts),
        }
        if self._markers is not None:
            markers = self._markers.with_columns(lemma="verb").filter(test)
            pairs = described_pairs(markers).sort("count", descending=True, maintain_order=True)
            found["markers"] = pairs.rename({"verb": "lemma"})
        if self._constructions is not None:
            found["constructions"] = self._constructions.filter(test)
        if self._groups is not None:
            counts = self._groups.filter(test).select("lemma", CATEGORY, FRAME, "group", "count")
            cells = Groups(counts, []).frames().drop("share")
            found["groups"] = cells.with_columns(pl.col("residual").round(2))
            is_banned = is_cited(version.manifest.decisions, "ban")
            clauses = version.examples(test, pl.col("of_group").is_not_null(), ~is_banned)
            found["of_groups"] = stored_examples(version, clauses, "of_group")
        return found

    def _typical_words(
        self, entries: pl.DataFrame, counts: pl.DataFrame
    ) -> dict[str, pl.DataFrame]:
        """Where the examples are all the clauses, they show the fillers."""
        common = entries.filter(_ACCEPTED, _COUNT > EXAMPLES_EACH).with_columns(SHAPE)
        of_common = counts.join(common, ENTRY, "semi", nulls_equal=True).with_columns(FRAME)
        best = _best(of_common, [*PRINTED_ENTRY], "position", _FILLERS_OF_AN_ENTRY)
        found = {"fillers": best.with_columns(ENTRY_ID)}
        if not self._version.manifest.bilingual:
            words = entries.filter(pl.col("verb_count") > EXAMPLES_EACH)
            of_words = counts.with_columns(CATEGORY, SLOT).join(words, HEADWORD, "semi")
            found["sketch"] = _best(of_words, [*HEADWORD], "slot", _FILLERS_OF_A_SKETCH)
        return found


def _best(counts: pl.DataFrame, owner: list[str], slot: str, most: int) -> pl.DataFrame:
    """Return the best `words` of each owner's `slot`, ranked as `lexc sketch` ranks them."""
    summed = counts.group_by(*owner, slot, "filler").agg(_COUNT.sum(), pl.first("anywhere"))
    word = pl.struct("filler", "count", pl.col("log_dice").round(1))
    return (
        by_log_dice(summed, owner, slot)
        .group_by(*owner, slot, maintain_order=True)
        .agg(pl.first("slot_count"), kinds=pl.len(), words=word.head(most))
    )


def _quoted(sources: Sources, ranked: pl.DataFrame, parted: pl.DataFrame | None) -> pl.DataFrame:
    """Give each example that an article quotes its `pattern` there, and its order as `quoted`."""
    numbers = []
    sizes = Counter[tuple[str, str]]()
    for pattern, uses in sources:
        headword = uses[0].key.lemma, next(str(slot) for slot in pattern.slots if slot.is_head)
        numbers.append(sizes[headword])
        sizes[headword] += 1
    chosen = chosen_examples(sources, ranked, parted, _EXAMPLES_OF_A_PATTERN)
    rows = [(example.row, numbers[example.pattern]) for example in chosen]
    places = pl.DataFrame(rows, {"index": pl.UInt32, "pattern": pl.Int32}, orient="row")
    numbered = ranked.select("lemma").with_row_index()
    found = numbered.join(places.with_row_index("quoted"), "index", "left", maintain_order="left")
    return found.select("pattern", pl.col("quoted") - pl.min("quoted").over("lemma"))


def _article_table(articles: list[Article]) -> pl.DataFrame:
    """Patterns nest too deeply to be worth a table, so each article has them as JSON."""
    encode = json.JSONEncoder(
        ensure_ascii=False, default=vars, check_circular=False, separators=(",", ":")
    ).encode
    rows = [(article.lemma, article.category, encode(article.patterns)) for article in articles]
    return pl.DataFrame(rows, dict.fromkeys((*HEADWORD, "patterns"), pl.String), orient="row")


def headword_rows(entries: pl.DataFrame) -> pl.DataFrame:
    """List the headwords, commonest first, with their number of `frames` and the `top` ones."""
    accepted = entries.filter(_ACCEPTED).group_by(HEADWORD)
    return (
        entries.select(*HEADWORD, "verb_count")
        .unique(HEADWORD)
        .join(accepted.agg(frames=pl.len(), top=pl.col("frame").head(3)), HEADWORD, "left")
        .with_columns(pl.col("frames").fill_null(0), pl.col("top").fill_null([]))
        .sort(-pl.col("verb_count"), "lemma", BY_CATEGORY)
    )


def search_file(entries: pl.DataFrame, forms: pl.DataFrame) -> DataFile:
    """List the headwords for the search, which also finds one by its `forms` and `markers`."""
    words = search_words(entries, forms)
    rows = headword_rows(entries).join(words, HEADWORD, "left", maintain_order="left")
    variants = han_variants(pl.concat(rows["lemma", "forms", "markers"].get_columns()))
    return data_file("search", headwords=rows, variants=variants)


def headword_files(version: Version, folder: DataFolder, unjudged: str) -> Iterator[DataFile]:
    """Yield the headwords' files that the folder does not keep, and the list for the search.

    `unjudged` is a digest of the code, and of all in the version that a verdict leaves as it is.
    """
    pages = Headwords(version)
    # Roughly how much of a page's data each entry is.
    sizes = version.entries.select("lemma", _COUNT.clip(1, EXAMPLES_EACH))
    sources = PartSources(folder, unjudged, pages.judged())
    yield from in_parts("verbs", sizes, _EXAMPLES_IN_A_PART, pages.tables, sources)
    (forms,) = cached_tables(source_of("forms", unjudged), lambda: [forms_of(version)])
    yield search_file(version.entries, forms)
