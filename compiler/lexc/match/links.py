"""The edges and orders of a shard's trees, as relations between words."""

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Rows
from lexc.corpus.tokens import Tokens
from lexc.match.bindings import MAX_MATCHES, Relation, TooManyMatchesError
from lexc.match.values import ValueIndex, Values
from lexc.model.patterns import Condition, Link


def link_relation(link: Link, tokens: Tokens, values: Values) -> Relation:
    match link.kind:
        case "child":
            attached = tokens.head != NO_ROW
            words = np.flatnonzero(attached & values.test(link.label) if link.label else attached)
            pairs = tokens.head[words], words
        case "adjacent":
            words = np.flatnonzero(tokens.word_id > 1)
            pairs = words - 1, words
        case "descendant":
            pairs = _descendants(tokens.head)
        case "enhanced":
            pairs = _enhanced(tokens, link.label)
    return Relation(pairs, len(tokens))


def _descendants(head: Rows) -> tuple[Rows, Rows]:
    words = np.flatnonzero(head != NO_ROW)
    above, below, count = [head[words]], [words], 0
    while len(below[-1]):
        higher = head[above[-1]]
        above.append(higher[higher != NO_ROW])
        below.append(below[-1][higher != NO_ROW])
        count += len(below[-1])
        if count > MAX_MATCHES:
            raise TooManyMatchesError
    return np.concatenate(above), np.concatenate(below)


def _enhanced(tokens: Tokens, label: Condition | None) -> tuple[Rows, Rows]:
    """Edges from an empty node or from the root are left out: neither is a word."""
    deps = tokens.column("deps")
    edges = (
        pl.DataFrame({"edge": deps.values.str.split("|")})
        .with_row_index("code")
        .explode("edge")
        .select(
            "code",
            head=pl.col("edge").str.extract(r"^([0-9]{1,9}):").cast(pl.Int64),
            relation=pl.col("edge").str.extract(r"^[0-9]+:(.+)"),
        )
        .drop_nulls()
    )
    if label:
        edges = edges.filter(ValueIndex(label.attribute, edges["relation"]).passing(label))
    by_code = Relation([edges["code"].to_numpy().astype(np.intp)], len(deps.values))
    words, edge = by_code.look_up(0, deps.codes)
    head_id = edges["head"].to_numpy()[edge]
    inside = (head_id > 0) & (head_id <= tokens.lengths[tokens.sentence[words]])
    inside &= head_id != tokens.word_id[words]
    return (words - tokens.word_id[words] + head_id)[inside], words[inside]
