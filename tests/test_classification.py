import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

from helpers import write
from lexc import api
from lexc.errors import LexcError
from lexc.features.classification import Anova, corrected_p
from lexc.features.feature_files import read_features, write_features

SIZE = 24


def table(name, **columns):
    verbs = {"verb": [f"v{n:02}" for n in range(SIZE)]}
    write_features(pl.DataFrame(verbs | columns), Path(name))
    return name


CLASSES = ["a", "<b>"] * (SIZE // 2)
SIGNAL = [n % 2 + n / 100 for n in range(SIZE)]
NOISE = np.random.default_rng(0).random((200, SIZE))


@pytest.mark.parametrize("model", ["tree", "logistic", "forest"])
def test_tables_join_and_unlabelled_verbs_get_a_class(model, lexc):
    labels = table("c.arff", **{"class": [*CLASSES[:-2], None, None]})
    features = table("f.parquet", signal=SIGNAL, gappy=[None, *[0.0] * (SIZE - 1)])
    options = ("--model", model, "--repeats", "1", "--folds", "4", "--format", "json")
    record = json.loads(lexc("classify", labels, features, *options).out)
    assert record["accuracy"] == 1
    assert record["classes"]["a"] == {"verbs": 11, "precision": 1, "recall": 1, "f": 1}
    assert [(row["verb"], row["class"]) for row in record["predictions"]] == [
        ("v22", "a"),
        ("v23", "<b>"),
    ]


def test_frequency_is_used_only_when_asked():
    path = table("t.csv", **{"class": CLASSES}, freq=SIGNAL, flat=[1] * SIZE)
    assert api.classify(path, folds=None).record["accuracy"] == 0
    assert api.classify(path, folds=None, freq=True).record["accuracy"] == 1


def test_leave_one_out_names_the_odd_verb():
    path = table("t.csv", **{"class": ["<b>", *CLASSES[1:]]}, f=[n % 2 for n in range(SIZE)])
    record = api.classify(path, folds=None).record
    assert record["misclassified"] == [
        {"verb": "v00", "class": "<b>", "predicted": "a", "share": 1}
    ]
    assert record["confusion"] == [[12, 1], [0, 11]]
    assert record["classes"]["a"]["precision"] == pytest.approx(11 / 12)


@pytest.mark.long
def test_the_search_finds_a_signal_and_nothing_in_noise():
    noise = {f"n{number}": row for number, row in enumerate(NOISE)}
    found = api.classify(
        table("t.csv", **{"class": CLASSES}, **noise, f=SIGNAL), search=True, repeats=1
    )
    assert (found.record["accuracy"], found.record["chosen"]["f"]) == (1, 1)
    random, accuracies = np.random.default_rng(1), []
    for _ in range(8):
        path = table("t.csv", **{"class": random.permutation(CLASSES)}, **noise)
        accuracies.append(api.classify(path, search=True, repeats=1, folds=4).record["accuracy"])
    assert np.mean(accuracies) < 0.58


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    ("model", "heading"),
    [("tree", "The tree"), ("logistic", "The weights"), ("forest", "The forest")],
)
def test_the_page_shows_the_model_that_was_scored(model, heading, lexc):
    features = table("a.csv", **{"class": CLASSES, "signal": SIGNAL, "noise": NOISE[0]})
    lexc("classify", features, "--model", model, "--repeats", 1, "--folds", 2, "-o", "r.html")
    shown = Path("r.html").read_text("utf-8").split("<h2>The ")[1:]
    assert [f"The {part.split()[0]}" for part in shown] == [heading]
    assert "signal" in shown[0].partition("noise")[0]


def test_groups_are_tried_alone_removed_and_added(lexc):
    first = table("a.csv", **{"class": CLASSES, "tag:x": NOISE[0], "tag:y": NOISE[1]})
    second = table("b.csv", **{"$sig_1$": SIGNAL, "$sig_2$": SIGNAL})
    options = ("--group", "sig=$sig*", "--repeats", "4", "--format", "json", "-o", "r.html")
    rows = json.loads(lexc("classify", first, second, *options).out)["ablation"]
    found = {(row["group"], row["trial"]): row for row in rows}
    assert {key for key, row in found.items() if row["accuracy"] == 1} == {
        *[("sig", "alone"), ("sig", "added"), ("tag", "removed")]
    }
    assert found["sig", "removed"]["corrected_p"] < 0.01
    assert found["tag", "removed"]["corrected_p"] == 1
    page = Path("r.html").read_text("utf-8")
    assert (page.count("<svg"), "<td><b>" in page, "$sig_1$ ≤" in page or "$sig_2$ ≤" in page) == (
        2,
        False,
        True,
    )


def test_the_tests_agree_with_their_definitions():
    groups = NOISE[:3, :10] + np.array([[0], [0.2], [0.4]])
    assert Anova(groups).tukey_p(0, 2) == pytest.approx(stats.tukey_hsd(*groups).pvalue[0, 2])
    gains = groups[2] - groups[0]
    plain = stats.ttest_1samp(gains, 0).statistic
    corrected = plain * np.sqrt((1 / 10) / (1 / 10 + 1 / 4))
    assert corrected_p(groups[2], groups[0], 5) == pytest.approx(2 * stats.t.sf(corrected, 9))


@pytest.mark.parametrize(
    "text",
    [
        "verb,f,g\ngo,0.5,1204\neat,NA,-1\n",
        "Table 1\n\nVERB;f;g\ngo;0,5;1.204\n;;\neat;;−1\n",
        'verb,f,g\ngo,50%,"1,204.0"\neat,?,-1E+00\n',
        "verb\tf\tg\ngo\t,5\t1 204\neat\t\t-1\n",
    ],
)
def test_numbers_read_the_same_however_they_were_saved(text):
    found, _ = read_features(write("t.csv", text), with_frequency=False)
    assert found.rows() == [("go", 0.5, 1204), ("eat", None, -1)]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["verb;class;f\ngo;a;1,204"], "t0.csv:2: `f` has `1,204`, which may be"),
        (["verb,class,f\ngo,a,1\neat,b,#DIV/0!"], "t0.csv:3: `f` has `#DIV/0!`"),
        (["verb,class,f\ngo,a,1\ngo,b,2"], "`go` is also at t0.csv:2"),
        (["verb,f\ngo,1"], "no table has a column `class`"),
        (["verb,class,f\ngo,a,1", "verb,class\ngo,b"], "t1.csv: `go` is `b` here"),
        (["verb,class,f\ngo,a,1\neat,b,2"], "too few"),
    ],
)
def test_mistakes(texts, message):
    with pytest.raises(LexcError, match=message):
        api.classify([write(f"t{n}.csv", text) for n, text in enumerate(texts)])


def test_arff_as_weka_allows_it():
    path = write(
        "f.arff",
        '% A comment\r\n@RELATION "my verbs"\r\n@ATTRIBUTE\tVerb\tstring\r\n',
        '@attribute "NP V" integer\r\n@attribute class {a, "b, c"}\r\n@data\r\n',
        '"give up",0.5,"b, c"\r\n{0 go, 1 2}\r\n{0 \'it\\\'s\', 2 ?}\r\n',
    )
    table, _ = read_features(path, with_frequency=False)
    assert table.columns == ["verb", "class", "NP V"]
    assert table.rows() == [("give up", "b, c", 0.5), ("go", "a", 2), ("it's", None, 0)]


def test_odd_verbs_and_no_classes_survive_arff():
    verbs = ["?", "{a}", 'a,"b', "50%", "it's", "看", "a\\b"]
    table = pl.DataFrame({"verb": verbs, "class": pl.Series([None] * 7, dtype=pl.String)})
    table = table.with_columns(pl.lit(1e-7).alias("NP V PP(d')"))
    write_features(table, Path("f.arff"))
    assert read_features(Path("f.arff"), with_frequency=False)[0].equals(table)


def test_a_bad_arff_row_is_named_by_its_line():
    path = write("f.arff", "@relation r\n@attribute verb string\n@attribute x real\n@data\n5%s\n")
    with pytest.raises(LexcError, match=r"f\.arff:5"):
        read_features(path, with_frequency=False)
