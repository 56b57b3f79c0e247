import csv
import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from helpers import REPOSITORY, clause, counts, on_page, pack, records, report_data, write
from lexc import api
from lexc.conllu import chunks

HUNGARIAN = REPOSITORY / "lexicons/sample-hu/corpus.conllu"
RANKINGS = ["association", "paper"]


def found(lines, **options):
    table = api.constructions(skeletons=write("s.txt", "\n".join(lines)), **options)
    return dict(zip(table["construction"], table["count"], strict=True))


def random_skeletons(random):
    def slot():
        return random.choice("ABCD") + random.choice(["", ":x", ":y", f":{random.randrange(40)}"])

    return [
        (random.randint(1, 3), random.choice("uvw"), [slot() for _ in range(random.randint(0, 5))])
        for _ in range(random.randint(1, 150))
    ]


@pytest.mark.mostly_long(quick=5)
@pytest.mark.parametrize("ranking", RANKINGS)
@pytest.mark.parametrize("seed", range(25))
def test_counts_are_conserved_whatever_the_order(seed, ranking):
    random = Random(seed)
    skeletons, threshold = random_skeletons(random), random.randint(1, 8)

    def run():
        lines = [f"{n}\t{verb} {' '.join(random.sample(s, len(s)))}" for n, verb, s in skeletons]
        return found(random.sample(lines, len(lines)), ranking=ranking, threshold=threshold)

    result, before, after = run(), Counter(), Counter()
    for count, verb, _ in skeletons:
        before[verb] += count
    for construction, count in result.items():
        after[construction[0]] += count
        assert count >= threshold or len(construction) == 1
    assert after == before
    assert run() == result


def test_a_rare_skeleton_goes_one_unit_down_or_to_the_nearest_on_the_list():
    lines = ["5\tgo A", "go A:x", "2\tgo A B C", "5\tsee A:y", "4\tsee A:z", "rain A"]
    assert found(lines, ranking="paper") == {"go A": 8, "see A:y": 5, "see": 4, "rain": 1}


def test_the_papers_choice_is_random_and_seeded():
    lines = [f"take A:a{n} B:b{n} into:account" for n in range(60)]
    outcomes = [found(lines, ranking="paper", seed=seed) for seed in (1, 1, 2, 3)]
    assert outcomes[0] == outcomes[1]
    assert len({outcome["take A B into:account"] for outcome in outcomes}) > 1
    assert found(lines) == {"take A B into:account": 60}


def test_association_ranks_an_idiom_above_a_merely_frequent_pair():
    lines = ["20\ttake O:place", "40\ttake O:thing", "200\tsee O:thing"]
    lines += [f"take O:n{n}" for n in range(20)]
    for ranking, first in zip(RANKINGS, ("take O:place", "take O:thing"), strict=True):
        assert next(name for name in found(lines, ranking=ranking) if "take" in name) == first


@pytest.mark.parametrize("ranking", RANKINGS)
def test_a_clause_with_very_many_slots_does_not_blow_up(ranking):
    huge = "go A " + " ".join(f"s{n}:w{n}" for n in range(3000))
    assert found([huge, "5\tgo A"], ranking=ranking) == {"go A": 6}


@pytest.mark.parametrize("line", ["5 go A", "2.5\tgo A", "go A:", "go :x", "A:x go", "5,go A"])
def test_a_bad_skeleton_is_refused_with_its_line(line, lexc):
    assert (
        "s.txt:2:"
        in lexc("constructions", "--skeletons", write("s.txt", f"go\n{line}"), code=2).err
    )


@pytest.mark.long
def test_the_papers_ten_hungarian_examples(lexc, monkeypatch):
    printed = lexc("constructions", "hu", HUNGARIAN, "--format", "jsonl").out
    assert {
        row["construction"] for row in map(json.loads, printed.splitlines()) if row["fixed"]
    } == {
        "van NP(Nom):szó NP(Del)",
        "tesz NP(Nom) NP(Acc) NP(Tra):lehető",
        "van NP(Nom):szükség NP(Sbl)",
        "vesz NP(Nom) NP(Acc) NP(Sbl):ész",
        "kerül NP(Nom):sor NP(Sbl)",
        "vesz NP(Nom) NP(Acc) NP(Ill):figyelem",
        "hoz NP(Nom) NP(Acc) NP(Sbl):lét",
        "tart NP(Nom) NP(Acc) NP(Dat):fontos",
        "vesz NP(Nom) NP(Acc):rész NP(Ine)",
        "vesz NP(Nom) NP(Acc) NP(Ess):tudomás",
    }
    monkeypatch.setenv("LEXC_CACHE", "cache")
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 2000)
    assert lexc("constructions", "hu", HUNGARIAN, "--format", "jsonl").out == printed


def test_a_pack_adds_dependents_and_frees_fillers():
    corpus = write("c.conllu", clause("take", "nsubj=she", "obj=part", "obl:in", times=5))
    rules = """
    slot subject as NP { v -[nsubj]-> arg }
    slot object as NP { v -[obj]-> arg }
    dependent PP { v -[obl]-> arg -[case]-> p } marker p.lemma
    free "she" { arg [lemma=she] }
    """
    (only,) = records(api.constructions(pack(rules), corpus))
    assert {s["name"]: s["filler"] for s in only["slots"]} == {
        "subject": None,
        "object": "part",
        "PP(in)": None,
    }


@pytest.mark.long
def test_constructions_are_part_of_a_version_its_report_and_its_diff(lexc):
    api.build("hu", HUNGARIAN, "out", report=False)
    page = api.build(output="out", constructions=True).report.parent
    assert "NP(Acc):rész" in str(on_page(page, "vesz", "constructions"))
    assert "NP(Acc):rész" in str(report_data(page, "changes")["constructions"])
    assert "NP(Acc):rész" in lexc("diff", "out", "--exit-code", code=1).out
    assert not api.build(output="out", report=False).is_new


def test_the_handdown_filter_strips_adjuncts():
    corpus = [
        clause("eat", "obj", times=2),
        clause("eat", "obj", "obl:in"),
        clause("eat", "obl:at", times=3),
    ]
    api.build(
        "ud", write("c.conllu", *corpus, clause("eat")), "out", filter="handdown", report=False
    )
    assert set(counts("out")) == {("eat", f"nsubj V{rest}") for rest in (" obj", " obl(at)", "")}
    reasons = dict(api.entries("out", all=True)[["frame", "reason"]].values)
    assert reasons["nsubj V obj obl(in)"] == "too rare, so taken for nsubj V obj with adjuncts"


def test_two_peoples_marks_give_precision_and_kappa(lexc):
    write("s.txt", "\n".join(f"{20 - n}\tv{n} A:=x" for n in range(12)))
    lexc("constructions", "--skeletons", "s.txt", "--to-mark", "list.csv")
    assert "no row has a `mark`" in lexc("judge", "list.csv", code=2).err
    rows = list(csv.DictReader(Path("list.csv").read_text("utf-8-sig").splitlines()))
    for name, marks in {"a.csv": "1111110000", "b.csv": "yyyyynynnn"}.items():
        lines = [
            f"{r['rank']};{r['type']};{r['construction']};{m}"
            for r, m in zip(rows, [*marks, "", ""], strict=True)
        ]
        write(name, "Rank;Type;Construction;Mark\n", "\n".join(reversed(lines)))
    first = records(api.judge(["a.csv", "b.csv"]))[0]
    assert first == {
        "type": "1 fixed",
        "n": 10,
        "precision": [0.6, 0.6],
        "kappa": pytest.approx(0.28 / 0.48),
    }
    assert "60.0%" in lexc("judge", "a.csv").out


@pytest.mark.parametrize("other_clauses", [0, 60])
def test_the_idioms_of_one_or_two_verbs_come_first(other_clauses):
    lines = [f"take SUBJ:s{n} OBJ:place" for n in range(40)]
    lines += [f"take SUBJ:s{n} OBJ:o{n} into:account" for n in range(30)]
    lines += [f"take SUBJ:he OBJ:o{n}" for n in range(60)]
    lines += [f"take SUBJ:s{n} OBJ:he" for n in range(20)]
    lines += [f"take SUBJ:s{n} OBJ:o{n}" for n in range(300)]
    lines += [f"read SUBJ:s{n} OBJ:{'book' if n < 8 else n % 9}" for n in range(other_clauses)]
    assert set(list(found(lines))[:2]) == {"take OBJ:place SUBJ", "take OBJ SUBJ into:account"}
