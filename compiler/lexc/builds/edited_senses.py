"""The senses of a lexicon that is kept open. Only a verb that is looked at is worked out again."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cached_property

from lexc.conllu.shards import Shards
from lexc.corpus.corpus import Corpus
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.version import KINDS, Version
from lexc.model.rule_set import RuleSet
from lexc.senses.clauses import ClauseReader, reader_of
from lexc.senses.dictionaries import SenseDictionary
from lexc.senses.extension import SENSE_FILES, Extension
from lexc.senses.inventory import Declarations, SenseEdits, inventory_of
from lexc.system.latest import Latest
from lexc.valency.fillers import Kinds
from lexc.valency.kinds import find_kinds

Files = dict[str, bytes | None]


class EditedSenses:
    """`counted` has the clauses. The stored senses are of use only if those are `as_built`."""

    def __init__(
        self,
        counted: Version,
        corpus: Corpus,
        rules: RuleSet | None,
        shards: Callable[[], Shards],
        dictionary: Callable[[], SenseDictionary],
        *,
        as_built: bool,
    ) -> None:
        self._as_built = as_built
        self._counted = counted
        self._corpus = corpus
        self._rules = rules
        self._shards = shards
        self._dictionary = dictionary
        self._recipe = Recipe(counted.lexicon)
        self._of_verbs: dict[str, Latest[dict[str, bytes]]] = {}

    def are_stored(self, lemma: str, edits: SenseEdits) -> bool:
        """Whether the latest version has the senses that these edits give a verb."""
        return self._as_built and inventory_of(self._counted).edits.get(lemma) == edits.get(lemma)

    def files_of_verb(self, lemma: str, edits: SenseEdits) -> Files:
        """Return what is to stand for the stored files of senses, for the sake of one verb."""
        if self.are_stored(lemma, edits):
            return {}
        files: Files = dict.fromkeys(SENSE_FILES)
        declared = self._declared(edits)
        if not declared:
            return files
        known = self._of_verbs.setdefault(lemma, Latest())
        return files | known(
            edits.get(lemma), lambda: self._extension.files_of_verb(lemma, declared)
        )

    def file_of_kinds(self, edits: SenseEdits) -> Files:
        """A build stores the kinds of nouns only if something has a use for them."""
        is_tested = self._rules and self._rules.tests_kinds
        is_needed = self._declared(edits) or self._counted.manifest.embeddings or is_tested
        return {KINDS: self._kinds_as_stored if is_needed else None}

    @cached_property
    def reader(self) -> ClauseReader:
        counted = self._counted
        corpus = copy(self._corpus)
        corpus.encoder = self._recipe.encoder_of(counted)
        kinds = Kinds.model_validate_json(self._kinds_as_stored)
        reader = reader_of(counted.clauses, self._shards(), corpus, counted.manifest, kinds)
        return replace(reader, held=[])

    def _declared(self, edits: SenseEdits) -> Declarations:
        of_rules = inventory_of(self._counted).of_rules
        return Declarations(of_rules, edits, *self._recipe.dictionary())

    @cached_property
    def _extension(self) -> Extension:
        return Extension(self._counted.clauses, self._dictionary(), self.reader)

    @cached_property
    def _kinds_as_stored(self) -> bytes:
        stored = self._counted.content_of(KINDS)
        if stored or not self._rules:
            return stored or b"{}"
        return find_kinds(self._rules, self._corpus).model_dump_json().encode()
