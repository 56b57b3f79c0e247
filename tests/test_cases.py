"""Small model-written inputs, each for a kind of fault, under `ud` and under a starter pack."""

import warnings

import pytest

from helpers import REPOSITORY, records, sentence, write
from lexc import api
from lexc.errors import LexcWarning

CASES = REPOSITORY / "tests/cases"

# Each clause under `ud`, then its frame under a starter pack.
FRAMES = {
    "adjectival_passive": [("zbudować", "nsubj V obj", "NP V NP(Acc)")] * 2,
    "agent_as_object": [("bili", "nsubj V obj", "NP V NP")],
    "ditransitive_passive": [("give", "nsubj V iobj obj", "NP V IOBJ NP")] * 2,
    "init_iobj_case": [
        ("ufać", "nsubj V iobj(Dat)", "NP V IOBJ(Dat)"),
        ("rządzić", "nsubj V iobj(Ins)", "NP V IOBJ(Ins)"),
    ],
    "init_subject_case": [
        ("erori", "nsubj V", "NP V"),
        ("irakin", "nsubj(Erg) V", "NP(Erg) V"),
        ("jan", "nsubj V obj", "NP(Erg) NP(Abs) V"),
    ],
    "init_two_adpositions": [
        ("जाना", "nsubj V obl(के साथ)", "NP V PP(के साथ)"),
        ("जाना", "nsubj V obl(के पास)", "NP V PP(के पास)"),
    ],
    "init_typo_in_misc": [("chase", "nsubj V obj", "NP V NP")],
    "korean_lemma": [("가다", "nsubj V obl(에)", "NP V PP(에)")] * 2,
    "light_verb": [("کار کردن", "nsubj V", "NP V"), ("گریه کردن", "nsubj V", "NP V")],
    "passive_loses_object": [("cortar", "nsubj V obj", "NP V NP")] * 2,
    "preposition_case": [
        ("прыгать", "nsubj V obl(на+Acc)", "NP V PP(на+Acc)"),
        ("прыгать", "nsubj V obl(на+Loc)", "NP V PP(на+Loc)"),
    ],
    "prepositional_object": [
        ("gostar", "nsubj V obj(de)", "NP V PP(de)"),
        ("falar", "nsubj V iobj(com)", "NP V PP(com)"),
    ],
}


def clauses(rules, case):
    corpus = CASES / f"{case}.conllu"
    if rules == "starter":
        with warnings.catch_warnings(action="ignore", category=LexcWarning):
            api.init("xx", corpus, rules)
    return records(api.match(rules, corpus))


@pytest.mark.mostly_long(quick=3)
@pytest.mark.parametrize("case", FRAMES)
def test_ud_gives_the_right_frames(case):
    found = [(clause["lemma"], clause["frame"]) for clause in clauses("ud", case)]
    assert found == [(lemma, frame) for lemma, frame, _ in FRAMES[case]]


@pytest.mark.mostly_long
@pytest.mark.parametrize("case", FRAMES)
def test_a_starter_pack_gives_the_right_frames(case):
    found = [(clause["lemma"], clause["frame"]) for clause in clauses("starter", case)]
    assert found == [(lemma, frame) for lemma, _, frame in FRAMES[case]]


@pytest.mark.long
@pytest.mark.parametrize(
    ("language", "case", "frames"),
    [
        ("pl", "adjectival_passive", ["np(Nom) V np(Acc)"] * 2),
        ("en", "ditransitive_passive", ["NP V NP NP"] * 2),
        ("pl", "init_iobj_case", ["np(Nom) V np(Dat)", "np(Nom) V np(Ins)"]),
        ("hi", "init_two_adpositions", ["NP NP(के साथ) V", "NP NP(के पास) V"]),
        ("en", "init_typo_in_misc", ["NP V NP"]),
        ("ko", "korean_lemma", ["NP(이) NP(에) V"] * 2),
        ("pt", "passive_loses_object", ["Suj V OD"] * 2),
        ("ru", "preposition_case", ["NP(Nom) V PP(на+Acc)", "NP(Nom) V PP(на+Loc)"]),
        ("pt", "prepositional_object", ["Suj V OI(de)", "Suj V OI(com)"]),
    ],
)
def test_a_pack_started_from_a_bundled_one_gives_the_right_frames(language, case, frames):
    with warnings.catch_warnings(action="ignore", category=LexcWarning):
        api.init(language, CASES / f"{case}.conllu", "mine")
    found = clauses("mine", case)
    assert [clause["lemma"] for clause in found] == [lemma for lemma, _, _ in FRAMES[case]]
    assert [clause["frame"] for clause in found] == frames
    assert api.match("mine", CASES / f"{case}.conllu")["rejected_by"].isna().all()


@pytest.mark.mostly_long
@pytest.mark.parametrize("rules", ["ud", "starter"])
@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("adjectival_passive", [(True, None, "dom"), (False, "on", "dom")]),
        ("agent_as_object", [(True, "guro", "isda")]),
        ("ditransitive_passive", [(True, None, "kid", "book"), (False, "we", "kid", "book")]),
        ("passive_loses_object", [(True, None, "pão"), (True, None, None)]),
    ],
)
def test_a_passive_has_the_fillers_of_its_active(rules, case, expected):
    found = [
        ("passive" in c["labels"], *(slot["filler"] for slot in c["slots"]))
        for c in clauses(rules, case)
    ]
    assert found == expected


# A case, its pack, and each clause as a rule test would state it. `_` is an unexpressed slot.
CLAUSES = [
    ("bg_lemma_se", "ud", "отварям се: nsubj=врата; отварям: nsubj=Мария obj=врата"),
    (
        "causative_it",
        "it",
        "fare: Sogg=Lia Ogg=Ugo Inf=ridere; ridere: Sogg=Ugo;"
        " fare: Sogg=Lia Ogg=lo Inf=ridere; ridere: Sogg=lo",
    ),
    ("code_switch", "de", "sagen: NP(Nom)=sie S=love"),
    (
        "conj_mixed",
        "en",
        "wash: NP=Al NP=cup; dry: NP=Al NP=cup; fire: NP=_ NP=Al; leave: NP=Al;"
        " like: NP=Al NP=Bo; rely: NP=Al PP(on)=Bo",
    ),
    (
        "doubling_clitic_expl",
        "ud",
        "citi: nsubj=_ obj=carte; da: nsubj=_ iobj(Dat)=fată obj=măr; γράφω: nsubj=_ obj=γράμμα",
    ),
    (
        "et_joints",
        "ud",
        "abielluma: nsubj=Mari; kukkuma: nsubj=raamat; minema: nsubj=Mari obl(Add)=kool",
    ),
    ("fixed_verb_idiom", "ud", "avea loc: nsubj=nuntă; спя: nsubj=_"),
    ("hr_climbed_se", "ud", "moći: nsubj=Ana xcomp=smijati; smijati se: nsubj=Ana"),
    (
        "lemma_case",
        "de",
        "helfen: NP(Nom)=er NP(Dat)=du; helfen: NP(Nom)=er NP(Dat)=du; aufhören: NP(Nom)=er",
    ),
    ("place_relative", "ud", "måla: nsubj=Eva obj=hus; bo: nsubj=hon"),
    ("prep_clause", "ud", "; ".join(["lita: nsubj=jag obl(på)=komma; komma: nsubj=du"] * 2)),
    ("raised_passive_obj", "ud", "sige: nsubj=_ ccomp=synge; synge: nsubj=hun"),
    ("reparandum_clause", "en", "need: NP=I NP=tea"),
    (
        "ro_reflexive_dative",
        "ud",
        "spăla: nsubj=Ana obj=mână" + "; aminti își: nsubj=Ana obj=vară" * 2,
    ),
    (
        "serial_verb",
        "ud",
        "carry: nsubj=Ada obj=yam; come: nsubj=Ada; cook: nsubj=Ada obj=yam;"
        " chop: nsubj=Ada obj=yam",
    ),
    (
        "spacy_clitic_lemma",
        "es",
        "querer: Suj=_ Inf=comprar él; comprar: Suj=_ CD=_; querer: Suj=_ Inf=quejar yo;"
        " quejarse: Suj=_" + "; hablar: Suj=_ CP(de)=libro" * 2,
    ),
    ("sud_repair", "fr", "prendre: Suj=moi Obj=bus"),
    ("sv_deponent", "ud", "andas: nsubj=Anna"),
    ("syncretic_dative", "ud", "scrie: nsubj=Ana iobj(Dat)=fată; scrie: nsubj=Ana iobj(Dat)=el"),
    (
        "typo_marker",
        "en",
        "give: NP=we RP(up)=up; talk: NP=we PP(about)=bee; walk: NP=we PP(into)=town;"
        " overlook: NP=we NP=it",
    ),
    ("urdu_vala", "ud", "لڑنا: nsubj=_; آنا: nsubj=لڑکا"),
    ("welsh_verbnoun", "ud", "bod: nsubj=Siân xcomp=darllen; darllen: nsubj=Siân obj=llyfr"),
]


def stated(clause):
    slots = (
        slot["type"]
        + (f"({slot['marker']})" if slot["marker"] else "")
        + f"={slot['filler'] or '_'}"
        for slot in clause["slots"]
    )
    return f"{clause['lemma']}: {' '.join(slots)}"


@pytest.mark.mostly_long
@pytest.mark.parametrize(("case", "pack", "expected"), CLAUSES, ids=[row[0] for row in CLAUSES])
def test_a_case_gives_the_right_clauses(case, pack, expected):
    scheme = "sud" if case.startswith("sud") else None
    found = records(api.match(pack, CASES / f"{case}.conllu", scheme=scheme))
    assert "; ".join(map(stated, found)) == expected


@pytest.mark.long
@pytest.mark.parametrize("case", [case for case, pack, _ in CLAUSES if pack == "ud"])
def test_a_starter_pack_has_the_headwords_and_fillers_of_ud(case):
    def words(rules):
        found = clauses(rules, case)
        return [(one["lemma"], [slot["filler"] for slot in one["slots"]]) for one in found]

    assert [(lemma, set(fillers)) for lemma, fillers in words("starter")] == [
        (lemma, set(fillers)) for lemma, fillers in words("ud")
    ]


@pytest.mark.parametrize(("language", "lemmas"), [("de", ["sagen"]), ("en", ["love"])])
def test_a_verb_heads_a_clause_only_in_the_packs_language(language, lemmas):
    text = sentence("sagt/VERB/0/root/sagen love/VERB/1/ccomp")
    tagged = text.replace("root\t_\t_", "root\t_\tLang=de").replace(
        "ccomp\t_\t_", "ccomp\t_\tLang=en"
    )
    rules = write("own.rules", f"language {language}\nimport ud")
    assert api.match(rules, write("c.conllu", tagged))["lemma"].tolist() == lemmas
