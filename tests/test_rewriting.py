from pathlib import Path

import pytest

from helpers import counts, pack, records, sentence, write
from lexc import api
from lexc.errors import LexcError

WORDS = (
    "a/NOUN/2/nsubj/a/Case=Nom|Number=Sing b/VERB/0/root c/ADP/2/obl d/NOUN/3/obj e/ADV/3/advmod"
)


def converted(scheme, words):
    """Return each word's form, tag, head, relation, lemma and features after the rewrites."""
    lines = [line.split("\t") for line in sentence(words).split("\n")]
    for fields in lines[:-2]:
        fields[3], _, xpos = fields[3].partition("+")
        fields[4] = xpos or "_"
    api.parse(write("in.conllu", "\n".join(map("\t".join, lines))), "out.conllu", scheme=scheme)
    rows = (line.split("\t") for line in Path("out.conllu").read_text("utf-8").split("\n"))
    return [[row[n] for n in (1, 3, 6, 7, 2, 5)] for row in rows if row[0].isdigit()]


def edges(scheme, words):
    return " ".join(f"{form}/{head}/{rel}" for form, _, head, rel, *_ in converted(scheme, words))


def own(rules):
    return str(pack(rules))


def test_replaces_turns_an_edge_round_and_hands_on_dependents():
    rules = own("rewrite r { p [upos=ADP] -[obj]-> n } => { n replaces p; n -[case]-> p }")
    assert edges(rules, WORDS) == "a/2/nsubj b/0/root c/4/case d/2/obl e/4/advmod"


def test_attributes_are_set_copied_and_removed():
    rules = "rewrite r { v -[nsubj]-> n } => { n [lemma=v.form, upos=PRON, !Case, Animacy=Hum] }"
    assert converted(own(rules), WORDS)[0] == [
        "a",
        "PRON",
        "2",
        "nsubj",
        "b",
        "Animacy=Hum|Number=Sing",
    ]


def test_each_rule_sees_what_the_one_before_left():
    rules = """
    rewrite one { w [deprel=advmod] } => { w [deprel=obj] }
    rewrite two { h -[obl]-> _ -[obj]-> n } => { h -> n }
    """
    assert edges(own(rules), WORDS) == "a/2/nsubj b/0/root c/2/obl d/2/obj e/2/obj"


def test_of_matches_that_change_one_word_the_leftmost_applies():
    rules = own("rewrite r { n [lemma=e]; h [upos=NOUN]; h << n } => { h -> n }")
    assert edges(rules, WORDS).endswith("e/1/advmod")


def test_a_word_moves_however_far_it_is_from_the_root():
    chain = "a/X/0/root " + " ".join(f"w/X/{n}/conj" for n in range(1, 60)) + " z/X/60/obj"
    rules = own("rewrite r { a -[conj]-> b -[obj]-> c } => { a -> c }")
    assert edges(rules, chain).endswith("w/59/conj z/59/obj")


def test_repeat_runs_to_a_fixed_point():
    chain = "a/X/0/root " + " ".join(f"w/X/{n}/conj" for n in range(1, 9))
    rules = own("rewrite r repeat { a -[conj]-> b -[conj]-> c } => { a -> c }")
    assert edges(rules, chain) == "a/0/root" + " w/1/conj" * 8


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            "rewrite up { h -[obl]-> n } => { n -> h }",
            r"would make word 2 \(`b`\) its own ancestor",
        ),
        ("rewrite up repeat { h -[obl]-> n } => { h [lemma=n.lemma]; n [lemma=h.lemma] }", "still"),
    ],
)
def test_a_broken_rewrite_names_its_rule_and_sentence(rules, message):
    corpus = write("c.conllu", sentence("x/VERB/0/root"), sentence(WORDS, "s2"))
    with pytest.raises(
        LexcError, match=rf"c.conllu:3 \(sentence s2\): rewrite `up` at .*:3:1 {message}"
    ):
        api.match(pack(rules), corpus)


@pytest.mark.long
def test_a_packs_rewrites_feed_its_slots_and_its_examples():
    corpus = write("c.conllu", sentence(WORDS), sentence("x/VERB/0/root"))
    api.build("ud", corpus, "out", report=False)
    rules = write("r.rules", "import ud\nrewrite lift { h -[obl]-> _ -[obj]-> n } => { h -> n }")
    assert api.match(rules, corpus)["rewrites"].tolist() == [["lift"], []]
    api.build(rules, corpus, "out", report=False)
    assert ("b", "nsubj V obj obl(c)") in counts("out")
    assert [slot["id"] for slot in records(api.examples("out", "b"))[0]["slots"]] == [1, 4, 3]


CONVERSIONS = [
    (
        "clearnlp",
        "ran/VERB/0/ROOT out/ADP/1/prep of/ADP/2/prep room/NOUN/3/pobj "
        "in/ADP/4/prep it/PRON/5/pobj",
        "ran/0/root out/4/case of/4/case room/1/obl in/6/case it/4/nmod",
    ),
    (
        "clearnlp",
        "it/PRON/2/nsubj be/AUX/0/ROOT red/ADJ/2/acomp and/CCONJ/3/cc big/ADJ/3/conj",
        "it/3/nsubj be/3/cop red/0/root and/5/cc big/3/conj",
    ),
    (
        "clearnlp",
        "want/VERB/0/ROOT him/PRON/4/nsubj to/PART/4/aux go/VERB/1/ccomp",
        "want/0/root him/1/obj to/4/mark go/1/xcomp",
    ),
    (
        "clearnlp",
        "it/PRON/2/nsubjpass given/VERB/0/ROOT to/ADP/2/dative us/PRON/3/pobj "
        "by/ADP/2/agent Al/PROPN/5/pobj",
        "it/2/nsubj:pass given/0/root to/4/case us/2/obl by/6/case Al/2/obl:agent",
    ),
    (
        "clearnlp",
        "there/PRON/2/expl be/AUX/0/ROOT talk/NOUN/2/attr of/ADP/3/prep going/VERB/4/pcomp",
        "there/2/expl be/0/root talk/2/nsubj of/5/mark going/3/acl",
    ),
    (
        "stanford-zh",
        "他/PN+PN/4/nsubj 把/BA+BA/4/aux:ba 门/NN+NN/4/dep 关/VV+VV/0/root 上/VV+VV/4/advmod:rcomp",
        "他/4/nsubj 把/3/case 门/4/obl:patient 关/0/root 上/4/compound:vv",
    ),
    (
        "stanford-zh",
        "他/PN+PN/3/nsubj 开始/VV+VV/3/xcomp 学/VV+VV/0/root 法语/NN+NN/3/dobj",
        "他/2/nsubj 开始/0/root 学/2/xcomp 法语/3/obj",
    ),
    (
        "ud1",
        "put/VERB/0/root jam/NOUN/1/dobj and/CONJ/2/cc tea/NOUN/2/conj "
        "on/ADP/6/case it/PRON/1/nmod",
        "put/0/root jam/1/obj and/4/cc tea/2/conj on/6/case it/1/obl",
    ),
]


@pytest.mark.parametrize(("scheme", "words", "expected"), CONVERSIONS)
@pytest.mark.long
def test_conversions(scheme, words, expected, lexc):
    assert edges(scheme, words) == expected
    if "/dobj" in words or "/pobj" in words:
        assert f"`--scheme {scheme}`" in lexc("build", "ud", "in.conllu", code=2).err
    lexc("build", "ud", "in.conllu", "--scheme", scheme)
    lexc("build", "ud", "out.conllu", "-o", "converted")
    assert counts("lexicons/ud") == counts("converted")


def test_a_scheme_is_refused_for_a_corpus_that_needs_none(lexc):
    write("c.conllu", sentence(WORDS))
    assert "`--scheme ud`" in lexc("build", "ud", "c.conllu", "--scheme", "clearnlp", code=2).err
    assert "`clearnlp`?" in lexc("build", "ud", "c.conllu", "--scheme", "clearnpl", code=2).err
    assert "only converts" in lexc("build", "clearnlp", "c.conllu", code=2).err
