"""A dictionary as rows to attest, whatever its format and its notation of frames."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl

from lexc.errors import LexcError, Warn
from lexc.evaluation.gold import read_gold
from lexc.match.frame_columns import FRAME
from lexc.model.descriptions import MARKER_JOINT
from lexc.model.frames import HEADS, VERB_POSITION, Frame, Slot
from lexc.model.patterns import Item
from lexc.senses.dictionaries import SYNONYMS, read_dictionary
from lexc.senses.xml_dictionaries import is_xml
from lexc.system.sheets import as_typed
from lexc.system.tables import TABLE_SUFFIXES, read_table
from lexc.system.user_tables import UserTable

_COLUMNS = dict.fromkeys(("verb", "sense", "frame", "gloss"), pl.String)
# What parts the frames of one cell, and the markers of one slot.
_OR_FRAME, _OR_MARKER = ";", "|"


@dataclass(frozen=True)
class DictionaryRows:
    """`rows` has `verb`, `sense`, `frame` and `gloss`. A user's own `table` may have more.

    A `coarse` dictionary says nothing reliable of the order of slots.
    """

    rows: pl.DataFrame
    table: UserTable | None = None
    coarse: bool = False


def read_rows(source: str | Path, warn: Warn, encoding: str | None) -> DictionaryRows:
    path = Path(source).expanduser()
    if path.suffix.lower() in TABLE_SUFFIXES:
        optional = ["sense", "frame", "gloss"]
        rows = read_table(path, ["verb"], optional, SYNONYMS, has_gaps=True, encoding=encoding)
        cells = pl.DataFrame([row.cells for row in rows], _COLUMNS)
        table = UserTable(path, rows, encoding)
        return DictionaryRows(cells.select(as_typed(pl.all()).replace("", None)), table)
    if not (is_xml(path) or path.suffix.lower() == ".json"):
        frames = read_gold(source).frames
        return DictionaryRows(
            frames.select(verb="lemma", sense=None, frame=FRAME, gloss=None).cast(
                pl.Schema(_COLUMNS)
            )
        )
    listed = [
        (" ".join(words), found.sense.name, frame, found.sense.gloss)
        for found in read_dictionary(path, warn, encoding).senses
        for words in found.forms
        for frame in dict.fromkeys(map(_written, found.sense.frames)) or [None]
    ]
    return DictionaryRows(pl.DataFrame(listed, _COLUMNS, orient="row"), coarse=True)


def _written(pattern: tuple[Item, ...]) -> str:
    symbols = (item.symbols[0] for item in pattern)
    slots = (Slot(s.type, _OR_MARKER.join(sorted(s.markers or ())) or None) for s in symbols)
    return str(Frame(slots))


def markers_of(slot: Slot) -> list[str]:
    """A slot of a dictionary may name several, or none and so any."""
    return [] if slot.marker is None else [m.strip() for m in slot.marker.split(_OR_MARKER)]


@cache
def fits(wanted: Frame, shape: str, coarse: bool) -> bool:
    """Whether an entry has a dictionary's frame. On each side of the verb, any order will do."""
    frame = Frame.from_key(shape)
    if sorted(slot.type for slot in wanted) != sorted(slot.type for slot in frame):
        return False
    cuts = [0 if coarse else found.index(found.head) for found in (wanted, frame)]
    sides = [(wanted[: cuts[0]], frame[: cuts[1]]), (wanted[cuts[0] :], frame[cuts[1] :])]
    return all(_can_be_paired(ours, theirs) for ours, theirs in sides)


def _can_be_paired(wanted: Sequence[Slot], slots: Sequence[Slot]) -> bool:
    if not wanted:
        return not slots
    return any(
        _accepts(wanted[0], slot) and _can_be_paired(wanted[1:], [*slots[:n], *slots[n + 1 :]])
        for n, slot in enumerate(slots)
    )


def _accepts(wanted: Slot, slot: Slot) -> bool:
    """A dictionary may leave the case out of a marker such as `an+Acc`."""
    markers = {marker.casefold() for marker in markers_of(wanted)}
    own = (slot.marker or "").casefold()
    is_named = not markers or not markers.isdisjoint({own, own.partition(MARKER_JOINT)[0]})
    return wanted.type == slot.type and is_named


class Notation:
    """Reads a dictionary's frames as lexc's, which have these `types` of slot."""

    def __init__(self, types: Collection[str], table: Path | None, encoding: str | None) -> None:
        self._types = {name.casefold(): name for name in (*HEADS.values(), *types)}
        columns = ["dictionary", "lexc"]
        rows = read_table(table, columns, has_gaps=True, encoding=encoding) if table else []
        self._correspondences = [
            (_wildcard(row.cells["dictionary"]), row.cells["lexc"]) for row in rows
        ]
        self.frames = cache(self._frames)

    def _frames(self, cell: str) -> list[Frame] | LexcError:
        """Return the frames that a cell stands for, or why it cannot be read."""
        text = self._translated(cell)
        if text is None:
            text = " ".join(self._translated(part, part) or "" for part in cell.split())
        frames = []
        for written in filter(str.strip, text.split(_OR_FRAME)):
            slots = Frame.parse_with_roles(re.sub(r"\s+\(", "(", written))
            for slot in slots:
                if slot.type.casefold() not in self._types:
                    return LexcError(f"`{slot.type}` is no slot of this lexicon")
            frame = Frame(Slot(self._types[s.type.casefold()], s.marker) for s in slots)
            if frame.head not in frame:
                return LexcError(f"the frame has no `{VERB_POSITION}`")
            frames.append(frame)
        return frames or LexcError("nothing corresponds to this frame")

    def _translated(self, text: str, otherwise: str | None = None) -> str | None:
        """The first row that fits wins. Each `*` on its right is what one on its left took."""
        for theirs, ours in self._correspondences:
            if found := theirs.fullmatch(text):
                for taken in found.groups():
                    ours = ours.replace("*", taken, 1)
                return ours
        return otherwise


def _wildcard(text: str) -> re.Pattern[str]:
    return re.compile("(.*?)".join(map(re.escape, text.split("*"))), re.IGNORECASE)
