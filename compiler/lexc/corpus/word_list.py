"""The words of a language, as the library simplemma lists them."""

from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path

import regex
import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from lexc.errors import LexcError, Warn
from lexc.system.numbers import percent

_WORDS_SAMPLED, _ENOUGH_WORDS = 5000, 50
# Shares of known words. They are low, to leave room for old spellings.
_FOREIGN, _MIXED = 0.6, 0.75
_WORD = regex.compile(r"\b\p{Ll}{3,}\b")


class WordList:
    """If the library lacks the language, it `is_empty`."""

    def __init__(self, language: str) -> None:
        self.language = language.partition("-")[0]
        self.is_empty = self.language not in SUPPORTED_LANGUAGES
        self.has = cache(self._has)

    def _has(self, word: str) -> bool:
        return bool(word) and not self.is_empty and simplemma.is_known(word, self.language)

    def lemma_of(self, form: str) -> str | None:
        return simplemma.lemmatize(form, self.language) if self.has(form) else None

    def check_language(self, passages: Iterable[str], path: Path, warn: Warn) -> None:
        """Refuse a text of which a parser for this language would make nonsense."""
        if self.is_empty:
            return
        found = (word for passage in passages for word in _WORD.findall(passage))
        words = list(islice(found, _WORDS_SAMPLED))
        if len(words) < _ENOUGH_WORDS:
            return
        share = sum(map(self.has, words)) / len(words)
        fact = f"{percent(share, 0)} of its first words are known in `{self.language}`"
        if share < _FOREIGN:
            raise LexcError(
                f"{path} seems to be in another language: only {fact}",
                "leave the file out, or use the rules and the parser of its language",
            )
        if share < _MIXED:
            warn(f"{path} may be partly in another language: only {fact}")
