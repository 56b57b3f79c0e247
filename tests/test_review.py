"""Sheets go out and come back, and what they say is kept safe."""

import csv
import json
import shutil
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from helpers import clause, counts, pack, sentence, write
from lexc import api

RULES = """
order subject V object oblique
filter frequency(min_count=2)
slot subject as NP { v -[nsubj]-> arg }
slot object as NP { v -[obj]-> arg }
slot oblique as PP { v -[obl]-> arg -[case]-> p } marker p.lemma
"""
RECIPE = Path("out/lexicon.toml")
LOG = Path("out/edits/log.jsonl")
ON, WITH, PLAIN = "NP V NP PP(on)", "NP V NP PP(with)", "NP V NP"
BUILD = ("build", "-o", "out", "--no-report")


@pytest.fixture(autouse=True)
def _lexicon(_own_folder, lexc):
    meals = (f"we/PRON/2/nsubj eat/VERB/0/root food{n}/NOUN/2/obj" for n in range(12))
    write(
        "c.conllu",
        clause("spray", "nsubj", "obj", "obl:on", times=4),
        clause("spray", "nsubj", "obj", "obl:with", times=3),
        clause("spray", "nsubj", "obj", times=2),
        clause("spray", "nsubj"),
        *(clause(verb, "nsubj", times=2) for verb in ("=1+1", "true")),
        *(sentence(meal, f"s{n}") for n, meal in enumerate(meals)),
    )
    lexc("build", pack(RULES), "c.conllu", "-o", "out", "--no-report")


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def marked(name, marks, fresh=True):
    """`marks` has cells by a frame of *spray*, or by a lemma."""
    if fresh:
        api.review_sheet("out", name)
    rows = rows_of(name)
    for row in rows:
        row |= marks.get(row["frame"] if row["lemma"] == "spray" else row["lemma"], {})
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0])[::-1], delimiter=",")
        writer.writeheader()
        writer.writerows(rows[::-1])
    return name


def said(field="decision"):
    own = api.verdicts("out")
    return {v.frame if v.lemma == "spray" else v.lemma: getattr(v, field) for v in own}


def article(lemma):
    return {str(own): own for own in api.articles("out", lemma)[0].patterns}


ACCEPT, REJECT = {"verdict": "accept"}, {"verdict": "reject"}


def test_a_workbook_has_a_drop_down_and_comes_back(lexc):
    lexc("review", "out", "-o", "anna.xlsx")
    book = openpyxl.load_workbook("anna.xlsx")
    (choices,) = book.active.data_validations.dataValidation
    assert (str(choices.sqref), choices.formula1) == ("C2:C8", '"accept,reject,undo"')
    for lemma, _, verdict, *_ in book.active.iter_rows(min_row=2):
        assert lemma.data_type == "s"
        if lemma.value != "spray":
            lemma.value, verdict.value = lemma.value.replace("true", "TRUE"), " Reject"
            lemma.data_type = "s"
    book.create_sheet("My notes", 0)
    book.save("anna.xlsx")
    assert "would be lost" in lexc("review", "out", "-o", "anna.xlsx", code=2).err
    assert "Recorded 3 verdicts" in lexc("review", "out", "--apply", "anna.xlsx").out
    assert said() == dict.fromkeys(["=1+1", "eat", "true"], "reject")
    assert {(v.reviewer, v.date) for v in api.verdicts("out")} == {("anna", date.today())}
    assert "Nothing new" in lexc("review", "out", "--apply", "anna.xlsx").out
    assert "would be lost" in lexc("review", "out", "-o", "anna.xlsx", code=2).err
    del book["My notes"]
    book.save("anna.xlsx")
    lexc("review", "out", "-o", "anna.xlsx")


def test_doubtful_entries_come_first_and_settled_ones_last():
    api.decide("out", "true", "NP V", "accept")
    queue = api.review_queue("out")
    assert list(queue.iloc[0][["lemma", "frame"]]) == ["spray", "NP V"]
    assert list(queue.iloc[-1][["lemma", "waiting"]]) == ["true", True]
    assert len(api.review_queue("out", undecided=True)) == len(queue) - 1
    assert api.review_queue("out", "eat", limit=1).examples[0][0]["text"].startswith("we eat")


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize(
    ("cells", "error"),
    [
        ({"verdict": "acept"}, "(`verdict`): `acept` is no verdict (did you mean `accept`?)"),
        (ACCEPT | {"frame": "NP V NP PP(onn)"}, "(`frame`): `spray` has no frame"),
        (ACCEPT | {"lemma": ""}, "(`lemma`): out@v1 has no headword"),
        ({"pin": "4"}, "(`pin`): the row has no example `4`"),
        ({"pin": "1", "ban": "1"}, "(`ban`): it contradicts cell"),
        ({"merge": ON}, "(`merge`): `NP V NP PP(on)` cannot be merged with itself"),
        ({"merge": WITH}, "(`merge`): `spray NP V NP PP(with)` is rejected"),
        (ACCEPT | {"frame": WITH}, "(`verdict`): it contradicts cell"),
    ],
)
def test_a_bad_row_names_its_cell_and_nothing_is_applied(cells, error, lexc):
    printed = lexc("review", "out", "--apply", marked("a.csv", {ON: cells, WITH: REJECT}), code=2)
    assert error in printed.err and not LOG.exists()


def test_a_cell_is_named_as_a_spreadsheet_shows_it(lexc):
    write("a.csv", 'lemma;frame;verdict;note\neat;NP V NP;accept;"two\nlines"\ntrue;NP V;maybe;\n')
    assert "a.csv:4: cell C3 (`verdict`)" in lexc("review", "out", "--apply", "a.csv", code=2).err


@pytest.mark.long
def test_a_sheet_follows_frames_that_swapped_names_since(lexc):
    marked("a.csv", {ON: REJECT, WITH: {"gloss": "cover", "merge": PLAIN}})
    swapped = (
        f'slot oblique "{a}" as PP {{ v -[obl]-> arg -[case]-> [lemma={a}] }} marker "{b}"\n'
        for a, b in (("on", "with"), ("with", "on"))
    )
    pack("".join(swapped) + RULES)
    lexc(*BUILD)
    lexc("review", "out", "--apply", "a.csv")
    lexc(*BUILD)
    assert counts("out")["spray", ON] == 3 and ("spray", WITH) not in counts("out")
    assert article("spray")["NP V NP (PP(on))"].gloss == "cover"


@pytest.mark.long
def test_two_sheets_give_agreement_and_neither_wins(lexc):
    marked("anna.csv", {ON: ACCEPT, WITH: ACCEPT, PLAIN: REJECT, "eat": ACCEPT, "true": ACCEPT})
    marked("ben.csv", {ON: REJECT, WITH: ACCEPT, PLAIN: REJECT, "eat": ACCEPT})
    printed = lexc("review", "out", "--apply", "anna.csv", "ben.csv", code=1).out
    assert "anna and ben agree on 3 of 4 entries (75%), κ = 0.50" in printed
    assert "anna: accept, ben: reject" in printed
    assert (said()[ON], said()["true"], said("reviewer")[WITH]) == (None, "accept", "anna, ben")
    lexc("review", "out", "--apply", "ben.csv", code=1)
    assert "reviewers differ" in lexc(*BUILD).out and said()[ON] is None
    api.review_sheet("out", "editor.csv")
    assert rows_of("editor.csv")[0]["frame"] == ON
    lexc("review", "out", "--apply", marked("editor.csv", {ON: REJECT}, fresh=False))
    assert (said()[ON], said("review")[ON], said("reviewer")[WITH]) == ("reject", None, "anna, ben")


def test_a_later_sheet_overrules_only_what_its_reviewer_saw_or_wrote(lexc):
    marked("anna.csv", {ON: ACCEPT, WITH: {"gloss": "cover"}})
    marked("ben.csv", {ON: REJECT, WITH: {"gloss": "coat"}})
    lexc("review", "out", "--apply", "anna.csv")
    lexc("review", "out", "--apply", marked("anna.csv", {WITH: {"gloss": "wet"}}, fresh=False))
    assert "2 conflicts" in lexc("review", "out", "--apply", "ben.csv", code=1).out
    assert (said()[ON], said("gloss")[WITH]) == ("accept", "wet")
    printed = lexc("review", "out", "--apply", marked("cai.csv", {ON: REJECT})).out
    assert f"Changed spray {ON}, which was accepted" in printed


def test_a_cell_that_was_left_alone_does_not_undo_a_later_verdict(lexc):
    lexc("accept", "out", "spray", ON, "--note", "- a goal")
    marked("a.csv", {"eat": REJECT})
    lexc("reject", "out", "spray", ON, "--note", "a place")
    lexc("review", "out", "--apply", "a.csv")
    assert (said()[ON], said("note")[ON]) == ("reject", "a place")
    lexc("review", "out", "--apply", marked("b.csv", {"eat": {"verdict": "undo"}}))
    assert "eat" not in said()


def test_show_marks_what_waits_for_a_build(lexc):
    lexc("accept", "out", "spray", "NP V", "--reviewer", "Eva")
    assert f"waits for a build: accept; Eva, {date.today()}" in lexc("show", "out", "spray").out
    lexc(*BUILD)
    assert "waits" not in lexc("show", "out", "spray").out
    lexc("accept", "out", "spray", "NP V", "--undo")
    assert "waits for a build: withdrawn" in lexc("show", "out", "spray").out


@pytest.mark.long
def test_a_merge_joins_patterns_and_glosses_part_them(lexc):
    for frame, gloss in ((ON, "put"), (WITH, "cover"), (PLAIN, "wet")):
        lexc("edit", "out", "spray", frame, "--gloss", gloss)
    assert "Built" in lexc(*BUILD).out
    assert set(article("spray")) == {ON, WITH, PLAIN}
    lexc("edit", "out", "spray", WITH, "--merge", ON)
    lexc("edit", "out", "spray", "NP V", "--merge", ON)
    pack(RULES.replace("as PP", "as OBL"))
    assert "review" not in lexc(*BUILD).out
    joined = article("spray")["NP V NP {OBL(on) | OBL(with)}"]
    assert (joined.count, joined.gloss, joined.also) == (8, "put; cover", ["NP V"])


def test_a_gloss_does_not_let_rejected_clauses_in(lexc):
    lexc("reject", "out", "spray", ON)
    lexc("edit", "out", "spray", "NP V", "--gloss", "x")
    pack('adjunct "a" { v -[obj|obl]-> arg; v -[obl]-> _ -[case]-> [lemma=on] }' + RULES)
    lexc(*BUILD)
    assert ("spray", "NP V") not in counts("out") and said("gloss")["NP V"] == "x"


@pytest.mark.long
def test_pins_and_bans_stay_with_their_sentences(lexc):
    def shown():
        return [own.sent_id for own in api.articles("out", "eat")[0].patterns[0].examples]

    first, kept = shown()[0], set(api.examples("out", "eat")["sent_id"])
    unstored = min({f"s{n}" for n in range(12)} - kept)
    lexc("review", "out", "--apply", marked("a.csv", {"eat": {"ban": "1.0"}}))
    lexc("edit", "out", "eat", PLAIN, "--pin", unstored)
    pack(RULES.replace("object as NP", "object as OBJ"))
    write("c.conllu", Path("c.conllu").read_text().replace("sent_id = s", "sent_id = t"))
    lexc(*BUILD)
    now = list(api.examples("out", "eat")["sent_id"])
    assert shown()[0] == f"t{unstored[1:]}" and f"t{first[1:]}" not in now and len(now) == 5
    write("c.conllu", Path("c.conllu").read_text().replace(f"food{unstored[1:]}\t", "hay\t"))
    assert f"lacks its pinned sentence {unstored}" in lexc(*BUILD).out
    lexc("edit", "out", "eat", "NP V OBJ", "--unmark", unstored)
    assert said("pin")["eat"] == ()
    assert "no sentence" in lexc("edit", "out", "eat", "NP V OBJ", "--pin", "zz", code=2).err


def test_any_text_survives_the_log():
    note = 'a "b" \\ # c\n] }, \x7f\x1b \u2028 看'
    api.decide("out", "eat", PLAIN, "accept", note)
    api.decide("out", "true", "NP V", "accept")
    assert json.loads(LOG.read_text("utf-8").splitlines()[1])["value"] == note
    assert said("note")["eat"] == note


def test_a_broken_line_of_verdicts_is_named(lexc):
    write(RECIPE, RECIPE.read_text(), "verdicts = [\n<<<<<<< HEAD\n]\n")
    line = RECIPE.read_text().split("\n").index("<<<<<<< HEAD") + 1
    assert f"lexicon.toml:{line}: this is not a verdict" in lexc(*BUILD, code=2).err
    assert "eat" in lexc("show", "out", "eat").out


def test_a_broken_line_of_the_log_is_named(lexc):
    lexc("accept", "out", "eat", PLAIN)
    write(LOG, "<<<<<<< HEAD\r\n", LOG.read_text(), '{"lemma": "eat"\n')
    assert "log.jsonl:3: lexc cannot read this line" in lexc(*BUILD, code=2).err


def test_a_sheet_overwrites_no_gloss_note_or_pin_that_it_never_showed(lexc):
    marked("ben.csv", {"eat": {"gloss": "devour", "note": "common", "ban": "1"}})
    first = rows_of("ben.csv")
    (cited,) = (row["source 1"] for row in first if row["lemma"] == "eat")
    api.decide("out", "eat", PLAIN, "accept", "basic", reviewer="anna")
    api.edit("out", "eat", PLAIN, gloss="consume", pin=cited, reviewer="anna")
    api.decide("out", "eat", PLAIN, "accept", reviewer="ben")
    printed = lexc("review", "out", "--apply", "ben.csv", code=1).out
    assert "anna: consume, ben: devour" in printed and "anna: pin, ben: ban" in printed
    assert (said("gloss")["eat"], said("note")["eat"]) == ("consume", "basic; common")
    assert said("pin")["eat"] == (cited,)


def test_a_sheet_can_ban_what_it_showed_as_pinned(lexc):
    api.edit("out", "eat", PLAIN, pin=api.review_queue("out", "eat").examples[0][1]["citation"])
    lexc("review", "out", "--apply", marked("ben.csv", {"eat": {"ban": "1"}}))
    assert (len(said("pin")["eat"]), len(said("ban")["eat"])) == (0, 1)


@pytest.mark.mostly_long
@pytest.mark.parametrize("is_plain", [False, True])
@pytest.mark.parametrize("again", ["anna.csv", "mail/anna.csv", "copy.csv"])
def test_a_sheet_that_is_applied_again_brings_back_nothing(again, is_plain, lexc):
    if is_plain:
        write("anna.csv", "lemma,frame,verdict\neat,NP V NP,reject\n")
    else:
        marked("anna.csv", {"eat": REJECT})
    lexc("review", "out", "--apply", "anna.csv")
    lexc("reject", "out", "eat", PLAIN, "--undo", "--reviewer", "anna")
    write(again, Path("anna.csv").read_text("utf-8"))
    lexc("review", "out", "--apply", again, code=int(again == "copy.csv"))
    assert said().get("eat") is None
    Path("anna.csv").unlink()
    lexc("review", "out", "--apply", marked("anna.csv", {"eat": REJECT}))
    assert said()["eat"] == "reject"


def test_a_reviewer_can_change_a_cell_and_change_it_back(lexc):
    api.review_sheet("out", "anna.csv")
    for verdict in ("accept", "reject", "accept"):
        marked("anna.csv", {"eat": {"verdict": verdict}}, fresh=False)
        lexc("review", "out", "--apply", "anna.csv")
        assert said()["eat"] == verdict


@pytest.mark.parametrize("together", [False, True])
def test_sheets_of_one_name_in_two_folders_are_two_reviewers(together, lexc):
    for folder, verdict in (("a", ACCEPT), ("b", REJECT)):
        Path(folder).mkdir()
        marked(f"{folder}/review.csv", {"eat": verdict})
    first = ["a/review.csv"] if together else []
    if not together:
        lexc("review", "out", "--apply", "a/review.csv")
    printed = lexc("review", "out", "--apply", *first, "b/review.csv", code=1).out
    assert "review: accept, b/review: reject" in printed or "b/review: reject, review" in printed
    assert said()["eat"] == (None if together else "accept")


def test_undo_is_a_gloss_where_there_is_none_to_withdraw(lexc):
    for name, cell, gloss in (
        ("a", "undo", "undo"),
        ("b", "open", "open"),
        ("c", "“undo”", "undo"),
        ("d", "open", "open"),
        ("e", "undo", None),
    ):
        lexc("review", "out", "--apply", marked(f"{name}.csv", {"eat": {"gloss": cell}}))
        assert said("gloss").get("eat") == gloss


def test_a_sheet_from_a_version_that_is_not_here_goes_by_its_examples(lexc):
    marked("a.csv", {ON: REJECT})
    shutil.rmtree("out/v1")
    pack(RULES.replace("as PP", "as OBL"))
    lexc(*BUILD)
    lexc("review", "out", "--apply", "a.csv")
    assert said() == {"NP V NP OBL(on)": "reject"}


@pytest.mark.parametrize(
    ("encoding", "options"), [("utf-16", []), ("cp1252", ["--encoding", "cp1252"])]
)
def test_a_sheet_comes_back_as_excel_saves_it(encoding, options, lexc):
    Path("a.txt").write_text("lemma\tframe\tverdict\tgloss\neat\tNP V NP\t\tdîner\n", encoding)
    lexc("review", "out", "--apply", "a.txt", *options)
    assert said("gloss")["eat"] == "dîner"


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.long
def test_a_ban_and_a_pin_hold_when_a_word_is_corrected(has_ids, lexc):
    text = Path("c.conllu").read_text().replace("sent_id", "sent_id" if has_ids else "note")
    write("c.conllu", text)
    lexc(*BUILD)
    banned, _, pinned = api.articles("out", "eat")[0].patterns[0].examples
    api.edit("out", "eat", PLAIN, ban=banned.sent_id, pin=pinned.sent_id)
    write("c.conllu", text.replace("\twe\twe", "\tWe\twe"))
    assert "review" not in lexc(*BUILD).out
    assert banned.sent_id not in set(api.examples("out", "eat")["sent_id"])
    assert said("ban")["eat"][0].startswith(f"{banned.sent_id} #")
    assert said("ban")["eat"] != (banned.citation,)
    first = api.articles("out", "eat")[0].patterns[0].examples[0]
    assert (first.sent_id, first.pinned) == (pinned.sent_id, True)


@pytest.mark.long
def test_an_export_heeds_the_verdicts_that_wait_for_a_build(lexc):
    def published():
        entries = lexc("export", "out", "--format", "jsonl", "--all").out
        articles = lexc("export", "out", "--format", "jsonl", "--articles").out
        fields = ("lemma", "frame", "count", "verb_count", "accepted", "reason", "note")
        rows = [[json.loads(line)[name] for name in fields] for line in entries.splitlines()]
        return rows, articles, lexc("export", "out").out, lexc("articles", "out").out

    lexc("reject", "out", "spray", WITH)
    lexc(*BUILD)
    banned = api.articles("out", "eat")[0].patterns[0].examples[0]
    lexc("reject", "out", "spray", WITH, "--undo")
    lexc("reject", "out", "spray", ON, "--note", "a place")
    lexc("edit", "out", "spray", "NP V", "--gloss", "mist")
    lexc("edit", "out", "eat", PLAIN, "--ban", banned.sent_id)
    lexc("accept", "out", "eat", "NP V", "--new")
    waiting = published()
    assert "PP(on)" not in waiting[1] and "mist" in waiting[1] and banned.citation not in waiting[1]
    as_built = lexc("export", "out@v2")
    assert "PP(on)" in as_built.out and "as it was built" in as_built.err
    lexc(*BUILD)
    assert published() == waiting


@pytest.mark.long
def test_a_gloss_or_pin_has_its_entry_printed(lexc):
    (cited,) = api.sentences("out", "spray", "NP V")["sent_id"]
    for given, withdrawn in (
        ({"gloss": "mist"}, {"gloss": ""}),
        ({"pin": cited}, {"unmark": cited}),
    ):
        api.edit("out", "spray", "NP V", **given)
        assert "the lexicographer's" in lexc(*BUILD).out
        assert ("spray", "NP V") in counts("out")
        api.edit("out", "spray", "NP V", **withdrawn)
        lexc(*BUILD)
        assert ("spray", "NP V") not in counts("out")
    lexc("reject", "out", "spray", ON)
    assert "is rejected" in lexc("edit", "out", "spray", ON, "--gloss", "put").err
    assert (
        "is rejected" in lexc("review", "out", "--apply", marked("a.csv", {ON: {"pin": "1"}})).out
    )


def test_an_example_that_one_pins_and_another_bans_is_not_shown(lexc):
    marked("anna.csv", {"eat": {"pin": "1"}})
    marked("ben.csv", {"eat": {"ban": "1"}})
    lexc("review", "out", "--apply", "anna.csv", "ben.csv", code=1)
    assert (len(said("pin")["eat"]), len(said("ban")["eat"])) == (0, 1)


def test_a_log_whose_last_line_lost_its_end_takes_more_edits():
    api.decide("out", "eat", PLAIN, "accept")
    write(LOG, LOG.read_text("utf-8").rstrip("\n"))
    api.decide("out", "true", "NP V", "reject")
    assert said() == {"eat": "accept", "true": "reject"}


def test_two_reviewers_notes_are_both_kept(lexc):
    marked("anna.csv", {ON: {"note": "a place"}})
    marked("ben.csv", {ON: {"note": "a goal"}})
    lexc("review", "out", "--apply", "anna.csv", "ben.csv")
    assert sorted(said("note")[ON].split("; ")) == ["a goal", "a place"]
