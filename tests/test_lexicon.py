import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import clause, counts, pack, write
from lexc import api
from lexc.errors import LexcError
from lexc.lexicon import draft
from lexc.lexicon.version import open_version

RULES = """
order subject V object oblique
slot subject as NP { v -[nsubj]-> arg }
slot object as NP { v -[obj]-> arg }
slot oblique as PP { v -[obl]-> arg -[case]-> p } marker p.lemma
constraint "a subject": count(NP) >= 1
frame plain = NP V NP?
filter frequency(min_share=0.2)
"""


@pytest.fixture
def built(lexc):
    write(
        "corpus.conllu",
        clause("eat", "nsubj", "obj", times=8),
        clause("eat", "nsubj"),
        clause("eat", "nsubj", "obl:at", times=3),
        clause("rain", times=2),
    )
    return lexc("build", pack(RULES), "corpus.conllu", "-o", "out")


def files_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_every_clause_is_accounted_for(built):
    assert "14 found: 8 kept, 1 filtered, 3 unclassified, 2 rejected" in built.out


def test_export(built, lexc):
    (entry,) = map(json.loads, lexc("export", "out", "--format", "jsonl").out.splitlines())
    wanted = {"lemma": "eat", "frame": "NP V NP", "count": 8, "share": 0.666667, "accepted": True}
    assert entry.items() >= wanted.items()
    assert len(lexc("export", "out", "--format", "jsonl", "--all").out.splitlines()) == 3


def test_the_same_inputs_give_no_new_version(built, lexc):
    pack("# a comment\n" + RULES)
    assert "out@v1 is up to date" in lexc("build", "-o", "out").out


def test_a_version_never_changes(built, lexc):
    before = files_of("out/v1")
    write("corpus.conllu", clause("eat", "nsubj"))
    assert "Built out@v2" in lexc("build", "-o", "out").out
    assert files_of("out/v1") == before
    assert counts("out@v1") == {("eat", "NP V NP"): 8}
    assert counts("out") == {("eat", "NP V"): 1}


def test_a_version_opens_after_its_corpus_and_rules_are_gone(built, lexc):
    Path("corpus.conllu").unlink()
    Path("test.rules").unlink()
    shutil.move("out", "moved [1]")
    assert "eat [nsubj" in lexc("show", "moved [1]", "eat").out
    assert Path(lexc("report", "moved [1]").out.strip()).is_file()


def test_a_failed_build_changes_nothing(built, lexc, monkeypatch):
    before = files_of("out")
    lexc("build", "ud", write("bad.conllu", "no\n"), "-o", "out", code=2)
    assert files_of("out") == before

    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(draft.Draft, "write_inputs", fail)
    assert "No space" in lexc("build", "ud", "corpus.conllu", "-o", "out", code=2).err
    assert not Path("out/v2").exists()
    assert Path("out/lexicon.toml").read_bytes() == before[Path("out/lexicon.toml")]


def test_new_inputs_keep_the_recipes_other_settings_and_comments(built, lexc):
    recipe = Path("out/lexicon.toml")
    recipe.write_text(recipe.read_text() + '# keep all\nfilter = "none"\n')
    lexc("build", "ud", "corpus.conllu", "-o", "out")
    assert '# keep all\nfilter = "none"' in recipe.read_text()
    assert sum(counts("out").values()) == 14


@pytest.mark.long
def test_a_bare_build_replays_every_recipe(built, lexc):
    lexc("build", "ud", "corpus.conllu")
    lexc("build", "test.rules", "corpus.conllu")
    write("corpus.conllu", clause("eat", "nsubj"))
    printed = lexc("build").out
    assert "lexicons/test@v2" in printed
    assert "lexicons/ud@v2" in printed


@pytest.mark.long
def test_decisions_survive_rebuilds_and_are_marked(built, lexc):
    assert "did you mean `eat`" in lexc("accept", "out", "eatt", "NP V", code=2).err
    assert "--new" in lexc("accept", "out", "eat", "NP V NP NP", code=2).err
    lexc("accept", "out", "eat", "NP V", "--note", "object drop")
    lexc("reject", "out", "eat", "NP V NP")
    write("corpus.conllu", clause("eat", "nsubj", "obj"))
    lexc("build", "test.rules", "corpus.conllu", "-o", "out")
    assert counts("out") == {}
    lexc("accept", "out", "eat", "NP V", "--new")
    lexc("build", "-o", "out")
    assert counts("out") == {("eat", "NP V"): 0}
    assert "accepted by the lexicographer; object drop" in lexc("show", "out", "eat").out
    lexc("reject", "out", "eat", "NP V NP", "--undo")
    lexc("build", "-o", "out")
    assert ("eat", "NP V NP") in counts("out")


def test_two_builds_never_write_one_lexicon_at_once(built, monkeypatch):
    monkeypatch.setattr(draft, "_SECONDS_WAITED", 0)
    with draft.locked(Path("out")), pytest.raises(LexcError, match="another lexc"):
        api.build(output="out")


def test_a_damaged_version_is_reported_and_a_build_replaces_it(built, lexc):
    write("out/v1/entries.jsonl", "")
    assert "damaged" in lexc("export", "out", code=2).err
    assert "Built out@v2" in lexc("build", "-o", "out").out


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("show out eet", "did you mean `eat`?"),
        ("show out@v7 eat", "has no version v7"),
        ("show nowhere eat", "is not a lexicon"),
        ("build out corpus.conllu", "lexc build -o out"),
        ("build udd corpus.conllu", "did you mean `ud`?"),
        ("build corpus.conllu ud", "the rules come first"),
        ("build ud missing*.conllu", "no file matches"),
        ("build -o out --filter frequency(min_share=2)", "a number from 0 to 1"),
        ("build -o out@v1", "names a version"),
        ("report out -o .", "files that are no lexc report"),
    ],
)
def test_mistakes(built, lexc, command, message):
    assert message in lexc(*command.split(), code=2).err


def test_checking_rules_loads_no_dataframe_library():
    program = (
        "import sys, lexc.cli; from lexc import api; assert api.check('en') == [];"
        "assert not {'polars', 'pandas', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [
        (["--help"], {"polars", "pandas", "numpy", "lark"}),
        (["check", "ud"], {"polars", "pandas", "numpy"}),
        (["show", "out", "eat"], {"pandas", "lark", "lexc.model.compiler"}),
        (["build", "-o", "out", "--no-report"], {"pandas", "lark", "scipy", "lexc.editor"}),
    ],
)
@pytest.mark.long
def test_a_quick_command_loads_no_library_that_it_does_not_need(built, arguments, unneeded):
    command = [sys.executable, "-X", "importtime", "-m", "lexc", *arguments]
    imports = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & unneeded


@pytest.mark.long
def test_a_terminal_without_unicode_still_gets_its_output(built, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert b"67% (" in subprocess.check_output([sys.executable, "-m", "lexc", "show", "out", "eat"])


def test_the_ending_of_a_rule_file_may_be_in_capitals(built):
    assert api.build(pack(RULES, "Mine.RULES"), "corpus.conllu").lexicon == Path("lexicons/Mine")


def test_an_edited_manifest_is_damage(built, lexc):
    path = Path("out/v1/manifest.json")
    manifest = json.loads(path.read_bytes())
    write(path, json.dumps(manifest | {"filter": "none"}))
    assert "damaged" in lexc("export", "out", code=2).err


def test_a_stray_table_in_a_version_is_damage_but_a_note_is_not(built):
    write("out/v1/clauses/notes.txt", "mine")
    assert len(list(open_version("out").clauses)) == 1
    shutil.copy("out/v1/clauses/slots-00000.parquet", "out/v1/clauses/slots-00000.patch.parquet")
    with pytest.raises(LexcError, match="damaged"):
        list(open_version("out").clauses)
