"""Articles as one HTML file, set like a printed dictionary."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from unicodedata import bidirectional, combining, normalize

from lexc.dictionary.articles import Article
from lexc.dictionary.edition import Edition
from lexc.model.frames import Slot

TITLE = "Dictionary"
ENDING = "html"
IS_TEXT = True
# A script with more first letters than this, as Chinese has, is parted into so many runs.
_MOST_LETTERS = 80
_RUNS = 30
# A slot that more of the headwords have, as they do a subject, is not worth looking up.
_TOO_COMMON = 0.15
_ANY_NUMBER = 40
_Numbered = tuple[int, Article]


def _plain(text: str) -> str:
    """Without case, accents and vowel signs. Hangul falls into its letters."""
    return "".join(c for c in normalize("NFD", text.casefold()) if not combining(c))


def _letters(numbered: Sequence[_Numbered]) -> dict[str, list[_Numbered]]:
    found: dict[str, list[_Numbered]] = defaultdict(list)
    for number, article in numbered:
        first = _plain(article.lemma)[:1]
        found[first.upper() if first.isalpha() else "#"].append((number, article))
    if len(found) <= _MOST_LETTERS:
        return found
    runs: list[list[str]] = [[]]
    for letter in found:
        if sum(len(found[earlier]) for earlier in runs[-1]) * _RUNS >= len(numbered):
            runs.append([])
        runs[-1].append(letter)
    return {f"{run[0]}–{run[-1]}": [one for letter in run for one in found[letter]] for run in runs}


def _index(numbered: Sequence[_Numbered]) -> dict[str, list[_Numbered]]:
    found: dict[str, list[_Numbered]] = defaultdict(list)
    for number, article in numbered:
        slots = (slot for pattern in article.patterns for slot in pattern.slots if not slot.is_head)
        for text in {choice.text for slot in slots for choice in slot.choices}:
            found[text].append((number, article))
    most = max(_ANY_NUMBER, _TOO_COMMON * len(numbered))
    texts = sorted(found, key=lambda text: (_plain(text), text))
    return {text: found[text] for text in texts if len(found[text]) <= most}


def write_articles(edition: Edition) -> bytes:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    ordered = sorted(edition.articles, key=lambda article: (_plain(article.lemma), article.lemma))
    numbered = list(enumerate(ordered, 1))
    directions = Counter(bidirectional(article.lemma[:1] or " ") for article in ordered)
    templates = Environment(
        loader=PackageLoader("lexc.formats"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("book.html").render(
        edition=edition,
        direction="rtl" if directions["R"] + directions["AL"] > directions["L"] else "ltr",
        letters=_letters(numbered),
        index=_index(numbered),
        has_categories=len({article.category for article in ordered}) > 1,
        patterns=[pattern for article in ordered for pattern in article.patterns],
        sources={name: number for number, name in enumerate(edition.corpora, 1)},
        parse_slot=Slot.parse,
    )
    return page.encode()
