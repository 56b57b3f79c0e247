"""Time the workbench in a browser: python benchmarks/workbench.py CORPUS... [--words]

It builds `en` on the corpus, starts `lexc serve`, and edits some words or a copy of the pack.
Each time runs from the change to the frame that shows the answer. Needs `chromium`.
"""

import argparse
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

QUERIES = [
    "v [lemma=give] -[obj]-> o",
    "v [upos=VERB] -[obl]-> n -[case]-> p [lemma=on]",
    "v [upos=VERB] -[nsubj]-> s; not v -[obj]-> _",
    "v [form ~ /.*ing/] -[xcomp|ccomp]-> c",
    "v -[iobj]-> a; v -[obj]-> b; a << b",
]
# Each changes one rule of slots.rules, and moves clauses.
EDITS = [
    ("v -[iobj]-> arg }", "v -[iobj]-> arg [upos=PRON] }"),
    ("as NP { v -[obj]-> arg }", "as NP { v -[obj]-> arg [upos!=NUM] }"),
    ("candidate over 0.6 ", "candidate over 0.8 "),
    ("v -[compound:prt]-> arg }", "v -[compound:prt]-> arg [lemma!=up] }"),
    ("{ v -[ccomp|xcomp]-> arg }", "{ v -[ccomp|xcomp]-> arg [upos!=ADJ] }"),
]
MISTAKES = ["v -[iobj-> arg }", "v -[iobject]-> arg }", "v -[iobj]-> arg [Case=Dativ] }"]
# Replaces some text, and gives the milliseconds until each selector has matched and is drawn.
TIMED = """async ({ id, old, text, awaited, patience }) => {
  const editor = ace.edit(id), { session } = editor;
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const seen = (selector) => new Promise((done, fail) => {
    setTimeout(() => fail(new Error(`nothing came for ${selector}`)), patience);
    const check = () => document.querySelector(selector) && (done(), observer.disconnect());
    const observer = new MutationObserver(check);
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    check();
  });
  const range = old && editor.find(old, { preventScroll: true, wrap: true, caseSensitive: true });
  const start = performance.now();
  if (old) session.replace(range, text);
  else editor.setValue(text, 1);
  await new Promise((done) => setTimeout(done));
  const elapsed = () => performance.now() - start;
  return Promise.all(awaited.map((own) => seen(own).then(drawn).then(elapsed)));
}"""
WORDS = ["give", "run", "take", "rely", "have", "melt", "call", "look", "believe", "keep"]
# Clicks a control, leaves a field with a text in it, or follows a link, and gives the milliseconds
# until the article has been drawn again.
TIMED_ARTICLE = """async ({ selector, text, link }) => {
  const shown = () => document.querySelector("#article")?.shadowRoot.querySelector("article");
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const [before, control] = [shown(), selector && document.querySelector(selector)];
  if (text) Object.assign(control, { value: text }).focus();
  const start = performance.now();
  if (link) location.hash = link;
  else if (text) control.blur();
  else control.click();
  while (!shown() || shown() === before) await frame();
  await frame();
  return performance.now() - start;
}"""
OF_A_WORD = {
    "A gloss": ("#controls label:nth-child(2) input", "a meaning"),
    "Keeping an entry apart": ("#controls button[title]", None),
    "A pin": ("#sentences .cited:last-child [data-mark=pin]", None),
    "A sentence's sense": ("#sentences .cited:last-child [data-sense='1']", None),
    "A misparsed clause": ("#sentences .cited:first-child [data-mark=misparsed]", None),
    "An answer": ("#questions [data-answer=true]", None),
    "A verdict": ("#controls button.no", None),
}
FIRST_LINES, ALL_COUNTED = "#results:not([aria-busy]) .line", ".search .stop[hidden]"
ERROR, NO_ERROR = "#problems .error", "#problems:empty"
EFFECT = "#effect:not([aria-busy]) .route"
TESTS, FINISHED = "#tests:not([aria-busy])", "#effect .stop[hidden]"


@contextmanager
def workbench(corpora: list[Path], dictionary: Path | None) -> Iterator[Page]:
    lexc = [sys.executable, "-m", "lexc"]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        # An earlier run's cache would already have the edits' matches.
        os.environ["LEXC_CACHE"] = str(Path(folder, ".cache"))
        options = ["--dictionary", dictionary.resolve()] if dictionary else []
        build = [*lexc, "build", "en", *corpora, *options, "--no-report"]
        subprocess.run(build, cwd=folder, check=True)
        serve = [*lexc, "serve", "lexicons/en", "--port", "0", "--no-open"]
        with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                browser = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"),
                    args=["--disable-background-networking"],
                )
                page = browser.new_page()
                page.set_default_timeout(60_000)
                page.goto(server.stdout.readline().strip())
                yield page
            finally:
                server.terminate()


def measure_words(page: Page) -> Iterator[tuple[str, float]]:
    def timed(**given: str | None) -> float:
        milliseconds: float = page.evaluate(TIMED_ARTICLE, given)
        # An editor reads the result, and meanwhile the rest of the page catches up.
        page.wait_for_timeout(700)
        return milliseconds

    def link(word: str) -> str:
        return f"lexicon=lexicons/en&view=dictionary&word={word}"

    page.locator("#headwords a").first.wait_for()
    for word in WORDS:
        yield "A word's page", timed(link=link(word))
    for word in WORDS[:3]:
        timed(link=link(word))
        page.locator(".chip.new").first.click()
        page.keyboard.type("first\n")
        page.locator("[data-sense]", has_text="first").first.wait_for()
        page.wait_for_timeout(700)
        for name, (selector, text) in OF_A_WORD.items():
            yield f"{name}, in its article", timed(selector=selector, text=text)


def measure(page: Page, rounds: int) -> Iterator[tuple[str, float]]:
    def timed(
        id: str, old: str | None, text: str, *awaited: str, patience: int = 30_000
    ) -> list[float]:
        given = {"id": id, "old": old, "text": text, "awaited": awaited, "patience": patience}
        return page.evaluate(TIMED, given)  # type: ignore[no-any-return]

    page.get_by_role("link", name="rules", exact=True).click()
    page.get_by_role("button", name="Edit a copy").click()
    page.get_by_text("en-rules/slots.rules", exact=True).wait_for()
    page.locator("#tests:not([aria-busy])", has_text="passed").wait_for()
    is_large = "sample" in page.locator("#effect").inner_text()
    settled = TESTS if is_large else FINISHED
    for number in range(rounds):
        for old, new in EDITS:
            # A test that no round has had, so that the rule is matched anew.
            own = new.replace(" }", f"; arg [lemma!=x{number}] }}")
            own = own.replace("0.8 ", f"0.8{number} ")
            effect, whole = timed("editor", old, own, EFFECT, settled)
            yield "The effect of an edit" + ", on a sample" * is_large, effect
            yield "…and its tests" if is_large else "…and its entries and tests", whole
            timed("editor", own, old, settled)
        for mistake in MISTAKES:
            yield "An error", timed("editor", EDITS[0][0], mistake, ERROR)[0]
            # The next mistake interrupts the preview of a sound text.
            sound = f"v -[iobj]-> arg [lemma!=y{number}{len(mistake)}] }}"
            timed("editor", mistake, sound, NO_ERROR)
            page.wait_for_timeout(100)
            yield "An error, typed during a preview", timed("editor", sound, mistake, ERROR)[0]
            timed("editor", mistake, EDITS[0][0], settled)
    if is_large:
        yield (
            "The effect on the whole corpus",
            timed("editor", *EDITS[0], FINISHED, patience=600_000)[0],
        )

    page.get_by_role("link", name="search", exact=True).click()
    yield (
        "The first query of all",
        timed("pattern", None, "v -[obj]-> o", FIRST_LINES, ALL_COUNTED)[0],
    )
    for query in QUERIES * rounds:
        first, whole = timed("pattern", None, query, FIRST_LINES, ALL_COUNTED)
        yield "A query's first lines", first
        yield "…and its total", whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--words", action="store_true", help="Time a word's page instead.")
    parser.add_argument("--dictionary", type=Path, help="Take senses from this.")
    given, times = parser.parse_args(), defaultdict(list)
    with workbench(given.corpora, given.dictionary) as page:
        measured = measure_words(page) if given.words else measure(page, given.rounds)
        for name, milliseconds in measured:
            times[name].append(milliseconds)
    print("| Answer | Times | Median | Slowest |\n|---|--:|--:|--:|")
    for name, own in times.items():
        print(f"| {name} | {len(own)} | {median(own):,.0f} ms | {max(own):,.0f} ms |")


if __name__ == "__main__":
    main()
