"""Try `annotate --unknown` on learners' mistakes and edited text, and make Alpino's verbs a table.

    python benchmarks/lexicon_at_work.py unknown LEXICON PARSER TREEBANK...
    python benchmarks/lexicon_at_work.py alpino VERBS.pl TABLE.tsv

`unknown` needs an English lexicon, and edited text that it was not built from.
"""

import sys
import tempfile
from pathlib import Path

import polars as pl
from alpino import entries, spellings

from lexc import api

MISTAKES = sorted(Path(__file__).parent.glob("learner-mistakes*.tsv"), reverse=True)


def alarms(lexicon: str, parser: str, sentences: pl.Series) -> pl.DataFrame:
    """Return the clauses that are not licensed, each with the `row` of its sentence."""
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "sentences.txt")
        text.write_text("\n".join(sentences), "utf-8")
        found = api.annotate.polars(lexicon, text, unknown=True, one_per_line=True, parser=parser)
    return found.drop_nulls("surprise").with_columns(row=pl.col("sent_id").cast(int) - 1)


def try_mistakes(lexicon: str, parser: str, table: Path) -> None:
    pairs = pl.read_csv(table, separator="\t").with_row_index("row").cast({"row": int})
    found = alarms(lexicon, parser, pairs["mistake"]).select("row", verb="lemma")
    missed = pairs.join(found, ["row", "verb"], "anti")
    print(f"{table.name}: found {len(pairs) - len(missed)} of {len(pairs)} mistakes; missed:")
    print("".join(f"  {sentence}\n" for sentence in missed["mistake"]), end="")
    false = alarms(lexicon, parser, pairs["correction"])
    print(f"{false['row'].n_unique()} false alarms in {len(pairs)} corrections:")
    print("".join(f"  {sentence}\n" for sentence in false["text"]), end="")


def unknown(lexicon: str, parser: str, *treebanks: str) -> None:
    for table in MISTAKES:
        try_mistakes(lexicon, parser, table)
    for treebank in treebanks:
        clauses = api.annotate.polars(lexicon, treebank)["rejected_by"].null_count()
        surprises = api.annotate.polars(lexicon, treebank, unknown=True)["surprise"]
        print(f"{Path(treebank).name}: {clauses:,} clauses")
        print(f"  {surprises.count() / clauses:.1%} are not licensed")
        print(f"  {(surprises >= 2).sum() / clauses:.1%} by 2 bits or more")
        print(f"  {surprises.null_count() / clauses:.1%} are of verbs that are too rare")


def alpino(lexicon: str, table: str) -> None:
    rows = []
    for verb, name, parts in entries(Path(lexicon)):
        words = ", ".join("_".join(spellings(part)) for part in parts)
        name = name.removeprefix("part_")
        if name.startswith("refl"):
            verb, name = f"zich {verb}", name.removeprefix("refl").lstrip("_") or "intransitive"
        rows.append((verb, f"{name}({words})" if words else name))
    found = pl.DataFrame(rows, ["verb", "frame"], orient="row").unique(maintain_order=True)
    # The entries of irregular verbs have their forms among their frames.
    name = pl.col("frame").str.extract(r"^\w+", 0)
    found = found.filter(name.str.contains("_") | (pl.col("verb").n_unique().over(name) >= 10))
    found.write_csv(table, separator="\t")


if __name__ == "__main__":
    {"unknown": unknown, "alpino": alpino}[sys.argv[1]](*sys.argv[2:])
