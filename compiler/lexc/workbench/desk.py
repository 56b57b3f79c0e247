"""A lexicon that is kept open. Whatever changes on disk is read again when it is next needed."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xxhash import xxh3_64_hexdigest

from lexc.authoring.explanation import SentencePlace, sentence_at, sentence_page
from lexc.authoring.query import Labels, declarable_labels
from lexc.authoring.query_pages import Concordance, HeldSearch
from lexc.authoring.starter import free_pack_folder, write_own_pack
from lexc.authoring.test_run import (
    CaseOutcome,
    append_sentence,
    check_own,
    main_test_file,
    run_cases,
)
from lexc.builds.build import Build, build_recipe, changed_recipe
from lexc.builds.next_version import NextVersion, with_clauses_of
from lexc.builds.preview import Effect, Preview
from lexc.conllu.tokens import ALL_COLUMNS
from lexc.corpus.corpus import Corpus
from lexc.corpus.held_corpus import HeldCorpus
from lexc.corpus.options import Reading
from lexc.errors import LexcError
from lexc.lexicon.recipe import Recipe, RecipeSettings
from lexc.lexicon.rule_copies import pack_of_recipe
from lexc.lexicon.version import Version, open_version, version_numbers
from lexc.lexicon.word_index import HeadwordFinder, forms_of
from lexc.match.matcher import Matcher
from lexc.model.packs import Pack
from lexc.model.patterns import META
from lexc.model.query_reader import Question
from lexc.model.rule_set import RuleSet
from lexc.review.answers import Teacher
from lexc.review.builds import amendments_in
from lexc.review.log import LOG
from lexc.review.senses import sense_edits
from lexc.review.verdicts import Verdicts
from lexc.review.waiting_verdicts import verdicts_on, waiting_verdicts
from lexc.senses.dictionaries import SenseDictionary
from lexc.senses.extension import declared_dictionary
from lexc.senses.inventory import Declarations, inventory_of
from lexc.system.latest import Latest
from lexc.system.outputs import MANIFEST, RECIPE_FILE
from lexc.valency.analysis import Analysis
from lexc.valency.entries import Decision
from lexc.workbench.clause_pages import ClausePages
from lexc.workbench.freshness import Fresh, stamp_of
from lexc.workbench.pack_files import SAVES, PackFiles
from lexc.workbench.typed_rules import TypedRules, Unsaved
from lexc.workbench.unsaved_texts import UnsavedTexts

_IMPRINT = ("title", "licence", "credit")
_PLAIN_ATTRIBUTES = ("lemma", "form", "upos", "xpos", "deprel")


@dataclass
class _OpenCorpus:
    """All that holds only for as long as the corpus stays as it is."""

    corpus: HeldCorpus
    preview: Preview
    labels: Callable[[], Labels]
    concordance: Latest[Concordance] = field(default_factory=Latest)
    matcher: Latest[Matcher] = field(default_factory=Latest)
    next_version: Latest[NextVersion] = field(default_factory=Latest)


class Desk:
    def __init__(self, root: Path, lexicon: Path) -> None:
        self.root = root
        self.lexicon = lexicon
        self._recipe = Fresh(self._read_recipe)
        self._dictionary = Fresh(self._read_dictionary)
        self.files = PackFiles(root, lexicon / RECIPE_FILE, self._find_pack)
        self.typed = TypedRules(lexicon, self.files, lambda: self.settings.categories)
        self.unsaved = UnsavedTexts(lexicon)
        self._open = Latest[_OpenCorpus]()
        self._latest = Latest[Version]()
        self._teacher = Latest[Teacher]()
        self._verdicts = Latest[Verdicts]()
        self._finder = Latest[HeadwordFinder]()
        self.open_word = Latest[dict[str, Any]]()

    @property
    def settings(self) -> RecipeSettings:
        return self._recipe()[1]

    @property
    def latest(self) -> Version:
        numbers = version_numbers(self.lexicon)
        if not numbers:
            raise LexcError("the lexicon has not been built yet", "build it first")
        mark = numbers[-1], stamp_of(self.lexicon / f"v{numbers[-1]}" / MANIFEST)
        return self._latest(mark, lambda: open_version(self.lexicon))

    def state(self) -> dict[str, Any]:
        """Return what the page shows throughout, and stamps that change with the files."""
        recipe, settings = self._recipe()
        pack = self.files.pack
        numbers = version_numbers(self.lexicon)
        language = None
        with suppress(LexcError):
            language = self.latest.manifest.language
        return {
            "version": max(numbers, default=None),
            "language": language,
            "is_bilingual": recipe.is_bilingual,
            "pack": {
                "name": pack.name,
                "is_own": not pack.bundled,
                "is_folder": pack.path.is_dir(),
            },
            "files": [vars(file) | {"stamp": stamp_of(file.path)} for file in self.files.all()],
            "recipe": self._edit_stamps(),
            "answers": stamp_of(recipe.answers_path),
            "corpus": self._corpus_stamp(),
            "settings": {
                **settings.model_dump(include={"filter", "categories", "by", *_IMPRINT}),
                "where": settings.reading.get("where"),
            },
        }

    def unbuilt(self) -> Iterator[str]:
        """Name what has been saved since the latest version, and a build would apply."""
        yield from self._unbuilt_inputs()
        if waiting_verdicts(self.latest, self.verdicts()):
            yield "verdicts"
        spellings = self.latest.manifest.amendments.spellings
        if sense_edits(self.said(), spellings) != inventory_of(self.latest).edits:
            yield "senses"

    def _unbuilt_inputs(self) -> Iterator[str]:
        recipe, settings = self._recipe()
        built = self.latest.manifest
        rules = None if built.bilingual else self._saved_rules()
        if rules:
            if rules.digest() != built.rules_sha256:
                yield "rules"
            chosen = str(recipe.filter() or rules.filter), settings.reading.get("where")
            if chosen != (built.filter, built.where):
                yield "settings"
        may_have_answers = built.evidence_sha256 and recipe.answers_path.exists()
        if may_have_answers and not built.bilingual and self.teacher().has_new_answers():
            yield "answers"

    def next_version(self) -> tuple[NextVersion, Verdicts]:
        """Return the lexicon with all that is saved, and what the log says of its entries."""
        latest = self.latest
        latest.require_one_language("its entries are under Review")
        opened = self._opened()
        rules = self._saved_rules()
        amendments = amendments_in(self.said())

        def make() -> NextVersion:
            waiting = {*self._unbuilt_inputs()}
            is_outdated = waiting or amendments != latest.manifest.amendments
            snapshot = rules and is_outdated and opened.preview.snapshot(rules, self._recipe()[0])
            if rules and snapshot:
                counted = with_clauses_of(snapshot, rules, latest)
                return NextVersion(counted, opened.corpus, rules, self._dictionary)
            as_built = None if "rules" in waiting else rules
            return NextVersion(
                latest, opened.corpus, as_built, self._dictionary, is_behind=bool(is_outdated)
            )

        inputs = latest, self._inputs(rules), self.settings.filter, amendments
        upcoming = opened.next_version(inputs, make)
        is_latest = upcoming.counted is latest
        return upcoming, self.said() if is_latest else upcoming.verdicts(self._edit_stamps())

    def preview(self, unsaved: Unsaved) -> Iterator[Effect]:
        rules = self.typed.rules(unsaved)
        recipe = self._recipe()[0]
        return self._opened().preview.effects(rules, self.latest, recipe)

    def test_outcomes(self, unsaved: Unsaved) -> list[CaseOutcome]:
        """Each has the name of its file and its line as `place`."""
        rules = self.typed.rules(unsaved)
        with TemporaryDirectory(prefix="lexc-") as folder:
            names = {}
            tests = [file for file in self.files.all() if file.kind == "tests"]
            for file in tests:
                if file.name in unsaved:
                    path = Path(folder, file.path.name)
                    path.write_text(unsaved[file.name], "utf-8")
                names[path if file.name in unsaved else file.path] = file.name
            outcomes = run_cases(rules, "", list(names)).outcomes if names else []
        places = (outcome.place.rpartition(":") for outcome in outcomes)
        return [
            replace(outcome, place=f"{names[Path(path)]}:{line}")
            for outcome, (path, _, line) in zip(outcomes, places, strict=True)
        ]

    def concordance(
        self,
        unsaved: Unsaved,
        pattern: str,
        by: str = "",
        only: dict[str, str | None] | None = None,
    ) -> Concordance:
        """`by` has the fields to count by, parted by commas. `only` is a row of such counts."""
        fields = (name.strip() for name in re.split(r",(?![^(]*\))", by))
        counted_by = tuple(dict.fromkeys(filter(None, fields)))
        question = Question(pattern, counted_by, only=tuple((only or {}).items()))
        opened = self._opened()
        rules = self.typed.rules(unsaved)
        made = partial(HeldSearch, question, rules, opened.corpus, opened.labels)
        return opened.concordance((question, self._inputs(rules)), lambda: Concordance(made()))

    def attributes(self) -> dict[str, list[str]]:
        """Return what matches can be counted by: of their `words`, and of their `sentences`."""
        opened = self._opened()
        declared = (name.partition(" ")[2] for name in opened.labels() if " " in name)
        keys = [META + key for key in opened.corpus.metadata().keys]
        return {"words": [*_PLAIN_ATTRIBUTES, *declared], "sentences": keys}

    def explanation(self, unsaved: Unsaved, sentence: SentencePlace) -> dict[str, Any]:
        opened = self._opened()
        rules = self.typed.rules(unsaved)
        # The whole corpus decides the candidates, which is worth remembering.
        matcher = opened.matcher(
            self._inputs(rules), lambda: Analysis(rules, opened.corpus).matcher
        )
        shards = Analysis(rules, opened.corpus, also=ALL_COLUMNS).shards
        names = [Path(name).name for name in shards.names]
        return sentence_page(matcher, *sentence_at(shards, sentence), names)

    def add_test(self, unsaved: Unsaved, sentence: SentencePlace) -> tuple[Path, list[str]]:
        """The test expects what the rules give as they are typed."""
        pack = self.files.pack
        check_own(pack)
        path = main_test_file(pack)
        if path.is_symlink():
            self.files.bounds.require(path, path.name)
        analysis = Analysis(self.typed.rules(unsaved), self._opened().corpus, also=ALL_COLUMNS)
        tokens, _ = sentence_at(analysis.shards, sentence)
        with SAVES:
            return append_sentence(analysis, tokens, str(sentence))

    def make_own_pack(self, *, as_copy: bool) -> str:
        """Put a pack of one's own in the recipe, in place of the bundled one. Return its name."""
        with changed_recipe(self.lexicon, None, is_bilingual=False) as recipe:
            pack = self._find_pack()
            if not pack.bundled:
                raise LexcError("the lexicon already has a pack of its own")
            folder = free_pack_folder(self.root, self.lexicon.name)
            recipe.update(
                rules=write_own_pack(pack, self._opened().corpus, folder, as_copy=as_copy)
            )
            recipe.save()
        return folder.name

    def build(self, message: str, settings: dict[str, Any], running: Reading) -> Build:
        """The `settings` reach the recipe if the build succeeds. An empty text removes one."""
        with changed_recipe(self.lexicon, settings.get("filter"), is_bilingual=None) as recipe:
            recipe.update(**settings)
            return build_recipe(recipe, message or None, True, running)

    def teacher(self) -> Teacher:
        latest = self.latest
        path = self._recipe()[0].answers_path
        if path.is_symlink():
            self.files.bounds.require(path, path.name)
        return self._teacher((latest, path), lambda: Teacher(latest))

    def verdicts(self) -> list[Decision]:
        return self.said().all() if version_numbers(self.lexicon) else []

    def said(self) -> Verdicts:
        """Return what the log says of the latest version's entries."""
        latest = self.latest
        return self._verdicts((latest, self._edit_stamps()), lambda: verdicts_on(latest))

    def _edit_stamps(self) -> list[str | None]:
        return [stamp_of(self._recipe()[0].path), stamp_of(self.lexicon / LOG)]

    def finder(self, version: Version) -> HeadwordFinder:
        entries = version.entries
        return self._finder(version, lambda: HeadwordFinder(entries, forms_of(version.as_built)))

    def set_imprint(self, imprint: dict[str, Any]) -> None:
        """Exports take it from the recipe, so it needs no build."""
        with changed_recipe(self.lexicon, None, is_bilingual=None) as recipe:
            recipe.update(**imprint)
            recipe.save()

    def clause_pages(self) -> ClausePages:
        return ClausePages(self.latest, self._opened().corpus, self._saved_rules())

    def _read_recipe(self) -> tuple[tuple[Recipe, RecipeSettings], list[Path]]:
        recipe = Recipe(self.lexicon)
        if not recipe.path.exists():
            raise LexcError(f"{recipe.path} is gone")
        return (recipe, recipe.settings()), [recipe.path]

    def _read_dictionary(self) -> tuple[SenseDictionary, list[Path]]:
        recipe = self._recipe()[0]
        declared = Declarations([], {}, *recipe.dictionary())
        dictionary = declared_dictionary(declared, self._corpus().warn)
        return dictionary, [recipe.path, *declared.dictionary_files()]

    def _find_pack(self) -> Pack:
        pack = pack_of_recipe(self.settings.rules, self.lexicon)
        return pack if pack.bundled else Pack(pack.path.resolve())

    def _saved_rules(self) -> RuleSet | None:
        """Return the rules on disk, or None while they have a mistake."""
        with suppress(LexcError):
            return self.typed.rules({})
        return None

    def _corpus(self) -> Corpus:
        # Other processes would take longer to start than an answer may take.
        return self._recipe()[0].corpus({"workers": 1})

    def _corpus_stamp(self) -> str:
        corpus = self._corpus()
        named = (corpus.reading.get("metadata"), corpus.reading.get("scheme"))
        files = [corpus.root / name for name in named if name]
        with suppress(LexcError):
            files += corpus.files
        return xxh3_64_hexdigest(repr([corpus.reading, *files, *map(stamp_of, files)]).encode())

    def _opened(self) -> _OpenCorpus:
        def make() -> _OpenCorpus:
            corpus = HeldCorpus(self._corpus())
            labels = cache(partial(declarable_labels, corpus))
            return _OpenCorpus(corpus, Preview(corpus), labels)

        return self._open(self._corpus_stamp(), make)

    def _inputs(self, rules: RuleSet | None) -> object:
        """All but the corpus that decides a clause's slots."""
        recipe = self._recipe()[0]
        named = (self.settings.reading.get(name) for name in ("evidence", "argument_model"))
        files = [recipe.answers_path, *(self.lexicon / str(name) for name in named if name)]
        return rules and (rules.sources, rules.categories), list(map(stamp_of, files))
