"""Write a version, which appears whole or not at all."""

import gzip
import hashlib
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from lexc.dataframes import AS_TEXT, as_parquet
from lexc.errors import LexcError
from lexc.lexicon.manifest import Manifest, RuleRecord, write_manifest
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.rule_copies import copy_names
from lexc.lexicon.snapshot import Matches, Snapshot
from lexc.lexicon.store import Store
from lexc.lexicon.version import (
    ALTERNATIONS,
    CLAUSES,
    CONSTRUCTIONS,
    ENTRIES,
    EXAMPLES,
    PACKED_ENTRIES,
    PAIRS,
    RULE_FILES,
    RULE_LIST,
    RULE_RECORDS,
    DamagedError,
    Version,
    latest_version,
    version_numbers,
)
from lexc.match.clause_table import patch_between, patch_of
from lexc.system.outputs import MANIFEST, RECIPE_FILE, check_outside_versions
from lexc.system.text import write_file
from lexc.system.workers import Workers
from lexc.valency.alternations import ALTERNATION_SCHEMA, find_alternations

# Nobody reads so many entries as text, and every version has them all again.
WORTH_PACKING = 20 << 20
_LOCK = ".lock"
_SECONDS_WAITED = 60
_DRAFT = ".draft"
_WRITTEN = (
    _LOCK,
    RECIPE_FILE,
    "store",
    "corpora",
    "report",
    "report.html",
    "paths.json",
    "report/verbs",
    "report/.lexc-report",
)


def check_no_links(folder: Path, written: Sequence[str | Path] = _WRITTEN) -> None:
    """A folder from a stranger must not lead lexc to write elsewhere."""
    for name in written:
        path = folder / name
        if path.is_symlink():
            raise LexcError(f"{path} is a link, and lexc would write through it", "remove it")


@contextmanager
def locked(lexicon: Path) -> Iterator[None]:
    """Wait for other builds, and keep them out. A new folder that stays empty is removed."""
    made = [folder for folder in (lexicon, *lexicon.parents) if not folder.exists()]
    if lexicon.exists() and not lexicon.is_dir():
        raise LexcError(f"{lexicon} is a file, and a lexicon is a folder")
    check_outside_versions(lexicon)
    check_no_links(lexicon)
    if (lexicon / _LOCK).exists() and (lexicon / _LOCK).stat().st_size:
        raise LexcError(
            f"{lexicon / _LOCK} is not lexc's, and would be lost", "name another folder"
        )
    lexicon.mkdir(parents=True, exist_ok=True)
    lock = FileLock(lexicon / _LOCK, timeout=_SECONDS_WAITED)
    try:
        lock.acquire()
    except Timeout:
        raise LexcError(f"another lexc is writing to {lexicon}", "try again when it ends") from None
    try:
        yield
    finally:
        lock.release()
        if not (lexicon / RECIPE_FILE).exists():
            with suppress(OSError):
                (lexicon / _LOCK).unlink(missing_ok=True)
                for folder in made:
                    folder.rmdir()


@contextmanager
def draft_folder(lexicon: Path) -> Iterator[Path]:
    """Hold the lock while using this. Renaming the folder publishes it."""
    for left in lexicon.glob(f"{_DRAFT}-" + "[0-9a-f]" * 8):
        shutil.rmtree(left, ignore_errors=True)
    # The workers of a build that was killed may still write to its draft.
    folder = lexicon / f"{_DRAFT}-{secrets.token_hex(4)}"
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class Draft:
    def __init__(self, lexicon: Path, folder: Path) -> None:
        self.lexicon = lexicon
        self.folder = folder
        # A cluster's workers have another current folder.
        self.clauses = (folder / CLAUSES).absolute()
        self.clauses.mkdir()

    def write_entries(self, entries: pl.DataFrame) -> str:
        """Return the digest of the entries."""
        content = entries.write_ndjson().encode()
        if len(content) < WORTH_PACKING:
            write_file(self.folder / ENTRIES, content)
        else:
            write_file(self.folder / PACKED_ENTRIES, gzip.compress(content, 1, mtime=0))
        return hashlib.sha256(content).hexdigest()

    def write_alternations(self, snapshot: Snapshot) -> None:
        alternations = pl.DataFrame(schema=ALTERNATION_SCHEMA)
        # The pairs of a bilingual lexicon are of frames over all verbs, for its filter alone.
        if not snapshot.manifest.bilingual:
            alternations = find_alternations(snapshot.entries, snapshot.pairs, snapshot.fillers)
        pairs = snapshot.pairs.select("lemma", "alternation", "shape", "other").sort(pl.all())
        write_file(self.folder / ALTERNATIONS, alternations.write_ndjson().encode())
        write_file(self.folder / PAIRS, as_parquet(pairs))

    def write_constructions(self, constructions: pl.DataFrame | None) -> str | None:
        """Return a digest of them, apart from their examples."""
        if constructions is None:
            return None
        write_file(self.folder / CONSTRUCTIONS, constructions.write_ndjson().encode())
        return hashlib.sha256(constructions.drop("examples").write_ndjson().encode()).hexdigest()

    def add_examples(self, examples: pl.DataFrame, words: pl.DataFrame) -> None:
        folder = self.folder / EXAMPLES
        folder.mkdir(exist_ok=True)
        write_file(folder / f"{len(list(folder.iterdir())):05}.parquet", as_parquet(examples))
        Store(self.lexicon).add(words)

    def write_inputs(self, recipe: Recipe, matches: Matches, rules: list[RuleRecord]) -> None:
        write_file(self.folder / RECIPE_FILE, recipe.text_without_folders().encode())
        for source, name in copy_names(matches.packs, matches.sources).items():
            copy = self.folder / RULE_FILES / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_file(copy, source.workbook or source.text.encode())
        write_file(self.folder / RULE_RECORDS, RULE_LIST.dump_json(rules, indent=1))

    def write_files(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            write_file(self.folder / name, content)

    def publish(self, manifest: Manifest) -> Version:
        write_manifest(self.folder / MANIFEST, manifest)
        version = Version(self.lexicon, max(version_numbers(self.lexicon), default=0) + 1)
        self.folder.rename(version.folder)
        return version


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
    base = earlier / file.name
    if not base.is_file() or base.is_symlink():
        return
    contents = (base.read_bytes(), file.read_bytes())
    patch = None
    if contents[0] != contents[1]:
        old, new = (pl.read_parquet(content).with_columns(AS_TEXT) for content in contents)
        if old.schema != new.schema or "clause" not in new:
            return
        patch = as_parquet(patch_between(old, new))
        if len(patch) > _LARGEST_PATCH * len(contents[1]):
            return
    try:
        link = file.with_suffix(".link")
        link.hardlink_to(base)
    except OSError:
        # Not every file system has links.
        return
    link.replace(file)
    if patch:
        write_file(patch_of(file), patch)
