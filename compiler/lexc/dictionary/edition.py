"""A version's articles as they are published, with whose they are."""

from dataclasses import dataclass

from lexc.dictionary.articles import Article, articles
from lexc.errors import Warn
from lexc.lexicon.exports import language_tag
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.version import Version
from lexc.system.outputs import RECIPE_FILE


@dataclass(frozen=True)
class Edition:
    """`corpora` has the size of each file, in words."""

    articles: list[Article]
    title: str
    language: str | None
    corpora: dict[str, int]
    licence: str | None
    credit: str | None
    version: str

    @classmethod
    def of(cls, version: Version, warn: Warn, *, sentences: bool) -> "Edition":
        """The title, licence and credit are the recipe's as it is now, and need no build."""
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
            language_tag(version),
            corpora,
            licence,
            credit,
            f"v{version.number} of {manifest.created:%Y-%m-%d}",
        )

    @property
    def imprint(self) -> dict[str, str | None]:
        return {"corpora": ", ".join(self.corpora), "licence": self.licence, "credit": self.credit}
