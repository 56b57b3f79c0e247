"""Print the figures for verb classes in accuracy.md.

python benchmarks/classification.py thesis FOLDER       the thesis's own tables
python benchmarks/classification.py english CORPUS VERBS.csv
python benchmarks/classification.py bilingual EN.conllu ZH.conllu CEDICT|ENCODER VERBS.csv...
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from lexc import api

FIVE = ["transitivity", "passive_voice", "vbn_tag", "causativity", "animacy"]
SCRATCH = tempfile.TemporaryDirectory()


def scratch(name: str) -> Path:
    return Path(SCRATCH.name, name)


def show(title: str, tables: list[Path], **options: object) -> None:
    for model in ("tree", "logistic"):
        found = api.classify(tables, model=model, **options).record
        result = "{accuracy:.1%} ± {corrected_error:.1%}  {verbs} verbs".format(**found)
        print(f"{title:32} {model:9} {result}")


def thesis(folder: str) -> None:
    wsj, laws, aligned = (Path(folder, f"{n}.csv") for n in ("en_wsj", "en_hklaws", "zh_aligned"))
    for table in (wsj, laws, aligned):
        show(table.stem, [table])
    show("both", [wsj, aligned])
    show("both, searched", [wsj, aligned], search=True)
    best = [*FIVE[:-1], "ckip_*", "periphrastic_particle"]
    show("best set, leave-one-out", [wsj, aligned], features=best, folds=None)
    table, random, accuracies = pd.read_csv(aligned), np.random.default_rng(0), []
    for _ in range(40):
        table.assign(**{"class": random.permutation(table["class"])}).to_csv(
            scratch("s.csv"), index=False
        )
        accuracies.append(api.classify(scratch("s.csv"), search=True, repeats=1).record["accuracy"])
    print(f"shuffled: {np.mean(accuracies):.1%} ± {np.std(accuracies) / 40**0.5:.1%}")


def english(corpus: str, verbs: str) -> None:
    for among in (None, "ed_form"):
        api.features("en", corpus, table := scratch("en.csv"), verbs=verbs, among=among)
        show(f"{among or 'all'}, five features", [table], features=FIVE)
        show(f"{among or 'all'}, nine", [table])
        show(f"{among or 'all'}, searched", [table], search=True)


def bilingual(source: str, target: str, linker: str, *lists: str) -> None:
    lexicon, own = scratch("both"), scratch("en.csv")
    dictionary, encoder = (linker, None) if Path(linker).is_file() else (None, linker)
    sides = ("en", "zh"), (source, target)
    api.build_bilingual(*sides, dictionary, lexicon, report=False, embeddings=encoder)
    for verbs in lists:
        print(verbs)
        api.features("en", source, own, verbs=verbs)
        show("English", [own])
        for name, other in (("unaligned", None), ("aligned", ("en", source))):
            pooled = scratch(f"{name}.csv")
            given = {"verbs": verbs, "translations": lexicon, "aligned_with": other}
            api.features("zh", target, pooled, **given)
            show(name, [pooled])
            show(f"English and {name}", [own, pooled])


if __name__ == "__main__":
    {"thesis": thesis, "english": english, "bilingual": bilingual}[sys.argv[1]](*sys.argv[2:])
