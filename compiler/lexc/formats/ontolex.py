"""OntoLex-Lemon in Turtle. An entry, or a pattern of an article, is a syntactic frame."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from urllib.parse import quote

from lexc.dictionary.articles import ArticlePattern
from lexc.dictionary.edition import Edition, Listing
from lexc.model.frames import HEADS, Slot

TITLE = "OntoLex"
ENDING = "ttl"
IS_TEXT = True
_LEMON = ("ontolex", "synsem", "lime", "frac", "decomp")
_NAMESPACES = {
    **{name: f"http://www.w3.org/ns/lemon/{name}#" for name in _LEMON},
    "lexinfo": "http://www.lexinfo.net/ontology/3.0/lexinfo#",
    "dcmitype": "http://purl.org/dc/dcmitype/",
    "dcterms": "http://purl.org/dc/terms/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
}
# Turtle writes text, whole numbers and truth values as JSON does.
_literal = json.JSONEncoder(ensure_ascii=False).encode


class _Node(str):
    """An IRI, a term or a text with its language, as Turtle writes it."""


class _Lemon:
    """A lexicon's graph. `base` starts its IRIs, and terms are written as `synsem:synArg`.

    rdflib would take ten times as long to write it, so only the tests use that, to read it.
    """

    def __init__(self, base: str, language: str | None, corpus_files: Sequence[str]) -> None:
        self._base = base
        self._language = language
        self._step = cache(partial(quote, safe=""))
        # What is said of each subject, once each and in order.
        self._facts: dict[_Node, dict[str, None]] = defaultdict(dict)
        self.corpus = self.node("dcmitype:Collection", "corpus", label=", ".join(corpus_files))
        self.lexicon = self.node("lime:Lexicon", "lexicon")
        self.add(self.lexicon, "lime:language", language or "und")

    def add(self, subject: _Node, link: str, value: str | int | None) -> None:
        """State a fact, unless its value is None."""
        if value is not None:
            written = value if isinstance(value, _Node) else _literal(value)
            self._facts[subject][f"{link} {written}"] = None

    def node(self, kind: str, *path: str, label: str | None = None) -> _Node:
        node = _Node(f"<{self._base}{'/'.join(map(self._step, path))}>")
        self.add(node, "a", _Node(kind))
        self.add(node, "rdfs:label", label)
        return node

    def in_language(self, text: str) -> _Node:
        tag = f"@{self._language}" if self._language else ""
        return _Node(_literal(text) + tag)

    def word(self, *path: str) -> _Node:
        """Add a word, which is written as the last part of `path`."""
        entry = self.node("ontolex:LexicalEntry", *path)
        form = self.node("ontolex:Form", *path, "form")
        self.add(entry, "ontolex:canonicalForm", form)
        self.add(form, "ontolex:writtenRep", self.in_language(path[-1]))
        return entry

    def headword(self, category: str, *path: str) -> _Node:
        entry = self.word(category, *path)
        self.add(self.lexicon, "lime:entry", entry)
        self.add(entry, "lexinfo:partOfSpeech", _Node(f"lexinfo:{category}"))
        return entry

    def argument(self, frame: _Node, path: Sequence[str], label: str, slots: list[Slot]) -> _Node:
        """Add an argument to a frame, with the markers of the `slots` that may fill it."""
        argument = self.node("synsem:SyntacticArgument", *path, label=label)
        self.add(frame, "synsem:synArg", argument)
        for slot in slots:
            if slot.marker:
                self.add(argument, "synsem:marker", self.word("marker", slot.marker))
        return argument

    def frequency(self, counted: _Node, path: Sequence[str], count: int) -> _Node:
        frequency = self.node("frac:Frequency", *path, "frequency")
        self.add(counted, "frac:frequency", frequency)
        self.add(frequency, "rdf:value", count)
        self.add(frequency, "frac:observedIn", self.corpus)
        return frequency

    def turtle(self) -> bytes:
        lines = [f"@prefix {name}: <{start}> ." for name, start in _NAMESPACES.items()]
        for subject, facts in self._facts.items():
            lines.append(f"\n{subject} " + " ;\n    ".join(facts) + " .")
        return "\n".join([*lines, ""]).encode()


def write_entries(listing: Listing) -> bytes:
    lemon = _Lemon(listing.base, listing.language, listing.corpus_files)
    for entry in listing.entries.iter_rows(named=True):
        path = entry["category"], entry["lemma"], entry["frame"]
        frame = lemon.node("synsem:SyntacticFrame", *path, label=entry["frame"])
        lemon.add(lemon.headword(*path[:2]), "synsem:synBehavior", frame)
        frequency = lemon.frequency(frame, path, entry["count"])
        lemon.add(frequency, "rdfs:comment", entry["attestation"])
        verdict = "accepted" if entry["accepted"] else "not accepted"
        lemon.add(frame, "rdfs:comment", f"{verdict}: {entry['reason']}")
        for place, slot in enumerate(map(Slot.parse, entry["slots"])):
            if slot.type != HEADS[entry["category"]]:
                role = entry["roles"] and entry["roles"][place]
                label = f"{slot.type}:{role}" if role else slot.type
                lemon.argument(frame, (*path, str(place + 1)), label, [slot])
    return lemon.turtle()


def write_articles(edition: Edition) -> bytes:
    lemon = _Lemon(edition.base, edition.language, list(edition.corpora))
    lemon.add(lemon.lexicon, "dcterms:title", edition.title)
    lemon.add(lemon.lexicon, "dcterms:license", edition.licence)
    lemon.add(lemon.lexicon, "dcterms:rights", edition.credit)
    lemon.add(lemon.lexicon, "dcterms:source", lemon.corpus)
    for article in edition.articles:
        whole = lemon.headword(article.category, article.lemma)
        for title, patterns in article.sections.items():
            entry = lemon.headword(article.category, article.lemma, title) if title else whole
            lemon.add(entry, "decomp:subterm", whole if title else None)
            for pattern in patterns:
                path = article.category, article.lemma, "pattern", str(pattern)
                lemon.add(entry, "synsem:synBehavior", _frame(lemon, pattern, path))
    return lemon.turtle()


def _frame(lemon: _Lemon, pattern: ArticlePattern, path: tuple[str, ...]) -> _Node:
    frame = lemon.node("synsem:SyntacticFrame", *path, label=str(pattern))
    lemon.frequency(frame, path, pattern.count)
    lemon.add(frame, "skos:definition", pattern.gloss)
    lemon.add(frame, "rdfs:comment", pattern.listed_frames)
    for place, slot in enumerate(pattern.slots, 1):
        if not slot.is_head:
            slot_path = (*path, str(place))
            texts = [choice.text for choice in slot.choices]
            choices = list(map(Slot.parse, texts))
            argument = lemon.argument(frame, slot_path, " | ".join(texts), choices)
            lemon.add(argument, "synsem:optional", slot.optional)
            if slot.optional:
                lemon.frequency(argument, slot_path, sum(choice.count for choice in slot.choices))
    for number, example in enumerate(pattern.examples, 1):
        attestation = lemon.node("frac:Attestation", *path, "example", str(number))
        lemon.add(frame, "frac:attestation", attestation)
        lemon.add(attestation, "rdf:value", lemon.in_language(example.text))
        lemon.add(attestation, "frac:observedIn", lemon.corpus)
        lemon.add(attestation, "dcterms:source", example.file)
        lemon.add(attestation, "dcterms:identifier", example.sent_id)
    return frame
