"""Choose the examples that each pattern quotes."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from lexc.dictionary.articles import ArticlePattern, Quotation, Sources
from lexc.dictionary.uses import Idiom, Use, idiom_in, parts_of
from lexc.lexicon.examples import with_phrases
from lexc.lexicon.good_examples import SENSE_DOUBT, citation
from lexc.lexicon.headwords import ranked_examples
from lexc.lexicon.version import Version
from lexc.match.entry_key import EntryKey, keys_of

_QUOTED = ("text", "phrases", "frame", "sent_id", "file", "priority", "pinned")
# A frame that is rare in its pattern should not be the first that a reader sees.
_RARITY = 4
_Part = tuple[EntryKey, Idiom | None, str | None]


class Chosen(NamedTuple):
    """A `row` of `ranked_examples`, for the pattern at this place in the `Sources`."""

    pattern: int
    row: int
    is_needed: bool


class _Candidate(NamedTuple):
    row: int
    flaws: float
    pinned: bool
    sentence: int
    # The slots that it has words for.
    shown: frozenset[str]


def chosen_examples(
    sources: Sources, ranked: pl.DataFrame, parted: pl.DataFrame | None, most: int
) -> list[Chosen]:
    """Choose all that are pinned, one for each alternative and optional slot, and then the best."""
    parts = {(use.key, use.idiom, use.sense) for _, uses in sources for use in uses}
    candidates = _candidates(ranked, parted, parts)
    chosen = []
    for number, (pattern, uses) in enumerate(sources):
        commonest = max(1, *(use.count for use in uses))
        points = [
            (not found.pinned, found.flaws + _RARITY * (1 - use.count / commonest), found, use)
            for use in uses
            for found in candidates.get((use.key, use.idiom, use.sense), ())
        ]
        best = [point[2:] for point in sorted(points, key=lambda point: point[:3])]
        picked = _picked(pattern, best, min(most, 1) if pattern.minor else most)
        chosen += [Chosen(number, row, is_needed) for row, is_needed in picked.items()]
    return chosen


def _candidates(
    ranked: pl.DataFrame, parted: pl.DataFrame | None, parts: Collection[_Part]
) -> dict[_Part, list[_Candidate]]:
    part_of = {}
    if parted is not None:
        quoted = parted.join(ranked, ["shard", "clause"], "semi").with_columns(SENSE_DOUBT)
        for clause in quoted.drop("fillers").to_dicts():
            place = clause["shard"], clause["clause"]
            part_of[place] = idiom_in(clause), clause["sense"], clause["doubt"]
    slot = pl.element().struct
    text = pl.format("{}({})", slot["type"], slot["marker"]).fill_null(slot["type"])
    shown = pl.col("slots").list.eval(text.filter(slot["id"].is_not_null()))
    rows = ranked.select("shard", "clause", "flaws", "pinned", "digest", shown)
    found = defaultdict(list)
    for row, (key, values) in enumerate(zip(keys_of(ranked), rows.rows(), strict=True)):
        shard, clause, flaws, pinned, sentence, slots = values
        idiom, sense, doubt = part_of.get((shard, clause), (None, None, 0))
        candidate = _Candidate(row, flaws + doubt, pinned, sentence, frozenset(slots))
        # An idiom or a sense that got no pattern has left its clauses with the rest of the entry.
        homes = [(key, own, name) for name in (sense, None) for own in (idiom, None)]
        found[next((home for home in homes if home in parts), homes[-1])].append(candidate)
    return found


def _picked(
    pattern: ArticlePattern, best: list[tuple[_Candidate, Use]], most: int
) -> dict[int, bool]:
    """Return the rows in the order in which they are printed, and whether each is needed."""
    picked = {found.row: False for found, _ in best if found.pinned}
    spelled = [(found, use) for found, use in best if use.frame not in pattern.also]
    varying = [slot for slot in pattern.slots if slot.optional or slot.choices[1:]]
    for choice in (choice for slot in varying for choice in slot.choices):
        showing = [
            found.row
            for found, use in spelled
            if choice.text in found.shown
            and _has_choice(use, choice.text, choice.function, pattern)
        ]
        if showing:
            picked[next((row for row in showing if row in picked), showing[0])] = True
    sentences = {found.sentence for found, _ in best if found.row in picked}
    quoted_uses = {use for found, use in best if found.row in picked}
    for is_first_round in (True, False):
        for found, use in best:
            is_repeated = found.sentence in sentences or (is_first_round and use in quoted_uses)
            if len(picked) < most and not is_repeated:
                picked[found.row] = False
                sentences.add(found.sentence)
                quoted_uses.add(use)
    return {found.row: picked[found.row] for found, _ in best if found.row in picked}


def _has_choice(use: Use, text: str, function: str, pattern: ArticlePattern) -> bool:
    """A slot that prints like another, as an object does like a subject, is told by its name."""
    alike = [c for slot in pattern.slots for c in slot.choices if c.text == text]
    has_all = use.texts.count(text) == len(alike)
    return has_all or any((place.text, place.function) == (text, function) for place in use.places)


def add_examples(sources: Sources, version: Version, test: pl.Expr, most: int) -> None:
    ranked, words = ranked_examples(version, test)
    chosen = chosen_examples(sources, ranked, parts_of(version, test), most)
    if not chosen:
        return
    quoted = with_phrases(ranked[[example.row for example in chosen]], words)
    for example, row in zip(chosen, quoted.select(_QUOTED).to_dicts(), strict=True):
        cited = citation(row["sent_id"], row.pop("priority"))
        pattern, _ = sources[example.pattern]
        pattern.examples.append(Quotation(**row, citation=cited, is_needed=example.is_needed))
