"""A prototype space on disk. docs/formats.md describes its files."""

import json
import shutil
from dataclasses import asdict
from datetime import datetime
from functools import cached_property
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl
from pydantic import BaseModel

from lexc.apply.analogy.ranking import Combined
from lexc.errors import LexcError, listed
from lexc.lexicon.store import Store
from lexc.lexicon.version import (
    SPACE_MANIFEST,
    check_format,
    reading,
    split_version,
    version_numbers,
)
from lexc.match.clause_table import as_parquet

FORMAT = 1
KEY = ["words_digest", "id"]
EXEMPLAR_COLUMNS = [*KEY, "label", "origin", "source", "sent_id", "lemma", "text", "cues"]
_EXEMPLARS, _WEIGHTS, _STORE = "exemplars.parquet", "weights.npz", "store"


class SpaceManifest(BaseModel):
    """`model` and `rules` are names, or paths from the space's folder that start with a dot."""

    format: int = FORMAT
    lexc: str
    created: datetime
    model: str
    layer: int
    by_verb: bool
    rules: str | None
    exemplars: int
    structures: int


class Space:
    def __init__(self, folder: Path, number: int) -> None:
        self.folder, self.number = folder, number
        self._own = folder / f"v{number}"
        self._advice = "restore it from a copy, or name an earlier version, as in SPACE@v1"

    def __str__(self) -> str:
        return f"{self.folder}@v{self.number}"

    @cached_property
    def manifest(self) -> SpaceManifest:
        with reading(self, SPACE_MANIFEST, self._advice):
            content = json.loads((self._own / SPACE_MANIFEST).read_bytes())
            check_format(self, content["format"], FORMAT)
            return SpaceManifest.model_validate(content)

    @cached_property
    def exemplars(self) -> pl.DataFrame:
        """With each one's `vector` and `context`."""
        expected = self.manifest.exemplars
        with reading(self, "the table of exemplars", self._advice):
            stored = pl.read_parquet(
                sorted((self.folder / _STORE).glob("[!.]*.parquet")), glob=False
            )
            listing = pl.read_parquet(self._own / _EXEMPLARS, glob=False)
            found = listing.join(stored.unique(KEY), on=KEY, maintain_order="left")
            if len(found) != expected:
                raise ValueError
            return found

    @cached_property
    def combined(self) -> Combined:
        with reading(self, _WEIGHTS, self._advice):
            return Combined(
                **np.load(BytesIO((self._own / _WEIGHTS).read_bytes()), allow_pickle=False)
            )


def is_space(folder: Path) -> bool:
    return any(folder.glob(f"v*/{SPACE_MANIFEST}"))


def open_space(name: str | Path) -> Space:
    folder, number = split_version(Path(name).expanduser())
    if not is_space(folder):
        raise LexcError(f"{folder} is not a prototype space", "make one with `lexc prototypes`")
    numbers = version_numbers(folder)
    if number is not None and number not in numbers:
        raise LexcError(
            f"{folder} has no version v{number}", f"there are {listed(f'v{n}' for n in numbers)}"
        )
    return Space(folder, number or numbers[-1])


def write_space(
    folder: Path, manifest: SpaceManifest, exemplars: pl.DataFrame, embedded: pl.DataFrame
) -> Space:
    """Hold the folder's lock. `embedded` are the exemplars whose vectors the store lacks."""
    draft = folder / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        np.savez(draft / _WEIGHTS, allow_pickle=False, **asdict(Combined.fit(exemplars)))
        (draft / _EXEMPLARS).write_bytes(as_parquet(exemplars.select(EXEMPLAR_COLUMNS)))
        (draft / SPACE_MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        if not is_space(folder):
            # What an interrupted first version left may be another model's.
            for left in (folder / _STORE).glob("*.parquet"):
                left.unlink()
        if len(embedded):
            Store(folder).put(embedded.select(*KEY, "vector", "context"))
        number = max(version_numbers(folder), default=0) + 1
        draft.rename(folder / f"v{number}")
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return Space(folder, number)
