import re
import shutil
from pathlib import Path

import pytest

from helpers import REPOSITORY, write
from lexc import api

MARKUP = "<img/src=x/onerror=console.error(1)>'\"&../.."


@pytest.fixture
def report(_own_folder):
    """The sample's second version, with a verb and a noun that are markup."""
    text = (REPOSITORY / "lexicons/sample-en/corpus.conllu").read_text("utf-8")
    corpus = write("c.conllu", re.sub(r"\b(melt|butter)\b", lambda _: MARKUP, text))
    api.build(
        write("my.rules", 'import en\nadjunct "no objects" { v -[obj]-> arg }'),
        corpus,
        "out",
        report=False,
    )
    return api.build("en", corpus, "out").report.resolve()


def test_every_link_leads_to_its_place_and_no_page_uses_the_network(report):
    pages = {path: path.read_text("utf-8") for path in report.parent.rglob("*.html")}
    assert len(pages) > 60
    for path, text in pages.items():
        assert "<img" not in text
        for target, anchor in re.findall(r'(?:href|src)="(?!data:)([^"#]*)#?([^"]*)"', text):
            linked = (path.parent / (target or path.name)).resolve()
            assert linked.is_relative_to(report.parent)
            assert f'id="{anchor}"' in pages[linked] if anchor else linked.exists()


def test_a_template_can_be_overridden_but_runs_no_code(report, lexc):
    block = '{% extends "lexc/index.html" %}{% block content %}TEXT{% endblock %}'
    write("out/templates/index.html", block.replace("TEXT", "{{ verbs | length }} verbs of mine"))
    assert "65 verbs of mine" in api.report("out").read_text("utf-8")
    write("out/templates/index.html", block.replace("TEXT", "{{ manifest.__class__.__mro__ }}"))
    assert "unsafe" in lexc("report", "out", code=2).err


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
        browser.close()
    assert errors == []


def fits_a_phone(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.browser
def test_from_a_search_to_a_sentence_to_its_rule_by_keyboard(report, page):
    page.goto(report.as_uri())
    assert fits_a_phone(page)
    page.keyboard.press("/")
    page.keyboard.type("giv\n")
    page.wait_for_url("**/verbs.html?q=giv")
    assert page.locator("tbody tr:visible").count() == 1
    page.locator("#search").press("Enter")
    page.wait_for_url("**/verbs/give-*")
    page.locator(".example > summary").first.press("Enter")
    page.locator(".trace svg").wait_for()
    assert fits_a_phone(page)
    page.locator(".trace").get_by_role("link", name="slot recipient").press("Enter")
    page.wait_for_url("**/rules.html#*")
    assert "iobj" in page.locator("details[open] pre").inner_text()


@pytest.mark.browser
def test_sorting_and_text_that_looks_like_markup(report, page):
    page.goto(report.with_name("verbs.html").as_uri())
    page.get_by_role("button", name="Verb").click()
    page.locator("tbody a").first.click()
    assert page.locator("h1 span").inner_text() == MARKUP
    for example in page.locator(".example > summary").all():
        example.click()
    page.locator(".trace svg").first.wait_for()
    assert page.locator("img").count() == 0


@pytest.mark.browser
@pytest.mark.parametrize("alone", [False, True])
def test_the_diff_page(report, page, lexc, alone):
    lexc("diff", "out", "-o", "diff.html")
    page.goto((Path("diff.html").resolve() if alone else report.with_name("changes.html")).as_uri())
    assert "no objects" in page.locator(".group .removed").first.inner_text()
    assert page.locator(".moved mark").first.is_visible()
    assert fits_a_phone(page)
    page.locator("#search").fill("kick")
    assert set(page.locator("tbody tr:visible td:first-child").all_inner_texts()) == {"kick"}
    if not alone:
        page.locator("#search").press("Enter")
        page.wait_for_url("**/verbs/kick-*")
