import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import REPOSITORY, counts, records, write
from lexc import api
from lexc.corpus import parses, spacy_parser, stanza_parser
from lexc.errors import LexcError

pytestmark = pytest.mark.models

ENGLISH = "spacy:en_core_web_sm"
SAMPLE = REPOSITORY / "lexicons/sample-en/corpus.conllu"
TEXT = "She gave  the book\nto her brother. The fence was painted by volunteers.\n"
FRAMES = {("give", "NP V NP PP(to)"): 1, ("paint", "NP V NP"): 1}


def words(path):
    return re.findall(
        r"(?m)^(?:# sent_id = .*|# text = .*|\d+\t[^\t]*)", Path(path).read_text("utf-8")
    )


def test_english_text_builds(lexc):
    lexc("build", "en", write("a.txt", TEXT), "--parser", ENGLISH)
    assert counts("lexicons/en") == FRAMES


def test_chinese_text_builds(lexc):
    run = lexc(
        "build", "zh", write("a.txt", "我们昨天参观了博物馆。"), "--parser", "spacy:zh_core_web_sm"
    )
    assert (counts("lexicons/zh"), run.err) == ({("参观", "NP V NP"): 1}, "")


def test_parsing_again_keeps_words_and_ids_on_any_number_of_cores(monkeypatch):
    monkeypatch.setattr(parses, "BATCH_CHARACTERS", 1000)
    for workers in (1, 2):
        monkeypatch.setenv("LEXC_CACHE", f"cache{workers}")
        api.parse(SAMPLE, f"{workers}.conllu", parser=ENGLISH, workers=workers)
    assert Path("1.conllu").read_bytes() == Path("2.conllu").read_bytes()
    assert words("2.conllu") == words(SAMPLE)
    gold, own = (
        api.match("en", c).set_index(["sent_id", "id"]).frame for c in (SAMPLE, "2.conllu")
    )
    assert (own.reindex(gold.index) == gold).mean() > 0.85


def test_a_line_stays_one_sentence():
    source = write("a.txt", "It rained. We left. Nobody came.\n")
    assert api.parse(source, "a.conllu", parser=ENGLISH, one_per_line=True).sentences == 1
    assert Path("a.conllu").read_text().count("\troot\t") == 1


def test_spacy_docs_are_a_corpus_and_their_whitespace_is_no_word():
    import spacy

    pipeline = spacy.load("en_core_web_sm")
    api.build("en", pipeline.pipe(["\n" + TEXT, " "]), "out", report=False)
    assert counts("out") == FRAMES
    assert api.examples("out", "give")["text"][0] == "She gave the book to her brother."
    assert not api.build(output="out", report=False).is_new
    assert len(api.match("en", pipeline(TEXT))) == 2
    with pytest.raises(LexcError, match="no dependency trees"):
        api.match("en", pipeline.make_doc(TEXT))


@pytest.fixture
def stanza_home(tmp_path, monkeypatch):
    """A real pipeline, with Stanza's spaCy tokenizer and variants that take word 2 for the verb."""
    from stanza.pipeline.processor import ProcessorVariant, register_processor_variant
    from stanza.resources import common

    class SecondWord(ProcessorVariant):
        OVERRIDE = True

        def __init__(self, config):
            pass

        def process(self, document):
            for word in document.iter_words():
                verb = min(2, len(word.sent.words))
                word.lemma, word.upos = word.text.lower(), "VERB" if word.id == verb else "NOUN"
                word.head = 0 if word.id == verb else verb
                word.deprel = {1: "nsubj", verb: "root", 3: "obj"}.get(word.id, "punct")
            return document

    processors = {"tokenize": "spacy", **dict.fromkeys(["pos", "lemma", "depparse"], "second")}
    for name in ("pos", "lemma", "depparse"):
        register_processor_variant(name, "second")(SecondWord)
    listed = {name: {package: {}} for name, package in processors.items()}
    resources = {"en": {"packages": {"default": processors}, "lang_name": "English", **listed}}
    resources |= {"no": {"alias": "nb"}, "nb": resources["en"]}
    write("stanza/resources.json", json.dumps(resources))
    Path("stanza/en").mkdir()
    Path("stanza/nb").mkdir()
    monkeypatch.setattr(common, "DEFAULT_MODEL_DIR", str(tmp_path / "stanza"))


def test_stanza(stanza_home, lexc):
    source = write("a.txt", "Cats chase mice. Dogs chase cats.\n")
    assert api.parse(source, "a.conllu", parser="stanza:en").sentences == 2
    assert "# text = Cats chase mice.\n" in Path("a.conllu").read_text()
    assert api.parse(source, "b.conllu", parser="stanza:en", one_per_line=True).sentences == 1
    api.parse(SAMPLE, "c.conllu", parser="stanza:en")
    assert words("c.conllu") == words(SAMPLE)
    document = stanza_parser._load("en", "", parses.Mode.PROSE)(source.read_text())
    assert [found["frame"] for found in records(api.match("ud", document))] == ["nsubj V obj"] * 2
    assert "stanza.download('hu')" in lexc("parse", source, "--parser", "stanza:hu", code=2).err


def test_stanza_finds_a_language_under_its_other_code(stanza_home):
    write("stanza/nb/pos/model.pt", "old")
    old = parses.find_parser("stanza:no").identity
    write("stanza/nb/pos/model.pt", "trained again")
    assert parses.find_parser("stanza:no").identity != old
    with pytest.raises(LexcError, match="no language `xyzzy`"):
        parses.find_parser("stanza:xyzzy")


def test_stanzas_multiword_tokens_are_kept():
    from stanza import Document

    def word(number, text, upos, head, deprel, **place):
        return dict(id=number, text=text, lemma=text, upos=upos, head=head, deprel=deprel, **place)

    tokens = [
        word(1, "Geh", "VERB", 0, "root", start_char=0, end_char=3),
        word(2, "(", "PUNCT", 6, "punct", start_char=4, end_char=5),
        {"id": (3, 4), "text": "zum", "start_char": 5, "end_char": 8},
        word(3, "zu", "ADP", 6, "case"),
        word(4, "dem", "DET", 6, "det"),
        word(5, ")", "PUNCT", 6, "punct", start_char=8, end_char=9),
        word(6, "Haus", "NOUN", 1, "obl", start_char=10, end_char=14),
    ]
    document = Document([tokens], text="Geh (zum) Haus")
    api.parse(document, "a.conllu", scheme="ud")
    written = Path("a.conllu").read_text("utf-8")
    assert "# text = Geh (zum) Haus\n" in written
    assert re.findall(r"(?m)^\S+\t(\S+).*SpaceAfter=No$", written) == ["(", "zum"]
    assert api.query("v -[obl]-> n", document)["rest"][0] == "[Geh] (zum) [Haus]"


def test_only_one_process_loads_stanza_on_the_gpu(tmp_path, monkeypatch):
    program = (
        "import stanza, torch; from lexc.corpus.stanza_parser import Mode, _load\n"
        "torch.cuda.is_available = lambda: True\n"
        "stanza.Pipeline = lambda *_, use_gpu=True, **__: use_gpu\n"
        "print(_load('en', '', Mode.PROSE), flush=True); input()"
    )
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command, pipe = [sys.executable, "-c", program], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as first:
        assert first.stdout.readline() == "True\n"
        assert subprocess.check_output(command, input="\n", text=True) == "False\n"
        first.communicate("\n")


def test_given_words_get_the_lemmas_that_only_the_tokenizer_knows(monkeypatch):
    """As in spaCy's Japanese models, which have no lemmatizer."""
    import spacy

    pipeline = spacy.load("en_core_web_sm", exclude=["lemmatizer", "attribute_ruler"])
    cut = pipeline.tokenizer

    def tokenizer(text):
        doc = cut(text)
        for token in doc:
            token.lemma_ = token.text.removesuffix("s")
        return doc

    pipeline.tokenizer = tokenizer
    monkeypatch.setattr(spacy_parser, "_load", lambda _: pipeline)
    parser = parses.find_parser(ENGLISH)
    ((parsed,),) = parser.parse(["cats \tover-eats \tdogs\tfoods\t"], parses.Mode.WORDS)
    assert re.findall(r"(?m)^\d\t\S+\t(\S+)", parsed) == ["cat", "over-eat", "dog", "food"]
