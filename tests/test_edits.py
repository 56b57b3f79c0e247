"""After any edits of the rules, recalled or patched clauses equal those matched afresh."""

import random
import re
import shutil
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from helpers import REPOSITORY, clause, counts, pack, write
from lexc import api
from lexc.conllu import chunks
from lexc.corpus.corpus import Corpus
from lexc.corpus.held_corpus import HeldCorpus
from lexc.dataframes import AS_TEXT
from lexc.errors import LexcError
from lexc.lexicon import draft
from lexc.lexicon import draft as shared_clauses
from lexc.lexicon.version import open_version
from lexc.match.clause_table import patch_between, patched
from lexc.match.solver import Solver
from lexc.model.compiler import compile_pack
from lexc.model.packs import find_pack
from lexc.valency import analysis as clause_cache
from lexc.valency.analysis import Analysis, Memory

STATEMENT = r"(?m)^(?=(?:rewrite|predicate|slot|adjunct|type|resolve|label|pattern) )"
RELATIONS = ["nsubj", "obj", "obl", "xcomp", "ccomp", "advmod", "advcl", "case"]


def edited(text, chance):
    head, *statements = re.split(STATEMENT, text)
    place = chance.randrange(len(statements))
    relation, own = chance.choice(RELATIONS), statements.pop(place)
    match chance.choice(["remove", "move", "add", "relation", "negation"]):
        case "move":
            statements.insert(chance.randrange(len(statements)), own)
        case "add":
            new = f'adjunct "{chance.random()}" {{ v -[{relation}]-> arg; v << arg }}\n'
            statements[place:place] = [new, own]
        case "relation":
            statements.insert(place, re.sub(r"-\[.*?\]->", f"-[{relation}]->", own, count=1))
        case "negation":
            statements.insert(place, own.replace("not ", "", 1))
    return "".join([head, *statements])


def states_of_english(seed, count):
    """Edit a copy of the pack, and yield it each time that it compiles."""
    chance = random.Random(seed)
    shutil.copytree(REPOSITORY / "rules/en", "mine")
    files = [Path("mine", f"{name}.rules") for name in ("slots", "clauses", "types", "labels")]
    while count:
        if rules := compile_pack(find_pack("mine", Path())).rules:
            yield rules
            sound, count = {file: file.read_text("utf-8") for file in files}, count - 1
        for file, text in sound.items():
            write(file, edited(text, chance) if chance.random() < 0.4 else text)


def assert_same_tables(tables, others):
    for table, other in zip(tables, others, strict=True):
        for name, part in vars(table).items():
            both = (own.with_columns(AS_TEXT) for own in (part, getattr(other, name)))
            assert_frame_equal(*both, check_exact=True)


def by_clause(table):
    parts = {name: part for name, part in vars(table).items() if "clause" in part}
    return replace(
        table, **{n: own.sort("clause", maintain_order=True) for n, own in parts.items()}
    )


def tables_of(rules, corpus, memory=None):
    """With a new memory, nothing is recalled."""
    analysis = Analysis(rules, corpus, memory=memory or Memory())
    return list(analysis.map_tables(lambda table, _: table))


@pytest.fixture
def corpus(monkeypatch):
    monkeypatch.setenv("LEXC_CACHE", "cache")
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 30_000)
    shutil.copy(REPOSITORY / "rules/en/tests.conllu", "corpus.conllu")
    return Corpus(["corpus.conllu"], {"workers": 1})


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
def test_a_held_corpus_gives_what_a_new_one_gives(seed, corpus):
    held, memory, outcomes = HeldCorpus(corpus), Memory(), set()
    for rules in states_of_english(seed, 6):
        tables = tables_of(rules, held, memory)
        assert_same_tables(tables, tables_of(rules, corpus))
        outcomes.add(tuple(shape for table in tables for shape in table.clauses["shape"]))
    assert held.shards().count() > 1
    assert len(outcomes) > 1


@pytest.mark.long
def test_a_build_from_cached_findings_stores_what_a_held_corpus_shows(corpus, monkeypatch):
    monkeypatch.setattr(clause_cache, "MIN_WORDS", 1)
    for number, rules in enumerate(states_of_english(3, 4)):
        api.build("mine", "corpus.conllu", f"out{number}", report=False, workers=1)
        stored = open_version(f"out{number}").clauses
        assert_same_tables(stored, tables_of(rules, corpus))


def test_only_the_rules_that_an_edit_touches_are_matched_again(monkeypatch):
    monkeypatch.setattr(clause_cache, "MIN_WORDS", 1)
    write("c.conllu", clause("eat", "nsubj", "obj"), clause("eat", "nsubj", "obj=day", "obl:to"))
    rules = """slot s { v -[nsubj]-> arg }
        slot o { v -[obj]-> arg }
        label transitive { filled(o) }
        label active { filled(s) }"""
    api.match(pack(rules), "c.conllu")
    solved, solve = [], Solver.solve
    monkeypatch.setattr(
        Solver, "solve", lambda *given: solved.append(given[1].written[-1]) or solve(*given)
    )
    found = api.match(pack(f'adjunct "time" {{ v -> arg; arg [lemma=day] }}\n{rules}'), "c.conllu")
    assert found["frame"].tolist() == ["V s o", "V s"]
    assert solved == ["arg [lemma=day]", "filled(o)"]


def test_damaged_findings_are_made_again(corpus, monkeypatch):
    monkeypatch.setattr(clause_cache, "MIN_WORDS", 1)
    rules = pack("slot o { v -[obj]-> arg } marker arg.lemma")
    frames = api.match(rules, "corpus.conllu")["frame"].tolist()
    for file in (files := list(Path("cache/matches").iterdir())):
        content = bytearray(file.read_bytes())
        content[content.index(b"numbers") + 20] ^= 1
        file.write_bytes(content)
    assert files
    assert api.match(rules, "corpus.conllu")["frame"].tolist() == frames


@pytest.mark.long
def test_patched_versions_read_as_whole_ones(corpus, monkeypatch):
    monkeypatch.setattr(shared_clauses, "WORTH_SHARING", 0)
    monkeypatch.setattr(shared_clauses, "_LARGEST_PATCH", 2)
    for rules in states_of_english(4, 5):
        api.build("mine", "corpus.conllu", "out", report=False, workers=1)
        whole = (by_clause(table) for table in tables_of(rules, corpus))
        assert_same_tables(map(by_clause, open_version("out").clauses), whole)
    assert any(pl.read_parquet(patch).height for patch in Path("out").rglob("slots*.patch.*"))


def test_a_patch_removes_changes_and_reorders_rows():
    old = pl.DataFrame({"clause": [3, 0, 1, 2, 2, 4], "label": list("abcdef")})
    new = pl.DataFrame({"clause": [0, 2, 2, 3, 4, 5], "label": list("bedaxy")})
    patch = patch_between(old, new)
    assert patch["clause"].to_list() == [2, 2, 4, 5, 1]
    assert_frame_equal(patched(old.lazy(), patch.lazy()).collect(), new)
    assert patched(old.lazy(), patch_between(old, old.clear()).lazy()).collect().is_empty()


@pytest.fixture
def two_versions(monkeypatch):
    monkeypatch.setattr(shared_clauses, "WORTH_SHARING", 0)
    write("c.conllu", clause("eat", "nsubj", "obj", times=3000), clause("eat", "obj=day"))
    rules = "slot any { v -> arg }\nfilter none"
    api.build(pack(rules), "c.conllu", "out", report=False)
    return pack(f'adjunct "time" {{ v -> arg [lemma=day] }}\n{rules}')


def test_a_version_that_shares_files_needs_no_other(two_versions):
    api.build(two_versions, "c.conllu", "out", report=False)
    slots = [Path("out", version, "clauses/slots-00000.parquet") for version in ("v1", "v2")]
    assert slots[0].samefile(slots[1])
    shutil.rmtree("out/v1")
    shutil.copytree("out", "copy")
    assert open_version("copy").is_sound()
    assert open_version("copy").clauses.read(0, "slots").row(-1, named=True)["rule"] == "time"
    Path("copy/v2/clauses/slots-00000.patch.parquet").unlink()
    assert not open_version("copy").is_sound()


def test_very_many_entries_are_compressed(two_versions, monkeypatch):
    monkeypatch.setattr(draft, "WORTH_PACKING", 0)
    api.build(two_versions, "c.conllu", "out", report=False)
    assert counts("out") == {("eat", "V any any"): 3000, ("eat", "V"): 1}
    write("out/v2/entries.jsonl.gz", "damaged")
    with pytest.raises(LexcError, match=r"entries\.jsonl\.gz is missing or was changed"):
        counts("out")


@pytest.mark.parametrize("fault", ["a damaged file", "no links"])
def test_what_cannot_be_shared_is_stored_whole(fault, two_versions, monkeypatch):
    if fault == "no links":
        monkeypatch.setattr(Path, "hardlink_to", Mock(side_effect=PermissionError))
    else:
        write("out/v1/clauses/slots-00000.parquet", "damaged")
    api.build(two_versions, "c.conllu", "out", report=False)
    assert open_version("out").is_sound()
    assert {file.stat().st_nlink for file in Path("out/v2/clauses").iterdir()} == {1}
    assert len(list(Path("out/v2/clauses").iterdir())) == 5


TO_OBJECT = "rewrite first { v -[%s]-> n } => { v -[obj]-> n }\n"
LATER_REWRITE = "rewrite later { v -[nsubj]-> n } => { v -[csubj]-> n }\n"
SEEN_SLOT = "slot o { v -[%s]-> arg }\nslot s { v -[nsubj]-> arg; filled(o) }\n"
OBJECT = "slot o { v -[obj]-> arg }\n"
# Each is a pack with a gap, and two fillings. They change what an unchanged rule finds.
INDIRECT_EDITS = {
    "a rewrite": (TO_OBJECT + OBJECT, "obl", "iobj"),
    "an earlier rewrite": (TO_OBJECT + LATER_REWRITE + OBJECT, "obl", "iobj"),
    "a seen slot": (SEEN_SLOT, "obl", "iobj"),
    "the predicates": ("predicate verb { v [lemma=%s] }\nslot o { v -[obl]-> arg }", "go", "give"),
    "a pattern": ("pattern p(a, b) { a -[%s]-> b }\nslot o { p(v, arg) }", "obl", "iobj"),
    "a set": ("set some = {%s}\nslot o { v [lemma in some] -[nsubj]-> arg }", "go", "give"),
}


@pytest.mark.parametrize("edit", INDIRECT_EDITS)
def test_findings_are_not_recalled_after_an_edit_of_what_they_depend_on(edit, monkeypatch):
    monkeypatch.setenv("LEXC_CACHE", "cache")
    write("c.conllu", clause("go", "nsubj", "obl"), clause("give", "nsubj", "iobj"))
    text, *fillings = INDIRECT_EDITS[edit]

    def frames_after_each():
        return [api.match(pack(text % one), "c.conllu")["frame"].tolist() for one in fillings]

    afresh = frames_after_each()
    monkeypatch.setattr(clause_cache, "MIN_WORDS", 1)
    assert frames_after_each() == afresh
    assert afresh[0] != afresh[1]
    assert list(Path("cache/matches").iterdir())
