import json

import polars as pl
import pytest
from scipy import stats

from helpers import clause, counts, on_page, pack, records, write
from lexc import api
from lexc.lexicon.version import open_version
from lexc.model.frame_reader import parse_filter
from lexc.model.frames import Frame
from lexc.valency.filters import refiltered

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


def verdicts(filter="plausible", **verbs):
    """Each verb's frames have a count, or a count and a certainty."""
    rows = [
        (verb, list(map(str, Frame.parse(frame))), *(seen if type(seen) is tuple else (seen, None)))
        for verb, frames in verbs.items()
        for frame, seen in frames.items()
    ]
    schema = {"lemma": str, "slots": list[str], "count": int, "certainty": float}
    entries = pl.DataFrame(rows, schema, orient="row").with_columns(
        verb_count=pl.sum("count").over("lemma"),
        classified=True,
        category=pl.lit("verb"),
        mistakes=0.0,
        mistaken=pl.lit(""),
    )
    judged = refiltered(entries, pl.DataFrame(), parse_filter(filter))
    return {
        (e["lemma"], " ".join(e["slots"])): (e["accepted"], e["reason"]) for e in judged.to_dicts()
    }


def test_a_shape_is_judged_with_all_its_markers_together():
    particles = {f"V RP({word})": 1 for word in ("up", "off", "out", "on")}
    found = verdicts(go={"V": 200, "V S": 1} | particles)
    assert found["go", "V RP(up)"] == (
        True,
        "the verb has this shape in 4 clauses, counting other markers",
    )
    assert found["go", "V S"] == (
        False,
        "its shape could be an accident, and no like verb supports it",
    )
    assert not verdicts("binomial", go={"V": 200} | particles)["go", "V RP(up)"][0]


def test_only_like_verbs_support_a_rare_shape():
    saying = {f"say{n}": {"V S": 40, "V NP": 10} for n in range(25)}
    saying["tell"] = {"V S": 90, "V NP S": 10}
    moving = {f"move{n}": {"V": 45, "V PP": 5} for n in range(25)}
    strays = {"V NP S": 1, "V PP": 1}
    found = verdicts(ask={"V S": 99} | strays, run={"V": 99} | strays, **saying, **moving)
    assert found["ask", "V NP S"] == (True, "a like verb, tell, has this shape")
    assert found["run", "V PP"] == (True, "a like verb, move0, has this shape")
    assert not found["run", "V NP S"][0]
    assert not found["ask", "V PP"][0]


def test_a_verb_does_not_support_itself():
    assert not verdicts(go={"V": 19, "V S": 1})["go", "V S"][0]
    assert not verdicts(go={"V": 19, "V S": 1}, be={"V": 20})["go", "V S"][0]
    assert verdicts(go={"V": 19, "V S": 1}, be={"V": 18, "V S": 2})["go", "V S"][0]


def test_a_rare_marker_needs_the_verb_or_a_like_verb():
    go = {"V": 800, "V PP(to)": 150, "V NP PP(by)": 40}
    go |= {f"V PP({word})": 1 for word in ("by", "via", "of")}
    found = verdicts(go=go, travel={"V": 80, "V PP(via)": 20})
    assert found["go", "V PP(by)"][0]
    assert found["go", "V PP(via)"] == (True, "a like verb, travel, has this frame")
    assert found["go", "V PP(of)"] == (
        False,
        "PP(of) is rare with this verb, and no like verb supports it",
    )


@pytest.mark.parametrize(("times", "is_accepted"), [(1, True), (1000, False)])
def test_noise_does_not_pile_up_into_an_entry(times, is_accepted):
    found = verdicts(
        arrive={"V": 999 * times, "V NP": times}, leave={"V": 80 * times, "V NP": 20 * times}
    )
    assert found["arrive", "V NP"][0] == is_accepted


def test_doubtful_slots_count_for_less():
    common = {"V NP": 2000, "V PP(on)": (15, 0.9), "V NP PP(at) PP(in)": (15, 0.2)}
    found = verdicts(
        put=common,
        rely={"V PP(on)": (1, 0.8)},
        sleep={"V PP(on)": (1, 0.34)},
        wait={"V PP(for)": (2, 0.34)},
    )
    assert {key for key, (is_accepted, _) in found.items() if not is_accepted} == {
        ("put", "V NP PP(at) PP(in)"),
        ("sleep", "V PP(on)"),
    }
    assert found["sleep", "V PP(on)"][1] == "a slot of it may well be an adjunct"


def test_a_tiny_sample_keeps_all_its_frames():
    found = verdicts(sleep={"V PP(on) PP(in)": (1, 0.25), "V": 1})
    assert set(found.values()) == {(True, "the verb is too rare to expect more")}
    assert verdicts() == {}
    assert not verdicts("plausible(error=0.5)", sleep={"V": 1})["sleep", "V"][0]


def test_once_is_the_share_that_a_single_clause_needs():
    verbs = {"snore": {"V": 3, "V S": 1}, "nap": {"V": 4, "V S": 1}, "doze": {"V": 9, "V S": 2}}
    assert all(accepted for accepted, _ in verdicts(**verbs).values())
    found = verdicts("plausible(once=0.25)", **verbs)
    assert {key: why for key, (accepted, why) in found.items() if not accepted} == {
        ("nap", "V S"): "seen only once, and the verb is not rare"
    }


def test_ellipsis_rejects_a_rare_frame_that_is_a_common_one_less_a_slot():
    verbs = {
        "put": {"V NP PP(on)": 50, "V NP PP(in)": 30, "V NP": 9, "V PP(off)": 3, "V": 3},
        "eat": {"V NP": 50, "V": 10},
    }
    assert all(accepted for accepted, _ in verdicts(**verbs).values())
    found = verdicts("plausible(ellipsis=0.2)", **verbs)
    assert {key: why for key, (accepted, why) in found.items() if not accepted} == {
        ("put", "V NP"): "it may be the far commoner V NP PP(on) with a slot left out"
    }


def obliques_lexicon(**options):
    sentences = [
        clause(verb, "nsubj", *dependents, times=times)
        for verb, dependents, times in [
            ("rely", ["obl:on"], 30),
            ("eat", ["obj"], 600),
            ("eat", ["obj", "obl:in"], 9),
            ("eat", ["ccomp"], 5),
            ("eat", ["xcomp"], 1),
            ("talk", ["obl:to", "obl:about"], 3),
            ("snore", [], 1),
        ]
    ]
    api.build("ud", write("c.conllu", *sentences), "out", **options)
    return {(e["lemma"], e["frame"]): e for e in records(api.entries("out", all=True))}


def test_an_entry_has_the_mean_certainty_of_its_clauses():
    entries = obliques_lexicon(report=False)
    chances = [
        slot["probability"]
        for found in records(api.match("ud", "c.conllu"))
        for slot in found["slots"]
        if found["lemma"] == "rely" and slot["type"] == "obl"
    ]
    assert len(chances) == 30
    assert max(chances) < 1
    mean = sum(chances) / 30
    assert entries["rely", "nsubj V obl(on)"]["certainty"] == pytest.approx(mean, abs=0.001)
    assert entries["snore", "nsubj V"]["certainty"] == 1


def test_a_slot_that_a_repair_drops_leaves_no_doubt():
    rules = """
    import ud/grammar/cues
    slot PP candidate { v -[obl]-> arg -[case]-> p } marker p.lemma
    """
    corpus = write("c.conllu", clause("rely", "obl:on"))
    for repair, certainty in (("", 0.5), ('repair "no PP": drop PP in V PP', 1)):
        api.build(pack(rules + repair), corpus, "out", report=False)
        assert api.entries("out")["certainty"].tolist() == [certainty]


def test_the_stored_entries_give_the_same_verdicts_again():
    obliques_lexicon(report=False)
    version = open_version("out")
    settings = parse_filter(version.manifest.filter)
    again = refiltered(version.entries.reverse(), version.pairs, settings).reverse()
    assert settings.name == "plausible"
    assert not again["accepted"].all()
    assert again.select("accepted", "reason").equals(version.entries.select("accepted", "reason"))


def test_an_entry_says_how_well_it_is_attested(lexc):
    entries = obliques_lexicon()
    assert [
        entries[key]["attestation"]
        for key in [("snore", "nsubj V"), ("eat", "nsubj V ccomp"), ("rely", "nsubj V obl(on)")]
    ] == ["seen once", "rare", "well attested"]
    assert {e["attestation"] for (verb, _), e in entries.items() if verb == "talk"} == {
        "seen a few times"
    }
    assert "seen once; accepted: the verb is too rare" in lexc("show", "out", "snore").out
    assert "seen once" in str(on_page("out/report", "snore", "entries"))
    for format in ("text", "csv", "ontolex"):
        assert "seen once" in lexc("export", "out", "--format", format).out
    last = lexc("export", "out", "--format", "jsonl").out.splitlines()[-1]
    assert json.loads(last)["attestation"] == "seen a few times"
