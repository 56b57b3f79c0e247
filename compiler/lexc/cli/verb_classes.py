"""The commands that classify verbs: by their features, or by analogy with exemplars."""

from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

import typer

from lexc import api
from lexc.cli.console import (
    counted,
    note,
    say,
    say_table,
    some,
    write_data,
    write_records,
    write_to,
)
from lexc.cli.options import (
    OF_CANDIDATES,
    Encoding,
    JsonFormat,
    OptionalCorpora,
    OptionalRules,
    Report,
    comma_parted,
    reads_corpus,
)
from lexc.corpus.options import Reading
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
    rules: Annotated[
        str, typer.Argument(metavar="RULES", help="Or with --frames and no corpus, a lexicon.")
    ],
    corpora: OptionalCorpora = None,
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
    **reading: Unpack[Reading],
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
    """Classify verbs by their features, and predict classes."""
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
        write_records(found.record)
    else:
        _print_record(found.record)


def _print_record(record: dict[str, Any]) -> None:
    over = "" if record["error"] is None else f"; over repeats ± {record['error']:.1%}"
    say((f"Accuracy {record['accuracy']:.1%} ± {record['corrected_error']:.1%}", "bold"), over)
    size = f"{counted(record['verbs'], 'verb')}, {counted(len(record['features']), 'feature')}"
    say(f"{size}, {record['folds']} folds × {record['repeats']}; chance {record['chance']:.1%}\n")
    rows: list[tuple[str, ...]] = [
        (
            name,
            str(scores["verbs"]),
            *(f"{scores[key]:.2f}" for key in ("precision", "recall", "f")),
        )
        for name, scores in record["classes"].items()
    ]
    say_table(("class", "verbs", "precision", "recall", "F"), rows, "<>>>>")
    if record["ablation"]:
        say()
        rows = []
        for row in record["ablation"]:
            scores = [f"{row[key]:.1%}" for key in ("accuracy", "reference")]
            for chance in (row["tukey_p"], row["corrected_p"]):
                scores.append("" if chance is None else f"{chance:.3f}")
            rows.append((row["group"], row["trial"], *scores))
        header = ("feature", "", "accuracy", "against", "Tukey's p", "corrected p")
        say_table(header, rows, "<<>>>>")
    if record["anova"]:
        say("ANOVA: F = {f:.1f}, p = {p:.3g}".format(**record["anova"]))
    chosen = sorted((record["chosen"] or {}).items(), key=lambda item: -item[1])
    lists = {
        "Kept by the search": [f"{name} {percent(part)}" for name, part in chosen if part >= 0.1],
        "Misclassified": [f"{v['verb']} (as {v['predicted']})" for v in record["misclassified"]],
        "Predicted": [f"{v['verb']} ({v['class']})" for v in record["predictions"]],
    }
    for title, items in lists.items():
        if items:
            say("\n", (f"{title}: ", "bold"), some(items, _LISTED))


@reads_corpus("Embedding", without=OF_CANDIDATES)
def prototypes(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="SPACE", help="A folder.")],
    rules: OptionalRules = None,
    corpora: OptionalCorpora = None,
    labelled: Annotated[list[str] | None, typer.Option(help="CoNLL-U with labels.")] = None,
    column: Annotated[int | None, typer.Option(min=1, max=999, help="Theirs, from 1.")] = None,
    reviewed: Annotated[list[Path] | None, typer.Option(help="A corrected review table.")] = None,
    verb: Annotated[list[str] | None, typer.Option(help="Only this verb. Repeatable.")] = None,
    roots_only: Annotated[
        bool, typer.Option("--roots-only", help="Only a root verb with a subject.")
    ] = False,
    by_verb: Annotated[bool | None, typer.Option(help="A prototype for each verb, too.")] = None,
    model: Annotated[str | None, typer.Option(help="By default, bert-base-uncased.")] = None,
    layer: Annotated[int | None, typer.Option(min=0, help="From 0; by default, 7.")] = None,
    report: Report = True,
    **reading: Unpack[Reading],
) -> None:
    """Add exemplars of argument structures to a space."""
    made = api.prototypes(
        output,
        rules,
        corpora or (),
        labelled=labelled or (),
        column=column,
        reviewed=reviewed or (),
        verbs=comma_parted(verb),
        roots_only=roots_only,
        by_verb=by_verb,
        model=model,
        layer=layer,
        report=report,
        **reading,
    )
    manifest = made.space.manifest
    size = f"{counted(manifest.structures, 'structure')}, {counted(manifest.exemplars, 'exemplar')}"
    state = f"Built {made.space}" if made.is_new else f"{made.space} is up to date"
    say((state, "bold"), f": {size}")
    say(f"  model    {manifest.model}, layer {manifest.layer}; {made.embedded:,} newly embedded")
    if manifest.rules:
        say(f"  rules    {manifest.rules}")
    if made.f1:
        scores = "{combined:.3f} in cross-validation; {cosine:.3f} by cosine".format(**made.f1)
        say(f"  F1       {scores}")
    if made.report:
        say(f"  report   {made.report}")
