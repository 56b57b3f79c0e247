"""Users' files are never destroyed, counted twice, or named in what they pass on."""

import gzip
import os
import shutil
from pathlib import Path

import pytest

from helpers import REPOSITORY, clause, counts, pack, write
from lexc import api

SAMPLE = (REPOSITORY / "lexicons/sample-en/corpus.conllu").read_text("utf-8")
SENTENCES = [f"{block}\n\n" for block in SAMPLE.strip().split("\n\n")]
RULES = 'set goal = table "data/goals.csv" (word)\nslot P { v -[obl]-> arg -> [lemma in goal] }'


@pytest.fixture(autouse=True)
def _built(_own_folder, monkeypatch):
    monkeypatch.setenv("LEXC_CACHE", "cache")
    write("home/private/corpus.conllu", *SENTENCES[:40])
    write("home/private/data/goals.csv", "word\nto\n")
    api.build(pack(RULES, "home/private/own.rules"), "home/private", "out")


def everything(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if "cache" not in path.parts}


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize(
    "target",
    [
        "home/private/corpus.conllu",
        "home/private/own.rules",
        "home/private/data/goals.csv",
        "out/lexicon.toml",
        "out/v1/entries.jsonl",
        "out/v1/new.csv",
        "out/store/new.csv",
        "link.csv",
    ],
)
def test_no_command_writes_over_a_corpus_rules_a_table_or_a_version(target, lexc):
    Path("link.csv").symlink_to("home/private/data/goals.csv")
    before, corpus = everything(), "home/private/corpus.conllu"
    for command in (
        ("export", "out", "--format", "csv"),
        ("rerank", "out", corpus),
        ("features", "en", corpus),
        ("parse", REPOSITORY / "lexicons/sample-de/corpus.conllu", "--scheme", "ud"),
        ("diff", "out", "out", "--format", "json"),
    ):
        lexc(*command, "-o", target, code=2)
    assert everything() == before


def test_nothing_is_made_inside_a_version(lexc):
    before = everything()
    for command in (("build",), ("report", "out"), ("init", "en", "home/private")):
        assert "never changes" in lexc(*command, "-o", "out/v1/x", code=2).err
    assert everything() == before


@pytest.mark.mostly_long
@pytest.mark.parametrize("name", ["verbs.csv", "verbs.xlsx", "verbs.jsonl"])
def test_a_result_replaces_an_earlier_one(name, lexc):
    lexc("export", "out", "-o", name)
    first = Path(name).read_bytes()
    lexc("build", "en", "home/private", "-o", "out", "--no-report")
    lexc("export", "out", "-o", name)
    assert Path(name).read_bytes() != first


OUTPUTS = [
    *(
        ("export", "out", "-o", f"x.{ending}")
        for ending in ("csv", "tsv", "jsonl", "json", "ttl", "html", "xlsx", "parquet")
    ),
    ("diff", "out@v1", "out", "-o", "x.json"),
    ("diff", "out@v1", "out", "-o", "x.html"),
    ("eval", "out", "out@v1", "--plot", "x.svg"),
]


@pytest.mark.mostly_long
@pytest.mark.parametrize("command", OUTPUTS, ids=lambda command: f"{command[0]}-{command[-1]}")
def test_only_an_unedited_result_is_replaced_wherever_the_project_is(command, lexc, monkeypatch):
    output = Path(command[-1])
    write(output, "mine")
    assert "would be lost" in lexc(*command, code=2).err
    output.unlink()
    lexc(*command)
    first = output.read_bytes()

    write("home/private/corpus.conllu", *SENTENCES[:30])
    lexc("build", "-o", "out", "--no-report")
    moved = Path.cwd().with_name(f"{Path.cwd().name}-moved")
    shutil.copytree(".", moved, ignore=shutil.ignore_patterns("cache"))
    monkeypatch.chdir(moved)
    output.write_bytes(first + b"my,own,row\n")
    assert "would be lost" in lexc(*command, code=2).err
    assert output.read_bytes() == first + b"my,own,row\n"

    # As git checks it out on Windows.
    output.write_bytes(first.replace(b"\n", b"\r\n"))
    lexc(*command)
    assert output.read_bytes() != first


@pytest.mark.long
def test_a_result_is_known_under_another_name_but_not_by_another_command(lexc):
    lexc("export", "out", "-o", "a.csv")
    shutil.copy("a.csv", "b.csv")
    lexc("features", "en", "home/private", "-o", "b.csv", code=2)
    lexc("export", "out", "--articles", "-o", "b.csv")
    assert "pattern" in Path("b.csv").read_text("utf-8")


def test_a_report_that_was_written_elsewhere_and_edited_stays(lexc):
    lexc("report", "out", "-o", "site")
    lexc("report", "out", "-o", "site")
    write("site/index.html", "mine")
    assert "would be lost" in lexc("report", "out", "-o", "site", code=2).err
    assert Path("site/index.html").read_text() == "mine"


@pytest.mark.long
def test_a_list_to_mark_is_replaced_until_it_has_marks(lexc):
    command = "constructions", "en", "home/private", "--to-mark", "list.csv", "--threshold"
    lexc(*command, 2)
    lexc(*command, 1)
    write("list.csv", Path("list.csv").read_text("utf-8").replace(",,", ",1,"))
    assert "would be lost" in lexc(*command, 2, code=2).err


@pytest.mark.long
def test_a_build_into_a_folder_of_the_users_leaves_their_files_alone(lexc):
    for name in (".drafts/paper.md", ".draft-2/a", "store/ratings.parquet", "corpora/a.txt"):
        write(f"proj/{name}", "mine")
    before = everything("proj")
    lexc("build", "en", "home/private", "-o", "proj")
    before |= {write("proj/report/verbs/notes.html", "mine"): b"mine"}
    lexc("build", "ud", "home/private", "-o", "proj")
    assert everything("proj").items() >= before.items()
    write("other/.lock", "mine")
    assert "not lexc's" in lexc("build", "en", "home/private", "-o", "other", code=2).err


def test_clearing_and_pruning_the_cache_delete_only_what_lexc_made(lexc, monkeypatch):
    (entry,) = filter(Path.is_dir, Path("cache/tokens").iterdir())
    names = (
        "documents/0123456789abcdef.pdf",
        "tokens/draft-chapters/1.md",
        f"parsed/{'a' * 32}.conllu",
    )
    theirs = {write(f"cache/{name}", "theirs") for name in names} | {write(entry / "a.txt", "mine")}
    monkeypatch.setenv("LEXC_CACHE_GB", "0")
    monkeypatch.setattr("lexc.system.cache._IN_USE_SECONDS", -1e9)
    for path in Path("cache").glob("*/*"):
        os.utime(path, (0, 0))
    api.match("ud", write("new.conllu", clause("go")))
    assert not any(entry.glob("*.arrow"))
    lexc("cache", "--clear")
    assert {path for path in Path("cache").glob("*/**/*") if path.is_file()} == theirs


def test_a_copy_of_a_file_counts_once(lexc):
    shutil.copy("home/private/corpus.conllu", "home/private/corpus (1).conllu")
    warning = lexc("build", "-o", "out").err
    assert "corpus.conllu is a copy of home/private/corpus (1).conllu" in warning
    assert sum(counts("out", all=True).values()) == sum(counts("out@v1", all=True).values())


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize(
    "again",
    [
        gzip.compress("".join(SENTENCES[:40]).encode()),
        "".join(SENTENCES[:40]).replace("\n", "\r\n").encode(),
        "".join(reversed(SENTENCES[:40])).replace("en-", "other-").encode(),
        "".join(SENTENCES[1:41]).replace("\tobl\t", "\tnmod\t").encode(),
    ],
    ids=["compressed", "line ends", "other names and order", "edited"],
)
@pytest.mark.parametrize(
    "command", [("build", "ud"), ("match", "ud"), ("survey",), ("features", "en")]
)
def test_the_same_sentences_in_another_form_are_refused(again, command, lexc):
    name = "home/private/corpus.conllu" + (".gz" if again[0] == 0x1F else "x")
    Path(name).write_bytes(again)
    error = lexc(*command, "home/private/corpus.*", code=2).err
    assert name in error and "corpus.conllu " in error


@pytest.mark.long
def test_a_file_that_joins_the_others_is_refused_and_a_part_is_named(lexc):
    write("home/private/a.conllu", *SENTENCES[:20])
    assert "count twice" in lexc("match", "ud", "home/private").err
    write("home/private/b.conllu", *SENTENCES[20:40])
    assert "corpus.conllu has the sentences of" in lexc("match", "ud", "home/private", code=2).err


@pytest.mark.long
def test_sentences_that_merely_repeat_still_count():
    thanks = clause("thank", "obj")
    files = [write(f"{n}.conllu", f"# sent_id = {n}\n", thanks) for n in "ab"]
    files.append(write("c.conllu", thanks * 3, *SENTENCES[:2]))
    assert (api.match("ud", files)["lemma"] == "thank").sum() == 5


def test_only_the_recipe_names_the_users_folders(lexc):
    lexc("build", "-o", "out", "--filter", "none")
    assert [path.name for path, text in everything("out").items() if b"private" in text] == [
        "lexicon.toml"
    ]


@pytest.mark.long
def test_sentences_are_found_after_the_corpus_has_moved(lexc):
    before = lexc("sentences", "out", "give").out
    Path("home/private/corpus.conllu").unlink()
    assert "mend `corpora`" in lexc("sentences", "out", "give", code=2).err
    write("moved/b.conllu", *SENTENCES[:7])
    write("moved/a.conllu", *SENTENCES[7:40])
    lexc("build", "home/private/own.rules", "moved", "-o", "out")
    assert lexc("sentences", "out@v1", "give").out == before


def test_a_lexicon_whose_rules_are_missing_offers_its_copy(lexc):
    Path("home/private/own.rules").unlink()
    assert "out/v1/rules" in (error := lexc("build", "-o", "out", code=2).err)
    assert "lexc build ./out-rules/own.rules -o out" in error
    shutil.copytree("out/v1/rules", "out-rules")
    assert "up to date" in lexc("build", "./out-rules/own.rules", "-o", "out").out


def test_an_earlier_result_that_is_now_an_input_is_not_replaced(lexc):
    lexc("parse", "home/private", "--scheme", "ud", "-o", "a.conllu")
    before = everything()
    run = lexc("parse", "a.conllu", "--scheme", "ud", "-o", "a.conllu", code=2)
    assert "input" in run.err
    assert everything() == before


def test_no_receipt_is_left_through_a_link(lexc):
    Path("elsewhere").mkdir()
    Path("sent").mkdir()
    Path("sent/.lexc-outputs").symlink_to("../elsewhere")
    lexc("export", "out", "-o", "sent/verbs.csv")
    assert list(Path("elsewhere").iterdir()) == []


def test_a_result_whose_line_ends_git_has_changed_is_replaced(lexc):
    lexc("export", "out", "-o", "verbs.jsonl")
    result = Path("verbs.jsonl")
    result.write_bytes(result.read_bytes().replace(b"\n", b"\r\n"))
    lexc("export", "out", "-o", result, "--all")
    assert b"\r" not in result.read_bytes()
