"""Measure how well the Chinese pack covers each UD v2 treebank.

    python benchmarks/chinese.py TREEBANKS

TREEBANKS is a folder with zh_gsd-*, zh_gsdsimp-*, zh_pud-*, zh_beginner-*, zh_hk-* and zh_cfl-*.
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from xopen import xopen

from lexc import api


def trees(files: list[Path]) -> list[list[list[str]]]:
    """Each sentence's tags, heads and relations."""
    found = []
    for path in files:
        with xopen(path, encoding="utf-8") as file:
            for block in file.read().strip().split("\n\n"):
                words = [line.split("\t") for line in block.split("\n") if line[0].isdigit()]
                found.append([[word[3], *word[6:8]] for word in words])
    return found


def frames_by_sentence(files: list[Path]) -> list[list[str]]:
    frames = api.match("zh", files).groupby("sent_id")["frame"].agg(list)
    names = []
    for path in files:
        with xopen(path, encoding="utf-8") as file:
            names += re.findall(r"(?m)^# sent_id = (.*)$", file.read())
    return [frames.get(name, []) for name in names]


def main(treebanks: Path) -> None:
    types: Counter[str] = Counter()
    for name in ("gsd", "gsdsimp", "pud", "beginner", "hk", "cfl"):
        with tempfile.TemporaryDirectory() as lexicon:
            s = api.build("zh", treebanks / f"zh_{name}-*", lexicon, report=False).summary
            for slots, count in api.entries(lexicon, all=True)[["slots", "count"]].to_numpy():
                types.update(dict.fromkeys(slots, count))
        print(
            f"{name:9} {s.found:5} clauses  rejected {s.rejected / s.found:.1%}  "
            f"unclassified {s.unclassified / s.found:.1%}  repaired {s.repaired / s.found:.1%}"
        )
    print("clauses with each type:", dict(types.most_common()))
    both = [sorted(treebanks.glob(f"zh_{name}-*")) for name in ("gsd", "gsdsimp")]
    pairs = zip(*map(trees, both), *map(frames_by_sentence, both), strict=True)
    agree = [ours == theirs for tree, twin, ours, theirs in pairs if tree == twin]
    print(f"GSD and GSDSimp: the same frames in {sum(agree)} of {len(agree)} equal trees")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
