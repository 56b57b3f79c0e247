"""A frame is judged against what a parser would make of the verb's commoner frames."""

from pathlib import Path

import pytest

from helpers import clause, pack, records, write
from lexc import api
from lexc.corpus import parses
from lexc.corpus.text_parser import Parser

RULES = """
filter plausible
slot O { v -[obj]-> arg }
slot S { v -[ccomp]-> arg }
slot P { v -[obl]-> arg -[case]-> p } marker p.lemma
"""
RATES = 'mistakes = {("V O", "V S", 0.02), ("V O", "V O P(*)", 0.1)}'
PARSED = "# generator = UDPipe 2\n"


def entries(*texts, rules=RATES):
    api.build(pack(RULES + rules), write("c.conllu", *texts), "out", report=False)
    return {entry["frame"]: entry for entry in records(api.entries("out", all=True))}


def wanting(clauses):
    return clause("want", "obj", times=500) + clause("want", "ccomp", times=clauses)


def test_what_mistakes_explain_is_rejected_only_in_parsed_text():
    found = entries(PARSED, wanting(14))["V S"]
    assert (found["accepted"], found["mistakes"], found["mistaken"]) == (False, 10, "V O")
    assert found["reason"] == "the parser would give it 10 clauses by mistake, most from V O"
    assert entries(wanting(14))["V S"]["accepted"]


@pytest.mark.parametrize(("clauses", "is_minor"), [(22, True), (40, False)])
def test_what_mistakes_may_explain_is_minor(clauses, is_minor):
    assert entries(PARSED, wanting(clauses))["V S"]["accepted"]
    assert api.articles("out")[0].patterns[1].minor == is_minor


def test_a_rate_for_any_marker_is_shared_out_among_the_markers():
    marked = clause("put", "obj", "obl:on", times=30), clause("put", "obj", "obl:by", times=10)
    found = entries(PARSED, clause("put", "obj", times=100), *marked)
    assert [found[f"V O P({marker})"]["mistakes"] for marker in ("on", "by")] == [7.5, 2.5]


def test_a_rate_rises_to_what_the_usual_verb_of_the_corpus_shows():
    verbs = (clause(f"v{n}", "obj", times=30) + clause(f"v{n}", "ccomp") for n in range(25))
    assert entries(PARSED, *verbs)["V S"]["mistakes"] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("row", ['("V O", "V S", often)', '("V O", "V S", 3)', '("V O", 0.1)'])
def test_a_row_that_is_no_rate_is_an_error(row):
    (error,) = api.check(pack(f"{RULES}mistakes = {{{row}}}"))
    assert "is not a frame, the one that it is mistaken for, and a rate" in str(error)


class Careless(Parser):
    """Takes every fourth object for a clause."""

    def parse(self, passages, mode):
        parsed = []
        for passage in passages:
            verb, noun = passage.split()
            relation = "obj" if int(noun[3:]) % 4 else "ccomp"
            lines = (
                f"1\t{verb}\t{verb}\tVERB\t_\t_\t0\troot",
                f"2\t{noun}\t_\tNOUN\t_\t_\t1\t{relation}",
            )
            parsed.append(["\n".join(f"{line}\t_\t_" for line in lines)])
        return parsed


def test_check_measures_a_parsers_rates_for_a_pack_to_read(lexc, monkeypatch):
    parser = Careless("careless", "en", "1", frozenset({"obj", "ccomp"}))
    monkeypatch.setattr(parses, "find_parser", lambda *_: parser)
    treebank = write("gold.conllu", clause("want", "obj", times=40))
    assert "and a parser" in lexc("check", pack(RULES), treebank, "--mistakes", "m.tsv", code=2).err
    lexc("check", pack(RULES), treebank, "--parser", "careless", "--mistakes", "m.tsv")
    assert Path("m.tsv").read_text().splitlines()[1:] == ["V O\tV S\t0.25\t10"]
    rules = 'mistakes = table "m.tsv" (frame, mistaken_for, rate)'
    assert entries(PARSED, wanting(9), rules=rules)["V S"]["mistakes"] == 125
