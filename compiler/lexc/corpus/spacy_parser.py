"""Parse with spaCy, and read its `Doc`s."""

import json
import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, run_starts
from lexc.corpus.fused_words import fused_tables, split_fused
from lexc.corpus.text_parser import Mode, Parser, sentences_by_passage, words_and_spaces
from lexc.errors import LexcError
from lexc.system.cache import identity_of
from lexc.system.shell import install_hint, installed_version
from lexc.system.text import read_text

_TEXTS = {
    **{"form": "ORTH", "lemma": "LEMMA", "upos": "POS"},
    **{"xpos": "TAG", "feats": "MORPH", "deprel": "DEP"},
}
_DASH = r"^-+(?=[^\W\d]|[¿¡])"
_ATTRIBUTES = ["HEAD", "SPACY", "SENT_START", *_TEXTS.values()]


class SpacyParser(Parser):
    @classmethod
    def find(cls, model: str, root: Path) -> Self:
        download = install_hint("-m", "spacy", "download", model)
        version = installed_version("spacy", download.replace("install it", "then its model", 1))
        folder = root / Path(model).expanduser()
        if (folder / "meta.json").is_file():
            model = str(folder.resolve())
        elif model.isidentifier() and (found := find_spec(model)) and found.origin:
            folder = Path(found.origin).parent
        if not (folder / "meta.json").is_file():
            raise LexcError(f"spaCy has no model `{model}` here", download)
        try:
            meta = json.loads(read_text(folder / "meta.json"))
            language, labels = meta["lang"], meta["labels"].get("parser")
        except (ValueError, KeyError, TypeError):
            raise LexcError(f"{folder}/meta.json does not describe a spaCy model") from None
        if not labels:
            raise LexcError(f"spaCy's `{model}` has no dependency parser")
        files = (file for file in folder.rglob("*") if file.suffix != ".pyc")
        identity = identity_of(f"spacy {version} {model}", [*files, *fused_tables(language)])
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
        if mode is Mode.WORDS and pipeline.make_doc(docs[0].text).has_annotation("LEMMA"):
            for doc in docs:
                _annotate_as_tokenizer(doc, pipeline)
        if mode is not Mode.PROSE:
            for doc in docs:
                starts = np.where(np.arange(len(doc)) == 0, 1, -1)
                doc.from_array(["SENT_START"], starts.astype(np.uint64))
        return spacy_sentences(list(pipeline.pipe(docs, batch_size=64)), mode)


def _annotate_as_tokenizer(doc: Any, pipeline: Any) -> None:
    """Some models have their lemmas and tags from the tokenizer, which given words never pass."""
    tokenized = pipeline.make_doc(doc.text)
    for word in doc:
        span = tokenized.char_span(word.idx, word.idx + len(word))
        if parts := span or pipeline.make_doc(word.text):
            last = parts[-1]
            word.lemma_ = parts[:-1].text_with_ws + last.lemma_
            word.norm_ = parts[:-1].text_with_ws + last.norm_
            word.tag, word.pos, word.morph = last.tag, last.pos, last.morph


@cache
def _load(model: str) -> Any:
    import spacy

    try:
        pipeline = spacy.load(model, exclude=["ner"])
    except (ImportError, OSError, ValueError) as error:
        raise LexcError(f"spaCy cannot load `{model}`: {error}") from None
    # The dash that opens a speech is often typed as a hyphen, with no space after it.
    search = getattr(pipeline.tokenizer, "prefix_search", None)
    if search:
        pipeline.tokenizer.prefix_search = re.compile(f"{_DASH}|{search.__self__.pattern}").search
    return pipeline


def spacy_sentences(docs: Sequence[Any], mode: Mode = Mode.PROSE) -> list[list[str]]:
    arrays = [doc.to_array(_ATTRIBUTES).reshape(-1, len(_ATTRIBUTES)) for doc in docs]
    offset, space, start, *hashes = np.concatenate(arrays).T
    passage = np.repeat(np.arange(len(docs)), list(map(len, arrays)))
    words = pl.DataFrame(
        {name: _texts(codes, docs, passage) for name, codes in zip(_TEXTS, hashes, strict=True)}
    )
    words = words.with_columns(
        passage=passage,
        sentence=np.cumsum(run_starts(passage) | ((start == 1) & (mode is Mode.PROSE))),
        head=np.where(offset == 0, NO_ROW, np.arange(len(words)) + offset.astype(np.int64)),
        spaced=space == 1,
    )
    if mode is not Mode.WORDS:
        words = split_fused(words, docs[0].lang_)
    return sentences_by_passage(words, len(docs), mode)


def _texts(hashes: Any, docs: Sequence[Any], passage: Any) -> pl.Series:
    distinct, first, places = np.unique(hashes, return_index=True, return_inverse=True)
    owners = (docs[number].vocab.strings for number in passage[first].tolist())
    texts = [strings[key] for strings, key in zip(owners, distinct.tolist(), strict=True)]
    return pl.Series(texts, dtype=pl.String).gather(places)
