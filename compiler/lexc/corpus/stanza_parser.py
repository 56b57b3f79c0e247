"""Parse with Stanza, and read its `Document`s."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from shlex import quote
from typing import Any, Self

import polars as pl

from lexc.corpus.parsers import (
    PYTHON,
    Mode,
    Parser,
    identity_of,
    installed_version,
    words_and_spaces,
)
from lexc.corpus.tokens import NO_SPACE
from lexc.errors import LexcError

_PROCESSORS = "tokenize,pos,lemma,depparse"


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
            return list(map(stanza_sentences, pipeline.bulk_process(list(passages))))
        words, spaces = zip(*map(words_and_spaces, passages), strict=True)
        parsed = stanza_sentences(pipeline(list(words)))
        return [[_respaced(lines, own)] for lines, own in zip(parsed, spaces, strict=True)]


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


def stanza_sentences(document: Any) -> list[str]:
    """Offsets into a passage and its whitespace mean nothing in a corpus, so MISC loses them."""
    lines = re.sub(r"(?m)^#.*\n", "", f"{document:C}\n")
    lines = re.sub(
        rf"(?m)\t[^\t\n]*?(?:({NO_SPACE})[^\t\n]*)?$", lambda m: f"\t{m[1] or '_'}", lines
    )
    return list(filter(None, lines.strip("\n").split("\n\n")))


def _respaced(lines: str, spaces: list[bool]) -> str:
    misc = pl.Series(spaces).replace_strict({True: "\t_", False: f"\t{NO_SPACE}"})
    return str(
        (pl.Series(lines.split("\n")).str.replace(r"\t[^\t]*$", "") + misc).str.join("\n")[0]
    )
