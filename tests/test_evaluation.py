import json
import tarfile
from pathlib import Path

import pytest
from scipy.spatial.distance import jensenshannon

from helpers import clause, pack, records, sentence, write
from lexc import api
from lexc.evaluation.gold import read_gold
from lexc.model.frames import Frame, Slot

RULES = """
order subject V object oblique
slot subject as NP { v -[nsubj]-> arg }
slot object as NP { v -[obj]-> arg }
adjunct "time" { v -[obl]-> arg [lemma=noon] }
slot oblique as PP { v -[obl]-> arg -[case]-> p } marker p.lemma
constraint "a subject": count(NP) >= 1
filter frequency(min_share=0.15)
"""
GOLD = "verb,frame,count\ngive,NP V NP,5\ngive,NP V,3\ngive,NP V NP NP,2\nsleep,NP V,9\n"


@pytest.fixture(autouse=True)
def _lexicon(_own_folder):
    write(
        "corpus.conllu",
        clause("give", "nsubj", "obj", times=6),
        clause("give", "nsubj", "obj", "obl:to", times=2),
        clause("give", "nsubj", "obj", "obl:at"),
        clause("give", "nsubj"),
        clause("eat", "nsubj", "obj", times=9),
        clause("rain"),
    )
    api.build(pack(RULES), "corpus.conllu", "out", report=False)


def test_scores_cover_the_verbs_that_both_sides_have(lexc):
    scores = json.loads(lexc("eval", "out", write("gold.csv", GOLD), "--format", "json").out)
    misses = [(miss["error"], miss["frame"], miss["reason"]) for miss in scores.pop("misses")]
    assert scores == pytest.approx(
        {
            **{"verbs": 1, "accepted": 2, "gold": 3, "precision": 1 / 2, "coverage": 0.5},
            **{"absolute_recall": 1 / 3, "relative_recall": 1 / 2},
            **{"absolute_f": 0.4, "relative_f": 0.5, "wrong": 1, "missed": 2},
            "distance": jensenshannon([6, 2, 0, 0], [5, 0, 3, 2], base=2) ** 2,
        }
    )
    assert misses == [
        ("missed", "NP V", "share under 15%"),
        ("wrong", "NP V NP PP(to)", "share at least 15%"),
        ("missed", "NP V NP NP", "never seen"),
    ]


def test_a_gold_standard_in_another_notation_draws_a_warning(lexc):
    assert "never has: `SUBJ`" in lexc("eval", "out", write("g.csv", "verb,frame\ngive,SUBJ V")).err


def test_markers_can_be_ignored():
    gold = write("gold.tsv", "verb\tframe\ngive\tNP V NP PP(out of)\n")
    assert api.evaluate("out", gold).scores.absolute_recall == 0
    scores = api.evaluate("out", gold, ignore_markers=True).scores
    assert (scores.absolute_recall, scores.distance) == (1, None)


def test_filters_are_compared_in_a_table_and_a_plot():
    table = api.compare_filters("out", write("gold.csv", GOLD), plot="filters.svg")
    assert table.set_index("filter").loc["none", ["accepted", "relative_recall"]].tolist() == [4, 1]
    assert "type precision" in Path("filters.svg").read_text()


@pytest.mark.filterwarnings("ignore:.*slot types")
def test_verbnet_subclasses_inherit_frames():
    frames = '<FRAMES><FRAME><DESCRIPTION primary="{}"/></FRAME></FRAMES>'.format
    write(
        "verbnet/give.xml",
        f'<VNCLASS><MEMBERS><MEMBER name="eat"/></MEMBERS>{frames("NP V NP PP.recipient")}',
        '<SUBCLASSES><VNSUBCLASS><MEMBERS><MEMBER name="give"/><MEMBER name="give_up"/></MEMBERS>',
        f"{frames('NP V how S_INF')}</VNSUBCLASS></SUBCLASSES></VNCLASS>",
    )
    with tarfile.open("verbnet.tar.gz", "w:gz") as archive:
        archive.add("verbnet")
    for source in ("verbnet", "verbnet/give.xml", "verbnet.tar.gz"):
        misses = records(api.evaluate("out", source).misses.query("error == 'missed'"))
        assert {f"{miss['lemma']} {miss['frame']}" for miss in misses} == {
            *("eat NP V NP PP", "give NP V WH-TO-VP"),
            *("give NP V NP PP RP", "give NP V WH-TO-VP RP"),
        }


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gold.csv", "verb,frame\ngive,NP_NP\n", "gold.csv:2: the frame `NP_NP` has no `V`"),
        ("gold.csv", "verb;frame;count\ngive;NP V;1.204\n", "not a whole number"),
        ("gold.csv", "verb,frame\nsleep,NP V\n", "none of the gold standard's verbs"),
        ("gold.csv", "word,scf\n", "no header row"),
        ("gold.csv", "verb,frame\n", "a header and no rows"),
        ("gold.csv", "verb,frame\ngive\0,NP V\n", "gold.csv:2: a cell holds an invisible"),
        ("gold.xml", "<VNCLASS>", "not well-formed"),
        ("gold.tgz", "nothing", "damaged"),
        ("gold.docx", "PK", "no gold standard that lexc reads"),
    ],
)
def test_a_bad_gold_standard(lexc, name, content, message):
    assert message in lexc("eval", "out", write(name, content), code=2).err


def test_each_rules_precision_on_gold_arguments():
    words = "We/PRON/2/nsubj ate/VERB/0/root in/ADP/4/case town/NOUN/2/obl noon/NOUN/2/obl"
    roles = ["_\tARG0", "eat.01\tV", "_\t_", "_\tARGM-LOC", "_\tARGM-TMP"]
    lines = [
        f"{line}\t{role}\n" for line, role in zip(sentence(words).split("\n"), roles, strict=False)
    ]
    gold = write("gold.conllu", clause("eat", "obj"), "# sent_id = a\n", *lines)
    table = records(api.evaluate_rules("test.rules", gold))
    assert {row["rule"]: row["precision"] for row in table} == {
        "subject": 1,
        "oblique": 0,
        "time": 1,
    }


def test_induced_frames_are_rules_that_give_the_reported_coverage(lexc):
    printed = lexc("induce", "test.rules", "corpus.conllu", "--coverage", "0.9").out
    assert "2 frames cover 90.0% of 20 clauses; constraints reject 1" in printed
    summary = api.build(pack(RULES + printed), "corpus.conllu", "out", report=False).summary
    assert (summary.unclassified, summary.rejected) == (1, 1)


def test_spacing_and_case_in_a_gold_frame_do_not_matter_and_order_is_pointed_out():
    gold = write("gold.csv", "verb,frame\ngive,np V  Np\ngive,V NP\n")
    reasons = api.evaluate("out", gold).misses.set_index("frame")["reason"]
    assert "NP V NP" not in reasons
    assert reasons["V NP"] == "never seen in this order; the lexicon has NP V"
    assert Frame.parse("NP V PP ( out of )") == (Slot("NP"), Slot("V"), Slot("PP", "out of"))


@pytest.mark.long
@pytest.mark.parametrize(
    ("member", "frame", "entry"),
    [
        ("look_after", "NP V NP", "look NP V PP"),
        ("look_after", "NP V PP.theme", "look NP V PP"),
        ("consist_of", "NP V NP", "consist NP V PP"),
        ("call_on", "NP V NP S_ING", "call NP V PP VPING"),
        ("turn-on", "NP V NP.patient", "turn NP V NP RP"),
        ("spring up", "NP V", "spring NP V RP"),
        ("break_apart", "NP V NP apart", "break NP V NP RP"),
        ("go_over", "NP V NP", "go NP V PP"),
        ("go_over", "NP V", "go NP V RP"),
        ("move_in_on", "NP V NP", "move NP V RP PP"),
        ("get_hold_of", "NP V NP", "get NP V NP PP"),
        ("kick_the_bucket", "NP V", "kick NP V NP"),
        ("stir-fry", "NP V NP", "stir-fry NP V NP"),
    ],
)
def test_a_verbnet_member_of_several_words(member, frame, entry):
    members = f'<VNCLASS><MEMBERS><MEMBER name="{member}"/></MEMBERS>'
    frames = f'<FRAMES><FRAME><DESCRIPTION primary="{frame}"/></FRAME></FRAMES></VNCLASS>'
    [(verb, shape, _)] = read_gold(write("class.xml", members, frames)).frames.rows()
    assert [verb, *shape.split()] == entry.split()


def test_propbanks_layout_outside_english_with_an_older_scheme(lexc):
    words = sentence("We/PRON/2/nsubj try/VERB/0/root eat/VERB/2/xcomp cake/NOUN/3/dobj")
    columns = ["_ _ A0 _", "Y try.01 _ _", "Y eat.01 A1 _", "_ _ _ A1"]
    lines = [
        "\t".join([*line.split("\t")[:8], *own.split()]) + "\n"
        for line, own in zip(words.split("\n"), columns, strict=False)
    ]
    gold = write("gold.conllu", "# sent_id s1\n", *lines)
    printed = lexc("eval", "test.rules", gold, "--scheme", "ud1", "--format", "json").out
    scores = {(row["rule"], row["words"], row["precision"]) for row in json.loads(printed)["rules"]}
    assert scores == {("subject", 1, 1), ("object", 1, 1)}
    assert "gold corpus" in lexc("eval", "out", "out", "--scheme", "ud1", code=2).err
