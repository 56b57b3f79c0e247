"""A bilingual entry is a pair of entries. A version stores the two under one key."""

from pathlib import Path

import polars as pl

from lexc.errors import LexcError
from lexc.lexicon.examples import JOINT
from lexc.lexicon.version import Version, open_version
from lexc.match.frame_columns import key_of

SIDES = ("source", "target")


def joint_lemma(source: pl.Expr, target: pl.Expr) -> pl.Expr:
    return source + f" {JOINT} " + target


def joint_key(source: pl.Expr, target: pl.Expr) -> pl.Expr:
    return key_of(pl.concat_list(source, pl.lit(JOINT), target))


def open_bilingual(lexicon: str | Path) -> Version:
    version = open_version(lexicon)
    if not version.manifest.bilingual:
        raise LexcError(f"{version} is not bilingual", "build one with `lexc align ... -o FOLDER`")
    return version
