import math
from pathlib import Path

import pandas as pd
import pytest
from scipy.io import arff

from helpers import clause, pack, sentence, write
from lexc import api
from lexc.errors import LexcWarning

pytestmark = pytest.mark.filterwarnings("ignore::lexc.errors.LexcWarning")
PAST, PARTICIPLE = "melt/Tense=Past", "melt/Tense=Past|VerbForm=Part"
ENGLISH = [
    f"ice/NOUN/2/nsubj melted/VERB/0/root/{PAST}",
    f"ice/NOUN/2/nsubj melted/VERB/0/root/{PAST} into/ADP/4/case water/NOUN/2/obl",
    "she/PRON/2/nsubj melts/VERB/0/root/melt ice/NOUN/2/obj",
    f"wax/NOUN/3/nsubj:pass was/AUX/3/aux:pass melted/VERB/0/root/{PARTICIPLE}",
    f"melted/VERB/2/amod/{PARTICIPLE} snow/NOUN/0/root",
]


def tagged(*sentences):
    """Make unparsed sentences of `form/UPOS/XPOS` items."""
    return "".join(
        "".join(
            "{}\t{}\t{}\t{}\t{}\t_\t_\t_\t_\t_\n".format(n, form, form, *tags)
            for n, (form, *tags) in enumerate((w.split("/") for w in words.split()), start=1)
        )
        + "\n"
        for words in sentences
    )


CHINESE = tagged(
    "门/NOUN/Na 被/ADP/P 打开/VERB/VC",
    "他/PRON/Nh 把/ADP/P 门/NOUN/Na 打開/VERB/VC",
    "被/ADP/P ，/PUNCT/COMMA 门/NOUN/Na 开/VERB/VH",
    "他/PRON/Nh 将/ADV/D 打/VERB/VC",
    "门/NOUN/Na 开/ADJ/VH",
)


def values(table, verb):
    row = table.set_index("verb").loc[verb]
    return {name: round(value, 3) for name, value in row.items() if not math.isnan(value)}


@pytest.mark.long
def test_english_features():
    corpus = write("en.conllu", *map(sentence, ENGLISH))
    assert values(api.features("en", corpus), "melt") == {
        **{"freq": 5, "transitivity": 0.6, "passive_voice": 0.4, "vbn_tag": 0.4},
        # ice twice as a subject, among ice, ice, ice, wax and snow.
        **{"causativity": 0.4, "animacy": 0.333, "intransitive_animacy": 0},
        **{"past_form": 0.8, "attributive": 0.2, "direction": 0.2},
    }
    only = values(api.features("en", corpus, among="ed_form"), "melt")
    assert (only["freq"], only["transitivity"], only["causativity"]) == (4, 0.5, 0)


def test_text_without_trees_gives_the_features_that_need_none():
    corpus = write("en.conllu", tagged("opened/VERB/VBN", "opened/VERB/VBD"))
    with pytest.warns(LexcWarning, match="2 sentences are not parsed"):
        found = api.features("en", corpus, frames=True)
    assert values(found, "opened") == {"freq": 2, "vbn_tag": 0.5, "past_form": 1}


def nonzero(found):
    return {name: value for name, value in found.items() if value}


def test_chinese_features_pooled_without_alignment():
    specific = write("s.csv", "English;Chinese;specific\nopen;打開;1\nopen;开;0\nshut;打开;0\n")
    found = api.features(
        "zh",
        write("zh.conllu", CHINESE),
        translations=write("t.csv", "english,chinese\nopen,打開\nopen,开\nhit,打\nshut,关\n"),
        tables={"specificity": specific},
    )
    assert found["verb"].tolist() == ["open", "hit"]
    assert nonzero(values(found, "open")) == {
        **{
            "freq": 3,
            "tag:VC": 0.667,
            "tag:VH": 0.333,
            "ckip:active": 0.667,
            "ckip:stative": 0.333,
        },
        **{"passive_particle": 0.333, "periphrastic_particle": 0.333},
        # 开 is a verb and an adjective, so each 打开 has two readings.
        **{"morph:V-V": 0.5, "morph:V-A": 0.5},
        **{"semantic_specificity": 0.667, "average_length": 1.667},
    }
    assert not {"semantic_specificity", "morph:V-V"} & values(found, "hit").keys()
    assert values(found, "hit")["periphrastic_particle"] == 0


@pytest.mark.long
def test_chinese_features_pooled_by_alignment():
    def pooled(*english, window=30):
        found = api.features(
            "zh",
            write("zh.conllu", CHINESE),
            translations=write("t.csv", "打开,open\n开,open\n打开,unlock\n"),
            aligned_with=("en", write("en.conllu", *map(clause, english))),
            tables={"specificity": write("s.csv", "english,chinese,specific\nopen,打开,1\n")},
            window=window,
        )
        return {verb: nonzero(values(found, verb)) for verb in found["verb"]}

    found = pooled("open", "unlock", "go", "go", "go")
    assert found["open"] == {
        **{"freq": 1, "tag:VC": 1, "ckip:active": 1, "passive_particle": 1, "average_length": 2},
        **{"morph:V-V": 0.5, "morph:V-A": 0.5, "semantic_specificity": 1},
    }
    assert (found["unlock"]["freq"], found["unlock"]["periphrastic_particle"]) == (1, 1)
    # Both windows reach every token, yet each counts once, and unlock keeps its own.
    found = pooled("go", "unlock", "go", "open", "open")
    assert (found["open"]["freq"], found["unlock"]["freq"]) == (2, 1)
    assert pooled("go", "go", "go", "open", "go", window=1)["open"]["freq"] == 1
    assert pooled("go", "go", "go", "open", "go", window=0)["open"] == {}


@pytest.mark.long
def test_translations_come_from_a_bilingual_lexicon():
    sides = write("en.conllu", clause("open", "obj")), write("zh.conllu", clause("打开", "obj"))
    api.build_bilingual(("en", "zh"), sides, write("d.csv", "open,打开"), "both", report=False)
    assert (
        values(api.features("zh", write("c.conllu", CHINESE), translations="both"), "open")["freq"]
        == 2
    )


def test_a_derived_table_can_be_edited_and_given_back(lexc):
    corpus = write("zh.conllu", CHINESE)
    lexc("features", "zh", corpus, "--print-table", "morphemes", "-o", "m.csv")
    assert Path("m.csv").read_text("utf-8-sig") == "morpheme,class\n开,A\n开,V\n打,V\n门,N\n"
    write("m.csv", "morpheme,class\n開,A\n打,V\n")
    assert (
        values(api.features("zh", corpus, tables={"morphemes": "m.csv"}), "打开")["morph:V-A"] == 1
    )
    assert (
        "did you mean `morphemes`"
        in lexc("features", "zh", corpus, "--table", "morfemes=m.csv", code=2).err
    )


def test_counts_means_and_frames(lexc):
    rules = pack("""slot NP { v -[obj]-> arg }
        feature obliques = count { v -[obl]-> n }
        feature size = mean length(n.lemma) { v -[obj|obl]-> n } among { v -[obj]-> _ }""")
    corpus = write("c.conllu", clause("go", "obl=a", "obl=b"), clause("go", "obj=cc", "obl=dddd"))
    assert values(api.features(rules, corpus, frames=True), "go") == {
        **{"freq": 2, "obliques": 1.5, "size": 3, "frame:V": 0.5, "frame:V NP": 0.5}
    }
    assert (
        "`go`, which is no number"
        in lexc("features", pack("feature x = mean v.lemma"), corpus, code=2).err
    )


def test_a_feature_is_no_change_to_a_lexicon():
    corpus = write("c.conllu", clause("go"))
    api.build(pack(""), corpus, "out", report=False)
    edited = pack("pattern p(v) { v -> _ }\nfeature f = share { p(v) }")
    assert not api.build(edited, corpus, "out", report=False).is_new


@pytest.mark.parametrize(
    "text", ["go\n=it's\n\n", "\ufeffVerbs\r\nLemma;Class\r\ngo;a\r\n=it's;b\r\n"]
)
def test_every_format_keeps_the_listed_verbs_and_their_missing_values(text, lexc):
    rules, corpus = (
        pack("feature f = share { v -> _ }"),
        write("c.conllu", clause("go"), clause("eat")),
    )
    verbs = write("verbs.txt", text.replace("Verbs", "My list"))
    for name in ("f.csv", "f.parquet", "f.arff"):
        lexc("features", rules, corpus, "--verbs", verbs, "-o", name)
    assert pd.read_csv("f.csv")["verb"].tolist() == ["go", "'=it's"]
    assert pd.read_parquet("f.parquet")["f"].isna().tolist() == [False, True]
    assert "'=it\\'s',0,?" in Path("f.arff").read_text("utf-8")
    lexc("features", rules, corpus, "-o", "f.arff")
    assert arff.loadarff("f.arff")[0]["freq"].tolist() == [1, 1]
