"""Group the candidate parses of each sentence, and choose one."""

from collections import Counter
from typing import Literal

import polars as pl

from lexc.conllu.blocks import read_lines, with_comment
from lexc.conllu.shards import Shards
from lexc.corpus.corpus import Corpus
from lexc.corpus.options import Reading
from lexc.errors import LexcError, Warn
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.rule_copies import pack_of_recipe
from lexc.lexicon.version import Version
from lexc.match.clause_table import ClauseTable
from lexc.match.entry_key import LEMMA_FRAME
from lexc.match.frame_columns import SHAPE
from lexc.model.compiler import compiled
from lexc.model.frames import Frame
from lexc.model.packs import Pack
from lexc.model.rule_set import RuleSet
from lexc.valency.analysis import Analysis
from lexc.valency.evidence import EVIDENCE

RerankMethod = Literal["overlap", "probability"]
# How many clauses' worth of trust a verb's frames borrow from those of all verbs.
_SMOOTHING = 5
# Where a parser gives no scores, each place in its order costs this much log probability.
_COST_OF_A_PLACE = 1.0


def choose(
    candidates: pl.DataFrame, clauses: pl.DataFrame, entries: pl.DataFrame, method: RerankMethod
) -> pl.DataFrame:
    """Return the best candidate of each `group`, with its `score`.

    `candidates` has `candidate`, `group`, `rank` and the parser's `log_probability` or null;
    `clauses` has `candidate`, `lemma` and `shape`.
    """
    entries, distinct = entries.with_columns(SHAPE), clauses.select(LEMMA_FRAME).unique()
    fit, by_parser = pl.col("fit"), pl.col("log_probability")
    if method == "overlap":
        fits, total, prior = _overlaps(distinct, entries), fit.mean(), pl.lit(0)
    else:
        fits, total = _log_lifts(distinct, entries), fit.sum()
        is_scored = by_parser.is_not_null().all().over("group")
        prior = pl.when(is_scored).then(by_parser).otherwise(-_COST_OF_A_PLACE * pl.col("rank"))
    totals = clauses.join(fits, on=LEMMA_FRAME).group_by("candidate").agg(total)
    return (
        candidates.join(totals, on="candidate", how="left")
        .with_columns(score=(fit.fill_null(0) + prior).round(9), of=pl.len().over("group"))
        .sort("group", "score", "rank", descending=[False, True, False])
        .unique("group", keep="first", maintain_order=True)
    )


def _overlaps(found: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """Han's formula 7. A slot that a frame has twice counts twice."""

    def overlap(*shapes: str) -> float:
        ours, theirs = (Counter(Frame.from_key(shape).arguments) for shape in shapes)
        return (ours & theirs).total() / (ours | theirs).total() if ours or theirs else 1.0

    pairs = found.join(entries.filter("accepted").select("lemma", listed="shape"), on="lemma")
    distinct = pairs.select("shape", "listed").unique()
    fits = pl.Series([overlap(*row) for row in distinct.rows()], dtype=pl.Float64)
    scored = pairs.join(distinct.with_columns(fit=fits), on=["shape", "listed"])
    return scored.group_by(LEMMA_FRAME).agg(pl.max("fit"))


def _log_lifts(found: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """log P(frame | verb) / P(frame): the parser already knows which frames are common."""
    entries = entries.filter(pl.col("decision").ne_missing("reject"))
    count = pl.col("count")
    overall = (pl.col("of_frame") + 0.5) / (int(entries["count"].sum()) + 1)
    of_verb = (count + _SMOOTHING * overall) / (pl.col("of_verb") + _SMOOTHING)
    return (
        found.join(entries.select(*LEMMA_FRAME, count), on=LEMMA_FRAME, how="left")
        .join(entries.group_by("lemma").agg(of_verb=count.sum()), on="lemma", how="left")
        .join(entries.group_by("shape").agg(of_frame=count.sum()), on="shape", how="left")
        .with_columns(pl.col("count", "of_verb", "of_frame").fill_null(0))
        .select(*LEMMA_FRAME, fit=(of_verb / overall).log())
    )


_SCORE = r"(?mi)^\s*#\s*(?:score|log_?prob)\s*=\s*(.*?)\s*$"


def _rules_of(version: Version, given: Pack | None, warn: Warn) -> RuleSet:
    version.require_one_language("name a lexicon of the parses' language")
    if given:
        return compiled(given, warn)
    try:
        pack = pack_of_recipe(Recipe(version.lexicon).settings().rules, version.lexicon)
    except LexcError as error:
        raise LexcError(
            error.message, *error.hints, "or name the lexicon's rules with `--rules`"
        ) from None
    found = compiled(pack, warn)
    if found.digest() != version.manifest.rules_sha256:
        warn(f"the rules have changed since {version} was built, so frames may not match")
    return found


def reranked(
    version: Version, corpus: Corpus, method: RerankMethod, pack: Pack | None
) -> pl.DataFrame:
    if corpus.reading.get("parser"):
        raise LexcError("`--parser` would replace the parses to choose from", "leave it out")
    rules = _rules_of(version, pack, corpus.warn)
    analysis = Analysis(rules, _as_in(version, corpus) if rules.has_candidates else corpus)
    reader = analysis.shards

    def keep(table: ClauseTable, *_: object) -> tuple[pl.DataFrame, pl.DataFrame]:
        place = table.sentences.select("file", "line")[table.clauses["sentence"]]
        return table.sentences, table.clauses.select(*place, *LEMMA_FRAME)

    parts = zip(*analysis.map_tables(keep), strict=True)
    sentences, clauses = map(pl.concat, parts)
    candidates = _ranked(
        _grouped(sentences.with_row_index("candidate"), reader, corpus.warn), reader
    )
    clauses = clauses.join(candidates.select("file", "line", "candidate"), on=["file", "line"])
    comment = pl.format(
        "rerank = {} of {}, scoring {}", pl.col("rank") + 1, "of", pl.col("score").round(3)
    )
    return choose(candidates, clauses, version.verb_entries, method).select(
        "sent_id",
        pl.col("file").replace_strict(dict(enumerate(reader.names))),
        "line",
        pl.col("rank") + 1,
        "score",
        conllu=with_comment(pl.col("text"), comment) + "\n\n",
    )


def _as_in(version: Version, corpus: Corpus) -> Corpus:
    """Candidates must be decided as they were for the lexicon, or no frame would be its own."""
    known: Reading = {}
    if version.manifest.evidence_sha256:
        version.check(EVIDENCE)
        known["evidence"] = str(version.folder / EVIDENCE)
        answers = Recipe(version.lexicon).answers_path
        if answers and answers.exists():
            known["answers"] = str(answers)
    return Corpus(corpus, {**known, **corpus.reading, "pool": corpus.workers}, may_repeat=True)


def _grouped(sentences: pl.DataFrame, reader: Shards, warn: Warn) -> pl.DataFrame:
    """Parses of one sentence share a `sent_id`; without any, their words or their place."""
    name, candidate = pl.col("sent_id"), pl.col("candidate")
    if not sentences["sent_id"].has_nulls():
        # An id that comes back later in a file names another sentence.
        run = name.rle_id().over("file").rank("dense").over("file", name)
        key = pl.struct(name, run.alias("run"))
    elif len(reader.paths) == 1:
        key = pl.col("words_digest").rle_id()
    else:
        key = pl.int_range(pl.len()).over("file")
    grouped = sentences.with_columns(key=key).with_columns(group=candidate.min().over("key"))
    alone = grouped.filter(pl.col("file").n_unique().over("group") < len(reader.paths))
    if len(alone):
        row = alone.row(0, named=True)
        raise LexcError(
            f"{reader.names[row['file']]}:{row['line']}: another file lacks this sentence",
            "the files need the same `sent_id`s, or none and the same number of sentences",
        )
    if len(grouped) > 1 and not grouped["group"].is_duplicated().any():
        warn("every sentence has one parse; those of one sentence must share a `sent_id`")
    return grouped


def _ranked(candidates: pl.DataFrame, reader: Shards) -> pl.DataFrame:
    """Add each candidate's `text`, its parser's `log_probability`, and its `rank` as listed."""
    texts = pl.concat(
        read_lines(path).group_by("line").agg(pl.col("text").str.join("\n"), file=number)
        for number, path in enumerate(reader.paths)
    )
    found = candidates.join(texts, on=["file", "line"], maintain_order="left")
    written = pl.col("text").str.extract(_SCORE)
    found = found.with_columns(
        written=written,
        log_probability=written.cast(pl.Float64, strict=False).fill_nan(None),
        rank=pl.int_range(pl.len()).over("group"),
    )
    wrong = found.filter(written.is_not_null(), pl.col("log_probability").is_null())
    if len(wrong):
        row = wrong.row(0, named=True)
        raise LexcError(
            f"{reader.names[row['file']]}:{row['line']}: the score `{row['written']}` is no number"
        )
    return found
