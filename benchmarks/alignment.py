"""Score `lexc align` on PUD against model-labelled links, or fit its weights to them.

    python benchmarks/alignment.py score|fit CEDICT ENCODER PUD...

The treebanks' names start like `zh_pud`, and English and Chinese are among them. Weights are
fitted to a part of the Chinese links, and to no other language's.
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
COLUMNS = ["language", "sent_id", "part", "links"]
ROWS = [row.cells for row in read_table(Path(__file__).with_name("pud-verb-links.tsv"), COLUMNS)]
Link = tuple[str, str]


def labelled(language: str, part: str) -> tuple[set[str], set[Link]]:
    """Return the sentences, and their links."""
    rows = [row for row in ROWS if (row["language"], row["part"]) == (language, part)]
    links = {(r["sent_id"], link) for r in rows for link in r["links"].split() if "-" in link}
    return {row["sent_id"] for row in rows}, links


def named(alignment: Alignment, links: pl.DataFrame) -> list[Link]:
    source, target = (side.table for side in alignment.sides)
    ours, theirs = source.clauses[links["source_clause"]], target.clauses[links["target_clause"]]
    names = source.sentences["sent_id"].gather(ours["sentence"])
    return list(zip(names, map("{}-{}".format, ours["id"], theirs["id"]), strict=True))


def score(title: str, language: str, links: list[Link]) -> None:
    for part in ("fit", "test"):
        sentences, gold = labelled(language, part)
        found = {link for link in links if link[0] in sentences}
        right = len(found & gold)
        if gold:
            print(
                f"{language} {title:12} {part:4} {len(gold)} links: P {right / len(found):.3f}"
                f"  R {right / len(gold):.3f}  F {2 * right / (len(found) + len(gold)):.3f}"
            )


def fit(alignment: Alignment) -> dict[str, float]:
    """Maximum likelihood of the labelled matchings, on the signs that the weights give."""
    evidence = alignment.signs
    weights = evidence.weights
    sentences, gold = labelled("zh", "fit")
    links = named(alignment, evidence.candidates)
    used = np.array([name in sentences for name, _ in links])
    truth = np.array([link in gold for link in links])[used]
    for _ in range(3):
        signs = evidence.table(linker.beliefs(evidence, weights, linker.ROUNDS - 1)).filter(used)
        table, vector = signs.to_numpy(), np.zeros(signs.width)
        for _ in range(200):
            p = linker.marginals(table @ vector, evidence.candidates.filter(used))
            curvature = table.T * (p * (1 - p)) @ table + PENALTY * np.eye(signs.width)
            vector += np.linalg.solve(curvature, (truth - p) @ table - PENALTY * vector) / 2
        weights = dict(zip(signs.columns, vector.round(1).tolist(), strict=True))
    return weights


def main(action: str, cedict: str, encoder: str, *treebanks: str) -> None:
    paths = {Path(path).name[:2]: path for path in treebanks}

    def aligned(language: str, dictionary: str | None, embeddings: str | None) -> Alignment:
        packs = [find_pack(name) for name in ("en", language)]
        corpora = [api.open_corpus(paths[name], embeddings=embeddings) for name in ("en", language)]
        return Alignment(Parallel(packs, corpora, Path(dictionary) if dictionary else None))

    settings = {"dictionary": (cedict, None), "encoder": (None, encoder), "both": (cedict, encoder)}
    fitted = {}
    for title, given in settings.items():
        alignment = aligned("zh", *given)
        if action == "fit":
            alignment.signs.weights = fit(alignment)
        fitted[title] = alignment.signs.weights
        if title == "dictionary":
            score("lookup", "zh", named(alignment, alignment.signs.candidates.filter(listed=1)))
        score(title, "zh", named(alignment, alignment.links))
    for language in sorted(paths.keys() - {"en", "zh"}):
        alignment = aligned(language, None, encoder)
        alignment.signs.weights = fitted["encoder"]
        best = alignment.signs.candidates.filter(pl.col("matched") >= linker.MIN_SCORE)
        score("best match", language, named(alignment, best))
        score("encoder", language, named(alignment, alignment.links))
    for sign in fitted["both"] if action == "fit" else ():
        print(f'    "{sign}": {tuple(weights[sign] + 0.0 for weights in fitted.values())},')


if __name__ == "__main__":
    main(*sys.argv[1:])
