"""The reference of the shared grammar's names, which is written from its `##` comments."""

import pytest

from helpers import REPOSITORY, write
from lexc import api
from lexc.model.name_notes import name_note
from lexc.model.parser import parse
from lexc.model.source import Findings, Source

REFERENCE = REPOSITORY / "docs/names.md"
KINDS = {"set": "set", "pattern": "pattern", "attribute": "attribute", "table_statement": "table"}
EVERY_PIECE = "import ud/grammar/clitics\nimport ud/grammar/two_objects\n"
EVERY_PIECE += "import ud/grammar/reflexive_objects\nimport ud\n"
OPENING = """\
<!-- `pytest tests/test_names.py --refresh` writes this page from the rules' comments. -->
# Names in the shared grammar

These are the sets, patterns, attributes and tables of [the shared grammar](grammar.md), under the
piece that defines each. Your rules may use any that your pack imports. Under each stands a
statement that changes it: put one like it in your pack, and every imported rule follows. An
[editor](editors.md) shows the same when you point at the name.

`+=` adds to a set or pattern. An `attribute` rule of yours is tried before the imported ones.
[`replace`](rules.md#replacing) discards the imported definition.
"""


def named_statements():
    for path in sorted(REPOSITORY.glob("rules/ud/grammar/*.rules")):
        for syntax in parse(Source(path.name, path.read_text("utf-8")), Findings()).statements:
            if syntax.kind in KINDS:
                yield path.stem, syntax


def notes():
    found = ((piece, syntax, name_note([syntax])) for piece, syntax in named_statements())
    return [(piece, syntax, note) for piece, syntax, note in found if note]


def test_every_name_has_one_note():
    names = {syntax[0].text for _, syntax in named_statements()}
    assert sorted(syntax[0].text for _, syntax, _ in notes()) == sorted(names)


def test_the_reference_has_every_note(request):
    parts = [OPENING]
    pieces = set()
    for piece, syntax, note in notes():
        if piece not in pieces:
            parts.append(f"## `{piece}`\n")
            pieces.add(piece)
        nodes = syntax[1].span.text if syntax.kind == "pattern" else ""
        parts.append(f"**{KINDS[syntax.kind]} `{syntax[0].text}{nodes}`**. {note.purpose}\n")
        parts.append(f"    {note.example}\n")
    if request.config.getoption("--refresh"):
        REFERENCE.write_text("\n".join(parts), encoding="utf-8")
    assert REFERENCE.read_text("utf-8") == "\n".join(parts)


def test_the_examples_compile_and_change_their_own_names():
    for _, syntax, note in notes():
        assert note.example.removeprefix("replace ").split()[1].startswith(syntax[0].text)
    examples = "".join(f"{note.example}\n" for _, _, note in notes())
    problems = api.check(write("own.rules", examples, EVERY_PIECE))
    assert [str(found) for found in problems if found.code != "W401"] == []


@pytest.mark.parametrize("statement", ["set speech_verbs +=", "replace set speech_verbs ="])
def test_hover_says_what_an_imported_name_is_for(statement):
    path = write("own.rules", f"import ud\n{statement} {{sige}}\n")
    hover = api.Editor().hover(path, api.Cursor(1, len(statement) - 5))
    assert hover.note.startswith("Verbs of saying")
    assert hover.note.endswith("set speech_verbs += {fortælle}")


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        ("import ud\nset reflexive_forms = {sig}", ["this replaces the imported set"]),
        ("import ud\nreplace set reflexive_forms = {sig}", []),
        ("import ud except reflexive_forms\nset reflexive_forms = {sig}", []),
        ("import ud\npattern passive(v) { v [Voice=Mid] }", ["this replaces the imported pattern"]),
        ("import ud\nreplace set speech_verbs += {sige}", ["this replaces no imported set"]),
    ],
)
def test_a_replacement_must_be_meant(text, messages):
    found = api.check(write("own.rules", text))
    assert [problem.message.partition(" `")[0] for problem in found] == messages


def test_a_set_that_breaks_an_imported_rule_is_named_in_the_users_own_file():
    found = api.check(write("own.rules", "import ud\nset reflexive_forms = {(a, b)}"))
    assert [problem.span.place for problem in found if problem.code == "W403"] == ["own.rules:2"]
