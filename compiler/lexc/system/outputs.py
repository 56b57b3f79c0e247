"""Write the files that users ask for, and never over their own work.

CSV and TSV have no place for a mark that says who wrote them. So each output leaves a receipt:
an empty file that is named for the command and the content, and travels with the project.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from xopen import xopen
from xxhash import xxh3_128

from lexc.errors import LexcError
from lexc.system.text import is_compressed, replacing

RECIPE_FILE = "lexicon.toml"
STORE_FOLDER = "store"
MANIFEST = "manifest.json"
SPACE_MANIFEST = "space.json"
RECEIPTS = ".lexc-outputs"
_BLOCK_BYTES = 1 << 20


def is_version(folder: Path) -> bool:
    has_manifest = (folder / MANIFEST).exists() or (folder / SPACE_MANIFEST).exists()
    return has_manifest and bool(re.fullmatch(r"v[0-9]+", folder.resolve().name))


def check_outside_versions(path: Path) -> None:
    for folder in (path.resolve(), *path.resolve().parents):
        is_store = folder.name == STORE_FOLDER and any(map(is_version, folder.parent.glob("v*/")))
        if is_store or is_version(folder):
            raise LexcError(
                f"cannot write {path}: it is part of a stored version, which never changes",
                "name a place outside it",
            )


@contextmanager
def guarded(path: Path, command: str, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a draft of what a command gives. It can replace only an earlier result."""
    check_outside_versions(path)
    if path.exists() and any(file.exists() and path.samefile(file) for file in inputs):
        raise LexcError(f"{path} is also an input, and would be lost", "name another output")
    with replacing(path) as draft:
        yield draft
        # A pipe or a device has no draft.
        if draft != path:
            receipt = _receipt_for([draft], command)
            if path.exists() and _receipt_for([path], command) != receipt:
                check_replaceable(path, command)
            _leave(receipt, draft.parent)


def write_output(path: Path, command: str, content: bytes, inputs: Iterable[Path] = ()) -> None:
    """Write what a command gives, compressed if the name ends in `.gz` or the like."""
    with guarded(path, command, inputs) as draft:
        if is_compressed(draft):
            with xopen(draft, "wb", threads=0) as file:
                file.write(content)
        else:
            draft.write_bytes(content)


def check_replaceable(output: Path, command: str, parts: Sequence[Path] | None = None) -> None:
    """Refuse to go on unless a file, or these `parts` of a folder, are as the command left them."""
    files = [file for file in ([output] if parts is None else parts) if file.is_file()]
    if not any(file.stat().st_size for file in files):
        return
    receipt = _receipt_for(files, command)
    folders = (output.resolve(), *output.resolve().parents)
    if not any((folder / RECEIPTS / receipt).exists() for folder in folders):
        raise LexcError(
            f"{output} would be lost: it is not as `lexc {command}` left it",
            "name another output, or remove that one first",
        )


def note_written(folder: Path, command: str, parts: Sequence[Path]) -> None:
    """Let the command replace these parts of a folder for as long as nobody edits them."""
    _leave(_receipt_for(parts, command), folder)


def _receipt_for(files: Sequence[Path], command: str) -> str:
    digest = xxh3_128()
    for path in files:
        with path.open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                # Git may have changed the line ends.
                digest.update(block.replace(b"\r", b""))
    return f"{command}-{digest.hexdigest()}"


def _leave(receipt: str, folder: Path) -> None:
    """Without its receipt an output is merely safe from lexc, so a failure here stops nothing."""
    receipts = folder / RECEIPTS
    if not receipts.is_symlink():
        with suppress(OSError):
            receipts.mkdir(exist_ok=True)
            (receipts / receipt).touch(exist_ok=False)


def check_sheet_to_mark(path: Path | None, command: str) -> None:
    """Say before the work is done that the sheet cannot be written."""
    if path is None:
        return
    if path.suffix.lower() != ".csv":
        raise LexcError(f"cannot write {path}", "name a .csv file")
    check_replaceable(path, command)
