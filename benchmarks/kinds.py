"""Make the English table of kinds, fit an encoder's reader of kinds, and score the guesses.

    python benchmarks/kinds.py table SEMCOR
    python benchmarks/kinds.py fit SEMCOR MODEL NAME
    python benchmarks/kinds.py score LABELS PACK CORPUS... [--embeddings MODEL]

SEMCOR is the unpacked folder. LABELS is a table of `sent_id`, `id` and `kind`. Scores count places
and animals as things, and events as abstract.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from lexc import api
from lexc.encoder.embeddings import Encoder
from lexc.encoder.readers import Reader, probe_of
from lexc.valency.fillers import PERSON
from lexc.valency.kinds import TASK

# WordNet's files of nouns, by their numbers. The others are abstract.
FILES = {
    **{18: "person", 14: "group", 5: "animal", 15: "place", 28: "time"},
    **dict.fromkeys((4, 11, 19, 22), "event"),
    **dict.fromkeys((6, 8, 13, 17, 20, 27), "thing"),
}
# File 3 has the most general nouns, which also stand for names.
TOPS = {
    **dict.fromkeys(("person", "individual", "someone", "human", "soul"), "person"),
    **dict.fromkeys(("object", "food", "substance", "matter", "plant", "cell"), "thing"),
    **dict.fromkeys(("animal", "creature", "beast"), "animal"),
    **{"group": "group", "location": "place", "time": "time", "event": "event"},
}
COARSE = {"place": "thing", "animal": "thing", "event": "abstract"}
SENTENCES = 6000
TOKENS_OF_A_NOUN = 8
USUAL = 0.6


def semcor(folder):
    """Yield each sentence's words, and the id, lemma, kind and tag of its nouns."""
    for file in sorted(Path(folder).glob("brown[12]/tagfiles/*")):
        for sentence in file.read_text().split("</s>")[:-1]:
            words = []
            nouns = []
            for fields, text in re.findall(r"<(?:wf|punc)([^>]*)>([^<]*)<", sentence):
                words += text.replace("``", '"').replace("''", '"').split("_")
                noun = re.search(r"pos=(\S+) lemma=(\S+) wnsn=\S+ lexsn=1:(\d\d)", fields)
                if noun:
                    tag, lemma, number = noun.groups()
                    kind = TOPS.get(lemma) if number == "03" else FILES.get(int(number), "abstract")
                    nouns += [(len(words), lemma, kind, tag)] if kind else []
            yield tuple(words), nouns


def table(options):
    counts = defaultdict(Counter)
    for _, nouns in semcor(options.semcor):
        for _, lemma, kind, tag in nouns:
            if tag in ("NN", "NNS") and lemma.isalpha():
                counts[lemma][kind] += 1
    lines = ["noun\tkind"]
    for lemma, kinds in sorted(counts.items()):
        ((kind, count),) = kinds.most_common(1)
        if count >= USUAL * kinds.total():
            lines.append(f"{lemma}\t{kind}")
    Path("rules/en/kinds.tsv").write_text("\n".join(lines) + "\n")


def fit(options):
    sentences = [
        found for found in semcor(options.semcor) if len(found[1]) >= 2 and len(found[0]) < 30
    ]
    random.Random(0).shuffle(sentences)
    seen = Counter()
    rows = []
    for words, nouns in sentences[:SENTENCES]:
        for word_id, _, kind, _ in nouns:
            word = words[word_id - 1].lower()
            seen[word] += 1
            if seen[word] <= TOKENS_OF_A_NOUN:
                rows.append(((words, word_id), kind))
    tokens, kinds = zip(*rows, strict=True)
    encoder = Encoder(options.model)
    vectors = encoder.embed(tokens)[0]
    mean = vectors.mean(0)
    scale = vectors.std(0)
    model = LogisticRegression(C=0.003, max_iter=500).fit((vectors - mean) / scale, kinds)
    weights = np.float32(model.coef_ / scale).T
    reader = Reader(probe_of(encoder), model.classes_, mean, weights, np.float32(model.intercept_))
    reader.save(TASK, options.name)
    print(f"Fitted to {len(tokens):,} nouns")


def score(options):
    with TemporaryDirectory() as folder:
        api.build(
            options.pack, options.corpora, folder, embeddings=options.embeddings, report=False
        )
        slots = api.annotate.polars(folder, options.corpora).select("sent_id", "slots")
    found = slots.explode("slots").unnest("slots").select("sent_id", "id", guess="kind")
    labels = pl.read_csv(options.labels, separator="\t", schema_overrides={"id": pl.Int32})
    both = labels.join(found.unique(), ["sent_id", "id"])
    both = both.with_columns(pl.col("kind", "guess").replace(COARSE).fill_null(""))
    is_person, is_guessed = (both[name] == PERSON for name in ("kind", "guess"))
    hits = (is_person & is_guessed).sum()
    print(f"{len(both)} nouns, {(both['kind'] == both['guess']).mean():.1%} right")
    print(f"{is_person.sum()} persons: precision {hits / max(1, is_guessed.sum()):.2f},", end=" ")
    print(f"F {2 * hits / (is_person.sum() + is_guessed.sum()):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    commands = parser.add_subparsers(required=True)
    for command, names in ((table, "semcor"), (fit, "semcor model name"), (score, "labels pack")):
        arguments = commands.add_parser(command.__name__)
        arguments.set_defaults(run=command)
        for name in names.split():
            arguments.add_argument(name)
    arguments.add_argument("corpora", nargs="+")
    arguments.add_argument("--embeddings")
    given = parser.parse_args()
    given.run(given)
