"""Rank a space's structures for every verb and copula of a corpus."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lexc.analogy.labels import column_labels, review_table
from lexc.analogy.prototypes import encoder_of, rules_of
from lexc.analogy.scores import BY_RULES, AnalogyMethod
from lexc.analogy.spaces import KEY, Space
from lexc.analogy.verb_tokens import Describer
from lexc.corpus.corpus import Corpus
from lexc.corpus.misc import WORD, with_items, words_of
from lexc.encoder.exemplars import cosine_scores, nearest, vectors_of
from lexc.errors import LexcError

RECORD_COLUMNS = ("sent_id", "id", "lemma", "text", "candidates")
_TOKENS_AT_ONCE = 4096
_NEAREST = 2
_ROLES = pl.List(
    pl.Struct({"slot": pl.String, "role": pl.String, "id": pl.Int32, "filler": pl.String})
)


class Annotation:
    """A corpus's verbs with their best structures. `table` also says where each one stands."""

    def __init__(self, space: Space, corpus: Corpus, method: AnalogyMethod, top: int) -> None:
        self.space = space
        self._corpus = corpus
        self._method = method
        self._top = top
        self._on_progress = corpus.reading.get("on_progress")
        self._describer = Describer(rules_of(space.folder, space.manifest.rules, corpus.warn))
        self.reader = self._describer.shards(corpus, needs_trees=False)
        places = ("file", "line", "words_digest")
        parts = [batch.select(*RECORD_COLUMNS, *places) for batch in self.batches()]
        if not parts:
            raise LexcError("the corpus has no verb or copula")
        self.table = pl.concat(parts)
        self.records = self.table.select(RECORD_COLUMNS)

    def batches(self) -> Iterator[pl.DataFrame]:
        """Yield the tokens in corpus order, with their `candidates`."""
        encoder = encoder_of(self.space.folder, self.space.manifest)
        reached = [0.0]
        for shard in self.reader.map(self._describer, on_progress=reached.append):
            for start in range(0, len(shard), _TOKENS_AT_ONCE):
                tokens = encoder.with_vectors(shard.slice(start, _TOKENS_AT_ONCE))
                if tokens["vector"].dtype != self.space.exemplars["vector"].dtype:
                    raise LexcError(
                        f"`{encoder.model}` is no longer the model that {self.space} was made with"
                    )
                yield tokens.with_columns(_candidates(self.space, tokens, self._method, self._top))
                if self._on_progress:
                    before, after = reached[-2:]
                    self._on_progress(before + (after - before) * start / len(shard))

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

        words = words_of(self._corpus)
        places = words.select("number", "start", name="file", file="place")
        verbs = self.table.join(places, left_on=["file", "line"], right_on=["file", "number"])
        verbs = verbs.with_columns(file="name")
        roles = verbs.select(*WORD, role=best("roles")).explode("role")
        items = [
            verbs.select(*WORD, key=pl.lit("Structure"), value=best("label")),
            verbs.select(*WORD, key=pl.lit("StructureScore"), value=best("score").cast(pl.String)),
            roles.select(
                "file", "start", id=role("id"), key=pl.format("Role{}", "id"), value=role("role")
            ),
        ]
        earlier = r"(Structure(Score)?|Role\d+)=[^|]*"
        return with_items(self._corpus, words, pl.concat(items, how="vertical_relaxed"), earlier)


def _candidates(space: Space, tokens: pl.DataFrame, method: AnalogyMethod, top: int) -> pl.Series:
    """Return each token's best structures, with their roles and their nearest exemplars."""
    exemplars = space.exemplars
    labels = exemplars["label"].unique().sort()
    if method == "cosine":
        scores = cosine_scores(exemplars, tokens, by_verb=space.manifest.by_verb)
    else:
        scores = space.combined.scores(tokens)
        # What a person has said of this very token stands.
        by_people = exemplars.filter(pl.col("origin") != BY_RULES)
        said = tokens.select(KEY).with_row_index().join(by_people, on=KEY)
        scores[said["index"]] = np.eye(len(labels))[labels.search_sorted(said["label"])]
    best = np.argsort(-scores, axis=1, kind="stable")[:, :top]
    rows = np.repeat(np.arange(len(tokens)), best.shape[1])
    best_scores = scores[rows, best.ravel()].astype(float).round(4)
    found = pl.DataFrame({"row": rows, "label": labels[best.ravel()], "score": best_scores})
    slots = tokens["slots"].gather(rows).to_list()
    roles = pl.Series("roles", map(_mapped_roles, found["label"], slots), _ROLES)
    near = _nearest(exemplars, tokens, found)
    found = found.with_columns(roles).join(near, on=["row", "label"], maintain_order="left")
    by_token = found.group_by("row", maintain_order=True)
    return by_token.agg(candidates=pl.struct(pl.exclude("row")))["candidates"]


def _nearest(exemplars: pl.DataFrame, tokens: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    vectors = vectors_of(tokens)
    parts = []
    for (label,), of_label in wanted.group_by("label"):
        rivals = exemplars.filter(label=label).select("label", "sent_id", "text", "vector")
        found = nearest(rivals, vectors[of_label["row"].to_numpy()], _NEAREST)
        parts.append(found.with_columns(of_label["row"].gather(found["row"])))
    by_candidate = pl.concat(parts).group_by("row", "label")
    return by_candidate.agg(exemplars=pl.struct("sent_id", "text", "cosine"))


def _mapped_roles(label: str, slots: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Give each role of a structure the clause's next slot of its type, or none."""
    free = list(slots)
    roles = []
    for name, kind, role in re.findall(r"(([^\s<,:]+?)\d*)(?::([^,>]+))?(?=[,>])", label):
        slot = next((slot for slot in free if slot["type"] == kind), None)
        free = [other for other in free if other is not slot]
        if role:
            found = {key: slot and slot[key] for key in ("id", "filler")}
            roles.append({"slot": name, "role": role, **found})
    return roles
