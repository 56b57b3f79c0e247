"""Articles in DMLex 1.0, the OASIS standard for dictionaries.

DMLex has no field for a frame, so a sense has its patterns as labels. A pattern in no declared
sense stands as one of its own, with a definition only if the lexicographer has glossed it.
"""

import json
from collections import Counter
from typing import Any

from lexc.dictionary.articles import Article, ArticlePattern, Quotation
from lexc.dictionary.edition import Edition
from lexc.model.frames import VERB_POSITION

TITLE = "DMLex"
ENDING = "json"
IS_TEXT = True
_LABEL_TYPES = {
    "pattern": "The slots that the word has in this use",
    "sense": "The name that the lexicon has for this sense",
    "slot": "A type of slot",
    "usage": "How the corpora have this use",
}
_SUBENTRY = {
    "type": "subentry",
    "description": "A headword, and itself with a particle or in a fixed expression",
    "scopeRestriction": "sameResource",
    "memberTypes": [
        {"role": "container", "type": "entry", "min": 1, "max": 1, "hint": "navigate"},
        {"role": "subentry", "type": "entry", "min": 1, "hint": "embed"},
    ],
}


def _filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _example(example: Quotation) -> dict[str, Any]:
    headwords = []
    collocates = []
    start = 0
    for phrase in example.phrases:
        span = {"startIndex": start, "endIndex": start + len(phrase["text"].rstrip(" "))}
        if phrase["type"] == VERB_POSITION:
            headwords.append(span)
        elif phrase["type"]:
            collocates.append(span | {"labels": [phrase["type"]]})
        start += len(phrase["text"])
    return _filled(
        text=example.text,
        sourceIdentity=example.file,
        sourceElaboration=example.sent_id,
        headwordMarkers=headwords,
        collocateMarkers=collocates,
    )


def _labels(patterns: list[ArticlePattern]) -> dict[str, str]:
    """Return the labels of a sense that has these patterns, each with its type."""
    first = patterns[0]
    remarks = [remark for remark in first.remarks if all(remark in p.remarks for p in patterns)]
    usage = [f"frequency {sum(pattern.count for pattern in patterns)}", *remarks]
    shown = [str(pattern) for pattern in patterns if pattern.minor == first.minor]
    name = {f"sense {first.sense}": "sense"} if first.sense else {}
    return name | dict.fromkeys(shown, "pattern") | dict.fromkeys(usage, "usage")


def _sense(patterns: list[ArticlePattern], identifier: str) -> dict[str, Any]:
    glosses = [patterns[0].sense_gloss, *(pattern.gloss for pattern in patterns)]
    examples = {example.text: example for pattern in patterns for example in pattern.examples}
    return _filled(
        id=identifier,
        labels=list(_labels(patterns)),
        definitions=[{"text": gloss} for gloss in dict.fromkeys(glosses) if gloss],
        examples=list(map(_example, examples.values())),
    )


def _senses(article: Article) -> dict[str | None, list[list[ArticlePattern]]]:
    """Return the patterns of each sense of the headword, and of each sub-entry."""
    sections: dict[str | None, dict[object, list[ArticlePattern]]] = {None: {}}
    for number, pattern in enumerate(article.patterns):
        senses = sections.setdefault(pattern.subentry, {})
        senses.setdefault(pattern.sense or number, []).append(pattern)
    return {title: list(senses.values()) for title, senses in sections.items()}


def _entries(article: Article, number: int) -> list[dict[str, Any]]:
    """Return the headword's entry, and then one for each sub-entry."""
    entries = []
    for part, (title, found) in enumerate(_senses(article).items()):
        name = f"e{number}-{part}" if part else f"e{number}"
        senses = [_sense(patterns, f"{name}-s{n}") for n, patterns in enumerate(found, 1)]
        head = {"headword": title or article.lemma, "partsOfSpeech": [article.category]}
        entries.append(_filled(id=name, **head, senses=senses))
    return entries


def write_articles(edition: Edition) -> bytes:
    entries: list[dict[str, Any]] = []
    relations = []
    labels: dict[str, str] = {}
    for number, article in enumerate(edition.printed, 1):
        headword, *subentries = _entries(article, number)
        entries += [headword, *subentries]
        if subentries:
            members = [{"ref": entry["id"], "role": "subentry"} for entry in subentries]
            container = {"ref": headword["id"], "role": "container"}
            relations.append({"type": "subentry", "members": [container, *members]})
        for patterns in (found for senses in _senses(article).values() for found in senses):
            labels |= _labels(patterns)
        for pattern in article.patterns:
            types = {phrase["type"] for example in pattern.examples for phrase in example.phrases}
            for slot_type in types - {None, VERB_POSITION}:
                labels.setdefault(slot_type, "slot")
    _number_homographs(entries)
    # DMLex has no field for a resource's own licence.
    rights = _filled(licence=edition.licence, credit=edition.credit)
    terms = [f"{name}: {text}" for name, text in rights.items()]
    resource = _filled(
        title=edition.title,
        langCode=edition.language or "und",
        sourceIdentityTags=[
            {"tag": name, "description": "; ".join([f"A corpus of {words:,} words", *terms])}
            for name, words in edition.corpora.items()
        ],
        partOfSpeechTags=[{"tag": tag} for tag in sorted({a.category for a in edition.printed})],
        labelTypeTags=[{"tag": tag, "description": text} for tag, text in _LABEL_TYPES.items()],
        labelTags=[{"tag": tag, "typeTag": labels[tag]} for tag in sorted(labels)],
        relationTypes=[_SUBENTRY],
        entries=entries,
        relations=relations,
    )
    return json.dumps(resource, ensure_ascii=False, indent=1).encode() + b"\n"


def _number_homographs(entries: list[dict[str, Any]]) -> None:
    """Number the entries that are spelled alike, as a sub-entry and a headword may be."""
    keys = [(entry["headword"], *entry["partsOfSpeech"]) for entry in entries]
    totals = Counter(keys)
    before = Counter[tuple[str, ...]]()
    for entry, key in zip(entries, keys, strict=True):
        if totals[key] > 1:
            before[key] += 1
            entry["homographNumber"] = str(before[key])
