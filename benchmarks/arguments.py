"""Fit the model that tells arguments from adjuncts, or score it with each language left out.

    python benchmarks/arguments.py fit FOLDER... [--without cs sk] [-o MODEL.json]
    python benchmarks/arguments.py reader FOLDER... --embeddings MODEL --name NAME
    python benchmarks/arguments.py score FOLDER... [--answers] [--packs cs fr] [--embeddings MODEL]

The folders hold UD treebanks as `cs_cltt-train.conllu.gz` and so on. `fit` writes the bundled
model unless `-o` names another file, which `--argument-model` can then use. `score` hides the
subtypes of `obl`, runs the pack `ud`, and compares its slots with `obl:arg`. With `--answers`, it
also lets the treebank answer the questions of `lexc teach`. With `--packs`, it scores those
languages with their own packs, on the treebanks that their priors were not made from.
`fit` weighs an encoder only with `--embeddings`, and `reader` writes that encoder's reader.
"""

import argparse
import json
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import polars as pl
from argument_reader import Examples, direction, fit_reader
from scipy.optimize import minimize
from scipy.special import expit
from xopen import xopen

from lexc import api
from lexc.encoder import readers
from lexc.encoder.embeddings import Encoder
from lexc.encoder.readers import Reader, probe_of
from lexc.valency.analysis import Analysis, CandidateCache
from lexc.valency.answers import ANSWER_SCHEMA
from lexc.valency.argument_model import (
    BUNDLED_MODEL,
    ArgumentModel,
    EncoderWeights,
    ModelTerm,
    Odds,
)
from lexc.valency.decisions import Decider
from lexc.valency.evidence import PAIR, SCORE
from lexc.valency.pairs import judged_pairs
from lexc.valency.readings import TASK, readings_of, vectors_of

SCORED = {
    "cs": ["cs_cltt", "cs_fictree", "cs_pdtc", "cs_poetry"],
    "fr": ["fr_fqb", "fr_gsd", "fr_parisstories", "fr_rhapsodie"],
    "la": ["la_ittb", "la_llct"],
    "nl": ["nl_lassysmall"],
    "pl": ["pl_mpdt", "pl_pdb"],
    "sk": ["sk_snk"],
}
# Those under CC BY-SA. The others would add next to nothing.
TRAINING = {
    **SCORED,
    "cs": ["cs_cltt", "cs_poetry"],
    "fr": ["fr_gsd", "fr_parisstories", "fr_rhapsodie"],
    "la": ["la_llct"],
    "pl": ["pl_mpdt"],
}
# The packs' priors are made from `TRAINING`, which has all that there is of Dutch and Slovak.
WITHOUT_PRIORS = {
    language: rest
    for language, names in SCORED.items()
    if (rest := [name for name in names if name not in TRAINING[language]])
}
RELATIVES = {"cs": ["cs", "sk"], "sk": ["cs", "sk"]}
# Each weight's sign is fixed beforehand, so that no reason reads backwards.
FOR = """attraction rate need share verb.cue_object verb.cue_clausal participant size cue_reflexive
cue_alone cue_adposition cue_dative cue_genitive cue_goal cue_pronoun cue_determiner cue_plural
cue_animate"""
AGAINST = """length gap others repeated cue_object cue_clausal cue_passive cue_direct cue_unmarked
cue_number cue_pointer cue_before cue_fronted cue_comma"""
MEANS = {
    "pair": """gap size others repeated cue_object cue_clausal cue_pronoun cue_number cue_plural
    cue_animate cue_before cue_comma""",
    "marker": "attraction rate gap repeated cue_before cue_fronted cue_comma",
}
WORDS = {
    "participant": {
        "high": "its noun is often a subject or an object elsewhere",
        "low": "its noun is seldom a subject or an object",
    },
    "gap": {"high": "it is far from the verb"},
    "others": {"high": "the clause has other obliques"},
    "repeated": {"high": "the clause has the marker twice"},
}
SIGNS = dict.fromkeys(FOR.split(), 1) | dict.fromkeys(AGAINST.split(), -1)
SIGNS |= {f"{level}.{n}": SIGNS[n] for level, names in MEANS.items() for n in names.split()}
# A corpus has few markers, so their terms overfit soonest.
RIDGE, MARKER_RIDGE = 100, 500
# In candidates. A smaller corpus counts at most twice over.
LANGUAGE_WEIGHT = 4000
# This keeps a cue that few treebanks have from getting a huge weight.
LEAST_SPREAD = 0.15
ANSWER_COUNTS = (0, 50, 200)
WORD = ["sent_id", "verb_id", "id"]


def blinded(files: Sequence[Path], target: Path) -> pl.DataFrame:
    """Write the trees without the answer, and return whether each scored oblique `is_gold`.

    Agents, bare reflexives and the pronouns of relative clauses are not scored.
    """
    lines, gold = [], []
    texts = [xopen(file, encoding="utf-8").read().strip() for file in files]
    for number, block in enumerate("\n\n".join(texts).split("\n\n")):
        rows = [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()]
        with_adposition = {row[6] for row in rows if row[7].startswith("case")}
        lines.append(f"# sent_id = {number}")
        for row in rows:
            is_oblique = row[7].partition(":")[0] == "obl" and row[7] != "obl:agent"
            relation = "obl" if is_oblique else row[7]
            lines.append("\t".join([*row[:4], "_", *row[5:7], relation, "_", "_"]))
            head = rows[int(row[6]) - 1]
            is_reflexive = "Reflex=Yes" in row[5] and row[0] not in with_adposition
            is_relative = head[7].startswith("acl") and row[3] in ("PRON", "DET", "ADV")
            if is_oblique and head[3] == "VERB" and not (is_reflexive or is_relative):
                gold.append((str(number), int(head[0]), int(row[0]), row[7] == "obl:arg"))
        lines.append("")
    target.write_text("\n".join(lines), encoding="utf-8")
    return pl.DataFrame(gold, [*WORD, "is_gold"], orient="row")


class Treebanks:
    def __init__(self, names: Sequence[str], folders: Sequence[Path], scratch: Path) -> None:
        files = [f for n in names for d in folders for f in sorted(d.glob(f"{n}-*.conllu*"))]
        self.names, self.path = names, scratch / f"{'+'.join(names)}.conllu"
        self.gold = blinded(files, self.path)

    @cached_property
    def analysis(self) -> Analysis:
        analysis = Analysis(api.compile("ud"), api.open_corpus(self.path), also={"form"})
        assert analysis.weighed
        return analysis

    @cached_property
    def candidates(self) -> pl.DataFrame:
        """Each with its `WORD`, and `is_gold` if it is scored."""
        parts, cache = [], CandidateCache(self.analysis.rules, None)
        for place in self.analysis.places:
            table, found = (undecided := cache.undecided(place)).table, undecided.candidates
            clauses = table.clauses[found["clause"]]
            sentences = table.sentences[clauses["sentence"]]
            parts.append(
                found.with_columns(
                    *sentences.select("sent_id", "words_digest"),
                    verb_id=clauses["id"].cast(pl.Int64),
                    id=table.slots["id"][found["row"]].cast(pl.Int64),
                )
            )
        return pl.concat(parts).join(self.gold, on=WORD, how="left").sort(WORD)

    @cache  # noqa: B019
    def read_by(self, encoder: Encoder) -> tuple[pl.DataFrame, np.ndarray, Examples]:
        """Return the sample that a build would read, and its vectors."""
        word = ["words_digest", "verb_id", "id"]
        gold = self.candidates.select(*word, "is_gold").unique(word, keep="first")
        sample = self.analysis.sample().with_columns(pl.col("verb_id", "id").cast(pl.Int64))
        sample = sample.join(gold, word, "left", maintain_order="left")
        vectors = vectors_of(sample, encoder, self.analysis.corpus)
        return sample, vectors, Examples.of(vectors, sample)

    def design(
        self, model: ArgumentModel, readings: pl.DataFrame | None = None
    ) -> tuple[pl.DataFrame, pl.DataFrame, dict[str, float]]:
        """Return each scored candidate's terms, its pair and `is_gold`; and the terms' means.

        With an encoder's `readings`, the second table has their terms too.
        """
        evidence = self.analysis.weighed.evidence
        odds = Odds(evidence if readings is None else replace(evidence, readings=readings), model)
        decider = Decider(odds, judged_pairs(odds, pl.DataFrame(schema=ANSWER_SCHEMA)), (), [])
        of_pairs = odds.pairs.select(PAIR).with_columns(**odds.distances, typical=odds.typical)
        found = self.candidates.drop_nulls("is_gold")
        own = (c.cast(pl.Float64) - odds.centres[c.name] for c in decider.candidate_values(found))
        rows = found.select(*PAIR, *WORD, "is_gold", *own, excess=decider.excess_of(found))
        rows = rows.join(of_pairs.drop(odds.candidate_terms, strict=False), on=PAIR).sort(WORD)
        return rows.select(*SIGNS), rows.drop(SIGNS), odds.centres

    def decisions(self, pack: str = "ud", **reading: Path | str | None) -> pl.DataFrame:
        """Return the gold, and whether the pack has each oblique in a slot."""
        clauses = api.match.polars(pack, self.path, **reading)
        slots = clauses.select("sent_id", "slots", verb_id="id").explode("slots").unnest("slots")
        found = slots.select("sent_id", pl.col("verb_id", "id").cast(pl.Int64), is_found=True)
        return self.gold.join(found.unique(), on=WORD, how="left").fill_null(False)


def worth(rows: pl.DataFrame) -> np.ndarray:
    """A formula that is repeated a hundred times is not a hundred facts."""
    weight = rows.select(pl.len().over(PAIR) ** -0.5).to_series().to_numpy()
    return weight / weight.mean() * min(LANGUAGE_WEIGHT / len(weight), 2)


def reader_of(corpora: Sequence[Treebanks], encoder: Encoder) -> Reader:
    return fit_reader([own.read_by(encoder)[2] for own in corpora], probe_of(encoder))


def with_encoder(
    model: ArgumentModel, corpora: Sequence[Treebanks], encoder: Encoder
) -> ArgumentModel:
    """Weigh the readings of each language, as made by a reader that has not seen that one."""
    whole = reader_of(corpora, encoder)
    parts = []
    for own in corpora:
        others = [other.read_by(encoder)[2] for other in corpora if other is not own]
        sample, vectors, _ = own.read_by(encoder)
        unseen = direction(others)
        seen = direction([*others, own.read_by(encoder)[2]])
        weights = whole.weights.copy()
        weights[:, 0] = unseen * (weights[:, 0] @ seen) / (seen @ seen)
        reader = replace(whole, weights=weights)
        readings = readings_of(sample, reader.scores(vectors, reader.mean), reader)
        terms, rows, _ = own.design(model, readings)
        base = terms.to_numpy() @ [model.terms[name].weight for name in terms.columns]
        typical = rows["typical"] - rows["typical"].mean()
        parts.append((rows.select("excess", SCORE, -typical), base, rows["is_gold"], worth(rows)))
    signs, base, truth, weight = (np.concatenate(part) for part in zip(*parts, strict=True))
    intercepts = np.eye(len(corpora)).repeat([len(part[1]) for part in parts], axis=0)
    design = np.hstack([signs, intercepts])

    def loss(slopes: np.ndarray) -> tuple[float, np.ndarray]:
        odds = base + design @ slopes
        value = weight @ (np.logaddexp(0, odds) - truth * odds)
        return value, design.T @ (weight * (expit(odds) - truth))

    own, pair, overlap = minimize(loss, np.zeros(design.shape[1]), jac=True).x[:3].round(3)
    return model.model_copy(update={"encoder": EncoderWeights(own=own, pair=pair, overlap=overlap)})


def fit(corpora: Sequence[Treebanks]) -> ArgumentModel:
    """Logistic regression, with an intercept for each language, as schools of annotation differ."""
    blank = ArgumentModel(treebanks=[], bias=0, share=0.5, terms=dict.fromkeys(SIGNS, ModelTerm()))
    means = pl.DataFrame([own.design(blank)[2] for own in corpora]).mean().row(0, named=True)
    blank.terms = {name: ModelTerm(centre=round(means[name], 3)) for name in SIGNS}
    designs, rows, _ = zip(*(own.design(blank) for own in corpora), strict=True)
    weight = np.concatenate(list(map(worth, rows)))
    spread = np.sqrt(np.mean([own.to_numpy().var(0) for own in designs], 0)).clip(LEAST_SPREAD)
    intercepts = np.eye(len(corpora)).repeat(list(map(len, rows)), axis=0)
    design = np.hstack([pl.concat(designs).to_numpy() / spread, intercepts])
    truth = pl.concat(rows)["is_gold"].to_numpy()
    ridges = [MARKER_RIDGE if name.startswith("marker.") else RIDGE for name in SIGNS]
    ridge = np.array(ridges + [0] * len(corpora))

    def loss(slopes: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ slopes
        value = weight @ (np.logaddexp(0, odds) - truth * odds) + ridge @ slopes**2 / 2
        return value, design.T @ (weight * (expit(odds) - truth)) + ridge * slopes

    bounds = [(0, None) if sign > 0 else (None, 0) for sign in SIGNS.values()]
    bounds += [(None, None)] * len(corpora)
    slopes = minimize(loss, np.zeros(len(ridge)), jac=True, method="L-BFGS-B", bounds=bounds).x
    weights = dict(zip(SIGNS, (slopes[: len(SIGNS)] / spread).round(3), strict=True))
    return ArgumentModel(
        treebanks=[name for own in corpora for name in own.names],
        bias=round(slopes[len(SIGNS) :].mean(), 3),
        share=round(np.mean([own["is_gold"].mean() for own in rows]), 3),
        terms={
            name: ModelTerm(weight=weights[name], centre=term.centre, **WORDS.get(name, {}))
            for name, term in blank.terms.items()
        },
    )


def write(model: ArgumentModel, path: Path) -> Path:
    """A line for each term."""
    content = model.model_dump(exclude_none=True, exclude={"priors"})
    terms = ",\n".join(f'    "{n}": {json.dumps(t)}' for n, t in content.pop("terms").items())
    head = "".join(f'  "{name}": {json.dumps(value)},\n' for name, value in content.items())
    path.write_text(f'{{\n{head}  "terms": {{\n{terms}\n  }}\n}}\n', encoding="utf-8")
    return path


def figures(decided: pl.DataFrame) -> list[float]:
    """Return precision, recall, F and accuracy."""
    gold, found = decided["is_gold"], decided["is_found"]
    both = (gold & found).sum()
    f = 2 * both / max(1, gold.sum() + found.sum())
    return [both / max(1, found.sum()), both / max(1, gold.sum()), f, (gold == found).mean()]


def taught(corpus: Treebanks, lexicon: Path, **reading: str | None) -> list[float]:
    """Answer as most of a pair's obliques would. Return F for each count of answers, then F on
    the pairs that were not asked, and then that on the same pairs with no answers.
    """
    api.build("ud", corpus.path, lexicon, report=False, **reading)
    rows = corpus.candidates.drop_nulls("is_gold")
    shares = dict(
        rows.group_by(PAIR)
        .agg(pl.mean("is_gold"))
        .select(pl.concat_str(PAIR, separator="\t"), "is_gold")
        .rows()
    )
    teacher, asked, found = api.teacher(lexicon), [], []
    untaught = corpus.decisions(**reading)
    for count in ANSWER_COUNTS:
        while len(asked) < count and (questions := teacher.questions(5)):
            keys = [f"{own['verb']}\t{own['marker']}" for own in questions]
            teacher.record(
                (q, shares[k] > 0.5) for q, k in zip(questions, keys, strict=True) if k in shares
            )
            asked += keys
        decided = corpus.decisions(answers=teacher.path, **reading) if count else untaught
        settled = rows.filter(pl.concat_str(PAIR, separator="\t").is_in(asked))
        rest = (own.join(settled, on=WORD, how="anti") for own in (decided, untaught))
        found.append([figures(own)[2] for own in (decided, *rest)])
    return np.ravel(found, "F").tolist()


def print_table(header: Sequence[str], rows: dict[str, Sequence[float]]) -> None:
    print(f"\n{'':16}" + "".join(f"{name:>9}" for name in header))
    for name, row in (rows | {"mean": np.mean(list(rows.values()), 0)}).items():
        print(f"{name:16}" + "".join(f"{value:9.3f}" for value in row))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("action", choices=["fit", "reader", "score"])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--without", nargs="*", default=[], metavar="LANGUAGE")
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED_MODEL)
    parser.add_argument("--answers", action="store_true")
    parser.add_argument("--packs", nargs="+", choices=WITHOUT_PRIORS, metavar="LANGUAGE")
    parser.add_argument("--embeddings", metavar="MODEL")
    parser.add_argument("--name")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings(action="ignore"):
        scratch, folders = Path(name), arguments.folders
        training = {own: Treebanks(names, folders, scratch) for own, names in TRAINING.items()}

        encoder = Encoder.named(arguments.embeddings, Path())

        def without(languages: Sequence[str]) -> list[Treebanks]:
            return [own for language, own in training.items() if language not in languages]

        def model_of(corpora: Sequence[Treebanks]) -> ArgumentModel:
            return with_encoder(fit(corpora), corpora, encoder) if encoder else fit(corpora)

        if arguments.action == "reader":
            reader_of(without(arguments.without), encoder).save(TASK, arguments.name)
            return
        if arguments.action == "fit":
            write(model_of(without(arguments.without)), arguments.output)
            return
        # From here on, lexc finds only the reader that has not seen the language.
        readers.FOLDER = scratch
        scores, curves = {}, {}
        for language in arguments.packs or SCORED:
            others = without(RELATIVES.get(language, [language]))
            model = write(model_of(others), scratch / "model.json")
            if encoder:
                reader_of(others, encoder).save(TASK, "unseen")
            reading = {"argument_model": str(model), "embeddings": arguments.embeddings}
            names = (WITHOUT_PRIORS if arguments.packs else SCORED)[language]
            corpus = Treebanks(names, folders, scratch)
            pack = language if arguments.packs else "ud"
            scores[language] = figures(corpus.decisions(pack, **reading))
            if arguments.answers:
                curves[language] = taught(corpus, scratch / language, **reading)
    print_table(["P", "R", "F", "accuracy"], scores)
    titles = ("F by answers", "F on the pairs not asked", "F on those with no answers")
    for number, title in enumerate(titles if curves else ()):
        print(f"\n{title}", end="")
        parts = {own: np.split(np.array(curve), 3)[number] for own, curve in curves.items()}
        print_table(list(map(str, ANSWER_COUNTS)), parts)


if __name__ == "__main__":
    main()
