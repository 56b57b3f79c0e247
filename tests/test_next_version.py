"""A word's page has the article of the next build, and its calls do what the page relies on."""

import random
import shutil
from pathlib import Path

import pytest

from helpers import REPOSITORY, clause, verbs_judged, write
from lexc import api
from lexc.errors import LexcError
from lexc.formats.html import articles_as_printed
from lexc.lexicon.version import open_version
from lexc.review.log import LOG
from lexc.workbench import dictionary, publish, review, teach
from lexc.workbench.calls import failure_of
from lexc.workbench.desk import Desk
from lexc.workbench.unsaved_texts import merge
from lexc.workbench.workspace import Workspace
from workbench_helpers import CORPUS, FILE, RULES, project

WORDS = ["eat", "sleep", "rely"]
PARTS = [
    "decision",
    "gloss",
    "merge",
    "split",
    "place",
    "pin",
    "ban",
    "misparsed",
    "assign",
    "answer",
]
SENSES = """verb\tsense\texample
eat\tfood\tShe eats bread.
eat\tdine\tThey eat in town.
rely\ttrust\tWe rely on them.
"""


def open_desk():
    return Desk(Path.cwd(), Path("lexicon").resolve())


def edit_at_random(desk, chance):
    lemma = chance.choice(WORDS)
    word = dictionary.word(desk, lemma)
    entry = chance.choice(word["entries"])
    cited = chance.choice(dictionary.sentences(desk, lemma, entry["entry"], None, 0, 99).examples)
    part = chance.choice(PARTS)
    if part == "answer":
        pair = teach.AskedPair(
            category="verb", verb=lemma, marker="on" if lemma == "rely" else "in"
        )
        seen = next((row["answer"] for row in dictionary.questions(desk, lemma)["answers"]), None)
        return teach.answer(desk, pair, seen, not seen, [])
    values = {
        "decision": ["accept", "accept", "reject", ""],
        "gloss": ["one", "two", ""],
        "merge": [other["frame"] for other in word["entries"]],
        "split": ["yes", ""],
        "place": ["1", "2", "minor"],
        "assign": ["first", "second"],
    }
    value = chance.choice(values.get(part, [cited["citation"]]))
    named = word["entry"] if part == "assign" else entry["entry"]
    mark = review.EntryMark(entry=named, part=part, value=value, sentences=[cited["citation"]])
    try:
        change = review.mark(desk, mark, review.verdicts(desk, True).get(named), True)
    except LexcError as error:
        assert "cannot be merged" in error.message
        return None
    return review.undo(desk, change, True) if chance.random() < 0.15 else None


@pytest.mark.long
@pytest.mark.parametrize(("seed", "senses"), [(0, None), (1, None), (2, SENSES), (3, SENSES)])
def test_the_article_is_that_of_the_next_build(seed, senses):
    write(FILE, RULES)
    sample = (REPOSITORY / "lexicons/sample-en/corpus.conllu").read_text("utf-8")
    corpus = write("corpus.conllu", *CORPUS, clause("eat", "nsubj", times=9), sample)
    table = senses and write("senses.tsv", senses)
    api.build("mine", corpus, "lexicon", dictionary=table, report=False, workers=1)
    desk = open_desk()
    chance = random.Random(seed)
    articles = set()
    for _ in range(5):
        for _ in range(8):
            edit_at_random(desk, chance)
        shown = [dictionary.word(desk, lemma)["article"] for lemma in WORDS]
        api.build(output="lexicon", report=False, workers=1)
        built = open_version("lexicon")
        printed = [articles_as_printed(built, api.articles("lexicon", lemma)) for lemma in WORDS]
        assert "\n".join(shown) == "\n".join(printed)
        articles.update(shown)
    assert len(articles) > 6


@pytest.mark.long
def test_a_new_count_works_out_only_the_senses_of_the_word_on_the_page(monkeypatch):
    project()
    api.build(output="lexicon", dictionary=write("senses.tsv", SENSES), report=False, workers=1)
    desk = open_desk()
    judged = verbs_judged(monkeypatch)
    teach.answer(desk, teach.AskedPair(category="verb", verb="eat", marker="in"), None, True, [])
    assert dictionary.word(desk, "rely")["senses"][0]["count"] == 12
    assert judged == ["rely"]


def test_the_sentences_of_a_sense_keep_their_places_on_the_page():
    sample = REPOSITORY / "lexicons/sample-en/run.conllu"
    api.build("en", sample, "lexicon", report=False, workers=1)
    api.assign_senses("lexicon", [{"sent_id": "run-1", "id": 3, "sense": "manage"}])
    desk = open_desk()

    def listed(shown):
        page = dictionary.sentences(desk, "run", None, "", 0, 99, shown)
        return [example["citation"] for example in page.examples]

    first, *middle, last = listed([])
    assert listed([last, first]) == [last, first, *middle]


@pytest.mark.long
def test_a_conflict_is_settled_for_either_side():
    project()
    api.decide("lexicon", "eat", "NP V NP", "accept", reviewer="ann")
    hers = Path("lexicon", LOG).read_text("utf-8")
    shutil.rmtree("lexicon/edits")
    api.decide("lexicon", "eat", "NP V NP", "reject", reviewer="bo")
    write(Path("lexicon", LOG), Path("lexicon", LOG).read_text("utf-8"), hers)
    desk = open_desk()
    ((point,),) = [verdict.points for verdict in publish.unsettled(desk)]
    assert sorted(point.sides) == [("ann", "accept"), ("bo", "reject")]
    change = review.settle(desk, publish.unsettled(desk)[0].entry, point.edits, "reject")
    assert (publish.unsettled(desk), api.verdicts("lexicon")[0].decision) == ([], "reject")
    assert [edit["holds"] for edit in publish.edits(desk, "eat", 0, 9)["examples"]].count(
        False
    ) == 1
    review.undo(desk, change)
    assert len(publish.unsettled(desk)) == 1


def test_a_message_names_the_pages_controls():
    hints = (
        "`--skip-invalid` leaves such sentences out",
        "give `--encoding cp1252`",
        "mend the line",
    )
    assert failure_of(LexcError("a bad line", *hints)).hints == (
        "“Leave out invalid sentences” leaves such sentences out",
        "mend the line",
    )


@pytest.mark.parametrize("ending", ["", "\n"])
def test_two_additions_at_the_end_are_both_kept(ending):
    merged = merge("one\n", f"one\nmine{ending}", f"one\ntheirs{ending}")
    assert merged.text.split() == ["one", "theirs", "mine"]


def test_the_start_page_takes_any_plain_file_name_but_not_two_languages():
    workspace = Workspace(Path())
    names = ["Eva's, new.conllu", "de_gsd-dev.conllu", "fr_gsd-dev.conllu"]
    added = [workspace.add_corpus(name, [clause(f"v{n}").encode()]) for n, name in enumerate(names)]
    assert added[0] == "corpora/Eva's, new.conllu"
    with pytest.raises(LexcError, match="of different languages"):
        workspace.start_lexicon("both", "de", added, {})
