"""Make a prototype space, or add exemplars to one."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lexc import __version__
from lexc.analogy.encoder import DEFAULT_LAYER, DEFAULT_MODEL, Encoder
from lexc.analogy.labels import column_labels, reviewed_labels
from lexc.analogy.scores import BY_RULES, cross_validated
from lexc.analogy.spaces import (
    EXEMPLAR_COLUMNS,
    KEY,
    Space,
    SpaceManifest,
    is_space,
    open_space,
    write_space,
)
from lexc.analogy.verb_tokens import Describer, fitting_pack
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import Tokens
from lexc.corpus.corpus import Corpus
from lexc.corpus.options import Reading
from lexc.errors import LexcError, Warn
from lexc.lexicon.draft import locked
from lexc.model.compiler import compiled
from lexc.model.packs import Pack, find_pack
from lexc.model.rule_set import RuleSet
from lexc.system.text import replace_file
from lexc.system.workers import OnProgress

REPORT = "report.html"


@dataclass(frozen=True)
class Prototypes:
    """`f1` is each method's weighted F1 in cross-validation, if there is a report."""

    space: Space
    is_new: bool
    embedded: int
    f1: dict[str, float]
    report: Path | None


def encoder_of(folder: Path, manifest: SpaceManifest) -> Encoder:
    is_path = manifest.model.startswith(".")
    return Encoder(
        str((folder / manifest.model).resolve()) if is_path else manifest.model, manifest.layer
    )


def rules_of(folder: Path, name: str | None, warn: Warn) -> RuleSet | None:
    return compiled(find_pack(name, folder), warn) if name else None


def with_vectors(
    tokens: pl.DataFrame, encoder: Encoder, on_progress: OnProgress | None
) -> pl.DataFrame:
    wanted = list(zip(map(tuple, tokens["forms"].to_list()), tokens["id"], strict=True))
    vectors, contexts = encoder.embed(wanted, on_progress)
    return tokens.with_columns(vector=pl.Series(vectors), context=pl.Series(contexts))


def _from(folder: Path, path: Path) -> str:
    return "./" + Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()


def _described(describer: Describer, corpus: Corpus, column: int | None = None) -> pl.DataFrame:
    """With a `column`, only the words that have a `label` there."""
    reader = describer.shards(corpus, needs_trees=column is None)
    labels = column_labels(reader.paths, column) if column else None

    def work(tokens: Tokens, place: ShardPlace) -> pl.DataFrame:
        if labels is None:
            return describer(tokens, place)
        files = tokens.sentences["file"][tokens.sentence]
        words = files.to_frame().with_columns(line=tokens.line).with_row_index("word")
        words = words.join(labels, on=["file", "line"], maintain_order="left")
        return describer(tokens, place, words["word"].to_numpy().astype(np.intp)).with_columns(
            words["label"]
        )

    found = pl.concat(reader.map(work))
    return found.with_columns(
        source=pl.Series([Path(n).name for n in reader.names]).gather(found["file"])
    )


def _reviewed(
    describer: Describer, table: Path, known: Sequence[str], reading: Reading
) -> Iterator[pl.DataFrame]:
    labels = reviewed_labels(table, known, reading.get("encoding"))
    for (path,), marked in labels.group_by("path", maintain_order=True):
        reader = describer.shards(Corpus(path, reading, may_repeat=True), needs_trees=False)
        found = pl.concat(reader.map(describer)).join(marked.drop("path"), on=KEY)
        if lost := len(marked.join(found, on=KEY, how="anti")):
            raise LexcError(
                f"{table}: {lost:,} marked rows are about sentences that {path} no longer has"
            )
        yield found.with_columns(source=pl.lit(Path(path).name))


@dataclass(frozen=True)
class Exemplars:
    """Where a space's new exemplars come from, and which of them to keep."""

    corpus: Corpus
    labelled: Corpus
    column: int | None
    reviewed: Sequence[str | Path]
    verbs: Sequence[str]
    roots_only: bool


def add_exemplars(
    folder: Path, given: Exemplars, chosen: dict[str, Any], report: bool
) -> Prototypes:
    """`chosen` has the space's `rules`, `model`, `layer` and `by_verb`, or None for each."""
    corpus, labelled, column, reading = (
        given.corpus,
        given.labelled,
        given.column,
        given.corpus.reading,
    )
    has_source = corpus.named or labelled.named or given.reviewed
    if (
        bool(labelled.named) != bool(column)
        or (corpus.named and not chosen["rules"])
        or not has_source
    ):
        raise LexcError(
            "name RULES and a corpus, or `--labelled FILE --column N`, or `--reviewed FILE`"
        )
    if column and reading.get("parser"):
        raise LexcError(
            "`--parser` would discard the labels", "leave it out: trees are not required"
        )
    if not is_space(folder) and any(
        path.name not in ("store", "paths.json") for path in folder.glob("[!.]*")
    ):
        raise LexcError(
            f"{folder} holds files that are no prototype space", "name another with `-o`"
        )
    with locked(folder):
        before = open_space(folder) if is_space(folder) else None
        manifest = _manifest(folder, before, **chosen)
        if not (manifest.rules or before) and column:
            lemmas = _described(Describer(None), labelled, column)["lemma"]
            manifest.rules = fitting_pack(lemmas)
        describer, old = (
            Describer(rules_of(folder, manifest.rules, corpus.warn)),
            before.exemplars if before else None,
        )
        parts = []
        if corpus.named:
            found = _described(describer, corpus).drop_nulls("structure")
            parts.append(found.with_columns(label="structure", origin=pl.lit(BY_RULES)))
        if column:
            parts.append(
                _described(describer, labelled, column).with_columns(origin=pl.lit("labelled"))
            )
        for table in given.reviewed:
            known = [] if old is None else old["label"].unique().to_list()
            marked = _reviewed(describer, Path(table).expanduser(), known, reading)
            parts += [part.with_columns(origin=pl.lit("reviewed")) for part in marked]
        new = pl.concat(part.select(*EXEMPLAR_COLUMNS, "forms", "is_root") for part in parts)
        new = new.filter(
            pl.col("is_root") | (not given.roots_only),
            pl.col("lemma").is_in(given.verbs) | (not given.verbs),
        )
        if new.is_empty():
            raise LexcError("no verb token is left to be an exemplar")
        unseen = new.unique(KEY) if old is None else new.unique(KEY).join(old, on=KEY, how="anti")
        unseen = unseen.sort(KEY)
        vectors = [] if old is None else [old]
        if len(unseen):
            vectors.append(
                unseen := with_vectors(
                    unseen, encoder_of(folder, manifest), reading.get("on_progress")
                )
            )
        exemplars = _merged(old, new).join(
            pl.concat(part.select(*KEY, "vector", "context") for part in vectors),
            on=KEY,
            maintain_order="left",
        )
        manifest.exemplars, manifest.structures = len(exemplars), exemplars["label"].n_unique()
        is_new = not (
            before
            and before.manifest.by_verb == manifest.by_verb
            and exemplars.equals(before.exemplars)
        )
        space = write_space(folder, manifest, exemplars, unseen) if is_new or not before else before
        f1 = _write_report(space) if report else {}
    return Prototypes(space, is_new, len(unseen), f1, folder / REPORT if report else None)


def _merged(old: pl.DataFrame | None, new: pl.DataFrame) -> pl.DataFrame:
    """A review overrules a labelled file, and that the rules; otherwise the later label wins."""
    both = pl.concat(part.select(EXEMPLAR_COLUMNS) for part in (old, new) if part is not None)
    standing = pl.col("origin").replace_strict({BY_RULES: 0, "labelled": 1, "reviewed": 2})
    return both.sort(standing, maintain_order=True).unique(KEY, keep="last").sort(KEY)


def _manifest(
    folder: Path,
    before: Space | None,
    rules: Pack | None,
    model: str | None,
    layer: int | None,
    by_verb: bool | None,
) -> SpaceManifest:
    if model and Path(model).expanduser().is_dir():
        model = _from(folder, Path(model).expanduser())
    given = {
        "model": model,
        "layer": layer,
        "by_verb": by_verb,
        "rules": rules and (rules.name if rules.bundled else _from(folder, rules.path)),
    }
    defaults = {"model": DEFAULT_MODEL, "layer": DEFAULT_LAYER, "by_verb": False, "rules": None}
    kept = before.manifest.model_dump(include=set(given)) if before else defaults
    for name in ("model", "layer") if before else ():
        if given[name] not in (None, kept[name]):
            raise LexcError(
                f"{before} has the {name} `{kept[name]}`, and embeddings of two cannot be mixed",
                "name another space with `-o`",
            )
    settings: dict[str, Any] = kept | {
        name: value for name, value in given.items() if value is not None
    }
    now = datetime.now(UTC).replace(microsecond=0)
    return SpaceManifest(lexc=__version__, created=now, exemplars=0, structures=0, **settings)


def _write_report(space: Space) -> dict[str, float]:
    from lexc.analogy.report import analogy_page, weighted_f1

    tried = cross_validated(space.exemplars, by_verb=space.manifest.by_verb)
    f1 = {
        method: weighted_f1(tried["label"], tried[method])
        for method in ("combined", "cosine")
        if len(tried)
    }
    page = analogy_page(space, tried.rename({"combined": "guess"}), "in cross-validation", f1)
    replace_file(space.folder / REPORT, page.encode())
    return f1
