"""The digests by which a version's manifest covers its files, and itself."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from xxhash import xxh3_128_hexdigest

from lexc.errors import LexcError
from lexc.system.outputs import MANIFEST, SPACE_MANIFEST
from lexc.system.text import file_digest, write_file

_BINARY = (".parquet", ".npz", ".gz")


def file_digests(folder: Path, part: str = "") -> dict[str, str]:
    """Of a file or folder in a version, or of all. Hidden files are the system's, not lexc's."""
    found = (folder / part).rglob("[!.]*") if (folder / part).is_dir() else [folder / part]
    files = {file.relative_to(folder).as_posix(): file for file in sorted(found) if file.is_file()}
    return {n: _digest(file) for n, file in files.items() if n not in (MANIFEST, SPACE_MANIFEST)}


def _digest(file: Path) -> str:
    if file.suffix in _BINARY:
        return file_digest(file)
    # Git may have changed the line ends.
    return xxh3_128_hexdigest(file.read_bytes().replace(b"\r\n", b"\n"))


def check_files(folder: Path, listed: dict[str, str], part: str) -> None:
    """Raise `ValueError` if a file of this part is missing or changed, or would be misread."""
    wanted = {name: digest for name, digest in listed.items() if name.split("/")[0] == part}
    found = file_digests(folder, part)
    if {n: d for n, d in found.items() if n in wanted or n.endswith(_BINARY)} != wanted:
        raise ValueError


def write_manifest(path: Path, manifest: BaseModel) -> None:
    """Call this last, so that it lists all the files beside it."""
    content = manifest.model_dump(mode="json") | {"files": file_digests(path.parent)}
    text = json.dumps(content | {"seal": _seal(content)}, ensure_ascii=False, indent=1)
    write_file(path, text.encode())


def read_manifest(path: Path, name: object, known_format: int) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(path.read_bytes())
    if content["format"] > known_format:
        raise LexcError(
            f"{name} has format {content['format']}, and this lexc reads up to {known_format}",
            "upgrade lexc",
        )
    if content["format"] > 1 and content.pop("seal") != _seal(content):
        raise ValueError
    return content


def _seal(content: dict[str, Any]) -> str:
    return xxh3_128_hexdigest(json.dumps(content, sort_keys=True).encode())
