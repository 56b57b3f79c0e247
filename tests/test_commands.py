"""`--help`, and the command reference that is made from it."""

import re

import typer.main

from helpers import REPOSITORY
from lexc.cli.app import COMMANDS, GROUPS, app
from lexc.corpus.options import Reading

DOCS = REPOSITORY / "docs"
REFERENCE = DOCS / "commands.md"
OPENING = """\
<!-- `pytest tests/test_commands.py --refresh` writes this page from the commands' own help. -->
# Commands

`lexc --help` lists the commands, and `lexc COMMAND --help` prints what this page says of one. The
commands that read a corpus share [their options for that](running.md#options-for-reading-a-corpus),
which are only named here.
"""


def described(command):
    """Return a command's section of the reference."""
    names = {option.name for option in command.params}
    shared = []
    for option in command.params:
        if "workers" in names and option.name in Reading.__annotations__:
            option.hidden = True
            shared.append(f"`{option.opts[0]}`")
    context = typer.Context(command, info_name=f"lexc {command.name}", terminal_width=100)
    section = f"### {command.name}\n\n```text\n{command.get_help(context)}\n```\n"
    return f"{section}\nAlso {', '.join(shared)}.\n" if shared else section


def test_the_reference_is_the_help_of_every_command(request):
    commands = typer.main.get_command(app).commands
    sections = [OPENING]
    for title, group in GROUPS.items():
        sections.append(f"## {title}\n")
        sections += [described(commands[function.__name__]) for function in group]
    if request.config.getoption("--refresh"):
        REFERENCE.write_text("\n".join(sections), encoding="utf-8")
    page = REFERENCE.read_text("utf-8")
    assert page == "\n".join(sections)
    assert re.findall(r"(?m)^### (.*)", page) == list(commands)
    for command in commands.values():
        shown = re.search(rf"(?s)### {command.name}\n(.*?)(\n##|\Z)", page)[1]
        flags = {option.opts[0] for option in command.params if option.help}
        assert [flag for flag in flags if flag.startswith("-") and flag not in shown] == []


def test_the_manual_explains_every_command():
    manual = " ".join(page.read_text("utf-8") for page in DOCS.glob("*.md") if page != REFERENCE)
    assert [name for name in COMMANDS if not re.search(rf"lexc\s{name}\b", manual)] == []


def test_each_summary_is_a_whole_sentence_on_one_line(lexc, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = lexc("--help").out.splitlines()
    assert max(map(len, lines)) <= 80
    assert [f"{title}:" for title in GROUPS if f"{title}:" not in lines] == []
    whole = (re.fullmatch(r"  ([a-z]+) +[A-Z].*[^.]\.", line) for line in lines)
    assert [found[1] for found in whole if found] == list(COMMANDS)
