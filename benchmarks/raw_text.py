"""Compare the clauses of a treebank with those that lexc finds in its sentences as raw text.

    python benchmarks/raw_text.py PACK TREEBANK... [--parser PARSER] [--errors N]

Each sentence is a line of text. A clause agrees if that line has the same headword and frame in
both. `--errors` lists the commonest differences.
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

from xopen import xopen

from lexc import api


def main() -> None:
    options = argparse.ArgumentParser(usage=__doc__)
    options.add_argument("pack")
    options.add_argument("treebanks", nargs="+")
    options.add_argument("--parser")
    options.add_argument("--errors", type=int, default=0)
    given = options.parse_args()
    whole = "".join(xopen(file, encoding="utf-8").read() for file in given.treebanks)
    blocks = [re.sub(r"(?m)^# sent_id.*\n", "", block) for block in whole.strip().split("\n\n")]
    with tempfile.TemporaryDirectory() as folder:
        trees, text = Path(folder, "trees.conllu"), Path(folder, "text.txt")
        trees.write_text("".join(f"# sent_id = {n}\n{b}\n\n" for n, b in enumerate(blocks, 1)))
        text.write_text("".join(re.search(r"(?m)^# text = (.*)", b)[1] + "\n" for b in blocks))
        gold = api.match.polars(given.pack, trees)
        found = api.match.polars(given.pack, text, parser=given.parser, one_per_line=True)
    for name, key in (("headword", ["lemma"]), ("headword and frame", ["lemma", "frame"])):
        right, ours = (Counter(own.select("sent_id", *key).rows()) for own in (gold, found))
        agreed = (right & ours).total()
        print(f"{given.pack}, {name}: F {2 * agreed / (right.total() + ours.total()):.3f}")
    print(*(lemma for lemma, _ in Counter(found["lemma"]).most_common(10)), sep=", ")
    both = gold.join(found, ["sent_id", "lemma"]).select("frame", "frame_right").rows()
    confusions = Counter(pair for pair in both if pair[0] != pair[1])
    for (one, other), count in confusions.most_common(given.errors):
        print(f"{count:5}  {one}  as  {other}")
    for sign, first, second in (("missed", gold, found), ("added", found, gold)):
        lemmas = first.join(second, ["sent_id", "lemma"], "anti")["lemma"]
        if given.errors:
            print(sign, len(lemmas), Counter(lemmas).most_common(2 * given.errors))


if __name__ == "__main__":
    main()
