"""Small corpora and packs, written in a line or two."""

import re
from pathlib import Path

from lexc import api

REPOSITORY = Path(__file__).parent.parent


def sentence(words, sent_id=None):
    """Make CoNLL-U of `form/UPOS/head/relation[/lemma[/features]]` items."""
    lines = [f"# sent_id = {sent_id}"] if sent_id else []
    for number, word in enumerate(words.split(), start=1):
        form, upos, head, relation, *rest = word.split("/")
        lemma, features = [*rest, *(form.lower(), "_")[len(rest) :]]
        lines.append(f"{number}\t{form}\t{lemma}\t{upos}\t_\t{features}\t{head}\t{relation}\t_\t_")
    return "\n".join(lines) + "\n\n"


def clause(verb, *dependents, times=1):
    """Make sentences of a verb with dependents such as `obj`, `obj=cake` or `obl:to`."""
    made = []
    for number in range(times):
        words = [f"{verb}/VERB/0/root"]
        for dependent in dependents:
            relation, marker, noun = re.fullmatch(r"(\w+)(?::(\w+))?(?:=(.+))?", dependent).groups()
            words.append(f"{noun or f'{relation}{number}'}/NOUN/1/{relation}")
            if marker:
                words.append(f"{marker}/ADP/{len(words)}/case")
        made.append(sentence(" ".join(words)))
    return "".join(made)


def write(name, *texts):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(texts).encode())
    return path


def pack(text, name="test.rules"):
    """Write rules over UD's labels, with every VERB for a predicate unless they have their own."""
    predicate = "" if "predicate " in text else "predicate verb { v [upos=VERB] }\n"
    return write(name, f"import ud/scheme\n{predicate}{text}\n")


def frames(rules, *sentences):
    return api.match(pack(rules), write("corpus.conllu", *sentences))["frame"].tolist()


def counts(lexicon, all=False):
    return {(e["lemma"], e["frame"]): e["count"] for e in records(api.entries(lexicon, all=all))}


def records(frame):
    return frame.to_dict("records")
