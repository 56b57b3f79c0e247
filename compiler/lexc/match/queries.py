"""Run a pattern on its own: its matches, their counts, and lines that show them."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Rows, first_of_each, ranges
from lexc.conllu.tokens import FUSED, SPACING, Tokens, as_written
from lexc.match.bindings import Bindings
from lexc.match.findings import blaming
from lexc.match.label_schemes import UD_LABELS
from lexc.match.solver import Solver
from lexc.model.patterns import LEMMA, Attribute, Field
from lexc.model.query_reader import Question
from lexc.model.rules import Position, Query
from lexc.system.tables import read_table

_FORM = Attribute(column="form")
_IDEAL_LENGTH = 7
_CONTEXT_WORDS = 3


def ud_questions(file: str) -> dict[str, Question]:
    """Read one of the tables of queries in the `ud` pack."""
    table = read_table(UD_LABELS.path.with_name(file), ["name", "by", "pattern"])
    rows = (row.cells.values() for row in table)
    return {name: Question(pattern, tuple(by.split()), name) for name, by, pattern in rows}


def find_matches(query: Query, solver: Solver) -> Bindings:
    """Return each way to bind the named nodes once, in corpus order."""
    with blaming(query):
        matches = solver.solve(query.pattern, Bindings.of({}))
    named = Bindings(matches.origin, {name: matches.words(name) for name in query.nodes})
    found = named.take(first_of_each(*named.nodes.values()))
    for key, value in query.only:
        has_value = _values_of(key, found, solver).eq_missing(value)
        found = found.take(np.flatnonzero(has_value.to_numpy()))
    return found


def _values_of(key: Field | Position, matches: Bindings, solver: Solver) -> pl.Series:
    if isinstance(key, Position):
        return _measured(key, matches)
    return solver.values.texts(key, matches)


def match_table(query: Query, matches: Bindings, solver: Solver) -> pl.DataFrame:
    """Return a row per match with its sentence, and the id, form and lemma of each node."""
    tokens = solver.tokens
    sentences = tokens.sentences[tokens.sentence[matches.nodes[query.nodes[0]]]]
    columns = {}
    for name, words in matches.nodes.items():
        is_unbound = pl.Series(words == NO_ROW)
        columns[f"{name}.id"] = pl.Series(tokens.word_id[words]).set(is_unbound, None)
        for attribute in (_FORM, LEMMA):
            field = Field(node=name, attribute=attribute)
            columns[f"{name}.{attribute.column}"] = solver.values.texts(field, matches)
    return sentences.select("sent_id", "line").with_columns(**columns)


def marked_lines(matches: Bindings, tokens: Tokens, context: int) -> pl.DataFrame:
    """Return the text `left` of each match's first node, and `rest`, with nodes in brackets."""
    nodes = np.stack(list(matches.nodes.values()))
    anchor = nodes[0]
    nodes = np.where(nodes == NO_ROW, anchor, nodes)
    start = tokens.starts[tokens.sentence[anchor]]
    end = start + tokens.lengths[tokens.sentence[anchor]]
    first = np.maximum(start, nodes.min(axis=0) - context)
    last = np.minimum(end, nodes.max(axis=0) + context + 1)
    owner, rows = ranges(first, last - first)
    form = pl.col("form")
    marked = pl.when("is_node").then("[" + form + "]").otherwise(form)
    table = pl.DataFrame(
        {
            "owner": owner,
            "is_node": (nodes[:, owner] == rows).any(axis=0),
            "is_left": rows < anchor[owner],
            **{name: tokens.column(name).texts(rows) for name in ("form", SPACING, FUSED)},
        }
    )
    # A line that starts inside a fused token must not join the line before.
    cut = pl.col("owner").is_first_distinct() & pl.col(FUSED).eq_missing("")
    table = table.with_columns(word=as_written(table, marked, pl.col("is_node") | cut))
    word = pl.col("word")
    lines = table.group_by("owner", maintain_order=True).agg(
        left=word.filter("is_left").str.join(), rest=word.filter(~pl.col("is_left")).str.join()
    )

    def dots(where: Rows) -> pl.Expr:
        return pl.when(pl.Series(where > 0)).then(pl.lit("…")).otherwise(pl.lit(""))

    return lines.select(
        left=dots(first - start) + pl.col("left"),
        rest=pl.col("rest").str.strip_chars_end() + dots(end - last),
    )


def _measured(position: Position, matches: Bindings) -> pl.Series:
    """An order leaves out the nodes that a match lacks, and a distance is null without both."""
    words = np.column_stack([matches.words(node) for node in position.nodes])
    if position.measure == "distance":
        distance = pl.Series(np.ptp(words, axis=1)).cast(pl.String)
        return distance.set(pl.Series((words == NO_ROW).any(axis=1)), None)
    order = words.argsort(axis=1)
    order[np.sort(words, axis=1) == NO_ROW] = len(position.nodes)
    names = pl.Series([*position.nodes, None])
    places = pl.DataFrame({str(place): names.gather(nodes) for place, nodes in enumerate(order.T)})
    return places.select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)).to_series()


def count_matches(query: Query, matches: Bindings, solver: Solver) -> pl.DataFrame:
    """Return the `count` of each `key`, a list of the query's fields, with a short `example`."""
    tokens, anchor = solver.tokens, matches.nodes[query.nodes[0]]
    nodes = np.stack([np.where(words == NO_ROW, anchor, words) for words in matches.nodes.values()])
    length = tokens.lengths[tokens.sentence[anchor]]
    fields = {str(place): _values_of(key, matches, solver) for place, key in enumerate(query.by)}
    groups = (
        pl.DataFrame(fields)
        .with_columns(
            awkward=abs(length - _IDEAL_LENGTH) + 3 * np.ptp(nodes, axis=0),
            follows=pl.Series(nodes[min(1, len(nodes) - 1)] > anchor),
        )
        .with_row_index()
        .group_by(*fields)
        .agg(
            pl.col("index").get(pl.col("awkward").arg_min()),
            pl.min("awkward"),
            count=pl.len().cast(pl.Int64),
            after=pl.col("follows").sum().cast(pl.Int64),
        )
    )
    best = matches.take(groups["index"].to_numpy().astype(np.intp))
    lines = marked_lines(best, tokens, _CONTEXT_WORDS)
    names = tokens.sentences["sent_id"].gather(tokens.sentence[best.nodes[query.nodes[0]]])
    return groups.select(
        "count",
        "after",
        "awkward",
        key=pl.concat_list(*fields),
        example=lines["left"] + lines["rest"],
        sent_id=names,
    )


def merged_counts(shards: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """`after` counts the matches whose second node follows their first."""
    return (
        pl.concat(shards)
        .sort("awkward", maintain_order=True)
        .group_by("key")
        .agg(pl.sum("count", "after"), pl.first("example", "sent_id"))
        .sort("count", pl.col("key").list.join(" "), descending=[True, False])
    )
