"""Read the statements on the dictionary, on raw text, and on what a pack has measured."""

import re
from collections.abc import Iterator, Sequence
from math import inf
from operator import gt

from lexc.model.descriptions import NO_MARKER, Description, Mistake, Prior, TextRules, Wording
from lexc.model.names import Names, Sets
from lexc.model.pattern_reader import checked_regex
from lexc.model.source import Code, Syntax

# A spreadsheet writes a small number as 1E-05.
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")


def read_wording(names: Names, sets: Sets) -> Wording:
    """Slots are read unchecked, as a pack may leave out or rename what its imports describe."""
    statements = names.loaded.of_kind("describe")
    alphabet = names.single("alphabet")
    starts = [value.text for value in sets.values(alphabet[0])] if alphabet else []
    return Wording(
        descriptions=tuple(_description(statement.syntax, sets) for statement in statements),
        unsorted=tuple(sorted(starts, key=lambda start: (-len(start), start))),
    )


def _description(syntax: Syntax, sets: Sets) -> Description:
    meaning = syntax.find("STRING")
    readings = [text.text for text in syntax.find("readings") or ()]
    return Description(
        symbols=tuple(map(sets.symbol, syntax[0])),
        meaning=meaning.text if meaning else None,
        thing=readings[0] if readings else None,
        person=readings[-1] if readings else None,
    )


def read_text_rules(names: Names) -> TextRules:
    language = names.single("language")
    parser = _of_this_language(names, "parser")
    headword = _of_this_language(names, "headword")
    return TextRules(
        language=language[0].text if language else None,
        parser=parser[0].text if parser else None,
        headword=checked_regex(headword[0], names.findings) if headword else None,
    )


def _of_this_language(names: Names, kind: str) -> Syntax | None:
    """A pack that builds on another language's does not want that one's parser or words."""
    syntax = names.single(kind)
    languages = names.loaded.of_kind("language")
    pack = syntax and names.statement(syntax).pack
    own = (statement.syntax[0].text for statement in languages if statement.pack == pack)
    is_foreign = any(code != languages[0].syntax[0].text for code in own)
    return None if is_foreign else syntax


def read_mistakes(names: Names, sets: Sets) -> tuple[Mistake, ...]:
    meaning = "a frame, the one that it is mistaken for, and a rate"
    rows = _measured(names, sets, "mistakes", [1], meaning, '("NP V NP", "NP V", 0.03)')
    return tuple(Mistake(frame=one, mistaken_for=other, rate=rate) for one, other, (rate,) in rows)


def read_priors(names: Names, sets: Sets) -> tuple[Prior, ...]:
    meaning = "a verb, a marker, a probability and a count"
    rows = _measured(names, sets, "priors", [1, inf], meaning, "(rely, on, 0.95, 20)")
    return tuple(
        (verb, "" if marker == NO_MARKER else marker, probability, count)
        for verb, marker, (probability, count) in rows
    )


def _measured(
    names: Names, sets: Sets, kind: str, limits: Sequence[float], meaning: str, example: str
) -> Iterator[tuple[str, str, list[float]]]:
    """Yield a statement's rows of two texts and some numbers, each from zero to its limit."""
    syntax = _of_this_language(names, kind)
    for row in sets.body(names.statement(syntax)) if syntax else ():
        cells = [value.text.replace(",", ".") for value in row[2:]]
        numbers = [float(cell) for cell in cells if _NUMBER.fullmatch(cell)]
        if not len(limits) == len(cells) == len(numbers) or any(map(gt, numbers, limits)):
            message = f"`{', '.join(value.text for value in row)}` is not {meaning}"
            hint = f"write a row as `{example}`"
            names.findings.add(Code.BAD_TABLE, row[-1].span, message, hint)
            return
        yield row[0].text, row[1].text, numbers
