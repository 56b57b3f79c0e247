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
from lexc.encoder.embeddings import DEFAULT_LAYER, DEFAULT_MODEL, Encoder
from lexc.errors import LexcError, Warn
from lexc.lexicon.draft import locked
from lexc.model.compiler import compiled
from lexc.model.packs import Pack, find_pack
from lexc.model.rule_set import RuleSet
from lexc.system.text import replace_file

REPORT = "report.html"


@dataclass(frozen=True)
class Prototypes:
    """What adding exemplars gave. `f1` is each method's in cross-validation, with a report."""

    space: Space
    is_new: bool
    embedded: int
    f1: dict[str, float]
    report: Path | None


def encoder_of(folder: Path, manifest: SpaceManifest) -> Encoder:
    is_path = manifest.model.startswith(".")
    model = str((folder / manifest.model).resolve()) if is_path else manifest.model
    return Encoder(model, manifest.layer)


def rules_of(folder: Path, name: str | None, warn: Warn) -> RuleSet | None:
    return compiled(find_pack(name, folder), warn) if name else None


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
        rows = words["word"].to_numpy().astype(np.intp)
        return describer(tokens, place, rows).with_columns(words["label"])

    found = pl.concat(reader.map(work))
    names = pl.Series([Path(name).name for name in reader.names])
    return found.with_columns(source=names.gather(found["file"]))


def _reviewed(
    describer: Describer, table: Path, known: Sequence[str], reading: Reading
) -> Iterator[pl.DataFrame]:
    labels = reviewed_labels(table, known, reading.get("encoding"))
    for (path,), marked in labels.group_by("path", maintain_order=True):
        reader = describer.shards(Corpus(path, reading, may_repeat=True), needs_trees=False)
        found = pl.concat(reader.map(describer)).join(marked.drop("path"), on=KEY)
        lost = len(marked.join(found, on=KEY, how="anti"))
        if lost:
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
    """Write a space's next version, if the exemplars or settings change it.

    `chosen` has the space's `rules`, `model`, `layer` and `by_verb`, or None for each.
    """
    _check(folder, given, chosen["rules"])
    with locked(folder):
        before = open_space(folder) if is_space(folder) else None
        old = before.exemplars if before else None
        manifest = _manifest(folder, before, **chosen)
        if not (manifest.rules or before) and given.column:
            lemmas = _described(Describer(None), given.labelled, given.column)["lemma"]
            manifest.rules = fitting_pack(lemmas)
        describer = Describer(rules_of(folder, manifest.rules, given.corpus.warn))
        new = _gathered(describer, given, [] if old is None else old["label"].unique().to_list())
        unseen = new.unique(KEY) if old is None else new.unique(KEY).join(old, on=KEY, how="anti")
        embedded = [] if old is None else [old]
        if len(unseen):
            on_progress = given.corpus.reading.get("on_progress")
            unseen = encoder_of(folder, manifest).with_vectors(unseen.sort(KEY), on_progress)
            embedded.append(unseen)
        vectors = pl.concat(part.select(*KEY, "vector", "context") for part in embedded)
        exemplars = _merged(old, new).join(vectors, on=KEY, maintain_order="left")
        manifest.exemplars = len(exemplars)
        manifest.structures = exemplars["label"].n_unique()
        space = before
        is_same = space and exemplars.equals(space.exemplars)
        if not (space and is_same and space.manifest.by_verb == manifest.by_verb):
            space = write_space(folder, manifest, exemplars, unseen)
        f1 = _write_report(space) if report else {}
    is_new = space is not before
    return Prototypes(space, is_new, len(unseen), f1, folder / REPORT if report else None)


def _check(folder: Path, given: Exemplars, rules: Pack | None) -> None:
    has_source = given.corpus.named or given.labelled.named or given.reviewed
    lacks_rules = given.corpus.named and not rules
    if bool(given.labelled.named) != bool(given.column) or lacks_rules or not has_source:
        raise LexcError(
            "name RULES and a corpus, or `--labelled FILE --column N`, or `--reviewed FILE`"
        )
    if given.column and given.corpus.reading.get("parser"):
        hint = "leave it out: trees are not required"
        raise LexcError("`--parser` would discard the labels", hint)
    names = {path.name for path in folder.glob("[!.]*")}
    if not is_space(folder) and names - {"store", "paths.json"}:
        hint = "name another with `-o`"
        raise LexcError(f"{folder} holds files that are no prototype space", hint)


def _gathered(describer: Describer, given: Exemplars, known: Sequence[str]) -> pl.DataFrame:
    """Read the new exemplars from each source. `known` are the labels that the space has."""
    parts = []
    if given.corpus.named:
        found = _described(describer, given.corpus).drop_nulls("structure")
        parts.append(found.with_columns(label="structure", origin=pl.lit(BY_RULES)))
    if given.column:
        found = _described(describer, given.labelled, given.column)
        parts.append(found.with_columns(origin=pl.lit("labelled")))
    for table in given.reviewed:
        marked = _reviewed(describer, Path(table).expanduser(), known, given.corpus.reading)
        parts += [part.with_columns(origin=pl.lit("reviewed")) for part in marked]
    new = pl.concat(part.select(*EXEMPLAR_COLUMNS, "forms", "is_root") for part in parts)
    if given.roots_only:
        new = new.filter("is_root")
    if given.verbs:
        new = new.filter(pl.col("lemma").is_in(given.verbs))
    if new.is_empty():
        raise LexcError("no verb token is left to be an exemplar")
    return new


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
    changed = {name: value for name, value in given.items() if value is not None}
    settings: dict[str, Any] = kept | changed
    now = datetime.now(UTC).replace(microsecond=0)
    return SpaceManifest(lexc=__version__, created=now, exemplars=0, structures=0, **settings)


def _write_report(space: Space) -> dict[str, float]:
    from lexc.analogy.report import analogy_page, weighted_f1

    tried = cross_validated(space.exemplars, by_verb=space.manifest.by_verb)
    methods = ("combined", "cosine") if len(tried) else ()
    f1 = {method: weighted_f1(tried["label"], tried[method]) for method in methods}
    page = analogy_page(space, tried.rename({"combined": "guess"}), "in cross-validation", f1)
    replace_file(space.folder / REPORT, page.encode())
    return f1
