"""Candidates, the evidence that decides them, and the answers that overrule it."""

import io
import json

import numpy as np
import pytest

from helpers import clause, counts, on_page, pack, records, sentence, write
from lexc import api
from lexc.conllu import chunks
from lexc.encoder import readers
from lexc.encoder.embeddings import Encoder
from lexc.errors import LexcError, LexcWarning
from lexc.lexicon.version import open_version

FORMULA = sentence("=sum/VERB/0/root x/NOUN/1/obl -ga/ADP/2/case")
OTHERS = ("eat", "read", "paint", "cook", "wash", "sell")
LISTS = """import ud/grammar/cues
order V
adjunct "time" { v -[obl]-> arg [lemma=hour] }
slot PP "listed" { v [lemma=eat] -[obl]-> arg -[case]-> p } marker p.lemma
slot PP "other" candidate%s { v -[obl]-> arg -[case]-> p } marker p.lemma
"""


def opening(verb):
    """`In the morning, she VERBs it`."""
    return sentence(
        f"in/ADP/2/case morning/NOUN/5/obl ,/PUNCT/2/punct she/PRON/5/nsubj {verb}/VERB/0/root "
        "friend/NOUN/5/obj"
    )


def text():
    return (
        clause("rely", "nsubj", "obl:on=friend", times=12)
        + clause("wait", "nsubj", "obl:for=friend", times=9)
        + clause("wait", "nsubj", times=3)
        + opening("wait")
        + "".join(opening(verb) * 8 + clause(verb, "nsubj", "obj", times=20) for verb in OTHERS)
    )


@pytest.fixture
def corpus():
    return write("corpus.conllu", text())


def frames(rules, corpus, verb, **options):
    clauses = api.match(rules, corpus, **options)
    return clauses[clauses.lemma == verb]["frame"].value_counts().to_dict()


def answers(*rows, name="answers.csv"):
    return write(name, "\n".join(["verb,marker,answer", *rows]))


def test_a_marker_that_a_verb_attracts_is_an_argument_and_one_of_all_verbs_is_not(corpus):
    assert frames("ud", corpus, "rely") == {"nsubj V obl(on)": 12}
    assert frames("ud", corpus, "wait") == {"nsubj V obl(for)": 9, "nsubj V": 3, "nsubj V obj": 1}
    assert frames("ud", corpus, "eat") == {"nsubj V obj": 28}


@pytest.mark.long
def test_each_decision_has_a_probability_and_a_reason(corpus, lexc):
    clauses = [
        json.loads(line)
        for line in lexc("match", "ud", corpus, "--format", "jsonl").out.splitlines()
    ]
    subject, oblique = clauses[12]["slots"]
    assert (subject["probability"], subject["reason"]) == (None, None)
    assert oblique["probability"] > 0.5
    assert oblique["reason"].startswith("wait has for in 9 of 13 clauses; other verbs in 0%")
    (morning,) = clauses[24]["adjuncts"]
    assert morning["probability"] < 0.2
    assert morning["reason"].startswith("wait has in in 1 of 13 clauses; other verbs in 27%; ")
    assert "friend: argument" in lexc("match", "ud", corpus).out
    explained = lexc("explain", "ud", corpus, "--sentence", "corpus.conllu:1").out
    assert "friend is an argument" in explained and "rely has on in 12 of 12" in explained
    lexc("build", "ud", corpus, "-o", "out")
    assert "rely has on in 12 of 12" in lexc("evidence", "out", "rely").out
    assert "rely has on in 12 of 12" in str(on_page("out/report", "rely", "markers"))


def test_without_evidence_only_a_marked_candidate_counts():
    few = write("few.conllu", opening("go"), clause("stay", "obl"))
    assert api.match("ud", few)["frame"].tolist() == ["nsubj V obj obl(in)", "nsubj V"]
    assert frames(pack(LISTS % " over 0.6"), few, "go") == {"V": 1}


def test_no_candidate_at_all():
    api.build("ud", write("a.conllu", clause("go")), "out")
    assert api.evidence("out").empty and api.teacher("out").questions(5) == []


def test_a_rule_overrules_the_evidence_and_an_answer_overrules_a_rule(corpus):
    rules = pack(LISTS % "")
    write(corpus, text(), clause("wait", "obl:for=hour"))
    assert frames(rules, corpus, "eat") == {"V": 20, "V PP(in)": 8}
    assert frames(rules, corpus, "wait") == {"V PP(for)": 9, "V": 5}
    given = answers("eat,in,adjunct", "Wait,For,yes", "rely,on,")
    assert frames(rules, corpus, "eat", answers=given) == {"V": 28}
    assert frames(rules, corpus, "wait", answers=given) == {"V PP(for)": 10, "V": 4}


def test_repairs_see_the_decided_frame(corpus):
    write(corpus, text(), clause("rely", "obl:on=friend", "obl:in=morning"))
    rules = pack(LISTS % "" + 'constraint "one": count(PP) <= 1\nrepair "for": drop PP(for) in PP')
    clauses = api.match(rules, corpus)
    assert clauses["rejected_by"].isna().all()
    assert (clauses["frame"].iloc[-1], clauses["frame"].iloc[12]) == ("V PP(on)", "V")


def marking(*markers):
    return "".join(
        clause("give", f"obl:{marker}", times=6).replace("\tobl\t", "\tobl:arg\t")
        for marker in markers
    )


def test_a_treebank_is_believed_only_if_it_marks_throughout(corpus):
    once = clause("lean", "nsubj", "obl:on=friend")
    write(corpus, text(), once, marking("to"))
    assert frames("ud", corpus, "lean") == {"nsubj V obl(on)": 1}
    assert frames("ud", corpus, "give") == {"nsubj V obl(to)": 6}
    write(corpus, text(), once, marking("to", "at", "of"))
    assert frames("ud", corpus, "lean") == {"nsubj V": 1}


def test_a_file_without_marks_follows_the_treebank_beside_it(corpus):
    treebank = write("marked.conllu", marking("to", "at", "of"), clause("lean", "obl:on"))
    write(corpus, text(), clause("lean", "nsubj", "obl:on=friend"))
    assert frames("ud", [corpus, treebank], "wait")["nsubj V obl(for)"] == 9
    assert frames("ud", [corpus, treebank], "lean") == {"nsubj V": 2}


@pytest.mark.long
def test_the_result_is_the_same_for_any_shards_and_workers(corpus, monkeypatch):
    def decided(**options):
        return api.match.polars("ud", corpus, **options).select("frame", "slots", "adjuncts")

    whole = decided(workers=1)
    monkeypatch.setenv("LEXC_CACHE", "another")
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 3000)
    assert decided(workers=2).equals(whole) and decided(workers=1).equals(whole)


@pytest.mark.mostly_long
@pytest.mark.parametrize("name", ["big.tsv", "big.csv.gz", "big.parquet"])
def test_saved_evidence_decides_a_small_corpus(name, corpus, lexc):
    write(corpus, text(), FORMULA, clause("stay", "obl"))
    api.build("ud", corpus, "big", report=False)
    lexc("evidence", "big", "-o", name)
    small = write("small.conllu", opening("wait"), clause("wait", "obl:for=bus"), FORMULA)
    assert frames("ud", small, "wait", evidence=name) == {"nsubj V obj": 1, "nsubj V obl(for)": 1}
    api.build("ud", small, "small", evidence=name, report=False)
    found = api.evidence("small").set_index(["verb", "marker"])["count"].to_dict()
    assert found == {("wait", "for"): 10, ("wait", "in"): 2, ("=sum", "-ga"): 2}
    with pytest.raises(LexcError, match="not a table of evidence"):
        api.match("ud", small, evidence=write("other.csv", "kind,verb\npair,go"))


@pytest.mark.long
def test_teaching_saves_answers_that_the_next_build_applies(corpus, lexc, monkeypatch):
    lexc("build", "ud", corpus, "-o", "out", "--no-report")
    (first,) = api.teacher("out").questions(1)
    assert len(first["sentences"]) == 3 and "[" in first["sentences"][0]["text"]
    was_argument = first["probability"] > 0.33
    monkeypatch.setattr("sys.stdin", io.StringIO(f"what\n{'n' if was_argument else 'y'}\ns\n"))
    assert "Recorded 1 answer" in lexc("teach", "out").out
    assert api.teacher("out").questions(1)[0]["reason"] != first["reason"]
    assert "answers on arguments" in lexc("build", "-o", "out", "--no-report").out
    changes = api.diff("out").changes
    assert set(changes["lemma"]) == {first["verb"]}
    assert changes["causes"].tolist() == [["evidence"]] * len(changes)
    assert changes["by_evidence"].equals(changes["after"] - changes["before"])
    assert "up to date" in lexc("build", "-o", "out", "--no-report").out


def test_questions_join_the_table_and_its_notes_stay(corpus, lexc):
    lexc("build", "ud", corpus, "-o", "out", "--no-report")
    table = write(
        "out/answers.csv", "My answers;;;\r\nnote;Verb;marker;answer\r\nsure;rely;on;yes\r\n"
    )
    for _ in range(2):
        lexc("teach", "out", "--table", "-n", "3")
    lines = table.read_text("utf-8-sig").splitlines()
    assert lines[2] == "sure;rely;on;yes" and len(lines) == 6
    api.teacher("out").record([({"verb": "wait", "marker": "for"}, False)])
    assert table.read_text("utf-8").count(";wait;for;") == 1
    lexc("build", "-o", "out", "--no-report")
    assert ("wait", "nsubj V obl(for)") not in counts("out", all=True)


def test_answers_teach_other_verbs():
    verbs = [f"v{number}" for number in range(30)]
    corpus = write("a.conllu", *(clause(v, "obl:by") * 2 + clause(v, "obl:at") * 2 for v in verbs))
    for liked, other in (("by", "at"), ("at", "by")):
        rows = (f"{v},{liked},argument\n{v},{other},adjunct" for v in verbs[1:])
        found = frames("ud", corpus, "v0", answers=answers(*rows))
        assert found == {f"nsubj V obl({liked})": 2, "nsubj V": 2}


@pytest.mark.long
def test_more_text_changes_a_decision_for_the_cause_evidence():
    old = write("a.conllu", opening("sleep"))
    api.build("ud", old, "out", report=False)
    api.build("ud", [old, write("b.conllu", text())], "out", report=False)
    changes = [row for row in records(api.diff("out").changes) if row["lemma"] == "sleep"]
    assert [row["causes"] for row in changes] == [["evidence"]] * 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["rely,on,maybe"], "csv:2: `maybe` is no answer"),
        (["rely,on,y", "rely,on,n"], "other answer"),
    ],
)
def test_a_faulty_answer_is_refused(rows, message, corpus):
    with pytest.raises(LexcError, match=message):
        api.match("ud", corpus, answers=answers(*rows))


def test_an_answer_that_fits_nothing_is_reported(corpus):
    with pytest.warns(LexcWarning, match="answers on `rely upon`"):
        api.match("ud", corpus, answers=answers("rely,upon,argument"))


@pytest.mark.parametrize(
    ("rules", "message"),
    [(LISTS % " over 70", "between 0 and 1"), ("slot s candidate { v -> arg }", "by cues")],
)
def test_a_faulty_candidate_rule_is_refused(rules, message):
    (found,) = api.check(pack(rules))
    assert message in found.message


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    ("words", "cues"),
    [
        ("go/VERB/0/root him/PRON/1/obl/he/Case=Dat", "alone dative pronoun"),
        (
            "go/VERB/0/root x/NOUN/1/obl/x/Case=Gen|Number=Plur y/NOUN/1/obj",
            "genitive object plural",
        ),
        (
            "go/VERB/0/root na/ADP/3/case x/NOUN/1/obl/x/Animacy=Anim|Case=Acc",
            "adposition alone animate goal",
        ),
        (
            "two/NUM/2/nummod x/NOUN/5/obl ,/PUNCT/2/punct s/NOUN/5/nsubj go/VERB/0/root",
            "alone before comma fronted number unmarked",
        ),
        (
            "go/VERB/0/root/go/Voice=Pass this/DET/3/det/this/PronType=Dem x/NOUN/1/obl/x/Case=Acc",
            "alone determiner direct passive pointer unmarked",
        ),
        (
            "go/VERB/0/root x/PRON/1/obl:arg be/VERB/1/ccomp se/PRON/1/expl:pv",
            "clausal marked pronoun reflexive",
        ),
    ],
)
def test_the_cues(words, cues):
    api.build("ud", write("a.conllu", sentence(words)), "out", report=False)
    row = open_version("out").table("evidence.parquet").row(0, named=True)
    assert (
        sorted(n[4:] for n, count in row.items() if n.startswith("cue_") and count) == cues.split()
    )


def test_links_show_on_both_entries(lexc):
    corpus = write("a.conllu", clause("pisać"), clause("napisać"), clause("brać"))
    lexc("build", pack("link aspect = {(pisać, napisać), (brać, wziąć)}"), corpus, "-o", "out")
    assert "aspect: napisać" in lexc("show", "out", "pisać").out
    assert "aspect: pisać" in lexc("show", "out", "napisać").out
    links = on_page("out/report", "napisać", "links") + on_page("out/report", "brać", "links")
    assert [(own["other"], own["is_attested"]) for own in links] == [
        ("pisać", True),
        ("wziąć", False),
    ]


def test_parses_are_reranked_with_the_lexicons_evidence(corpus):
    api.build("ud", corpus, "out", report=False)
    right = f"# sent_id = 1\n{opening('eat')}"
    wrong = right.replace("\tobj\t", "\tdep\t")
    chosen = api.rerank("out", write("parses.conllu", wrong, right))
    assert (chosen["rank"][0], chosen["score"][0]) == (2, 1)


def marked(verb, marker, relation):
    return sentence(f"{verb}/VERB/0/root {marker}/ADP/3/case friend/NOUN/1/{relation}")


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    ("with_marker", "marks", "without", "is_argument"),
    [
        (14, 1, 9, True),
        (3, 3, 20, True),
        (1, 0, 0, False),
        (4, 0, 60, False),
        (300, 0, 3000, False),
    ],
)
def test_counts_can_outweigh_a_treebanks_silence(with_marker, marks, without, is_argument):
    thorough = "".join(marked(f"v{n}", f"m{n}", "obl:arg") * 40 for n in range(6))
    silent = marked("lead", "to", "obl") * with_marker + marked("lead", "to", "obl:arg") * marks
    corpus = write("c.conllu", text(), thorough, silent, clause("lead", times=without))
    found = frames("ud", corpus, "lead").get("nsubj V obl(to)", 0)
    assert found == (with_marker + marks if is_argument else marks)
    api.build("ud", corpus, "out", report=False)
    (pair,) = records(api.evidence("out", "lead"))
    assert ("this outweighs the treebank" in pair["reason"]) == is_argument


def test_a_romanian_prepositional_object_is_an_argument(corpus):
    write(corpus, text(), marked("eat", "in", "obl:pmod"))
    assert frames("ud", corpus, "eat")["nsubj V obl(in)"] == 1


def test_a_verb_that_needs_a_place_has_it_whatever_the_marker(corpus):
    places = (
        clause("put", "nsubj", "obj", f"obl:{p}=friend", times=6) for p in ("under", "at", "by")
    )
    write(corpus, text(), *places)
    found = api.match(pack(LISTS % " over 0.6"), corpus)
    assert set(found[found.lemma == "put"]["frame"]) == {"V PP(under)", "V PP(at)", "V PP(by)"}
    assert "seldom without some oblique" in str(found["slots"].tolist())


def test_a_prior_decides_a_small_corpus_and_a_large_one_outweighs_it(corpus):
    rules = pack(LISTS % "" + "priors = {(rely, on, 0, 2), (lean, in, 9.9E-01, 8)}")
    assert frames(rules, write("few.conllu", clause("rely", "obl:on")), "rely") == {"V": 1}
    write(corpus, text(), opening("lean"))
    assert frames(rules, corpus, "rely") == {"V PP(on)": 12}
    assert frames(pack(LISTS % "", "plain.rules"), corpus, "lean") == {"V": 1}
    api.build(rules, corpus, "out", report=False)
    (pair,) = records(api.evidence("out", "lean"))
    assert pair["probability"] > 0.5 and pair["reason"].endswith("the pack expects 99%")


def test_a_pack_for_another_language_leaves_out_priors_and_parser():
    rules = api.compile(pack("language szl\nimport pl"))
    assert (rules.priors, rules.text.parser, rules.text.headword) == ((), None, None)
    assert api.compile(pack("import pl", "same.rules")).priors


def test_an_encoder_is_one_more_sign_and_reads_only_a_sample(corpus, monkeypatch, tmp_path, lexc):
    read = []

    def embed(self, tokens, on_progress=None):
        read.extend(tokens)
        vectors = np.array([[1, words[n - 1] == "cook"] for words, n in tokens], np.float32)
        return vectors, vectors

    monkeypatch.setattr(Encoder, "embed", embed)
    monkeypatch.setattr(readers, "FOLDER", tmp_path)
    weights = np.array([[0], [12], [0], [0], [0], [0]], np.float32)
    probe = readers.probe_of(Encoder("any"))
    readers.Reader(probe, np.array(["score"]), np.zeros(6), weights, np.zeros(1)).save(
        "arguments", "x"
    )
    nouns = (clause("rely", f"obl:on=noun{n}") for n in range(50))
    write(corpus, text(), *nouns)
    lexc("build", "ud", corpus, "-o", "out", "--embeddings", "any", "--no-report")
    chance = {pair["verb"]: pair["probability"] for pair in records(api.evidence("out"))}
    assert chance["cook"] > 10 * chance["paint"]
    assert len({words for words, _ in read if "rely" in words}) == 8
    assert "the encoder gives over 99%" in lexc("evidence", "out", "cook").out
    lexc("evidence", "out", "-o", "saved.tsv")
    few = write("few.conllu", opening("cook"))
    said = lexc("match", "ud", few, "--evidence", "saved.tsv", "--format", "jsonl").out
    assert "the encoder gives over 99%" in said
