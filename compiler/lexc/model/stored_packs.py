"""Keep a compiled pack in the cache, so that a command need not compile it again."""

import io
import pickle
import sys
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic
from xxhash import xxh3_128_hexdigest

from lexc.errors import LexcError
from lexc.model.packs import Loaded, Pack, bundled_pack, named_tables
from lexc.model.parser import grammar
from lexc.model.rule_set import RuleSet
from lexc.model.source import Diagnostic
from lexc.system.cache import cache_path, code_digest
from lexc.system.text import file_digest, read_text, replace_file


@dataclass(frozen=True)
class PackInputs:
    """All that a pack is compiled from: the packs it imports, their texts, and their tables."""

    files: dict[Pack, list[Path]]
    texts: dict[Path, str]
    tables: dict[Path, str | None]

    @classmethod
    def of(cls, loaded: Loaded) -> "PackInputs":
        """Call this before compiling, so that a table saved meanwhile shows as a change."""
        tables = {path: _table_digest(path) for path in named_tables(loaded.statements)}
        return cls(loaded.files, loaded.texts, tables)

    def are_unchanged(self) -> bool:
        return (
            all(pack.files == files for pack, files in self.files.items())
            and all(read_text(path) == text for path, text in self.texts.items())
            and all(_table_digest(path) == digest for path, digest in self.tables.items())
        )


def _table_digest(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            return file_digest(path)
    return None


@dataclass(frozen=True)
class StoredPack:
    inputs: PackInputs
    rules: RuleSet
    warnings: list[Diagnostic]


class _ModelReader(pickle.Unpickler):
    """A cache may be shared, so an entry can make only paths and the classes of this package."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(("lexc.model.", "pathlib")) and name.isidentifier():
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of a pack")


def _entry(pack: Pack) -> Path:
    code = code_digest("model/compiler.py"), grammar(), pydantic.VERSION, sys.version
    place = pack, pack.path.resolve(), bundled_pack("")
    return cache_path("rules", xxh3_128_hexdigest(repr((code, place)).encode()), ".pack.z")


def recall_pack(pack: Pack) -> StoredPack | None:
    """Return the pack as it was last compiled, unless one of its files has changed since."""
    with suppress(OSError, LexcError, zlib.error, pickle.UnpicklingError):
        content = zlib.decompress(_entry(pack).read_bytes())
        stored: StoredPack = _ModelReader(io.BytesIO(content)).load()
        if stored.inputs.are_unchanged():
            return stored
    return None


def store_pack(pack: Pack, stored: StoredPack) -> None:
    # The digests take a third as long as compiling, and are kept with the rules.
    stored.rules.digest()
    stored.rules.matching_digest()
    path = _entry(pack)
    with suppress(OSError, LexcError, RecursionError):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Level 0 only adds the checksum.
        replace_file(path, zlib.compress(pickle.dumps(stored), 0))
