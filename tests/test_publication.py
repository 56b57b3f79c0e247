"""Articles in each published form."""

import csv
import html
import json
import os
import re
from pathlib import Path

import openpyxl
import polars as pl
import pytest
import rdflib

from helpers import clause, pack, sentence, write
from lexc import api, formats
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
    sense, minor = eat["senses"]
    example = sense["examples"][0]
    assert (sense["labels"][0], example["sourceElaboration"]) == ("nsubj V obj", "s1")
    assert sense["definitions"] == [{"text": "take in food"}]
    assert minor["labels"] == ["nsubj V", "frequency 1", "also attested"]
    assert not {"indicator", "definitions"} & minor.keys()
    markers = example["headwordMarkers"] + example["collocateMarkers"]
    marked = [example["text"][own["startIndex"] : own["endIndex"]] for own in markers]
    assert marked == ["eats", "=Ann", "<script>"]
    assert example["sourceIdentity"] == found["sourceIdentityTags"][0]["tag"]


@pytest.mark.skipif(not os.environ.get("DMLEX_SCHEMA"), reason="set DMLEX_SCHEMA to OASIS's file")
def test_dmlex_is_valid():
    import jsonschema

    schema = json.loads(Path(os.environ["DMLEX_SCHEMA"]).read_bytes())
    jsonschema.validate(json.loads(export_bytes("out", "dmlex")), schema)


@pytest.mark.long
def test_ontolex_has_functions_attestations_senses_and_units():
    graph = rdflib.Graph().parse(data=export_bytes("out", "ontolex", articles=True))
    found = graph.query(
        """SELECT ?subject ?object ?text ?gloss ?unit {
          ?frame lexinfo:subject/rdfs:label ?subject ; lexinfo:directObject/rdfs:label ?object ;
            frac:attestation [ dcterms:identifier "s1" ; rdf:value ?text ] ;
            rdfs:seeAlso/skos:definition ?gloss ; frac:frequency/frac:unit ?unit }"""
    )
    assert [tuple(map(str, row)) for row in found] == [
        ("nsubj", "obj", QUOTED, "take in food", "clauses")
    ]
    written = graph.query("SELECT ?text { ?form ontolex:writtenRep ?text }")
    assert {text.language for (text,) in written} == {"und"}


@pytest.mark.filterwarnings("ignore:the export names no licence")
@pytest.mark.parametrize("articles", [False, True])
@pytest.mark.long
def test_ontolex_tells_words_from_cases_and_has_no_alternatives(articles):
    rules = """filter none
      slot subject { v -[nsubj]-> arg }
      slot PP { v -[obl]-> arg -[case]-> p } marker p.lemma + "+Acc"
      slot S { v -[ccomp]-> arg } marker arg.lemma + "-clause"
    """
    clauses = (clause("ask", "nsubj=she", end, times=2) for end in ("obl:an", "ccomp=a", "ccomp=b"))
    api.build(pack(rules), write("k.conllu", *clauses), "k", report=False)
    graph = rdflib.Graph().parse(data=export_bytes("k", "ontolex", articles=articles))
    marked = graph.query(
        """SELECT ?word ?case { ?frame lexinfo:adpositionalObject ?slot .
          ?slot synsem:marker/ontolex:canonicalForm/ontolex:writtenRep ?word ;
            lexinfo:case ?case }"""
    )
    assert [(str(word), case.fragment) for word, case in marked] == [("an", "accusativeCase")]
    assert len(graph.query("SELECT ?word { ?slot synsem:marker ?word }")) == 1
    counts = graph.query("SELECT ?n { ?e synsem:synBehavior/frac:frequency/rdf:value ?n }")
    assert [int(count) for (count,) in counts] == [2, 2, 2]


@pytest.mark.mostly_long
@pytest.mark.parametrize("format", formats.NAMES)
def test_every_format_has_the_glosses_and_the_licence(format):
    content = export_bytes("out", format)
    if format == "parquet":
        content = pl.read_parquet(content).write_json().encode()
    if format == "xlsx":
        Path("d.xlsx").write_bytes(content)
        content = text_of("d.xlsx").encode()
    assert b"take in food" in content and b"CC BY 4.0" in content


def headwords_of(page):
    return re.findall('data-headword="(.*?)"', page)


def book_of(language, *lemmas, rules=""):
    corpus = write("b.conllu", *(clause(lemma, "nsubj", times=2) for lemma in lemmas))
    text = f"language {language}\nslot subject {{ v -[nsubj]-> arg }}\n{rules}"
    api.build(pack(text), corpus, "b", report=False)
    return export_bytes("b", "html").decode()


@pytest.mark.mostly_long
@pytest.mark.filterwarnings("ignore:the export names no licence")
@pytest.mark.parametrize(
    ("language", "words", "letters"),
    [
        ("cs", "cítit číst hrát chodit řídit šít žít", "C Č H Ch Ř Š Ž"),
        ("sv", "arbeta zooma åka ändra öppna", "A Z Å Ä Ö"),
        ("de", "achten ändern arbeiten üben", "A U"),
        ("hu", "cipel csinál dob", "C Cs D"),
        ("fr", "écrire rendre s'écrouler", "E R S"),
    ],
)
def test_the_book_has_the_alphabet_of_its_language(language, words, letters):
    page = book_of(language, *reversed(words.split()))
    assert [html.unescape(word) for word in headwords_of(page)] == words.split()
    assert re.findall(r'<h2 id="letter-\d+">(.*?)<', page) == letters.split()


@pytest.mark.filterwarnings("ignore:the export names no licence")
@pytest.mark.long
def test_a_pronominal_verb_stands_with_its_stem(lexc):
    page = book_of("fr", "se-rendre", "rire", "rendre", "s'y", rules='alphabet without {"se-"}')
    assert headwords_of(page)[:3] == ["rendre", "se-rendre", "rire"]
    book_of("fr", "rendre", "s'en'rendre")
    assert "see also: s'en'rendre" in lexc("show", "b", "rendre").out


@pytest.mark.filterwarnings("ignore:the export names no licence")
def test_the_key_explains_only_the_labels_that_the_book_has():
    rules = 'describe subject "who does it"\ndescribe object "what is done"'
    key = book_of("en", "go", rules=rules).partition('<dl class="key">')[2].partition("</dl>")[0]
    assert "Who does it" in key and "<u>nsubj" in key
    assert "What is done" not in key and "optional" not in key


@pytest.mark.long
def test_a_headword_with_only_minor_patterns_is_left_out_unless_it_is_asked_for(lexc):
    write("c.conllu", Path("c.conllu").read_text(), clause("go", "nsubj"), clause("sit", "nsubj"))
    api.decide("out", "eat", "nsubj V", "accept")
    api.build(output="out", report=False)

    def printed(*options):
        return headwords_of(lexc("export", "out", "--format", "html", *options).out)

    assert printed() == ["eat"]
    assert printed("--all") == ["eat", "go", "sit"]
    assert printed("--lemmas", "go,eat") == ["eat", "go"]
    api.decide("out", "sit", "nsubj V", "accept")
    assert printed() == ["eat", "sit"]
    entries = lexc("export", "out", "--format", "jsonl", "--lemmas", "go").out
    assert json.loads(entries)["lemma"] == "go"


def test_text_stays_text(lexc):
    page = lexc("export", "out", "--format", "html").out
    assert page.count("<script") == 1 and "&lt;script&gt;" in page and "Verbs &lt;b&gt;" in page
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))
    rows = csv.DictReader(lexc("export", "out", "--format", "csv", "--articles").out.splitlines())
    assert next(rows)["example 1"] == f"'{QUOTED}"


@pytest.mark.long
def test_a_script_that_runs_from_the_right_is_set_so(lexc):
    api.build("ud", write("ar.conllu", clause("كتب", "nsubj", times=2)), "ar", report=False)
    printed = lexc("export", "ar", "--format", "html")
    assert '<main dir="rtl">' in printed.out and "names no licence" in printed.err


@pytest.mark.long
def test_a_lexicon_with_no_accepted_entry_can_be_published(lexc):
    api.edit("out", "eat", "nsubj V obj", gloss="", unmark="s1")
    lexc("build", "-o", "out", "--filter", "frequency(min_count=9)", "--no-report")
    for name in NAMES:
        lexc("export", "out", "-o", name, "--articles")
    assert "no accepted entry" in lexc("articles", "out", "eat").out


def test_mistakes(lexc):
    assert "no verb `eet`" in lexc("export", "out", "-o", "d.html", "--lemmas", "eet", code=2).err
    assert "cannot be" in lexc("export", "out", "-o", "d.parquet", "--articles", code=2).err
