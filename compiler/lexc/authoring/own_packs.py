"""A pack of one's own, in place of a bundled one that cannot be changed."""

import os
import shutil
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

from lexc.authoring.query import corpus_labels
from lexc.authoring.starter import labels_file, rendered
from lexc.authoring.test_run import test_files
from lexc.corpus.corpus import Corpus
from lexc.model.diagnostics import Findings, Source
from lexc.model.packs import Pack, table_file
from lexc.model.parser import parse
from lexc.model.syntax_tree import Syntax
from lexc.system.text import read_text

_CORPUS_LABELS = "corpus-labels.rules"


def named_paths(source: Source) -> Iterator[Syntax]:
    """Yield the paths of what a rule file imports, and of its tables."""
    for statement in parse(source, Findings()).statements:
        if statement.kind == "import" and statement[0].kind == "STRING":
            yield statement[0]
        elif table := table_file(statement):
            yield table


def free_pack_folder(root: Path, lexicon: str) -> Path:
    names = chain([f"{lexicon}-rules"], (f"{lexicon}-rules-{number}" for number in count(2)))
    return next(path for path in map(root.joinpath, names) if not os.path.lexists(path))


def write_own_pack(bundled: Pack, corpus: Corpus, folder: Path, *, as_copy: bool) -> Pack:
    """Write a pack that gives the same clauses, and can name any label that the corpus has.

    It imports the bundled pack, and so gains what later releases add, unless it is `as_copy`.
    """
    labels = labels_file(corpus_labels(corpus))
    folder.mkdir()
    if as_copy:
        for file in _files_of(bundled):
            copy = folder / file.relative_to(bundled.path)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
    else:
        text = rendered("extension.jinja", language=bundled.name)
        (folder / "frames.rules").write_text(text, encoding="utf-8")
    (folder / _CORPUS_LABELS).write_text(labels, encoding="utf-8")
    return Pack(folder)


def _files_of(pack: Pack) -> Iterator[Path]:
    """What it imports by name stays bundled, even from its own subfolders."""
    yield from test_files(pack)
    waiting = pack.files
    while waiting:
        file = waiting.pop()
        yield file
        if file.suffix == ".rules":
            for written in named_paths(Source(file.name, read_text(file))):
                waiting += Pack(file.parent / written.text).files
