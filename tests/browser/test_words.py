"""A word's page and publishing, by mouse and by key."""

import time
from pathlib import Path
from threading import Event

import pytest
from benches import expect, press

from helpers import clause, sentence, write
from lexc import api
from lexc.match.solver import Solver
from workbench_helpers import CORPUS, FILE, MARKUP, RULES


def word_page(bench, word="eat"):
    page = bench.tab(f"dictionary&word={word}")
    expect(page.locator("#sentences .cited").first).to_be_visible()
    return page


def article(page):
    return expect(page.locator("#article article"))


def keys(page, *pressed):
    for key in pressed:
        page.keyboard.press(key)


def typed(page, key, text):
    page.keyboard.press(key)
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(f"{text}\n")


def build(page):
    press(page, "Build…")
    page.get_by_label("Message").press("Enter")


def said():
    return {verdict.frame: verdict.content for verdict in api.verdicts("lexicon")}


def test_the_home_view_finds_a_word_by_a_form(bench):
    page = bench.tab()
    expect(page.locator(".lead")).to_contain_text("0 of 6 headwords done")
    page.keyboard.type("PUTS\n")
    article(page).to_have_attribute("data-headword", "put")
    page.get_by_label("Find a headword").fill("sum")
    page.keyboard.press("Enter")
    article(page).to_contain_text("=sum(1)")
    expect(page.locator("#sentences")).to_contain_text(MARKUP)


def test_each_edit_of_an_entry_shows_in_the_article_and_is_undone(bench):
    page = word_page(bench)
    before = page.locator("#article article").inner_text()
    typed(page, "g", "to feed")
    article(page).to_contain_text("‘to feed’")
    typed(page, "n", "checked")
    keys(page, "j", "a", "s")
    expect(page.locator("#article [data-frame]")).to_have_count(2)
    second = page.locator("#controls h3").inner_text()
    typed(page, "l", "1")
    expect(page.locator("#article [data-frame]").first).to_have_attribute("data-frame", second)
    typed(page, "e", "Eater")
    keys(page, "m", "ArrowDown", "Enter")
    expect(page.locator("#article [data-frame]")).to_have_count(1)
    assert said()[second].keys() == {"decision", "place", "roles", "merge"}
    for _ in range(7):
        keys(page, "z")
    expect(page.get_by_role("button", name="Undo").first).to_be_disabled()
    article(page).to_have_text(before, use_inner_text=True)
    assert said() == {}
    keys(page, "r")
    expect(page.locator("#entries [aria-selected=true]")).to_contain_text("left out")
    press(page, "Withdraw")
    article(page).to_have_text(before, use_inner_text=True)


def sentences_loaded(page):
    """Other counts load the list again, and a click is lost if the list is drawn during it."""
    expect(page.locator("#sentences")).not_to_have_attribute("aria-busy", "true")


def test_a_sentence_is_pinned_banned_and_taken_out(bench):
    page = word_page(bench)
    last = page.locator("#sentences .cited").last
    subject = last.locator("mark").first.inner_text()
    last.locator("summary").focus()
    keys(page, "p")
    article(page).to_contain_text(subject)
    keys(page, "b")
    expect(last.locator("[data-mark=ban]")).to_have_attribute("aria-pressed", "true")
    article(page).not_to_contain_text(subject)
    last.get_by_role("button", name="misparsed").click()
    expect(page.locator("#entries [aria-selected=true] > small")).to_have_text("59")
    sentences_loaded(page)
    page.locator("#sentences [data-mark=misparsed][aria-pressed=true]").click()
    expect(page.locator("#entries [aria-selected=true] > small")).to_have_text("60")
    sentences_loaded(page)
    last.locator("summary").click()
    last.get_by_role("link", name="slot object").click()
    expect(page.locator("#editor")).to_be_visible()


@pytest.fixture
def running(empty):
    write(FILE, RULES)
    uses = [clause("run", "nsubj", f"obj={noun}", times=5) for noun in ("shop", "firm", "hotel")]
    corpus = write("corpus.conllu", *uses, clause("run", "nsubj=dog", "obl:to", times=14))
    api.build("mine", corpus, "lexicon", report=False, workers=1)
    empty.start()
    return empty


def test_senses_are_named_moved_glossed_and_published(running):
    page = word_page(running, "run")
    keys(page, "o")
    group = page.locator(".group", has_text="shop")
    group.get_by_role("checkbox").last.uncheck()
    group.get_by_label("The sense's name").fill("manage")
    keys(page, "Enter")
    article(page).to_contain_text("manage")
    press(page, "Close the groups")
    page.locator("#entries").get_by_role("option", name="PP(to)").click()
    expect(page.locator("#sentences")).to_contain_text("dog")
    keys(page, ".", "0")
    page.keyboard.type("move\n")
    # One sentence was assigned, and those like it follow.
    expect(page.locator(".sense-row", has_text="14 sentences, 1 yours")).to_be_visible()
    page.get_by_label("The sense gloss of move").fill("go fast")
    keys(page, "Enter")
    article(page).to_contain_text("‘go fast’")
    page.get_by_label("Roles in move").fill("Runner Goal")
    keys(page, "Enter")
    article(page).to_contain_text("PP(to) Goal")
    page.get_by_label("The sense name of move").fill("race")
    keys(page, "Enter")
    article(page).to_contain_text("race")
    press(page, "14 sentences")
    expect(page.locator("#sentences .cited").first).to_contain_text("NP V PP(to)")
    page.locator("#sentences .cited").last.get_by_role("button", name="manage").click()
    expect(page.locator(".sense-row", has_text="3 yours")).to_be_visible()
    expect(page.locator(".sense-row input").first).to_have_value("manage")
    keys(page, "z")
    expect(page.locator(".sense-row", has_text="14 sentences, 1 yours")).to_be_visible()

    page.get_by_role("link", name="publish", exact=True).click()
    page.get_by_label("Title").fill("Running")
    page.get_by_label("Licence").fill("CC0")
    keys(page, "Enter")
    expect(page.locator("#preview article")).to_contain_text("go fast")
    expect(page.locator("#history")).to_contain_text("gloss in move: go fast")
    with page.expect_download() as download:
        page.get_by_role("link", name="Dictionary", exact=True).last.click()
    book = Path(download.value.path()).read_text("utf-8")
    assert all(part in book for part in ("<title>Running", "CC0", "go fast", "v2 of"))


def test_an_answer_changes_the_article_without_a_build(bench):
    page = word_page(bench, "rely")
    article(page).to_contain_text("PP(on)")
    expect(page.locator("#questions")).to_contain_text("rely + on")
    keys(page, "t")
    article(page).not_to_contain_text("PP(on)")
    keys(page, "z")
    article(page).to_contain_text("PP(on)")


def test_a_word_that_is_done_comes_back_when_its_article_changes(bench):
    page = word_page(bench)
    keys(page, "d")
    expect(page.locator("#headwords [aria-current] b")).to_have_attribute("aria-label", "done")
    other = bench.tab("publish")
    other.get_by_label("Only those that are done").check()
    expect(other.locator(".lead")).to_contain_text("1 headword.")
    write("corpus.conllu", *CORPUS, clause("eat", "nsubj=cow", times=40))
    api.build(output="lexicon", report=False, workers=1)
    expect(page.locator(".notice.changed .gained").first).to_have_text("+ NP V")
    expect(other.locator(".lead")).to_contain_text("0 headwords.")
    expect(other.locator(".notice", has_text="changed since")).to_contain_text("eat")
    press(page, "Done")
    expect(page.locator(".notice.changed")).to_have_count(0)


def test_a_respelt_word_is_followed(bench):
    page = word_page(bench)
    press(page, "Respell")
    page.get_by_label("Spelling").fill("devour")
    keys(page, "Enter")
    article(page).to_contain_text("devour")


def test_a_second_tab_follows_edits_that_are_made_during_a_build(bench, monkeypatch):
    page, other = word_page(bench), word_page(bench)
    solve, began, released = Solver.solve, Event(), Event()

    def waiting(*given):
        if not began.is_set():
            began.set()
            released.wait(60)
        return solve(*given)

    monkeypatch.setattr(Solver, "solve", waiting)
    where = {"where": "meta.genre = tale"}
    bench.served.call("versions/build", message="", settings=where)
    try:
        assert began.wait(20)
        typed(page, "g", "to feed")
        article(other).to_contain_text("‘to feed’")
        keys(other, ".", "0")
        other.keyboard.type("dine\n")
        article(page).to_contain_text("dine")
        typed(other, "g", "to dine")
        article(page).to_contain_text("‘to dine’")
        keys(page, "z")
        expect(page.locator(".toast")).to_contain_text("meanwhile")
    finally:
        released.set()
    expect(page.locator("#build")).to_contain_text("Built v2")
    article(page).to_contain_text("‘to dine’")


def test_a_verdict_whose_entry_is_gone_is_settled(bench):
    (entry,) = api.entries("lexicon", all=True).query("lemma == 'put'")["frame"]
    api.decide("lexicon", "put", entry, "accept")
    write("corpus.conllu", *CORPUS[2:])
    page = bench.tab("dictionary")
    build(page)
    page.get_by_role("link", name="1 verdict to look at again").click()
    expect(page.locator("#unsettled")).to_contain_text("no clause has this entry")
    press(page, "Withdraw")
    expect(page.locator("#unsettled")).to_contain_text("Every verdict fits")
    keys(page, "z")
    expect(page.locator("#unsettled")).to_contain_text("no clause has this entry")


def test_a_failed_build_links_to_its_line(bench):
    write(FILE, RULES, "slot odd { v -[nsbj]-> arg }\n")
    page = bench.tab("versions")
    build(page)
    page.get_by_role("link", name="mine/frames.rules:12").click()
    page.wait_for_function("() => ace.edit('editor').getCursorPosition().row == 11")


def test_a_reload_keeps_the_place_in_the_queue(bench):
    page = bench.tab("review")
    expect(page.locator("#queue [aria-selected=true]")).to_have_id("entry0")
    keys(page, "j", "j")
    page.reload()
    expect(page.locator("#queue [aria-selected=true]")).to_have_id("entry2")


def test_an_arabic_sentence_that_starts_in_english_runs_from_the_right(empty):
    write(FILE, RULES)
    text = sentence("Google/PROPN/2/nsubj كتب/VERB/0/root رسالة/NOUN/2/obj طويلة/ADJ/3/amod")
    api.build("mine", write("corpus.conllu", text), "lexicon", report=False, workers=1)
    api.decide("lexicon", "كتب", "NP V NP", "accept")
    empty.start()
    page = word_page(empty, "كتب")
    expect(page.locator("#sentences .sentence")).to_have_attribute("dir", "rtl")
    expect(page.locator("#article q")).to_have_attribute("dir", "rtl")


def test_the_editing_keys_work_in_firefox(bench, firefox):
    from marionette_driver.keys import Keys

    def wait_for(script):
        deadline = time.monotonic() + 20
        while not firefox.execute_script(f"return Boolean({script})"):
            assert time.monotonic() < deadline, script
            time.sleep(0.05)

    def after(pressed, script):
        for key in pressed:
            firefox.actions.sequence("key", "keys").key_down(key).key_up(key).perform()
        wait_for(script)

    text = "document.querySelector('#article').shadowRoot.textContent"
    pressed = "document.querySelector('{}[aria-pressed=true]')".format
    firefox.navigate(f"{bench.served.address}#lexicon=lexicon&view=dictionary&word=sleep")
    wait_for("document.querySelector('#sentences .cited')")
    after(f"gto rest{Keys.ENTER}", f"{text}.includes('‘to rest’')")
    after(f"nwhy{Keys.ENTER}s", pressed("#controls [title]"))
    after("r", pressed("#controls .no"))
    after("a", pressed("#controls .yes"))
    after(".p", pressed("[data-mark=pin]"))
    after("b", pressed("[data-mark=ban]"))
    after(f"0nap{Keys.ENTER}", f"{text}.includes('nap')")
    after("z", f"!{text}.includes('nap')")
    after("d", pressed(".print .yes"))
    firefox.navigate("about:blank")
    (content,) = said().values()
    assert content.keys() == {"decision", "note", "gloss", "split", "ban"}


def test_a_word_has_its_translations_and_like_verbs(bench):
    write("other.conllu", *(text.replace("eat", "essen") for text in CORPUS))
    write("words.csv", "eat,essen\n")
    api.build_bilingual(("mine", "ud"), ("corpus.conllu", "other.conllu"), "words.csv", "pair")
    page = word_page(bench)
    expect(page.locator("#translations li").first).to_contain_text("essen")
    expect(page.locator("#translations li").first).to_contain_text("NP V NP ↔ nsubj V obj")
    page.locator("#like").get_by_role("link", name="sleep").click()
    article(page).to_have_attribute("data-headword", "sleep")


def test_english_that_cites_arabic_keeps_its_order(bench):
    page = word_page(bench)
    lefts = page.evaluate("""() => {
      const line = lexc.el("p", {}, lexc.prose("بدأ has ب in 18"));
      document.body.append(line);
      return [...line.children].map((word) => word.getBoundingClientRect().left);
    }""")
    assert lefts[0] < lefts[1]
