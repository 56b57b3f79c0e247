"""Metadata: where it comes from, subcorpora, and how widely an entry is spread."""

import re
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest

from helpers import clause, counts, pack, records, sentence, write
from lexc import api
from lexc.conllu import chunks
from lexc.errors import LexcError, LexcWarning
from lexc.lexicon.version import open_version
from lexc.valency import dispersion as groups

RULES = "order declared\nslot obj { v -[obj]-> arg }"


def document(name, *sentences, **metadata):
    comments = "".join(f"# meta::{key} = {value}\n" for key, value in metadata.items())
    return f"# newdoc id = {name}\n{comments}{''.join(sentences)}"


NEWS = document("n1", clause("say", "obj", times=3), clause("go"), genre="news", year="1899-05-01")
BLOG = document("b1", clause("say", times=2), genre="blog", year=2001)
MORE_NEWS = document("n2", clause("say", "obj=more"), genre="news", year=1950)


@pytest.fixture
def corpus():
    return write("c.conllu", NEWS, BLOG, MORE_NEWS)


def values(key, corpus, **reading):
    found = api.query("v [upos=VERB]", corpus, by=f"meta.{key}", **reading).fillna("_")
    return dict(zip(found[f"meta.{key}"], found["count"], strict=True))


def test_a_documents_comments_hold_for_all_its_sentences(corpus):
    assert values("genre", corpus) == {"news": 5, "blog": 2}
    assert values("doc", corpus) == {"n1": 4, "b1": 2, "n2": 1}
    assert values("file", corpus) == {"c.conllu": 7}


def test_a_sentences_comment_is_its_own_even_beside_newdoc():
    go = "go/VERB/0/root"
    corpus = write(
        "c.conllu",
        "# newdoc\n# period = old\n# speaker = Eva\n# sent_id = 1\n# mood = calm\n" + sentence(go),
        sentence(go, "2"),
        "# speaker = Ida\n" + sentence(go, "3"),
        "# newdoc\n" + sentence(go, "4"),
    )
    assert values("period", corpus) == {"old": 3, "_": 1}
    assert values("speaker", corpus) == {"Eva": 1, "Ida": 1, "_": 2}
    assert values("mood", corpus) == {"calm": 1, "_": 3}
    assert len(values("doc", corpus)) == 2


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("# ", "#").replace(" = ", "="),
        lambda text: re.sub(r"(year = .*\n)", r"\1\n", text),
        lambda text: text.replace("meta::", "newdoc ").replace("newdoc id", "newdoc_id"),
    ],
)
def test_comments_are_read_however_they_are_saved(saved):
    corpus = write("c.conllu", saved(NEWS + BLOG + MORE_NEWS))
    assert values("genre", corpus) == {"news": 5, "blog": 2}
    api.build(pack(RULES), corpus, "out", report=False)
    assert open_version("out").manifest.documents == 3


def test_a_skipped_first_sentence_does_not_lose_its_document():
    broken = document("b1", sentence("x/VERB/7/root"), clause("say"), genre="blog")
    with pytest.warns(LexcWarning, match="skipped"):
        assert values("genre", write("c.conllu", NEWS, broken), skip_invalid=True)["blog"] == 1


@pytest.mark.parametrize(
    ("test", "clauses"),
    [
        ("meta.genre = news", 5),
        ("meta.genre != news", 2),
        ("meta.doc in {n2, b1}", 3),
        ("meta.doc ~ /n.*/; meta.year >= 1900", 1),
        ("meta.year <= 1899", 4),
        ('meta.year < "1899-06"', 4),
        ("either { meta.genre = blog } or { meta.doc = n2 }", 3),
    ],
)
def test_a_pattern_and_where_choose_the_same_sentences(corpus, test, clauses):
    assert len(api.query(f"v [upos=VERB]; {test}", corpus)) == clauses
    assert len(api.match(pack(RULES), corpus, where=test)) == clauses


def test_rules_and_their_tests_can_ask_for_metadata(corpus):
    rules = pack("slot obj { v -[obj]-> arg; meta.doc = n2 }\nlabel genre { v } value meta.genre")
    last = records(api.match(rules, corpus))[-1]
    assert (last["frame"], last["labels"]) == ("V obj", ["genre=news"])
    assert api.match(rules, corpus)["frame"].tolist().count("V obj") == 1
    write("test.tests.conllu", "# newdoc id = n2\n# expect = say: V obj\n", clause("say", "obj"))
    assert [outcome.status for outcome in api.run_tests(rules).outcomes] == ["passed"]


def test_a_node_can_still_be_called_meta(corpus):
    rules = pack("slot obj { v -[obj]-> arg; v -> meta } marker meta.lemma")
    assert api.check(rules) == []
    assert "obj(x)" in api.match(rules, write("d.conllu", clause("a", "obj", "obl=x")))["frame"][0]


@pytest.mark.parametrize("chunk_bytes", [300, 1 << 20])
@pytest.mark.long
def test_a_subcorpus_is_its_documents_in_a_file_of_their_own(monkeypatch, chunk_bytes):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", chunk_bytes)
    genres = ["news", "blog", "news", "blog", "blog", "news"]
    documents = [
        document(
            f"d{chunk_bytes}-{number}",
            clause("rely", "nsubj", "obl:on", times=4 + number),
            clause("sleep", "nsubj", "obl:in" if genre == "news" else "obl:on", times=3),
            clause("sleep", "nsubj", times=9),
            genre=genre,
        )
        for number, genre in enumerate(genres)
    ]
    write("all.conllu", *documents)
    write("news.conllu", *(own for own in documents if "= news" in own))
    chosen = api.build("ud", "all.conllu", "a", where="meta.genre = news", report=False)
    alone = api.build("ud", "news.conllu", "b", report=False)
    assert api.entries("a", all=True).equals(api.entries("b", all=True))
    assert api.examples("a")["text"].tolist() == api.examples("b")["text"].tolist()
    assert (chosen.sentences, chosen.words) == (alone.sentences, alone.words)
    assert api.entries("a")["documents"].max() == 3


def test_the_recipe_keeps_the_subcorpus_and_says_so(corpus, lexc):
    lexc("build", pack(RULES), corpus, "-o", "out", "--where", "meta.genre = blog", "--no-report")
    assert "recipe   where meta.genre = blog" in lexc("build", "-o", "out", "--no-report").out
    assert counts("out") == {("say", "V"): 2}
    lexc("build", "-o", "out", "--where", "", "--no-report")
    assert counts("out")["say", "V obj"] == 4
    assert len(api.sentences("out@v1", "say")) == 2


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("meta.gnre = news", "did you mean `meta.genre`"),
        ("meta.genre = nwes", "did you mean `news`"),
        ("genre = news", "no test of metadata"),
        ("meta.genre = news; v [lemma=go]", "not its words"),
    ],
)
def test_a_mistake_in_where_is_named(corpus, lexc, where, message):
    assert message in lexc("match", pack(RULES), corpus, "--where", where, code=2).err


def test_a_misspelt_value_among_others_is_doubted(corpus):
    with pytest.warns(LexcWarning, match="did you mean `blog`"):
        api.match(pack(RULES), corpus, where="meta.genre = news|blgo")


def test_a_table_adds_metadata_by_file_or_by_document(corpus):
    write("texts/d.conllu", clause("run"))
    write("files.csv", "File;Period\nc.conllu;old\ntexts\\d;new\n")
    write("documents.tsv", "doc\tgenre\nn2\tletter\n")
    both = [corpus, "texts"]
    assert values("Period", both, metadata="files.csv") == {"old": 7, "new": 1}
    expected = {"news": 4, "blog": 2, "letter": 1, "_": 1}
    assert values("genre", both, metadata="documents.tsv") == expected


def table(header, *cells):
    """Write a column for the documents n1, b1 and n2, which have 4, 2 and 1 clauses."""
    rows = (f"{name}\t{cell}\n" for name, cell in zip(("n1", "b1", "n2"), cells, strict=False))
    return write("t.tsv", f"doc\t{header}\n", *rows)


def chosen(corpus, test, metadata=None):
    return len(api.query(f"v [upos=VERB]; {test}", corpus, metadata=metadata))


@pytest.mark.parametrize(
    "cells",
    [
        ("23/12/2021", "01/03/2019"),
        ("12/23/2021", "3/1/2019"),
        ("23.12.2021", "1. 3. 2019"),
        ("23-12-2021 00:00", "01-03-2019 00:00"),
        ("12/23/2021 12:00:00 AM", "3/1/2019 12:00:00 AM"),
        ("2021/12/23", "2019-3-1"),
        ("2021. 12. 23.", "2019年3月1日"),
        ("23-Dec-2021", "March 1, 2019"),
        ("Thursday, 23rd December 2021", "1 Mar 2019"),
        ("2021-12-23 00:00:00", "2019-03-01T00:00:00Z"),
        ("20211223", "20190301"),
    ],
)
def test_a_date_is_the_same_however_it_is_typed(corpus, cells):
    metadata = table("date", *cells, "n/a")
    assert values("date", corpus, metadata=metadata) == {"2021-12-23": 4, "2019-03-01": 2, "_": 1}
    assert chosen(corpus, "meta.date < 2020", metadata) == 2
    assert chosen(corpus, 'meta.date >= "2019-04"', metadata) == 4
    assert chosen(corpus, 'meta.date > "22/12/2021"', metadata) == 4
    assert chosen(corpus, 'meta.date = "23/12/2021"', metadata) == 4


@pytest.mark.parametrize(
    "cells",
    [
        ("3,5", "1234"),
        ("3,50", "1.234"),
        ("3.50", "1,234"),
        ("3,5", "1 234,00"),
        ("3.5", "1'234"),
        ("３．５", "１２３４"),
        ("3,50 €", "$1.234,00"),
        ("3.5E+00", "1.234E+03"),
    ],
)
def test_a_number_is_the_same_however_it_is_typed(corpus, cells):
    metadata = table("score", *cells, "-")
    assert values("score", corpus, metadata=metadata) == {"3.5": 4, "1234": 2, "_": 1}
    assert chosen(corpus, "meta.score < 3.2", metadata) == 0
    assert chosen(corpus, "meta.score > 1000", metadata) == 2


def test_a_workbooks_dates_and_numbers_are_as_they_look(corpus):
    book = openpyxl.Workbook()
    book.active.append(["Doc", "Date", "Score"])
    book.active.append(["n1", date(2020, 3, 1), 1.234])
    book.active.append(["b1", datetime(2020, 3, 1, 9, 30), 7.0])
    book.save("t.xlsx")
    assert chosen(corpus, 'meta.date = "2020-03-01"', "t.xlsx") == 4
    assert chosen(corpus, 'meta.date <= "2020-03-01"', "t.xlsx") == 6
    assert values("score", corpus, metadata="t.xlsx") == {"1.234": 4, "7": 2, "_": 1}
    assert chosen(corpus, "meta.score < 2", "t.xlsx") == 4


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (("01/02/2021", "03/04/2021"), "may be 2021-01-02 or 2021-02-01"),
        (("01/02/2021", "23/12/2021", "12/23/2021"), "may be 2021-01-02 or 2021-02-01"),
        (("1,234", "987"), "may be 1.234 or 1234"),
        (("1.234", "987"), "may be 1.234 or 1234"),
        (("23/12/21",), "is no date"),
        (("1-Mar-20",), "is no date"),
        (("31/02/2021",), "is no date"),
        (("23 décembre 2021",), "is no date"),
        (("c. 1850",), "starts with no number"),
        (("0.5-",), "may be a negative number"),
        (("43891",), "may be a spreadsheet's number for 2020-03-01"),
    ],
)
def test_an_unclear_value_is_not_compared_but_can_be_counted(corpus, cells, cause, lexc):
    metadata = table("date", *cells)
    message = f"t.tsv:2: `date` has `{cells[0]}`, which {cause}"
    options = ("--metadata", metadata, "--where", "meta.date < 2020")
    assert message in lexc("match", pack(RULES), corpus, *options, code=2).err
    with pytest.raises(LexcError, match=re.escape(message)):
        api.match(pack("label old { v; meta.date < 2020 }"), corpus, metadata=metadata)
    api.build(pack(RULES), corpus, "out", metadata=metadata, by="meta.date", report=False)
    assert cells[0] in api.compare("out", "say")["group"].tolist()


@pytest.mark.parametrize(
    "cells", [("1.1", "1.10", "2"), ("3,5", "1,2,3", "NA"), ("007", "7", "1e5")]
)
def test_sections_lists_and_codes_stay_as_they_are(corpus, cells):
    found = values("x", corpus, metadata=table("x", *cells))
    assert found == dict(zip(cells, (4, 2, 1), strict=True))


def test_comments_are_compared_as_dates_and_numbers_too():
    corpus = write(
        "c.conllu",
        document("a", clause("go"), date="23/12/2021", size="3,5 kg", day="01/02/2021"),
        document("b", clause("go", times=2), date="unknown", size="3.125"),
    )
    assert chosen(corpus, "meta.date < 2020") == 0
    assert chosen(corpus, 'meta.date >= "2020-03"') == 1
    assert chosen(corpus, "meta.size < 3.2") == 2
    with pytest.raises(LexcError, match=r"`meta\.day` has `01/02/2021`, which may be"):
        chosen(corpus, "meta.day < 2020")
    with pytest.raises(LexcError, match="compared with `01/02/2021`, which may be"):
        chosen(corpus, 'meta.date < "01/02/2021"')


@pytest.mark.parametrize(
    "header", ["Genre", "GENRE", " Genre: ", "Genre *", "Meta.Genre", "meta::genre"]
)
def test_a_header_names_its_key_in_any_case_and_overrules_comments(corpus, header):
    metadata = table(header, "verse")
    for key in ("genre", "Genre"):
        assert values(key, corpus, metadata=metadata) == {"verse": 4, "blog": 2, "news": 1}


def test_two_headers_of_one_key_are_refused(corpus):
    with pytest.raises(LexcError, match="`Text type` and `text_type` are both"):
        values("text_type", corpus, metadata=table("Text type\ttext_type", "a\tb"))


def test_a_table_that_does_not_fit_the_corpus_is_noticed(corpus):
    with pytest.raises(LexcError, match="no row names"):
        values("x", corpus, metadata=write("t.csv", "file,x\nother.conllu,1\n"))
    with pytest.raises(LexcError, match="another value"):
        values("x", corpus, metadata=write("t.csv", "doc,x\nn1,1\nn1,2\n"))
    with pytest.warns(LexcWarning, match="no `n9`"):
        values("x", corpus, metadata=write("t.csv", "doc,x\nn1,1\nn9,2\n"))


def test_an_edit_to_the_table_is_seen_by_the_next_build(corpus):
    write("t.csv", "doc,set\nn1,a\nb1,b\n")
    api.build(pack(RULES), corpus, "out", metadata="t.csv", where="meta.set = a", report=False)
    write("t.csv", "doc,set\nn1,b\nb1,a\n")
    api.build(output="out", report=False)
    assert counts("out") == {("say", "V"): 2}


def test_the_survey_lists_keys_and_values(corpus, lexc):
    assert re.search(r"meta.genre +7 +2 +news 5, blog 2", lexc("survey", corpus).out)


def test_parse_writes_a_subcorpus(corpus):
    api.parse(corpus, "blog.conllu", scheme="ud", where="meta.genre = blog")
    assert Path("blog.conllu").read_text() == BLOG


def test_dispersion_is_griess_dp(corpus, lexc):
    api.build(pack(RULES), corpus, "out", report=False)
    found = {(e["lemma"], e["frame"]): e for e in records(api.entries("out"))}["say", "V obj"]
    sizes, shares = (7 / 11, 2 / 11, 2 / 11), (3 / 4, 0, 1 / 4)
    deviation = sum(abs(size - share) for size, share in zip(sizes, shares, strict=True)) / 2
    assert (found["documents"], found["dispersion"]) == (2, pytest.approx(deviation, abs=1e-4))
    assert "2 documents, DP 0.18" in lexc("show", "out", "say").out


def test_what_one_document_repeats_ranks_below_what_many_have():
    others = [clause(f"verb{n}", f"obj=thing{n}", times=4) for n in range(12)]
    documents = [
        document(f"d{n}", clause("take", "obj=part") * (n < 8), clause("take", f"obj=x{n}"), own)
        for n, own in enumerate(others)
    ]
    corpus = write("c.conllu", *documents, document("chat", clause("take", "obj=lunch", times=9)))
    found = api.constructions(pack(RULES), corpus).set_index("construction")
    part, lunch = (found.loc[f"take obj:{word}"] for word in ("part", "lunch"))
    assert (part["documents"], lunch["documents"]) == (8, 1)
    assert part["count"] < lunch["count"]
    assert part["score"] > lunch["score"]


def test_a_key_with_too_many_values_cannot_group_a_lexicon(corpus, monkeypatch):
    monkeypatch.setattr(groups, "MAX_GROUPS", 2)
    with pytest.raises(LexcError, match="over 2 values"):
        api.build(pack(RULES), corpus, "out", by="meta.doc")
    api.build(pack(RULES), corpus, "out", by="meta.doc", where="meta.genre = news", report=False)
    assert set(api.compare("out", "say")["group"]) == {"n1", "n2"}
