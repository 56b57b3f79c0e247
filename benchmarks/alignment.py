"""Score `lexc align` on PUD against model-labelled links, or fit its weights to them.

python benchmarks/alignment.py score|fit EN_PUD ZH_PUD CEDICT
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from lexc import api
from lexc.bilingual import links as linker
from lexc.bilingual.alignment import Alignment, Parallel
from lexc.model.packs import find_pack
from lexc.system.tables import read_table

PENALTY = 0.3
ROWS = read_table(Path(__file__).with_name("pud-verb-links.tsv"), ["sent_id", "part", "links"])
PART = {row.cells["sent_id"]: row.cells["part"] for row in ROWS}
GOLD = {
    (r.cells["sent_id"], link) for r in ROWS for link in r.cells["links"].split() if "-" in link
}


def named(alignment: Alignment, links: pl.DataFrame) -> list[tuple[str, str]]:
    source, target = (side.table for side in alignment.sides)
    ours, theirs = source.clauses[links["source_clause"]], target.clauses[links["target_clause"]]
    names = source.sentences["sent_id"].gather(ours["sentence"])
    return list(zip(names, map("{}-{}".format, ours["id"], theirs["id"]), strict=True))


def score(title: str, links: list[tuple[str, str]]) -> None:
    for part in ("fit", "test"):
        found, gold = ({link for link in s if PART.get(link[0]) == part} for s in (links, GOLD))
        right = len(found & gold)
        print(
            f"{title:10} {part:4} {len(gold)} links: P {right / len(found):.3f}"
            f"  R {right / len(gold):.3f}  F {2 * right / (len(found) + len(gold)):.3f}"
        )


def fit(alignment: Alignment) -> dict[str, float]:
    """Maximum likelihood of the labelled matchings, on the signs that the weights give."""
    evidence, weights = alignment.signs(), dict(linker.WEIGHTS)
    links = named(alignment, evidence.candidates)
    used = np.array([PART.get(name) == "fit" for name, _ in links])
    truth = np.array([link in GOLD for link in links])[used]
    for _ in range(3):
        signs = evidence.table(linker.beliefs(evidence, weights, linker.ROUNDS - 1)).filter(used)
        table, vector = signs.to_numpy(), np.zeros(signs.width)
        for _ in range(200):
            p = linker.marginals(table @ vector, evidence.candidates.filter(used))
            curvature = table.T * (p * (1 - p)) @ table + PENALTY * np.eye(signs.width)
            vector += np.linalg.solve(curvature, (truth - p) @ table - PENALTY * vector) / 2
        weights = dict(zip(signs.columns, vector.round(1).tolist(), strict=True))
    return weights


def main(action: str, english: str, chinese: str, dictionary: str) -> None:
    packs, corpora = (
        list(map(find_pack, ("en", "zh"))),
        list(map(api.open_corpus, (english, chinese))),
    )
    alignment = Alignment(Parallel(packs, corpora, Path(dictionary)))
    weights = fit(alignment) if action == "fit" else linker.WEIGHTS
    print(weights)
    evidence = alignment.signs()
    score("lookup", named(alignment, evidence.candidates.filter(listed=1)))
    score("lexc", named(alignment, linker.link_clauses(evidence, weights)))


if __name__ == "__main__":
    main(*sys.argv[1:])
