"""Store a large version's clause tables as the earlier version's files, and patches.

The shared files are hard links. So each version still holds and lists all that it needs, and
removing, copying or checking out one is as safe as ever.
"""

from contextlib import suppress
from functools import partial
from pathlib import Path

import polars as pl

from lexc.dataframes import AS_TEXT, as_parquet
from lexc.lexicon.version import DamagedError, latest_version
from lexc.match.clause_table import patch_between, patch_of
from lexc.system.text import write_file
from lexc.system.workers import Workers

# Comparing the tables adds half to a rebuild, which for smaller ones is worth more than the space.
WORTH_SHARING = 100 << 20
# A larger patch gives way to a whole file, for later versions to start from.
_LARGEST_PATCH = 0.5


def share_clauses(folder: Path, lexicon: Path, workers: Workers) -> None:
    """`folder` has the whole tables of the version that will follow the lexicon's latest."""
    files = sorted(folder.iterdir())
    latest = latest_version(lexicon)
    if latest and sum(file.stat().st_size for file in files) >= WORTH_SHARING:
        with suppress(DamagedError):
            earlier = latest.clauses.folder
            list(workers.in_threads(partial(_share, earlier), files))


def _share(earlier: Path, file: Path) -> None:
    if not (base := earlier / file.name).is_file() or base.is_symlink():
        return
    contents, patch = (base.read_bytes(), file.read_bytes()), None
    if contents[0] != contents[1]:
        old, new = (pl.read_parquet(content).with_columns(AS_TEXT) for content in contents)
        if old.schema != new.schema or "clause" not in new:
            return
        patch = as_parquet(patch_between(old, new))
        if len(patch) > _LARGEST_PATCH * len(contents[1]):
            return
    try:
        (link := file.with_suffix(".link")).hardlink_to(base)
    except OSError:
        # Not every file system has links.
        return
    link.replace(file)
    if patch:
        write_file(patch_of(file), patch)
