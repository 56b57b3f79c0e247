"""Look a verb up. This needs neither rules nor a corpus, and so starts sooner than the rest."""

from contextlib import suppress
from pathlib import Path

from lexc.errors import LexcError, Warn
from lexc.lexicon.headwords import Headword, look_up
from lexc.lexicon.version import Version, open_version, split_version
from lexc.review.waiting_verdicts import as_edited, current_verdicts, is_latest, waiting_verdicts
from lexc.valency.entries import Decision


def open_lexicon(lexicon: str | Path) -> Version:
    """Open `FOLDER@v2`, or the latest version of `FOLDER`."""
    return open_version(lexicon)


def open_edited(lexicon: str | Path, warn: Warn) -> Version:
    """Open a lexicon to publish it. Only a version that is named by its number stays as built."""
    version = open_lexicon(lexicon)
    _, number = split_version(Path(lexicon).expanduser())
    if number is None:
        return as_edited(version, warn)
    if _waiting(version):
        warn(f"{version} is given as it was built; {version.lexicon} has the later verdicts too")
    return version


def _waiting(version: Version) -> list[Decision]:
    # A version opens whatever has become of its recipe and its log.
    with suppress(LexcError):
        if is_latest(version):
            return list(waiting_verdicts(version, current_verdicts(version)).values())
    return []


def headwords(lexicon: str | Path, verb: str) -> list[Headword]:
    """Return all that a version has on a verb: in a bilingual one, on each pair that it is in."""
    version = open_lexicon(lexicon)
    return list(look_up(version, verb, _waiting(version)))
