"""The two sides of a parallel corpus, and which sentence of one translates which of the other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Literal, Self

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Rows
from lexc.conllu.comments import DOCUMENT
from lexc.conllu.tokens import Tokens
from lexc.corpus.corpus import Corpus
from lexc.dataframes import AS_TEXT
from lexc.errors import LexcError, Warn
from lexc.match.clause_table import ClauseTable
from lexc.model.patterns import META
from lexc.system.text import plain_name

PairBy = Literal["sent_id", "order"]
_PARALLEL_ID = "parallel_id"
_ENOUGH_TO_CORRELATE = 100
_LEAST_CORRELATION = 0.2
_BY_ORDER = "if the sides are in the same order, add `--pair-by order`"
# Something of the source, and the same of the target.
Both = Sequence[pl.Series]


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
            sentence = pl.col("sentence") + sentences
            clause = pl.col("clause") + clauses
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

    @property
    def verb_rows(self) -> Rows:
        """The row of each clause's predicate among the `words`."""
        return self.table.verb_rows(np.cumsum(self.lengths) - self.lengths)

    def place(self, sentence: int) -> str:
        row = self.table.sentences.row(sentence, named=True)
        name = f" (`{row['sent_id']}`)" if row["sent_id"] else ""
        return f"{self.files[row['file']]}:{row['line']}{name}"


def pairing_columns(corpus: Corpus) -> set[str]:
    """Return the metadata that a side must be read with."""
    return {META + key for key in (DOCUMENT, _PARALLEL_ID) if key in corpus.metadata().keys}


def pair_sentences(sides: Sequence[Side], by: PairBy | None, warn: Warn) -> Rows:
    """Return the target sentence of each source sentence."""
    has_parallel_ids = all(META + _PARALLEL_ID in side.table.sentences for side in sides)
    if by == "order":
        partners = _by_order(sides)
    elif by is None and has_parallel_ids:
        partners = _by_parallel_id(sides)
    else:
        partners = _by_names(sides, needs_ids=by == "sent_id")
    _doubt_lengths(sides, partners, warn)
    return partners


def _column(sides: Sequence[Side], name: str) -> Both:
    return [side.table.sentences[name] for side in sides]


def _by_parallel_id(sides: Sequence[Side]) -> Rows:
    """Where UD's ids do not pair every sentence, they must agree with what does."""
    ids = _column(sides, META + _PARALLEL_ID)
    fault = _first_fault(sides, ids, _PARALLEL_ID)
    if fault is None:
        return _joined(ids)
    try:
        partners = _by_names(sides, needs_ids=False)
    except LexcError:
        raise fault from None
    source, target = (names.str.replace(r"/(?:alt\d+|part\d+)+$", "") for names in ids)
    if (source != target[partners]).any():
        raise fault
    return partners


def _by_names(sides: Sequence[Side], *, needs_ids: bool) -> Rows:
    """Pair by `sent_id`, or else by the order within documents or files of the same name."""
    ids = _column(sides, "sent_id")
    are_shared = ids[0].is_in(ids[1].drop_nulls().implode()).any()
    for names in (ids, [_distinctive(side_ids) for side_ids in ids]):
        if _first_fault(sides, names, "sent_id") is None:
            return _joined(names)
    parts = _matching_parts(sides)
    if parts and are_shared and not all(side_ids.is_unique().all() for side_ids in ids):
        # Each part numbers its sentences afresh.
        ids = [part + " " + side_ids for part, side_ids in zip(parts, ids, strict=True)]
    fault = _first_fault(sides, ids, "sent_id")
    if fault is None:
        return _joined(ids)
    if needs_ids or (are_shared and not ids[0].sort().equals(ids[1].sort())):
        raise fault
    partners = _by_parts(sides, parts) if parts else _by_files_in_order(sides)
    if are_shared and not ids[0].equals(ids[1][partners]):
        raise fault
    return partners


def _distinctive(names: pl.Series) -> pl.Series:
    """Leave out the words that all the names have, so that `en-s12` and `de-s12` are alike."""
    words = names.str.to_lowercase().str.extract_all(r"\p{L}+|\d+")
    counts = words.list.unique().explode().drop_nulls().rename("word").value_counts()
    common = counts.filter(pl.col("count") == len(names))["word"].to_list()
    return words.list.filter(~pl.element().is_in(common)).list.join(" ")


def _matching_parts(sides: Sequence[Side]) -> Both | None:
    """Name each sentence's document, or else its file, if the sides have the same ones."""
    documents = _column(sides, META + DOCUMENT)
    files = [_short_names(side.files)[side.table.sentences["file"]] for side in sides]
    for names in (documents, files):
        distinct = [side_names.unique() for side_names in names]
        for keys in (distinct, [_distinctive(side_names) for side_names in distinct]):
            if len(keys[0]) > 1 and keys[0].sort().equals(keys[1].sort()):
                return list(map(pl.Series.replace_strict, names, distinct, keys))
    return None


def _short_names(files: Sequence[str]) -> pl.Series:
    """Without their endings, and without the folders that they are all in."""
    paths = [Path(file).absolute() for file in files]
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    start = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return pl.Series(["/".join([*p.parent.parts[start:], plain_name(p).stem]) for p in paths])


def _first_fault(sides: Sequence[Side], ids: Both, kind: str) -> LexcError | None:
    """Say why these ids do not give each sentence exactly one partner."""
    faults = []
    for side, names, others in zip(sides, ids, ids[::-1], strict=True):
        for wrong, problem in (
            (names.is_null(), f"has no `{kind}`"),
            (~names.is_first_distinct(), f"repeats a `{kind}`"),
            (~names.is_in(others.implode()), f"has no partner with its `{kind}`"),
        ):
            faults += [(row, f"{side.place(row)} {problem}") for row in wrong.arg_true()[:1]]
    if not faults:
        return None
    _, first = min(faults, key=lambda fault: fault[0])
    hints = [_BY_ORDER]
    if kind == _PARALLEL_ID:
        hints.insert(0, f"`--where` can choose the sentences of both, by `{META}{kind}`")
    return LexcError(f"the sides do not line up: {first}", *hints)


def _joined(ids: Both) -> Rows:
    return _in_step([names.arg_sort().to_numpy().astype(np.intp) for names in ids])


def _in_step(orders: Sequence[Rows]) -> Rows:
    partners = np.empty_like(orders[0])
    partners[orders[0]] = orders[1]
    return partners


def _by_parts(sides: Sequence[Side], parts: Both) -> Rows:
    """Within a part, the first sentence goes with the first."""
    tables = [names.to_frame("part").with_row_index("row") for names in parts]
    source, target = (table.group_by("part").agg(pl.min("row"), pl.len()) for table in tables)
    uneven = source.join(target, "part").filter(pl.col("len") != pl.col("len_right")).sort("row")
    for _, row, size, other_row, other_size in uneven.head(1).rows():
        raise LexcError(
            f"the sides do not line up: {size:,} sentences from {sides[0].place(row)} "
            f"against {other_size:,} from {sides[1].place(other_row)}",
            "files and documents of the same name are taken for translations of each other",
            _BY_ORDER,
        )
    orders = [table.sort("part", "row")["row"].to_numpy().astype(np.intp) for table in tables]
    return _in_step(orders)


def _by_files_in_order(sides: Sequence[Side]) -> Rows:
    """Names say nothing here, but the sizes of the files may show that their order differs."""
    partners = _by_order(sides)
    source, target = (np.bincount(files) for files in _column(sides, "file"))
    if len(source) == len(target) and (source != target).any():
        file = int((source != target).argmax())
        raise LexcError(
            f"the sides do not line up: {sides[0].files[file]} has {source[file]:,} sentences, "
            f"and {sides[1].files[file]} has {target[file]:,}",
            "give the files in the same order, or give translations the same name",
            _BY_ORDER,
        )
    return partners


def _by_order(sides: Sequence[Side]) -> Rows:
    source, target = sides
    short, long = sorted(sides, key=lambda side: len(side.lengths))
    count = len(short.lengths)
    extra = len(long.lengths) - count
    if not extra:
        return np.arange(count)
    # Before the sides part, lengths agree in step; after it, counting from the end.
    fewer, more = (np.log(side.lengths) - np.log(side.lengths).mean() for side in (short, long))
    gain = np.abs(fewer - more[extra:]) - np.abs(fewer - more[:count])
    parting = count - int(np.append(0, gain.cumsum())[::-1].argmax())
    raise LexcError(
        f"the sides do not line up: {len(source.lengths):,} sentences against "
        f"{len(target.lengths):,}, and by their lengths they part at {long.place(parting)}",
        "parse parallel text with `--one-per-line`, so that no line is split",
    )


def _doubt_lengths(sides: Sequence[Side], partners: Rows, warn: Warn) -> None:
    """A long sentence has a long translation. Each file is judged too, lest the rest hide it."""
    source, target = sides
    pairs = source.table.sentences.select("file", "length", other=target.lengths[partners])
    correlation = pl.corr(pl.col("length").log(), pl.col("other").log())
    is_unrelated = (pl.len() >= _ENOUGH_TO_CORRELATE) & (correlation < _LEAST_CORRELATION)
    doubt = "paired sentences have unrelated lengths: are the sides translations, in step?"
    files = pairs.group_by("file").agg(is_unrelated=is_unrelated).filter("is_unrelated")
    if pairs.select(is_unrelated).item():
        warn(doubt)
    elif len(files):
        warn(f"{source.files[files['file'].sort()[0]]}: {doubt}")
