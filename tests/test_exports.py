import csv
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import rdflib

from helpers import clause, pack, write
from lexc import api

LEMMAS = ["=1+1", "@x", 'a,"b', "http:x", "{=1}", "看"]


@pytest.fixture(autouse=True)
def _lexicon(_own_folder):
    corpus = write("c.conllu", *(clause(lemma, "nsubj", "obl:to") for lemma in LEMMAS))
    api.build("ud", corpus, "out", report=False)


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("out.tsv", "\t")])
def test_a_formula_stays_text_in_a_table(name, delimiter, lexc):
    lexc("export", "out", "-o", name)
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=delimiter))
    assert [row["lemma"] for row in rows] == ["'=1+1", "'@x", *LEMMAS[2:]]
    assert (rows[0]["frame"], rows[0]["count"]) == ("nsubj V obl(to)", "1")
    assert api.evaluate("out", name).scores.precision == 1


def test_a_formula_stays_text_in_a_workbook():
    api.export("out", "out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx").active["A"][1:]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [(v, "s", None) for v in LEMMAS]


def test_parquet():
    api.export("out", "out.parquet")
    assert pd.read_parquet("out.parquet")["lemma"].tolist() == LEMMAS


def test_ontolex(lexc):
    graph = rdflib.Graph().parse(data=lexc("export", "out", "--format", "ontolex").out)
    found = graph.query(
        """SELECT ?verb ?marker {
          ?entry ontolex:canonicalForm/ontolex:writtenRep ?verb ;
            synsem:synBehavior/synsem:synArg/synsem:marker/ontolex:canonicalForm/ontolex:writtenRep
              ?marker }"""
    )
    assert sorted((str(verb), str(marker)) for verb, marker in found) == [(v, "to") for v in LEMMAS]


@pytest.mark.parametrize("articles", [False, True])
@pytest.mark.filterwarnings("ignore:the export names no licence")
def test_ontolex_keeps_any_text_as_text(articles):
    lemma = 'a"""b\\u0041>.;#é\x01𠀀'
    api.build(pack("filter none"), write("odd.conllu", clause(lemma, times=3)), "odd", report=False)
    api.export("odd", "odd.ttl", articles=articles)
    found = rdflib.Graph().parse("odd.ttl").query("SELECT ?verb { ?form ontolex:writtenRep ?verb }")
    assert [str(verb) for (verb,) in found] == [lemma]


def test_mistakes(lexc):
    assert "cannot tell a format" in lexc("export", "out", "-o", "out.doc", code=2).err
    assert "no name for csv" in lexc("export", "out", "-o", "a.xlsx", "--format", "csv", code=2).err
    assert "no folder no" in lexc("export", "out", "-o", "no/out.csv", code=2).err
    assert "IRI" in lexc("export", "out", "--format", "ontolex", "--base", "a b", code=2).err


def test_each_frequency_is_observed_in_the_one_corpus(lexc):
    graph = rdflib.Graph().parse(data=lexc("export", "out", "--format", "ontolex").out)
    found = graph.query(
        "SELECT ?name { ?frequency a frac:Frequency ; frac:observedIn/rdfs:label ?name }"
    )
    assert [str(name) for (name,) in found] == ["c.conllu"] * len(LEMMAS)


@pytest.mark.long
def test_a_module_is_all_that_a_new_format_needs():
    write(
        "more/words.py",
        'TITLE, ENDING, IS_TEXT = "Words", "lst", True\n',
        'def write_entries(listing): return " ".join(listing.entries["lemma"]).encode()',
    )
    program = """
import pkgutil, sys
found = pkgutil.iter_modules
pkgutil.iter_modules = lambda folders: folders.append("more") or found(folders)
from lexc import formats
pkgutil.iter_modules = found
from lexc import api
from lexc.workbench.versions import downloads
assert downloads(None)["words"] == "Words"
api.export("out", "verbs.lst")
assert "xlsxwriter" not in sys.modules
from lexc.cli.app import main
main()
"""
    command = [sys.executable, "-c", program, "export", "out", "--format", "words"]
    printed = subprocess.check_output(command)
    assert printed == Path("verbs.lst").read_bytes() == " ".join(LEMMAS).encode()
