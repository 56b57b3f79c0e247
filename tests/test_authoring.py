import json
import re
import threading
from pathlib import Path

import pytest

from helpers import REPOSITORY, clause, counts, pack, records, sentence, write
from lexc import api
from lexc.builds import watch
from lexc.builds.watch import Watch
from lexc.lexicon.version import version_numbers
from lexc.model.parser import statement_keywords
from lexc.report.lexer import highlighted

GERMAN = REPOSITORY / "lexicons/sample-de/corpus.conllu"
RULES = """
slot subject { v -[nsubj]-> arg }
slot goal { v -[obl]-> arg -[case]-> p [lemma=to] }
slot again { v -[nsubj:*]-> arg }
slot never { v -[iobj]-> arg }
"""


@pytest.fixture(autouse=True)
def _corpus(_own_folder):
    write("c.conllu", clause("go", "nsubj", "obl:to", "obl:by", times=2), clause("eat", "obj"))


def test_a_query_gives_each_binding_of_its_named_nodes_once():
    found = api.query("v -> _; maybe { v -[obj]-> o }", "c.conllu").query("`v.id` == 1")
    assert found[["v.lemma", "rest"]].values.tolist()[2] == ["eat", "[eat] [obj0]"]
    assert len(found) == 3


def test_a_query_counts_by_any_attribute():
    table = api.query("{ v -[obl]-> _ -[case]-> p }", "c.conllu", by=["v.lemma", "p.form"])
    assert table[["p.form", "count"]].values.tolist() == [["by", 2], ["to", 2]]


def test_a_query_may_use_the_corpuss_own_labels_but_no_typo(lexc):
    write("own.conllu", sentence("go/VERB/0/root x/NOUN/1/obl:goal/=x/Odd=Yes"))
    assert (
        "\t'=x\t"
        in lexc("query", "v -[obl:goal]-> n [Odd=Yes]", "own.conllu", "--format", "tsv").out
    )
    assert "did you mean `obl:goal`" in lexc("query", "v -[obl:gaol]-> n", "own.conllu", code=2).err
    assert "no node `x`" in lexc("query", "v -> n", "own.conllu", "--by", "x.lemma", code=2).err
    assert "0 matches" in lexc("query", "v -[iobj]-> n", "own.conllu").out
    assert "0 matches" in lexc("query", "v -[iobj]-> n", "own.conllu", "--by", "n.lemma").out


def test_the_survey_counts_what_hangs_under_verbs():
    rows = {
        (r["section"], *filter(None, r["key"])): r["count"] for r in records(api.survey("c.conllu"))
    }
    assert rows == {
        **{("relations", "obl"): 4, ("relations", "nsubj"): 2, ("relations", "obj"): 1},
        **{("adpositions", "obl", "by"): 2, ("adpositions", "obl", "to"): 2},
    }


@pytest.mark.long
@pytest.mark.parametrize(
    "sample", sorted(REPOSITORY.glob("lexicons/sample-*")), ids=lambda p: p.name
)
def test_a_starter_pack_builds_and_passes_as_it_is(sample, lexc):
    lexc("init", "xx", sample / "corpus.conllu")
    assert api.check("xx") == []
    assert "6 passed" in lexc("test", "xx").out
    assert api.build("xx", sample / "corpus.conllu", report=False).summary.kept > 40
    assert "overwritten" in lexc("init", "xx", "c.conllu", code=2).err


@pytest.mark.long
def test_a_starter_pack_follows_its_corpus():
    api.init("de", GERMAN, "starter", from_scratch=True)
    api.build("starter", GERMAN, "out", report=False)
    assert counts("out")["streichen", "NP V NP(Acc)"] == 2
    assert counts("out")["helfen", "NP V NP(Dat)"] == 3
    words = 'x/NOUN/3/obj/x/Odd=a"b #/NOUN/3/ccomp go/VERB/0/root'
    api.init("ja", write("final.conllu", sentence(words)), from_scratch=True)
    assert api.match("ja", "final.conllu")["frame"].tolist() == ["NP NP CLAUSE V"]


def test_explain_says_why_a_rule_nearly_matched(lexc):
    printed = lexc("explain", pack(RULES), "c.conllu", "--sentence", "c.conllu:1").out
    assert "✓ slot goal: v=go, arg=obl0, p=to" in printed
    assert "✗ slot goal for obl0: `p [lemma=to]` fails: by has lemma by" in printed
    assert "slot never" not in printed
    asked = lexc("explain", "test.rules", "c.conllu", "--sentence", "c.conllu:1", "--rule", "again")
    assert "matches, but slot subject comes first" in asked.out
    assert "no sentence `s9`" in lexc("explain", "ud", "c.conllu", "--sentence", "s9", code=2).err


@pytest.mark.mostly_long
@pytest.mark.parametrize("language", ["en", "zh", "de"])
def test_explain_copes_with_every_rule_of_a_pack(language):
    corpus = REPOSITORY / f"lexicons/sample-{language}/corpus.conllu"
    found = api.explain(language, corpus, f"{language}-7")
    bound = {(r.word, r.rule) for r in found.remarks if r.outcome == "bound"}
    assert bound >= {(s["id"], f"slot {s['rule']}") for s in found.clauses[0]["slots"]}


def test_check_finds_idle_and_shadowed_rules_and_unclaimed_words(lexc):
    audit = json.loads(lexc("check", pack(RULES), "c.conllu", "--format", "json").out)
    assert [rule["rule"] for rule in audit["never_fired"]] == ["slot again", "slot never"]
    assert audit["shadowed"] == [
        {
            "rule": "slot again",
            "by": {"slot subject": 2},
            "lost": 2,
            "matches": 2,
            "place": "test.rules:6",
        }
    ]
    assert [(row["dependent"], row["count"]) for row in audit["unclaimed"]] == [
        ("obl by", 2),
        ("obj", 1),
    ]


def test_a_sentence_is_added_once_and_never_to_a_bundled_pack(lexc):
    adding = "--add", "c.conllu", "--sentence", "c.conllu:1"
    lexc("test", pack(RULES), *adding)
    assert "1 passed" in lexc("test", "test.rules").out
    assert "already has" in lexc("test", "test.rules", *adding, code=2).err
    assert "bundled" in lexc("test", "ud", *adding, code=2).err


def test_watch_reports_each_save_and_piles_up_no_versions(lexc, monkeypatch):
    edits = [
        RULES.replace("=to", "=by"),
        RULES.replace("nsubj]", "nsbj]"),
        RULES + "slot o { v -[obj]-> arg }",
    ]
    monkeypatch.setattr("lexc.builds.watch.saves", lambda _: map(pack, edits))
    run = lexc("build", pack(RULES), "c.conllu", "--watch", "--no-report")
    assert "did you mean `nsubj`?" in run.err
    assert "moved from `V` to `V o`" in run.out
    assert version_numbers(Path("lexicons/test")) == [1]


def test_a_save_is_noticed():
    noticed = threading.Event()
    threading.Thread(
        target=lambda: next(watch.saves({Path.cwd()})) and noticed.set(), daemon=True
    ).start()
    for _ in range(200):
        pack(RULES)
        if noticed.wait(0.3):
            break
    assert noticed.is_set()


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    "saved", ["shared/source", "shared/data/goals.csv", "shared/recipe", "mine/data/kinds.csv"]
)
def test_a_save_behind_a_link_is_noticed(saved):
    sets = 'set a = table "data/goals.csv" (word)\nset b = table "data/kinds.csv" (word)\n'
    pack(sets + "slot P { v -[obl]-> arg [lemma in a, lemma in b] }", "shared/source")
    write("shared/data/goals.csv", "word\nto\n")
    write("mine/data/kinds.csv", "word\nto\n")
    Path("mine/data/goals.csv").symlink_to("../../shared/data/goals.csv")
    Path("between").symlink_to("shared")
    Path("mine/a.rules").symlink_to("../between/source")
    built = api.build("mine", "c.conllu", "out", report=False)
    Path("out/lexicon.toml").rename("shared/recipe")
    Path("out/lexicon.toml").symlink_to("../shared/recipe")
    saves = iter(Watch(built, {}))
    noticed = threading.Event()
    threading.Thread(target=lambda: next(saves) and noticed.set(), daemon=True).start()
    for _ in range(30):
        write("draft", Path(saved).read_text()).replace(saved)
        if noticed.wait(0.3):
            break
    assert noticed.is_set()


def test_highlighting_knows_every_statement_and_leaves_text_alone():
    for keyword in statement_keywords():
        assert f'<span class="k">{keyword}</span>' in highlighted(f"{keyword} x")
    marked = highlighted('slot a { v -[obj]-> [form="<b>", lemma=set ] } # in x')
    assert re.findall(r'class="(\w+)"', marked) == ["k", "nt", "s", "c"]
    assert "<b>" not in marked


FUSED = sentence("va/VERB/0/root/aller à/ADP/4/case le/DET/4/det port/NOUN/1/obl", "s").replace(
    "2\tà", "2-3\tau" + "\t_" * 8 + "\n2\tà"
)


@pytest.mark.long
def test_a_fused_token_is_shown_as_written_unless_a_part_is_marked(lexc):
    write("fr.conllu", FUSED, FUSED)
    assert api.query("v -[obl]-> n", "fr.conllu")["rest"].tolist() == ["[va] au [port]"] * 2
    assert api.query("v -> _ -[case]-> p", "fr.conllu")["rest"][0] == "[va] [à] le port"
    lexc("build", "ud", "fr.conllu", "-o", "fr")
    assert "va [au port]" in lexc("show", "fr", "aller").out
    assert "it is a form of `aller`" in lexc("show", "fr", "Va", code=2).err
    assert "did you mean `aller`" in lexc("show", "fr", "ällér", code=2).err
    written = lexc("parse", "fr.conllu", "--scheme", "ud").out
    assert written == FUSED * 2


def test_a_query_without_matches_names_the_value_that_never_occurs(lexc):
    assert "has `lemma=goo`" in lexc("query", "v [lemma=goo] -[obl]-> n", "c.conllu").err
    assert not lexc("query", "v [lemma=eat] -[obl]-> n", "c.conllu").err
    assert "pattern comes first" in lexc("query", "c.conllu", "v -> n", code=2).err


def test_an_added_rule_that_moves_nothing_is_named(lexc):
    lexc("build", pack(RULES), "c.conllu", "-o", "l")
    pack(RULES + "slot late { v -[nsubj]-> arg }")
    assert "another frame: slot late (added)" in lexc("build", "-o", "l").out


@pytest.mark.long
@pytest.mark.parametrize("language", ["de", "en", "zh"])
def test_init_starts_from_a_bundled_pack_and_the_folder_then_wins(language, lexc):
    corpus = REPOSITORY / f"lexicons/sample-{language}/corpus.conllu"
    built = lexc("build", language, corpus, "-o", "bundled", "--no-report").out
    assert f"rules    the bundled `{language}`" in built
    assert f"lexc build {language} " in lexc("init", language, corpus).out
    assert "no test" not in lexc("test", language).out
    built = lexc("build", language, corpus, "-o", "own", "--no-report").out
    assert f"rules    your {language}, not the bundled" in built
    assert counts("own") == counts("bundled")
    write(f"{language}/more.rules", 'adjunct "all" { v -> arg }')
    lexc("build", "-o", "own", "--no-report")
    assert "up to date" in lexc("build", "-o", "bundled", "--no-report").out
    assert counts("own") != counts("bundled")


def test_the_packs_are_listed(lexc):
    listed = lexc("packs").out
    assert re.search(r"(?m)^  de +German", listed) and "  sud " in listed.partition("Schemes")[2]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("كتب", "كَتَب"),
        ("說", "说"),
        ("bát", "bát se"),
        ("souvenir", "se souvenir"),
        ("se lever", "lever"),
    ],
)
def test_a_missing_verb_gets_the_near_ones(typed, meant, lexc):
    lemmas = ("كَتَب", "说", "bát se", "se souvenir", "lever", "bít")
    text = (f"1\tx\t{lemma}\tVERB\t_\t_\t0\troot\t_\t_\n\n" for lemma in lemmas)
    api.build(pack(""), write("a.conllu", *text), "out", report=False)
    assert f"did you mean `{meant}`?" in lexc("show", "out", typed, code=2).err
