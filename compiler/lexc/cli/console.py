"""Results go to standard output; progress, warnings and errors to standard error."""

import codecs
import errno
import json
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from lexc.errors import LexcError
from lexc.model.source import RuleError
from lexc.system.outputs import write_output
from lexc.system.text import without_line_ends

if TYPE_CHECKING:
    import polars as pl

# Markup would swallow `[upos=VERB]`, and wrapping would split file names.
_out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
_err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")

FOUND_FAILURES = 1
USER_MISTAKE = 2
_CANNOT_WRITE = "mend the permissions, or choose a folder that you can write to"
_NO_SPACE = (
    "free some space, as with `lexc cache --clear`, and run it again; nothing stored is lost"
)
_ADVICE = {
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), _CANNOT_WRITE),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _NO_SPACE),
}

_bars: list[Any] = []
Part = str | tuple[str, str]


def inert(text: str) -> str:
    """Keep a corpus's control characters from driving the terminal."""
    return _CONTROL.sub("\ufffd", text)


def _styled(parts: Sequence[Part]) -> Text:
    _hide_bar()
    return Text.assemble(*(inert(p) if isinstance(p, str) else (inert(p[0]), p[1]) for p in parts))


def say(*parts: Part, highlight: str | None = None) -> None:
    """Print a line of results. A part is text, or text and a style; `highlight` is a regex."""
    plain = "".join(part if isinstance(part, str) else part[0] for part in parts)
    # Rich takes seconds over a long listing. Off a terminal, all it would do is widen tabs.
    if not _out.is_terminal and "\t" not in plain:
        _hide_bar()
        print(inert(plain), flush=True)
        return
    text = _styled(parts)
    if highlight:
        text.highlight_regex(highlight, "bold green")
    _out.print(text)


def note(*parts: Part) -> None:
    _err.print(_styled(parts))


def complain(message: str) -> None:
    text = _styled([message])
    text.highlight_regex(r"(?m)(?:^|(?<=\d: ))error(?:\[\w+\])?:|(?<=\| ) *\^+$", "bold red")
    text.highlight_regex(r"(?m)(?:^|(?<=\d: ))warning(?:\[\w+\])?:", "bold yellow")
    text.highlight_regex(r"(?m)^help:", "bold cyan")
    _err.print(text)


def write_data(data: str | bytes) -> None:
    """Write output for programs, which is UTF-8 whatever the terminal's encoding.

    A byte order mark is for Excel, so it is kept only where the output starts a file.
    """
    if sys.stdout.isatty():
        _hide_bar()
    content = data.encode() if isinstance(data, str) else data
    if not _starts_a_file():
        content = content.removeprefix(codecs.BOM_UTF8)
    sys.stdout.buffer.write(content)


def _starts_a_file() -> bool:
    try:
        status = os.fstat(sys.stdout.fileno())
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size


def write_text(lines: str) -> None:
    """Print many lines at once, without styles."""
    if sys.stdout.isatty():
        _hide_bar()
    sys.stdout.write(inert(lines))


def write_json(text: str) -> None:
    write_data(without_line_ends(text))


def write_records(*records: object) -> None:
    """Write each as a line of JSON."""
    write_json("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))


def write_table(table: "pl.DataFrame", format: str, *, header: bool = True) -> None:
    """Write a whole table. A sheet has no place for the columns that hold lists."""
    from lexc.system.sheets import as_csv

    if format == "jsonl":
        write_json(table.write_ndjson())
    else:
        flat = table.select(column for column in table if not column.dtype.is_nested())
        write_data(as_csv(flat, "\t" if format == "tsv" else ",", header=header))


def write_to(output: Path | None, command: str, text: str, inputs: Iterable[Path] = ()) -> None:
    if output:
        write_output(output, command, text.encode(), inputs)
    else:
        write_data(text)


def marked(phrases: list[dict[str, Any]]) -> list[Part]:
    """Return a sentence with its slots marked. Brackets show them where colour cannot."""
    parts: list[Part] = []
    for phrase in phrases:
        words = phrase["text"].rstrip(" ")
        if phrase["type"] in (None, "↔"):
            parts.append(words)
        else:
            parts.append((words, "bold") if phrase["type"] == "V" else (f"[{words}]", "green"))
        parts.append(phrase["text"][len(words) :])
    return parts[:-1]


def cited(phrases: list[dict[str, Any]], source: str | None) -> list[Part]:
    """Return a sentence with its slots marked, and then where it comes from."""
    return [*marked(phrases), (f"  ({source})" if source else "", "dim")]


def say_rest(count: int, shown: int, option: str = "--limit") -> None:
    if count > shown:
        say((f"and {count - shown:,} more; {option} shows them", "dim"))


def some(names: Sequence[str], limit: int) -> str:
    rest = f" and {len(names) - limit:,} more" if names[limit:] else ""
    return ", ".join(names[:limit]) + rest


def say_table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> None:
    """Print aligned columns for people; `align` has `<` (left) or `>` (right) for each."""
    widths = [max(cell_len(row[n]) for row in (header, *rows)) for n in range(len(header))]

    def line(row: Sequence[str]) -> str:
        padded = []
        for cell, width, side in zip(row, widths, align, strict=True):
            space = " " * (width - cell_len(cell))
            padded.append(space + cell if side == ">" else cell + space)
        return "  ".join(padded).rstrip()

    say((line(header), "bold"))
    if rows:
        write_text("\n".join(map(line, rows)) + "\n")


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Yield the function that shows a bar on a terminal, at a fraction. Printing hides it."""

    def move(fraction: float) -> None:
        from rich.progress import Progress

        if not _bars:
            _bars.append(Progress(console=_err, transient=True, redirect_stdout=False))
            _bars[0].add_task(title, total=1)
            _bars[0].start()
        (task,) = _bars[0].tasks
        # Matching starts again from nothing once parsing is done.
        if fraction < task.completed:
            _bars[0].reset(task.id)
        _bars[0].update(task.id, completed=fraction)

    try:
        yield move if _err.is_terminal else lambda _: None
    finally:
        _hide_bar()


def _hide_bar() -> None:
    while _bars:
        _bars.pop().stop()


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def titled(lemma: str, category: str) -> str:
    """Return a headword as it is printed, which is a verb unless it says otherwise."""
    return lemma if category == "verb" else f"{lemma} ({category})"


def report_error(error: LexcError | OSError | MemoryError) -> None:
    if isinstance(error, RuleError):
        complain(str(error))
    elif isinstance(error, MemoryError):
        complain("error: out of memory\nhelp: run it again with `--workers 1`")
    elif isinstance(error, OSError) and error.errno:
        place = f"{error.filename}: " if error.filename else ""
        advice = f"\nhelp: {_ADVICE[error.errno]}" if error.errno in _ADVICE else ""
        complain(f"error: {place}{error.strerror}{advice}")
    else:
        complain(f"error: {error}")
