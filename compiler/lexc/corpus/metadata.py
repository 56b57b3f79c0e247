"""What is known of each sentence and its document: from comments, and from the user's table."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
from xxhash import xxh3_128_hexdigest

from lexc.arrays import Rows
from lexc.cache.folder import cache_path
from lexc.cache.identity import code_digest
from lexc.cache.stamps import Stamps, stamp
from lexc.conllu.comments import DOCUMENT, read_comments
from lexc.conllu.tokens import Tokens
from lexc.corpus.metadata_table import given_metadata
from lexc.errors import LexcError, Warn, did_you_mean, listed
from lexc.files.text import replacing
from lexc.model.patterns import META

_SENTENCE = ["file", "line"]
_OF_ANY_CORPUS = ("file", DOCUMENT, "sent_id")
_KEY = pl.col("key")


class Metadata:
    """`names` are the files as the user named them. Keys are written without `meta.`."""

    def __init__(
        self,
        paths: Sequence[Path],
        names: Sequence[str],
        table: Path | None,
        warn: Warn,
        encoding: str | None = None,
    ) -> None:
        self._path, self._names = _cached_comments(paths), names
        self._documents = self._found_documents()
        self._given = None
        if table:
            self._given = given_metadata(table, self._documents, names, warn, encoding)

    @cached_property
    def keys(self) -> list[str]:
        commented = _scan(self._path).select(_KEY.unique()).collect()["key"]
        given = () if self._given is None else self._given.columns
        return list(dict.fromkeys([*_OF_ANY_CORPUS, *sorted({*commented, *given})]))

    def require(self, keys: Collection[str]) -> None:
        for key in sorted({*keys} - {*self.keys}):
            known = [META + own for own in self.keys]
            raise LexcError(
                f"the corpus has no `{META}{key}`",
                *did_you_mean(META + key, known) or [f"it has {listed(known, 30)}"],
                "a table can add metadata for each file or document: `--metadata FILE`",
            )

    def values(self, key: str) -> pl.Series:
        own = _scan(self._path).filter(key=key).select("value").unique().collect().to_series()
        columns = self.columns([key])
        given = columns.given.get_column(key, default=own.clear())
        return pl.concat([own, given, columns.documents[key]]).drop_nulls().unique().sort()

    def columns(self, keys: Sequence[str]) -> "MetadataColumns":
        comments = _scan(self._path).filter(_KEY.is_in(keys))
        # A key that other sentences have too, such as a speaker, is the first sentence's own.
        is_shared = pl.col("leads") & pl.col("in_opening").all().over("file", "key")
        shared = comments.filter(pl.col("of_document") | is_shared).drop_nulls("value").collect()
        shared = shared.with_columns(index=_documents_of(self._documents, shared))
        names = pl.Series("file", [Path(name).name for name in self._names])
        usual = {"file": names[self._documents["file"]], DOCUMENT: self._documents[DOCUMENT]}
        none = pl.Series(dtype=pl.String).extend_constant(None, len(self._documents))
        documents = {}
        for key in keys:
            own = shared.filter(key=key).unique("index", keep="first").sort("index")
            documents[key] = usual.get(key, none).clone().scatter(own["index"], own["value"])
        given = pl.DataFrame() if self._given is None else self._given
        wanted = [key for key in keys if key in given]
        return MetadataColumns(
            self._path, self._documents[_SENTENCE], pl.DataFrame(documents), given[wanted]
        )

    def _found_documents(self) -> pl.DataFrame:
        """Return the `file`, first `line` and `doc` of each. Any file starts one."""
        opened = _scan(self._path).filter("opens").group_by(_SENTENCE)
        name = pl.col("value").filter(key=DOCUMENT).first()
        names = pl.Series([Path(name).name for name in self._names])
        tops = pl.DataFrame(
            {"file": np.arange(len(names), dtype=np.int32), "line": 0, "value": names}
        )
        found = pl.concat([tops, opened.agg(name).collect()], how="vertical_relaxed").sort(
            _SENTENCE
        )
        unnamed = pl.format("{}:{}", pl.lit(names).gather("file"), "line")
        return found.select(*_SENTENCE, pl.col("value").fill_null(unnamed).alias(DOCUMENT))


@dataclass(frozen=True)
class MetadataColumns:
    """Gives sentences a column for each key. It is sent to other processes.

    The three tables have a row for each document: where it `starts`, what its comments say, and
    what the user's table has `given`, which overrules any comment.
    """

    comments: Path
    starts: pl.DataFrame
    documents: pl.DataFrame
    given: pl.DataFrame

    @property
    def digest(self) -> str:
        tables = (table.write_ndjson() for table in (self.documents, self.given) if table.width)
        return xxh3_128_hexdigest("".join(tables).encode())

    def __call__(self, tokens: Tokens) -> Tokens:
        sentences, keys = tokens.sentences, self.documents.columns
        rows = _documents_of(self.starts, sentences)
        ranges = (pl.col(n).is_between(sentences[n].min(), sentences[n].max()) for n in _SENTENCE)
        comments = _scan(self.comments).filter(_KEY.is_in(keys), *ranges).collect()
        columns = {"document": self.starts["line"][rows]}
        for key in keys:
            own = comments.filter(key=key).unique(_SENTENCE, keep="last")
            found = sentences[_SENTENCE].join(own, _SENTENCE, "left", maintain_order="left")
            values = found["value"].fill_null(self.documents[key][rows])
            values = sentences["sent_id"] if key == "sent_id" else values
            columns[META + key] = (
                self.given[key][rows].fill_null(values) if key in self.given else values
            )
        return replace(tokens, sentences=sentences.with_columns(**columns))


def _documents_of(documents: pl.DataFrame, places: pl.DataFrame) -> Rows:
    def packed(table: pl.DataFrame) -> Rows:
        return np.asarray(table["file"].to_numpy().astype(np.intp) << 40 | table["line"].to_numpy())

    return packed(documents).searchsorted(packed(places), "right") - 1


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False)


def _cached_comments(paths: Sequence[Path]) -> Path:
    stamps = Stamps()
    digests = " ".join([code_digest(), *(stamps.digest(path, stamp(path)) for path in paths)])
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
