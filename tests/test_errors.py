"""Each rule file in errors/ sits beside what `lexc check` says of it."""

import re
from pathlib import Path

import pytest

from helpers import REPOSITORY
from lexc.model.source import Code

FOLDER = Path(__file__).with_name("errors")


@pytest.mark.mostly_long(quick=25)
@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("*.rules")))
def test_message(name, lexc, monkeypatch, request):
    monkeypatch.chdir(FOLDER)
    run = lexc("check", name, code=None)
    snapshot = Path(name).with_suffix(".stderr")
    if request.config.getoption("--refresh"):
        snapshot.write_text(run.err, encoding="utf-8")
    assert run.err == snapshot.read_text(encoding="utf-8")
    assert run.code == (2 if "error[" in run.err else 0)
    assert re.match(rf"{name}:\d+:\d+: ", run.err)
    assert run.err.count("\nhelp: ") >= len(re.findall(r"(?:error|warning)\[", run.err))
    assert not re.search(r"\b(?:[LR](?:BRACE|PAR|SQB)|__ANON|_END|STRING|pydantic)", run.err)


@pytest.mark.parametrize("code", Code)
def test_every_code_has_a_bad_input_and_a_reference_entry(code):
    assert any(f"[{code}]" in path.read_text("utf-8") for path in FOLDER.glob("*.stderr"))
    assert f"| {code} |" in (REPOSITORY / "docs/errors.md").read_text("utf-8")
