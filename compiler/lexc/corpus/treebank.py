"""Write a corpus that was parsed or converted as one file of UD trees."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from xopen import xopen

from lexc.conllu.blocks import as_text
from lexc.conllu.tokens import ALL_COLUMNS
from lexc.corpus.corpus import Corpus
from lexc.corpus.options import remembered
from lexc.corpus.word_tables import converted_words, read_columns
from lexc.errors import LexcError
from lexc.system.corpus_files import is_conllu
from lexc.system.outputs import guarded


@dataclass(frozen=True)
class Parsed:
    sentences: int
    words: int


def treebank_text(corpus: Corpus, columns: str | None = None) -> Iterator[tuple[str, Parsed]]:
    """With `columns`, the corpus is a table of words in another format."""
    if columns:
        yield from _converted(corpus, columns)
        return
    if not (corpus.reading.get("parser") or corpus.reading.get("scheme")):
        raise LexcError("no parser is named", "add `--parser spacy:en_core_web_sm` or `stanza:hu`")
    for lines in corpus.shards(also=ALL_COLUMNS).lines():
        words = lines.filter("is_word")
        yield as_text(lines), Parsed(words["line"].n_unique(), len(words))


def _converted(corpus: Corpus, columns: str) -> Iterator[tuple[str, Parsed]]:
    if any(value for name, value in remembered(corpus.reading).items() if name != "encoding"):
        raise LexcError(
            "`--columns` only changes the format", "give the other options when you read its result"
        )
    places = read_columns(columns)
    for path in corpus.files:
        for words in converted_words(path, places, corpus.encoding):
            yield words["text"].str.join().item(), Parsed(words["sentence"].n_unique(), len(words))


def write_treebank(corpus: Corpus, target: Path, columns: str | None = None) -> Parsed:
    if not is_conllu(target):
        raise LexcError(f"{target} is no name for a corpus", "end it in .conllu or .conllu.gz")
    target.parent.mkdir(parents=True, exist_ok=True)
    sentences = words = 0
    with guarded(target, "parse", corpus.files) as draft, xopen(draft, "wb", threads=0) as file:
        for text, size in treebank_text(corpus, columns):
            file.write(text.encode())
            sentences, words = sentences + size.sentences, words + size.words
    return Parsed(sentences, words)
