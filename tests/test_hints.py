"""The commands in hints run in cmd.exe, PowerShell and sh, and any text can be printed."""

import os
import subprocess
import sys
from pathlib import PureWindowsPath

import pytest

from helpers import clause, write
from lexc import api
from lexc.errors import LexcError


@pytest.mark.parametrize(
    ("word", "written"),
    [
        ("lexicons/λέω@v2", "lexicons/λέω@v2"),
        (PureWindowsPath(r"C:\My lexicons\en"), '"C:/My lexicons/en"'),
        ("Ann's (new) & old", '"Ann\'s (new) & old"'),
        ("a,b", '"a,b"'),
        ("@home", '"@home"'),
        ("meta.genre != news", '"meta.genre != news"'),
        ("$(x) `y`", "'$(x) `y`'"),
    ],
)
def test_a_word_is_quoted_as_all_shells_read_it(word, written):
    from lexc.system.shell import shell_command

    command = shell_command("printf", "%s", word)
    assert command == f'printf "%s" {written}'
    echoed = subprocess.run(["sh", "-c", command], capture_output=True, check=True).stdout
    assert echoed.decode() == str(word).replace("\\", "/")


def test_a_command_never_starts_with_a_quote():
    from lexc.system.shell import shell_command

    python = PureWindowsPath(r"C:\Program Files\python.exe")
    assert shell_command(python, "-V") == 'C:/"Program Files/python.exe" -V'


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    ("command", "hint"),
    [
        (("build", "my verbs", "c.conllu"), 'lexc build -o "my verbs"'),
        (("attraction", "my verbs", "zzzzzzzz"), 'lexc frames "my verbs"'),
        (("match", "en", "c.conllu", "--evidence", "my verbs"), 'lexc evidence "my verbs" -o'),
        (("compare", "my verbs"), 'lexc build -o "my verbs" --by'),
        (("init", "xx", "c.conllu", "--where", "meta.file != x"), '--where "meta.file != x"'),
        (("query", "c.conllu", "c.conllu"), 'lexc query "v -[obj]-> o"'),
    ],
)
def test_a_hint_keeps_a_name_with_a_space_whole(command, hint, lexc):
    api.build("ud", write("c.conllu", clause("eat", "obj", times=3)), "my verbs", report=False)
    run = lexc(*command, code=None)
    assert hint in run.out + run.err


def test_the_hint_to_install_names_python_as_every_shell_reads_it(monkeypatch):
    from lexc.system.shell import installed_version

    monkeypatch.setattr(sys, "executable", "/my tools/python")
    with pytest.raises(LexcError, match='/"my tools/python" -m pip install no-such-library'):
        installed_version("no-such-library")


@pytest.mark.long
def test_greek_reaches_a_pipe_that_has_a_windows_code_page():
    def run(*arguments):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        command = [sys.executable, "-m", "lexc", *arguments]
        return subprocess.run(command, env=environment, capture_output=True)

    assert "λέω".encode() in run("query", "v", write("c.conllu", clause("λέω"))).stdout
    assert "λέω".encode() in run("query", "v", "λέω.conllu").stderr
