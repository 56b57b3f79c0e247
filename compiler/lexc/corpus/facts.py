"""What reading finds out about a file, beside its tokens."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    line: int
    cause: str
    hint: str = ""


@dataclass(frozen=True)
class ShardFacts:
    sentences: int
    words: int
    words_without_lemma: int
    filled_columns: tuple[str, ...]
    faults: tuple[Fault, ...]
