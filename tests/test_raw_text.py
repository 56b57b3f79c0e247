"""From raw text: fused words, lemmas, the choice of a parser, and verbs that head no clause."""

import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from helpers import clause, counts, pack, records, sentence, write
from lexc import api
from lexc.corpus import parses, prose
from lexc.corpus.fused_words import split_fused
from lexc.corpus.lemmas import LemmaMender
from lexc.corpus.text_parser import Mode, sentences_by_passage
from lexc.corpus.word_list import WordList
from lexc.errors import LexcError

ENGLISH = "The baker gave the loaves to the school, and then she walked home through the rain. " * 9


def split(language, *words):
    """Each word is its form, lemma, tag and features, and hangs under the first."""
    table = pl.DataFrame(list(words), ["form", "lemma", "upos", "feats"], orient="row")
    head = pl.int_range(pl.len()).sign() - 1
    rest = {"xpos": pl.lit(""), "deprel": pl.lit("dep"), "spaced": True, "passage": 0}
    table = table.with_columns(head=head, sentence=1, **rest)
    ((text,),) = sentences_by_passage(split_fused(table, language), 1, Mode.SENTENCE)
    comment, *lines = text.split("\n")
    cells = (line.split("\t") for line in lines)
    return comment, [" ".join(row[n] for n in (0, 1, 2, 6, 7)) for row in cells]


def test_clitics_become_words_and_the_text_stays_as_written():
    comment, words = split("es", ("Dárselo", "dar él él", "VERB", ""), ("del", "del", "ADP", ""))
    assert comment == "# text = Dárselo del"
    assert words == [
        *("1-3 Dárselo _ _ _", "1 Dár dar 0 root", "2 se él 1 expl:pv", "3 lo él 1 obj"),
        *("4-5 del _ _ _", "4 de de 1 dep", "5 el el 1 det"),
    ]


@pytest.mark.parametrize(
    ("language", "word", "forms"),
    [
        ("it", ("della", "di il", "ADP", ""), "di la"),
        ("it", ("andarsene", "andare si ne", "VERB", ""), "andar se ne"),
        ("pl", ("stroiłabym", "stroiłabym", "VERB", ""), "stroiła by m"),
        ("pt", ("fala-lhe", "falar ele", "VERB", ""), "fala lhe"),
        ("fr", ("aux", "à", "ADP", ""), "à les"),
        ("de", ("zum", "zu", "ADP", ""), "zu dem"),
        ("es", ("díjole", "díjole", "VERB", ""), "díjo le"),
        ("es", ("comparte", "compartir", "VERB", ""), "comparte"),
        ("es", ("estábamos", "estar", "VERB", ""), "estábamos"),
        ("fr", ("des", "un", "DET", ""), "des"),
    ],
)
def test_only_fused_tokens_are_split(language, word, forms):
    words = [line.split() for line in split(language, word)[1]]
    assert " ".join(cells[1] for cells in words if cells[0].isdigit()) == forms


def verbs(*pairs):
    lines = (f"1\t{form}\t{lemma}\tVERB\t_\t_\t0\troot\t_\t_\n\n" for form, lemma in pairs)
    return "".join(lines)


def mended(language, *pairs, treebank=()):
    mender = LemmaMender(WordList(language), api.compile(language).text.headword, treebank)
    lines = "".join(mender.mended(Path(write("parsed.conllu", verbs(*pairs))))).split("\n")
    cells = (line.split("\t") for line in lines if line)
    return [row[2] + "?" * (row[9] != "_") for row in cells]


@pytest.mark.long
def test_lemmas_are_mended_from_a_list_of_words():
    pairs = ("díjo", "díjo"), ("Compran", "Comprar"), ("fue", "ir"), ("xqz", "xqzar")
    assert mended("es", *pairs) == ["decir", "comprar", "ir", "xqzar?"]


def test_a_text_can_show_a_verb_that_no_list_has():
    pairs = ("glorpar", "glorpar"), ("glorpó", "glorpar"), ("blofó", "blofiar")
    assert mended("es", *pairs) == ["glorpar", "glorpar", "blofiar?"]


def test_a_treebank_knows_better_than_the_list():
    treebank = [Path(write("gold.conllu", verbs(("fue", "ser"), ("frunzó", "frunzar"))))]
    found = mended("es", ("fue", "ir"), ("frunzó", "frunzo"), treebank=treebank)
    assert found == ["ser", "frunzar"]


def test_a_headword_in_doubt_is_listed_and_not_accepted(lexc):
    doubted = clause("blick", "obj", times=5).replace("root\t_\t_", "root\t_\tDoubt=Lemma")
    corpus = write("c.conllu", doubted, doubted.replace("blick", "read"), clause("read", "obj"))
    said = lexc("build", "ud", corpus, "-o", "out", "--no-report").out
    assert "1 headword not accepted, as no known verb: `blick`" in said
    assert counts("out") == {("read", "nsubj V obj"): 6}
    lexc("accept", "out", "blick", "nsubj V obj")
    lexc("build", "-o", "out", "--no-report")
    assert ("blick", "nsubj V obj") in counts("out")


def test_a_build_counts_the_verbs_that_head_no_clause():
    helper = sentence("has/VERB/2/aux left/VERB/0/root")
    rules = write("my.rules", "import ud\npattern function_word(w) += { w [lemma=go] }")
    corpus = write("c.conllu", "# generator = UDPipe 2\n", helper * 2, clause("go", times=3))
    found = api.build(rules, corpus, "out", report=False).verbs_without_clause
    assert list(found.values()) == [3, 2]
    assert [text[:13] for text in found] == ["w [lemma=go]", "w [deprel=aux"]


def test_gutenbergs_licence_is_left_out():
    lines = ["Title: Emma", "*** START OF THE PROJECT GUTENBERG EBOOK EMMA ***", "She sang."]
    lines += ["*** END OF THE PROJECT GUTENBERG EBOOK EMMA ***", "You may copy it."]
    book = Path(write("emma.txt", "\n\n".join(lines)))
    assert list(prose.paragraphs(book, "utf-8")) == [(5, "She sang.")]


def test_a_text_in_another_language_is_refused():
    WordList("en").check_language([ENGLISH], Path("a.txt"), pytest.fail)
    with pytest.raises(LexcError, match=r"a\.txt seems to be in another language"):
        WordList("es").check_language([ENGLISH], Path("a.txt"), pytest.fail)


def tiger(words):
    """Each word is its form, lemma, UD tag, TIGER tag, head and relation."""
    cells = (word.split("/") for word in words.split())
    lines = (
        f"{n}\t{f}\t{w}\t{u}\t{x}\t_\t{h}\t{r}\t_\t_\n"
        for n, (f, w, u, x, h, r) in enumerate(cells, 1)
    )
    return "".join(lines)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "Eva/Eva/PROPN/NE/2/sb hat/haben/AUX/VAFIN/0/root auf/auf/ADP/APPR/5/op "
            "ihn/er/PRON/PPER/3/nk gewartet/warten/VERB/VVPP/2/oc",
            [("warten", "NP(Nom) V PP(auf+Acc)")],
        ),
        (
            "Es/es/PRON/PPER/2/sb ist/sein/AUX/VAFIN/0/root gebaut/bauen/VERB/VVPP/4/oc "
            "worden/werden/AUX/VAPP/2/oc",
            [("bauen", "NP(Nom) V NP(Acc)")],
        ),
        (
            "Er/er/PRON/PPER/2/sb hört/hören/VERB/VVFIN/0/root auf/auf/ADP/PTKVZ/2/svp "
            "und/und/CCONJ/KON/2/cd hilft/helfen/VERB/VVFIN/4/cj ihr/sie/PRON/PPER/5/da",
            [("aufhören", "NP(Nom) V"), ("helfen", "NP(Nom) V NP(Dat)")],
        ),
        ("Er/er/PRON/PPER/2/sb ist/sein/AUX/VAFIN/0/root alt/alt/ADV/ADJD/2/pd", []),
    ],
)
def test_tigers_labels_become_ud(words, expected):
    found = api.match.polars("de", write("c.conllu", tiger(words)), scheme="tiger")
    assert found.select("lemma", "frame").rows() == expected


def test_of_two_objects_the_first_is_the_subject():
    two = sentence("Eva/PROPN/2/obj kaufen/VERB/0/root Brot/NOUN/2/obj")
    assert api.match("de", write("c.conllu", two))["frame"].tolist() == ["NP(Nom) V NP(Acc)"]


TRAINING = """
import sys
from ufal import udpipe
reader = udpipe.InputFormat.newConlluInputFormat()
reader.setText(sys.stdin.read())
sentences, one = udpipe.Sentences(), udpipe.Sentence()
while reader.nextSentence(one):
    sentences.append(one)
    one = udpipe.Sentence()
options = "epochs=6;dimension=16;batch_size=2;learning_rate=0.02", "iterations=2", "iterations=5"
model = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options)
sys.stdout.buffer.write(model)
"""


@pytest.fixture(scope="module")
def tiny_model(tmp_path_factory):
    """It knows two sentences. UDPipe trains in a process of its own, as it writes to stderr."""
    trees = sentence("she/PRON/2/nsubj reads/VERB/0/root books/NOUN/2/obj ./PUNCT/2/punct")
    trees += sentence("he/PRON/2/nsubj sleeps/VERB/0/root ./PUNCT/2/punct")
    command = [sys.executable, "-c", TRAINING]
    done = subprocess.run(command, input=(trees * 10).encode(), capture_output=True, check=True)
    path = tmp_path_factory.mktemp("model") / "tiny.udpipe"
    path.write_bytes(done.stdout)
    return path


@pytest.mark.long
def test_a_packs_parser_reads_a_folder_of_text_and_goes_into_the_recipe(tiny_model, lexc):
    Path("novels").mkdir()
    write("novels/a.txt", "she reads books .\n\nhe sleeps .\n")
    Path("tiny.udpipe").write_bytes(tiny_model.read_bytes())
    rules = pack('import ud\nparser "udpipe:tiny.udpipe"\nfilter none')
    assert "parser udpipe:../tiny.udpipe" in lexc("build", rules, "novels", "-o", "out").out
    assert counts("out") == {("reads", "nsubj V obj"): 1, ("sleeps", "nsubj V"): 1}
    assert "up to date" in lexc("build", "-o", "out").out
    assert len(records(api.match(rules, "novels"))) == 2


@pytest.mark.long
@pytest.mark.parametrize(
    ("mode", "passage"), [(Mode.SENTENCE, "he sleeps ."), (Mode.WORDS, "he \tsleeps \t.\t")]
)
def test_udpipe_takes_a_sentence_or_its_words(tiny_model, mode, passage):
    ((parsed,),) = parses.find_parser(f"udpipe:{tiny_model}").parse([passage], mode)
    words = [line.split("\t") for line in parsed.split("\n") if line[0] != "#"]
    assert [cells[7] for cells in words] == ["nsubj", "root", "punct"]


def test_a_missing_parser_gets_the_command_that_fetches_it(lexc):
    said = lexc("build", "cs", write("a.txt", "Pes spí."), code=2).err
    assert "curl -fLO" in said and "czech-pdt" in said


def test_conllu_under_a_name_for_text_is_still_a_treebank():
    assert len(api.match("de", write("trees.txt", clause("lesen", "obj")))) == 1
