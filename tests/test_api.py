"""A corpus that stays open, rules from memory, and the options that all commands share."""

import re
import warnings
from pathlib import Path

import pytest
import typer.main

from helpers import REPOSITORY, clause, pack, records, sentence, write
from lexc import api
from lexc.cli.app import app
from lexc.errors import LexcError, LexcWarning
from lexc.model import parser

RULES = "import ud/scheme\npredicate verb { v [upos=VERB] }\nslot obj { v -[obj]-> arg }\n"


def test_the_public_names_are_the_documented_ones():
    page = (REPOSITORY / "docs/python.md").read_text("utf-8")
    first_column = " ".join(re.findall(r"(?m)^\| (.*?) \|", page))
    assert set(api.__all__) == set(re.findall(r"`(\w+)\(", first_column))
    assert all(callable(getattr(api, name)) for name in api.__all__)


def test_every_command_that_reads_a_corpus_has_the_same_options():
    shared = {"--scheme", "--parser", "--encoding", "--skip-invalid", "--workers", "--scheduler"}
    reading = set()
    for name, command in typer.main.get_command(app).commands.items():
        if {"corpora", "corpus_a", "candidates", "files", "gold", "add"} & {
            option.name for option in command.params
        }:
            reading.add(name)
            assert shared <= {flag for option in command.params for flag in option.opts}, name
    assert {"build", "query", "explain", "eval", "rerank", "annotate", "test"} <= reading


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="skip_invalids"):
        api.match("ud", write("a.conllu", clause("go")), skip_invalids=True)


def test_an_open_corpus_keeps_its_options_sees_edits_and_warns_once():
    file = write("a.conllu", clause("eat", "obj"), sentence("go/VERB/5/root"))
    corpus = api.open_corpus(file, skip_invalid=True)
    with pytest.warns(LexcWarning, match="skipped 1 invalid"):
        assert api.match({"a.rules": RULES}, corpus)["frame"].tolist() == ["V obj"]
    with warnings.catch_warnings(action="error"):
        assert len(api.query("v -[obj]-> o", corpus)) == 1
        write(file, clause("drink", "obj"))
        assert api.query("v -[obj]-> o", corpus)["v.lemma"].tolist() == ["drink"]
    assert len(corpus.warnings) == 1
    api.build("ud", corpus, "out", report=False)
    assert "skip_invalid = true" in Path("out/lexicon.toml").read_text("utf-8")


@pytest.mark.long
def test_an_open_corpus_serves_all_that_reads_a_corpus():
    file = write(
        "a.conllu", clause("eat", "nsubj", "obj", times=6), sentence("go/VERB/0/root", "x")
    )
    featured = pack("slot obj { v -[obj]-> arg }\nfeature f = share { v -[obj]-> _ }")
    uses = [
        lambda corpus: records(api.match("ud", corpus)),
        lambda corpus: records(api.query("v -[obj]-> o", corpus)),
        lambda corpus: records(api.query("v -[obj]-> o", corpus, by="v.lemma")),
        lambda corpus: records(api.survey(corpus)),
        lambda corpus: records(api.constructions("ud", corpus)),
        lambda corpus: records(api.features(featured, corpus, frames=True)),
        lambda corpus: records(api.induce("ud", corpus).frames),
        lambda corpus: api.audit("ud", corpus),
        lambda corpus: api.explain("ud", corpus, "x"),
    ]
    alone = [use(file) for use in uses]
    with api.open_corpus(file, workers=2) as corpus:
        assert [use(corpus) for use in uses] == alone


def test_rules_compile_from_memory_and_import_each_other():
    corpus = write("a.conllu", clause("eat", "nsubj", "obj"))
    write("stray.rules", "nonsense")
    texts = {
        "main.rules": 'import "more.rules"\r\nslot s { v -[nsubj]-> arg }',
        "more.rules": RULES,
    }
    assert api.match(api.compile(texts), corpus)["frame"].tolist() == ["V s obj"]
    with pytest.raises(LexcError, match="not saved"):
        api.build(texts, corpus, "out")


def test_unsaved_text_stands_for_its_file_and_only_it_is_parsed_again():
    write("mine/a.rules", RULES), write("mine/b.rules", "label l { v [upos=VERB] }")
    assert api.check("mine") == []
    before = parser._parsed.cache_info().misses
    (found,) = api.check("mine", unsaved={"mine/b.rules": "label l {\n  v [upos=VREB] }"})
    assert parser._parsed.cache_info().misses == before + 1
    place = [found.record()[key] for key in ("file", "line", "column", "end_line", "end_column")]
    assert place == [str(Path("mine/b.rules")), 2, 11, 2, 15]


def test_a_diagnostic_has_its_second_place():
    (found,) = api.check({"a.rules": RULES + "language a\nlanguage b"})
    assert (found.record()["line"], found.record()["other_place"]["line"]) == (5, 4)
