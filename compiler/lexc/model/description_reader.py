"""Read the statements that speak of the dictionary, and of a parser's mistakes."""

from lexc.model.descriptions import Description, Mistake, Wording
from lexc.model.names import Names, Sets
from lexc.model.source import Code, Syntax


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


def read_mistakes(names: Names, sets: Sets) -> tuple[Mistake, ...]:
    syntax = names.single("mistakes")
    if syntax is None:
        return ()
    mistakes = []
    for row in sets.body(names.statement(syntax)):
        rate = row[-1].text.replace(",", ".")
        is_number = rate.replace(".", "", 1).isdecimal()
        if len(row) != len(Mistake.model_fields) or not is_number or float(rate) > 1:
            cells = ", ".join(value.text for value in row)
            message = f"`{cells}` is not a frame, the one that it is mistaken for, and a rate"
            hint = 'write a row as `("NP V NP", "NP V", 0.03)`'
            names.findings.add(Code.BAD_TABLE, row[-1].span, message, hint)
            break
        mistakes.append(Mistake(frame=row[0].text, mistaken_for=row[1].text, rate=float(rate)))
    return tuple(mistakes)
