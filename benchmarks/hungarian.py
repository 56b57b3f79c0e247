"""Check a Hungarian lexicon against BivalTyp's case frames.

python benchmarks/hungarian.py LEXICON hungarian.tsv
"""

import sys
from collections import Counter

import pandas as pd

from lexc import api

MIN_COUNT = 10
# BivalTyp's other glosses are UD's names in capitals.
CASES = {"SUB": "Sbl"}


def main(lexicon: str, table: str) -> None:
    entries = api.entries(lexicon).query(f"verb_count >= {MIN_COUNT}")
    frames = entries.groupby("lemma")["slots"].agg(list)
    exact, within = {}, {}
    for verb, *cases in pd.read_csv(table, sep="\t")[["verb", "X", "Y"]].dropna().to_numpy():
        if verb in frames:
            wanted = Counter(["V", *(f"NP({CASES.get(case, case.title())})" for case in cases)])
            name = f"{verb} {'_'.join(cases)}"
            exact[name] = wanted in map(Counter, frames[verb])
            within[name] = any(wanted <= Counter(frame) for frame in frames[verb])
    for title, outcomes in (("exactly", exact), ("within a frame", within)):
        missing = ", ".join(name for name, found in outcomes.items() if not found) or "none"
        print(f"{title}: {sum(outcomes.values())} of {len(outcomes)}; missing: {missing}")


if __name__ == "__main__":
    main(*sys.argv[1:])
