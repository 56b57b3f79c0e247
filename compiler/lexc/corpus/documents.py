"""Take spaCy's and Stanza's parsed documents as a corpus."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from lexc.conllu.blocks import as_text
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import ALL_COLUMNS
from lexc.corpus.schemes import find_conversion, scheme_of_parser
from lexc.corpus.spacy_parser import spacy_sentences
from lexc.corpus.stanza_parser import stanza_sentences
from lexc.errors import LexcError
from lexc.system.cache import cache_path
from lexc.system.text import replace_file


def save_documents(documents: Sequence[Any]) -> Path:
    """Write them as UD. A `sent_id` is the number of the document, then of the sentence."""
    content = "".join(_converted(documents)).encode()
    path = cache_path("documents", f"documents-{xxh3_64_hexdigest(content)}", ".conllu")
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, content)
    return path


def _origin(numbered: tuple[int, Any]) -> tuple[str, str]:
    number, document = numbered
    if hasattr(document, "has_annotation"):
        is_parsed = document.has_annotation("DEP")
        origin = "spaCy", document.lang_
    elif hasattr(document, "sentences"):
        is_parsed = all(sentence.words[0].deprel for sentence in document.sentences)
        origin = "Stanza", document.lang or ""
    else:
        raise LexcError(
            f"a `{type(document).__name__}` is no corpus",
            "give paths, spaCy `Doc`s or Stanza `Document`s",
        )
    if not is_parsed:
        raise LexcError(f"document {number} has no dependency trees", "run the parser on it first")
    return origin


def _converted(documents: Sequence[Any]) -> Iterator[str]:
    for (library, language), group in groupby(enumerate(documents, 1), _origin):
        numbers, alike = zip(*group, strict=True)
        parsed = spacy_sentences(alike) if library == "spaCy" else stanza_sentences(alike)
        text = "".join(
            f"# sent_id = {number}.{place}\n{sentence}\n\n"
            for number, sentences in zip(numbers, parsed, strict=True)
            for place, sentence in enumerate(sentences, 1)
        )
        if not text:
            continue
        relations = set(re.findall(r"(?m)^\d+\t(?:[^\t]*\t){6}([^\t]*)", text))
        scheme = scheme_of_parser(f"this {library} model", language, relations)
        with tempfile.TemporaryDirectory() as scratch:
            raw = Path(scratch, "documents.conllu")
            raw.write_bytes(text.encode())
            conversion = find_conversion(scheme, Path(), lambda _: None)
            yield from map(as_text, Shards([raw], also=ALL_COLUMNS, conversion=conversion).lines())
