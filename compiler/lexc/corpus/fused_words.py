"""Split the tokens that a parser leaves fused, such as *della*, into the words that UD has.

`rules/LANGUAGE/fused.tsv` says how, and docs/parsing.md explains its columns.
"""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW
from lexc.conllu.tokens import FUSED
from lexc.model.packs import bundled_pack, bundled_packs

_MOST_SPLITS = 3
_FORM, _FEATS = pl.col("form"), pl.col("feats")


def fused_tables(language: str) -> list[Path]:
    has_pack = language in bundled_packs()
    return list(bundled_pack(language).path.glob("fused.tsv")) if has_pack else []


@cache
def _splits(language: str) -> list[dict[str, str]]:
    tables = (
        pl.read_csv(path, separator="\t", infer_schema=False, quote_char=None).fill_null("")
        for path in fused_tables(language)
    )
    return [row for table in tables for row in table.to_dicts()]


def split_fused(words: pl.DataFrame, language: str) -> pl.DataFrame:
    """`words` are as `sentences_by_passage` takes them. A round takes off a token's last word."""
    splits = _splits(language)
    words = words.with_columns(pl.lit(None, pl.String).alias(FUSED))
    tagged = pl.concat_str("upos", "lemma", "feats", separator=" ")
    fitting = [
        pl.when(
            _FORM.str.contains(f"(?i)^(?:{split['token']})$"),
            tagged.str.contains(f"^(?:{split['tagged']})$"),
        ).then(number)
        for number, split in enumerate(splits)
    ]
    for _ in range(_MOST_SPLITS if splits else 0):
        chosen = pl.when(pl.col(FUSED).ne_missing("")).then(pl.coalesce(fitting))
        numbered = words.with_columns(split=chosen, row=pl.int_range(pl.len()), part=0)
        found = numbered.drop_nulls("split").partition_by("split", as_dict=True)
        if not found:
            break
        parts = [part for (n,), rows in found.items() for part in _parted(rows, splits[n])]
        words = _renumbered(pl.concat([numbered.filter(pl.col("split").is_null()), *parts]))
    return words


def _parted(tokens: pl.DataFrame, split: dict[str, str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return what is left of each token, and the word that it ended in."""
    pattern = f"(?i)^(?:{split['token']})$"
    features = _FEATS.str.split("|").list
    is_moved = pl.element().str.contains(f"^(?:{split['moved']})=")
    first_form = pl.lit(split["first"]) if split["first"] else _FORM.str.extract(pattern, 1)
    # A parser's lemma has a part for each word, if it saw that there are several.
    rest_of_lemma = pl.col("lemma").str.replace(r" [^ ]+$", "")
    is_preposition = split["upos"] == "DET"
    first = tokens.with_columns(
        pl.coalesce(FUSED, "form").alias(FUSED),
        form=first_form,
        lemma=first_form.str.to_lowercase() if is_preposition else rest_of_lemma,
        feats=features.filter(~is_moved).list.join("|"),
    )
    second = tokens.with_columns(
        *(pl.lit(split[name]).alias(name) for name in ("lemma", "upos", "deprel")),
        pl.lit("").alias(FUSED),
        form=pl.lit(split["second"]) if split["second"] else _FORM.str.extract(pattern, 2),
        feats=pl.lit(split["feats"])
        if split["feats"]
        else features.filter(is_moved).list.join("|"),
        xpos=pl.lit(""),
        head=pl.when((pl.col("head") != NO_ROW) & (split["under"] == "head"))
        .then("head")
        .otherwise("row"),
        part=1,
    )
    return first, second


def _renumbered(words: pl.DataFrame) -> pl.DataFrame:
    """Heads are rows, which have moved."""
    words = words.sort("row", "part")
    new_row = np.flatnonzero(words["part"].to_numpy() == 0)
    head = words["head"].to_numpy()
    moved = np.where(head == NO_ROW, NO_ROW, new_row[head])
    return words.with_columns(head=moved).drop("split", "row", "part")
