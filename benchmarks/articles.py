"""Draw common verbs from a lexicon, and list their numbered patterns for a reader to judge.

    python benchmarks/articles.py LEXICON [--seed 1] [--verbs 20] [--among 100]

The last line gives the share of these verbs' clauses that the numbered patterns cover.
"""

import argparse
import random

import polars as pl

from lexc import api
from lexc.lexicon.version import open_version


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lexicon")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbs", type=int, default=20)
    parser.add_argument("--among", type=int, default=100, help="so many of the commonest verbs")
    options = parser.parse_args()
    entries = open_version(options.lexicon).verb_entries
    sizes = entries.group_by("lemma").agg(pl.sum("count")).sort(-pl.col("count"), "lemma")
    drawn = random.Random(options.seed).sample(sizes.head(options.among).rows(), options.verbs)
    number = 0
    covered = 0
    for article in api.articles(options.lexicon, [lemma for lemma, _ in drawn], examples=2):
        for title, patterns in article.sections.items():
            for pattern in patterns:
                number += 1
                covered += pattern.count
                print(number, title or article.lemma, pattern, pattern.count, sep="\t")
                for example in pattern.examples:
                    phrases = (
                        f"[{p['text']}]" if p["type"] else p["text"] for p in example.phrases
                    )
                    print("", "".join(phrases), sep="\t")
    clauses = sum(count for _, count in drawn)
    print(f"{number} patterns cover {covered:,} of {clauses:,} clauses: {covered / clauses:.1%}")


if __name__ == "__main__":
    main()
