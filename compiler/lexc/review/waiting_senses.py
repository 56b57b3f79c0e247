"""A version with the senses that editors have declared since it was built."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

from lexc.errors import Warn
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.rule_copies import pack_of_recipe
from lexc.lexicon.sentences import corpus_shards
from lexc.lexicon.version import KINDS, Version
from lexc.model.compiler import compiled
from lexc.senses.clauses import ClauseReader, reader_of
from lexc.senses.extension import SENSE_FILES, sense_files
from lexc.senses.inventory import Declarations, SenseEdits, inventory_of
from lexc.valency.fillers import Kinds
from lexc.valency.kinds import find_kinds


def kinds_of(version: Version, warn: Warn) -> Kinds:
    """Return the kinds of a version's nouns. One without senses has not stored them."""
    stored = version.content_of(KINDS)
    if stored:
        return Kinds.model_validate_json(stored)
    recipe = Recipe(version.lexicon)
    rules = compiled(pack_of_recipe(recipe.settings().rules, recipe.folder), lambda _: None)
    with corpus_shards(version):
        return find_kinds(rules, recipe.corpus({"on_warning": warn}))


@contextmanager
def clause_reader(version: Version, kinds: Kinds) -> Iterator[ClauseReader]:
    """Read a version's clauses with their words, for which its corpus must be at hand."""
    corpus = Recipe(version.lexicon).corpus({})
    corpus.encoder = Recipe(version.lexicon).encoder_of(version)
    with corpus_shards(version) as shards:
        yield reader_of(version.clauses, shards, corpus, version.manifest, kinds)


def with_sense_edits(version: Version, edits: SenseEdits, warn: Warn) -> Version:
    """Return the version as a build with these edits would leave its senses."""
    kinds = kinds_of(version, warn)
    dictionary = Recipe(version.lexicon).dictionary()
    declared = Declarations(inventory_of(version).of_rules, edits, *dictionary)
    files: dict[str, bytes | None] = dict.fromkeys((*SENSE_FILES, KINDS))
    with clause_reader(version, kinds) as reader:
        if declared:
            files |= sense_files(version.clauses, declared, reader, warn)
        if declared or reader.encoder:
            files[KINDS] = kinds.model_dump_json().encode()
    edited = copy(version)
    edited.edited_files = {**version.edited_files, **files}
    return edited
