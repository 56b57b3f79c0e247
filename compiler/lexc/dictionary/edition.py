"""What an export holds, in whatever format: a version's entries, or its articles."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote

import polars as pl

from lexc.dictionary.articles import Article, ArticlePattern
from lexc.dictionary.composition import articles
from lexc.dictionary.slot_kinds import places_of, usage_of
from lexc.dictionary.uses import Place
from lexc.errors import LexcError, Warn
from lexc.lexicon.headwords import among_headwords, selected_entries
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.version import Version
from lexc.match.entry_key import ENTRY_ID
from lexc.match.frame_columns import SHAPE
from lexc.senses.counts import LISTED_SENSES, with_senses
from lexc.system.outputs import RECIPE_FILE
from lexc.valency.entries import ENTRY_SCHEMA
from lexc.word_forms import WORD

_TEXTS = ("lemma", "category", "subentry", "pattern", "gloss", "optional", "frames", "fillers")
_OF_SENSES = ("sense", "sense gloss", "roles", "kinds")


@dataclass(frozen=True)
class Publication:
    """What every export says of itself. `base` starts the IRIs of linked data."""

    source: Version
    title: str
    base: str
    licence: str | None
    credit: str | None

    @property
    def language(self) -> str | None:
        language = self.source.manifest.language
        return language if re.fullmatch("[a-zA-Z]+(-[a-zA-Z0-9]+)*", language or "") else None

    @property
    def corpora(self) -> dict[str, int]:
        """Each file's size in words."""
        manifest = self.source.manifest
        sizes = Counter[str]()
        for name, record in zip(manifest.file_names, manifest.corpora, strict=True):
            sizes[name] += record.words
        return sizes

    @property
    def version(self) -> str:
        return f"v{self.source.number} of {self.source.manifest.created:%Y-%m-%d}"

    @property
    def imprint(self) -> dict[str, str | None]:
        return {"corpora": ", ".join(self.corpora), "licence": self.licence, "credit": self.credit}

    def words_of_examples(self) -> set[str]:
        """Return the forms and lemmas of the stored sentences, in lower case."""
        digests = self.source.examples(columns=["digest"])["digest"]
        words = self.source.words(digests, ["form", "lemma"])
        texts = pl.concat([words["form"], words["lemma"]]).unique().str.to_lowercase()
        return set(texts.str.extract_all(WORD).explode().drop_nulls())


def _publication(version: Version, base: str | None) -> Publication:
    """The title, licence and credit are the recipe's as it is now."""
    name = version.lexicon.resolve().name
    if base and not re.fullmatch(r"[a-zA-Z][\w+.-]*:[^\s<>\"{}|\\^`]*[/#:]", base):
        raise LexcError(f"`{base}` cannot start an IRI", "write as in `https://example.org/verbs/`")
    is_live = (version.lexicon / RECIPE_FILE).exists()
    title, licence, credit = Recipe(version.lexicon if is_live else version.folder).imprint()
    base = base or f"urn:lexc:{quote(name, safe='')}:"
    return Publication(version, title or name, base, licence, credit)


@dataclass(frozen=True)
class Listing(Publication):
    """A version's entries as they are exported, each with its `gloss`, `licence` and `credit`."""

    entries: pl.DataFrame

    @classmethod
    def of(cls, version: Version, base: str | None, lemmas: Sequence[str], *, all: bool) -> Self:
        about = _publication(version, base)
        entries = selected_entries(version, include_filtered=all)
        entries = entries.filter(among_headwords(version, lemmas)).select(*ENTRY_SCHEMA)
        entries = with_senses(entries, version)
        glosses = {v.key.id: v.gloss for v in version.manifest.decisions if v.gloss}
        entries = entries.with_columns(
            gloss=ENTRY_ID.replace_strict(glosses, default=None, return_dtype=pl.String),
            licence=pl.lit(about.licence, pl.String),
            credit=pl.lit(about.credit, pl.String),
        )
        return cls(**vars(about), entries=entries)

    def places(self) -> Iterator[Place]:
        """Yield the slots of one entry after another."""
        places = places_of(self.entries.with_columns(SHAPE), usage_of(self.source))
        return map(Place._make, places.iter_rows())

    def table(self) -> pl.DataFrame:
        """Return a row for each entry, with no list in any cell."""
        label = pl.element().struct
        counted = pl.format("{} {}", label.field("label"), label.field("count"))
        return self.entries.drop("slots").with_columns(
            *([LISTED_SENSES] if "senses" in self.entries else []),
            pl.col("roles").list.join(" "),
            pl.col("labels").list.eval(counted).list.join(", ").replace("", None),
        )


@dataclass(frozen=True)
class Edition(Publication):
    """A version's articles as they are published.

    A dictionary has only those that are `printed`: with `all`, even if every pattern is minor.
    """

    articles: list[Article]
    printed: list[Article]

    @classmethod
    def of(
        cls,
        version: Version,
        base: str | None,
        lemmas: Sequence[str],
        warn: Warn,
        *,
        sentences: bool,
        all: bool,
    ) -> Self:
        about = _publication(version, base)
        if not about.licence:
            recipe = version.lexicon / RECIPE_FILE
            warn(f'the export names no licence; add `licence = "..."` to {recipe}')
        found = articles(version, lemmas) if sentences else articles(version, lemmas, examples=0)
        printed = [article for article in found if article.numbered or all or lemmas]
        return cls(**vars(about), articles=found, printed=printed)

    @property
    def patterns(self) -> list[ArticlePattern]:
        return [pattern for article in self.articles for pattern in article.patterns]

    def table(self, *, with_imprint: bool) -> pl.DataFrame:
        """Return a row for each pattern, with two columns for each example."""
        most = max((len(pattern.examples) for pattern in self.patterns), default=0)
        quoted = [f"{part} {n}" for n in range(1, most + 1) for part in ("example", "source")]
        rows = []
        for article in self.articles:
            for pattern in article.patterns:
                row = [pattern.count, article.lemma, article.category]
                row += [pattern.subentry, str(pattern), pattern.gloss]
                row += [pattern.listed_shares, pattern.listed_frames, pattern.listed_fillers]
                for example in pattern.examples:
                    row += [example.text, f"{example.file}, {example.sent_id}"]
                row += [None, None] * (most - len(pattern.examples))
                rows.append([*row, pattern.reading, "; ".join(pattern.remarks)])
        texts = dict.fromkeys([*_TEXTS, *quoted, "reading", "remarks"], pl.String)
        schema = {"count": pl.Int64} | texts
        table = pl.DataFrame(rows, schema, orient="row")
        if any(pattern.sense or pattern.with_kinds for pattern in self.patterns):
            cells = [(p.sense, p.sense_gloss, p.listed_roles, p.with_kinds) for p in self.patterns]
            table = table.hstack(
                pl.DataFrame(cells, dict.fromkeys(_OF_SENSES, pl.String), orient="row")
            )
        table = table.with_columns(pl.col(pl.String).replace("", None))
        imprint = self.imprint if with_imprint else {}
        terms = (pl.lit(text, pl.String).alias(name) for name, text in imprint.items())
        return table.select(*_TEXTS[:4], pl.exclude(_TEXTS[:4])).with_columns(terms)
