import json
import shutil
import zlib
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from helpers import clause, counts, on_page, pack, records, sentence, write
from lexc import api
from lexc.bilingual.alignment import Alignment, Parallel
from lexc.bilingual.links import beliefs
from lexc.encoder.embeddings import Encoder
from lexc.errors import LexcError
from lexc.model.packs import find_pack

PUT = "she/PRON/2/nsubj put/VERB/0/root it/PRON/2/obj on/ADP/5/case shelves/NOUN/2/obl"
DISPOSAL = "她/PRON/4/nsubj 把/ADP/3/case 它/PRON/4/obl:patient 放/VERB/0/root"
FANG = f"{DISPOSAL} 在/ADP/6/case 上面/NOUN/4/obl"
SING_AND_READ = "he/PRON/2/nsubj sing/VERB/0/root read/VERB/2/conj books/NOUN/3/obj/book"
READ_AND_SING = "他/PRON/2/nsubj 讀/VERB/0/root 書/NOUN/2/obj 唱/VERB/2/conj"
CEDICT = """# CC-CEDICT
放 放 [fang4] /to put; to place/to release/
讀 读 [du2] /(of text) to read/CL:個|个[ge4]/
唱 唱 [chang4] /to sing/
書 书 [shu1] /book/
"""
SIDES = ("en", "en.conllu", "zh", "zh.conllu")
PAIR = ("put ↔ 放", "NP V NP PP(on) ↔ NP BAP V PP")


@pytest.fixture(autouse=True)
def _sides(_own_folder):
    write(
        "en.conllu",
        sentence(PUT, "a"),
        sentence(SING_AND_READ, "b"),
        sentence("oh/INTJ/0/root", "c"),
    )
    write(
        "zh.conllu",
        sentence(FANG, "a"),
        sentence(READ_AND_SING, "b"),
        sentence("哦/INTJ/0/root", "c"),
    )
    write("d.txt", CEDICT)


def linked(*sides, dictionary="d.txt", **options):
    table = api.align(*(sides or SIDES), dictionary, **options)
    return list(zip(table["source.lemma"], table["target.lemma"], strict=True))


def build(**options):
    return api.build_bilingual(SIDES[::2], SIDES[1::2], "d.txt", "out", **options)


@pytest.mark.long
def test_records_name_both_clauses(lexc):
    first = json.loads(
        lexc("align", *SIDES, "--dictionary", "d.txt", "--format", "jsonl").out.split("\n")[0]
    )
    assert first["source"] == {"sent_id": "a", "id": 2, "lemma": "put", "frame": "NP V NP PP(on)"}
    assert first["target"] == {"sent_id": "a", "id": 4, "lemma": "放", "frame": "NP BAP V PP"}
    assert 0.9 < first["score"] <= 1


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    "text",
    [
        CEDICT,
        "put\t放\nread\t读\nsing\t唱\n",
        '\ufeffMy verbs\r\n\r\nChinese;English\r\n放;To put\r\n讀;READ\r\n唱;"chant; sing"\r\n',
    ],
)
def test_the_dictionary_beats_word_order_in_either_script_and_direction(text):
    write("d.txt", text)
    assert linked() == [("put", "放"), ("sing", "唱"), ("read", "读")]
    assert linked(*SIDES[2:], *SIDES[:2]) == [("放", "put"), ("读", "read"), ("唱", "sing")]


def test_the_dictionary_can_be_a_workbook():
    book = openpyxl.Workbook()
    for row in (("put", "放"), ("read", "读"), ("sing", "唱")):
        book.active.append(row)
    book.save("d.xlsx")
    assert linked(dictionary="d.xlsx") == [("put", "放"), ("sing", "唱"), ("read", "读")]


@pytest.mark.long
def test_the_corpus_teaches_what_the_dictionary_lacks():
    def sides(times):
        crossed = "{}/VERB/0/root {}/VERB/1/conj"
        for name, both, order in (("a", ("hop", "nap"), 1), ("b", ("xx", "yy"), -1)):
            alone = (clause(verb, times=times) for verb in both)
            write(f"{name}.conllu", sentence(crossed.format(*both[::order])), clause("eat"), *alone)
        return linked("ud", "a.conllu", "ud", "b.conllu", dictionary=write("t.csv", "eat,eat\n"))

    assert ("hop", "xx") not in sides(0)
    assert sides(6)[:2] == [("hop", "xx"), ("nap", "yy")]


@pytest.mark.long
def test_correspondences_count_and_are_checked(lexc):
    def score(rules):
        stated = write("c.rules", "pair en zh\n", rules)
        return api.align(*SIDES, "d.txt", correspondences=stated)["score"][1]

    assert score('correspond "all": NP <-> NP|BAP') > score('correspond "none": RP <-> _')
    write("c.rules", 'correspond "typo": NP <-> BAPP')
    failed = lexc("align", *SIDES, "--dictionary", "d.txt", "--correspondences", "c.rules", code=2)
    assert "c.rules:1" in failed.err
    assert "did you mean `BAP`" in failed.err
    assert api.check("en-zh") == []


@pytest.mark.long
def test_sentences_pair_by_id_or_by_order():
    wanted = linked()
    blocks = Path("zh.conllu").read_text("utf-8").split("\n\n")
    write("zh.conllu", "\n\n".join(blocks[::-1]))
    assert linked() == wanted
    write("zh.conllu", "\n\n".join(blocks).replace("sent_id = ", "sent_id = zh-"))
    assert linked() == wanted


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (("a", "x", "c"), "en.conllu:8 (`b`) has no partner"),
        (("a", "b", "c", "a"), "(`a`) repeats a `sent_id`"),
        ((None, None), "3 sentences against 2, and by their lengths they part at en.conllu:8"),
    ],
)
def test_sides_that_part_are_refused_with_the_place(ids, message, lexc):
    write(
        "zh.conllu",
        *(sentence("哦/INTJ/0/root" if n else FANG, name) for n, name in enumerate(ids)),
    )
    assert message in lexc("align", *SIDES, "--dictionary", "d.txt", code=2).err


ENGLISH, CHINESE = (PUT, SING_AND_READ), (FANG, READ_AND_SING)
LINKS = [("put", "放"), ("sing", "唱"), ("read", "读")]


def commented(words, *comments):
    return "".join(f"# {comment}\n" for comment in comments) + sentence(words)


@pytest.mark.mostly_long
@pytest.mark.parametrize("ids", [("x", "y"), ("1", "2")])
def test_parallel_ids_pair_sentences_whatever_their_sent_ids(ids):
    def side(name, sentences, sent_ids, order):
        rows = zip(sentences[::order], sent_ids, (1, 2)[::order], strict=True)
        write(name, *(commented(s, f"sent_id = {i}", f"parallel_id = pud/{n}") for s, i, n in rows))

    side("en.conllu", ENGLISH, ("1", "2"), 1)
    side("zh.conllu", CHINESE, ids, -1)
    assert linked() == LINKS
    build(report=False)
    assert PAIR in counts("out")


@pytest.mark.long
def test_parallel_ids_that_pair_only_some_must_agree_with_the_order():
    write(
        "en.conllu",
        commented(PUT, "parallel_id = pud/1"),
        commented(SING_AND_READ, "parallel_id = pud/2"),
    )
    write("zh.conllu", commented(FANG, "parallel_id = pud/1/alt1"), sentence(READ_AND_SING))
    assert linked() == LINKS
    write("zh.conllu", commented(READ_AND_SING, "parallel_id = pud/2"), sentence(FANG))
    with pytest.raises(LexcError, match=r"en\.conllu:1 has no partner with its `parallel_id`"):
        linked()


def test_ids_that_differ_only_in_the_language_pair_sentences():
    write("en.conllu", sentence(PUT, "en-s1"), sentence(SING_AND_READ, "en-s2"))
    write("zh.conllu", sentence(READ_AND_SING, "zh_s2"), sentence(FANG, "zh_s1"))
    assert linked() == LINKS


@pytest.mark.mostly_long
@pytest.mark.parametrize("sent_id", [None, "1"])
@pytest.mark.parametrize(
    "name", ["{side}/{text}.conllu", "{text}.{side}.conllu", "{text}/{side}.conllu"]
)
def test_files_are_paired_by_name_in_any_order(name, sent_id):
    files = {
        side: [
            write(name.format(side=side, text=text), sentence(words, sent_id))
            for text, words in zip(("news", "talk"), sentences, strict=True)
        ]
        for side, sentences in (("en", ENGLISH), ("zh", CHINESE))
    }
    assert linked("en", files["en"], "zh", files["zh"][::-1]) == LINKS


@pytest.mark.long
def test_documents_are_paired_by_name_in_any_order():
    write("en.conllu", commented(PUT, "newdoc id = a"), commented(SING_AND_READ, "newdoc id = b"))
    write("zh.conllu", commented(READ_AND_SING, "newdoc id = b"), commented(FANG, "newdoc id = a"))
    assert linked() == LINKS


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    ("names", "message"),
    [
        (("one", "two"), "2 sentences from en/one.conllu:1 against 1 from zh/one.conllu:1"),
        (("er", "yi"), "en/one.conllu has 2 sentences, and zh/er.conllu has 1"),
    ],
)
def test_files_of_other_sizes_are_refused_though_the_totals_agree(names, message):
    write("en/one.conllu", sentence(PUT) * 2)
    write("en/two.conllu", sentence(SING_AND_READ))
    write(f"zh/{names[0]}.conllu", sentence(READ_AND_SING))
    write(f"zh/{names[1]}.conllu", sentence(FANG) * 2)
    with pytest.raises(LexcError, match=message):
        linked("en", "en", "zh", "zh")


@pytest.mark.long
def test_either_verb_of_a_pair_finds_its_examples():
    build(report=False)
    for verb in ("put", "放", PAIR[0]):
        assert api.examples("out", verb)["lemma"].tolist() == [PAIR[0]]


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    "call",
    [
        lambda: api.decide("out", "put", PAIR[1], "reject"),
        lambda: api.edit("out", "放", PAIR[1], gloss="place"),
        lambda: api.compare("out"),
        lambda: api.evidence("out", "put"),
        lambda: api.teacher("out"),
    ],
    ids=["decide", "edit", "compare", "evidence", "teacher"],
)
def test_what_a_bilingual_lexicon_cannot_do_is_put_down_to_that(call):
    build(report=False)
    with pytest.raises(LexcError, match="is bilingual"):
        call()


def test_a_dictionary_of_other_languages_is_refused(lexc):
    assert (
        "no entry joins" in lexc("align", *SIDES, "--dictionary", write("t.csv", "a,b"), code=2).err
    )


@pytest.mark.long
def test_a_bilingual_lexicon_is_a_lexicon(lexc):
    built = build()
    assert counts("out")[PAIR] == 1
    assert "NP V NP PP ↔ NP BAP V PP" in set(api.frames("out")["frame"])
    assert (
        "[she] put [it] [on shelves] ↔ [她] [把 它] 放 [在 上面]" in lexc("show", "out", "放").out
    )
    (example,) = on_page(built.report.parent, PAIR[0], "examples")
    assert "shelves ↔ 她" in " ".join(example["form"])
    assert "up to date" in lexc("build", "-o", "out").out
    assert "lexc align" in lexc("build", "en", "en.conllu", "-o", "out", code=2).err


@pytest.mark.long
def test_the_diff_blames_the_dictionary():
    build(report=False)
    write(
        "d.txt",
        CEDICT.replace("to read", "to x").replace("to sing", "to read").replace("to x", "to sing"),
    )
    comparison = build().comparison
    assert {tuple(change["causes"]) for change in records(comparison.changes)} == {("rule",)}
    assert comparison.groups[0].title.startswith("dictionary `d.txt`")
    assert comparison.groups[0].routes[0].examples


@pytest.mark.long
def test_a_rare_frame_pair_needs_an_alternation_of_the_second_language():
    plain = "他/PRON/2/nsubj 讀/VERB/0/root 書/NOUN/2/obj"
    chinese = [plain] * 8 + [DISPOSAL.replace("放", "讀"), "他/PRON/2/nsubj 讀/VERB/0/root"]
    write("en.conllu", clause("read", "nsubj", "obj", times=10))
    write("zh.conllu", *map(sentence, chinese))
    build(filter="joint_diathesis(high=0.5, low=0.05)", report=False)
    assert api.frames("out")["frame"].tolist() == ["NP V NP ↔ NP V NP", "NP V NP ↔ NP BAP V"]
    assert api.weight("out") == [0.67] * 9 + [0.33]
    build(filter="joint_frequency(min_share=0.5)", report=False)
    assert api.weight("out", 0.8) == [0.8] * 8 + [0.2] * 2


@pytest.mark.long
def test_weights_follow_the_lines_of_the_text(lexc):
    for name in SIDES[1::2]:
        text = Path(name).read_text("utf-8")
        write(name, text.replace("= a", "= 1").replace("= b", "= 3").replace("= c", "= 4"))
    build(report=False)
    assert lexc("weight", "out").out == "0.67\n0.67\n0.33\n"
    text = write("en.txt", "put\n\nsing\noh\n\n")
    assert api.weight("out", lines=text) == [0.67, 0.33, 0.67, 0.33, 0.33]
    assert "from 0 to 1" in lexc("weight", "out", "--lambda", "67", code=2).err


ATTACHED = "put/VERB/0/root it/NOUN/1/obj on/ADP/4/case top/NOUN/{}"
HIGH, LOW = ATTACHED.format("1/obl"), ATTACHED.format("2/nmod")


@pytest.fixture
def _lexicon():
    corpus = write(
        "c.conllu", clause("put", "obj", "obl:on", times=9), clause("see", "obj", times=9)
    )
    rules = "slot NP { v -[obj]-> arg }\nslot PP { v -[obl]-> arg -[case]-> p } marker p.lemma"
    api.build(pack(rules), corpus, "lexicon", report=False)


@pytest.mark.usefixtures("_lexicon")
def test_reranking_takes_the_best_overlap_and_the_first_of_equals(lexc):
    unknown = [sentence(words.replace("put", "zap"), "2") for words in (LOW, HIGH)]
    write("n.conllu", sentence(LOW, "1"), "# own = kept\n" + sentence(HIGH, "1"), *unknown)
    assert api.rerank("lexicon", "n.conllu")[["rank", "score"]].values.tolist() == [[2, 1], [1, 0]]
    assert lexc("rerank", "lexicon", "n.conllu").out.startswith(
        "# own = kept\n# sent_id = 1\n# rerank = 2 of 2, scoring 1.0\n" + sentence(HIGH)
    )
    assert api.rerank("lexicon", write("one.conllu", sentence(LOW)))["score"][0] == 1 / 2
    assert "also an input" in lexc("rerank", "lexicon", "n.conllu", "-o", "n.conllu", code=2).err


@pytest.mark.usefixtures("_lexicon")
def test_reranking_among_files_keeps_a_repeated_sentence(lexc):
    files = [write(f"{n}.conllu", sentence(words) * 2) for n, words in enumerate((LOW, HIGH))]
    assert api.rerank("lexicon", files)["file"].tolist() == ["1.conllu"] * 2
    write("1.conllu", sentence(HIGH))
    assert "0.conllu:6: another file lacks" in lexc("rerank", "lexicon", *files, code=2).err
    shutil.move("test.rules", "moved.rules")
    assert "--rules" in lexc("rerank", "lexicon", "0.conllu", code=2).err


@pytest.mark.usefixtures("_lexicon")
@pytest.mark.parametrize(("score", "rank"), [(-1, 2), (-9, 1)])
def test_a_confident_parser_outweighs_the_lexicon(score, rank):
    write("n.conllu", "# score = -0.1\n", sentence(LOW), f"# score = {score}\n", sentence(HIGH))
    assert api.rerank("lexicon", "n.conllu", "probability")["rank"].tolist() == [rank]


@pytest.fixture
def _encoder(monkeypatch):
    """A word lies where its translation does."""
    english = {"放": "put", "讀": "read", "唱": "sing", "書": "books", "他": "he", "它": "it"}

    def embed(_, tokens, on_progress=None):
        forms = (words[word_id - 1] for words, word_id in tokens)
        seeds = (zlib.crc32(english.get(form, form).encode()) for form in forms)
        vectors = np.float32([np.random.default_rng(seed).normal(size=64) for seed in seeds])
        return vectors, vectors

    monkeypatch.setattr(Encoder, "embed", embed)


@pytest.mark.usefixtures("_encoder")
@pytest.mark.filterwarnings("ignore:lexc cannot read arguments")
def test_an_encoder_spares_the_dictionary():
    found = linked(dictionary=None, embeddings="any")
    assert found == [("put", "放"), ("sing", "唱"), ("read", "读")]
    api.build_bilingual(SIDES[::2], SIDES[1::2], None, "out", embeddings="any", report=False)
    assert not api.build(output="out", report=False).is_new
    assert PAIR in counts("out")
    with pytest.raises(LexcError, match="nothing says which words translate"):
        linked(dictionary=None)


def test_links_show_which_slots_correspond():
    write("a.conllu", *(clause("see", f"nsubj={noun}1", f"obj={noun}") for noun in "wxyz"))
    write(
        "b.conllu", *(clause("see", f"nsubj={noun}1", f"iobj={noun}", "ccomp") for noun in "wxyz")
    )
    corpora = [api.open_corpus(name) for name in ("a.conllu", "b.conllu")]
    signs = Alignment(Parallel([find_pack("ud")] * 2, corpora, write("d.csv", "see,see\n"))).signs
    chances = beliefs(signs, signs.weights)
    learnt = [("_", "ccomp", 4), ("nsubj", "nsubj", 4), ("obj", "iobj", 4)]
    assert signs.learnt(chances).rows() == learnt
    assert signs.table(chances)["frames"].to_list() == [1] * 4


@pytest.mark.long
def test_a_word_has_its_translations_sense_by_sense():
    build(report=False)
    rules = write("mine.rules", "import en\nsense put place { filled(object, _) }\n")
    api.build(rules, "en.conllu", "mono", report=False)
    (pair,) = records(api.translations("mono", "put"))
    assert (pair["sense"], pair["translation"], pair["count"]) == ("place", "放", 1)
    assert f"{pair['frame']} ↔ {pair['translation_frame']}" == PAIR[1]
    assert pair["example"].startswith("[she] put [it]")
    api.build("zh", "zh.conllu", "other", report=False)
    assert api.translations("other", "放")["translation"].tolist() == ["put"]
    api.decide("out", *PAIR, "reject")
    api.build(output="out", report=False)
    assert api.translations("mono", "put").empty
