"""The senses that a lexicon has: all that rules, the editor and a dictionary have declared."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

import polars as pl
from pydantic import BaseModel

from lexc.lexicon.snapshot import Snapshot
from lexc.model.frames import Frame
from lexc.model.patterns import Item, Symbol
from lexc.model.rules import SenseRule
from lexc.system.text import file_digest

INVENTORY = "senses.json"
# What an editor answers of a sentence that has none of its verb's senses.
NO_SENSE = "none"
# What a clause's sense is `decided_by`.
EDITOR, RULE, SENTENCES, DICTIONARY = "editor", "rule", "sentences", "dictionary"
FramePattern = tuple[Item, ...]


class Sense(BaseModel):
    """A sense of a verb. Its `name` is its id.

    `roles` are frames that state roles. `frames` are those that a dictionary allows it, and it
    needs the `further_words` of one of its forms, as `up` in *give up*. A dictionary that only
    lists its `role_names` shows them in the `shown_frames` of its examples.
    """

    lemma: str
    name: str
    gloss: str | None = None
    # Whether a dictionary has it.
    is_listed: bool = False
    roles: list[FramePattern] = []
    frames: list[FramePattern] = []
    further_words: list[tuple[str, ...]] = [()]
    role_names: dict[str, str] = {}
    shown_frames: list[str] = []

    @classmethod
    def of_rule(cls, rule: SenseRule, lemma: str) -> "Sense":
        roles = [rule.roles] if rule.roles else []
        return cls(lemma=lemma, name=rule.sense, gloss=rule.gloss, roles=roles)

    def over(self, other: "Sense") -> "Sense":
        """Join two declarations of one sense, of which this has the more authority."""
        said = {"gloss": self.gloss or other.gloss, "roles": self.roles + other.roles}
        return other.model_copy(update=said)


class VerbEdits(BaseModel):
    """What editors say of one verb's senses.

    `assigned` has the sense of each clause, by its key. `roles` has frames with roles for each
    sense, and `names` has the new name of each that was renamed.
    """

    assigned: dict[str, str] = {}
    glosses: dict[str, str] = {}
    roles: dict[str, list[str]] = {}
    names: dict[str, str] = {}

    def name_of(self, sense: str) -> str:
        return self.names.get(sense, sense)

    def senses(self, lemma: str, known: Iterable[str]) -> list[Sense]:
        """Only an assigned sentence declares a sense. A gloss waits for one that is `known`."""
        names = {*map(self.name_of, (*known, *self.assigned.values()))} - {NO_SENSE}
        written = {*names, *self.names}
        return [
            Sense(
                lemma=lemma,
                name=name,
                gloss=self.glosses.get(name),
                roles=[pattern_of(Frame.parse_with_roles(f)) for f in self.roles.get(name, ())],
            )
            # What was said under a sense's present name comes first.
            for name in sorted(written, key=lambda name: (name in self.names, name))
            if self.name_of(name) in names
        ]


SenseEdits = dict[str, VerbEdits]


@dataclass(frozen=True)
class Declarations:
    """All that declares senses. `encoding` is that of a dictionary which is a table."""

    of_rules: Sequence[Sense]
    edits: SenseEdits
    dictionary: Path | None = None
    encoding: str | None = None

    def __bool__(self) -> bool:
        return bool(self.of_rules or self.edits or self.dictionary)

    def dictionary_files(self) -> list[Path]:
        """Return the dictionary, and if that is a folder, its files."""
        if not self.dictionary:
            return []
        return [self.dictionary, *sorted(self.dictionary.glob("[!.]*.xml"))]

    def digest(self) -> str | None:
        """None if nothing is declared."""
        parts = [model.model_dump_json() for model in (*self.of_rules, *self.edits.values())]
        parts += [file_digest(file) for file in self.dictionary_files() if file.is_file()]
        content = json.dumps([list(self.edits), parts]).encode()
        return hashlib.sha256(content).hexdigest() if self else None


class SenseInventory(BaseModel):
    """`senses` are as all declarations together leave them. The rest is for declaring them anew.

    Slots of the `idle_types`, such as particles, have no role.
    """

    senses: list[Sense] = []
    of_rules: list[Sense] = []
    edits: SenseEdits = {}
    idle_types: list[str] = []

    @cached_property
    def by_lemma(self) -> dict[str, dict[str, Sense]]:
        found: dict[str, dict[str, Sense]] = defaultdict(dict)
        for sense in self.senses:
            found[sense.lemma][sense.name] = sense
        return dict(found)

    def sense(self, lemma: str, name: str | None) -> Sense | None:
        return self.by_lemma.get(lemma, {}).get(name or "")

    def glosses(self) -> pl.DataFrame:
        rows = [(sense.lemma, sense.name, sense.gloss) for sense in self.senses]
        return pl.DataFrame(
            rows, dict.fromkeys(("lemma", "sense", "gloss"), pl.String), orient="row"
        )


def joined(lemma: str, edits: VerbEdits, declared: Sequence[Sense]) -> list[Sense]:
    """Return a verb's senses, each once. The editor overrules those `declared`, in their order."""
    found: dict[str, Sense] = {}
    for sense in reversed([*edits.senses(lemma, (sense.name for sense in declared)), *declared]):
        name = edits.name_of(sense.name)
        found[name] = sense.over(found[name]) if name in found else sense
    return [found[name].model_copy(update={"name": name}) for name in sorted(found)]


def pattern_of(frame: Frame) -> FramePattern:
    """Return the pattern that has just this frame. A slot without a marker may have any."""
    items = []
    for slot in frame:
        markers = None if slot.marker is None else frozenset({slot.marker})
        items.append(Item(symbols=(Symbol(type=slot.type, markers=markers),), role=slot.role))
    return tuple(items)


_INVENTORIES: WeakKeyDictionary[Snapshot, SenseInventory] = WeakKeyDictionary()


def inventory_of(snapshot: Snapshot) -> SenseInventory:
    """Return a lexicon's senses. It may have none."""
    if snapshot not in _INVENTORIES:
        _INVENTORIES[snapshot] = read_inventory(snapshot.content_of(INVENTORY))
    return _INVENTORIES[snapshot]


@lru_cache(maxsize=8)
def read_inventory(content: bytes | None) -> SenseInventory:
    """Read the file of senses, once for all the copies of a version that edits make."""
    return SenseInventory.model_validate_json(content or "{}")
