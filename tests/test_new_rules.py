"""From words to a pattern, and from a pattern to a rule."""

from itertools import combinations
from pathlib import Path

import pytest

from helpers import frames, sentence, write
from lexc import api
from lexc.authoring.new_rules import (
    RuleForm,
    WordTree,
    narrowed_pattern,
    pattern_of_words,
    rule_of_pattern,
)
from lexc.errors import LexcError
from lexc.workbench.workspace import Workspace
from workbench_helpers import FILE, RULES, project

# She puts "tea" on trays, at it
WORDS = [
    ("She", "PRON", 2, "nsubj", "_"),
    ("puts", "VERB", 0, "root", "_"),
    ('"t.a"', "NOUN", 2, "obj", "Case=Acc,Dat"),
    ("on", "ADP", 5, "case", "_"),
    ("trays", "NOUN", 2, "obl:arg", "_"),
    ("at", "ADP", 7, "case", "_"),
    ("it", "PRON", 2, "obl", "_"),
]
SENTENCE = sentence(" ".join(f"{w}/{t}/{h}/{r}/{w.lower()}/{f}" for w, t, h, r, f in WORDS))
TREE = WordTree(
    head=[word[2] for word in WORDS],
    deprel=[word[3] for word in WORDS],
    attributes=[
        {"lemma": w.lower(), "upos": t} | ({"Case": "Acc,Dat"} if f != "_" else {})
        for w, t, _, _, f in WORDS
    ],
)


def test_the_words_between_the_picked_ones_join_the_pattern():
    written = pattern_of_words(TREE, {4: None, 6: [], 2: ["lemma"]}, in_order=True)
    assert written.pattern.splitlines() == [
        "v [lemma=puts] -[obl:arg]-> arg -[case]-> case [lemma=on]",
        "v -[obl]-> obl -[case]-> case2",
        "v << case << arg << case2 << obl",
    ]


def test_a_pattern_finds_the_words_that_it_was_written_from():
    corpus = api.open_corpus(write("c.conllu", SENTENCE))
    for words in combinations(range(1, 8), 2):
        picks = {word: ["lemma", "upos", "Case"] for word in words}
        written = pattern_of_words(TREE, picks, in_order=True)
        (match,) = api.query.polars(written.pattern, corpus).to_dicts()
        assert {match[f"{name}.id"]: name for name in written.nodes.values()} == written.nodes


def test_a_row_of_counts_narrows_the_pattern_to_its_matches():
    corpus, by = write("c.conllu", SENTENCE), ["n.lemma", "n.Case", "order", "meta.file"]
    for row in api.query.polars("{ v -> n }", corpus, by=by).to_dicts():
        narrowed = narrowed_pattern("{ v -> n }", {name: row[name] for name in by})
        assert api.query.polars(narrowed, corpus)["n.lemma"].to_list() == [row["n.lemma"]]


def test_a_rules_nodes_get_their_names_even_from_other_nodes():
    form = RuleForm(
        kind="slot", predicate="h", filler="v", name="goal", type="PP", marker="arg.lemma"
    )
    rule = rule_of_pattern("h -[obl]-> v [lemma!=v] -[case]-> arg [lemma!=h.lemma]", form)
    assert rule == (
        "slot goal as PP { v -[obl]-> arg [lemma!=v] -[case]-> h [lemma!=v.lemma] } marker h.lemma"
    )
    plain = SENTENCE.replace("Case=Acc,Dat", "_")
    assert frames(rule, plain) == ["V PP(at)"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"kind": "adjunct", "description": 'a "b"\nc'}, r'adjunct "a \"b\" c" { v -> arg }'),
        ({"kind": "label", "name": "x", "type": "PP"}, "label x { v -> b }"),
        ({"kind": "candidate", "name": "x"}, "slot x candidate { v -> arg }"),
        ({"kind": "slot", "name": "x {"}, "`x {` is no name"),
        ({"kind": "slot", "name": "x", "filler": "a"}, "this rule needs two words"),
    ],
)
def test_each_kind_of_rule(given, expected):
    try:
        found = rule_of_pattern("a -> b", RuleForm(**{"predicate": "a", "filler": "b"} | given))
    except LexcError as error:
        found = error.message
    assert found.startswith(expected)


def test_a_new_rule_goes_ahead_of_its_kind_and_of_other_categories():
    project()
    typed = Workspace(Path()).desk("lexicon").typed
    text = RULES.replace("slot subject", "# Why.\nslot subject") + "category noun\nlabel n { v }\n"
    assert typed.place_for({FILE: text}, "adjunct").start.line == 6
    assert typed.place_for({FILE: text}, "label").start.line == 12
