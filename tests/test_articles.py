"""Patterns cover exactly the accepted entries, and their examples are good ones."""

import json
import random
import shutil
from itertools import product
from pathlib import Path

import pytest

from helpers import REPOSITORY, clause, counts, pack, sentence, write
from lexc import api
from lexc.dictionary.patterns import Grounds, merge_entries
from lexc.dictionary.uses import Place, Use
from lexc.match.entry_key import EntryKey

SLOTS = """
filter none
slot subject as NP { v -[nsubj]-> arg }
slot particle as RP { v -[compound:prt]-> arg } marker arg.lemma
slot recipient as NP { v -[iobj]-> arg }
slot object as NP { v -[obj]-> arg }
slot oblique as PP { v -[obl]-> arg -[case]-> p } marker p.lemma
slot complement as S { v -[ccomp]-> arg }
slot complement as AP { v -[xcomp]-> arg }
"""
ORDER = "order subject V particle recipient object oblique complement"


def built(*sentences, order=ORDER):
    api.build(pack(order + SLOTS), write("c.conllu", *sentences), "out", report=False)


def patterns(lemma=None):
    return {str(p): p.count for article in api.articles("out", lemma) for p in article.patterns}


def readings(pattern):
    options = [[[c.text] for c in slot.choices] + [[]] * slot.optional for slot in pattern.slots]
    return [" ".join(text for own in one for text in own) for one in product(*options)]


def assert_covers(lexicon):
    accepted, covered = counts(lexicon), []
    for article in api.articles(lexicon):
        for pattern in article.patterns:
            own = {frame for frame in readings(pattern) if (article.lemma, frame) in accepted}
            assert own == set(pattern.frames)
            covered += [((article.lemma, frame), count) for frame, count in pattern.frames.items()]
    assert sorted(covered) == sorted(accepted.items())


def test_optional_and_alternative_slots(lexc):
    uses = product([[], ["iobj"]], ["obl:about", "ccomp"])
    built(*(clause("ask", "nsubj", *whom, what, times=3 if whom else 1) for whom, what in uses))
    (record,) = map(json.loads, lexc("articles", "out", "--format", "jsonl").out.splitlines())
    assert (record["lemma"], record["pattern"]) == ("ask", "NP V (NP) {PP(about) | S}")
    assert (record["count"], len(record["frames"]), record["slots"][2]["share"]) == (8, 4, 0.75)
    assert "present: (NP) 75%" in lexc("articles", "out", "ask").out


def test_slots_that_were_never_together_are_not_both_optional():
    built(*(clause("give", "nsubj", "obj", *rest, times=3) for rest in ([], ["iobj"], ["obl:to"])))
    assert len(patterns()) == 2
    assert all("NP V NP NP PP(to)" not in readings(p) for p in api.articles("out")[0].patterns)


def test_slots_that_meet_are_no_alternatives():
    uses = (["obl:from"], ["obl:to"], ["obl:from", "obl:to"], [])
    built(*(clause("move", "nsubj", *own, times=3) for own in uses))
    assert patterns() == {"NP V (PP(from)) (PP(to))": 12}


def test_one_stray_clause_does_not_make_rivals_compatible():
    sizes = {(): 40, ("obl:at",): 40, ("obl:for",): 40, ("obl:at", "obl:for"): 1}
    built(*(clause("look", "nsubj", *own, times=times) for own, times in sizes.items()))
    assert "NP V (PP(at)) (PP(for))" not in patterns() and sum(patterns().values()) == 121


def test_a_predicative_makes_a_pattern_of_its_own():
    built(clause("make", "nsubj", "obj", times=3), clause("make", "nsubj", "obj", "xcomp", times=3))
    assert patterns() == {"NP V NP": 3, "NP V NP AP": 3}


def test_the_object_of_a_verb_final_frame_is_the_optional_one():
    uses = clause("eat", "nsubj", "obj", times=2), clause("eat", "nsubj")
    built(*uses, order="order subject particle recipient object oblique complement V")
    assert patterns() == {"NP (NP) V": 3}


def test_particles_and_fixed_expressions_make_subentries():
    built(
        clause("take", "nsubj", "obj", times=9),
        clause("take", "nsubj", "obj=care", "obl:of", times=5),
        sentence("we/PRON/2/nsubj take/VERB/0/root off/ADP/2/compound:prt"),
        sentence("we/PRON/2/nsubj take/VERB/0/root off/ADP/2/compound:prt hats/NOUN/2/obj"),
    )
    sections = api.articles("out")[0].sections
    assert {title: list(map(str, own)) for title, own in sections.items()} == {
        None: ["NP V NP"],
        "take care": ["NP V NP PP(of)"],
        "take off": ["NP V RP(off) (NP)"],
    }


def test_typical_fillers_recur_and_are_no_pronouns():
    it = sentence("Ann/PROPN/2/nsubj eat/VERB/0/root it/PRON/2/obj")
    built(it * 9, clause("eat", "nsubj", "obj=soup", times=3), clause("eat", "nsubj", "obj=hay"))
    assert api.articles("out")[0].patterns[0].slots[2].choices[0].fillers == {"soup": 3}


def test_the_best_example_is_found_among_many_and_outlives_the_corpus(lexc):
    start = "The/DET/2/det cook/NOUN/3/nsubj gave/VERB/0/root/give"
    poor = [
        f"{start} them/PRON/3/obj {{}}/ADV/3/advmod ./PUNCT/3/punct",
        f"{start} the/DET/5/det soup/NOUN/3/obj {{}}/ADV/3/advmod",
        f"{start} the/DET/5/det soup/NOUN/3/obj " + "{0}/ADV/3/advmod " * 12 + "./PUNCT/3/punct",
        f"{start} the/DET/5/det {{}}/NOUN/3/obj ./PUNCT/3/punct",
    ]
    rare = ["".join(letters) for letters in product("bcdfg", "aeiou")]
    others = (
        sentence(own.format(f"{word}{'xyzw'[n]}")) for word in rare for n, own in enumerate(poor)
    )
    built(*others, sentence(f"{start} the/DET/5/det soup/NOUN/3/obj ./PUNCT/3/punct", "good"))
    Path("c.conllu").unlink()
    assert api.articles("out")[0].patterns[0].examples[0].sent_id == "good"
    assert "(good)" in lexc("show", "out", "give", "--examples", "1").out


@pytest.mark.parametrize("seed", range(200))
def test_any_entries_are_covered_once_and_no_rejected_frame_is_claimed(seed):
    chance = random.Random(seed)
    kinds = {"NP": "object", "A": "oblique", "B": "oblique", "S": "clause", "I": "infinitive"}
    places = [Place(text, kind, kind) for text, kind in kinds.items()]
    start = [Place("NP", "subject", "subject"), Place("V", "V", "head")]
    frames = {}
    for _ in range(chance.randint(1, 25)):
        own = start + sorted(chance.choices(places, k=chance.randint(0, 3)))
        own = chance.sample(own, len(own)) if seed % 5 == 0 else own
        frames[tuple(place.text for place in own)] = tuple(own)
    fates = {texts: chance.choice("aaaaasr") for texts in frames}
    names = [" ".join(texts) for texts in frames]
    uses = [
        Use(
            EntryKey("v", name),
            own,
            chance.randint(0, 30),
            None,
            chance.choice([None] * 60 + names),
        )
        for name, (texts, own) in zip(names, frames.items(), strict=True)
        if fates[texts] == "a"
    ]
    seen = {texts: 1 for texts, fate in fates.items() if fate == "s"}
    rejected = {texts for texts, fate in fates.items() if fate == "r"}
    merged = merge_entries(uses, Grounds(seen, rejected, lambda *_: chance.random() < 0.7))
    owner = {use.frame: n for n, own in enumerate(merged) for use in own.uses + own.attached}
    assert sum(len(own.uses + own.attached) for own in merged) == len(owner) == len(uses)
    assert all(owner.get(use.merge, owner[use.frame]) == owner[use.frame] for use in uses)
    for number, own in enumerate(merged):
        assert {use.texts for use in own.uses} <= own.layouts.keys()
        assert all(owner.get(" ".join(texts), number) == number for texts in own.layouts)
        assert not rejected & own.layouts.keys()
        assert 6 * len(own.layouts.keys() - frames.keys()) <= len(own.layouts)


@pytest.mark.mostly_long
@pytest.mark.parametrize("seed", range(3))
def test_a_random_corpus_is_covered(seed):
    chance = random.Random(seed)
    dependents = ["iobj", "obj", "obl:to", "obl:of", "ccomp", "xcomp"]
    own = (chance.sample(dependents, chance.randint(0, 2)) for _ in range(300))
    built(*(clause(f"v{chance.randint(0, 9)}", "nsubj", *one) for one in own))
    assert_covers("out")
    assert len(api.entries("out")) > sum(len(own.patterns) for own in api.articles("out"))


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    ("name", "tests"),
    [
        *((name, "tests") for name in ("en", "cs", "de", "ud", "ja", "zh", "ar")),
        ("en", "nominal.tests"),
    ],
)
def test_the_frames_of_any_pack_are_covered(name, tests):
    corpus = REPOSITORY / "rules" / name / f"{tests}.conllu"
    categories = "verb,noun,adjective" if "nominal" in tests else None
    api.build(name, corpus, "out", report=False, filter="none", categories=categories)
    assert_covers("out")
    assert {own.category for own in api.articles("out")} == set((categories or "verb").split(","))


def test_a_lexicon_of_format_1_gives_articles_sheets_and_exports(lexc):
    shutil.copytree(REPOSITORY / "tests/released/lexicon", "old")
    assert_covers("old@v1")
    assert_covers("old")
    lexc("review", "old", "-o", "sheet.xlsx")
    assert "Nothing new" in lexc("review", "old", "--apply", "sheet.xlsx").out
    example = api.articles("old")[0].patterns[0].examples[0]
    for name in ("a.json", "a.html", "a.ttl", "a.csv"):
        lexc("export", "old", "-o", name, "--articles")
        assert example.sent_id in Path(name).read_text("utf-8")


@pytest.mark.parametrize(
    ("bare", "expected"), [(1, {"NP V NP": 10, "NP V": 1}), (2, {"NP V (NP)": 12})]
)
def test_one_clause_among_many_makes_no_slot_optional(bare, expected):
    built(clause("guide", "nsubj", "obj", times=10), clause("guide", "nsubj", times=bare))
    assert patterns() == expected


def test_each_entry_of_a_bilingual_lexicon_is_a_pattern(lexc):
    shutil.copytree(REPOSITORY / "tests/released/bilingual", "both")
    assert_covers("both")
    lexc("review", "both", "-o", "sheet.csv")
    assert "↔" in lexc("export", "both", "--format", "html").out
