"""Cut a text file into the passages that a parser takes one at a time."""

import io
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import regex
import webencodings
from rich.cells import cell_len

from lexc.conllu.chunks import read_blocks
from lexc.errors import LexcError
from lexc.system.text import encoding_called

MAX_PASSAGE = 5000
# No editor wraps wider than this.
_WIDEST_WRAP = 160
_LINES_SAMPLED = 2000
_INVISIBLE = regex.compile("[\u00ad\u200b\u2060\ufeff]|\x1b\\[[0-9;]*m")
_BLANKS = regex.compile(r"[\s\p{Cc}]+")
_SENTENCE_END = r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']*"
_ENDS_SENTENCE = regex.compile(_SENTENCE_END + "$")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3000-\u303f\uff00-\uffef]"
_LAST_CUTS = [
    regex.compile(rf"(?r){_SENTENCE_END} |(?={_UNSPACED}){_SENTENCE_END}"),
    regex.compile("(?r) "),
]
_NEEDS_NO_SPACE = regex.compile(rf"{_UNSPACED}\n|\n{_UNSPACED}|\S-\n")

_BOOK_MARK = regex.compile(
    r"(?i)\*{3} ?(?:(?<start>start)|end) of th(?:e|is) project gutenberg"
    r"|end of (?:the )?project gutenberg(?:['’]s| e-?(?:book|text))"
)


class Passage(NamedTuple):
    line: int
    text: str


def sentences_by_line(path: Path, encoding: str) -> Iterator[Passage]:
    for line in _lines(path, encoding):
        if len(line.text) > MAX_PASSAGE:
            raise LexcError(
                f"{path}:{line.line}: over {MAX_PASSAGE:,} characters is too long for a sentence",
                "leave out `--one-per-line`",
            )
        if line.text:
            yield line


def count_lines(path: Path, encoding: str) -> int:
    (last,) = deque(_lines(path, encoding), maxlen=1)
    return last.line - (not last.text)


def paragraphs(path: Path, encoding: str) -> Iterator[Passage]:
    """Join wrapped lines, and cut what is too long at the end of a sentence."""
    lines = _without_licence(_lines(path, encoding))
    sample = list(islice(lines, _LINES_SAMPLED))
    widths = sorted(cell_len(line.text[:MAX_PASSAGE]) for line in sample if line.text)
    width = widths[len(widths) * 9 // 10] if widths else 0
    start, text, previous = 0, "", Passage(0, "")
    for line in chain(sample, lines):
        if line.line == previous.line:
            text += line.text
        elif _runs_on(previous.text, line.text, width):
            joint = _NEEDS_NO_SPACE.search(f"{text[-2:]}\n{line.text[0]}")
            text += ("" if joint else " ") + line.text
        else:
            if text:
                yield Passage(start, text.strip())
            start, text = line
        while len(text) > MAX_PASSAGE:
            cuts = (pattern.search(text, 0, MAX_PASSAGE) for pattern in _LAST_CUTS)
            cut = next((found.end() for found in cuts if found), MAX_PASSAGE)
            yield Passage(start, text[:cut].strip())
            start, text = line.line, text[cut:].lstrip()
        previous = line
    if text:
        yield Passage(start, text.strip())


def _without_licence(lines: Iterator[Passage]) -> Iterator[Passage]:
    """Leave out what Project Gutenberg puts before and after a book, or each of several."""
    start = list(islice(lines, _LINES_SAMPLED))
    marks = (_BOOK_MARK.match(line.text) for line in start)
    first = next(filter(None, marks), None)
    is_in_book = not (first and first["start"])
    for line in chain(start, lines):
        mark = _BOOK_MARK.match(line.text)
        if mark:
            is_in_book = bool(mark["start"])
        yield line if is_in_book and not mark else Passage(line.line, "")


def _runs_on(line: str, following: str, width: int) -> bool:
    """Whether the break between two lines is only there to keep them under `width`."""
    length = cell_len(line[:MAX_PASSAGE])
    if not line or not following or length > _WIDEST_WRAP:
        return False
    if _ENDS_SENTENCE.search(line):
        next_word = 2 if regex.match(_UNSPACED, following) else cell_len(following.split()[0])
        return width <= _WIDEST_WRAP and length + 1 + next_word > width
    # A short line with no stop is a heading, unless its sentence plainly goes on.
    return following[0].islower() or length > min(width, _WIDEST_WRAP) / 2


def _lines(path: Path, encoding: str) -> Iterator[Passage]:
    """Yield lines with single spaces. An endless one comes in parts that share its number."""
    number, rest, continued = 1, "", False
    for block in chain(decoded_blocks(path, encoding), ["\n"]):
        *whole, rest = (rest + block).split("\n")
        for line in whole:
            yield Passage(number, _cleaned(line).rstrip() if continued else _cleaned(line).strip())
            number, continued = number + 1, False
        if len(rest) > 100 * MAX_PASSAGE:
            kept = len(rest.rstrip())
            yield Passage(number, _cleaned(rest[:kept]) if continued else _cleaned(rest).strip())
            rest, continued = rest[kept : kept + 1], True


def _cleaned(line: str) -> str:
    return normalize("NFC", _BLANKS.sub(" ", _INVISIBLE.sub("", line)))


def decoded_blocks(path: Path, encoding: str) -> Iterable[str]:
    """A byte order mark overrules `encoding`."""
    line, line_ends = 1, io.IncrementalNewlineDecoder(None, translate=True)
    advice = "name its encoding, as in `--encoding windows-1252` or `gb18030`, or save it as UTF-8"
    blocks = read_blocks(path)
    try:
        for block in webencodings.iter_decode(blocks, encoding_called(encoding), "strict")[0]:
            if block.count("\0") > max(2, len(block) / 1000):
                raise LexcError(f"{path}: this is not plain text in {encoding}", advice)
            yield line_ends.decode(block)
            line += block.count("\n")
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        raise LexcError(f"{path}:{line}: the text is not {encoding.upper()}", advice) from None
