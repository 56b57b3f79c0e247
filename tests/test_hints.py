"""The commands in hints run in cmd.exe, PowerShell and sh, and any text can be printed."""

import subprocess
from pathlib import PureWindowsPath

import pytest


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
    from lexc.files.shell import shell_command

    command = shell_command("printf", "%s", word)
    assert command == f'printf "%s" {written}'
    echoed = subprocess.run(["sh", "-c", command], capture_output=True, check=True).stdout
    assert echoed.decode() == str(word).replace("\\", "/")


def test_a_command_never_starts_with_a_quote():
    from lexc.files.shell import shell_command

    python = PureWindowsPath(r"C:\Program Files\python.exe")
    assert shell_command(python, "-V") == 'C:/"Program Files/python.exe" -V'
