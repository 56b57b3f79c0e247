"""What every language pack takes from the treebank, though its own rules come first."""

from functools import cache
from typing import NamedTuple

import pytest

from helpers import records, sentence, write
from lexc import api
from lexc.model.packs import bundled_packs


class Words(NamedTuple):
    """The shape of a verb's lemma, and an agent's and a place's adposition or `Case=`."""

    verb: str
    agent: str
    place: str
    place_case: str = "_"


WORDS = {
    "ar": Words("{}تَبَ", "ب", "في"),
    "cs": Words("{}ovat", "Case=Ins", "v", "Case=Loc"),
    "de": Words("{}ieren", "von", "in", "Case=Dat"),
    "en": Words("{}ize", "by", "in"),
    "es": Words("{}izar", "por", "en"),
    "fi": Words("{}oida", "Case=Gen", "Case=Ine"),
    "fr": Words("{}iser", "par", "en"),
    "hi": Words("{}लिखना", "द्वारा", "में"),
    "hu": Words("{}izál", "által", "Case=Ine"),
    "it": Words("{}izzare", "da", "in"),
    "ja": Words("{}く", "によって", "で"),
    "ko": Words("{}다", "에", "에서"),
    "la": Words("{}ifico", "ab", "in", "Case=Abl"),
    "nl": Words("{}eren", "door", "in"),
    "pl": Words("{}ować", "przez", "w", "Case=Loc"),
    "pt": Words("{}izar", "por", "em"),
    "ru": Words("{}овать", "Case=Ins", "в", "Case=Loc"),
    "sk": Words("{}ovať", "Case=Ins", "v", "Case=Loc"),
    "tr": Words("{}la", "tarafından", "için"),
    "zh": Words("{}写", "被", "从"),
}
# Han's frames are those of the surface, in which the agent has a type of its own.
AGENT_SLOTS = {"zh": "BIP"}
SUBJECT_SLOTS = {"es": "Suj", "fr": "Suj", "it": "Sogg", "nl": "su", "pt": "Suj"}


def phrase_and_verb(language, stem, relation, marker, case="_", is_passive=False):
    """A subject, a noun with this relation if it has one, and the verb."""
    is_case = marker.startswith("Case=")
    verb = WORDS[language].verb.format(("가" if language == "ko" else "b") * (stem + 1))
    verb = verb.replace("다", "+어+지+다") if is_passive else verb
    subject = "nsubj:pass" if is_passive else "nsubj"
    features = "VerbForm=Part|Voice=Pass" if is_passive else "VerbForm=Fin"
    position = 2 if not relation else 3 if is_case else 4
    words = [f"thing/NOUN/{position}/{subject}"]
    if relation:
        words += [] if is_case else [f"{marker}/ADP/3/case"]
        words.append(f"other/NOUN/{position}/{relation}/other/{marker if is_case else case}")
    return sentence(" ".join([*words, f"{verb}/VERB/0/root/{verb}/{features}"]))


@cache
def slots_by_relation(language):
    """Every verb has the place now and then, so the evidence speaks against it."""
    own = WORDS[language]
    sentences = {
        "obl:agent": phrase_and_verb(language, 0, "obl:agent", own.agent, is_passive=True),
        "obl:arg": phrase_and_verb(language, 1, "obl:arg", own.place, own.place_case),
        "obl": phrase_and_verb(language, 2, "obl", own.place, own.place_case),
    }
    others = [
        phrase_and_verb(language, stem, relation, own.place, own.place_case)
        for stem in range(12)
        for relation in ["obl"] * 2 + [None] * 18
    ]
    clauses = records(api.match(language, write("corpus.conllu", *sentences.values(), *others)))
    return {
        relation: [slot["slot"] for slot in clause["slots"] if slot["filler"] == "other"]
        for relation, clause in zip(sentences, clauses, strict=False)
    }


def test_every_language_pack_is_covered():
    assert set(WORDS) == {name for name in bundled_packs() if len(name) == 2} - {"ud"}


@pytest.mark.mostly_long(quick=2)
# Hungarian has no passive.
@pytest.mark.parametrize("language", sorted(WORDS.keys() - {"hu"}))
def test_the_agent_of_a_passive_is_the_subject(language):
    expected = (SUBJECT_SLOTS | AGENT_SLOTS).get(language, "subject")
    assert slots_by_relation(language)["obl:agent"] == [expected]


@pytest.mark.mostly_long
# English and Hungarian treebanks have no `obl:arg`, and their packs no rule for it.
@pytest.mark.parametrize("language", sorted(WORDS.keys() - {"en", "hu"}))
def test_an_oblique_that_the_treebank_calls_an_argument_is_one(language):
    slots = slots_by_relation(language)
    assert (len(slots["obl"]), len(slots["obl:arg"])) == (0, 1)


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize("language", sorted(WORDS.keys() - {"en"}))
def test_the_packs_share_one_filter(language):
    shared = api.compile(write("my.rules", "import ud/languages/filter\nimport ud")).filter
    assert api.compile(language).filter == shared != api.compile("ud").filter
