"""What an export holds, in whatever format: a version's entries, or its articles."""

import re
from dataclasses import dataclass
from urllib.parse import quote

import polars as pl

from lexc.dictionary.articles import Article, ArticlePattern, articles
from lexc.errors import LexcError, Warn
from lexc.lexicon.headwords import selected_entries
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.version import Version
from lexc.system.outputs import RECIPE_FILE
from lexc.valency.entries import ENTRY_SCHEMA

_TEXTS = ("lemma", "category", "subentry", "pattern", "gloss", "optional", "frames", "fillers")


@dataclass(frozen=True)
class Listing:
    """A version's entries as they are exported. `base` starts the IRIs of linked data."""

    entries: pl.DataFrame
    language: str | None
    base: str
    corpus_files: list[str]

    @classmethod
    def of(cls, version: Version, base: str | None, *, all: bool) -> "Listing":
        entries = selected_entries(version, include_filtered=all).select(*ENTRY_SCHEMA)
        files = version.manifest.file_names
        return cls(entries, _language_tag(version), _iri_base(version, base), files)

    def table(self) -> pl.DataFrame:
        """Return a row for each entry, with no list in any cell."""
        label = pl.element().struct
        counted = pl.format("{} {}", label.field("label"), label.field("count"))
        return self.entries.drop("slots").with_columns(
            pl.col("roles").list.join(" "),
            pl.col("labels").list.eval(counted).list.join(", ").replace("", None),
        )


@dataclass(frozen=True)
class Edition:
    """A version's articles as they are published. `corpora` has each file's size in words."""

    articles: list[Article]
    title: str
    language: str | None
    base: str
    corpora: dict[str, int]
    licence: str | None
    credit: str | None
    version: str

    @classmethod
    def of(cls, version: Version, base: str | None, warn: Warn, *, sentences: bool) -> "Edition":
        """Gather the articles. The title, licence and credit are the recipe's as it is now."""
        base = _iri_base(version, base)
        manifest = version.manifest
        is_live = (version.lexicon / RECIPE_FILE).exists()
        title, licence, credit = Recipe(version.lexicon if is_live else version.folder).imprint()
        if not licence:
            recipe = version.lexicon / RECIPE_FILE
            warn(f'the export names no licence; add `licence = "..."` to {recipe}')
        corpora: dict[str, int] = {}
        for name, record in zip(manifest.file_names, manifest.corpora, strict=True):
            corpora[name] = corpora.get(name, 0) + record.words
        return cls(
            articles(version) if sentences else articles(version, examples=0),
            title or version.lexicon.resolve().name,
            _language_tag(version),
            base,
            corpora,
            licence,
            credit,
            f"v{version.number} of {manifest.created:%Y-%m-%d}",
        )

    @property
    def imprint(self) -> dict[str, str | None]:
        return {"corpora": ", ".join(self.corpora), "licence": self.licence, "credit": self.credit}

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
                rows.append(row + [None, None] * (most - len(pattern.examples)))
        schema = {"count": pl.Int64} | dict.fromkeys([*_TEXTS, *quoted], pl.String)
        table = pl.DataFrame(rows, schema, orient="row")
        table = table.with_columns(pl.col(pl.String).replace("", None))
        imprint = self.imprint if with_imprint else {}
        terms = (pl.lit(text, pl.String).alias(name) for name, text in imprint.items())
        return table.select(*_TEXTS[:4], pl.exclude(_TEXTS[:4])).with_columns(terms)


def _iri_base(version: Version, base: str | None) -> str:
    if base and not re.fullmatch(r"[a-zA-Z][\w+.-]*:[^\s<>\"{}|\\^`]*[/#:]", base):
        raise LexcError(f"`{base}` cannot start an IRI", "write as in `https://example.org/verbs/`")
    return base or f"urn:lexc:{quote(version.lexicon.resolve().name, safe='')}:"


def _language_tag(version: Version) -> str | None:
    language = version.manifest.language
    return language if re.fullmatch("[a-zA-Z]+(-[a-zA-Z0-9]+)*", language or "") else None
