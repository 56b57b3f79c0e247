"""Texts, derived attributes, labels with a value, and what lets one pack build on another."""

import json

import pytest

from helpers import clause, frames, pack, records, sentence, write
from lexc import api
from lexc.model.compiler import compile_pack
from lexc.model.packs import find_pack

PARTICLE = sentence("go/VERB/0/root/Ab_Gehen1/Aspect=Imp Ab/ADP/1/compound:prt x/NOUN/1/obj")
FLAG = """
attribute flag "adposition" { w -[case]-> p } value join(p.lemma)
attribute flag "bare" { w [Case] } value w.Case
slot obl { v -[obl]-> arg [flag] } marker arg.flag
"""
OBLIQUES = sentence(
    "go/VERB/0/root out/ADP/4/case of/ADP/4/case a/NOUN/1/obl/a/Case=Gen "
    "b/NOUN/1/obl/b/Case=Ins c/NOUN/1/obl"
)


def compiled(rules):
    return compile_pack(find_pack(pack(rules))).or_raise()


def matched(rules, *sentences):
    return records(api.match(pack(rules), write("corpus.conllu", *sentences)))


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('lower(remove(remove(v.lemma, "_"), /[0-9]+$/))', "abgehen"),
        ('replace(v.lemma, /(.+)_(.+)1/, "$2x$1")', "GehenxAb"),
        (r'replace(v.lemma, /(.+)_.*/, "\1 $")', "Ab $"),
        ('replace(v.lemma, "_", "$1.")', "Ab$1.Gehen1"),
        ("prefix(v.lemma, p.form)", "Ab_Gehen1"),
        ("prefix(v.form, p.lower)", "abgo"),
        ("prefix(v.form, q.lower)", "go"),
        ("after(v.form + p.lower, v.form)", "ab"),
        ('v.form + after(v.form, "o") + after(v.form, q.lemma)', "go"),
        ('suffix(suffix(v.form, " se"), " se")', "go se"),
        ('first(q.lemma, v.Case, remove(v.form, /.*/), "none")', "none"),
        ('v.form + prefix(q.lemma, "+")', "go"),
        ("letter(v.form + p.form, -2) + length(v.lemma)", "A9"),
        ('simplified(v.lemma + "看着說")', "Ab_Gehen1看着说"),
        ("v.form + simplified(q.lemma)", "go"),
        ("lookup(t, v.form)", "went"),
        ('lookup(t, lookup(t, "G" + letter(v.form, 2)))', "gone"),
        ("lookup(t, p.form)", "Ab_Gehen1"),
        ('join(lower(d.form) + ":" + d.upos, "/")', "ab:ADP/x:NOUN"),
    ],
)
def test_functions_nest(text, key):
    rules = f"""
    table t (a, b) = {{(go, went), (go, goed), (went, gone)}}
    predicate verb {{
      v [upos=VERB] -[compound:prt]-> p; maybe {{ v -[iobj]-> q }}
    }} key {text}
    """
    if "d.form" in text:
        rules = f"predicate verb {{ v [upos=VERB] -> d }} key {text}"
    assert [found["lemma"] for found in matched(rules, PARTICLE, PARTICLE)] == [key] * 2


def test_an_edited_table_changes_the_rule_that_looks_it_up(lexc):
    rules = pack(
        'table t (a, b) = "t.csv"\npredicate verb { v [upos=VERB] } key lookup(t, v.lemma)'
    )
    write("t.csv", "a,b\ngo,walk\n")
    lexc("build", rules, write("c.conllu", clause("go")), "-o", "l", "--no-report")
    write("t.csv", "a,b\ngo,run\n")
    lexc("build", "-o", "l", "--no-report")
    assert api.entries("l", all=True)["lemma"].tolist() == ["run"]
    assert "+ # go, run" in lexc("diff", "l").out


def test_the_first_rule_of_an_attribute_gives_its_value():
    assert frames(FLAG, OBLIQUES) == ["V obl(out of) obl(Ins)"]
    none = 'attribute flag { w [Case=Ins] } value ""'
    assert frames(none + FLAG, OBLIQUES) == ["V obl(out of)"]


def test_an_attribute_is_the_same_whichever_words_were_asked_about_first():
    first = 'slot first { v -> arg [Case=Ins, flag=Ins|"out of"] } marker arg.flag'
    second = 'slot second { v -> arg [flag=Ins|"out of"] } marker arg.flag'
    assert frames(first + "\n" + second + FLAG, OBLIQUES) == ["V second(out of) first(Ins)"]


def test_a_pattern_can_use_itself_in_several_branches():
    rules = """
    pattern doer(v, s) {
      either { v -[nsubj]-> s } or { h -[xcomp]-> v; doer(h, s) } or { h -[conj]-> v; doer(h, s) }
    }
    slot doer { doer(v, arg) }
    """
    chain = "x/NOUN/2/nsubj a/VERB/0/root b/VERB/2/xcomp c/VERB/3/conj d/VERB/4/xcomp e/VERB/5/acl"
    assert frames(rules, sentence(chain)) == ["doer V"] * 4 + ["V"]


def test_an_attribute_serves_tests_comparisons_rewrites_and_other_attributes():
    rules = """
    attribute loud { w [flag] } value w.flag + "!"
    rewrite "copy" { w [flag=Ins] } => { w [lemma=w.loud] }
    slot first { v -> arg; (v.lemma, arg.flag) in {(go, "out of")} } marker arg.loud
    """
    (found,) = matched(rules + FLAG, OBLIQUES)
    assert found["frame"] == "V first(out of!) obl(Ins)"
    assert found["slots"][1]["filler"] == "Ins!"


def test_an_attribute_is_part_of_the_digest_and_columns_of_the_rule_that_uses_it():
    one, other = compiled(FLAG), compiled(FLAG.replace("join(p.lemma)", "p.xpos"))
    assert one.digest_of(one.claims[0]) != other.digest_of(other.claims[0])
    assert other.columns - one.columns == {"xpos"}


def test_a_label_has_a_value(lexc):
    rules = """
    label aspect { v } value v.Aspect
    label aspect { v } value "not known"
    label plain { v }
    vector aspect
    """
    found = matched(rules, PARTICLE, clause("go"))
    assert [c["labels"] for c in found] == [["aspect=Imp", "plain"], ["aspect=not known", "plain"]]
    api.build("test.rules", "corpus.conllu", "l")
    entry = records(api.entries("l", all=True))[0]
    assert (entry["labels"], entry["vector"]) == ({"aspect=Imp": 1, "plain": 1}, "{1}")
    expecting = ("+aspect=Imp", "+aspect", "+aspect=Perf", "-aspect")
    write(
        "test.tests.conllu",
        *(f"# expect = Ab_Gehen1: V {label}\n{PARTICLE}" for label in expecting),
        f'# expect = go: V +aspect="not known"\n{clause("go")}',
    )
    failed = [outcome.failed for outcome in api.run_tests("test.rules").outcomes]
    assert failed == [False, False, True, True, False]


def test_a_branch_is_added_to_an_imported_pattern():
    write("base.rules", "pattern takes(v, n) { v -[obj]-> n }\nslot x { takes(v, arg) }")
    rules = 'import "base.rules"\npattern takes(v, n) += { v -[conj]-> c; takes(c, n) }'
    words = sentence("go/VERB/0/root c/X/1/conj o/X/2/obj p/X/1/obj")
    assert frames('import "base.rules"', words) == ["V x"]
    assert frames(rules, words) == ["V x x"]


def test_own_names_do_not_break_imported_rules():
    write("base.rules", "pattern takes(v, n) { v -[obj]-> n }\nslot x { takes(v, arg) }", FLAG)
    rules = """
    import "base.rules"
    declare feature flag
    pattern takes(v) { v [!flag] }
    label y { takes(v) }
    """
    (found,) = matched(rules, clause("go", "obj", "obl:to"))
    assert (found["frame"], found["labels"]) == ("V x obl(to)", ["y"])


def test_a_file_that_is_imported_twice_follows_all_that_import_it():
    write(
        "base.rules", "pattern p(v, n) { v -[obj]-> n }\nslot x { p(v, arg) }\nslot y { v -> arg }"
    )
    write("a.rules", 'import "base.rules"')
    write("b.rules", 'import "base.rules"\nreplace pattern p(v, n) { v -[iobj]-> n }')
    words = clause("go", "obj", "iobj")
    assert frames('import "a.rules"\nimport "b.rules"', words) == ["V y x"]
    assert frames('import "a.rules"\nimport "b.rules" except y', words) == ["V x"]
    assert frames('import "a.rules" except p, y', clause("go", "obj")) == ["V x"]


def test_two_slots_may_get_one_name_though_their_rules_are_described_alike():
    rules = """
    rename obj to complement as NP
    rename ccomp to complement as S
    slot obj "plain" { v -[obj]-> arg }
    slot ccomp "plain" { v -[ccomp]-> arg }
    """
    (found,) = matched(rules, clause("say", "obj", "ccomp"))
    assert found["frame"] == "V NP S"
    assert [slot["rule"] for slot in found["slots"]] == [
        "complement: plain",
        "complement: plain (2)",
    ]
    repeated = pack(rules + 'slot ccomp "plain" { v -[xcomp]-> arg }')
    assert [finding.record()["code"] for finding in api.check(repeated)] == ["E208"]


def test_a_slot_is_renamed_everywhere():
    rules = """
    order obj V nsubj
    rename nsubj to subject as NP
    slot nsubj { v -[nsubj]-> arg }
    slot nsubj "dropped" unexpressed { not filled(nsubj) }
    slot obj { v -[obj]-> arg; filled(subject) }
    type IT { arg [lemma=it] }
    """
    found = matched(rules, clause("go", "obj"), clause("go", "nsubj"), clause("go", "nsubj=it"))
    assert [c["frame"] for c in found] == ["obj V NP", "V NP", "V IT"]
    assert [found[0]["slots"][1][part] for part in ("slot", "rule")] == [
        "subject",
        "subject: dropped",
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "link aspect = {(b, c), (a, d), (a, a)}",
        'link aspect = table "t.csv" (x, y)',
        'link aspect = t\ntable t (x, y) = "t.csv"',
    ],
)
def test_links_belong_to_the_lexicon_but_not_to_matching(statement):
    write("t.csv", "x,y\nb,c\na,d\n")
    plain, linked = compiled(""), compiled(statement)
    assert [(link.name, link.pairs) for link in linked.links] == [
        ("aspect", (("a", "d"), ("b", "c")))
    ]
    assert linked.digest() != plain.digest()
    assert linked.matching_digest() == plain.matching_digest()


def audit(lexc, rules, *sentences):
    corpus = write("c.conllu", *sentences)
    return json.loads(lexc("check", pack(rules), corpus, "--format", "json").out)


@pytest.mark.parametrize(
    "rules",
    [
        "predicate verb { v [upos=VERB]; maybe { v -[compound:prt]-> p } } key p.lemma + v.lemma",
        "predicate verb { v [upos=VERB] } key v.particle + v.lemma\n"
        "attribute particle { w -[compound:prt]-> p } value join(p.lemma)",
    ],
)
def test_a_word_of_the_key_is_not_unclaimed(rules, lexc):
    found = audit(lexc, rules, clause("eat"), PARTICLE)
    assert [row["dependent"] for row in found["unclaimed"]] == ["obj"]


def test_a_fallback_is_not_shadowed_but_a_late_special_case_is(lexc):
    special, general = "slot o { v -[obj]-> arg [lemma=it] }\n", "slot o { v -[obj]-> arg }\n"
    usual, other = clause("go", "obj=it", times=20), clause("go", "obj", times=5)
    assert audit(lexc, special + general, usual)["shadowed"] == []
    assert audit(lexc, special + general, usual, clause("go", "obj"))["shadowed"] == []
    assert [r["lost"] for r in audit(lexc, general + special, usual, other)["shadowed"]] == [20]


def test_rules_that_use_nothing_new_keep_the_digests_that_lexicons_store():
    rules = compiled(
        'predicate verb { v [upos=VERB] } key remove(v.lemma, "+")\n'
        'slot s as PP { v -[case]-> arg } marker join(arg.lemma) + "x"\nlabel l { v }'
    )
    assert [rules.digest_of(rule)[:8] for rule in rules.rules] == [
        "bfd9a53a",
        "d21ac7f4",
        "efbe1f19",
    ]
