"""Whatever a cached result depends on is part of its name, so a change never gives a stale one."""

import time
from pathlib import Path

import pytest

from helpers import clause, counts, pack, records, write
from lexc import api
from lexc.conllu import token_cache
from lexc.lexicon.version import open_version
from lexc.system import cache
from lexc.valency import analysis

SLOTS = "slot s { v -[nsubj]-> arg }\nslot o { v -[obj]-> arg }\nfilter none\n"
CANDIDATE = """import ud/grammar/cues
filter none
slot P candidate { v -[obl]-> arg -[case]-> p } marker p.lemma
"""


@pytest.fixture(autouse=True)
def _all_is_cached(_own_folder, monkeypatch):
    monkeypatch.setenv("LEXC_CACHE", "cache")
    monkeypatch.setattr(analysis, "MIN_CLAUSES", 1)
    monkeypatch.setattr(analysis, "MIN_WORDS", 1)
    write("c.conllu", clause("eat", "nsubj", "obj"))


def built(rules, corpus="c.conllu", output="out", **options):
    api.build(pack(rules), corpus, output, report=False, **options)
    return counts(output)


def test_the_order_of_slots():
    assert built(SLOTS + "order s V o") == {("eat", "s V o"): 1}
    assert built(SLOTS + "order s o V") == {("eat", "s o V"): 1}


def test_the_name_of_a_rule():
    for name in ("first", "second"):
        built(f'slot o "{name}" {{ v -[obj]-> arg }}')
        (stored,) = open_version("out").clauses
        assert stored.slots["rule"].to_list() == [f"o: {name}"]


def test_a_files_place_in_the_corpus():
    write("a.conllu", clause("go", "nsubj"))
    built(SLOTS)
    built(SLOTS, ["a.conllu", "c.conllu"], "both")
    shards = open_version("both").clauses
    assert [shard.sentences["file"].to_list() for shard in shards] == [[0], [1]]


@pytest.mark.long
def test_the_rules_that_find_candidates():
    write("c.conllu", clause("go", "nsubj", "obl:to"))
    assert built(CANDIDATE) == {("go", "V P(to)"): 1}
    assert built(CANDIDATE + SLOTS.replace("filter none", "")) == {("go", "V s P(to)"): 1}


def test_the_answers_that_decide_candidates():
    write("c.conllu", clause("go", "obl:to"))
    for answer, frame in (("argument", "V P(to)"), ("adjunct", "V")):
        write("answers.csv", f"verb,marker,answer\ngo,to,{answer}\n")
        assert built(CANDIDATE, answers="answers.csv") == {("go", frame): 1}


def test_the_subcorpus():
    tale = "# genre = tale\n" + clause("fly")
    write("c.conllu", tale, "# genre = news\n", clause("say"))
    assert built(SLOTS, where="meta.genre = tale") == {("fly", "V"): 1}
    assert built(SLOTS, where="meta.genre = news") == {("say", "V"): 1}


def test_the_comments_of_a_file():
    for genre in ("tale", "news"):
        write("c.conllu", f"# genre = {genre}\n", clause("say"))
        assert built(SLOTS, where=f"meta.genre = {genre}") == {("say", "V"): 1}


def test_the_scheme_that_converts_labels():
    write("c.conllu", clause("eat", "dobj"))
    for relation, frame in (("obj", "V o"), ("nsubj", "V s")):
        conversion = f"rewrite old {{ v -[dobj]-> n }} => {{ v -[{relation}]-> n }}"
        scheme = write("mine.rules", "import ud/scheme\ninput deprel = {root, dobj}\n", conversion)
        assert built(SLOTS, scheme=scheme) == {("eat", frame): 1}


@pytest.mark.parametrize(("module", "part"), [(token_cache, "tokens"), (analysis, "matches")])
def test_the_source_of_lexc(module, part, monkeypatch):
    first = records(api.match(pack(SLOTS), "c.conllu"))
    entries = len(list(Path("cache", part).iterdir()))
    monkeypatch.setattr(module, "code_digest", lambda *_: "a later release")
    assert records(api.match("test.rules", "c.conllu")) == first
    assert len(list(Path("cache", part).iterdir())) == 2 * entries > 0


def test_a_file_that_may_still_change_within_a_tick_of_the_clock(monkeypatch):
    mark = f"1 1 1 {time.time_ns() + 10**12}"
    monkeypatch.setattr(cache, "stamp", lambda _: mark)
    stamps = cache.Stamps()
    first = stamps.digest(write("a.conllu", "old"), mark)
    assert stamps.digest(write("a.conllu", "new"), mark) != first
