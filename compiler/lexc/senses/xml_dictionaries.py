"""Dictionaries that are folders or archives of XML files, and the frames of VerbNet's."""

import re
import tarfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from lexc.errors import LexcError, Warn
from lexc.model.frames import VERB_POSITION, Frame, Slot
from lexc.model.packs import bundled_pack
from lexc.model.patterns import Item, Symbol
from lexc.system.tables import Row, read_table

Element = Any
# A role, and the prepositions that may go with it.
_Phrase = tuple[str | None, frozenset[str] | None]
_ARCHIVE_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


def is_xml(path: Path) -> bool:
    """Whether a path is an XML file, or a folder or archive of them."""
    return path.name.lower().endswith((".xml", *_ARCHIVE_SUFFIXES)) or any(path.glob("*.xml"))


def xml_files(path: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each."""
    if path.is_dir() or path.suffix.lower() == ".xml":
        found = sorted(path.glob("[!.]*.xml")) if path.is_dir() else [path]
        yield from ((str(file), file.read_bytes()) for file in found)
        return
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                wanted = Path(member.name).match("[!.]*.xml") and member.isfile()
                file = archive.extractfile(member) if wanted else None
                if file:
                    yield f"{path}: {member.name}", file.read()
    except (tarfile.TarError, EOFError):
        raise LexcError(f"{path}: the archive is damaged or ends early") from None


def xml_documents(path: Path, warn: Warn | None = None) -> Iterator[Element]:
    """Yield each file's root. With a `warn`, a faulty file is read as far as it can be.

    Two of PropBank's own files are not well-formed.
    """
    from lxml import etree

    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)
    for name, content in xml_files(path):
        root = etree.fromstring(content or b" ", parser)
        for error in parser.error_log.filter_from_errors()[:1]:
            problem = f"{name}:{error.line}: not well-formed XML: {error.message.strip()}"
            if warn is None or root is None:
                raise LexcError(problem)
            warn(f"{problem}; lexc has read what it could")
        yield root


class VerbNetFrame(NamedTuple):
    """A frame of a `member` of a class or `group`, which is a `verb` with any further words.

    `frame` has the slots of the English pack. `pattern` also has their roles and prepositions.
    """

    group: str
    member: str
    verb: str
    frame: Frame
    pattern: tuple[Item, ...]
    examples: list[str]


@cache
def _spellings(file: str, *columns: str) -> list[Row]:
    return read_table(bundled_pack("en").path / file, columns[:1], columns[1:])


def _spelled(member: str, frame: str) -> tuple[str, Frame]:
    frame = _as_slots(frame)
    for row, words in _rows_for(member):
        if re.search(row.cells["pattern"], frame):
            member = words.expand(row.cells["verb"])
            frame = re.sub(row.cells["pattern"], row.cells["slots"], frame, count=1)
            break
    return member, _frame_of(frame)


@cache
def _rows_for(member: str) -> list[tuple[Row, re.Match[str]]]:
    rows = _spellings("verbnet-members.tsv", "member", "verb", "pattern", "slots")
    return [(row, words) for row in rows if (words := re.fullmatch(row.cells["member"], member))]


@cache
def _frame_of(slots: str) -> Frame:
    return Frame(map(Slot.parse, slots.split()))


@cache
def _as_slots(frame: str) -> str:
    for row in _spellings("verbnet.tsv", "pattern", "slots"):
        frame = re.sub(row.cells["pattern"], row.cells["slots"], frame)
    return " ".join(frame.split())


def verbnet_frames(group: Element, inherited: tuple[Element, ...] = ()) -> Iterator[VerbNetFrame]:
    """Yield the frames of each member of a class, and of its subclasses."""
    own = [
        found
        for found in group.iterfind("FRAMES/FRAME")
        if VERB_POSITION in _primary(found).split()
    ]
    described = [
        (
            _primary(found),
            [example.text or "" for example in found.iter("EXAMPLE")],
            _phrases(found),
        )
        for found in (*inherited, *own)
    ]
    for member in group.iterfind("MEMBERS/MEMBER"):
        name = member.get("name", "")
        for primary, examples, phrases in described:
            verb, frame = _spelled(name, primary)
            pattern = _with_roles(frame, phrases)
            yield VerbNetFrame(group.get("ID", ""), name, verb, frame, pattern, examples)
    for subclass in group.iterfind("SUBCLASSES/VNSUBCLASS"):
        yield from verbnet_frames(subclass, (*inherited, *own))


def _primary(frame: Element) -> str:
    return next((found.get("primary", "") for found in frame.iter("DESCRIPTION")), "")


def _phrases(found: Element) -> tuple[_Phrase, ...]:
    phrases: list[_Phrase] = []
    markers = None
    for part in found.iterfind("SYNTAX/*"):
        if part.tag == "PREP":
            markers = frozenset(re.findall(r"\w+", part.get("value", ""))) or None
        elif part.tag in ("NP", "VERB"):
            phrases.append((part.get("value"), markers))
            markers = None
        else:
            phrases.append((None, None))
    return tuple(phrases)


@cache
def _with_roles(frame: Frame, phrases: tuple[_Phrase, ...]) -> tuple[Item, ...]:
    """The slots get roles only if VerbNet's syntax has a phrase for each."""
    if len(phrases) != len(frame):
        phrases = ((None, None),) * len(frame)
    return tuple(
        Item(symbols=(Symbol(type=slot.type, markers=markers),), role=role)
        for slot, (role, markers) in zip(frame, phrases, strict=True)
    )
