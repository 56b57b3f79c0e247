import gc
import os
import sys
from collections import Counter
from dataclasses import dataclass

import jinja2
import pytest

from lexc.cli.app import main
from lexc.model import compiler
from lexc.model.packs import named_tables
from lexc.system.process import tune_process

# Tests run side by side, and threads that wait for each other make small sums take a minute.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
tune_process()
# Otherwise each process that a test starts compiles all that it imports again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


def pytest_configure(config):
    meaning = "mostly_long(quick=1): `make test` runs the first cases, and the others are long"
    config.addinivalue_line("markers", meaning)


def pytest_addoption(parser):
    parser.addoption(
        "--refresh", action="store_true", help="Rewrite the snapshots; read them after."
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark all but the first cases of a `mostly_long` test as `long`."""
    cases = Counter()
    for item in items:
        marker = item.get_closest_marker("mostly_long")
        if marker:
            cases[item.function] += 1
            if cases[item.function] > marker.kwargs.get("quick", 1):
                item.add_marker("long")


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEXC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True, scope="session")
def _shared_packs():
    """Compile the same rules only once. A user's tables may change, so their packs are left out."""
    compile_loaded = compiler.compile_loaded
    outcomes = {}

    def compile_once(pack, loaded, findings, questions=()):
        written = [statement for statement in loaded.statements if not statement.pack.bundled]
        if findings.found or pack.texts or any(named_tables(written)):
            return compile_loaded(pack, loaded, findings, questions)
        places = tuple(statement.syntax.span for statement in loaded.statements)
        key = pack, pack.name, tuple(loaded.sources), places, tuple(questions)
        if key not in outcomes:
            outcomes[key] = compile_loaded(pack, loaded, findings, questions)
        return outcomes[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiler, "compile_loaded", compile_once)
        yield


@pytest.fixture(autouse=True, scope="session")
def _shared_templates():
    """Compile each template once, as that takes longer than the rest of a small report."""
    compile_template = jinja2.Environment.compile
    compiled = {}

    def compile_once(environment, source, *names, **options):
        # A sandbox compiles the same text to other code.
        key = type(environment), source, names, tuple(options.items())
        if key not in compiled:
            compiled[key] = compile_template(environment, source, *names, **options)
        return compiled[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jinja2.Environment, "compile", compile_once)
        yield


@pytest.fixture(autouse=True)
def _short_collections():
    """Keep what earlier tests left, such as libraries and packs, out of each search for garbage."""
    thresholds = gc.get_threshold()
    yield
    # The workbench and the language server set their own.
    gc.set_threshold(*thresholds)
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def lexc(capsys, monkeypatch):
    """Run the command line in this process, and check its exit code."""

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["lexc", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main()
        result = Run(ending.value.code or 0, *capsys.readouterr())
        assert code is None or result.code == code, result.out + result.err
        return result

    return run
