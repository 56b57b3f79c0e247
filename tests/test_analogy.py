"""The logic around the encoder, with a stand-in that embeds a word by the word after it."""

import csv
import json
import zlib
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from helpers import REPOSITORY, clause, records, sentence, write
from lexc import api
from lexc.analogy.scores import Combined
from lexc.analogy.spaces import open_space
from lexc.analogy.verb_tokens import structure
from lexc.encoder.embeddings import Encoder
from lexc.model.frames import Frame

SAMPLE = REPOSITORY / "lexicons/sample-en/corpus.conllu"
SNEEZE = "he/PRON/2/nsubj sneeze/VERB/0/root it/PRON/2/obj into/ADP/5/case soup/NOUN/2/obl"
CAUSED_MOTION = "<NP1:Agent, NP2:Theme, PP:Goal>"


@pytest.fixture(autouse=True)
def embedded(monkeypatch):
    seen = []

    def embed(_, tokens, on_progress=None):
        seen.extend(tokens)
        seeds = (
            zlib.crc32(repr(words[word_id : word_id + 1]).encode()) for words, word_id in tokens
        )
        vectors = np.float32([np.random.default_rng(seed).normal(size=16) for seed in seeds])
        return vectors, vectors * 0

    monkeypatch.setattr(Encoder, "embed", embed)
    return seen


def labelled(words, label):
    return sentence(words).replace("root\t_\t_", f"root\t_\t{label}")


@pytest.fixture
def space():
    text = (
        labelled(f"{v}/VERB/0/root {n}/NOUN/1/obj", f"B-{n.upper()}") for v in "abc" for n in "xy"
    )
    corpus = write("l.conllu", *text, labelled("d/VERB/0/root", "O"))
    return api.prototypes("space", labelled=corpus, column=10, report=False).space


def best(corpus, space="space", **options):
    return [own[0] for own in api.annotate(space, corpus, **options)["candidates"]]


def test_structures_print_as_in_the_paper():
    roles = ("Agent", None, "Theme", "Recipient")
    giving = zip(Frame.parse("NP V NP PP(to)"), roles, strict=True)
    assert structure(Frame(slot._replace(role=role) for slot, role in giving)) == (
        "<NP1:Agent, NP2:Theme, PP:Recipient>"
    )
    assert structure(Frame.parse("NP V PP(to) PP(at)")) == "<NP1, PP1, PP2>"


@pytest.mark.long
def test_annotating_keeps_the_columns_of_conllu_plus(space, lexc):
    head = "# global.columns = FORM ID UPOS HEAD DEPREL MISC SENSE\ngo\t1\tVERB\t0\troot\t"
    corpus = write("p.conllup", head, "A=b\tgo.01\n")
    written = lexc("annotate", "space", corpus, "--format", "conllu").out
    assert written.startswith(head + "A=b|Structure=") and written.endswith("\tgo.01\n\n")


def test_a_construction_overrides_the_verb_and_roles_reach_the_slots(lexc):
    corpus = write("c.conllu", sentence(SNEEZE, "s"), clause("eat", "nsubj", "obj"))
    lexc("prototypes", "en", corpus, "-o", "space")
    record = json.loads(lexc("annotate", "space", corpus, "--format", "jsonl").out.split("\n")[0])
    first = record["candidates"][0]
    assert (record["sent_id"], record["id"], first["label"]) == ("s", 2, CAUSED_MOTION)
    assert [(r["role"], r["id"]) for r in first["roles"]] == [
        ("Agent", 1),
        ("Theme", 3),
        ("Goal", 5),
    ]
    assert first["exemplars"] == [{"sent_id": "s", "text": "he [sneeze] it into soup", "cosine": 1}]
    lexc("annotate", "space", corpus, "-o", "once.conllu")
    written = lexc("annotate", "space", "once.conllu", "--format", "conllu").out
    assert written == Path("once.conllu").read_text("utf-8")
    assert f"root\t_\tStructure={CAUSED_MOTION}|StructureScore=" in written
    assert "obl\t_\tRole2=Goal\n" in written


@pytest.mark.parametrize("method", ["combined", "cosine"])
def test_labels_carry_over_to_new_verbs_and_copulas(space, method):
    assert space.exemplars["label"].value_counts().sort("label").rows() == [("X", 3), ("Y", 3)]
    corpus = write("c.conllu", clause("new", "obj=y"), sentence("is/AUX/2/cop x/NOUN/0/root"))
    assert [found["label"] for found in best(corpus, method=method)] == ["Y", "X"]


def test_cosine_is_to_the_mean_or_to_each_verbs_own():
    text = labelled("a/VERB/0/root x/NOUN/1/obj", "L") + labelled("b/VERB/0/root y/NOUN/1/obj", "L")
    made = api.prototypes("space", labelled=write("l.conllu", text), column=10, report=False)
    first, second = made.space.exemplars.sort("lemma")["vector"].to_numpy()
    mean = first + second
    wanted = first @ mean / np.linalg.norm(first) / np.linalg.norm(mean)
    assert best("l.conllu", method="cosine")[0]["score"] == pytest.approx(wanted, abs=1e-4)
    api.prototypes("space", labelled="l.conllu", column=10, by_verb=True, report=False)
    assert best("l.conllu", method="cosine")[0]["score"] == 1


def test_a_space_grows_by_versions_without_embedding_again(space, embedded, lexc):
    assert (
        "up to date"
        in lexc("prototypes", "-o", "space", "--labelled", "l.conllu", "--column", 10).out
    )
    embedded.clear()
    more = write("more.conllu", labelled("e/VERB/0/root z/NOUN/1/obj", "Z"))
    grown = api.prototypes("space", labelled=["l.conllu", more], column=10, report=False)
    assert (grown.space.number, grown.space.manifest.exemplars, len(embedded)) == (2, 7, 1)
    assert (best(more)[0]["label"], best(more, "space@v1")[0]["label"] in "XY") == ("Z", True)
    assert {path.suffix for path in Path("space").glob("*/*")} == {".json", ".parquet", ".npz"}
    options = ("-o", "space", "--labelled", more, "--column", 10)
    assert "cannot be mixed" in lexc("prototypes", *options, "--layer", 3, code=2).err
    assert "not a lexicon" in lexc("build", "en", more, "-o", "space", code=2).err
    write("space/v2/weights.npz", "x")
    assert "damaged" in lexc("annotate", "space", more, code=2).err


@pytest.mark.long
def test_filters_and_the_report():
    everything = api.prototypes("all", "en", SAMPLE)
    assert everything.report.read_text("utf-8").count("<svg") == 1
    assert 'class="confusion"' in everything.report.read_text("utf-8")
    roots = api.prototypes("roots", "en", SAMPLE, roots_only=True, report=False).space.exemplars
    assert 100 < len(roots) < everything.space.manifest.exemplars
    assert all("relation root" in cues for cues in roots["cues"])
    give = api.prototypes("give", "en", SAMPLE, verbs=["give"], report=False).space.exemplars
    assert set(give["lemma"]) == {"give"}


@pytest.mark.usefixtures("space")
def test_a_review_comes_least_certain_first_and_feeds_back(lexc):
    corpus = write(
        "c.conllu", clause("=sure", "obj=x"), clause("odd", "obl=q"), clause("f", "obj=y")
    )
    lexc("annotate", "space", corpus, "--review", "r.csv")
    rows = list(csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0]["sentence"] == "[odd] q"
    write("marked.csv", Path("r.csv").read_text("utf-8"), "ok\n")
    error = lexc("annotate", "space", corpus, "--review", "marked.csv", code=2).err
    assert "would be lost" in error

    def feed(*labels, code=0):
        lines = (
            ";".join((row | {"label": x}).values()) for row, x in zip(rows, labels, strict=True)
        )
        write("r.csv", "\r\n".join([";".join(rows[0]).upper(), *lines]))
        return lexc("prototypes", "-o", "space", "--reviewed", "r.csv", "--no-report", code=code)

    assert "r.csv:2: the space has no label `Q`" in feed("Q", "", "", code=2).err
    assert "8 exemplars" in feed("new Q", "OK", "").out
    assert (best(corpus)[1]["label"], best(corpus)[1]["score"]) == ("Q", 1)
    api.prototypes("space", "ud", corpus, report=False)
    assert records(open_space("space").exemplars.filter(lemma="odd").to_pandas())[0]["label"] == "Q"


@pytest.mark.usefixtures("space")
def test_a_column_of_labels_scores_the_space(lexc):
    gold = write("g.conllu", *(labelled(f"v/VERB/0/root {n}/NOUN/1/obj", "X") for n in "xy"))
    assert (
        "F1 0.667 on 2" in lexc("annotate", "space", gold, "--column", 10, "--report", "r.html").err
    )
    assert (
        "no word has a label in column 11"
        in lexc("annotate", "space", gold, "--column", 11, code=2).err
    )


def test_what_only_tells_the_sources_apart_is_ignored():
    def tokens(*vectors):
        return pl.DataFrame({"vector": np.float32(vectors)}).with_columns(
            cues=pl.lit([], pl.List(pl.String))
        )

    exemplars = tokens([1, 4], [-1, -4]).with_columns(
        context=np.float32([[0, 4], [0, -4]]),
        label=pl.Series(["A", "B"]),
        source=pl.Series(["a", "b"]),
        origin=pl.lit("labelled"),
        words_digest=0,
        id=1,
    )
    like_a_from_b = tokens([1, -4])
    assert Combined.fit(exemplars).scores(like_a_from_b).argmax() == 0
    assert Combined.fit(exemplars.with_columns(source=0)).scores(like_a_from_b).argmax() == 1
