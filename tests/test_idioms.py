"""Idioms are sub-entries, cited and read as their language has it."""

import pytest

from helpers import clause, counts, sentence, write
from lexc import api

OTHERS = "".join(clause(f"v{n % 9}", f"nsubj=s{n}", f"obj=n{n}") for n in range(200))


def ordinary(verb):
    return "".join(clause(verb, f"nsubj=s{n}", f"obj=thing{n}") for n in range(30))


def sections(rules, lemma, *sentences):
    api.build(rules, write("c.conllu", *sentences), "out", report=False, filter="none")
    (article,) = api.articles("out", lemma)
    return article.sections


def readings(*arguments):
    return {
        title: {pattern.reading: pattern.count for pattern in patterns}
        for title, patterns in sections(*arguments).items()
    }


def test_an_idioms_clauses_leave_the_free_pattern_with_their_examples_and_fillers():
    idiom = clause("take", "nsubj=wedding", "obj=place", times=6)
    literal = sentence("we/PRON/2/nsubj take/VERB/0/root the/DET/4/det place/NOUN/2/obj")
    found = sections("en", "take", OTHERS, ordinary("take"), idiom, literal)
    ((free,), (fixed,)) = found[None], found["take place"]
    assert (free.frames, fixed.frames) == ({"NP V NP": 31}, {"NP V NP": 6})
    assert [example.text for example in fixed.examples] == ["take wedding place"]
    assert all("wedding" not in example.text for example in free.examples)
    assert (free.fillers, fixed.fillers) == ([], [("subject", ["wedding"])])


def test_an_idiom_has_one_pattern_wherever_its_preposition_hangs():
    start = "we/PRON/2/nsubj take/VERB/0/root care/NOUN/2/obj of/ADP/5/case"
    clauses = sentence(f"{start} cats/NOUN/3/nmod") * 3 + sentence(f"{start} dogs/NOUN/2/obl") * 4
    found = readings("en", "take", OTHERS, ordinary("take"), clauses)
    assert found == {None: {"take sth": 30}, "take care of": {"take care of sth": 7}}


def test_a_verbs_usual_object_is_no_idiom():
    found = sections(
        "en", "smoke", OTHERS, ordinary("take"), clause("smoke", "obj=tobacco", times=9)
    )
    assert list(found) == [None]


def test_an_idiom_that_one_treebank_marks_is_filed_once():
    start = "on/PRON/2/nsubj tient/VERB/0/root/tenir compte/NOUN/2"
    marked = sentence(f"{start}/obj:lvc") + sentence(f"{start}/obj") * 6
    assert list(sections("fr", "tenir", OTHERS, ordinary("tenir"), marked)) == [None]
    assert counts("out")["tenir compte", "Suj V"] == 7
    assert api.articles("out", "tenir")[0].see_also == ["tenir compte"]


PRESENT = "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"
ME = "Case=Dat|Person=1|PronType=Prs"


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    ("rules", "lemma", "words", "title", "reading"),
    [
        (
            "de",
            "freuen",
            "er/PRON/2/nsubj freut/VERB/0/root/freuen sich/PRON/2/obj",
            "sich freuen",
            "sich freuen",
        ),
        (
            "de",
            "geben",
            f"es/PRON/2/expl gibt/VERB/0/root/geben/{PRESENT} Brot/NOUN/2/obj",
            "es gibt",
            "es gibt etw.",
        ),
        (
            "de",
            "geben",
            f"er/PRON/2/nsubj gibt/VERB/0/root/geben mir/PRON/2/iobj/ich/{ME} Brot/NOUN/2/obj",
            None,
            "jdm etw. geben",
        ),
        (
            "ud",
            "finnas",
            "det/PRON/2/expl finns/VERB/0/root/finnas/Tense=Pres mat/NOUN/2/nsubj",
            "det finns",
            None,
        ),
        (
            "en",
            "give",
            "we/PRON/2/nsubj give/VERB/0/root cats/NOUN/2/iobj milk/NOUN/2/obj",
            None,
            "give sb sth",
        ),
        (
            "fr",
            "permettre",
            f"il/PRON/3/nsubj me/PRON/3/iobj/moi/{ME} "
            "permet/VERB/0/root/permettre de/ADP/5/mark rire/VERB/3/xcomp",
            None,
            "permettre à qn de faire qch",
        ),
        (
            "es",
            "dar",
            f"me/PRON/2/iobj/yo/{ME} da/VERB/0/root/dar pan/NOUN/2/obj",
            None,
            "dar algo a alguien",
        ),
    ],
)
def test_citation_forms_and_readings(rules, lemma, words, title, reading):
    assert readings(rules, lemma, sentence(words) * 4) == {title: {reading: 4}}


def test_a_construction_is_listed_once_whether_or_not_it_has_a_subject():
    idiom = clause("take", "nsubj", "obj=place", times=6) + clause("take", "obj=place", times=6)
    found = api.constructions("ud", write("c.conllu", OTHERS, ordinary("take"), idiom))
    assert found[found["fixed"] > 0]["count"].tolist() == [12]
