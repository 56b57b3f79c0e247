"""Small corpora and packs, written in a line or two."""

import base64
import gzip
import json
import re
from pathlib import Path

from lexc import api
from lexc.senses.extension import Senses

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


def report_data(folder, name):
    """Read one of a report's data files, with its tables as records."""
    script = Path(folder, "data", f"{name}.data.js").read_text("ascii")
    values = json.loads(gzip.decompress(base64.b64decode(script.split('"')[3])))
    for key, value in values.items():
        if isinstance(value, dict) and (columns := value.get("columns")):
            rows = zip(*columns.values(), strict=True)
            values[key] = [dict(zip(columns, row, strict=True)) for row in rows]
    return values


def on_page(folder, lemma, table):
    """The rows of a table that a report's page for this word is drawn from."""
    part = sum(first <= lemma for first in report_data(folder, "verbs")["firsts"]) - 1
    return [row for row in report_data(folder, f"verbs-{part}")[table] if row["lemma"] == lemma]


def records(frame):
    return frame.to_dict("records")


def verbs_judged(monkeypatch):
    """Return a list that gets each verb whose senses are worked out from now on."""
    judged = []
    judge = Senses.judge

    def recording(self, listed, reader):
        judged.extend(listed["lemma"].unique())
        return judge(self, listed, reader)

    monkeypatch.setattr(Senses, "judge", recording)
    return judged
