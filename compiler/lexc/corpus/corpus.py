"""A corpus: its files, how they are read, who works on them, and what was doubtful in them."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeAlias

from lexc.conllu.copies import without_copies
from lexc.conllu.shard_tasks import Conversion
from lexc.conllu.shards import Shards
from lexc.corpus.metadata import Metadata, absent_values, compiled_test, keys_among, selection_of
from lexc.corpus.options import Reading
from lexc.corpus.origin import is_mostly_parsed
from lexc.corpus.schemes import find_conversion, scheme_of_parser
from lexc.encoder.embeddings import Encoder
from lexc.errors import LexcError
from lexc.match.label_schemes import UD, bundled_rules
from lexc.model.descriptions import TextRules
from lexc.model.packs import bundled_packs, bundled_schemes
from lexc.system.cache import cache_folder
from lexc.system.corpus_files import (
    ANY_SUFFIXES,
    CORPUS_SUFFIXES,
    check_format,
    find_files,
    is_text,
)
from lexc.system.text import replace_file
from lexc.system.workers import Workers

# Paths or globs, spaCy `Doc`s, Stanza `Document`s, or a `Corpus`.
Corpora: TypeAlias = "str | Path | Iterable[Any] | Corpus"


class Corpus:
    """Files to read, as they are at each use. Within `with`, it keeps its worker processes.

    Paths start from `root`. Unless the text `may_repeat`, a copy of a file counts once.
    """

    def __init__(
        self,
        corpora: Corpora,
        reading: Reading,
        root: Path = Path(),
        *,
        may_repeat: bool = False,
    ) -> None:
        self.named: list[str | Path] = _as_paths(corpora)
        self.reading = reading
        self.root = root
        self.may_repeat = may_repeat
        self.workers = reading.get("pool") or Workers(
            reading.get("workers"), reading.get("scheduler")
        )
        self.encoding = reading.get("encoding") or "utf-8"
        self.encoder = Encoder.named(reading.get("embeddings"), root)
        self.text_rules: TextRules = (
            corpora.text_rules if isinstance(corpora, Corpus) else TextRules()
        )
        self.warnings: list[object] = []

    def __enter__(self) -> Self:
        self.workers.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self.workers.__exit__()

    def warn(self, doubt: object) -> None:
        """A doubt is passed on once, however often the corpus is read."""
        if doubt not in self.warnings:
            self.warnings.append(doubt)
            self.reading.get("on_warning", lambda _: None)(doubt)

    @property
    def files(self) -> list[Path]:
        suffixes = ANY_SUFFIXES if self.reading.get("parser") else CORPUS_SUFFIXES
        return find_files(self.named, self.root, suffixes)

    @property
    def is_text(self) -> bool:
        """Whether it is all raw text. A folder that has a treebank stands for that alone."""
        with suppress(LexcError):
            return all(map(is_text, find_files(self.named, self.root, ANY_SUFFIXES)))
        return False

    def read_for(self, text_rules: TextRules) -> None:
        """Take a pack's word on raw text, and its parser if the text has none."""
        self.text_rules = text_rules
        if text_rules.parser and not self.reading.get("parser") and self.is_text:
            self.reading = {**self.reading, "parser": text_rules.parser}

    @property
    def is_parsed(self) -> bool:
        """Whether its trees are a parser's, as far as one can tell."""
        return bool(self.reading.get("parser")) or is_mostly_parsed(self.files)

    def kept_in(self, lexicon: Path) -> list[str | Path]:
        """Return paths for a recipe: documents from memory must outlive the cache."""
        kept = list(self.named)
        for place, path in enumerate(kept):
            if isinstance(path, Path) and path.parent == cache_folder() / "documents":
                copy = lexicon / "corpora" / f"{path.name.partition('~')[0]}.conllu"
                copy.parent.mkdir(exist_ok=True)
                replace_file(copy, path.read_bytes())
                kept[place] = copy
        return kept

    def shards(
        self,
        columns: Collection[str] = (),
        language: str | None = None,
        *,
        also: Collection[str] = (),
        needs_trees: bool = True,
    ) -> Shards:
        """Prepare to read the corpus for these columns. A parser parses what it has not before."""
        paths, names, conversion = self._treebanks(language)
        where = self.reading.get("where")
        keys = keys_among({*columns, *also})
        test = compiled_test(where) if where else None
        selection = None
        if test or keys or self.reading.get("metadata"):
            metadata = self._metadata_of(paths, names)
            metadata.require(keys)
            selection = selection_of(metadata, keys, test) if test or keys else None
        shards = Shards(
            paths,
            columns,
            also=also,
            names=names,
            conversion=conversion,
            selection=selection,
            needs_trees=needs_trees,
            may_repeat=self.may_repeat,
            skip_invalid=bool(self.reading.get("skip_invalid")),
            workers=self.workers,
            on_progress=self.reading.get("on_progress"),
            warn=self.warn,
        )
        if test:
            doubts = absent_values(metadata, test)
            if not sum(shards.map(lambda tokens, _: len(tokens))):
                raise LexcError(f"no sentence of the corpus has `{where}`", *doubts)
            for doubt in doubts:
                self.warn(doubt)
        return shards

    def metadata(self) -> Metadata:
        return self._metadata_of(*self._treebanks(None)[:2])

    def _metadata_of(self, paths: list[Path], names: list[str]) -> Metadata:
        table = self.reading.get("metadata")
        path = self.root / Path(table).expanduser() if table else None
        return Metadata(paths, names, path, self.warn, self.encoding)

    def _treebanks(self, language: str | None) -> tuple[list[Path], list[str], Conversion | None]:
        """Return the CoNLL-U files, what the user calls them, and how to convert them."""
        paths = self.files if self.may_repeat else without_copies(self.files, self.warn)
        conversion = find_conversion(self.reading.get("scheme"), self.root, self.warn)
        names = list(map(str, paths))
        if parser := self.reading.get("parser"):
            paths, conversion = self._parsed(paths, parser, conversion, language)
        return paths, names, conversion

    def _parsed(
        self, paths: list[Path], name: str, conversion: Conversion | None, language: str | None
    ) -> tuple[list[Path], Conversion | None]:
        from lexc.corpus.lemmas import LemmaMender
        from lexc.corpus.parses import find_parser, parse_files
        from lexc.corpus.word_list import WordList

        for path in paths:
            check_format(path)
        parser = find_parser(name, self.root)
        if self.reading.get("scheme") in (None, UD, *bundled_schemes()):
            scheme = scheme_of_parser(f"`{name}`", parser.language, parser.relations)
            conversion = find_conversion(scheme, self.root, self.warn)
        spoken = (parser.language or self.text_rules.language or "").partition("-")[0]
        if language and parser.language and spoken != language.partition("-")[0]:
            self.warn(f"the rules are for `{language}`, and the parser for `{parser.language}`")
        words = WordList(spoken)
        headword = self._headword(spoken)
        treebank = self.reading.get("treebank")
        known = find_files([treebank], self.root) if treebank else []
        mender = LemmaMender(words, headword or ".+", known) if headword or known else None
        return parse_files(
            paths,
            parser,
            self.workers,
            words=words,
            mender=mender,
            warn=self.warn,
            one_per_line=bool(self.reading.get("one_per_line")),
            encoding=self.encoding,
            on_progress=self.reading.get("on_progress"),
        ), conversion

    def _headword(self, language: str) -> str | None:
        """What the pack does not say of a parser's language, that language's own pack may."""
        rules = self.text_rules
        if rules.headword and (rules.language or language).partition("-")[0] == language:
            return rules.headword
        return bundled_rules(language).text.headword if language in bundled_packs() else None


def _as_paths(corpora: Corpora) -> list[str | Path]:
    """Parsed documents are written to a file in the cache."""
    if isinstance(corpora, Corpus):
        return corpora.named
    is_one = isinstance(corpora, str | Path) or hasattr(corpora, "text")
    items: list[Any] = [corpora] if is_one else list(corpora)  # type: ignore[arg-type]
    paths = [item for item in items if isinstance(item, str | Path)]
    if documents := [item for item in items if not isinstance(item, str | Path)]:
        from lexc.corpus.parses import save_documents

        paths.append(save_documents(documents))
    return paths
