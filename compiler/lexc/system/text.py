"""Read and replace text files."""

import codecs
import errno
import hashlib
import io
import os
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import webencodings
from xopen import xopen
from xxhash import xxh3_128

from lexc.errors import LexcError

MAX_TEXT_BYTES = 256 << 20
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


class EncodingError(LexcError):
    """A table is not in the encoding that it was read with."""


def plain_name(path: Path) -> Path:
    """Return a file's name without the ending that compression added."""
    return Path(path.stem if is_compressed(path) else path.name)


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in _COMPRESSION_SUFFIXES


def encoding_called(name: str) -> webencodings.Encoding:
    try:
        # Browsers know some names, such as `gb2312` for GBK, better than Python does.
        return webencodings.lookup(name) or webencodings.Encoding(name, codecs.lookup(name))
    except LookupError:
        raise LexcError(f"unknown encoding `{name}`", "try `windows-1252` or `gb18030`") from None


def read_text(path: Path, *, normalize: bool = True) -> str:
    """Return a UTF-8 file, compressed or not, in NFC, with line feeds for line ends."""
    try:
        text = io.TextIOWrapper(io.BytesIO(_decompressed(path)), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise LexcError(
            f"{path}:{_line_of(error)}: the file is not UTF-8",
            "save it again with the encoding UTF-8",
        ) from None
    return unicodedata.normalize("NFC", text) if normalize else text


def read_table_text(path: Path, encoding: str | None = None) -> str:
    """Return a file that a spreadsheet saved, as `read_text` does.

    `encoding` is for a file that is neither UTF-8 nor starts with a byte order mark. A command
    has one `--encoding` for all its files, and that must not garble those in UTF-8.
    """
    content = _decompressed(path)
    named = encoding_called(encoding or "utf-8")
    with suppress(UnicodeDecodeError):
        return as_read(content.decode())
    try:
        text, _ = webencodings.decode(content, named, "strict")
    except UnicodeDecodeError as error:
        raise EncodingError(
            f"{path}:{_line_of(error)}: the file is not {(encoding or 'utf-8').upper()}",
            "name its encoding, as in `--encoding windows-1252`, or save it as CSV UTF-8 or .xlsx",
        ) from None
    return as_read(text)


def _line_of(error: UnicodeDecodeError) -> int:
    return error.object.count(b"\n", 0, error.start) + 1


def _decompressed(path: Path) -> bytes:
    try:
        with xopen(path, "rb", threads=0) as file:
            content: bytes = file.read(MAX_TEXT_BYTES + 1)
    # Each decompressor has an error class of its own.
    except Exception as error:
        problem = getattr(error, "strerror", None) or "the compressed data is damaged"
        raise LexcError(f"{path}: {problem}") from None
    if len(content) > MAX_TEXT_BYTES:
        raise LexcError(f"{path}: the file has more than {MAX_TEXT_BYTES >> 20} MB of text")
    return content


def as_read(text: str) -> str:
    """Return text from memory as `read_text` would give it."""
    return unicodedata.normalize("NFC", io.StringIO(text, None).read().removeprefix("\ufeff"))


def without_line_ends(json: str) -> str:
    """Escape the characters that some readers take for the end of a line."""
    for character in "\x85\u2028\u2029":
        json = json.replace(character, f"\\u{ord(character):04x}")
    return json


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, so that the file is the old one or the new one, whatever happens."""
    target = path.resolve()
    if not target.parent.is_dir() or target.is_dir():
        problem = "it is a folder" if target.is_dir() else f"there is no folder {path.parent}"
        raise LexcError(f"cannot write {path}: {problem}")
    if target.exists() and not target.is_file():
        # A pipe or a device must be written to, never replaced.
        yield path
        return
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    draft = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_file(path: Path, content: bytes | memoryview) -> None:
    """Write a file, and name it in any error: the system does not say which found the disk full."""
    try:
        path.write_bytes(content)
    except OSError as error:
        error.filename = str(path)
        raise


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()
