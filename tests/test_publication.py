"""Articles in each published form."""

import csv
import json
import os
import re
from pathlib import Path

import openpyxl
import pytest
import rdflib

from helpers import clause, sentence, write
from lexc import api
from lexc.api.dictionaries import export_bytes

TERMS = 'title = "Verbs <b>"\nlicence = "CC BY 4.0"\ncredit = "The field project"\n'
NAMES = ["d.json", "d.html", "d.ttl", "d.xlsx", "d.csv", "d.tsv", "d.jsonl"]
QUOTED = "=Ann eats <script> daily"


@pytest.fixture(autouse=True)
def _lexicon(_own_folder):
    corpus = write(
        "c.conllu",
        sentence(
            "=Ann/PROPN/2/nsubj eats/VERB/0/root/eat <script>/NOUN/2/obj daily/ADV/2/advmod", "s1"
        ),
        clause("eat", "nsubj"),
        sentence("we/PRON/2/nsubj eat/VERB/0/root up/ADP/2/compound:prt"),
    )
    api.build("ud", corpus, "out", report=False, filter="none")
    api.edit("out", "eat", "nsubj V obj", gloss="take in food", pin="s1")
    api.build(output="out", report=False)
    write("out/lexicon.toml", TERMS, Path("out/lexicon.toml").read_text())


def text_of(name):
    if name.endswith(".xlsx"):
        cells = (cell for sheet in openpyxl.load_workbook(name) for row in sheet for cell in row)
        return " ".join(str(cell.value) for cell in cells if cell.data_type != "f")
    return Path(name).read_text("utf-8")


@pytest.mark.mostly_long
@pytest.mark.parametrize("name", NAMES)
def test_each_form_names_its_terms_and_can_leave_out_sentences(name, lexc):
    for option, is_quoted in (("--sentences", True), ("--no-sentences", False)):
        lexc("export", "out", "-o", name, "--articles", option)
        text = text_of(name)
        for part in ("c.conllu", "CC BY 4.0", "The field project", "take in food", "eat up"):
            assert part in text
        assert ("daily" in text) == ("=Ann" in text) == is_quoted


def test_dmlex(lexc):
    found = json.loads(lexc("export", "out", "--format", "dmlex").out)
    eat, eat_up = found["entries"]
    assert [member["ref"] for member in found["relations"][0]["members"]] == [
        eat["id"],
        eat_up["id"],
    ]
    (sense,) = eat["senses"]
    example = sense["examples"][0]
    assert (sense["indicator"], example["sourceElaboration"]) == ("nsubj V (obj)", "s1")
    markers = example["headwordMarkers"] + example["collocateMarkers"]
    marked = [example["text"][own["startIndex"] : own["endIndex"]] for own in markers]
    assert marked == ["eats", "=Ann", "<script>"]
    assert example["sourceIdentity"] == found["sourceIdentityTags"][0]["tag"]


@pytest.mark.skipif(not os.environ.get("DMLEX_SCHEMA"), reason="set DMLEX_SCHEMA to OASIS's file")
def test_dmlex_is_valid():
    import jsonschema

    schema = json.loads(Path(os.environ["DMLEX_SCHEMA"]).read_bytes())
    jsonschema.validate(json.loads(export_bytes("out", "dmlex")), schema)


def test_ontolex_has_optional_arguments_and_attestations():
    graph = rdflib.Graph().parse(data=export_bytes("out", "ontolex", articles=True))
    found = graph.query(
        """SELECT ?slot ?text { ?frame synsem:synArg [ synsem:optional true ; rdfs:label ?slot ] ;
          frac:attestation [ dcterms:identifier "s1" ; rdf:value ?text ] }"""
    )
    assert [tuple(map(str, row)) for row in found] == [("obj", QUOTED)]


def test_text_stays_text(lexc):
    page = lexc("export", "out", "--format", "html").out
    assert "<script" not in page and "&lt;script&gt;" in page and "Verbs &lt;b&gt;" in page
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))
    rows = csv.DictReader(lexc("export", "out", "--format", "csv", "--articles").out.splitlines())
    assert next(rows)["example 1"] == f"'{QUOTED}"


def test_a_script_that_runs_from_the_right_is_set_so(lexc):
    api.build("ud", write("ar.conllu", clause("كتب", "nsubj")), "ar", report=False)
    printed = lexc("export", "ar", "--format", "html")
    assert '<main dir="rtl">' in printed.out and "names no licence" in printed.err


def test_a_lexicon_with_no_accepted_entry_can_be_published(lexc):
    api.edit("out", "eat", "nsubj V obj", gloss="", unmark="s1")
    lexc("build", "-o", "out", "--filter", "frequency(min_count=9)", "--no-report")
    for name in NAMES:
        lexc("export", "out", "-o", name, "--articles")
    assert "no accepted entry" in lexc("articles", "out", "eat").out


def test_mistakes(lexc):
    assert "only accepted" in lexc("export", "out", "-o", "d.html", "--all", code=2).err
    assert "cannot be" in lexc("export", "out", "-o", "d.parquet", "--articles", code=2).err
