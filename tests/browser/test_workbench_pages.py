"""The workbench as its users meet it."""

import re
from itertools import islice
from pathlib import Path

import pytest
from benches import expect, press, replace, saved, search, text_of

from helpers import counts, write
from lexc import api
from lexc.builds import preview
from lexc.conllu import chunks
from lexc.corpus import held_corpus
from lexc.match.solver import Solver
from lexc.system.workers import CancelledWorkError
from workbench_helpers import CORPUS, FILE, MARKUP, OBJECT, RULES, Served, project

pytestmark = pytest.mark.browser
NO_OBJECT = OBJECT.replace("[obj]", "[iobj]")


def test_from_a_treebank_to_a_reviewed_lexicon(empty, tmp_path, monkeypatch):
    treebank = write("ud_test.conllu", *CORPUS).resolve()
    Path("project").mkdir()
    monkeypatch.chdir("project")
    empty.start(lexicon=None)
    page = empty.tab()
    page.locator("[type=file]").set_input_files(treebank)
    expect(page.get_by_role("checkbox", name="corpora/ud_test")).to_be_checked()
    press(page, "Build it")
    expect(page.locator("#build")).to_contain_text("Built v1")

    expect(page.locator("#headwords a").first).to_contain_text("eat")
    page.keyboard.press("Alt+2")
    search(page, "v [lemma=put]")
    page.locator(".concordance .line", has_text="puts").click()
    for word in ("puts", "on"):
        page.locator(".drawer svg").get_by_role("button", name=word, exact=True).click()
    expect(page.locator("#total")).to_have_text("13 matches")
    press(page, "lemma=put")
    expect(page.locator("#total")).to_have_text("1 match")
    press(page, "Make a rule")
    press(page, "Add my own rules")
    page.get_by_label("Name").fill("goal")
    page.get_by_label("Marker").fill("case.lemma")
    press(page, "Try it")
    expect(page.locator("#effect")).to_contain_text("1 clause would move")
    expect(page.locator(".drawer .clause h3")).to_contain_text("goal(on)")

    page.keyboard.press("Alt+5")
    page.get_by_label("Find a word").fill("eat")
    page.keyboard.press("Enter")
    expect(page.locator("#entry h1")).to_contain_text("eat")
    expect(page.locator("#entry")).to_contain_text("60 of 64")
    page.keyboard.press("r")
    expect(page.locator(".unbuilt")).to_contain_text("verdicts")
    page.keyboard.press("Alt+b")
    page.keyboard.type("Goals\n")
    page.get_by_role("link", name="See what changed").click()
    expect(page.locator("#comparison")).to_contain_text("the lexicographer's verdicts")
    expect(page.locator("#versions")).to_contain_text("Goals")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").first.click()
    exported = Path(download.value.path()).read_text("utf-8")
    assert "goal(on)" in exported and ",60," not in exported


def test_search_with_pages_counts_errors_and_a_download(bench):
    page = bench.tab("search")
    search(page, "v -[nsubj]-> s")
    expect(page.locator("#total")).to_have_text("96 matches; 1–40")
    expect(page.locator(".line").nth(1)).to_contain_text(MARKUP)
    assert page.locator("main img, main script").count() == 0
    before, after = (
        page.locator(".line").nth(2).locator(side).bounding_box() for side in (".before", ".after")
    )
    assert after["x"] < before["x"]

    page.locator(".line").first.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#total")).to_have_text("96 matches; 41–80")
    page.reload()
    expect(page.locator("#total")).to_have_text("96 matches; 41–80")
    page.get_by_label("Count by").fill("v.lemma")
    expect(page.locator("#total")).to_have_text("96 matches in 6 groups")
    with page.expect_download() as download:
        page.get_by_role("link", name="TSV").click()
    assert Path(download.value.path()).read_text("utf-8").splitlines()[1].startswith("eat\t64")
    page.get_by_role("button", name="17", exact=True).click()
    expect(page.locator("#total")).to_have_text("17 matches")

    search(page, "v -[nsubjj]-> s")
    expect(page.locator(".search .failure")).to_contain_text("nsubj")
    expect(page.locator("#pattern .problem")).to_have_count(1)
    search(page, "v [lemma=gve]")
    expect(page.locator(".search")).to_contain_text("No word of the corpus has lemma=gve")


def test_a_slow_pattern_is_stopped_or_superseded(bench, monkeypatch):
    solve, cancelled = Solver.solve, []

    def slow_for_one(self, pattern, bindings):
        try:
            while "slow" in pattern.written:
                solve(self, pattern, bindings)
        except CancelledWorkError:
            cancelled.append(True)
            raise
        return solve(self, pattern, bindings)

    monkeypatch.setattr(Solver, "solve", slow_for_one)
    page = bench.tab("search")
    search(page, "slow")
    press(page, "Stop")
    expect(page.locator("#total")).to_have_text("Stopped.")
    search(page, "slow ")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    search(page, "v [lemma=sleep]")
    expect(page.locator("#total")).to_have_text("17 matches")
    assert cancelled == [True, True]


def test_an_edit_shows_its_errors_effect_and_tests_before_it_is_saved(bench):
    page = bench.tab("rules")
    expect(page.locator("#editor .ace_k").first).to_have_text("import")
    replace(page, "-[obj]-> arg", '-[obj]-> arg [lemma!="𠀀", upos=NOUNS]')
    expect(page.locator("#problems")).to_contain_text("NOUNS")
    expect(page.locator("#editor .problem.error")).to_be_visible()
    page.keyboard.press("F8")
    assert page.evaluate("ace.edit('editor').getCursorPosition().column") == len(
        'slot object as NP { v -[obj]-> arg [lemma!="__", upos='
    )
    replace(page, "NOUNS", "PRO")
    page.keyboard.press("Control+Space")
    expect(page.locator(".ace_autocomplete")).to_contain_text("PROPN")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert "upos=PROPN]" in text_of(page)
    expect(page.locator("#effect")).to_contain_text("62 clauses would move")
    expect(page.locator(".route").first).to_contain_text("moved from NP V NP to NP V")

    page.locator(".route .example > summary").first.click()
    press(page, "Explain")
    page.locator(".drawer").get_by_text("near miss").click()
    expect(page.locator(".misses")).to_contain_text("has upos NOUN")
    page.keyboard.press("Escape")
    press(page, "Make it a test")
    expect(page.locator("#tests")).to_contain_text("1 passed")
    assert Path(FILE).read_text() == RULES
    page.locator(".toast a").click()
    expect(page.locator("#editor")).to_contain_text("# expect =")
    page.get_by_role("link", name="frames").click()
    expect(page.locator(".sheet b").first).to_have_text(FILE)
    press(page, "Discard")
    expect(page.locator("#tests")).to_contain_text("1 failed")
    expect(page.locator("#effect")).to_contain_text("No clause would move")


def test_a_list_asked_for_right_after_typing_stays_as_it_is(bench):
    page = bench.tab("rules")
    asked = []
    page.on("request", lambda request: "completions" in request.url and asked.append(request))
    page.evaluate(
        """async () => {
          const editor = ace.edit("editor");
          editor.find("VERB", { caseSensitive: true });
          editor.focus();
          editor.execCommand("insertstring", "PRO");
          editor.execCommand("startAutocomplete");
          await new Promise((done) => setTimeout(done, 500));
        }"""
    )
    expect(page.locator(".ace_autocomplete")).to_contain_text("PROPN")
    assert len(asked) == 1
    page.keyboard.press("Escape")
    page.keyboard.type("P")
    expect(page.locator(".ace_autocomplete")).to_be_visible()


def test_hover_definitions_and_a_new_file(bench):
    page = bench.tab("rules")
    page.evaluate("ace.edit('editor').gotoLine(9, 2)")
    page.keyboard.press("ControlOrMeta+i")
    expect(page.locator(".hover")).to_contain_text("62 hits in v1")
    press(page, "New file")
    page.keyboard.type("more\n")
    expect(page.locator(".sheet b").first).to_have_text("mine/more.rules")
    page.keyboard.insert_text("import ud/scheme")
    saved(page)
    assert Path("mine/more.rules").read_text() == "import ud/scheme"
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ControlOrMeta+b")
    expect(page.locator(".sheet")).to_contain_text("This file is bundled")


def test_the_preview_of_a_large_corpus_says_that_it_is_a_sample(empty, monkeypatch):
    monkeypatch.setenv("LEXC_CACHE", "cache")
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 4000)
    monkeypatch.setattr(held_corpus, "WORDS_HELD", 100)
    monkeypatch.setattr(held_corpus, "WORDS_SAMPLED", 50)
    effects = preview.Preview.effects
    # The whole corpus's effect would soon replace the sample's.
    monkeypatch.setattr(preview.Preview, "effects", lambda *given: islice(effects(*given), 1))
    project()
    empty.start()
    page = empty.tab("rules")
    replace(page, OBJECT, NO_OBJECT)
    expect(page.locator("#effect")).to_contain_text(
        re.compile(r"\d clauses would move in a sample")
    )


def test_changes_on_disk_and_in_another_tab_are_never_overwritten(bench):
    one, other = bench.tab("rules"), bench.tab("rules")
    write(FILE, "# from an editor\n", RULES)
    for page in (one, other):
        expect(page.locator("#editor")).to_contain_text("from an editor")
    replace(one, "subject as NP", "subject as S")
    replace(other, "object as NP", "object as O")
    saved(one)
    other.keyboard.press("ControlOrMeta+s")
    expect(other.locator(".conflict")).to_contain_text("+ slot subject as S")
    assert "as O" not in Path(FILE).read_text()
    press(other, "Keep both edits")
    expect(other.locator(".conflict")).to_have_count(0)
    saved(other)
    assert re.findall(r"as (\w+)", Path(FILE).read_text()) == ["S", "O", "PP"]

    replace(other, "as O", "as MINE")
    write(FILE, Path(FILE).read_text().replace("as O", "as THEIRS"))
    expect(other.locator(".conflict")).to_contain_text("Both edits touch the same lines")
    other.reload()
    press(other, "Drop my edit")
    assert "as THEIRS" in text_of(other)


def test_unsaved_text_survives_a_reload_and_a_server_on_another_port(bench):
    page = bench.tab("rules")
    replace(page, OBJECT, NO_OBJECT + "# first")
    page.reload()
    expect(page.locator("#editor")).to_contain_text("# first")

    bench.served.stop()
    expect(page.locator("#notices")).to_contain_text("has stopped")
    replace(page, "# first", "# while it was stopped")
    bench.start()
    fresh = bench.tab("rules")
    assert "# first" in text_of(fresh)
    fresh.close()
    page.get_by_label("New address").fill(bench.served.address)
    press(page, "Continue there")
    page.wait_for_url(f"**:{bench.served.port}/**")
    expect(page.locator("#effect")).to_contain_text("62 clauses would move")
    assert "# while it was stopped" in text_of(page) and Path(FILE).read_text() == RULES


def test_text_typed_into_a_closed_tab_returns_on_the_same_port(bench):
    page = bench.tab("rules")
    bench.served.stop()
    replace(page, OBJECT, NO_OBJECT + "# kept by the browser")
    page.close()
    bench.start(port=bench.served.port)
    assert "# kept by the browser" in text_of(bench.tab("rules"))


def test_each_tabs_unsaved_text_is_offered(bench):
    desk = bench.served.workspace.desk("lexicon")
    for text in ("# older", "# newer"):
        desk.unsaved.keep(FILE, RULES + text, RULES)
    page = bench.tab("rules")
    assert text_of(page).endswith("# newer")
    press(page, "Edit that one")
    expect(page.locator("#editor")).to_contain_text("# older")
    press(page, "Discard it")
    expect(page.locator(".conflict")).to_have_count(0)
    assert [own.text for own in desk.unsaved.all()] == [RULES + "# older"]


def test_teaching_by_keyboard(bench):
    page, title = bench.tab("teach"), "#question h1"
    first = page.locator(title).inner_text()
    expect(page.locator(".example").first).to_be_visible()
    page.keyboard.press("s")
    expect(page.locator(title)).not_to_have_text(first)
    page.keyboard.press("z")
    expect(page.locator(title)).to_have_text(first)
    page.keyboard.press("y")
    expect(page.locator("#answers")).to_contain_text(f"{first}an argument")
    assert api.teacher("lexicon").answers()["answer"].to_list() == [True]
    page.keyboard.press("z")
    expect(page.locator(title)).to_have_text(first)
    assert api.teacher("lexicon").answers().is_empty()


def test_review_by_keyboard_with_every_sentence_and_undo(bench):
    page = bench.tab("review&lemma=eat")
    expect(page.locator("#sentences .example").first).to_be_visible()
    page.keyboard.press("e")
    press(page, "Show 10 more of 10")
    expect(page.locator("#sentences .example")).to_have_count(60)
    page.get_by_role("button", name="pin").last.click()
    expect(page.get_by_role("button", name="pin", pressed=True)).to_have_count(1)
    page.keyboard.type("gto consume\nar")
    expect(page.locator(".queue")).to_contain_text("2 of ")
    page.keyboard.press("z")
    expect(page.locator(".queue")).to_contain_text("1 of ")
    (verdict,) = api.verdicts("lexicon")
    assert (verdict.key, verdict.decision) == (("eat", "NP V NP"), "accept")
    assert (verdict.gloss, len(verdict.pin)) == ("to consume", 1)

    api.decide("lexicon", "eat", "NP V NP", "reject")
    expect(page.get_by_role("img", name="reject")).to_be_visible()
    page.keyboard.press("z")
    expect(page.locator("#toasts")).to_contain_text("has meanwhile been marked")


def test_any_two_versions_are_compared_and_a_commands_build_is_noticed(bench):
    page = bench.tab("versions")
    expect(page.locator("#versions tbody tr")).to_have_count(1)
    for kind in ("X", "Y"):
        write(FILE, RULES.replace("object as NP", f"object as {kind}"))
        api.build(output="lexicon", report=False)
    assert ("eat", "NP V Y") in counts("lexicon")
    expect(page.locator(".route").first).to_contain_text("from NP V X to NP V Y")
    page.get_by_label("From v1").check()
    expect(page.locator(".route").first).to_contain_text("from NP V NP to NP V Y")


def test_a_builds_settings_reach_the_recipe_only_if_it_succeeds(bench):
    page, recipe = bench.tab("versions"), Path("lexicon/lexicon.toml")
    for key, outcome in (("gnere", "the corpus has no meta.gnere"), ("genre", "Built v2: 1 verb")):
        assert "where" not in recipe.read_text()
        press(page, "Build…")
        page.get_by_text("Settings").click()
        page.get_by_label("Only the sentences where").fill(f"meta.{key} = tale")
        page.keyboard.press("Enter")
        expect(page.locator("#build")).to_contain_text(outcome)
    assert 'where = "meta.genre = tale"' in recipe.read_text()


def test_the_guards_in_a_browser(bench):
    page, other = bench.context.new_page(), Served(lexicon=None)
    try:
        assert page.goto(bench.served.address.partition("?")[0]).status == 403
        # A page of another origin, which even knows the token, tries to save.
        page.goto(f"http://127.0.0.1:{other.port}/")
        target = f"http://127.0.0.1:{bench.served.port}/{bench.served.token}/rules/save"
        given = {"lexicon": "lexicon", "file": FILE, "text": "", "base": RULES}
        plain = {"status": 200, "content_type": "text/html", "body": "<p>"}
        page.route(f"http://127.0.0.1:{other.port}/", lambda route: route.fulfill(**plain))
        page.reload()
        send = """([url, given]) => fetch(url, {
            method: "POST", mode: "no-cors", body: JSON.stringify(given),
        }).catch(() => {})"""
        page.evaluate(send, [target, given])
        assert Path(FILE).read_text() == RULES
        own = bench.tab("search")
        own.evaluate(send, [target, given])
        assert Path(FILE).read_text() == ""
    finally:
        other.stop()
