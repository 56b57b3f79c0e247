import re
import shutil
from pathlib import Path

import pytest
from reading import column, drawn, marks, visit

from helpers import REPOSITORY, clause, records, write
from lexc import api
from lexc.lexicon.headwords import entry_examples
from lexc.lexicon.version import open_version
from lexc.report.pages import Pages


def is_in_view(place):
    box = place.bounding_box()
    return box["x"] >= 0 and box["x"] + box["width"] <= 390 and 0 <= box["y"] < 800


def test_a_verbs_page_opens_with_its_article(page, english):
    (article,) = api.articles(english.parent, "give", examples=2)
    first = visit(page, english, "verb.html#verb=give").locator("main section").first
    assert first.locator(".slots").all_inner_texts() == list(map(str, article.sections[None]))
    assert (
        first.locator(".sentence").first.inner_text().strip()
        == article.patterns[0].examples[0].text
    )
    first.locator(".pattern a").first.click()
    assert is_in_view(drawn(page, "**/*frame=*").locator(".entry.target h3"))


def test_a_frame_shows_each_family_with_its_own_verbs(page, english):
    entries = api.entries(english.parent).query("frame == 'NP V NP'")
    row = visit(page, english, "frames.html#q=NP+V+NP").locator("tbody tr").first
    counts = entries["family"].value_counts()
    assert len(counts) > 1
    assert set(row.locator(".family").all_inner_texts()) == {f"{f} {n}" for f, n in counts.items()}


def test_a_verbs_frame_leads_to_the_others_by_attraction_and_back_to_the_verb(page, english):
    entry = visit(page, english, "verb.html#verb=break&frame=NP+V+NP").locator(".entry.target")
    entry.get_by_role("link", name="Other verbs with this frame").click()
    verbs = column(drawn(page, "**/frames.html#*"))
    scores = {own["lemma"]: own["g2"] for own in records(api.attraction(english.parent, "NP V NP"))}
    by_attraction = [round(scores[verb], 2) for verb in verbs]
    assert by_attraction == sorted(by_attraction, reverse=True) and by_attraction[-1] < 0
    page.get_by_role("button", name="Clauses").click()
    assert column(page) != verbs
    page.locator("tr.own a").click()
    title = drawn(page, "**/verb.html#*").locator(".entry.target h3")
    assert title.inner_text().startswith("break NP V NP") and is_in_view(title)


def test_no_predicate_rule_of_a_bilingual_lexicon_is_wrongly_silent(page, bilingual):
    rule = visit(page, bilingual, "rules.html").locator("#predicate .row", has_text="zh/verb").first
    assert "predicate zh/verb" not in page.locator("#silent a").all_inner_texts()
    rule.locator("summary").click()
    rule.locator(".example").first.wait_for()
    assert all(re.search("[一-鿿]", text) for text, _ in marks(rule, "b.taken"))
    assert marks(rule, "b.taken")


def test_a_rules_sentences_show_the_words_that_it_took(page, english):
    for name, taken in (("no ropes", ("the rope", "left out")), ("recipient", None)):
        rule = visit(page, english, "rules.html").locator(".row", has_text=re.compile(f"^{name} "))
        rule.locator("summary").click()
        example = rule.locator(".example").first
        example.wait_for()
        (found,) = marks(example, ".taken")
        assert found == taken or (taken is None and found in marks(example)[1:])


def test_a_rewritten_arc_is_told_from_the_files(page, words):
    visit(page, words, "verb.html#verb=eat").locator(".entry .example summary").click()
    assert "The file has home as NOUN, nmod of cake" in page.inner_text(".rewrites")
    assert page.locator("text.rewritten").all_text_contents() == ["obl"]


def test_a_tree_opens_with_its_verb_in_view(page, words):
    visit(page, words, "verb.html#verb=linger").locator(".entry .example summary").click()
    page.wait_for_function("document.querySelector('.dependencies')?.scrollLeft > 1000")
    page.locator(".dependencies").scroll_into_view_if_needed()
    assert is_in_view(page.locator("text.predicate"))


def test_right_to_left_text_and_its_tree_run_from_the_right(page, words):
    visit(page, words, "verb.html#verb=كَتَبَ").locator(".entry .example summary").click()
    page.locator(".dependencies").wait_for()
    for selector in (".entry .sentence > *", "text.form"):
        places = [own.bounding_box()["x"] for own in page.locator(selector).all()]
        assert len(places) == 3 and places == sorted(places, reverse=True)
    assert page.locator(".entry .sentence b").bounding_box()["x"] > 300


def test_each_case_has_its_own_label_and_colour(page, hungarian):
    script = "all => all.map(own => [own.dataset.type, getComputedStyle(own).backgroundColor])"
    visit(page, hungarian, "verb.html#verb=vesz")
    colours = dict(page.locator(".entry .sentence mark").evaluate_all(script))
    assert {"NP(Acc)", "NP(Ine)"} < set(colours) and len(set(colours.values())) == len(colours)


def test_fillers_show_the_score_that_they_are_sorted_by(page, hungarian):
    slots = visit(page, hungarian, "verb.html#verb=vesz").locator("#sketch dd").all()
    scores = [list(map(float, own.locator("i").all_inner_texts())) for own in slots]
    assert any(own[1:] for own in scores) and all(own == sorted(own)[::-1] for own in scores)


def test_the_browser_cuts_sentences_as_the_commands_do(page, english):
    for verb in ("give", "break", "load", "want"):
        entries = visit(page, english, f"verb.html#verb={verb}").locator("#sentences .sentence")
        script = "all => all.map(s => [...s.querySelectorAll('b, mark')].map(m => m.textContent))"
        cut = [
            [own["text"].strip() for own in row["phrases"] if own["type"]]
            for row in entry_examples(open_version(english.parent), verb).to_dicts()
        ]
        shown = entries.evaluate_all(script)
        assert shown and all(own in cut for own in shown)


def test_a_noun_and_a_verb_of_one_spelling_have_a_page_each(page, genres):
    assert column(visit(page, genres, "verbs.html#q=talk")) == ["talk verb", "talk noun"]
    page.locator("tbody a").last.click()
    assert "noun" in drawn(page, "**/verb.html#*").inner_text("h1")
    assert all(frame.startswith("N") for frame in column(page, within="#frames"))
    assert page.get_by_role("link", name="Other nouns with this frame").count() == 1
    page.get_by_role("link", name="the verb talk").click()
    page.locator("h1", has_text="verb").wait_for()
    assert column(page, within="#frames") == ["nsubj V"]


def test_genres_are_compared_with_a_sentence_from_each(page, genres):
    read = visit(page, genres, "groups.html").locator(".row", has_text="read")
    assert "in news" in read.locator("summary").first.inner_text()
    assert read.locator(".sides > div .sentence").count() == 2
    read.get_by_role("link", name="All frames of read").click()
    assert "▲" in drawn(page, "**/verb.html#*").inner_text("#groups")


def test_any_two_genres_can_be_chosen(page):
    uses = {"news": ("obj",), "tales": (), "mail": ("ccomp",)}
    texts = (
        f"# newdoc\n# meta::genre = {genre}\n" + clause("read", "nsubj", *slots, times=20)
        for genre, slots in uses.items()
    )
    report = api.build("ud", write("c.conllu", *texts), "out", by="meta.genre").report.parent
    visit(page, report.resolve(), "groups.html").get_by_role("combobox").first.select_option(
        "tales"
    )
    page.get_by_role("combobox").last.select_option("mail")
    sides = page.locator(".sides > div:has(.sentence) .side")
    sides.last.wait_for()
    assert sides.all_inner_texts() == ["tales: nsubj V", "mail: nsubj V ccomp"]


def test_a_link_to_a_frame_takes_the_focus_or_says_that_it_is_gone(page, english):
    visit(page, english, "verb.html#verb=give&frame=NP V NP NP")
    assert "NP V NP NP" in page.locator(".target:focus").inner_text()
    gone = visit(page, english, "verb.html#verb=put&frame=NP V SS").locator(".notice")
    assert "put has no frame NP V SS" in gone.inner_text()


CLIPPED = """() => [document.documentElement, ...document.querySelectorAll("table, pre, .scroll")]
    .filter(own => !own.matches(".dependencies"))
    .filter(own => own.scrollWidth > own.clientWidth + 1 || own.getBoundingClientRect().right > 390)
    .map(own => own.textContent.slice(0, 60))"""


@pytest.mark.parametrize("report", ["english", "hungarian", "bilingual", "genres"])
def test_nothing_is_clipped_on_a_phone_and_every_link_has_a_place(page, request, report):
    report = request.getfixturevalue(report)
    first = [
        visit(page, report, f"{n}.html").locator("tbody a").first.get_attribute("href")
        for n in ("verbs", "frames")
    ]
    for address in (*first, *(own.name for own in report.glob("*.html") if own.stem != "verb")):
        assert visit(page, report, address).evaluate(CLIPPED) == [], address
        assert not re.search(r"undefined|NaN|\bnull\b|\bfalse\b|\[object", page.inner_text("main"))
        for link in page.locator("main a").evaluate_all("all => all.map(a => a.pathname)"):
            assert (report / Path(link).name).is_file()


def test_plots_take_the_colours_of_a_dark_page(page, lexc):
    rows = (f"v{n},{'ab'[n % 2]},{n % 2 + n / 100}\n" for n in range(16))
    table = write("t.csv", "verb,class,x\n", *rows)
    lexc("classify", table, "--model", "logistic", "--repeats", 1, "-o", "page.html")
    page.emulate_media(color_scheme="dark")
    visit(page, Path.cwd(), "page.html")
    script = "all => all.map(own => getComputedStyle(own).fill)"
    assert "rgb(255, 255, 255)" not in page.locator(".plot path").evaluate_all(script)
    ink = page.evaluate("getComputedStyle(document.body).color")
    assert set(page.locator(".plot text").evaluate_all(script)) == {ink}
    assert "The weights" in page.inner_text("main") and "The tree" not in page.inner_text("main")


def test_a_missing_data_file_is_named(page, english):
    shutil.copytree(english, "copy", ignore=shutil.ignore_patterns("verbs-*"))
    page.goto(Path("copy/verb.html").resolve().as_uri() + "#verb=give")
    assert "verbs-0.data.js is missing" in page.get_by_role("alert").inner_text()


@pytest.mark.parametrize("lexicon", ["lexicon", "bilingual"])
def test_a_lexicon_of_format_1_has_every_page(page, lexicon):
    report = api.report(REPOSITORY / "tests/released" / lexicon, "site").parent.resolve()
    for own in report.glob("*.html"):
        visit(page, report, own.name)
    visit(page, report, "verbs.html").locator("tbody a").first.click()
    drawn(page, "**/verb.html#*").locator(".entry .example summary").first.click()
    assert page.locator(".trace svg").first.inner_html()


def test_users_templates_extend_the_pages_and_get_views_and_a_search(page, english):
    shutil.copytree(english.parent, "out")
    block = '{% extends "lexc/NAME.html" %}{% block content %}TEXT{% endblock %}'
    texts = {
        "verb": "<p id=mine>{{ lemma }}</p>{{ entries[0].examples[0] | safe }}{{ super() }}",
        "verbs": '{% from "macros.html" import verb_link %}<input id=search><table id=searched>'
        "{% for verb in verbs %}<tr><td>{{ verb_link(verb.lemma) }}{% endfor %}</table>",
    }
    for name, text in texts.items():
        write(f"out/templates/{name}.html", block.replace("NAME", name).replace("TEXT", text))
    visit(page, api.report("out").parent.resolve(), "verbs.html").fill("#search", "kick")
    assert column(page) == ["kick"]
    page.press("#search", "Enter")
    assert drawn(page, "**/verbs/kick-*").inner_text("#mine") == "kick"
    page.locator("#mine + .example summary").click()
    page.locator(".trace a").first.wait_for()
    page.get_by_role("link", name="Other verbs with this frame").first.click()
    assert "kick" in column(drawn(page, "**/report/frames.html#*"))


def test_the_components_work_on_a_page_of_their_own(page, english):
    (group, *_) = api.diff(english.parent).groups
    page.add_style_tag(content=Pages().render("style.css"))
    page.add_script_tag(content=Pages().render("components.js"))
    page.evaluate(
        """(group) => {
            const [example] = group.routes[0].examples;
            const onWord = (id) => (document.title = example.form[id - 1]);
            document.body.append(lexc.causes([group]), lexc.tree(example, { onWord }));
        }""",
        group.for_page(),
    )
    page.locator("text.predicate").click()
    assert page.title() == page.locator(".route .sentence b").first.inner_text()
    assert page.locator("a").count() == 0
