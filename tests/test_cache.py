import os
import random
import time
from pathlib import Path

import pytest

from helpers import REPOSITORY, clause, counts, pack, records, sentence, write
from lexc import api
from lexc.conllu import chunks, shard_tasks
from lexc.conllu import shard_plan as plan
from lexc.errors import LexcError, LexcWarning
from lexc.match.matcher import Matcher
from lexc.model import parser
from lexc.model.parser import parse
from lexc.model.source import Findings, Source
from lexc.system import cache as stamps
from lexc.valency import analysis as clause_cache


@pytest.fixture(autouse=True)
def _many_files(_own_folder, monkeypatch):
    monkeypatch.setenv("LEXC_CACHE", "cache")
    for number in range(30):
        text = clause(f"v{number % 20}", f"obj=n{number}", times=1 + number % 2)
        write(
            f"many/{number:02}.conllu",
            "\ufeff" * (number % 3 == 0),
            text.rstrip("\n" * (number % 2)),
        )


def spy(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or real(*given))
    return calls


@pytest.mark.long
def test_small_files_share_a_shard_and_keep_their_names_and_lines(monkeypatch):
    cold, warm = (records(api.match("ud", "many")) for _ in range(2))
    assert len(list(Path("cache").rglob("*.arrow"))) == 1
    assert api.query("v [lemma=v7] -> o", "many")["sent_id"].tolist()[1] == "many/07.conllu:4"
    assert api.explain("ud", "many", "09.conllu:4").clauses[0]["lemma"] == "v9"
    monkeypatch.setattr(plan, "MANY_FILES", 100)
    assert cold == warm == records(api.match("ud", "many"))


@pytest.mark.long
def test_adding_or_changing_a_file_reads_only_the_files_of_its_shard(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 2000)
    for number in range(30, 300):
        write(f"many/{number}.conllu", clause(f"w{number}"))
    time.sleep(0.1)
    api.build("ud", "many", "out", report=False)
    read = spy(monkeypatch, plan, "read_chunks")
    hashed = spy(monkeypatch, stamps, "file_digest")
    touched = [write("many/10a.conllu", clause("new")), write("many/25.conllu", clause("other"))]
    api.build(output="out", report=False)
    assert {path for (path,) in hashed} == {*touched}
    assert {*touched} < {path for (path,) in read}
    assert len(read) < 200
    monkeypatch.setenv("LEXC_CACHE", "another")
    api.build("ud", "many", "fresh", report=False)
    assert records(api.examples("out")) == records(api.examples("fresh"))


def test_files_among_cached_ones_make_the_shards_that_an_empty_cache_gives(monkeypatch):
    api.match("ud", sorted(Path("many").iterdir())[::2] + sorted(Path("many").iterdir())[-1:])
    read = spy(monkeypatch, shard_tasks, "read_chunk")
    api.match("ud", "many")
    assert len(read) == 1


@pytest.mark.long
def test_a_sentence_added_to_a_large_file_leaves_most_shards_as_they_are(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 4000)
    chance = random.Random(0)
    sentences = [clause("v" * chance.randint(1, 40), f"obj=n{n}") for n in range(1500)]
    read = spy(monkeypatch, shard_tasks, "read_chunk")
    api.query("v -> o", write("large.conllu", *sentences))
    shards = len(read)
    sentences.insert(90, clause("new", "obj"))
    found = records(api.query("v -> o", write("large.conllu", *sentences)))
    assert 0 < len(read) - shards < shards / 3
    # The lines of later sentences have moved, and name them.
    monkeypatch.setenv("LEXC_CACHE", "another")
    assert found == records(api.query("v -> o", "large.conllu"))


@pytest.mark.mostly_long
@pytest.mark.parametrize("corpus", ["many", "many/07.conllu"])
def test_rules_that_read_other_columns_do_not_read_a_complete_file_again(corpus, monkeypatch):
    api.query("v [lemma=v7] -> o", corpus)
    read = spy(monkeypatch, plan, "read_chunks")
    assert len(api.match("ud", corpus)) and not read


@pytest.mark.mostly_long
@pytest.mark.parametrize("corpus", ["many", "many/07.conllu"])
def test_an_untagged_word_is_refused_though_a_query_has_cached_it(corpus):
    write("many/07.conllu", clause("v7", "obj").replace("VERB", "_"), clause("v7"))
    assert len(api.query("v [lemma=v7] -> o", corpus))
    with pytest.raises(LexcError, match=r"07.conllu:\d+: the word has no UPOS"):
        api.match("ud", corpus)


def test_a_file_changed_long_after_it_was_read_is_read_again():
    corpus = write("one.conllu", clause("old"))
    time.sleep(0.1)
    api.match("ud", corpus)
    before = corpus.stat()
    write(corpus, clause("new"))
    os.utime(corpus, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert api.match("ud", corpus)["lemma"][0] == "new"


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (sentence("go/VERB/5/root").encode(), "17.conllu:4: HEAD 5"),
        (sentence("go/VRB/0/root").encode(), "17.conllu:4: pack `ud` has no tag"),
        (b"1\t\xff", "17.conllu:4: byte 0xFF"),
    ],
)
def test_a_fault_in_a_shared_shard_names_its_own_file(bad, message):
    Path("many/17.conllu").write_bytes(clause("v", "obj").encode() + bad)
    with pytest.raises(LexcError, match=message):
        api.match("ud", "many")
    if "HEAD" in message:
        with pytest.warns(LexcWarning) as caught:
            api.match("ud", "many", skip_invalid=True)
        assert any(message in str(warning.message) for warning in caught)


def test_only_an_edit_of_the_rules_that_match_makes_them_run_again(monkeypatch):
    monkeypatch.setattr(clause_cache, "MIN_CLAUSES", 1)
    runs = spy(monkeypatch, Matcher, "run")
    for rules, wanted in (("", 1), ("frame f = V\nfilter none", 1), ("slot o { v -> arg }", 2)):
        api.build(pack(rules), "many", "out", report=False)
        assert len(runs) == wanted
    assert (counts("out@v2")["v1", "V"], counts("out")["v1", "V o"]) == (4, 4)


def test_the_cache_is_shown_limited_and_cleared(lexc, monkeypatch):
    mine = write("cache/documents/thesis.txt", "mine")
    api.match("ud", "many/01.conllu")
    (old,) = Path("cache/tokens").glob("*/")
    os.utime(old, (0, 0))
    api.match("ud", "many/02.conllu")
    assert old.exists()
    monkeypatch.setenv("LEXC_CACHE_GB", "0")
    api.match("ud", "many/03.conllu")
    assert (old.exists(), len(list(Path("cache/tokens").glob("*/")))) == (False, 2)
    assert "corpora, read and checked" in lexc("cache").out
    assert "corpora" not in lexc("cache", "--clear").out
    assert mine.exists()


def test_a_saved_file_comes_from_the_cache_as_it_was_parsed(monkeypatch):
    source = Source("slots.rules", (REPOSITORY / "rules/en/slots.rules").read_text("utf-8"))
    parsed, runs = parse(source, Findings()), spy(monkeypatch, parser, "_parsed")
    for wanted in (1, 1, 2):
        parser._sound_file.cache_clear()
        if wanted == 2:
            write(*Path("cache/rules").iterdir(), "damaged")
        assert parser.parse_once(source, Findings()) == parsed
        assert len(runs) == wanted
