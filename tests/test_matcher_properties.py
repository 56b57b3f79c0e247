from random import Random

import pytest

import oracle
from helpers import pack, records, write
from lexc import api


def expected_slots(patterns, words, verb):
    """The first rule to match a word takes it."""
    slots = {}
    for number, pattern in enumerate(patterns):
        for match in oracle.matches(pattern, words, {"v": verb}):
            slots.setdefault(match["arg"], f"s{number}")
    return slots


@pytest.mark.filterwarnings("ignore::lexc.errors.LexcWarning")
@pytest.mark.mostly_long(quick=15)
@pytest.mark.parametrize("seed", range(150))
def test_the_matcher_agrees_with_the_oracle(seed):
    random = Random(seed)
    trees = [oracle.random_tree(random) for _ in range(40)]
    patterns = [oracle.random_pattern(random) for _ in range(4)]
    rules = [f"slot s{n} {oracle.render(pattern)}\n" for n, pattern in enumerate(patterns)]
    corpus = write("trees.conllu", *(oracle.conllu(tree, n) for n, tree in enumerate(trees)))

    clauses = api.match(pack(oracle.PRELUDE + "".join(rules)), corpus)

    found = {
        (int(clause["sent_id"]), clause["id"]): {s["id"]: s["type"] for s in clause["slots"]}
        for clause in records(clauses)
    }
    expected = {
        (number, verb): expected_slots(patterns, words, verb)
        for number, words in enumerate(trees)
        for verb, word in words.items()
        if word["upos"] == "VERB"
    }
    assert found == expected, "".join(rules)


def test_most_random_patterns_match_some_verbs_and_not_others():
    random = Random(0)
    trees = [oracle.random_tree(random) for _ in range(40)]
    telling = 0
    for _ in range(100):
        pattern = oracle.random_pattern(random)
        outcomes = {bool(oracle.matches(pattern, t, {"v": v})) for t in trees for v in t}
        telling += len(outcomes) == 2
    assert telling > 60
