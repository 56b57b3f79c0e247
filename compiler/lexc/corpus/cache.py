"""Token tables on disk, found by the digest of the file that they were read from."""

import shutil
import tempfile
from pathlib import Path

from pydantic import BaseModel, ValidationError
from xxhash import xxh3_64_hexdigest

from lexc import __version__
from lexc.corpus.conllu import ShardFacts
from lexc.corpus.tokens import Tokens
from lexc.errors import LexcError
from lexc.folders import cache_folder

# Raise this when a change to the reader gives other tokens for the same file.
_READER_REVISION = 2
_INDEX = "index.json"


class StoredShard(BaseModel):
    checksum: str
    facts: ShardFacts


class _Index(BaseModel):
    shards: list[StoredShard]


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"{number:05}.arrow"


def store_shard(path: Path, tokens: Tokens, facts: ShardFacts) -> StoredShard:
    data = tokens.to_bytes()
    path.write_bytes(data)
    return StoredShard(checksum=xxh3_64_hexdigest(data), facts=facts)


class CacheEntry:
    """The shards of one file. An entry appears whole or not at all."""

    def __init__(self, digest: str, required: frozenset[str], conversion: str) -> None:
        key = xxh3_64_hexdigest(
            f"{__version__} {_READER_REVISION} {sorted(required)} {conversion}".encode()
        )
        self.folder = cache_folder() / "tokens" / f"{digest}-{key}"

    def shards(self) -> list[StoredShard] | None:
        """Return the shards, or None if they are missing or damaged."""
        try:
            shards = _Index.model_validate_json((self.folder / _INDEX).read_bytes()).shards
            if all(
                xxh3_64_hexdigest(shard_path(self.folder, number).read_bytes()) == shard.checksum
                for number, shard in enumerate(shards)
            ):
                return shards
        except (OSError, ValidationError):
            pass
        return None

    def start_draft(self) -> Path:
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            return Path(tempfile.mkdtemp(prefix="draft-", dir=self.folder.parent))
        except OSError as error:
            raise LexcError(
                f"cannot write the corpus cache in {cache_folder()}: {error.strerror}",
                "set LEXC_CACHE to a folder that you can write to",
            ) from None

    def publish(self, draft: Path, shards: list[StoredShard]) -> None:
        (draft / _INDEX).write_text(_Index(shards=shards).model_dump_json(), encoding="utf-8")
        if self.shards() is None:
            shutil.rmtree(self.folder, ignore_errors=True)
        try:
            draft.rename(self.folder)
        except OSError:
            # Another build has cached the same file meanwhile.
            if not self.folder.is_dir():
                raise
