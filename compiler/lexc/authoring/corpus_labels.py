"""The tags, relations and features that a corpus has."""

from collections import defaultdict
from collections.abc import Iterable

import polars as pl

from lexc.conllu.blocks import columns_of
from lexc.conllu.chunks import STANDARD_COLUMNS
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import Tokens
from lexc.corpus.corpus import Corpus
from lexc.match.label_schemes import UD
from lexc.model.diagnostics import Findings
from lexc.model.packs import bundled_pack, load
from lexc.model.parser import is_attribute, literal
from lexc.system.corpus_files import is_conllu

# Values by what a statement would declare, such as `upos` or `feature Case`.
Labels = dict[str, set[str]]


def corpus_labels(corpus: Corpus) -> dict[str, set[str]]:
    """Return the corpus's values for each thing that a rule file can `declare`."""
    plain, keyed = ("upos", "xpos", "deprel"), {"feats": "feature", "misc": "misc"}

    def used(tokens: Tokens, _: ShardPlace) -> dict[str, pl.Series]:
        return {
            name: tokens.column(name).compacted().values.drop_nulls() for name in (*plain, *keyed)
        }

    found: dict[str, set[str]] = defaultdict(set)
    for shard in corpus.shards(also={*plain, *keyed}).map(used):
        for name in plain:
            found[name].update(shard[name])
        for key in shard["misc"].str.extract_all(r"(?:^|\|)[^=|]+").explode().drop_nulls().unique():
            found.setdefault(f"misc {key.lstrip('|')}", set())
        for item in shard["feats"].str.split("|").explode().drop_nulls().unique():
            key, _, values = item.partition("=")
            found[f"feature {key}"].update(filter(None, values.split(",")))
    features = {name.split()[-1] for name in found if name.startswith("feature ")}
    reserved = {*plain, "form", "lemma", "lower"}

    # A name that the shared grammar has for a feature, such as `Typo`, may turn up in MISC too.
    declared = (s.syntax for s in load(bundled_pack(UD), Findings()).of_kind("declare"))
    kinds = dict.fromkeys(features, "feature")
    kinds |= {own.text: s[0].text for s in declared if (own := s.find("ATTRIBUTE"))}

    def is_declarable(kind: str, key: str) -> bool:
        return is_attribute(key) and key not in reserved and kinds.get(key, kind) == kind

    return {n: v for n, v in sorted(found.items()) if n in plain or is_declarable(*n.split(" ", 1))}


def declarable_labels(corpus: Corpus) -> Labels:
    labels = corpus_labels(corpus)
    return labels | {f"column {name}": set() for name in plus_columns(corpus, labels)}


def plus_columns(corpus: Corpus, labels: Iterable[str]) -> list[str]:
    """Return the further columns of CoNLL-U Plus files, but for names that are taken."""
    treebanks = (f for f in corpus.files if is_conllu(f) or not corpus.reading.get("parser"))
    names = {n.upper() for file in treebanks for n in columns_of(file) if n not in STANDARD_COLUMNS}
    return sorted(filter(is_attribute, names - {label.split()[-1] for label in labels}))


def declaration(name: str, values: set[str]) -> str:
    return f"declare {name}" + (
        f" = {{{', '.join(map(literal, sorted(values)))}}}" if values else ""
    )
