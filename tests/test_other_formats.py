import gzip
import re
import shlex
from pathlib import Path

import pytest

from helpers import REPOSITORY, sentence, write
from lexc import api
from lexc.conllu import chunks
from lexc.corpus import parses
from lexc.corpus.text_parser import Parser
from lexc.errors import LexcError
from lexc.system.corpus_files import check_format


def table(text):
    """Rows are parted by `;` and cells by spaces. `~` is a space."""
    return "".join("\t".join(row.split()).replace("~", " ") + "\n" for row in text.split(";"))


CONLL_2009 = table(
    "1 Cats cat cat NNS NNS _ _ 2 2 SBJ SBJ _ _ A0;"
    "2 sleep sleep sleep VBP VBP _ _ 0 0 ROOT ROOT Y sleep.01 _;"
)
VERTICAL = table(
    '<doc~id="d">; <s>; 1 Cats cat-n NNS 2 SBJ; 2 sleep sleep-v VBP 0 ROOT; </s>; </doc>'
)
TREE = "Cats/cat/NNS/2/SBJ sleep/sleep/VBP/0/ROOT"
TAGGED = "Cats/cat/NNS/_/_ sleep/sleep/VBP/_/_ ././SENT/_/_"
# The format's name, one sentence in it, and that sentence after the conversion.
FORMATS = {
    "2009": ("CoNLL-2009", CONLL_2009, TREE),
    "2009, predicted only": (
        "CoNLL-2009",
        table("1 Cats _ cat _ NNS _ _ _ 2 _ SBJ _ _; 2 sleep _ sleep _ VBP _ _ _ 0 _ ROOT _ _;"),
        TREE,
    ),
    "2008": (
        "CoNLL-2008",
        table(
            "1 Cats cat NNS NNS Cats cat NNS 2 SBJ _ A0;"
            "2 sleep sleep VBP VBP sleep sleep VBP 0 ROOT sleep.01 _;"
        ),
        TREE,
    ),
    "trees": ("vertical", VERTICAL, TREE),
    "Windows line ends": ("vertical", VERTICAL.replace("\n", "\r\n"), TREE),
    "trees without structure": (
        "vertical",
        table("1 Cats cat NNS 2 SBJ; 2 sleep sleep VBP 0 ROOT"),
        TREE,
    ),
    "tags": (
        "vertical",
        table("<s>; Cats NNS cat-n; sleep VBP sleep-v; <g/>; . SENT .-x; </s>"),
        TAGGED,
    ),
    "tags without structure": (
        "vertical",
        table("Cats NNS cat; sleep VBP sleep; . SENT ."),
        TAGGED,
    ),
    "words alone": ("vertical", table("<s>; Cats; sleep; </s>"), "Cats/_/_/_/_ sleep/_/_/_/_"),
}


def follow_advice(lexc, message):
    lexc(*shlex.split(re.search("convert it: lexc (.*)", message)[1]))
    (made,) = Path().glob("*-converted.conllu")
    return made


def sentences_in(path):
    return [
        " ".join(
            "/".join(line.split("\t")[n] for n in (1, 2, 4, 6, 7)) for line in block.split("\n")
        )
        for block in path.read_text().strip().split("\n\n")
    ]


@pytest.mark.parametrize("case", FORMATS)
@pytest.mark.filterwarnings("ignore:.*lemmas are missing")
def test_the_advised_conversion_works(case, lexc):
    name, text, expected = FORMATS[case]
    message = lexc("match", "ud", write("it's a=b.conll", text * 2), code=2).err
    assert f"this is a {name} file" in message
    made = follow_advice(lexc, message)
    assert sentences_in(made) == [expected] * 2
    assert len(api.query("w [form=Cats]", made)) == 2


@pytest.mark.parametrize("case", FORMATS)
def test_a_sentence_may_straddle_the_blocks_that_are_read(case, lexc, monkeypatch):
    _, text, expected = FORMATS[case]
    message = lexc("match", "ud", write("c.conll", text * 60), code=2).err
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 199)
    assert sentences_in(follow_advice(lexc, message)) == [expected] * 60


@pytest.mark.parametrize(
    ("columns", "cause"),
    [("word=2,lema=3", "names no column"), ("lemma=3", "word=1"), ("word=9", "no column 9")],
)
def test_columns_that_cannot_be_right_are_refused(columns, cause, lexc):
    assert cause in lexc("parse", write("c.vert", VERTICAL), "--columns", columns, code=2).err


def test_converted_trees_give_frames(lexc):
    text = VERTICAL.replace("NNS", "NOUN").replace("VBP", "VERB").replace("SBJ", "nsubj")
    Path("c.vert.gz").write_bytes(gzip.compress(text.encode()))
    made = follow_advice(lexc, lexc("match", "ud", "c.vert.gz", code=2).err)
    assert api.match("ud", made)[["lemma", "frame"]].to_numpy().tolist() == [["sleep", "nsubj V"]]


def test_the_manuals_rewrites_convert_the_labels(lexc):
    manual = (REPOSITORY / "docs/parsing.md").read_text(encoding="utf-8")
    write("penn.rules", re.search(r"(?s)penn\.rules`:\s*```rules(.*?)```", manual)[1])
    made = follow_advice(lexc, lexc("match", "ud", write("c.conll", CONLL_2009), code=2).err)
    assert api.match("ud", made, scheme="penn.rules")["frame"].tolist() == ["nsubj V"]


@pytest.mark.parametrize("case", ["2009", "trees", "tags", "words alone"])
def test_a_converted_file_can_be_parsed(case, lexc, monkeypatch):
    class SecondWord(Parser):
        def parse(self, batch, mode):
            edges = ("NOUN/2/nsubj", "VERB/0/root", "PUNCT/2/punct")
            trees = (map("/".join, zip(words.split(), edges, strict=False)) for words in batch)
            return [[sentence(" ".join(tree)).strip()] for tree in trees]

    parser = SecondWord("second", "en", "1", frozenset({"nsubj", "obl"}))
    monkeypatch.setattr(parses, "find_parser", lambda *_: parser)
    made = follow_advice(lexc, lexc("match", "ud", write("c.txt", FORMATS[case][1]), code=2).err)
    clauses = api.match("ud", made, parser="second", workers=1)
    assert clauses[["lemma", "frame"]].to_numpy().tolist() == [["sleep", "nsubj V"]]


@pytest.mark.parametrize("case", ["2009", "trees"])
@pytest.mark.parametrize("file", ["c.conllu", "c.txt", "c.vrt", "c"])
@pytest.mark.parametrize(
    "options", [{}, {"parser": "spacy:en_core_web_sm"}, {"skip_invalid": True}]
)
def test_the_name_of_the_file_does_not_matter(case, file, options):
    name, text, _ = FORMATS[case]
    for corpus in (write(f"folder/{file}", text), "folder"):
        with pytest.raises(LexcError, match=f"this is a {name} file"):
            api.match("ud", corpus, **options)


def test_a_long_vertical_file_is_not_blamed_for_its_lack_of_blank_lines(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1 << 15)
    with pytest.raises(LexcError, match="vertical file"):
        api.match("ud", write("c.vert", VERTICAL * 2000))


@pytest.mark.parametrize(
    "text",
    [
        "Cats sleep.\nDogs bark.\n",
        "cats\ndogs\nmice\n",
        "\tCats sleep all day.\n\tDogs do not.\n",
        "1\tCats sleep.\n2\tDogs bark.\n",
        "1\t猫在睡觉。\n2\t狗在叫。\n",
        "猫在睡觉。\tCats sleep.\n狗在叫。\tDogs bark.\n",
        "ANN:\tYes.\nBOB:\tAre you sure?\n",
        '<doc id="1">\n猫\n猫在睡觉。\n</doc>\n',
        "<s>\nCats sleep.\n</s>\n",
        "<p>Cats sleep.</p>\n<p>Dogs bark.</p>\n",
    ],
)
def test_raw_text_is_not_mistaken(text):
    check_format(write("c.txt", text))
    with pytest.raises(LexcError, match=r"raw text has to be parsed|columns, not 10"):
        api.match("ud", "c.txt")


@pytest.mark.parametrize("last_columns", ["_ _", "2 nsubj", "2 nsubj _ A0"])
def test_conll_x_is_read(last_columns):
    text = table(
        f"1 Cats cat NOUN NNS _ 2 nsubj {last_columns}; 2 nap nap VERB VBP _ 0 root {last_columns}"
    )
    assert api.match("ud", write("c.conll", text))["frame"].tolist() == ["nsubj V"]


PLUS = "# global.columns = ID FORM LEMMA UPOS HEAD DEPREL MISC PARSEME:MWE SENSE\n" + table(
    "1 We we PRON 2 nsubj _ * _; 2 took take VERB 0 root _ 1:LVC.full take.01;"
    "3 walks walk NOUN 2 obj NER=O 1 _;"
)


def test_plus_columns_need_no_declaration(lexc):
    write("c.cupt", PLUS)
    assert api.query("n [PARSEME:MWE ~ /.*LVC.*/]", "c.cupt")["n.form"].tolist() == ["took"]
    counted = api.query("v -> n [NER]", "c.cupt", by="v.SENSE")
    assert counted[["v.SENSE", "count"]].to_numpy().tolist() == [["take.01", 1]]
    assert "`SENSE`" in lexc("query", "n [SENSES]", "c.cupt", code=2).err


@pytest.mark.filterwarnings("ignore:.*no word has any")
def test_a_plus_column_may_be_in_one_file_only():
    corpora = [write("a.conllu", sentence("go/VERB/0/root")), write("b.cupt", PLUS)]
    assert api.query("n [SENSE]", corpora)["n.form"].tolist() == ["took"]


def test_a_misc_key_wins_over_a_column_of_its_name():
    write("c.cupt", PLUS.replace("NER=O", "SENSE=own"))
    assert api.query("n [SENSE]", "c.cupt")["n.form"].tolist() == ["walks"]
