"""`lexc features` and `lexc classify`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

import typer

from lexc import api
from lexc.cli.console import (
    counted,
    note,
    say,
    say_table,
    write_data,
    write_json,
    write_to,
)
from lexc.cli.options import Corpora, Encoding, JsonFormat, Rules, comma_parted, reads_corpus
from lexc.errors import LexcError
from lexc.system.numbers import percent

_LISTED = 20


def _assignments(written: list[str] | None, option: str) -> dict[str, str]:
    for item in written or ():
        if not all(item.partition("=")):
            raise LexcError(f"write `{option}`, not `{item}`")
    return dict(item.split("=", 1) for item in written or ())


@reads_corpus("Counting")
def features(
    rules: Rules,
    corpora: Corpora,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help=".csv, .tsv, .parquet or .arff.")
    ] = None,
    verbs: Annotated[Path | None, typer.Option(help="A list, or `verb` and `class`.")] = None,
    among: Annotated[str | None, typer.Option(help="Only tokens like this: ed_form.")] = None,
    frames: Annotated[bool, typer.Option("--frames", help="Add each frame's share.")] = False,
    table: Annotated[
        list[str] | None, typer.Option(metavar="NAME=FILE", help="Fill a table of the rules.")
    ] = None,
    print_table: Annotated[
        str | None, typer.Option(metavar="NAME", help="Write this table instead, to edit.")
    ] = None,
    translations: Annotated[
        str | None, typer.Option(help="A table or a bilingual lexicon, to pool counts by.")
    ] = None,
    aligned_with: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="RULES CORPUS", help="The other side of a parallel corpus."),
    ] = None,
    window: Annotated[int, typer.Option(min=0, help="Sentences to search either way.")] = 30,
    **reading: Unpack[api.Reading],
) -> None:
    """Write a row of feature values for each verb."""
    from lexc.system.sheets import as_csv

    if aligned_with and (reading.get("parser") or reading.get("scheme")):
        raise LexcError("`--aligned-with` reads two UD corpora", "make each with `lexc parse`")
    found = api.features.polars(
        rules,
        corpora,
        output,
        verbs=verbs,
        among=among,
        frames=frames,
        tables=_assignments(table, "--table NAME=FILE"),
        print_table=print_table,
        translations=translations,
        aligned_with=aligned_with,
        window=window,
        **reading,
    )
    if output:
        note(f"Wrote {output}: {counted(len(found), 'row')}, {counted(found.width, 'column')}")
    else:
        write_data(as_csv(found))


def classify(
    tables: Annotated[list[Path], typer.Argument(metavar="TABLE...", help="Joined on `verb`.")],
    model: Annotated[Literal["tree", "logistic", "forest"], typer.Option()] = "tree",
    folds: Annotated[int, typer.Option(min=2)] = 8,
    repeats: Annotated[int, typer.Option(min=1, max=1000)] = 50,
    leave_one_out: Annotated[bool, typer.Option("--leave-one-out")] = False,
    features: Annotated[
        list[str] | None, typer.Option(help='Only these, as "animacy,tag*".')
    ] = None,
    freq: Annotated[bool, typer.Option("--freq", help="Use the column `freq` too.")] = False,
    search: Annotated[bool, typer.Option("--search", help="Choose features in each fold.")] = False,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Try each feature alone, removed and added.")
    ] = False,
    group: Annotated[
        list[str] | None, typer.Option(metavar="NAME=FEATURES", help="Try these as one.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="An .html report.")] = None,
    format: JsonFormat = "text",
    encoding: Encoding = None,
) -> None:
    """Classify verbs by their features, and predict the class of those that have none."""
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise LexcError(f"{output} is no name for the report", "end it in .html")
    groups = _assignments(group, "--group NAME=FEATURES")
    found = api.classify(
        tables,
        model=model,
        folds=None if leave_one_out else folds,
        repeats=repeats,
        features=comma_parted(features),
        freq=freq,
        search=search,
        ablation=ablation,
        groups={name: comma_parted([names]) for name, names in groups.items()},
        seed=seed,
        encoding=encoding,
    )
    if output:
        write_to(output, "classify", found.html())
    if format == "json":
        write_json(json.dumps(found.record, ensure_ascii=False) + "\n")
    else:
        _print_record(found.record)


def _print_record(record: dict[str, Any]) -> None:
    def some(title: str, items: list[str]) -> None:
        more = f" and {len(items) - _LISTED:,} more" if items[_LISTED:] else ""
        if items:
            say("\n", (f"{title}: ", "bold"), ", ".join(items[:_LISTED]), more)

    over = "" if record["error"] is None else f"; over repeats ± {record['error']:.1%}"
    say((f"Accuracy {record['accuracy']:.1%} ± {record['corrected_error']:.1%}", "bold"), over)
    size = f"{counted(record['verbs'], 'verb')}, {counted(len(record['features']), 'feature')}"
    say(f"{size}, {record['folds']} folds × {record['repeats']}; chance {record['chance']:.1%}\n")
    rows = [
        (name, str(own["verbs"]), *(f"{own[key]:.2f}" for key in ("precision", "recall", "f")))
        for name, own in record["classes"].items()
    ]
    say_table(("class", "verbs", "precision", "recall", "F"), rows, "<>>>>")
    if record["ablation"]:
        say()
        rows = [
            (
                row["group"],
                row["trial"],
                *(f"{row[key]:.1%}" for key in ("accuracy", "reference")),
                *(
                    "" if row[key] is None else f"{row[key]:.3f}"
                    for key in ("tukey_p", "corrected_p")
                ),
            )
            for row in record["ablation"]
        ]
        say_table(
            ("feature", "", "accuracy", "against", "Tukey's p", "corrected p"), rows, "<<>>>>"
        )
    if record["anova"]:
        say("ANOVA: F = {f:.1f}, p = {p:.3g}".format(**record["anova"]))
    chosen = sorted((record["chosen"] or {}).items(), key=lambda item: -item[1])
    some(
        "Kept by the search", [f"{name} {percent(share)}" for name, share in chosen if share >= 0.1]
    )
    some(
        "Misclassified",
        ["{verb} (as {predicted})".format(**row) for row in record["misclassified"]],
    )
    some("Predicted", ["{verb} ({class})".format(**row) for row in record["predictions"]])
