"""Write a version, which appears whole or not at all."""

import hashlib
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

import polars as pl
from filelock import FileLock, Timeout

from lexc.errors import LexcError
from lexc.lexicon.manifest import Manifest, RuleRecord
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.store import Store
from lexc.lexicon.version import (
    ALTERNATIONS,
    CLAUSES,
    CONSTRUCTIONS,
    ENTRIES,
    EXAMPLES,
    MANIFEST,
    PAIRS,
    RULE_LIST,
    RULE_RECORDS,
    Version,
    version_numbers,
)
from lexc.match.clause_table import as_parquet
from lexc.model.packs import RECIPE_FILE
from lexc.syntax.diagnostics import Source

_LOCK = ".lock"
_DRAFT = ".draft"
_WRITTEN = (
    _LOCK,
    RECIPE_FILE,
    "store",
    "corpora",
    "report",
    "report.html",
    "report/verbs",
    "report/.lexc-report",
)


def check_no_links(folder: Path) -> None:
    """A folder from a stranger must not lead lexc to write elsewhere."""
    for name in _WRITTEN:
        if (path := folder / name).is_symlink():
            raise LexcError(f"{path} is a link, and lexc would write through it", "remove it")


@contextmanager
def locked(lexicon: Path) -> Iterator[None]:
    """Keep other writers out. A folder that this made and that stays empty is removed again."""
    made = [folder for folder in (lexicon, *lexicon.parents) if not folder.exists()]
    if lexicon.exists() and not lexicon.is_dir():
        raise LexcError(f"{lexicon} is a file, and a lexicon is a folder")
    check_no_links(lexicon)
    lexicon.mkdir(parents=True, exist_ok=True)
    lock = FileLock(lexicon / _LOCK, blocking=False)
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
def new_draft(lexicon: Path) -> Iterator["Draft"]:
    """Hold the lock while using this."""
    for left in lexicon.glob(f"{_DRAFT}*"):
        shutil.rmtree(left, ignore_errors=True)
    # The workers of a build that was killed may still write to its draft.
    folder = lexicon / f"{_DRAFT}-{secrets.token_hex(4)}"
    (folder / CLAUSES).mkdir(parents=True)
    try:
        yield Draft(lexicon, folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class Draft:
    def __init__(self, lexicon: Path, folder: Path) -> None:
        self.lexicon = lexicon
        self._folder = folder
        # A cluster's workers have another current folder.
        self.clauses = (folder / CLAUSES).absolute()

    def write_entries(
        self, entries: pl.DataFrame, alternations: pl.DataFrame, pairs: pl.DataFrame
    ) -> str:
        """Return the digest of the entries."""
        content = entries.write_ndjson().encode()
        (self._folder / ENTRIES).write_bytes(content)
        (self._folder / ALTERNATIONS).write_bytes(alternations.write_ndjson().encode())
        (self._folder / PAIRS).write_bytes(
            as_parquet(pairs.select("lemma", "alternation", "shape", "other"))
        )
        return hashlib.sha256(content).hexdigest()

    def write_constructions(self, constructions: pl.DataFrame | None) -> str | None:
        """Return a digest of them, apart from their examples."""
        if constructions is None:
            return None
        (self._folder / CONSTRUCTIONS).write_bytes(constructions.write_ndjson().encode())
        return hashlib.sha256(constructions.drop("examples").write_ndjson().encode()).hexdigest()

    def add_examples(self, examples: pl.DataFrame, words: pl.DataFrame) -> None:
        (folder := self._folder / EXAMPLES).mkdir(exist_ok=True)
        (folder / f"{len(list(folder.iterdir())):05}.parquet").write_bytes(as_parquet(examples))
        Store(self.lexicon).add(words)

    def write_inputs(
        self, recipe: Recipe, sources: Sequence[Source], rules: list[RuleRecord]
    ) -> None:
        (self._folder / RECIPE_FILE).write_text(recipe.text, encoding="utf-8")
        names = _snapshot_names(sources)
        for source in sources:
            copy = self._folder / "rules" / names[source.name]
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(source.text, encoding="utf-8")
        renamed = [
            rule.model_copy(update={"file": names.get(rule.file, rule.file)}) for rule in rules
        ]
        (self._folder / RULE_RECORDS).write_bytes(RULE_LIST.dump_json(renamed, indent=1))

    def publish(self, manifest: Manifest) -> Version:
        (self._folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        version = Version(self.lexicon, max(version_numbers(self.lexicon), default=0) + 1)
        self._folder.rename(version.folder)
        return version


def _snapshot_names(sources: Sequence[Source]) -> dict[str, str]:
    """Name each file by its own folder alone, so that a copy stays inside the version."""
    names: dict[str, str] = {}
    for source in sources:
        path = PurePath(source.name)
        folder = path.parent.name if path.parent.name != ".." else ""
        name, number = PurePath(folder, path.name).as_posix(), 1
        while name in names.values():
            number += 1
            name = f"{folder}-{number}/{path.name}"
        names[source.name] = name
    return names
