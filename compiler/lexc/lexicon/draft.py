"""Write a version, which appears whole or not at all."""

import gzip
import hashlib
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from lexc.dataframes import as_parquet
from lexc.errors import LexcError
from lexc.lexicon.manifest import Manifest, RuleRecord
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.seal import write_manifest
from lexc.lexicon.snapshot import snapshot_names
from lexc.lexicon.store import Store
from lexc.lexicon.version import (
    ALTERNATIONS,
    CLAUSES,
    COMMON_WORDS,
    CONSTRUCTIONS,
    ENTRIES,
    EXAMPLES,
    PACKED_ENTRIES,
    PAIRS,
    RULE_FILES,
    RULE_LIST,
    RULE_RECORDS,
    Version,
    version_numbers,
)
from lexc.match.clause_table import StoredClauses
from lexc.model.diagnostics import Source
from lexc.model.packs import Pack
from lexc.system.outputs import MANIFEST, RECIPE_FILE, check_outside_versions
from lexc.system.text import write_file
from lexc.valency.entries import Decision
from lexc.valency.tally import Tally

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
        if (path := folder / name).is_symlink():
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
    (folder := lexicon / f"{_DRAFT}-{secrets.token_hex(4)}").mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True)
class Contents:
    """What a version is made from, beside the clause tables that are in the draft.

    `facts` are for the manifest, and `fetch` returns the words of some clauses' sentences.
    `peek` is a quicker `fetch`, which may leave out the rewrites.
    """

    tally: Tally
    entries: pl.DataFrame
    pairs: pl.DataFrame
    find_alternations: Callable[[], pl.DataFrame]
    constructions: pl.DataFrame | None
    packs: Sequence[Pack]
    sources: Sequence[Source]
    rules: list[RuleRecord]
    fetch: Callable[[pl.DataFrame], pl.DataFrame]
    facts: dict[str, Any]
    further_files: Mapping[str, bytes] = field(default_factory=dict)
    groups: pl.DataFrame | None = None
    peek: Callable[[pl.DataFrame], pl.DataFrame] | None = None


# Given the new clauses, returns the verdicts as they now apply.
Verdicts = Callable[[StoredClauses], list[Decision]]


class Draft:
    def __init__(self, lexicon: Path, folder: Path) -> None:
        self.lexicon = lexicon
        self._folder = folder
        # A cluster's workers have another current folder.
        self.clauses = (folder / CLAUSES).absolute()
        self.clauses.mkdir()

    def write_entries(self, entries: pl.DataFrame) -> str:
        """Return the digest of the entries."""
        content = entries.write_ndjson().encode()
        if len(content) < WORTH_PACKING:
            write_file(self._folder / ENTRIES, content)
        else:
            write_file(self._folder / PACKED_ENTRIES, gzip.compress(content, 1, mtime=0))
        return hashlib.sha256(content).hexdigest()

    def write_alternations(self, made: Contents) -> None:
        pairs = made.pairs.select("lemma", "alternation", "shape", "other")
        write_file(self._folder / ALTERNATIONS, made.find_alternations().write_ndjson().encode())
        write_file(self._folder / PAIRS, as_parquet(pairs))

    def write_constructions(self, constructions: pl.DataFrame | None) -> str | None:
        """Return a digest of them, apart from their examples."""
        if constructions is None:
            return None
        write_file(self._folder / CONSTRUCTIONS, constructions.write_ndjson().encode())
        return hashlib.sha256(constructions.drop("examples").write_ndjson().encode()).hexdigest()

    def write_common_words(self, words: pl.DataFrame) -> None:
        write_file(self._folder / COMMON_WORDS, as_parquet(words))

    def add_examples(self, examples: pl.DataFrame, words: pl.DataFrame) -> None:
        (folder := self._folder / EXAMPLES).mkdir(exist_ok=True)
        write_file(folder / f"{len(list(folder.iterdir())):05}.parquet", as_parquet(examples))
        Store(self.lexicon).add(words)

    def write_inputs(self, recipe: Recipe, made: Contents) -> None:
        packs, sources, rules = made.packs, made.sources, made.rules
        for name, content in made.further_files.items():
            write_file(self._folder / name, content)
        write_file(self._folder / RECIPE_FILE, recipe.text_without_folders().encode())
        names = snapshot_names(packs, sources)
        for source in sources:
            copy = self._folder / RULE_FILES / names[source]
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_file(copy, source.workbook or source.text.encode())
        by_label = {source.name: name for source, name in names.items()}
        renamed = [r.model_copy(update={"file": by_label.get(r.file, r.file)}) for r in rules]
        write_file(self._folder / RULE_RECORDS, RULE_LIST.dump_json(renamed, indent=1))

    def publish(self, manifest: Manifest) -> Version:
        write_manifest(self._folder / MANIFEST, manifest)
        version = Version(self.lexicon, max(version_numbers(self.lexicon), default=0) + 1)
        self._folder.rename(version.folder)
        return version
