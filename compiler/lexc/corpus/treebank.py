"""Write a corpus that was parsed, or converted from a table of words, as one file of trees."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import polars as pl
from xopen import xopen

from lexc.conllu.blocks import as_text
from lexc.conllu.tokens import ALL_COLUMNS
from lexc.corpus.corpus import Corpus
from lexc.corpus.options import remembered
from lexc.corpus.origin import generator_comment, with_opening
from lexc.corpus.prose import decoded_blocks
from lexc.errors import LexcError, listed
from lexc.system.corpus_files import STRUCTURE, WordLayout, is_conllu, layout_of
from lexc.system.outputs import guarded

# What `--columns` calls each field of CoNLL-U after the ID. The last two stay empty.
_FIELDS = ("word", "lemma", "tag", "tag", "features", "head", "relation", None, None)
_NAMES = list(dict.fromkeys(filter(None, _FIELDS)))
_FULL_STOPS = [".", "!", "?", "。", "।"]


def read_columns(written: str) -> dict[str, int]:
    """Return the place of each field, from 0, for text such as `word=1,lemma=3`."""
    places = {}
    for item in written.split(","):
        name, _, number = item.replace(" ", "").partition("=")
        if name not in _NAMES or not (number.isdecimal() and 1 <= int(number[:4]) <= 999):
            raise LexcError(
                f"`{item}` names no column",
                f"write as in `word=1,lemma=3`, with any of {listed(_NAMES)}",
            )
        places[name] = int(number) - 1
    if "word" not in places:
        raise LexcError("`--columns` does not say where the word is", "add `word=1`")
    return places


def converted_words(
    path: Path, columns: Mapping[str, int], encoding: str
) -> Iterator[pl.DataFrame]:
    """Yield whole sentences, with the `sentence` and the `text` of each word's line of CoNLL-U."""
    blocks = iter(decoded_blocks(path, encoding))
    text = next(blocks, "")
    whole_lines = text.rpartition("\n")[0] or text
    layout = layout_of(whole_lines.encode(), columns)
    for block in chain(blocks, [None]):
        lines = _in_sentences(text, columns, layout)
        if block is not None:
            # The last line may be cut, and the sentence before it may go on in this block.
            is_open = pl.col("sentence") >= pl.col("sentence").tail(2).min()
            text = "\n".join(lines.filter(is_open)["line"]) + block
            lines = lines.filter(~is_open)
        yield _as_conllu(lines.filter("is_word"), columns, layout, path)


def _cell(place: int) -> pl.Expr:
    return pl.col("line").str.split("\t").list.get(place, null_on_oob=True)


def _in_sentences(text: str, columns: Mapping[str, int], layout: WordLayout) -> pl.DataFrame:
    line = pl.col("line").str.strip_chars()
    is_word = (line != "") & ~line.str.contains(f"^(?:{STRUCTURE.pattern})$")
    if layout.is_numbered:
        is_word &= _cell(0).str.contains("^[0-9]+$")
    if layout.marks_ends:
        starts = (line == "") | (line == "</s>")
    elif layout.is_numbered:
        starts = _cell(0) == "1"
    else:
        starts = _cell(columns["word"]).is_in(_FULL_STOPS).shift(1)
    lines = pl.DataFrame({"line": text.split("\n")})
    return lines.with_columns(is_word=is_word, sentence=starts.fill_null(False).cum_sum())


def _as_conllu(
    words: pl.DataFrame, columns: Mapping[str, int], layout: WordLayout, path: Path
) -> pl.DataFrame:
    last = max(columns.values())
    for line in words.filter(_cell(last).is_null())["line"].head(1):
        raise LexcError(f"{path}: the line {line!r} has no column {last + 1}")
    cells = {name: _cell(place).replace("", "_") for name, place in columns.items()}
    if layout.has_lempos:
        cells["lemma"] = cells["lemma"].str.replace("-[a-z]$", "")
    number = pl.int_range(1, pl.len() + 1).over("sentence")
    fields = (cells.get(name or "", pl.lit("_")) for name in _FIELDS)
    is_last = pl.col("sentence").is_last_distinct()
    end = pl.when(is_last).then(pl.lit("\n\n")).otherwise(pl.lit("\n"))
    return words.select("sentence", text=pl.concat_str(number, *fields, separator="\t") + end)


@dataclass(frozen=True)
class Parsed:
    sentences: int
    words: int


def treebank_text(corpus: Corpus, columns: str | None = None) -> Iterator[tuple[str, Parsed]]:
    """Yield the corpus as CoNLL-U. With `columns`, it is a table of words in another format."""
    if columns:
        yield from _converted(corpus, columns)
        return
    if not (corpus.reading.get("parser") or corpus.reading.get("scheme")):
        raise LexcError("no parser is named", "add `--parser spacy:en_core_web_sm` or `stanza:hu`")
    parser = corpus.reading.get("parser")
    opening = ""
    # A treebank that is parsed again keeps its comments as they are.
    if parser and not is_conllu(corpus.files[0]):
        opening = generator_comment(parser.rstrip("/").rpartition("/")[2])
    for lines in corpus.shards(also=ALL_COLUMNS).lines():
        words = lines.filter("is_word")
        yield with_opening(as_text(lines), opening), Parsed(words["line"].n_unique(), len(words))
        opening = ""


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
            sentences += size.sentences
            words += size.words
    return Parsed(sentences, words)
