"""How many patterns a lexicon's entries make, and a random sample of patterns to judge.

python benchmarks/articles.py LEXICON... [--sample 50 --seed 1 --min-count 1]
"""

import argparse
import random
import time

from lexc import api
from lexc.lexicon.version import open_version

FREQUENT = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lexicons", nargs="+")
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--min-count", type=int, default=1, help="clauses of a sampled pattern")
    options = parser.parse_args()
    for lexicon in options.lexicons:
        entries = open_version(lexicon).verb_entries
        seen = dict(entries.select("lemma", "verb_count").rows())
        start = time.process_time()
        verbs = [article for article in api.articles(lexicon) if article.category == "verb"]
        print(f"{lexicon}: {len(verbs):,} articles in {time.process_time() - start:.1f} s")
        patterns = [(verb.lemma, pattern) for verb in verbs for pattern in verb.patterns]
        for least in (1, FREQUENT):
            own = [pattern for lemma, pattern in patterns if seen[lemma] >= least]
            covered = sum(len(pattern.frames) for pattern in own)
            ratio = len(own) / max(1, covered)
            print(f"  seen {least}+ times: {len(own):,} patterns, {covered:,} entries, {ratio:.3f}")
        pool = [(lemma, own) for lemma, own in patterns if own.count >= options.min_count]
        for number, (lemma, own) in enumerate(
            random.Random(options.seed).sample(pool, options.sample), 1
        ):
            example = own.examples[0].text if own.examples else ""
            print(number, own.subentry or lemma, own, own.count, example, sep="\t")


if __name__ == "__main__":
    main()
