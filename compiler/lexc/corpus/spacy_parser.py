"""Parse with spaCy, and read its `Doc`s."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from shlex import quote
from typing import Any, Self

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, run_starts
from lexc.corpus.parsers import (
    PYTHON,
    Mode,
    Parser,
    identity_of,
    installed_version,
    words_and_spaces,
)
from lexc.corpus.tokens import NO_SPACE, SPACING
from lexc.corpus.writing import word_lines
from lexc.errors import LexcError
from lexc.textfiles import read_text

_TEXTS = {
    **{"form": "ORTH", "lemma": "LEMMA", "upos": "POS"},
    **{"xpos": "TAG", "feats": "MORPH", "deprel": "DEP"},
}
_ATTRIBUTES = ["HEAD", "SPACY", "SENT_START", *_TEXTS.values()]


class SpacyParser(Parser):
    @classmethod
    def find(cls, model: str, root: Path) -> Self:
        version = installed_version("spacy")
        folder = root / Path(model).expanduser()
        if (folder / "meta.json").is_file():
            model = str(folder.resolve())
        elif model.isidentifier() and (found := find_spec(model)) and found.origin:
            folder = Path(found.origin).parent
        if not (folder / "meta.json").is_file():
            raise LexcError(
                f"spaCy has no model `{model}` here",
                f"install it: {PYTHON} -m spacy download {quote(model)}",
            )
        try:
            meta = json.loads(read_text(folder / "meta.json"))
            language, labels = meta["lang"], meta["labels"].get("parser")
        except (ValueError, KeyError, TypeError):
            raise LexcError(f"{folder}/meta.json does not describe a spaCy model") from None
        if not labels:
            raise LexcError(f"spaCy's `{model}` has no dependency parser")
        files = (file for file in folder.rglob("*") if file.suffix != ".pyc")
        identity = identity_of(f"spacy {version} {model}", files)
        return cls(model, language, identity, frozenset(labels) - {"ROOT"})

    def parse(self, passages: Sequence[str], mode: Mode) -> list[list[str]]:
        from spacy.tokens import Doc

        pipeline = _load(self.model)
        docs = [
            Doc(pipeline.vocab, *words_and_spaces(passage))
            if mode is Mode.WORDS
            else pipeline.make_doc(passage)
            for passage in passages
        ]
        if mode is not Mode.PROSE:
            for doc in docs:
                starts = np.where(np.arange(len(doc)) == 0, 1, -1)
                doc.from_array(["SENT_START"], starts.astype(np.uint64))
        return spacy_sentences(list(pipeline.pipe(docs, batch_size=64)), mode)


@cache
def _load(model: str) -> Any:
    import spacy

    try:
        return spacy.load(model, exclude=["ner"])
    except (ImportError, OSError, ValueError) as error:
        raise LexcError(f"spaCy cannot load `{model}`: {error}") from None


def spacy_sentences(docs: Sequence[Any], mode: Mode = Mode.PROSE) -> list[list[str]]:
    """Return each `Doc`'s sentences. Whitespace is no word, unless the words were given."""
    arrays = [doc.to_array(_ATTRIBUTES).reshape(-1, len(_ATTRIBUTES)) for doc in docs]
    offset, space, start, *hashes = np.concatenate(arrays).T
    passage = np.repeat(np.arange(len(docs)), list(map(len, arrays)))
    words = pl.DataFrame(
        {name: _texts(codes, docs, passage) for name, codes in zip(_TEXTS, hashes, strict=True)}
    )
    rows = np.arange(len(words))
    head = np.where(offset == 0, NO_ROW, rows + offset.astype(np.int64))
    sentence = np.cumsum(run_starts(passage) | ((start == 1) & (mode is Mode.PROSE)))
    blank = (words["form"].str.strip_chars() == "").to_numpy() & (mode is not Mode.WORDS)
    while len(under_blank := np.flatnonzero((head != NO_ROW) & blank[head])):
        head[under_blank] = head[head[under_blank]]
    spaced = (space == 1) | np.append(blank[1:], True)
    spaced |= np.append(run_starts(passage)[1:], True) & (mode is not Mode.WORDS)

    # A sentence has one root: the first. Any other hangs under it.
    is_root, word_id = pl.col("head") == NO_ROW, pl.col("id")
    first_root = word_id.filter(is_root).first().over("sentence")
    numbered = words.with_columns(
        passage=passage, sentence=sentence, head=head, kept=~blank, spaced=spaced
    ).with_columns(id=pl.col("kept").cum_sum().over("sentence"))
    table = (
        numbered.with_columns(head_id=numbered["id"].gather(head))
        .filter("kept")
        .with_columns(is_first=word_id == first_root, first_root=first_root)
        .with_columns(
            head=pl.when("is_first").then(0).when(is_root).then("first_root").otherwise("head_id"),
            deprel=pl.when("is_first")
            .then(pl.lit("root"))
            .when(is_root)
            .then(pl.lit("dep"))
            .otherwise("deprel"),
            misc=pl.when(~pl.col("spaced")).then(pl.lit(NO_SPACE)),
            upos=pl.col("upos").replace("SPACE", "X"),
            **{SPACING: pl.lit("")},
        )
    )
    found = dict(word_lines(table, "passage").group_by("passage").agg("lines").iter_rows())
    return [found.get(number, []) for number in range(len(docs))]


def _texts(hashes: Any, docs: Sequence[Any], passage: Any) -> pl.Series:
    distinct, first, places = np.unique(hashes, return_index=True, return_inverse=True)
    owners = (docs[number].vocab.strings for number in passage[first].tolist())
    texts = [strings[key] for strings, key in zip(owners, distinct.tolist(), strict=True)]
    return pl.Series(texts, dtype=pl.String).gather(places)
