"""OntoLex-Lemon in Turtle. An entry, or a pattern of an article, is a syntactic frame.

A frame has no alternatives there, so a pattern that has some gives a frame for each.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice, product
from urllib.parse import quote

from lexc.dictionary.articles import ArticlePattern
from lexc.dictionary.edition import Edition, Listing, Publication
from lexc.dictionary.slot_kinds import (
    CLAUSE,
    DUMMY,
    HEAD,
    INFINITIVE,
    OBJECT,
    OBLIQUE,
    PREDICATIVE,
    RECIPIENT,
    SUBJECT,
)
from lexc.dictionary.uses import Place
from lexc.model.descriptions import MARKER_JOINT
from lexc.model.frames import Slot
from lexc.senses.inventory import inventory_of
from lexc.word_forms import WORD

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
_FUNCTIONS = {
    SUBJECT: "lexinfo:subject",
    OBJECT: "lexinfo:directObject",
    RECIPIENT: "lexinfo:indirectObject",
    CLAUSE: "lexinfo:sententialClause",
    INFINITIVE: "lexinfo:clausalArg",
    PREDICATIVE: "lexinfo:complement",
}
# UD's cases, by the names that LexInfo has for them.
_CASES = {
    **{"Abe": "abessive", "Abl": "ablative", "Abs": "absolutive", "Acc": "accusative"},
    **{"Add": "aditive", "Ade": "adessive", "All": "allative", "Ben": "benefactive"},
    **{"Cau": "causative", "Com": "comitative", "Dat": "dative", "Del": "delative"},
    **{"Ela": "elative", "Equ": "equative", "Erg": "ergative", "Ess": "essive"},
    **{"Gen": "genitive", "Ill": "illative", "Ine": "inessive", "Ins": "instrumental"},
    **{"Lat": "lative", "Loc": "locative", "Nom": "nominative", "Par": "partitive"},
    **{"Sbl": "sublative", "Sup": "superessive", "Ter": "terminative", "Tra": "translative"},
    "Voc": "vocative",
}
# Turtle writes text, whole numbers and truth values as JSON does.
_literal = json.JSONEncoder(ensure_ascii=False).encode


class _Node(str):
    """An IRI, a term or a text with its language, as Turtle writes it."""


class _Lemon:
    """A lexicon's graph. `base` starts its IRIs, and terms are written as `synsem:synArg`.

    rdflib would take ten times as long to write it, so only the tests use that, to read it.
    """

    def __init__(self, about: Publication) -> None:
        self._base = about.base
        self._language = about.language or "und"
        self._words = about.words_of_examples()
        self._step = cache(partial(quote, safe=""))
        # What is said of each subject, once each and in order.
        self._facts: dict[_Node, dict[str, None]] = defaultdict(dict)
        self.corpus = self.node("dcmitype:Collection", "corpus", label=", ".join(about.corpora))
        self.lexicon = self.node("lime:Lexicon", "lexicon")
        self.add(self.lexicon, "lime:language", self._language)
        self.add(self.lexicon, "dcterms:title", about.title)
        self.add(self.lexicon, "dcterms:license", about.licence)
        self.add(self.lexicon, "dcterms:rights", about.credit)
        self.add(self.lexicon, "dcterms:source", self.corpus)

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
        return _Node(f"{_literal(text)}@{self._language}")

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

    def argument(self, frame: _Node, path: Sequence[str], place: Place) -> _Node:
        """Add an argument to a frame. A part of its marker may be a word, a case or neither."""
        label = f"{place.text}:{place.role}" if place.role else place.text
        argument = self.node("synsem:SyntacticArgument", *path, label=label)
        has_word = False
        for part in (Slot.parse(place.text).marker or "").split(MARKER_JOINT):
            if part in _CASES:
                self.add(argument, "lexinfo:case", _Node(f"lexinfo:{_CASES[part]}Case"))
            elif part and self._words.issuperset(re.findall(WORD, part.lower())):
                self.add(argument, "synsem:marker", self.word("marker", part))
                has_word = True
        self.add(frame, "synsem:synArg", argument)
        if place.kind == DUMMY and place.precedes:
            self.add(frame, _FUNCTIONS[SUBJECT], argument)
        elif has_word and place.kind in (OBLIQUE, RECIPIENT):
            self.add(frame, "lexinfo:adpositionalObject", argument)
        elif place.kind in _FUNCTIONS:
            self.add(frame, _FUNCTIONS[place.kind], argument)
        return argument

    def sense(self, entry: _Node, path: Sequence[str], gloss: str | None) -> _Node | None:
        """Add the sense that a gloss names, for the frame at a path."""
        if gloss is None:
            return None
        sense = self.node("ontolex:LexicalSense", *path, "sense")
        self.add(entry, "ontolex:sense", sense)
        self.add(sense, "skos:definition", gloss)
        return sense

    def declared_sense(
        self, entry: _Node, path: Sequence[str], name: str, gloss: str | None
    ) -> _Node:
        """Add a sense that has a name, to the entry at a path."""
        sense = self.node("ontolex:LexicalSense", *path, "senses", name, label=name)
        self.add(entry, "ontolex:sense", sense)
        self.add(sense, "skos:definition", gloss)
        return sense

    def frequency(self, counted: _Node, path: Sequence[str], count: int) -> _Node:
        frequency = self.node("frac:Frequency", *path, "frequency")
        self.add(counted, "frac:frequency", frequency)
        self.add(frequency, "rdf:value", count)
        self.add(frequency, "frac:unit", "clauses")
        self.add(frequency, "frac:observedIn", self.corpus)
        return frequency

    def turtle(self) -> bytes:
        lines = [f"@prefix {name}: <{start}> ." for name, start in _NAMESPACES.items()]
        for subject, facts in self._facts.items():
            lines.append(f"\n{subject} " + " ;\n    ".join(facts) + " .")
        return "\n".join([*lines, ""]).encode()


def write_entries(listing: Listing) -> bytes:
    lemon = _Lemon(listing)
    places = listing.places()
    inventory = inventory_of(listing.source)
    for entry in listing.entries.iter_rows(named=True):
        path = entry["category"], entry["lemma"], entry["frame"]
        frame = lemon.node("synsem:SyntacticFrame", *path, label=entry["frame"])
        headword = lemon.headword(*path[:2])
        lemon.add(headword, "synsem:synBehavior", frame)
        lemon.add(frame, "rdfs:seeAlso", lemon.sense(headword, path, entry["gloss"]))
        for name in (found["sense"] for found in entry.get("senses", ())):
            gloss = inventory.by_lemma[entry["lemma"]][name].gloss
            lemon.add(frame, "rdfs:seeAlso", lemon.declared_sense(headword, path[:2], name, gloss))
        frequency = lemon.frequency(frame, path, entry["count"])
        lemon.add(frequency, "rdfs:comment", entry["attestation"])
        verdict = "accepted" if entry["accepted"] else "not accepted"
        lemon.add(frame, "rdfs:comment", f"{verdict}: {entry['reason']}")
        for number, place in enumerate(islice(places, len(entry["slots"])), 1):
            if place.kind != HEAD:
                lemon.argument(frame, (*path, str(number)), place)
    return lemon.turtle()


def write_articles(edition: Edition) -> bytes:
    lemon = _Lemon(edition)
    for article in edition.printed:
        whole = lemon.headword(article.category, article.lemma)
        for number, pattern in enumerate(article.patterns, 1):
            entry = whole
            if pattern.subentry:
                entry = lemon.headword(article.category, article.lemma, pattern.subentry)
                lemon.add(entry, "decomp:subterm", whole)
            path = article.category, article.lemma, "pattern", str(number)
            sense = lemon.sense(entry, path, pattern.gloss)
            declared = None
            if pattern.sense:
                word = article.category, article.lemma, *filter(None, [pattern.subentry])
                declared = lemon.declared_sense(entry, word, pattern.sense, pattern.sense_gloss)
            for variant in _without_alternatives(pattern):
                frame = _frame(lemon, variant, (*path, str(variant)))
                lemon.add(entry, "synsem:synBehavior", frame)
                lemon.add(frame, "rdfs:seeAlso", sense)
                lemon.add(frame, "rdfs:seeAlso", declared)
    return lemon.turtle()


def _without_alternatives(pattern: ArticlePattern) -> Iterator[ArticlePattern]:
    """Yield a pattern for each choice of slots. Each clause is counted in the first that has it."""
    left = dict(pattern.frames)
    for choices in product(*(slot.choices for slot in pattern.slots)):
        chosen = zip(pattern.slots, choices, strict=True)
        variant = replace(pattern, slots=[replace(slot, choices=[one]) for slot, one in chosen])
        wanted = (*variant.spelled(), *pattern.also)
        yield replace(variant, frames={frame: left.pop(frame) for frame in wanted if frame in left})


def _frame(lemon: _Lemon, pattern: ArticlePattern, path: Sequence[str]) -> _Node:
    frame = lemon.node("synsem:SyntacticFrame", *path, label=str(pattern))
    lemon.frequency(frame, path, pattern.count)
    for remark in pattern.remarks:
        lemon.add(frame, "rdfs:comment", remark)
    precedes = True
    for number, slot in enumerate(pattern.slots, 1):
        precedes &= not slot.is_head
        if not slot.is_head:
            (choice,) = slot.choices
            place = Place(choice.text, choice.function, choice.grammar, choice.role, None, precedes)
            argument = lemon.argument(frame, (*path, str(number)), place)
            lemon.add(argument, "synsem:optional", slot.optional)
    for number, example in enumerate(pattern.examples, 1):
        if example.frame in pattern.frames:
            attestation = lemon.node("frac:Attestation", *path, "example", str(number))
            lemon.add(frame, "frac:attestation", attestation)
            lemon.add(attestation, "rdf:value", lemon.in_language(example.text))
            lemon.add(attestation, "frac:observedIn", lemon.corpus)
            lemon.add(attestation, "dcterms:source", example.file)
            lemon.add(attestation, "dcterms:identifier", example.sent_id)
    return frame
