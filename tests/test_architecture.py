"""What docs/architecture.md promises of the source, beside the layers that `make lint` checks."""

import ast
from collections import Counter

from helpers import REPOSITORY
from lexc.system import cache as identity

SOURCES = sorted((REPOSITORY / "compiler").rglob("*.py"))


def test_a_class_name_means_one_thing():
    tops = (node for file in SOURCES for node in ast.parse(file.read_bytes()).body)
    uses = Counter(node.name for node in tops if isinstance(node, ast.ClassDef))
    assert [name for name, count in uses.items() if count > 1 and name[0] != "_"] == []


def test_modules_are_named_with_nouns():
    assert [file.name for file in SOURCES if file.stem.endswith("ing")] == []


def test_two_modules_know_how_a_frame_is_spelled_in_a_table():
    knowing = [file.name for file in SOURCES if "KEY_SEPARATOR" in file.read_text("utf-8")]
    assert knowing == ["frame_columns.py", "frames.py"]


def test_cached_results_are_named_for_the_code_that_made_them(tmp_path, monkeypatch):
    monkeypatch.setattr(identity, "_PACKAGE", tmp_path)
    digest = identity.code_digest.__wrapped__
    (tmp_path / "parser.py").write_text("a = 1")
    before = digest(), digest("parser.py")
    (tmp_path / "reader.py").write_text("b = 1")
    assert (digest() == before[0], digest("parser.py") == before[1]) == (False, True)
