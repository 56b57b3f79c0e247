"""The steps around a parser, with one that takes each passage's first word for its verb."""

import json
import re
import time
from importlib import metadata
from itertools import accumulate
from pathlib import Path

import pytest

from helpers import clause, counts, sentence, write
from lexc import api
from lexc.conllu import chunks
from lexc.corpus import parses, spacy_parser
from lexc.corpus import text_parser as parsers
from lexc.errors import LexcError
from test_round_trip import PLUS, TREEBANK


@pytest.fixture
def parsed(monkeypatch):
    """The passages that reach the parser. It is interrupted at the passage `stop`, once."""
    passages = []

    class FirstWord(parsers.Parser):
        def parse(self, batch, mode):
            passages.extend(batch)
            if "stop" in batch and passages.count("stop") == 1:
                raise KeyboardInterrupt
            forms = [passage.split() for passage in batch]
            trees = [
                [f"{verb}/VERB/0/root", *(f"{n}/NOUN/1/dobj" for n in rest)]
                for verb, *rest in forms
            ]
            return [[sentence(" ".join(tree)).strip()] for tree in trees]

    monkeypatch.setenv("LEXC_CACHE", "cache")
    monkeypatch.setattr(parses, "BATCH_CHARACTERS", 1)
    parser = FirstWord("first", "en", "1", frozenset({"dobj", "pobj"}))
    monkeypatch.setattr(parses, "find_parser", lambda *_: parser)
    return passages


def parse(*paths, **options):
    api.parse(paths, "out.conllu", parser="first", workers=1, **options)
    return Path("out.conllu").read_text("utf-8")


def test_nothing_is_parsed_twice(parsed):
    write("a.txt", "eat it\n\ngo\n\neat it")
    write("b.txt", "go\n\nsee it")
    assert parse("a.txt").count("\tobj\t") == 2
    parse("a.txt", "b.txt")
    assert parsed == ["eat it", "go", "see it"]


def test_another_parser_or_division_parses_the_same_text_again(parsed, monkeypatch):
    write("a.txt", "go")
    parse("a.txt")
    parse("a.txt", one_per_line=True)
    later = type(parses.find_parser())("first", "en", "2", frozenset({"dobj", "pobj"}))
    monkeypatch.setattr(parses, "find_parser", lambda *_: later)
    parse("a.txt")
    assert parsed == ["go"] * 3


def test_an_interrupted_run_goes_on_where_it_stopped(parsed):
    write("a.txt", "go\n\nstop\n\nrest")
    with pytest.raises(KeyboardInterrupt):
        parse("a.txt")
    assert sorted(path.name for path in Path().iterdir()) == ["a.txt", "cache"]
    assert parse("a.txt").count("# sent_id = a-") == 3
    assert parsed == ["go", "stop", "stop", "rest"]


def test_parallel_text_is_numbered_by_line(parsed):
    text = parse(write("a.txt", "go\n\nrest\ngo\n"), one_per_line=True)
    assert [line[-1] for line in text.split("\n") if "sent_id" in line] == ["1", "3", "4"]


def test_parsing_again_keeps_all_but_the_old_analysis(parsed):
    def rows(text):
        return [line.split("\t") for line in text.split("\n")]

    old = rows(re.sub(r"(?m)^\d\.1.*\n", "", TREEBANK))
    new = rows(parse(write("a.conllu", TREEBANK)))
    assert [row[:2] + row[9:] for row in new] == [row[:2] + row[9:] for row in old]
    words = [row for row in new if row[0].isdigit()]
    assert {tuple(row[6:9]) for row in words} == {("0", "root", "_"), ("1", "obj", "_")}


def test_parsing_again_adds_the_columns_that_a_file_lacks(parsed):
    assert parse(write("a.conllup", PLUS)) == (
        "# global.columns = FORM ID UPOS HEAD DEPREL MY:SENSE LEMMA XPOS FEATS DEPS\n"
        "go\t1\tVERB\t0\troot\tgo.01\tgo\t_\t_\t_\n\n"
    )


@pytest.mark.parametrize("name", ["a.txt", "a.conllu"])
@pytest.mark.parametrize("verbs", [["go", "rest", "stay"], ["go"]])
def test_a_file_that_is_edited_during_its_parse_is_named(parsed, name, verbs):
    def save(verbs):
        return write(name, *(f"{v}\n\n" if name == "a.txt" else clause(v) for v in verbs))

    def save_late(done):
        if done == 1 and not edits:
            edits.append(save(verbs))

    edits = []
    with pytest.raises(LexcError, match=f"{name} changed while"):
        parse(save(["go", "eat"]), on_progress=save_late)
    assert re.findall(r"(?m)^1\t(\w+)", parse(save(["go", "eat"]))) == ["go", "eat"]


def test_a_parser_on_the_gpu_runs_in_this_process_alone(parsed, monkeypatch):
    monkeypatch.setattr(parsers.Parser, "claims_gpu", lambda _: True, raising=False)
    api.parse(write("a.txt", "go\n\nrest"), "out.conllu", parser="first", workers=2)
    assert parsed == ["go", "rest"]


# 1 as a task starts, and -1 as it ends.
_running = []


def take_time(*_):
    _running.append(1)
    time.sleep(0.2)
    _running.append(-1)


class Slow(parsers.Parser):
    def parse(self, batch, mode):
        take_time()
        return [[clause(verb).strip()] for verb in batch]


@pytest.mark.parametrize("work", ["parsing", "matching"])
@pytest.mark.long
def test_workers_that_join_a_cluster_late_get_work(work, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setenv("LEXC_CACHE", "cache")
    monkeypatch.setattr(parses, "BATCH_CHARACTERS", 1)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 50)
    monkeypatch.setattr(parses, "find_parser", lambda *_: Slow("slow", "en", "1", frozenset()))
    _running.clear()
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster:

        def grow(_):
            cluster.scale(8)
            cluster.wait_for_workers(8, 60)

        reading = {"scheduler": cluster.scheduler_address, "on_progress": grow}
        if work == "parsing":
            text = write("a.txt", *(f"v{n}\n\n" for n in range(20)))
            api.parse(text, "out.conllu", parser="slow", **reading)
        else:
            corpus = write("a.conllu", clause("go", "obj", times=20))
            reader = api.open_corpus(corpus, **reading).shards()
            list(reader.map(take_time))
    # One worker is given at most five tasks at a time.
    assert max(accumulate(_running)) > 5


def test_a_bad_file_is_found_before_any_parsing(parsed, lexc):
    write("a.txt", "go")
    Path("b.txt").write_bytes(b"caf\xe9")
    assert "b.txt:1" in lexc("parse", "a.txt", "b.txt", "--parser", "first", code=2).err
    assert parsed == []


def test_the_output_never_replaces_an_input(parsed, lexc):
    write("a.conllu", clause("go"))
    assert "also an input" in lexc("parse", ".", "--parser", "x", "-o", "a.conllu", code=2).err


@pytest.mark.long
def test_a_recipe_keeps_its_parser_for_text_but_not_for_a_treebank(parsed, lexc):
    lexc("build", "ud", write("a.txt", "eat it"), "--parser", "first", "--workers", "1")
    lexc("build", "ud", write("b.txt", "see it"))
    assert counts("lexicons/ud") == {("see", "nsubj V obj"): 1}
    lexc("build", "ud", write("gold.conllu", clause("go", "nsubj")))
    assert counts("lexicons/ud") == {("go", "nsubj V"): 1}


@pytest.mark.long
def test_naming_a_treebank_again_means_its_own_trees(parsed, lexc):
    gold = write("gold.conllu", clause("go", "nsubj"))
    lexc("build", "ud", gold, "--parser", "first", "--workers", "1")
    assert "recipe   parser first" in lexc("build", "-o", "lexicons/ud").out
    assert "is a treebank" in lexc("build", "ud", gold, write("a.txt", "see it"), code=2).err
    assert "recipe" not in lexc("build", "ud", gold).out
    assert counts("lexicons/ud") == {("go", "nsubj V"): 1}


def test_a_text_beside_its_own_parse_is_refused(parsed, lexc):
    parse(write("a.txt", "eat it\n\nsee it"))
    error = lexc("build", "ud", ".", "--parser", "first", "--workers", "1", code=2).err
    assert "a.txt and out.conllu have the same sentences" in error


def test_an_unknown_scheme_is_refused_before_any_parsing(lexc, monkeypatch):
    monkeypatch.setattr(spacy_parser, "installed_version", lambda *_: "3.8")
    write("own/meta.json", json.dumps({"lang": "de", "labels": {"parser": ["ROOT", "su", "vc"]}}))
    message = lexc("parse", write("a.txt", "Es regnet."), "--parser", "spacy:own", code=2).err
    assert "does not know: it has `su`, `vc`" in message
    assert "`stanza:de`" in message


def test_what_is_missing_gets_the_command_that_installs_it(lexc, monkeypatch):
    def absent(name):
        raise metadata.PackageNotFoundError(name)

    write("a.txt", "Go.")
    monkeypatch.setattr(metadata, "version", absent)
    assert "-m pip install stanza" in lexc("parse", "a.txt", "--parser", "stanza:hu", code=2).err
    monkeypatch.setattr(spacy_parser, "installed_version", lambda *_: "3.8")
    assert (
        "-m spacy download xx_no" in lexc("parse", "a.txt", "--parser", "spacy:xx_no", code=2).err
    )
