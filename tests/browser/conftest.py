"""One browser, and a few reports that the tests share and open from disk."""

import re
import shutil
from contextlib import chdir

import pytest
from benches import Bench
from reading import MARKUP

from helpers import REPOSITORY, clause, pack, sentence, write
from lexc import api
from workbench_helpers import project

SAMPLES = REPOSITORY / "lexicons"


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker("browser")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "these tests need Firefox on the path"
    folder = tmp_path_factory.mktemp("firefox")
    options = {"workspace": str(folder), "gecko_log": str(folder / "log"), "headless": True}
    driver = Marionette(bin=program, port=0, **options)
    driver.start_session()
    yield driver
    driver.quit(in_app=False)
    driver.cleanup()


@pytest.fixture
def page(browser):
    """A phone's, on which no script may fail."""
    errors = []
    page = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    page.close()
    assert errors == []


@pytest.fixture
def empty(browser):
    yield (own := Bench(browser))
    own.context.close()
    own.served.stop()
    assert own.faults == []


@pytest.fixture
def bench(empty):
    project()
    empty.start()
    return empty


def shared(make):
    """A fixture that builds in a folder of its own, and is the folder that `make` returns."""

    @pytest.fixture(scope="session", name=make.__name__)
    def fixture(tmp_path_factory, _own_cache):
        with chdir(tmp_path_factory.mktemp(make.__name__)):
            return make().resolve()

    return fixture


@shared
def english():
    """The sample, with a verb and a noun that are markup, after two edits of one's own."""
    text = (SAMPLES / "sample-en/corpus.conllu").read_text("utf-8")
    corpus = write("c.conllu", re.sub(r"\b(melt|butter)\b", lambda _: MARKUP, text))
    edits = "replace pattern passive(v) { v [lemma=none] }\norder subject V object recipient ...\n"
    api.build(write("my.rules", "import en\n", edits), corpus, "out", report=False)
    write("my.rules", 'import en\nadjunct "no ropes" { v -[obj]-> arg [lemma=rope] }')
    report = api.build(output="out").report.parent
    write(report / "alone.html", api.diff("out").html())
    return report


@shared
def hungarian():
    corpus = SAMPLES / "sample-hu/corpus.conllu"
    return api.build("hu", corpus, "out", constructions=True).report.parent


@shared
def bilingual():
    released = REPOSITORY / "tests/released"
    sides = released / "side-en.conllu", released / "side-zh.conllu"
    return api.build_bilingual(
        ("en", "zh"), sides, released / "dictionary.tsv", "out"
    ).report.parent


_RULES = """
order subject V ...
rewrite lift { v -[obj]-> n -[nmod]-> m } => { v -[obl]-> m }
slot subject as NP { v -[nsubj]-> arg }
slot object as NP { v -[obj]-> arg }
filter frequency(min_share=0)
"""
_OBLIQUES = "slot oblique as PP { v -[obl]-> arg -[case]-> p } marker p.lemma\n"


@shared
def words():
    """Words that are easily confused, in several scripts, and a diff of thousands of entries."""
    before = " ".join(f"word{n}/ADV/41/advmod" for n in range(40))
    corpus = write(
        "c.conllu",
        *(
            clause(verb, "nsubj", times=times)
            for verb, times in (("mér", 9), ("mer", 1), ("给", 1))
        ),
        sentence("Govern/VERB/0/root/Govern") * 5,
        clause("govern", "obj"),
        sentence(f"{before} linger/VERB/0/root"),
        sentence("eat/VERB/0/root cake/NOUN/1/obj home/NOUN/2/nmod"),
        sentence("كَتَبَ/VERB/0/root الولد/NOUN/1/nsubj رسالة/NOUN/1/obj"),
        *(clause(f"v{n}", "nsubj", f"obl:p{n % 20}") for n in range(1600)),
        clause("yield", "nsubj", "obl:to"),
    )
    api.build(pack(_RULES), corpus, "out", report=False)
    return api.build(pack(_RULES + _OBLIQUES), corpus, "out").report.parent


def _genre(name, with_object, without):
    texts = clause("read", "nsubj", f"obj={name}", times=with_object), clause("read", times=without)
    return f"# newdoc id = {name}\n# meta::genre = {name}\n" + "".join(texts)


@shared
def genres():
    """A noun and a verb of one spelling, and two genres: in one lexicon, and compared as two."""
    talk = sentence("talk/NOUN/0/root of/ADP/3/case war/NOUN/1/nmod") + clause("talk", "nsubj")
    take = "she/PRON/2/nsubj took/VERB/0/root/take part/NOUN/2/obj in/ADP/5/case {}/NOUN/2/obl"
    texts = {"news": _genre("news", 30, 2) + talk, "novels": _genre("novels", 3, 30)}
    texts["novels"] += "".join(sentence(take.format(f"game{n}")) for n in range(8))
    for name, text in texts.items():
        api.build("ud", write(f"texts/{name}.conllu", text), f"{name}/en", report=False)
    options = {"by": "meta.genre", "categories": "verb,noun", "constructions": True}
    report = api.build("ud", "texts", "out", **options).report.parent
    write(report / "two.html", api.diff("news/en", "novels/en").html())
    return report
