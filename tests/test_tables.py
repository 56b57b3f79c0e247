"""Users' tables read the same, however they were saved."""

import codecs
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from helpers import clause, pack, sentence, write
from lexc import api
from lexc.errors import LexcError, LexcWarning
from lexc.features.feature_files import read_features
from lexc.system.tables import read_grid, read_table

RATED = "table rated (noun, rating)\nfeature m = mean lookup(rated, n.lemma) { v -[obj]-> n }"


@pytest.fixture(autouse=True)
def _corpus(_own_folder):
    write("c.conllu", sentence("say/VERB/0/root it/PRON/1/obj"), clause("put", times=2))


def features(**options):
    return api.features(pack(RATED), "c.conllu", **options).set_index("verb")


@pytest.mark.parametrize(
    "text",
    [
        "Verbs,\nverb,class\nsay,a\nput,b\n",
        "Verbs\nverb,class\nsay,a\nput,b\n",
        "Verb, draft 2\n\nverb;class\nsay;a\nput;b\n",
        "sep=;\nLemma;Class;\nsay;a;\nput;b;\n",
    ],
)
def test_a_title_that_holds_a_columns_name_is_no_header(text):
    assert features(verbs=write("v.csv", text))["class"].to_dict() == {"say": "a", "put": "b"}


@pytest.mark.parametrize(
    "text",
    [
        '"say"\n""\n"put"\n',
        "sep=;\nsay;;\n;;\nput;;\n",
        "# mine, for now\nsay\nput",
        "Verbs\nverb\nsay\nput\n",
        "Verb, draft 2\nverb;note\nsay;x\nput;y\n",
        "Say\nPUT\n",
    ],
)
def test_a_list_of_verbs(text):
    found = features(verbs=write("v.csv", text))["freq"]
    assert {verb.lower(): count for verb, count in found.items()} == {"say": 1, "put": 2}


def test_a_listed_verb_that_the_corpus_lacks_is_named():
    with pytest.warns(LexcWarning, match="nothing was counted for `My list`$"):
        features(verbs=write("v.csv", "My list\nsay\n"))


@pytest.mark.parametrize(
    ("rows", "mean"),
    [
        ('noun,rating\nit,"1,204"\nmoney,4.25\n', 1204),
        ("noun;rating\nit;1.204\nmoney;4,25\n", 1204),
        ("noun;rating\nit;1,204\nmoney;4,25\nair;#N/A\nsea;\n", 1.204),
    ],
)
def test_averaged_numbers_take_the_tables_decimal_mark(rows, mean):
    assert features(tables={"rated": write("r.csv", rows)})["m"]["say"] == mean
    rules = pack(RATED.replace("rating)", 'rating) = "r.csv"'))
    assert api.features(rules, "c.conllu").set_index("verb")["m"]["say"] == mean


def test_a_number_in_a_rule_has_a_decimal_point():
    rules = pack(RATED.replace("rating)", "rating) = {(it, 1.204)}"))
    assert api.features(rules, "c.conllu").set_index("verb")["m"]["say"] == 1.204


@pytest.mark.parametrize(("cell", "cause"), [("1,204", "over a thousand"), ("high", "no number")])
def test_an_averaged_number_in_doubt_is_refused_at_its_line(cell, cause):
    with pytest.raises(LexcError, match=f"r.csv:3: .*{cause}"):
        features(tables={"rated": write("r.csv", f"noun;rating\nair;4\nit;{cell}\n")})


TRANSLATIONS = [
    "legen,put,say\nsagen,say\n",
    "legen\tput/say\nsagen\tsay\n",
    "Legen,Put\nlegen,say\nSAGEN,say\n",
    "Table 1,March 2024\nno,german,english,more\n1,legen,put,say\n2,sagen,say,\n",
    'English;German\n"put; say";legen\nsay;sagen\n',
]


@pytest.mark.mostly_long
@pytest.mark.parametrize("text", TRANSLATIONS)
def test_translations_stand_in_one_cell_or_in_several(text):
    found = features(translations=write("t.csv", text))
    assert found["freq"].to_dict() == {"legen": 3, "sagen": 1}
    write("de.conllu", clause("legen"), clause("legen"), clause("sagen"))
    links = api.align("ud", "de.conllu", "ud", "c.conllu", "t.csv")
    known = links[links["in_dictionary"]]
    assert list(zip(known["source.lemma"], known["target.lemma"], strict=True)) == [
        ("legen", "say"),
        ("legen", "put"),
    ]


def test_no_translation_of_a_wide_row_is_left_out():
    assert (
        features(translations=write("t.csv", "legen," + "x," * 40 + "put\n"))["freq"]["legen"] == 2
    )
    with pytest.raises(LexcError, match="1,002 cells"):
        features(translations=write("t.csv", "legen," + "x," * 1000 + "put\n"))


def test_a_column_of_labels_holds_no_translations():
    rows = "".join(f"{verb},put,say\n" for verb in ("legen", "stellen", "setzen"))
    assert features(translations=write("t.csv", rows + "sagen,say,say\n"))["freq"]["legen"] == 2


def test_a_gold_lexicon_with_capitals_and_decimals():
    api.build("ud", "c.conllu", "out", filter="none", report=False)
    rows = api.entries("out")[["lemma", "frame"]].to_numpy()
    clean = write("clean.csv", "verb,frame,count\n", *(f"{v},{f},7\n" for v, f in rows))
    saved = write("saved.csv", "Verb;Frame;Count\n", *(f"{v.title()};{f};7,00\n" for v, f in rows))
    scores = api.evaluate("out", saved).scores
    assert scores == api.evaluate("out", clean).scores and scores.verbs == 2


def test_an_invisible_character_in_a_translation_is_refused():
    with pytest.raises(LexcError, match=r"t.csv:2: .* control character"):
        features(translations=write("t.csv", "legen,put\nsagen,say\0\n"))


def workbook(name, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)
    return Path(name)


def test_a_workbook_is_read_like_text():
    rows = [["My verbs"], [], [None, "Verb", "x"], [None, "e\u0302tre ", 1.204], [None, True, 7.0]]
    table, _ = read_features(workbook("a.xlsx", *rows), with_frequency=False)
    assert table.rows() == [("être", 1.204), ("true", 7)]
    with pytest.raises(LexcError, match="damaged"):
        read_table(write("b.xlsx", "verb\ngo"), ["verb"])


def test_rules_read_a_workbook_and_a_version_keeps_it():
    book = workbook("verbs.xlsx", ["verb"], ["eat"])
    rules = pack('set known = table "verbs.xlsx" (verb)\npredicate verb { v [lemma=@known] }')
    api.build(rules, write("a.conllu", clause("eat"), clause("go")), "out", report=False)
    assert api.entries("out")["lemma"].tolist() == ["eat"]
    assert next(Path("out/v1").rglob("verbs.xlsx")).read_bytes() == book.read_bytes()


def cells_of(path, **options):
    return [tuple(row.cells.values()) for row in read_table(path, ["verb"], ["note"], **options)]


def test_unicode_text_needs_no_encoding():
    Path("a.txt").write_bytes('verb\tnote\r\nλέω\t"say, ""tell""\nor ask"\r\n'.encode("utf-16"))
    assert cells_of(Path("a.txt")) == [("λέω", 'say, "tell" or ask')]
    assert cells_of(Path("a.txt"), encoding="windows-1252") == cells_of(Path("a.txt"))


def test_a_code_page_is_asked_for_and_does_not_garble_utf8():
    Path("a.csv").write_bytes("verb;note\r\nλέω;ναι\r\n".encode("windows-1253"))
    with pytest.raises(LexcError, match=r"(?s)a.csv:2: .*--encoding"):
        cells_of(Path("a.csv"))
    for path in (Path("a.csv"), write("b.csv", "verb;note\nλέω;ναι\n")):
        assert cells_of(path, encoding="windows-1253") == [("λέω", "ναι")]


@pytest.mark.parametrize(
    "rows",
    [
        [("say", '"Yes," she said, "do."'), ("put", "x")],
        [("say", '"never closed'), ("put", "x")],
        [("say", '"opened'), ("go", "y"), ("put", 'closed"')],
        [('"', "opens"), ('"', "closes")],
        [('"', '"'), ("put", "x")],
        [("say", '"a, b; c'), ("put", '"d, e; f'), ("go", '"g, h; i')],
    ],
)
def test_a_tsv_cell_may_start_with_a_quote(rows):
    lines = ("\t".join(row) + "\n" for row in [("verb", "note"), *rows])
    assert cells_of(write("a.tsv", *lines)) == rows


def test_a_quoted_tsv_cell_may_hold_a_tab():
    assert cells_of(write("a.tsv", 'verb\tnote\nsay\t"a\tb"\nput\tx\n'))[0] == ("say", "a b")


def test_a_long_cell_is_read_whole():
    note = "x" * 200_000
    assert cells_of(write("a.csv", f"verb,note\nput,x\nsay,{note}\n"))[1] == ("say", note)


def test_rows_are_added_to_a_table_in_a_code_page():
    from lexc.system.sheets import put_rows

    Path("a.csv").write_bytes("verb;note\r\nλέω;ναι\r\n".encode("windows-1253"))
    put_rows(Path("a.csv"), ["verb"], [{"verb": "être", "note": "x"}], {}, encoding="windows-1253")
    assert cells_of(Path("a.csv")) == [("λέω", "ναι"), ("être", "x")]


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    ("command", "table"),
    [
        ("features en c.conllu --verbs t.csv", "verb;class\nsay;é\nput;è\n"),
        ("features en c.conllu --translations t.csv", "légen;put\nságen;say\n"),
        ("features test.rules c.conllu --table rated=t.csv", "noun;rating\nit;4\né;1\n"),
        ("classify t.csv --leave-one-out", "verb;class;x\na;é;1\nb;é;2\nc;è;8\nd;è;9\n"),
        ("judge t.csv", "rank;type;construction;mark\n1;é;a;1\n2;é;b;0\n"),
        ("eval out t.csv", "verb;frame\nput;V\nêtre;V\n"),
        ("eval out t.csv --filters", "verb;frame\nput;V\nêtre;V\n"),
        ("align ud c.conllu ud c.conllu --dictionary t.csv", "put;put\nsay;say\né;è\n"),
        ("query v c.conllu --metadata t.csv --by meta.author", "file;author\nc.conllu;Zoë\n"),
    ],
)
def test_every_command_reads_a_table_as_excel_saved_it(command, table, lexc):
    pack(RATED)
    api.build("ud", "c.conllu", "out", filter="none", report=False)
    write("t.csv", table)
    clean = lexc(*command.split()).out
    Path("t.csv").write_bytes(table.replace(";", "\t").encode("utf-16"))
    assert lexc(*command.split()).out == clean
    Path("t.csv").write_bytes(table.encode("windows-1252"))
    assert "--encoding" in lexc(*command.split(), code=2).err
    assert lexc(*command.split(), "--encoding", "windows-1252").out == clean


def test_rules_read_unicode_text_and_ask_for_unicode(lexc):
    rules = pack('set known = table "v.txt" (verb)\npredicate verb { v [lemma=@known] }')
    Path("v.txt").write_bytes("verb\nsay\nêtre\n".encode("utf-16"))
    assert api.match(rules, "c.conllu")["lemma"].tolist() == ["say"]
    Path("v.txt").write_bytes("verb\nêtre\n".encode("windows-1252"))
    error = lexc("match", rules, "c.conllu", code=2).err
    assert "CSV UTF-8" in error and "--encoding" not in error


@pytest.mark.parametrize(
    "command",
    ["export out", "export out --articles", "features en c.conllu", "evidence out"],
)
def test_a_csv_file_has_the_mark_that_excel_looks_for(command, lexc):
    api.build("en", "c.conllu", "out", filter="none", report=False)
    lexc(*command.split(), "-o", "a.csv")
    lexc(*command.split(), "-o", "a.tsv")
    assert Path("a.csv").read_text("utf-8").rfind("\ufeff") == 0
    assert "\ufeff" not in Path("a.tsv").read_text("utf-8")


@pytest.mark.long
def test_standard_output_has_the_mark_in_a_file_and_not_in_a_pipe():
    command = [sys.executable, "-m", "lexc", "query", "v", "c.conllu", "--format", "csv"]
    with Path("a.csv").open("wb") as file:
        subprocess.run(command, stdout=file, check=True)
    assert Path("a.csv").read_bytes() == codecs.BOM_UTF8 + subprocess.check_output(command)


@pytest.mark.mostly_long
@pytest.mark.parametrize("command", ["export out", "export out --articles", "review out"])
@pytest.mark.parametrize("lemma", ["x" * 32_768, "𐌰" * 16_384], ids=["latin", "gothic"])
def test_a_cell_that_a_workbook_would_cut_is_refused(command, lemma, lexc):
    corpus = write("long.conllu", sentence(f"go/VERB/0/root/{lemma}"))
    api.build("ud", corpus, "out", filter="none", report=False)
    assert "under `lemma`" in lexc(*command.split(), "-o", "a.xlsx", code=2).err
    lexc(*command.split(), "-o", "a.csv")
    assert lemma in Path("a.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("verb;share\ngo;0,5\nsay;0,25\n", ["say", "0,25"]),
        ("verb;share, %\ngo;0,5\nsay;0,25\n", ["say", "0,25"]),
        ("A title, with a comma\nverb\tgloss\ngo\tleave, part\n", ["go", "leave, part"]),
        ('verb,gloss\ngo,"leave, part"\n', ["go", "leave, part"]),
    ],
)
def test_a_delimiter_inside_a_cell_is_not_taken_for_the_tables(text, last):
    assert list(read_grid(write("table.csv", text)).values())[-1] == last
