"""The exception for everything that a user can mend."""

import unicodedata
from collections.abc import Callable, Collection, Iterable
from difflib import SequenceMatcher, get_close_matches

_CLOSE_RIVAL = 0.11
# Takes a doubt about the input, as text or as a diagnostic. Stages never warn the whole process.
Warn = Callable[[object], None]


class LexcError(Exception):
    """A mistake in the user's input. The command line prints it and exits with 2."""

    def __init__(self, message: str, *hints: str) -> None:
        super().__init__(message, *hints)
        self.message = message
        self.hints = hints

    def __str__(self) -> str:
        return "\n".join([self.message, *(f"help: {hint}" for hint in self.hints)])


class ConflictError(LexcError):
    """What was to be changed is no longer as its author last saw it."""


class LexcWarning(UserWarning):
    """Something doubtful in the user's input, which did not stop the work."""


class UnsettledWarning(LexcWarning):
    """Something about a language that `init` leaves to the linguist."""


def _folded(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def did_you_mean(word: str, known: Iterable[str]) -> list[str]:
    """Return a hint that names the nearest known word and any close rival, or no hint."""
    by_folded = {_folded(name): name for name in sorted(known)}
    nearest = get_close_matches(_folded(word), by_folded, n=2)
    likeness = [SequenceMatcher(None, name, _folded(word)).ratio() for name in nearest]
    if nearest and (likeness[0] == 1 or likeness[0] - likeness[-1] > _CLOSE_RIVAL):
        nearest = nearest[:1]
    choices = " or ".join(f"`{by_folded[name]}`" for name in nearest)
    return [f"did you mean {choices}?"] if nearest else []


def choices_for(word: str, known: Collection[str], most: int = 20) -> list[str]:
    """Return a hint that names the nearest known word, or else lists those that there are."""
    return did_you_mean(word, known) or [f"there are {listed(known, most)}"]


def listed(words: Iterable[str], most: int = 20) -> str:
    """Join words for a message, cutting a long list short."""
    quoted = [f"`{word}`" for word in words]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
