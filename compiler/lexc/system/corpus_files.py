"""From CORPUS arguments to files."""

import glob
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from lexc.errors import LexcError, listed
from lexc.system.other_formats import check_format

CORPUS_SUFFIXES = (".conllu", ".conllup", ".conll", ".conllx", ".cupt", ".conllulex")
TEXT_SUFFIXES = (".txt", ".text")
# How many files of a folder with no corpus are opened, to say what they are instead.
_SNIFFED = 10
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


def find_files(
    corpora: Iterable[str | Path], root: Path = Path(), suffixes: tuple[str, ...] = CORPUS_SUFFIXES
) -> list[Path]:
    """Expand files, globs and folders. A file that is named twice counts once."""
    found: dict[object, Path] = {}
    for corpus in corpora:
        written = Path(corpus).expanduser()
        # A name with brackets in it is first of all a name.
        matches = (
            [root / written]
            if (root / written).exists()
            else [root / m for m in sorted(glob.glob(str(written), root_dir=root, recursive=True))]  # noqa: PTH207
        )
        if not matches:
            raise LexcError(f"no file matches {os.path.normpath(root / written)}")
        for match in matches:
            match = _tidied(match) if os.pardir in match.parts else match
            for file in _files_in(match, suffixes) if match.is_dir() else [match]:
                if not stat.S_ISREG((status := file.stat()).st_mode):
                    raise LexcError(
                        f"{file} is not a regular file", "save the corpus to a file first"
                    )
                found.setdefault((status.st_dev, status.st_ino or file.resolve()), file)
    if not found:
        raise LexcError("no corpus is given")
    return list(found.values())


def _tidied(file: Path) -> Path:
    """Messages should not lead through a lexicon's folder and out again."""
    short = Path(os.path.normpath(file))
    return short if short.resolve() == file.resolve() else file


def plain_name(path: Path) -> Path:
    """Return a file's name without the ending that compression added."""
    return Path(path.stem if path.suffix.lower() in _COMPRESSION_SUFFIXES else path.name)


def is_conllu(path: Path) -> bool:
    return plain_name(path).suffix.lower() in CORPUS_SUFFIXES


def _files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Only those directly in it: UD repositories keep second copies further down."""
    found: dict[Path, Path] = {}
    for file in sorted(folder.glob("[!.]*"), key=lambda file: file.name):
        if (name := plain_name(file)).suffix.lower() in suffixes and file.is_file():
            twin = found.setdefault(name, file)
            if twin != file:
                raise LexcError(
                    f"{folder} holds both {twin.name} and {file.name}, which may be the same text",
                    "name the files to read",
                )
    if not found:
        for file in [file for file in sorted(folder.glob("[!.]*")) if file.is_file()][:_SNIFFED]:
            check_format(file)
        raise LexcError(
            f"{folder} holds no corpus file",
            f"lexc reads the files directly in a folder that end in {listed(suffixes)}",
            *([] if TEXT_SUFFIXES[0] in suffixes else ["raw text needs `--parser`"]),
        )
    return list(found.values())
