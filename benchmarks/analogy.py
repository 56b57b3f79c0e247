"""The second and third studies of Hsiao and Michaelis.

    python benchmarks/analogy.py dative DAIS.csv CORPUS...
    python benchmarks/analogy.py locative CORPUS CORPUS...

`dative` stores *give* from the corpora, and labels DAIS's other alternating verbs. `locative` takes
*put* with a place from one corpus and *cover* or *fill* with *with* from another, for every two,
and labels 100 templated sentences with *spray*. The test sentences are parsed with spaCy.
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from lexc import api
from lexc.analogy.scores import Combined
from lexc.analogy.verb_tokens import Describer
from lexc.encoder.embeddings import DEFAULT_LAYER, DEFAULT_MODEL, Encoder
from lexc.encoder.exemplars import cosine_scores
from lexc.match.label_schemes import bundled_rules

DATIVES = {
    "DOsentence": "<NP1:Agent, NP2:Recipient, NP3:Theme>",
    "PDsentence": "<NP1:Agent, NP2:Theme, PP:Recipient>",
}
SPRAYERS = ["She", "The boy", "A farmer", "They", "The workers"]
SPRAYED = [
    *[("paint", "the wall"), ("water", "the plants"), ("perfume", "her wrists")],
    *[("oil", "the pan"), ("foam", "the fire"), ("poison", "the weeds"), ("mud", "the car")],
    *[("champagne", "the crowd"), ("varnish", "the table"), ("disinfectant", "the floor")],
]
MOTION, APPLICATIVE = "caused motion", "applicative"
EXEMPLARS = 50
SCRATCH = tempfile.TemporaryDirectory()


def parsed(sentences: list[str]) -> Path:
    text, output = Path(SCRATCH.name, "text.txt"), Path(SCRATCH.name, "test.conllu")
    text.write_text("".join(f"{sentence}.\n" for sentence in sentences), encoding="utf-8")
    api.parse(text, output, parser="spacy:en_core_web_sm", one_per_line=True)
    return output


def dative(dais: str, *corpora: str) -> None:
    pairs = pd.read_csv(dais).query("classification == 'alternating'")
    tests = pairs[~pairs["DOsentence"].str.contains(" gave ")].melt(value_vars=list(DATIVES))
    test, space = parsed(tests["value"].tolist()), Path(SCRATCH.name, "space")
    print(api.prototypes(space, "en", corpora, verbs=["give"], report=False).space.manifest)
    for method in ("combined", "cosine"):
        found = api.annotate(space, test, method, top=99).query("id == 2")
        wanted = tests["variable"].map(DATIVES).to_numpy()[found["sent_id"].astype(int) - 1]
        labels = [[candidate["label"] for candidate in own] for own in found["candidates"]]
        of_all = [own[0] for own in labels] == wanted
        of_two = [next(x for x in own if x in DATIVES.values()) for own in labels] == wanted
        print(f"{method:9} {len(found)} of {len(tests)} sentences have a verb", end="; ")
        print(f"of all structures {of_all.mean():.1%}, of the two {of_two.mean():.1%}")


def described(corpus: str | Path) -> pl.DataFrame:
    describer = Describer(bundled_rules("en"))
    found = pl.concat(api.open_corpus(corpus).shards(describer.columns).map(describer))
    return found.with_columns(source=pl.lit(str(corpus)), origin=pl.lit("labelled"))


def locative(*corpora: str) -> None:
    encoder, cases = Encoder(DEFAULT_MODEL, DEFAULT_LAYER), list(product(SPRAYERS, SPRAYED))
    sentences = [f"{who} sprayed {what} onto {where}" for who, (what, where) in cases]
    sentences += [f"{who} sprayed {where} with {what}" for who, (what, where) in cases]
    tests = encoder.with_vectors(described(parsed(sentences)).filter(lemma="spray"))
    is_motion = tests["sent_id"].cast(int).to_numpy() <= len(cases)
    kinds = {
        MOTION: (["put", "place"], "in|on|into|onto"),
        APPLICATIVE: (["cover", "fill"], "with"),
    }
    exemplars = {}
    for corpus in corpora:
        verbs = described(corpus)
        for label, (lemmas, markers) in kinds.items():
            framed = pl.col("cues").list.eval(
                pl.element().str.contains(rf"^frame NP V NP PP\(({markers})\)$")
            )
            own = verbs.filter(pl.col("lemma").is_in(lemmas), framed.list.any()).sort(
                "words_digest"
            )
            embedded = encoder.with_vectors(own.head(EXEMPLARS))
            exemplars[corpus, label] = embedded.with_columns(label=pl.lit(label))
            print(Path(corpus).name, label, len(exemplars[corpus, label]))
    rows = []
    for first, second in product(corpora, repeat=2):
        both = pl.concat([exemplars[first, MOTION], exemplars[second, APPLICATIVE]])
        bare = both.with_columns(pl.col("cues").list.head(0))
        none = np.zeros((0, both["vector"].arr.len()[0]), np.float32)
        scores = {
            "cosine": cosine_scores(both, tests, by_verb=False),
            "embedding": Combined.fit(bare, none).scores(tests),
            "corrected": Combined.fit(bare).scores(tests),
            "with cues, uncorrected": Combined.fit(both, none).scores(tests),
            "combined": Combined.fit(both).scores(tests),
        }
        right = {name: (own.argmax(1) == is_motion).mean() for name, own in scores.items()}
        rows.append({"one source": first == second, **right})
    print(len(tests), "sentences")
    print(pd.DataFrame(rows).groupby("one source").agg(["mean", "min"]).T.round(3))


if __name__ == "__main__":
    {"dative": dative, "locative": locative}[sys.argv[1]](*sys.argv[2:])
