"""Word the commands that hints ask users to run, such as that which installs a library."""

import re
import shlex
import sys
from pathlib import Path, PurePath

from lexc.errors import LexcError

_BARE = re.compile(r"[\w./:+=-][\w./:+=@-]*")
# Between double quotes, sh or PowerShell would act on these.
_UNSAFE_IN_DOUBLE_QUOTES = re.compile(r'["“”„`]|\$(?!$)|!(?![ =]|$)|\\(\\|\$|$)')


def shell_command(program: str | PurePath, *arguments: object) -> str:
    """Return a command that runs alike in cmd.exe, PowerShell and sh.

    Pass each path as a `Path`. A word that has no spelling in all three, such as `a$b`, gets
    single quotes, which PowerShell and sh both read.
    """
    # PowerShell takes a line that starts with a quote for a string, so the root stays outside.
    root, slash, rest = _as_text(program).partition("/")
    start = root + slash + _quoted(rest) if rest else root
    return " ".join([start, *(_quoted(_as_text(word)) for word in arguments)])


def _as_text(word: object) -> str:
    if not isinstance(word, PurePath):
        return str(word)
    # Otherwise it would be taken for an option.
    return f"./{word.as_posix()}" if str(word).startswith("-") else word.as_posix()


def _quoted(word: str) -> str:
    if _BARE.fullmatch(word):
        return word
    if _UNSAFE_IN_DOUBLE_QUOTES.search(word):
        return shlex.quote(word)
    return f'"{word}"'


def install_hint(*arguments: str) -> str:
    """Word a command of the Python that runs lexc, which need not be the one on the path."""
    return f"install it: {shell_command(Path(sys.executable), *arguments)}"


def installed_version(library: str, *further_hints: str) -> str:
    from importlib import metadata

    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        install = install_hint("-m", "pip", "install", library)
        raise LexcError(f"{library} is not installed", install, *further_hints) from None
