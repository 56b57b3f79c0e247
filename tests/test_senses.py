"""Senses are declared by sentences, rules or a dictionary, and reach every view of a lexicon."""

import json
import zlib
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import rdflib

from helpers import REPOSITORY, clause, on_page, records, sentence, verbs_judged, write
from lexc import api
from lexc.encoder import readers
from lexc.encoder.embeddings import Encoder
from lexc.errors import LexcError, LexcWarning
from lexc.lexicon.version import open_version
from lexc.system.tables import read_table

RUN = REPOSITORY / "lexicons/sample-en/run.conllu"
ANSWERS = [
    ("run-1", 3, "manage"),
    ("run-9", 2, "campaign"),
    ("run-14", 2, "move"),
    ("run-18", 3, "work"),
]
SIZES = {"manage": 8, "move": 5, "campaign": 4, "work": 3}
MANAGE = (
    'sense run manage "be in charge" { filled(object, o); o [kind=group] } roles NP:Boss V NP:Firm'
)
NEW = "she/PRON/2/nsubj runs/VERB/0/root/run a/DET/4/det company/NOUN/2/obj"
RAN_OUT = "milk/NOUN/2/nsubj ran/VERB/0/root/run out/ADP/2/compound:prt"
ROLESET = """<roleset id="{}" name="{}"><aliases><alias pos="v">{}</alias></aliases>
<roles><role n="0" descr="a"/><role n="1" descr="b"/><role n="2" descr="c"/></roles>
<example><text>{}</text><propbank><rel relloc="1">x</rel>{}</propbank></example></roleset>"""
EXAMPLES_OF_RUN = {"a": "We run it.", "b": "They run that.", "c": "You run this.", "d": "I run."}
ARGUMENT = '<arg type="ARG{}" start="{}" end="{}">x</arg>'


def build(rules="en", corpus=RUN, **options):
    return api.build(rules, corpus, "out", **{"report": False, **options})


def assign(*answers, **options):
    rows = [dict(zip(("sent_id", "id", "sense"), answer, strict=True)) for answer in answers]
    return api.assign_senses("out", rows, **options)


def sizes(lexicon="out"):
    table = api.senses.polars(lexicon, "run")
    return dict(table.filter(table["count"] > 0).select("sense", "count").rows())


def annotated(words=NEW, lexicon="out"):
    (record,) = api.annotate.polars(lexicon, write("new.conllu", sentence(words))).to_dicts()
    return record


def roles(record):
    return [slot["role"] for slot in record["slots"]]


@pytest.fixture
def taught():
    build()
    assign(*ANSWERS)
    return api.build(output="out", report=False)


@pytest.mark.long
def test_a_few_sentences_give_all_clauses_their_senses_with_a_build_or_without():
    build()
    assert assign(*ANSWERS).declared == [("run", sense) for *_, sense in ANSWERS]
    waiting = sizes(), annotated()
    assert tuple(api.build(output="out", report=False).senses) == (1, 4, 20, 20)
    assert waiting == (sizes("out@v2"), annotated()) and waiting[0] == SIZES
    record = annotated()
    assert (record["sense"], record["sense_reason"]) == (
        "manage",
        "like ‘My aunt runs a bakery .’ (run-1)",
    )
    assert 0.25 < record["sense_probability"] < 1
    assert [slot["kind"] for slot in record["slots"]] == ["person", "group"]


@pytest.mark.long
def test_a_clause_that_is_like_no_assigned_one_has_no_sense():
    build()
    assign(("run-1", 3, "manage"), ("run-2", 2, "manage"))
    assert sizes() == {"manage": 8, None: 12}
    (article,) = api.articles("out", "run")
    assert [(sense.name, sense.count) for sense in article.senses] == [("manage", 8)]
    assert article.count == 20


@pytest.mark.long
def test_an_answer_can_be_none_or_be_withdrawn(taught):
    assign(("run-18", 3, "None"))
    assert sizes() == {"manage": 8, "move": 5, "campaign": 4, None: 3}
    assign(*((name, word, "undo") for name, word, _ in ANSWERS))
    assert sizes() == {}
    assert api.build(output="out", report=False).senses is None


@pytest.mark.long
def test_questions_cover_the_senses_and_leave_out_what_is_answered(lexc):
    build()
    lines = lexc("senses", "out", "--ask", 4, "--lemmas", "run", "--format", "jsonl").out
    asked = list(map(json.loads, lines.splitlines()))
    assert len({question["frame"] for question in asked}) >= 3
    assert {question["lemma"] for question in asked} == {"run"}
    api.assign_senses("out", [question | {"sense": question["frame"]} for question in asked])
    rest = {question["sent_id"] for question in api.sense_questions("out", number=99)}
    assert len(rest) == 16 and rest.isdisjoint(question["sent_id"] for question in asked)


@pytest.mark.long
def test_groups_are_only_proposed_until_they_are_named(lexc, monkeypatch):
    build()
    groups = api.sense_groups("out", "run")
    assert sum(group["count"] for group in groups) == 20 and sizes() == {}
    typed = iter(["first", "", "1", "q"])
    monkeypatch.setattr("builtins.input", lambda _: next(typed))
    lexc("senses", "out", "run", "--name")
    assert sizes()["first"] >= groups[0]["count"] + groups[2]["count"]


@pytest.mark.long
def test_the_terminal_saves_each_answer(lexc, monkeypatch):
    build()
    typed = iter(["a", "b", "1", "q"])
    monkeypatch.setattr("builtins.input", lambda _: next(typed))
    assert "Recorded 3 sentences" in lexc("senses", "out", "run", "--ask", 9).out
    table = api.senses.polars("out").drop_nulls("sense")
    assert dict(table.select("sense", "assigned").rows()) == {"a": 2, "b": 1}


@pytest.mark.parametrize("name", ["ask.xlsx", "ask.csv"])
def test_a_sheet_has_the_columns_that_come_back(name, lexc):
    build()
    lexc("senses", "out", "run", "--ask", 3, "-o", name)
    rows = read_table(Path(name), ["sent_id", "id"], ["sense", "sentence"])
    assert len(rows) == 3 and all("R" in row.cells["sentence"] for row in rows)
    assert "Recorded 0 sentences" in lexc("senses", "out", "--apply", name).out


def test_a_sheet_applied_again_brings_nothing_back():
    build()
    sheet = write("s.csv", "Sent_ID;id;Sense;gloss\nrun-1;3,0;manage;lead\nrun-2;2;Manage;\n")
    assert api.assign_senses("out", sheet).declared == [("run", "manage")]
    assign(("run-2", 2, "undo"))
    assert api.assign_senses("out", sheet).outdated == 1
    assert api.senses.polars("out").row(0)[:5] == ("run", "manage", "lead", sizes()["manage"], 1)


@pytest.mark.parametrize(
    ("row", "message"),
    [("run-1,2,x", "its verbs are `3 run`"), ("nil,2,x", "s.csv:3"), ("run-1,third,x", "cell B3")],
)
def test_a_bad_row_is_named_and_nothing_is_recorded(row, message):
    build()
    with pytest.raises(LexcError, match=message):
        api.assign_senses("out", write("s.csv", f"sent_id,id,sense\nrun-2,2,fine\n{row}\n"))
    assert sizes() == {}


@pytest.mark.long
def test_answers_follow_their_clauses_through_other_rules_and_spellings(taught):
    api.edit("out", "run", sense="work", gloss="function")
    api.edit("out", "run", spelling="rin")
    build("ud")
    table = api.senses.polars("out", "rin")
    assert table["assigned"].sum() == 4 and "function" in table["gloss"]


@pytest.mark.long
def test_senses_are_renamed_joined_and_parted_again(taught):
    api.edit("out", "run", sense="campaign", gloss="seek office")
    api.edit("out", "run", sense="campaign", spelling="move")
    assert sizes() == {"move": 9, "manage": 8, "work": 3}
    api.edit("out", "run", sense="move", spelling="")
    assert sizes() == SIZES
    with pytest.raises(LexcError, match="did you mean `manage`"):
        api.edit("out", "run", sense="mange", gloss="x")


@pytest.mark.long
def test_a_rule_gives_a_sense_and_roles_and_is_not_extended():
    build()
    built = build(write("my.rules", f"import en\n{MANAGE}\n"))
    assert sizes() == {"manage": 4, None: 16}
    (group,) = built.comparison.groups
    assert (group.causes, group.clauses) == (["rule"], 4)
    assert group.title.startswith("sense `run manage`") and not built.comparison.idle_rules
    assert group.routes[0].movement == "moved from no sense to sense `manage`"
    assert roles(annotated()) == ["Boss", "Firm"]
    assign(("run-2", 2, "lead"))
    api.edit("out", "run", "NP V NP", sense="manage", roles="Head _")
    assert sizes()["lead"] >= 1
    assert roles(annotated(NEW.replace("she", "he"))) == ["Head", None]


@pytest.mark.long
def test_a_sense_rule_is_tested_and_explained(lexc):
    write("my.rules", f"import en\n{MANAGE}\n")
    miss = "# near_miss = sense run manage\n# expect = run: NP V NP -sense\n"
    hit = "# expect = run: NP V NP +sense=manage\n"
    write("my.tests.conllu", hit, sentence(NEW), miss, sentence(NEW.replace("company", "risk")))
    tested = api.run_tests("my.rules")
    assert [outcome.status for outcome in tested.outcomes] == ["passed"] * 2
    assert tested.without_test == tested.without_near_miss == []
    assert "+sense=manage" in lexc("explain", "my.rules", RUN, "--sentence", "run-2").out
    assert "hotel has kind thing" in lexc("explain", "my.rules", RUN, "--sentence", "run-3").out


@pytest.mark.long
def test_roles_are_not_given_to_a_frame_that_lacks_a_stated_slot():
    build(write("my.rules", "import en\nsense run any {} roles NP:Agent V NP:Patient\n"))
    assert roles(annotated("it/PRON/2/nsubj runs/VERB/0/root/run")) == [None]
    assert roles(annotated()) == ["Agent", "Patient"]


@pytest.mark.parametrize(
    ("verb", "wanted"),
    [("want", "Experiencer"), ("suffer", "Patient"), ("receive", "Recipient"), ("need", None)],
)
def test_english_subjects_that_are_no_agents(verb, wanted):
    build(corpus=write("c.conllu", clause(verb, "nsubj", "obj")))
    (entry,) = records(api.entries("out", all=True))
    assert entry["roles"][0] == wanted and entry["family"] != "perception"


def test_an_editor_corrects_the_roles_of_an_entry():
    build()
    api.edit("out", "run", "NP V NP", roles="NP:Boss V NP:Firm")
    assert roles(annotated()) == ["Boss", "Firm"]
    with pytest.raises(LexcError, match="2 in all"):
        api.edit("out", "run", "NP V NP", roles="Boss")


@pytest.mark.long
def test_propbank_gives_senses_by_examples_and_particles_and_roles_by_examples():
    subject = ARGUMENT.format(0, 0, 0)
    rolesets = [
        ("run.01", "operate", "run", "They run a company", subject + ARGUMENT.format(2, 2, 3)),
        ("run.02", "go", "run", "He ran to the shop", subject + ARGUMENT.format(1, 2, 4)),
        ("run_out.03", "end", "run_out", "Time ran out", ARGUMENT.format(1, 0, 0)),
    ]
    write("frames/run.xml", "<frameset>", *(ROLESET.format(*r) for r in rolesets), "</frameset>")
    write("frames/bad.xml", "<frameset><a></b></frameset>")
    with pytest.warns(LexcWarning, match="bad.xml:1: not well-formed"):
        build(corpus=[RUN, write("more.conllu", sentence(RAN_OUT))], dictionary="frames")
    assert sizes().keys() == {"run.01", "run.02", "run_out.03"}
    assert (annotated()["sense"], roles(annotated())) == ("run.01", ["ARG0", "ARG2"])
    out = annotated(RAN_OUT)
    assert (out["sense"], roles(out)[0]) == ("run_out.03", "ARG1")


@pytest.mark.long
def test_a_table_gives_senses_by_frames_and_only_to_those():
    rows = "verb,sense,gloss,frame,roles\nRun,007,lead,NP V NP,Boss Firm\n"
    build(dictionary=write("d.csv", rows))
    assert sizes() == {"007": 8, None: 12}
    assert roles(annotated()) == ["Boss", "Firm"]


@pytest.mark.long
def test_an_answer_keeps_no_sense_of_a_dictionary_that_has_changed_since():
    other = sentence("she/PRON/2/nsubj sings/VERB/0/root/sing", "song")
    table = write("senses.csv", "verb,sense,frame\nrun,one,NP V NP\n")
    build(corpus=write("corpus.conllu", RUN.read_text("utf-8"), other), dictionary=table)
    write(table, "verb,sense,frame\nrun,one,NP V PP(to)\n")
    assign(("song", 2, "music"))
    api.articles("out", "run")
    api.build(output="out", report=False)
    counts = api.senses("out", "run").set_index("sense")["frames"]
    assert list(counts["one"]) == ["NP V PP(to)"]


@pytest.mark.long
def test_a_build_after_an_answer_judges_only_that_verb_again(monkeypatch):
    other = sentence("she/PRON/2/nsubj sings/VERB/0/root/sing", "song")
    build(corpus=write("corpus.conllu", RUN.read_text("utf-8"), other))
    assign(*ANSWERS)
    api.build(output="out", report=False)
    assign(("song", 2, "music"))
    judged = verbs_judged(monkeypatch)
    api.build(output="out", report=False)
    assert judged == ["sing"]
    assert sizes() == SIZES


@pytest.mark.long
def test_dmlex_gives_senses_by_examples():
    texts = {"a": "She ran the family shop.", "b": "They ran to the river."}
    senses = [{"id": name, "examples": [{"text": text}]} for name, text in texts.items()]
    write("d.json", json.dumps({"entries": [{"headword": "run", "senses": senses}]}))
    build(dictionary="d.json")
    found = dict(api.annotate.polars("out", RUN).select("sent_id", "sense").rows())
    assert (found["run-4"], found["run-16"]) == ("a", "b")


def test_senses_that_nothing_tells_apart_are_given_to_no_clause():
    build(dictionary=write("d.csv", "verb,sense\nrun,a\nrun,b\n"))
    assert sizes() == {None: 20}


@pytest.mark.long
def test_verbnet_gives_a_class_to_its_frames():
    write(
        "vn.xml",
        """<VNCLASS ID="conduct-111"><MEMBERS><MEMBER name="run"/></MEMBERS><FRAMES><FRAME>
        <DESCRIPTION primary="NP V NP"/>
        <SYNTAX><NP value="Agent"/><VERB/><NP value="Theme"/></SYNTAX>
        </FRAME></FRAMES></VNCLASS>""",
    )
    build(dictionary="vn.xml")
    assert sizes() == {"conduct-111": 8, None: 12}
    assert roles(annotated()) == ["Agent", "Theme"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("d.json", "{", "not JSON"),
        ("d.json", "[1]", "not laid out"),
        ("d.xml", "", "not well-formed"),
        ("d.xml", "<a/>", "no senses"),
        ("d.csv", "verb,sense,frame\nrun,a,NP\n", "d.csv:2"),
    ],
)
def test_a_bad_dictionary_is_refused_with_its_cause(name, text, message):
    with pytest.raises(LexcError, match=message):
        build(dictionary=write(name, text))


@pytest.mark.long
def test_every_view_knows_senses(taught, lexc):
    api.edit("out", "run", sense="manage", gloss="<b>lead</b>")
    api.build(output="out", by="meta.sent_id")
    lines = lexc("articles", "out", "--format", "jsonl").out.splitlines()
    assert [json.loads(line)["sense"] for line in lines][:2] == ["manage", "move"]
    assert "senses: manage 8" in lexc("show", "out", "run").out
    assert "manage 8" in lexc("export", "out", "--format", "csv").out
    assert "<b>lead</b>" in lexc("export", "out", "--articles", "--format", "tsv").out
    assert "‘&lt;b&gt;lead&lt;/b&gt;’" in lexc("export", "out", "--format", "html").out
    (entry,) = json.loads(lexc("export", "out", "--format", "dmlex").out)["entries"]
    assert entry["senses"][0]["definitions"] == [{"text": "<b>lead</b>"}]
    for more in ([], ["--articles"]):
        graph = rdflib.Graph().parse(data=lexc("export", "out", "--format", "ontolex", *more).out)
        assert list(map(str, graph.objects(None, rdflib.SKOS.definition))) == ["<b>lead</b>"]
    api.review_sheet("out", "r.csv")
    assert "manage 8" in Path("r.csv").read_text("utf-8")
    assert api.apply_review("out", "r.csv").recorded == {}
    assert '"sense":"manage"' in on_page("out/report", "run", "articles")[0]["patterns"]
    assert set(api.sketch("out", "run", sense="work")["filler"]) == {"engine", "machine", "motor"}
    compared = api.compare.polars("out", "run", senses=True)
    assert set(compared["frame"]) == SIZES.keys()
    assert compared["count"].sum() == 20
    assert "20 clauses changed sense" in lexc("diff", "out@v1", "out@v2", "--exit-code", code=1).out


@pytest.mark.long
def test_a_slot_shows_its_usual_kinds(taught):
    (article,) = api.articles("out", "run")
    assert article.senses[-1].patterns[0].with_kinds == "[thing] run"


@pytest.mark.long
def printed(lemma="run"):
    (article,) = api.articles("out", lemma)
    return [pattern for pattern in article.patterns if not pattern.minor]


def test_an_assigned_sentence_is_quoted_before_a_guessed_one():
    words = "she/PRON/2/nsubj runs/VERB/0/root/run firms/NOUN/2/obj/firm"
    fluent = (sentence(f"{words} well/ADV/2/advmod ./PUNCT/2/punct", f"s{n}") for n in range(9))
    clumsy = sentence(f"{words} ./PUNCT/2/punct", "clumsy")
    build(corpus=write("corpus.conllu", *fluent, clumsy))
    assert printed()[0].examples[0].sent_id != "clumsy"
    assign(("clumsy", 2, "manage"))
    api.build(output="out", report=False)
    (pattern,) = printed()
    assert (pattern.sense, pattern.count, pattern.examples[0].sent_id) == ("manage", 10, "clumsy")


def test_a_sense_is_printed_though_the_filter_refuses_its_only_entry():
    rare = sentence("rivers/NOUN/2/nsubj run/VERB/0/root dry/ADJ/2/xcomp", "dry")
    corpus = write("corpus.conllu", clause("run", "nsubj", "obj", times=30), rare)
    build(corpus=corpus, filter="frequency(min_share=0.1)")
    assign(("dry", 2, "become"))
    assert {p.sense: p.examples[0].sent_id for p in printed() if p.sense} == {"become": "dry"}
    api.decide("out", "run", "NP V AP", "reject")
    assert [pattern.sense for pattern in printed()] == [None]


def test_a_pattern_whose_sense_is_less_likely_than_not_stands_under_none():
    rows = [f"run,{name},{text}" for name, text in EXAMPLES_OF_RUN.items()]
    build(dictionary=write("d.csv", "\n".join(["verb,sense,example", *rows])))
    judged = open_version("out").table("senses.parquet")
    surest = judged.group_by("shape", "sense").agg(pl.max("probability"))["probability"]
    assert surest.min() <= 0.5
    patterns = printed()
    assert sum(pattern.count for pattern in patterns if not pattern.sense) > 0
    assert all(pattern.examples for pattern in patterns)


def test_a_lexicon_without_senses_stores_none():
    build()
    assert not [*Path("out/v1").glob("sense*"), *Path("out/v1").glob("kinds*")]
    assert "senses" not in api.entries("out")
    assert (annotated()["sense"], roles(annotated())) == (None, ["Agent", "Theme"])


def test_the_corpus_shows_a_person_by_its_surroundings():
    verbs = [f"say{number}" for number in range(4)]
    speaker = "I/PRON/2/nsubj/I/Person=1 {}/VERB/0/root"
    text = [sentence(speaker.format(verb)) * 9 + clause(verb, "nsubj=zorg") for verb in verbs]
    text += [clause(f"rust{number}", "nsubj=blip", times=40) for number in range(4)]
    rules = write("my.rules", "import ud\nlabel human { filled(nsubj, s); s [kind=person] }\n")
    found = api.match.polars(rules, write("c.conllu", *text))
    assert set(found.filter(found["labels"].list.contains("human"))["lemma"]) == set(verbs)
    assert found["labels"].list.contains("human").sum() == 40


@pytest.mark.filterwarnings("ignore:lexc cannot read arguments")
@pytest.mark.long
def test_an_encoder_gives_kinds_and_senses_and_the_recipe_names_it(monkeypatch, tmp_path):
    def embed(_, tokens, on_progress=None):
        """Words that end in `y` lie far out along the first axis."""
        forms = [words[word_id - 1] for words, word_id in tokens]
        seeds = (zlib.crc32(form.encode()) for form in forms)
        vectors = np.float32([np.random.default_rng(seed).normal(size=8) for seed in seeds])
        vectors[:, 0] = [30 * form.endswith("y") for form in forms]
        return vectors, vectors * 0

    monkeypatch.setattr(Encoder, "embed", embed)
    monkeypatch.setattr(readers, "FOLDER", tmp_path)
    weights = np.float32([[1, 0], *[[0, 0]] * 7])
    probe = readers.probe_of(Encoder("any"))
    classes = np.array(["group", "thing"])
    readers.Reader(probe, classes, np.zeros(8), weights, np.float32([0, 1])).save("kinds", "any")
    build("ud", embeddings="someone/encoder")
    assign(*ANSWERS)
    api.build(output="out", report=False)
    assert 'embeddings = "someone/encoder"' in Path("out/lexicon.toml").read_text()
    record = annotated(NEW.replace("company", "dairy"))
    assert (record["sense"], record["slots"][1]["kind"]) == ("manage", "group")
