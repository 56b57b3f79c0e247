"""Groups, attraction and sketches, against SciPy and against sums done by hand."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from helpers import clause, pack, records, sentence, write
from lexc import api

RULES = """
order declared
slot obj { v -[obj]-> arg }
slot iobj { v -[iobj]-> arg }
slot PP { v -[obl]-> arg -[case]-> p } marker p.lemma
frame double = V obj iobj
frame other = V obj? PP?
"""
NEWS = (
    clause("give", "obj=rise", "obl:to", times=18)
    + clause("give", "obj=book", "iobj", times=6)
    + clause("see", "obj=book", times=10)
    + clause("see", times=5)
)
TALK = (
    clause("give", "obj=rise", "obl:to=it", times=4)
    + clause("give", "obj=hand", "iobj", times=20)
    + clause("see", "obj=it", times=9)
    + clause("see", "nsubj", times=6)
    + clause("tell", "obj=story", "iobj", times=3)
    + clause("tell", "obj=book", times=2)
)


@pytest.fixture(autouse=True)
def _lexicon():
    write(
        "c.conllu",
        "# newdoc\n# meta::genre = news\n",
        NEWS,
        "# newdoc\n# meta::genre = talk\n",
        TALK,
    )
    api.build(pack(RULES), "c.conllu", "out", by="meta.genre", report=False)


def test_attraction_agrees_with_scipy():
    found = api.attraction("out", "V obj iobj").set_index("lemma")
    assert found.index.tolist() == ["give", "tell", "see"]
    table, give = np.array([[26, 22], [3, 32]]), found.loc["give"]
    test = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood")
    assert (give["observed"], give["total"]) == (26, 48)
    assert give["expected"] == pytest.approx(test.expected_freq[0, 0])
    assert give["g2"] == pytest.approx(test.statistic)
    assert give["p"] == pytest.approx(stats.fisher_exact(table).pvalue)
    odds = stats.contingency.odds_ratio(table, kind="sample").statistic
    assert give["log_odds"] == pytest.approx(math.log(odds))
    assert give["delta_p_frame"] == pytest.approx(26 / 48 - 3 / 35)
    assert give["delta_p_verb"] == pytest.approx(26 / 29 - 22 / 54)
    assert found.loc["see", "g2"] < 0
    assert math.isfinite(found.loc["see", "log_odds"])


def test_a_family_or_a_frame_without_markers_can_be_named(lexc):
    assert api.attraction("out", "double").equals(api.attraction("out", "V obj iobj"))
    assert api.attraction("out", "V obj PP").equals(api.attraction("out", "V obj PP( to )"))
    assert "did you mean `double`" in lexc("attraction", "out", "duble", code=2).err


def test_two_frames_are_compared_on_their_own_clauses(lexc):
    found = api.attraction("out", "V obj iobj", "V obj PP(to)").set_index("lemma")
    assert found["prefers"].to_dict() == {"tell": "V obj iobj", "give": "V obj PP(to)"}
    assert found.loc["tell", "p"] == pytest.approx(stats.fisher_exact([[3, 0], [26, 22]]).pvalue)
    assert "share clauses" in lexc("attraction", "out", "other", "V obj", code=2).err


def test_the_verb_that_differs_comes_first_with_a_sentence_from_each_side():
    give, see = records(api.compare("out"))
    table = [[18, 4], [6, 20]]
    assert give["chi2"] == pytest.approx(stats.chi2_contingency(table, correction=False).statistic)
    assert 0.5 < give["effect"] < stats.contingency.association(table)
    assert (give["significant"], see["significant"], see["effect"]) == (True, False, 0)
    assert (give["frame"], give["group"], give["share"]) == ("V obj PP(to)", "news", 0.75)
    assert (give["other_frame"], give["other_group"]) == ("V obj iobj", "talk")
    assert "rise" in give["example"]
    assert "hand" in give["other_example"]


def test_a_difference_that_lies_in_small_groups_has_a_sentence_from_one():
    uses = {"a": clause("run", "obj", times=30), "b": clause("run", "obj", times=10)}
    uses |= {name: clause("run", "ccomp", times=2) for name in "cdef"}
    texts = (f"# newdoc\n# meta::genre = {name}\n{text}" for name, text in uses.items())
    api.build("ud", write("small.conllu", *texts), "small", by="meta.genre", report=False)
    (run,) = records(api.compare("small"))
    assert (run["share"], run["other_share"], run["other_frame"]) == (1, 0, "nsubj V ccomp")
    assert "ccomp" in run["other_example"]


def test_one_verbs_frames_in_every_group(lexc):
    found = api.compare("out", "give").set_index(["frame", "group"])["count"].to_dict()
    assert found == {
        ("V obj iobj", "news"): 6,
        ("V obj iobj", "talk"): 20,
        ("V obj PP(to)", "news"): 18,
        ("V obj PP(to)", "talk"): 4,
    }
    assert "news 24 25% 75%+" in " ".join(lexc("compare", "out", "give").out.split())
    assert lexc("compare", "out", "--format", "csv").out.startswith("lemma,category,count,")
    assert "did you mean `talk`" in lexc("compare", "out", "--between", "news,tlak", code=2).err
    assert api.compare("out", between=["news"]).empty


@pytest.mark.long
def test_two_corpora_are_compared_and_nothing_is_called_added(lexc):
    for genre in ("news", "talk"):
        api.build("test.rules", "c.conllu", genre, where=f"meta.genre = {genre}", report=False)
    shown = lexc("diff", "news", "talk").out
    assert "75% in news, 17% in talk" in shown
    assert not {"added", "removed", "gained", "lost"} & {*shown.split()}
    assert "--by meta.genre" in lexc("compare", "news", code=2).err


def test_a_sketch_scores_fillers_by_log_dice(lexc):
    found = api.sketch("out", "give").set_index(["slot", "filler"])
    assert found.loc["obj"].index.tolist() == ["rise", "hand", "book"]
    book = found.loc["obj", "book"]
    assert book["log_dice"] == pytest.approx(14 + math.log2(2 * 6 / (48 + 18)))
    assert book["example"].startswith("give book")
    assert set(api.sketch("out", "give", frame="V obj PP(to)")["slot"]) == {"obj", "PP(to)"}
    assert "give [rise]" in lexc("sketch", "out", "give").out


def test_two_sketches_show_which_word_a_filler_goes_with():
    found = api.sketch("out", "give", "see").query("slot == 'obj'")
    sides = dict(zip(found["filler"], found["goes_with"], strict=True))
    assert sides == {"rise": "give", "hand": "give", "book": "both", "it": "see"}


def test_a_sketch_outlives_its_corpus(lexc):
    Path("c.conllu").unlink()
    shown = lexc("sketch", "out", "tell")
    assert "only some fillers have a sentence" in shown.err
    assert "tell [story]" in shown.out


@pytest.mark.long
def test_a_query_finds_the_arguments_that_the_rules_recover(lexc):
    corpus = write(
        "d.conllu",
        sentence("books/NOUN/3/nsubj:pass/book were/AUX/3/aux:pass/be read/VERB/0/root"),
        sentence("read/VERB/0/root the/DET/3/det book/NOUN/1/obj"),
        sentence("book/NOUN/0/root that/PRON/4/obj I/PRON/4/nsubj read/VERB/1/acl:relcl"),
    )
    by = ["o.lemma", "order(v, o)", "distance(v, o)"]
    found = api.query("filled(object, o)", corpus, by=by, rules="en")[by].to_numpy().tolist()
    assert sorted(found) == [["book", "o v", 2], ["book", "o v", 3], ["book", "v o", 2]]
    counted = lexc("query", "v -[obj]-> o", corpus, "--by", "order(o, v),distance").out
    assert "2 matches in 2 groups" in counted
    assert "--rules" in lexc("query", "filled(object, o)", corpus, code=2).err
