"""Fit the model that tells arguments from adjuncts, or score it with each language left out.

    python benchmarks/arguments.py fit FOLDER... [--without cs sk] [-o MODEL.json]
    python benchmarks/arguments.py score FOLDER... [--answers] [--packs cs fr]

The folders hold UD treebanks as `cs_cltt-train.conllu.gz` and so on. `fit` writes the bundled
model unless `-o` names another file, which `--argument-model` can then use. `score` hides the
subtypes of `obl`, runs the pack `ud`, and compares its slots with `obl:arg`. With `--answers`, it
also lets the treebank answer the questions of `lexc teach`. With `--packs`, it scores those
languages with their own packs.
"""

import argparse
import json
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit
from xopen import xopen

from lexc import api
from lexc.valency.analysis import Analysis, CandidateCache
from lexc.valency.answers import ANSWER_SCHEMA
from lexc.valency.argument_model import BUNDLED_MODEL, ArgumentModel, ModelTerm, Odds
from lexc.valency.decisions import Decider, judged_pairs
from lexc.valency.evidence import PAIR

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
ANSWER_COUNTS = (0, 25, 50, 100, 200, 400)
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

    def design(self, model: ArgumentModel) -> tuple[pl.DataFrame, pl.DataFrame, dict[str, float]]:
        """Return each scored candidate's terms, its pair and `is_gold`; and the terms' means."""
        analysis = Analysis(api.compile("ud"), api.open_corpus(self.path))
        odds = Odds(analysis.weighed.evidence, model)
        decider = Decider(odds, judged_pairs(odds, pl.DataFrame(schema=ANSWER_SCHEMA)), (), [])
        of_pairs = (
            odds.pairs.select(PAIR)
            .with_columns(**odds.distances)
            .drop(odds.candidate_terms, strict=False)
        )
        parts, cache = [], CandidateCache(analysis.rules)
        for place in analysis.places:
            table, found = (undecided := cache.undecided(place)).table, undecided.candidates
            clauses, own = table.clauses[found["clause"]], decider.candidate_values(found)
            words = found.select(
                *PAIR,
                sent_id=table.sentences["sent_id"][clauses["sentence"]],
                verb_id=clauses["id"].cast(pl.Int64),
                id=table.slots["id"][found["row"]].cast(pl.Int64),
            )
            parts.append(words.with_columns(c.cast(pl.Float64) - odds.centres[c.name] for c in own))
        rows = pl.concat(parts).join(self.gold, on=WORD).join(of_pairs, on=PAIR).sort(WORD)
        return rows.select(*SIGNS), rows.select(*PAIR, *WORD, "is_gold"), odds.centres

    def decisions(self, model: Path, answers: Path | None = None, pack: str = "ud") -> pl.DataFrame:
        """Return the gold, and whether the pack has each oblique in a slot."""
        clauses = api.match.polars(pack, self.path, argument_model=model, answers=answers)
        slots = clauses.select("sent_id", "slots", verb_id="id").explode("slots").unnest("slots")
        found = slots.select("sent_id", pl.col("verb_id", "id").cast(pl.Int64), is_found=True)
        return self.gold.join(found.unique(), on=WORD, how="left").fill_null(False)


def fit(corpora: Sequence[Treebanks]) -> ArgumentModel:
    """Logistic regression, with an intercept for each language, as schools of annotation differ."""
    blank = ArgumentModel(treebanks=[], bias=0, share=0.5, terms=dict.fromkeys(SIGNS, ModelTerm()))
    means = pl.DataFrame([own.design(blank)[2] for own in corpora]).mean().row(0, named=True)
    blank.terms = {name: ModelTerm(centre=round(means[name], 3)) for name in SIGNS}
    designs, rows, _ = zip(*(own.design(blank) for own in corpora), strict=True)
    # A formula that is repeated a hundred times is not a hundred facts.
    worth = [own.select(pl.len().over(PAIR) ** -0.5).to_series().to_numpy() for own in rows]
    weight = np.concatenate([w / w.mean() * min(LANGUAGE_WEIGHT / len(w), 2) for w in worth])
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
    content = model.model_dump(exclude_none=True)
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


def taught(corpus: Treebanks, model: Path, lexicon: Path) -> list[float]:
    """Answer as most of a pair's obliques would. Return F for each count of answers, then F on
    the pairs that were not asked, and then that on the same pairs with no answers.
    """
    api.build("ud", corpus.path, lexicon, argument_model=str(model), report=False)
    rows = corpus.design(ArgumentModel.model_validate_json(model.read_bytes()))[1]
    shares = dict(
        rows.group_by(PAIR)
        .agg(pl.mean("is_gold"))
        .select(pl.concat_str(PAIR, separator="\t"), "is_gold")
        .rows()
    )
    teacher, asked, found = api.teacher(lexicon), [], []
    untaught = corpus.decisions(model)
    for count in ANSWER_COUNTS:
        while len(asked) < count and (questions := teacher.questions(5)):
            keys = [f"{own['verb']}\t{own['marker']}" for own in questions]
            teacher.record(
                (q, shares[k] > 0.5) for q, k in zip(questions, keys, strict=True) if k in shares
            )
            asked += keys
        decided = corpus.decisions(model, teacher.path) if count else untaught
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
    parser.add_argument("action", choices=["fit", "score"])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--without", nargs="*", default=[], metavar="LANGUAGE")
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED_MODEL)
    parser.add_argument("--answers", action="store_true")
    parser.add_argument("--packs", nargs="+", choices=SCORED, metavar="LANGUAGE")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings(action="ignore"):
        scratch, folders = Path(name), arguments.folders
        training = {own: Treebanks(names, folders, scratch) for own, names in TRAINING.items()}

        def without(languages: Sequence[str]) -> ArgumentModel:
            return fit([own for language, own in training.items() if language not in languages])

        if arguments.action == "fit":
            write(without(arguments.without), arguments.output)
            return
        joined, single, curves = {}, {}, {}
        for language in arguments.packs or SCORED:
            names, pack = SCORED[language], language if arguments.packs else "ud"
            model = write(without(RELATIVES.get(language, [language])), scratch / "model.json")
            corpus = Treebanks(names, folders, scratch)
            joined[language] = figures(corpus.decisions(model, pack=pack))
            for own in names:
                single[own] = figures(
                    Treebanks([own], folders, scratch).decisions(model, pack=pack)
                )
            if arguments.answers:
                curves[language] = taught(corpus, model, scratch / language)
    for rows in (joined, single):
        print_table(["P", "R", "F", "accuracy"], rows)
    titles = ("F by answers", "F on the pairs not asked", "F on those with no answers")
    for number, title in enumerate(titles if curves else ()):
        print(f"\n{title}", end="")
        parts = {own: np.split(np.array(curve), 3)[number] for own, curve in curves.items()}
        print_table(list(map(str, ANSWER_COUNTS)), parts)


if __name__ == "__main__":
    main()
