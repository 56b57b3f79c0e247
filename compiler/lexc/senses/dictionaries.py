"""Read the senses of a dictionary: PropBank's frame files, VerbNet, DMLex or a table."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from lexc.errors import LexcError, Warn
from lexc.model.frames import VERB_POSITION, VERB_SLOT, Frame
from lexc.senses.inventory import NO_SENSE, Sense, pattern_of
from lexc.senses.xml_dictionaries import Element, is_xml, verbnet_frames, xml_documents
from lexc.system.sheets import INERT_START
from lexc.system.tables import TABLE_SUFFIXES, Row, read_table
from lexc.system.text import read_text

_TOKEN = re.compile(r"[^\W_]+|\S")
_NUMBERED_ROLE = re.compile(r"ARG\d")
_LIGHT_VERB = "ARGM-LVB"
SYNONYMS = {"lemma": "verb", "headword": "verb", "definition": "gloss", "examples": "example"}
_FORMATS = "PropBank's frame files, VerbNet, DMLex as JSON, or a table with `verb` and `sense`"


class RolePhrase(NamedTuple):
    """The words of an example that have a `role`, by the ids of the first and the last."""

    first: int
    last: int
    role: str


class Example(NamedTuple):
    """`verb` is the id of the verb among the `words`, if the dictionary says."""

    words: tuple[str, ...]
    verb: int | None = None
    phrases: tuple[RolePhrase, ...] = ()


@dataclass
class Listed:
    """A sense as a dictionary has it. `forms` are its verbs, each with any further words.

    Unless the dictionary `is_ordered`, its first sense is no likelier than its last.
    """

    sense: Sense
    forms: list[tuple[str, ...]]
    examples: list[Example] = field(default_factory=list)
    is_ordered: bool = True


@dataclass(frozen=True)
class SenseDictionary:
    """`light_uses` are examples of whichever verb they have, in its sense that ends in `.LV`."""

    senses: list[Listed]
    light_uses: list[Example] = field(default_factory=list)


def read_dictionary(path: Path, warn: Warn, encoding: str | None = None) -> SenseDictionary:
    if not path.exists():
        raise LexcError(f"{path}: there is no such dictionary", f"give {_FORMATS}")
    dictionary = SenseDictionary([])
    if path.suffix.lower() in TABLE_SUFFIXES:
        dictionary.senses.extend(_of_table(path, encoding))
    elif path.suffix.lower() == ".json":
        dictionary.senses.extend(_of_dmlex(path))
    elif is_xml(path):
        for document in xml_documents(path, warn):
            dictionary.senses.extend(map(_of_roleset, document.iter("roleset")))
            dictionary.senses.extend(_of_verbnet(document))
            dictionary.light_uses.extend(_light_uses(document))
        # PropBank numbers a verb's commonest senses first.
        dictionary.senses.sort(key=lambda listed: listed.sense.name.rpartition(".")[::-1])
    if not dictionary.senses:
        raise LexcError(f"{path} has no senses that lexc can read", f"give {_FORMATS}")
    return dictionary


def _listed(name: str, gloss: str | None, verbs: list[str], **parts: Any) -> Listed:
    gloss = " ".join((gloss or "").split()) or None
    sense = Sense(lemma="", name=name, gloss=gloss, is_listed=True, **parts)
    return Listed(sense, [tuple(re.split(r"[_\s]+", verb.strip())) for verb in verbs])


@cache
def _plain_example(text: str) -> Example:
    return Example(tuple(_TOKEN.findall(normalize("NFC", text))))


def _of_roleset(roleset: Element) -> Listed:
    verbs = [alias.text for alias in roleset.iter("alias") if alias.get("pos") == "v"]
    if roleset.find("aliases") is None:
        verbs = [roleset.getparent().get("lemma")]
    roles = {f"ARG{role.get('n')}": role.get("descr", "") for role in roleset.iter("role")}
    numbered = {name: roles[name] for name in sorted(roles) if _NUMBERED_ROLE.fullmatch(name)}
    name = roleset.get("id", "")
    listed = _listed(name, roleset.get("name"), list(filter(None, verbs)), role_names=numbered)
    for example in roleset.iter("example"):
        words = tuple((example.findtext("text") or "").split())
        phrases = [p for p in _phrases(example, words) if _NUMBERED_ROLE.fullmatch(p.role)]
        listed.examples.append(Example(words, _predicate(example, words), tuple(phrases)))
    return listed


def _word_id(written: str | None, words: tuple[str, ...]) -> int | None:
    """PropBank counts from zero, and writes `?` for a word that is not there."""
    found = re.match(r"[0-9]{1,6}", written or "")
    return int(found[0]) + 1 if found and int(found[0]) < len(words) else None


def _predicate(example: Element, words: tuple[str, ...]) -> int | None:
    return next((_word_id(rel.get("relloc"), words) for rel in example.iter("rel")), None)


def _phrases(example: Element, words: tuple[str, ...]) -> list[RolePhrase]:
    phrases = []
    for argument in example.iter("arg"):
        first, last = (_word_id(argument.get(end), words) for end in ("start", "end"))
        if first and last and first <= last:
            phrases.append(RolePhrase(first, last, argument.get("type", "")))
    return sorted(phrases)


def _light_uses(document: Element) -> Iterator[Example]:
    """PropBank shows a light verb only among the examples of its nouns."""
    for argument in document.iterfind(f".//example/propbank/arg[@type='{_LIGHT_VERB}']"):
        example = argument.getparent().getparent()
        words = tuple((example.findtext("text") or "").split())
        verb = _word_id(argument.get("start"), words)
        noun = _predicate(example, words)
        if verb and noun:
            yield Example(words, verb, (RolePhrase(noun, noun, ""),))


def _of_verbnet(document: Element) -> Iterator[Listed]:
    found: dict[tuple[str, str], Listed] = {}
    for use in verbnet_frames(document):
        if (use.verb, use.group) not in found:
            found[use.verb, use.group] = _listed(use.group, None, [use.member])
        listed = found[use.verb, use.group]
        listed.is_ordered = False
        listed.sense.frames.append(use.pattern)
        listed.sense.roles.append(use.pattern)
        listed.examples += map(_plain_example, use.examples)
    return iter(found.values())


def _of_dmlex(path: Path) -> Iterator[Listed]:
    try:
        resource = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise LexcError(f"{path}:{error.lineno}: this is not JSON: {error.msg}") from None
    try:
        for entry in resource.get("entries", [resource]):
            if _may_be_a_verb(entry.get("partsOfSpeech", [])):
                yield from _of_dmlex_entry(entry)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise LexcError(f"{path} is not laid out as DMLex is", f"give {_FORMATS}") from None


def _may_be_a_verb(tags: list[str]) -> bool:
    """DMLex leaves the tags to each dictionary: `v`, `vt`, `verb`, `verbe` and so on."""
    return not tags or any(tag.lower().startswith("v") for tag in tags)


def _of_dmlex_entry(entry: dict[str, Any]) -> Iterator[Listed]:
    for number, sense in enumerate(entry.get("senses", []), 1):
        texts = [definition["text"] for definition in sense.get("definitions", [])]
        gloss = next(iter(texts), sense.get("indicator"))
        name = ".".join(
            filter(None, (entry["headword"], entry.get("homographNumber"), str(number)))
        )
        listed = _listed(sense.get("id", name), gloss, [entry["headword"]])
        listed.examples += [_plain_example(found["text"]) for found in sense.get("examples", [])]
        yield listed


def _of_table(path: Path, encoding: str | None) -> list[Listed]:
    """A sense may have several rows, for its frames and examples."""
    optional = ["gloss", "frame", "roles", "example"]
    found: dict[tuple[str, str], Listed] = {}
    for row in read_table(path, ["verb", "sense"], optional, SYNONYMS, encoding=encoding):
        cells = {name: re.sub(INERT_START, r"\1", cell) for name, cell in row.cells.items()}
        verb, name = cells["verb"], cells["sense"]
        if name == NO_SENSE:
            raise LexcError(f"{row.place}: `{NO_SENSE}` cannot be the name of a sense")
        listed = found.setdefault((verb, name), _listed(name, None, [verb]))
        listed.sense.gloss = listed.sense.gloss or cells.get("gloss") or None
        texts = cells.get("example", "").split("|")
        listed.examples += [_plain_example(text) for text in texts if text.strip()]
        if cells.get("frame") or cells.get("roles"):
            frame = _frame_of(row)
            listed.sense.frames.append(pattern_of(frame))
            if any(slot.role for slot in frame):
                listed.sense.roles.append(pattern_of(frame))
    return list(found.values())


def _frame_of(row: Row) -> Frame:
    """Roles stand in the frame, or beside it in the order of its slots."""
    roles = row.cells.get("roles", "")
    frame = Frame.parse_with_roles(roles if ":" in roles else row.cells.get("frame", ""))
    if VERB_SLOT not in frame:
        raise LexcError(
            f"{row.place}: the row needs a frame with a `{VERB_POSITION}`",
            "write frames as lexc prints them, with any roles: `NP:Agent V NP:Theme PP(to):Goal`",
        )
    try:
        return frame.given_roles(roles) if roles and ":" not in roles else frame
    except LexcError as error:
        raise LexcError(f"{row.place}: {error.message}", *error.hints) from None
