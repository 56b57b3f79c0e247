"""Write what corpora show of a pack's verbs and markers, as the table for its `priors`.

    python benchmarks/priors.py PACK CORPUS... [--embeddings MODEL] > rules/PACK/priors.tsv

A pair's probability is the share that a treebank marks, or else what lexc makes of the evidence.
Make the table with the pack's `priors` line taken out, or the old one leaves its trace.
"""

import argparse

import polars as pl

from lexc import api
from lexc.valency.analysis import Analysis
from lexc.valency.evidence import PAIR

# Marks are worth their number, up to a point: another treebank may draw the line elsewhere.
MOST_MARKS = 12
# A guess is worth less than a mark, and one from a few phrases is worth nothing.
WORTH_OF_A_GUESS, LEAST_FOR_A_GUESS = 0.5, 5


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("pack")
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--embeddings")
    parser.add_argument("--parser")
    given = parser.parse_args()
    reading = {"embeddings": given.embeddings, "parser": given.parser, "skip_invalid": True}
    corpus = api.open_corpus(given.corpora, **reading)
    pairs = Analysis(api.compile(given.pack).chosen(["verb"]), corpus).weighed.pairs
    is_marked = pl.col("by_treebank").is_not_null()
    # Phrases that rules take for adjuncts say nothing of those that they leave open.
    undecided = pl.col("unsettled") + pl.col("by_rule")
    share = pl.col("by_rule") / undecided
    guessed = (pl.col("by_rule") + pl.col("unsettled") * pl.col("probability")) / undecided
    table = pairs.filter(undecided >= pl.when(is_marked).then(1).otherwise(LEAST_FOR_A_GUESS))
    table = table.filter(pl.col("verb").str.contains(r"^\p{Ll}[\p{L}' _]*$")).select(
        "verb",
        marker=pl.col("marker").replace("", "_"),
        probability=pl.when(is_marked).then(share).otherwise(guessed).round(2),
        count=pl.when(is_marked)
        .then(undecided.clip(upper_bound=MOST_MARKS))
        .otherwise((WORTH_OF_A_GUESS * undecided).sqrt().ceil().cast(pl.UInt32)),
    )
    print(table.sort(PAIR).write_csv(separator="\t"), end="")


if __name__ == "__main__":
    main()
