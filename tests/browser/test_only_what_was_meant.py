"""The workbench records what its user meant, nothing else, and loses none of it."""

from pathlib import Path
from threading import Event

import pytest
from benches import expect, press, replace, search, text_of

from helpers import write
from lexc import api
from lexc.match.solver import Solver
from workbench_helpers import FILE, OBJECT, RULES

pytestmark = pytest.mark.browser
REWRITE = "rewrite lift { v -[obl]-> n } => { v -[obj]-> n }\n"


def reviewing(bench, lemma=""):
    page = bench.tab(f"review&lemma={lemma}")
    expect(page.locator("#sentences .example").first).to_be_visible()
    return page


def hold(page, key):
    for _ in range(4):
        page.keyboard.down(key)
    page.keyboard.up(key)


def recorded(page):
    """Return the verdicts once every step is saved, which a last one and its undoing show."""
    page.locator("#queue [role=option]").last.click()
    page.keyboard.type("glast\n")
    expect(page.get_by_label("Gloss")).to_have_value("last")
    page.keyboard.press("z")
    expect(page.get_by_label("Gloss")).to_have_value("")
    return api.verdicts("lexicon")


def kept(bench):
    return {text.text for text in bench.served.workspace.desk("lexicon").unsaved.all()}


def refuse(page, name):
    failure = {"status": 400, "message": "the disk is full", "hints": []}
    page.route(f"**/{name}", lambda route: route.fulfill(status=400, json={"failure": failure}))


def test_a_merge_counts_only_once_it_is_confirmed(bench):
    page = reviewing(bench, "eat")
    page.keyboard.press("m")
    for key in ("ArrowDown", "ArrowUp", "ArrowDown", "Escape"):
        page.keyboard.press(key)
    assert recorded(page) == []
    # An undo opens its entry when it ends, so the second part has a tab of its own.
    page = reviewing(bench, "eat")
    expect(page.locator("#entry option")).to_have_count(2)
    page.keyboard.press("m")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert [verdict.merge for verdict in recorded(page) if verdict.merge] == ["NP V"]


@pytest.mark.parametrize("gesture", ["double click", "held key"])
def test_one_gesture_judges_one_entry(bench, gesture):
    page = reviewing(bench)
    if gesture == "held key":
        hold(page, "r")
    else:
        page.get_by_role("button", name="Reject").dblclick(delay=50)
    assert [verdict.decision for verdict in recorded(page)] == ["reject"]


def test_one_gesture_answers_one_question(bench):
    page = bench.tab("teach")
    expect(page.locator(".example").first).to_be_visible()
    page.keyboard.down("y")
    expect(page.locator("#answers")).to_contain_text("1 answer")
    hold(page, "y")
    box = page.get_by_role("button", name="An adjunct").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.keyboard.press("z")
    expect(page.locator("#answers")).to_be_empty()
    assert api.teacher("lexicon").answers().is_empty()


def test_a_late_undo_does_not_take_one_back_to_its_entry(bench):
    page = reviewing(bench)
    page.keyboard.press("r")
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    held = []
    page.route("**/review/undo", lambda route: held.append(route))
    with page.expect_request("**/review/undo"):
        page.keyboard.press("z")
    page.keyboard.press("j")
    expect(page.locator("#queue")).to_have_attribute("aria-activedescendant", "entry2")
    held[0].continue_()
    expect(page.locator(".toast")).to_contain_text("Undone on")
    expect(page.locator("#queue")).to_have_attribute("aria-activedescendant", "entry2")


def test_a_note_after_a_verdict_is_about_that_verdict(bench):
    page = reviewing(bench)
    page.keyboard.press("r")
    following = page.locator("#entry h1").inner_text()
    hold(page, "n")
    page.keyboard.type("a parser error\n")
    expect(page.locator("#entry h1")).to_have_text(following)
    (verdict,) = recorded(page)
    assert (verdict.decision, verdict.note) == ("reject", "a parser error")


@pytest.mark.parametrize("subject", ["NP", "S"])
def test_the_end_of_a_build_leaves_a_gloss_that_is_being_typed(bench, subject):
    page = reviewing(bench, "eat")
    page.keyboard.type("gto de")
    write(FILE, RULES.replace("subject as NP", f"subject as {subject}"), "label any { v }\n")
    with page.expect_response("**/review/evidence"):
        api.build(output="lexicon", report=False)
        page.evaluate("dispatchEvent(new Event('focus'))")
    page.keyboard.type("vour a ration")
    expect(page.get_by_label("Gloss")).to_have_value("to devour a ration")
    assert api.verdicts("lexicon") == []
    page.keyboard.press("Enter")
    if subject == "NP":
        assert [verdict.gloss for verdict in recorded(page)] == ["to devour a ration"]
    else:
        expect(page.locator("#unsaved")).to_contain_text("to devour a ration")


def test_a_gloss_does_not_replace_one_that_came_while_it_was_typed(bench):
    page, other = reviewing(bench, "eat"), reviewing(bench, "eat")
    page.keyboard.type("gmine")
    other.keyboard.type("gtheirs\na")
    expect(page.get_by_role("img", name="accept")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#unsaved")).to_contain_text("mine")
    expect(page.get_by_label("Gloss")).to_have_value("theirs")


def test_a_verdict_that_is_not_saved_stays_and_holds_the_queue(bench):
    page = reviewing(bench)
    refuse(page, "review/mark")
    page.keyboard.press("r")
    expect(page.locator("#unsaved")).to_contain_text("disk is full")
    waiting = page.locator("#entry h1").inner_text()
    page.keyboard.press("a")
    expect(page.locator("#entry h1")).to_have_text(waiting)
    page.unroute("**/review/mark")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    press(page, "Try again")
    assert [verdict.decision for verdict in recorded(page)] == ["reject"]
    expect(page.locator("#unsaved")).to_be_empty()


def test_a_verdict_given_after_the_server_stopped_reaches_the_next(bench):
    page = reviewing(bench)
    bench.served.stop()
    page.keyboard.press("r")
    expect(page.locator("#unsaved")).to_contain_text("is not saved")
    bench.start()
    page.get_by_label("New address").fill(bench.served.address)
    press(page, "Continue there")
    page.wait_for_url(f"**:{bench.served.port}/**")
    press(page, "Try again")
    assert [verdict.decision for verdict in recorded(page)] == ["reject"]


def test_an_answer_that_is_not_saved_keeps_its_question(bench):
    page = bench.tab("teach")
    question = page.locator("#question h1").inner_text()
    refuse(page, "teach/answer")
    page.keyboard.press("y")
    expect(page.locator("main .failure")).to_contain_text(f"{question} is not saved")
    expect(page.locator("#question h1")).to_have_text(question)


def test_a_question_does_not_change_unasked(bench):
    page, other = bench.tab("teach"), bench.tab("teach")
    question = page.locator("#question h1").inner_text()
    expect(other.locator("#question h1")).to_have_text(question)
    other.keyboard.press("y")
    expect(page.locator("#answers")).to_contain_text("1 answer")
    page.keyboard.press("n")
    expect(page.locator("main .failure")).to_contain_text("meanwhile")
    assert api.teacher("lexicon").answers()["answer"].to_list() == [True]


@pytest.mark.parametrize("act", ["edit", "discard"])
def test_a_second_tab_leaves_the_first_ones_text(bench, act):
    def keeps_edit(response):
        return response.url.endswith("rules/keep") and "# 2" in response.request.post_data

    first = bench.tab("rules")
    with first.expect_response("**/rules/keep"):
        replace(first, OBJECT, OBJECT + " # first")
    text = text_of(first)
    second = bench.tab("rules")
    assert text_of(second) == text
    if act == "edit":
        with second.expect_response(keeps_edit):
            replace(second, "# first", "# 2")
    else:
        with second.expect_response("**/rules/drop"):
            press(second, "Discard")
    assert text in kept(bench)


def test_a_closed_tabs_text_is_taken_over_for_good(bench):
    first = bench.tab("rules")
    with first.expect_response("**/rules/keep"):
        replace(first, OBJECT, OBJECT + " # first")
    first.close()
    second = bench.tab("rules")
    with second.expect_response("**/rules/drop"):
        press(second, "Discard")
    assert kept(bench) == set()


def test_discarding_a_new_file_is_undone(bench):
    page = bench.tab("rules")
    press(page, "New file")
    page.keyboard.type("more\n")
    expect(page.locator(".sheet b").first).to_have_text("mine/more.rules")
    page.keyboard.insert_text("# an hour's work")
    press(page, "Discard")
    expect(page.get_by_role("button", name="Save")).to_be_disabled()
    page.keyboard.press("ControlOrMeta+z")
    assert text_of(page) == "# an hour's work"
    press(page, "Save")
    expect(page.get_by_role("button", name="Save")).to_be_disabled()
    assert Path("mine/more.rules").read_text() == "# an hour's work"


def test_a_failed_build_keeps_what_was_typed(bench):
    page = bench.tab("versions")
    typed = {"Message": "Tales", "where": "meta.gnere = tale"}
    press(page, "Build…")
    page.get_by_text("Settings").click()
    for label, text in typed.items():
        page.locator("dialog").get_by_label(label).fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("#build")).to_contain_text("meta.gnere")
    page.reload()
    press(page, "Build…")
    for label, text in typed.items():
        expect(page.locator("dialog").get_by_label(label)).to_have_value(text)
    page.get_by_text("Settings, with your changes").click()
    page.get_by_label("where").fill("meta.genre = tale")
    page.keyboard.press("Enter")
    expect(page.locator("#versions")).to_contain_text("Tales")
    expect(page.locator("#build")).to_contain_text("Built v2")
    press(page, "Build…")
    expect(page.get_by_label("Message")).to_have_value("")


def test_a_search_and_its_download_follow_the_unsaved_rules(bench):
    page = bench.tab("rules")
    refuse(page, "rules/keep")
    replace(page, OBJECT, REWRITE + OBJECT)
    page.keyboard.press("Alt+2")
    search(page, "v -[obj]-> o")
    expect(page.locator("#total")).to_contain_text("87 matches")
    with page.expect_download() as download:
        page.get_by_role("link", name="JSONL").click()
    assert download.value.suggested_filename == "matches.jsonl"
    assert len(Path(download.value.path()).read_bytes().splitlines()) == 87

    page.keyboard.press("Alt+3")
    expect(page.locator("#editor")).to_be_visible()
    replace(page, "slot subject", "slto subject")
    page.keyboard.press("Alt+2")
    expect(page.locator(".search .failure")).to_contain_text("The rules have a mistake")
    expect(page.locator("#total")).to_be_empty()
    press(page, "Search with the saved rules")
    expect(page.locator("#total")).to_contain_text("62 matches")
    expect(page.locator(".search")).to_contain_text("without your unsaved edits")


def test_a_count_of_a_maybe_node_opens_its_matches(bench):
    page = bench.tab("search")
    search(page, "v [upos=VERB]; maybe { v -[obl]-> n -[case]-> p }")
    page.get_by_label("Count by").fill("p.lemma")
    for count in ("71", "13"):
        page.get_by_role("button", name=count, exact=True).click()
        expect(page.locator("#total")).to_contain_text(f"{count} matches")
        page.reload()
        expect(page.locator("#total")).to_contain_text(f"{count} matches")
        page.go_back()


def test_one_judges_while_a_build_runs(bench, monkeypatch):
    page = reviewing(bench)
    solve, began, released = Solver.solve, Event(), Event()

    def waiting(*given):
        began.set()
        released.wait(60)
        return solve(*given)

    monkeypatch.setattr(Solver, "solve", waiting)
    write(FILE, RULES, "label any { v -> _ }\n")
    bench.served.call("versions/build", message="", settings={})
    try:
        assert began.wait(20)
        page.keyboard.press("r")
        expect(page.get_by_role("img", name="reject")).to_be_visible()
    finally:
        released.set()
    expect(page.locator("header .name")).to_contain_text("v2")
    assert [verdict.decision for verdict in api.verdicts("lexicon")] == ["reject"]
