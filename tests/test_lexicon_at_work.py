"""`annotate`, `attest` and `features --frames` with a lexicon."""

import csv
from pathlib import Path

import openpyxl
import pytest

from helpers import clause, counts, records, sentence, write
from lexc import api
from lexc.errors import LexcError

RULES = """
import ud
sense depend rely { filled(nsubj, _) }
  roles nsubj:Theme V obl:Source
"""
CORPUS = [
    clause("depend", "nsubj", "obl:on", times=12),
    clause("depend", "nsubj", "obl:of"),
    clause("eat", "nsubj", "obj", times=12),
    clause("eat", "nsubj", "obj==cmd"),
    clause("eat", "nsubj", times=3),
    clause("drink", "nsubj", "obj", times=10),
    clause("sleep", "nsubj", times=2),
]
TABLE = """My verbs

id;Verb;frame;count;gloss
007;Eat;nsubj V obj;5;to  feed
008;depend;NSUBJ V obl (on|upon);;
009;depend;nsubj V ccomp;;
010;zorch;nsubj V obj;;
011;eat;vt + dat;;
"""


def as_arguments(text):
    return text.replace("\tobl\t", "\tobl:arg\t")


@pytest.fixture(autouse=True)
def _lexicon(_own_folder):
    corpus = write("corpus.conllu", as_arguments("".join(CORPUS)))
    api.build(write("test.rules", RULES), corpus, "out", report=False)


def unknown(*clauses):
    found = api.annotate("out", write("new.conllu", *clauses), unknown=True)
    return [(r["lemma"], r["frame"], r["problem"], r["nearest"]) for r in records(found)]


def test_the_corpus_comes_back_with_frames_senses_and_roles(lexc):
    text = as_arguments(clause("depend", "nsubj=it", "obl:on=you"))
    text = "# note = kept\n" + text.replace("root\t_\t_", "root\t_\tSense=mine|Gloss=x")
    write("new.conllu", text, sentence("oh/INTJ/0/root").replace("\t_\n", "\tSense=mine\n"))
    lexc("annotate", "out", "new.conllu", "-o", "done.conllu")
    done = Path("done.conllu").read_text()
    lines = [line.rpartition("\t") for line in done.splitlines()]
    assert [misc for _, tab, misc in lines if tab] == [
        *("Gloss=x|Frame=nsubj V obl(on)|Sense=rely", "Role1=Theme", "Role1=Source"),
        *("_", "Sense=mine"),
    ]
    before = Path("new.conllu").read_text().splitlines()
    assert [line[0] or line[2] for line in lines] == [line.rsplit("\t", 1)[0] for line in before]
    assert api.annotated_conllu("out", "done.conllu") == done


def test_unlicensed_clauses_come_with_the_nearest_pattern_and_rare_verbs_last():
    found = unknown(
        clause("sleep", "nsubj", "obj"),
        clause("drink", "nsubj", "ccomp"),
        clause("eat", "nsubj", "obj"),
        as_arguments(clause("depend", "nsubj", "obl:of")),
    )
    assert found == [
        ("depend", "nsubj V obl(of)", "the verb has this frame only once", "nsubj V obl(on)"),
        ("drink", "nsubj V ccomp", "the verb never has this frame", "nsubj V obj"),
        ("sleep", "nsubj V obj", "the verb is too rare to judge", "nsubj V"),
    ]


def test_a_wrong_marker_is_found_where_it_passes_for_an_adjunct():
    times = (clause(verb, "nsubj", "obl:during", times=20) for verb in ("nap", "hum", "yawn"))
    write(
        "corpus.conllu", as_arguments("".join(CORPUS)), clause("depend", "nsubj", times=3), *times
    )
    api.build(output="out", report=False)
    problem = "the verb hardly ever has obl(during), even as an adjunct"
    found = unknown(clause("depend", "nsubj", "obl:during"))
    assert found == [("depend", "nsubj V", problem, "nsubj V obl(on)")]


@pytest.mark.parametrize(("with_slot", "is_listed"), [(10, False), (40, True)])
def test_a_usual_adjunct_is_listed_only_if_the_verb_seldom_lacks_its_slot(with_slot, is_listed):
    focus = as_arguments(clause("focus", "nsubj", "obl:on", times=with_slot))
    verbs = ("nap", "hum", "yawn")
    times = (clause(verb, "nsubj", "obl:during", times=20) for verb in verbs)
    write("corpus.conllu", focus, clause("focus", "nsubj", "obl:during", times=3), *times)
    api.build(output="out", report=False)
    problem = "the verb seldom lacks a slot, and obl(during) stands in its place"
    found = unknown(clause("focus", "nsubj", "obl:during"))
    assert found == [("focus", "nsubj V", problem, "nsubj V obl(on)")] * is_listed


def test_verdicts_decide_what_is_licensed(lexc):
    api.decide("out", "eat", "nsubj V", "reject")
    api.decide("out", "depend", "nsubj V obl(of)", "accept")
    found = unknown(clause("eat", "nsubj"), as_arguments(clause("depend", "nsubj", "obl:of")))
    assert found == [("eat", "nsubj V", "the lexicographer has rejected this frame", "nsubj V obj")]
    assert (
        "nearest: nsubj V obj  13 of 16" in lexc("annotate", "out", "new.conllu", "--unknown").out
    )
    assert unknown(clause("drink", "nsubj", "obj")) == []


def test_a_table_comes_back_as_it_was_with_counts(lexc):
    write("mine.csv", TABLE)
    assert "1: `vt` is no slot" in lexc("attest", "out", "mine.csv", "-o", "new.csv").out
    rows = list(csv.reader(Path("new.csv").read_text("utf-8-sig").splitlines(), delimiter=";"))
    written = [line.split(";") for line in TABLE.splitlines()]
    assert [row[: len(own)] for row, own in zip(rows, written, strict=True)] == written
    assert [row[5:8] for row in rows[2:]] == [
        ["lexc count", "verb count", "status"],
        ["13", "16", "attested"],
        ["12", "13", "attested"],
        ["0", "13", "not attested"],
        ["0", "0", "verb not in the corpus"],
        ["", "", "not read: `vt` is no slot of this lexicon"],
    ]
    assert rows[4][9].startswith("depend [nsubj")
    missing = csv.reader(Path("new-missing.csv").read_text("utf-8-sig").splitlines())
    assert [(*row[:3], row[4]) for row in missing][1:] == [
        ("eat", "nsubj V", "3", "this frame"),
        ("depend", "nsubj V obl(of)", "1", "this frame"),
        ("drink", "nsubj V obj", "10", "the verb"),
        ("sleep", "nsubj V", "2", "the verb"),
    ]
    with pytest.raises(LexcError, match="is also an input"):
        api.attest("out", "mine.csv", "mine.csv")


def test_a_workbook_keeps_its_cells_and_tabs_and_text_stays_text():
    workbook = openpyxl.Workbook()
    for row in (["id", "verb"], [7, "eat"], ["=1+1", "sleep"]):
        workbook.active.append(row)
    workbook.active["A2"].number_format = "000"
    workbook.create_sheet("Notes")
    workbook.save("mine.xlsx")
    write("corpus.conllu", *CORPUS[1:-1], sentence("=x/VERB/0/root/sleep I/PRON/1/nsubj"))
    api.build(output="out", report=False)
    api.attest("out", "mine.xlsx", "new.xlsx")
    found = openpyxl.load_workbook("new.xlsx")
    sheet = found.active
    assert (sheet["A2"].number_format, sheet["A3"].value, sheet["C2"].value) == ("000", "=1+1", 16)
    assert (sheet["G3"].value, sheet["G3"].data_type) == ("=x [I]", "s")
    assert found.sheetnames[1:] == ["Notes"]
    api.attest("out", write("mine.tsv", "verb\nsleep\n"), "new.tsv")
    assert "\t'=x [I]\t" in Path("new.tsv").read_text()


def test_correspondences_map_whole_frames_and_single_slots():
    write("mine.tsv", "verb\tframe\ndepend\tprep(on)\neat\tamb\neat\tO V S\neat\tS V O\neat\tx\n")
    rows = ("prep(*),nsubj V obl(*)", "amb,nsubj V; nsubj V obj", "S,nsubj", "O,obj")
    write("map.csv", "\n".join(["dictionary,lexc", *rows]))
    found = api.attest("out", "mine.tsv", correspondences="map.csv")
    assert found.table["count"].tolist()[:4] == [12, 16, 0, 13]
    assert found.problems == {"`x` is no slot of this lexicon": 1}


def test_senses_are_counted_if_the_lexicon_has_them():
    found = api.attest("out", write("mine.csv", "verb,sense\ndepend,rely\ndepend,hang\n"))
    assert found.table["count"][0] == 13
    assert found.table["status"][1].startswith("not read: the lexicon has no such sense")


def test_rows_become_entries_in_one_step_and_verdicts_stand():
    api.decide("out", "depend", "nsubj V obl(on)", "reject")
    assert api.attest("out", write("mine.csv", TABLE), accept=True).accepted == 3
    api.build(output="out", report=False)
    entries = counts("out")
    assert (entries["zorch", "nsubj V obj"], entries["depend", "nsubj V ccomp"]) == (0, 0)
    assert ("depend", "nsubj V obl(on)") not in entries
    assert [verdict.gloss for verdict in api.verdicts("out") if verdict.gloss] == ["to feed"]
    assert api.attest("out", "mine.csv", accept=True).accepted == 0


def test_frame_features_follow_the_review(lexc):
    api.decide("out", "depend", "nsubj V obl(of)", "reject")
    api.edit("out", "eat", "nsubj V", merge="nsubj V obj")
    rows = {row["verb"]: row for row in records(api.features("out", frames=True))}
    assert (rows["depend"]["freq"], rows["depend"]["frame:nsubj V obl(on)"]) == (12, 1)
    assert rows["eat"]["frame:nsubj V obj"] == 1
    assert "name a corpus" in lexc("features", "out", code=2).err


def test_like_verbs_have_the_same_shapes(lexc):
    assert api.like_verbs("out", "drink") == ["eat", "depend"]
    assert lexc("show", "out", "drink", "--like").out.endswith("Like verbs\n  eat, depend\n")
