from pathlib import Path

import pytest

from helpers import clause, pack, sentence, write
from lexc import api
from workbench_helpers import CORPUS, FILE, project

RULES = """
slot subject as NP { v -[nsubj]-> arg }
slot place as PP { v -[obl]-> arg -[case]-> p } marker join(p.lemma)
label negated { v -[advmod]-> _ }
"""
WORDS = sentence("We/PRON/2/nsubj ran/VERB/0/root/run out/ADP/5/case of/ADP/5/case it/PRON/2/obl")


def run(lexc, comments, code, *options):
    write("test.tests.conllu", "# sent_id = running\n", comments, "\n", WORDS)
    return lexc("test", pack(RULES), *options, code=code)


@pytest.mark.parametrize(
    ("expected", "passes"),
    [
        ("run: NP V PP(out of)", True),
        ("run: NP=we V PP(out of)=it -negated", True),
        ("run: NP=_ V PP(out of)", False),
        ("run: NP V PP", False),
        ("run: NP V PP(out of) +negated", False),
        ("run: NP V PP(out of) rejected: anything", False),
        ("run: none", False),
        ("walk: none", True),
        ("walk: NP V", False),
    ],
)
def test_expectations(lexc, expected, passes):
    printed = run(lexc, f"# expect = {expected}", 0 if passes else 1).out
    assert ("1 passed" if passes else f"expected  {expected}") in printed


def test_a_failure_shows_the_tree_and_the_actual_clause(lexc):
    printed = run(lexc, "# expect = run: NP V", 1).out
    assert "actual    run: NP=we V PP(out of)=it" in printed
    assert "obl of 2" in printed


def test_a_near_miss_fails_if_its_rule_acts(lexc):
    right = "# expect = run: NP V PP(out of)\n# near_miss = "
    assert "No test:\n  label negated" in run(lexc, right + "label negated", 0, "--untested").out
    assert "slot place acted on `run`" in run(lexc, right + "slot place", 1).out


def test_a_known_gap_fails_once_it_closes(lexc):
    assert "1 known gap" in run(lexc, "# expect = run: NP V\n# known_gap = idioms", 0).out
    assert "remove" in run(lexc, "# expect = run: NP V PP(out of)\n# known_gap = idioms", 1).out


@pytest.mark.parametrize(
    ("comments", "message"),
    [
        ("# expct = run: NP V", "did you mean `expect`?"),
        ("# expect = NP V", "needs a verb, a colon and a frame"),
        ("# expect = run: NP V -negate", "did you mean `negated`?"),
        ("# expect = run: NP V\n# near_miss = slot plaice", "did you mean `slot place`?"),
        ("# expect = run: NP V\n", "no sentence follows"),
        ("# text = We ran", "has no test"),
    ],
)
def test_a_mistake_in_a_test_is_no_silent_pass(lexc, comments, message):
    assert message in run(lexc, comments, 2).err


def test_predicate_type_and_resolve_rules_need_tests_too():
    write("test.tests.conllu", "# expect = run: NP V PP(out of)\n", WORDS)
    rules = "predicate verb { v [upos=VERB] }\npredicate noun { v [upos=NOUN] }\n"
    rules += "slot clause { v -[ccomp]-> arg }\ntype S { arg }\n"
    rules += 'resolve "relative" { n -[acl]-> v; v -> arg } => n\n'
    tested = api.run_tests(pack(RULES + rules))
    assert {"predicate noun", "type S", "resolve relative"} <= set(tested.without_test)
    assert "predicate verb" in set(tested.without_near_miss) - set(tested.without_test)


CANDIDATES = """
import ud/grammar/cues
adjunct "times" { v -[obl]-> arg [lemma=night] }
slot oblique as PP candidate { v -[obl]-> arg -[case]-> p } marker p.lemma
"""
SLEEP = sentence(
    "sleep/VERB/0/root in/ADP/3/case bed/NOUN/1/obl on/ADP/5/case bed/NOUN/1/obl "
    "at/ADP/7/case night/NOUN/1/obl"
)


@pytest.mark.parametrize(
    ("stated", "frame"),
    [
        ("", "V PP(in) PP(on)"),
        ("# adjunct = sleep: bed\n", "V"),
        ("# adjunct = sleep#1: bed#3\n", "V PP(on)"),
        ("# argument = sleep: night\n", "V PP(in) PP(on)"),
        ("# argument = sleep: night (answered)\n# adjunct = sleep: bed\n", "V PP(at)"),
    ],
)
def test_a_test_says_what_a_candidate_is(lexc, stated, frame):
    other = "# expect = sleep: V PP(in) PP(on)\n" + SLEEP
    write("test.tests.conllu", f"# expect = sleep: {frame}\n", stated, SLEEP, other)
    assert "2 passed" in lexc("test", pack(CANDIDATES)).out


def test_a_comment_about_no_phrase_fails_the_test(lexc):
    write("test.tests.conllu", "# expect = sleep: V PP(in) PP(on)\n# adjunct = sleep: bd\n", SLEEP)
    assert "names no phrase" in lexc("test", pack(CANDIDATES), code=1).out


@pytest.mark.long
def test_an_added_test_expects_what_explain_shows(lexc):
    project()
    rules = Path(FILE).read_text() + "label told { v; meta.genre = tale }\n"
    write(FILE, rules)
    under = "Eva/PROPN/2/nsubj eat/VERB/0/root under/ADP/4/case tree/NOUN/2/obl"
    twice = f"{under} in/ADP/6/case tree/NOUN/2/obl"
    others = (clause(f"v{n}", "nsubj", "obl:under") + clause(f"v{n}", times=9) for n in range(30))
    write("corpus.conllu", *CORPUS, *others, sentence(under, "under"), sentence(twice, "twice"))
    for name in ("under", "twice", "tea"):
        (shown,) = api.explain("mine", "corpus.conllu", name).clauses
        _, comments = api.add_test("mine", "corpus.conllu", name)
        assert comments[0] == f"# expect = {shown['notation']}"
    written = Path("mine/tests.conllu").read_text()
    assert "# expect = eat: NP=eva V\n# adjunct = eat: tree\n" in written
    assert "# adjunct = eat#2: tree#4" in written and "+told" in written
    assert "3 passed" in lexc("test", "mine").out
