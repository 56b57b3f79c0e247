"""What an editor signs when a word is done, and how its article has changed since."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lexc.dictionary.articles import Article, ArticlePattern

_NOTHING = "no numbered pattern"


@dataclass(frozen=True)
class ArticleChange:
    """The lines of an outline that were `lost` and `gained`. With neither, they were reordered."""

    lost: list[str]
    gained: list[str]


def outline(articles: Sequence[Article]) -> str:
    """Spell what a headword's articles say, a line for each pattern and each printed example.

    Counts and typical words are left out, as any new text changes them.
    """
    patterns = (pattern for article in articles for pattern in article.numbered)
    return "\n".join(line for pattern in patterns for line in _lines(pattern)) or _NOTHING


def _lines(pattern: ArticlePattern) -> Iterator[str]:
    sense_gloss = pattern.sense_gloss and f"‘{pattern.sense_gloss}’"
    gloss = pattern.gloss and f"‘{pattern.gloss}’"
    name = [pattern.sense, pattern.subentry, str(pattern)]
    yield " ".join(filter(None, [*name, sense_gloss, gloss, pattern.listed_roles]))
    for example in pattern.printed_examples:
        yield f"the example {example.sent_id} of {' '.join(filter(None, name))}"


def change_since(signed: str, now: str) -> ArticleChange | None:
    if signed == now:
        return None
    before = signed.split("\n")
    after = now.split("\n")
    lost = [line for line in before if line not in after]
    return ArticleChange(lost, [line for line in after if line not in before])
