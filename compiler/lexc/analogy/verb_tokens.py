"""A shard's verb tokens, each with its sentence and what the tree and the rules say of it."""

from collections import Counter
from functools import cache

import numpy as np
import polars as pl

from lexc.arrays import Rows
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import SPACING, Tokens
from lexc.corpus.corpus import Corpus
from lexc.match.bindings import Bindings
from lexc.match.entry_key import LEMMA_FRAME
from lexc.match.label_schemes import UD_LABELS, bundled_rules
from lexc.match.matcher import Matcher
from lexc.match.queries import marked_lines, ud_questions
from lexc.match.solver import Solver
from lexc.match.values import Values
from lexc.model.compiler import compile_pack
from lexc.model.frames import Frame
from lexc.model.packs import bundled_packs
from lexc.model.patterns import LEMMA, PREDICATE, NamedPattern, Node, text_fields
from lexc.model.rule_set import RuleSet
from lexc.senses.cues import FRAME_CUES
from lexc.valency.inventory import Inventory

_CONTEXT_WORDS = 12
# A pack's word lists have to hold this share of a corpus's verb tokens for it to be theirs.
_MIN_COVERAGE = 0.3


@cache
def _asked() -> RuleSet:
    return compile_pack(UD_LABELS, list(ud_questions("analogy.tsv").values())).or_raise()


def fitting_pack(lemmas: pl.Series) -> str | None:
    """Return the bundled pack that knows most of these verbs, if any knows many."""

    def coverage(name: str) -> float:
        rules = bundled_rules(name)
        patterns = [rule.pattern for rule in rules.tree_rules]
        patterns += (p.pattern for p in rules.patterns.values() if isinstance(p, NamedPattern))
        nodes = (c for pattern in patterns for c in pattern.plain_clauses() if isinstance(c, Node))
        verbs = (node for node in nodes if node.name == PREDICATE)
        tests = (test for node in verbs for test in node.conditions if test.attribute == LEMMA)
        known = {lemma for test in tests for lemma in test.values or ()}
        return float(lemmas.is_in(known).sum() / len(lemmas))

    best = max(bundled_packs(), key=coverage)
    return best if coverage(best) >= _MIN_COVERAGE else None


class Describer:
    """Finds a shard's verb tokens, with their sentence, structure, slots and cues."""

    def __init__(self, rules: RuleSet | None) -> None:
        self.rules = rules
        self._matcher = rules and Matcher(rules)
        self._queries = {query.name: query for query in _asked().queries}
        self.columns = _asked().columns | {"form", SPACING} | (rules.columns if rules else set())

    def shards(self, corpus: Corpus, *, needs_trees: bool) -> Shards:
        language = self.rules.language if self.rules else None
        return corpus.shards(self.columns, language, needs_trees=needs_trees)

    def __call__(
        self, tokens: Tokens, place: ShardPlace, words: Rows | None = None
    ) -> pl.DataFrame:
        """Describe these words, or every verb, copula and predicate."""
        solver = Solver(Values(tokens), {})
        clauses = self._clauses(tokens, place)
        if words is None:
            targets = solver.solve(self._queries["target"].pattern, Bindings.of({}))
            words = np.union1d(targets.words(PREDICATE), clauses["word"].to_numpy())
        start = Bindings.of({PREDICATE: words})
        named = tokens.sentences.with_columns(name=place.names(tokens, bare=True))
        sentences = named[tokens.sentence[words]]
        lines = marked_lines(start, tokens, _CONTEXT_WORDS)
        table = sentences.select(
            pl.col("sent_id").fill_null(pl.format("{}:{}", "name", "line")),
            "words_digest",
            word=pl.Series(words),
            id=pl.Series(tokens.word_id[words]),
            line=pl.Series(tokens.line[words]),
            lemma=tokens.column("lemma").texts(words),
            text=lines["left"] + lines["rest"],
            forms=tokens.forms_of(tokens.sentence[words]),
            is_root=pl.Series(solver.matched(self._queries["root"].pattern, start)),
            file=pl.col("file"),
        )
        found = table.join(clauses, on="word", how="left", maintain_order="left")
        found = found.join(self._cues(solver, start), on="word", how="left", maintain_order="left")
        cues = pl.concat_list(pl.col("tree_cues", "cues").fill_null([])).list.unique().list.sort()
        return found.with_columns(
            pl.col("slots").fill_null([]), lemma=pl.coalesce("key", "lemma"), cues=cues
        ).drop("tree_cues", "key")

    def _cues(self, solver: Solver, start: Bindings) -> pl.DataFrame:
        parts = []
        for name, query in self._queries.items():
            if name.startswith("cue "):
                matches = solver.solve(query.pattern, start)
                texts = (solver.values.texts(field, matches) for field in text_fields(query.text))
                cue = pl.concat_str(pl.lit(name[4:]), *map(pl.lit, texts), separator=" ")
                parts.append(pl.select(word=pl.Series(matches.words(PREDICATE)), cue=cue))
        return pl.concat(parts).drop_nulls().group_by("word").agg(tree_cues="cue")

    def _clauses(self, tokens: Tokens, place: ShardPlace) -> pl.DataFrame:
        """Return each predicate's `word`, `key`, `structure`, `slots` and `cues`."""
        slot_type = pl.Struct({"type": pl.String, "id": pl.Int32, "filler": pl.String})
        if not (self.rules and self._matcher):
            texts = dict.fromkeys(("key", "structure"), pl.String)
            lists = {"slots": pl.List(slot_type), "cues": pl.List(pl.String)}
            return pl.DataFrame(schema={"word": pl.Int64, **texts, **lists})
        table = self._matcher(tokens, place)
        found = table.nested([""] * (place.file + 1 + len(place.further)))
        deprel = tokens.column("deprel")
        words = tokens.starts[found["sentence"]] + found["id"].to_numpy() - 1
        is_parsed = deprel.where(deprel.values.is_not_null())
        found = found.with_columns(word=words).filter(is_parsed[words])
        found = found.join(_structures(self.rules, found), on=LEMMA_FRAME, how="left")
        slot = pl.element().struct.field
        slots = pl.col("slots").list
        return found.select(
            "word",
            key="lemma",
            structure=pl.when(pl.col("rejected_by").is_null()).then("structure"),
            slots=slots.eval(pl.struct(slot("type", "id", "filler"))),
            cues=pl.concat_list(*FRAME_CUES, "structure " + pl.col("structure")).list.drop_nulls(),
        )


def structure(frame: Frame) -> str:
    """Spell a frame as the paper does: `<NP1:Agent, NP2:Theme, PP:Recipient>`.

    The first slot's type is always numbered, and any other that repeats.
    """
    totals = Counter(slot.type for slot in frame.arguments)
    seen = Counter[str]()
    written = []
    for slot in frame.arguments:
        seen[slot.type] += 1
        is_numbered = totals[slot.type] > 1 or slot.type == frame.arguments[0].type
        name = f"{slot.type}{seen[slot.type]}" if is_numbered else slot.type
        written.append(f"{name}:{slot.role}" if slot.role else name)
    return f"<{', '.join(written)}>"


def _structures(rules: RuleSet, clauses: pl.DataFrame) -> pl.DataFrame:
    entries = Inventory(rules, clauses).families().filter("classified")
    labels = []
    for key, roles in entries.select("shape", "roles").rows():
        slots = enumerate(Frame.from_key(key))
        labels.append(structure(Frame(s._replace(role=roles and roles[n]) for n, s in slots)))
    return entries.select(*LEMMA_FRAME, structure=pl.Series(labels, dtype=pl.String))
