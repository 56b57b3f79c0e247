"""Articles as one HTML file, set like a printed dictionary."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any
from unicodedata import bidirectional

from lexc.dictionary.alphabet import Alphabet
from lexc.dictionary.articles import Article
from lexc.dictionary.edition import Edition
from lexc.dictionary.key import labels_in
from lexc.lexicon.version import Version
from lexc.model.frames import Slot

if TYPE_CHECKING:
    from jinja2 import Environment

TITLE = "Dictionary"
ENDING = "html"
IS_TEXT = True
# A script with more first letters than this, as Chinese has, is parted into so many runs.
_MOST_LETTERS = 80
_RUNS = 30
# A slot that more of the headwords have, as they do a subject, is not worth looking up.
_TOO_COMMON = 0.15
_ANY_NUMBER = 40
_MINOR_PATTERNS = 8
# About so many patterns fill a screen's columns, after which the columns start again.
_PATTERNS_ON_A_SCREEN = 24
_Numbered = tuple[int, Article]


def _letters(numbered: Sequence[_Numbered], alphabet: Alphabet) -> dict[str, list[_Numbered]]:
    letters = alphabet.letters(article.lemma for _, article in numbered)
    found: dict[str, list[_Numbered]] = defaultdict(list)
    for number, article in numbered:
        found[letters[article.lemma]].append((number, article))
    if len(found) <= _MOST_LETTERS:
        return found
    runs: list[list[str]] = [[]]
    for letter in found:
        if sum(len(found[earlier]) for earlier in runs[-1]) * _RUNS >= len(numbered):
            runs.append([])
        runs[-1].append(letter)
    return {f"{run[0]}–{run[-1]}": [one for letter in run for one in found[letter]] for run in runs}


def _screenfuls(numbered: Sequence[_Numbered]) -> list[list[_Numbered]]:
    screenfuls: list[list[_Numbered]] = []
    room = 0
    for number, article in numbered:
        size = 1 + len(article.numbered)
        if size > room:
            screenfuls.append([])
            room = _PATTERNS_ON_A_SCREEN
        screenfuls[-1].append((number, article))
        room -= size
    return screenfuls


def _index(numbered: Sequence[_Numbered], alphabet: Alphabet) -> dict[str, list[_Numbered]]:
    found: dict[str, list[_Numbered]] = defaultdict(list)
    for number, article in numbered:
        patterns = (pattern for pattern in article.patterns if not pattern.minor)
        slots = (slot for pattern in patterns for slot in pattern.slots if not slot.is_head)
        for text in {choice.text for slot in slots for choice in slot.choices}:
            found[text].append((number, article))
    return {text: found[text] for text in alphabet.sorted(found)}


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader("lexc.formats"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _for_articles(version: Version, has_categories: bool) -> dict[str, object]:
    files = dict.fromkeys(version.manifest.file_names)
    return {
        "has_categories": has_categories,
        "minor_patterns": _MINOR_PATTERNS,
        "sources": {name: number for number, name in enumerate(files, 1)},
        "parse_slot": Slot.parse,
    }


def direction_of(articles: Sequence[Article]) -> str:
    directions = Counter(bidirectional(article.lemma[:1] or " ") for article in articles)
    return "rtl" if directions["R"] + directions["AL"] > directions["L"] else "ltr"


def article_style() -> str:
    return _templates().get_template("article.css").render()


def articles_as_printed(version: Version, articles: Sequence[Article]) -> str:
    """Return some articles as the book has them, without links to the others."""
    values = _for_articles(version, len(version.manifest.categories) > 1)
    values |= {"numbers": {}, "direction": direction_of(articles)}
    module: Any = _templates().get_template("article.html").make_module(values)
    return "\n".join(module.article_text(one, number) for number, one in enumerate(articles, 1))


def write_articles(edition: Edition) -> bytes:
    wording = edition.source.wording
    alphabet = Alphabet(edition.language, wording.unsorted)
    headwords = alphabet.sorted(article.lemma for article in edition.printed)
    places = {headword: place for place, headword in enumerate(headwords)}
    ordered = sorted(edition.printed, key=lambda article: places[article.lemma])
    numbered = list(enumerate(ordered, 1))
    patterns = [p for article in ordered for p in article.patterns if not p.minor]
    slots = _index(numbered, alphabet)
    most = max(_ANY_NUMBER, _TOO_COMMON * len(numbered))
    index = {text: own for text, own in slots.items() if len(own) <= most}
    page = (
        _templates()
        .get_template("book.html")
        .render(
            edition=edition,
            direction=direction_of(ordered),
            letters={
                letter: _screenfuls(own) for letter, own in _letters(numbered, alphabet).items()
            },
            index=index,
            is_index_shortened=len(index) < len(slots),
            labels=labels_in(ordered, wording),
            numbers={article.lemma: number for number, article in reversed(numbered)},
            patterns=patterns,
            slots=[slot for pattern in patterns for slot in pattern.slots],
            **_for_articles(edition.source, len({article.category for article in ordered}) > 1),
        )
    )
    return page.encode()
