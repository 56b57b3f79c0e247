"""State is in the address. These run in Chromium and in Firefox, so they drive both by script."""

import time

import pytest
from reading import IS_DRAWN


class Reader:
    def __init__(self, go, evaluate, back, press, errors):
        self.go, self.evaluate, self.back, self._press = go, evaluate, back, press
        self._errors = errors

    def wait(self, test):
        """While a page is being replaced, no script can run."""
        for _ in range(300):
            try:
                if self.evaluate(f"{IS_DRAWN} && Boolean({test})"):
                    return
            except self._errors:
                pass
            time.sleep(0.1)
        raise AssertionError(test)

    def visit(self, url):
        self.go("about:blank")
        self.go(url)
        self.wait("document.querySelector('h1')")

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)"
        )

    def click(self, selector):
        self.evaluate(f"document.querySelector('{selector}').click()")

    def type(self, text):
        self._press("#search", text)


@pytest.fixture(params=["chromium", "firefox"])
def reader(request):
    if request.param == "chromium":
        from playwright.sync_api import Error

        page = request.getfixturevalue("page")
        return Reader(page.goto, page.evaluate, page.go_back, page.type, Error)
    from marionette_driver.errors import MarionetteException
    from marionette_driver.keys import Keys

    driver = request.getfixturevalue("firefox")

    def press(selector, text):
        driver.find_element("css selector", selector).send_keys(text.replace("\n", Keys.ENTER))

    def evaluate(script):
        return driver.execute_script(f"return {script}")

    return Reader(driver.navigate, evaluate, driver.go_back, press, MarionetteException)


VERBS = "tbody td:first-child"


def test_back_restores_the_search_the_order_and_the_length_of_the_list(reader, words):
    reader.visit(f"{words.as_uri()}/verbs.html")
    reader.type("v1")
    reader.click("th button")
    reader.click("th button")
    reader.click(".more")
    shown = reader.texts(VERBS)
    assert (shown[0], len(shown)) == ("v199", 200)
    reader.click("tbody a")
    reader.wait("document.title.startsWith('v199')")
    reader.back()
    reader.wait("document.querySelector('#search')?.value == 'v1'")
    assert reader.texts(VERBS) == shown
    reader.visit(reader.evaluate("location.href"))
    assert reader.texts(VERBS) == shown


@pytest.mark.parametrize(("query", "verb"), [("mer", "mer"), ("govern", "govern"), ("給", "给")])
def test_enter_opens_the_exact_word_and_back_returns_to_the_search(reader, words, query, verb):
    reader.visit(f"{words.as_uri()}/verbs.html")
    reader.type(f"{query}\n")
    reader.wait(f"document.querySelector('h1 bdi')?.textContent == '{verb}'")
    reader.back()
    reader.wait(f"document.querySelector('#search')?.value == '{query}'")
    assert reader.texts(VERBS)[0] == verb


def test_back_restores_open_trees_and_the_place_on_the_page(reader, english):
    reader.visit(f"{english.as_uri()}/verb.html#verb=break")
    reader.click(".entry:last-of-type .example summary")
    reader.wait("location.hash.includes('open=')")
    reader.evaluate("document.querySelector('.trace').scrollIntoView()")
    address, top, tree = *reader.evaluate("[location.href, scrollY]"), reader.texts(".trace svg")
    assert top > 500 and len(tree) == 1
    reader.click(".trace li a")
    reader.wait("document.querySelector('details[open] pre')")
    reader.back()
    reader.wait(f"document.querySelector('.trace') && Math.abs(scrollY - {top}) < 2")
    assert reader.texts(".trace svg") == tree
    reader.visit(address)
    assert reader.texts(".trace svg") == tree


def test_back_returns_from_a_frame_to_the_list_as_it_was(reader, english):
    reader.visit(f"{english.as_uri()}/frames.html")
    reader.type("PP(to)")
    shown = reader.texts(VERBS)
    reader.click("tbody a")
    reader.wait("document.querySelector('h1 .frame')")
    reader.back()
    reader.wait("document.querySelector('#search')?.value == 'PP(to)'")
    assert reader.texts(VERBS) == shown and all("PP(to" in frame for frame in shown)
