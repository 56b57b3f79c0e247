"""Choose each entry's examples while the corpus is at hand.

A tally's examples are a few at random. Here an entry that has more clauses gets the best of a
longer list. That list has the same length for any large corpus, and so takes the same time.
"""

from collections.abc import Iterator, Sequence

import polars as pl

from lexc.arrays import digest_order, marked
from lexc.dataframes import row_hash
from lexc.lexicon.good_examples import FEW_WORDS, SENSE_DOUBT, common_words, flaws, is_cited
from lexc.lexicon.parted_clauses import parted_clauses
from lexc.lexicon.sentences import WordSource
from lexc.lexicon.snapshot import Matches
from lexc.lexicon.version import COMMON_WORDS, FORMS, IDIOMS, SENSES, Version
from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import ENTRY, ENTRY_HASH, OUTCOME, OUTCOME_HASH
from lexc.match.frame_columns import SHAPE
from lexc.system.workers import Workers
from lexc.valency.entries import Decision
from lexc.valency.tally import EXAMPLES_EACH, Tally, first_examples, priorities

# About a third of these are short enough to be read.
_CLAUSES = 120_000
# How many clauses of one entry are tried, in a large corpus and in a small one.
_EACH = (20, 1000)
_OF_A_PART = 12
# An entry with few clauses may have none that is really short.
_SHORT, _LONGEST, _FEW = 16, 24, 60
_PLACE = ["shard", "clause"]
_OF_LISTED = (
    "lemma",
    "clause",
    "sentence",
    "id",
    "entry",
    "certainty",
    "priority",
    "pinned",
    "banned",
    "part",
    "doubt",
    "is_usual",
)
_ALLOWED = pl.col("rejected_by").is_null()
_CHANCES = 1 << 63


def best_examples(
    matches: Matches, verdicts: Sequence[Decision], workers: Workers | None
) -> tuple[pl.DataFrame, dict[str, pl.DataFrame]]:
    """Return the `shard`, `clause` and `priority` of the examples, and the files of words.

    Those have the common words, and the forms of the verbs that were tried.

    Each idiom and each sense among an entry's clauses gets examples of its own.
    """
    senses = matches.sense_files.get(SENSES)
    parts = _part_numbers(matches.idioms, pl.read_parquet(senses) if senses else None)
    drawn, listed = _drawn_and_listed(matches, parts, verdicts, workers)
    if listed.is_empty():
        forms = pl.DataFrame(schema={"lemma": pl.String, "form": pl.String})
        return drawn, {COMMON_WORDS: _common_in_few(matches, drawn), FORMS: forms}
    words = _in_order(matches.words(listed, roughly=True))
    common = _common_in_listed(matches, listed, drawn, words)
    verbs = words["digest"].to_numpy().searchsorted(listed["digest"].to_numpy())
    verbs += listed["id"].to_numpy() - 1
    forms = listed.select("lemma", words["form"][verbs].cast(pl.String)).unique().sort(pl.all())
    return _best(listed, drawn, words, common), {COMMON_WORDS: common, FORMS: forms}


def common_words_of(matches: Matches) -> pl.DataFrame:
    """Return the common words that `best_examples` finds, without choosing any example."""
    drawn, listed = _drawn_and_listed(matches, _part_numbers(None, None), (), None)
    if listed.is_empty():
        return _common_in_few(matches, drawn)
    return _common_in_listed(matches, listed, drawn, matches.words(listed, roughly=True))


def _drawn_and_listed(
    matches: Matches, parts: pl.DataFrame, verdicts: Sequence[Decision], workers: Workers | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the examples that the tally drew, and the shortlists of all entries."""
    drawn = matches.tally.entry_examples.select(*_PLACE, "priority")
    quotas = _quotas(matches.tally.counts.filter(_ALLOWED))
    listed = _shortlists(matches.clauses, pl.lit(True), quotas, drawn, parts, verdicts, workers)
    return drawn, listed


def _common_in_listed(
    matches: Matches, listed: pl.DataFrame, drawn: pl.DataFrame, words: pl.DataFrame
) -> pl.DataFrame:
    """An editor's marks and senses must not change the examples of other words."""
    if not listed["is_usual"].all():
        usual = listed.filter("is_usual")["digest"]
        words = words.filter(pl.col("digest").is_in(usual.implode()))
    common = common_words(words)
    return common if len(common) >= FEW_WORDS else _common_in_few(matches, drawn)


def _common_in_few(matches: Matches, drawn: pl.DataFrame) -> pl.DataFrame:
    """A small corpus has few entries that need a shortlist, so all entries' examples count."""
    stored = matches.clauses
    places = []
    for (shard,), own in drawn.group_by("shard"):
        sentences = stored.read(shard, "clauses", ["sentence"])[own["clause"]]
        digests = stored.read(shard, "sentences", ["tree_digest"])[sentences["sentence"]]
        places.append(sentences.with_columns(digest=digests.to_series(), shard=own["shard"]))
    if not places:
        return pl.DataFrame(schema={"lemma": pl.String})
    return common_words(matches.words(pl.concat(places), roughly=True))


def examples_of_lemma(version: Version, lemma: str, rough_words: WordSource) -> pl.DataFrame:
    """Choose for one lemma of an edited version as `best_examples` would, with its common words."""
    stored = version.clauses
    test = pl.col("lemma") == lemma
    tables = (version.table(name) for name in (IDIOMS, SENSES))
    parts = _part_numbers(*(table if table is None else table.filter(test) for table in tables))
    own = []
    for shard in range(stored.shards):
        clauses = stored.read(shard, "clauses", ["clause", "sentence", "id", *OUTCOME]).filter(test)
        sentences = stored.read(shard, "sentences", ["words_digest", "length"])
        clauses = clauses.with_columns(priority=priorities(sentences, clauses))
        own.append(
            clauses.select("clause", OUTCOME_HASH, "priority", shard=pl.lit(shard, pl.Int32))
        )
    drawn = first_examples(own, ("entry",)).select(*_PLACE, "priority")
    quotas = _quotas(version.entries.select("lemma", SHAPE, "count"))
    listed = _shortlists(stored, test, quotas, drawn, parts, version.manifest.decisions, None)
    common = version.table(COMMON_WORDS)
    if listed.is_empty() or common is None:
        return drawn
    return _best(listed, drawn, _in_order(rough_words(listed)), common)


def _in_order(words: pl.DataFrame) -> pl.DataFrame:
    """Sort by digest. Each sentence's words are in order already."""
    words = words.rechunk()
    return words[digest_order(words["digest"].to_numpy())]


def _shortlists(
    stored: StoredClauses,
    test: pl.Expr,
    quotas: pl.DataFrame,
    drawn: pl.DataFrame,
    parts: pl.DataFrame,
    verdicts: Sequence[Decision],
    workers: Workers | None,
) -> pl.DataFrame:
    by_shard = drawn.partition_by("shard", as_dict=True)
    citing = [verdict for verdict in verdicts if verdict.pin or verdict.ban]

    def of_shard(shard: int) -> pl.DataFrame:
        of_tally = by_shard.get((shard,), drawn.clear())
        return _shortlist(stored, shard, test, quotas, of_tally, parts.filter(shard=shard), citing)

    each = workers.in_threads if workers else map
    return pl.concat(each(of_shard, range(stored.shards)))


def _best(
    listed: pl.DataFrame, drawn: pl.DataFrame, words: pl.DataFrame, common: pl.DataFrame
) -> pl.DataFrame:
    best = (
        listed.with_columns(flaws(listed, words, common))
        .filter(~pl.col("banned"))
        .unique(["entry", "priority"], keep="first", maintain_order=True)
        .sort(~pl.col("pinned"), pl.col("flaws") + pl.col("doubt").fill_null(0), "priority")
        .filter((pl.int_range(pl.len()).over("entry", "part") < EXAMPLES_EACH) | pl.col("pinned"))
    )
    others = drawn.join(listed, _PLACE, "anti")
    return pl.concat([others, best.select(drawn.columns)])


def _part_numbers(idioms: pl.DataFrame | None, senses: pl.DataFrame | None) -> pl.DataFrame:
    """Return each clause of an entry's `part`, which is a number, and whether it `is_tried`.

    Those are tried that come first anyway, and those whose sense is least in `doubt`.
    """
    parted = parted_clauses(idioms, senses)
    if parted is None:
        schema = dict.fromkeys((*_PLACE, "part"), pl.Int32)
        return pl.DataFrame(schema=schema).with_columns(doubt=0.0, is_tried=False)
    numbered = parted.with_columns(
        SENSE_DOUBT, part=row_hash([*ENTRY, "phrase", "governs", "sense"])
    )
    is_early = pl.col("priority").rank("dense").over("part") <= _OF_A_PART
    is_sure = pl.struct("doubt", "priority").rank("dense").over("part") <= _OF_A_PART
    return numbered.select(*_PLACE, "part", "doubt", is_tried=is_early | is_sure)


def _quotas(counts: pl.DataFrame) -> pl.DataFrame:
    """The share of each entry's clauses to try, for as many entries as there is room for."""
    least, most = _EACH
    count = pl.col("count")
    counts = counts.filter(count > EXAMPLES_EACH).sort(-count, *ENTRY)
    counts = counts.filter(count.clip(upper_bound=least).cum_sum() <= _CLAUSES)
    fitting = (
        n for n in range(most, least, -least) if counts["count"].clip(0, n).sum() <= _CLAUSES
    )
    longest = pl.when(count < _FEW).then(_LONGEST).otherwise(_SHORT)
    return counts.select(ENTRY_HASH, quota=next(fitting, least) / count, longest=longest)


def _shortlist(
    stored: StoredClauses,
    shard: int,
    test: pl.Expr,
    quotas: pl.DataFrame,
    drawn: pl.DataFrame,
    parts: pl.DataFrame,
    verdicts: Sequence[Decision],
) -> pl.DataFrame:
    """Which clauses are tried depends on their words, and not on where they stand."""
    columns = ["words_digest", "length", "tree_digest"]
    if verdicts:
        columns.append("sent_id")
    sentences = stored.read(shard, "sentences", columns)
    of_clauses = ["clause", "sentence", "id", *ENTRY, "rejected_by", "certainty"]
    clauses = stored.read(shard, "clauses", of_clauses)
    is_drawn = marked(drawn["clause"].to_numpy(), len(clauses))
    clauses = clauses.with_columns(is_drawn=is_drawn).filter(test)
    clauses = clauses.hstack(sentences[clauses["sentence"]]).with_columns(
        ENTRY_HASH, priority=priorities(sentences, clauses)
    )
    clauses = clauses.with_columns(
        pinned=is_cited(verdicts, "pin"), banned=is_cited(verdicts, "ban")
    )
    is_short = pl.col("length") <= _LONGEST
    clauses = clauses.join(parts.drop("shard"), "clause", "left", maintain_order="left")
    is_marked = pl.col("pinned") | pl.col("banned") | pl.col("is_tried").fill_null(False)
    is_tried = (pl.col("length") <= pl.col("longest")) & (
        pl.col("priority") < pl.col("quota") * float(_CHANCES)
    )
    is_usual = (is_tried | (pl.col("is_drawn") & pl.col("quota").is_not_null())).fill_null(False)
    clauses = (
        clauses.lazy()
        .filter(_ALLOWED, is_short | is_marked | pl.col("is_drawn"))
        .join(quotas.lazy(), "entry", "left", maintain_order="left")
        .with_columns(is_usual=is_usual)
        .filter(is_marked | pl.col("is_usual"))
        .select(*_OF_LISTED, shard=pl.lit(shard, pl.Int32), digest="tree_digest")
        .collect()
    )
    slots = (
        stored.scan(shard, "slots")
        .filter(pl.col("clause").is_in(clauses["clause"].implode()))
        .drop_nulls("position")
        .group_by("clause")
        .agg(slots=pl.struct("type", "id", "position"))
        .collect()
    )
    return clauses.join(slots, "clause", "left", maintain_order="left")


_EXAMPLES_AT_ONCE = 30_000


def collect_examples(
    tally: Tally, stored: StoredClauses, file_names: list[str], groups: pl.DataFrame | None
) -> Iterator[pl.DataFrame]:
    """Yield the example clauses, a few shards' at a time.

    `of_entry` marks an example of its entry, and `of_rules` lists the rules that it illustrates.
    `of_group` marks one of its entry in one of the `groups`.
    """
    place = ["shard", "clause", "priority"]
    of_entries = tally.entry_examples.select(*place, of_entry=True)
    title = pl.format("{} {}", "kind", "name")
    of_rules = tally.rule_examples.group_by(place).agg(of_rules=title.sort())
    chosen = of_entries.join(of_rules, on=place, how="full", coalesce=True)
    if groups is not None:
        chosen = chosen.join(groups.select(*place, of_group="group"), place, "full", coalesce=True)
    chosen = chosen.with_columns(
        pl.col("of_entry").fill_null(False), pl.col("of_rules").fill_null([])
    )
    by_shard = chosen.sort("shard").partition_by("shard", as_dict=True) or {(0,): chosen}
    batch: list[pl.DataFrame] = []
    for (shard,), wanted in by_shard.items():
        if sum(map(len, batch)) > _EXAMPLES_AT_ONCE:
            yield pl.concat(batch)
            batch = []
        table = stored.table(shard, wanted["clause"])
        batch.append(table.nested(file_names).join(wanted, on="clause", maintain_order="left"))
    yield pl.concat(batch)
