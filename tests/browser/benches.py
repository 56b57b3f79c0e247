"""What the tests of the workbench's pages share."""

import re

from workbench_helpers import Served


def expect(locator):
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    return expect(locator)


class Bench:
    """A server, and tabs that must have no error and ask nothing of any other place."""

    def __init__(self, browser):
        self.context, self.served, self.faults = browser.new_context(), None, []
        self.context.set_default_timeout(20_000)
        self.context.on("weberror", lambda error: self.faults.append(error.error.stack))
        self.context.on(
            "console", lambda m: "Security Policy" in m.text and self.faults.append(m.text)
        )
        self.context.on(
            "request",
            lambda r: re.match("http://127.0.0.1:|data:", r.url) or self.faults.append(r.url),
        )

    def start(self, **options):
        self.served = Served(**options)

    def tab(self, view=None):
        page = self.context.new_page()
        page.goto(self.served.address + (f"#lexicon=lexicon&view={view}" if view else ""))
        if view == "rules":
            expect(page.locator("#effect")).to_contain_text("would move")
        return page


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def text_of(page, editor="editor"):
    return page.evaluate("(id) => ace.edit(id).getValue()", editor)


def replace(page, old, new):
    page.evaluate("(old) => { ace.edit('editor').find(old); ace.edit('editor').focus() }", old)
    page.keyboard.insert_text(new)


def search(page, pattern):
    # A click could come before Ace has drawn itself, and miss.
    expect(page.locator("#pattern")).to_be_visible()
    page.evaluate("ace.edit('pattern').focus()")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(pattern)


def saved(page):
    page.keyboard.press("ControlOrMeta+s")
    expect(page.get_by_role("button", name="Save")).to_be_disabled()
