"""The shared grammar's pieces, and how `init` chooses among them."""

from pathlib import Path

import pytest

from helpers import REPOSITORY, clause, sentence, write
from lexc import api
from lexc.errors import UnsettledWarning

GRAMMAR = REPOSITORY / "rules/ud/grammar"
PIECES = sorted(path.stem for path in GRAMMAR.glob("*.rules"))
CORE = ("predicates", "passives", "subjects", "objects", "complements", "obliques")


def starter(*sentences):
    """Return the frames of the sentences under their own starter pack, and that pack's text."""
    corpus = write("c.conllu", *sentences)
    api.init("xx", corpus)
    assert api.check("xx") == []
    return api.match("xx", corpus)["frame"].tolist(), Path("xx/frames.rules").read_text("utf-8")


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize("piece", [piece for piece in PIECES if piece not in CORE])
def test_any_piece_can_be_added_to_the_core(piece):
    imports = (f"import ud/grammar/{name}\n" for name in (piece, *CORE))
    assert api.check(write("own.rules", *imports)) == []
    assert f"`{piece}`" in (REPOSITORY / "docs/grammar.md").read_text("utf-8")


def test_every_phrase_type_has_a_passing_test_and_a_near_miss():
    write("typed/tests.conllu", (GRAMMAR / "phrase_types.tests.conllu").read_text("utf-8"))
    own = (GRAMMAR / "phrase_types.rules").read_text("utf-8")
    write("typed/frames.rules", own, "import ud/grammar/clitics\nimport ud\n")
    tested = api.run_tests("typed")
    assert [outcome.problems for outcome in tested.outcomes if outcome.failed] == []
    assert (tested.without_test, tested.without_near_miss) == ([], [])


def test_rules_in_a_packs_subfolder_need_tests_too():
    write("p/parts/a.rules", "slot thing { v -[obl]-> arg }")
    write("p/frames.rules", 'import "parts/a.rules"\nimport ud/grammar/predicates')
    write("p/tests.conllu", "# expect = go: V\n", clause("go"))
    assert api.run_tests("p").without_test == ["slot thing"]


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize(
    ("pack", "names"),
    [
        ("ud", "nsubj"),
        ("ud", "expl, prt, iobj, obj"),
        ("ud", "obl, xcomp, ccomp"),
        ("ud", 'passive, "outer subject", "subject of a passive", "agent of a passive"'),
        ("ud", '"marked as a modifier", "adposition", "case", "marked as an argument"'),
        ("ud", '"unexpressed", "unexpressed beside a reflexive"'),
        ("de", '"part of the key", "object: subject of a passive", "subject: unexpressed"'),
        ("de", '"agent", "clause", "impersonal es", "relative pronoun", passive'),
        ("hu", '"part of the key", "dropped"'),
        ("en", 'passive, "agent"'),
    ],
)
def test_released_rule_names_can_still_be_left_out(pack, names):
    assert api.check(write("own.rules", f"import {pack} except {names}")) == []


@pytest.mark.parametrize(
    ("words", "frame"),
    [
        ("s/NOUN/3/nsubj o/NOUN/3/obj v/VERB/0/root c/ADJ/3/ccomp", "NP NP V CLAUSE"),
        ("v/VERB/0/root s/NOUN/1/nsubj o/NOUN/1/obj", "V NP NP"),
        ("s/NOUN/2/nsubj v/VERB/0/root o/NOUN/2/obj", "NP V NP"),
    ],
)
@pytest.mark.long
def test_init_follows_the_order_of_the_language(words, frame):
    assert starter(sentence(words))[0] == [frame]


@pytest.mark.long
def test_init_imports_what_the_corpus_needs_and_says_why():
    _, text = starter(sentence("směje/VERB/0/root/smát se/PRON/1/expl:pv"))
    assert "1, as in [směje] [se]\nimport ud/grammar/reflexives" in text
    assert "\n# import ud/grammar/particles" in text


@pytest.mark.long
def test_init_learns_the_adposition_of_any_object():
    marked = [clause(f"v{n}", "obj:ki", times=5) for n in range(6)]
    frames, _ = starter(clause("see", "obj", times=30), *marked, clause("rely", "obj:on"))
    assert set(frames[:-1]) == {"NP V NP"}
    assert frames[-1] == "NP V PP(on)"


@pytest.mark.long
def test_init_supplies_the_only_case_of_an_adposition():
    def going(word, features):
        return sentence(f"go/VERB/0/root do/ADP/3/case {word}/NOUN/1/obl/{word}/{features}")

    subject = sentence("cat/NOUN/2/nsubj/cat/Case=Nom sit/VERB/0/root")
    frames, _ = starter(subject, *(going(f"n{n}", "Case=Gen") for n in range(10)), going("x", "_"))
    assert frames[-1] == "NP V PP(do+Gen)"


@pytest.mark.long
def test_init_finds_impersonal_verbs():
    raining = (sentence(f"rains/VERB/0/root/rain/VerbForm=Fin a{n}/ADV/1/advmod") for n in range(8))
    sitting = (sentence(f"n{n}/NOUN/2/nsubj sits/VERB/0/root/sit/VerbForm=Fin") for n in range(20))
    assert set(starter(*raining, *sitting)[0]) == {"V", "NP V"}


@pytest.mark.long
def test_init_prints_first_what_it_cannot_settle(lexc):
    write("c.conllu", sentence("evde/NOUN/2/nmod/ev/Case=Loc geldim/VERB/0/root/gel+di+m"))
    morphemes, unclaimed, wrote = lexc("init", "xx", "c.conllu").out.split("\n")[:3]
    assert morphemes.startswith("To settle: The lemmas of verbs look like strings of morphemes")
    assert unclaimed.startswith("To settle: No rule takes the `nmod`")
    assert wrote.startswith("Wrote")
    advice = [text.partition("add: ")[2] + "\n" for text in (morphemes, unclaimed)]
    write("xx/own.rules", *advice)
    assert api.match("xx", "c.conllu")[["lemma", "frame"]].to_numpy().tolist() == [
        ["gel", "NP V NP(Loc)"]
    ]
    with pytest.warns(UnsettledWarning, match="strings of morphemes"):
        api.init("yy", "c.conllu")


def test_a_pattern_of_ones_own_replaces_imported_branches_too():
    rules = write("own.rules", "import ud\nreplace pattern passive(verb) { verb [lemma=odd] }")
    corpus = write("c.conllu", sentence("pane/NOUN/0/root rotto/VERB/1/acl/rompere/VerbForm=Part"))
    assert api.match("ud", corpus)["frame"][0] == "nsubj V obj"
    assert api.match(rules, corpus)["frame"][0] == "nsubj V"


@pytest.mark.long
def test_init_shows_no_case_where_nouns_have_only_a_genitive():
    def trusting(word):
        return sentence(
            f"Eva/NOUN/2/nsubj/Eva/Case=Nom litar/VERB/0/root/lita på/ADP/4/case {word}"
        )

    nouns = [trusting(f"n{n}/NOUN/2/obl/n{n}/Case=Nom") for n in range(6)]
    genitive = sentence("Evas/NOUN/2/nsubj/Eva/Case=Gen vann/VERB/0/root/vinna")
    frames, _ = starter(*nouns, trusting("oss/PRON/2/obl/vi/Case=Acc"), genitive)
    assert set(frames[:-1]) == {"NP V PP(på)"}


@pytest.mark.long
def test_init_joins_a_reflexive_object_to_its_verb():
    starter(
        sentence("hon/PRON/2/nsubj känner/VERB/0/root/känna sig/PRON/2/obj"),
        sentence("jag/PRON/2/nsubj känner/VERB/0/root/känna mig/PRON/2/obj/jag"),
        sentence("hon/PRON/2/nsubj känner/VERB/0/root/känna mig/PRON/2/obj/jag"),
        sentence("hon/PRON/2/nsubj ser/VERB/0/root/se sig/PRON/2/obj själv/ADJ/3/amod"),
    )
    assert api.match("xx", "c.conllu")["lemma"].tolist() == [
        "känna sig",
        "känna sig",
        "känna",
        "se",
    ]


def ukrainian():
    def phrase(verb, preposition, noun, case):
        return sentence(
            f"{verb}/VERB/0/root {preposition}/ADP/3/case {noun}/NOUN/1/obl/{noun}/Case={case}"
        )

    return write(
        "uk.conllu",
        *(phrase("залежати", "від", f"річ{n}", "Gen") for n in range(12)),
        *(phrase(f"спати{n}ти", "для", f"річ{n}", "Gen") for n in range(12)),
        phrase("чекати", "до", "хвилина", "Gen"),
        phrase("чекати", "до", "моменти", "Gen"),
        *(phrase(f"жити{n}ти", "у", "секунди", "Loc") for n in range(3)),
    )


@pytest.mark.long
def test_a_marker_that_a_pack_does_not_know_goes_to_the_evidence():
    corpus = ukrainian()
    assert api.match("ru", corpus)["frame"][0] == "NP(Nom) V PP(від+Gen)"
    audit = api.audit("ru", corpus)
    assert [(row["marker"], row["count"]) for row in audit.idle_markers] == [("для", 12)]
    assert "time_nouns" in [row["list"] for row in audit.idle_lists]
    common = write("ru.conllu", sentence("мочь/VERB/0/root хотеть/VERB/1/conj"))
    assert "modal_verbs" not in [row["list"] for row in api.audit("ru", common).idle_lists]


@pytest.mark.long
def test_init_lays_out_the_lists_of_a_related_pack(lexc):
    lexc("init", "uk", ukrainian(), "--like", "ru")
    assert api.check("uk") == []
    words = Path("uk/words.rules").read_text("utf-8")
    assert "секунди,  # for секунда" in words
    assert "Likely here, with counts: від(12)" in words
    # In Russian it takes the genitive, and is another word.
    assert "(у, Gen)" not in words
    assert "(для, Gen)" in words
    assert api.compile("uk").language == "uk"
    assert "did you mean `ru`" in lexc("init", "be", "uk.conllu", "--like", "rus", code=2).err


def test_an_unknown_name_of_the_shared_grammar_names_its_piece():
    text = "import ud/grammar/predicates\npattern light_noun(v, n) += { v -> n }"
    (error,) = api.check(write("own.rules", text))
    assert error.hints[0] == "`import ud/grammar/light_verbs` brings it"


@pytest.mark.long
def test_each_article_cites_its_own_dummy():
    def with_dummy(dummy, verb, times):
        return "".join(
            sentence(f"{dummy}/PRON/2/expl {verb}/VERB/0/root n{n}/ADV/2/advmod")
            for n in range(times)
        )

    starter(with_dummy("der", "sker", 9), with_dummy("det", "regner", 4))
    api.build("xx", "c.conllu", "out", report=False)
    titles = {article.lemma: article.patterns[0].subentry for article in api.articles("out")}
    assert "der" in titles["sker"]
    assert "det" in titles["regner"]
