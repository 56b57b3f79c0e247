"""Names for whatever made a cached result, which change when it does."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from xxhash import xxh3_64_hexdigest

_PACKAGE = Path(__file__).parent.parent


@cache
def code_digest(*globs: str) -> str:
    """Of lexc's own source. A result that takes hours to get names only the files that make it."""
    found = sorted(file for glob in globs or ["**/*.py"] for file in _PACKAGE.glob(glob))
    return xxh3_64_hexdigest(b"".join(file.read_bytes() for file in found))


def identity_of(name: str, files: Iterable[Path]) -> str:
    """A model that is trained again in place keeps its name, but not its files' dates."""
    stamps = [
        (f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in sorted(files) if f.is_file()
    ]
    return xxh3_64_hexdigest(f"{name} {stamps}".encode())
