"""What `api.Editor` answers. `‸` marks the cursor."""

import random
import unicodedata
from pathlib import Path

import pytest

from helpers import REPOSITORY, clause, write
from lexc import api
from lexc.editor.buffers import Buffer
from lexc.model.parser import statement_keywords

BASE = """import ud/scheme
predicate verb { v [upos=VERB] }
# Where things go.
set goal = {to, "up to"}
pattern governed(v, n) { v -[obl]-> n -[case]-> [lemma in goal] }
slot subject as NP { v -[nsubj]-> arg }
slot oblique { governed(v, arg) }
label negated { v -[advmod]-> [lemma=not] }
table partner (a, b) = {(x, y)}
frame plain = NP V
"""


@pytest.fixture
def editor():
    return api.Editor(["."])


def at(editor, text, file="pack/mine.rules"):
    before = text.partition("‸")[0].split("\n")
    editor.edit(file, text.replace("‸", ""))
    return file, api.Cursor(len(before) - 1, len(before[-1]))


def marked(editor, extent):
    text = editor.line(extent.file, extent.start.line)[extent.start.column : extent.end.column]
    return extent.file.name, extent.start.line, text


def problems(editor):
    found = [problem for own in editor.problems().values() for problem in own]
    return [(problem.code, *marked(editor, problem.extent)) for problem in found]


def codes(text):
    return [(found.code, found.span.line) for found in api.check({"my.rules": text})]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("set a = {x y}\nset b = {x y}\nattribute c {", [("E101", 2), ("E101", 3), ("E102", 4)]),
        (
            "slto a { v }\nlable b { v }\nlabel c { v [Mod] }",
            [("E103", 2), ("E103", 3), ("E201", 4)],
        ),
        ("label a { v [Mod] }\nsl", [("E201", 2), ("E103", 3)]),
        ("label a { v [Mod] }; label b { v - }; vector z", [("E201", 2), ("E101", 2), ("E207", 2)]),
        ("label a { v\n# import gaol\nlabel b { v [lemma=@gaol] }", [("E102", 2), ("E204", 4)]),
        ("label a { v - }\n  value v.lemma\nlabel b { v [Mod] }", [("E101", 2), ("E201", 4)]),
        ("declare misc type\nlabel a { v [\ntype in {x}] }", []),
        ("label a\n  v -> n\n  not v -> m\n}", [("E101", 2)]),
        ("declare deprel = {a:b c}\nlabel a { v -[a:b|a:*]-> n }", [("E101", 2)]),
        ("declare feature A[psor] = {B$ c}\nlabel a { v [A[psor]=B$] }", [("E101", 2)]),
        ("pattern passive(a, b, c) { a - }\nlabel a { passive(v, m, n) }", [("E101", 2)]),
    ],
)
def test_a_mistake_hides_no_other_and_causes_none(text, expected):
    assert codes(f"import ud\n{text}") == expected


@pytest.mark.parametrize("start", ["imprt ud", "import ud ud", "import udd"])
def test_a_broken_import_is_the_only_mistake(start):
    assert len(codes(start + "\nslot a candidate { v -[obl]-> arg; passive(v) }")) == 1


def test_an_exception_may_name_a_broken_rule(editor):
    editor.edit("base/a.rules", BASE + 'slot x "the broken one" { v - }')
    editor.edit("mine/a.rules", 'import "../base" except "the broken one"')
    assert [found[0] for found in problems(editor)] == ["E101"]


def test_unsaved_files_count_in_a_folder_and_through_imports(editor):
    write("base/a.rules", BASE)
    write("pack/a.rules", 'import "../base"\nlabel x { v [lemma in later] }')
    editor.edit("pack/b.rules", "label y { v [lemma in added] }")
    assert sorted(problems(editor)) == [
        ("E204", "a.rules", 1, "later"),
        ("E204", "b.rules", 0, "added"),
    ]
    editor.edit("pack/new.rules", "set later = {x}")
    editor.edit("base/a.rules", BASE + "set added = {x}\nlabel z { v [lemma in added] }")
    assert problems(editor) == []
    editor.close("base/a.rules")
    assert problems(editor) == [("E204", "b.rules", 0, "added")]


@pytest.mark.parametrize(
    "file", ["pack/parts/a.rules", "pack/parts/new.rules", "pack/more/new.rules", "shared/b.rules"]
)
def test_a_piece_is_checked_with_the_pack_that_it_belongs_to(editor, file):
    write("pack/main.rules", BASE, 'import "parts/a.rules"\nimport "../shared"')
    write("pack/parts/a.rules"), write("shared/b.rules")
    editor.refresh()
    editor.edit(file, "label x { v [lemma in goal, form in gaol] }")
    assert problems(editor) == [("E204", Path(file).name, 0, "gaol")]


def test_whole_packs_in_one_folder_are_checked_apart_unless_a_recipe_joins_them(editor):
    write("pack/old.rules", BASE)
    editor.edit("pack/new.rules", BASE)
    assert problems(editor) == []
    write("lexicons/x/lexicon.toml", 'rules = "../../pack"')
    assert {found[0] for found in problems(editor)} == {"E208"}


@pytest.mark.long
def test_files_and_pieces_of_the_bundled_packs_have_no_problem():
    editor = api.Editor([REPOSITORY / "rules"])
    for name in (
        "en/slots",
        "ud/scheme",
        "ud/grammar/voice",
        "ud/grammar/clitics",
        "zh/han/repair",
    ):
        editor.edit(file := REPOSITORY / f"rules/{name}.rules", file.read_text("utf-8"))
    assert problems(editor) == []


def test_a_table_is_read_again_when_it_changes(editor):
    editor.edit("a.rules", 'import ud\nset s = table "s.csv" (verb)\nlabel x { v [lemma in s] }')
    assert problems(editor) == [("E112", "a.rules", 1, '"s.csv"')]
    write("s.csv", "verb\ngo\n")
    assert problems(editor) == []


@pytest.mark.parametrize(
    ("text", "offered", "not_offered"),
    [
        ("‸", " ".join(statement_keywords()) + " set attribute", "either goal"),
        ("label x { v }\nsl‸", "slot value", "marker"),
        ("slot x ‸", "as candidate unexpressed", "slot"),
        ("slot x as ‸", "NP", "subject"),
        ("slot ‸", "subject oblique", "NP"),
        ("rewrite x ‸", "repeat", "slot"),
        ("label x { n -> m; ‸ }", "either not filled governed v n m", "slot nsubj x"),
        ("label x {\n  either { v }\n  ‸", "or", "else with"),
        ("label x {\n  first { v } else { v }\n  ‸", "else with", "or"),
        ("label x { v -[‸]-> n }", "nsubj obl:* obl @goal", "VERB upos"),
        ("label x { v =[^obj|obl:a‸", "obl", "VERB"),
        ("label x { v -> ‸", "v", "governed"),
        ("label x { v [‸", "upos lemma Case", "VERB nsubj"),
        ("label x { v [upos=NOUN|‸", "VERB", "nsubj Nom"),
        ("label x { v [upos=VERB, Case not in {Nom, ‸", "Acc", "VERB"),
        ("label x { v [lemma in g‸] }", "goal", "governed"),
        ("label x { v [lemma=@‸] }", "@goal", "goal v"),
        ("label x { filled(‸", "subject oblique", "NP"),
        ("label x { v } value v.‸", "lemma Tense", "v"),
        ("label x { v } value ‸", "join lookup v", "slot"),
        ("label x { v } value lookup(‸", "partner", "goal"),
        ("label x {\n  v - n\n  v [Case=‸", "Nom", "VERB"),
        ("label x { v - n; v -[‸", "nsubj", "VERB"),
        ("label x { v - }\nlabel y { v [upos=‸", "VERB", "Nom"),
        ("declare feature 体 = {了}\nlabel x { v [体=‸", "了", "Nom"),
        ("order subject ‸", "oblique V", "surface"),
        ("vector ‸", "negated", "subject"),
        ('constraint "x":never NP ‸', "NP V oblique", "subject"),
        ("alternation x:pl‸", "plain", "NP"),
        ("import ud/gr‸", "ud/grammar/passives en", "slot"),
        ("filter binomial(‸", "error", "name"),
        ("label x { meta.‸", "", "v either lemma"),
        ("# sl‸", "", "slot"),
        ('label x "a sl‸', "", "slot either"),
    ],
)
def test_completion(editor, text, offered, not_offered):
    write("pack/base.rules", BASE)
    found = {suggestion.text for suggestion in editor.completions(*at(editor, text))[1]}
    assert set(offered.split()) <= found
    assert not set(not_offered.split()) & found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("label x { v [lemma=@go‸al] }", [("base.rules", 3, "goal")]),
        ("set goal = {a}\nlabel x { v [lemma in goal‸] }", [("mine.rules", 1, "goal")]),
        ("set ‸goal += {a}", [("base.rules", 3, "goal"), ("mine.rules", 1, "goal")]),
        ("label x { - }\nlabel y { ‸governed(v, n) }", [("base.rules", 4, "governed")]),
        ("order sub‸ject V", [("base.rules", 5, "subject")]),
        ("frame f = N‸P(to) V", [("base.rules", 5, "NP")]),
        ("frame f = V obl‸ique", [("base.rules", 6, "oblique")]),
        ("vector neg‸ated", [("base.rules", 7, "negated")]),
        ("label x { v } value lookup(par‸tner, v.lemma)", [("base.rules", 8, "partner")]),
        ("alternation a: plain <-> pl‸ain", [("base.rules", 9, "plain")]),
        ("declare deprel = {a:b}\nlabel x { v -[a‸:b]-> n }", [("mine.rules", 1, "a:b")]),
        ("declare misc A\nlabel x { v } value v.‸A", [("mine.rules", 1, "A")]),
        ('import "../ba‸se"', [("base.rules", 0, "")]),
        ('import "../base" except neg‸ated', [("base.rules", 7, "negated")]),
        ("label x { v [lemma=go‸al] }", []),
    ],
)
def test_definition(editor, text, expected):
    write("base/base.rules", BASE)
    found = editor.definitions(*at(editor, 'import "../base"\n' + text))
    assert [marked(editor, extent) for extent in found] == expected


def test_references_reach_importers_but_not_namesakes(editor):
    use = "label x { v [lemma=@goal, form=goal] }"
    write("user/a.rules", 'import "../base"\n', use)
    write("stranger/b.rules", "import ud\nset goal = {x}\n", use)
    write("replacer/c.rules", 'import "../base"\nset goal = {x}\n', use)
    place = at(editor, BASE.replace("set goal", "set go‸al"), "base/base.rules")
    found = [marked(editor, extent) for extent in editor.references(*place, with_definitions=False)]
    assert found == [("base.rules", 4, "goal"), ("a.rules", 1, "goal")]


def test_hover_shows_members_and_patterns(editor):
    write("pack/base.rules", BASE)
    found = editor.hover(*at(editor, "set goal += {into, to}\nlabel x { v [lemma in g‸oal] }"))
    assert (found.title, found.note) == ("set goal: 3 members", "Where things go.")
    assert found.code == '{to, "up to", into}'
    assert editor.hover(*at(editor, "label x { gov‸erned(v, n) }")).code == BASE.split("\n")[4]


def test_hover_follows_a_rule_through_edits_and_versions(editor):
    rules = BASE + "slot x { v -[obj]-> arg }\nslot x { v -[iobj]-> arg }\n"

    def hover(old, new):
        return editor.hover(*at(editor, rules.replace(old, new), "pack/a.rules"))

    write("pack/a.rules", rules)
    assert "no lexicon" in hover("slot oblique", "slot ‸oblique").note
    for times in (1, 3):
        write(
            "c.conllu", clause("go", "nsubj", "obl:to", "iobj", times=times), clause("eat", "obj")
        )
        api.build("pack", "c.conllu", "deep/er/mine", report=False, workers=1)
    usage = hover("slot oblique", "\n\nslot ‸oblique").usage
    assert (usage.version, usage.hits, usage.has_changed) == (2, 3, False)
    assert usage.entry.startswith("go: ")
    assert "oblique" in dict(usage.example).values()
    usage = hover("slot x { v -[obj]-> arg }\nslot x", "‸slot x").usage
    assert (usage.hits, usage.has_changed) == (3, False)
    usage = hover("-[obj]", "-[o‸bj|xcomp]").usage
    assert (usage.hits, usage.has_changed) == (1, True)
    assert hover("slot oblique", "set goal += {at}\n‸slot oblique").usage.has_changed
    assert "without this rule" in hover("slot oblique", "slot ‸other").note
    write("deep/er/mine/v2/rules.json", "[")
    assert "damaged" in hover("slot oblique", "slot ‸oblique").note


def test_cursors_and_offsets_agree():
    written = "\ufeff" + unicodedata.normalize("NFD", "é𠮷 한a\u2028b\r\nệ c\rd\n")
    buffer = Buffer(written)
    for offset, letter in enumerate(buffer.text):
        (line, start), (_, end) = buffer.cursor(offset), buffer.cursor(offset + 1)
        assert buffer.offset(api.Cursor(line, start)) == offset
        if letter != "\n":
            assert unicodedata.normalize("NFC", buffer.lines[line][start:end]) == letter


@pytest.mark.long
def test_any_half_typed_text_gets_answers(editor):
    chance = random.Random(0)
    for _ in range(40):
        start = chance.randrange(len(BASE))
        typed = chance.choice(["", *'{}[]()";@.\n'])
        text = BASE[:start] + typed + "‸" + BASE[start + chance.randrange(9) :]
        place = at(editor, text)
        assert editor.completions(*place)[0].end == place[1]
        editor.hover(*place), editor.definitions(*place), editor.references(*place)
        assert len(problems(editor)) == len(api.check({"a.rules": text.replace("‸", "")}))
