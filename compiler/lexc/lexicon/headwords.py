"""Look up a version's verbs, frames and examples."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from lexc.errors import LexcError, did_you_mean, listed
from lexc.lexicon.examples import JOINT, with_phrases
from lexc.lexicon.good_examples import FEW_WORDS, JUDGED_COLUMNS, common_words, flaws, is_cited
from lexc.lexicon.manifest import FORMAT
from lexc.lexicon.version import COMMON_WORDS, EXAMPLE_ORDER, LINKS, MARKERS, Version
from lexc.match.entry_key import PRINTED_ENTRY
from lexc.model.frames import Frame
from lexc.model.rules import HeadwordLink
from lexc.valency.entries import Decision
from lexc.valency.pairs import described_pairs
from lexc.word_forms import WORD, folded

_EXAMPLES_SEARCHED = 50_000
SEE_ALSO = "see also"
OF_ENTRIES = pl.col("of_entry") & pl.col("rejected_by").is_null()
EXAMPLE_COLUMNS = (*PRINTED_ENTRY, "text", "sent_id", "id", "labels", "slots", "file", "line")


@dataclass(frozen=True)
class Headword:
    version: str
    lemma: str
    category: str
    entries: pl.DataFrame
    examples: pl.DataFrame
    alternations: pl.DataFrame
    links: list[dict[str, Any]]
    # In the whole corpus.
    documents: int
    # By frame: the verdicts that the version was built with, and those that wait for a build.
    verdicts: dict[str, Decision]
    waiting: dict[str, Decision]


def look_up(version: Version, verb: str, waiting: Sequence[Decision]) -> Iterator[Headword]:
    for lemma in known_headwords(version, verb):
        examples = entry_examples(version, lemma)
        links = links_of(version).filter(lemma=lemma).to_dicts()
        for entries in version.entries.filter(lemma=lemma).partition_by("category"):
            is_own = (pl.col("lemma") == lemma) & pl.col("frame").is_in(entries["frame"].implode())
            yield Headword(
                version=str(version),
                lemma=lemma,
                category=entries["category"][0],
                entries=entries,
                examples=examples.filter(is_own),
                alternations=version.alternations.filter(is_own),
                links=links,
                documents=version.manifest.documents or 0,
                verdicts=_by_frame(version.manifest.decisions, lemma, entries["category"][0]),
                waiting=_by_frame(waiting, lemma, entries["category"][0]),
            )


def _by_frame(verdicts: Sequence[Decision], lemma: str, category: str) -> dict[str, Decision]:
    of_lemma = (verdict for verdict in verdicts if verdict.lemma == lemma)
    return {v.frame: v for v in of_lemma if Frame.parse(v.frame).category == category}


def linked_headwords(links: Sequence[HeadwordLink], lemmas: pl.Series) -> pl.DataFrame:
    """Return each `lemma`'s `link` to an `other`, both ways, and whether that `is_attested`."""
    rows = [
        (a, link.name, b) for link in links for pair in link.pairs for a, b in (pair, pair[::-1])
    ]
    table = pl.DataFrame(rows, dict.fromkeys(("lemma", "link", "other"), pl.String), orient="row")
    known = lemmas.unique().implode()
    table = table.filter(pl.col("lemma").is_in(known)).unique().sort(pl.all())
    return table.with_columns(is_attested=pl.col("other").is_in(known))


def links_of(version: Version) -> pl.DataFrame:
    """Return the pack's links, and those from a word to the headwords that it is a part of."""
    lemmas = version.entries.filter("accepted").select(other=pl.col("lemma").unique())
    words = pl.col("other").str.extract_all(WORD)
    parts = lemmas.with_columns(lemma=words).filter(pl.col("lemma").list.len() > 1)
    longer = parts.explode("lemma").join(version.entries, "lemma", "semi").unique()
    longer = longer.select("lemma", link=pl.lit(SEE_ALSO), other="other", is_attested=True)
    declared = version.table(LINKS)
    links = [longer.clear() if version.manifest.bilingual else longer.sort("lemma", "other")]
    return pl.concat(links if declared is None else [declared, *links])


def marker_table(version: Version, verb: str | None = None) -> pl.DataFrame:
    """Return what was decided of each verb's markers, and why; the commonest first."""
    pairs = version.table(MARKERS)
    if pairs is None:
        raise LexcError(
            f"{version} has no evidence", "its rules must have a `candidate` slot, as `ud` has"
        )
    pairs = pairs if verb is None else pairs.filter(verb=known_verb(version, verb))
    return described_pairs(pairs).sort("count", descending=True, maintain_order=True)


def selected_entries(version: Version, *, include_filtered: bool) -> pl.DataFrame:
    return version.entries if include_filtered else version.entries.filter("accepted")


def known_category(version: Version, category: str | None) -> str:
    """By default, the first that the version has."""
    known = version.manifest.categories
    if category and category not in known:
        raise LexcError(f"{version} has no category `{category}`", f"it has {listed(known)}")
    return category or known[0]


def known_headwords(version: Version, verb: str) -> list[str]:
    """Return the lemmas that a verb stands for: in a bilingual version, every pair it is in."""
    return version.headwords_with(unicodedata.normalize("NFC", verb)) or [known_verb(version, verb)]


def among_headwords(version: Version, verbs: Sequence[str]) -> pl.Expr:
    """Whether a row's `lemma` is one that these verbs stand for. With no verbs, any is."""
    lemmas = [lemma for verb in verbs for lemma in known_headwords(version, verb)]
    return pl.col("lemma").is_in(lemmas) if verbs else pl.lit(True)


def known_verb(version: Version, verb: str) -> str:
    verb = unicodedata.normalize("NFC", verb)
    lemmas = version.entries["lemma"]
    if verb not in lemmas:
        pairs = lemmas.filter(lemmas.str.split(f" {JOINT} ").list.contains(verb))
        if len(pairs):
            raise LexcError(
                f"{version} is bilingual, and `{verb}` is only one half of a headword",
                f"name the pair: {listed(pairs.unique().sort(), 5)}",
            )
        found = version.examples(columns=["digest", "id", "lemma"]).head(_EXAMPLES_SEARCHED)
        words = version.words(found["digest"]).join(
            found.rename({"lemma": "key"}), on=["digest", "id"]
        )
        keys = words.filter(pl.col("form").str.to_lowercase() == verb.lower())["key"].unique()
        hints = [f"it is a form of {listed(keys.sort())}"] if len(keys) else []
        kind = " or ".join(version.manifest.categories)
        raise LexcError(f"{version} has no {kind} `{verb}`", *(hints or _near(verb, version)))
    return verb


def _near(verb: str, version: Version) -> list[str]:
    """Headwords that differ in vowel signs or script, or by a word such as a reflexive."""
    verbs = version.entries.sort("verb_count", descending=True, maintain_order=True)["lemma"]
    verbs = verbs.unique(maintain_order=True)
    plain = folded(pl.concat([pl.Series([verb]), verbs])).str.normalize("NFD")
    words = plain.str.replace_all(r"\p{Mn}", "").str.extract_all(WORD)
    typed = words[0].to_list()
    known = words[1:]
    shared = known.list.set_intersection(pl.Series([typed])).list.len()
    is_same = (shared == len(typed)) & (known.list.len() == len(typed))
    is_part = (shared == len(typed)) | (shared == known.list.len())
    near = verbs.filter(is_same if is_same.any() else is_part & (shared > 0))
    return [f"did you mean {listed(near, 5)}?"] if len(near) else did_you_mean(verb, verbs)


def frame_totals(version: Version, *, include_filtered: bool) -> pl.DataFrame:
    return (
        selected_entries(version, include_filtered=include_filtered)
        .group_by("lemma", frame=version.frames_by)
        .agg(pl.sum("count"))
        .sort("count", "lemma", descending=[True, False])
        .group_by("frame")
        .agg(
            pl.sum("count"),
            share=pl.sum("count") / max(1, int(version.entries["count"].sum())),
            verbs=pl.len(),
            commonest=pl.col("lemma").head(3),
        )
        .sort("count", "frame", descending=[True, False])
    )


def known_frame(version: Version, verb: str, frame: str) -> str:
    frame = str(Frame.parse(unicodedata.normalize("NFC", frame)))
    frames = version.entries.filter(lemma=known_verb(version, verb))["frame"]
    if frame not in frames:
        raise LexcError(f"`{verb}` has no frame `{frame}`", *did_you_mean(frame, frames))
    return frame


def entry_examples(version: Version, verb: str | None) -> pl.DataFrame:
    tests = [] if verb is None else [pl.col("lemma").is_in(known_headwords(version, verb))]
    found, words = ranked_examples(version, *tests)
    if not version.ranks_examples:
        found = found.sort(EXAMPLE_ORDER)
    return with_phrases(found, words)


def ranked_examples(
    version: Version, *tests: pl.Expr, columns: Sequence[str] = ()
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the entries' examples, the `pinned` and then the best first, and their words."""
    verdicts = version.manifest.decisions
    is_hidden = is_cited(verdicts, "ban") | is_cited(verdicts, "misparsed")
    found = version.examples(OF_ENTRIES, ~is_hidden, *tests)
    words = version.words(found["digest"], columns and [*columns, *JUDGED_COLUMNS, "head"])
    if "flaws" not in found:
        found = with_flaws(version, found, words)
    found = found.with_columns(pinned=is_cited(verdicts, "pin"))
    return found.sort(~pl.col("pinned"), "flaws", maintain_order=True), words


def with_flaws(version: Version, examples: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    # An earlier format may have no list of them, or a poor one.
    common = version.table(COMMON_WORDS)
    if common is None or (version.manifest.format < FORMAT and len(common) < FEW_WORDS):
        built = version.as_built
        sample = built.examples(columns=["digest"])["digest"].head(_EXAMPLES_SEARCHED)
        common = common_words(built.words(sample, ["lemma"]))
    return examples.with_columns(flaws(examples, words, common))
