"""Patterns spell exactly the accepted entries, and their examples are good ones."""

import json
import random
import shutil
from collections import Counter
from itertools import product
from pathlib import Path

import pytest

from helpers import REPOSITORY, clause, counts, pack, sentence, write
from lexc import api
from lexc.dictionary.patterns import merge_uses
from lexc.dictionary.uses import Place, Use
from lexc.valency.entries import Decision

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
IDIOMS = 'fixed "an object" { v -[obj]-> arg } value arg.lemma'
ORDER = "order subject V particle recipient object oblique complement"


def built(*sentences, order=ORDER, rules=""):
    api.build(pack(order + SLOTS + rules), write("c.conllu", *sentences), "out", report=False)


def patterns(lemma=None):
    found = (p for article in api.articles("out", lemma) for p in article.patterns)
    return {str(p): p.count for p in found if not p.minor}


def minor():
    return {str(p): p.count for article in api.articles("out") for p in article.also_attested}


def readings(pattern):
    options = [[[c.text] for c in slot.choices] + [[]] * slot.optional for slot in pattern.slots]
    return [" ".join(text for own in one for text in own) for one in product(*options)]


def assert_covers(lexicon):
    covered = Counter()
    for article in api.articles(lexicon):
        for pattern in article.patterns:
            assert sorted([*readings(pattern), *pattern.also]) == sorted(pattern.frames)
            covered.update({(article.lemma, frame): n for frame, n in pattern.frames.items()})
    assert covered == counts(lexicon)


def test_an_optional_slot_has_its_share_and_an_example(lexc):
    built(
        clause("tell", "nsubj=she", "ccomp", times=6),
        clause("tell", "nsubj=she", "iobj", "ccomp", times=2),
    )
    printed = lexc("articles", "out", "--format", "jsonl", "--examples", "1").out
    (record,) = map(json.loads, printed.splitlines())
    assert (record["pattern"], record["count"], record["minor"]) == ("NP V (NP) S", 8, False)
    assert "NP V NP S" in [example["frame"] for example in record["examples"]]
    assert "present: (NP) 25%" in lexc("articles", "out", "tell").out


def test_each_alternative_has_an_example_however_few_are_asked_for():
    clauses = (clause("know", "nsubj=she", f"ccomp={kind}", times=3) for kind in "abc")
    built(
        *clauses,
        order=ORDER + '\nslot complement "kind" as S { v -[ccomp]-> arg } marker arg.lemma',
    )
    (pattern,) = api.articles("out", examples=1)[0].patterns
    assert str(pattern) == "NP V {S(a) | S(b) | S(c)}"
    assert sorted(example.frame for example in pattern.examples) == sorted(pattern.frames)


def test_a_pattern_spells_no_frame_that_was_not_seen():
    ends = ([], ["iobj"], ["obl:to"])
    built(*(clause("give", "nsubj=she", "obj=hay", *end, times=3) for end in ends))
    assert len(patterns()) == 2
    assert_covers("out")


def test_a_slot_that_changes_the_other_slots_fillers_is_not_optional():
    transitive = clause("melt", "nsubj=cook", "obj=ice", times=5)
    built(transitive, clause("melt", "nsubj=ice", times=5))
    assert patterns() == {"NP V NP": 5, "NP V": 5}
    built(transitive, clause("melt", "nsubj=cook", times=5))
    assert patterns() == {"NP V (NP)": 10}


def test_a_lone_preposition_makes_a_pattern_of_its_own():
    ends = ([], ["obl:on=it"], ["obl:for=it"])
    built(*(clause("count", "nsubj=she", *end, times=4) for end in ends))
    assert patterns() == {"NP V": 4, "NP V PP(on)": 4, "NP V PP(for)": 4}


def test_a_predicative_makes_a_pattern_of_its_own():
    built(*(clause("make", "nsubj=she", "obj=hay", *end, times=3) for end in ([], ["xcomp"])))
    assert patterns() == {"NP V NP": 3, "NP V NP AP": 3}


def test_the_object_of_a_verb_final_frame_is_the_optional_one():
    uses = clause("eat", "nsubj=cat", "obj", times=3), clause("eat", "nsubj=cat", times=2)
    built(*uses, order="order subject particle recipient object oblique complement V")
    assert patterns() == {"NP (NP) V": 5}


def eating():
    built(clause("eat", "nsubj=cat", "obj", times=6), clause("eat", "nsubj=cat", times=4))


def test_a_gloss_stays_with_its_entry():
    eating()
    api.edit("out", "eat", "NP V", gloss="dine")
    glosses = {str(pattern): pattern.gloss for pattern in api.articles("out")[0].patterns}
    assert glosses == {"NP V NP": None, "NP V": "dine"}


def test_thin_entries_are_minor_unless_a_verdict_says_otherwise(lexc):
    sizes = {"obj": 1000, "ccomp": 5, "xcomp": 30, "iobj": 1}
    built(
        *(
            clause("want", "nsubj", end, times=times)
            for end, times in sizes.items()
            if end != "iobj"
        ),
        clause("want", "nsubj"),
    )
    assert (patterns(), minor()) == ({"NP V NP": 1000, "NP V AP": 30}, {"NP V S": 5, "NP V": 1})
    assert "Also attested: NP V S 5; NP V 1" in lexc("articles", "out").out
    api.decide("out", "want", "NP V", "accept")
    api.edit("out", "want", "NP V AP", place="minor")
    assert (patterns(), minor()) == ({"NP V NP": 1000, "NP V": 1}, {"NP V AP": 30, "NP V S": 5})


@pytest.mark.long
def test_the_editor_splits_and_orders_patterns(lexc):
    eating()
    lexc("edit", "out", "eat", "NP V", "--split")
    assert list(patterns()) == ["NP V NP", "NP V"]
    lexc("edit", "out", "eat", "NP V", "--place", "1")
    assert list(patterns()) == ["NP V", "NP V NP"]
    lexc("build", "-o", "out", "--no-report")
    assert list(patterns()) == ["NP V", "NP V NP"]
    lexc("edit", "out", "eat", "NP V", "--no-split", "--place", "")
    assert list(patterns()) == ["NP V (NP)"]
    assert "no place" in lexc("edit", "out", "eat", "NP V", "--place", "0", code=2).err


def test_the_editor_makes_a_slot_obligatory(lexc):
    eating()
    lexc("edit", "out", "eat", "NP V NP", "--obligatory", "NP")
    assert (patterns(), minor()) == ({"NP V NP": 6}, {"NP V": 4})
    assert "no slot `S`" in lexc("edit", "out", "eat", "NP V NP", "--obligatory", "S", code=2).err


@pytest.mark.long
def test_the_editor_respells_and_merges_headwords(lexc):
    built(clause("helfen", "obj", times=3), clause("hellfen", "obj"), clause("hellfen", "ccomp"))
    api.edit("out", "hellfen", "V S", gloss="assist")
    lexc("edit", "out", "hellfen", "--spelling", "helfen")
    assert "only a build can respell" in lexc("articles", "out").err
    lexc("build", "-o", "out", "--no-report")
    assert counts("out") == {("helfen", "V NP"): 4, ("helfen", "V S"): 1}
    assert "assist" in lexc("articles", "out", "helfen").out
    assert "respelt headwords" in lexc("diff", "out").out
    lexc("edit", "out", "helfen", "--spelling", "")
    lexc("build", "-o", "out", "--no-report")
    assert counts("out") == counts("out@v1")


@pytest.mark.long
def test_a_misparsed_clause_leaves_the_counts_until_it_is_unmarked(lexc):
    built(clause("eat", "obj", times=3), sentence("eat/VERB/0/root today/NOUN/1/obj", "bad"))
    lexc("edit", "out", "eat", "V NP", "--misparsed", "bad")
    assert (
        "4 found: 3 kept, 0 filtered, 0 unclassified, 1 rejected" in lexc("build", "-o", "out").out
    )
    assert counts("out") == {("eat", "V NP"): 3}
    assert "today" not in lexc("articles", "out", "--examples", "9").out
    assert "up to date" in lexc("build", "-o", "out").out
    lexc("edit", "out", "eat", "V NP", "--unmark", "bad")
    lexc("build", "-o", "out")
    assert counts("out") == {("eat", "V NP"): 4}


def test_a_pattern_says_if_it_is_mostly_passive():
    passive = sentence("Ann/PROPN/2/nsubj:pass born/VERB/0/root/bear")
    corpus = write("c.conllu", passive * 3, clause("bear", "nsubj", "obj"), clause("go", "nsubj"))
    api.build("en", corpus, "out", report=False)
    assert [a.patterns[0].mostly_passive for a in api.articles("out")] == [True, False]


def test_function_words_are_no_typical_fillers():
    built(sentence("en/ADV/2/obj parler/VERB/0/root") * 9, clause("parler", "obj=mot", times=2))
    assert api.articles("out")[0].patterns[0].fillers == [("NP", ["mot"])]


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
def test_a_pattern_spells_exactly_its_uses_and_each_use_is_in_one(seed):
    chance = random.Random(seed)
    kinds = {"NP": "object", "A": "oblique", "B": "oblique", "S": "clause", "I": "infinitive"}
    places = [Place(text, kind, kind) for text, kind in kinds.items()]
    start = [Place("NP", "subject", "subject"), Place("V", "V", "head")]
    frames = {}
    for _ in range(chance.randint(1, 25)):
        own = start + sorted(chance.choices(places, k=chance.randint(0, 3)))
        own = chance.sample(own, len(own)) if seed % 5 == 0 else own
        frames[" ".join(place.text for place in own)] = tuple(own)
    uses = []
    for frame, own in frames.items():
        merge = chance.choice([None] * 60 + list(frames))
        verdict = Decision(
            lemma="v", frame=frame, merge=merge, gloss=chance.choice([None] * 9 + ["a"])
        )
        uses.append(Use(verdict.key, own, chance.randint(0, 30), verdict))
    merged = merge_uses(uses, lambda *_: chance.random() < 0.8)
    owner = {use.frame: number for number, own in enumerate(merged) for use in own.uses}
    assert sum(len(own.uses) for own in merged) == len(owner) == len(uses)
    assert all(owner.get(use.verdict.merge, owner[use.frame]) == owner[use.frame] for use in uses)
    for own in merged:
        options = [
            [p.text for p in column.choices] + [""] * column.optional for column in own.columns
        ]
        spelled = [" ".join(filter(None, texts)) for texts in product(*options)]
        assert sorted(spelled) == sorted(use.frame for use in own.layouts)
        if not any(use.verdict.merge for use in own.uses):
            assert len({use.gloss for use in own.uses}) == 1


@pytest.mark.mostly_long
@pytest.mark.parametrize("seed", range(3))
def test_a_random_corpus_is_covered(seed):
    chance = random.Random(seed)
    dependents = ["iobj", "obj", "obl:to", "obl:of", "ccomp", "xcomp"]
    own = (chance.sample(dependents, chance.randint(0, 2)) for _ in range(300))
    verbs = (clause(f"v{chance.randint(0, 3)}", "nsubj", *one) for one in own)
    idiom = (clause("v0", "nsubj", "obj=care", *rest, times=9) for rest in ([], ["obl:of"]))
    others = (clause(f"w{n}", f"obj=m{n}") for n in range(300))
    built(
        *verbs,
        *idiom,
        *others,
        *(clause("v0", "nsubj", f"obj=n{n}") for n in range(40)),
        rules=IDIOMS,
    )
    assert any(pattern.subentry for pattern in api.articles("out", "v0")[0].patterns)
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


@pytest.mark.long
def test_a_lexicon_of_format_1_gives_articles_sheets_and_exports(lexc):
    shutil.copytree(REPOSITORY / "tests/released/lexicon", "old")
    assert_covers("old@v1")
    assert_covers("old")
    lexc("review", "old", "-o", "sheet.xlsx")
    assert "Nothing new" in lexc("review", "old", "--apply", "sheet.xlsx").out
    example = api.articles("old")[0].patterns[0].examples[0]
    for name in ("a.json", "a.html", "a.ttl", "a.csv"):
        lexc("export", "old", "-o", name, "--articles", "--all")
        assert example.sent_id in Path(name).read_text("utf-8")


def test_each_entry_of_a_bilingual_lexicon_is_a_pattern(lexc):
    shutil.copytree(REPOSITORY / "tests/released/bilingual", "both")
    assert_covers("both")
    lexc("review", "both", "-o", "sheet.csv")
    assert "↔" in lexc("export", "both", "--format", "html", "--all").out
