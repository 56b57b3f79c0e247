"""Nouns and adjectives as predicates."""

import re

import pytest

from helpers import clause, counts, pack, records, sentence, write
from lexc import api
from lexc.api.dictionaries import export_bytes
from lexc.errors import LexcError

RULES = """
predicate verb { v [upos=VERB] }
order subject V object
slot subject { v -[nsubj]-> arg }
slot object { v -[obj]-> arg }
frame plain = subject V object?

category noun
predicate noun { v [upos=NOUN, lemma=talk] }
order N topic
slot topic { v -[nmod]-> arg -[case]-> p } marker p.lemma
repair "no place": drop topic(in) in N topic(in)

category verb, noun
label negated { v -[advmod|det]-> [lemma=no] }
"""
VERB = sentence("we/PRON/2/nsubj talk/VERB/0/root shop/NOUN/2/obj")


def noun(preposition, lemma="talk", filler="shop"):
    return sentence(
        f"no/DET/2/det {lemma}/NOUN/0/root {preposition}/ADP/4/case {filler}/NOUN/2/nmod"
    )


@pytest.fixture
def corpus():
    return write("c.conllu", VERB, noun("about"), noun("about"), noun("in"))


def test_verbs_are_the_default(corpus):
    found = api.match(pack(RULES), corpus)
    assert found[["category", "frame"]].to_numpy().tolist() == [["verb", "subject V object"]]


def test_each_rule_acts_on_its_own_categories(corpus):
    found = records(api.match(pack(RULES), corpus, categories="verb,noun"))
    assert [(own["category"], own["frame"], own["labels"]) for own in found] == [
        ("verb", "subject V object", []),
        *[("noun", "N topic(about)", ["negated"])] * 2,
        ("noun", "N", ["negated"]),
    ]


def test_the_noun_and_the_verb_are_two_headwords(corpus, lexc):
    built = lexc("build", pack(RULES), corpus, "-o", "out", "--categories", "noun,verb").out
    assert "1 verb, 1 noun, 3 entries" in built
    assert [
        (e["category"], e["verb_count"], e["classified"]) for e in records(api.entries("out"))
    ] == [
        ("verb", 1, True),
        *[("noun", 3, True)] * 2,
    ]
    assert "talk (noun)  3 uses" in lexc("show", "out", "talk").out
    linked = export_bytes("out", "ontolex").decode()
    assert "lexinfo:noun" in linked
    assert "lexinfo:verb" in linked
    api.decide("out", "talk", "N", "reject")
    api.build(output="out", report=False)
    assert counts("out") == {("talk", "subject V object"): 1, ("talk", "N topic(about)"): 2}


@pytest.mark.long
def test_asking_for_nouns_changes_no_verb(lexc):
    verbs = clause("rely", "nsubj", "obl:on", times=20) + clause("talk", "nsubj", times=30)
    corpus = write("c.conllu", verbs, clause("talk", "obl:on", times=2), noun("on") * 30)
    api.build("ud", corpus, "out", report=False)
    before = api.entries("out", all=True)
    api.build(output="out", categories=["verb", "noun", "adjective"], report=False)
    after = api.entries("out", all=True)
    assert after[after["category"] == "verb"].reset_index(drop=True).equals(before)
    assert set(api.diff("out").changes["category"]) == {"noun"}
    assert re.search(r"words \d+ gained.*\n+.*clauses of \d+ nouns", lexc("diff", "out").out)


@pytest.mark.long
def test_an_answer_is_about_one_category():
    phrases = "".join(noun("on", filler=f"x{n}") + noun("in", "house", f"y{n}") for n in range(15))
    corpus = write("c.conllu", clause("talk", "nsubj", "obl:on", times=25), phrases)
    api.build("ud", corpus, "out", categories="verb,noun", report=False)
    teacher = api.teacher("out")
    asked = {(own["category"], own["verb"]): own for own in teacher.questions(10)}
    teacher.record([(asked["verb", "talk"], False)])
    teacher.record([(asked["noun", "talk"], True)])
    api.build(output="out", report=False)
    frames = {frame for lemma, frame in counts("out") if lemma == "talk"}
    assert frames == {"nsubj V", "N obl(on)"}


@pytest.mark.parametrize(
    ("rules", "categories", "message"),
    [
        (RULES, "nouns", "did you mean `noun`"),
        (RULES, "adjective", "import ud/grammar/adjectives"),
        (RULES + "slot A { v -[iobj]-> arg }", "noun", "rename the slot"),
        ("category nuon", "verb", "did you mean `noun`"),
        ("category verb, noun\npredicate any { v }", "verb", "a predicate has one category"),
    ],
)
def test_mistakes_are_named(corpus, rules, categories, message):
    with pytest.raises(LexcError) as error:
        api.match(pack(rules), corpus, categories=categories)
    assert message in str(error.value)


def test_a_pack_of_verbs_may_call_a_slot_a(corpus):
    found = api.match(pack("slot A { v -[nsubj]-> arg }\nslot N { v -[obj]-> arg }"), corpus)
    assert found[["category", "frame"]].to_numpy().tolist() == [["verb", "A V N"]]
