"""A lexicographer's work is never lost or misapplied."""

import shutil
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from helpers import clause, counts, pack, records, write
from lexc import api
from lexc.lexicon.draft import Draft

RULES = """
order subject V object oblique
filter none
slot subject as NP { v -[nsubj]-> arg }
slot object as NP { v -[obj]-> arg }
slot oblique as PP { v -[obl]-> arg -[case]-> p } marker p.lemma
"""
RECIPE = Path("out/lexicon.toml")
ON, WITH = "NP V NP PP(on)", "NP V NP PP(with)"
SPLIT = 'slot oblique "far" as FAR { v -[obl]-> arg [lemma=obl0|obl1] -[case]-> [lemma=on] }\n'
SWAPPED = "".join(
    f'slot oblique "{a}" as PP {{ v -[obl]-> arg -[case]-> [lemma={a}] }} marker "{b}"\n'
    for a, b in (("on", "with"), ("with", "on"))
)


@pytest.fixture(autouse=True)
def _judged(_own_folder, lexc):
    write(
        "c.conllu",
        clause("spray", "nsubj", "obj", "obl:on", times=4),
        clause("spray", "nsubj", "obj", "obl:with", times=3),
        clause("spray", "nsubj", "obj", times=2),
        clause("régner", "nsubj"),
    )
    lexc("build", pack(RULES), "c.conllu", "-o", "out", "--no-report")
    lexc("reject", "out", "spray", ON, "--note", "a place")
    lexc("accept", "out", "spray", WITH)


def rebuilt(lexc, rules=RULES):
    pack(rules)
    return lexc("build", "-o", "out", "--no-report").out


def spray():
    found = records(api.entries("out", all=True).fillna({"decision": "", "note": ""}))
    return {e["frame"]: (e["count"], e["decision"]) for e in found if e["lemma"].endswith("spray")}


@pytest.mark.long
def test_a_verdict_follows_its_clauses_to_another_frame_and_back(lexc):
    printed = rebuilt(lexc, RULES.replace("as PP", "as OBL"))
    assert f"spray {ON} → spray NP V NP OBL(on)" in printed
    assert spray() == {
        "NP V NP OBL(on)": (4, "reject"),
        "NP V NP OBL(with)": (3, "accept"),
        "NP V NP": (2, ""),
    }
    assert "a place" in lexc("show", "out", "spray", "--all").out
    assert "up to date" in rebuilt(lexc, RULES.replace("as PP", "as OBL"))
    rebuilt(lexc)
    assert spray() == {ON: (4, "reject"), WITH: (3, "accept"), "NP V NP": (2, "")}


def test_a_verdict_follows_its_clauses_to_another_verb(lexc):
    rebuilt(lexc, RULES + 'predicate verb { v [upos=VERB] } key "to " + v.lemma')
    assert spray()[ON] == (4, "reject") and ("to spray", WITH) in counts("out")


def test_two_frames_that_swap_names_swap_verdicts(lexc):
    rebuilt(lexc, SWAPPED + RULES)
    assert (spray()[ON], spray()[WITH]) == ((3, "accept"), (4, "reject"))


@pytest.mark.long
def test_rejected_clauses_that_scatter_stay_rejected_until_they_are_reviewed(lexc):
    scattering = SPLIT + RULES.replace("as PP", "as OBL")
    for _ in range(2):
        assert f"reject spray {ON}: its clauses went to" in rebuilt(lexc, scattering)
        assert set(counts("out")) == {
            ("spray", "NP V NP OBL(with)"),
            ("spray", "NP V NP"),
            ("régner", "NP V"),
        }
    lexc("accept", "out", "spray", "NP V NP FAR")
    lexc("reject", "out", "spray", "NP V NP OBL(on)", "--undo")
    lexc("reject", "out", "spray", ON, "--undo")
    assert "review" not in rebuilt(lexc, scattering)
    assert (spray()["NP V NP FAR"], spray()["NP V NP OBL(on)"]) == ((2, "accept"), (2, ""))


@pytest.mark.long
def test_scattered_clauses_that_come_back_have_their_verdict_again(lexc):
    rebuilt(lexc, SPLIT + RULES.replace("as PP", "as OBL"))
    assert "review" not in rebuilt(lexc)
    assert spray()[ON] == (4, "reject") and len(api.verdicts("out")) == 2


def test_rejected_clauses_that_join_an_accepted_entry_do_not_reject_it(lexc):
    printed = rebuilt(lexc, 'adjunct "place" { v -[obl]-> arg -[case]-> [lemma=on] }' + RULES)
    assert spray() == {"NP V NP": (6, ""), WITH: (3, "accept")}
    assert f"reject spray {ON}: its clauses went to spray NP V NP" in printed


def test_an_accepted_and_a_rejected_frame_that_merge_wait_for_review(lexc):
    printed = rebuilt(lexc, RULES.replace(" marker p.lemma", ""))
    assert f"accept spray {WITH}: its" in printed and f"reject spray {ON}: its" in printed
    assert set(spray()) == {"NP V NP", "NP V NP PP"}


@pytest.mark.long
def test_a_verdict_waits_while_the_corpus_lacks_its_clauses(lexc):
    text = Path("c.conllu").read_text()
    write("c.conllu", clause("go", "nsubj"))
    assert f"accept spray {WITH}: no clause has" in rebuilt(lexc, RULES.replace("as PP", "as OBL"))
    assert spray() == {}
    write("c.conllu", text)
    rebuilt(lexc, RULES.replace("as PP", "as OBL"))
    assert spray()["NP V NP OBL(on)"] == (4, "reject")


TABLES = f"""# one
[[decisions]] # two
lemma = "spray"
frame = "{ON}"
decision = "reject"
note = "a place" # three

# four
[[decisions]]
lemma = "spray"
frame = "{WITH}"
decision = "accept"
# five
"""
LINES = f"""# one
verdicts = [ # two
  {{ lemma = "spray", frame = "{ON}", decision = "reject", note = "a place" }}, # three
  # four
  {{ lemma = "spray", frame = "{WITH}", decision = "accept" }}
] # five
"""


@pytest.mark.parametrize("verdicts", [TABLES, LINES], ids=["tables", "lines"])
@pytest.mark.long
def test_verdicts_in_the_recipe_apply_and_stay_as_they_are_written(verdicts, lexc):
    shutil.rmtree("out/edits")
    text = RECIPE.read_text() + verdicts
    write(RECIPE, text).chmod(0o640)
    rebuilt(lexc)
    assert spray()[ON] == (4, "reject")
    lexc("accept", "out", "spray", ON)
    lexc("build", "-o", "out", "--no-report", "--filter", "frequency")
    assert (spray()[ON], api.verdicts("out")[0].note) == ((4, "accept"), "a place")
    lexc("accept", "out", "spray", WITH, "--undo")
    rebuilt(lexc)
    assert spray()[WITH] == (3, "")
    assert RECIPE.read_text().replace('filter = "frequency"\n', "") == text
    assert RECIPE.stat().st_mode & 0o777 == 0o640


@pytest.mark.long
def test_a_line_of_the_recipe_can_be_changed_removed_and_written_again(lexc):
    shutil.rmtree("out/edits")
    settings = RECIPE.read_text()
    renamed = RULES.replace("as PP", "as OBL")
    write(RECIPE, settings, LINES)
    rebuilt(lexc)
    for lines, decision in (
        (LINES, "reject"),
        (LINES.replace("reject", "accept"), "accept"),
        ("", ""),
        (LINES, "reject"),
    ):
        write(RECIPE, settings, lines)
        assert "review" not in rebuilt(lexc, renamed)
        assert spray()["NP V NP OBL(on)"] == (4, decision)


def test_a_verdict_follows_its_clauses_with_no_version_at_hand(lexc):
    for folder in ("v1", "store"):
        shutil.rmtree(f"out/{folder}")
    rebuilt(lexc, RULES.replace("as PP", "as OBL"))
    assert spray()["NP V NP OBL(on)"] == (4, "reject")


def test_a_verdict_on_an_earlier_version_is_about_that_versions_clauses(lexc):
    rebuilt(lexc, SWAPPED + RULES)
    lexc("edit", "out@v1", "spray", WITH, "--gloss", "cover")
    lexc("reject", "out@v1", "spray", WITH)
    lexc("accept", "out@v1", "spray", ON)
    rebuilt(lexc, SWAPPED + RULES)
    assert (spray()[ON], spray()[WITH]) == ((3, "reject"), (4, "accept"))
    assert {v.frame: v.gloss for v in api.verdicts("out")} == {ON: "cover", WITH: None}


def test_a_build_that_is_killed_before_it_publishes_moves_no_verdict(monkeypatch, lexc):
    def killed(*_):
        raise KeyboardInterrupt

    pack(SWAPPED + RULES)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Draft, "publish", killed)
        api.build(output="out", report=False)
    rebuilt(lexc, SWAPPED + RULES)
    assert (spray()[ON], spray()[WITH]) == ((3, "accept"), (4, "reject"))


def test_glosses_part_again_when_the_rule_that_joined_them_is_undone(lexc):
    lexc("accept", "out", "spray", ON)
    lexc("edit", "out", "spray", ON, "--gloss", "put")
    lexc("edit", "out", "spray", WITH, "--gloss", "cover")
    assert "differ on the gloss" in rebuilt(lexc, RULES.replace(" marker p.lemma", ""))
    assert "review" not in rebuilt(lexc)
    assert {v.frame: v.gloss for v in api.verdicts("out")} == {ON: "put", WITH: "cover"}


def test_a_verdict_stays_when_the_corpus_grows(lexc):
    more = clause("spray", "nsubj=they", "obj", "obl:on", times=80)
    write("c.conllu", Path("c.conllu").read_text(), more)
    assert "review" not in rebuilt(lexc, RULES.replace("as PP", "as OBL"))
    assert spray()["NP V NP OBL(on)"] == (84, "reject")


def test_confirming_one_part_of_a_scattered_verdict_leaves_the_other_rejected(lexc):
    rebuilt(lexc, SPLIT + RULES)
    lexc("reject", "out", "spray", ON)
    printed = rebuilt(lexc, SPLIT + RULES)
    assert "1 verdict to confirm" in printed and "FAR: it has clauses of the rejected" in printed
    assert (spray()[ON], spray()["NP V NP FAR"]) == ((2, "reject"), (2, "reject"))


def test_a_build_does_not_block_a_verdict():
    def judge(_):
        api.decide("out", "régner", "NP V", "reject")

    api.build(output="out", report=False, on_progress=judge)
    assert ("régner", "NP V") not in counts("out")


def test_writers_wait_their_turn():
    def gloss(frame):
        api.edit("out", "spray", frame, gloss=f"as {frame}")

    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(api.build, output="out", report=False) for _ in range(2)]
        list(pool.map(gloss, [WITH, "NP V NP"] * 4))
        assert all(build.result().version > 1 for build in builds)
    assert {v.gloss for v in api.verdicts("out")} == {None, f"as {WITH}", "as NP V NP"}


def test_withdrawing_what_was_never_said_is_an_error(lexc):
    error = lexc("reject", "out", "spray", "NP V NP PP(onn)", "--undo", code=2).err
    assert f"did you mean `spray {ON}`" in error


def test_a_verdict_typed_in_decomposed_letters_applies(lexc):
    typed = '[[decisions]]\nlemma = "régner"\nframe = "NP  V"\ndecision = "reject"\n'
    write(RECIPE, RECIPE.read_text(), unicodedata.normalize("NFD", typed))
    rebuilt(lexc)
    assert ("régner", "NP V") not in counts("out")


def test_opposite_verdicts_that_a_merge_left_are_listed(lexc):
    write(
        RECIPE, RECIPE.read_text(), f'[[decisions]]\nlemma="spray"\nframe="{ON}"\ndecision="accept"'
    )
    assert "reviewers differ on the verdict" in rebuilt(lexc)
    lexc("accept", "out", "spray", ON)
    rebuilt(lexc)
    assert spray()[ON] == (4, "accept")


def test_an_edit_to_the_recipe_during_a_build_stays():
    def edit(_):
        write(RECIPE, "# mine\nskip_invalid = true\n", before, LINES)

    before = RECIPE.read_text()
    with pytest.warns(UserWarning, match="edited during the build"):
        api.build(output="out", filter="binomial", report=False, on_progress=edit)
    text = RECIPE.read_text()
    assert all(part in text for part in ("# mine", "skip_invalid = true", LINES, '"binomial"'))


@pytest.mark.long
def test_an_option_without_a_lexicon_changes_no_recipe(lexc):
    lexc("build", "ud", "c.conllu", "--no-report")
    assert "name one lexicon" in lexc("build", "--filter", "none", code=2).err
    assert "filter" not in Path("lexicons/ud/lexicon.toml").read_text()
    assert "recipe" not in lexc("build", "-o", "lexicons/ud", "--filter", "none").out
    assert "recipe   filter none" in lexc("build").out
