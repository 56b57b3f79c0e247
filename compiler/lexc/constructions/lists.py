"""From clause skeletons to a ranked list of verb-centred constructions."""

from pathlib import Path

import numpy as np
import polars as pl

from lexc.arrays import SchemaDict
from lexc.conllu.shard_tasks import ShardPlace
from lexc.constructions.heirs import FILLER_BITS, HandingDown, SassMethod, Skeleton
from lexc.constructions.skeletons import Skeletons, read_skeletons, skeleton_slots, with_subjects
from lexc.errors import LexcError
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.sentences import fetch_words
from lexc.lexicon.version import CONSTRUCTION_SCHEMA
from lexc.match.clause_table import ClauseTable
from lexc.match.solver import Solver
from lexc.model.frames import VERB
from lexc.valency.analysis import Analysis
from lexc.valency.dispersion import DocumentSizes
from lexc.valency.tally import priorities

# Past this, in bits, a pair is only rarer, not more idiomatic.
_ENOUGH_PMI = 3
# About the share of clauses that a language's commonest verb has.
_NATURAL_SHARE = 1 / 16
_EXAMPLES_EACH = 3


def find_constructions(skeletons: Skeletons, method: SassMethod) -> tuple[pl.DataFrame, pl.Series]:
    """Return the constructions, best first, each with a `number`; and that of each skeleton."""
    # Numbering in alphabetical order makes the outcome independent of the corpus's order.
    slots = skeletons.slots.with_columns(
        code=pl.col("name").rank("dense").cast(pl.Int64) * (1 << FILLER_BITS)
        + pl.col("filler").rank("dense").fill_null(0)
    )
    frames = slots.group_by("skeleton").agg(frame=pl.col("code").sort())
    clauses = (
        skeletons.clauses.with_row_index("skeleton")
        .join(frames, on="skeleton", how="left", maintain_order="left")
        .with_columns(pl.col("frame").fill_null([]))
    )
    numbers = np.zeros(len(clauses), dtype=np.int64)
    found: dict[tuple[str, Skeleton], int] = {}
    by_verb = clauses.group_by("verb").agg("skeleton", "frame", "count").sort("verb")
    for verb, rows, lists, counts in by_verb.iter_rows(buffer_size=1):
        of_verb: list[Skeleton] = list(map(tuple, lists))
        totals: dict[Skeleton, int] = {}
        for frame, count in zip(of_verb, counts, strict=True):
            totals[frame] = totals.get(frame, 0) + count
        outcome = HandingDown(verb, totals, method).run()
        numbers[rows] = [found.setdefault((verb, outcome[frame]), len(found)) for frame in of_verb]

    schema: SchemaDict = {"verb": pl.String, "code": pl.List(pl.Int64)}
    table = pl.DataFrame(list(found), schema, orient="row").with_row_index("number")
    clauses = clauses.with_columns(number=pl.Series(numbers, dtype=pl.UInt32))
    table = table.join(clauses.group_by("number").agg(pl.sum("count")), on="number")
    tokens = slots.join(clauses.select("skeleton", "verb", "count"), on="skeleton")
    table = _with_spread(table, clauses, skeletons.documents)
    return _ranked(_described(table, tokens), method), clauses["number"]


def _with_spread(
    table: pl.DataFrame, clauses: pl.DataFrame, documents: DocumentSizes | None
) -> pl.DataFrame:
    """`evenness` is 1 for a construction that is spread as widely as chance would spread it."""
    if documents is None:
        unknown = {"documents": pl.lit(None, pl.Int64), "dispersion": pl.lit(None, pl.Float64)}
        return table.with_columns(**unknown, evenness=1)
    counts = clauses.group_by("number", "document").agg(pl.sum("count"))
    counts = counts.with_columns(total=pl.sum("count").over("number"))
    table = table.join(documents.spread(counts, "number"), on="number")
    table = table.with_columns(documents.deviation(pl.col("count")))
    reached, overlap = documents.by_chance(table["count"].to_numpy())
    # DP alone is noisy where documents differ much in size, and their number is blind to size.
    ratios = (pl.col("documents") / reached, (1 - pl.col("dispersion")) / overlap)
    return table.with_columns(evenness=pl.mean_horizontal(ratios).clip(upper_bound=1))


def breadth_score(fillers: pl.Expr) -> pl.Expr:
    return fillers.log(2) ** 1.5


def strengths(clauses: pl.DataFrame, tokens: pl.DataFrame) -> pl.DataFrame:
    """How much each `verb` and fixed slot look like an idiom, from 0 up."""
    count = pl.col("count")
    share = clauses.group_by("verb").agg(count.sum()).select("verb", share=count / count.sum())
    pairs = (
        tokens.group_by("verb", "code")
        .agg(pl.first("name", "filler"), count.sum(), literal=count.filter("literal").sum())
        .join(share, on="verb")
        .with_columns(fillers=pl.len().over("verb", "name"))
    )
    of_verb = count.sum().over("verb", "name")
    of_slot = count.sum().over("name")
    of_code = count.sum().over("code")
    fillers = pl.col("fillers")
    widest = fillers.max().over("verb")
    # A verb that is much of the input would be compared with itself. For that excess, a filler
    # is expected as often as an average one, or more often if it also fills other slots.
    excess = (1 - _NATURAL_SHARE / pl.col("share")).clip(0)
    elsewhere = 1 - of_code / count.sum().over("filler")
    expected = pl.max_horizontal(of_verb / widest, count * elsewhere.sqrt())
    pmi = (count / of_verb * of_slot / (of_code + excess * (expected - count))).log(2)
    # A verb with few fillers, such as *smoke*, attracts them by its ordinary meaning.
    breadth = breadth_score(fillers + excess * (widest - fillers))
    figurative = (count - pl.col("literal") + 0.5) / (count + 1)
    strength = pmi.clip(0, _ENOUGH_PMI) * breadth * figurative**2
    return pairs.select("verb", "code", strength=strength, together=count)


def _described(table: pl.DataFrame, tokens: pl.DataFrame) -> pl.DataFrame:
    names = tokens.select("code", "name", "filler").unique("code")
    free_names = names.select(
        code=pl.col("code") // (1 << FILLER_BITS) * (1 << FILLER_BITS), name="name"
    ).unique()
    is_fixed = pl.col("filler").is_not_null()
    written = pl.concat_str("name", "filler", separator=":", ignore_nulls=True)
    slots = (
        table.select("number", "verb", "code")
        .explode("code")
        .drop_nulls()
        .join(pl.concat([names, free_names], how="diagonal").unique("code"), on="code")
        .join(strengths(table, tokens), on=["verb", "code"], how="left")
        .join(tokens.group_by("name").agg(common=pl.sum("count")), on="name")
        .sort("common", "code", descending=[True, False])
        .group_by("number")
        .agg(
            slots=pl.struct("name", "filler"),
            written=written.str.join(" "),
            free=(~is_fixed).sum(),
            fixed=is_fixed.sum(),
            strength=pl.col("strength").filter(is_fixed).min(),
            together=pl.col("together").filter(is_fixed).min(),
        )
    )
    return table.join(slots, on="number", how="left").with_columns(
        pl.col("slots").fill_null([]),
        pl.col("free", "fixed").fill_null(0).cast(pl.Int64),
        construction=pl.concat_str("verb", "written", separator=" ", ignore_nulls=True),
    )


def _ranked(table: pl.DataFrame, method: SassMethod) -> pl.DataFrame:
    parts = (pl.when(pl.col(n) > 0).then(pl.format(f"{{}} {n}", n)) for n in ("free", "fixed"))
    kind = pl.concat_str(parts, separator=" + ", ignore_nulls=True).replace("", "no slots")
    count = pl.col("count").cast(pl.Float64)
    # A frame with few of its words' clauses is likely to lack a slot, or to have one too many.
    typical = (count / pl.col("together")) ** 0.25
    dispersed = (count * pl.col("evenness")).clip(1)
    association = (pl.col("strength") * typical).fill_null(0) * dispersed.log(2)
    score = count if method.ranking == "paper" else association
    return (
        table.with_columns(type=kind, score=score.round(3))
        .sort("score", "count", "construction", descending=[True, True, False])
        .select("number", *(name for name in CONSTRUCTION_SCHEMA if name != "examples"))
    )


def from_corpus(analysis: Analysis, method: SassMethod) -> pl.DataFrame:
    if analysis.rules.categories != (VERB,):
        analysis = Analysis(analysis.rules.chosen([VERB]), analysis.corpus)
    rules = analysis.rules

    def work(
        table: ClauseTable, solver: Solver, place: ShardPlace
    ) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        sentences = table.sentences[table.clauses["sentence"]]
        clauses = table.clauses.select(
            *("clause", "sentence", "id"),
            verb="lemma",
            shard=pl.lit(place.number, pl.Int32),
            priority=priorities(table.sentences, table.clauses),
            digest=sentences["tree_digest"],
            sent_id=sentences["sent_id"],
        )
        slots = skeleton_slots(rules, table, solver).with_columns(
            shard=pl.lit(place.number, pl.Int32)
        )
        return clauses, slots, table.sentences.select("file", "document", "length")

    clause_parts, slot_parts, sentence_parts = zip(*analysis.map(work), strict=True)
    documents = DocumentSizes()
    placed = [
        part.with_columns(document=documents.add(sentences)[part["sentence"].to_numpy()])
        for part, sentences in zip(clause_parts, sentence_parts, strict=True)
    ]
    clauses = pl.concat(placed).with_columns(count=pl.lit(1, pl.Int64)).with_row_index("skeleton")
    place = ["shard", "clause"]
    slots = pl.concat(slot_parts).join(clauses.select(*place, "skeleton"), on=place).drop(place)
    slots = with_subjects(slots, clauses)
    found, numbers = find_constructions(
        Skeletons(clauses.select("verb", "count", "document"), slots, documents), method
    )

    chosen = (
        clauses.with_columns(numbers)
        .sort("priority", "skeleton")
        .unique(["number", "priority"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("number") < _EXAMPLES_EACH)
    )
    marks = (
        slots.drop_nulls("type")
        .join(chosen, on="skeleton", how="semi")
        .group_by("skeleton")
        .agg(slots=pl.struct("type", "id"))
    )
    chosen = chosen.join(marks, on="skeleton", how="left", maintain_order="left").with_columns(
        pl.col("slots").fill_null([])
    )
    shown = with_phrases(
        chosen, fetch_words(analysis.shards, chosen, analysis.rules).sort("digest", "id")
    )
    examples = shown.group_by("number").agg(examples=pl.struct("sent_id", "text", "phrases"))
    return found.join(examples, on="number", maintain_order="left").drop("number")


def from_file(path: Path, encoding: str, method: SassMethod) -> pl.DataFrame:
    found, _ = find_constructions(read_skeletons(path, encoding), method)
    return found.drop("number").with_columns(examples=pl.lit([], CONSTRUCTION_SCHEMA["examples"]))


def best_of(found: pl.DataFrame, kind: str | None, most: int | None) -> pl.DataFrame:
    """Return the first of each type, or of one, with their `rank`."""
    if kind:
        known = ", ".join(dict.fromkeys(found["type"]))
        found = found.filter(pl.col("type").str.replace_all(" ", "") == kind.replace(" ", ""))
        if found.is_empty():
            raise LexcError(f"no construction is of type `{kind}`", f"there are: {known}")
    place = pl.int_range(pl.len()).over("type")
    return found.with_row_index("rank", 1).filter(place < (most or len(found)))
