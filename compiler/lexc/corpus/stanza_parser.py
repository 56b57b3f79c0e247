"""Parse with Stanza, and read its `Document`s."""

import os
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import polars as pl
from filelock import FileLock
from xxhash import xxh3_64_hexdigest

from lexc.arrays import NO_ROW
from lexc.conllu.tokens import FUSED
from lexc.corpus.text_parser import Mode, Parser, sentences_by_passage, words_and_spaces
from lexc.errors import LexcError
from lexc.system.cache import identity_of
from lexc.system.shell import install_hint, installed_version

_PROCESSORS = "tokenize,pos,lemma,depparse"
_FIELDS = {
    **dict.fromkeys(("id", "head"), pl.Int64),
    **dict.fromkeys(("text", "lemma", "upos", "xpos", "feats", "deprel"), pl.String),
}
_TOKEN_FIELDS: dict[str, Any] = {
    **{"id": pl.List(pl.Int64), "text": pl.String},
    **dict.fromkeys(("start_char", "end_char"), pl.Int64),
}
# The threads of a cluster's worker share one copy of the model.
_one_at_a_time = threading.Lock()


class StanzaParser(Parser):
    @classmethod
    def find(cls, model: str) -> Self:
        """`model` is a language, or a language and a package: `en/gum`."""
        version = installed_version("stanza")
        from stanza.models.common.constant import lang_to_langcode
        from stanza.resources.common import DEFAULT_MODEL_DIR, load_resources_json

        name, _, package = model.partition("/")
        language, known = name.lower(), None
        with suppress(OSError, ValueError):
            known = load_resources_json(DEFAULT_MODEL_DIR)
        try:
            language = lang_to_langcode(name)
        except ValueError:
            if known and language not in known:
                raise LexcError(
                    f"Stanza has no language `{name}`", "write its code: `stanza:hu`"
                ) from None
        # Some codes stand for others: `no` is stored as `nb`, and `zh` as `zh-hans`.
        folder = Path(DEFAULT_MODEL_DIR, (known or {}).get(language, {}).get("alias", language))
        if not folder.is_dir():
            raise _not_installed(language, package)
        files = folder.rglob("*.pt")
        return cls(package, language, identity_of(f"stanza {version} {model}", files), frozenset())

    def claims_gpu(self) -> bool:
        return _gpu_lock() is not None

    def parse(self, passages: Sequence[str], mode: Mode) -> list[list[str]]:
        with _one_at_a_time:
            return self._parse(passages, mode)

    def _parse(self, passages: Sequence[str], mode: Mode) -> list[list[str]]:
        pipeline = _load(self.language, self.model, mode)
        if mode is not Mode.WORDS:
            return stanza_sentences(pipeline.bulk_process(list(passages)))
        words, spaces = zip(*map(words_and_spaces, passages), strict=True)
        table = _words([pipeline(list(words))]).with_columns(
            passage=pl.col("sentence") - 1, spaced=pl.Series(spaces).explode()
        )
        return sentences_by_passage(table, len(passages), mode)


def _not_installed(language: str, package: str) -> LexcError:
    arguments = repr(language) + (f", package={package!r}" if package else "")
    program = f"import stanza; stanza.download({arguments})"
    return LexcError(f"Stanza has no such model for `{language}` here", install_hint("-c", program))


@cache
def _gpu_lock() -> Any:
    """The first process to ask has the GPU for as long as it lives. Others get None."""
    import torch

    if not torch.cuda.is_available():
        return None
    name = xxh3_64_hexdigest(f"{Path.home()} {os.environ.get('CUDA_VISIBLE_DEVICES')}".encode())
    lock = FileLock(Path(tempfile.gettempdir(), f"lexc-gpu-{name}"), thread_local=False)
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        return None
    return lock


@cache
def _load(language: str, package: str, mode: Mode) -> Any:
    import stanza

    try:
        return stanza.Pipeline(
            language,
            dir=stanza.resources.common.DEFAULT_MODEL_DIR,
            package=package or "default",
            processors=_PROCESSORS,
            tokenize_no_ssplit=mode is Mode.SENTENCE,
            tokenize_pretokenized=mode is Mode.WORDS,
            use_gpu=_gpu_lock() is not None,
            download_method=None,
            logging_level="ERROR",
        )
    except (FileNotFoundError, stanza.pipeline.core.PipelineRequirementsException):
        raise _not_installed(language, package) from None
    except ValueError as error:
        raise LexcError(f"Stanza cannot parse `{language}`: {error}") from None


def stanza_sentences(documents: Sequence[Any]) -> list[list[str]]:
    return sentences_by_passage(_words(documents), len(documents), Mode.PROSE)


def _words(documents: Sequence[Any]) -> pl.DataFrame:
    row = pl.int_range(pl.len()) - pl.col("id") + pl.col("head")
    return pl.concat(map(_words_of, documents, range(len(documents)))).with_columns(
        form="text",
        sentence=(pl.col("id") == 1).cum_sum(),
        head=pl.when(pl.col("head") > 0).then(row).otherwise(NO_ROW),
    )


def _words_of(document: Any, passage: int) -> pl.DataFrame:
    """Only tokens are sure to have a place in the text; a token such as `zum` is several words."""
    rows = document.get(list(_TOKEN_FIELDS), from_token=True)
    first, last = pl.col("id").list.first(), pl.col("id").list.last()
    tokens = pl.DataFrame(rows, _TOKEN_FIELDS, orient="row").select(
        spaced=(pl.col("end_char") != pl.col("start_char").shift(-1)).fill_null(True),
        token=pl.when(last > first).then("text"),
        part=pl.int_ranges(last - first + 1),
    )
    fused = pl.when(pl.col("part") > 0).then(pl.lit("")).otherwise("token").alias(FUSED)
    words = pl.DataFrame(document.get(list(_FIELDS)), _FIELDS, orient="row")
    return words.hstack(tokens.explode("part").select("spaced", fused)).with_columns(
        passage=passage
    )
