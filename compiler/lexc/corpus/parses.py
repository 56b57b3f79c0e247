"""Parse a corpus on all cores, or take the documents that spaCy or Stanza has parsed."""

import os
import re
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from xxhash import xxh3_64_hexdigest, xxh3_128_digest, xxh3_128_hexdigest

from lexc.conllu.blocks import as_text, columns_of, edited_lines
from lexc.conllu.chunks import STANDARD_COLUMNS
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import ALL_COLUMNS, SPACING, Tokens
from lexc.corpus import prose
from lexc.corpus.lemmas import LemmaMender
from lexc.corpus.origin import generator_comment, with_opening
from lexc.corpus.schemes import find_conversion, scheme_of_parser
from lexc.corpus.spacy_parser import SpacyParser, spacy_sentences
from lexc.corpus.stanza_parser import StanzaParser, stanza_sentences
from lexc.corpus.text_parser import Mode, Parser
from lexc.corpus.udpipe_parser import UDPipeParser
from lexc.corpus.word_list import WordList
from lexc.errors import LexcError, Warn
from lexc.system.cache import KeyStore, cache_path, code_digest, open_store, stamp
from lexc.system.corpus_files import is_conllu
from lexc.system.text import file_digest, plain_name, replace_file, replacing
from lexc.system.workers import OnProgress, Pool, Workers, stop_if_cancelled

BATCH_CHARACTERS = 50_000
_PARSING_CODE = ("corpus/*_parser.py", "corpus/fused_words.py", "conllu/tokens.py")
# Enhanced dependencies belong to the old tree, so they go with it.
_PARSED_COLUMNS = STANDARD_COLUMNS[2:9]


class Batch(NamedTuple):
    """Passages to parse, under their keys in the store."""

    mode: Mode
    passages: dict[bytes, str]

    @property
    def size(self) -> int:
        return sum(map(len, self.passages.values()))


def find_parser(name: str, root: Path = Path()) -> Parser:
    library, _, model = name.partition(":")
    if library.lower() == "spacy" and model:
        return SpacyParser.find(model, root)
    if library.lower() == "stanza" and model:
        return StanzaParser.find(model)
    if library.lower() == "udpipe" and model:
        return UDPipeParser.find(model, root)
    hint = "write `spacy:en_core_web_sm`, `stanza:hu` or `udpipe:FILE`"
    raise LexcError(f"`{name}` names no parser", hint)


@dataclass(frozen=True)
class _Input:
    """`prefix` starts the `sent_id`s of a text file. `mark` is the file's stamp at the start."""

    path: Path
    prefix: str
    mode: Mode
    encoding: str
    mark: str

    def passages(self) -> Iterator[tuple[str | None, str]]:
        """Yield each passage with the name of its place."""
        if self.mode is Mode.WORDS:
            return ((None, passage) for shard in self.given() for passage in shard["passage"])
        read = prose.paragraphs if self.mode is Mode.PROSE else prose.sentences_by_line
        return ((f"{self.prefix}{line}", text) for line, text in read(self.path, self.encoding))

    def given(self) -> Iterator[pl.DataFrame]:
        return Shards([self.path], also={"form", SPACING}).map(_given_words)

    def check_unchanged(self) -> None:
        if stamp(self.path) != self.mark:
            raise LexcError(
                f"{self.path} changed while it was being parsed",
                "run the command again; only what is new will be parsed",
            )

    def parse_of(self, passage: str, store: KeyStore) -> str:
        key = _key(passage, self.mode)
        if not store.has(key):
            self.check_unchanged()
        return store.get(key).decode()

    def parsed_path(self, parser: Parser, mender: LemmaMender | None) -> Path:
        makers = parser.identity, mender and mender.identity
        parts = (file_digest(self.path), self.prefix, self.mode, self.encoding, *makers)
        name = xxh3_128_hexdigest(repr((code_digest("corpus/parses.py"), *parts)).encode())
        return cache_path("parsed", name, ".conllu")


def _given_words(tokens: Tokens, _: ShardPlace) -> pl.DataFrame:
    words = tokens.words_of(np.arange(len(tokens.sentences)))
    passage = (pl.col("form").str.strip_chars_end(" ") + pl.col(SPACING) + "\t").str.join()
    sentences = words.with_columns(number=tokens.line).group_by("sentence", maintain_order=True)
    return sentences.agg(pl.col("number").cast(pl.Int64), passage=passage)


def parse_files(
    paths: Sequence[Path],
    parser: Parser,
    workers: Workers,
    *,
    words: WordList,
    mender: LemmaMender | None,
    warn: Warn,
    one_per_line: bool,
    encoding: str,
    on_progress: OnProgress | None,
) -> list[Path]:
    """Return a CoNLL-U file in the cache for each input, in the parser's own label scheme."""
    text_mode = Mode.SENTENCE if one_per_line else Mode.PROSE
    # The two sides of a parallel text should get the same `sent_id`s: their line numbers.
    unnamed = one_per_line and len(paths) == 1
    inputs = [
        _Input(
            path,
            "" if unnamed else "_".join(plain_name(path).stem.split()) + "-",
            Mode.WORDS if is_conllu(path) else text_mode,
            encoding,
            stamp(path),
        )
        for path in paths
    ]
    targets = [source.parsed_path(parser, mender) for source in inputs]
    missing = {target: source for source, target in zip(inputs, targets, strict=True)}
    missing = {target: source for target, source in missing.items() if not _is_whole(target)}
    for source in (source for source in missing.values() if source.mode is not Mode.WORDS):
        words.check_language((passage for _, passage in source.passages()), source.path, warn)
    with open_store("parses", parser.identity) as store:
        # This first pass also finds any unreadable file before hours are spent on the others.
        total = sum(batch.size for batch in _new_batches(missing.values(), store))
        done = 0
        is_long = total > 2 * BATCH_CHARACTERS
        pool = workers.for_parser(is_long=is_long, claims_gpu=parser.claims_gpu) if total else None
        for batch, parses in _run(parser, _new_batches(missing.values(), store), pool):
            store.add(zip(batch.passages, ("\n\n".join(p).encode() for p in parses), strict=True))
            stop_if_cancelled()
            done += batch.size
            if on_progress:
                on_progress(done / max(done, total))
        for target, source in missing.items():
            _assemble(source, store, mender, target)
    return targets


def _key(passage: str, mode: Mode) -> bytes:
    code = code_digest(*_PARSING_CODE, imports=False)
    return xxh3_128_digest(f"{code} {mode} {passage}".encode())


def _new_batches(inputs: Iterable[_Input], store: KeyStore) -> Iterator[Batch]:
    seen: set[bytes] = set()
    open_batches: dict[Mode, dict[bytes, str]] = {mode: {} for mode in Mode}
    sizes = dict.fromkeys(Mode, 0)
    for source in inputs:
        key = None
        for _, passage in source.passages():
            key = _key(passage, source.mode)
            if key not in seen and not store.has(key):
                seen.add(key)
                open_batches[source.mode][key] = passage
                sizes[source.mode] += len(passage)
            if sizes[source.mode] >= BATCH_CHARACTERS:
                yield Batch(source.mode, open_batches[source.mode])
                open_batches[source.mode] = {}
                sizes[source.mode] = 0
        if key is None:
            raise LexcError(f"{source.path}: the file has no text")
    yield from (Batch(mode, passages) for mode, passages in open_batches.items() if passages)


def _run(
    parser: Parser, batches: Iterable[Batch], others: AbstractContextManager[Pool] | None
) -> Iterator[tuple[Batch, list[list[str]]]]:
    if others is None:
        yield from ((b, parser.parse(list(b.passages.values()), b.mode)) for b in batches)
        return
    pending: deque[tuple[Batch, Future[list[list[str]]]]] = deque()
    with others as (pool, width):
        for batch in batches:
            passages = list(batch.passages.values())
            pending.append((batch, pool.submit(parser.parse, passages, batch.mode)))
            while len(pending) > width():
                oldest, future = pending.popleft()
                yield oldest, future.result()
        yield from ((batch, future.result()) for batch, future in pending)


def _is_whole(target: Path) -> bool:
    """Also mark it as used, so that it is not pruned."""
    seal = target.with_suffix(".digest")
    try:
        os.utime(seal)
        os.utime(target)
        return seal.read_bytes() == file_digest(target).encode()
    except OSError:
        return False


def _assemble(source: _Input, store: KeyStore, mender: LemmaMender | None, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    text = (_reparsed if source.mode is Mode.WORDS else _named)(source, store)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch, replacing(target) as draft:
        if mender:
            unmended = Path(scratch, "parsed.conllu")
            _write(unmended, text)
            text = mender.mended(unmended)
        _write(draft, text)
        # Or the new text's parse would be found under the old text's digest.
        source.check_unchanged()
    target.with_suffix(".digest").write_bytes(file_digest(target).encode())


def _write(path: Path, text: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(text)


def _named(source: _Input, store: KeyStore) -> Iterator[str]:
    """Yield a text's sentences, each with a `sent_id`. A long paragraph is several passages."""
    for place, passages in groupby(source.passages(), itemgetter(0)):
        parses = (source.parse_of(passage, store).split("\n\n") for _, passage in passages)
        for number, sentence in enumerate(filter(None, chain.from_iterable(parses)), 1):
            name = f"{place}.{number}" if source.mode is Mode.PROSE else place
            yield f"# sent_id = {name}\n{sentence}\n\n"


def _reparsed(source: _Input, store: KeyStore) -> Iterator[str]:
    """Yield the file's own lines, with the parser's tags and trees in them."""

    def cells(given: pl.DataFrame) -> pl.DataFrame:
        texts = [source.parse_of(passage, store) for passage in given["passage"]]
        parses = pl.Series(texts, dtype=pl.String)
        words = given.select("number", line=parses.str.extract_all(r"(?m)^\d+\t.*"))
        fields = pl.col("line").str.split("\t").list.to_struct(fields=STANDARD_COLUMNS).struct
        return words.explode("number", "line").select(
            "number", fields.field(*_PARSED_COLUMNS), file=0
        )

    before_id = columns_of(source.path).index("id")
    is_empty_node = pl.col("text").str.contains(rf"^([^\t]*\t){{{before_id}}}\s*\d+\.\d+\s*\t")
    for lines in edited_lines([source.path], map(cells, source.given()), _PARSED_COLUMNS):
        yield as_text(lines.filter(~is_empty_node))


def save_documents(documents: Sequence[Any]) -> Path:
    """Write them as UD. A `sent_id` is the number of the document, then of the sentence."""
    text = "".join(_converted(documents))
    content = with_opening(text, generator_comment("spaCy or Stanza")).encode()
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
