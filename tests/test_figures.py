"""Every share is its count over its total, and every change is put down to its real cause."""

import re

import pytest

from helpers import clause, on_page, pack, records, report_data, write
from lexc import api

RULES = """
order declared
slot obj { v -[obj]-> arg }
slot iobj { v -[iobj]-> arg }
slot PP { v -[obl]-> arg -[case]-> p } marker p.lemma
"""
DEPENDENTS = {"V": (), "V obj": ("obj",), "V iobj": ("iobj",), "V PP(to)": ("obl:to",)}
# Give has frames too rare to test, and a genre too small. See nearly always has an object.
CLAUSES = {
    ("news", "give", "V obj"): 6,
    ("news", "give", "V iobj"): 1,
    ("news", "give", "V PP(to)"): 1,
    ("talk", "give", "V obj"): 2,
    ("talk", "give", "V"): 40,
    ("talk", "give", "V iobj"): 1,
    ("verse", "give", "V"): 2,
    ("news", "see", "V obj"): 1200,
    ("news", "see", "V"): 1,
    ("talk", "see", "V obj"): 30,
}


def count(genre=None, verb=None, frame=None):
    wanted = (genre, verb, frame)
    return sum(
        n for key, n in CLAUSES.items() if all(map(lambda a, b: a in (b, None), wanted, key))
    )


def is_printed(text, part, whole):
    """A percentage is right to its last digit, and is 0 or 100 only for none or all."""
    digits = text.removesuffix("%")
    error = abs(float(digits) - 100 * part / whole)
    is_extreme = float(digits) in (0, 100)
    return error <= 0.5001 * 10 ** -len(digits.partition(".")[2]) and is_extreme == (
        part in (0, whole)
    )


@pytest.fixture
def genres():
    texts = {}
    for (genre, verb, frame), times in CLAUSES.items():
        nouns = (f"{dependent}={genre}" for dependent in DEPENDENTS[frame])
        text = clause(verb, *nouns, f"vocative={genre}", times=times)
        texts[genre] = texts.get(genre, f"# newdoc\n# meta::genre = {genre}\n") + text
    return [write(f"{genre}.conllu", text) for genre, text in texts.items()]


def check_contrast(row):
    assert (row["lemma"], row["frame"], row["count"]) == ("give", "V obj", count(verb="give"))
    assert (row["share"], row["other_share"]) == pytest.approx((6 / 8, 2 / 43))


@pytest.mark.long
def test_the_ranking_of_genres_has_shares_of_all_a_verbs_clauses(genres, lexc):
    built = api.build(pack(RULES), genres, "out", by="meta.genre")
    first = records(api.compare("out"))[0]
    check_contrast(first)
    assert (first["observed"], first["total"], first["other_observed"], first["other_total"]) == (
        6,
        8,
        2,
        43,
    )
    check_contrast(report_data(built.report.parent, "groups")["ranking"][0])
    assert "V obj is 75% in news, 5% in talk" in lexc("compare", "out").out


def test_two_corpora_have_shares_of_all_a_verbs_clauses(genres, lexc):
    for corpus in genres[:2]:
        api.build(pack(RULES), corpus, corpus.stem, report=False)
    assert "V obj is 75% in news, 5% in talk" in lexc("diff", "news", "talk").out
    first = api.diff("news", "talk").for_page().ranking.row(0, named=True)
    assert (first["share"], first["other_share"]) == pytest.approx((6 / 8, 2 / 43))


def test_every_printed_share_is_its_count_over_its_total(genres, lexc):
    api.build(pack(RULES), genres, "out", by="meta.genre", filter="none", report=False)
    printed = []
    for verb in ("give", "see"):
        shown = lexc("show", "out", verb).out
        for frame, share in re.findall(r"(?m)^(V.*?)  [\d,]+  (\S+%) \(", shown):
            printed.append((share, count(None, verb, frame), count(verb=verb)))
        header, *rows = lexc("compare", "out", verb).out.splitlines()[1:]
        frames = re.split(r"\s\s+", header)[2:]
        for row in (row for row in rows if re.match(r"(news|talk|verse) ", row)):
            genre = row.split()[0]
            for frame, share in zip(frames, re.findall(r"[\d.]+%", row), strict=True):
                printed.append((share, count(genre, verb, frame), count(genre, verb)))
    exported = lexc("export", "out").out
    for verb, frame, share in re.findall(r"(?m)^(\w+) +(V.*?) +[\d,]+ +(\S+%)", exported):
        printed.append((share, count(None, verb, frame), count(verb=verb)))
    for frame, share in re.findall(r"(?m)^(V.*?) +[\d,]+ +(\S+%)", lexc("frames", "out").out):
        printed.append((share, count(frame=frame), count()))
    covered = re.search(r"cover (\S+%)", lexc("induce", "test.rules", *genres, "--frames", "3").out)
    printed.append((covered[1], count() - 1, count()))
    assert len(printed) == 6 + 16 + 6 + 4 + 1
    assert [figure for figure in printed if not is_printed(*figure)] == []


def test_every_share_in_a_table_or_a_page_is_its_count_over_its_total(genres):
    built = api.build(pack(RULES), genres, "out", by="meta.genre", filter="none")
    pages = built.report.parent
    for verb in ("give", "see"):
        for row in records(api.compare("out", verb)):
            assert row["share"] == count(row["group"], verb, row["frame"]) / count(
                row["group"], verb
            )
        for row in on_page(pages, verb, "groups"):
            whole = count(row["group"], verb)
            assert (row["count"], row["total"]) == (count(row["group"], verb, row["frame"]), whole)
    queue = records(api.review_queue("out"))
    for row in (*records(api.entries("out")), *queue, *on_page(pages, "give", "entries")):
        share = count(None, row["lemma"], row["frame"]) / count(verb=row["lemma"])
        assert row["share"] == pytest.approx(share, rel=1e-5)
    for row in records(api.frames("out")):
        assert row["share"] == pytest.approx(count(frame=row["frame"]) / count())


@pytest.mark.parametrize(("kept", "share"), [(199, "99.5%"), (2999, "&gt;99.9%")])
def test_the_report_does_not_round_most_clauses_to_all(kept, share):
    corpus = write("c.conllu", clause("see", "obj") * kept, clause("see"))
    built = api.build(pack(RULES), corpus, "out", filter="frequency(min_count=2)")
    assert f'<td class="n">{share}</td>' in built.report.read_text("utf-8")


def test_an_optional_slots_share_is_rounded_once(lexc):
    uses = clause("eat", "nsubj=cat", "obj", times=17), clause("eat", "nsubj=cat", times=109)
    corpus = write("c.conllu", *uses)
    api.build("en", corpus, "out", filter="none", report=False)
    assert re.findall(r"\d+%", lexc("articles", "out", "eat").out) == ["13%"]


def causes_shown(lexc):
    shown = lexc("diff", "out", "--limit", "100").out
    tags = set(re.findall(r"(?m)^\[(\S+)\] ([^:]*)", shown))
    return tags, set(re.findall(r"(?m)(?:gained|lost|shifted)  +([a-z, ]+)$", shown))


@pytest.mark.long
def test_a_verdict_is_not_called_a_filter(genres, lexc):
    api.build(pack(RULES), genres, "out", report=False)
    api.decide("out", "give", "V", "reject")
    api.build(output="out", report=False)
    assert causes_shown(lexc) == ({("verdict", "the lexicographer's verdicts")}, {"verdict"})


@pytest.mark.long
def test_a_verdict_that_follows_its_clauses_is_no_cause(genres):
    api.build(pack(RULES), genres, "out", report=False)
    api.decide("out", "give", "V obj", "accept")
    api.build(output="out", report=False)
    api.build(pack(RULES.replace("slot obj ", "slot obj as NP ")), genres, "out", report=False)
    assert {tuple(causes) for causes in api.diff("out").changes["causes"]} == {("rule",)}


def teach_thirty_verbs(lexicon):
    pairs = [{"verb": f"v{n}", "marker": marker} for n in range(1, 30) for marker in ("by", "at")]
    api.teacher(lexicon).record((pair, pair["marker"] == "by") for pair in pairs)


@pytest.fixture
def obliques():
    verbs = [f"v{number}" for number in range(30)]
    corpus = write("a.conllu", *(clause(v, "obl:by") * 2 + clause(v, "obl:at") * 2 for v in verbs))
    api.build("ud", corpus, "out", report=False)
    teach_thirty_verbs("out")
    return corpus


@pytest.mark.long
def test_what_answers_teach_is_not_called_other_evidence(obliques, lexc):
    api.build(output="out", report=False)
    tags, causes = causes_shown(lexc)
    assert tags == {
        ("answers", "answers on arguments and adjuncts"),
        ("answers", "what answers taught about other verbs and markers"),
    }
    assert causes == {"answers"}
    changes = api.diff("out").changes
    assert "v0" in changes["lemma"].tolist()
    assert changes["by_answers"].equals(changes["after"] - changes["before"])


@pytest.mark.long
def test_more_text_and_answers_are_both_named(obliques, lexc):
    api.build("ud", [obliques, write("b.conllu", clause("go", "obl:to"))], "out", report=False)
    titles = {title for _, title in causes_shown(lexc)[0]}
    assert "other evidence on arguments and adjuncts, and what answers taught" in titles


@pytest.mark.long
def test_an_edit_of_the_metadata_is_not_blamed_on_the_rules(genres, lexc):
    rules = pack("slot obj { v -[obj]-> arg; meta.set = a }")
    write("t.csv", "file,set\nnews,a\ntalk,b\n")
    api.build(rules, genres, "out", metadata="t.csv", report=False)
    write("t.csv", "file,set\nnews,a\ntalk,a\n")
    api.build(output="out", report=False)
    assert causes_shown(lexc)[0] == {("corpus", "other metadata of the same sentences")}


def test_another_subcorpus_is_named(genres, lexc):
    api.build(pack(RULES), genres, "out", report=False)
    api.build(output="out", where="meta.genre = news", report=False)
    assert "the whole corpus → meta.genre = news" in lexc("diff", "out").out
