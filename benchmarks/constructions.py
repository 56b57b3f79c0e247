"""Measure `lexc constructions`.

    python benchmarks/constructions.py scale
    python benchmarks/constructions.py recall CONSTRUCTIONS.jsonl CORPUS GOLD...

`scale` times files of 100,000 and a million random skeletons. For `recall`, the constructions come
from CORPUS, a file or folder, and GOLD is PARSEME's .cupt or STREUSLE's .conllulex.
"""

import json
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from speed import LEXC, run
from xopen import xopen

from lexc import api

MIN_COUNT = 5


def scale() -> None:
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path, printed = Path(folder, "skeletons.txt"), Path(folder, "printed")
        for size in (100_000, 1_000_000):
            with path.open("w") as file:
                for verb, slots in zip(
                    random.zipf(1.3, size), random.integers(1, 6, size), strict=True
                ):
                    names, words = random.zipf(1.6, slots) % 20, random.zipf(1.2, slots)
                    print(f"v{verb % 5000}", *map("s{}:w{}".format, names, words), file=file)
            for ranking in ("association", "paper"):
                options = ["--skeletons", path, "--ranking", ranking, "--format", "jsonl"]
                seconds, peak = run([*LEXC, "constructions", *options], printed, Path(folder))
                print(f"{size:>9,} skeletons, {ranking:11} {seconds:5.1f} s  {peak:5} MB")


def expressions(path: str) -> set[tuple[str, tuple[str, ...]]]:
    """Each verbal expression as its verb, and its nouns, adjectives, particles and prepositions."""
    found = set()
    with xopen(path, encoding="utf-8") as file:
        for block in file.read().split("\n\n"):
            groups = defaultdict(list)
            for word in (line.split("\t") for line in block.split("\n") if line[:1].isdigit()):
                for mark in word[10].split(";"):
                    if mark[0].isdigit():
                        groups[mark.partition(":")[0]].append(word)
            for words in groups.values():
                verbal = ".cupt" in path or words[0][11].startswith("V")
                verbs = [word[2] for word in words if word[3] == "VERB"]
                rest = [
                    word[2].lower() for word in words if word[3] in ("NOUN", "ADJ", "ADP", "ADV")
                ]
                if verbal and len(verbs) == 1 and rest:
                    found.add((verbs[0], tuple(sorted(rest))))
    return found


def words_of(slots: list[dict], marker: str) -> set[str]:
    markers = (slot[marker] or "" for slot in slots)
    parts = (word for text in markers for word in text.rpartition("(")[2].rstrip(")").split())
    return {*parts, *(slot["filler"] for slot in slots)}


def recall(constructions: str, corpus: str, *gold: str) -> None:
    listed = defaultdict(list)
    for found in map(json.loads, Path(constructions).read_text("utf-8").splitlines()):
        listed[found["verb"]].append(words_of(found["slots"], "name"))
    clauses = defaultdict(list)
    for found in api.constructions("en", corpus, threshold=1, ranking="paper").to_dict("records"):
        clauses[found["verb"]].append((words_of(found["slots"], "name"), found["count"]))
    for path in gold:
        outcome: Counter[bool] = Counter()
        for verb, rest in expressions(path):
            if sum(count for words, count in clauses[verb] if words >= set(rest)) >= MIN_COUNT:
                outcome[any(words >= set(rest) for words in listed[verb])] += 1
        print(f"{Path(path).name}: {outcome[True]} of {outcome.total()}")


if __name__ == "__main__":
    {"scale": scale, "recall": recall}[sys.argv[1]](*sys.argv[2:])
