"""Token tables on disk, found by the digest of the file that they were read from."""

import os
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from pydantic import BaseModel, ValidationError
from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from lexc.conllu.tokens import ShardFacts, Tokens
from lexc.errors import LexcError
from lexc.system.cache import cache_folder, cache_path, code_digest, is_own, stamp
from lexc.system.text import file_digest, write_file

_INDEX = "index.json"
_BUNDLE = "bundle"


class StoredShard(BaseModel):
    """`facts` has an item for each file that the shard holds."""

    checksum: str
    stamp: str
    facts: list[ShardFacts]


class _Index(BaseModel):
    """An entry is the shards of one file, or a bundle: one shard of several small files."""

    digests: list[str]
    shards: list[StoredShard]


@dataclass(frozen=True)
class Stretch:
    """The sentences of one file in a stored shard, from the row `start`."""

    digest: str
    path: Path
    start: int
    facts: ShardFacts

    @property
    def end(self) -> int:
        return self.start + self.facts.sentences


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"{number:05}.arrow"


def store_shard(path: Path, tokens: Tokens, facts: list[ShardFacts]) -> StoredShard:
    data = tokens.to_bytes()
    write_file(path, data)
    return StoredShard(checksum=xxh3_128_hexdigest(data), stamp=stamp(path), facts=facts)


class TokenCache:
    """The stored shards. An entry appears whole or not at all; a damaged one is missing."""

    def __init__(self, required: frozenset[str], conversion: str) -> None:
        code = code_digest("conllu/*.py", *(["corpus/schemes.py"] if conversion else []))
        self._key = xxh3_64_hexdigest(f"{code} {conversion}".encode())
        self._ending = f"-{self._key}-{'+'.join(sorted(required))}"
        self._root = cache_folder() / "tokens"
        self._opened: dict[Path, dict[str, Stretch]] = {}
        self._by_start: dict[tuple[Path, int], Stretch] = {}

    def folder(self, digests: list[str]) -> Path:
        name = digests[0]
        if len(digests) > 1:
            name = f"{_BUNDLE}-{xxh3_128_hexdigest(' '.join(digests).encode())}"
        return cache_path("tokens", f"{name}{self._ending}")

    def find(self, digest: str) -> list[Stretch]:
        exact = self.folder([digest])
        others = (folder for folder in self._folders.get(digest, []) if self._serves(folder))
        return _stretches(exact) or next(filter(None, map(_stretches, others)), [])

    def find_among_many(self, digest: str, after: Stretch | None) -> list[Stretch]:
        """Also look in bundles. Of several copies of a file, prefer the one that comes `after`."""
        following = after and self._by_start.get((after.path, after.end))
        if following and following.digest == digest:
            return [following]
        if digest in self._bundles and (found := self._open(self._bundles[digest]).get(digest)):
            return [found]
        return self.find(digest) if digest in self._folders else []

    def _serves(self, folder: Path) -> bool:
        """What was read for rules that require other columns is the same if no word lacks one."""
        return f"{self._ending}~" in folder.name or all(
            facts.is_complete for shard in _index(folder).shards for facts in shard.facts
        )

    @cached_property
    def _folders(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for folder in sorted(filter(is_own, self._root.glob(f"*-{self._key}-*"))):
            found.setdefault(folder.name.partition("-")[0], []).append(folder)
        return found

    @cached_property
    def _bundles(self) -> dict[str, Path]:
        """The largest bundle that has each file."""
        serving = filter(self._serves, self._folders.get(_BUNDLE, []))
        found = [(_index(folder), folder) for folder in serving]
        found.sort(key=lambda pair: len(pair[0].digests))
        return {digest: folder for index, folder in found for digest in index.digests}

    def _open(self, bundle: Path) -> dict[str, Stretch]:
        if bundle not in self._opened:
            found = _stretches(bundle)
            self._opened[bundle] = {stretch.digest: stretch for stretch in reversed(found)}
            self._by_start |= {(stretch.path, stretch.start): stretch for stretch in found}
        return self._opened[bundle]

    def start_draft(self) -> Path:
        draft = cache_path("tokens", f"draft-{secrets.token_hex(8)}")
        try:
            draft.mkdir(parents=True)
            return draft
        except OSError as error:
            raise LexcError(
                f"cannot write the corpus cache in {cache_folder()}: {error.strerror}",
                "set LEXC_CACHE to a folder that you can write to",
            ) from None

    def publish(self, draft: Path, digests: list[str], shards: list[StoredShard]) -> None:
        folder = self.folder(digests)
        content = _Index(digests=digests, shards=shards).model_dump_json()
        write_file(draft / _INDEX, f"{xxh3_64_hexdigest(content.encode())}\n{content}".encode())
        if not _stretches(folder):
            shutil.rmtree(folder, ignore_errors=True)
        try:
            draft.rename(folder)
        except OSError:
            # Another build has cached the same files meanwhile.
            if not folder.is_dir():
                raise


def _index(folder: Path) -> _Index:
    with suppress(OSError, ValidationError):
        checksum, _, content = (folder / _INDEX).read_bytes().partition(b"\n")
        if checksum == xxh3_64_hexdigest(content).encode():
            return _Index.model_validate_json(content)
    return _Index(digests=[], shards=[])


def _stretches(folder: Path) -> list[Stretch]:
    index = _index(folder)
    found = []
    try:
        for number, shard in enumerate(index.shards):
            path = shard_path(folder, number)
            if stamp(path) != shard.stamp and file_digest(path) != shard.checksum:
                return []
            starts = accumulate((facts.sentences for facts in shard.facts), initial=0)
            for digest, start, facts in zip(index.digests, starts, shard.facts, strict=False):
                found.append(Stretch(digest, path, start, facts))
    except OSError:
        return []
    # The least recently used entries are the first to be pruned.
    with suppress(OSError):
        os.utime(folder)
    return found
