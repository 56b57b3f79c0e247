"""The edges and orders of a shard's trees, as relations between words."""

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Rows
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
    tokens, (left, right) = values.tokens, link.nodes
    if right in bindings.nodes and link.kind != "enhanced":
        name, known = left, bindings.nodes[right]
        if link.kind == "descendant":
            return name, *ancestors(tokens.head, known)
        if link.kind == "adjacent":
            words, exists = known - 1, tokens.word_id.take(known) > 1
        else:
            words = tokens.head.take(known)
            exists = words != NO_ROW
            if link.label:
                exists &= values.test(link.label, known)
    elif left in bindings.nodes and link.kind == "adjacent":
        name, words = right, bindings.nodes[left] + 1
        exists = tokens.word_id.take(words, mode="wrap") > 1
    else:
        return None
    rows = exists.nonzero()[0]
    return name, rows, words.take(rows)


def ancestors(head: Rows, words: Rows) -> tuple[Rows, Rows]:
    """Return a position in `words` and an ancestor, for each of their ancestors."""
    rows, above, count = [np.arange(len(words))], [words], 0
    while True:
        higher = head.take(above[-1])
        kept = (higher != NO_ROW).nonzero()[0]
        rows.append(rows[-1].take(kept))
        above.append(higher.take(kept))
        if not len(kept):
            return np.concatenate(rows[1:]), np.concatenate(above[1:])
        if (count := count + len(kept)) > MAX_MATCHES:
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
