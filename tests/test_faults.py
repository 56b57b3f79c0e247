"""What happens when the machine, the cache or a version lets a build down."""

import errno
import itertools
import json
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from helpers import clause, counts, pack, write
from lexc import api
from lexc.conllu import chunks
from lexc.corpus import parses
from lexc.corpus import text_parser as parsers
from lexc.lexicon.version import open_version, version_numbers
from lexc.system import workers as pools
from lexc.valency import analysis as clause_cache

LEXC = [sys.executable, "-m", "lexc"]
FIRST, SECOND = {("eat", "V"): 3}, {("eat", "V obj"): 3}
BUILD = ("build", "-o", "out")
# Ends the program as `kill -9` would, at its nth change to the file system.
KILLED_AT = """
import os, sys
from lexc import api
import scipy.special, lexc.api.lexicons, lexc.conllu.reader, lexc.report.site
def die_at(step):
    left = [step]
    def hook(event, details):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.mkdir", "os.remove", "os.rmdir"):
            left[0] -= 1
            if not left[0]:
                os._exit(9)
    sys.addaudithook(hook)
for line in sys.stdin:
    if not os.fork():
        die_at(int(line))
        api.build(output="out", workers=1)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture(autouse=True)
def _edited_lexicon(_own_folder, monkeypatch):
    """A version of one frame, whose rules now give another."""
    monkeypatch.setenv("LEXC_CACHE", "cache")
    write("c.conllu", clause("eat", "obj", times=3))
    api.build(pack(""), "c.conllu", "out", report=False)
    pack("slot obj { v -[obj]-> arg }")


def assert_whole_and_mendable():
    assert counts("out@v1") == FIRST
    for number in version_numbers(Path("out")):
        assert open_version(f"out@v{number}").is_sound()
    assert api.build(output="out", report=False).version == 2
    assert counts("out") == SECOND
    assert not list(Path("out").glob(".draft*"))


def start_afresh():
    for folder in ("out", "cache/tokens"):
        shutil.rmtree(folder)
    shutil.copytree("start", "out")


@pytest.mark.long
def test_a_build_killed_at_any_step_loses_nothing():
    shutil.copytree("out", "start")
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLED_AT], **options) as builder:
        for step in itertools.count(1):
            start_afresh()
            print(step, file=builder.stdin, flush=True)
            ending = int(builder.stdout.readline())
            assert_whole_and_mendable()
            if ending != 9:
                break
    assert (ending, step > 30) == (0, True)


@pytest.mark.long
def test_a_disk_that_fills_at_any_write_loses_nothing(lexc, monkeypatch):
    shutil.copytree("out", "start")
    real_open = Path.open
    for step in itertools.count(1):
        left = [step]

        def filling(path, mode="r", *arguments, left=left, **options):
            file = real_open(path, mode, *arguments, **options)
            left[0] -= "w" in mode
            if "w" in mode and left[0] <= 0:
                file.close()
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return file

        start_afresh()
        with monkeypatch.context() as patch:
            patch.setattr(Path, "open", filling)
            run = lexc(*BUILD, "--no-report", code=None)
        assert run.code == 0 or (run.code == 2 and "free some space" in run.err)
        assert run.code == 0 or re.match(r"error: \S*(out|cache)/\S+: No space", run.err)
        assert_whole_and_mendable()
        if run.code == 0:
            break
    assert step > 10


@pytest.mark.long
@pytest.mark.parametrize(("folder", "advice"), [("out", "can write to"), ("cache", "LEXC_CACHE")])
def test_a_read_only_folder_is_named(folder, advice):
    shutil.rmtree("cache/tokens")
    # Root may write anywhere until it gives up that power.
    command = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0) + [*LEXC, *BUILD]
    Path(folder).chmod(0o555)
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    Path(folder).chmod(0o755)
    assert (run.returncode, folder in run.stderr, advice in run.stderr) == (2, True, True)
    assert_whole_and_mendable()


def test_a_report_that_fails_says_that_the_version_is_stored(lexc, monkeypatch):
    def full(path, content):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    monkeypatch.setattr("lexc.report.pages.write_file", full)
    error = lexc(*BUILD, code=2).err
    assert "out@v2 is built and stored" in error and "verbs.data.js: No space" in error
    assert counts("out") == SECOND


@pytest.mark.long
def test_two_builds_at_once_make_one_version():
    options = {"stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL, "text": True}
    builds = [subprocess.Popen([*LEXC, *BUILD], **options) for _ in range(2)]
    for build in builds:
        error = build.communicate()[1]
        assert build.returncode == 0 or "another lexc is writing" in error
    assert version_numbers(Path("out")) == [1, 2]
    assert_whole_and_mendable()


DAMAGES = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "changed": lambda content: content.replace(b"eat", b"fat").replace(b":3", b":4"),
}


@pytest.mark.long
@pytest.mark.parametrize("damage", DAMAGES)
def test_any_damaged_file_in_the_cache_is_made_again(damage, monkeypatch):
    monkeypatch.setattr(clause_cache, "MIN_CLAUSES", 1)
    api.build("test.rules", "c.conllu", "first", report=False)
    cached = [path for path in Path("cache").rglob("*") if path.is_file()]
    assert {path.suffix for path in cached} >= {".arrow", ".json", ".zip"}
    for number, path in enumerate(cached):
        path.write_bytes(DAMAGES[damage](path.read_bytes()))
        api.build("test.rules", "c.conllu", f"again{number}", report=False)
        assert counts(f"again{number}") == SECOND


@pytest.mark.long
def test_damaged_parser_tables_are_made_again():
    subprocess.run([*LEXC, "check", "ud"], check=True)
    (tables,) = Path("cache").glob("grammar-*")
    tables.write_bytes(tables.read_bytes()[:2000])
    assert subprocess.run([*LEXC, "check", "ud"], capture_output=True, check=True).stderr == b""


@pytest.mark.long
@pytest.mark.parametrize("damage", ["emptied", "cut short"])
def test_any_damaged_file_of_a_version_is_reported_and_a_build_mends_it(damage, lexc):
    pack("")
    shutil.copytree("out", "start")
    for path in [p for part in ("v1", "store") for p in Path("out", part).rglob("*.*")]:
        if not path.read_bytes():
            continue
        start_afresh()
        path.write_bytes(DAMAGES[damage](path.read_bytes()))
        for command in (("show", "out", "eat"), ("report", "out"), ("diff", "start", "out")):
            run = lexc(*command, code=None)
            assert run.code == 0 or (run.code == 2 and "lexc build -o out" in run.err), path
        assert "Built out@v2" in lexc(*BUILD).out, path
        assert "eat" in lexc("show", "out", "eat").out


def test_a_version_from_a_later_format_is_left_alone(lexc):
    manifest = Path("out/v1/manifest.json")
    write(manifest, json.dumps(json.loads(manifest.read_text("utf-8")) | {"format": 99}))
    for command in (("export", "out"), BUILD):
        assert "upgrade lexc" in lexc(*command, code=2).err
    assert version_numbers(Path("out")) == [1]


@pytest.mark.long
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_and_ctrl_c_end_quietly(unbuffered, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    write("big.conllu", clause("eat", "obj", times=20_000))
    command = [*LEXC, "match", "test.rules", "big.conllu", "--format", "jsonl"]
    for ending in (0, 130):
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.readline()
            if ending:
                process.send_signal(signal.SIGINT)
                process.stdout.read()
            process.stdout.close()
            assert (process.stderr.read(), process.wait()) == (b"", ending)


def test_a_ctrl_c_that_python_drops_still_ends_the_program():
    program = """if True:
        import lexc.cli.app, lexc.__main__
        class Interrupted:
            def __del__(self):
                raise KeyboardInterrupt
        lexc.cli.app.main = lambda: bool(Interrupted()) and print("went on")
        lexc.__main__.run()"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert (ended.returncode, ended.stdout, ended.stderr) == (130, b"", b"")


def test_what_workers_leave_behind_is_tidied_in_silence(monkeypatch):
    monkeypatch.delenv("PYTHONWARNINGS", raising=False)
    program = """if True:
        import os, loky, lexc.system.process
        lexc.system.process.tune_process()
        pool = loky.ProcessPoolExecutor(1)
        os._exit(0)"""
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stderr
        == b""
    )


def test_a_process_that_is_still_starting_outlives_a_ctrl_c(capfd):
    with pools.Workers()._processes(1) as (pool, _):
        (starting,) = multiprocessing.active_children()
        os.kill(starting.pid, signal.SIGINT)
        assert pool.submit(os.getpid).result() == starting.pid
    assert not capfd.readouterr().err


def test_a_lexicon_from_a_stranger_writes_nowhere_else_and_runs_no_code(lexc):
    precious = write("mine/verbs/keep.parquet", "mine")
    for name in ("report", "store", ".lock"):
        own = Path("out", name)
        shutil.copytree("out", f"saved{name}")
        shutil.rmtree(own) if own.is_dir() else own.unlink(missing_ok=True)
        own.symlink_to(precious.absolute() if name == ".lock" else Path("mine").absolute())
        for command in (BUILD, ("report", "out")):
            assert "is a link" in lexc(*command, code=2).err
        shutil.rmtree("out")
        Path(f"saved{name}").rename("out")
    assert [path.name for path in Path("mine").rglob("*.*")] == ["keep.parquet"]
    write("out/templates/index.html", "{{ cycler.__init__.__globals__.os.mkdir('ran') }}")
    assert "unsafe" in lexc("report", "out", code=2).err
    assert not Path("ran").exists()


def large_corpus(monkeypatch):
    text = "".join(clause(f"v{n % 7}", *["obj", "obl:to"][: n % 3], times=n) for n in range(120))
    api.build("ud", write("large.conllu", text), "alone", report=False, workers=1)
    shutil.rmtree("cache")
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 10_000)


def assert_same_as_alone(lexicon):
    for table in (api.entries, api.examples):
        assert table(lexicon).equals(table("alone"))


@pytest.mark.long
def test_two_workers_give_the_same_lexicon(monkeypatch):
    large_corpus(monkeypatch)
    api.build("ud", "large.conllu", "shared", report=False, workers=2)
    assert_same_as_alone("shared")


@pytest.mark.long
def test_a_process_that_loads_a_large_model_is_kept():
    def load():
        sys.model = b"x" * (400 << 20)
        time.sleep(1.1)
        return os.getpid()

    with pools.Workers()._processes(1) as (pool, _):
        assert pool.submit(load).result() == pool.submit(os.getpid).result()


@pytest.mark.long
def test_a_cluster_gives_the_same_lexicon_though_a_worker_is_killed(monkeypatch, tmp_path, lexc):
    from distributed import Client, LocalCluster

    class ProcessAsLemma(parsers.Parser):
        def parse(self, passages, mode):
            return [[f"1\t{text}\t{os.getpid()}\tVERB\t_\t_\t0\troot\t_\t_"] for text in passages]

    parser = ProcessAsLemma("any", "en", "1", frozenset())
    monkeypatch.setattr(parses, "find_parser", lambda *_: parser)
    large_corpus(monkeypatch)
    with (
        LocalCluster(
            n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address=None, processes=True
        ) as scheduler,
        Client(scheduler) as client,
    ):
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        worker += ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        workers = [
            subprocess.Popen(worker, cwd=tmp_path.parent, stderr=subprocess.DEVNULL)
            for _ in range(2)
        ]
        try:
            client.wait_for_workers(2, 120)
            api.build(
                "ud",
                "large.conllu",
                "cluster",
                report=False,
                scheduler=scheduler.scheduler_address,
                on_progress=lambda done: done > 0.4 and workers[0].kill(),
            )
            assert (workers[0].poll(), workers[1].poll()) == (-9, None)
            text, address = write("a.txt", "go"), scheduler.scheduler_address
            api.parse(text, "a.conllu", parser="any", scheduler=address)
            assert f"\tgo\t{workers[1].pid}\t" in Path("a.conllu").read_text("utf-8")
            assert list(client.run(lambda: "lexc.match.solver" in sys.modules).values()) == [True]
        finally:
            for process in workers:
                process.kill()
                process.wait()
    assert_same_as_alone("cluster")
    monkeypatch.setattr("lexc.system.workers._CONNECT_SECONDS", 1)
    assert (
        "no Dask scheduler" in lexc("match", "ud", "c.conllu", "--scheduler", address, code=2).err
    )
