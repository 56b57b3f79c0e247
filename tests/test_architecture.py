"""What docs/architecture.md promises of the source, beside the layers that `make lint` checks."""

import ast
import operator
from collections import Counter
from pathlib import Path

import pytest

from helpers import REPOSITORY, write
from lexc.system import cache

PACKAGE = REPOSITORY / "compiler/lexc"
SOURCES = sorted(PACKAGE.rglob("*.py"))


def test_a_class_name_means_one_thing():
    tops = (node for file in SOURCES for node in ast.parse(file.read_bytes()).body)
    uses = Counter(node.name for node in tops if isinstance(node, ast.ClassDef))
    assert [name for name, count in uses.items() if count > 1 and name[0] != "_"] == []


def test_modules_are_named_with_nouns():
    assert [file.name for file in SOURCES if file.stem.endswith("ing")] == []


def test_two_modules_know_how_a_frame_is_spelled_in_a_table():
    knowing = [file.name for file in SOURCES if "KEY_SEPARATOR" in file.read_text("utf-8")]
    assert knowing == ["frame_columns.py", "frames.py"]


def imported_files(file):
    """Return the files of lexc that one imports, in any way that Python allows."""
    found = set()
    for node in ast.walk(ast.parse(file.read_bytes())):
        modules = []
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            modules = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        for module in modules:
            path = PACKAGE.parent.joinpath(*module.split("."))
            found.update({path.with_suffix(".py"), path / "__init__.py"} & {*SOURCES})
    return {path.relative_to(PACKAGE).as_posix() for path in found}


def cached_code():
    """Yield each file that names an entry for some code, and the globs that it names."""
    for file in SOURCES:
        if file.name != "cache.py" and "code_digest(" in file.read_text("utf-8"):
            for call in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(call, ast.Call) and ast.unparse(call.func) == "code_digest":
                    written = (node for given in call.args for node in ast.walk(given))
                    globs = [node.value for node in written if isinstance(node, ast.Constant)]
                    yield file.relative_to(PACKAGE).as_posix(), globs, bool(call.keywords)


@pytest.mark.long
def test_the_cache_sees_every_import():
    for file in SOURCES:
        assert cache._imported_by(file.relative_to(PACKAGE).as_posix()) == imported_files(file)


def test_a_cached_result_depends_on_the_code_that_stores_it_and_on_no_way_in():
    calls = [(file, globs) for file, globs, is_costly in cached_code() if not is_costly]
    assert len(calls) >= 7
    for file, globs in calls:
        files = cache.code_files(*globs)
        assert file in files
        assert not {path.partition("/")[0] for path in files} & {"cli", "workbench", "api"}


def test_a_file_that_has_moved_is_not_passed_over():
    with pytest.raises(AssertionError, match="no file"):
        cache.code_digest("model/parser.py", "model/gone.py")


@pytest.mark.parametrize(
    ("edited", "changes"),
    [("reader", [True, True]), ("text", [True, False]), ("cli", [False, False])],
)
def test_cached_results_are_named_for_the_code_that_made_them(edited, changes, monkeypatch):
    monkeypatch.setattr(cache, "_PACKAGE", Path())
    for remembering in (cache.code_digest, cache._source, cache._imported_by, cache._file_of):
        monkeypatch.setattr(cache, remembering.__name__, remembering.__wrapped__)
    write("reader.py", "def read():\n    from lexc.fields import cut\n")
    write("fields.py", "from lexc import (\n    reader,\n    text,\n)\n")
    write("text.py", "")
    write("__init__.py", "")
    write("cli.py", "from lexc.reader import read\n")

    def digests():
        return cache.code_digest("reader.py"), cache.code_digest("reader.py", imports=False)

    before = digests()
    write(f"{edited}.py", Path(f"{edited}.py").read_text() + "# A comment.\n")
    assert list(map(operator.ne, before, digests())) == changes
