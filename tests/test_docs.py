"""The manual's examples run, and print what it says."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from helpers import REPOSITORY, records, write
from lexc import api
from lexc.cli.app import app

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/**/*.md"))]


def blocks(page, kind):
    """Those that stand alone. A block that changes a file is tested by the commands after it."""
    return re.findall(rf"(?ms)(?<!-->\n)^```{kind}\n(.*?)^```$", page.read_text("utf-8"))


def each_block(kind):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(blocks(page, kind))
    ]


def pages_with(kind):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, kind)]


def assert_page_is(page, text, request):
    if request.config.getoption("--refresh"):
        page.write_text(text, encoding="utf-8")
    assert text == page.read_text("utf-8")


@pytest.fixture
def _samples(_own_folder):
    for sample in REPOSITORY.glob("lexicons/sample-*"):
        Path("lexicons", sample.name).mkdir(parents=True)
        for file in (sample / "lexicon.toml", *sample.glob("*.conllu")):
            shutil.copy(file, Path("lexicons", sample.name))


@pytest.mark.mostly_long(quick=6)
@pytest.mark.parametrize("block", each_block("rules"))
def test_rules_compile(block):
    assert api.check(write("snippet.rules", block)) == []


@pytest.mark.usefixtures("_samples")
@pytest.mark.parametrize("page", pages_with("python"))
def test_python_prints_what_the_page_shows(page, capsys, request):
    """What a block prints stands in the `text` block right after it."""

    def follow(block):
        exec(block["code"], {})
        printed = capsys.readouterr()
        assert printed.out and not printed.err
        lines = "".join(f"{line.rstrip()}\n" for line in printed.out.splitlines())
        return f"```python\n{block['code']}```\n\n```text\n{lines}```"

    example = r"(?ms)^```python\n(?P<code>.*?)^```$(\n\n```text\n.*?^```$)?"
    assert_page_is(page, re.sub(example, follow, page.read_text("utf-8")), request)


def change_file(action, name, text):
    """Do what a page's `<!-- write FILE -->`, `append` or `edit` asks before a block."""
    if action == "edit":
        old, new = ("".join(re.findall(rf"(?m)^[ {sign}](.*\n)", text)) for sign in "-+")
        assert old in Path(name).read_text("utf-8")
        text = Path(name).read_text("utf-8").replace(old, new)
    write(name, Path(name).read_text("utf-8") if action == "append" else "", text)


def exit_code(command, shown):
    """A command must succeed, unless the page shows its error, conflicts or failed rule tests."""
    if re.search(r"(?m)^error: |: error\[", shown):
        return 2
    if command.startswith("test ") and re.search(r"\b[1-9]\d* failed", shown):
        return 1
    return 1 if re.search(r"\d conflicts?, not applied", shown) else 0


@pytest.mark.mostly_long(quick=2)
@pytest.mark.usefixtures("_samples")
@pytest.mark.parametrize("page", pages_with("console"))
def test_commands_print_what_the_page_shows(page, lexc, request):
    def follow(block):
        action, name, kind, text = block.groups()
        if action:
            change_file(action, name, text)
        if kind != "console":
            return block[0]
        session = ""
        for example in re.split(r"(?m)^\$ lexc ", text)[1:]:
            command, shown = example.split("\n", 1)
            run = lexc(*shlex.split(command), code=exit_code(command, shown))
            session += f"$ lexc {command}\n{run.err}{run.out}"
        return f"```console\n{session}```"

    any_block = r"(?ms)^(?:<!-- (\w+) (\S+) -->\n)?```(\w+)\n(.*?)^```$"
    assert_page_is(page, re.sub(any_block, follow, page.read_text("utf-8")), request)


def test_commands_that_are_not_run_have_real_names_and_options():
    """Those in `sh` blocks need the reader's own files."""
    program = get_command(app)
    text = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", " ")
    lines = re.findall(r"(?m)^lexc (\w.*)", text)
    assert lines
    for line in lines:
        name, *words = shlex.split(line.split(" | ")[0], comments=True)
        known = {"--help"}
        for parameter in program.commands[name].params:
            known.update(parameter.opts, parameter.secondary_opts)
        assert {word.split("=")[0] for word in words if re.match(r"--?[a-z]", word)} <= known, line


@pytest.mark.usefixtures("_samples")
def test_the_readmes_rules_give_its_entry():
    rules = write("snippet.rules", blocks(PAGES[0], "rules")[0])
    clauses = records(api.match(rules, "lexicons/sample-en/corpus.conllu"))
    assert (clauses[1]["lemma"], clauses[1]["frame"]) == ("give", "NP V NP PP(to)")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
