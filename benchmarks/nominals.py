"""Score Dutch nouns and adjectives against Alpino's lexicon.

    python benchmarks/nominals.py NOUNS.pl ADJECTIVES.pl TREEBANK...

Only words that Alpino lists are scored, and recall is of the pairs that the corpus has at all.
Alpino gives an adjective its prepositions. Of a noun it says which clauses follow it, and in
`pred_pp` which preposition it follows itself, as in "van belang"; it lists no noun's own.
"""

import sys
import tempfile
from pathlib import Path

import polars as pl
from alpino import nominal_frames

from lexc import api
from lexc.lexicon.version import open_version

PAIR = ["lemma", "marker"]
CLAUSES = {"sbar": "dat", "vp": "te"}


def score(title: str, attested: pl.DataFrame, accepted: pl.DataFrame, gold: pl.DataFrame) -> None:
    wanted = attested.join(gold, PAIR, "semi")
    for name, found in (("accepted", attested.join(accepted, PAIR, "semi")), ("all", attested)):
        right = len(found.join(wanted, PAIR, "semi"))
        precision, recall = right / max(1, len(found)), right / max(1, len(wanted))
        figures = f"P {precision:.2f} of {len(found):4}  R {recall:.2f} of {len(wanted)}"
        print(f"{title:28} {name:8} {figures}")


def main(nouns: str, adjectives: str, *treebanks: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        api.build("ud", treebanks, folder, categories="noun,adjective", report=False)
        entries = open_version(folder).entries.explode("slots")
        seen = api.evidence.polars(folder).rename({"verb": "lemma"})
    marker = pl.col("slots").str.extract(r"\((.*)\)$").replace("om", "te")
    for category, path, frame in (("noun", nouns, "pred_pp"), ("adjective", adjectives, "pp")):
        gold = nominal_frames(Path(path))
        own = entries.filter(category=category).join(gold, "lemma", "semi")
        phrases = own.filter("accepted", pl.col("slots").str.starts_with("obl("))
        phrases = phrases.with_columns(marker=pl.col("slots").str.extract(r"\((.*)\)$"))
        attested = seen.filter(category=category).join(gold, "lemma", "semi").select(PAIR)
        score(f"{category} and preposition", attested, phrases, gold.filter(frame=frame))
        if category == "noun":
            clauses = own.filter(pl.col("slots").str.starts_with("ccomp(")).with_columns(
                marker=marker
            )
            clauses = clauses.filter(pl.col("marker").is_in(list(CLAUSES.values())))
            listed = gold.with_columns(marker=pl.col("frame").replace_strict(CLAUSES, default=None))
            score(
                "noun and clause", clauses.select(PAIR).unique(), clauses.filter("accepted"), listed
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
