"""The preview of an edit is the diff of the build that follows."""

import random
import shutil
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

from helpers import REPOSITORY, write
from lexc import api
from lexc.conllu import chunks
from lexc.corpus import held_corpus
from lexc.workbench.workspace import Workspace
from test_edits import edited

FILES = [f"mine/{name}.rules" for name in ("slots", "clauses", "types", "labels")]
# Beside the edits of single rules: each changes the lexicon in another way.
OTHER_EDITS = [
    (
        "mine/slots.rules",
        "order subject V particle recipient",
        "order subject V recipient particle",
    ),
    ("mine/slots.rules", "candidate over 0.6", "candidate over 0.1"),
    ("mine/slots.rules", "\nslot ", '\nconstraint "few": never NP V NP NP\nslot '),
    ("mine/slots.rules", "\nslot ", '\nrepair "bare": drop RP in ... RP ...\nslot '),
    ("mine/slots.rules", "\nslot ", '\nrewrite "o" { v -[iobj]-> n } => { v -[obl]-> n }\nslot '),
    ("mine/clauses.rules", "\npredicate ", '\npredicate g { v [lemma=give] } key "G"\npredicate '),
]


@pytest.fixture
def desk(monkeypatch):
    monkeypatch.setenv("LEXC_CACHE", "cache")
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 30_000)
    shutil.copytree(REPOSITORY / "rules/en", "mine")
    shutil.copy(REPOSITORY / "lexicons/sample-en/corpus.conllu", "corpus.conllu")
    api.build("mine", "corpus.conllu", "lexicon", report=False, workers=1)
    return Workspace(Path()).desk("lexicon")


def previewed_and_built(desk, unsaved):
    """Return the effects, once the last has proved equal to the next build's diff."""
    effects = list(desk.preview(unsaved))
    for name, text in unsaved.items():
        desk.files.save(name, text, desk.files.read(name))
    built = api.build(output="lexicon", report=False, workers=1)
    if not built.is_new:
        assert (effects[-1].groups, len(effects[-1].changes)) == ([], 0)
        return effects
    assert_frame_equal(effects[-1].changes, built.comparison.found.shown_changes)
    assert [own.record() for own in effects[-1].groups] == [
        own.record() for own in built.comparison.groups
    ]
    return effects


def random_edits(desk, seed, count):
    chance = random.Random(seed)
    while count:
        unsaved = {name: edited(desk.files.read(name), chance) for name in chance.sample(FILES, 2)}
        if not any(problem.severity == "error" for problem in desk.typed.problems(unsaved)):
            count -= 1
            yield unsaved


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2))
def test_over_many_edits_of_rules(desk, seed):
    effects = [previewed_and_built(desk, unsaved) for unsaved in random_edits(desk, seed, 12)]
    assert sum(bool(last.groups) for _, last in effects) >= 5
    assert all(first.groups == last.groups[: len(first.groups)] for first, last in effects)


@pytest.mark.long
def test_with_verdicts_answers_a_filter_and_a_changed_corpus(desk):
    api.decide("lexicon", "give", "NP V NP NP", "reject")
    api.decide("lexicon", "spray", "NP V NP PP(on)", "reject")
    causes = set()
    for number, (name, old, new) in enumerate(OTHER_EDITS):
        if number == 1:
            teacher = api.teacher("lexicon")
            teacher.record(
                (question, question["probability"] < 0.6) for question in teacher.questions(9)
            )
        if number == 2:
            write("corpus.conllu", Path("corpus.conllu").read_text("utf-8").split("\n\n", 9)[-1])
        if number == 3:
            recipe = Path("lexicon/lexicon.toml")
            write(recipe, 'filter = "frequency(min_count=2)"\n', recipe.read_text("utf-8"))
        text = desk.files.read(name)
        assert old in text
        *_, last = previewed_and_built(desk, {name: text.replace(old, new, 1)})
        causes.update(cause for group in last.groups for cause in group.causes)
    assert causes == {"rule", "answers", "corpus", "filter", "verdict"}


@pytest.mark.long
def test_a_large_corpus_is_tried_first_on_a_sample(desk, monkeypatch):
    monkeypatch.setattr(held_corpus, "WORDS_HELD", 1000)
    monkeypatch.setattr(held_corpus, "WORDS_SAMPLED", 100)
    sample, whole = desk.preview({})
    assert 100 <= sample.sample < 1000
    assert (sample.groups, whole.groups, whole.sample) == ([], [], None)

    text = desk.files.read(FILES[0]).replace("as NP { v -[obj]-> arg }", "as O { v -[obj]-> arg }")
    sample, whole = previewed_and_built(desk, {FILES[0]: text})
    assert 0 < sample.for_page()["clauses"] < whole.for_page()["clauses"]
    for unsaved in random_edits(desk, 2, 3):
        previewed_and_built(desk, unsaved)
