"""The uses of a headword: its accepted entries, each parted into its idioms and the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from lexc.dictionary.slot_kinds import SlotUsage, places_of
from lexc.lexicon.good_examples import has_sign
from lexc.lexicon.parted_clauses import parted_clauses
from lexc.lexicon.version import IDIOMS, SENSES, Version
from lexc.match.entry_key import ENTRY_ID, PRINTED_ENTRY, EntryKey, keys_of
from lexc.match.frame_columns import FRAME, SHAPE
from lexc.senses.inventory import EDITOR
from lexc.valency.entries import Decision

Headword = tuple[str, str]
# *Take a look* is an idiom, but a stray *take on a look* is not.
_LEAST_OF_AN_IDIOM = 3


class Place(NamedTuple):
    """A slot of an entry. `function` is its name in the rules.

    `word` is set if it never varies, and then it usually `precedes` the verb, or follows it.
    """

    text: str
    function: str
    kind: str
    role: str | None = None
    word: str | None = None
    precedes: bool = False


class Idiom(NamedTuple):
    """A fixed `phrase`, at a `position` of the frame or outside it, and any slot it `governs`."""

    phrase: str
    position: int | None
    governs: str | None


@dataclass(eq=False, slots=True)
class Use:
    """Some clauses of an entry: those in one `idiom` or in none, and later, in one `sense`.

    `certainty` is the entry's, and `mistakes` this part of those that a parser would give it.
    `fillers` counts the words at each position. An editor has `assigned` so many clauses.
    One whose entry is not `accepted` is there only in case a sense has no other.
    """

    key: EntryKey
    places: tuple[Place, ...]
    count: int
    verdict: Decision | None = None
    idiom: Idiom | None = None
    passives: int = 0
    certainty: float = 1
    mistakes: float = 0
    fillers: dict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    sense: str | None = None
    assigned: int = 0
    accepted: bool = True
    frame: str = field(init=False)
    texts: tuple[str, ...] = field(init=False)
    # What makes it a sub-entry: its particles, dummies and fixed phrase.
    words: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.frame = self.key.frame
        self.texts = tuple([place.text for place in self.places])
        words = [place.word for place in self.places if place.word]
        is_outside = self.idiom and self.idiom.position is None
        self.words = tuple([*words, self.idiom.phrase] if self.idiom and is_outside else words)

    def remove(self, part: "Use") -> None:
        """Take some of its clauses out."""
        self.count -= part.count
        self.passives -= part.passives
        for position, words in part.fillers.items():
            self.fillers[position] -= words

    @property
    def gloss(self) -> str | None:
        return self.verdict.gloss if self.verdict else None


def parts_of(version: Version, test: pl.Expr) -> pl.DataFrame | None:
    """Return the clauses that are in an idiom or a sense, of the lemmas that pass a test."""
    tables = (version.table(name) for name in (IDIOMS, SENSES))
    clauses = parted_clauses(*(table if table is None else table.filter(test) for table in tables))
    return None if clauses is None else clauses.with_columns(FRAME)


def idiom_in(row: Mapping[str, Any]) -> Idiom | None:
    return Idiom(*(row[name] for name in Idiom._fields)) if row["phrase"] else None


def counted_parts(clauses: pl.DataFrame, *further: str) -> Iterator[dict[str, Any]]:
    """Yield each entry and idiom, parted by `further` columns, with its counts and `fillers`."""
    key = [*PRINTED_ENTRY, *Idiom._fields, *further]
    numbered = clauses.with_columns(part=pl.struct(key).rank("dense"))
    words = numbered.select("part", "fillers").explode("fillers").unnest("fillers").drop_nulls()
    fillers: dict[int, dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for part, position, filler, count in words.group_by(pl.all()).len().sort(pl.all()).iter_rows():
        fillers[part][position][filler] = count
    parts = numbered.group_by("part", *key, maintain_order=True).agg(
        count=pl.len(),
        passives=pl.sum("passive"),
        assigned=pl.col("decided_by").eq_missing(EDITOR).sum(),
        surest=pl.max("probability"),
    )
    for part in parts.iter_rows(named=True):
        yield part | {"fillers": fillers[part["part"]]}


def uses_of(
    version: Version,
    usage: SlotUsage,
    test: pl.Expr,
    fillers: pl.DataFrame,
    parts: pl.DataFrame | None,
) -> dict[Headword, list[Use]]:
    """List the uses of the lemmas that pass the test, commonest first, given their `fillers`."""
    entries = version.entries.filter(test).with_columns(SHAPE)
    entries = entries.filter(pl.col("accepted") | _has_assigned_clause(parts))
    wholes = _whole_entries(version, usage, entries)
    rows = fillers.with_columns(FRAME).select(*PRINTED_ENTRY, "position", "filler", "count")
    for *key, position, filler, count in rows.iter_rows():
        use = wholes.get(tuple(key))  # type: ignore[call-overload]
        if use:
            use.fillers[position][filler] = count
    idioms = _idioms_in(wholes, parts)
    found: dict[Headword, list[Use]] = defaultdict(list)
    for use, category in zip(wholes.values(), entries["category"], strict=True):
        own = idioms.get(use.key, [])
        found[use.key.lemma, category] += _parted(use, own) if own else [use]
    for uses in found.values():
        uses.sort(key=lambda use: -use.count)
    return found


def _has_assigned_clause(parts: pl.DataFrame | None) -> pl.Expr:
    """Whether an entry has a clause that an editor gave a sense, and no verdict."""
    if parts is None:
        return pl.lit(False)
    assigned = parts.filter(decided_by=EDITOR).select(ENTRY_ID).to_series()
    return ENTRY_ID.is_in(assigned.implode()) & pl.col("decision").is_null()


def _whole_entries(
    version: Version, usage: SlotUsage, entries: pl.DataFrame
) -> dict[EntryKey, Use]:
    said = {verdict.key: verdict for verdict in version.manifest.decisions}
    places = map(Place._make, places_of(entries, usage).rows())
    labels = entries.select("labels").with_row_index().explode("labels").unnest("labels")
    passives = dict(labels.filter(has_sign(labels, "passive")).select("index", "count").rows())
    figures = entries.select(
        "count",
        pl.col("slots").list.len(),
        pl.col("certainty").fill_null(1),
        pl.col("mistakes").fill_null(0),
        "accepted",
    )
    wholes = {}
    for row, (key, numbers) in enumerate(zip(keys_of(entries), figures.rows(), strict=True)):
        count, size, certainty, mistakes, accepted = numbers
        slots = tuple(islice(places, size))
        passive = passives.get(row, 0)
        wholes[key] = Use(key, slots, count, said.get(key), None, passive, certainty, mistakes)
        wholes[key].accepted = accepted
    return wholes


def _idioms_in(
    wholes: dict[EntryKey, Use], clauses: pl.DataFrame | None
) -> dict[EntryKey, list[Use]]:
    found: dict[EntryKey, list[Use]] = defaultdict(list)
    if clauses is None:
        return found
    idioms = []
    for part in counted_parts(clauses.drop_nulls("phrase")):
        whole = wholes.get(EntryKey.of(part))
        if whole is None or not whole.accepted:
            continue
        idiom = Idiom(*(part[name] for name in Idiom._fields))
        places = tuple(
            place._replace(word=idiom.phrase, precedes=False) if at == idiom.position else place
            for at, place in enumerate(whole.places)
        )
        use = Use(whole.key, places, part["count"], None, idiom, part["passives"])
        use.fillers = part["fillers"]
        idioms.append(use)
    sizes = Counter[tuple[str, ...]]()
    for use in idioms:
        sizes[use.key.lemma, *use.words] += use.count
    for use in idioms:
        if sizes[use.key.lemma, *use.words] >= _LEAST_OF_AN_IDIOM:
            found[use.key].append(use)
    return found


def _parted(whole: Use, idioms: list[Use]) -> list[Use]:
    """Take an entry's idioms out of it. Its verdict and gloss go with the rest, or if none is
    left, with its commonest idiom.
    """
    total = whole.count
    for idiom in idioms:
        whole.remove(idiom)
    whole.mistakes *= whole.count / total
    if whole.count:
        return [whole, *idioms]
    max(idioms, key=lambda idiom: idiom.count).verdict = whole.verdict
    return idioms
