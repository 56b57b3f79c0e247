"""From a tally of clauses to a lexicon's entries."""

import datetime
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal
from unicodedata import normalize

import polars as pl
from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints

from lexc.arrays import SchemaDict
from lexc.match.entry_key import ENTRY, HEADWORD, LEMMA_FRAME, PRINTED_ENTRY, EntryKey
from lexc.match.frame_columns import BY_CATEGORY, CATEGORY, FRAME, SHAPE, slots_of
from lexc.model.filter_settings import Filter
from lexc.model.frames import HEADS, Frame
from lexc.model.rule_set import RuleSet
from lexc.valency.filters import apply_filter, heeds_decisions, overruled
from lexc.valency.inventory import Inventory
from lexc.valency.mistakes import with_mistakes
from lexc.valency.statistics import wilson_interval
from lexc.valency.tally import CERTAIN, Tally

ENTRY_SCHEMA: SchemaDict = {
    **dict.fromkeys(PRINTED_ENTRY, pl.String),
    "count": pl.Int64,
    "share": pl.Float64,
    "accepted": pl.Boolean,
    "reason": pl.String,
    "decision": pl.String,
    "note": pl.String,
    "verb_count": pl.Int64,
    "share_low": pl.Float64,
    "share_high": pl.Float64,
    "classified": pl.Boolean,
    "family": pl.String,
    "slots": pl.List(pl.String),
    "roles": pl.List(pl.String),
    "labels": pl.List(pl.Struct({"label": pl.String, "count": pl.Int64})),
    "vector": pl.String,
    "certainty": pl.Float64,
    "attestation": pl.String,
    "category": pl.String,
    "documents": pl.Int64,
    "dispersion": pl.Float64,
    "mistakes": pl.Float64,
    "mistaken": pl.String,
}

WANTED = "glossed or pinned by the lexicographer"
# The label of a clause whose lemma could not be mended.
_DOUBT_LABEL = "doubtful_lemma"
_DOUBTFUL = "its headword is no known verb"
_ORDER = ("lemma", BY_CATEGORY, -pl.col("count"), "dispersion")
_WELL_ATTESTED_COUNT, _WELL_ATTESTED_SHARE = 5, 0.01
# The DP of an entry whose only document is a tenth of the corpus.
_SMALL_DOCUMENT = 0.9
# It depends on the counts alone, so it means the same under every filter.
_ATTESTATION = (
    pl.when(pl.col("count") == 0)
    .then(pl.lit("not seen"))
    .when(pl.col("count") == 1)
    .then(pl.lit("seen once"))
    .when(pl.col("count") < _WELL_ATTESTED_COUNT)
    .then(pl.lit("seen a few times"))
    .when(pl.col("documents") == 1, pl.col("dispersion") > _SMALL_DOCUMENT)
    .then(pl.lit("in one document only"))
    .when(pl.col("count") / pl.col("verb_count") < _WELL_ATTESTED_SHARE)
    .then(pl.lit("rare"))
    .otherwise(pl.lit("well attested"))
    .alias("attestation")
)


_Frame = Annotated[str, AfterValidator(lambda text: str(Frame.parse(normalize("NFC", text))))]
KEY_DIGITS = 12
MINOR = "minor"
_OF_A_PATTERN = ("merge", "gloss", "split", "obligatory", "place", "roles")
PLACES = rf"^([1-9][0-9]{{0,2}}|{MINOR})$"


class Decision(BaseModel):
    """All that a lexicographer has said of an entry. A `decision` overrules the filter.

    A `new` entry stands even without clauses. `merge` is a frame of the same word that shares its
    pattern, and one that is `split` shares none. `obligatory` has the slots that its pattern cannot
    lack, and `place` is that pattern's number, or `MINOR`. `pin`, `ban` and `misparsed` cite
    sentences, and `roles` has one for each slot. `review` says why it needs another look, and
    `unsettled` names the columns of a sheet that this is about.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    lemma: Annotated[str, AfterValidator(lambda text: normalize("NFC", text.strip()))]
    frame: _Frame
    decision: Literal["accept", "reject"] | None = None
    new: bool = False
    merge: _Frame | None = None
    gloss: str | None = None
    note: str | None = None
    pin: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()
    split: bool = False
    obligatory: _Frame | None = None
    place: Annotated[str, StringConstraints(pattern=PLACES)] | None = None
    misparsed: tuple[str, ...] = ()
    roles: str | None = None
    reviewer: str | None = None
    date: datetime.date | None = None
    review: str | None = None
    unsettled: tuple[str, ...] = ()

    @property
    def key(self) -> EntryKey:
        return EntryKey.of(vars(self))

    @property
    def is_said(self) -> bool:
        return bool(self.content or self.review)

    @property
    def is_wanted(self) -> bool:
        """Whoever glosses or places an entry, or pins its example, means it to be printed."""
        return bool(self.gloss or self.pin or self.place) and not (self.decision or self.review)

    @property
    def slot_roles(self) -> list[str | None] | None:
        """The roles by position, unless the entry now has more slots or fewer."""
        frame = Frame.parse(self.frame)
        if not self.roles or len(self.roles.split()) != len(frame.arguments):
            return None
        return [slot.role for slot in frame.given_roles(self.roles)]

    @property
    def is_unprinted(self) -> bool:
        return bool(self.gloss or self.pin) and self.decision == "reject"

    @property
    def edits(self) -> dict[str, Any]:
        """What it changes in an article, beside whether the entry is there."""
        parts = {name: vars(self)[name] for name in _OF_A_PATTERN}
        marks = {name: sorted(vars(self)[name]) for name in ("pin", "ban", "misparsed")}
        return {name: value for name, value in (parts | marks).items() if value}

    @property
    def content(self) -> dict[str, Any]:
        """All that a build applies."""
        said = {name: vars(self)[name] for name in ("decision", "note")}
        return {name: value for name, value in said.items() if value} | self.edits

    def told(self, *, built: bool = False) -> str:
        """In words. An entry that was `built` with it shows the decision and note by itself."""
        parts = [
            *(() if built else (self.decision, self.note)),
            self.gloss and f"‘{self.gloss}’",
            self.merge and f"merged with {self.merge}",
            self.split and "in a pattern of its own",
            self.obligatory and f"needs {self.obligatory}",
            self.place and f"placed as {self.place}",
            self.roles and f"roles {self.roles}",
            self.misparsed and f"{len(self.misparsed)} misparsed",
            self.pin and f"{len(self.pin)} pinned",
            self.ban and f"{len(self.ban)} banned",
            ", ".join(map(str, filter(None, (self.reviewer, self.date)))),
            self.review and f"look again: {self.review}",
        ]
        return "; ".join(map(str, filter(None, parts))) or ("" if built else "withdrawn")

    def changed(self, **fields: Any) -> "Decision":
        return self.model_copy(update=fields)

    @staticmethod
    def cited(example: str) -> tuple[str, str | None]:
        """Return the `sent_id` and any key of a pinned or banned example."""
        found = re.fullmatch(rf"(?s)(.*?) ?#([0-9a-f]{{{KEY_DIGITS}}})", example)
        return (found[1], found[2]) if found else (example, None)


class Summary(BaseModel):
    """Where the clauses went: `found` is the sum of the four counts after it."""

    found: int
    kept: int
    filtered: int
    unclassified: int
    rejected: int
    repaired: int
    verbs: int
    entries: int
    nouns: int = 0
    adjectives: int = 0


def make_entries(
    tally: Tally,
    rules: RuleSet,
    settings: Filter,
    decisions: Sequence[Decision] = (),
    pairs: pl.DataFrame | None = None,
    spread: pl.DataFrame | None = None,
    *,
    is_parsed: bool = False,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the entries, by verb and then by falling count, and the frames that alternate.

    `spread` has their `documents` and `dispersion`. If the corpus `is_parsed` by a program, the
    pack's rates of mistakes apply.
    """
    decided = _as_table(decisions)
    allowed = pl.col("rejected_by").is_null()
    # Rounded before filtering, so that the stored entries give the same verdicts again.
    certainty = (pl.col("certainty") / pl.col("count") / CERTAIN).round(3)
    seen = tally.counts.filter(allowed).select(*ENTRY, FRAME, "count", certainty)
    added = decided.filter("new").join(seen, PRINTED_ENTRY, "anti", nulls_equal=True)
    entries = pl.concat([seen, added.select(*ENTRY, "frame")], how="diagonal").join(
        decided.drop("shape", "new"), PRINTED_ENTRY, "left", nulls_equal=True
    )
    inventory = Inventory(rules, entries)
    pairs = inventory.alternating_pairs() if pairs is None else pairs
    entries = (
        entries.join(inventory.families(), LEMMA_FRAME)
        .with_columns(pl.col("count").fill_null(0), CATEGORY)
        .with_columns(verb_count=pl.col("count").sum().over(HEADWORD))
        .with_columns(share=(pl.col("count") / pl.col("verb_count")).fill_nan(0))
    )
    entries = with_mistakes(entries, rules.mistakes if is_parsed else ())
    labels = (
        tally.labels.filter(allowed)
        .sort("count", "label", descending=[True, False])
        .group_by(ENTRY)
        .agg(labels=pl.struct("label", "count"), label_names="label")
    )
    entries = _judged(settings, entries.join(labels, ENTRY, "left", nulls_equal=True), pairs)
    if spread is None:
        spread = entries.select(
            *ENTRY, documents=pl.lit(None, pl.Int64), dispersion=pl.lit(None, pl.Float64)
        )
    entries = entries.join(spread, ENTRY, "left", nulls_equal=True)
    low, high = wilson_interval(entries["count"], entries["verb_count"])
    return (
        entries.with_columns(FRAME, _ATTESTATION, share_low=low, share_high=high)
        .with_columns(
            pl.col("share", "share_low", "share_high").round_sig_figs(6),
            pl.col("labels").fill_null([]),
            slots=slots_of(),
            vector=_vector(rules.vector),
        )
        .sort(*_ORDER, *PRINTED_ENTRY)
        .select(*ENTRY_SCHEMA)
    ), pairs


def judged_again(
    entries: pl.DataFrame, pairs: pl.DataFrame, settings: Filter, decisions: Sequence[Decision]
) -> pl.DataFrame:
    """Return stored entries as other verdicts leave them. A `new` one has only its name."""
    decided = _as_table(decisions)
    seen = entries.with_columns(SHAPE).join(
        decided.select(*ENTRY, "new"), ENTRY, "left", nulls_equal=True
    )
    seen = seen.filter((pl.col("count") > 0) | pl.col("new")).drop("new")
    added = decided.filter("new").join(seen, ENTRY, "anti", nulls_equal=True)
    added = added.select(
        *ENTRY,
        "frame",
        CATEGORY,
        slots=slots_of(),
        classified=True,
        attestation=pl.lit("not seen"),
        **dict.fromkeys(("count", "share", "share_low", "share_high"), 0),
    )
    every = pl.concat([seen, added], how="diagonal_relaxed").rename({"decision": "before"})
    every = every.drop("note")
    every = every.join(decided.drop("frame", "new"), ENTRY, "left", nulls_equal=True).with_columns(
        pl.col("labels").fill_null([]), verb_count=pl.col("count").sum().over(HEADWORD)
    )
    has_same_entries = added.is_empty() and len(every) == len(entries)
    if has_same_entries and not (heeds_decisions(settings) or _is_any_left_to_the_filter(every)):
        judged = _with_wanted(overruled(every))
    else:
        judged = _judged(settings, every, pairs)
    return judged.sort(*_ORDER, *PRINTED_ENTRY).select(entries.columns)


def _is_any_left_to_the_filter(entries: pl.DataFrame) -> bool:
    """Whether an entry is no longer overruled, as a decision `before` or a gloss had it."""
    was_rescued = pl.col("reason") == WANTED
    was_overruled = pl.col("before").is_not_null() | was_rescued
    is_overruled = pl.col("decision").is_not_null() | (pl.col("wanted") & was_rescued)
    return not entries.filter(was_overruled, ~is_overruled.fill_null(False)).is_empty()


def _as_table(decisions: Sequence[Decision]) -> pl.DataFrame:
    rows = [
        (*d.key, Frame.parse(d.frame).key, d.decision, d.note, d.new, d.is_wanted, d.slot_roles)
        for d in decisions
    ]
    texts = dict.fromkeys([*PRINTED_ENTRY, "shape", "decision", "note"], pl.String)
    others: SchemaDict = {
        "new": pl.Boolean,
        "wanted": pl.Boolean,
        "given_roles": pl.List(pl.String),
    }
    return pl.DataFrame(rows, {**texts, **others}, orient="row")


def _judged(settings: Filter, entries: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    return _with_wanted(_without_doubtful(apply_filter(settings, entries, pairs)))


def _with_wanted(entries: pl.DataFrame) -> pl.DataFrame:
    is_rescued = pl.col("wanted").fill_null(False) & ~pl.col("accepted")
    return entries.with_columns(
        accepted=pl.col("accepted") | is_rescued,
        reason=pl.when(is_rescued).then(pl.lit(WANTED)).otherwise("reason"),
        roles=pl.coalesce("given_roles", "roles"),
    )


def _without_doubtful(entries: pl.DataFrame) -> pl.DataFrame:
    """Reject a headword whose every clause has a doubtful lemma, unless the editor has decided."""
    labels = entries.select(*HEADWORD, "labels").explode("labels").unnest("labels")
    doubts = labels.filter(label=_DOUBT_LABEL).group_by(HEADWORD).agg(doubts=pl.sum("count"))
    if doubts.is_empty():
        return entries
    is_doubtful = (pl.col("doubts") >= pl.col("verb_count")).fill_null(False)
    is_refused = is_doubtful & pl.col("decision").is_null()
    return (
        entries.join(doubts, HEADWORD, "left", maintain_order="left")
        .with_columns(
            accepted=pl.col("accepted") & ~is_refused,
            reason=pl.when(is_refused).then(pl.lit(_DOUBTFUL)).otherwise("reason"),
        )
        .drop("doubts")
    )


def doubtful_headwords(entries: pl.DataFrame) -> list[str]:
    """The commonest comes first."""
    refused = entries.filter(reason=_DOUBTFUL).sort(-pl.col("verb_count"), "lemma")
    return refused["lemma"].unique(maintain_order=True).to_list()


def _vector(labels: Sequence[str]) -> pl.Expr:
    """Han's notation: a digit for each label, 1 if any of the entry's clauses has it."""
    if not labels:
        return pl.lit(None, pl.String)
    names = pl.col("label_names").list.eval(pl.element().str.replace("(?s)=.*", ""))
    digits = [names.list.contains(label).fill_null(False).cast(pl.UInt8) for label in labels]
    return pl.concat_str(pl.lit("{"), *digits, pl.lit("}"))


def summarize(tally: Tally, entries: pl.DataFrame) -> Summary:
    def clauses(table: pl.DataFrame, test: pl.Expr) -> int:
        return int(table.filter(test)["count"].sum())

    accepted, classified = pl.col("accepted"), pl.col("classified")
    return Summary(
        found=int(tally.counts["count"].sum()),
        kept=clauses(entries, accepted),
        filtered=clauses(entries, ~accepted & classified),
        unclassified=clauses(entries, ~accepted & ~classified),
        rejected=clauses(tally.counts, pl.col("rejected_by").is_not_null()),
        repaired=tally.repaired,
        **{f"{c}s": entries.filter(accepted, category=c)["lemma"].n_unique() for c in HEADS},
        entries=len(entries.filter(accepted)),
    )
