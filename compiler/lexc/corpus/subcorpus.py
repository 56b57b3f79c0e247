"""Give a corpus's sentences the metadata that is asked for, and keep those that pass `--where`."""

from collections.abc import Collection
from functools import partial

import numpy as np
from xxhash import xxh3_128_hexdigest

from lexc.conllu.shard_tasks import Selection
from lexc.conllu.tokens import Tokens
from lexc.corpus.metadata import Metadata, MetadataColumns
from lexc.errors import LexcError, did_you_mean, listed
from lexc.match.bindings import Bindings
from lexc.match.label_schemes import UD_LABELS
from lexc.match.solver import Solver
from lexc.match.values import Values
from lexc.model.compiler import compile_pack
from lexc.model.diagnostics import RuleError
from lexc.model.patterns import META, Node, Pattern
from lexc.model.query_reader import SENTENCE, WHERE, Question
from lexc.system.typed_values import spellings
from lexc.system.workers import Shipped


def keys_among(columns: Collection[str]) -> list[str]:
    return sorted(name.removeprefix(META) for name in columns if name.startswith(META))


def compiled_test(where: str) -> Pattern:
    outcome = compile_pack(UD_LABELS, [Question(where, name=WHERE)])
    if outcome.rules is None and (META not in where or " and " in where):
        raise LexcError(
            f"`{where}` is no test of metadata",
            "write as in 'meta.genre = news', or 'meta.genre = news|blog; meta.year >= 1900'",
        )
    if outcome.rules is None:
        raise RuleError(outcome.diagnostics)
    return outcome.rules.queries[0].pattern


def selection_of(
    metadata: Metadata, keys: Collection[str], test: Pattern | None = None
) -> Selection:
    tested = keys_among([found.column for found in test.attributes()] if test else ())
    metadata.require(tested)
    columns = metadata.columns(sorted({*keys, *tested}))
    digest = f"{columns.digest} {test.model_dump_json() if test else ''}"
    return Selection(xxh3_128_hexdigest(digest.encode()), Shipped(partial(_kept, columns, test)))


def _kept(columns: MetadataColumns, test: Pattern | None, tokens: Tokens) -> Tokens:
    tokens = columns(tokens)
    if test is None:
        return tokens
    passes = Solver(Values(tokens), {}).matched(test, Bindings.of({SENTENCE: tokens.starts}))
    return tokens.among(np.flatnonzero(passes))


def absent_values(metadata: Metadata, test: Pattern) -> list[str]:
    """Say which values that the test names no sentence has."""
    doubts = []
    nodes = (clause for clause in test.plain_clauses() if isinstance(clause, Node))
    for condition in (own for node in nodes for own in node.conditions if own.values):
        (key,) = keys_among([condition.attribute.column])
        known = metadata.values(key).to_list()
        absent = [value for value in condition.values or () if spellings(value).isdisjoint(known)]
        for value in sorted(absent) if key.lower() != "sent_id" else ():
            hints = did_you_mean(value, known) or [f"there are {listed(known, 20)}"]
            doubts.append(f"no `{META}{key}` is `{value}`; {hints[0]}")
    return doubts
