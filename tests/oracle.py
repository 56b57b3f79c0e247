"""A slow, obvious matcher, and the random trees and patterns that it is compared on.

It shares nothing with the compiler. A pattern is a list of tuples, which `render` writes as rules.
"""

import re
from itertools import count, product

TAGS = ["VERB", "NOUN", "ADP"]
LEMMAS = ["a", "b", "ab"]
RELATIONS = ["obj", "obl", "obl:arg", "conj"]
CASES = [None, "Acc", "Dat", "Acc,Dat"]


def cases(word):
    return set((word["case"] or "").split(",")) - {""}


def above(words, word):
    while word := words[word]["head"]:
        yield word


NODE_TESTS = {
    "upos=VERB": lambda word: word["upos"] == "VERB",
    "upos=NOUN|ADP": lambda word: word["upos"] != "VERB",
    "lemma!=a": lambda word: word["lemma"] != "a",
    "lemma in {a, b}": lambda word: word["lemma"] != "ab",
    "lemma not in {b}": lambda word: word["lemma"] != "b",
    "lemma ~ /a.?/": lambda word: word["lemma"] != "b",
    "form !~ /B/": lambda word: word["lemma"] != "b",
    "lower=ab": lambda word: word["lemma"] == "ab",
    "deprel=obl:*": lambda word: word["relation"].startswith("obl"),
    "Case": lambda word: bool(cases(word)),
    "!Case": lambda word: not cases(word),
    "Case=Dat": lambda word: "Dat" in cases(word),
    "Case!=Acc": lambda word: "Acc" not in cases(word),
}


def child(relations):
    return lambda w, x, y: w[y]["head"] == x and re.fullmatch(relations, w[y]["relation"])


PAIR_TESTS = {
    "{} -> {}": child(".*"),
    "{} -[obl]-> {}": child("obl"),
    "{} -[obl:*|obj]-> {}": child("ob.*"),
    "{} -[^conj]-> {}": child("ob.*"),
    "{} ->> {}": lambda w, x, y: x in above(w, y),
    "{} => {}": lambda w, x, y: x in dict(w[y]["enhanced"]),
    "{} =[obj]=> {}": lambda w, x, y: (x, "obj") in w[y]["enhanced"],
    "{} << {}": lambda w, x, y: x < y,
    "{} < {}": lambda w, x, y: x + 1 == y,
    "conjunct({}, {})": lambda w, x, y: (
        x in above(w, y)
        and all(w[n]["relation"] == "conj" for n in (y, *above(w, y)) if x in above(w, n))
    ),
}
COMPARISONS = {
    "{} [lemma={}.lemma]": lambda w, x, y: w[x]["lemma"] == w[y]["lemma"],
    "{} [upos!={}.upos]": lambda w, x, y: w[x]["upos"] != w[y]["upos"],
    "{} [Case={}.Case]": lambda w, x, y: cases(w[x]) & cases(w[y]),
    "({}.lemma, {}.upos) in {{(a, NOUN), ({{a, b}}, VERB)}}": lambda w, x, y: (
        (w[x]["lemma"], w[y]["upos"]) in {("a", "NOUN"), ("a", "VERB"), ("b", "VERB")}
    ),
}
PRELUDE = """
pattern conjunct(a, b) { either { a -[conj]-> b } or { a -[conj]-> c; conjunct(c, b) } }
"""


def random_tree(random):
    ids = list(range(1, random.randint(1, 7) + 1))
    attached = random.sample(ids, len(ids))
    words = {}
    for place, word in enumerate(attached):
        words[word] = {
            "head": random.choice(attached[:place]) if place else 0,
            "relation": random.choice(RELATIONS) if place else "root",
            "upos": random.choice(TAGS),
            "lemma": random.choice(LEMMAS),
            "case": random.choice(CASES),
            "enhanced": [
                (head, random.choice(RELATIONS))
                for head in ids
                if head != word and random.random() < 0.2
            ],
        }
    return words


def conllu(words, sent_id):
    lines = [f"# sent_id = {sent_id}"]
    for number, w in sorted(words.items()):
        features = f"Case={w['case']}" if w["case"] else "_"
        enhanced = "|".join(f"{head}:{relation}" for head, relation in w["enhanced"]) or "_"
        fields = [number, w["lemma"].upper(), w["lemma"], w["upos"], "_", features]
        lines.append("\t".join(map(str, [*fields, w["head"], w["relation"], enhanced, "_"])))
    return "\n".join(lines) + "\n\n"


def random_pattern(random):
    names = (f"n{number}" for number in count())

    def edge(known, new):
        return random.choice(list(PAIR_TESTS)), *random.sample([random.choice(known), new], 2)

    def block(known, depth, filler=False):
        known, clauses = list(known), []
        if filler and random.random() < 0.3:
            branches = [block(known, depth + 1, filler=True) for _ in range(2)]
            clauses.append((random.choice(["either", "first"]), branches))
            known.append("arg")
        elif filler:
            clauses.append(edge(known, "arg"))
            known.append("arg")
        for _ in range(random.randint(not clauses, 3 - min(depth, 2))):
            kind = random.choice(["node", "edge", "edge", "blank", "pair", "nested", "nested"])
            if kind == "edge" and len(known) < 4:
                clauses.append(edge(known, new := next(names)))
                known.append(new)
            elif kind == "blank":
                clauses.append(edge(known, "_"))
            elif kind == "pair" and len(known) > 1:
                test = random.choice([*PAIR_TESTS, *COMPARISONS])
                clauses.append((test, *random.sample(known, 2)))
            elif kind == "nested" and depth < 2:
                word = random.choice(["with", "without", "maybe", "either", "first"])
                width = 2 if word in ("either", "first") else 1
                clauses.append((word, [block(known, depth + 1) for _ in range(width)]))
            else:
                clauses.append((random.choice(list(NODE_TESTS)), random.choice(known)))
        return clauses

    return block(["v"], 0, filler=True)


def render(clauses):
    def one(test, *parts):
        if test in NODE_TESTS:
            return f"{parts[0]} [{test}]"
        if "{}" in test:
            return test.format(*parts)
        return f"{test} " + (" or " if test == "either" else " else ").join(map(render, parts[0]))

    return "{ " + "; ".join(one(*clause) for clause in clauses) + " }"


def matches(clauses, words, bound):
    found = [bound]
    for clause in sorted(clauses, key=lambda clause: clause[0] in ("with", "without")):
        found = [longer for shorter in found for longer in extended(clause, words, shorter)]
    return found


def extended(clause, words, bound):
    test, *parts = clause
    if test in NODE_TESTS:
        return [bound] if NODE_TESTS[test](words[bound[parts[0]]]) else []
    if "{}" in test:
        holds = (PAIR_TESTS | COMPARISONS)[test]
        free = [word for word in words if word not in bound.values()]
        choices = [words if n == "_" else [bound[n]] if n in bound else free for n in parts]
        return [
            bound | {name: word for name, word in zip(parts, pair, strict=True) if name != "_"}
            for pair in product(*choices)
            if holds(words, *pair)
        ]
    branches = [matches(branch, words, bound) for branch in parts[0]]
    if test in ("with", "without"):
        return [bound] if bool(branches[0]) == (test == "with") else []
    if test == "either":
        return [match for branch in branches for match in branch]
    return next(filter(None, branches), [bound] if test == "maybe" else [])
