"""Two people edit one lexicon through git, and nobody's work is lost or misapplied."""

import json
import os
import random
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from helpers import clause, counts, pack, records, write
from lexc import api
from lexc.errors import LexcError
from lexc.lexicon.draft import Draft

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

STORIES = int(os.environ.get("LEXC_STORIES", "6"))
RULES = """
order subject V object oblique
filter none
slot subject as NP { v -[nsubj]-> arg }
slot object as NP { v -[obj]-> arg }
slot oblique as PP { v -[obl]-> arg -[case]-> p } marker p.lemma
"""
ON, WITH, PLAIN = "NP V NP PP(on)", "NP V NP PP(with)", "NP V NP"
ALL_BUT_ONE = 'slot oblique "goal" as GOAL { v -[obl]-> arg [lemma!=obl0] -[case]-> [lemma=on] }'
SWAPPED = "".join(
    f'slot oblique "{a}" as PP {{ v -[obl]-> arg -[case]-> [lemma={a}] }} marker "{b}"\n'
    for a, b in (("on", "with"), ("with", "on"))
)


class Person:
    """Someone with a clone, who commits what the manual says to."""

    def __init__(self, name):
        self.name = name
        self.lexicon = f"{name}/out"

    def git(self, *arguments, check=True):
        signature = (
            "-c",
            "user.name=a",
            "-c",
            "user.email=a@example.org",
            "-c",
            "commit.gpgsign=0",
        )
        command = ["git", "-C", self.name, *signature, *arguments]
        return subprocess.run(command, check=check, capture_output=True).returncode

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "work")

    def pull(self, other, *options, check=True):
        other.commit()
        self.commit()
        return self.git(
            "pull", "--no-rebase", "--no-edit", *options, f"../{other.name}", check=check
        )

    def use(self, rules):
        pack(rules, f"{self.name}/test.rules")

    def build(self):
        return api.build(output=self.lexicon, report=False)

    def decide(self, frame, decision):
        api.decide(self.lexicon, "spray", frame, decision, reviewer=self.name)

    def gloss(self, frame, gloss):
        api.edit(self.lexicon, "spray", frame, gloss=gloss, reviewer=self.name)

    def said(self, field):
        return {verdict.frame: getattr(verdict, field) for verdict in api.verdicts(self.lexicon)}

    def log(self):
        path = Path(self.lexicon, "edits/log.jsonl")
        return path.read_text("utf-8").splitlines() if path.exists() else []


def started(rules=RULES, corpus=None, prepare=lambda anna: None):
    anna, ben = Person("anna"), Person("ben")
    sprays = [
        clause("spray", "nsubj", "obj", *more, times=times)
        for *more, times in (("obl:on", 20), ("obl:with", 3), (2,))
    ]
    write("anna/c.conllu", corpus or "".join(sprays))
    write("anna/.gitignore", "*/v[0-9]*/\n*/store/\n*/report/\n*/.lock\n")
    anna.use(rules)
    api.build("anna/test.rules", "anna/c.conllu", anna.lexicon, report=False)
    prepare(anna)
    anna.git("init", "-b", "main")
    anna.commit()
    anna.git("clone", ".", "../ben")
    ben.build()
    return anna, ben


@pytest.mark.long
def test_a_reject_of_one_clause_is_not_taken_for_the_twenty_that_it_was_among():
    anna, ben = started()
    anna.use(ALL_BUT_ONE + RULES)
    anna.build()
    anna.decide(ON, "reject")
    ben.pull(anna)
    assert ben.build().verdicts_to_review == []
    assert counts(ben.lexicon)["spray", "NP V NP GOAL"] == 19
    assert ("spray", ON) not in counts(ben.lexicon)
    ben.use(RULES)
    (doubted,) = ben.build().verdicts_to_review
    assert "an earlier reject is not applied" in doubted.review
    assert counts(ben.lexicon)["spray", ON] == 20


@pytest.mark.long
def test_nor_is_one_that_was_written_into_the_recipe():
    anna, ben = started()
    anna.use(ALL_BUT_ONE + RULES)
    recipe = Path(anna.lexicon, "lexicon.toml")
    line = f'verdicts = [{{ lemma = "spray", frame = "{ON}", decision = "reject" }}]\n'
    write(recipe, recipe.read_text(), line)
    ben.pull(anna)
    ben.decide(WITH, "accept")
    ben.build()
    assert set(counts(ben.lexicon)) == {("spray", f) for f in ("NP V NP GOAL", WITH, PLAIN)}


@pytest.mark.parametrize("attributes", ["", "*.png binary", "lexicon.toml merge=union\r\n"])
@pytest.mark.long
def test_a_merge_keeps_withdrawals_and_corrections(attributes):
    def prepare(anna):
        write("anna/out/.gitattributes", attributes)
        anna.decide(ON, "reject")
        anna.gloss(WITH, "WRONG")

    anna, ben = started(prepare=prepare)
    anna.decide(ON, None)
    anna.gloss(WITH, "right")
    ben.decide(PLAIN, "accept")
    ben.decide(WITH, "accept")
    ben.pull(anna)
    assert ben.build().verdicts_to_review == []
    assert ben.said("decision") == {PLAIN: "accept", WITH: "accept"}
    assert ben.said("gloss")[WITH] == "right"

    for person in (anna, ben):
        recipe = Path(person.lexicon, "lexicon.toml")
        write(recipe, recipe.read_text(), f'title = "{person.name}"\n')
    assert ben.pull(anna, check=False) == 1
    with pytest.raises(LexcError, match=r"lexicon.toml:\d+: two people have changed this"):
        ben.build()


@pytest.mark.long
def test_edits_that_did_not_see_each_other_are_a_conflict_until_one_sees_both():
    anna, ben = started(prepare=lambda anna: anna.gloss(ON, "old"))
    anna.gloss(ON, "")
    ben.gloss(ON, "new")
    anna.decide(WITH, "accept")
    ben.decide(WITH, "reject")
    ben.pull(anna)
    assert [verdict.unsettled for verdict in ben.build().verdicts_to_review] == [
        ("gloss",),
        ("verdict",),
    ]
    assert (ben.said("gloss")[ON], ben.said("decision")[WITH]) == ("old", None)
    ben.gloss(ON, "new")
    ben.decide(WITH, "accept")
    anna.pull(ben)
    assert anna.build().verdicts_to_review == []
    assert (anna.said("gloss")[ON], anna.said("decision")[WITH]) == ("new", "accept")


@pytest.mark.long
def test_answers_merge_and_a_changed_one_stays_changed():
    def answer(person, marker, is_argument):
        api.teacher(person.lexicon).record([({"verb": "spray", "marker": marker}, is_argument)])

    corpus = "".join(clause("spray", f"obl:{marker}") for marker in ("at", "on", "with"))
    anna, ben = started("import ud", corpus, lambda anna: answer(anna, "on", True))
    answer(anna, "on", False)
    answer(ben, "with", True)
    ben.pull(anna)
    ben.build()
    answers = api.teacher(ben.lexicon).answers()
    assert dict(answers.select("marker", "answer").rows()) == {"on": False, "with": True}
    logged = [(edit["marker"], edit["value"]) for edit in map(json.loads, ben.log())]
    assert sorted(logged) == [("on", "adjunct"), ("on", "argument"), ("with", "argument")]


# These keep each entry's clauses together, and so each is known by its count.
RENAMINGS = [RULES, SWAPPED + RULES, RULES.replace("as PP", "as OBL")]
REGROUPINGS = [ALL_BUT_ONE + RULES, RULES.replace(" marker p.lemma", "")]


class Story:
    """Random work by two people, beside a model of which edits each has seen."""

    def __init__(self, seed, monkeypatch):
        self.chance = random.Random(seed)
        self.monkeypatch = monkeypatch
        self.people = started()
        # For each edit, its entry's count and part, its value, and the edits that it saw.
        self.edits = []
        self.known = {person: set() for person in self.people}

    def step(self):
        person, other = self.chance.sample(self.people, 2)
        actions = [self.edit] * 6 + [self.change_rules, self.try_a_rule, self.clone, self.kill]
        action = self.chance.choice([*actions, None, None])
        if action:
            action(person)
        else:
            self.pull(person, other)

    def edit(self, person):
        entry = self.chance.choice(records(api.entries(person.lexicon, all=True)))
        part = self.chance.choice(["decision", "gloss"])
        question = entry["count"], part
        values = ["accept", "reject"] if part == "decision" else ["one", "two", "three"]
        if any(value for _, value, _ in self.live(self.known[person], question)):
            values.append(None)
        value = self.chance.choice(values)
        before = person.log()
        if part == "decision":
            person.decide(entry["frame"], value)
        else:
            person.gloss(entry["frame"], value or "")
        assert person.log()[: len(before)] == before
        if person.log() != before:
            # Whoever agrees with an edit leaves it standing.
            seen = {n for n in self.known[person] if self.edits[n][1] != value}
            self.known[person].add(len(self.edits))
            self.edits.append((question, value, seen))

    def live(self, known, question):
        on_it = [number for number in known if self.edits[number][0] == question]
        seen = {earlier for number in on_it for earlier in self.edits[number][2]}
        return [self.edits[number] for number in on_it if number not in seen]

    def change_rules(self, person):
        person.use(self.chance.choice(RENAMINGS))
        if self.chance.random() < 0.7:
            self.build(person)

    def try_a_rule(self, person):
        for rules in (REGROUPINGS, RENAMINGS):
            person.use(self.chance.choice(rules))
            self.build(person)

    def clone(self, person):
        person.commit()
        person.git("clean", "-dfX")
        self.build(person)

    def kill(self, person):
        def killed(*_):
            raise KeyboardInterrupt

        person.use(self.chance.choice(RENAMINGS + REGROUPINGS))
        with self.monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(Draft, "publish", killed)
            person.build()
        person.use(self.chance.choice(RENAMINGS))

    def build(self, person):
        before = person.log()
        built = person.build()
        assert person.log() == before
        return built

    def pull(self, person, other):
        person.pull(other, "-X", "theirs")
        self.known[person] |= self.known[other]


@pytest.mark.filterwarnings("ignore:.*is rejected")
@pytest.mark.mostly_long
@pytest.mark.parametrize(("seed", "steps"), [(0, 8), *((seed, 30) for seed in range(STORIES))])
def test_every_edit_is_in_force_superseded_or_a_listed_conflict(seed, steps, monkeypatch):
    story = Story(seed, monkeypatch)
    for _ in range(steps):
        story.step()
    anna, ben = story.people
    story.pull(anna, ben)
    story.pull(ben, anna)
    listed = {verdict.frame: verdict for verdict in story.build(anna).verdicts_to_review}
    story.build(ben)
    assert api.verdicts(anna.lexicon) == api.verdicts(ben.lexicon)
    entries = api.entries(anna.lexicon, all=True)
    assert entries.equals(api.entries(ben.lexicon, all=True))

    for entry in records(entries):
        for part, column in (("decision", "verdict"), ("gloss", "gloss")):
            live = story.live(story.known[anna], (entry["count"], part))
            values = {value for _, value, _ in live}
            verdict = listed.get(entry["frame"])
            if verdict and column in verdict.unsettled:
                assert len(values) > 1
                assert all(f": {value}" in verdict.review for value in values - {None})
            else:
                assert {anna.said(part).get(entry["frame"])} == (values - {None} or {None})
