"""The log of a lexicon's edits. Lines are only ever added, so two logs merge by union."""

import getpass
import json
import os
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from xxhash import xxh3_64_hexdigest

from lexc.errors import LexcError
from lexc.lexicon.draft import check_no_links
from lexc.match.entry_key import EntryKey
from lexc.system.outputs import RECIPE_FILE
from lexc.system.text import read_text, replace_file, without_line_ends
from lexc.valency.answers import ANSWERS

LOG = Path("edits/log.jsonl")
SAMPLES = Path("edits/clauses.jsonl")
_LOCK = Path("edits/.lock")
_GIT_FILES = {
    "edits/.gitattributes": "*.jsonl merge=union\nclauses.jsonl linguist-generated\n",
    "edits/.gitignore": ".lock\n",
}
_ANSWERS_MERGE_RULE = f"{ANSWERS} merge=union"
# Format 2 wrote these beside the recipe. By them, git would join two titles without a word.
_RECIPE_MERGE_RULE = (
    "# When two people add verdicts at the same place, git keeps the lines of both.",
    f"{RECIPE_FILE} merge=union",
)
# A merge that ignores `.gitattributes` leaves these around the lines of both sides.
_GIT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_ID_DIGITS = 12

Part = Literal[
    "decision",
    "note",
    "gloss",
    "merge",
    "split",
    "obligatory",
    "place",
    "example",
    "spelling",
    "answer",
    "sense",
    "roles",
    "done",
]


class Origin(BaseModel):
    """The cell of a sheet, or the line of a recipe, that an edit was read from.

    All are digests: of the `place`, of the `text` that stood there, and of the `folder` of a
    sheet whose reviewer is known only by the file's name.
    """

    model_config = ConfigDict(frozen=True)

    kind: Literal["sheet", "recipe"]
    place: str
    text: str
    folder: str | None = None


class Edit(BaseModel):
    """What one person said of one part of an entry. docs/formats.md describes the fields."""

    model_config = ConfigDict(frozen=True)

    lemma: str
    frame: str = ""
    marker: str | None = None
    category: str | None = None
    sense: str | None = None
    part: Part
    value: str | None
    example: str | None = None
    new: bool = False
    doubt: str | None = None
    by: str | None = None
    time: str = Field("", pattern=r"^(\d{4}-[01]\d-[0-3]\d.*)?$")
    id: str
    replaces: tuple[str, ...] = ()
    disputes: tuple[str, ...] = ()
    repeats: str | None = None
    given_on: str | None = None
    origin: Origin | None = None
    number: int | None = None

    @property
    def key(self) -> EntryKey:
        """The entry as it was called when the edit was made."""
        return EntryKey.of(vars(self))


class SampledEntry(BaseModel):
    """`clauses` has the keys of some of the entry's `count` clauses, parted by spaces."""

    frame: str
    count: int
    accepted: bool
    clauses: str


class Sample(BaseModel):
    """A lemma's entries as an editor had them. `corpus` is a digest of all the corpus's words."""

    id: str
    lemma: str
    corpus: str
    entries: list[SampledEntry]


_Line = TypeVar("_Line", Edit, Sample)


def digest_of(*values: Any) -> str:
    return xxh3_64_hexdigest(json.dumps(values).encode())[:_ID_DIGITS]


def stamp_now() -> dict[str, Any]:
    """Return the `id` and `time` for an edit that is made now."""
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    return {"id": secrets.token_hex(_ID_DIGITS // 2), "time": time}


def reviewer_name(named: str | None) -> str | None:
    """Return who signs an edit: by default, $LEXC_REVIEWER or the login name."""
    with suppress(OSError, KeyError):
        return named or os.environ.get("LEXC_REVIEWER") or getpass.getuser()
    return None


class Log:
    """A lexicon's edits. Nothing that it tells depends on the order of the lines."""

    def __init__(self, lexicon: Path) -> None:
        self.lexicon = lexicon
        self.edits: dict[str, Edit] = {}
        self._by_place: dict[str, list[Edit]] = defaultdict(list)
        self._new_edits: list[Edit] = []
        self._new_samples: list[Sample] = []
        # Two clones may each have read the same line of a recipe. Both must take the same copy.
        for edit in sorted(_read(lexicon / LOG, Edit), key=lambda e: e.given_on or ""):
            self._remember(edit)
        self.samples = {sample.id: sample for sample in _read(lexicon / SAMPLES, Sample)}

    def add(self, edit: Edit, sample: Sample | None = None) -> None:
        """Add an edit, with the clauses that it is given on. Only `open_log` saves it."""
        if sample:
            edit = edit.model_copy(update={"given_on": sample.id})
            if sample.id not in self.samples:
                self.samples[sample.id] = sample
                self._new_samples.append(sample)
        self._remember(edit)
        self._new_edits.append(edit)

    def _remember(self, edit: Edit) -> None:
        self.edits[edit.id] = edit
        if edit.origin:
            self._by_place[edit.origin.place].append(edit)

    def live(self) -> list[Edit]:
        """Return the edits that no other replaces, the earliest first."""
        return unreplaced(self.edits.values())

    def read_from(self, place: str) -> list[Edit]:
        """Return all the edits that were ever read from a cell or line."""
        return list({edit.id: edit for edit in self._by_place.get(place, ())}.values())

    def ancestors(self, edit: Edit) -> set[str]:
        """Return the ids of the edits that this one replaces, directly or not."""
        found: set[str] = set()
        waiting = list(edit.replaces)
        while waiting:
            earlier = waiting.pop()
            if earlier in self.edits and earlier not in found:
                found.add(earlier)
                waiting += self.edits[earlier].replaces
        return found

    def original(self, edit: Edit) -> Edit:
        """Return the edit whose author first said what this one says."""
        return self.edits.get(edit.repeats or "", edit)

    def digest(self) -> str:
        return digest_of(*sorted(self.edits))

    def save(self) -> None:
        """Write the samples first, so that no edit ever lacks its own."""
        set_merge_rules(self.lexicon)
        for name, text in _GIT_FILES.items():
            if not (self.lexicon / name).exists():
                replace_file(self.lexicon / name, text.encode())
        _append(self.lexicon / SAMPLES, self._new_samples)
        _append(self.lexicon / LOG, self._new_edits)


def unreplaced(edits: Iterable[Edit]) -> list[Edit]:
    """Return those of some edits that none of the others replaces, the earliest first."""
    listed = list(edits)
    replaced = {earlier for edit in listed for earlier in edit.replaces}
    kept = [edit for edit in listed if edit.id not in replaced]
    return sorted(kept, key=lambda edit: (edit.time, edit.by or "", edit.id))


@contextmanager
def open_log(lexicon: Path) -> Iterator[Log]:
    """Wait for other writers, and yield the log. All additions are saved, or after an error, none.

    A build holds another lock, so it keeps no editor waiting.
    """
    check_no_links(lexicon, [LOG.parent, LOG, SAMPLES, _LOCK, *_GIT_FILES])
    with FileLock(lexicon / _LOCK):
        log = Log(lexicon)
        yield log
        log.save()


def set_merge_rules(lexicon: Path) -> None:
    """Let git keep both people's answers, and merge the recipe as it does any file."""
    path = lexicon / ".gitattributes"
    if path.is_symlink():
        return
    # Its author may have saved it in any encoding, and this one keeps every byte.
    lines = path.read_text("latin-1").removesuffix("\n").split("\n") if path.exists() else []
    kept = [line for line in lines if line.strip() not in _RECIPE_MERGE_RULE]
    if (lexicon / ANSWERS).exists() and _ANSWERS_MERGE_RULE not in kept:
        kept.append(_ANSWERS_MERGE_RULE)
    if kept != lines:
        replace_file(path, "".join(f"{line}\n" for line in kept).encode("latin-1"))


def _read(path: Path, model: type[_Line]) -> Iterator[_Line]:
    if not path.exists():
        return
    for number, line in enumerate(read_text(path, normalize=False).split("\n"), 1):
        if not line.strip() or line.startswith(_GIT_MARKS):
            continue
        try:
            yield model.model_validate_json(line)
        except ValidationError:
            raise LexcError(
                f"{path}:{number}: lexc cannot read this line",
                "restore it from git or a copy; if a newer lexc wrote it, upgrade",
            ) from None


def _append(path: Path, records: Sequence[BaseModel]) -> None:
    """The whole file is replaced, so that a kill cannot leave half of a line or of a sheet."""
    if not records:
        return
    content = path.read_bytes() if path.exists() else b""
    if content and not content.endswith(b"\n"):
        content += b"\n"
    for_json = (record.model_dump(exclude_defaults=True) for record in records)
    lines = "".join(json.dumps(fields, ensure_ascii=False) + "\n" for fields in for_json)
    replace_file(path, content + without_line_ends(lines).encode())
