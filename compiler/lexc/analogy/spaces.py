"""A prototype space on disk. docs/formats.md describes its files."""

import json
from contextlib import AbstractContextManager
from dataclasses import asdict, fields
from datetime import datetime
from functools import cached_property
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl
from pydantic import BaseModel

from lexc.analogy.scores import Combined
from lexc.dataframes import as_parquet
from lexc.errors import LexcError
from lexc.lexicon.draft import draft_folder
from lexc.lexicon.manifest import check_files, read_manifest, without_folders, write_manifest
from lexc.lexicon.store import Store
from lexc.lexicon.version import (
    chosen_number,
    noticing_damage,
    split_version,
    version_numbers,
)
from lexc.system.outputs import SPACE_MANIFEST
from lexc.system.text import read_text, replace_file, write_file

FORMAT = 2
KEY = ["words_digest", "id"]
EXEMPLAR_COLUMNS = [*KEY, "label", "origin", "source", "sent_id", "lemma", "text", "cues"]
_EXEMPLARS, _WEIGHTS, _PATHS = "exemplars.parquet", "weights.npz", "paths.json"
_MAY_BE_PATHS = ("model", "rules")


class SpaceManifest(BaseModel):
    """How a space was made. A `model` or `rules` that starts with a dot is a path from it."""

    format: int = FORMAT
    lexc: str
    created: datetime
    model: str
    layer: int
    by_verb: bool
    rules: str | None
    exemplars: int
    structures: int
    files: dict[str, str] = {}


class Space:
    """One version of a prototype space, read as it is needed."""

    def __init__(self, folder: Path, number: int) -> None:
        self.folder = folder
        self.number = number
        self._version_folder = folder / f"v{number}"
        self._advice = "restore it from a copy, or name an earlier version, as in SPACE@v1"

    def __str__(self) -> str:
        return f"{self.folder}@v{self.number}"

    @cached_property
    def manifest(self) -> SpaceManifest:
        with noticing_damage(self, SPACE_MANIFEST, self._advice):
            stored = read_manifest(self._version_folder / SPACE_MANIFEST, self, FORMAT)
            manifest = SpaceManifest.model_validate(stored)
        with noticing_damage(self, _PATHS, "restore it from a copy, or remove it"):
            paths = _paths(self.folder)
        located = {name: paths.get(text, text) for name, text in manifest if name in _MAY_BE_PATHS}
        return manifest.model_copy(update=located)

    @cached_property
    def exemplars(self) -> pl.DataFrame:
        """The labelled tokens, each with its `vector` and `context`."""
        with self._reading(_EXEMPLARS):
            listing = pl.read_parquet(self._version_folder / _EXEMPLARS, glob=False)
        with noticing_damage(self, "the store of embeddings", self._advice):
            stored = Store(self.folder).scan().collect()
            found = listing.join(stored.unique(KEY), on=KEY, maintain_order="left")
            if len(found) != self.manifest.exemplars:
                raise ValueError
            return found

    @cached_property
    def combined(self) -> Combined:
        with self._reading(_WEIGHTS):
            stored = BytesIO((self._version_folder / _WEIGHTS).read_bytes())
            arrays = np.load(stored, allow_pickle=False)
            found = Combined(*(arrays[field.name] for field in fields(Combined)))
            if found.weights.shape[1] != self.manifest.structures:
                raise ValueError
            return found

    def _reading(self, part: str) -> AbstractContextManager[None]:
        if self.manifest.format > 1:
            with noticing_damage(self, part, self._advice):
                check_files(self._version_folder, self.manifest.files, part)
        return noticing_damage(self, part, self._advice)


def _paths(folder: Path) -> dict[str, str]:
    """A version has only the name of a local model or pack. This says where it is today."""
    file = folder / _PATHS
    return dict(json.loads(read_text(file, normalize=False))) if file.exists() else {}


def is_space(folder: Path) -> bool:
    return any(folder.glob(f"v*/{SPACE_MANIFEST}"))


def names_a_space(name: str | Path) -> bool:
    """Whether a name, which may end in a version, is that of a space and not of a lexicon."""
    return is_space(split_version(Path(name).expanduser())[0])


def open_space(name: str | Path) -> Space:
    folder, number = split_version(Path(name).expanduser())
    if not is_space(folder):
        raise LexcError(f"{folder} is not a prototype space", "make one with `lexc prototypes`")
    return Space(folder, chosen_number(folder, number))


def write_space(
    folder: Path, manifest: SpaceManifest, exemplars: pl.DataFrame, embedded: pl.DataFrame
) -> Space:
    """Write the next version, under the folder's lock. The store lacks the `embedded` vectors."""
    local = {n: path for n, path in manifest if n in _MAY_BE_PATHS and (path or "").startswith(".")}
    names = {
        n: f"./{without_folders((folder / path).resolve().as_posix())}" for n, path in local.items()
    }
    with draft_folder(folder) as draft:
        weights = BytesIO()
        np.savez(weights, **asdict(Combined.fit(exemplars)))
        write_file(draft / _WEIGHTS, weights.getbuffer())
        write_file(draft / _EXEMPLARS, as_parquet(exemplars.select(EXEMPLAR_COLUMNS)))
        write_manifest(draft / SPACE_MANIFEST, manifest.model_copy(update=names))
        # What an interrupted first version left may be another model's.
        for left in () if is_space(folder) else Store(folder).files():
            left.unlink()
        if len(embedded):
            Store(folder).put(embedded.select(*KEY, "vector", "context"))
        if local:
            paths = _paths(folder) | {names[n]: path for n, path in local.items()}
            replace_file(folder / _PATHS, json.dumps(paths, indent=1).encode())
        number = max(version_numbers(folder), default=0) + 1
        draft.rename(folder / f"v{number}")
    return Space(folder, number)
