"""From CORPUS arguments to files, and how to convert one that is in another format."""

import glob
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from lexc.errors import LexcError, listed
from lexc.system.other_formats import check_format
from lexc.system.text import plain_name

CORPUS_SUFFIXES = (".conllu", ".conllup", ".conll", ".conllx", ".cupt", ".conllulex")
TEXT_SUFFIXES = (".txt", ".text")
# How many files of a folder with no corpus are opened, to say what they are instead.
_SNIFFED = 10


def find_files(
    corpora: Iterable[str | Path], root: Path = Path(), suffixes: tuple[str, ...] = CORPUS_SUFFIXES
) -> list[Path]:
    """Expand files, globs and folders. A file that is named twice counts once."""
    found: dict[object, Path] = {}
    for corpus in corpora:
        for match in map(_tidied, _matches(Path(corpus).expanduser(), root)):
            for file in _files_in(match, suffixes) if match.is_dir() else [match]:
                status = file.stat()
                if not stat.S_ISREG(status.st_mode):
                    hint = "save the corpus to a file first"
                    raise LexcError(f"{file} is not a regular file", hint)
                found.setdefault((status.st_dev, status.st_ino or file.resolve()), file)
    if not found:
        raise LexcError("no corpus is given")
    return list(found.values())


def _matches(written: Path, root: Path) -> list[Path]:
    # A name with brackets in it is first of all a name.
    if (root / written).exists():
        return [root / written]
    names = sorted(glob.glob(str(written), root_dir=root, recursive=True))  # noqa: PTH207
    if not names:
        raise LexcError(f"no file matches {os.path.normpath(root / written)}")
    return [root / name for name in names]


def _tidied(file: Path) -> Path:
    """Messages should not lead through a lexicon's folder and out again."""
    short = Path(os.path.normpath(file))
    return short if short != file and short.resolve() == file.resolve() else file


def is_conllu(path: Path) -> bool:
    return plain_name(path).suffix.lower() in CORPUS_SUFFIXES


def _files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Return those directly in it: UD repositories keep second copies further down."""
    files = sorted(filter(Path.is_file, folder.glob("[!.]*")), key=lambda file: file.name)
    found: dict[Path, Path] = {}
    for file in files:
        name = plain_name(file)
        if name.suffix.lower() in suffixes and found.setdefault(name, file) != file:
            both = f"{found[name].name} and {file.name}"
            message = f"{folder} holds both {both}, which may be the same text"
            raise LexcError(message, "name the files to read")
    if not found:
        for file in files[:_SNIFFED]:
            check_format(file)
        raise LexcError(
            f"{folder} holds no corpus file",
            f"lexc reads the files directly in a folder that end in {listed(suffixes)}",
            *([] if TEXT_SUFFIXES[0] in suffixes else ["raw text needs `--parser`"]),
        )
    return list(found.values())
