"""A pack's test sentences: what their comments expect, and whether the clauses agree."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lexc.errors import LexcError, did_you_mean
from lexc.match.clause_table import ClauseTable
from lexc.model.frames import HEADS, VERB, Frame
from lexc.system.text import read_text

UNEXPRESSED = "_"
# A test names a sense as it does a label with a value.
SENSE = "sense"
# What a test expects where a word of each category is no predicate.
_NO_CLAUSE = {"none": VERB, **{f"no {category}": category for category in HEADS}}
_KEYS = ("expect", "near_miss", "known_gap")
_WORD = re.compile(r'[^\s("=]+(?:\(.*?\)(?=[\s=]|$))?(?:=(?:".+?"(?=\s|$)|\S+))?')

ClauseRecord = dict[str, Any]


def notation(clause: ClauseRecord) -> str:
    """Write a clause as an `expect` comment would."""
    fillers = {slot["position"]: slot["filler"] or UNEXPRESSED for slot in clause["slots"]}
    words = [
        str(slot) if place not in fillers else f"{slot}={_quoted(fillers[place])}"
        for place, slot in enumerate(Frame.from_key(clause["shape"]))
    ]
    words += ["+" + "=".join(map(_quoted, label.split("=", 1))) for label in clause["labels"]]
    if clause.get("sense"):
        words.append(f"+{SENSE}={_quoted(clause['sense'])}")
    rejection = f" rejected: {clause['rejected_by']}" if clause["rejected_by"] else ""
    return f"{clause['lemma']}: {' '.join(words)}{rejection}"


def _quoted(filler: str) -> str:
    return f'"{filler}"' if re.search(r"\s", filler) else filler


@dataclass(frozen=True)
class Expectation:
    """A slot without a filler takes any; labels that are not named may come or go."""

    text: str
    lemma: str
    slots: list[tuple[str, str | None]]
    labels: dict[str, bool]
    rejected_by: str | None

    @classmethod
    def parse(cls, text: str, place: str) -> "Expectation":
        found = re.fullmatch(r"(.+?)\s*[:：]\s*(.+?)(?:\s+rejected:\s*(.+))?", text)
        if not found:
            raise LexcError(
                f"{place}: `expect` needs a verb, a colon and a frame",
                "write `# expect = give: NP=she V NP NP=book +passive`",
            )
        words = _WORD.findall(found[2])
        slots = (re.fullmatch(r"(.+?\)|[^=]+)(?:=(.+))?", w) for w in words if w[0] not in "+-")
        return cls(
            text,
            found[1],
            [(slot[1], slot[2]) for slot in slots if slot],
            {word[1:]: word[0] == "+" for word in words if word[0] in "+-"},
            found[3],
        )

    @property
    def _frame(self) -> str:
        return " ".join(slot for slot, _ in self.slots)

    @property
    def category(self) -> str:
        return _NO_CLAUSE.get(self._frame) or Frame.parse(self._frame).category

    def holds(self, clause: ClauseRecord | None) -> bool:
        if clause is None or self._frame in _NO_CLAUSE:
            return clause is None and self._frame in _NO_CLAUSE
        actual = Expectation.parse(notation(clause | {"lemma": "v"}), "")
        if self._frame != actual._frame or self.rejected_by != actual.rejected_by:
            return False
        pairs = zip(self.slots, actual.slots, strict=False)
        valued = [
            *clause["labels"],
            *([f"{SENSE}={clause['sense']}"] if clause.get("sense") else []),
        ]
        labels = {*valued, *(label.partition("=")[0] for label in valued)}
        found = {label: label.replace('"', "") in labels for label in self.labels}
        return found == self.labels and all(
            wanted in (None, seen) for (_, wanted), (_, seen) in pairs
        )


@dataclass(frozen=True)
class StatedCandidate:
    """What a test says a candidate is, since one sentence has no evidence.

    `verb` and `word` are lemmas, each perhaps with its word's id, as in `day#7`. As in a corpus,
    a rule overrules the evidence, but not an answer.
    """

    verb: str
    word: str
    is_argument: bool
    is_answer: bool

    @classmethod
    def parse(cls, key: str, text: str, place: str) -> "StatedCandidate":
        found = re.fullmatch(r"(.+?)\s*[:：]\s*(.+?)(\s+\(answered\))?", text)
        if not found:
            raise LexcError(
                f"{place}: `{key}` needs a verb, a colon and the lemma of the phrase's head",
                f"for `sleep under the bridge`, write `# {key} = sleep: bridge`",
            )
        return cls(found[1], found[2], key == "argument", bool(found[3]))

    def __str__(self) -> str:
        key = "argument" if self.is_argument else "adjunct"
        ending = " (answered)" if self.is_answer else ""
        return f"# {key} = {self.verb}: {self.word}{ending}"

    def is_about(self, phrase: "Phrase") -> bool:
        is_of_verb = self.verb in (phrase.verb, phrase.numbered_verb)
        return is_of_verb and self.word in (phrase.word, phrase.numbered_word)


@dataclass(frozen=True)
class Phrase:
    """A phrase of a clause, by the lemmas and ids of its verb and its head."""

    verb: str
    verb_id: int
    word: str
    word_id: int | None

    @property
    def numbered_verb(self) -> str:
        return f"{self.verb}#{self.verb_id}"

    @property
    def numbered_word(self) -> str:
        return f"{self.word}#{self.word_id}"


def phrases_of(table: ClauseTable) -> list[Phrase]:
    """Return one for each row of the table's slots."""
    verbs = table.clauses[table.slots["clause"]].select("lemma", "id")
    words = table.slots.select("filler", "id")
    return [
        Phrase(verb, verb_id, word or UNEXPRESSED, word_id)
        for (verb, verb_id), (word, word_id) in zip(verbs.rows(), words.rows(), strict=True)
    ]


@dataclass
class Case:
    """A test sentence, which starts at `line`. A known gap is expected to fail."""

    path: Path
    line: int
    name: str = ""
    expectations: list[Expectation] = field(default_factory=list)
    near_misses: list[str] = field(default_factory=list)
    known_gap: str | None = None
    candidates: list[StatedCandidate] = field(default_factory=list)

    def pairs(
        self, clauses: list[ClauseRecord]
    ) -> Iterator[tuple[Expectation, ClauseRecord | None]]:
        """Pair each expectation with its clause: a verb's second is about its second clause."""
        seen: Counter[tuple[str, str]] = Counter()
        for expected in self.expectations:
            headword = expected.lemma, expected.category
            of_headword = [c for c in clauses if (c["lemma"], c["category"]) == headword]
            yield expected, next(iter(of_headword[seen[headword] :]), None)
            seen[headword] += 1

    def problems(self, clauses: list[ClauseRecord]) -> list[str]:
        """Say how the clauses differ from the test. Each has the `rules` that acted on it."""
        problems = []
        for expected, clause in self.pairs(clauses):
            if not expected.holds(clause):
                lemmas = (
                    other["lemma"] for other in clauses if other["category"] == expected.category
                )
                others = ", ".join(lemmas) or "there are none"
                actual = notation(clause) if clause else f"no such predicate ({others})"
                problems.append(f"expected  {expected.text}\nactual    {actual}")
            fired = set(self.near_misses) & set(clause["rules"] if clause else ())
            problems += [f"{rule} acted on `{expected.lemma}`" for rule in sorted(fired)]
        return problems + list(self._unfounded(clauses))

    def _unfounded(self, clauses: list[ClauseRecord]) -> Iterator[str]:
        """A comment about no phrase would otherwise do nothing, unnoticed."""
        phrases = [
            Phrase(clause["lemma"], clause["id"], part["filler"] or UNEXPRESSED, part["id"])
            for clause in clauses
            for part in (*clause["slots"], *clause["adjuncts"])
        ]
        for stated in self.candidates:
            if not any(map(stated.is_about, phrases)):
                known = ", ".join(f"`{phrase.verb}: {phrase.word}`" for phrase in phrases)
                yield f"`{stated}` names no phrase; the rules find {known or 'none'}"


def read_cases(path: Path, titles: Collection[str], labels: Collection[str]) -> list[Case]:
    """Read a file of tests, which may name the rules with these `titles`, and these `labels`."""
    cases: list[Case] = []
    text = read_text(path).replace("\ufeff", "")
    for block in re.finditer(r"(?m)(?:^.*\S.*(?:\n|\Z))+", text):
        case = Case(path, text.count("\n", 0, block.start()) + 1)
        for offset, line in enumerate(block[0].split("\n")):
            if comment := re.fullmatch(r"\s*#\s*([\w -]+?)\s*([=:])\s*(.*?)\s*", line):
                _read_comment(case, comment, f"{path}:{case.line + offset}", titles, labels)
        if case.expectations and not re.search(r"(?m)^\s*1\t", block[0]):
            raise LexcError(f"{path}:{case.line}: no sentence follows", "remove the blank line")
        if case.expectations:
            cases.append(case)
        elif case.near_misses or case.candidates or case.known_gap is not None:
            raise LexcError(f"{path}:{case.line}: the test has no `# expect = VERB: FRAME`")
    return cases


def _read_comment(
    case: Case, comment: re.Match[str], place: str, titles: Collection[str], labels: Collection[str]
) -> None:
    key = re.sub("[ -]", "_", comment[1].lower())
    value = " ".join(comment[3].split())
    if key == "sent_id":
        case.name = value
    elif key == "expect":
        case.expectations.append(Expectation.parse(value, place))
        for label in {name.partition("=")[0] for name in case.expectations[-1].labels} - {*labels}:
            raise LexcError(f"{place}: unknown label `{label}`", *did_you_mean(label, labels))
    elif key == "near_miss":
        if value not in titles:
            raise LexcError(f"{place}: no rule is called `{value}`", *did_you_mean(value, titles))
        case.near_misses.append(value)
    elif key in ("argument", "adjunct") and comment[2] == "=":
        case.candidates.append(StatedCandidate.parse(key, value, place))
    elif key == "known_gap":
        case.known_gap = value
    elif comment[2] == "=" and len(key) > 4 and did_you_mean(key, _KEYS):
        # A misspelt key would otherwise make a test that cannot fail.
        raise LexcError(f"{place}: unknown comment `{comment[1]}`", *did_you_mean(key, _KEYS))
