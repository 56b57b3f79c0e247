"""Open a lexicon's versions. docs/formats.md describes their files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import polars as pl
from pydantic import TypeAdapter

from lexc.arrays import SchemaDict
from lexc.errors import LexcError, listed
from lexc.lexicon.examples import JOINT
from lexc.lexicon.manifest import FORMAT, Inputs, Manifest, RuleRecord, check_files, read_manifest
from lexc.lexicon.snapshot import Snapshot
from lexc.lexicon.store import Store
from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import EntryKey
from lexc.match.frame_columns import SHAPE, key_of, printed, slots_of
from lexc.model.descriptions import Wording
from lexc.model.frames import VERB
from lexc.system.cached_results import keep_tables, recall_tables, source_of
from lexc.system.outputs import MANIFEST, RECIPE_FILE, SPACE_MANIFEST, is_version
from lexc.system.shell import shell_command
from lexc.valency.alternations import ALTERNATION_SCHEMA
from lexc.valency.entries import ENTRY_SCHEMA, Summary

DEFAULT_FOLDER = Path("lexicons")
ENTRIES = "entries.jsonl"
PACKED_ENTRIES = "entries.jsonl.gz"
ALTERNATIONS = "alternations.jsonl"
CONSTRUCTIONS = "constructions.jsonl"
PAIRS = "pairs.parquet"
MARKERS = "markers.parquet"
GROUPS = "groups.parquet"
COMMON_WORDS = "common_words.parquet"
FORMS = "forms.parquet"
LINKS = "links.parquet"
TRANSLATIONS = "translations.parquet"
IDIOMS = "idioms.parquet"
SENSES = "senses.parquet"
KINDS = "kinds.json"
WORDING = "wording.json"
ARGUMENT_MODEL = "argument_model.json"
EXAMPLES = "examples"
EXAMPLE_ORDER = ("priority", "shard", "clause")
RULE_RECORDS = "rules.json"
CLAUSES = "clauses"
RULE_FILES = "rules"
_STORE = "the store of sentences"
_SIGNS_OF_DAMAGE = (FileNotFoundError, ValueError, KeyError, TypeError, BadZipFile, EOFError)
RULE_LIST = TypeAdapter(list[RuleRecord])
_PHRASES = pl.List(pl.Struct({"text": pl.String, "type": pl.String}))
CONSTRUCTION_SCHEMA: SchemaDict = {
    "verb": pl.String,
    "slots": pl.List(pl.Struct({"name": pl.String, "filler": pl.String})),
    "count": pl.Int64,
    "construction": pl.String,
    "type": pl.String,
    "free": pl.Int64,
    "fixed": pl.Int64,
    "score": pl.Float64,
    "documents": pl.Int64,
    "dispersion": pl.Float64,
    "examples": pl.List(pl.Struct({"sent_id": pl.String, "text": pl.String, "phrases": _PHRASES})),
}


class DamagedError(LexcError):
    """A version's files are not as they were written."""


def version_numbers(lexicon: Path) -> list[int]:
    names = (re.fullmatch(r"v([1-9][0-9]*)", folder.name) for folder in lexicon.glob("v*/"))
    return sorted(int(name[1]) for name in names if name)


def lexicon_folder(path: Path) -> Path:
    """The recipe may stand for its folder."""
    return path.parent if path.name == RECIPE_FILE else path


def split_version(path: Path) -> tuple[Path, int | None]:
    """Read `FOLDER@v2` or `FOLDER/v2`."""
    if not path.exists() and (named := re.fullmatch(r"(.*)@v?([0-9]{1,9})", str(path))):
        return Path(named[1]), int(named[2])
    if is_version(path):
        return path.resolve().parent, int(path.resolve().name[1:])
    return path, None


def check_not_a_space(folder: Path) -> None:
    if any(folder.glob(f"v*/{SPACE_MANIFEST}")):
        raise LexcError(f"{folder} is a prototype space, not a lexicon")


@contextmanager
def noticing_damage(name: object, part: str, advice: str) -> Iterator[None]:
    try:
        yield
    except (*_SIGNS_OF_DAMAGE, pl.exceptions.PolarsError):
        raise DamagedError(f"{name} is damaged: {part} is missing or was changed", advice) from None


def open_version(lexicon: str | Path) -> "Version":
    """Open `FOLDER@v2`, or the latest version of `FOLDER`."""
    folder, number = split_version(lexicon_folder(Path(lexicon).expanduser()))
    check_not_a_space(folder)
    if not version_numbers(folder):
        if (folder / RECIPE_FILE).exists():
            raise LexcError(
                f"{folder} has not been built yet", shell_command("lexc", "build", "-o", folder)
            )
        nearby = DEFAULT_FOLDER / folder.name
        hints = [f"did you mean `{nearby}`?"] if version_numbers(nearby) else []
        raise LexcError(f"{folder} is not a lexicon", *hints)
    return stored_version(folder, chosen_number(folder, number))


def chosen_number(folder: Path, number: int | None) -> int:
    """By default, the latest."""
    numbers = version_numbers(folder)
    if number is not None and number not in numbers:
        known = listed(f"v{n}" for n in reversed(numbers))
        raise LexcError(f"{folder} has no version v{number}", f"there are {known}")
    return number or numbers[-1]


def stored_version(lexicon: Path, number: int) -> "Version":
    """Open a version of any format as one of today's. Damage shows when a part is read."""
    version = Version(lexicon, number)
    with suppress(DamagedError):
        if version.manifest.format == 1:
            from lexc.lexicon.first_format import FirstFormatVersion

            return FirstFormatVersion(lexicon, number)
    return version


def latest_version(lexicon: Path) -> "Version | None":
    numbers = version_numbers(lexicon)
    return stored_version(lexicon, numbers[-1]) if numbers else None


def key_halves(keys: pl.Expr) -> list[pl.Expr]:
    """Return the two frames of a bilingual entry's."""
    slots = slots_of(keys).list
    joint = slots.eval(pl.element() == JOINT).list.arg_max()
    return [key_of(slots.head(joint)), key_of(slots.slice(joint + 1))]


class Version(Snapshot):
    """A lexicon as a build stored it. In a bilingual one, each entry is a pair of entries."""

    # Whether an entry's best examples come first.
    ranks_examples = True

    def __init__(self, lexicon: Path, number: int) -> None:
        self.lexicon = lexicon
        self.number = number
        self.folder = lexicon / f"v{number}"
        self._checked: set[str] = set()
        # These stand in for its own, where edits wait for a build. None is no file.
        self.edited_files: Mapping[str, bytes | None] = {}
        # Likewise the examples of some words, and the words of their sentences.
        self.edited_examples: tuple[pl.DataFrame, pl.DataFrame] | None = None
        # A copy that is edited keeps this.
        self.as_built = self

    @cached_property
    def manifest(self) -> Manifest:
        with self._damaged_if_failing(MANIFEST):
            return Manifest.model_validate(read_manifest(self.folder / MANIFEST, self, FORMAT))

    @cached_property
    def summary(self) -> Summary:
        return self.manifest.summary

    @cached_property
    def entries(self) -> pl.DataFrame:
        """A bilingual one also has each side's own lemma and frame, as `source_lemma` and so on."""
        name = self._entry_file
        with self._reading(name):
            kept = recall_tables(self._entry_source)
            if kept:
                (entries,) = kept
            else:
                entries = _from_lines((self.folder / name).read_bytes(), ENTRY_SCHEMA)
        if not self.manifest.bilingual:
            return entries
        lemmas = pl.col("lemma").str.splitn(f" {JOINT} ", 2).struct
        source, target = map(printed, key_halves(SHAPE))
        return entries.with_columns(
            source_lemma=lemmas[0], target_lemma=lemmas[1], source_frame=source, target_frame=target
        )

    def keep_entries(self, entries: pl.DataFrame) -> None:
        """Cache the table that the entries were written from, as it reads far faster than JSON."""
        keep_tables(self._entry_source, [entries.cast(pl.Schema(ENTRY_SCHEMA)).fill_nan(None)])

    @property
    def _entry_file(self) -> str:
        return PACKED_ENTRIES if PACKED_ENTRIES in self.manifest.files else ENTRIES

    @property
    def _entry_source(self) -> str:
        return source_of(self.digest_of(self._entry_file), ENTRY_SCHEMA)

    @property
    def frames_by(self) -> str:
        """The column of the entries under which a list of frames sums them."""
        return "family" if self.manifest.bilingual else "frame"

    @property
    def unmarked_new_entries(self) -> set[EntryKey]:
        """Those that stand without clauses, although their verdicts do not say `new`."""
        return set()

    @property
    def verb_entries(self) -> pl.DataFrame:
        return self.entries.filter(category=VERB)

    @cached_property
    def alternations(self) -> pl.DataFrame:
        with self._reading(ALTERNATIONS):
            return _from_lines((self.folder / ALTERNATIONS).read_bytes(), ALTERNATION_SCHEMA)

    @cached_property
    def constructions(self) -> pl.DataFrame | None:
        if self.manifest.constructions_sha256 is None:
            return None
        with self._reading(CONSTRUCTIONS):
            return _from_lines((self.folder / CONSTRUCTIONS).read_bytes(), CONSTRUCTION_SCHEMA)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        with self._reading(PAIRS):
            return pl.read_parquet(self.folder / PAIRS, glob=False)

    def digest_of(self, file: str) -> str | None:
        return self.manifest.files.get(file)

    @property
    def digest_without_verdicts(self) -> str:
        """A digest of all but its entries and alternations, and the verdicts on them."""
        manifest = self.manifest
        judged = (ENTRIES, PACKED_ENTRIES, ALTERNATIONS, PAIRS, RECIPE_FILE)
        files = {name: digest for name, digest in manifest.files.items() if name not in judged}
        inputs = manifest.model_dump(include=set(Inputs.model_fields) - {"filter"})
        return source_of(inputs, files, manifest.marks)

    def content_of(self, file: str) -> bytes | None:
        if file in self.edited_files or file not in self.manifest.files:
            return self.edited_files.get(file)
        with self._reading(file):
            return (self.folder / file).read_bytes()

    @cached_property
    def wording(self) -> Wording:
        return Wording.model_validate_json(self.content_of(WORDING) or "{}")

    def examples(self, *tests: pl.Expr, columns: Sequence[str] = ()) -> pl.DataFrame:
        """Return the example clauses that pass the tests, best first."""
        with self._reading(EXAMPLES):
            if self.edited_examples:
                found = self.edited_examples[0].lazy()
            else:
                found = pl.scan_parquet(self._example_files(), glob=False)
            found = found.filter(pl.lit(True), *tests)
            return found.sort(EXAMPLE_ORDER).select(columns or pl.all()).collect()

    def example_batches(self, *columns: str) -> Iterator[pl.DataFrame]:
        """Yield all the example clauses, in no order and a few at a time."""
        with self._reading(EXAMPLES):
            for file in self._example_files():
                yield pl.read_parquet(file, columns=list(columns), glob=False)

    def _example_files(self) -> list[Path]:
        files = sorted((self.folder / EXAMPLES).glob("[!.]*.parquet"))
        if not files:
            raise FileNotFoundError
        return files

    @cached_property
    def rules(self) -> list[RuleRecord]:
        with self._reading(RULE_RECORDS):
            return RULE_LIST.validate_json((self.folder / RULE_RECORDS).read_bytes())

    @cached_property
    def previous(self) -> "Version | None":
        earlier = [number for number in version_numbers(self.lexicon) if number < self.number]
        return stored_version(self.lexicon, earlier[-1]) if earlier else None

    def history(self, *parts: str) -> Iterator[tuple[int, Manifest | None]]:
        """Yield this version and the earlier ones, latest first; None if `check(*parts)` fails."""
        for number in reversed(version_numbers(self.lexicon)):
            if number <= self.number:
                try:
                    version = stored_version(self.lexicon, number)
                    version.check(*parts)
                    yield number, version.manifest
                except DamagedError:
                    yield number, None

    def headwords_with(self, verb: str) -> list[str]:
        """In a bilingual lexicon, a verb stands for every pair that it is in, commonest first."""
        if verb in self.entries["lemma"]:
            return [verb]
        if not self.manifest.bilingual:
            return []
        found = self.entries.filter(pl.any_horizontal(pl.col("^.*_lemma$") == verb))
        found = found.sort("verb_count", descending=True, maintain_order=True)
        return found["lemma"].unique(maintain_order=True).to_list()

    def require_one_language(self, advice: str) -> None:
        if self.manifest.bilingual:
            raise LexcError(f"{self} is bilingual", advice)

    @cached_property
    def clauses(self) -> StoredClauses:
        self.check(CLAUSES)
        return StoredClauses(self.folder / CLAUSES, self.manifest.shards)

    def words(self, digests: pl.Series, columns: Sequence[str] = ()) -> pl.DataFrame:
        if self.edited_examples:
            return self.edited_examples[1].filter(pl.col("digest").is_in(digests.implode()))
        with self._damaged_if_failing(_STORE):
            words = Store(self.lexicon).words(digests, columns)
            if words["digest"].n_unique() != digests.n_unique():
                raise ValueError
            return words

    def words_at_hand(self, clauses: pl.DataFrame) -> pl.DataFrame:
        return Store(self.lexicon).words(clauses["digest"])

    def check(self, *parts: str) -> None:
        """Raise `DamagedError` unless these files and folders, or all, are as they were written."""
        every = dict.fromkeys(name.split("/")[0] for name in self.manifest.files)
        for part in parts or every:
            if part not in self._checked:
                with self._damaged_if_failing(part):
                    check_files(self.folder, self.manifest.files, part)
                self._checked.add(part)

    def is_sound(self, *parts: str) -> bool:
        """Whether these parts, or all, are as they were written, and no example lacks its words."""
        try:
            self.check(*parts)
            with self._damaged_if_failing(_STORE):
                return Store(self.lexicon).has_all(self.examples(columns=["digest"])["digest"])
        except DamagedError:
            return False

    def _reading(self, part: str) -> AbstractContextManager[None]:
        self.check(part)
        return self._damaged_if_failing(part)

    def _damaged_if_failing(self, part: str) -> AbstractContextManager[None]:
        build = shell_command("lexc", "build", "-o", self.lexicon)
        advice = f"restore it from a copy, or build a new version: {build}"
        return noticing_damage(self, part, advice)


def _from_lines(content: bytes, schema: SchemaDict) -> pl.DataFrame:
    return pl.read_ndjson(content, schema=schema) if content else pl.DataFrame(schema=schema)
