"""What a report holds, and users' templates. tests/browser has what a reader does with it."""

import json
import re

import pytest

from helpers import REPOSITORY, clause, on_page, pack, records, report_data, sentence, write
from lexc import api
from lexc.lexicon.version import open_version
from lexc.report import data_files, headwords, template_values
from lexc.valency import fillers

SAMPLE = REPOSITORY / "lexicons/sample-en/corpus.conllu"


@pytest.fixture
def report(_own_folder):
    return api.build("en", SAMPLE, "out").report.parent


def test_the_pages_need_no_network_and_there_is_none_for_each_verb(report):
    for page in report.glob("*.html"):
        for target in re.findall(r'(?:href|src)="(?!data:)([^"#]+)', page.read_text("utf-8")):
            assert (report / target).is_file()
    assert "http" not in (report / "report.js").read_text("utf-8").replace("http://www.w3.org", "")
    assert len(list(report.rglob("*"))) < 20


@pytest.mark.long
def test_a_build_writes_the_report_again_only_if_it_would_differ(report):
    def is_written():
        before = (report / "index.html").stat().st_mtime_ns
        return api.build(output="out").report.stat().st_mtime_ns != before

    assert not is_written()
    (report / "data/rules.data.js").unlink()
    assert is_written() and not is_written()
    write("out/templates/style.css", '{% include "lexc/style.css" %} body { color: teal }')
    assert is_written() and "teal" in (report / "style.css").read_text("utf-8")


@pytest.mark.long
def test_an_article_and_its_sentences_are_those_of_the_command(report):
    for article in api.articles("out", examples=2):
        (row,) = on_page(report, article.lemma, "articles")
        assert [own["frames"] for own in json.loads(row["patterns"])] == [
            own.frames for own in article.patterns
        ]
        examples = on_page(report, article.lemma, "examples")
        quoted = sorted((e["quoted"], e["sent_id"]) for e in examples if e["quoted"] is not None)
        assert sorted(name for _, name in quoted) == sorted(
            example.sent_id for pattern in article.patterns for example in pattern.examples
        )


@pytest.mark.long
def test_every_entry_and_filler_is_in_the_part_that_its_verb_leads_to(report, monkeypatch):
    def shown():
        tables = ("entries", "articles", "fillers", "sketch")
        return [on_page(report, lemma, table) for lemma in lemmas for table in tables]

    lemmas = sorted(set(api.entries("out", all=True)["lemma"]))
    whole = shown()
    assert sum(map(len, whole[::4])) == len(api.entries("out", all=True))
    monkeypatch.setattr(headwords, "_EXAMPLES_IN_A_PART", 20)
    monkeypatch.setattr(data_files, "_PARTS_AT_ONCE", 3)
    api.report("out")
    assert len(report_data(report, "verbs")["firsts"]) > 6
    assert shown() == whole
    assert all(on_page(report, lemma, "examples") for lemma in lemmas)


@pytest.mark.long
def test_the_fillers_of_many_shards_add_up(monkeypatch):
    for n in range(3):
        write(f"corpus/{n}.conllu", clause("eat", "obj=cake", f"nsubj=cat{n}", times=2 + n))
    monkeypatch.setattr(fillers, "_SHARDS_AT_ONCE", 1)
    report = api.build("ud", "corpus", "out").report.parent
    assert open_version("out").manifest.shards > 1
    (cake,) = on_page(report, "eat", "sketch")[1]["words"]
    assert cake == {"filler": "cake", "count": 9, "log_dice": 14}


def test_attraction_and_sketches_are_those_of_the_commands(report):
    scores = {
        row["lemma"]: round(row["g2"], 2) for row in records(api.attraction("out", "NP V NP"))
    }
    verbs = [row for row in report_data(report, "takers-0")["verbs"] if row["frame"] == "NP V NP"]
    assert len(verbs) > 20 and all(row["g2"] == scores[row["lemma"]] for row in verbs)
    shown = [
        (row["slot"], own["filler"])
        for row in on_page(report, "break", "sketch")
        for own in row["words"]
    ]
    assert shown == [(row["slot"], row["filler"]) for row in records(api.sketch("out", "break"))]


@pytest.mark.long
def test_a_rewritten_word_keeps_what_the_file_had():
    rules = (
        "rewrite up { v -[obj]-> n -[nmod]-> m } => { v -[obl]-> m }\nslot obl { v -[obl]-> arg }"
    )
    corpus = write("c.conllu", sentence("eat/VERB/0/root cake/NOUN/1/obj home/NOUN/2/nmod"))
    api.build(pack(""), corpus, "out", report=False)
    (example,) = on_page(api.build(pack(rules), corpus, "out").report.parent, "eat", "examples")
    assert (example["head"], example["deprel"][2]) == ([0, 1, 1], "obl")
    assert example["original"] == [{"id": 3, "head": 2, "deprel": "nmod", "upos": "NOUN"}]


def test_an_earlier_bilingual_version_has_no_count_for_the_second_packs_predicates():
    api.report(REPOSITORY / "tests/released/bilingual", "site")
    rules = [rule for rule in report_data("site", "rules")["rules"] if rule["kind"] == "predicate"]
    assert {rule["hits"] for rule in rules if rule["name"].startswith("zh/")} == {None}
    assert any(rule["hits"] for rule in rules)


def test_a_template_can_be_overridden_but_runs_no_code(report, lexc):
    block = '{% extends "lexc/index.html" %}{% block content %}TEXT{% endblock %}'
    write("out/templates/index.html", block.replace("TEXT", "{{ verbs | length }} verbs of mine"))
    assert "65 verbs of mine" in api.report("out").read_text("utf-8")
    write("out/templates/index.html", block.replace("TEXT", "{{ manifest.__class__.__mro__ }}"))
    assert "unsafe" in lexc("report", "out", code=2).err


@pytest.mark.long
def test_a_template_of_the_verbs_page_gets_each_verb_and_its_pages_go_with_it(report):
    own = write(
        "out/templates/verb.html",
        '{% extends "lexc/verb.html" %}{% block content %}{{ lemma }}: ',
        '{% for entry in entries %}{{ entry["frame"] }} {{ entry["examples"] | join | safe }}',
        "{% endfor %}{% endblock %}",
    )
    api.report("out")
    (page,) = report.glob("verbs/kick-*.html")
    assert re.search(r"kick: NP V.*<b>kicked</b>", page.read_text("utf-8"))
    own.unlink()
    api.report("out")
    assert list(report.glob("verbs/*")) == []


@pytest.mark.long
def test_a_list_is_made_once_and_only_for_a_template_that_uses_it(report, monkeypatch):
    made = []
    monkeypatch.setattr(template_values, "_rule_examples", lambda _: made.append(1) or "shown")
    write("out/templates/index.html", "No examples, and no link to verbs/.")
    api.report("out")
    assert made == [] and not (report / "verbs").exists()
    write("out/templates/part.html", "{{ examples }}")
    for name in ("index", "rules"):
        write(f"out/templates/{name}.html", '{% include "part.html" %}')
    assert api.report("out").read_text("utf-8") == "shown" and made == [1]


@pytest.mark.long
def test_the_other_templates_get_their_lists(report):
    lists = {
        "frames": "{{ frames[0].frame }} {{ frames[0].verbs | length }} {{ unclassified|length }}",
        "rules": '{{ rules[0].text|highlighted }} {{ examples["predicate verb"][0].html|safe }}',
        "changes": "{{ total }} {{ changes[0].lemma in linked }}"
        " {{ groups[0].routes[0].examples[0].phrases | sentence }}",
    }
    for name, text in lists.items():
        write(f"out/templates/{name}.html", text)
    api.build(write("my.rules", 'import en\nadjunct "all" { v -[obj]-> arg }'), SAMPLE, "out")
    pages = {name: (report / f"{name}.html").read_text("utf-8") for name in lists}
    assert re.fullmatch(r"NP V \d+ \d+", pages["frames"])
    assert '<span class="k">' in pages["rules"] and "<b>" in pages["rules"]
    assert re.match(r"\d+ True <span class=sentence", pages["changes"])
