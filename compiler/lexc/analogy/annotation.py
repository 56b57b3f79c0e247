"""Rank a space's structures for every verb and copula of a corpus."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from lexc.analogy.candidates import ranked_candidates
from lexc.analogy.labels import column_labels, review_table
from lexc.analogy.prototypes import encoder_of, rules_of, with_vectors
from lexc.analogy.scores import AnalogyMethod
from lexc.analogy.spaces import Space
from lexc.analogy.verb_tokens import Describer
from lexc.conllu.blocks import as_text, cells_of, edited_lines
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import Tokens
from lexc.corpus.corpus import Corpus
from lexc.errors import LexcError

RECORD_COLUMNS = ("sent_id", "id", "lemma", "text", "candidates")
_TOKENS_AT_ONCE = 4096


class Annotation:
    """`table` has each token's `RECORD_COLUMNS`, and where it stands."""

    def __init__(self, space: Space, corpus: Corpus, method: AnalogyMethod, top: int) -> None:
        self.space, self._corpus, self._method, self._top = space, corpus, method, top
        self._on_progress = corpus.reading.get("on_progress")
        self._describer = Describer(rules_of(space.folder, space.manifest.rules, corpus.warn))
        self.reader = self._describer.shards(corpus, needs_trees=False)
        places = ("file", "line", "words_digest")
        if not (parts := [batch.select(*RECORD_COLUMNS, *places) for batch in self.batches()]):
            raise LexcError("the corpus has no verb or copula")
        self.table = pl.concat(parts)
        self.records = self.table.select(RECORD_COLUMNS)

    def batches(self) -> Iterator[pl.DataFrame]:
        """Yield the tokens in corpus order, with their `candidates`."""
        encoder, reached = encoder_of(self.space.folder, self.space.manifest), [0.0]
        for shard in self.reader.map(self._describer, on_progress=reached.append):
            for start in range(0, len(shard), _TOKENS_AT_ONCE):
                tokens = with_vectors(shard.slice(start, _TOKENS_AT_ONCE), encoder, None)
                if tokens["vector"].dtype != self.space.exemplars["vector"].dtype:
                    raise LexcError(
                        f"`{encoder.model}` is no longer the model that {self.space} was made with"
                    )
                yield tokens.with_columns(
                    ranked_candidates(self.space, tokens, self._method, self._top)
                )
                if self._on_progress:
                    self._on_progress(
                        reached[-2] + (reached[-1] - reached[-2]) * start / len(shard)
                    )

    def sheet(self, path: Path) -> str:
        return review_table(self.table, self.reader.names, path)

    def scored(self, column: int, *, with_page: bool) -> tuple[float, int, str]:
        """Return the weighted F1 against a column's labels, their number, and any report."""
        from lexc.analogy.report import analogy_page, weighted_f1

        guess = pl.col("candidates").list.first().struct.field("label")
        labels = column_labels(self.reader.paths, column)
        tried = labels.join(self.table, on=["file", "line"], how="left").with_columns(guess=guess)
        f1 = weighted_f1(tried["label"], tried["guess"])
        page = with_page and analogy_page(self.space, tried, "on the corpus", {self._method: f1})
        return f1, len(tried), page or ""

    def conllu(self) -> Iterator[str]:
        """Yield the corpus as it is, with the best structure and its roles in MISC."""
        best = pl.col("candidates").list.first().struct.field
        role = pl.col("role").struct.field

        def safe(text: pl.Expr) -> pl.Expr:
            return text.str.replace_all(r"[|\t\r\n]", "/")

        words = pl.concat(self._corpus.shards(also={"misc"}, needs_trees=False).map(_words))
        verbs = self.table.join(words, left_on=["file", "line"], right_on=["file", "number"])
        structure = pl.format("Structure={}|StructureScore={}", safe(best("label")), best("score"))
        roles = verbs.select("file", "start", "id", role=best("roles")).explode("role")
        filled = pl.format("Role{}={}", "id", safe(role("role")))
        items = pl.concat(
            [
                verbs.select("file", "start", "id", item=structure),
                roles.select("file", "start", id=role("id").cast(pl.Int64), item=filled),
            ]
        )
        items = items.group_by("file", "start", "id").agg(pl.col("item").str.join("|"))
        earlier = pl.col("misc").str.replace_all(r"(^|\|)(Structure(Score)?|Role\d+)=[^|]*", "")
        kept = earlier.str.strip_chars("|").replace("", None)
        cells = words.join(items, on=["file", "start", "id"], how="left", maintain_order="left")
        misc = pl.concat_str(kept, "item", separator="|", ignore_nulls=True).replace("", None)
        edited = iter([cells.select("file", "number", misc=misc)])
        return map(as_text, edited_lines(self.reader.paths, edited, ["misc"]))


def _words(tokens: Tokens, _: ShardPlace) -> pl.DataFrame:
    """`start` is the line of a word's sentence."""
    start = tokens.sentences["line"].gather(tokens.sentence).alias("start")
    return cells_of(tokens, ["misc"]).select("file", "number", "id", "misc", start)
