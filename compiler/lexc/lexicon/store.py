"""The sentences that a lexicon's versions cite, kept once each under their digests."""

import hashlib
from pathlib import Path

import numpy as np
import polars as pl

from lexc.arrays import run_starts
from lexc.match.clause_table import as_parquet
from lexc.textfiles import replace_file

STORE_FOLDER = "store"


class Store:
    """Parquet files with a row per word. A file is named for its content and never changes."""

    def __init__(self, lexicon: Path) -> None:
        self._folder = lexicon / STORE_FOLDER

    def add(self, words: pl.DataFrame) -> None:
        if self._files():
            words = words.join(self._digests(), on="digest", how="anti")
        if len(words) or not self._files():
            self.put(words)

    def set_damaged_aside(self) -> None:
        """Their sentences can then be stored again."""
        for file in self._files():
            if hashlib.sha256(file.read_bytes()).hexdigest()[:32] != file.stem:
                file.replace(file.with_suffix(".damaged"))

    def put(self, table: pl.DataFrame) -> None:
        content = as_parquet(table)
        self._folder.mkdir(exist_ok=True)
        replace_file(self._folder / f"{hashlib.sha256(content).hexdigest()[:32]}.parquet", content)

    def words(self, digests: pl.Series) -> pl.DataFrame:
        """Return the words of these sentences, sorted by `digest` and `id`."""
        found = self._scan().filter(pl.col("digest").is_in(digests.implode())).collect()
        order = np.lexsort((found["id"].to_numpy(), found["digest"].to_numpy()))
        # Stores that were merged may both have a sentence.
        return found[order[run_starts(*(found[key].to_numpy()[order] for key in ("digest", "id")))]]

    def has_all(self, digests: pl.Series) -> bool:
        return digests.is_in(self._digests().to_series().implode()).all()

    def _digests(self) -> pl.DataFrame:
        return self._scan().filter(id=1).select("digest").collect()

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("[!.]*.parquet"))

    def _scan(self) -> pl.LazyFrame:
        return pl.scan_parquet(self._files(), glob=False)
