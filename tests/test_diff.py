import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import false_discovery_control, fisher_exact

from helpers import REPOSITORY, clause, counts, pack, records, sentence, write
from lexc import api
from lexc.valency.statistics import adjusted_for_many, same_share_p

RULES = """
order subject V object oblique
set markers = {to}
pattern marked(n, p) { n -[case]-> p [lemma in markers] }
slot subject as NP { v -[nsubj]-> arg }
slot object as NP { v -[obj]-> arg }
slot oblique as PP { v -[obl]-> arg; marked(arg, p) } marker p.lemma
filter frequency(min_share=0.1)
"""
WITH_ON = RULES.replace("{to}", "{to, on}")


def build(rules=RULES, **options):
    return api.build(pack(rules), "corpus", "out", report=False, **options)


def causes():
    return {(c["lemma"], c["frame"]): c["causes"] for c in records(api.diff("out").changes)}


@pytest.fixture(autouse=True)
def _first_version(_own_folder):
    write(
        "corpus/a.conllu",
        clause("rely", "nsubj", "obl:on", times=30),
        clause("rely", "nsubj", "obj", times=9),
        clause("see", "nsubj", "obj", times=19),
        clause("see", "nsubj"),
    )
    write("corpus/b.conllu", clause("eat", "nsubj", "obj", times=4), clause("eat", "nsubj"))
    build()


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize(("rule", "corpus", "filter"), list(product([False, True], repeat=3))[1:])
def test_each_change_gets_its_cause(rule, corpus, filter, lexc):
    expected = {}
    if rule:
        expected |= {("rely", "NP V"): ["rule"], ("rely", "NP V PP(on)"): ["rule"]}
    if corpus:
        write("corpus/b.conllu", clause("eat", "nsubj", "obj", times=5), clause("go", "nsubj"))
        expected |= {
            key: ["corpus"] for key in [("eat", "NP V NP"), ("eat", "NP V"), ("go", "NP V")]
        }
    if filter:
        expected |= {("see", "NP V"): ["filter"]}
    build(WITH_ON if rule else RULES, filter="frequency(min_share=0.05)" if filter else None)

    changes = json.loads(lexc("diff", "out", "--format", "json").out)["changes"]

    assert {(c["lemma"], c["frame"]): c["causes"] for c in changes} == expected
    applied = counts("out@v1", all=True)
    for change in changes:
        key = change["lemma"], change["frame"]
        applied[key] = applied.get(key, 0) + change["after"] - change["before"]
    assert {key: count for key, count in applied.items() if count} == counts("out@v2", all=True)


def test_shared_sentences_part_the_rules_share_from_the_corpuss():
    write("corpus/0.conllu", clause("rely", "nsubj", "obl:on", times=2))
    build(WITH_ON)
    change = records(api.diff("out").changes.query("frame == 'NP V PP(on)'"))[0]
    assert (change["causes"], change["by_rule"], change["by_corpus"]) == (["rule", "corpus"], 30, 2)


@pytest.mark.long
def test_a_group_names_the_rule_its_text_and_sentences_after_the_corpus_is_gone(lexc):
    pack(WITH_ON)
    assert (
        "set `markers` (test.rules:5) edited: 30 clauses of 1 verb"
        in lexc("build", "-o", "out").out
    )
    for path in (*Path("corpus").iterdir(), Path("test.rules")):
        path.unlink()
    printed = lexc("diff", "out").out
    assert "- set markers = {to}\n  + set markers = {to, on}" in printed
    assert "30 clauses of 1 verb moved from `NP V` to `NP V PP(on)`" in printed
    assert "rely [nsubj" in printed


def test_only_the_rule_that_acted_is_blamed():
    reworded = WITH_ON.replace("slot subject as", 'slot subject "why" as').replace(
        "[obj]", "[obj|iobj]"
    )
    build("# a comment\n" + reworded)
    comparison = api.diff("out")
    changed = [rule.title for rule in comparison.found.rules]
    assert changed == ["set markers", "slot object", "slot oblique"]
    (group,) = comparison.groups
    assert ([rule.title for rule in group.rules], group.through) == (changed[:1], changed[2:])
    assert [rule.title for rule in comparison.idle_rules] == ["slot object"]


def own_edit(before, after):
    """Compare the English sample's lexicons under two packs that import `en`."""
    for text in (before, after):
        rules = write("my.rules", "import en\n", text)
        api.build(rules, REPOSITORY / "lexicons/sample-en/corpus.conllu", "mine", report=False)
    return api.diff("mine")


NO_SUBJECTS = "replace pattern passive(v) { v [lemma=none] }\n"


@pytest.mark.parametrize("texts", [("", NO_SUBJECTS), (NO_SUBJECTS, "")])
@pytest.mark.long
def test_a_pattern_of_ones_own_is_blamed_once_and_not_the_bundled_rules_that_use_it(texts):
    comparison = own_edit(*texts)
    (group,) = (group for group in comparison.groups if group.clauses)
    assert group.title == "pattern `passive` (my.rules:2) edited"
    assert len(group.through) > 1 and comparison.idle_rules == []
    assert any("[lemma=none]" in line for line in group.rules[0].diff)


@pytest.mark.long
def test_an_addition_to_a_bundled_pattern_shows_only_its_own_lines():
    addition = "pattern passive(v) += { v [lemma=give] }"
    (edit,) = own_edit("", addition).groups[0].rules
    assert (edit.place, edit.diff) == ("my.rules:2", [f"+ {addition}"])


@pytest.mark.long
def test_a_comment_in_a_pattern_is_no_edit():
    build(WITH_ON.replace("{ n -[case]->", "{  # the marker\n  n -[case]->"))
    assert [rule.title for rule in api.diff("out").groups[0].rules] == ["set markers"]


@pytest.mark.long
def test_a_row_of_a_sets_table_is_an_edit_of_the_set():
    for rows in ("to", "to\non"):
        write("markers.csv", f"marker\n{rows}\n")
        build(RULES.replace("{to}", 'table "markers.csv" (marker)'))
    (edit,) = api.diff("out").groups[0].rules
    assert (edit.title, edit.diff[-1]) == ("set markers", "+ # on")


@pytest.mark.long
def test_an_edited_order_has_a_place_and_a_diff_and_takes_no_blame_from_a_rule(lexc):
    reordered = WITH_ON.replace("subject V object", "subject object V")
    build(reordered.replace("[obj]", "[obj|iobj]"))
    titles = {group.title: group.clauses for group in api.diff("out").groups}
    assert titles == {
        "`order` of verbs (test.rules:4) edited": 32,
        "set `markers` (test.rules:5) edited": 30,
    }
    assert "+ order subject object V oblique" in lexc("diff", "out").out


@pytest.mark.long
def test_a_rename_is_blamed_for_the_slot_rules_that_it_changes():
    (group, *_) = own_edit("", "rename recipient to complement").groups
    assert "rename `recipient` (my.rules:2) added" in group.title


@pytest.mark.long
def test_no_route_is_dropped_and_the_text_says_what_it_leaves_out(lexc):
    write("corpus/c.conllu", *(clause("go", "nsubj", f"obl:p{n}") for n in range(12)))
    build()
    build(RULES.replace(" [lemma in markers]", "").replace("set markers = {to}", ""))
    (group, *_) = json.loads(lexc("diff", "out", "--format", "json").out)["groups"]
    assert sum(route["clauses"] for route in group["routes"]) == group["clauses"] == 42
    assert all(route["examples"][0]["joined"][0]["type"] == "PP" for route in group["routes"])
    assert "and 3 clauses by 3 other routes; --limit shows more" in lexc("diff", "out").out
    assert lexc("diff", "out", "--limit", 13).out.count(" moved from ") == 13
    assert "left the frame: obl" in lexc("diff", "out@v3", "out@v2").out


@pytest.mark.long
def test_a_rule_that_only_moved_is_blamed():
    adjunct = 'adjunct "no objects" { v -[obj]-> arg }\n'
    build(RULES + adjunct)
    build(adjunct + RULES)
    assert "adjunct `no objects` (test.rules:3) moved" in api.diff("out").groups[0].title


@pytest.mark.long
def test_an_entry_that_only_crossed_a_threshold_says_so(lexc):
    write("corpus/c.conllu", clause("eat", "nsubj", "obj", times=6))
    build()
    assert causes() == {("eat", "NP V NP"): ["corpus"], ("eat", "NP V"): ["filter"]}
    assert (
        "only crossed a threshold, with the same count: 0 entries gained, 1 lost"
        in lexc("diff", "out").out
    )


@pytest.mark.long
def test_frame_definitions_are_rules_and_verdicts_are_verdicts():
    build(RULES + "frame transitive = NP V NP")
    assert causes() == {("rely", "NP V"): ["rule"], ("eat", "NP V"): ["rule"]}
    api.decide("out", "eat", "NP V", "accept")
    api.build(output="out", report=False)
    assert causes() == {("eat", "NP V"): ["verdict"]}


def test_another_parse_of_the_same_words_is_a_change_of_corpus():
    parse = Path("corpus/b.conllu").read_text().replace("\tobj\t", "\tobl\t", 1)
    api.build("test.rules", ["corpus/a.conllu", write("b.conllu", parse)], "other", report=False)
    (group,) = api.diff("out", "other").groups
    assert (group.causes, group.routes[0].movement) == (
        ["corpus"],
        "moved from `NP V NP` to `NP V`",
    )


@pytest.mark.long
def test_an_edited_conversion_is_a_change_of_rules():
    for relation in ("obj", "obl"):
        pack(f"rewrite r {{ w [deprel=obj] }} => {{ w [deprel={relation}] }}", "convert.rules")
        build(scheme="convert.rules")
    assert {tuple(found) for found in causes().values()} == {("rule",)}


@pytest.mark.long
def test_real_shifts_stand_apart_from_noise_and_come_first():
    write("corpus/c.conllu", clause("see", "nsubj", "obj"))
    build(WITH_ON)
    changes = api.diff("out").changes
    assert changes[["lemma", "significant"]].values.tolist() == [["rely", True]] * 2 + [
        ["see", False]
    ]
    p = np.random.default_rng(0).random(50) ** 3
    assert adjusted_for_many(p) == pytest.approx(false_discovery_control(p))


@pytest.mark.long
def test_exit_code_and_versions(lexc):
    assert "first version" in lexc("diff", "out", code=2).err
    assert "no entry changed" in lexc("diff", "out", "out", "--exit-code").out
    build(WITH_ON, message="Add on")
    lexc("diff", "out@v1", "out@v2", "--exit-code", code=1)
    assert lexc("versions", "out").out.split("\n")[1].endswith("Add on")


@pytest.mark.long
def test_a_lexicon_with_no_clauses_can_be_compared(lexc):
    lexc("build", "test.rules", write("n.conllu", sentence("cats/NOUN/0/root")), "-o", "out")
    assert sum(api.diff("out").changes["after"]) == 0
    assert sum(api.diff("out@v2", "out@v1").changes["after"]) == 64


def test_every_sentence_is_reached_while_the_corpus_is_the_same(lexc):
    assert len(lexc("sentences", "out", "see", "NP V NP").out.splitlines()) == 19
    assert len(api.sentences("out", "see")) == 20
    write("corpus/b.conllu", clause("go"))
    assert len(api.sentences("out", "see")) == 20
    write("corpus/a.conllu", clause("see"))
    assert "has changed since" in lexc("sentences", "out", "see", code=2).err


def test_small_counts_get_the_exact_test():
    totals = np.random.default_rng(0).integers(0, 60, (200, 2))
    counts = np.random.default_rng(1).integers(0, totals + 1)
    rows = [*np.stack([counts, totals], axis=2).reshape(-1, 4), (1, 1000, 40, 5_000_000)]
    exact = [fisher_exact([[a, n - a], [b, m - b]]).pvalue for a, n, b, m in rows]
    assert same_share_p(rows) == pytest.approx(exact, rel=1e-5)
    large = fisher_exact([[5000, 5000], [5150, 4850]]).pvalue
    assert same_share_p([(5000, 10_000, 5150, 10_000)]) == pytest.approx([large], rel=0.05)


@pytest.mark.long
def test_shifts_with_the_same_exact_p_are_equally_real(lexc):
    for name, (rare, of_rare, common, of_common) in {
        "a": (0, 20, 0, 11),
        "b": (2, 2, 19, 41),
    }.items():
        corpus = write(
            f"{name}.conllu",
            *(clause("see", "obj", times=rare), clause("see", times=of_rare - rare)),
            *(clause("eat", "obj", times=common), clause("eat", times=of_common - common)),
        )
        api.build("ud", corpus, name, report=False)
    assert api.diff("a", "b").changes["q"].tolist() == pytest.approx([0.0043] * 4, abs=1e-4)
    assert "1 shifted; 4 of 4 changes significant" in lexc("diff", "a", "b").out
