"""The manual's examples run, and print what it says."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from helpers import REPOSITORY, records, write
from lexc import api

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def blocks(page, kind):
    """Those that stand alone. A block that changes a file is tested by the commands after it."""
    return re.findall(rf"(?ms)(?<!-->\n)^```{kind}\n(.*?)^```$", page.read_text("utf-8"))


def each_block(kind):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(blocks(page, kind))
    ]


@pytest.fixture(autouse=True)
def _samples(_own_folder):
    for sample in REPOSITORY.glob("lexicons/sample-*"):
        Path("lexicons", sample.name).mkdir(parents=True)
        for name in ("lexicon.toml", "corpus.conllu"):
            shutil.copy(sample / name, Path("lexicons", sample.name))


@pytest.mark.parametrize("block", each_block("rules"))
def test_rules_compile(block):
    assert api.check(write("snippet.rules", block)) == []


@pytest.mark.parametrize("block", each_block("python"))
def test_python_runs(block, capsys):
    exec(block, {})
    assert capsys.readouterr().out


def change_file(action, name, text):
    """Do what a page's `<!-- write FILE -->`, `append` or `edit` asks before a block."""
    if action == "edit":
        old, new = ("".join(re.findall(rf"(?m)^[ {sign}](.*\n)", text)) for sign in "-+")
        assert old in Path(name).read_text("utf-8")
        text = Path(name).read_text("utf-8").replace(old, new)
    write(name, Path(name).read_text("utf-8") if action == "append" else "", text)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_commands_print_what_the_page_shows(page, lexc, request):
    def follow(block):
        action, name, kind, text = block.groups()
        if action:
            change_file(action, name, text)
        if kind != "console":
            return block[0]
        runs = [
            (line, lexc(*shlex.split(line), code=None))
            for line in re.findall(r"(?m)^\$ lexc (.*)", text)
        ]
        return "```console\n" + "".join(f"$ lexc {c}\n{r.err}{r.out}" for c, r in runs) + "```"

    shown = page.read_text("utf-8")
    actual = re.sub(r"(?ms)^(?:<!-- (\w+) (\S+) -->\n)?```(\w+)\n(.*?)^```$", follow, shown)
    if request.config.getoption("--refresh"):
        page.write_text(actual, encoding="utf-8")
    assert actual == page.read_text("utf-8")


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
