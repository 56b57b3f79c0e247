"""What editors say of senses: the sense of a sentence, and a sense's gloss, roles and name."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unicodedata import normalize

from lexc.errors import LexcError, choices_for, listed
from lexc.lexicon.headwords import known_verb
from lexc.lexicon.manifest import Amendments, final_names
from lexc.lexicon.recipe import Recipe
from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import EntryKey
from lexc.model.frames import VERB, Frame
from lexc.model.rules import SenseRule
from lexc.review.clause_index import ClauseIndex, NamedClause, clauses_named, index_of
from lexc.review.ledger import EntryChanges, Ledger, known_key, record_roles
from lexc.review.log import Edit, Log, Origin, digest_of
from lexc.review.placement import Topic
from lexc.review.sheet import UNDO
from lexc.review.verdicts import Verdicts
from lexc.senses.inventory import (
    NO_SENSE,
    Declarations,
    Sense,
    SenseEdits,
    VerbEdits,
    inventory_of,
    joined,
)
from lexc.system.numbers import without_zero_decimals
from lexc.system.sheets import INERT_START
from lexc.system.shell import shell_command
from lexc.system.tables import Row, read_table
from lexc.valency.entries import Decision

SHEET_TAB = "Senses"


def is_of_senses(edit: Edit) -> bool:
    return edit.part == "sense" or edit.sense is not None


def sense_edits(verdicts: Verdicts, spellings: Mapping[str, str]) -> SenseEdits:
    """Gather what holds. A headword that was respelt keeps its senses."""
    spellings = final_names(spellings)
    found: SenseEdits = defaultdict(VerbEdits)
    for topic, standing in sorted(verdicts.standings(), key=lambda pair: str(pair[0])):
        value = standing.value
        if value is None or not (topic.sense or topic.part == "sense"):
            continue
        edits = found[spellings.get(topic.key.lemma, topic.key.lemma)]
        if topic.sense is None:
            edits.assigned[str(topic.clause)] = value
        elif topic.part == "gloss":
            edits.glosses[topic.sense] = value
        elif topic.part == "spelling":
            edits.names[topic.sense] = value
        elif Decision(**topic.key._asdict(), roles=value).slot_roles:
            frame = Frame.parse(topic.key.frame).given_roles(value)
            edits.roles.setdefault(topic.sense, []).append(frame.with_roles)
    for edits in found.values():
        edits.names = final_names(edits.names)
    return dict(sorted(found.items()))


def declarations_of(
    recipe: Recipe, rules: Sequence[SenseRule], clauses: StoredClauses, amendments: Amendments
) -> Declarations:
    """Return all that declares senses for the clauses of a version in the making."""
    log = Log(recipe.folder)
    edits = {}
    if any(map(is_of_senses, log.live())):
        edits = sense_edits(Verdicts(log, ClauseIndex(clauses)), amendments.spellings)
    return Declarations(senses_of_rules(rules, amendments), edits, *recipe.dictionary())


def senses_of_rules(rules: Sequence[SenseRule], amendments: Amendments) -> list[Sense]:
    spellings = final_names(amendments.spellings)
    return [Sense.of_rule(rule, spellings.get(rule.verb, rule.verb)) for rule in rules]


def senses_now(ledger: Ledger, lemma: str) -> list[str]:
    """Name a verb's senses, with those that wait for a build."""
    inventory = inventory_of(ledger.version)
    edits = sense_edits(ledger.verdicts, ledger.version.manifest.amendments.spellings)
    declared = [sense for sense in inventory.of_rules if sense.lemma == lemma]
    declared += [s for s in inventory.by_lemma.get(lemma, {}).values() if s.is_listed]
    return [sense.name for sense in joined(lemma, edits.get(lemma, VerbEdits()), declared)]


def _tidied(name: str) -> str:
    return normalize("NFC", " ".join(name.split()))


def known_sense(ledger: Ledger, lemma: str, typed: str) -> str:
    names = senses_now(ledger, known_verb(ledger.version, lemma))
    if _tidied(typed) not in names:
        asking = shell_command("lexc", "senses", ledger.version.lexicon, lemma, "--ask", "10")
        hints = choices_for(typed, names) if names else [f"declare its senses first: {asking}"]
        raise LexcError(f"`{lemma}` has no sense `{typed}`", *hints)
    return _tidied(typed)


def record_of_sense(
    ledger: Ledger, key: EntryKey, typed: str, changes: EntryChanges, name: str | None
) -> None:
    """Record a sense's gloss or new `name`, or the roles that an entry has in it."""
    lemma = known_verb(ledger.version, key.lemma)
    sense = known_sense(ledger, lemma, typed)
    if changes != EntryChanges(gloss=changes.gloss, roles=changes.roles):
        raise LexcError("a sense takes only a gloss, roles or a spelling", "leave out `--sense`")
    if changes.roles is not None:
        if not key.frame:
            raise LexcError("name the frame that has these roles")
        record_roles(ledger, known_key(ledger, key), changes.roles, sense)
    if changes.gloss is not None:
        record_sense_gloss(ledger, lemma, sense, changes.gloss)
    if name is not None:
        record_sense_name(ledger, lemma, sense, name)


def record_sense_gloss(ledger: Ledger, lemma: str, sense: str, gloss: str) -> None:
    ledger.say(Topic(EntryKey(lemma, ""), "gloss", sense=sense), _tidied(gloss) or None)


def record_sense_name(ledger: Ledger, lemma: str, sense: str, typed: str) -> None:
    """Rename a sense, which joins any that has the name. An empty name withdraws that."""
    name = _tidied(typed)
    if name in (NO_SENSE, UNDO):
        raise LexcError(f"`{name}` cannot be the name of a sense")
    key = EntryKey(lemma, "")
    for topic, standing in ledger.verdicts.on(key).items():
        is_undone = standing.value == sense if name in ("", sense) else topic.sense == name
        if topic.sense and topic.part == "spelling" and is_undone:
            ledger.say(topic, None)
    if name not in ("", sense):
        ledger.say(Topic(key, "spelling", sense=sense), name)


@dataclass(frozen=True)
class Answer:
    """The `sense` of the verb with an `id` in a sentence. `place` is where that was written."""

    sent_id: str
    id: int
    sense: str
    lemma: str | None = None
    gloss: str | None = None
    place: str | None = None
    sheet: str | None = None

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> "Answer":
        """Take a question, or any record with its fields, to which a `sense` was added."""
        sentence = str(record["sent_id"]), int(record["id"])
        return cls(*sentence, record["sense"], record.get("lemma"), record.get("gloss"))


@dataclass
class Assigned:
    """What came of some answers. `outdated` counts those applied before, and overruled since."""

    sentences: int = 0
    outdated: int = 0
    declared: list[tuple[str, str]] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)


def read_sheet(path: Path, encoding: str | None) -> list[Answer]:
    """Read the rows of a table that have a sense."""
    columns = ["sent_id", "id", "sense"], ["lemma", "gloss"]
    rows = read_table(
        path, *columns, value="sense", may_be_empty=True, sheet=SHEET_TAB, encoding=encoding
    )
    return [_answer_in(row, path.name) for row in rows]


def _answer_in(row: Row, sheet: str) -> Answer:
    cells = {name: re.sub(INERT_START, r"\1", cell) for name, cell in row.cells.items()}
    word_id = without_zero_decimals(cells["id"])
    if not re.fullmatch(r"[0-9]{1,6}", word_id):
        raise LexcError(f"{row.cell('id')} should be the verb's number in its sentence")
    lemma, gloss = (cells.get(name) or None for name in ("lemma", "gloss"))
    return Answer(cells["sent_id"], int(word_id), cells["sense"], lemma, gloss, row.place, sheet)


def record_answers(ledger: Ledger, answers: Sequence[Answer]) -> Assigned:
    """Assign sentences to senses. A new name declares a sense, and `undo` withdraws an answer."""
    named = clauses_named(ledger.version, {answer.sent_id for answer in answers})
    outcome = Assigned()
    known: dict[str, list[str]] = {}
    given: dict[str, str | None] = {}
    for answer in answers:
        clause = _clause_of(answer, named[answer.sent_id])
        lemma = clause.entry.lemma
        if lemma not in known:
            known[lemma] = senses_now(ledger, lemma)
        sense = _spelled_as(answer.sense, known[lemma])
        if given.get(clause.key, sense) != sense:
            # Equal sentences are one to lexc, and their first answer stands.
            outcome.changed.append(
                f"{answer.sent_id} is the same as one that is `{given[clause.key]}`"
            )
        if clause.key in given:
            continue
        given[clause.key] = sense
        if not _assign(ledger, answer, clause, sense, outcome) or sense in (None, NO_SENSE):
            continue
        if sense not in known[lemma]:
            known[lemma].append(str(sense))
            outcome.declared.append((lemma, str(sense)))
        if answer.gloss:
            record_sense_gloss(ledger, lemma, str(sense), answer.gloss)
    return outcome


def record_sense(ledger: Ledger, lemma: str, citations: Sequence[str], typed: str) -> None:
    """Assign some of a verb's sentences to a sense. An empty name withdraws that."""
    sense = _spelled_as(typed or UNDO, senses_now(ledger, lemma))
    keys = {cited: Decision.cited(cited)[1] or "" for cited in citations}
    located = index_of(ledger.version).locate(set(filter(None, keys.values())))
    for cited, key in keys.items():
        entries = [entry for entry in located.get(key, ()) if entry.lemma == lemma]
        if not entries:
            raise LexcError(f"`{lemma}` has no sentence `{Decision.cited(cited)[0]}`")
        ledger.say(Topic.of(entries[0], "sense", cited), sense, example=cited)


def _spelled_as(typed: str, names: Sequence[str]) -> str | None:
    """A spreadsheet may have given a name a capital."""
    name = _tidied(typed)
    alike = (known for known in (UNDO, NO_SENSE, *names) if known.casefold() == name.casefold())
    name = name if name in names else next(alike, name)
    return None if name == UNDO else name


def _clause_of(answer: Answer, clauses: Sequence[NamedClause]) -> NamedClause:
    where = f"{answer.place}: " if answer.place else ""
    verbs = [clause for clause in clauses if Frame.parse(clause.entry.frame).category == VERB]
    fitting = {
        clause.key: clause
        for clause in verbs
        if clause.id == answer.id
        and (answer.lemma or "").lower() in ("", clause.entry.lemma.lower())
    }
    if not verbs:
        raise LexcError(f"{where}the lexicon has no clause in a sentence `{answer.sent_id}`")
    if not fitting:
        there = listed(f"{clause.id} {clause.entry.lemma}" for clause in verbs)
        verb = answer.lemma or "verb"
        problem = f"word {answer.id} of `{answer.sent_id}` is no {verb} with a clause"
        raise LexcError(where + problem, f"its verbs are {there}")
    if len(fitting) > 1:
        raise LexcError(
            f"{where}several sentences are called `{answer.sent_id}`",
            "name the verb in a column `lemma`, or give the sentences ids that differ",
        )
    return fitting.popitem()[1]


def _assign(
    ledger: Ledger, answer: Answer, clause: NamedClause, sense: str | None, outcome: Assigned
) -> bool:
    """Return whether the answer now holds."""
    cited = f"{answer.sent_id} #{clause.key}"
    topic = Topic.of(clause.entry, "sense", cited)
    before = ledger.verdicts[topic].value
    origin = None
    if answer.sheet:
        place = digest_of("sense", answer.sheet, clause.key)
        origin = Origin(kind="sheet", place=place, text=digest_of(sense))
        if before != sense and ledger.was_last_read(origin):
            outcome.outdated += 1
            return False
    if before and sense and before != sense:
        outcome.changed.append(f"{answer.sent_id} was `{before}`, and is now `{sense}`")
    outcome.sentences += before != sense
    ledger.say(topic, sense, example=cited, origin=origin)
    return True
