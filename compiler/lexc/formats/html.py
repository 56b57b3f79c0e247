"""Articles as one HTML file, set like a printed dictionary."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from unicodedata import bidirectional

from lexc.dictionary.alphabet import Alphabet
from lexc.dictionary.articles import Article
from lexc.dictionary.edition import Edition
from lexc.dictionary.key import labels_in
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
    most = max(_ANY_NUMBER, _TOO_COMMON * len(numbered))
    return {text: found[text] for text in alphabet.sorted(found) if len(found[text]) <= most}


def write_articles(edition: Edition) -> bytes:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    wording = edition.source.wording
    alphabet = Alphabet(edition.language, wording.unsorted)
    headwords = alphabet.sorted(article.lemma for article in edition.printed)
    places = {headword: place for place, headword in enumerate(headwords)}
    ordered = sorted(edition.printed, key=lambda article: places[article.lemma])
    numbered = list(enumerate(ordered, 1))
    directions = Counter(bidirectional(article.lemma[:1] or " ") for article in ordered)
    patterns = [p for article in ordered for p in article.patterns if not p.minor]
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
        letters={letter: _screenfuls(own) for letter, own in _letters(numbered, alphabet).items()},
        index=_index(numbered, alphabet),
        labels=labels_in(ordered, wording),
        numbers={article.lemma: number for number, article in reversed(numbered)},
        has_categories=len({article.category for article in ordered}) > 1,
        patterns=patterns,
        slots=[slot for pattern in patterns for slot in pattern.slots],
        minor_patterns=_MINOR_PATTERNS,
        sources={name: number for number, name in enumerate(edition.corpora, 1)},
        parse_slot=Slot.parse,
    )
    return page.encode()
