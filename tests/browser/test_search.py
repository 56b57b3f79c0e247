import pytest
from reading import MARKUP, column, drawn, visit

from helpers import clause, sentence, write
from lexc import api


def opened(page, query):
    page.locator("#search").fill(query)
    page.locator("#search").press("Enter")
    return drawn(page, "**/verb.html#*").locator("h1 bdi").inner_text()


def test_from_a_search_to_a_sentence_to_its_rule_by_keyboard(page, english):
    visit(page, english, "index.html").keyboard.press("/")
    page.keyboard.type("giv\n")
    assert column(drawn(page, "**/verbs.html?q=giv")) == ["give"]
    page.locator("#search").press("Enter")
    entry = drawn(page, "**/verb.html#verb=give").locator(".entry", has_text="give NP V NP NP")
    entry.locator(".example > summary").first.press("Enter")
    page.locator(".trace").get_by_role("link", name="slot recipient").press("Enter")
    assert "iobj" in drawn(page, "**/rules.html#*").locator("details[open] pre").inner_text()


@pytest.mark.parametrize(
    ("query", "verb"),
    [
        *((own, own) for own in ("mer", "mér", "govern", "Govern")),
        *[
            ("MER", "mer"),
            ("me\u0301r", "mér"),
            ("給", "给"),
            ("كتب", "كَتَبَ"),
            ("yield to", "yield"),
        ],
    ],
)
def test_enter_opens_the_word_that_was_typed(page, words, query, verb):
    assert opened(visit(page, words, "verbs.html"), query) == verb


def test_a_whole_form_comes_before_the_start_of_another_verb(page):
    text = sentence("is/VERB/0/root/be") + clause("issue", "nsubj", times=3)
    report = api.build("ud", write("c.conllu", text), "out").report.parent
    assert opened(visit(page, report.resolve(), "verbs.html"), "is") == "be"


def test_a_form_finds_its_verb_and_no_match_gets_a_hint(page, english):
    assert column(visit(page, english, "verbs.html#q=broke")) == ["break"]
    page.locator("#search").fill("kickz")
    assert "dictionary form. Did you mean kick?" in page.locator(".notice").inner_text()
    assert "has no verb “kickz”" in visit(page, english, "verb.html#verb=kickz").inner_text("main")


@pytest.mark.parametrize(
    ("report", "query", "name"),
    [("hungarian", "részt vesz", "vesz rész"), ("genres", "take part", "take part")],
)
def test_a_construction_is_found_by_its_words(page, request, report, query, name):
    report = request.getfixturevalue(report)
    visit(page, report, "index.html").get_by_role("link", name="Constructions").click()
    assert any(own.startswith(name) for own in column(drawn(page, "**/constructions.html")))
    for address in ("constructions.html", "verbs.html"):
        assert opened(visit(page, report, address), query) == name.split()[0]
        assert page.locator(".target .construction").inner_text().startswith(name)
        assert ":" not in page.locator(".target summary").inner_text()
        assert page.locator(".target .sentence").first.is_visible()


def test_a_long_list_leads_to_all_its_rows(page, words):
    more = visit(page, words, "verbs.html").locator(".more")
    while more.is_visible():
        more.click()
    assert len(column(page)) == len(set(column(page))) == 1609


def test_text_that_looks_like_markup_stays_text(page, english):
    visit(page, english, "verbs.html").get_by_role("button", name="Verb", exact=True).click()
    page.locator("tbody a").first.click()
    assert drawn(page, "**/verb.html#*").locator("h1 bdi").inner_text() == MARKUP
    for example in page.locator(".example > summary").all():
        example.click()
    page.locator(".trace svg").first.wait_for()
    assert page.locator("img").count() == 0
    for address in ("index.html", "frames.html#frame=NP+V", "alone.html", "verbs.html#q=<img/>"):
        assert visit(page, english, address).locator("img").count() == 0
