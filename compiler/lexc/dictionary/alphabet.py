"""The alphabetical order of a language, and the letter under which a word stands."""

from collections.abc import Iterable, Sequence
from unicodedata import combining, normalize

# In Unicode's orders, this comes after every letter.
_LAST = "\uffff"
# A letter may be written with several, as Hungarian *dzs* is.
_LONGEST_LETTER = 3
NO_LETTER = "#"


class Alphabet:
    """A headword is filed without any of the `unsorted` starts, such as a reflexive pronoun."""

    def __init__(self, language: str | None, unsorted: Sequence[str] = ()) -> None:
        self._language = language or "root"
        self._unsorted = unsorted

    def filed(self, headword: str) -> str:
        starts = (start for start in self._unsorted if headword.startswith(start))
        return headword.removeprefix(next(starts, "")) or headword

    def sorted(self, headwords: Iterable[str]) -> list[str]:
        filed = {headword: self.filed(headword) for headword in headwords}
        keys = self._keys(filed.values())
        return sorted(filed, key=lambda word: (keys[filed[word]], word != filed[word], word))

    def letters(self, headwords: Iterable[str]) -> dict[str, str]:
        """Return each headword's letter: the shortest start that all its neighbours share."""
        filed = {headword: self.filed(headword).lower() for headword in headwords}
        starts = {word: _starts(word) for word in filed.values()}
        bounds = {start + end for own in starts.values() for start in own for end in ("", _LAST)}
        keys = self._keys([*bounds, *starts])

        def letter(word: str) -> str:
            fitting = (s for s in starts[word] if keys[s] <= keys[word] < keys[s + _LAST])
            found = next(fitting, word[:1])
            return found.capitalize() if found.isalpha() else NO_LETTER

        return {headword: letter(word) for headword, word in filed.items()}

    def _keys(self, texts: Iterable[str]) -> dict[str, str]:
        import duckdb

        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            query = "select text, icu_sort_key(text, ?) from unnest(?::text[]) as listed(text)"
            return dict(database.execute(query, [self._language, list(set(texts))]).fetchall())


def _starts(word: str) -> list[str]:
    """List what a word's letter may be, plainest first. A Hangul syllable starts with a letter."""
    plain = "".join(sign for sign in normalize("NFD", word) if not combining(sign))
    sizes = range(1, _LONGEST_LETTER + 1)
    return [text[:size] for size in sizes for text in (plain, word)]
