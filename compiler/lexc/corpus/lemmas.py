"""Mend the lemmas that a parser gives to verbs, and mark those that stay in doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from unicodedata import normalize

import numpy as np
import polars as pl
import regex

from lexc.conllu.blocks import as_text, edited_lines
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import Tokens
from lexc.corpus.word_list import WordList
from lexc.dataframes import summed
from lexc.system.text import file_digest

# `ud/grammar/predicates` turns this into a label.
DOUBT = "Doubt=Lemma"
_VERB_TAGS = ("VERB", "AUX")
# Some treebanks tag these as adjectives, though they head clauses.
_PARTICIPLE = r"VerbForm=Part\|Voice="
_READ = {"form", "lemma", "upos", "feats", "misc"}
_KEY = ["form", "lemma"]
# Treebanks, and the parsers that learn from them, mark a compound's joints so.
_JOINTS = regex.compile(r"(?<=\pL)[#_+](?=\pL)")
_ACUTE = "\u0301"
# A listed verb may follow a listed word, as in a compound. Short ones would by chance.
_SHORTEST_BASE, _SHORTEST_PREFIX = 5, 2
# A word that is tagged as a verb less often than this, and in no other form, is none.
_LEAST_SHARE_AS_VERB = 0.2


@dataclass(frozen=True)
class LemmaMender:
    """A verb's lemma matches the regular expression `headword`. A `treebank`'s files know best."""

    words: WordList
    headword: str
    treebank: Sequence[Path] = ()

    @property
    def identity(self) -> str:
        treebank = list(map(file_digest, self.treebank))
        return f"{self.words.language} {self.headword} {treebank} {version('simplemma')}"

    @cached_property
    def _by_treebank(self) -> dict[str, list[str]]:
        """The lemmas of each form, the commonest first."""
        lemmas = defaultdict(list)
        if self.treebank:
            verbs = _counted(Shards(self.treebank, also=_READ, needs_trees=False))
            for form, lemma in verbs.filter("is_verb").select(_KEY).rows():
                lemmas[form].append(lemma)
        return lemmas

    @cached_property
    def _of_treebank(self) -> set[str]:
        return {lemma for lemmas in self._by_treebank.values() for lemma in lemmas}

    def mended(self, parsed: Path) -> Iterator[str]:
        """Yield the text of a CoNLL-U file with better lemmas."""
        shards = Shards([parsed], also=_READ, needs_trees=False)
        changes = self._changes(_counted(shards))

        def cells(tokens: Tokens, _: ShardPlace) -> pl.DataFrame:
            words = _words(tokens).join(changes, [*_KEY, "is_verb"], "left", maintain_order="left")
            doubt = pl.when("is_doubtful").then(pl.lit(DOUBT))
            misc = pl.concat_str(doubt, "misc", separator="|", ignore_nulls=True)
            return words.select(
                "number", file=0, lemma=pl.coalesce("new", "lemma"), misc=misc.replace("", None)
            )

        yield from map(as_text, edited_lines([parsed], shards.map(cells), ["lemma", "misc"]))

    def _changes(self, counts: pl.DataFrame) -> pl.DataFrame:
        """Return the `new` lemma of each verb's form and lemma, and whether it `is_doubtful`."""
        verbs = counts.filter("is_verb").select(*_KEY, "count").rows()
        found = {(form, lemma): self._listed_lemma(form, lemma) for form, lemma, _ in verbs}
        usual: dict[str, str] = {}
        forms = defaultdict(set)
        for (form, lemma), listed in found.items():
            if listed:
                usual.setdefault(form, listed)
            forms[listed or lemma.lower()].add(form)
        as_verb = Counter[str]()
        for form, _, count in verbs:
            as_verb[form] += count
        totals = dict(summed(counts.select("form", "count"), ["form"]).rows())
        rows = []
        for (form, lemma), listed in found.items():
            new = listed or usual.get(form) or lemma.lower()
            # The text itself may cite a verb that no list has, and inflect it too.
            is_shown = self._has_shape(new) and new in forms[new] and len(forms[new]) > 1
            is_mistagged = forms[new] == {new} and as_verb[new] < _LEAST_SHARE_AS_VERB * totals[new]
            is_sure = (listed or form in usual or is_shown) and not is_mistagged
            rows.append((form, lemma, True, new, not is_sure))
        schema = dict.fromkeys(_KEY, pl.String) | {"is_verb": pl.Boolean}
        return pl.DataFrame(
            rows, schema | {"new": pl.String, "is_doubtful": pl.Boolean}, orient="row"
        )

    def _listed_lemma(self, form: str, parsed: str) -> str | None:
        """The parser's lemma stands if it is a verb's, as only the parser has seen the sentence."""
        lemma = parsed.lower().partition(" ")[0]
        in_treebank = self._by_treebank.get(form)
        if in_treebank:
            return lemma if lemma in in_treebank else in_treebank[0]
        plain = _JOINTS.sub("", lemma)
        if self._has_shape(plain) and (
            self._is_listed(plain) or self.words.lemma_of(form) == plain
        ):
            return lemma
        # A word that has lost its clitic may keep the accent that it needed with it.
        unstressed = normalize("NFC", normalize("NFD", form).replace(_ACUTE, ""))
        for word in (form, unstressed, plain):
            other = self.words.lemma_of(word)
            if other and self._has_shape(other):
                return other
        return lemma if self._has_shape(plain) and self._is_compound(plain) else None

    def _has_shape(self, lemma: str) -> bool:
        return lemma.islower() and bool(regex.fullmatch(self.headword, lemma))

    def _is_listed(self, lemma: str) -> bool:
        is_known = lemma in self._of_treebank or self.words.lemma_of(lemma) == lemma
        return is_known or self.words.is_empty

    def _is_compound(self, lemma: str) -> bool:
        cuts = range(_SHORTEST_PREFIX, len(lemma) - _SHORTEST_BASE + 1)
        return any(self.words.has(lemma[:cut]) and self._is_listed(lemma[cut:]) for cut in cuts)


def _words(tokens: Tokens) -> pl.DataFrame:
    every = np.arange(len(tokens))
    words = pl.DataFrame({name: tokens.column(name).texts(every) for name in sorted(_READ)})
    is_participle = pl.col("feats").str.contains(_PARTICIPLE).fill_null(False)
    return words.select(
        "lemma",
        "misc",
        number=tokens.line.astype("int64"),
        form=pl.col("form").str.to_lowercase(),
        is_verb=pl.col("upos").is_in(_VERB_TAGS) | is_participle,
    )


def _counted(shards: Shards) -> pl.DataFrame:
    """Count the forms in lower case, by lemma and by `is_verb`. The commonest comes first."""
    keys = [*_KEY, "is_verb"]
    parts = shards.map(lambda tokens, _: summed(_words(tokens).select(*keys, count=True), keys))
    counts = summed(pl.concat(parts), keys).drop_nulls()
    return counts.sort(-pl.col("count").cast(pl.Int64), *keys)
