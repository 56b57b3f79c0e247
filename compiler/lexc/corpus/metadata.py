"""What comments and the user's table say of each sentence, and the subcorpus of `--where`."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
from xxhash import xxh3_128_hexdigest

from lexc.arrays import Rows
from lexc.conllu.comments import DOCUMENT, folded_key, folded_keys, read_comments
from lexc.conllu.shard_tasks import Selection
from lexc.conllu.tokens import Tokens
from lexc.corpus.metadata_table import GivenMetadata, given_metadata
from lexc.errors import LexcError, Warn, choices_for, did_you_mean, listed
from lexc.match.bindings import Bindings
from lexc.match.label_schemes import UD_LABELS
from lexc.match.limits import DOUBT
from lexc.match.solver import Solver
from lexc.match.values import Values
from lexc.model.compiler import compile_pack
from lexc.model.patterns import META, Node, Pattern
from lexc.model.query_reader import SENTENCE, WHERE, Question
from lexc.system.cache import Stamps, cache_path, code_digest, stamp
from lexc.system.numbers import spellings
from lexc.system.text import replacing
from lexc.system.workers import Shipped

_SENTENCE = ["file", "line"]
_OF_ANY_CORPUS = ("file", DOCUMENT, "sent_id")
_KEY = pl.col("key")


class Metadata:
    """The metadata of files, which the user calls `names`. Keys lack `meta.`, in any case."""

    def __init__(
        self,
        paths: Sequence[Path],
        names: Sequence[str],
        table: Path | None,
        warn: Warn,
        encoding: str | None = None,
    ) -> None:
        self._path = _cached_comments(paths)
        self._names = names
        self._documents = self._found_documents()
        self._given = GivenMetadata(pl.DataFrame(), {})
        if table:
            self._given = given_metadata(table, self._documents, names, warn, encoding)

    @cached_property
    def keys(self) -> list[str]:
        commented = _scan(self._path).select(_KEY.unique()).collect()["key"]
        written = [*_OF_ANY_CORPUS, *commented.sort(), *self._given.values.columns]
        first_spellings: dict[str, str] = {}
        for folded, key in zip(folded_keys(written), written, strict=True):
            first_spellings.setdefault(folded, key)
        return [*_OF_ANY_CORPUS, *sorted({*first_spellings.values()} - {*_OF_ANY_CORPUS})]

    def require(self, keys: Collection[str]) -> None:
        present = folded_keys(self.keys)
        for key in sorted(key for key, folded in _folded(keys).items() if folded not in present):
            known = [META + other for other in self.keys]
            raise LexcError(
                f"the corpus has no `{META}{key}`",
                *did_you_mean(META + key, known) or [f"it has {listed(known, 30)}"],
                "a table can add metadata for each file or document: `--metadata FILE`",
            )

    def values(self, key: str) -> pl.Series:
        commented = _comments_on(self._path, [key]).select("value").unique().collect().to_series()
        columns = self.columns([key])
        given = columns.given.get_column(key, default=commented.clear())
        return pl.concat([commented, given, columns.documents[key]]).drop_nulls().unique().sort()

    def columns(self, keys: Sequence[str]) -> "MetadataColumns":
        comments = _comments_on(self._path, keys)
        # A key that other sentences have too, such as a speaker, is the first sentence's own.
        is_shared = pl.col("leads") & pl.col("in_opening").all().over("file", "key")
        shared = comments.filter(pl.col("of_document") | is_shared).drop_nulls("value").collect()
        shared = shared.with_columns(index=_documents_of(self._documents, shared))
        names = pl.Series("file", [Path(name).name for name in self._names])
        usual = {"file": names[self._documents["file"]], DOCUMENT: self._documents[DOCUMENT]}
        none = pl.Series(dtype=pl.String).extend_constant(None, len(self._documents))
        documents = {}
        given = {}
        doubts = {}
        for key, folded in _folded(keys).items():
            said = shared.filter(key=folded).unique("index", keep="first").sort("index")
            documents[key] = usual.get(folded, none).clone().scatter(said["index"], said["value"])
            if folded in self._given.values:
                given[key] = self._given.values[folded]
            if folded in self._given.doubts:
                doubts[key] = self._given.doubts[folded]
        starts = self._documents[_SENTENCE]
        return MetadataColumns(
            self._path, starts, pl.DataFrame(documents), pl.DataFrame(given), doubts
        )

    def _found_documents(self) -> pl.DataFrame:
        """Return the `file`, first `line` and `doc` of each. Any file starts one."""
        opened = _scan(self._path).filter("opens").group_by(_SENTENCE)
        name = pl.col("value").filter(key=DOCUMENT).first()
        names = pl.Series([Path(name).name for name in self._names])
        files = np.arange(len(names), dtype=np.int32)
        tops = pl.DataFrame({"file": files, "line": 0, "value": names})
        found = pl.concat([tops, opened.agg(name).collect()], how="vertical_relaxed")
        found = found.sort(_SENTENCE)
        unnamed = pl.format("{}:{}", pl.lit(names).gather("file"), "line")
        return found.select(*_SENTENCE, pl.col("value").fill_null(unnamed).alias(DOCUMENT))


@dataclass(frozen=True)
class MetadataColumns:
    """Gives sentences a column for each key. It is sent to other processes.

    The three tables have a row for each document: where it `starts`, what its comments say, and
    what the user's table has `given`, which overrules any comment. `doubts` say why some keys of
    that table cannot be compared with a date or a number.
    """

    comments: Path
    starts: pl.DataFrame
    documents: pl.DataFrame
    given: pl.DataFrame
    doubts: dict[str, str]

    @property
    def digest(self) -> str:
        tables = (table.write_ndjson() for table in (self.documents, self.given) if table.width)
        return xxh3_128_hexdigest("".join([*tables, *self.doubts]).encode())

    def __call__(self, tokens: Tokens) -> Tokens:
        sentences = tokens.sentences
        keys = self.documents.columns
        rows = _documents_of(self.starts, sentences)
        ranges = (pl.col(n).is_between(sentences[n].min(), sentences[n].max()) for n in _SENTENCE)
        comments = _comments_on(self.comments, keys).filter(*ranges).collect()
        columns = {"document": self.starts["line"][rows]}
        for key, folded in _folded(keys).items():
            said = comments.filter(key=folded).unique(_SENTENCE, keep="last")
            found = sentences[_SENTENCE].join(said, _SENTENCE, "left", maintain_order="left")
            values = found["value"].fill_null(self.documents[key][rows])
            values = sentences["sent_id"] if folded == "sent_id" else values
            columns[META + key] = (
                self.given[key][rows].fill_null(values) if key in self.given else values
            )
        doubts = {DOUBT + META + key: pl.lit(doubt) for key, doubt in self.doubts.items()}
        return replace(tokens, sentences=sentences.with_columns(**columns, **doubts))


def _folded(keys: Collection[str]) -> dict[str, str]:
    return dict(zip(keys, folded_keys(keys), strict=True))


def _comments_on(path: Path, keys: Collection[str]) -> pl.LazyFrame:
    """Return the comments that have these keys, under their folded names."""
    return _scan(path).with_columns(folded_key(_KEY)).filter(_KEY.is_in(folded_keys(keys)))


def _documents_of(documents: pl.DataFrame, places: pl.DataFrame) -> Rows:
    def packed(table: pl.DataFrame) -> Rows:
        return np.asarray(table["file"].to_numpy().astype(np.intp) << 40 | table["line"].to_numpy())

    return packed(documents).searchsorted(packed(places), "right") - 1


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False)


def _cached_comments(paths: Sequence[Path]) -> Path:
    stamps = Stamps()
    code = code_digest("corpus/metadata.py")
    digests = " ".join([code, *(stamps.digest(path, stamp(path)) for path in paths)])
    stamps.save()
    path = cache_path("metadata", xxh3_128_hexdigest(digests.encode()), ".parquet")
    try:
        _scan(path).select(pl.len()).collect()
        os.utime(path)
    except (OSError, pl.exceptions.PolarsError):
        from pyarrow.parquet import ParquetWriter

        path.parent.mkdir(parents=True, exist_ok=True)
        batches = (batch.to_arrow() for batch in read_comments(paths))
        first = next(batches)
        with replacing(path) as draft, ParquetWriter(draft, first.schema) as writer:
            for batch in chain([first], batches):
                writer.write_table(batch)
    return path


def keys_among(columns: Collection[str]) -> list[str]:
    return sorted(name.removeprefix(META) for name in columns if name.startswith(META))


def compiled_test(where: str) -> Pattern:
    outcome = compile_pack(UD_LABELS, [Question(where, name=WHERE)])
    if outcome.rules is None and (META not in where or " and " in where):
        raise LexcError(
            f"`{where}` is no test of metadata",
            "write as in 'meta.genre = news', or 'meta.genre = news|blog; meta.year >= 1900'",
        )
    return outcome.or_raise().queries[0].pattern


def selection_of(
    metadata: Metadata, keys: Collection[str], test: Pattern | None = None
) -> Selection:
    tested = keys_among([found.column for found in test.attributes()] if test else ())
    metadata.require(tested)
    columns = metadata.columns(sorted({*keys, *tested}))
    digest = f"{columns.digest} {test.model_dump_json() if test else ''}"
    return Selection(xxh3_128_hexdigest(digest.encode()), Shipped(partial(_kept, columns, test)))


def _kept(columns: MetadataColumns, test: Pattern | None, tokens: Tokens) -> Tokens:
    tokens = columns(tokens)
    if test is None:
        return tokens
    passes = Solver(Values(tokens), {}).matched(test, Bindings.of({SENTENCE: tokens.starts}))
    return tokens.among(np.flatnonzero(passes))


def absent_values(metadata: Metadata, test: Pattern) -> list[str]:
    """Say which values that the test names no sentence has."""
    doubts = []
    nodes = (clause for clause in test.plain_clauses() if isinstance(clause, Node))
    for condition in (tested for node in nodes for tested in node.conditions if tested.values):
        (key,) = keys_among([condition.attribute.column])
        known = metadata.values(key).to_list()
        absent = [value for value in condition.values or () if spellings(value).isdisjoint(known)]
        for value in sorted(absent) if key.lower() != "sent_id" else ():
            doubts.append(f"no `{META}{key}` is `{value}`; {choices_for(value, known)[0]}")
    return doubts
