import bz2
import gzip
import lzma
import os
import unicodedata
from pathlib import Path

import pytest

from helpers import clause, counts, frames, records, sentence, write
from lexc import api
from lexc.conllu import chunks
from lexc.conllu.shards import Shards
from lexc.errors import LexcError, LexcWarning
from lexc.system.workers import Workers

FIRST = sentence("Zoë/PROPN/2/nsubj sliced/VERB/0/root/slice bread/NOUN/2/obj", "s1")
SECOND = sentence("Kettles/NOUN/2/nsubj whistle/VERB/0/root", "s2")
CLEAN = FIRST + SECOND


def read(content, name="corpus.conllu", **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    clauses = records(api.match("ud", name, **options))
    return [(c["lemma"], c["frame"], [slot["filler"] for slot in c["slots"]]) for c in clauses]


def reordered(text):
    lines = (line.split("\t") for line in text.split("\n"))
    body = ("\t".join(f[n] for n in (0, 7, 6, 1, 2, 3, 5)) if f[1:] else f[0] for f in lines)
    return "# global.columns = ID DEPREL HEAD FORM LEMMA UPOS FEATS\n" + "\n".join(body)


AS_SAVED = {
    "byte order mark": "\ufeff" + CLEAN,
    "two files with marks, joined": "\ufeff" + FIRST + "\ufeff" + SECOND,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.rstrip(),
    "more blank lines": "\n" + CLEAN.replace("\n\n", "\n \t\n\n\n"),
    "decomposed letters": unicodedata.normalize("NFD", CLEAN),
    "a spreadsheet's tabs": CLEAN.replace("s1\n", "s1\t\t\t\n").replace("\n\n", "\n\t\t\t\n"),
    "an eleventh column": CLEAN.replace("\t_\n", "\t_\tmore\n"),
    "ROOT": CLEAN.replace("root", "ROOT"),
    "a range": CLEAN.replace("s1\n", "s1\n1-2\tZoësliced" + "\t_" * 8 + "\n"),
    "an empty node": CLEAN.replace("3\tbread", "2.1\tate\teat\tVERB" + "\t_" * 6 + "\n3\tbread"),
    "CoNLL-U Plus": reordered(CLEAN),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.mostly_long(quick=3)
@pytest.mark.parametrize("kind", AS_SAVED)
def test_a_file_as_really_saved_reads_like_a_clean_one(kind):
    assert read(AS_SAVED[kind]) == [
        ("slice", "nsubj V obj", ["zoë", "bread"]),
        ("whistle", "nsubj V", ["kettles"]),
    ]


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize("word", ["#", '"', "NA", "null", "a b", "a\u2028b", "\\", "=1+1", "<b>"])
def test_odd_words_come_out_unchanged(word):
    assert read(CLEAN.replace("bread", word))[0][2] == ["zoë", word]


def broken(old, new):
    return FIRST + SECOND.replace(old, new)


BAD_SENTENCES = {
    "corpus.conllu:7: word 1 is in a cycle": broken("0\troot", "1\troot"),
    "corpus.conllu:7: HEAD 9 is outside": broken("2\tnsubj", "9\tnsubj"),
    "corpus.conllu:7: HEAD `2.0` is not": broken("2\tnsubj", "2.0\tnsubj"),
    "corpus.conllu:7: the word has no HEAD": broken("2\tnsubj", "_\tnsubj"),
    "corpus.conllu:8: the word has no UPOS": broken("VERB", "_"),
    "corpus.conllu:8: word 3 stands where word 2": broken("2\twhistle", "3\twhistle"),
    "corpus.conllu:7: the line has 9 columns": broken("NOUN\t_", "NOUN"),
    "corpus.conllu:7: the columns are parted by spaces": broken("\t", " "),
}
BAD_FILES = {
    "corpus.conllu:5: a comment follows a word": FIRST[:-1] + SECOND,
    "corpus.conllu:2: byte 0xEB is not UTF-8": CLEAN.encode("latin-1"),
    "UTF-16": CLEAN.encode("utf-16"),
    "damaged or ends early": gzip.compress(CLEAN.encode())[:-20],
    "no valid sentence": "",
    "has to be parsed": "The kettle whistled.\n",
    "lacks `DEPREL`, `HEAD`": "# global.columns = ID FORM UPOS\n1\tgo\tVERB\n",
    "corpus.conllu:4: pack `ud` has no relation `dobj`": CLEAN.replace("\tobj", "\tdobj"),
    "more than 10,000 words": sentence("go/VERB/0/root" + " on/ADV/1/advmod" * 10_000),
}


@pytest.mark.parametrize("message", BAD_SENTENCES | BAD_FILES)
def test_bad_input_stops_the_build_with_place_and_cause(message, lexc):
    content = (BAD_SENTENCES | BAD_FILES)[message]
    Path("corpus.conllu").write_bytes(content if isinstance(content, bytes) else content.encode())
    for _cold_and_warm in range(2):
        assert message in lexc("build", "ud", "corpus.conllu", code=2).err
    assert not Path("lexicons").exists()


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize("message", BAD_SENTENCES)
def test_skipped_sentences_are_listed_and_never_skipped_unasked(message):
    with pytest.warns(LexcWarning) as caught:
        assert len(read(BAD_SENTENCES[message], skip_invalid=True)) == 1
    assert any(message in str(warning.message) for warning in caught)
    with pytest.raises(LexcError, match=message):
        read(BAD_SENTENCES[message])


def test_a_file_changed_in_place_is_not_served_from_the_cache():
    read(CLEAN)
    before = Path("corpus.conllu").stat()
    Path("corpus.conllu").write_bytes(CLEAN.replace("slice", "carve").encode())
    os.utime("corpus.conllu", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert api.match("ud", "corpus.conllu")["lemma"][0] == "carve"


def test_a_damaged_cache_is_rebuilt(monkeypatch):
    monkeypatch.setenv("LEXC_CACHE", "cache")
    clean = read(CLEAN)
    (shard,) = Path("cache").rglob("*.arrow")
    shard.write_bytes(shard.read_bytes().replace(b"slice", b"spice"))
    assert read(CLEAN) == clean


@pytest.mark.long
def test_shards_and_workers_change_nothing(monkeypatch):
    text = "".join(clause(f"v{n % 7}", *["obj", "obl:to"][: n % 3], times=n) for n in range(20))
    corpus = write("corpus.conllu", text)
    api.build("ud", corpus, "whole", report=False, workers=1)
    monkeypatch.setenv("LEXC_CACHE", "cache")
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 500)
    api.build("ud", corpus, "cut", report=False, workers=3)
    assert len(list(Path("cache").rglob("*.arrow"))) > 10
    assert api.entries("cut").equals(api.entries("whole"))
    assert records(api.examples("cut")) == records(api.examples("whole"))


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
@pytest.mark.parametrize("sentences", range(40, 47))
def test_chunks_hold_a_files_lines_once_each(monkeypatch, packed, sentences):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 200)
    long = sentence("go/VERB/0/root" + " on/ADV/1/advmod" * 8)
    text = (FIRST * 20 + long + SECOND * sentences).encode()
    Path("corpus").write_bytes(packed(text))
    before = b""
    for chunk in chunks.read_chunks(Path("corpus")):
        assert chunk.first_line == before.count(b"\n") + 1
        before += chunk.read()
        assert before.endswith(b"\n\n")
    assert before == text


def test_a_file_that_changes_while_it_is_read_is_refused(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1000)
    shards = Shards([write("corpus.conllu", FIRST * 500)], workers=Workers(1)).map(lambda *_: 0)
    next(shards)
    write("corpus.conllu", FIRST.replace("bread", "breads") * 500)
    with pytest.raises(LexcError, match=r"corpus\.conllu changed while"):
        list(shards)


def test_a_folder_is_the_corpus_files_directly_in_it():
    write("bank/a.conllu", FIRST)
    write("bank/README.md", "About")
    write("bank/sources/a.conllu", FIRST)
    api.build("ud", ["bank", "bank/*.conllu"], "out", report=False)
    assert counts("out") == {("slice", "nsubj V obj"): 1}


def test_a_corpus_needs_only_the_columns_that_the_rules_read():
    tagged = "# global.columns = ID FORM UPOS\n1\tGo\tVERB\n2\thome\tNOUN\n"
    with pytest.warns(LexcWarning, match="lower-cased forms stand in"):
        assert frames("slot next { v < arg }", tagged) == ["V next"]
