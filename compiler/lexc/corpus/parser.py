"""What lexc needs of a parser. Its library is imported only where it runs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class Mode(StrEnum):
    """What a passage is. `WORDS` has a tab after each word, and a space first if one follows it."""

    PROSE = "prose"
    SENTENCE = "sentence"
    WORDS = "words"


@dataclass(frozen=True)
class Parser(ABC):
    """`identity` changes with the model. `relations` are those it can give, if it tells."""

    model: str
    language: str
    identity: str
    relations: frozenset[str]

    @abstractmethod
    def parse(self, passages: Sequence[str], mode: Mode) -> list[list[str]]:
        """Return each passage's sentences, as CoNLL-U with no `sent_id`."""

    def claims_gpu(self) -> bool:
        """Whether this process will parse on a GPU, and so needs no others."""
        return False


def words_and_spaces(passage: str) -> tuple[list[str], list[bool]]:
    parts = passage.split("\t")[:-1]
    return [p[:-1] if p.endswith(" ") else p for p in parts], [p.endswith(" ") for p in parts]
