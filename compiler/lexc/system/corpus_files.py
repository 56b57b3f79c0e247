"""From CORPUS arguments to files, and how to convert one that is in another format."""

import glob
import os
import re
import stat
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from xopen import xopen

from lexc.errors import LexcError, listed
from lexc.system.shell import shell_command
from lexc.system.text import plain_name

_SAMPLE_BYTES = 1 << 14
STRUCTURE = re.compile(r"<[/?!]?[A-Za-z][^\t]*>")
_TAG = re.compile(r"(?=.*[A-Z])[!-~]{1,20}|[!-/:-@\[-`]+")
_LONGEST_USUAL_WORD = 10
_NEXT_STEP = (
    "unless its tags and trees are UD's, then parse its words again with `--parser`, "
    "or convert its labels with `--scheme`"
)
# The cells of each line that holds a word.
_Words = Sequence[Sequence[str]]
CORPUS_SUFFIXES = (".conllu", ".conllup", ".conll", ".conllx", ".cupt", ".conllulex")
TEXT_SUFFIXES = (".txt", ".text")
ANY_SUFFIXES = (*TEXT_SUFFIXES, *CORPUS_SUFFIXES)
# How many files of a folder with no corpus are opened, to say what they are instead.
_SNIFFED = 10
_FEWEST_COLUMNS = 7


@dataclass(frozen=True)
class _Sample:
    """The first lines of a file. `tags` are those of its structure, such as `<s>`."""

    text: str
    tags: Sequence[str]
    words: _Words
    has_blanks: bool


@dataclass(frozen=True)
class WordLayout:
    """How a table of words is written, apart from the order of its columns."""

    is_numbered: bool
    # Whether a blank line or `</s>` ends each sentence.
    marks_ends: bool
    # Sketch Engine's "lempos" ends in a letter for the part of speech.
    has_lempos: bool


def check_format(path: Path) -> None:
    """Refuse a table of words that lexc does not read, whatever the file is called."""
    refuse_other_format(_start_of(path), path)


def _start_of(path: Path) -> bytes:
    # A file that cannot be read gets its own message later.
    with suppress(Exception), xopen(path, "rb", threads=0) as file:
        return bytes(file.read(2 * _SAMPLE_BYTES))
    return b""


def refuse_other_format(start: bytes, path: Path) -> None:
    """Refuse such a table by its `start`: the beginning of the file, decompressed."""
    sample = _sample_of(start)
    words = sample.words
    if not words or re.search(r"#\s*global\.columns", sample.text):
        return
    if not sample.tags and (found := _shared_task(words)):
        name, columns = found
        raise LexcError(
            f"{path}: this is a {name} file, with {len(words[0])} columns, and lexc reads CoNLL-U",
            f"convert it: {_command(path, columns)}",
            _NEXT_STEP,
        )
    has_comments = bool(re.search(r"(?m)^# *\w+ *=", sample.text))
    if _is_vertical(words, sample.tags, has_comments=has_comments):
        columns = _vertical_columns(words)
        raise LexcError(
            f"{path}: this is a vertical file, as of Sketch Engine or CWB, and lexc reads CoNLL-U",
            f"convert it: {_command(path, columns)}",
            "the numbers of the columns are a guess, so check them",
            _NEXT_STEP if "head" in columns else "it has no trees, so then add `--parser`",
        )


def layout_of(start: bytes, columns: Mapping[str, int]) -> WordLayout:
    sample = _sample_of(start)
    words = sample.words or [[""]]
    has_sentences = any(re.match("<s[ >]", tag) for tag in sample.tags)
    lempos = re.compile("-[a-z]$")
    return WordLayout(
        is_numbered=_is_numbered(words),
        marks_ends=has_sentences or (sample.has_blanks and not sample.tags),
        has_lempos="lemma" in columns and _share(words, columns["lemma"], lempos.search) > 0.9,
    )


def _sample_of(start: bytes) -> _Sample:
    text = start[:_SAMPLE_BYTES].decode("utf-8-sig", errors="replace")
    lines = [line.strip("\r ") for line in text.split("\n")]
    lines = lines[:-1] if len(start) > _SAMPLE_BYTES else lines
    tags = [line for line in lines if STRUCTURE.fullmatch(line)]
    words = [
        line.rstrip("\t").split("\t")
        for line in lines
        if line.strip() and not STRUCTURE.fullmatch(line) and not re.match(r"#[^\t]", line)
    ]
    return _Sample(text, tags, words, has_blanks="" in lines[1:-1])


def _share(words: _Words, column: int, test: Callable[[str], object]) -> float:
    return sum(column < len(cells) and bool(test(cells[column])) for cells in words) / len(words)


def _is_number(words: _Words, column: int) -> bool:
    return _share(words, column, str.isdecimal) == 1


def _is_numbered(words: _Words) -> bool:
    return len(words[0]) > 1 and _share(words, 0, re.compile(r"[\d.-]+").fullmatch) == 1


def _shared_task(words: _Words) -> tuple[str, dict[str, int]] | None:
    """Return the format's name, and the place of each column."""
    if min(map(len, words)) <= 10 or not _is_number(words, 0) or _is_number(words, 6):
        return None

    def filled(gold: int) -> int:
        """The column after a gold one has what a program predicted."""
        return gold if _share(words, gold, "_".__ne__) else gold + 1

    if _is_number(words, 9) or (_is_number(words, 8) and not _share(words, 9, "_".__ne__)):
        gold = {"lemma": 2, "tag": 4, "features": 6, "head": 8, "relation": 10}
        return "CoNLL-2009", {"word": 1} | {name: filled(place) for name, place in gold.items()}
    if _is_number(words, 8):
        # Its trees are over the split forms, and a split word's other parts have no GPOS.
        return "CoNLL-2008", {"word": 5, "lemma": 6, "tag": 7, "head": 8, "relation": 9}
    return None


def _shape(words: _Words) -> tuple[int, int]:
    """Return the usual number of columns, and the place of the word itself."""
    return int(median(map(len, words))), int(_is_numbered(words))


def _is_vertical(words: _Words, tags: Sequence[str], *, has_comments: bool) -> bool:
    width, form = _shape(words)
    are_words = (
        _share(words, form, lambda cell: " " not in cell) >= 0.9
        and median(len(cells[form]) for cells in words if len(cells) > form) <= _LONGEST_USUAL_WORD
    )
    if not are_words:
        return False
    if tags:
        has_sentences = any(re.match(r"<s[ >]", tag) for tag in tags)
        return width > 1 or (has_sentences and len(words) > len(tags) / 2)
    # A wider table of numbered words is CoNLL-U or CoNLL-X, whose faults have their own messages.
    return (
        len(words) > 1
        and not has_comments
        and not (width > 7 and _share(words, 0, str.isdecimal) > 0.5)
        and sum(len(cells) == width for cells in words) >= 0.9 * len(words)
        and any(_share(words, n, _TAG.fullmatch) >= 0.9 for n in range(form + 1, width))
    )


def _vertical_columns(words: _Words) -> dict[str, int]:
    """The format fixes no order, so this is a guess, which the message states."""
    width, form = _shape(words)
    whole = [cells for cells in words if len(cells) >= width]
    columns = {"word": form}
    for n in range(form + 1, width):
        if sum(c[n][:1].lower() == c[form][:1].lower() for c in whole) > 0.6 * len(whole):
            columns.setdefault("lemma", n)
        elif not _is_number(whole, n):
            if _share(whole, n, "_".__ne__) and "head" not in columns:
                columns.setdefault("tag", n)
        elif "head" not in columns and n + 1 < width and _share(whole, n, "0".__eq__):
            columns |= {"head": n, "relation": n + 1}
    return columns


def _command(path: Path, columns: Mapping[str, int]) -> str:
    written = ",".join(f"{name}={place + 1}" for name, place in columns.items())
    output = Path(f"{plain_name(path).stem}-converted.conllu")
    return shell_command("lexc", "parse", path, "--columns", written, "-o", output)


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


def is_text(path: Path) -> bool:
    """Whether a file is raw text, by its name, and is no CoNLL-U under such a name."""
    if plain_name(path).suffix.lower() not in TEXT_SUFFIXES:
        return False
    words = _sample_of(_start_of(path)).words
    return not any(cells[0].isdecimal() and len(cells) > _FEWEST_COLUMNS for cells in words)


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
