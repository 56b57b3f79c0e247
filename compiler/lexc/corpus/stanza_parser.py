"""Parse with Stanza, and read its `Document`s."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from shlex import quote
from typing import Any, Self

import polars as pl

from lexc.arrays import NO_ROW
from lexc.corpus.parser_output import sentences_by_passage
from lexc.corpus.parsers import (
    PYTHON,
    Mode,
    Parser,
    identity_of,
    installed_version,
    words_and_spaces,
)
from lexc.errors import LexcError

_PROCESSORS = "tokenize,pos,lemma,depparse"
_FIELDS = {
    **dict.fromkeys(("id", "head", "start_char", "end_char"), pl.Int64),
    **dict.fromkeys(("text", "lemma", "upos", "xpos", "feats", "deprel"), pl.String),
}


class StanzaParser(Parser):
    @classmethod
    def find(cls, model: str) -> Self:
        """`model` is a language, or a language and a package: `en/gum`."""
        version = installed_version("stanza")
        from stanza.models.common.constant import lang_to_langcode
        from stanza.resources.common import DEFAULT_MODEL_DIR

        name, _, package = model.partition("/")
        try:
            language = lang_to_langcode(name)
        except ValueError:
            raise LexcError(
                f"Stanza has no language `{name}`", "write its code: `stanza:hu`"
            ) from None
        folders = [
            Path(DEFAULT_MODEL_DIR, language),
            *Path(DEFAULT_MODEL_DIR).glob(f"{language}-*"),
        ]
        if not any(folder.is_dir() for folder in folders):
            raise _not_installed(language, package)
        files = (file for folder in folders for file in folder.rglob("*.pt"))
        return cls(package, language, identity_of(f"stanza {version} {model}", files), frozenset())

    def parse(self, passages: Sequence[str], mode: Mode) -> list[list[str]]:
        pipeline = _load(self.language, self.model, mode)
        if mode is not Mode.WORDS:
            return stanza_sentences(pipeline.bulk_process(list(passages)))
        words, spaces = zip(*map(words_and_spaces, passages), strict=True)
        table = _words([pipeline(list(words))]).with_columns(
            passage=pl.col("sentence") - 1, spaced=pl.Series(spaces).explode()
        )
        return sentences_by_passage(table, len(passages), mode)


def _not_installed(language: str, package: str) -> LexcError:
    arguments = f'"{language}"' + (f', package="{package}"' if package else "")
    program = quote(f"import stanza; stanza.download({arguments})")
    return LexcError(
        f"Stanza has no such model for `{language}` here", f"install it: {PYTHON} -c {program}"
    )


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
    tables = (
        pl.DataFrame(document.get(list(_FIELDS)), _FIELDS, orient="row").with_columns(
            passage=pl.lit(number)
        )
        for number, document in enumerate(documents)
    )
    row = pl.int_range(pl.len()) - pl.col("id") + pl.col("head")
    return pl.concat(tables).with_columns(
        form="text",
        sentence=(pl.col("id") == 1).cum_sum(),
        head=pl.when(pl.col("head") > 0).then(row).otherwise(NO_ROW),
        spaced=(pl.col("end_char") != pl.col("start_char").shift(-1)).fill_null(True),
    )
