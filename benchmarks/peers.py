"""The task of frames.rules in other tools: python benchmarks/peers.py NAME CORPUS.conllu"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

CORE = ("nsubj", "obj", "iobj", "ccomp", "xcomp")
# A verb's lemma, and its slots.
Clauses = Iterator[tuple[str, Iterable[str]]]


def with_conllu(path: str) -> Clauses:
    import conllu

    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        for sentence in conllu.parse_incr(file):
            words = [word for word in sentence if isinstance(word["id"], int)]
            cases = {w["head"]: w["lemma"] for w in reversed(words) if w["deprel"] == "case"}
            slots = defaultdict(list)
            for word in words:
                if word["deprel"] in CORE:
                    slots[word["head"]].append(word["deprel"])
                elif word["deprel"] == "obl" and word["id"] in cases:
                    slots[word["head"]].append(f"obl:{cases[word['id']]}")
            yield from ((w["lemma"], slots[w["id"]]) for w in words if w["upos"] == "VERB")


def with_udapi(path: str) -> Clauses:
    from udapi.block.read.conllu import Conllu

    reader = Conllu(files=path)
    reader.next_filehandle()
    while tree := reader.read_tree():
        for verb in (node for node in tree.descendants if node.upos == "VERB"):
            slots = [child.deprel for child in verb.children if child.deprel in CORE]
            for child in (child for child in verb.children if child.deprel == "obl"):
                slots += [f"obl:{p.lemma}" for p in child.children if p.deprel == "case"][:1]
            yield verb.lemma, slots


def blocks(path: str) -> Iterator[list[list[str]]]:
    words = []
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        for line in file:
            if line == "\n":
                yield words
                words = []
            elif (fields := line.split("\t"))[0].isdigit():
                words.append(fields)


def with_spacy(path: str) -> Clauses:
    from spacy.matcher import DependencyMatcher
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    def child(head: str, name: str, relations: Iterable[str]) -> dict:
        test = {"DEP": {"IN": list(relations)}}
        return {"LEFT_ID": head, "REL_OP": ">", "RIGHT_ID": name, "RIGHT_ATTRS": test}

    verb, matcher = (
        {"RIGHT_ID": "v", "RIGHT_ATTRS": {"POS": "VERB"}},
        DependencyMatcher(vocab := Vocab()),
    )
    matcher.add(
        "slot",
        [
            [verb, child("v", "n", CORE)],
            [verb, child("v", "n", ["obl"]), child("n", "p", ["case"])],
        ],
    )
    for words in blocks(path):
        ids, forms, lemmas, tags, _, _, heads, relations = list(zip(*words, strict=True))[:8]
        heads = [(int(head) or int(own)) - 1 for head, own in zip(heads, ids, strict=True)]
        doc = Doc(
            vocab,
            list(forms),
            lemmas=list(lemmas),
            pos=list(tags),
            heads=heads,
            deps=list(relations),
        )
        slots = defaultdict(dict)
        for v, n, *p in sorted(found for _, found in matcher(doc)):
            slots[v].setdefault(n, f"obl:{lemmas[p[0]]}" if p else relations[n])
        yield from ((lemmas[v], slots[v].values()) for v, tag in enumerate(tags) if tag == "VERB")


def with_treesearch(path: str) -> Clauses:
    """It needs Python 3.12, and a corpus whose DEPS are blank."""
    import treesearch

    for tree, match in treesearch.search(path, 'MATCH { V [upos="VERB"]; }'):
        verb, slots = tree.word(match["V"]), []
        # In 0.3.1, children() runs past the end of some sentences.
        for child in map(tree.word, verb.children_ids):
            if (relation := child.deprel) in CORE:
                slots.append(relation)
            elif relation == "obl":
                below = map(tree.word, child.children_ids)
                slots += [f"obl:{p.lemma}" for p in below if p.deprel == "case"][:1]
        yield verb.lemma, slots


if __name__ == "__main__":
    clauses = globals()[f"with_{sys.argv[1]}"](sys.argv[2])
    counts = Counter((lemma, " ".join(sorted(slots)) or "-") for lemma, slots in clauses)
    for key, count in counts.items():
        print(*key, count, sep="\t")
