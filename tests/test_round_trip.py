"""What a command does not change in a CoNLL-U file, it keeps."""

from pathlib import Path

import pytest

from helpers import clause, pack, sentence, write
from lexc import api
from lexc.conllu import chunks

# Model-written. The blanks between a word's columns stand for tabs.
_SPACED = """\
# newdoc id = d
# sent_id = 1
# text = Jo can't go, Al to the inn.
# text_fr = Jo ne peut pas y aller.
1 Jo _ PROPN _ _ 4 nsubj 4:nsubj Gloss=Jo
2-3 can't _ _ _ _ _ _ _ Note=short
2 ca can AUX _ _ 4 aux 4:aux _
3 n't not PART _ _ 4 advmod 4:advmod _
4 go go VERB _ _ 0 root 0:root SpaceAfter=No
5 , , PUNCT _ _ 6 punct 6.1:punct _
6 Al Al PROPN _ _ 4 conj 6.1:nsubj _
6.1 go go VERB _ _ _ _ 4:conj CopyOf=4
7 to to ADP _ _ 9 case 9:case _
8 the the DET _ _ 9 det 9:det _
9 inn inn NOUN _ _ 6 orphan 6.1:obl SpaceAfter=No
10 . . PUNCT _ _ 4 punct 4:punct _

# newpar
# sent_id = 2
# text = Vas-y, au cafe\u0301
1-2 Vas-y _ _ _ _ _ _ _ SpaceAfter=No
1 Vas aller VERB _ _ 0 root _ _
2 y y PRON _ _ 1 obl _ _
3 , , PUNCT _ _ 6 punct _ _
4-5 au _ _ _ _ _ _ _ _
4 a a ADP _ _ 6 case _ _
5 le le DET _ _ 6 det _ _
6 cafe\u0301 cafe\u0301 NOUN _ _ 1 obl _ _

"""
TREEBANK = "".join(
    line if line[0] == "#" else line.replace(" ", "\t") for line in _SPACED.splitlines(True)
)
PLUS = "# global.columns = FORM ID UPOS HEAD DEPREL MY:SENSE\ngo\t1\tVERB\t0\troot\tgo.01\n\n"


def converted(*corpora, scheme="ud", **options):
    api.parse(corpora, "out.conllu", scheme=str(scheme), **options)
    return Path("out.conllu").read_bytes().decode()


@pytest.mark.parametrize("text", [TREEBANK, PLUS, "# alone\n\n" + clause("go")])
def test_with_nothing_to_convert_the_output_is_the_input(text):
    assert converted(write("in.conllu", text)) == text


def test_a_conversion_changes_only_its_own_cells():
    rules = pack("rewrite r { v -[obl]-> n [upos=NOUN] } => { n [deprel=obj, Case=Acc] }")
    wanted = TREEBANK.replace("NOUN\t_\t_\t1\tobl", "NOUN\t_\tCase=Acc\t1\tobj")
    assert converted(write("in.conllu", TREEBANK), scheme=rules) == wanted != TREEBANK


@pytest.mark.long
def test_lines_meet_their_words_across_chunks_and_shared_shards(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 2000)
    rules = pack("rewrite r { w [deprel=obl] } => { w [deprel=obj] }")
    texts = [clause(f"v{n}", "obl", times=200 if n == 9 else 1) for n in range(20)]
    paths = [write(f"{n:02}.conllu", text) for n, text in enumerate(texts)]
    wanted = "".join(texts).replace("\tobl\t", "\tobj\t")
    assert [converted(*paths, scheme=rules) for _ in ("cold", "cached")] == [wanted] * 2


def test_a_skipped_sentence_goes_with_its_comments():
    corpus = write("in.conllu", sentence("go/VERB/7/root", "bad"), TREEBANK)
    assert converted(corpus, skip_invalid=True) == TREEBANK


def test_files_with_different_columns_get_the_columns_of_all():
    assert converted(write("a.conllu", clause("eat")), write("b.conllup", PLUS)) == (
        "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC MY:SENSE\n"
        "1\teat\teat\tVERB\t_\t_\t0\troot\t_\t_\t_\n\n"
        "1\tgo\t_\tVERB\t_\t_\t0\troot\t_\t_\tgo.01\n\n"
    )


def test_a_new_rule_test_keeps_range_lines_and_empty_nodes(lexc):
    write("mine/frames.rules", "import ud\n")
    lexc("test", "mine", "--add", write("in.conllu", TREEBANK), "--sentence", "1")
    added = Path("mine/tests.conllu").read_text("utf-8")
    assert added.endswith(TREEBANK[TREEBANK.index("2-3") : TREEBANK.index("# newpar")])
    assert "# text = Jo can't go, Al to the inn.\n" in added


@pytest.mark.parametrize(
    "pattern",
    [
        "n [Case=Ins, Number=Sing]",
        "n [Gender=Neut]",
        "v -[obl:arg]-> n",
        "v =[obl:arg]=> n",
        'n [Gloss="a = b, c", Translit=pen]',
    ],
)
def test_blanks_beside_the_signs_of_a_column_mean_nothing(pattern):
    features = "Case= Ins | Gender=Masc, Neut|Number =Sing"
    cells = f"{features}\t1\tobl: arg\t1:obj | 1 : obl:arg\tGloss = a = b, c | Translit =pen"
    corpus = write("in.conllu", clause("go").strip(), f"\n2\tpen\tpen\tNOUN\t_\t{cells}\n")
    assert len(api.query(pattern, corpus)) == 1
