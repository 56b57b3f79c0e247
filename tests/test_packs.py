from itertools import takewhile

import pytest

from helpers import REPOSITORY, clause, counts, records, write
from lexc import api
from lexc.model.packs import bundled_packs

CORE = ("nsubj", "csubj", "obj", "iobj", "ccomp", "xcomp")
SAMPLES = sorted(path.name for path in REPOSITORY.glob("lexicons/sample-*"))


def build_sample(language):
    corpus = REPOSITORY / f"lexicons/sample-{language}/corpus.conllu"
    return api.build(language, corpus, report=False)


@pytest.mark.mostly_long
@pytest.mark.parametrize("name", bundled_packs())
def test_every_rule_has_a_passing_test_and_a_near_miss(name):
    assert api.check(name) == []
    tested = api.run_tests(name)
    assert [outcome for outcome in tested.outcomes if outcome.failed] == []
    assert (tested.without_test, tested.without_near_miss) == ([], [])


@pytest.mark.mostly_long
@pytest.mark.parametrize("sample", SAMPLES)
def test_a_pack_classifies_its_whole_sample(sample):
    language = sample.removeprefix("sample-")
    summary = build_sample(language).summary
    assert summary.found > 50
    if api.compile(language).frames:
        assert summary.unclassified == summary.rejected == 0
        return
    # Without an inventory no clause can be unclassified, but an argument can be overlooked.
    corpus = REPOSITORY / f"lexicons/{sample}/corpus.conllu"
    lines = corpus.read_text("utf-8").split("\n")
    for found in records(api.match(language, corpus)):
        words = [line.split("\t") for line in takewhile(bool, lines[found["line"] - 1 :])]
        own = [word for word in words if word[6:7] == [str(found["id"])]]
        core = {int(word[0]) for word in own if word[7].partition(":")[0] in CORE}
        assert core <= {taken["id"] for taken in (*found["slots"], *found["adjuncts"])}


def obliques_of_many_verbs(*markers):
    """Each verb has each of the markers now and then, so none of them says much about a verb."""
    return [
        clause(f"verb{number}", "nsubj", "obj", *obliques, times=3)
        for number in range(10)
        for obliques in ([], [], *([f"obl:{marker}"] for marker in markers))
    ]


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    ("language", "verb", "selected", "free", "frame"),
    [
        ("en", "meditate", "on", ("in", "during"), "NP V PP(on)"),
        ("de", "plädieren", "für", ("in", "während"), "NP(Nom) V PP(für+Acc)"),
        ("hu", "érdeklődik", "iránt", ("mellett", "mögött"), "NP(Nom) V PP(iránt)"),
    ],
)
def test_the_evidence_decides_what_no_list_covers(language, verb, selected, free, frame):
    own = clause(verb, "nsubj", f"obl:{selected}", times=12)
    clauses = api.match(language, write("corpus.conllu", own, *obliques_of_many_verbs(*free)))
    assert set(clauses.query("lemma == @verb")["frame"]) == {frame}
    assert not clauses.query("lemma != @verb")["frame"].str.contains("PP").any()


def test_english_alternations_are_told_apart_by_their_fillers():
    found = records(api.alternations(build_sample("en").lexicon))
    assert {(row["lemma"], row["alternation"]) for row in found} == {
        *[(verb, "dative") for verb in ("give", "send", "show")],
        *[(verb, "benefactive") for verb in ("bake", "buy")],
        *[(verb, "causative") for verb in ("break", "melt", "open")],
        *[(verb, "locative") for verb in ("load", "spray")],
        ("kick", "conative"),
        ("eat", "object-drop"),
    }


def test_roles_follow_the_verbs_class():
    entries = api.entries(build_sample("en").lexicon).set_index(["lemma", "frame"])["roles"]
    assert entries["eat", "NP V NP"] == ["Agent", None, "Theme"]
    assert entries["see", "NP V NP"] == ["Experiencer", None, "Stimulus"]
    assert entries["frighten", "NP V NP"] == ["Stimulus", None, "Experiencer"]
    assert entries["call", "NP V NP NP(pred)"] == ["Agent", None, "Theme", "Attribute"]


def test_a_chinese_entry_has_the_union_of_its_labels():
    lexicon = build_sample("zh").lexicon
    entry = api.entries(lexicon).set_index(["lemma", "frame"]).loc["吃", "NP V NP"]
    assert counts(lexicon)["吃", "NP V NP"] == 4
    assert (entry["vector"], entry["labels"]) == ("{01101}", {"le": 1, "guo": 1, "bu": 1})
