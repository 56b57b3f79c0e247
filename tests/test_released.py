"""What released versions of lexc wrote keeps opening.

released/ is of format 1, and released2/ of format 2. Never write their files again.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from helpers import REPOSITORY, counts, on_page, report_data, write
from lexc import api
from lexc.analogy.spaces import open_space
from lexc.encoder.embeddings import Encoder
from lexc.lexicon.version import open_version

VERSIONS = ["lexicon@v1", "lexicon@v2", "bilingual@v1"]
FIRST_FORMAT = pytest.mark.parametrize("released", ["released"], indirect=True)
SECOND_FORMAT = pytest.mark.parametrize("released", ["released2"], indirect=True)


@pytest.fixture(autouse=True, params=["released", "released2"])
def released(request, _own_folder):
    shutil.copytree(REPOSITORY / "tests" / request.param, ".", dirs_exist_ok=True)


def exported(name):
    return Path("exports", name).read_text("utf-8")


def records_of(lines):
    return [json.loads(line) for line in lines.splitlines()]


def without_new_fields(found, released):
    if isinstance(released, dict):
        return {name: without_new_fields(found[name], old) for name, old in released.items()}
    if isinstance(released, list):
        return [without_new_fields(*pair) for pair in zip(found, released, strict=True)]
    return found


def assert_has(found, released):
    """Later releases may add fields."""
    assert without_new_fields(found, released) == released


@pytest.mark.mostly_long
@pytest.mark.parametrize("version", VERSIONS)
def test_export_and_report(version, lexc):
    found = lexc("export", version, "--format", "jsonl", "--all").out
    assert_has(records_of(found), records_of(exported(f"{version}.jsonl")))
    for name in ("a.xlsx", "a.ttl", "a.parquet"):
        lexc("export", version, "-o", name)
    lexc("report", version, "-o", "site")
    lemmas = [word["lemma"] for word in report_data("site", "search")["headwords"]]
    (lemma,) = (lemma for lemma in lemmas if lemma.split()[0] == "break")
    assert any("broke" in own["form"] for own in on_page("site", lemma, "examples"))


def test_show_and_sentences(lexc):
    assert lexc("show", "lexicon", "spray", "--all").out == exported("show-spray.txt")
    assert lexc("show", "bilingual", "eat").out == exported("show-eat.txt")
    assert len(api.sentences("lexicon", "give")) == 14
    assert "damaged" not in lexc("versions", "lexicon").out
    assert api.weight("bilingual") == [0.67] * 12


def test_diff():
    found, released = api.diff("lexicon").record(), json.loads(exported("diff.json"))
    for changes in (found["changes"], released["changes"]):
        changes.sort(key=lambda change: (change["lemma"], change["frame"], change.pop("q")))
    # These releases called a verdict a filter, and an answer evidence.
    for change in released["changes"]:
        if change["verdict_changed_by"] == "decision":
            change["causes"] = [cause.replace("filter", "verdict") for cause in change["causes"]]
    for group in released["groups"]:
        if group["title"] == "the lexicographer's verdicts":
            group["causes"] = ["verdict"]
        if group["title"].startswith("answers"):
            group["causes"] = ["answers"]
    assert_has(found["changes"], released["changes"])
    assert_has(found["groups"], released["groups"])


@FIRST_FORMAT
def test_entries_without_a_certainty_can_be_filtered_again(lexc):
    assert "spray" in lexc("export", "lexicon").out
    lexc("build", "-o", "lexicon", "--filter", "plausible", "--no-report")
    assert api.entries("lexicon@v2")["certainty"].isna().all()
    assert api.diff("lexicon").changes.empty
    scores = api.compare_filters("lexicon@v1", "lexicon@v1")
    assert set(scores[scores["filter"].str.startswith("plausible")]["relative_recall"]) == {1}


@pytest.mark.mostly_long
def test_a_rebuild_keeps_every_verdict(lexc):
    lexc("build", "-o", "lexicon", "--filter", "none")
    assert ("spray", "NP V NP PP(on)") not in counts("lexicon")
    assert (counts("lexicon")["spray", "NP V"], counts("lexicon")["spray", "NP V NP PP(with)"]) == (
        0,
        2,
    )
    assert "a place" in lexc("show", "lexicon", "spray", "--all").out
    lexc("build", "-o", "bilingual", "--filter", "none")
    assert counts("bilingual") == counts("bilingual@v1")
    assert api.diff("bilingual").changes.empty


@SECOND_FORMAT
def test_articles_keep_their_glosses_merges_and_examples(lexc):
    found = lexc("articles", "lexicon@v2", "--format", "jsonl").out
    released = records_of(exported("articles.jsonl"))

    def clauses(patterns):
        pairs = (zip(p["frames"], p["frame_counts"], strict=True) for p in patterns)
        return sorted(
            (p["lemma"], *pair) for p, own in zip(patterns, pairs, strict=True) for pair in own
        )

    def edits(patterns):
        pinned = {e["citation"] for p in patterns for e in p["examples"] if e["pinned"]}
        return pinned, {
            (p["lemma"], p["gloss"], *p["also"]) for p in patterns if p["gloss"] or p["also"]
        }

    assert clauses(records_of(found)) == clauses(released)
    assert edits(records_of(found)) == edits(released) != (set(), set())
    assert lexc("show", "lexicon", "give", "--all").out == exported("show-give.txt")


@pytest.mark.mostly_long
def test_verdicts_of_a_released_recipe_follow_their_clauses(lexc):
    write("pack/more.rules", 'slot oblique "on" as ON { v -[obl]-> arg -[case]-> [lemma=on] }')
    lexc("build", "-o", "lexicon", "--filter", "none", "--no-report")
    assert counts("lexicon", all=True)["spray", "NP V NP ON"] == 2
    assert ("spray", "NP V NP ON") not in counts("lexicon")


@pytest.mark.long
@SECOND_FORMAT
def test_a_rebuild_keeps_edits_disputes_answers_groups_and_nouns(lexc):
    printed = lexc("build", "-o", "lexicon").out
    assert "reviewers differ on the verdict: first: accept, second: reject" in printed
    assert "reject break NP V PP(into): its clauses went to break NP V" in printed
    assert set(counts("lexicon@v2")) - set(counts("lexicon@v3")) == {("give", "NP V RP(up)")}
    for version in ("lexicon@v2", "lexicon@v3"):
        groups = open_version(version).table("groups.parquet")
        assert set(groups["group"]) == {"story", "letter"}
    assert "noun" in set(api.entries("lexicon")["category"])

    (give,) = api.articles("lexicon", "give", examples=9)
    (pattern,) = (pattern for pattern in give.records() if pattern["gloss"] == "hand over")
    shown = [example["sent_id"] for example in pattern["examples"]]
    assert shown[0] == "en-3"
    assert "en-4" not in shown
    (load,) = api.articles("lexicon", "load")
    merged = {"NP V NP PP(onto)", "NP V NP PP(with)"}
    assert any(merged <= set(pattern["frames"]) for pattern in load.records())
    answered = api.evidence("lexicon").query("decided_by == 'answer'")
    assert set(answered["verb"]) == {"bake", "eat"}
    lexc("build", "-o", "bilingual")
    assert "have a meal" in lexc("articles", "bilingual").out


@pytest.mark.mostly_long
@pytest.mark.parametrize(
    "part",
    ["alternations.jsonl", "rules.json", "clauses", "examples", "rules", "constructions.jsonl"],
)
@pytest.mark.parametrize("is_released", [True, False])
def test_a_version_that_a_merge_has_mixed_is_damaged(part, is_released, lexc):
    if not is_released:
        for limit in (1, 2):
            lexc(
                "build", "-o", "lexicon", "--filter", f"frequency(min_count={limit})", "--no-report"
            )
            write("pack/more.rules", 'adjunct "to" { v -[obl]-> arg -[case]-> [lemma=to] }')
    theirs, ours = sorted(Path("lexicon").glob(f"v*/{part}"))[-2:]
    if ours.is_dir():
        shutil.copytree(theirs, ours, dirs_exist_ok=True)
    else:
        ours.write_bytes(theirs.read_bytes() if part == "rules.json" else b"")
    if (part, is_released) == ("rules", False):
        Path(ours, "pack/more.rules").unlink()
    assert "is damaged" in lexc("diff", "lexicon", code=2).err
    assert "(damaged)" in lexc("versions", "lexicon").out
    assert "Built" in lexc("build", "-o", "lexicon").out


def test_line_ends_that_git_has_changed_are_no_damage(lexc):
    lexc("build", "-o", "lexicon", "--filter", "none")
    for path in Path("lexicon").rglob("*.*"):
        if path.suffix in (".json", ".jsonl", ".toml", ".rules"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "damaged" not in lexc("versions", "lexicon").out


@pytest.mark.long
def test_a_space_annotates_as_it_did_and_grows(monkeypatch, lexc):
    stored = open_space("space").exemplars.sort("sent_id", "id")
    known = {
        (text.replace("[", "").replace("]", "")[:-1], word): row
        for row, (text, word) in enumerate(stored.select("text", "id").rows())
    }

    def embed(_, tokens, on_progress=None):
        rows = [known.get((" ".join(words[:-1]), word), 0) for words, word in tokens]
        return tuple(np.stack(stored[name].to_numpy()[rows]) for name in ("vector", "context"))

    monkeypatch.setattr(Encoder, "embed", embed)
    found = lexc("annotate", "space", "side-en.conllu", "--format", "jsonl").out
    best = [
        [json.loads(line)["candidates"][0]["label"] for line in text.splitlines()]
        for text in (found, exported("annotated.jsonl"))
    ]
    assert best[0] == best[1]
    assert "Built space@v2" in lexc("prototypes", "./pack", "corpus.conllu", "-o", "space").out
    assert '"rules": "./pack"' in Path("space/v2/space.json").read_text()
    lexc("annotate", "space", "side-en.conllu")
