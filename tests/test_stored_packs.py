"""A compiled pack comes from the cache only while all that it was made from is the same."""

import os
import pickle
import zlib
from pathlib import Path

import pytest

from helpers import pack, write
from lexc import api
from lexc.errors import LexcWarning
from lexc.model.compiler import compile_loaded
from lexc.model.packs import find_pack, load
from lexc.model.source import Findings, RuleError
from lexc.model.stored_packs import recall_pack

SUBJECT = "slot s { v [lemma=@verbs] -[nsubj]-> arg }\n"
OBJECT = "slot o { v -[obj]-> arg }\n"
TYPE = "type t { arg [upos=PRON] }\n"


@pytest.fixture(autouse=True)
def _stored(_own_folder, monkeypatch):
    monkeypatch.setenv("LEXC_CACHE", "cache")
    pack('import "../shared"\nset verbs = table "verbs.csv" (verb)\n' + SUBJECT, "mine/a.rules")
    write("mine/verbs.csv", "verb\neat\n")
    write("shared/a.rules", OBJECT)
    api.compile("mine")


def compiled_anew(name):
    found = find_pack(name)
    return compile_loaded(found, load(found, Findings()), Findings()).rules


def digests(rules):
    return rules.digest(), rules.matching_digest(), [*map(rules.digest_of, rules.rules)]


@pytest.mark.parametrize("name", ["mine", "en"])
def test_the_stored_pack_is_the_compiled_one(name):
    api.compile(name)
    stored = recall_pack(find_pack(name)).rules
    fresh = compiled_anew(name)
    assert stored == fresh
    assert digests(stored) == digests(fresh)
    assert digests(stored.only(["noun"])) == digests(fresh.only(["noun"])) != digests(fresh)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("mine/verbs.csv", "verb\nsay\n"),
        ("mine/b.rules", TYPE),
        ("shared/a.rules", OBJECT.replace("obj", "iobj")),
        ("shared/b.rules", TYPE),
    ],
)
def test_a_change_to_any_file_shows(file, text):
    before = api.compile("mine").digest()
    write(file, text)
    assert before != api.compile("mine").digest() == compiled_anew("mine").digest()


def test_unsaved_text_is_neither_fetched_nor_stored():
    before = api.compile("mine").digest()
    assert api.compile("mine", unsaved={"mine/b.rules": TYPE}).digest() != before
    assert api.compile("mine").digest() == before


@pytest.mark.parametrize("file", ["mine/verbs.csv", "shared/a.rules"])
def test_a_missing_file_is_an_error_again(file):
    Path(file).unlink()
    with pytest.raises(RuleError):
        api.compile("mine")


def test_warnings_are_given_each_time():
    write("mine/b.rules", "set idle = {a}\n")
    for _ in range(2):
        with pytest.warns(LexcWarning, match="no rule uses set `idle`"):
            api.compile("mine")


class Command:
    def __reduce__(self):
        return os.mkdir, ("made",)


@pytest.mark.parametrize("content", [b"damaged", zlib.compress(pickle.dumps(Command()))])
def test_an_entry_that_is_no_pack_is_made_again(content):
    (entry,) = Path("cache/rules").glob("*.pack.z")
    entry.write_bytes(content)
    assert recall_pack(find_pack("mine")) is None
    assert api.compile("mine") == recall_pack(find_pack("mine")).rules
    assert not Path("made").exists()
