"""After any edits, the next version and its report equal those that are made with no cache."""

import random
import shutil
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

from helpers import REPOSITORY, clause, on_page, pack, records, report_data, write
from lexc import api
from lexc.builds import examples
from lexc.lexicon.version import open_version
from lexc.report import headwords
from lexc.valency import analysis

SAMPLE = REPOSITORY / "lexicons/sample-en/corpus.conllu"
RULES = (
    'adjunct "company" { v -[obl]-> arg -[case]-> [lemma=with] }',
    'adjunct "goal" { v -[obl]-> arg -[case]-> [lemma=to] }',
    "label negated { v -[advmod]-> [lemma=not] }",
    "rewrite plain { v -[iobj]-> n } => { v -[obl]-> n }",
    "rewrite flat { v -[obj]-> n -[nmod]-> m } => { v -[obl]-> m }",
)


@pytest.fixture(autouse=True)
def _small_parts(_own_folder, monkeypatch):
    monkeypatch.setenv("LEXC_CACHE", "cache")
    monkeypatch.setattr(headwords, "_EXAMPLES_IN_A_PART", 20)
    monkeypatch.setattr(analysis, "MIN_CLAUSES", 1)
    monkeypatch.setattr(analysis, "MIN_WORDS", 1)


def edit_rules(chance):
    write("my.rules", *(f"{rule}\n" for rule in chance.sample(RULES, 2)), "import en\n")


def edit_corpus(chance):
    sentences = SAMPLE.read_text("utf-8").strip().split("\n\n")
    write("c.conllu", *(f"{one}\n\n" for one in sentences if chance.random() < 0.9))


def some_entry(chance):
    entries = records(api.entries("out"))
    (entry,) = chance.choices(entries, [entry["count"] + 1 for entry in entries])
    return entry["lemma"], entry["frame"]


def reject(chance):
    api.decide("out", *some_entry(chance), "reject")


def add_entry(chance):
    lemma, _ = some_entry(chance)
    api.decide("out", lemma, "NP V NP PP(beneath)", "accept", new=True)


def gloss(chance):
    api.edit("out", *some_entry(chance), gloss=f"sense {chance.random()}")


def ban(chance):
    lemma, _ = some_entry(chance)
    shown = on_page("out/report", lemma, "examples")
    if shown:
        example = chance.choice(shown)
        api.edit("out", lemma, example["frame"], ban=[example["sent_id"]])


def respell(chance):
    api.edit("out", some_entry(chance)[0], spelling=chance.choice(["give", "new"]) + "n")


def take_out(chance):
    lemma, frame = some_entry(chance)
    shown = [row for row in on_page("out/report", lemma, "examples") if row["frame"] == frame]
    api.edit("out", lemma, frame, misparsed=[row["sent_id"] for row in shown[:1]])


VERDICTS = (reject, add_entry, gloss, ban, respell, take_out)


def contents(lexicon):
    """Return the digests of the latest version's files, and the data of its report."""
    names = (file.name.partition(".")[0] for file in Path(lexicon, "report/data").iterdir())
    data = {name: report_data(Path(lexicon, "report"), name) for name in names}
    return open_version(lexicon).manifest.files, data


def assert_next_version_is_as_a_fresh_one(monkeypatch):
    shutil.rmtree("fresh", ignore_errors=True)
    shutil.copytree("out", "fresh/out", ignore=shutil.ignore_patterns("report"))
    api.build("my.rules", "c.conllu", "out", workers=1)
    files, data = contents("out")
    entries = open_version("out").entries
    shutil.copy("my.rules", "fresh")
    shutil.copy("c.conllu", "fresh")
    with monkeypatch.context() as patch:
        patch.chdir("fresh")
        api.build("my.rules", "c.conllu", "out", workers=1)
        fresh_files, fresh_data = contents("out")
        shutil.rmtree("cache")
        assert_frame_equal(entries, open_version("out").entries, check_exact=True)
    assert files == fresh_files
    assert data.keys() == fresh_data.keys()
    for name in data:
        assert data[name] == fresh_data[name], name


@pytest.mark.long
@pytest.mark.parametrize("seed", range(6))
def test_a_version_and_its_report_after_random_edits(seed, monkeypatch):
    chance = random.Random(seed)
    edit_rules(chance)
    edit_corpus(chance)
    api.build("my.rules", "c.conllu", "out", workers=1)
    edits = [edit_rules, edit_corpus, *VERDICTS, reject]
    for edit in chance.sample(edits, len(edits)) if seed else (reject, edit_rules):
        edit(chance)
        assert_next_version_is_as_a_fresh_one(monkeypatch)


def stamps_of_parts():
    return {file.name: file.stat().st_mtime_ns for file in Path("out/report/data").glob("verbs-*")}


@pytest.mark.long
def test_a_verdict_chooses_no_examples_and_writes_only_its_headwords_part(monkeypatch):
    api.build("en", SAMPLE, "out")
    before = stamps_of_parts()
    api.edit("out", "break", "NP V NP", gloss="to smash")
    monkeypatch.delattr(examples, "best_examples")
    assert api.build(output="out").version == 2
    assert len(before) > 6
    assert len(before.items() - stamps_of_parts().items()) == 1
    assert "to smash" in on_page("out/report", "break", "articles")[0]["patterns"]


def test_a_verdict_reaches_the_page_of_another_word(monkeypatch):
    monkeypatch.setattr(headwords, "_EXAMPLES_IN_A_PART", 1)
    write("c.conllu", clause("rendre", "obj"), clause("se'rendre", "obj"))
    api.build(pack("slot O { v -[obj]-> arg }\nfilter none"), "c.conllu", "out")
    assert [link["other"] for link in on_page("out/report", "rendre", "links")] == ["se'rendre"]
    api.decide("out", "se'rendre", "V O", "reject")
    api.build(output="out")
    assert not on_page("out/report", "rendre", "links")


@pytest.mark.parametrize(
    "damaged",
    ["out/report/data/*", "out/v1/examples/*", "out/v1/*.json", "out/store/*", "cache/results/*"],
)
@pytest.mark.long
def test_nothing_damaged_is_taken_over(damaged, monkeypatch):
    write("c.conllu", clause("eat", "obj", times=2), clause("go", "nsubj"))
    pack("slot o { v -[obj]-> arg }\nfilter none", "my.rules")
    monkeypatch.setattr(headwords, "_EXAMPLES_IN_A_PART", 1)
    api.build("my.rules", "c.conllu", "out")
    api.decide("out", "go", "V", "reject")
    files = list(Path().glob(damaged))
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:-9])
    assert_next_version_is_as_a_fresh_one(monkeypatch)
    assert open_version("out").is_sound()
