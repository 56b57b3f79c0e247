"""One side of a parallel corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Rows
from lexc.conllu.tokens import Tokens
from lexc.dataframes import AS_TEXT
from lexc.match.clause_table import ClauseTable


def plain_words(tokens: Tokens) -> pl.DataFrame:
    everything = np.arange(len(tokens))
    texts = {name: tokens.column(name).texts(everything) for name in ("lemma", "form")}
    return pl.DataFrame({"sentence": tokens.sentence, "head": tokens.head, **texts})


@dataclass(frozen=True)
class Side:
    """All shards as one table. `words` has `sentence`, `head` (a row), `lemma` and `form`.

    `table.sentences` also has the `shard` that a sentence is in, and its `row` there.
    """

    table: ClauseTable
    words: pl.DataFrame
    files: Sequence[str]

    @classmethod
    def of(cls, shards: Iterable[tuple[ClauseTable, pl.DataFrame]], files: Sequence[str]) -> Self:
        parts = []
        sentences = clauses = rows = 0
        for shard, (table, words) in enumerate(shards):
            sentence, clause = pl.col("sentence") + sentences, pl.col("clause") + clauses
            head = pl.when(pl.col("head") == NO_ROW).then(NO_ROW).otherwise(pl.col("head") + rows)
            parts.append(
                (
                    table.sentences.with_row_index("row").with_columns(shard=shard),
                    table.clauses.with_columns(sentence, clause),
                    *(t.with_columns(clause) for t in (table.slots, table.labels, table.rewrites)),
                    words.with_columns(sentence, head=head),
                )
            )
            sentences += len(table.sentences)
            clauses += len(table.clauses)
            rows += len(words)
        *tables, words = (pl.concat(p).with_columns(AS_TEXT) for p in zip(*parts, strict=True))
        return cls(ClauseTable(*tables), words, files)

    @property
    def lengths(self) -> Rows:
        return self.table.sentences["length"].to_numpy().astype(np.intp)

    def place(self, sentence: int) -> str:
        row = self.table.sentences.row(sentence, named=True)
        name = f" (`{row['sent_id']}`)" if row["sent_id"] else ""
        return f"{self.files[row['file']]}:{row['line']}{name}"
