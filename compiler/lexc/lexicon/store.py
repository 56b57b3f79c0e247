"""The sentences that a lexicon's versions cite, kept once each under their digests."""

import hashlib
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

import polars as pl

from lexc.arrays import run_starts
from lexc.dataframes import as_parquet
from lexc.system.cache import stamp
from lexc.system.outputs import STORE_FOLDER
from lexc.system.text import replace_file

# For a word that a rewrite changed: the `deprel` and `upos` that it had, and the `step` from it to
# its head, which is 0 for the root.
ORIGINAL = "original"
_OWN_NAME = "[0-9a-f]" * 32 + ".parquet"


class Store:
    """Parquet files with a row per word. A file is named for its content and never changes."""

    def __init__(self, lexicon: Path) -> None:
        self._folder = lexicon / STORE_FOLDER

    def add(self, words: pl.DataFrame) -> None:
        if self.files():
            words = words.join(self._digests(), on="digest", how="anti")
        if len(words) or not self.files():
            self.put(words)

    def lacking(self, clauses: pl.DataFrame) -> pl.DataFrame:
        """Keep the clauses whose sentences are not stored yet."""
        if not self.files():
            return clauses
        return clauses.join(self._digests(), on="digest", how="anti", maintain_order="left")

    def put(self, table: pl.DataFrame) -> None:
        content = as_parquet(table)
        self._folder.mkdir(exist_ok=True)
        replace_file(self._folder / f"{hashlib.sha256(content).hexdigest()[:32]}.parquet", content)

    def words(self, digests: pl.Series, columns: Collection[str] = ()) -> pl.DataFrame:
        """Return the words of these sentences, sorted by `digest` and `id`.

        Of any `columns`, they have those that are stored.
        """
        stored = pl.selectors.by_name(*dict.fromkeys(("digest", "id", *columns)), require_all=False)
        wanted = self.scan().filter(pl.col("digest").is_in(digests.implode()))
        found = wanted.select(stored if columns else pl.all()).collect().rechunk()
        order = found.select(pl.arg_sort_by("digest", "id")).to_series().to_numpy()
        # Stores that were merged may both have a sentence.
        return found[order[run_starts(*(found[key].to_numpy()[order] for key in ("digest", "id")))]]

    def has_all(self, digests: pl.Series) -> bool:
        return digests.is_in(self._digests().to_series().implode()).all()

    def _digests(self) -> pl.DataFrame:
        return self.scan().filter(id=1).select("digest").collect()

    def files(self) -> list[Path]:
        """A damaged file counts as missing, so that its sentences are stored again."""
        found = sorted(self._folder.glob(_OWN_NAME))
        return [file for file in found if _is_sound(file.absolute(), stamp(file))]

    def scan(self) -> pl.LazyFrame:
        files = self.files()
        if not files:
            raise FileNotFoundError
        # Only some files have `ORIGINAL`.
        return pl.concat((pl.scan_parquet(file, glob=False) for file in files), how="diagonal")


@lru_cache(maxsize=4096)
def _is_sound(file: Path, _stamp: str) -> bool:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:32] == file.stem
