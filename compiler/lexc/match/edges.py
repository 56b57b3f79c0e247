"""The edges and orders of a shard's trees, as relations between words."""

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Mask, Rows
from lexc.conllu.tokens import Tokens
from lexc.match.bindings import MAX_MATCHES, Bindings, Relation, TooManyMatchesError
from lexc.match.values import ValueIndex, Values
from lexc.model.patterns import Condition, Link


def link_relation(link: Link, tokens: Tokens, values: Values) -> Relation:
    match link.kind:
        case "child":
            words = values.select(link.label) if link.label else np.arange(len(tokens))
            words = words[tokens.head.take(words) != NO_ROW]
            pairs = tokens.head[words], words
        case "adjacent":
            words = np.flatnonzero(tokens.word_id > 1)
            pairs = words - 1, words
        case "descendant":
            pairs = ancestors(tokens.head, np.arange(len(tokens)))[::-1]
        case "enhanced":
            pairs = _enhanced(tokens, link.label)
    return Relation(pairs, len(tokens))


def follow(link: Link, bindings: Bindings, values: Values) -> tuple[str, Rows, Rows] | None:
    """Where a bound word leads straight to its partners, return their node, rows and words."""
    tokens = values.tokens
    left, right = link.nodes
    known = bindings.nodes.get(right)
    if known is not None and link.kind == "descendant":
        return left, *ancestors(tokens.head, known)
    if known is not None and link.kind == "child":
        heads = tokens.head.take(known)
        fits = values.test(link.label, known) if link.label else True
        return left, *_where(heads, (heads != NO_ROW) & fits)
    if known is not None and link.kind == "adjacent":
        return left, *_where(known - 1, tokens.word_id.take(known) > 1)
    if left in bindings.nodes and link.kind == "adjacent":
        following = bindings.nodes[left] + 1
        return right, *_where(following, tokens.word_id.take(following, mode="wrap") > 1)
    return None


def _where(words: Rows, exists: Mask) -> tuple[Rows, Rows]:
    rows = exists.nonzero()[0]
    return rows, words.take(rows)


def ancestors(head: Rows, words: Rows) -> tuple[Rows, Rows]:
    """Return a position in `words` and an ancestor, for each of their ancestors."""
    rows = [np.arange(len(words))]
    above = [words]
    count = 0
    while True:
        higher = head.take(above[-1])
        kept = (higher != NO_ROW).nonzero()[0]
        rows.append(rows[-1].take(kept))
        above.append(higher.take(kept))
        count += len(kept)
        if not len(kept):
            return np.concatenate(rows[1:]), np.concatenate(above[1:])
        if count > MAX_MATCHES:
            raise TooManyMatchesError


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
