"""Score the filters `none`, `binomial` and `plausible` against VerbNet and Alpino.

    python benchmarks/filters.py verbnet VERBNET CORPUS... [--scheme clearnlp] [--min-count 1 20]
    python benchmarks/filters.py alpino VERBS.pl.gz TREEBANK... [--blind MODEL.json] [--pack nl]

`verbnet` scores the pack `en` as `lexc eval` does. `alpino` scores the pairs of a verb and a
preposition in the accepted entries of `ud`, or of `--pack`. `--blind` hides the subtypes of `obl`
and decides with that model, which `arguments.py fit --without nl` writes. The last row has the
pack's own filter.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from alpino import read_pairs
from arguments import blinded

from lexc import api
from lexc.evaluation.gold import read_gold
from lexc.evaluation.scores import Evaluation
from lexc.lexicon.version import open_version
from lexc.model.frame_reader import parse_filter
from lexc.valency.filters import refiltered

FILTERS = ("none", "binomial", "plausible")
PAIR = ["verb", "marker"]
# A reflexive counts with its verb, and a case is no part of a preposition.
VERB = pl.col("verb").str.replace("^zich | zich$", "").str.replace_all("_", "")
MARKER = pl.col("marker").str.replace(r"\+[A-Z].*", "").str.replace_all(" ", "_")


def filtered(lexicon: Path) -> Iterator[tuple[str, pl.DataFrame]]:
    version = open_version(lexicon)
    for name in FILTERS:
        yield name, refiltered(version.entries, version.pairs, parse_filter(name))
    yield "the pack's", version.entries


def verbnet_scores(lexicon: Path, verbnet: Path, min_counts: list[int]) -> pl.DataFrame:
    gold = read_gold(verbnet)
    return pl.DataFrame(
        {"min_count": count, "filter": name}
        | vars(Evaluation(gold, count, ignore_markers=True).scores(entries))
        for count in min_counts
        for name, entries in filtered(lexicon)
    ).drop("gold", "coverage", "distance")


def attested_pairs(lexicon: Path, alpino: Path) -> pl.DataFrame:
    """Each verb and preposition that any oblique has, argument or not, and what Alpino says.

    A `fixed` pair has a prepositional object or a recipient. A `listed` one may also be a place
    or a path, for which Alpino names no preposition. A verb that Alpino lacks has neither.
    """
    gold = read_pairs(alpino).group_by(PAIR).agg(fixed=(pl.col("kind") != "place").any())
    seen = open_version(lexicon).table("markers.parquet").select(VERB, MARKER)
    prepositions = seen.filter(pl.col("marker").str.contains("^[a-z]")).unique()
    return prepositions.join(gold, on=PAIR, how="left").with_columns(
        pl.col("fixed").fill_null(False), listed=pl.col("fixed").is_not_null()
    )


def alpino_scores(lexicon: Path, alpino: Path) -> pl.DataFrame:
    """Recall is of the fixed pairs in both readings, as a place's preposition need be no entry."""
    attested, rows = attested_pairs(lexicon, alpino), []
    for name, entries in filtered(lexicon):
        slots = entries.filter("accepted").select(verb="lemma", slot="slots").explode("slot")
        pairs = slots.with_columns(marker=pl.col("slot").str.extract(r"^(?:obl|pc)\((.*)\)$"))
        accepted = attested.join(pairs.select(VERB, MARKER), on=PAIR, how="semi")
        recall = accepted["fixed"].sum() / attested["fixed"].sum()
        row = {"filter": name, "pairs": len(accepted), "of": attested["fixed"].sum(), "R": recall}
        for reading, column in (("strict", "fixed"), ("lenient", "listed")):
            precision = accepted[column].mean()
            row[f"{reading} P"] = precision
            row[f"{reading} F"] = 2 * precision * recall / (precision + recall)
        rows.append(row)
    return pl.DataFrame(rows).rename({"of": "fixed and attested"})


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("kind", choices=["verbnet", "alpino"])
    parser.add_argument("gold", type=Path)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--scheme")
    parser.add_argument("--min-count", type=int, nargs="+", default=[1, 20, 100])
    parser.add_argument("--blind", type=Path, metavar="MODEL.json")
    parser.add_argument("--pack", choices=["ud", "nl"], default="ud")
    parser.add_argument("--embeddings", metavar="MODEL")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        lexicon, corpora = Path(folder, "lexicon"), given.corpora
        if given.blind:
            corpora = [Path(folder, "blind.conllu")]
            blinded(given.corpora, corpora[0])
        pack = "en" if given.kind == "verbnet" else given.pack
        reading = {"scheme": given.scheme, "argument_model": given.blind}
        api.build(pack, corpora, lexicon, report=False, embeddings=given.embeddings, **reading)
        if given.kind == "verbnet":
            scores = verbnet_scores(lexicon, given.gold, given.min_count)
        else:
            scores = alpino_scores(lexicon, given.gold)
    print(scores.write_csv(separator="\t", float_precision=3), end="")


if __name__ == "__main__":
    main()
