import pytest
from scipy import stats

from helpers import clause, counts, pack, records, write
from lexc import api

RULES = """
order declared
slot A { v -[nsubj]-> arg }
slot B { v -[obj]-> arg }
slot C { v -[iobj]-> arg }
slot D { v -[xcomp]-> arg }
frame a = V A:Theme; frame b = V B:Theme; frame c = V C:Theme; frame d = V D:Theme
alternation ab: a <-> b
alternation bc: c <-> b
"""
RELATIONS = {"A": "nsubj", "B": "obj", "C": "iobj", "D": "xcomp"}


def accepted(filter, **verbs):
    sentences = [
        clause(verb, RELATIONS[slot], times=count)
        for verb, frames in verbs.items()
        for slot, count in frames.items()
    ]
    api.build(pack(RULES), write("c.conllu", *sentences), "out", filter=filter, report=False)
    return "".join(sorted(frame[-1] for lemma, frame in counts("out") if lemma == "go"))


@pytest.mark.parametrize(
    ("filter", "frames"),
    [
        ("none", "ABCD"),
        ("frequency(min_share=0.05)", "AB"),
        ("frequency(min_share=0.051)", "A"),
        ("frequency(min_share=0, min_count=4)", "ABD"),
        # C is reached only through B, and D alternates with nothing.
        ("diathesis(high=0.2, low=0.002)", "ABC"),
        ("diathesis(high=0.2, low=0.01)", "AB"),
        ("diathesis(high=0.2, low=0.05)", "A"),
    ],
)
def test_thresholds(filter, frames):
    assert accepted(filter, go={"A": 90, "B": 5, "C": 1, "D": 4}) == frames


def test_an_entry_says_why_it_was_accepted():
    accepted("diathesis", go={"A": 90, "B": 5, "C": 1})
    assert [entry["reason"] for entry in records(api.entries("out"))] == [
        "share over 20%",
        "share over 0.2%, and alternates with V A (ab)",
        "share over 0.2%, and alternates with V B (bc)",
    ]


def test_the_binomial_test():
    assert stats.binom.sf(3, 100, 0.01) < 0.05 < stats.binom.sf(2, 100, 0.01)
    assert accepted("binomial(error=0.01)", go={"A": 93, "B": 4, "C": 3}) == "AB"


def test_the_likelihood_ratio_keeps_what_is_special_to_a_verb():
    assert accepted("likelihood", go={"A": 40, "B": 10}, be={"A": 200, "B": 2}) == "B"


def test_intervals_narrow_with_evidence():
    accepted("none", go={"A": 3}, be={"A": 300, "B": 100})
    entries = records(api.entries("out"))
    for entry in entries:
        wanted = stats.binomtest(entry["count"], entry["verb_count"]).proportion_ci(method="wilson")
        assert (entry["share_low"], entry["share_high"]) == pytest.approx(wanted, abs=1e-5)
    assert entries[-1]["share_low"] < 0.5
