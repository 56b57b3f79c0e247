"""Score senses and roles against a gold table, through the calls that a user makes.

    python benchmarks/senses.py answers GOLD PACK CORPUS... [--embeddings MODEL]
    python benchmarks/senses.py dictionary GOLD PACK CORPUS... --frames FOLDER [--embeddings MODEL]

GOLD has `sent_id`, `id`, `lemma`, `sense` and `roles`, or is CoNLL-U with `Vallex=` in MISC.
The figure is the mean accuracy over the verbs that are seen often enough, and whose commonest
sense has at most 90%. A clause without a sense is wrong, and so is a verb that heads no clause.
"""

import argparse
import gzip
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from lexc import api
from lexc.senses.dictionaries import read_dictionary

AUXILIARIES = ["be", "have", "do", "být"]
TOKEN = ["sent_id", "id"]


def text_of(path):
    return gzip.decompress(Path(path).read_bytes()).decode()


def read_gold(path):
    if ".conllu" not in path:
        return pl.read_csv(path, separator="\t", quote_char=None, schema_overrides={"id": pl.Int32})
    rows = []
    for block in text_of(path).split("\n\n"):
        for word_id, lemma, sense in re.findall(
            r"(?m)^(\d+)\t.*?\t(.*?)\t.*Vallex=([^|\n]+)", block
        ):
            rows.append((re.search(r"# sent_id = (.*)", block)[1], int(word_id), lemma, sense))
    schema = {"sent_id": pl.String, "id": pl.Int32, "lemma": pl.String, "sense": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def of_several_senses(gold, least):
    size = pl.len().over("lemma")
    commonest = pl.len().over("lemma", "sense")
    sized = gold.with_columns(size=size, commonest=commonest)
    is_mixed = pl.col("commonest").max().over("lemma") <= 0.9 * pl.col("size")
    return sized.filter(pl.col("size") >= least, is_mixed, ~pl.col("lemma").is_in(AUXILIARIES))


def report(gold, records):
    both = gold.join(records.select(*TOKEN, "sense_probability", guess="sense"), TOKEN, "left")
    both = both.with_columns(is_right=pl.col("guess").eq_missing(pl.col("sense")))
    verbs = both.group_by("lemma").agg(
        right=pl.mean("is_right"),
        without=pl.col("guess").is_null().mean(),
        baseline=pl.col("sense").value_counts().struct.field("count").max() / pl.len(),
    )
    right, without, baseline = verbs.drop("lemma").mean().row(0)
    print(f"{len(verbs)} verbs: {right:.1%} right, {without:.1%} without a sense;", end=" ")
    print(f"the commonest sense has {baseline:.1%}")
    sure = both.filter(pl.col("sense_probability") >= 0.9)
    print(f"{len(sure) / len(both):.0%} have a probability of 0.9 or more,", end=" ")
    print(f"and {sure['is_right'].mean():.1%} of those are right")


def report_examples(gold, lexicon):
    """Score the examples that the dictionary prints. One that has its verb twice is left out."""
    lemmas = sorted({*gold["lemma"]} & {*api.entries(lexicon)["lemma"]})
    rows = [
        (article.lemma, example.sent_id, pattern.sense, len(example.text.split()))
        for article in api.articles(lexicon, lemmas)
        for pattern in article.patterns
        for example in pattern.printed_examples
        if pattern.sense and not pattern.minor
    ]
    printed = pl.DataFrame(rows, ["lemma", "sent_id", "guess", "words"], orient="row")
    both = printed.join(gold.unique(["lemma", "sent_id"], keep="none"), ["lemma", "sent_id"])
    right = (both["guess"] == both["sense"]).mean()
    print(f"{len(both):,} printed examples: {right:.1%} stand under the right sense;", end=" ")
    print(f"they have {both['words'].mean():.1f} words")


def answers(options, gold, lexicon):
    api.build(options.pack, options.corpora, lexicon, embeddings=options.embeddings, report=False)
    verbs = of_several_senses(gold, options.least)
    clauses = api.annotate.polars(lexicon, options.corpora).join(verbs, TOKEN, "semi")
    lemmas = sorted(set(clauses["lemma"]))
    asked = []
    for _ in range(options.rounds):
        questions = api.sense_questions(lexicon, lemmas, options.answers // options.rounds)
        tokens = pl.DataFrame(questions, {"sent_id": pl.String, "id": pl.Int32})
        asked.append(tokens.join(gold, TOKEN).select(*TOKEN, "sense"))
        api.assign_senses(lexicon, asked[-1].to_dicts())
        api.build(output=lexicon, report=False)
    rest = verbs.join(pl.concat(asked), TOKEN, "anti")
    report(rest, api.annotate.polars(lexicon, options.corpora))
    report_examples(verbs, lexicon)


def dictionary(options, gold, lexicon):
    given = {"embeddings": options.embeddings, "dictionary": options.frames, "report": False}
    api.build(options.pack, options.corpora, lexicon, **given)
    gold = gold.filter(~pl.col("sent_id").is_in(quoted_sentences(options)))
    records = api.annotate.polars(lexicon, options.corpora)
    report(of_several_senses(gold, options.least), records)
    report_examples(of_several_senses(gold, options.least), lexicon)
    roles = gold.with_columns(pl.col("roles").str.split(" ")).explode("roles")
    written = pl.col("roles").str.split_exact(":", 1).struct
    roles = roles.select(*TOKEN, word=written[0].cast(pl.Int32), wanted=written[1])
    slots = records.select(*TOKEN, "slots").explode("slots")
    slots = slots.select(
        *TOKEN, word=pl.col("slots").struct["id"], role=pl.col("slots").struct["role"]
    )
    both = slots.join(roles.filter(pl.col("wanted").str.contains(r"^ARG\d$")), [*TOKEN, "word"])
    right = both["role"].eq_missing(both["wanted"]).mean()
    without = both["role"].is_null().mean()
    print(f"{len(both):,} slots: {right:.1%} have the right role, and {without:.1%} none")


def quoted_sentences(options):
    """Return the ids of the sentences that the frame files have as examples."""
    senses = read_dictionary(Path(options.frames), lambda _: None).senses
    texts = {"".join(example.words).lower() for sense in senses for example in sense.examples}
    files = map(text_of, options.corpora)
    found = (
        pair
        for text in files
        for pair in re.findall(r"sent_id = (.*)\n(?:#.*\n)*?# text = (.*)", text)
    )
    return [name for name, text in found if "".join(text.split()).lower() in texts]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("way", choices=["answers", "dictionary"])
    parser.add_argument("gold")
    parser.add_argument("pack")
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--embeddings")
    parser.add_argument("--frames")
    parser.add_argument("--least", type=int, default=30)
    parser.add_argument("--answers", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=1)
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        way = answers if given.way == "answers" else dictionary
        way(given, read_gold(given.gold), Path(folder) / "lexicon")
