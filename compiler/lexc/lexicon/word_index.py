"""Find a headword by any of its forms, spellings or sub-entries."""

import polars as pl

from lexc.lexicon.examples import JOINT
from lexc.lexicon.version import FORMS, IDIOMS, Version
from lexc.match.entry_key import HEADWORD
from lexc.model.frames import VERB_POSITION
from lexc.word_forms import folded

_FORM = pl.col("form")


def forms_of(version: Version) -> pl.DataFrame:
    """Return the `forms` of each lemma: its inflections, its earlier spellings and its idioms."""
    examples = version.examples(columns=["lemma", "digest", "id", "slots"])
    verbs = examples.select("lemma", "digest", "id")
    if version.manifest.bilingual:
        slots = examples.drop("id").explode("slots").unnest("slots")
        verbs = pl.concat([verbs, slots.filter(type=VERB_POSITION).select(verbs.columns)])
    words = version.words(verbs["digest"], ["form"]).cast({"id": verbs["id"].dtype})
    spellings = version.manifest.amendments.spellings
    parts = [
        verbs.join(words, ["digest", "id"]),
        pl.DataFrame({"lemma": spellings.values(), "form": spellings.keys()}),
        version.table(FORMS),
    ]
    idioms = version.table(IDIOMS)
    if idioms is not None:
        parts.append(idioms.rename({"phrase": "form"}))
    columns = pl.col("lemma").cast(pl.String), _FORM.cast(pl.String).str.to_lowercase()
    forms = pl.concat(part.select(columns) for part in parts if part is not None)
    forms = forms.filter(pl.col("lemma") != _FORM).unique()
    return forms.group_by("lemma").agg(forms=_FORM.sort().str.join(" "))


def search_words(entries: pl.DataFrame, forms: pl.DataFrame) -> pl.DataFrame:
    """Return each headword's `forms`, and the `markers` of its entries, accepted or not."""
    marker = pl.col("slots").str.extract(r"\((.+)\)$").alias("markers")
    slots = entries.select(*HEADWORD, "slots").explode("slots")
    markers = slots.select(*HEADWORD, marker).unique(maintain_order=True)
    joined = markers.group_by(HEADWORD).agg(pl.col("markers").str.join(" ").replace("", None))
    return joined.join(forms, "lemma", "left").select(*HEADWORD, "forms", "markers")


def _plain(texts: pl.Series) -> pl.Series:
    bare = folded(texts).str.normalize("NFD").str.replace_all(r"[\p{Mn}\x{640}]", "")
    return bare.str.replace_all(rf"[\s+:(){JOINT}]+", " ").str.strip_chars()


class HeadwordFinder:
    """Case, accents and Chinese scripts are ignored."""

    def __init__(self, entries: pl.DataFrame, forms: pl.DataFrame) -> None:
        words = search_words(entries, forms).fill_null("")
        self._words = words.with_columns(
            name=_plain(words["lemma"]),
            forms=_plain(words["lemma"] + " " + words["forms"]),
            markers=_plain(words["markers"]),
        )

    def ranks(self, typed: str) -> pl.DataFrame:
        """Return each `lemma` that is found, with a `rank` that is least for the best."""
        wanted = _plain(pl.Series([typed]))[0]
        first, *others = wanted.split(" ")
        forms = pl.format(" {} ", "forms")
        every = pl.format(" {} {} ", "forms", "markers")
        has_others = pl.all_horizontal(
            True, *(every.str.contains(f" {w}", literal=True) for w in others)
        )
        name = pl.col("name")
        tests = [
            pl.col("lemma") == typed.strip(),
            name == wanted,
            forms.str.contains(f" {first} ", literal=True) & has_others,
            name.str.starts_with(wanted),
            forms.str.contains(f" {first}", literal=True) & has_others,
            name.str.contains(wanted, literal=True),
        ]
        rank = pl.coalesce(pl.when(test).then(place) for place, test in enumerate(tests))
        return self._words.select("lemma", rank=rank).drop_nulls().group_by("lemma").min()
