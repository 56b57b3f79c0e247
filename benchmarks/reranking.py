"""Measure `lexc rerank` on a treebank that the lexicon was not built from.

    python benchmarks/reranking.py LEXICON TEST.conllu MODEL...

The candidates are the spaCy models' parses of the gold words, in the order given; and then the five
best of the first model's beam. Scores are labelled attachment, and the share of gold clauses whose
frame is found.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import spacy
from spacy.tokens import Doc
from xopen import xopen

from lexc import api
from lexc.corpus.spacy_parser import spacy_sentences
from lexc.corpus.text_parser import Mode

BEAM, BEST = 16, 5


def sentences(text: str) -> list[tuple[str, list[list[str]]]]:
    found = []
    for block in text.strip().split("\n\n"):
        lines = block.split("\n")
        name = next(line.split(" = ")[1] for line in lines if line.startswith("# sent_id"))
        found.append((name, [line.split("\t") for line in lines if line.split("\t")[0].isdigit()]))
    return found


def write_beam(model: str, gold: list, path: Path) -> None:
    """Write the n best with their log probabilities, converted to UD."""
    nlp = spacy.load(model, exclude=["ner"])
    parser, blocks, scores = nlp.get_pipe("parser"), [], []
    for name, words in gold:
        starts = [number == 0 for number in range(len(words))]
        doc = nlp(
            Doc(nlp.vocab, [word[1] for word in words], sent_starts=starts), disable=["parser"]
        )
        (beam,) = parser.beam_parse([doc], beam_width=BEAM)
        trees: dict[tuple, float] = {}
        for probability, arcs in parser.moves.get_beam_parses(beam):
            trees[tuple(sorted(arcs))] = trees.get(tuple(sorted(arcs)), 0) + probability
        for arcs in sorted(trees, key=trees.get, reverse=True)[:BEST]:
            tree = doc.copy()
            for word in tree:
                word.dep_ = "ROOT"
            for head, child, label in arcs:
                tree[child].head, tree[child].dep_ = tree[head], label.partition("||")[0]
            blocks.append(f"# sent_id = {name}\n{spacy_sentences([tree], Mode.WORDS)[0][0]}\n\n")
            scores.append(np.log(trees[arcs] + 1e-30))
    path.write_text("".join(blocks), encoding="utf-8")
    api.parse(path, converted := path.with_name("converted.conllu"), scheme="clearnlp")
    blocks = converted.read_text("utf-8").strip().split("\n\n")
    scored = (
        f"# score = {score}\n{block}\n\n" for score, block in zip(scores, blocks, strict=True)
    )
    path.write_text("".join(scored), encoding="utf-8")


def measure(title: str, lexicon: str, test: str, gold: list, files: list[Path]) -> None:
    def arcs(words: list[list[str]]) -> set[tuple[str, ...]]:
        return {(word[0], word[6], word[7].partition(":")[0]) for word in words}

    right_arcs, wanted = {name: arcs(words) for name, words in gold}, api.match("en", test)
    rows = []
    for file in files:
        clauses = api.match("en", file).merge(wanted, on=["sent_id", "id", "frame"])
        frames, line = clauses.groupby("line_x").size(), 1
        for block in file.read_text("utf-8").strip().split("\n\n"):
            ((name, words),) = sentences(block)
            right = len(arcs(words) & right_arcs[name])
            rows.append((name, str(file), line, right, frames.get(line, 0)))
            line += block.count("\n") + 2
    table = pd.DataFrame(rows, columns=["sent_id", "file", "line", "arcs", "frames"])
    choices = {"first choice": table.groupby("sent_id").first()}
    for method in ("overlap", "probability"):
        choices[method] = table.merge(api.rerank(lexicon, files, method), on=["file", "line"])
    choices["best possible"] = table.groupby("sent_id").max()
    for name, chosen in choices.items():
        attached = chosen["arcs"].sum() / sum(map(len, right_arcs.values()))
        framed = chosen["frames"].sum() / len(wanted)
        print(f"{title:8} {name:14} LAS {attached:.2%}  frames {framed:.2%}")


def main(lexicon: str, test: str, *models: str) -> None:
    with xopen(test, encoding="utf-8") as file:
        gold = sentences(file.read())
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.conllu") for number in range(len(models))]
        for model, file in zip(models, files, strict=True):
            api.parse(test, file, parser=f"spacy:{model}")
        measure("parsers", lexicon, test, gold, files)
        write_beam(models[0], gold, beam := Path(folder, "beam.conllu"))
        measure("beam", lexicon, test, gold, [beam])


if __name__ == "__main__":
    main(*sys.argv[1:])
